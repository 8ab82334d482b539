"""References against the index, and the index against the live route."""

from datetime import date, timedelta

import pytest
from fakes import Listing
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from refdesk.desk import Desk
from refdesk.errors import NotFoundError, ServiceError
from refdesk.index.folding import folded
from refdesk.papers.refs import ArxivRef, DblpRef, DoiRef, TitleRef, UrlRef
from refdesk.papers.words import words
from refdesk.sources.dblp.source import Dblp

pytestmark = pytest.mark.anyio


async def keys(index, ref):
    (answer,) = await index.lookup([ref])
    return [record.dblp_key for record in answer.records]


def named_for(days_ago):
    return f"dblp-{date.today() - timedelta(days=days_ago)}.xml.gz"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.text("aZ9 _-.&~\\{}$'\"üßα\t", max_size=12) | st.text(st.characters(max_codepoint=127), max_size=12)
)
def test_the_quick_folding_gives_the_same_words(text):
    assert [tuple(line.split()) for line in folded(text).split("\n")] == list(map(words, text.split("\n")))


@pytest.mark.parametrize(
    "ref",
    [
        ArxivRef("2101.00001"),
        ArxivRef("2101.99999"),
        DblpRef("conf/iclv/RoeP21"),
        DblpRef("journals/jgt/Nobody"),
        DoiRef("10.5555/jgt.12.1"),
        TitleRef("sparse lanterns for night vision"),
    ],
    ids=str,
)
async def test_the_records_are_those_of_the_live_route(dumps, world, desk, ref):
    world.listings[0].authors = [
        "Jane Roe",
        "Max Poe",
    ]  # the fake endpoint ignores dblp's numbers for namesakes
    world.listings += [
        Listing("journals/jgt/RoeP18", "Too Early", ["Jane Roe", "Max Poe"], 2018, "J. Garden Theory"),
        Listing("journals/jgt/PoeR19", "Early Enough", ["Max Poe", "Jane Roe"], 2019, "J. Garden Theory"),
        Listing("journals/jgt/Roe22", "By Another", ["June Roe", "Max Poe"], 2022, "J. Garden Theory"),
    ]
    dumps.build(*dumps.of_listings(world.listings))
    (local,), (live,) = (
        await desk.context.one(Dblp).index.lookup([ref]),
        await desk.context.one(Dblp).live.lookup([ref]),
    )
    assert tuple(replace(record, as_of="") for record in local.records) == live.records
    assert {record.as_of for record in local.records} <= {"2024-05-06"}


async def test_an_arxiv_id_brings_only_records_that_share_enough_authors(dumps, index):
    team = ["Jörg Roe", "Max Poe", "Ana Doe", "Lee Noe"]
    dumps.build(
        dumps.preprint("2101.00001", "Lanterns", team, 2021),
        dumps.record("journals/x/half", "Half", ["M. Poe", "Jörg Roe", "Kim Zoe", "Bob Foe"], 2022),
        dumps.record("journals/x/second", "Second", ["Lee Noe", "Max Poe"], 2022),
        dumps.record("journals/x/pair", "Pair", ["Kim Zoe", "Jörg Roe"], 2022),
        dumps.record("journals/x/others", "Others", ["Jörg Roe", "Kim Zoe", "Bob Foe"], 2022),
        dumps.record("journals/x/namesake", "A Namesake", ["Jörg Roe 0002", "Ana Doe"], 2022),
        dumps.record("journals/x/unaccented", "Another Person", ["Jorg Roe", "Ana Doe"], 2022),
        *(dumps.record(f"journals/y/{n}", f"Duet {n}", ["Jörg Roe", "Ana Doe"], 2023) for n in range(250)),
    )
    found = await keys(index, ArxivRef("2101.00001"))
    assert found[:3] == ["journals/corr/abs-2101-00001", "journals/x/half", "journals/x/second"]
    assert len(found) == 253


