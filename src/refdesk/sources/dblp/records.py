"""Turns dblp's fields into a Record, the same way for the live route and the local index."""

import html
import re
from collections.abc import Sequence
from urllib.parse import unquote

from msgspec import Struct

from ...matching.people import authors_agree
from ...matching.works import names
from ...papers.people import without_number
from ...papers.record import Record
from ...papers.refs import ARXIV_DOI_PREFIX, ArxivRef, Ref, TitleRef, identifier_in

YEARS_BEFORE_PREPRINT = 2
"""Authors sometimes post a paper well after it was published."""
SHORTEST_OWN_TITLE = 20
"""Thousands of records share titles such as "Editorial", and they are not versions of one another."""

_TAG = r"</?(?:i|sub|sup|tt|ref)\b[^>]*>"


class Fields(Struct, kw_only=True):
    """One record as dblp has it: titles end in a period, and names keep their numbers."""

    key: str
    kind: str
    """The name of the record's XML element, such as `inproceedings`."""
    title: str
    """Plain text, or escaped XML if it holds inline tags."""
    year: str = ""
    authors: tuple[str, ...] = ()
    editors: tuple[str, ...] = ()
    booktitle: str = ""
    journal: str = ""
    series: str = ""
    volume: str = ""
    number: str = ""
    pages: str = ""
    publisher: str = ""
    school: str = ""
    isbn: str = ""
    links: tuple[str, ...] = ()
    open_link: str = ""
    informal: bool = False
    withdrawn: bool = False


def make_record(own: Fields, parent: Fields | None = None, *, as_of: str = "") -> Record:
    """`parent` is the proceedings or book that the record is part of."""
    if own.kind not in ("inproceedings", "incollection"):
        parent = None
    container = parent or own
    has_markup = bool(re.search(_TAG, own.title))
    return Record(
        source="dblp",
        dblp_key=own.key,
        kind="misc" if own.kind in ("www", "data") else own.kind,
        title=plain_title(own.title),
        title_markup=own.title.removesuffix(".") if has_markup else "",
        authors=tuple(map(without_number, own.authors)),
        editors=tuple(map(without_number, container.editors)),
        year=int(own.year) if own.year.isdecimal() else None,
        formal=is_formal(own),
        venue=venue_of(own),
        booktitle=plain_title(parent.title) if parent else own.booktitle,
        journal=own.journal,
        series=container.series,
        volume=container.volume,
        number=own.number,
        pages=own.pages,
        publisher=container.publisher,
        school=own.school,
        isbn=own.isbn,
        links=own.links,
        open_link=own.open_link,
        doi=doi_of(own),
        arxiv_id=arxiv_id_of(own),
        retraction="dblp lists this record as withdrawn." if own.withdrawn else "",
        as_of=as_of,
    )


def worth_keeping(ref: Ref, records: Sequence[Record]) -> tuple[Record, ...]:
    """The records that an id names, and those that could be other versions of them.

    A look-up by id brings everything by the first author, who may be one of hundreds with that name.
    """
    named = [record for record in records if names(ref, record)]
    if isinstance(ref, TitleRef):
        return tuple(records)
    return tuple(
        r for r in records if any(r is seed or authors_agree(seed.authors, r.authors) for seed in named)
    )


def doi_of(own: Fields) -> str:
    """dblp has no DOI field, only links."""
    for link in own.links:
        _, found, doi = link.partition("doi.org/")
        if found and doi.startswith("10.") and not doi.lower().startswith(ARXIV_DOI_PREFIX):
            return unquote(doi)
    return ""


def arxiv_id_of(own: Fields) -> str:
    """Read from the volume or a link, since it cannot be computed from the key."""
    places = [link for link in own.links if "arxiv" in link.lower()]
    for place in [own.volume, *places] if own.journal == "CoRR" else places:
        ref = identifier_in(place)
        if isinstance(ref, ArxivRef):
            return ref.id
    return ""


def is_formal(own: Fields) -> bool:
    return not own.informal and own.journal != "CoRR"


def venue_of(own: Fields) -> str:
    return own.journal or own.booktitle or own.series or own.school or own.publisher


def plain_title(title: str) -> str:
    untagged = re.sub(_TAG, "", title) if "<" in title else title
    return (title if untagged == title else html.unescape(untagged)).removesuffix(".")
