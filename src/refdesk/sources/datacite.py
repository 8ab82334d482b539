"""DataCite: its own DOIs, and its copy of arXiv's metadata for when arXiv will not answer."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from ..cache import DAY, WEEK
from ..net.messages import Request, Response
from ..papers.categories import is_one_category
from ..papers.links import link_to_doi
from ..papers.query import Direct, Query
from ..papers.record import Record
from ..papers.refs import ARXIV_DOI_PREFIX, ArxivRef, DoiRef, TitleRef, claimed_dois, identifier_in
from ..papers.words import words
from ..text import one_line
from .batching import Ask, BatchingSource
from .context import Context
from .markup import plain
from .protocol import Answer, Profile

MOST_DOIS = 100
MOST_TITLES = 20
TITLE_ROWS = 5 * MOST_TITLES  # a title is also a phrase in other titles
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
        from .datacite_search import fits, titles_query

        if isinstance(asks[0], Query):
            return [asks[0]]
        if isinstance(asks[0], TitleRef):
            titles = [ask for ask in asks if isinstance(ask, TitleRef)][:MOST_TITLES]
            while len(titles) > 1 and not fits(titles_query(titles)):
                titles.pop()
            return titles
        return [ask for ask in asks if _doi_of(ask)][:MOST_DOIS]

    def _compose(self, batch: Sequence[Ask]) -> Request:
        from .datacite_search import search_params, titles_query

        first = batch[0]
        params: dict[str, str | int] = {"client-id": "arxiv.content", "sort": "relevance"}
        if isinstance(first, Query):
            params |= search_params(first)
        elif isinstance(first, TitleRef):
            params |= {"query": titles_query(batch), "page[size]": TITLE_ROWS}
        else:
            params = {"ids": ",".join(dict.fromkeys(map(_doi_of, batch))), "page[size]": len(batch)}
        return Request(
            url=self.service.url + "/dois",
            params=params | {"fields[dois]": _FIELDS, "publisher": "false"},
            accept="application/json",
        )

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        from .datacite_search import sifted
        from .terms import share_out

        page = msgspec.json.decode(response.body, type=_Page)
        records = {item.attributes.doi.lower(): _record(item.attributes) for item in page.data}
        total = int(page.meta.get("total", len(records)))
        if isinstance(batch[0], Query):
            return {batch[0]: sifted(batch[0], list(records.values()), total)}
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
    return replace(
        common,
        title=plain(": ".join([common.title, *subtitles[:1]])),
        family_names=tuple(family for _, family in names),
        doi=attributes.doi,
        links=(link_to_doi(attributes.doi),),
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
    return replace(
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
