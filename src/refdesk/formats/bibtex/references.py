"""An entry as a `Reference`."""

import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

from ...matching.venues import looks_like_a_venue
from ...papers.reference import Id, Reference
from ...papers.refs import ArxivRef, DblpRef, DoiRef, identifier_in
from ...papers.words import words
from ...tex.decoding import untex
from ...text import one_line
from .database import Entry
from .names import read_authors

LINK_FIELDS = ("url", "link", "ee")
VENUE_FIELDS = ("booktitle", "journal", "journaltitle", "eventtitle")
ARXIV_FIELDS = (
    "eprint", "arxivid", "arxiv", *VENUE_FIELDS, "volume", "number", "eid", "pages", "howpublished", "note",
    *LINK_FIELDS,
)  # fmt: skip
_PAPERS = frozenset({"article", "inproceedings", "conference"})
ARXIV_ID = r"(?<![\w.])\d{4}\.\d{4,5}(?:v\d+)?(?!\d)|\b[a-z]+(?:-[a-z]+)?(?:\.[A-Z]{2})?/\d{7}(?:v\d+)?\b"
ON_ARXIV = r"(?i)\barxiv|^\W*corr\b|computing research repository|\babs/\d"
_INFORMAL = (
    r"(?i)rxiv|\bssrn\b|\be-?prints?\b|\bpre-?prints?\b|\bsubmitted\b|under review|in preparation|\bblog\b"
    r"|\btech(nical|\.)? ?rep(ort)?\b|github|^\W*(url\W*)?(https?:|www\.)|\bunpublished\b|working paper"
    r"|white ?paper|zenodo|wikipedia|^\W*(thesis|manuscript)\W*($|,)"
    r"|\b(ph\.? ?d|m\.?sc?|master|doctoral|bachelor|diploma|senior).{0,5} (thesis|dissertation)"
)
UNREGISTERED = r"10\.5555/\d+(\.\d+)?$"
"""ACM's library gives these to works that have no DOI."""
_LOCATOR_WORD = (
    "preprint|eprint|e|prints?|corr|url|href|https?|org|pdf|available|at|version|number|type|article|par"
)
_OF_ANOTHER_VERSION = r"(?i)^comment:|version|\b(see|also|cf|talk|tutorial|slides|poster)\b|https?:|\\url"
_SPELLED_SIGNS = {"underscore": "_", "less": "<", "greater": ">"}
_LONGEST_PLACE = 200
_LONGEST_TITLE = 1000


def read_reference(entry: Entry) -> Reference:
    kind = entry.block.kind
    ids: dict[Id, str] = {}
    for ref, field in _ids(entry):
        ids.setdefault(ref, field)
    places = _places(entry)
    venues = tuple(place for place in places if words(place) and not is_informal(place))
    is_preprint = not venues and _points_to_arxiv(entry, places, ids)
    is_web_page = not places and kind == "article" and bool(entry.first(*LINK_FIELDS, "howpublished"))
    is_elsewhere = not venues and (bool(places) or is_web_page)
    has_venue = _claims_a_venue(entry, venues) and not _is_on_a_site(entry, venues, ids)
    year = re.search(r"(?<!\d)[12]\d{3}(?!\d)", entry.first("year", "date"))
    title = ": ".join(entry.values[name] for name in ("title", "subtitle") if name in entry.values)
    if kind == "inbook" and words(entry.first("chapter"))[1:] and not venues:
        title = entry.first("chapter")
    return Reference(
        kind=kind,
        title=_text(title) if words(title[:_LONGEST_TITLE]) else "",
        authors=read_authors(entry.first("author", "editor") if not venues else entry.first("author")),
        year=int(year[0]) if year else None,
        venues=venues,
        volume=_locator(entry, "volume", is_preprint),
        number=_locator(entry, "number", is_preprint),
        pages=_locator(entry, "pages", is_preprint),
        unread=entry.undefined,
        ids={str(ref): field for ref, field in ids.items()},
        bad_ids=dict(_bad_ids(entry, ids)),
        is_preprint=is_preprint,
        is_paper=is_preprint or (kind in _PAPERS and not is_elsewhere) or has_venue,
    )


def _places(entry: Entry) -> list[str]:
    places = [_text(entry.values[name]) for name in VENUE_FIELDS if name in entry.values]
    if places:
        return places
    # A @misc says where it appeared in free text.
    said = (_text(entry.values[name]) for name in ("howpublished", "note") if name in entry.values)
    return [text for text in said if _is_a_place(text, entry.block.kind)][:1]


def _is_on_a_site(entry: Entry, venues: tuple[str, ...], ids: dict[Id, str]) -> bool:
    """Zotero and citation generators export a web page as a @misc whose journal is the name of the site."""
    is_page = entry.block.kind in ("misc", "online") and bool(entry.first(*LINK_FIELDS))
    is_published = ids or entry.first("volume", "pages", "booktitle") or any(map(looks_like_a_venue, venues))
    return is_page and not is_published


