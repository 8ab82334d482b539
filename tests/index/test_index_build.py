"""Building, replacing and damaging the index."""

import asyncio
import gzip
import hashlib
import json
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import httpx2
import pytest
from fakes import REFUSALS, Reply
from filelock import FileLock

from refdesk.cli.main import main
from refdesk.errors import InvalidInputError, ServiceError, UnavailableError
from refdesk.index import building, tables
from refdesk.index.store import IndexStore
from refdesk.net.client import Client
from refdesk.papers.query import Query
from refdesk.papers.refs import DblpRef, TitleRef
from refdesk.settings import load_settings
from refdesk.sources.dblp.index import dump
from refdesk.sources.dblp.index.source import DBLP_INDEX

pytestmark = pytest.mark.anyio

REAL_SLICES = sorted((Path(__file__).parents[3] / "shared/data/world/xml").glob("dump-*.xml.gz"))
OLD = date(2020, 1, 2)
DAY = date.today().replace(day=1)
DUMP_PATH = f"/storage/artifacts/dblp/xml/{DAY.year}/dblp-{DAY}.xml.gz"


def dblp_store():
    return IndexStore(DBLP_INDEX, load_settings())


@pytest.fixture
def store(dumps):
    """With an old index in service."""
    dumps.build(dumps.record("journals/x/old", "The Old Paper"), name=f"dblp-{OLD}.xml.gz")
    return dblp_store()


def build(path):
    return building.build_from(dblp_store(), path, lambda plan: None)


async def update(transport):
    client = Client(load_settings(), transport)
    return (await asyncio.to_thread(building.update, dblp_store(), client, lambda plan: None))[0]


async def assert_old_index_serves(index, store):
    assert index.snapshot() == OLD
    assert (await index.search(Query(text="old"))).total == 1
    assert len(list(store.folder.glob("build-*"))) == 1


async def test_a_running_source_notices_a_new_or_removed_index(dumps, index):
    assert index.snapshot() is None
    for title in ("First", "Second"):
        dumps.build(dumps.record("journals/x/a", title))
        assert index.snapshot() == date(2024, 5, 6)
        assert (await index.search(Query(text=title))).total == 1
    building.remove(dblp_store())
    assert index.snapshot() is None
    with pytest.raises(UnavailableError, match="no dblp index"):
        await index.lookup([TitleRef("Second")])


async def test_a_dump_of_many_pieces_is_built_by_several_processes(dumps, index, monkeypatch):
    monkeypatch.setattr(dump, "PIECE_BYTES", 3000)
    built = dumps.build(*(dumps.record(f"journals/x/{n}", f"Paper {n}") for n in range(300)))
    answers = await index.lookup([DblpRef(f"journals/x/{n}") for n in range(300)])
    assert [answer.records[0].title for answer in answers] == [f"Paper {n}" for n in range(300)]
    assert (await index.search(Query(text="paper"))).total == built.publications == 300
    assert (await index.search(Query(text="299"))).records[0].dblp_key == "journals/x/299"


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-8"])
async def test_an_unpacked_dump_is_read_in_its_encoding(tmp_path, index, encoding):
    book = '<book key="b/a"><title>Größe</title></book>'
    text = f'<?xml version="1.0" encoding="{encoding}"?>\r\n<dblp>{book}</dblp>'
    (tmp_path / "dblp.xml").write_bytes(text.encode(encoding))
    build(tmp_path / "dblp.xml")
    assert (await index.search(Query(text="größe"))).records[0].title == "Größe"


@pytest.mark.parametrize("path", REAL_SLICES, ids=lambda path: path.name)
def test_real_slices_of_dblp_load(path):
    text = gzip.decompress(path.read_bytes())
    assert build(path).publications == text.count(b' key="') - text.count(b' key="homepages/')


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda xml: REFUSALS["wall"].body, "is a web page"),
        (lambda xml: gzip.compress(REFUSALS["wall"].body), "is a web page"),
        (lambda xml: b"", "is not a dump"),
        (lambda xml: gzip.compress(xml)[:-20], "is cut off"),
        (lambda xml: gzip.compress(xml.replace(b"</dblp>", b"")), "is cut off"),
        (lambda xml: gzip.compress(xml)[:-8] + bytes(8), "is damaged"),
        (lambda xml: xml.replace(b"</title>", b""), "is damaged"),
        (lambda xml: b"<dblp></dblp>", "no publications"),
    ],
)
async def test_a_bad_dump_leaves_the_old_index(dumps, index, store, tmp_path, spoil, message):
    (tmp_path / "bad.gz").write_bytes(spoil(dumps.xml(dumps.record("journals/x/new", "New"))))
    with pytest.raises(InvalidInputError, match=message):
        build(tmp_path / "bad.gz")
    await assert_old_index_serves(index, store)


async def test_a_full_disk_leaves_the_old_index(dumps, index, store, monkeypatch):
    def fill(self):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tables.HashTableBuilder, "blocks", fill)
    with pytest.raises(UnavailableError, match="No space left"):
        dumps.build(dumps.record("journals/x/new", "New"))
    usage = shutil.disk_usage(store.folder)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=10))
    with pytest.raises(UnavailableError, match="Make room"):
        dumps.build(dumps.record("journals/x/new", "New"))
    await assert_old_index_serves(index, store)


async def test_a_killed_build_leaves_the_old_index_and_no_lock(dumps, index, store):
    path = dumps.write(dumps.record("journals/x/new", "New"))
    dying = (
        "import os, sys; from refdesk.cli.main import main; from refdesk.index import tables;"
        "tables.HashTableBuilder.blocks = lambda self: os._exit(9);"
        "main(['index', 'build', '--from', sys.argv[1]])"
    )
    assert subprocess.run([sys.executable, "-c", dying, path], capture_output=True).returncode == 9
    assert index.snapshot() == OLD
    build(path)
    assert len(list(store.folder.glob("build-*"))) == 1


