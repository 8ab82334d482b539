"""Crossref: DOIs outside dblp, journal versions outside computer science, and retractions."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from ..cache import DAY, WEEK
from ..matching.titles import content_words
from ..net.messages import Request, Response
from ..papers.links import link_to_doi
from ..papers.people import SUFFIXES, parse_name
from ..papers.query import Query
from ..papers.record import Record
from ..papers.refs import DoiRef, TitleRef
from ..papers.words import words
from .batching import Ask, BatchingSource
from .context import Context
from .markup import inline_markup, plain, with_tex
from .protocol import Answer, Profile

MOST_DOIS = 70
SEARCH_ROWS = 200
TITLE_ROWS = 20  # reviews and reposts of a paper may rank above it
_SELECT = (
    "DOI,title,subtitle,author,editor,type,issued,container-title,volume,issue,page,article-number,"
    "publisher,updated-by,published-print,original-title"
)
"""For searches. DOIs are asked for whole, since `select` refuses `institution`, a preprint's server."""
_SERVERS = (
    "bioRxiv", "medRxiv", "ChemRxiv", "TechRxiv", "EarthArXiv", "engrXiv", "EcoEvoRxiv", "PsyArXiv",
    "SocArXiv", "SSRN", "Research Square", "Preprints.org", "Authorea", "ESS Open Archive", "EGUsphere",
)  # fmt: skip
_KINDS = {
    "journal-article": "article",
    "proceedings-article": "inproceedings",
    "book-chapter": "incollection",
    "reference-entry": "incollection",
    "proceedings": "proceedings",
    "dissertation": "phdthesis",
} | dict.fromkeys(("book", "monograph", "edited-book", "reference-book"), "book")
_ORDINALS = {"2nd": "II", "3rd": "III", "4th": "IV"}
_NO_SEARCH_HITS = ("posted-content", "component", "peer-review")
"""Reposted copies of famous papers, and the supplements and reviews that repeat a paper's title."""
_RETRACTED = r"(?:retracted|withdrawn)(?: (?:article|chapter|paper|manuscript|publication|book))?"
_LABEL = (
    rf"(?:(?:(?:this )?(?:article|chapter|paper|manuscript) (?:has been |is |was )?)?{_RETRACTED}"
    r"|retraction(?: note| notice| statement)?(?: to| for)?|(?:notice|statement) of (?:retraction|withdrawal)"
    r"|withdrawal notice(?: to| for)?|(?:editorial|authors?'?) retraction)"
)
_RETRACTION_LABEL = "|".join(
    (
        rf"^(?:(?i:{_LABEL})(?: ?[:—]|\.? [-–]) ?)+",
        rf"^[\[(](?i:{_LABEL})[\])][ :]*",
        r"^(?:RETRACTED|WITHDRAWN)(?: ARTICLE| CHAPTER)?\.? (?=.*[a-z])",
        r"^(?i:notice of retraction) (?=[A-Z])",
        r"^(?i:retraction(?: note| notice)? (?:of|to|for)):? (?=[“\"‘])",
        r"^(?:(?i:retraction of)|REMOVED): ?|^(?i:retraction|retracted)\. ",
        rf" ?[\[(](?i:{_LABEL})(?:[.:] [^\])]*)?[\])]\.?$",
        r" ?[-–—:] ?(?:RETRACTED|RETRACTION|WITHDRAWN)$",
    )
)
"""A label is set off from the title, unlike the first word of "Retraction of the eyelid"."""


class _Person(msgspec.Struct):
    given: str = ""
    family: str = ""
    name: str = ""
    suffix: str = ""


class _Work(msgspec.Struct, rename="kebab"):
    doi: str = msgspec.field(name="DOI")
    type: str = ""
    title: list[str] = []
    original_title: list[str] = []
    subtitle: list[str] = []
    author: list[_Person] = []
    editor: list[_Person] = []
    issued: dict[str, Any] = {}
    """The earlier of going online and being printed."""
    published_print: dict[str, Any] = {}
    container_title: list[str] = []
    volume: str = ""
    issue: str = ""
    page: str = ""
    article_number: str = ""
    publisher: str | None = None
    updated_by: list[dict[str, Any]] = []
    relation: dict[str, Any] = {}
    institution: list[dict[str, Any]] | dict[str, Any] = []
    group_title: str = ""
    """A preprint's subject, or its server where one publisher runs several."""
    resource: dict[str, Any] = {}


class _Works(msgspec.Struct, rename="kebab"):
    items: list[_Work]
    total_results: int = 0


