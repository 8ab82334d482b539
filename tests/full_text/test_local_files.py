import asyncio
import gzip
import json
import subprocess
import sys

import pytest

from refdesk.cli.main import main
from refdesk.convert import converter
from refdesk.desk import Desk
from refdesk.errors import ExtractionError, InvalidInputError
from refdesk.full_text.local import local_file
from refdesk.workspace import Workspace


@pytest.mark.parametrize(
    ("content", "source"),
    [
        (lambda make: make.pdf(), "local-pdf"),
        (lambda make: make.html(), "local-html"),
        (lambda make: make.html().decode().encode("utf-16"), "local-html"),
        (lambda make: make.tex(), "local-source"),
        (lambda make: make.tex().decode().replace("\n", "\r\n").encode("utf-16"), "local-source"),
        (lambda make: gzip.compress(make.tex()), "local-source"),
        (lambda make: gzip.decompress(make.tar({"a.pdf": make.pdf(), "a.tex": make.tex()})), "local-source"),
    ],
)
async def test_a_file_is_told_by_its_content(desk, make, workspace, content, source):
    (workspace.root / "my paper.pdf").write_bytes(content(make))
    text = await desk.read("my paper.pdf", workspace=workspace)
    assert (text.source, text.title) == (source, make.title)


@pytest.mark.parametrize(
    "content", [b"", b"\0\1\2" * 99, b"Access denied", b"%PDF-1.4 half", b"\x1f\x8b\x08"]
)
async def test_a_bad_file_is_an_extraction_error(desk, workspace, content):
    (workspace.root / "a.pdf").write_bytes(content)
    with pytest.raises(ExtractionError):
        await desk.read("a.pdf", workspace=workspace)


@pytest.mark.parametrize(
    ("ref", "is_file"),
    [
        ("missing.pdf", True),
        ("2101.00001.pdf", True),
        ("./2101.00001", True),
        ("download", True),
        ("2101.00001", False),
        ("2202.00002.pdf", False),
        ("10.5555/a.pdf", False),
        ("https://press.example.org/a.pdf", False),
        ("Input/Output " * 100, False),
    ],
)
def test_files_are_told_from_references(workspace, ref, is_file):
    for name in ("2101.00001.pdf", "2101.00001", "download"):
        (workspace.root / name).touch()
    assert bool(local_file(ref, workspace)) == is_file


async def test_tex_includes_only_what_is_in_its_folder_and_sees_edits(desk, make, workspace):
    folder = workspace.root / "paper"
    folder.mkdir()
    for secret in (workspace.root / "secret.tex", folder / ".secret.tex"):
        secret.write_text("Hush", "utf-8")
    (folder / "link.tex").symlink_to(workspace.root / "secret.tex")
    names = ("part", "../secret", "link", ".secret", (workspace.root / "secret").as_posix())
    (folder / "main.tex").write_bytes(make.tex(body=" ".join(f"\\input{{{name}}}" for name in names)))
    for words in ("First draft", "Second draft"):
        (folder / "part.tex").write_text(words, "utf-8")
        markdown = (await desk.read("paper/main.tex", workspace=workspace)).markdown
        assert (words in markdown, "Hush" in markdown) == (True, False)


async def test_files_out_of_reach_are_refused(desk, make, workspace, tmp_path):
    (tmp_path / "a.pdf").write_bytes(make.pdf())
    with pytest.raises(InvalidInputError, match="outside the workspace"):
        await desk.read("../a.pdf", workspace=workspace)
    with pytest.raises(InvalidInputError, match="remote"):
        await desk.read(str(tmp_path / "a.pdf"), workspace=Workspace(None))


async def test_a_saved_paper_reads_back_the_same(desk, make, workspace):
    (workspace.root / "a.tgz").write_bytes(make.source())
    saved = await desk.fulltext("a.tgz", workspace=workspace)
    assert (await desk.read(saved.files[0].path, workspace=workspace)).markdown == saved.text.markdown


@pytest.fixture
def workers(monkeypatch):
    started, start = [], asyncio.create_subprocess_exec

    async def noting(*args, **kwargs):
        started.append(await start(*args, **kwargs))
        return started[-1]

    monkeypatch.setattr(converter.asyncio, "create_subprocess_exec", noting)
    return started


async def test_a_server_keeps_its_worker_and_replaces_a_dead_one(make, workspace, workers):
    (workspace.root / "a.tex").write_bytes(make.tex())
    (workspace.root / "bad.pdf").write_bytes(b"%PDF-1.4")
    async with Desk(isolated=True) as desk:
        with pytest.raises(ExtractionError, match="cut off"):
            await desk.read("bad.pdf", workspace=workspace)
        assert (await desk.read("a.tex", workspace=workspace)).title == make.title
        assert len(workers) == 1
        workers[0].kill()
        await workers[0].wait()
        assert (await desk.read("a.tex", workspace=workspace)).title == make.title
    assert [worker.returncode is None for worker in workers] == [False, False]


async def test_a_conversion_that_overruns_is_killed(make, workspace, workers):
    (workspace.root / "a.tex").write_bytes(make.tex())
    async with Desk(isolated=True, convert_timeout=0.001) as desk:
        with pytest.raises(ExtractionError, match="convert_timeout"):
            await desk.read("a.tex", workspace=workspace)
        assert workers[0].returncode is not None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
