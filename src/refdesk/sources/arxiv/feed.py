"""Reads the Atom feed with which arXiv's API answers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...errors import BadAnswerError, InvalidInputError
from ...net.messages import Response
from ...papers.record import Record
from ...papers.refs import ArxivRef, claimed_dois, identifier_in
from ...papers.words import words
from ...text import one_line, shorten

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_ATOM, _ARXIV = "{http://www.w3.org/2005/Atom}", "{http://arxiv.org/schemas/atom}"
_TOTAL = "{http://a9.com/-/spec/opensearch/1.1/}totalResults"
_ERROR_ID = "/api/errors"


def is_internal_error(status: int, body: bytes) -> bool:
    """The API's own error feed. Any other 500 comes from a server in front of it."""
    return status == 500 and _ERROR_ID.encode() in body


def read_feed(response: Response) -> tuple[list[Record], int]:
    from xml.etree.ElementTree import fromstring

    feed = fromstring(response.body)
    entries = feed.findall(_ATOM + "entry")
    for entry in entries:
        if _ERROR_ID in _text(entry, _ATOM + "id"):
            complaint = shorten(_text(entry, _ATOM + "summary"), 200)
            if response.status == 400:
                raise InvalidInputError(f"arXiv rejected the query: {complaint}")
            raise BadAnswerError(complaint)
    if response.status != 200 or feed.tag != _ATOM + "feed":
        raise BadAnswerError(f"HTTP {response.status} without a feed")
    return list(_records(entries)), int(_text(feed, _TOTAL) or len(entries))


def _text(element: "Element", tag: str) -> str:
    return one_line(element.findtext(tag) or "")


def _records(entries: "list[Element]") -> Iterator[Record]:
    for entry in entries:
        ref = identifier_in(_text(entry, _ATOM + "id"))
        if not isinstance(ref, ArxivRef):
            raise BadAnswerError("an entry without an arXiv id")
        submitted = _text(entry, _ATOM + "published")
        subjects = (*entry.findall(_ARXIV + "primary_category"), *entry.findall(_ATOM + "category"))
        names = (_text(author, _ATOM + "name") for author in entry.findall(_ATOM + "author"))
        yield Record(
            source="arxiv",
            arxiv_id=ref.id,
            version=ref.version,
            title=_text(entry, _ATOM + "title"),
            authors=tuple(name for name in names if words(name)),
            year=int(submitted[:4]) if submitted else None,
            submitted=submitted,
            updated=_text(entry, _ATOM + "updated"),
            abstract=_text(entry, _ATOM + "summary"),
            categories=tuple(dict.fromkeys(filter(None, (subject.get("term") for subject in subjects)))),
            comment=_text(entry, _ARXIV + "comment"),
            journal_ref=_text(entry, _ARXIV + "journal_ref"),
            claimed_dois=claimed_dois(_text(entry, _ARXIV + "doi")),
        )
