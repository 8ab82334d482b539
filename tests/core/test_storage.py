"""Settings, the cache and the workspace."""

import os
import sqlite3
from pathlib import Path

import pytest

from refdesk import Desk, InvalidInputError, Workspace
from refdesk.cache import Cache
from refdesk.settings import load_settings
from refdesk.text import decode
from refdesk.workspace.kinds import BIB


@pytest.fixture
def config():
    return Path(os.environ["REFDESK_HOME"], "config.toml")


def test_arguments_then_environment_then_file(config, monkeypatch):
    config.write_text('\ufefftimeout = 1\r\ntries = 1\r\nmailto = "a@example.org"\r\n', encoding="utf-8")
    monkeypatch.setenv("REFDESK_TIMEOUT", "2")
    monkeypatch.setenv("REFDESK_TRIES", "2")
    monkeypatch.setenv("REFDESK_ALLOW_HOSTS", "a, b")
    monkeypatch.setenv("REFDESK_OFFLINE", "1")
    found = load_settings({"timeout": 3})
    assert (found.timeout, found.tries, found.mailto) == (3, 2, "a@example.org")
    assert (found.allow_hosts, found.offline) == (("a", "b"), True)


def test_a_config_file_in_the_working_directory_is_not_read(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text("tries = 1")
    monkeypatch.chdir(tmp_path)
    assert load_settings().tries == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ofline = true", "Did you mean offline"),
        ("pace = -1", "pace"),
        ('doi_url = "doi.org"', "http"),
        ("=", "Cannot read"),
    ],
)
def test_a_bad_setting_names_itself_and_its_file(config, text, message):
    config.write_text(text)
    with pytest.raises(InvalidInputError, match=message) as caught:
        load_settings()
    assert "config.toml" in caught.value.message


def test_a_misspelt_variable_is_an_error(monkeypatch):
    monkeypatch.setenv("REFDESK_OFLINE", "1")
    with pytest.raises(InvalidInputError, match="offline"):
        load_settings()


def test_the_cache_keeps_to_its_cap_by_dropping_the_oldest():
    cache = Cache(load_settings({"cache_max_bytes": 300_000}))
    for number in range(200):
        cache.put(str(number), os.urandom(5000), 60)
    assert cache.usage().bytes <= 300_000
    assert (cache.get("0", bytes), cache.get("199", bytes).fresh) == (None, True)
    cache.clear()
    assert cache.usage().entries == 0
    cache.close()


@pytest.mark.parametrize("start", [0, 4096])
async def test_a_corrupt_cache_is_started_afresh(world, start):
    async with Desk(transport=world.transport()) as desk:
        await desk.bibtex("2101.00001")
    data = desk.cache.path.read_bytes()
    desk.cache.path.write_bytes(data[:start] + b"\xff" * (len(data) - start))
    for _ in range(2):
        async with Desk(transport=world.transport()) as desk:
            batch = await desk.bibtex_many(["2101.00001"])
        assert (batch.results[0].value.published, batch.warnings, len(world.calls)) == (True, [], 4)


async def test_an_unusable_home_costs_only_the_keeping(world, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "file").touch()
    async with Desk(transport=world.transport(), home=tmp_path / "file") as desk:
        batch = await desk.bibtex_many(["2101.00001"])
    assert batch.results[0].value.published
    assert "answers are not kept" in batch.warnings[0]


def test_a_full_disk_moves_the_cache_to_memory():
    cache = Cache(load_settings())
    cache.put("small", 1, 60)
    cache._connection.execute("PRAGMA max_page_count = 5")
    cache.put("large", bytes(100_000), 60)
    assert "full" in cache.trouble
    assert len(cache.get("large", bytes).value) == 100_000
    cache.close()
    db = sqlite3.connect(cache.path)
    assert db.execute("SELECT key FROM entry").fetchall() == [("small",)]
    db.close()


@pytest.mark.parametrize("path", ["../outside.bib", "link/outside.bib", "~/outside.bib", "a\0b"])
def test_a_workspace_confines_paths(tmp_path, path):
    root = tmp_path / "root"
    root.mkdir()
    (root / "link").symlink_to(tmp_path)
    with pytest.raises(InvalidInputError):
        Workspace(root).locate(path)


def test_a_workspace_can_be_read_only_or_closed(tmp_path):
    Workspace(tmp_path).write("a/b.bib", b"old")
    with pytest.raises(InvalidInputError, match="read-only"):
        Workspace(tmp_path, read_only=True).write("a/b.bib", b"new")
    with pytest.raises(InvalidInputError, match="remote"):
        Workspace(None).read(tmp_path / "a/b.bib", BIB, max_bytes=9, setting="limit")
    with pytest.raises(InvalidInputError, match="setting limit"):
        Workspace(tmp_path).read("a/b.bib", BIB, max_bytes=2, setting="limit")
    assert [(path.name, path.read_bytes()) for path in (tmp_path / "a").iterdir()] == [("b.bib", b"old")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Boë Râfä-Reçärü\nx\n", "utf-8"),
        ("Deep Residual Learning 津豢辰盾\n", "utf-8-sig"),
        ("author = {Jürgen Müller and Gérard Roe}", "cp1252"),
        ("title={机器学习}, author={周志华}", "gbk"),
        ("Gödel\r\n", "utf-16"),
    ],
)
def test_text_as_people_save_it(text, encoding):
    assert decode(text.encode(encoding)) == text
