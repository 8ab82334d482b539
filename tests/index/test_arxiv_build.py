"""Building arXiv's index from Kaggle's snapshot, and updating it by OAI-PMH."""

import gzip
import io
import json
import zipfile
from dataclasses import replace
from datetime import timedelta

import httpx2
import pytest
from arxiv_dumps import (
    FROZEN,
    KAGGLE_PATH,
    TODAY,
    arxiv_store,
    build_arxiv,
    changed,
    deleted,
    oai_page,
    snapshot,
)
from fakes import HTML, REFUSALS, Preprint, Reply

from refdesk.cli.main import main
from refdesk.errors import InvalidInputError, ServiceError
from refdesk.index import building
from refdesk.net.client import Client
from refdesk.papers.query import Query
from refdesk.settings import load_settings
from refdesk.sources.arxiv.index import dump
from refdesk.sources.arxiv.index.source import LocalArxiv
from refdesk.tex.accents import with_accents

NEW = Preprint("2406.00009", "Kites in Thin Air", ["Jane Roe"])
NOTHING_NEW = oai_page(error="noRecordsMatch")


class Hosts:
    """Kaggle, the storage that it redirects to, and OAI-PMH, which gives `pages` in turn."""

    def __init__(self, data):
        self.data, self.tag, self.pages = data, '"1"', [NOTHING_NEW]
        self.breaks_at = self.refusal = None
        self.ranges, self.harvests, self.plans = [], [], []

    def __call__(self, request):
        if request.url.host == "oai-pmh.invalid":
            self.harvests.append(dict(request.url.params))
            return self.reply(self.pages.pop(0))
        if self.refusal:
            return self.reply(self.refusal)
        if request.url.path == KAGGLE_PATH:
            return httpx2.Response(302, headers={"Location": "/signed"})
        self.ranges.append(request.headers.get("range", ""))
        first, _, last = self.ranges[-1].removeprefix("bytes=").partition("-")
        start, end = int(first or 0), int(last or self.breaks_at or len(self.data)) + 1
        headers = {"ETag": self.tag, "Content-Range": f"bytes {start}-{end}/{len(self.data)}"}
        return httpx2.Response(206 if first else 200, content=self.data[start:end], headers=headers)

    @staticmethod
    def reply(reply):
        return httpx2.Response(reply.status, content=reply.body, headers=reply.headers)

    def update(self, part=()):
        client = Client(load_settings(), httpx2.MockTransport(self))
        return building.update(arxiv_store(), client, self.plans.append, part)


@pytest.fixture
def hosts(world):
    return Hosts(snapshot(world.preprints))


@pytest.fixture
def local():
    return LocalArxiv(load_settings())


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._snapshot.json", "x")
        archive.writestr("snapshot.json", data)
    return buffer.getvalue()


def as_on_windows(data):
    return b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")


@pytest.mark.parametrize("saved", [bytes, bytes.strip, gzip.compress, zipped, as_on_windows])
def test_a_snapshot_as_people_save_it(world, tmp_path, local, saved):
    (tmp_path / "arxiv-2030-01-01").write_bytes(saved(snapshot(world.preprints)))
    built = building.build_from(arxiv_store(), tmp_path / "arxiv-2030-01-01", lambda plan: None)
    assert (str(built.snapshot), built.publications) == (FROZEN, 4)
    assert local.with_id("hep-th/9901001").title == "Strings of Beads"


def test_pieces_are_indexed_side_by_side(tmp_path, local, monkeypatch):
    monkeypatch.setattr(dump, "PIECE_BYTES", 7000)
    papers = [Preprint(f"2001.{n:05}", f"Kite {n}", ["Jane Roe"]) for n in range(100)]
    build_arxiv(tmp_path, papers)
    assert [local.with_id(paper.id).title for paper in papers] == [paper.title for paper in papers]


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda data: data[:-30], "cut off"),
        (lambda data: gzip.compress(data)[:-30], "cut off"),
        (lambda data: zipped(data)[:-30], "cut off"),
        (lambda data: b"<!doctype html><html>Sign in</html>", "a web page"),
        (lambda data: b"", "not a snapshot"),
        (lambda data: b'{"name": "Jane Roe"}', "not a snapshot"),
        (lambda data: data.replace(b"Jan 2021", b"Jam 2021"), "2101.00001 has a date"),
    ],
)
def test_a_bad_snapshot_leaves_the_old_index(world, tmp_path, local, spoil, complaint):
    build_arxiv(tmp_path, [NEW])
    (tmp_path / "bad").write_bytes(spoil(snapshot(world.preprints)))
    with pytest.raises(InvalidInputError, match=complaint):
        building.build_from(arxiv_store(), tmp_path / "bad", lambda plan: None)
    assert local.with_id(NEW.id)


