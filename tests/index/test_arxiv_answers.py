"""What arXiv's index answers, and what is still asked."""

import pytest
from arxiv_dumps import FROZEN, TODAY, arxiv_store, build_arxiv
from fakes import Preprint
from msgspec.structs import replace

from refdesk.desk import Desk
from refdesk.errors import InvalidInputError, ServiceError
from refdesk.matching.ranking import POOL
from refdesk.papers.intent import FreeQuery
from refdesk.papers.query import Query
from refdesk.papers.refs import ArxivRef
from refdesk.settings import load_settings
from refdesk.sources.arxiv.index import searching
from refdesk.sources.arxiv.index.source import LocalArxiv
from refdesk.sources.arxiv.source import Arxiv

pytestmark = pytest.mark.anyio

NEW = Preprint("2406.00009", "Kites in Very Thin Air", ["Jane Roe"], category="physics.flu-dyn")
KITES = [
    Preprint("1801.00001", "Learning to Fly Kites", ["Jane Roe", "Max Poe"], "Strings and paper matter."),
    Preprint(
        "1901.00002", "Learning for Flying", ["Max Roe", "Jane Poe"], "A kite is flown.", category="math.CO"
    ),
    Preprint("2001.00003", "Fréchet Balloons", ["Ana Doe"], r"They are $\alpha$-stable.", comment="At ICLV"),
]


@pytest.fixture
def both(world, dumps, tmp_path):
    dumps.build(*dumps.of_listings(world.listings), name=f"dblp-{TODAY}.xml.gz")
    build_arxiv(tmp_path, world.preprints)


def found(query):
    return [record.arxiv_id for record in LocalArxiv(load_settings()).search(query).records]


async def test_a_record_is_the_one_that_the_api_gives(world, desk, both):
    arxiv, refs = desk.context.one(Arxiv), [ArxivRef(preprint.id) for preprint in world.preprints]
    local = await arxiv.lookup(refs)
    assert not world.asked()
    live = await arxiv.api.ask(refs)
    assert [answer.records for answer in local] == [
        (replace(answer.records[0], as_of=str(FROZEN)),) for answer in live
    ]


async def test_a_paper_gives_the_date_of_each_index(desk, both):
    paper = (await desk.resolve("2101.00001")).to_json()
    assert (paper["arxivSnapshot"], paper["dblpSnapshot"]) == (str(FROZEN), str(TODAY))


async def test_what_both_indexes_hold_costs_no_request(world, desk, both):
    result = await desk.search("how are maps folded")
    assert result.papers[0].arxiv_id == "2202.00002"
    for ref in (
        "2101.00001",
        "2202.00002v3",
        "Strings of Beads",
        "Folding Maps withuot Creases",
        "journals/jgt/Soe19",
    ):
        await desk.bibtex(ref)
    assert (await desk.resolve("2202.00002")).abstract
    entry = "@misc{a, title={Strings of Beads}, author={Kim Zoe}, year={1999}, eprint={hep-th/9901001}}"
    assert (await desk.check(text=entry)).to_json()["entries"][0]["verdict"] == "ok"
    _, answer = await desk.arxiv_search("beads")
    assert (answer.total, FROZEN in answer.warnings[0].text) == (1, True)
    assert not world.asked()
    assert (await desk.resolve("10.5555/JGT.12.1")).published
    assert {call.service for call in world.asked()} == {"crossref"}


@pytest.mark.parametrize("ref", [NEW.id, NEW.title])
async def test_a_newer_paper_is_found_live_and_never_called_absent(world, desk, both, ref):
    world.preprints.append(NEW)
    async with Desk(offline=True) as offline:
        with pytest.raises(ServiceError, match=f"arXiv index of {FROZEN} does not have it"):
            await offline.resolve(ref)
    assert (await desk.resolve(ref)).arxiv_id == NEW.id


async def test_other_versions_are_asked_for(world, desk, both):
    world.preprints[1].earlier_titles, world.preprints[1].version = {1: "Folding Charts"}, 4
    assert (await desk.arxiv_get("2202.00002v1")).records[0].title == "Folding Charts"
    assert [record.version for record in (await desk.arxiv_get("2202.00002v4")).records] == [4]
    assert (await desk.arxiv_get("2202.00002")).records[0].version == 4


@pytest.mark.parametrize("wish", [{"sort": "newest"}, {"since": "2020-01-01"}])
async def test_a_search_for_news_is_asked_live_if_it_can_be(world, desk, both, wish):
    world.preprints.append(NEW)
    world.fail("arxiv_api", "406", 1)
    result = await desk.search(author="Jane Roe", sources=["arxiv"], **wish)
    assert [paper.arxiv_id for paper in result.papers] == ["2101.00001"]
    assert any("406" in warning and FROZEN in warning for warning in result.warnings)
    result = await desk.search(author="Jane Roe", sources=["arxiv"], **wish)
    assert NEW.id in [paper.arxiv_id for paper in result.papers]
    assert "arxivSnapshot" not in result.to_json()


@pytest.mark.parametrize(("text", "total"), [("beads", 1), ("unicorns", 0)])
async def test_a_search_gives_the_date_and_stays_exact(world, desk, tmp_path, text, total):
    build_arxiv(tmp_path, world.preprints, TODAY)
    result = await desk.search(text, sources=["arxiv"])
    assert (result.total, result.total_is_exact, result.warnings) == (total, True, [])
    assert result.to_json()["arxivSnapshot"] == str(TODAY)
    assert str(TODAY) in result.remarks[0]