class _ListReply(msgspec.Struct):
    message: _Works


class _SingleReply(msgspec.Struct):
    message: _Work


class Crossref(BatchingSource):
    name = "crossref"
    profile = Profile(
        label="Crossref",
        role="publisher",
        refs=(DoiRef, TitleRef),
        filters=(),
        searched="on request",
        authority=2,
    )

    def __init__(self, context: Context) -> None:
        # It allows one list a second, and we leave a margin.
        service = context.client.services.add(self.name, self.label, context.settings.crossref_url, 1.1)
        super().__init__(context, service)

    def can_answer(self, ask: Ask) -> bool:
        if isinstance(ask, Query):
            return bool(words(ask.text) or ask.author) and ask.sort == "relevance"
        return isinstance(ask, DoiRef | TitleRef)

    def _pick(self, asks: Sequence[Ask]) -> Sequence[Ask]:
        if not _fits_a_filter(asks[0]):
            return [asks[0]]
        return [ask for ask in asks if _fits_a_filter(ask)][:MOST_DOIS]

    def _compose(self, batch: Sequence[Ask]) -> Request:
        first, url = batch[0], self.service.url + "/works"
        params: dict[str, str | int] = {"select": _SELECT}
        if isinstance(first, Query):
            starts = (str(first.first_year or ""), str(first.since or ""))
            dates = (("from", max(starts)), ("until", first.last_year))
            wanted = {
                "query.bibliographic": " ".join(words(first.text)),
                "query.author": " ".join(words(first.author)),
                "filter": ",".join(f"{end}-pub-date:{day}" for end, day in dates if day),
            }
            params |= {name: value for name, value in wanted.items() if value} | {"rows": SEARCH_ROWS}
        elif isinstance(first, TitleRef):
            cited = " ".join((first.text, *first.authors[:2]))
            params |= {"query.bibliographic": " ".join(words(cited)), "rows": TITLE_ROWS}
        elif isinstance(first, DoiRef) and not _fits_a_filter(first):
            url, params = f"{url}/{quote(first.doi)}", {}
        else:
            params = {"filter": ",".join(map(str, batch)), "rows": 2 * len(batch)}
        return Request(url=url, params=params, accept="application/json")

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        first = batch[0]
        if isinstance(first, DoiRef) and not _fits_a_filter(first):
            if response.status == 404 and response.body.startswith(b"Resource not found"):
                return {first: Answer()}
            return {first: Answer((_record(msgspec.json.decode(response.body, type=_SingleReply).message),))}
        listed = msgspec.json.decode(response.body, type=_ListReply).message
        works = listed.items
        if isinstance(first, DoiRef):
            found = {DoiRef(work.doi.lower()): (_record(work),) for work in works}
            return {ask: Answer(found.get(ask, ())) for ask in batch if isinstance(ask, DoiRef)}
        records = [_record(work) for work in works if work.type not in _NO_SEARCH_HITS and work.title]
        if isinstance(first, Query):  # Crossref answers any words with hits
            needed = set(content_words(first.text))
            records = [r for r in records if needed <= set(words(" ".join((r.title, *r.authors))))]
        answers: dict[Ask, Answer] = {DoiRef(record.doi.lower()): Answer((record,)) for record in records}
        is_cut = isinstance(first, Query) and listed.total_results > len(works)
        warning = f"Only Crossref's first {len(works)} hits were checked for having all the words."
        return answers | {first: Answer(tuple(records), len(records), (warning,) if is_cut else ())}

    def _lifetime(self, ask: Ask, answer: Answer) -> float:
        """A record also says whether the work was retracted, which can change."""
        return WEEK if answer.records and not isinstance(ask, Query) else DAY


def _fits_a_filter(ask: Ask) -> bool:
    """Filters are separated by commas."""
    return isinstance(ask, DoiRef) and "," not in ask.doi


def _names(people: list[_Person]) -> tuple[str, ...]:
    return tuple(
        plain(person.name or f"{person.given} {person.family} {_suffix(person)}") for person in people
    )


def _suffix(person: _Person) -> str:
    """Publishers also put degrees there, or repeat what ends the family name."""
    suffix = _ORDINALS.get(person.suffix, person.suffix.strip(", "))
    is_new = set(words(suffix)).isdisjoint(words(f"{person.given} {person.family}"))
    if not (person.given and is_new and suffix.rstrip(".").lower() in SUFFIXES):
        return ""
    return suffix.upper() if suffix[0] in "iI" else suffix.capitalize()


