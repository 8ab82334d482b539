import pytest
from latex.typeset import read, read_files

from refdesk.convert.document import (
    Caption,
    Code,
    Float,
    Formula,
    Heading,
    Items,
    Labelled,
    Paragraph,
    Picture,
    Statement,
    Table,
)
from refdesk.papers.reference import Reference


def test_front_matter():
    document = read(
        r"\maketitle\begin{abstract}We \what.\end{abstract}Text\footnote{A note.}",
        r"\title{On\\ \what}\author{Jane Roe$^1$ \quad Max Poe\thanks{Funded}\\ Some University \and Ann Doe}"
        r"\def\what{sum}",
    )
    assert (document.title, document.authors) == ("On sum", ["Jane Roe", "Max Poe", "Ann Doe"])
    assert document.abstract == [Paragraph("We sum.")]
    assert document.blocks == [Paragraph("Text[^1]")]
    assert document.footnotes == [Labelled("authors", "Funded; Some University"), Labelled("1", "A note.")]


def test_a_title_page_laid_out_by_hand():
    document = read("Report 7\n\n{\\Large\\bf On Some Sums}\n\n{\\bf Abstract}\n\nWe sum.\\section{One}")
    assert (document.title, document.abstract) == ("On Some Sums", [Paragraph("We sum.")])


@pytest.mark.parametrize(
    ("document_class", "numbers"),
    [("article", ["1", "", "1.1", "A"]), ("IEEEtran", ["I", "", "I-A", "A"])],
)
def test_section_numbers(document_class, numbers):
    body = r"\ref{b}\section{a}\subsection*{x}\subsection{b}\label{b}\appendix\section{c}"
    reference, *headings = read(body, document_class=document_class).blocks
    assert [heading.number for heading in headings] == numbers
    assert reference.text == numbers[2]


def test_chapters_come_above_sections():
    assert read(r"\chapter{a}\section{b}").blocks == [Heading(1, "a", "1"), Heading(2, "b", "1.1")]


def test_theorems_share_counters():
    document = read(
        r"\section{a}\begin{thm}[Roe]\label{t}"
        "\n\n"
        r"A.\end{thm}\begin{lem}\label{l}B.\end{lem}\begin{proof}By \cref{t,l}.\end{proof}",
        r"\newtheorem{thm}{Theorem}[section]\newtheorem{lem}[thm]{Lemma}",
    )
    assert document.blocks[1:] == [
        Statement("Theorem 1.1", "Roe", [Paragraph("A.")]),
        Statement("Lemma 1.2", "", [Paragraph("B.")]),
        Paragraph("*Proof.* By Theorem 1.1 and Lemma 1.2. ∎"),
    ]


def test_equation_numbers():
    document = read(
        r"\be a\label{a}\ee \[b\] \begin{subequations}\begin{align}c&=1\nonumber\\ &=2\\ d&=3\label{d}"
        r"\end{align}\end{subequations}\begin{equation}e\tag{*}\end{equation}\be f\ee \eqref{a} \ref{d}",
        r"\def\be{\begin{equation}}\def\ee{\end{equation}}",
    )
    assert document.blocks == [
        Formula("a", "1"),
        Formula("b"),
        Formula("\\begin{align*}\nc&=1 \\\\\n&=2 \\tag{2a} \\\\\nd&=3 \\tag{2b}\n\\end{align*}"),
        Formula("e", "*"),
        Formula("f", "3"),
        Paragraph("(1) 2b"),
    ]


def test_lists():
    plain, lettered, reference = read(
        r"\begin{enumerate}\item a\item b\end{enumerate}"
        r"\begin{enumerate}[label=(\roman*)]\item c\item\label{d} d\end{enumerate}\ref{d}"
    ).blocks
    assert plain == Items([[Paragraph("a")], [Paragraph("b")]], ordered=True)
    assert lettered == Items([[Paragraph("(i) c")], [Paragraph("(ii) d")]])
    assert reference.text == "(ii)"


def test_a_table_keeps_its_shape_and_waits_for_the_paragraph():
    document = read(
        r"See \begin{table}[t]\caption{T}\label{t}\resizebox{1cm}{!}{\begin{tabular}{l>{$}c<{$}c}\toprule"
        r"\multicolumn{2}{c}{A}&\makecell{B\\C}\\\cmidrule(lr){1-2}\multirow{2}{*}{\bf x}&a^2&2\\[2pt]"
        r" [y]&3&\cellcolor{red}[4, 5]\\\bottomrule\end{tabular}}\end{table}Table~\ref{t}."
    )
    assert document.blocks == [
        Paragraph("See Table 1."),
        Float(
            "Table 1", "T", [Table([["A", "A", "B C"], ["**x**", "$a^2$", "2"], ["[y]", "$3$", "[4, 5]"]])]
        ),
    ]


