"""What `check` accepts, and what it catches."""

import pytest
from checking.bibs import AS_PREPRINT, MAPS, entry
from fakes import Deposit, Listing

from refdesk.errors import InvalidInputError
from refdesk.formats.bibtex.names import read_authors
from refdesk.matching.authors import compare_authors
from refdesk.matching.venues import appeared_in
from refdesk.papers.record import Record

FUSION = {"kind": "article", "title": "Cold Fusion in Teacups", "author": "B. Foe", "year": "2010"}
FUSION |= {"booktitle": None, "journal": "Kitchen Phys."}
UNKNOWN = {"title": "Quiet Trumpets for Deep Sea Choirs"}


async def outcome(desk, **changes):
    (finding,) = (await desk.check(text=entry(**changes))).entries
    return " ".join((finding.verdict, *(problem.field for problem in finding.problems)))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "ok"),
        ({"author": "J. Roe and others", "title": "{S}parse lanterns for\n night-vision."}, "ok"),
        (
            {"booktitle": "Proc. 5th Int. Conf. on Low Vision", "doi": "https://doi.org/10.5555/iclv.2021.7"},
            "ok",
        ),
        ({"year": None, "date": "2021-05-01", "eprint": "2101.00001v1"}, "ok"),
        (AS_PREPRINT, "upgradable"),
        (MAPS, "ok"),
        (MAPS | {"year": "2024", "author": 'Doe, A. and M{\\"u}ller, J.'}, "ok"),
        (MAPS | {"year": "2019"}, "mismatch year"),
        (MAPS | {"journal": "Map Letters", "eprint": "2202.00002"}, "mismatch venue"),
        (MAPS | {"journal": "Workshop on Maps", "eprint": "2202.00002"}, "unconfirmed venue"),
        (MAPS | {"journal": "arXiv:2101.00001"}, "mismatch journal"),
        ({"author": "Jane Roe and Max Poe and Ida Toe"}, "mismatch author"),
        ({"author": "Jane Roe"}, "mismatch author"),
        ({"author": "Max Poe and Jane Roe"}, "mismatch author"),
        ({"author": "Ida Toe and Al Woe"}, "mismatch author"),
        ({"title": "Sparse Lanterns for Night Driving"}, "mismatch title"),
        ({"booktitle": "ICML"}, "mismatch venue"),
        ({"year": "2019"}, "mismatch year"),
        ({"doi": "10.5555/JGT.12.1"}, "mismatch doi"),
        ({"doi": "10.9999/nothing"}, "mismatch doi"),
        ({"doi": "10.48550/arXiv.2101.XXXXX"}, "mismatch doi"),
        (UNKNOWN, "not_found entry"),
        (UNKNOWN | {"kind": "book"}, "skipped"),
        (UNKNOWN | {"kind": "misc", "booktitle": None, "url": "https://example.org"}, "skipped"),
        ({"kind": "phdthesis", "booktitle": None, "author": "Jane Roe", "year": "2023"}, "skipped"),
        (FUSION, "retracted entry"),
        (FUSION | {"doi": "10.5555/gone"}, "retracted entry"),
    ],
)
async def test_verdict(desk, changes, expected):
    assert await outcome(desk, **changes) == expected


async def test_either_version_is_right_and_they_are_not_duplicates(desk, world):
    title, authors = world.listings[0].title, world.listings[0].authors
    world.listings.append(Listing("journals/nl/RoeP23", title, authors, 2023, "Night Lett."))
    world.deposits.append(Deposit("10.5555/owl", title, ["Jane Roe", "Max Poe"], 2024, "Owl Review"))
    journals = [("Night Letters", "2023"), ("Owl Review", "2024")]
    text = entry() + "".join(
        entry(year, "article", booktitle=None, journal=j, year=year) for j, year in journals
    )
    assert [(e.verdict, e.problems) for e in (await desk.check(text=text)).entries] == [("ok", ())] * 3


async def test_an_earlier_title_of_a_preprint_is_right(desk, world):
    world.preprints[1].earlier_titles = {2: "Origami for Sailors"}
    assert await outcome(desk, **MAPS | {"title": "Origami for Sailors"}) == "ok"


async def test_arxivs_comment_excuses_a_venue_in_its_year_only(desk, world):
    world.preprints[1].comment = "Accepted at CVPR 2022"
    cited = MAPS | {"journal": "Computer Vision and Pattern Recognition", "eprint": "2202.00002"}
    assert await outcome(desk, **cited) == "unconfirmed venue"
    assert await outcome(desk, **cited | {"year": "2024"}) == "mismatch venue"


