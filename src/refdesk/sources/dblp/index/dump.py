"""Reads dblp.xml: cuts it into pieces of whole records, which can then be parsed side by side."""

import gzip
import re
import zlib
from collections.abc import Iterator
from html import escape
from html.entities import name2codepoint
from io import BufferedReader
from xml.etree import ElementTree

from .... import progress
from ....index.store import GZIP, DumpError
from ....text import one_line
from .layout import StoredRecord

PIECE_BYTES = 2_000_000
_LONGEST_RECORD = 50_000_000
_LONGEST_PROLOGUE = 10_000
_KINDS = "article inproceedings proceedings book incollection phdthesis mastersthesis www data"
_LAST_RECORD_END = re.compile(rf"(?s).*</(?:{_KINDS.replace(' ', '|')})>".encode())
_PROLOGUE = rb"(?s)(?:\xef\xbb\xbf)?\s*(<\?xml[^>]*>)?(?:\s|<!--.*?-->|<!DOCTYPE dblp[^>]*>)*<dblp\b[^>]*>"
# dblp's DTD is a separate download, and all that we need of it is its entities, which are HTML's.
_ENTITIES = "".join(f'<!ENTITY {name} "&#{code};">' for name, code in name2codepoint.items() if code > 127)
_OPENING = f"<!DOCTYPE dblp [{_ENTITIES}]><dblp>".encode()
_CLOSING = b"</dblp>"
_PERSON = re.compile(rb'<www [^>]*key="homepages/[^<]*(?:<(?!/www>)[^<]*)*</www>')
_SINGLE = frozenset("year booktitle journal series volume number pages publisher school isbn".split())  # noqa: SIM905


def pieces(file: BufferedReader, size: int) -> Iterator[bytes]:
    """Each is a small XML document. The dump may be gzipped or not."""
    stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file
    try:
        pending = stream.read(PIECE_BYTES)
        prologue = re.match(_PROLOGUE, pending[:_LONGEST_PROLOGUE])
        if not prologue:
            is_page = b"<html" in pending[:_LONGEST_PROLOGUE].lower()
            raise DumpError("is a web page, not a dump of dblp" if is_page else "is not a dump of dblp")
        opening, pending = (prologue[1] or b"") + _OPENING, pending[prologue.end() :]
        for more in iter(lambda: stream.read(PIECE_BYTES), b""):
            progress.report(f"Indexing dblp: {file.tell() / size:.0%}", file.tell(), size)
            whole = _LAST_RECORD_END.match(pending)
            if whole:
                yield b"".join((opening, whole[0], _CLOSING))
                pending = pending[whole.end() :]
            elif len(pending) > _LONGEST_RECORD:
                raise DumpError("is damaged: a record has no end")
            pending += more
    except EOFError:
        raise DumpError("is cut off") from None
    except (zlib.error, gzip.BadGzipFile) as problem:
        raise DumpError(f"is damaged: {problem}") from None
    if _CLOSING not in pending:
        raise DumpError("is cut off")
    yield opening + pending
    progress.report("Indexing dblp", size, size)


def parse(piece: bytes) -> tuple[list[StoredRecord], str]:
    """The publications, and the latest day on which one of them was changed."""
    try:
        # A third of the records are people, and it is quicker to cut them out than to parse them.
        root = ElementTree.fromstring(_PERSON.sub(b"", piece))
    except (ElementTree.ParseError, LookupError, ValueError) as problem:
        raise DumpError(f"is damaged: {str(problem).partition(': line')[0]}") from None
    records, changed = [], ""
    for element in root:
        record = _record(element)
        if record.key and record.title and not record.key.startswith("homepages/"):
            records.append(record)
            changed = max(changed, element.get("mdate", ""))
    return records, changed


def _record(element: ElementTree.Element) -> StoredRecord:
    record = StoredRecord(key=element.get("key", ""), kind=element.tag, title="")
    for child in element:
        tag, text = child.tag, child.text or ""
        if len(child):
            text = _markup(child) if tag == "title" else "".join(child.itertext())
        if tag == "author":
            record.authors += (text,)
        elif tag in _SINGLE:
            if not getattr(record, tag):
                setattr(record, tag, text)
        elif tag == "title":
            is_tidy = text.isprintable() and "  " not in text
            record.title = record.title or (text.strip() if is_tidy else one_line(text))
        elif tag == "ee":
            record.links += (text,)
            if not record.open_link and "oa" in child.get("type", ""):
                record.open_link = text
        elif tag == "crossref":
            record.parent = record.parent or text
        elif tag == "editor":
            record.editors += (text,)
    labels = element.get("publtype", "")
    record.informal, record.withdrawn = "informal" in labels, "withdrawn" in labels
    return record


def _markup(title: ElementTree.Element) -> str:
    inner = (ElementTree.tostring(child, encoding="unicode") for child in title)
    return escape(title.text or "", quote=False) + "".join(inner)
