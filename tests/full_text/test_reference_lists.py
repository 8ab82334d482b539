import textwrap

import pytest

from refdesk.errors import ExtractionError
from refdesk.full_text.local import read_local
from refdesk.full_text.paper_text import PaperText
from refdesk.full_text.references import references_in, references_in_list
from refdesk.settings import Settings
from refdesk.workspace import Workspace

ENTRIES = [
    "Jane Roe, Max Poe, and Ana Doe. 2020a. Lanterns of the far north. In Proceedings of Lamps, pages 1-9.",
    "M. Poe and J. van Roe. A field guide to candles and wicks. Journal of Light, 12(3):45-67, 2019.",
    "Doe, A. (2018). Counting moths at night. Journal of Light, 4, 1-20.",
]
TITLES = ["Lanterns of the far north", "A field guide to candles and wicks", "Counting moths at night"]
NUMBERS = ["1", "2", "3"]
NAMES = ["Roe et al., 2020a", "Poe and van Roe, 2019", "Doe, 2018"]


def read(folder, name, content, **neighbours):
    for suffix, text in neighbours.items():
        (folder / f"refs.{suffix}").write_text(text)
    (folder / name).write_text(content)
    return references_in(read_local(folder / name, Workspace(folder), Settings()))


@pytest.mark.parametrize("width", [50, 500])
@pytest.mark.parametrize("between", ["\n", "\n\n", "\r\n"])
@pytest.mark.parametrize("heading", ["", "References\n", "# A paper\n\nWe did it.\n\n## 7 References\n\n"])
@pytest.mark.parametrize(
    ("mark", "labels"), [("[{}] ", NUMBERS), ("{}. ", NUMBERS), ("1. ", NUMBERS), ("- ", NAMES), ("", NAMES)]
)
def test_layouts_of_a_list(mark, labels, heading, between, width):
    entries = (textwrap.fill(mark.format(n) + entry, width) for n, entry in enumerate(ENTRIES, 1))
    found = references_in_list(heading + between.join(entries))
    assert [(r.label, r.text, r.title) for r in found] == list(zip(labels, ENTRIES, TITLES, strict=True))


@pytest.mark.parametrize("after", ["## A Proofs", "Appendix A"])
def test_an_appendix_is_no_part_of_the_list(after):
    text = "\n\n".join(["## References", *ENTRIES, after, "Jane Roe, in 2020, lit a lamp."])
    assert [reference.text for reference in references_in_list(text)] == ENTRIES


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Jane Roe, our guide, said in 2020 that it was late. We left, and that was that.",
        "1. Buy milk\n2. Call Jane Roe\n3. File the taxes for 2020",
        "- [x] Read Roe 2020\n- [ ] Write the review",
        "import os\nyear = 2020\nprint(os.name, year)",
        "## References\n\nWe have not written this part, but it is due in 2020 and that is soon.",
        "```\n" + "\n".join(ENTRIES) + "\n```",
    ],
)
def test_prose_code_and_notes_are_no_list(text):
    with pytest.raises(ExtractionError, match="not a list"):
        references_in_list(text)


def test_the_error_tells_a_paper_without_a_list_from_another_file(tmp_path):
    with pytest.raises(ExtractionError, match="has no reference list"):
        read(tmp_path, "a.md", "# Lamps\n\n## Abstract\n\nLamps glow.\n\n## Introduction\n\nThey do.")
    with pytest.raises(ExtractionError, match="neither a paper nor a list"):
        read(tmp_path, "b.txt", "Buy milk.")


def test_a_cached_text_without_references_is_read_from_its_markdown():
    entries = [f"[{label}] {entry}" for label, entry in zip(NAMES, ENTRIES, strict=True)]
    text = PaperText("\n\n".join(["# Lamps", "## References", *entries]), id="x", source="arxiv-source")
    assert [(r.label, r.title) for r in references_in(text)] == list(zip(NAMES, TITLES, strict=True))


