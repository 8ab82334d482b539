"""`--cited` on .tex files finds what LaTeX would, or warns."""

import shutil
import subprocess

import pytest

from refdesk.formats.bibtex.cited import cited_keys
from refdesk.workspace import Workspace

FILES = {
    "b.tex": r"\cite{b}",
    "no.tex": r"\cite{no}",
    "v1.2.tex": "\\cite{b}\\endinput\n\\cite{no}",
    "dir/outer.tex": r"\input{inner}",
    "dir/inner.tex": r"\cite{b}",
    "dir/sub.tex": "\\documentclass[../p]{subfiles}\\begin{document}\\cite{a}\\end{document}\n\\cite{no}",
    "mine.sty": r"\newcommand{\see}[2]{#1 \cite{#2}}",
}
NATBIB, BIBLATEX = r"\usepackage{natbib}", r"\usepackage{biblatex}"
DOCUMENTS = [
    (NATBIB, "\\citep*[see][{[1]}]{a,% no\n b}\\citetext{no}\\defcitealias{no}{x}\\setcitestyle{round}"),
    (BIBLATEX, r"\volcite[see]{3}[25]{a} \Pvolcites(x)(y){1}[2]{a}{4}{b}"),
    (BIBLATEX, r"\footcites(x)[1]{a}[2][3]{b} \citereset {no} \AtNextCite{no}"),
    (BIBLATEX, r"\citefield{a}{title} \footnote{\smartcite[see][]{b}}"),
    (BIBLATEX + r"\DeclareCiteCommand{\named}{}{\printfield{title}}{}{}", r"\named{a,b}"),
    (BIBLATEX + r"\usepackage{csquotes}", r"\textcquote[1]{a}{no}\foreignblockcquote{english}{b}{no}"),
    (BIBLATEX + r"\usepackage{csquotes}", r"\cite{a}\begin{displaycquote}[1]{b}no\end{displaycquote}"),
    (r"\usepackage{apacite}", r"\citeA<see>[p.~1]{a} \fullciteNP{b}"),
    (r"\newcommand{\mycite}[2][x]{\cite[#1]{#2}}\def\two#1#2{#1\mycite{#2}}", r"\mycite[y]{a}\two{no}{b}"),
    (r"\let\old\cite\renewcommand{\cite}[1]{\old{#1}}\newcommand\q{\cite}", r"\old{a}\q{b}"),
    (
        r"\newcommand{\unused}{\cite{no}}\newcommand{\hide}[1]{}\def\k{b}",
        r"\cite{a}\hide{\cite{no}}\cite{\k}",
    ),
    (r"\NewDocumentCommand{\src}{s O{1} m}{\cite[#2]{#3}}", r"\src*{a}\src[2]{b}"),
    (r"\newenvironment{from}[1]{\cite{#1}}{}\usepackage{mine}", r"\begin{from}{a}\end{from}\see{no}{b}"),
    (
        r"\usepackage{hyperref}",
        "\\url{http://x/a%20b}\\cite{a}\n\\href{http://x/%7E}{\\cite{b}}\\\\%\\cite{no}\n",
    ),
    (r"\usepackage{listings}", r"\verb+%+\cite{a} \lstinline|\cite{no}%|\cite{b}"),
    (r"\usepackage{shortvrb}\MakeShortVerb{\|}", r"|%| \cite{a} |\cite{no}| \cite{b}"),
    ("", r"\iffalse\ifx ab\cite{no}\else\cite{no}\fi$\iff$\else\cite{a}\fi\iftrue\cite{b}\else\cite{no}\fi"),
    (r"\newif\iflong\newif\ifold\longtrue", r"\iflong\cite{a}\fi\ifold\cite{no}\else\cite{b}\fi"),
    (r"\ifdefined\relax\def\n#1{#1}\else\def\n#1{}\fi", r"\n{\cite{a}}\if0 \cite{no}\fi\cite{b}"),
    (r"\input{glyphtounicode}", "\\cite{a}\\input b\n\\InputIfFileExists{absent}{}{}"),
    (r"\def\v{v1}", r"\cite{a}\input{\v.2}\IfFileExists{absent}{\input{absent}}{}"),
    ("", "\\cite{a}\\if{\nOld \\cite{no}\n}\\fi\\cite{b}"),
    (r"\includeonly{b}", r"\cite{a}\include{no}\include{b}"),
    (r"\usepackage{import}", r"\cite{a}\subimport{dir/}{outer}"),
    (r"\usepackage{subfiles}", r"\subfile{dir/sub}\cite{b}"),
]


def keys_of(folder, name):
    return cited_keys(name, Workspace(folder), 10**7)


def write(folder, preamble, body):
    main = f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\\cite{{no}}"
    (folder / "dir").mkdir()
    for name, text in (FILES | {"p.tex": main}).items():
        (folder / name).write_text(text, "utf-8")


@pytest.mark.parametrize(("preamble", "body"), DOCUMENTS)
def test_the_keys_of_a_document(tmp_path, preamble, body):
    write(tmp_path, preamble, body)
    assert keys_of(tmp_path, "p.tex") == (["a", "b"], [])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
@pytest.mark.parametrize(("preamble", "body"), DOCUMENTS)
def test_latex_agrees(tmp_path, preamble, body):
    write(tmp_path, preamble, body)
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "p"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout
    if b".sty' not found" in log:
        pytest.skip("needs a TeX package")
    assert sorted(keys_of(tmp_path, "p.bcf" if BIBLATEX in preamble else "p.aux")[0]) == ["a", "b"]


@pytest.mark.parametrize(
    "body",
    [
        r"\input absent",
        r"\foreach\n in{1,2}{\input{part\n}}",
        r"\foreach\k in{b,c}{\cite{\k}}",
        r"\def\see#1.{\cite{#1}}\see b.",
        r"\def\again{\cite{a}\again\again}\again",
        r"\iffalse",
    ],
)
def test_what_cannot_be_followed_is_a_warning(tmp_path, body):
    write(tmp_path, "", r"\cite{a}" + body)
    keys, warnings = keys_of(tmp_path, "p.tex")
    assert (keys, len(warnings)) == (["a"], 1)


def test_an_unclosed_citation_is_a_warning(tmp_path):
    (tmp_path / "p.tex").write_text(r"\cite{a} \cite{b", "utf-8")
    keys, (warning,) = keys_of(tmp_path, "p.tex")
    assert (keys, "closing brace" in warning) == (["a"], True)


def test_a_part_that_is_left_out_keeps_the_keys_of_its_last_run(tmp_path):
    write(tmp_path, r"\includeonly{b}", r"\include{no}\include{b}")
    (tmp_path / "no.aux").write_text(r"\citation{a}", "utf-8")
    assert keys_of(tmp_path, "p.tex") == (["a", "b"], [])