def test_only_one_build_runs_at_a_time(dumps, store):
    with FileLock(store.folder / "lock"), pytest.raises(UnavailableError, match="Another refdesk"):
        dumps.build(dumps.record("journals/x/new", "New"))


@pytest.mark.parametrize(
    ("pattern", "spoil"),
    [
        ("current.json", lambda data: data.replace(b'"format":', b'"format":9')),
        ("current.json", lambda data: data[:20]),
        ("*/marks.bin", lambda data: data[:-8]),
        ("*/marks.bin", lambda data: bytes(len(data))),
        ("*/entries.bin", lambda data: data[:9] + bytes(9) + data[18:]),
        ("*/words/meta.json", lambda data: bytes(len(data))),
        ("*/words/*.term", lambda data: bytes(len(data))),
    ],
)
async def test_damage_is_never_read_as_absence(index, store, pattern, spoil):
    (path,) = store.folder.glob(pattern)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(UnavailableError, match="cannot be used"):
        await index.search(Query(text="The Old Paper"))
    assert index.snapshot() is None
    assert "refdesk index build" in index.trouble
    assert building.status(dblp_store()).trouble


async def test_a_damaged_index_is_passed_over_with_a_warning(store, desk):
    store.manifest_file.write_bytes(b"{}")
    batch = await desk.bibtex_many(["journals/jgt/Soe19"])
    assert batch.results[0].value.paper.published
    assert "cannot be used" in " ".join(batch.warnings)


@pytest.fixture
def released(world, dumps):
    data = dumps.write(dumps.record("journals/x/new", "New")).read_bytes()
    world.pages["dblp_snapshot", DUMP_PATH] = Reply(200, data)
    world.pages["dblp_snapshot", DUMP_PATH + ".md5"] = Reply(
        200, hashlib.md5(data).hexdigest().encode() + b" x"
    )
    return data


def test_the_commands(served, released, capsys):
    def run(*arguments):
        assert main(["index", *arguments, "--json"]) == 0
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    assert run("status")[0]["built"] is False
    built, notes = run("build")
    assert (built["snapshot"], built["publications"], built["updated"]) == (str(DAY), 1, True)
    assert "Downloading" in notes
    assert "will take about" in notes
    assert not list(Path(built["path"]).rglob("*.gz"))
    assert run("build")[0]["updated"] is False
    assert run("status")[0]["bytes"] == built["bytes"]
    assert run("remove")[0]["removed"] is True
    assert run("status")[0]["built"] is False
    assert main(["index", "build", "--from", "missing.xml.gz"]) == 2
    assert main(["index", "build", "--offline"]) == 3


@pytest.mark.parametrize("refusal", ["403", "wall", "429", "500", "silence"])
async def test_without_the_listing_the_dated_names_are_tried(world, released, monkeypatch, refusal):
    monkeypatch.setenv("REFDESK_PACE", "0.01")  # without a pace there are no cool-downs
    inner, listings = world.transport(), []

    async def handle(request):
        if "/storage/" in request.url.path:
            return await inner.handle_async_request(request)
        listings.append(request)
        if refusal == "silence":
            raise httpx2.ReadTimeout("")
        return httpx2.Response(REFUSALS[refusal].status, content=REFUSALS[refusal].body)

    assert (await update(httpx2.MockTransport(handle))).snapshot == DAY
    assert len(listings) == 1
    if refusal in ("403", "wall"):
        await update(httpx2.MockTransport(handle))
        assert len(listings) == 1


async def test_a_refused_file_ends_the_search_for_one(world):
    world.fail("dblp_snapshot", "403")
    with pytest.raises(UnavailableError, match="403"):
        await update(world.transport())
    assert len(world.calls) == 2


async def test_the_listing_names_an_unusual_day(world, released):
    for suffix in ("", ".md5"):
        late = f"/storage/artifacts/dblp/xml/2024/dblp-2024-03-21.xml.gz{suffix}"
        world.pages["dblp_snapshot", late] = world.pages.pop(("dblp_snapshot", DUMP_PATH + suffix))
    listing = b"10.4230/dblp.xml.2024-02-01 10.4230/dblp.xml.2024-03-21"
    world.pages["dblp_snapshot", "/entities/collection/10.4230/dblp.xml"] = Reply(200, listing)
    built = await update(world.transport())
    assert built.snapshot == date(2024, 3, 21)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (REFUSALS["wall"], "bot check"),
        (REFUSALS["garbage"], "did not send"),
        (Reply(200, b"\x1f\x8b."), "MD5"),
    ],
)
async def test_a_bad_download_leaves_the_old_index(world, index, store, released, reply, message):
    world.pages["dblp_snapshot", DUMP_PATH] = reply
    with pytest.raises(ServiceError, match=message):
        await update(world.transport())
    await assert_old_index_serves(index, store)
    assert not list(store.downloads.iterdir())


async def test_a_broken_download_is_resumed(world, released):
    starts = []

    async def breaking(start):
        yield released[start : start + 100]
        if start + 100 < len(released):
            raise httpx2.ReadError("reset")

    def handle(request):
        if request.url.path != DUMP_PATH:
            return world.transport().handler(request)
        starts.append(start := int(request.headers.get("range", "bytes=0-")[6:].partition("-")[0]))
        span = {"Content-Range": f"bytes {start}-{len(released) - 1}/{len(released)}"}
        return httpx2.Response(206, headers=span, content=breaking(start))

    built = await update(httpx2.MockTransport(handle))
    assert built.publications == 1
    assert starts[1:] == list(range(0, len(released), 100))
