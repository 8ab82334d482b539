import pytest
from latex.typeset import prose, read

from refdesk.papers.reference import Reference

CITING = r"\citep[see][p.~2]{b,a} \citet{a}\bibliography{refs}"
NATBIB = r"""\begin{thebibliography}{2}\providecommand{\natexlab}[1]{#1}
\bibitem[{Roe et~al.(2020{\natexlab{a}})Roe, Poe, and Doe}]{a} J. Roe. \newblock One.

\bibitem[\protect\citeauthoryear{Poe}{2021}]{b} M. Poe (\bibinfo {year} {2021}).
\end{thebibliography}"""
BIB = """@string{j = "J. Sums"}
@article{a, author = {Roe, Jane and Max von Poe}, title = {{One} 5% sum}, journal = j, year = 2020}
@misc{B, author = {Ann Doe}, title = {Two}, year = {2021}, doi = {10.1/a_b}}
@misc{uncited, title = {Three}}"""


def printed(document):
    return [(reference.label, reference.text) for reference in document.references]


@pytest.mark.parametrize(
    ("options", "text", "label"),
    [
        ("", "[see Poe, 2021; Roe et al., 2020a, p. 2] Roe et al. [2020a]", "Poe, 2021"),
        ("numbers", "[see 2, 1, p. 2] Roe et al. [1]", "2"),
    ],
)
def test_natbib(options, text, label):
    document = read(CITING, rf"\usepackage[{options}]{{natbib}}", files={"main.bbl": NATBIB})
    assert prose(document) == text
    assert document.references[1] == Reference(label=label, text="M. Poe (2021).")


def test_entries_with_their_own_label_take_no_number():
    body = r"\cite{a,b}\section*{References}\begin{thebibliography}{9}\bibitem[RP]{a}A\bibitem{b}B"
    document = read(body + r"\end{thebibliography}")
    assert [block.text for block in document.blocks] == ["[RP, 1]"]


@pytest.mark.parametrize(("style", "text"), [("plain", "[2, 1]"), ("unsrt", "[1, 2]")])
def test_bib_alone_is_ordered_by_its_style(style, text):
    document = read(
        rf"\cite{{a,b}}\bibliographystyle{{{style}}}\bibliography{{refs}}", files={"refs.bib": BIB}
    )
    assert prose(document) == text
    assert sorted(entry.text for entry in document.references) == [
        "Ann Doe. Two. 2021. doi:10.1/a_b.",
        "Jane Roe, Max von Poe. One 5% sum. J. Sums, 2020.",
    ]


def test_a_missing_bib_file_is_reported_with_those_that_were_read():
    document = read(r"\cite{a,lost}\bibliography{refs,gone}", files={"refs.bib": BIB})
    assert "refs: 1 cited entries; gone: missing" in document.warnings[0]
    assert "lost" in document.warnings[1]


def test_biblatex():
    bbl = r"""\entry{a}{article}{}
      \name{author}{1}{}{%
        {{hash=1}{%
           family={Roe},
           given={Jane}}}%
      }
      \field{title}{One}\field{year}{2020}
      \verb{doi}
      \verb 10.1/a
      \endverb
    \endentry"""
    preamble = r"\usepackage[style=authoryear]{biblatex}\addbibresource{refs.bib}"
    document = read(r"\textcite{a}\printbibliography", preamble, files={"main.bbl": bbl})
    assert prose(document) == "Roe [2020]"
    assert printed(document) == [("Roe, 2020", "Jane Roe. One. 2020. doi:10.1/a.")]


def test_amsrefs():
    entry = r"\bib{a}{article}{author={Roe, J.}, title={One}, date={2020}}"
    document = read(rf"\cite{{a}}\begin{{bibdiv}}\begin{{biblist}}{entry}\end{{biblist}}\end{{bibdiv}}")
    assert printed(document) == [("1", "J. Roe. One. 2020.")]


def test_options_passed_to_natbib_count():
    document = read(
        r"\cite{b}\bibliography{r}", r"\PassOptionsToPackage{numbers}{natbib}", files={"main.bbl": NATBIB}
    )
    assert prose(document) == "[2]"


def test_names_and_cross_references_in_a_bib_file():
    bib = r"""@inproceedings{a, author = {Max von P{\"o}e and {Roe and Sons}}, title = {One}, crossref = {c}}
    @proceedings{c, booktitle = {Sums}, year = 2020}"""
    document = read(r"\cite{a}\bibliography{refs}", files={"refs.bib": bib})
    label = "von Pöe and Roe and Sons, 2020"
    assert printed(document) == [(label, "Max von Pöe, Roe and Sons. One. Sums, 2020.")]