async def test_a_title_gives_every_record_with_its_key_and_no_other(dumps, index):
    titles = [
        "Salt & Pepper: Über-Spices",
        "Salt and pepper - uberspices",
        "Salt & Pepper: Über-Slices",
        "???",
    ]
    titles += ["abcdXefgh", "abcdYefgh"]
    dumps.build(*(dumps.record(f"journals/x/{n}", title) for n, title in enumerate(titles)))
    assert await keys(index, TitleRef('salt pepper {\\"u}ber spices')) == ["journals/x/0", "journals/x/1"]
    assert await keys(index, TitleRef("???")) == ["journals/x/3"]
    assert await keys(index, TitleRef("abcdxefgh")) == ["journals/x/4"]
    assert await keys(index, UrlRef("https://example.invalid/")) == []


@pytest.mark.parametrize("title", ["Go", "Mazes", "Moss and Ferns", "An Ant on a Band Stand"])
async def test_any_one_typo_finds_the_title(dumps, index, title):
    # These crowd the title out of any ranking by words.
    decoys = [dumps.record(f"journals/y/{n}", word) for n, word in enumerate(title.split()[1:] * 20)]
    dumps.build(*decoys, dumps.record("journals/x/wanted", title))
    for place in range(len(title)):
        before, here, after = title[:place], title[place], title[place + 1 :]
        swapped = before + after[:1] + here + after[1:]
        for typed in (before + after, f"{before}d{after}", f"{before}{here}d{after}", swapped):
            assert "journals/x/wanted" in await keys(index, TitleRef(typed, loose=True)), typed


async def test_part_of_a_title_finds_candidates(dumps, index):
    dumps.build(dumps.record("journals/x/0", "LANTERN: Sparse Light for Night Vision in Large Gardens"))
    assert await keys(index, TitleRef("Sparse light for night vision", loose=True)) == ["journals/x/0"]


async def test_a_record_is_read_whole(dumps, index):
    dumps.build(
        '<inproceedings key="conf/x/A" publtype="withdrawn"><author orcid="0">Ren&eacute; Roe 0002</author>'
        "<title>H<sub>2</sub>O &amp; <i>You</i> &lt; Me.</title><year>2020</year><booktitle>X</booktitle>"
        '<ee>https://doi.org/10.5555/A%3C1</ee><ee type="oa">https://example.invalid/a</ee>'
        "<crossref>conf/x/2020</crossref></inproceedings>"
        '<www key="homepages/1/2"><author>Max Poe</author><title>Home Page</title></www>'
        '<proceedings key="conf/x/2020"><editor>Eve Loe</editor><title>Proceedings of\n  X</title>'
        '<series href="x">LNX</series><volume>7</volume><publisher>Press</publisher></proceedings>'
    )
    ((record,),) = (answer.records for answer in await index.lookup([DoiRef("10.5555/a<1")]))
    assert (record.title, record.authors) == ("H2O & You < Me", ("René Roe",))
    assert record.title_markup == "H<sub>2</sub>O &amp; <i>You</i> &lt; Me"
    assert (record.booktitle, record.editors, record.volume) == ("Proceedings of X", ("Eve Loe",), "7")
    assert record.open_link == "https://example.invalid/a"
    assert record.retraction
    assert await keys(index, TitleRef("h2o you me")) == ["conf/x/A"]
    assert await keys(index, TitleRef("Home Page")) == []


async def test_with_an_index_dblp_is_not_asked(dumps, world, desk):
    dumps.build(*dumps.of_listings(world.listings), name=named_for(10))
    refs = ["2101.00001", "2202.00002", "Counting Paths in Garden Mazes", "Countng Paths in Garden Mazes"]
    batch = await desk.bibtex_many([*refs, "10.5555/iclv.2021.7"])
    assert [each.value.paper.status for each in batch.results] == [
        "published",
        "preprint",
        *["published"] * 3,
    ]
    assert not world.asked("dblp_sparql")


