"""Numbers come out as they are printed."""

import pytest
from latex.typeset import prose, read

from refdesk.convert.document import Formula, Paragraph, Picture, Quote, Table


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


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\num{1,5} \num[input-ignore={,}]{1,234} \num{1 000}", "1.5 1234 1000"),
        (r"\num{\le 5} \num{\pm 5} \num{-e3}", "≤5 ±5 $-10^{3}$"),
        (r"\num{12.3(1.2)} \num[separate-uncertainty]{12.3(12)}", "12.3(12) 12.3 ± 1.2"),
        (r"\num[round-mode=uncertainty,round-precision=1]{1.2345(67)}", "1.235(7)"),
        (r"\sisetup{round-mode=places,round-minimum=0.01}\num{0.0004} \num{0.0055}", "<0.01 0.01"),
        (r"\num[exponent-mode=scientific,round-mode=places]{9999}", r"$1.00\times 10^{4}$"),
        (r"\num[exponent-mode=fixed,fixed-exponent=-2,drop-exponent]{0.123(4)}", "12.3(4)"),
        (r"\sisetup{exponent-mode=engineering}\num[scientific-notation=false]{1200}", "1200"),
        (r"\num[exponent-base=2]{e10} \num[parse-numbers=false]{\sqrt{2}}", r"$2^{10}$ $\sqrt{2}$"),
        (r"\qtyproduct{2x3}{\metre} \ang{-;1;2} \tablenum{.5}", "2 m × 3 m -1′2″ 0.5"),
        (r"\si{\watt\per\square\metre\kelvin} \si{\raiseto{4}\pm} \si{\uL\per\kohm}", "W K/m² pm⁴ µL/kΩ"),
        (r"\def\kms{\kilo\metre\per\second}\SI{3}{\kms}", "3 km/s"),
        (r"\DeclareSIUnit\bar{atm}\si{\milli\bar\second} $\bar{x}$", r"matm s $\bar{x}$"),
        (r"$\SI{5}[\$]{}$ $\numprint{2.5}$", r"$\text{\$5}$ $\text{2.5}$"),
        (r"\the\numexpr 1+2*(3+4)/4\relax\ \fpeval{round(2/3,2)} \fpeval{9^9^9}", "5 0.67 ⟨computed⟩"),
        (r"\def\x{7}\pgfmathsetmacro\x{\x*2}\x\ \pgfmathsetmacro\x{rand}\x", "14 ⟨computed⟩"),
        (r"\pgfmathprintnumber[fixed,precision=1]{1.26} \nth{22} \nth{12}", "1.3 22nd 12th"),
        (r"$3\nicefrac{1}{2}$ $0.5\textcolor{gray}{0.1}$", r"$3\tfrac{1}{2}$ $0.5\;{0.1}$"),
        (r"\fbox{1}\fbox{2}\phantom{0}3\tikz\node{4};\parbox{1cm}{5}6", "1 2 3 4 5 6"),
        (r"\def\x{9}\foreach\x in{0,0.5,...,1,7}{\x; }\x", "0; 0.5; 1; 7; 9"),
        (
            r"\def\n{-1}\foreach\x[count=\i from 5,evaluate=\x as \y using int(2*\x)]in{0,...,\n}{\i:\y\ }",
            "5:0 6:-2",
        ),
    ],
)
def test_values_that_tex_works_out(body, expected):
    assert prose(read(body, r"\usepackage{siunitx}")) == expected


@pytest.mark.parametrize(
    ("columns", "row", "expected"),
    [
        ("*3{S[round-mode=figures]}", r"1.25* & 1.25\pm0.13 & \v$^a$", [r"1.3\*", "1.25 ± 0.13", "2.6$^a$"]),
        ("S[table-format=1.1,table-auto-round]l", "1.26 & 1.26", ["1.3", "1.26"]),
        ("S[fixed-exponent=3,table-omit-exponent]", "2e4", ["20"]),
        (r">{\nprounddigits{1}}n{2}{1}", "1.26", ["1.3"]),
        (r">{$-}c<{\%$}>{$10^}c<{$ m}", "1&2", [r"$-1\%$", "$10^2$m"]),
        (">{$}c<{$}", r"\toprule[1pt]\cmidrule(lr){1-2}\cline{1-2} 3", ["$3$"]),
        (r"r@{\%\quad}r@{\%}", "1 & 2", ["1%", "2%"]),
        ("r@{.}l", r"\multirow{2}{*}{1} & 5", ["1.5"]),
        ("r@{.}l", r"\multicolumn{1}{c}{1} & 5", ["1 5"]),
    ],
)
def test_values_as_their_columns_print_them(columns, row, expected):
    body = rf"\begin{{tabular}}{{{columns}}}{row}\end{{tabular}}"
    assert read(body, r"\usepackage{siunitx,numprint}\def\v{2.55}").blocks == [Table([expected])]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (r"\foreach\x in{1,2}\foreach\y in{a,b}{\node{\x\y};}\node{c};", "1a; 1b; 2a; 2b; c"),
        (r"\foreach\x in{1,2}{\ifnum\x=2 \node{yes\x};\else\node{no\x};\fi}", "no1; yes2"),
        (r"\def\a{1}\def\b{\a}\node{\b};\def\a{2}{\def\a{3}}\node{\b};", "1; 2"),
        (r"\ifthenelse{\equal{\pie@key}{a}}{\node{1};}{\node{2};}\ifthenelse{1>2}{\node{3};}{}", "1; 2"),
        (r"\matrix[matrix of nodes]{1&2\\3&|[red]|4\\};", "1; 2; 3; 4"),
        (r'\draw (a) edge["5"] (b);\node[node contents=6];\def\a{90}\node[label=\a:7]{};', "5; 6; 7"),
        (r"\begin{axis}[xticklabels={10,200}]\legend{1,2}\end{axis}", "10; 200; 1; 2"),
    ],
)
def test_values_in_drawings(code, words):
    assert read(rf"\begin{{tikzpicture}}{code}\end{{tikzpicture}}").blocks == [Picture(words=words)]