def test_a_first_build_downloads_and_then_harvests(hosts, local):
    hosts.pages = [oai_page(changed(NEW))]
    built, is_changed = hosts.update()
    assert (built.snapshot, built.publications, is_changed) == (TODAY, 5, True)
    assert hosts.plans[0].download == len(hosts.data)
    assert hosts.harvests == [{"verb": "ListRecords", "metadataPrefix": "arXivRaw", "from": FROZEN}]
    assert local.with_id(NEW.id).title == NEW.title
    assert not list(arxiv_store().downloads.iterdir())
    assert hosts.update() == (built, False)
    assert (len(hosts.ranges), len(hosts.harvests)) == (2, 1)


@pytest.mark.parametrize(("tag", "resumed"), [('"1"', "bytes=301-"), ('"2"', "")])
def test_a_download_resumes_unless_the_file_has_changed(hosts, tag, resumed):
    hosts.breaks_at = 300
    with pytest.raises(ServiceError, match="resume"):
        hosts.update()
    hosts.refusal = REFUSALS["503"]
    with pytest.raises(ServiceError, match="503"):
        hosts.update()
    hosts.breaks_at, hosts.refusal, hosts.tag = None, None, tag
    assert hosts.update()[0].publications == 4
    assert hosts.ranges[-1] == resumed


@pytest.mark.parametrize("refusal", [Reply(401), REFUSALS["403"], Reply(200, b"<html>Sign in</html>", HTML)])
def test_a_login_has_a_way_on(hosts, refusal):
    hosts.refusal = refusal
    with pytest.raises(ServiceError, match="refdesk index build arxiv --from FILE"):
        hosts.update()
    assert not hosts.plans


def test_a_download_is_not_led_to_a_private_address():
    asked = []

    def answer(request):
        asked.append(request.url.host)
        return httpx2.Response(302, headers={"Location": "http://storage.test/file"})

    async def resolver(host):
        return ["127.0.0.1"]

    with pytest.raises(InvalidInputError, match="private"):
        building.update(arxiv_store(), Client(load_settings(), httpx2.MockTransport(answer), resolver), print)
    assert asked == ["arxiv-snapshot.invalid"]


def test_an_update_replaces_and_deletes(world, hosts, tmp_path, local):
    build_arxiv(tmp_path, world.preprints)
    assert local.search(Query(text="lanterns")).total == 1
    revised = replace(world.preprints[0], title="Dense Torches", version=3, doi="10.5555/torch")
    hosts.pages = [
        oai_page(changed(replace(revised, title="Dim Torches")), deleted("2303.00003"), token="a%26b"),
        oai_page(changed(revised), changed(NEW)),
    ]
    assert hosts.update()[0].publications == 4
    assert (hosts.ranges, hosts.harvests[1]) == ([], {"verb": "ListRecords", "resumptionToken": "a%26b"})
    (hit,) = local.search(Query(text="torch")).records
    assert (hit.title, hit.version, hit.claimed_dois) == ("Dense Torches", 3, ("10.5555/torch",))
    assert not local.search(Query(text="lanterns")).records
    assert not local.with_id("2303.00003")
    assert not building.status(arxiv_store()).trouble


def test_a_broken_update_loses_nothing(world, hosts, tmp_path, local):
    before = build_arxiv(tmp_path, world.preprints)
    hosts.pages = [oai_page(changed(NEW), token="more"), *[REFUSALS["garbage"]] * 5]
    with pytest.raises(ServiceError, match=f"index of {FROZEN} is in service"):
        hosts.update()
    assert building.status(arxiv_store()) == before
    hosts.pages = [NOTHING_NEW]
    hosts.update()
    assert hosts.harvests[-1]["from"] == "2024-06-01"
    assert local.with_id(NEW.id)


