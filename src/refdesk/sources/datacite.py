"""DataCite: its own DOIs, and its copy of arXiv's metadata for when arXiv will not answer."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any
from urllib.parse import quote_plus

import msgspec
from msgspec.structs import replace

from ..cache import DAY, WEEK
from ..matching.filters import has_author, has_category
from ..net.messages import Request, Response
from ..papers.intent import FreeQuery, intent_of, plain_queries
from ..papers.query import Query
from ..papers.record import Record
from ..papers.refs import ARXIV_DOI_PREFIX, ArxivRef, DoiRef, TitleRef, identifier_in
from ..papers.words import words
from ..text import one_line
from .arxiv.api import Direct, claimed_dois, is_one_category, share_out
from .batching import Ask, BatchingSource
from .context import Context
from .markup import plain
from .protocol import Answer, Profile
from .terms import MOST_WORDS, datacite_names, hits_to_read, search_terms, title_phrases

MOST_DOIS = 100
MOST_TITLES = 20
TITLE_ROWS = 5 * MOST_TITLES  # a title is also a phrase in other titles
MOST_QUERY_BYTES = 7000
"""Web servers commonly refuse a request line of over 8 KB."""
LARGEST_PAGE = 1000
SIFTED = 500
"""How many hits are read for a search with a filter or a date order, which DataCite applies only roughly."""
MOST_YEARS = 10
"""The `published` parameter lists no more."""
FIRST_YEAR = 1991
RECENT_DAYS = 31
"""So few days' papers are likelier to be among the newest hits than among the best of their year."""
_ORDERS = {"relevance": "relevance", "newest": "-created", "oldest": "name"}
"""DataCite cannot sort by the day of posting. New DOIs are registered in that order, and ids count up."""
_FIELDS = (
    "doi,titles,creators,publicationYear,publisher,container,types,version,dates,subjects,descriptions,"
    "relatedIdentifiers"
)
_KINDS = {
    "ConferencePaper": "inproceedings",
    "JournalArticle": "article",
    "Book": "book",
    "BookChapter": "incollection",
}
_Objects = list[dict[str, Any]]


class _Attributes(msgspec.Struct, rename="camel"):
    doi: str
    titles: _Objects | None = None
    creators: _Objects | None = None
    publication_year: int | str | None = None
    publisher: str | dict[str, Any] | None = None
    container: dict[str, Any] | None = None
    types: dict[str, Any] | None = None
    version: str | int | float | None = None
    dates: _Objects | None = None
    subjects: _Objects | None = None
    descriptions: _Objects | None = None
    related_identifiers: _Objects | None = None


class _Item(msgspec.Struct):
    attributes: _Attributes


class _Page(msgspec.Struct):
    data: list[_Item]
    meta: dict[str, Any] = {}


class DataCite(BatchingSource):
    name = "datacite"
    profile = Profile(
        label="DataCite",
        role="registry",
        refs=(DoiRef,),
        filters=("category",),
        searched="on request",
        authority=2,
    )

    def __init__(self, context: Context) -> None:
        # It allows 500 requests in five minutes, and we leave a margin.
        service = context.client.services.add(self.name, self.label, context.settings.datacite_url, 0.7)
        super().__init__(context, service)

    def can_answer(self, ask: Ask) -> bool:
        if isinstance(ask, Query):
            has_subject = words(ask.text) or ask.author_words or is_one_category(ask.category)
            return bool(has_subject) and not isinstance(ask, Direct)
        if isinstance(ask, TitleRef):
            return bool(words(ask.text))
        if isinstance(ask, DoiRef):
            return "," not in ask.doi and not ask.is_short
        return isinstance(ask, ArxivRef)

    def _pick(self, asks: Sequence[Ask]) -> Sequence[Ask]:
        if isinstance(asks[0], Query):
            return [asks[0]]
        if isinstance(asks[0], TitleRef):
            titles = [ask for ask in asks if isinstance(ask, TitleRef)][:MOST_TITLES]
            while len(titles) > 1 and not _fits(_titles_query(titles)):
                titles.pop()
            return titles
        return [ask for ask in asks if _doi_of(ask)][:MOST_DOIS]

    def _compose(self, batch: Sequence[Ask]) -> Request:
        first = batch[0]
        params: dict[str, str | int] = {"client-id": "arxiv.content", "sort": "relevance"}
        if isinstance(first, Query):
            params |= _search_params(first)
        elif isinstance(first, TitleRef):
            params |= {"query": _titles_query(batch), "page[size]": TITLE_ROWS}
        else:
            params = {"ids": ",".join(dict.fromkeys(map(_doi_of, batch))), "page[size]": len(batch)}
        return Request(
            url=self.service.url + "/dois",
            params=params | {"fields[dois]": _FIELDS, "publisher": "false"},
            accept="application/json",
        )

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        page = msgspec.json.decode(response.body, type=_Page)
        records = {item.attributes.doi.lower(): _record(item.attributes) for item in page.data}
        total = int(page.meta.get("total", len(records)))
        if isinstance(batch[0], Query):
            return {batch[0]: _sifted(batch[0], list(records.values()), total)}
        if isinstance(batch[0], TitleRef):
            return share_out(batch, list(records.values()), complete=total <= len(records))
        answers = {}
        for ask in batch:
            record = records.get(_doi_of(ask))
            # DataCite describes the latest version only.
            if record and isinstance(ask, ArxivRef) and ask.version not in (None, record.version):
                record = None
            answers[ask] = Answer((record,) if record else ())
        return answers

    def _lifetime(self, ask: Ask, answer: Answer) -> float:
        return WEEK if answer.records and isinstance(ask, DoiRef) else DAY


