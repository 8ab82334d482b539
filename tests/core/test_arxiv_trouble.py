"""arXiv fails for one id, or turns programs away for a long while."""

import asyncio
import json

import pytest
from fakes import INTERNAL_ERROR, ROE_POE, Preprint, Reply

from refdesk import Desk, ServiceError, progress
from refdesk.errors import RateLimitedError
from refdesk.papers.refs import ArxivRef
from refdesk.sources import datacite_search
from refdesk.sources.arxiv.source import Arxiv

IDS = [f"2001.{number:05}" for number in range(1, 17)]


@pytest.fixture
async def paced(world):
    """Without a pace there would be no cool-downs."""
    world.preprints += [Preprint(name, f"Paper {name}", ROE_POE) for name in IDS]
    async with Desk(transport=world.transport(), pace=0.002) as desk:
        yield desk


async def look_up(desk, refs):
    """Each in a call of its own, as a batch of references does."""
    calls = (desk.context.one(Arxiv).lookup([ref]) for ref in refs)
    return await asyncio.gather(*calls, return_exceptions=True)


async def test_a_bad_version_fails_alone(paced, world):
    world.bad_ids = {"2202.00002v1"}
    bad, *others = await look_up(paced, [ArxivRef("2202.00002", 1), *map(ArxivRef, IDS)])
    assert isinstance(bad, ServiceError)
    assert "HTTP 500) when asked for 2202.00002v1" in bad.message
    assert [(answer.records[0].source, answer.warnings) for (answer,) in others] == [("arxiv", ())] * len(IDS)
    assert len(world.asked("arxiv_api")) == 4
    assert paced.client._gate(paced.context.one(Arxiv).api.service).strikes == 0


async def test_a_bad_version_that_is_the_latest_comes_from_the_plain_id(paced, world):
    world.bad_ids = {"hep-th/9901001v1"}
    answer = await paced.arxiv_get("hep-th/9901001v1")
    assert [(record.source, record.version) for record in answer.records] == [("arxiv", 1)]
    assert len(world.calls) == 2


@pytest.mark.parametrize("place", [0, 5, 15])
async def test_any_bad_id_is_found_and_datacite_stands_in_for_it_alone(paced, world, place):
    world.bad_ids = {IDS[place]}
    sources = [answer.records[0].source for (answer,) in await look_up(paced, map(ArxivRef, IDS))]
    assert sources == ["datacite" if name == IDS[place] else "arxiv" for name in IDS]
    assert len(world.asked("arxiv_api")) <= 9


async def test_an_outage_is_not_searched_for_a_bad_id(paced, world):
    world.fail("arxiv_api", INTERNAL_ERROR)
    answers = await look_up(paced, map(ArxivRef, IDS))
    assert {answer.records[0].source for (answer,) in answers} == {"datacite"}
    assert len(world.asked("arxiv_api")) == 3


@pytest.fixture
def refusing(world):
    world.preprints += [
        Preprint("2001.00001", "Box Kites", ["Una Voe"]),
        Preprint("2301.00001", "Kites in Orbit", ["Al Soe"], category="astro-ph.EP"),
        Preprint("1801.00001", "Stunt Kites", ["Una Soe", "Al Voe"]),
    ]
    world.fail("arxiv_api", "406")
    return world


@pytest.mark.parametrize(
    ("arguments", "titles"),
    [
        ({"query": "kites", "year": 2020}, ["Box Kites"]),
        ({"query": "kites", "year": "-2019"}, ["Stunt Kites"]),
        ({"query": "kites", "category": "astro-ph"}, ["Kites in Orbit"]),
        ({"query": "kites", "sort": "newest"}, ["Kites in Orbit", "Box Kites", "Stunt Kites"]),
        ({"query": "kites", "sort": "oldest", "limit": 1}, ["Stunt Kites"]),
        ({"query": "", "author": "Una Voe"}, ["Box Kites"]),
        ({"query": "", "category": "hep-th"}, ["Strings of Beads"]),
    ],
)
async def test_every_search_takes_datacites_route_at_once(desk, refusing, arguments, titles):
    result = await desk.search(**arguments, sources=["arxiv"])
    assert [paper.title for paper in result.papers] == titles
    assert "HTTP 406). DataCite's copy" in result.warnings[0]
    assert len(refusing.asked("arxiv_api")) == 1


async def test_a_search_that_was_sifted_in_part_says_so(desk, refusing, monkeypatch):
    monkeypatch.setattr(datacite_search, "LARGEST_PAGE", 2)
    result = await desk.search("kites", sort="oldest", sources=["arxiv"])
    assert "Only 2 of DataCite's 3 hits" in " ".join(result.warnings)
    assert not result.total_is_exact


@pytest.mark.parametrize(
    "ref", ["2202.00002v3", "Tidal Locking in Small Moons", "Tidal Locking in Small Mons"]
)
async def test_look_ups_take_datacites_route(desk, refusing, ref):
    assert "datacite" in (await desk.resolve(ref)).sources


@pytest.mark.parametrize(
    ("call", "limit"),
    [
        (lambda desk: desk.arxiv_get("2202.00002v1"), "latest versions only"),
        (lambda desk: desk.arxiv_get("2202.99999"), "lacks 2202.99999"),
        (lambda desk: desk.arxiv_search("au:voe"), "no field queries"),
        (lambda desk: desk.search("", category="cs"), "a whole archive"),
    ],
)
async def test_what_datacite_cannot_answer_says_what_is_happening(desk, refusing, call, limit):
    with pytest.raises(RateLimitedError, match=r"programs away \(HTTP 406\).* Try again in \d") as caught:
        await call(desk)
    assert "no sign that a paper is missing" in caught.value.message
    assert limit in caught.value.message


async def test_a_call_that_waits_for_arxiv_holds_up_no_other(refusing):
    backing_off = asyncio.Event()

    def notice(update):
        if "406" in update.message:
            backing_off.set()

    refusing.fail("arxiv_api", Reply(406, b"", {"Retry-After": "30"}))
    async with Desk(transport=refusing.transport(), pace=1) as desk:
        with progress.listen(notice):
            waiting = asyncio.create_task(desk.arxiv_search("au:voe"))
        await backing_off.wait()
        assert (await desk.arxiv_get("2202.00002")).records[0].source == "datacite"
        assert len(refusing.asked("arxiv_api")) == 1
        waiting.cancel()


@pytest.mark.parametrize("publisher", ["Kite Press", {"name": "Kite Press", "lang": "en"}])
async def test_datacites_publisher_and_affiliation_may_be_objects(desk, world, publisher):
    attributes = {
        "doi": "10.5555/data",
        "titles": [{"title": "Wind Speeds"}],
        "creators": [{"name": "Roe, Jane", "affiliation": [{"name": "Kite College"}]}],
        "publisher": publisher,
    }
    world.pages["datacite", "/dois"] = Reply(200, json.dumps({"data": [{"attributes": attributes}]}).encode())
    record = (await desk.resolve("10.5555/data")).best
    assert (record.publisher, record.authors) == ("Kite Press", ("Jane Roe",))
    assert world.asked("datacite")[0].params["publisher"] == "false"
