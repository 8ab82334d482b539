"""`ok` means that every claim was confirmed, and each finding says whether the work exists."""

import json

import pytest
from checking.bibs import AS_PREPRINT, MAPS, entry
from fakes import Deposit, Reply

from refdesk.cli.main import main
from refdesk.matching.locators import locators
from refdesk.matching.venues import appeared_in
from refdesk.papers.record import Record
from refdesk.papers.reference import Reference

MAZES = {"kind": "article", "title": "Counting Paths in Garden Mazes", "author": "Sam Soe", "year": "2019"}
MAZES |= {"booktitle": None, "journal": "J. Garden Theory"}
INVENTED = {"title": "Quiet Trumpets for Deep Sea Choirs", "booktitle": None}
AT_A_WORKSHOP = MAPS | {"journal": "Workshop on Maps", "eprint": "2202.00002"}


async def judged(desk, **changes):
    (finding,) = (await desk.check(text=entry(**changes))).entries
    return finding


@pytest.mark.parametrize(
    ("changes", "verdict", "fields"),
    [
        ({"pages": "10--19", "volume": "5"}, "ok", ""),
        ({"pages": "1--99"}, "mismatch", "pages"),
        ({"volume": "7"}, "unconfirmed", "volume"),
        (MAZES | {"volume": "12", "pages": "1-30"}, "ok", ""),
        (MAZES | {"volume": "77"}, "mismatch", "volume"),
        (MAZES | {"number": "3"}, "unconfirmed", "number"),
        (MAZES | {"journal": r"\jgt"}, "unconfirmed", "venue"),
        (MAPS | {"volume": "abs/2202.00002", "pages": "arXiv:2202.00002"}, "ok", ""),
        (MAPS | {"pages": "1--9"}, "unconfirmed", "pages"),
        ({"author": "Roe, Jill and Poe, Max"}, "unconfirmed", "author"),
        (AT_A_WORKSHOP | {"author": MAPS["author"] + " and Kim Loe"}, "mismatch", "author venue"),
        (AT_A_WORKSHOP | {"doi": "10.9999/nothing"}, "mismatch", "venue doi"),
        (MAPS | {"journal": "Demography", "eprint": "2202.00002"}, "mismatch", "venue"),
        (MAPS | {"journal": "Abstract Map Theory", "eprint": "2202.00002"}, "mismatch", "venue"),
        ({"kind": "misc", "booktitle": None, "howpublished": "ICML 2021"}, "mismatch", "venue"),
        (INVENTED | {"kind": "misc", "howpublished": "NeurIPS 2023"}, "not_found", "entry"),
        (INVENTED | {"kind": "misc", "note": "In Proceedings of the Owl Symposium"}, "not_found", "entry"),
        (INVENTED | {"kind": "incollection", "booktitle": "Advances in NIPS 30"}, "not_found", "entry"),
        (INVENTED | {"kind": "online", "journal": "Owl Review"}, "not_found", "entry"),
        (INVENTED | {"kind": "article", "journal": "Manuscripta Botanica"}, "not_found", "entry"),
        (INVENTED | {"kind": "article", "journal": "Thesis Twelve"}, "not_found", "entry"),
        (INVENTED | {"kind": "article", "journal": "bioRxiv", "doi": "10.1101/9"}, "not_found", "entry doi"),
        (INVENTED | {"kind": "book", "doi": "10.5555/JGT.12.1"}, "mismatch", "doi title"),
        (INVENTED | {"kind": "incollection", "booktitle": "A Handbook of Owls"}, "skipped", ""),
        (INVENTED | {"kind": "article", "journal": "PhD thesis, Owl College"}, "skipped", ""),
        (INVENTED | {"kind": "misc", "note": "Slides of a talk at ICML"}, "skipped", ""),
    ],
)
async def test_verdict(desk, changes, verdict, fields):
    finding = await judged(desk, **changes)
    assert (finding.verdict, " ".join(problem.field for problem in finding.problems)) == (verdict, fields)


@pytest.mark.parametrize(
    ("changes", "exists"),
    [
        ({}, True),
        ({"year": "2019"}, True),
        ({"author": "Ida Toe and Al Woe"}, False),
        (INVENTED | {"booktitle": "ICML"}, False),
        (INVENTED | {"booktitle": "ICML", "author": "Ida Toe", "doi": "10.5555/JGT.12.1"}, False),
        (INVENTED | {"kind": "book"}, None),
    ],
)
async def test_whether_the_work_exists(desk, changes, exists):
    assert (await judged(desk, **changes)).to_json()["exists"] is exists


@pytest.mark.parametrize(
    ("title", "is_shown"),
    [("Sparse Lanterns for Night Tours by Canoe", False), ("Sparse Lanterns for Night Visitors", True)],
)
async def test_the_nearest_record_is_shown_only_if_it_is_near(desk, title, is_shown):
    finding = await judged(desk, title=title, author="Ida Toe", booktitle="ICML")
    assert (finding.verdict, bool(finding.notes)) == ("not_found", is_shown)


async def test_a_title_in_the_original_language_is_right(desk, world):
    work = {"DOI": "10.5555/w", "type": "journal-article", "title": ["The Warmth of Lanterns"]}
    work |= {"original-title": ["Die Wärme der Laternen"], "author": [{"given": "Sam", "family": "Soe"}]}
    work |= {"issued": {"date-parts": [[2019]]}, "container-title": [MAZES["journal"]]}
    world.pages["crossref", "/works"] = Reply(200, json.dumps({"message": {"items": [work]}}).encode())
    changes = {"title": r"Die W{\"a}rme der Laternen", "doi": "10.5555/w"}
    assert (await judged(desk, **MAZES | changes)).verdict == "ok"