def _fits(expression: str) -> bool:
    return len(quote_plus(expression)) <= MOST_QUERY_BYTES


def _any_of(spellings: Sequence[str]) -> str:
    return "(" + " OR ".join(f'"{spelling}"' for spelling in spellings) + ")"


def _titles_query(batch: Sequence[Ask]) -> str:
    phrases = [phrase for ask in batch if isinstance(ask, TitleRef) for phrase in title_phrases(ask)]
    return "titles.title:" + _any_of(phrases)


def _word_clauses(query: Query) -> list[str]:
    if not isinstance(query, FreeQuery):
        return [_any_of(spellings) for spellings in search_terms(query.text)]
    if query.also:
        return [f"({' OR '.join(clause for each in query.phrasings for clause in _word_clauses(each))})"]
    intent = intent_of(query)
    if intent.is_wide:
        either = _word_clauses(Query(text=re.sub("[-/]", " ", intent.topic)))
        if len(either) > 1 and len(words(query.text)) <= MOST_WORDS:  # lifts a paper of that very title
            either.append(_titles_query([TitleRef(query.text)]))
    else:
        either = [f"({' AND '.join(_word_clauses(Query(text=text)))})" for text in intent.alternatives]
    return [f"({' OR '.join(either)})"]


def _search_params(query: Query) -> dict[str, str | int]:
    if isinstance(query, FreeQuery) and not query.also and intent_of(query).is_citation:
        query = replace(plain_queries(query)[0], limit=hits_to_read(query))
    clauses = _word_clauses(query)
    for spellings in datacite_names(query):
        clause = "creators.name:" + _any_of(spellings)
        if not clauses or _fits(" AND ".join([*clauses, clause])):  # the whole name is checked afterwards
            clauses.append(clause)
    size = max(hits_to_read(query), SIFTED) if _needs_sifting(query) else hits_to_read(query)
    params: dict[str, str | int] = {
        "query": " AND ".join(clauses) or f'subjects.subject:"{query.category}"',
        "sort": _ORDERS[query.sort],
        "page[size]": min(size, LARGEST_PAGE),
    }
    first_year = query.first_year or FIRST_YEAR
    if query.since:
        first_year = max(first_year, query.since.year)
        if (date.today() - query.since).days <= RECENT_DAYS:
            params["sort"] = _ORDERS["newest"]
    years = range(first_year, (query.last_year or date.today().year) + 1)
    if 0 < len(years) <= MOST_YEARS:
        params["published"] = ",".join(map(str, years))
    return params


def _needs_sifting(query: Query) -> bool:
    is_dated = query.first_year or query.last_year or query.since or query.direction
    return bool(query.author or query.category or is_dated)