async def test_todays_index_has_the_news(world, desk, tmp_path):
    build_arxiv(tmp_path, world.preprints, TODAY)
    assert len((await desk.search(category="cs", since="2022-01-05", sources=["arxiv"])).papers) == 1
    assert not world.asked("arxiv_api")
    assert not desk.context.one(Arxiv).index.trouble


async def test_an_old_index_says_so(desk, both):
    assert f"arXiv index is of {FROZEN}" in (await desk.resolve_many(["2202.00002"])).warnings[0]


async def test_absence_from_a_part_proves_nothing(world, desk, tmp_path):
    build_arxiv(tmp_path, world.preprints, part=("cs",))
    assert (await desk.search("maps", category="cs.LG")).papers
    assert not world.asked("arxiv_api")
    assert (await desk.resolve("Strings of Beads")).arxiv_id == "hep-th/9901001"
    assert (await desk.search("moons", sources=["arxiv"])).papers
    async with Desk(offline=True) as offline:
        result = await offline.search("tidal lanterns", sources=["arxiv"])
    assert any("has only cs" in warning for warning in result.warnings)


@pytest.mark.parametrize("name", ["entries-0.bin", "words/meta.json"])
async def test_a_damaged_index_is_passed_over(world, desk, both, name):
    (file,) = arxiv_store().folder.glob(f"*/{name}")
    file.write_bytes(b"1234" + file.read_bytes()[4:])
    result = await desk.search("beads", sources=["arxiv"])
    assert result.papers
    assert "`refdesk index build arxiv` replaces it" in result.warnings[-1]


@pytest.mark.parametrize(
    ("query", "places"),
    [
        (Query(text="kite learned", sort="oldest"), [0, 1]),
        (Query(text="kite", sort="newest"), [1, 0]),
        (Query(text="kite balloons"), []),
        (Query(text='"learning to fly"'), [0]),
        (Query(text='"kites strings"'), []),
        (Query(text="frechet α-stable ICLV Doe"), [2]),
        (Query(author="Jane Roe"), [0]),
        (Query(text="kite", category="math"), [1]),
        (Query(text="kite", first_year=2018, last_year=2018), [0]),
        (Query(category="cs.LG"), [2, 0]),
        (Query(text="title:kite* AND ^ $ (id:1801.00001"), []),
        (FreeQuery(text='balloons OR "learning for flying"', sort="newest"), [2, 1]),
        (FreeQuery(text="which balloons reach the moon"), [2]),
        (FreeQuery(text="kites and balloons", first_year=2020), [2]),
        (FreeQuery(text="the paper"), [0]),
        (FreeQuery(text="Poe et al. 2018"), [0]),
    ],
)
def test_searches(tmp_path, query, places):
    build_arxiv(tmp_path, KITES)
    assert found(query) == [KITES[place].id for place in places]


def test_a_phrase_that_was_not_tried_everywhere_says_so(tmp_path, monkeypatch):
    build_arxiv(tmp_path, KITES)
    monkeypatch.setattr(searching, "_MOST_VERIFIED", 1)
    answer = LocalArxiv(load_settings()).search(Query(text='"learning and flying"', limit=1))
    assert (answer.records, answer.warnings[0].kind) == ((), "cut")


@pytest.mark.parametrize("title", ["Flying Far", "KiteNet: Flying Far on a Very Long String"])
def test_the_first_pool_has_the_paper_that_coined_a_name(tmp_path, title):
    first = Preprint("1501.00001", title, ["Jane Roe"], "Much is known. " * 30 + "So we made a KiteNet.")
    later = [Preprint(f"2001.{n:05}", f"KiteNet {n}", ["Max Poe"], "KiteNet " * 3) for n in range(3 * POOL)]
    build_arxiv(tmp_path, [*later, first])
    pool, deeper = found(FreeQuery(text="KiteNet")), found(FreeQuery(text="KiteNet", limit=2 * POOL))
    assert first.id in pool
    assert (len(pool), len(deeper), deeper[:POOL]) == (POOL, 2 * POOL, pool)


def test_the_quotes_of_tex_accents_mark_no_phrase(tmp_path):
    build_arxiv(tmp_path, [Preprint("2001.00001", "Kites of Gödel and Schrödinger", ["Jane Roe"])])
    assert found(Query(text=r"Schr\"odinger kites G\"odel")) == ["2001.00001"]


@pytest.mark.parametrize("limit", [0, -1, "5"])
async def test_a_bad_limit_is_not_taken_for_damage(desk, both, limit):
    with pytest.raises(InvalidInputError, match="limit"):
        await desk.arxiv_search("lanterns", limit=limit)
    assert not desk.context.one(Arxiv).index.trouble


@pytest.mark.parametrize(("age", "is_asked_live"), [(1, True), (2, False)])
async def test_only_a_recent_citation_is_sought_beyond_the_indexes(world, desk, both, age, is_asked_live):
    year = int(FROZEN[:4]) - age
    entry = f"@article{{a, title={{{NEW.title}}}, author={{Jane Roe}}, journal={{Kites}}, year={year}}}"
    report = await desk.check(text=entry)
    assert report.counts == {"not_found": 1}
    services = {call.service for call in world.asked()}
    assert "crossref" in services
    assert (len(services) > 1) is is_asked_live