async def test_a_chapter_with_its_books_doi_is_not_accused(desk, world):
    world.deposits.append(Deposit("10.5555/owls", "A Handbook of Owls", ["Eve Loe"], 2021, "", type="book"))
    changes = {"kind": "incollection", "booktitle": "A Handbook of Owls", "doi": "10.5555/owls"}
    assert (await judged(desk, **INVENTED | changes)).verdict == "unconfirmed"


async def test_a_field_that_could_not_be_read_is_not_confirmed(desk):
    report = await desk.check(text=entry().replace("{ICLV}", "iclv"))
    assert report.counts == {"unconfirmed": 1}


@pytest.mark.parametrize(
    "escaped", [r"\ensuremath{<}1\ensuremath{>}", r"{\textless}1{\textgreater}", "&lt;1&gt;", "%3C1%3E"]
)
async def test_an_escaped_doi_is_that_doi(desk, world, escaped):
    del world.listings[1]
    world.deposits.append(Deposit("10.5555/A<1>B", MAZES["title"], ["Sam Soe"], 2019, MAZES["journal"]))
    assert (await judged(desk, **MAZES, doi=f"10.5555/A{escaped}B")).verdict == "ok"


@pytest.mark.parametrize(
    ("given", "known", "venue", "outcome"),
    [
        ("770-8", "770-778", "", "agrees"),
        ("770", "770-778", "", "agrees"),
        ("pp. 770–778", "770", "", "agrees"),
        ("770--779", "770-778", "", "differs"),
        ("1--59", "5:1-5:59", "", "agrees"),
        ("5:1--5:59", "5:1-5:59", "", "agrees"),
        ("5", "5:1-5:59", "", "agrees"),
        ("6:1--6:59", "5:1-5:59", "", "differs"),
        ("1021--1024", "III:1021-1024", "", "agrees"),
        ("12", "S:12", "", "agrees"),
        ("1--12", "e1002", "", "unconfirmed"),
        ("1002", "1-12", "", "unconfirmed"),
        ("9", "770-778", "", "unconfirmed"),
        ("6000--6010", "5998-6008", "NIPS", "unconfirmed"),
        ("6000--6090", "5998-6008", "NIPS", "differs"),
        ("6000--6010", "5998-6008", "ICLV", "differs"),
    ],
)
def test_pages(given, known, venue, outcome):
    record = Record(source="dblp", title="T", pages=known, venue=venue, year=2017)
    assert [found[1] for found in locators(Reference(pages=given), [record])] == [outcome]


@pytest.mark.parametrize(
    ("given", "fields", "outcome"),
    [
        ("139", {"links": ("https://example.org/v139/a.html",)}, "agrees"),
        ("30", {"booktitle": "Advances in Owls 30"}, "agrees"),
        ("2017", {}, "agrees"),
        ("12345", {"volume": "12346"}, "differs"),
        ("2", {"volume": "12346"}, "unconfirmed"),
    ],
)
def test_the_volume_of_proceedings(given, fields, outcome):
    record = Record(source="dblp", title="T", kind="inproceedings", year=2017, **fields)
    assert [found[1] for found in locators(Reference(volume=given), [record])] == [outcome]


@pytest.mark.parametrize(
    ("cited", "venue", "agrees"),
    [
        ("CVPR", "CVPR Workshops", False),
        ("CVPR Workshops", "CVPR Workshops", True),
        ("NeurIPS Workshop on Owls", "NeurIPS", False),
        ("ACL", "ACL (Findings)", False),
        ("Findings of ACL", "ACL (Findings)", True),
        ("ACL", "Owls@ACL", False),
        ("Owls 2021 at ACL", "Owls@ACL", True),
        ("First Workshop on Owls", "EPTCS", True),
    ],
)
def test_a_workshop_is_not_the_main_track(cited, venue, agrees):
    kind = "article" if venue == "EPTCS" else "inproceedings"
    assert appeared_in(cited, Record(source="dblp", title="T", venue=venue, kind=kind)) == agrees


@pytest.mark.parametrize(("doi", "is_written"), [("10.5555/JGT.12.1", True), (None, False)])
async def test_pages_are_corrected_only_for_the_record_that_an_id_names(
    desk, world, monkeypatch, doi, is_written
):
    world.deposits.append(Deposit("10.5555/JGT.12.1", MAZES["title"], ["Sam Soe"], 2019, MAZES["journal"]))
    answer = world._crossref

    def with_pages(params):
        reply = answer(params)
        return reply._replace(body=reply.body.replace(b'"type"', b'"page": "1-30", "type"'))

    monkeypatch.setattr(world, "_crossref", with_pages)
    fix = await desk.fix(text=entry(**MAZES, pages="5--9", doi=doi))
    assert ("pages = {1--30}" in fix.text, len(fix.suggestions)) == (is_written, not is_written)


def test_unconfirmed_and_skipped_entries_are_listed_and_pass(served, tmp_path, capsys):
    text = entry("a", **AT_A_WORKSHOP) + entry("b", **INVENTED, kind="book") + entry("c", **AS_PREPRINT)
    (tmp_path / "a.bib").write_text(text + entry("d", **MAZES), encoding="utf-8")
    assert main(["check", str(tmp_path / "a.bib")]) == 0
    listed = [line.rpartition(": ")[2] for line in capsys.readouterr().out.splitlines() if "a.bib:" in line]
    assert listed == ["unconfirmed a", "skipped b", "upgradable c"]


def test_a_document_that_was_read_in_part_is_no_clean_result(served, tmp_path):
    (tmp_path / "a.bib").write_text(entry(), encoding="utf-8")
    (tmp_path / "a.tex").write_text(r"\cite{roe} \input{lost}", encoding="utf-8")
    assert main(["check", str(tmp_path / "a.bib"), "--cited", str(tmp_path / "a.tex")]) == 3