def _sifted(query: Query, hits: list[Record], total: int) -> Answer:
    if not _needs_sifting(query):
        return Answer(tuple(hits), total)
    kept = [r for r in hits if query.allows_year(r.year) and has_category(r, query) and has_author(r, query)]
    kept = [record for record in kept if query.allows_date(record.submitted)]
    if query.direction:
        kept.sort(key=lambda record: (record.year or 0, record.submitted), reverse=query.sort == "newest")
    warnings = []
    if total > len(hits):
        warnings.append(f"Only {len(hits):,} of DataCite's {total:,} hits were filtered and sorted.")
    return Answer(tuple(kept[: hits_to_read(query)]), len(kept), tuple(warnings))


def _doi_of(ask: Ask) -> str:
    if isinstance(ask, ArxivRef):
        return ARXIV_DOI_PREFIX + ask.id
    return ask.doi if isinstance(ask, DoiRef) else ""


def _values(objects: _Objects | None, field: str, **wanted: str | None) -> list[str]:
    matching = (
        item for item in objects or () if all(item.get(name) == value for name, value in wanted.items())
    )
    return [one_line(str(item[field])) for item in matching if item.get(field)]


def _name(creator: dict[str, Any]) -> tuple[str, str]:
    """The name with given names first, and the family name."""
    whole = plain(str(creator.get("name") or ""))
    if creator.get("nameType") == "Organizational":
        return whole, whole
    family, _, given = whole.partition(", ")
    family, given = str(creator.get("familyName") or family), str(creator.get("givenName") or given)
    return plain(f"{given} {family}"), plain(family)


def _publisher(attributes: _Attributes) -> str:
    """A name, or an object with one: DataCite's default from September 2027."""
    publisher = attributes.publisher
    name = publisher.get("name") if isinstance(publisher, dict) else publisher
    return plain(str(name or ""))


def _record(attributes: _Attributes) -> Record:
    titles = _values(attributes.titles, "title", titleType=None) or _values(attributes.titles, "title")
    names = [_name(creator) for creator in attributes.creators or ()]
    year = str(attributes.publication_year)
    common = Record(
        source="datacite",
        title=titles[0] if titles else "",
        authors=tuple(name for name, _ in names),
        year=int(year) if year.isdecimal() else None,
        abstract=" ".join(_values(attributes.descriptions, "description", descriptionType="Abstract")),
    )
    ref = identifier_in(attributes.doi)
    if isinstance(ref, ArxivRef):
        return _as_preprint(common, ref, attributes)
    container, general = attributes.container or {}, (attributes.types or {}).get("resourceTypeGeneral", "")
    kind, venue = _KINDS.get(general, "misc"), plain(str(container.get("title") or ""))
    subtitles = _values(attributes.titles, "title", titleType="Subtitle")
    return msgspec.structs.replace(
        common,
        title=plain(": ".join([common.title, *subtitles[:1]])),
        family_names=tuple(family for _, family in names),
        doi=attributes.doi,
        links=(f"https://doi.org/{attributes.doi}",),
        formal=general != "Preprint",
        kind=kind if venue or kind == "book" else "misc",
        venue=venue or _publisher(attributes),
        journal=venue if kind == "article" else "",
        booktitle=venue if kind in ("inproceedings", "incollection") else "",
        volume=str(container.get("volume") or ""),
        number=str(container.get("issue") or ""),
        pages="-".join(str(container[end]) for end in ("firstPage", "lastPage") if container.get(end)),
        publisher=_publisher(attributes),
    )


def _as_preprint(common: Record, ref: ArxivRef, attributes: _Attributes) -> Record:
    dates = sorted(_values(attributes.dates, "date", dateType="Submitted")) or [""]
    subjects = " ".join(_values(attributes.subjects, "subject", subjectScheme="arXiv"))
    version = str(attributes.version)
    return msgspec.structs.replace(
        common,
        arxiv_id=ref.id,
        version=int(version) if version.isdecimal() else None,
        submitted=dates[0],
        updated=dates[-1],
        categories=tuple(re.findall(r"\(([a-z-]+(?:\.[A-Za-z-]+)?)\)", subjects)),
        comment=" ".join(_values(attributes.descriptions, "description", descriptionType="Other")),
        claimed_dois=claimed_dois(
            " ".join(_values(attributes.related_identifiers, "relatedIdentifier", relationType="IsVersionOf"))
        ),
    )