async def test_a_sequel_is_not_taken_for_a_preprint_that_we_lack(desk):
    earlier = {"title": "Counting Paths in Garden Ponds", "author": "Sam Soe and Al Woe", "year": "2016"}
    assert await outcome(desk, **AS_PREPRINT | earlier | {"journal": "arXiv"}) == "not_found entry"


@pytest.mark.parametrize(
    ("typed", "recorded"),
    [("{\\unicode{9733}}", "★"), ("{\\cyrchar\\CYRIE}", "Є"), ("$\\sqrt{s}$", "√s"), ("Ã©", "é")],
)
async def test_symbols_in_a_title_have_many_spellings(desk, world, typed, recorded):
    world.listings[0].title += f" with {recorded} Inside"
    title = f"Sparse Lanterns for Night Vision with {typed} Inside"
    assert await outcome(desk, title=title, doi="10.5555/iclv.2021.7") == "ok"


async def test_a_withdrawn_preprint(desk, world):
    world.preprints[1].comment = "This paper has been withdrawn by the authors"
    assert await outcome(desk, **MAPS) == "retracted entry"


async def test_one_paper_under_two_keys(desk):
    first, second = (await desk.check(text=entry() + entry("again", **AS_PREPRINT))).entries
    assert not first.problems
    assert "under the key roe (text:1)" in second.problems[0].message


@pytest.mark.parametrize(
    ("service", "changes"),
    [("dblp_sparql", {}), ("dblp_sparql", AS_PREPRINT), ("dblp_sparql", MAPS), ("crossref", UNKNOWN)],
)
async def test_an_outage_accuses_and_edits_nothing(desk, world, service, changes):
    world.fail(service, "503")
    fix = await desk.fix(text=entry(**changes))
    assert (fix.report.counts, fix.report.is_complete, fix.edits) == ({"unchecked": 1}, False, [])


async def test_a_publishers_record_alone_accuses_nobody_while_dblp_is_down(desk, world):
    world.fail("dblp_sparql", "503")
    moons = {"title": "Tidal Locking in Small Moons", "author": "Lee Noe", "doi": "10.5555/moons"}
    assert await outcome(desk, **moons) == "unchecked entry"


async def test_unasked_retractions_are_told(desk, world):
    world.fail("crossref", "503")
    report = await desk.check(text=entry())
    assert (report.counts, report.is_complete) == ({"ok": 1}, False)
    assert "Retractions could not be checked" in report.warnings[0]


async def test_entries_share_requests_and_a_repeat_makes_none(desk, world):
    titles = [f"Notes on Lantern Number {n}" for n in range(30)]
    world.listings += [
        Listing(f"journals/l/R{n}", t, ["Jane Roe"], 2021, "ICLV") for n, t in enumerate(titles)
    ]
    text = "".join(entry(f"k{n}", title=title, author="J. Roe") for n, title in enumerate(titles))
    for _ in range(2):
        assert (await desk.check(text=text)).counts == {"ok": 30}
        assert len(world.asked()) == 1


async def test_other_text_is_no_bibliography(desk):
    with pytest.raises(InvalidInputError, match="not BibTeX"):
        await desk.check(text="Buy oil for the lanterns")


@pytest.mark.parametrize(
    ("typed", "agrees"),
    [
        ("van der Roe, Jan and Sz{\\H o}ke, A. and Poe, Jr., Bill", True),
        ("J. van der Roe, A. Szoke, W. Poe", True),
        ("Roe J and Anna SzÅ‘ke and Poe WM", True),
        ("family=Roe, given=Jan, prefix=van der and A. Szőke et al.", True),
        ("{The Lantern Collaboration}", True),
        ("Jan van der Roe and Anna Szőke and Ida Toe and others", False),
        ("Jan van der Roe and William Poe", False),
        ("Jan van der Roe and Eve Szőke and Ida Poe", False),
    ],
)
def test_author_lists(typed, agrees):
    recorded = ["Jan van der Roe", "Anna Szőke", "William M. Poe"]
    assert (not compare_authors(read_authors(typed), recorded).difference) == agrees


@pytest.mark.parametrize(
    ("typed", "venue", "agrees"),
    [
        ("Advances in Neural Information Processing Systems 30", "NIPS", True),
        ("IEEE Transactions on Garden Theory", "IEEE Trans. Gard. Theory", True),
        ("PNAS", "Proc. Natl. Acad. Sci.", True),
        ("Lecture Notes in Computer Science", "ICLV", True),
        ("International Conference on Computer Vision", "CVPR", False),
        ("International Conference on Garden Machine Learning", "ICML", False),
        ("North American Chapter of the ACL", "ACL (1)", False),
        ("Nature Physics", "Nature", False),
    ],
)
def test_venues(typed, venue, agrees):
    assert appeared_in(typed, Record(source="dblp", title="T", venue=venue)) == agrees