@pytest.mark.parametrize(
    "table",
    [
        r"\begin{longtable}{ll}\caption{T}\\a&b\\\endfirsthead a&again\\\endhead 1&2\\\end{longtable}",
        r"\begin{deluxetable}{ll}\tablecaption{T}\tablehead{\colhead{a}&\colhead{b}}\startdata 1&2\enddata"
        r"\end{deluxetable}",
    ],
)
def test_other_tables(table):
    assert read(table).blocks == [Float("Table 1", "T", [Table([["a", "b"], ["1", "2"]])])]


def test_parts_of_a_figure():
    document = read(
        r"\begin{figure}\begin{subfigure}{1cm}\caption{A}\end{subfigure}"
        r"\subfloat[B]{\begin{tikzpicture}\draw (0,0);\label{b}\end{tikzpicture}}"
        r"\caption{All}\end{figure}\ref{b}"
    )
    assert document.blocks == [
        Float("Figure 1", "All", [Caption("", "(a) A"), Caption("", "(b) B"), Picture()]),
        Paragraph("1b"),
    ]


@pytest.mark.parametrize(
    ("package", "steps", "end"),
    [
        (
            "{algpseudocode}",
            r"\begin{algorithmic}[1]\For{$i$}\State go\label{l}\EndFor\end{algorithmic}",
            "end for",
        ),
        ("[linesnumbered]{algorithm2e}", r"\For{$i$}{go\label{l}\;}", "end"),
    ],
)
def test_algorithms(package, steps, end):
    body = rf"\begin{{algorithm}}\caption{{A}}\label{{a}}{steps}\end{{algorithm}}\ref{{a}}, \ref{{l}}"
    assert read(body, "\\usepackage" + package).blocks == [
        Float("Algorithm 1", "A", [Code(f"1: for $i$ do\n2:   go\n3: {end}")]),
        Paragraph("1, 2"),
    ]


def test_listings_stay_as_they_are():
    body = "\\begin{code}[language=C]\nif (a) { % b\n  \\c\n\\end{code}\\begin{comment}x\\end{comment}"
    document = read(body, r"\input{defs}", files={"defs.tex": r"\lstnewenvironment{code}[1][]{}{}"})
    assert document.blocks == [Code("if (a) { % b\n  \\c", "c")]


def test_harvmac():
    document = read_files(
        {
            "paper": r"\input harvmac \lref\roe{J. Roe}\Title{}{Strings}"
            r"\newsec{One}\eqn\e{a}By \e\ \refs{\roe}\bye"
        }
    )
    assert document.title == "Strings"
    assert document.blocks == [Heading(1, "One", "1"), Formula("a", "1.1"), Paragraph("By (1.1) [1]")]
    assert document.references == [Reference(label="1", text="J. Roe")]


def test_plain_tex_headings_and_tables():
    text = "\\centerline{\\bf The Long Title}Jane Roe\n\n{\\bf 1. Start}\n\n"
    text += "\\halign{#&$#$\\cr a&b\\cr}\\end junk"
    document = read_files({"a.tex": text})
    assert document.title == "The Long Title"
    assert document.blocks[1:] == [Heading(1, "Start", "1"), Table([["a", "$b$"]])]


def test_a_restated_theorem_takes_no_new_numbers():
    statement = r"\begin{restatable}{theorem}{again}A\begin{equation}a\end{equation}\end{restatable}"
    blocks = read(statement + r"\again*\begin{equation}b\end{equation}").blocks
    assert blocks[1:] == [Paragraph("**Theorem 1 (restated).** A"), Formula("a"), Formula("b", "2")]


def test_an_appendix_is_numbered_as_its_class_does():
    body = r"\section{a}\[x\]\appendix\section{b}\begin{equation}y\end{equation}"
    assert read(body, document_class="mnras").blocks[-1] == Formula("y", "A1")


@pytest.mark.parametrize(("package", "label"), [("amsmath", "Lemma 1.1"), ("amsthm", "Lemma I.1")])
def test_theorems_in_ieee_classes(package, label):
    preamble = rf"\usepackage{{{package}}}\newtheorem{{lem}}{{Lemma}}[section]"
    assert read(r"\section{a}\begin{lem}A\end{lem}", preamble, "IEEEtran").blocks[1].label == label
