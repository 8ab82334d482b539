import pytest
from latex.typeset import prose, read

from refdesk.convert.document import Float, Paragraph, Picture, Table

ONE, TWO = (rf"\begin{{tabular}}{{l}}{n}\end{{tabular}}" for n in (1, 2))


def minipage(body):
    return rf"\begin{{minipage}}{{1cm}}{body}\end{{minipage}}"


@pytest.mark.parametrize(
    "body",
    [
        rf"\begin{{table}}\caption{{A}}{ONE}\caption{{B}}{TWO}\end{{table}}",
        rf"\begin{{sidewaystable}}{ONE}\caption{{A}}{TWO}\caption{{B}}\end{{sidewaystable}}",
        r"\begin{table}" + minipage(r"\caption{A}" + ONE) + minipage(TWO + r"\caption{B}") + r"\end{table}",
        minipage(ONE + r"\captionof{table}{A}") + minipage(r"\captionsetup{type=table}\caption{B}" + TWO),
        rf"\begin{{table}}\parbox{{1cm}}{{\caption{{A}}{ONE}}}\parbox{{1cm}}{{{TWO}\caption{{B}}}}\end{{table}}",
        rf"\begin{{table}}{ONE}{TWO}\caption{{A}}\caption{{B}}\end{{table}}",
        rf"\ttabbox{{\caption{{A}}}}{{{ONE}}}\begin{{center}}{TWO}\captionof{{table}}{{B}}\end{{center}}",
        rf"\captionof{{table}}{{A}}{ONE}\captionof{{table}}{{B}}{TWO}",
    ],
)
def test_each_caption_has_its_own_table(body):
    assert read(body).blocks == [
        Float("Table 1", "A", [Table([["1"]])]),
        Float("Table 2", "B", [Table([["2"]])]),
    ]


def test_a_table_with_notes_above_a_figure():
    body = rf"\captionof{{table}}{{A}}{ONE}Note\par\includegraphics{{x}}\caption{{B}}"
    assert read(rf"\begin{{figure}}{body}\end{{figure}}").blocks == [
        Float("Table 1", "A", [Table([["1"]]), Paragraph("Note")]),
        Float("Figure 1", "B", [Picture("x")]),
    ]


def test_a_new_kind_of_float():
    document = read(r"\begin{map}[t]M\caption{A}\end{map}", r"\DeclareFloatingEnvironment[name=Chart]{map}")
    assert document.blocks == [Float("Chart 1", "A", [Paragraph("M")])]


@pytest.mark.parametrize(
    "image",
    [r"\includegraphics*[width=1cm]{a.1}", r"\epsfig{file=A.1.png,width=1cm}", r"\plotone{{a.1}.png}"],
)
def test_an_image_is_named_by_its_file(image):
    document = read(image, r"\graphicspath{{x/}{./art/}}", files={"art/a.1.png": ""})
    assert document.blocks == [Picture("art/a.1.png")]


def test_formulas_in_a_drawing_stay_formulas():
    assert read(r"\tikz{\node{A};\node{$x_1$};}").blocks == [Picture(), Paragraph("A; $x_1$")]


def test_a_page_of_an_image():
    assert read(r"\includegraphics[page=2]{i.pdf}").blocks == [Picture("i.pdf#page=2")]


def test_an_image_in_a_formula_is_marked_after_it():
    assert read(r"$\includegraphics{i.png}$").blocks == [Paragraph(r"$\text{[image]}$"), Picture("i.png")]


def test_an_icon_stays_in_its_sentence_and_out_of_the_title():
    document = read(r"A \includegraphics{i.png} b", r"\title{\includegraphics{i.png} Sums}")
    assert (document.title, prose(document)) == ("Sums", "A ![image](i.png) b")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        (
            "tikzpicture",
            r"[node distance=1cm]\node[draw](a) at ($(b)+(1,0)$){A};\draw(a)--node[left]{\bf B}(c);",
        ),
        ("tikzpicture", r"\foreach \x/\y in {1/A,2/B} \node at (\x,0) {\y};"),
        ("tikzpicture", r"\begin{axis}[xlabel=A,width=3cm]\addplot{x};\addlegendentry{B}\end{axis}"),
        ("tikzpicture", r"\node[label=above:A]{B};"),
        ("forest", "for tree={draw}[A,fill=red[B]]"),
        ("picture", r"(9,9)\put(1,1){A}\put(0,0){\line(1,0){5}}\put(2,2){\makebox(0,0)[l]{B}}"),
    ],
)
def test_a_drawing_keeps_its_words(name, code):
    assert read(rf"\begin{{{name}}}{code}\end{{{name}}}").blocks == [Picture(words="A; B")]