def test_an_update_that_is_stopped_at_the_last_moment_leaves_the_old_files(
    world, hosts, tmp_path, monkeypatch
):
    before = build_arxiv(tmp_path, world.preprints)
    hosts.pages = [oai_page(changed(NEW), deleted("2101.00001"))]

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(type(arxiv_store()), "put_in_service", stop)
    with pytest.raises(KeyboardInterrupt):
        hosts.update()
    assert building.status(arxiv_store()) == before


def test_a_token_that_expires_at_midnight_is_replaced(world, hosts, tmp_path):
    build_arxiv(tmp_path, world.preprints)
    first = oai_page(changed(NEW), token="more", day=TODAY - timedelta(days=1))
    hosts.pages = [first, oai_page(error="badResumptionToken"), oai_page(changed(NEW))]
    assert hosts.update()[0].publications == 5
    assert hosts.harvests[-1]["from"] == "2024-06-01"


def test_a_part_is_kept_by_updates_and_changed_by_a_new_download(world, hosts, tmp_path, local):
    assert build_arxiv(tmp_path, world.preprints, part=("cs",)).publications == 2
    moved = replace(world.preprints[0], category="math.CO")
    hosts.pages = [oai_page(changed(moved), changed(NEW)), NOTHING_NEW]
    assert hosts.update()[0].to_json()["categories"] == ["cs"]
    assert (bool(local.with_id(NEW.id)), local.with_id(moved.id), hosts.ranges) == (True, None, [])
    assert hosts.update(("hep-th",))[0].publications == 1
    with pytest.raises(InvalidInputError, match="nothing in q-bio"):
        build_arxiv(tmp_path, world.preprints, part=("q-bio",))


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        (
            "Jane Roe (1, 2), Max Poe, Jr. and Ana Doe ((1) A College, Rome)",
            ["Jane Roe", "Max Poe Jr.", "Ana Doe"],
        ),
        ("J.~Roe, and\n  Sandy Pe\\~na, et al.", ["J. Roe", "Sandy Peña"]),
    ],
)
def test_an_updates_authors_are_taken_apart(hosts, tmp_path, local, typed, names):
    build_arxiv(tmp_path, [NEW])
    hosts.pages = [oai_page(changed(replace(NEW, authors=[typed])))]
    hosts.update()
    assert list(local.with_id(NEW.id).authors) == names


def test_a_line_break_in_an_updates_author_parts_no_name(hosts, tmp_path, local):
    build_arxiv(tmp_path, [NEW])
    hosts.pages = [oai_page(changed(replace(NEW, authors=["Sandy\n  Quill, Max Poe"])))]
    hosts.update()
    assert local.read(lambda reader: reader.first(reader.led_by("Quill"), 1))


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"Fr\'echet, M{\"u}ller, \v{S}o\c ca, Ro{\ss}, Mart\'{\i}n", "Fréchet, Müller, Šoça, Roß, Martín"),
        (r"$\v{s}$ and \beta {Kites} \\'a \v{x}", r"$\v{s}$ and \beta {Kites} \\'a \v{x}"),
    ],
)
def test_only_accents_are_decoded(tex, text):
    assert with_accents(tex) == text


def test_the_commands(world, tmp_path, capsys):
    def run(*words):
        return main(["index", *map(str, words)]), *capsys.readouterr()

    file = tmp_path / "snapshot.json"
    file.write_bytes(snapshot(world.preprints))
    assert "2 of arXiv's papers in cs.LG" in run("build", "arxiv", "--from", file, "--category", "CS.lg")[1]
    assert json.loads(run("status", "arxiv", "--json")[1])["snapshot"] == FROZEN
    assert not json.loads(run("status", "--json")[1])["built"]
    assert run("build", "--category", "cs")[0] == run("build", "arxiv", "--category", "kites")[0] == 2
    assert json.loads(run("remove", "arxiv", "--json")[1])["removed"]
    assert "`refdesk index build arxiv` makes one" in run("status", "arxiv")[1]
