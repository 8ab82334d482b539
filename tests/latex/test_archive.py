import gzip
import io
import tarfile
import tracemalloc
import zipfile

import pytest

from refdesk.convert.archive import unpack
from refdesk.errors import ExtractionError

TEX = b"\\documentclass{article}\n" * 40


def tar(files, *special):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for member in special:
            archive.addfile(member)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def gzipped_tar(files):
    return gzip.compress(tar(files))


def opened(data, max_bytes=10**7, max_members=100):
    return unpack(data, max_bytes=max_bytes, max_members=max_members)


PACKERS = pytest.mark.parametrize("pack", [tar, gzipped_tar, zipped])


@PACKERS
def test_text_files_are_kept_and_images_only_named(pack):
    files = {"./a/b.tex": TEX, "plot.eps": b"%!PS", "data.bin": b"\0\1", "a/._b.tex": b"x", "00README": b"x"}
    assert opened(pack(files)) == {"a/b.tex": TEX, "plot.eps": b"", "00README": b"x"}


@pytest.mark.parametrize("data", [TEX, gzip.compress(TEX)])
def test_a_single_file_is_the_main_file(data):
    assert opened(data) == {"main.tex": TEX}


@PACKERS
def test_names_that_lead_outside_are_skipped(pack):
    names = ["../x.tex", "/x.tex", "a/../../x.tex", "..\\x.tex", "C:/x.tex", "ok.tex"]
    assert list(opened(pack(dict.fromkeys(names, TEX)))) == ["ok.tex"]


def test_names_can_be_stored_everywhere():
    names = ["aux.tex", "a:b?.tex".rjust(9, "x"), "dir./c.tex", "both", "both/d.tex"]
    assert list(opened(tar(dict.fromkeys(names, TEX)))) == [
        "_aux.tex",
        "xa_b_.tex",
        "dir_/c.tex",
        "both/d.tex",
    ]


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
def test_links_are_skipped(kind):
    link = tarfile.TarInfo("link.tex")
    link.type, link.linkname = kind, "ok.tex"
    assert list(opened(tar({"ok.tex": TEX}, link))) == ["ok.tex"]


@PACKERS
def test_limits_name_their_setting(pack):
    with pytest.raises(ExtractionError, match="archive_max_bytes"):
        opened(pack({"a.tex": TEX * 100}), max_bytes=50_000)
    with pytest.raises(ExtractionError, match="archive_max_members"):
        opened(pack({f"{n}.tex": TEX for n in range(4)}), max_members=3)


def test_a_bomb_is_refused_without_being_held_in_memory():
    bomb = gzip.compress(b"a" * 10**7) * 30
    tracemalloc.start()
    try:
        with pytest.raises(ExtractionError, match="archive_max_bytes"):
            opened(bomb, max_bytes=10**8)
        assert tracemalloc.get_traced_memory()[1] < 5 * 10**7
    finally:
        tracemalloc.stop()


@PACKERS
def test_a_cut_off_archive_is_an_error(pack):
    data = pack({"a.tex": TEX, "b.tex": TEX * 20})
    with pytest.raises(ExtractionError, match="cut off"):
        opened(data[: len(data) // 2])


def test_a_tar_cut_between_members_is_an_error():
    with pytest.raises(ExtractionError, match="cut off"):
        opened(tar({"a.tex": TEX, "b.tex": TEX})[:1536])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.5", "PDF"),
        (gzip.compress(b"%!PS-Adobe-2.0"), "PostScript"),
        (b"\n<!DOCTYPE html><p>Not found", "web page"),
        (b"", "neither"),
        (b"\x89PNG\0\0", "neither"),
    ],
)
def test_other_formats_are_named(data, cause):
    with pytest.raises(ExtractionError, match=cause):
        opened(data)
