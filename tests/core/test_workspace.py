"""Which files may be touched, and what writing one preserves."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from refdesk import InvalidInputError, Workspace
from refdesk.formats.bibtex.storage import BibStorage
from refdesk.net.guard import check_link, checked_address
from refdesk.settings import load_settings
from refdesk.workspace.kinds import BIBLIOGRAPHY, PAPER

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX owners and signals")


def read(workspace, path, kind=PAPER):
    return workspace.read(path, kind, max_bytes=10_000, setting="limit")


def put(path, data=b"kept"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)
    return Path(path)


@pytest.fixture(params=["tool", "user"])
def workspace(request, tmp_path, monkeypatch):
    """Its own root lies in a hidden folder, which must not matter."""
    root = tmp_path / ".worktrees" / "project"
    root.mkdir(parents=True)
    monkeypatch.chdir(root)
    return Workspace(root) if request.param == "tool" else Workspace.of_user()


@pytest.mark.parametrize(
    "name",
    [
        ".a.bib",
        ".git/a.bib",
        "x/.y/a.bib",
        "x/../.y/a.bib",
        "AGENTS.md",
        "a.bib.",
        "a.bib ",
        "a.bib.sh",
        "bib",
    ],
)
def test_only_visible_bib_files_are_written(workspace, name):
    for spelling in (name, Path.cwd() / name):
        with pytest.raises(InvalidInputError, match=r"hidden|not a \.bib"):
            workspace.write(spelling, b"new")
    assert list(Path().iterdir()) == []
    assert workspace.write("sub/Refs.BIB", b"new").read_bytes() == b"new"


@pytest.mark.parametrize(
    "name", [".env", ".notes/a.tex", ".a.bib", "settings.ini", "credentials", "pom.xml", "a.py"]
)
def test_other_files_are_not_read_even_through_a_link(workspace, name):
    put(name, b"<login>C:\\tools</login>")
    Path("link.txt").symlink_to(name)
    for spelling in (name, "link.txt", Path.cwd() / name, Path.cwd() / "link.txt"):
        for kind in (PAPER, BIBLIOGRAPHY):
            with pytest.raises(InvalidInputError, match=r"hidden|is not a"):
                read(workspace, spelling, kind)


@pytest.mark.parametrize("target", [".git/refs.bib", "main.tex"])
def test_a_link_does_not_make_a_file_writable(workspace, target):
    Path("refs.bib").symlink_to(put(target))
    with pytest.raises(InvalidInputError, match=r"hidden|leads to main\.tex"):
        workspace.write("refs.bib", b"new")
    assert Path(target).read_bytes() == b"kept"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("A.TEX", b"Words"),
        ("fetch.php", b"%PDF-1.4"),
        ("2101.00001v2", b"% Draft\n\\documentclass{article}"),
        ("download", b"<!DOCTYPE html>"),
    ],
)
def test_papers_are_read_under_the_names_that_downloads_get(workspace, name, data):
    assert read(workspace, put(name, data)) == data


def test_a_user_may_give_a_full_path_through_a_hidden_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    put(tmp_path / ".local/papers/a.tex")
    put(tmp_path / "other/.git/a.tex")
    for folder in (tmp_path, put(tmp_path / "project/a.tex").parent):
        monkeypatch.chdir(folder)
        assert read(Workspace.of_user(), "~/.local/papers/a.tex") == b"kept"
        with pytest.raises(InvalidInputError, match="hidden"):
            read(Workspace.of_user(), "~/other/.git/a.tex")
    with pytest.raises(InvalidInputError, match="hidden"):
        read(Workspace(tmp_path), "~/.local/papers/a.tex")


@posix
@pytest.mark.parametrize("new", [b"kept and more", b"other and longer", b"cut"])
@pytest.mark.parametrize("names", [["a.bib"], ["a.bib", "b.bib"]])
def test_a_rewritten_file_keeps_its_rights_and_links(tmp_path, new, names):
    path = put(tmp_path / "a.bib")
    for name in names[1:]:
        (tmp_path / name).hardlink_to(path)
    if os.geteuid() == 0:
        os.chown(path, 4001, 4002)
    path.chmod(0o664)
    before = path.stat()
    Workspace(tmp_path).write("a.bib", new)
    after = path.stat()
    assert (after.st_uid, after.st_gid, after.st_mode) == (before.st_uid, before.st_gid, before.st_mode)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == dict.fromkeys(names, new)


ADDER = """
import fcntl, os, shutil, sys
from pathlib import Path
from refdesk.workspace import Workspace, rewriting
from refdesk.workspace.locking import locked
user, path = int(sys.argv[1]), Path("a.bib")
if os.geteuid() == 0:
    os.setgid(4000)
    os.setuid(user)