def test_cited_entries_of_a_bib_file_keep_their_fields(tmp_path):
    source = r"""\documentclass{article}\newcommand{\sys}{Wick}\begin{document}
    See \cite{a}.\bibliographystyle{plain}\bibliography{refs}\end{document}"""
    bib = r"""@article{a, author={Roe, Jane}, title={\sys. Or not}, journal={Light}, year=2020,
    doi={10.1234/a}}
    @misc{uncited, title={Moths}}"""
    [found] = read(tmp_path, "main.tex", source, bib=bib)
    assert (found.label, found.title, found.venues) == ("1", "Wick. Or not", ("Light",))
    assert (found.year, found.doi) == (2020, "10.1234/a")


@pytest.mark.parametrize(
    "entry",
    [
        r"Jane Roe. \newblock Lamps. {A} history. \newblock {\em Journal of Light}, 3:1--9, 2020.",
        r"Jane Roe. \newblock {\em Lamps. A history}, volume 3. \newblock Acme, 2020.",
        r"Jane Roe. 2020. \newblock \showarticletitle{Lamps. A history}. In \emph{Light}.",
        r"\bibinfo{author}{Jane Roe}, \bibinfo {title} {Lamps. A history}, Light 3, 1 (2020).",
    ],
)
def test_a_lone_bbl_file_marks_its_titles(tmp_path, entry):
    [found] = read(
        tmp_path, "a.bbl", rf"\begin{{thebibliography}}{{1}}\bibitem{{a}}{entry}\end{{thebibliography}}"
    )
    assert (found.label, found.title, found.year) == ("1", "Lamps. A history", 2020)
    assert found.authors.names == ("Jane Roe",)


def test_a_title_in_the_first_block_is_not_replaced_by_the_publisher(tmp_path):
    entry = r"\bibitem{a} J. Roe, {\em Lamps of old}. \newblock Acme Press, 1974. \newblock Reprinted."
    [found] = read(tmp_path, "a.bbl", rf"\begin{{thebibliography}}{{1}}{entry}\end{{thebibliography}}")
    assert found.title == "Lamps of old"


def test_a_lone_bbl_file_of_biblatex(tmp_path):
    bbl = r"""\refsection{0}\entry{a}{article}{}
    \name{author}{1}{}{{{hash=1}{family={Roe}, given={Jane\bibnamedelima Ann}}}}
    \field{title}{Lamps}\field{journaltitle}{Light}\field{year}{2020}\field{pages}{1\bibrangedash 9}
    \endentry\endrefsection"""
    [found] = read(tmp_path, "a.bbl", bbl)
    assert (found.kind, found.title, found.pages) == ("article", "Lamps", "1--9")
    assert found.authors.names == ("Roe, Jane Ann",)


def test_latexml_marks_titles_and_its_keys_become_numbers(tmp_path):
    page = """<html><body><article class="ltx_document"><section class="ltx_section">
    <h2 class="ltx_title ltx_title_section">Introduction</h2>
    <p>Lamps glow <cite class="ltx_citemacro_cite">[<a href="#bib.bib1">roe20</a>]</cite>.</p>
    <p>They have done so for a very long time, and still do.</p></section>
    <ul class="ltx_biblist"><li id="bib.bib1" class="ltx_bibitem"><span class="ltx_tag">1</span>
    <span class="ltx_bibblock">Jane Roe.</span><span class="ltx_bibblock">Lamps. A history.</span>
    <span class="ltx_bibblock">Light, 2020.</span></li></ul></article></body></html>"""
    assert [found.title for found in read(tmp_path, "a.html", page)] == ["Lamps. A history"]
    assert "Lamps glow [1]." in read_local(tmp_path / "a.html", Workspace(tmp_path), Settings()).markdown


def test_notes_among_the_references_are_not_taken_for_works(tmp_path):
    items = r"""\bibitem[\dag]{a} Present address: Acme Laboratories, Lamp Street.
    \bibitem{b} We note that this is only so at night. \bibitem{c} J. Roe. Lamps of old. Light, 2020."""
    found = read(tmp_path, "a.bbl", rf"\begin{{thebibliography}}{{1}}{items}\end{{thebibliography}}")
    assert [(r.label, r.is_worth_seeking) for r in found] == [("1", False), ("2", True)]
