"""Numbers come out as they are printed."""

import pytest
from latex.typeset import prose, read

from refdesk.convert.document import Formula, Paragraph, Quote


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\ang{;;2.5} \ang{12;30;15} \ang{-3;5;} \ang{4.5}", "2.5″ 12°30′15″ -3°5′ 4.5°"),
        (r"$\ang{;2;}$", r"$\text{2′}$"),
        (r"{\sisetup{round-mode=places,round-precision=1}\num{-1.87} \num{.25}} \num{1.87}", "-1.9 0.3 1.87"),
        (r"\qty[round-mode=figures]{9.96}{\mega\parsec} \num[round-mode=figures]{1234}", "10 Mpc 1200"),
        (r"\num[round-mode=places,scientific-notation=true]{0.0001234}", r"$1.23\times 10^{-4}$"),
        (r"\num{1.2+-0.3e5} \num{e3} \num{1.2(3)}", r"$(1.2 \pm 0.3)\times 10^{5}$ $10^{3}$ 1.2(3)"),
        (r"\SI{5}[\$]{} \SI{3}{\kpc}", r"\$5 3 kpc"),
        (r"81.2{\tiny 0.3} {\large 1}2 4\scalebox{.7}{5} 2\nicefrac{1}{2}", "81.2 0.3 1 2 4 5 2 1/2"),
        (r"81.2\textcolor{gray}{0.3} 0.12\textcolor{red}{34} B{\small ERT}", "81.2 0.3 0.1234 BERT"),
        (r"$81.2{\tiny 0.3}$ $8${\tiny$3$}", r"$81.2{\;0.3}$ $8$ $3$"),
        (r"\textminus1", "−1"),
        (r"\nprounddigits{1}\numprint[kg]{2.46}", "2.5 kg"),
        (r"10\textsuperscript{$-3$}", "10$^{{-3}}$"),
        (r"\Needspace*{6\baselineskip}\unheardof{0.5\textwidth}{2pt}{Two}", "Two"),
    ],
)
def test_values(body, expected):
    assert prose(read(body, r"\usepackage{siunitx}")) == expected


@pytest.mark.parametrize("name", ["eqnarray", "eqnarray*", "equation"])
def test_a_label_on_an_unnumbered_row_has_the_next_number(name):
    body = rf"\begin{{equation}}a\end{{equation}}\begin{{{name}}}b\nonumber\label{{b}}\end{{{name}}}\ref{{b}}"
    assert prose(read(r"\section{S}" + body)) == "2"


@pytest.mark.parametrize("preamble", [r"\mathtoolsset{showonlyrefs=true}", r"\usepackage{autonum}"])
def test_only_equations_that_are_referred_to_have_numbers(preamble):
    body = r"\eqref{b}\begin{equation}a\label{a}\end{equation}\begin{equation}b\label{b}\end{equation}"
    assert read(body, preamble).blocks == [Paragraph("(1)"), Formula("a"), Formula("b", "1")]


def test_boxes_count():
    preamble = (
        r"\newtcolorbox[auto counter,number within=section]{one}[1][]{title=One \thetcbcounter,#1}"
        r"\newtcolorbox[use counter from=one]{two}[1][]{title=Two \thetcbcounter,#1}"
    )
    document = read(r"\section{S}\begin{one}A\end{one}\begin{two}[label=b]B\end{two}\ref{b}", preamble)
    assert document.blocks[2:] == [Quote([Paragraph("**Two 1.2**"), Paragraph("B")]), Paragraph("1.2")]


@pytest.mark.parametrize(
    ("package", "body"),
    [
        ("mathpartir", r"\inferrule*[Right=R]{a\\b}{c}"),
        ("mathpartir", r"$\infer[R]{a\and b}{c}$"),
        ("proof", r"$\infer[\text{R}]{c}{a&b}$"),
        ("semantic", r"$\inference[R]{a&b}{c}$"),
        ("ebproof", r"\begin{prooftree}\hypo{a}\hypo{b}\infer2[\text{R}]{c}\end{prooftree}"),
    ],
)
def test_inference_rules(package, body):
    assert prose(read(body, rf"\usepackage{{{package}}}")) == r"$\dfrac{a\qquad b}{c}\;\text{R}$"


def test_a_proof_tree():
    body = r"\AxiomC{a}\UnaryInfC{b}\AxiomC{c}\BinaryInfC{d}\DisplayProof"
    assert prose(read(body)) == r"$\dfrac{\dfrac{\text{a}}{\text{b}}\qquad\text{c}}{\text{d}}$"


def entries(*authors):
    return "".join(f"@misc{{k{n},author={{{name}}},title={{T}},year=2001}}" for n, name in enumerate(authors))


@pytest.mark.parametrize(("options", "expected"), [("prx", "[1][2][3]"), ("nofootinbib", "[1][^1][2]")])
def test_footnotes_among_the_references(options, expected):
    body = r"\cite{k0}\footnote{At night.}\cite{k1}\bibliography{r}"
    preamble = rf"\LoadClass[{options}]{{revtex4-2}}"
    document = read(body, preamble, files={"r.bib": entries("Jane Roe", "Max Poe")})
    assert prose(document) == expected
    assert [item.text for item in document.references + document.footnotes].count("At night.") == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [(r"H{\o}ib", "Honk"), (r"M{\"u}ller", "Mumm"), (r"{\L}ee", "Mee"), (r"Ro{\ss}a", "Rost")],
)
def test_special_letters_sort_as_in_bibtex(first, second):
    body = r"\cite{k0,k1}\bibliographystyle{plain}\bibliography{r}"
    assert prose(read(body, files={"r.bib": entries(second, first)})) == "[2, 1]"


def test_huge_author_lists_are_cut_short():
    crowd = ["Jane Roe"] * 200
    bib = read(r"\cite{k0}\bibliography{r}", files={"r.bib": entries(" and ".join(crowd))})
    assert bib.references[0].text == ", ".join(crowd[:10]) + " et al. T. 2001."
    typed = read(rf"\bibitem{{k}}{', '.join(crowd)}, On sums, 2001")
    assert typed.references[0].text.count("Roe") == 15
    assert typed.references[0].text.endswith("On sums, 2001")


@pytest.mark.parametrize(
    "body",
    [
        r"\begin{subeqnarray}a\\b\slabel{b}\end{subeqnarray}",
        r"\begin{subnumcases}{f=}a\\b\label{b}\end{subnumcases}",
        r"\begin{IEEEeqnarray}{c}a\IEEEyesnumber\IEEEyessubnumber\\b\IEEEyessubnumber\label{b}\end{IEEEeqnarray}",
    ],
)
def test_lettered_rows_share_one_number(body):
    blocks = read(body + r"\begin{equation}c\end{equation}\ref{b}").blocks
    assert blocks[1:] == [Formula("c", "2"), Paragraph("1b")]