for number in range(40):
    with locked(path):
        rewriting.replace(path, path.read_bytes() + b"%d-%d " % (user, number))
"""


@posix
def test_users_who_add_at_once_lose_nothing(tmp_path):
    path = put(tmp_path / "a.bib", b"")
    if os.geteuid() == 0:
        os.chown(path, 4001, 4000)
    path.chmod(0o664)
    tmp_path.chmod(0o777)
    owner = path.stat().st_uid
    adders = [
        subprocess.Popen([sys.executable, "-c", ADDER, user], cwd=tmp_path) for user in ("4001", "4002")
    ]
    assert [adder.wait() for adder in adders] == [0, 0]
    assert len(set(path.read_bytes().split())) == 80
    assert (path.stat().st_uid, list(tmp_path.iterdir())) == (owner, [path])


DYING = """
import os, signal, sys
from pathlib import Path
from refdesk.workspace import Workspace
syncs = iter(range(int(sys.argv[1])))
os.fsync = lambda _: next(syncs, None) is None and os.kill(os.getpid(), signal.SIGKILL)
Workspace(Path()).write("a.bib", sys.argv[2].encode())
"""


def killed_while_writing(folder, new, *, syncs, linked):
    path = put(folder / "a.bib")
    if linked:
        (folder / "b.bib").hardlink_to(path)
    status = subprocess.call([sys.executable, "-c", DYING, str(syncs), new.decode()], cwd=folder)
    assert status == -signal.SIGKILL
    return path


@posix
@pytest.mark.parametrize("new", [b"new", b"new and longer"])
@pytest.mark.parametrize(("linked", "syncs"), [(False, 0), (True, 0), (True, 1)])
def test_a_kill_loses_nothing_and_the_next_writer_tidies_up(tmp_path, new, linked, syncs):
    path = killed_while_writing(tmp_path, new, syncs=syncs, linked=linked)
    expected = new if syncs else b"kept"
    assert path.read_bytes().endswith(b"kept")
    assert read(Workspace(tmp_path), "a.bib", BIBLIOGRAPHY) == expected
    with Workspace(tmp_path).alone("a.bib"):
        assert path.read_bytes() == expected
    assert list(tmp_path.glob(".*")) == []


@posix
def test_a_writer_with_nothing_to_write_tidies_up_too(tmp_path):
    path = killed_while_writing(tmp_path, b"new", syncs=1, linked=True)
    BibStorage(Workspace(tmp_path), load_settings()).check_writable("a.bib")
    assert path.read_bytes() == b"new"


@posix
@pytest.mark.parametrize("edit", [lambda data: data + b"mine", lambda data: b"mine" + data])
def test_an_edit_after_a_kill_is_not_thrown_away(tmp_path, edit):
    path = killed_while_writing(tmp_path, b"new", syncs=1, linked=True)
    edited = edit(path.read_bytes())
    path.write_bytes(edited)
    with pytest.raises(InvalidInputError, match="cut short"), Workspace(tmp_path).alone("a.bib"):
        pass
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    ("value", "host"),
    [
        ("LocalHost", "localhost"),
        ("lab.internal.", "lab.internal"),
        ("lab.internal", "lab.internal."),
        ("127.0.0.1", "127.0.0.1"),
        ("[::1]", "[::1]"),
        ("0:0:0:0:0:0:0:1", "[::1]"),
        ("xn--bcher-kva.local", "bücher.local"),
    ],
)
async def test_an_allowed_host_is_allowed_however_it_is_spelt(value, host):
    async def resolver(_):
        return ["127.0.0.1"]

    with pytest.raises(InvalidInputError, match="private"):
        check_link(f"http://{host}:8000/", load_settings())
    settings = load_settings({"allow_hosts": value})
    check_link(f"http://{host}:8000/", settings)
    assert await checked_address(host.strip("[]"), settings, resolver) == "127.0.0.1"


@pytest.mark.parametrize(
    "value",
    ["lab:8000", "http://lab", "*.lab", ".lab", "10.0.0.0/8", "a b", "a;b", "[::1]:80", "10.0", "bücher", ""],
)
def test_a_value_that_could_match_no_host_is_a_bad_setting(value):
    with pytest.raises(InvalidInputError, match="Bad value for the setting allow_hosts"):
        load_settings({"allow_hosts": [value]})