def _family_name(person: _Person) -> str:
    """Publishers also split "The ATLAS Collaboration" into a given and a family name."""
    (whole,) = _names([person])
    is_organisation = person.name or not person.family or parse_name(whole).is_organisation
    return whole if is_organisation else plain(person.family)


def _retraction(work: _Work) -> str:
    for update in work.updated_by:
        if update.get("type") in ("retraction", "withdrawal", "removal"):
            return f"Retracted, according to Crossref; the notice is doi:{update.get('DOI', work.doi)}."
    is_labelled = any(re.search(_RETRACTION_LABEL, plain(title)) for title in work.title)
    return "Retracted, according to its title at Crossref." if is_labelled else ""


def _unlabelled(title: str) -> str:
    """Still with its tags, unless the label is among them."""
    for form in (title.strip(), plain(title)):
        rest = re.sub(_RETRACTION_LABEL, "", form)
        if rest and rest != form:
            return re.sub(r'^[“"‘]([^“”"]*)[”"’](?: ?[\[(].*)?$', r"\1", rest)
    return title


def _titles(work: _Work) -> list[str]:
    """With their tags. The first is the one to cite, and has the subtitle."""
    titles = [_unlabelled(title) for title in (*work.title, *work.original_title) if plain(title)] or [""]
    subtitle = next(filter(plain, work.subtitle), "")
    if plain(subtitle).lower() not in plain(titles[0]).lower():
        separator = " " if plain(titles[0]).endswith(("?", "!", ":")) else ": "
        titles[0] = separator.join(filter(None, (titles[0].strip(), subtitle)))
    return titles


def _server(work: _Work) -> str:
    """Where a preprint was posted. Several servers deposit no `institution`, and show only in the link."""
    institutions = work.institution if isinstance(work.institution, list) else [work.institution]
    page = str(work.resource.get("primary", {}).get("URL", ""))
    host = page.partition("//")[2].partition("/")[0]
    known = [
        server
        for server in _SERVERS
        if server == work.group_title or f".{server.lower().replace(' ', '')}." in f".{host}."
    ]
    hosted = work.group_title if work.publisher == "Center for Open Science" else ""
    names = (*known, *(place.get("name") for place in institutions), hosted, work.publisher)
    return plain(next(filter(None, names), ""))


def _published_as(work: _Work) -> tuple[str, ...]:
    related = work.relation.get("is-preprint-of", [])
    dois = (re.search(r"10\.\d+/\S+", str(other.get("id"))) for other in related)
    return tuple(dict.fromkeys(doi[0].lower() for doi in dois if doi))


def _year(date: dict[str, Any]) -> int | None:
    year = str(((date.get("date-parts") or [[]])[0] or [""])[0])
    return int(year) if year.isdecimal() else None


def _month_or_day(date: dict[str, Any]) -> str:
    parts = (date.get("date-parts") or [[]])[0] or []
    is_known = len(parts) > 1 and all(isinstance(part, int) for part in parts)
    return "-".join(f"{part:02}" for part in parts) if is_known else ""


def _record(work: _Work) -> Record:
    title, *other_titles = _titles(work)
    spellings = (*map(plain, other_titles), with_tex(title))
    is_posted = work.type == "posted-content"
    kind = _KINDS.get(work.type, "misc")
    containers = [plain(name) for name in work.container_title] or [""]
    issued = _year(work.issued)
    year = _year(work.published_print) or issued
    return Record(
        source="crossref",
        title=plain(title),
        title_markup=inline_markup(title),
        other_titles=tuple(other for other in dict.fromkeys(spellings) if other != plain(title)),
        authors=_names(work.author),
        family_names=tuple(map(_family_name, work.author)),
        editors=_names(work.editor) if kind != "article" else (),
        year=year,
        online_year=issued if issued != year else None,
        issued=_month_or_day(work.issued),
        formal=not is_posted,
        kind=kind,
        venue=_server(work) if is_posted else containers[-1],
        journal=containers[0] if kind == "article" else "",
        booktitle=containers[-1] if kind in ("inproceedings", "incollection") else "",
        series=containers[0] if kind != "article" and (len(containers) > 1 or kind == "book") else "",
        volume=work.volume,
        number=work.issue,
        pages=work.page or work.article_number,
        publisher=plain(work.publisher or "") if kind != "article" else "",
        doi=work.doi,
        links=(link_to_doi(work.doi),),
        claimed_dois=_published_as(work) if is_posted else (),
        retraction=_retraction(work),
    )