async def test_a_conversion_has_a_cap_on_memory(make, workspace):
    (workspace.root / "a.gz").write_bytes(gzip.compress(make.tex(body="word " * 40_000_000), 1))
    async with Desk(isolated=True, convert_max_bytes=250_000_000) as desk:
        with pytest.raises(ExtractionError, match="convert_max_bytes"):
            await desk.read("a.gz", workspace=workspace)


async def test_cancelling_kills_the_conversion(make, workspace, workers):
    (workspace.root / "a.tex").write_bytes(make.tex(body="word " * 1_000_000))
    async with Desk(isolated=True) as desk:
        task = asyncio.create_task(desk.read("a.tex", workspace=workspace))
        while not workers:
            await asyncio.sleep(0.005)
        task.cancel()
        await asyncio.wait([task])
        assert (task.cancelled(), workers[0].returncode is None) == (True, False)


def test_reading_a_file_loads_nothing_that_it_does_not_need(make, tmp_path):
    (tmp_path / "a.tex").write_bytes(make.tex())
    script = (
        "import sys; from refdesk.cli.main import main; main(['read', 'a.tex', '--all']); print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, encoding="utf-8")
    assert printed.startswith(f"# {make.title}")
    assert not {"asyncio", "sqlite3", "httpx2", "rich", "pypdfium2", "selectolax"} & set(printed.split())


def test_the_commands_pages_join_to_the_whole(make, tmp_path, capsys):
    (file := tmp_path / "a.tex").write_bytes(make.tex(body="Lanterns glow in the dark. " * 1000))
    assert main(["read", str(file), "--all"]) == 0
    whole = capsys.readouterr().out
    assert [main(["read", str(file), "--page", page]) for page in "123"] == [0, 0, 2]
    assert capsys.readouterr().out == whole


@pytest.mark.parametrize(
    ("options", "status", "shown"),
    [
        ([], 0, "- 2 Method ("),
        (["--section", "method"], 0, "We trim the wick."),
        (["--find", "wicks"], 0, "[2 Method; page 1]"),
        (["--find", "zebra"], 1, ""),
        (["--section", "9"], 1, ""),
        (["--all", "--page", "1"], 2, ""),
        (["--find", "a", "--section", "1"], 2, ""),
    ],
)
def test_the_read_command(make, tmp_path, capsys, options, status, shown):
    (tmp_path / "a.tex").write_bytes(make.tex())
    assert main(["read", str(tmp_path / "a.tex"), *options]) == status
    printed = capsys.readouterr()
    assert shown in printed.out if shown else (printed.err and not printed.out)


def test_the_fulltext_command_gives_each_reference_its_outcome(served, make, offer, tmp_path, capsys):
    offer(src=make.source())
    assert main(["fulltext", "2101.00001", "2101.09999", "--out", str(tmp_path), "--json"]) == 1
    found, missing = json.loads(capsys.readouterr().out)["results"]
    assert found["files"][0] == {"path": str(tmp_path / "arxiv_2101.00001" / "paper.md"), "kind": "markdown"}
    assert (found["source"], missing["error"]["code"]) == ("arxiv-source", "LITERATURE_NO_RESULT")
    assert main(["fulltext", "2101.00001", "--out", str(tmp_path), "--offline"]) == 0
    assert "paper.md, with 1 source file beside it" in capsys.readouterr().out


async def test_tex_includes_no_settings_or_code(desk, make, workspace):
    for name in ("settings.ini", "credentials", "keys.py"):
        (workspace.root / name).write_text("Hush", "utf-8")
    (workspace.root / "link.tex").symlink_to("settings.ini")
    (workspace.root / "table.txt").write_text("Twelve lanterns", "utf-8")
    body = r"\input{settings.ini} \input{credentials} \input{link} \verbatiminput{keys.py} \input{table.txt}"
    (workspace.root / "main.tex").write_bytes(make.tex(body=body))
    text = await desk.read("main.tex", workspace=workspace)
    assert ("Twelve lanterns" in text.markdown, "Hush" in text.markdown) == (True, False)


async def test_packed_settings_are_no_paper(desk, make, workspace):
    secret = b"word = swordfish\ntools = C:\\tools\n"
    for name, data in {"a.ini.gz": gzip.compress(secret), "backup.tgz": make.tar({"a.ini": secret})}.items():
        (workspace.root / name).write_bytes(data)
        with pytest.raises(ExtractionError, match="no TeX document"):
            await desk.read(name, workspace=workspace)


async def test_a_hidden_file_is_refused_and_no_paper_is_saved_in_a_hidden_folder(desk, world, workspace):
    (workspace.root / ".env").touch()
    (workspace.root / ".git").mkdir()
    (workspace.root / "literature").symlink_to(".git")
    with pytest.raises(InvalidInputError, match="hidden"):
        await desk.read(".env", workspace=workspace)
    for out in (".git/hooks", "a/.claude", None):
        with pytest.raises(InvalidInputError, match="hidden"):
            await desk.fulltext("2101.00001", out=out, workspace=workspace)
    assert world.calls == []
    assert local_file(".NET for Lantern Makers", workspace) is None
