"""Who cites a paper."""

import json
import logging
import time
from pathlib import Path

import pytest
from fakes import Reply, Work

from refdesk.cache import DAY
from refdesk.cli.main import main
from refdesk.desk import Desk
from refdesk.errors import InvalidInputError, NotFoundError, RateLimitedError, ServiceError
from refdesk.papers.record import Record
from refdesk.papers.refs import parse_ref
from refdesk.settings import load_settings
from refdesk.sources.protocol import Answer, Citer, Citers

pytestmark = pytest.mark.anyio

LANTERNS, TITLE, TEAM = "2101.00001", "Sparse Lanterns for Night Vision", ["Jane Roe", "Max Poe"]
AT_SCHOLAR = f"ARXIV:{LANTERNS}"
KEYS = {"semantic_scholar_key": "hush-scholar", "openalex_key": "hush-alex"}


def citer(number, **fields):
    usual = {"doi": f"10.5555/c{number}", "venue": "Wicks", "cites": ("W1",), "cited_by": number % 7}
    return Work(f"W{number + 100}", f"Wicks of Kind {number}", ["Pat Moe"], **(usual | fields))


def ids(found):
    return [paper.id for paper in found.papers]


@pytest.fixture(autouse=True)
def _two_works(world):
    world.works += [
        Work("W1", TITLE, TEAM, 2021, doi="10.5555/iclv.2021.7", venue="ICLV"),
        Work("W2", TITLE, TEAM, 2021, arxiv_id=LANTERNS),
    ]


@pytest.fixture
async def keyed(world):
    async with Desk(transport=world.transport(), **KEYS) as desk:
        yield desk


@pytest.mark.parametrize("ref", [LANTERNS, "10.5555/ICLV.2021.7", "conf/iclv/RoeP21", TITLE])
async def test_both_versions_are_asked_for_in_four_requests_and_then_in_none(keyed, world, ref):
    world.works += [citer(1), citer(2, cites=("W2",)), citer(3, cites=("W1", "W2")), citer(4, cites=())]
    world.scholar_citers[AT_SCHOLAR] = [citer(1), citer(5, doi="", arxiv_id="2404.00005", venue="")]
    await keyed.resolve(ref)
    world.calls.clear()
    for _ in range(2):
        found = await keyed.citations(ref)
        assert len(world.calls) == 4
    assert ids(found) == ["arxiv:2404.00005", "doi:10.5555/c3", "doi:10.5555/c2", "doi:10.5555/c1"]
    shape = found.to_json()
    assert (shape["total"], shape["truncated"], shape["warnings"]) == (4, False, [])
    assert shape["sources"] == {"openalex": 3, "semantic_scholar": 2}
    assert shape["papers"][3]["citedBy"] == {"openalex": 1, "semantic_scholar": 1}


async def test_a_citing_paper_is_shown_once_under_an_id_that_parses(desk, world):
    preprint = citer(1, doi="10.48550/arxiv.2404.00001", venue="")
    unnamed = citer(2, doi="not a doi")
    untitled = Work("W9", None, [], cites=("W1",))
    world.works += [citer(1), preprint, unnamed, unnamed, untitled]
    found = await desk.citations(LANTERNS)
    assert ids(found) == ["title:Wicks of Kind 2", "arxiv:2404.00001"]
    assert all(map(parse_ref, ids(found)))
    assert (found.total, found.sources[0].total) == (2, 5)
    assert not world.asked("semantic_scholar")


@pytest.mark.parametrize("sort", ["cited", "newest"])
@pytest.mark.parametrize("limit", [7, 100])
async def test_pages_neither_repeat_nor_drop_a_paper(keyed, world, sort, limit):
    world.works += [citer(n, year=2021 + n % 3) for n in range(230)]
    world.works += [citer(n, doi="", venue="", year=2020, cited_by=0) for n in range(0, 230, 5)]
    world.scholar_citers[AT_SCHOLAR] = [citer(n, cited_by=n % 11) for n in range(200, 260)]
    seen, found = [], None
    while not found or found.truncated:
        found = await keyed.citations(LANTERNS, limit=limit, offset=len(seen), sort=sort)
        seen += [paper.title for paper in found.papers]
    assert sorted(seen) == sorted(citer(n).title for n in range(260))
    assert (found.total, found.total_is_exact) == (260, True)
    assert len(world.asked("openalex")) == 5
    again = await keyed.citations(LANTERNS, limit=limit, sort=sort)
    assert [paper.title for paper in again.papers] == seen[:limit]