async def test_an_id_that_the_index_settles_is_cited_without_a_request(dumps, world, desk):
    dumps.build(*dumps.of_listings(world.listings))
    citation = await desk.bibtex("2101.00001")
    assert (citation.record.dblp_key, citation.paper.id) == ("conf/iclv/RoeP21", "arxiv:2101.00001")
    assert (citation.warnings, world.asked()) == ((), [])


@pytest.mark.parametrize(
    ("title", "venue"),
    [
        ("Sparse Lanterns for Night Vision", {}),
        ("Seeing with Few Lanterns at Night", {}),
        ("Sparse Lanterns for Vision in Fog", {"booktitle": "Proceedings of Fog"}),
    ],
)
async def test_arxivs_doi_still_chooses_among_versions(dumps, world, desk, title, venue):
    world.preprints[0].doi, world.preprints[0].abstract = "10.5555/later", "Seeing with few lanterns."
    world.listings.append(
        Listing(
            "journals/jgt/RoeP23", title, ["Jane Roe", "Max Poe"], 2023, "JGT", doi="10.5555/later", **venue
        )
    )
    dumps.build(*dumps.of_listings(world.listings))
    assert (await desk.bibtex("2101.00001")).record.dblp_key == "journals/jgt/RoeP23"


async def test_a_settled_id_still_asks_arxiv_for_what_only_arxiv_knows(dumps, world, desk):
    dumps.build(*dumps.of_listings(world.listings))
    await desk.bibtex("2101.00001")
    assert (await desk.bibtex("2101.00001", preprint=True)).source == "arxiv"
    assert (await desk.resolve("2101.00001")).abstract
    with pytest.raises(NotFoundError, match="no version 9"):
        await desk.bibtex("2101.00001v9")


async def test_a_settled_id_uses_arxivs_record_if_it_is_cached(dumps, world, desk):
    dumps.build(*dumps.of_listings(world.listings))
    world.preprints[0].comment = "This paper has been withdrawn by the authors"
    await desk.arxiv_get("2101.00001")
    assert "Possibly withdrawn" in (await desk.bibtex("2101.00001")).note
    assert len(world.asked()) == 1


async def test_the_live_route_is_asked_for_what_could_be_newer(dumps, world, desk):
    dumps.build(*dumps.of_listings(world.listings), name=named_for(60))
    world.listings += [
        Listing("journals/jgt/New", "A Brand New Result", ["Sam Soe"], 2026, "J. Garden Theory"),
        Listing("journals/jgt/Maps", "Folding Maps without Creases", ["Ana Doe", "Jörg Müller"], 2026, "JGT"),
    ]
    assert (await desk.bibtex("A Brand New Result")).paper.best.dblp_key == "journals/jgt/New"
    assert (await desk.bibtex("2202.00002")).paper.best.dblp_key == "journals/jgt/Maps"


@pytest.mark.parametrize(("age", "status"), [(10, "preprint"), (60, "unknown")])
async def test_offline_uses_the_index_alone(dumps, world, age, status):
    dumps.build(*dumps.of_listings(world.listings), name=named_for(age))
    async with Desk(transport=world.transport(), offline=True) as desk:
        assert (await desk.bibtex("2101.00001")).paper.best.dblp_key == "conf/iclv/RoeP21"
        assert (await desk.bibtex("2202.00002")).paper.status == status
        assert [paper.best.dblp_key for paper in (await desk.search("mazes")).papers] == [
            "journals/jgt/Soe19"
        ]
        with pytest.raises(ServiceError, match="offline"):
            await desk.bibtex("A Title That the Index Lacks")
    assert not world.asked()


async def test_a_typo_is_found_among_titles_that_start_alike(dumps, index):
    dumps.build(*(dumps.record(f"conf/x/{n}", f"Proceedings of Moss{n}") for n in range(1000, 1300)))
    assert "conf/x/1299" in await keys(index, TitleRef("Proceedings ofxMoss1299", loose=True))
