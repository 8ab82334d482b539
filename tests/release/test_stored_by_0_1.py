"""What release 0.1 stored opens whole, and nobody is asked. store_with_0_1.py wrote the files."""

import hashlib
import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import httpx2
import pytest
from fakes import SERVICES, endpoints

from refdesk.cli.main import main
from refdesk.desk import Desk

STORED = Path(__file__).parent / "stored_by_0_1"
LANTERNS = "Sparse Lanterns for Night Vision"
TEX_TITLE = r"Packing $\ell_1$ Balls in \(O(n \log n)\) Time"
SYMBOL_TITLE = "Größe ± 5% of α-Stable Flows & Their R² Fits"
ODD_TITLES = [("journals/jgt/Soe20", TEX_TITLE), ("journals/jgt/Muller22", SYMBOL_TITLE)]
BY_KEY = [(key, title, "published", key) for key, title in ODD_TITLES]
BY_ARXIV_ID = [
    ("2101.00001", LANTERNS, "published", "conf/iclv/RoeP21"),
    ("2202.00002", "Folding Maps without Creases", "preprint", "journals/corr/abs-2202-00002"),
    ("2204.00004", "Untangling Knots in Long Hoses", "published", "journals/jgt/DoeZ23"),
]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """With the default endpoints, as users have them."""
    for name in [name for name in os.environ if name.startswith("REFDESK_") and name.endswith("_URL")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("REFDESK_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
async def desk(home):
    requests = []

    def refuse(request):
        requests.append(str(request.url))
        return httpx2.Response(404)

    async def resolve_host(host):
        requests.append(host)
        return []

    shutil.copy(STORED / "home/config.toml", home)
    async with Desk(transport=httpx2.MockTransport(refuse), resolver=resolve_host) as desk:
        yield desk
    assert requests == []


@pytest.fixture
def index(home):
    shutil.copytree(STORED / "home/data", home / "data")


@pytest.fixture
def cache(home):
    """As if it had been written a minute ago. Call it to delete entries, so that others must be read."""
    shutil.copytree(STORED / "home/cache", home / "cache")

    def execute(statement, value):
        with closing(sqlite3.connect(home / "cache/cache-1.sqlite3")) as db, db:
            assert db.execute(statement, (value,)).rowcount

    execute("UPDATE entry SET stored = ?1, expires = expires - stored + ?1", time.time() - 60)
    return lambda pattern: execute("DELETE FROM entry WHERE key GLOB ?", pattern)


@pytest.fixture
def saved(tmp_path):
    shutil.copytree(STORED / "papers", tmp_path / "papers")
    return tmp_path / "papers/arxiv_2101.00001"


async def test_the_settings(desk):
    settings = desk.settings
    assert (settings.mailto, settings.search_max_results) == ("jane.roe@example.org", 7)
    assert (settings.allow_hosts, settings.timeout) == (("papers.example",), 12.5)


def test_the_index_is_sound(index, capsys):
    assert main(["index", "status", "--json", "--offline"]) == 0
    status = json.loads(capsys.readouterr().out)
    assert (status["snapshot"], status["publications"], status["warnings"]) == ("2024-05-06", 5, [])


@pytest.mark.parametrize("ref", ["2101.00001", "conf/iclv/RoeP21", "10.5555/iclv.2021.7", LANTERNS])
async def test_the_index_cites(index, desk, ref):
    entry = (await desk.bibtex(ref)).bibtex
    assert entry.startswith("@inproceedings{DBLP:conf/iclv/RoeP21,")
    assert all(part in entry for part in ("Max Poe", "Eve Loe", "10--19", "Low Vision"))


@pytest.mark.parametrize(("key", "title"), ODD_TITLES)
async def test_the_index_finds_titles_with_tex_and_symbols(index, desk, key, title):
    paper = (await desk.bibtex(title)).paper
    assert (paper.dblp_key, paper.title) == (key, title)
    found = await desk.search(title.rpartition(" ")[0], sources=["dblp"])
    assert ([paper.dblp_key for paper in found.papers], found.warnings) == ([key], [])


async def test_the_index_filters_by_author_venue_and_year(index, desk):
    found = await desk.search(author="J. Müller", venue="J. Garden Theory", year=2022, sources=["dblp"])
    assert [paper.title for paper in found.papers] == [SYMBOL_TITLE]


@pytest.mark.parametrize(("ref", "title", "status", "key"), [*BY_ARXIV_ID, *BY_KEY])
async def test_concluded_papers(cache, desk, ref, title, status, key):
    cache("dblp *")
    paper = (await desk.bibtex(ref)).paper
    assert (paper.title, paper.status, paper.dblp_key, paper.warnings) == (title, status, key, ())


async def test_a_concluded_paper_has_its_note(cache, desk):
    cache("dblp *")
    assert (await desk.resolve("2204.00004")).remarks == [
        'The title changed: "Knots in Garden Hoses" on arXiv, "Untangling Knots in Long Hoses" as published.'
    ]


@pytest.mark.parametrize(("ref", "title", "status", "key"), BY_KEY)
async def test_the_answers_of_dblp(cache, desk, ref, title, status, key):
    cache("paper *")
    paper = await desk.resolve(ref)
    assert (paper.title, paper.status, paper.dblp_key, paper.warnings) == (title, status, key, ())


async def test_the_answers_of_arxiv_and_crossref(cache, desk):
    cache("paper *")
    (record,) = (await desk.arxiv_get("2202.00002")).records
    assert (record.title, record.version) == ("Folding Maps without Creases", 3)
    assert "retracted" in (await desk.resolve("10.5555/gone")).retraction.lower()


@pytest.mark.parametrize(("ref", "title", "status", "key"), BY_ARXIV_ID)
async def test_the_answers_of_dblp_about_a_preprint(cache, ref, title, status, key):
    cache("paper *")
    async with Desk(transport=httpx2.MockTransport(lambda _: httpx2.Response(404)), offline=True) as desk:
        paper = await desk.resolve(ref)
    assert (paper.title, paper.status, paper.dblp_key, paper.warnings) == (title, status, key, ())


async def test_a_cached_search(cache, desk):
    found = await desk.search("lanterns", limit=10)
    (paper,) = found.papers
    assert (paper.dblp_key, paper.arxiv_id, found.warnings) == ("conf/iclv/RoeP21", "2101.00001", [])
    assert paper.abstract == "We study the problem and solve it."


async def test_a_converted_text(cache, desk, saved):
    text = await desk.read("2101.00001")
    assert (text.source, list(text.warnings)) == ("arxiv-source", [])
    assert text.markdown == (saved / "paper.md").read_text("utf-8")


async def test_saving_again_changes_nothing(cache, desk, saved):
    before = {name: (saved / name).read_bytes() for name in ("main.tex", "paper.md")}
    again = await desk.fulltext("2101.00001", out=saved.parent)
    assert ({file.path for file in again.files}, again.warnings) == ({saved / name for name in before}, [])
    assert {path.name: path.read_bytes() for path in saved.glob("[!.]*")} == before


async def test_a_file_that_0_1_saved_is_known_as_ours_and_replaced(cache, desk, saved):
    """As when the converter has improved since. Without .refdesk.json, it would count as the user's."""
    new, old = (saved / "paper.md").read_bytes(), b"An older conversion."
    checksums = (saved / ".refdesk.json").read_text()
    checksums = checksums.replace(hashlib.sha256(new).hexdigest(), hashlib.sha256(old).hexdigest())
    (saved / ".refdesk.json").write_text(checksums)
    (saved / "paper.md").write_bytes(old)
    assert (await desk.fulltext("2101.00001", out=saved.parent)).warnings == []
    assert (saved / "paper.md").read_bytes() == new
    assert sorted(path.name for path in saved.glob("[!.]*")) == ["main.tex", "paper.md"]


async def test_an_edit_to_a_saved_paper_is_kept(cache, desk, saved):
    edited = (saved / "paper.md").read_bytes() + b"\nMy own note.\n"
    (saved / "paper.md").write_bytes(edited)
    await desk.fulltext("2101.00001", out=saved.parent)
    assert edited in [path.read_bytes() for path in saved.iterdir()]


async def test_with_changed_endpoints_the_cache_serves_only_when_they_cannot_be_asked(cache, world):
    mirrors = endpoints({name: f"http://{name.replace('_', '-')}.invalid" for name in SERVICES})
    settings = {name.removeprefix("REFDESK_").lower(): url for name, url in mirrors.items()}
    async with Desk(offline=True, **settings) as desk:
        cited = await desk.bibtex("2101.00001")
        assert cited.paper.dblp_key == "conf/iclv/RoeP21"
        assert cited.paper.warnings
        assert (await desk.read("2101.00001")).title == LANTERNS
    async with Desk(transport=world.transport(), **settings) as desk:
        await desk.bibtex("2101.00001")
    assert world.asked("arxiv_api")