async def test_years_and_order(keyed, world):
    world.works += [citer(n, year=2020 + n) for n in (1, 3, 5)]
    world.scholar_citers[AT_SCHOLAR] = [citer(n, year=2020 + n) for n in (2, 4, 6)]
    found = await keyed.citations(LANTERNS, year="2022-2025", sort="newest")
    assert [paper.year for paper in found.papers] == [2025, 2024, 2023, 2022]
    assert found.to_json()["sources"] == {"openalex": 2, "semantic_scholar": 2}


async def test_a_list_that_is_cut_gives_a_lower_bound(keyed, world):
    world.scholar_citers["DOI:10.5555/iclv.2021.7"] = [citer(n) for n in range(1001)]
    found = await keyed.citations(LANTERNS)
    assert "at least 1,000 at Semantic Scholar" in found.summary()
    assert not found.total_is_exact


@pytest.mark.parametrize(
    ("title", "authors"), [("Cold Tea", ["Bob Foe"]), (TITLE, ["Bob Foe"]), ("Cold Tea", TEAM)]
)
async def test_a_wrong_merge_is_left_out(desk, world, title, authors):
    world.works[1:] = [Work("W2", title, authors, arxiv_id=LANTERNS), citer(1), citer(2, cites=("W2",))]
    found = await desk.citations(LANTERNS)
    assert ids(found) == ["doi:10.5555/c1"]
    assert "another work (W2)" in found.warnings[0]


async def test_a_paper_that_is_lacking_differs_from_one_without_citers(desk):
    with pytest.raises(NotFoundError, match="OpenAlex has no entry"):
        await desk.citations("2202.00002")
    found = await desk.citations(LANTERNS)
    assert (found.total, found.to_json()["sources"]) == (0, {"openalex": 0})


@pytest.mark.parametrize("fault", ["429", "403", "500", "empty", "garbage", Reply(200, b"{}"), Reply(404)])
async def test_an_outage_is_an_error_and_is_not_kept(desk, keyed, world, fault):
    world.works.append(citer(1))
    world.scholar_citers[AT_SCHOLAR] = []
    world.fail("openalex", fault)
    for asked in (desk, keyed):
        with pytest.raises(ServiceError, match="OpenAlex"):
            await asked.citations(LANTERNS)
    world.fail("openalex", None)
    assert (await desk.citations(LANTERNS)).total == 1


async def test_a_publication_that_could_not_be_looked_for_is_not_passed_over(desk, world):
    world.fail("dblp_sparql", "500")
    world.works.append(citer(1))
    with pytest.raises(ServiceError, match="dblp"):
        await desk.citations(LANTERNS)
    world.works.append(citer(2, cites=("W2",)))
    assert "other versions" in (await desk.citations(LANTERNS, sort="newest")).warnings[-1]


async def test_a_list_that_breaks_off_gives_no_shifted_page(keyed, world):
    world.works += [citer(n, cited_by=9) for n in range(150)]
    world.scholar_citers[AT_SCHOLAR] = [citer(n) for n in range(200, 220)]
    await keyed.citations(LANTERNS)
    world.fail("openalex", "500")
    with pytest.raises(ServiceError):
        await keyed.citations(LANTERNS, offset=100)


async def test_one_source_stands_in_for_the_other(keyed, world):
    world.works.append(citer(1))
    world.fail("semantic_scholar", Reply(403, b'{"message": "Forbidden: hush-scholar"}'))
    shape = (await keyed.citations(LANTERNS)).to_json()
    assert (shape["sources"], shape["missingSources"]) == ({"openalex": 1}, ["semantic_scholar"])
    assert "Check the setting semantic_scholar_key" in shape["warnings"][0]
    assert "hush" not in json.dumps(shape)


async def test_a_spent_budget_stops_neither_free_lookups_nor_a_new_key(desk, world):
    await desk.resolve(LANTERNS)
    world.fail("openalex", Reply(429, b"{}", {"Retry-After": "40000"}), count=1)
    async with Desk(transport=world.transport(), pace=0.01) as paced:
        for _ in range(2):
            with pytest.raises(RateLimitedError, match=r"budget.*openalex_key"):
                await paced.citations(LANTERNS)
        assert len(world.asked("openalex")) == 1
        (source,) = (each for each in paced.sources.all if each.name == "openalex")
        assert await source.open_copies("10.5555/moons") == {}
    async with Desk(transport=world.transport(), pace=0.01, openalex_key="hush") as paced:
        assert (await paced.citations(LANTERNS)).sources