def _points_to_arxiv(entry: Entry, places: list[str], ids: dict[Id, str]) -> bool:
    if any(re.search(ON_ARXIV, place) for place in (*places, entry.first("howpublished", "publisher"))):
        return True
    names_publication = entry.undefined or any(isinstance(ref, DoiRef) for ref in ids)
    if names_publication or re.search("thesis|book|coll|proc", entry.block.kind):
        return False
    return any(isinstance(ref, ArxivRef) for ref in ids)


def _claims_a_venue(entry: Entry, venues: tuple[str, ...]) -> bool:
    """Whatever the entry's type. The book that holds a chapter is none."""
    return bool(venues) and (
        bool(entry.first("journal", "journaltitle")) or any(map(looks_like_a_venue, venues))
    )


def _locator(entry: Entry, field: str, is_preprint: bool) -> str:
    """Exports put a preprint's id in these fields."""
    value = entry.first(field)
    return "" if is_preprint and re.search(rf"(?i)arxiv|{ARXIV_ID}", value.replace("abs/", " ")) else value


def _is_a_place(remark: str, kind: str) -> bool:
    """A book's or a report's note tells of some other version."""
    is_own = kind in ("misc", "online", "unpublished", *_PAPERS) and not re.search(
        _OF_ANOTHER_VERSION, remark
    )
    return is_own and len(remark) <= _LONGEST_PLACE and looks_like_a_venue(remark) and not is_informal(remark)


def is_informal(place: str) -> bool:
    return bool(re.search(ON_ARXIV, place) or re.search(_INFORMAL, place))


def _text(value: str) -> str:
    """Publishers' exports hold HTML."""
    return one_line(
        html.unescape(re.sub(r"</?(?:i|b|em|sub|sup|scp|tt)>|\\(?=&\w+;)", "", value[:_LONGEST_TITLE]))
    )


def _link(value: str) -> str:
    """Without the escapes that exports add."""
    value = re.sub(r"\\text(underscore|less|greater) ?", lambda sign: _SPELLED_SIGNS[sign[1]], value)
    return re.sub(r"\\url|\\ensuremath|[\\{}$\s]", "", html.unescape(value))


def _ids(entry: Entry) -> Iterator[tuple[Id, str]]:
    """Those that name one publication come first."""
    values = entry.values
    for field in (field for field in ("doi", *LINK_FIELDS) if field in values):
        text = _link(values[field])
        ref = _doi_in(text) if field == "doi" or "doi.org/" in text else None
        if ref and not re.search(UNREGISTERED, text):
            yield (ArxivRef(ref.id) if isinstance(ref, ArxivRef) else ref), field
    archive = entry.first("archiveprefix", "eprinttype").lower() or "arxiv"
    for field in (field for field in ARXIV_FIELDS if field in values):
        text = values[field][:_LONGEST_TITLE]
        is_bare = field.startswith("arxiv") or (field == "eprint" and "arxiv" in archive and "//" not in text)
        is_numbered = field in ("volume", "number") and re.search(ON_ARXIV, entry.first(*VENUE_FIELDS))
        # A note may well mention another paper.
        if field == "note" and not is_only_a_locator(text):
            continue
        if is_bare or is_numbered or re.search(ON_ARXIV, text):
            found = re.search(ARXIV_ID, re.sub(r"(?i)arxiv\.?|abs/", " ", untex(text)))
            ref = identifier_in(found[0]) if found else None
            if isinstance(ref, ArxivRef):
                yield ArxivRef(ref.id), field
                break
    hint = entry.key.removeprefix("DBLP:") if entry.key.startswith("DBLP:") else _link(entry.first("biburl"))
    ref = identifier_in(hint) if hint and not hint.startswith("journals/corr") else None
    if isinstance(ref, DblpRef):
        yield ref, "key"


def _doi_in(text: str) -> Id | None:
    """Also a short one, and one that was copied from a link."""
    found = re.search(r"10\.\d{4,9}/.+", unquote(text))
    return identifier_in(found[0] if found else text) if text else None


def is_only_a_locator(text: str) -> bool:
    """Such as "arXiv:1706.03762 [cs]", with no words of the user's."""
    rest = re.sub(rf"{ARXIV_ID}|\[[\w\s.,-]*\]", " ", re.sub(r"(?i)arxiv\.?|abs/", " ", text))
    return bool(re.search(ON_ARXIV, text)) and all(re.fullmatch(_LOCATOR_WORD, word) for word in words(rest))


def _bad_ids(entry: Entry, ids: dict[Id, str]) -> Iterator[tuple[str, str]]:
    doi = _link(entry.first("doi"))
    if re.search(r"(?<![\d.])10\.\d", doi) and not re.search(UNREGISTERED, doi) and "doi" not in ids.values():
        yield "doi", entry.values["doi"]
    if any(isinstance(ref, ArxivRef) for ref in ids):
        return
    for field in ("eprint", *VENUE_FIELDS):
        value = entry.first(field)
        is_arxivs = field == "eprint" and "arxiv" in entry.first("archiveprefix", "eprinttype").lower()
        lead = "^" if is_arxivs else "arxiv: ?"
        if re.search(rf"(?i){lead}\d{{4}}\.\w", value):
            yield field, value
