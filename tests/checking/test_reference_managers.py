"""What Zotero and its like export."""

import pytest
from checking.bibs import entry

from refdesk.errors import InvalidInputError
from refdesk.formats.reading_list import read_list

TITLE, DOI = "Sparse Lanterns for Night Vision", "10.5555/iclv.2021.7"
EXPORTS = {
    "RIS": f"\ufeffTY  - CONF\r\nTI  - {TITLE}\r\nAU  - Roe, Jane\r\nDO  - {DOI}\r\nER  - \r\n",
    "JSON": f'[\n  {{\n    "id": "roe",\n    "title": "{TITLE}",\n    "DOI": "{DOI}"\n  }}\n]\n',
    "EndNote": f"%0 Conference Proceedings\r\n%T {TITLE}\r\n%A Roe, Jane\r\n%R {DOI}\r\n",
    "PubMed": f"PMID- 123456\nTI  - {TITLE}\nAID - {DOI} [doi]\nAD  - roe@example.org\n",
}
TABLES = [
    f'"Key","Author","Title","DOI"\n"AB12","Roe, Jane","{TITLE}","{DOI}"\n',
    f"Authors\tDOI\tArticle Title\r\nRoe, J\t{DOI}\t{TITLE}\r\n",
]
PAGE = {"kind": "misc", "title": "Ten Tips for Lantern Owners", "booktitle": None, "journal": "Owl Corner"}
PAGE |= {"url": "https://example.org/tips"}


@pytest.mark.parametrize(("name", "text"), [*EXPORTS.items(), *(("a table", table) for table in TABLES)])
@pytest.mark.parametrize("file", ["library.txt", "library.bib", None])
async def test_another_format_is_named_and_nothing_in_it_is_called_invented(
    desk, world, tmp_path, name, text, file
):
    if file:
        (tmp_path / file).write_bytes(text.encode())
    with pytest.raises(InvalidInputError, match=f"is {name}.*export the library as BibTeX"):
        await (desk.check(tmp_path / file) if file else desk.check(text=text))
    assert not world.calls


@pytest.mark.parametrize("name", EXPORTS)
def test_another_format_is_no_reading_list(name):
    with pytest.raises(InvalidInputError, match=f"is {name}"):
        read_list(EXPORTS[name])


async def test_a_file_of_another_type_gets_the_same_advice(desk, tmp_path):
    (tmp_path / "library.ris").write_bytes(EXPORTS["RIS"].encode())
    with pytest.raises(InvalidInputError, match="export the library as BibTeX"):
        await desk.check(tmp_path / "library.ris")


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, "skipped"),
        ({"title": TITLE}, "skipped"),
        ({"url": None}, "not_found"),
        ({"kind": "article"}, "not_found"),
        ({"volume": "3"}, "not_found"),
        ({"journal": "Journal of Owls"}, "not_found"),
        ({"doi": "10.9999/nothing"}, "not_found"),
    ],
)
async def test_the_name_of_a_web_site_is_no_journal(desk, changes, verdict):
    assert (await desk.check(text=entry(**PAGE | changes))).counts == {verdict: 1}


@pytest.mark.parametrize(
    ("note", "stays"),
    [
        ("Number: arXiv:2101.00001\narXiv:2101.00001 [cs]", False),
        ("arXiv:2101.00001 [cs]\ntype: article", False),
        ("arXiv: 2101.00001\n\\par\narXiv: 2101.00001", False),
        ("arXiv:2101.00001 [cs]\nread this article twice", True),
    ],
)
async def test_an_upgrade_drops_a_note_that_only_repeats_the_id(desk, note, stays):
    fixed = await desk.fix(text=entry(kind="misc", booktitle=None, publisher="arXiv", note=note))
    assert fixed.text.startswith("@inproceedings")
    assert ("note =" in fixed.text) == stays