async def test_answers_last_a_day_and_belong_to_their_endpoint(desk, world, monkeypatch):
    world.works.append(citer(1))
    await desk.citations(LANTERNS)
    async with Desk(transport=world.transport(), openalex_url="http://elsewhere.invalid") as other:
        with pytest.raises(ServiceError):
            await other.citations(LANTERNS)
    world.works.append(citer(2))
    assert (await desk.citations(LANTERNS)).total == 1
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + DAY + 1)
    world.fail("openalex", "500")
    stale = await desk.citations(LANTERNS)
    assert stale.total == 1
    assert "24 hours ago" in stale.warnings[0]
    world.fail("openalex", None)
    assert (await desk.citations(LANTERNS)).total == 2


async def test_a_listed_record_never_changes_a_citation(desk, world):
    world.works.append(Work("W7", "Wrong Title", ["Bob Foe"], 1999, "10.5555/jgt.12.1", "", "Wicks", ("W1",)))
    (name,) = ids(await desk.citations(LANTERNS))
    paper = (await desk.bibtex(name)).paper
    assert (paper.title, paper.year, paper.sources) == ("Counting Paths in Garden Mazes", 2019, ["dblp"])


@pytest.mark.parametrize("target", ["http://crossref.invalid/moved", "https://example.org/moved"])
@pytest.mark.parametrize("service", ["openalex", "semantic_scholar"])
async def test_a_key_goes_only_to_its_service(keyed, world, caplog, service, target):
    caplog.set_level(logging.DEBUG)
    world.works.append(citer(1))
    world.scholar_citers[AT_SCHOLAR] = [citer(2)]
    own = f"http://{service.replace('_', '-')}.invalid/hop"
    world.fail(service, Reply(302, b"", {"Location": own}), count=1)
    world.pages[service, "/hop"] = Reply(302, b"", {"Location": target})
    found = await keyed.citations(LANTERNS)
    assert any(call.path == "/moved" for call in world.calls)
    for call in world.calls:
        assert {name for name, key in KEYS.items() if key in repr(call)} == KEYS.keys() & {
            f"{call.service}_key"
        }
    stored = b"".join(path.read_bytes() for path in Path(keyed.settings.home).rglob("*") if path.is_file())
    assert b"hush" not in stored
    assert "hush" not in caplog.text + repr(found) + repr(keyed.settings)


def test_a_bad_key_is_refused_without_being_shown():
    assert load_settings({"openalex_key": " hush\n"}).openalex_key == "hush"
    with pytest.raises(InvalidInputError, match="openalex_key") as refusal:
        load_settings({"openalex_key": "hush\nhush"})
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    "bad", [{"limit": 101}, {"offset": -1}, {"offset": 2000}, {"year": "x"}, {"sort": "best"}]
)
async def test_bad_options_cost_no_request(desk, world, bad):
    with pytest.raises(InvalidInputError):
        await desk.citations(LANTERNS, **bad)
    assert not world.calls


async def test_any_source_may_list_citing_papers(desk):
    class Stacks:
        name = "stacks"

        async def lookup(self, refs):
            return [Answer() for _ in refs]

        async def citers(self, paper, query):
            return Citers(citers=(Citer(Record(source="stacks", title=f"On {paper.title}")),), total=1)

    desk.register_source(Stacks())
    found = await desk.citations(LANTERNS)
    assert (ids(found), found.to_json()["sources"]) == ([f"title:On {TITLE}"], {"openalex": 0, "stacks": 1})


def test_the_command(served, capsys):
    served.works += [citer(1), citer(2)]
    assert main(["citations", LANTERNS, "--limit", "1"]) == 0
    out, err = capsys.readouterr()
    assert out == "doi:10.5555/c2\t2023\tWicks of Kind 2\tPat Moe\tWicks\tcited by 2 at OpenAlex\n"
    assert "1 to 1 of 2 (2 at OpenAlex). For more, add --offset 1." in err
    assert main(["citations", "2202.00002"]) == 1
    served.fail("openalex", "500")
    assert main(["citations", LANTERNS, "--sort", "newest", "--json"]) == 3
    assert json.loads(capsys.readouterr().out).keys() == {"error"}
