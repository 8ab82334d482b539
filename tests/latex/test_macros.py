import pytest
from latex.typeset import prose, read

from refdesk.convert.document import Heading, Paragraph


@pytest.mark.parametrize(
    ("preamble", "body", "expected"),
    [
        (r"\newcommand{\x}[2][a]{#1-#2}", r"\x{b} \x[c]{d}", "a-b c-d"),
        (r"\def\x(#1,#2)stop{#2#1}", r"\x(a,{b,c})stop!", "b,ca!"),
        (r"\def\x#1#2{#2#1}", r"\x abc", "bac"),
        (r"\def\x#1{\def\y##1{#1##1}}", r"\x a\y b", "ab"),
        (r"\def\x{a}\let\y\x\def\x{b}", r"\x\y", "ba"),
        (r"\def\x{a}\edef\y{\x\noexpand\x}\def\x{b}", r"\y", "ab"),
        (r"\def\x{a}", r"{\def\x{b}\x}\x{\gdef\x{c}}\x", "bac"),
        (r"\expandafter\def\csname my name\endcsname{a}", r"\csname my name\endcsname", "a"),
        (r"\newif\ifx@long\x@longtrue", r"\ifx@long a\iffalse b\else c\fi\else d\fi", "ac"),
        ("", r"\ifCLASSOPTIONfoo a\else b\fi", "b"),
        ("", r"\iffalse $a\iff b$ \ifx a\fi b\fi c", "c"),
        ("", r"\ifcase 2 a\or b\or c\else d\fi \ifnum 3>2 e\fi", "ce"),
        (r"\def\x#1{\ifthenelse{\equal{#1}{} \OR 1>2}{none}{#1}}", r"\x{} \x{a}", "none a"),
        (r"\newtoggle{t}\toggletrue{t}", r"\iftoggle{t}{a}{b}", "a"),
        (r"\NewDocumentCommand\x{s o m}{\IfBooleanT{#1}{!}\IfValueT{#2}{#2}#3}", r"\x*[a]{b} \x{c}", "!ab c"),
        (r"\def\x{\@ifnextchar[\y\z}\def\y[#1]{(#1)}\def\z{z}", r"\x[a] \x", "(a) z"),
        (r"\newenvironment{e}[1]{(#1}{)}", r"\begin{e}{a}b\end{e}", "(ab)"),
        (r"\NewEnviron{e}{}", r"a\begin{e}hidden\end{e}", "a"),
        (r"\foreach\x in{A,...,C}{\expandafter\xdef\csname v\x\endcsname{\x!}}", r"\vB", "B!"),
        (r"\newcount\n \n=4 \advance\n by 2", r"\the\n", "6"),
        (r"\def\x{Name\xspace}", r"\x is \x.", "Name is Name."),
        ("", r"\unheardof[key=1]{kept}{too}", "kept too"),
        ("", r"a\parindent=3pt plus 1pt\hskip 2em b\setlength{\x}{1cm}", "a b"),
        ("", "a% hidden\n  b 5\\% c\n%\nd", "ab 5% c d"),
        ("", r"\'e\"{\i}\c c \ss{} ``a''---b \textalpha", "éïç ß “a”—b α"),
        ("", r"\textbf{a \emph{b} }c {\tt d_e--f} \verb|%\x|", r"**a *b*** c `d_e--f` `%\x`"),
        ("", r"\url{http://x.org/a%20b_c} \href{http://y.org}{Y}", "http://x.org/a%20b_c [Y](http://y.org)"),
        ("", r"the U.S.\@ is", "the U.S. is"),
        ("", "\\href\n {http://x.org/a%2F}{X} y", "[X](http://x.org/a%2F) y"),
        ("", r"costs \$5 or \$6", r"costs \$5 or \$6"),
        ("", r"\SI{3}{\kilo\meter\per\second}", "3 km/s"),
        (r"\newacronym{a}{AB}{a bee}", r"\Gls{a}, \glspl{a}", "A bee (AB), ABs"),
        (r"\def\x#1{\tikz{\node[draw] (c) {#1};}}", r"step \x{1}", "step 1"),
    ],
)
def test_text(preamble, body, expected):
    assert prose(read(body, preamble)) == expected


@pytest.mark.parametrize(
    ("preamble", "formula", "expected"),
    [
        (r"\def\R{\mathbb{R}}\def\a{\alpha}", r"\a x\in\R", r"\alpha x\in\mathbb{R}"),
        (r"\let\old\phi\renewcommand\phi{\old_0}", r"\phi", r"\phi_0"),
        (r"\def\mathbb{\Bbb}", r"\mathbb R", r"\mathbb R"),
        (r"\def\s{a+b}", r"\frac\s2", r"\frac{a+b}{2}"),
        (r"\DeclareMathOperator*{\am}{argmax}", r"\am_x", r"\operatorname*{argmax}_x"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{x}", r"\left|x\right|"),
        (r"\def\AND{\wedge}\def\part{\partial}", r"\part a\AND b", r"\partial a\wedge b"),
        (r"\def\odd{\ooalign{a\cr b}}", r"\odd", r"\operatorname{odd}"),
        ("", r"a\mbox{ if $b$}", r"a{\text{ if } b}"),
        ("", r"\mbox{\boldmath$\mu$}", r"\boldsymbol{\mu}"),
    ],
)
def test_formula(preamble, formula, expected):
    assert prose(read(f"${formula}$", preamble)) == f"${expected}$"


def test_a_venue_style_gives_its_macros_but_not_its_layout():
    style = (
        r"\def\section{\@startsection{section}}\def\cite#1{?}\def\venue{Conf}\def\banner{\twocolumn[\@title]}"
    )
    document = read(r"\banner\section{One}\venue \cite{a}", r"\usepackage{conf}", files={"conf.sty": style})
    assert document.blocks[0].title == "One"
    assert prose(document) == "Conf[a]"


def test_a_class_gives_its_definitions_but_not_its_scratch_values():
    files = {"journal.cls": "\n\\def\\jname{J. Res.}\n\\def\\x#1{\n  \\def\\arg{#1}}"}
    assert prose(read(r"\jname{} $\arg z$", document_class="journal", files=files)) == r"J. Res. $\arg z$"


def test_the_preamble_and_packages_leave_no_trace():
    package = r"\hook{\section{x}\footnote{y}}\AtBeginDocument{junk\def\late{late}}\def\a{\number\a}\a"
    preamble = r"\usepackage{odd}\restyle{\section}{\bf}\hook{\caption{z}\appendix}"
    document = read(r"\section{One}\late", preamble, files={"odd.sty": package})
    assert document.blocks == [Heading(1, "One", "1"), Paragraph("late")]
    assert not document.footnotes
    assert not document.damaged
    assert "odd.sty could only be read in part" in document.warnings[0]
