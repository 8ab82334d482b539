"""Reads Kaggle's snapshot, which has a paper on each line, in JSON. An update's changes are kept likewise."""

import codecs
import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader
from typing import IO

import msgspec

from .... import progress
from ....index.store import GZIP, ZIP, DumpError
from ....papers.people import SUFFIXES
from ....text import one_line
from .layout import StoredRecord

PIECE_BYTES = 4_000_000
_LONGEST_LINE = 50_000_000
_PAGE_START = 1000  # bytes in which a web page shows what it is
_MONTHS = {
    name: f"{number:02}"
    for number, name in enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)  # noqa: SIM905
}
_ASIDE = re.compile(r"\([^()]*\)")


class Version(msgspec.Struct, gc=False):
    created: str
    """As "Mon, 2 Apr 2007 19:18:42 GMT"."""


class Line(msgspec.Struct, kw_only=True, gc=False):
    id: str
    versions: list[Version]
    """None are left of a paper that has been deleted."""
    update_date: str
    title: str = ""
    authors: str = ""
    authors_parsed: list[list[str]] = []
    """Family name, given names and suffix, and then any affiliations."""
    abstract: str = ""
    categories: str = ""
    comments: str | None = None
    journal_ref: str | None = msgspec.field(default=None, name="journal-ref")
    doi: str | None = None


_decode_lines = msgspec.json.Decoder(Line).decode_lines


def pieces(file: BufferedReader, size: int) -> Iterator[bytes]:
    """Each is some whole lines. The dump may be plain, gzipped or in a zip."""
    try:
        with ExitStack() as stack:
            stream = _unpacked(file, stack)
            piece = stream.read(PIECE_BYTES).removeprefix(codecs.BOM_UTF8)
            if not piece.lstrip().startswith(b"{"):
                is_page = b"<html" in piece[:_PAGE_START].lower()
                raise DumpError(f"is {'a web page, ' if is_page else ''}not a snapshot of arXiv")
            while piece:
                yield piece + stream.readline(_LONGEST_LINE)
                progress.report(f"Indexing arXiv: {file.tell() / size:.0%}", file.tell(), size)
                piece = stream.read(PIECE_BYTES)
    except EOFError:
        raise DumpError("is cut off") from None
    except (zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError) as problem:
        raise DumpError(f"is damaged or cut off: {problem}") from None
    progress.report("Indexing arXiv", size, size)


def _unpacked(file: BufferedReader, stack: ExitStack) -> IO[bytes] | gzip.GzipFile:
    if file.peek().startswith(GZIP):
        return stack.enter_context(gzip.GzipFile(fileobj=file))
    if not file.peek().startswith(ZIP):
        return file
    archive = stack.enter_context(zipfile.ZipFile(file))
    if not archive.infolist():
        raise DumpError("is an empty zip")
    return stack.enter_context(archive.open(max(archive.infolist(), key=lambda member: member.file_size)))


def parse(piece: bytes) -> list[Line]:
    try:
        return _decode_lines(piece)
    except msgspec.ValidationError as problem:
        raise DumpError(f"is not a snapshot of arXiv: {problem}") from None
    except ValueError:
        raise DumpError("is damaged or cut off: a line is not JSON") from None


def stored(line: Line) -> StoredRecord:
    """The line must have a version."""
    if line.authors_parsed:
        authors = [" ".join([*name[1:2], *name[:1], *name[2:3]]).strip() for name in line.authors_parsed]
    else:
        authors = _names_in(line.authors)
    try:
        submitted, updated = moment(line.versions[0].created), moment(line.versions[-1].created)
    except (ValueError, KeyError):
        raise DumpError(f"is damaged: {line.id} has a date that cannot be read") from None
    return StoredRecord(
        line.id,
        len(line.versions),
        submitted,
        updated,
        line.categories,
        authors,
        line.title,
        line.abstract,
        line.comments or "",
        line.journal_ref or "",
        line.doi or "",
    )


def moment(created: str) -> int:
    """`email.utils` takes ten times as long."""
    _, day, month, year, time, _ = created.split()
    return int(year + _MONTHS[month] + day.zfill(2) + time.replace(":", ""))


def _names_in(typed: str) -> list[str]:
    """From the list as its submitter typed it: "Jane Roe (1), Max Poe, Jr. and Ana Doe ((1) A College)"."""
    removed = 1
    while removed:
        typed, removed = _ASIDE.subn("", typed)
    names: list[str] = []
    for piece in re.split(r"(?<!\\)[,;]|\sand\s|\s&\s", typed):
        name = one_line(re.sub(r"(?<!\\)~", " ", piece))
        if names and name.rstrip(".").lower() in SUFFIXES:
            names[-1] += " " + name
        elif name and name.rstrip(".") != "et al":
            names.append(name)
    return names
