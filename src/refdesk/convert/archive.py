"""The text files of a paper's source, whatever it was packed in. Nothing is written to disk."""

import io
import re
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import IO, cast

from ..errors import ExtractionError
from ..workspace.kinds import IMAGE
from .document import CutOffError

_NOT_TEXT = re.compile(r"\.(?:e?ps[if]|fig|mp4|zip|gz|[ot]tf)$")
_UNSAFE_ON_WINDOWS = re.compile(r'[\x00-\x1f<>:"|?*]|[. ]$')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)")
_FOREIGN = {
    b"%pdf": "a PDF",
    b"%!ps": "PostScript",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "a web page",
}
_SNIFF = 1024
_CHUNK = 1 << 20
_KEPT_IN_MEMORY = 32 * _CHUNK  # a larger archive is unzipped a second time instead
_MAX_NAME = 240  # file systems allow 255

_Member = tuple[str, int, Callable[[], IO[bytes] | None] | None]
"""A name, a size and how to open it; folders and links cannot be opened."""


def unpack(
    data: bytes, *, max_bytes: int, max_members: int, images: Collection[str] = ()
) -> dict[str, bytes]:
    """The text files of a tar, gzipped tar, zip, gzipped file or plain TeX, by safe relative POSIX name.

    Images are listed too, but only those whose base name is in `images` have their content.
    Links and members that point outside the archive are skipped. A single file is named `main.tex`.
    Raises `ExtractionError` past a limit, for a broken archive and for anything that is not TeX source.
    """
    if data.startswith(b"PK\x03\x04"):
        return _text_files(_zip_members(data), max_bytes, max_members, images)
    stream = _gunzip(data, max_bytes) if data.startswith(b"\x1f\x8b") else io.BytesIO(data)
    head = stream.read(_SNIFF)
    stream.seek(0)
    if _is_tar(head):
        return _text_files(_tar_members(stream), max_bytes, max_members, images)
    opening = head.lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    for signature, kind in _FOREIGN.items():
        if opening.startswith(signature):
            raise ExtractionError(f"The source is {kind}, not TeX.")
    if not opening or not _is_text(head):
        raise ExtractionError("The source is neither TeX nor a tar, gzip or zip archive.")
    if len(data) > max_bytes:
        raise _too_large(max_bytes)
    return {"main.tex": stream.read()}


def pack(files: Mapping[str, bytes]) -> bytes:
    """An archive from which `unpack` gives these files again."""
    import zipfile

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _too_large(max_bytes: int) -> ExtractionError:
    return ExtractionError(f"The source unpacks to more than {max_bytes:,} bytes (archive_max_bytes).")


def _broken(cause: object) -> ExtractionError:
    return CutOffError(f"The source archive is cut off or damaged: {cause}.")


def _gunzip(data: bytes, max_bytes: int) -> IO[bytes]:
    """Measures in a first pass, so that a bomb is refused without being held in memory."""
    import gzip

    stream = gzip.GzipFile(fileobj=io.BytesIO(data))
    size = 0
    chunks = []
    try:
        for chunk in iter(partial(stream.read, _CHUNK), b""):
            size += len(chunk)
            if size > max_bytes:
                raise _too_large(max_bytes)
            if size <= _KEPT_IN_MEMORY:
                chunks.append(chunk)
    except (EOFError, OSError, zlib.error) as error:
        raise _broken(error) from error
    if size <= _KEPT_IN_MEMORY:
        return io.BytesIO(b"".join(chunks))
    stream.seek(0)
    return cast("IO[bytes]", stream)


def _is_tar(head: bytes) -> bool:
    """By the header's checksum, since the oldest tars carry no magic."""
    checksum = sum(head[:148]) + sum(b" " * 8) + sum(head[156:512])
    return head[148:156].strip(b"\0 ").lstrip(b"0") == b"%o" % checksum


def _is_text(head: bytes) -> bool:
    return b"\0" not in head or head.startswith((b"\xff\xfe", b"\xfe\xff"))


def _tar_members(stream: IO[bytes]) -> Iterator[_Member]:
    import tarfile

    try:
        with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8", errors="replace") as archive:
            for member in archive:
                opener = partial(archive.extractfile, member) if member.isreg() else None
                yield member.name, member.size, opener
            # tarfile takes a missing or unreadable header for the end of the archive.
            stream.seek(archive.offset)
            if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise _broken("its end is missing")
    except (tarfile.TarError, ValueError, OverflowError, RecursionError) as error:
        raise _broken(error) from error


def _zip_members(data: bytes) -> Iterator[_Member]:
    import stat
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            regular = not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16)
            yield member.filename, member.file_size, partial(archive.open, member) if regular else None


def _text_files(
    members: Iterator[_Member], max_bytes: int, max_members: int, images: Collection[str]
) -> dict[str, bytes]:
    files = {}
    total = 0
    try:
        for count, (name, size, opener) in enumerate(members, 1):
            total += max(size, 0)
            if total > max_bytes:
                raise _too_large(max_bytes)
            if count > max_members:
                raise ExtractionError(
                    f"The source has more than {max_members:,} members (archive_max_members)."
                )
            safe = _safe_name(name)
            if safe and opener and IMAGE.includes(safe):
                files[safe] = b""
                if safe.rpartition("/")[2] in images:
                    with cast("IO[bytes]", opener()) as file:
                        files[safe] = file.read(size)
            elif safe and opener and not _NOT_TEXT.search(safe.lower()):
                with cast("IO[bytes]", opener()) as file:
                    head = file.read(_SNIFF)
                    if _is_text(head):
                        files[safe] = head + file.read(size)
    except ExtractionError:
        raise
    except Exception as error:  # Each compression method of zip fails with errors of its own.
        raise _broken(error) from error
    if all(map(IMAGE.includes, files)):
        raise ExtractionError("The source archive holds no text files.")
    folders = {name[: slash.start()] for name in files for slash in re.finditer("/", name)}
    return {name: content for name, content in files.items() if name not in folders}


def _safe_name(name: str) -> str | None:
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts or re.match(r"/|[A-Za-z]:", name) or ".." in parts or len(name) > _MAX_NAME:
        return None
    if parts[0] == "__MACOSX" or any(part.startswith(".") for part in parts):
        return None
    return portable_name("/".join(parts))


def portable_name(name: str) -> str:
    """The name under which `unpack` lists a member: one that Windows can store too."""
    parts = (_UNSAFE_ON_WINDOWS.sub("_", part) for part in name.split("/"))
    return "/".join(f"_{part}" if _DEVICE.match(part.lower()) else part for part in parts)
