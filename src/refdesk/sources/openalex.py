"""OpenAlex, for citing papers and for open copies. Its records are too polluted to cite from."""

import re
import time
from collections.abc import Mapping
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from ..cache import DAY
from ..errors import RateLimitedError
from ..matching.people import authors_agree
from ..matching.titles import same_title
from ..net.messages import Request, Response
from ..notes import Note
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import ARXIV_DOI_PREFIX, ArxivRef, DoiRef
from ..text import one_line, shorten
from .citing import cache_key, decoded, dois_of, first_id, is_key_refusal, kept_for_a_day
from .context import Context
from .markup import plain
from .protocol import BaseSource, Citer, CiterQuery, Citers, Profile

_LABEL = "OpenAlex"
_MOST_ROWS = 100  # in one answer
_LIST_INTERVAL = 0.2  # it allows 100 requests a second; the daily budget is the real limit
_FIELDS = "id,doi,title,type,publication_year,publication_date,authorships,locations,cited_by_count"
_ORDERS = {"cited": "-cited_by_count", "newest": "-publication_date"}
_FILTER_SYNTAX = r"[,|+!]"
_ENOUGH_SIGNS = 2  # of DOI, title and authors: each alone has been seen on the wrong work


class _Named(Struct):
    display_name: str | None = None
    type: str | None = None


class _Location(Struct):
    is_oa: bool | None = None
    pdf_url: str | None = None
    landing_page_url: str | None = None
    source: _Named | None = None
    raw_source_name: str | None = None

    @property
    def venue(self) -> str:
        source = self.source or _Named()
        return "" if source.type == "repository" else source.display_name or self.raw_source_name or ""


class _Authorship(Struct):
    author: _Named | None = None
    raw_author_name: str | None = None

    @property
    def name(self) -> str:
        """As printed, if that is known: the author that OpenAlex has matched may be a namesake."""
        printed = self.raw_author_name or ""
        matched = (self.author and self.author.display_name) or ""
        is_family_first = "," in printed
        return one_line(matched or printed) if is_family_first else one_line(printed or matched)


class _Work(Struct):
    id: str = ""
    doi: str | None = None
    title: str | None = None
    type: str | None = None
    publication_year: int | None = None
    publication_date: str | None = None
    cited_by_count: int | None = None
    authorships: list[_Authorship] | None = None
    best_oa_location: _Location | None = None
    locations: list[_Location] | None = None


class _Meta(Struct):
    count: int
    next_cursor: str | None = None


class _Page(Struct):
    meta: _Meta
    results: list[_Work]


class _Identity(Struct, frozen=True):
    works: tuple[str, ...]
    """OpenAlex's ids for the versions of one paper."""
    warnings: tuple[Note, ...]


class _Listing(Struct, frozen=True):
    """The start of a list. It grows and expires as one entry, so that all pages are cut from one order."""

    expires: float
    citers: tuple[Citer, ...] = ()
    total: int = 0
    cursor: str = "*"
    """Empty at the end of the list."""


class OpenAlex(BaseSource):
    name = "openalex"
    profile = Profile(label=_LABEL, role="registry", refs=(), searched="never")

    def __init__(self, context: Context) -> None:
        self._client = context.client
        self._cache = context.cache
        self._key = context.settings.openalex_key
        services, url = context.client.services, context.settings.openalex_url
        self._service = services.add(self.name, self.label, url, 1)
        # Lists are charged. A spent budget must hold up neither free look-ups, nor a key that is added then.
        budget = "keyed" if self._key else "keyless"
        self._lists = services.add(f"{self.name}-lists-{budget}", self.label, url, _LIST_INTERVAL)

    async def open_copies(self, doi: str) -> dict[str, bool]:
        places = [place for place in await self.locations(doi) if place.is_oa]
        files = {place.pdf_url: True for place in places if place.pdf_url}
        pages = [place.landing_page_url for place in places if place.landing_page_url]
        return files | {page: page in files for page in pages}

    async def locations(self, doi: str) -> list[_Location]:
        """The best first. None for a DOI that OpenAlex does not know."""
        work = await self._work(doi)
        return [place for place in (work.best_oa_location, *(work.locations or ())) if place]

    async def citers(self, paper: Paper, query: CiterQuery) -> Citers:
        key = cache_key(self._lists, paper.arxiv_id, dois_of(paper) or paper.id)
        identity, stale = await kept_for_a_day(self._cache, key, _Identity, lambda: self._identify(paper))
        if not identity.works:
            return Citers(lacks_paper=True, warnings=(*identity.warnings, *stale))
        filters = ["cites:" + "|".join(identity.works)]
        if query.first_year:
            filters.append(f"from_publication_date:{query.first_year:04}-01-01")
        if query.last_year is not None:
            filters.append(f"to_publication_date:{query.last_year:04}-12-31")
        params = {"filter": ",".join(filters), "sort": _ORDERS[query.sort]}
        key = cache_key(self._lists, params)
        listing, stale_list = await kept_for_a_day(
            self._cache, key, _Listing, lambda: self._extended(_Listing(time.time() + DAY), params)
        )
        while listing.cursor and len(listing.citers) < query.depth:
            listing = await self._extended(listing, params)
            self._cache.put(key, listing, listing.expires - time.time())
        warnings = (*identity.warnings, *(stale_list or stale))
        return Citers(
            citers=listing.citers, total=listing.total, has_more=bool(listing.cursor), warnings=warnings
        )

    async def _identify(self, paper: Paper) -> _Identity:
        """A preprint and its publication are often two works, which split the citing papers."""
        dois = dois_of(paper)
        if paper.arxiv_id:
            dois.append(ARXIV_DOI_PREFIX + paper.arxiv_id.lower())
        works = await self._having("doi", dois)
        works += [await self._work(doi) for doi in dois if re.search(_FILTER_SYNTAX, doi)]
        # Only a work's main DOI finds it.
        own = [_record(work) for work in works if _is_version(work, paper)]
        pages = []
        if not dois_of(paper):
            pages += [link for record in paper.records if record.formal for link in record.links]
        if paper.arxiv_id and not any(record.arxiv_id == paper.arxiv_id for record in own):
            pages += [f"{scheme}://arxiv.org/abs/{paper.arxiv_id}" for scheme in ("http", "https")]
        works += await self._having("locations.landing_page_url", pages)
        by_id = {work.id.rpartition("/")[2]: work for work in works if work.id}
        accepted = sorted(name for name, work in by_id.items() if _is_version(work, paper))
        warnings = (
            Note(
                f"{_LABEL} files this paper under another work ({shorten(name, 20)}), "
                "whose citing papers are left out.",
                service=_LABEL,
            )
            for name in by_id
            if name not in accepted
        )
        return _Identity(tuple(accepted), tuple(warnings))

    async def _having(self, field: str, values: list[str]) -> list[_Work]:
        usable = [value for value in values if not re.search(_FILTER_SYNTAX, value)]
        return (await self._page({"filter": f"{field}:{'|'.join(usable)}"})).results if usable else []

    async def _extended(self, listing: _Listing, params: Mapping[str, str]) -> _Listing:
        """By cursor, as numbered pages may order ties differently each time."""
        page = await self._page({**params, "cursor": listing.cursor})
        rows = (
            Citer(_record(work), work.cited_by_count, work.publication_date or "") for work in page.results
        )
        citers = (*listing.citers, *rows)
        goes_on = page.results and len(citers) < page.meta.count
        cursor = page.meta.next_cursor if goes_on else ""
        return replace(listing, citers=citers, total=page.meta.count, cursor=cursor or "")

    async def _page(self, params: Mapping[str, str]) -> _Page:
        request = self._request("/works", {**params, "select": _FIELDS, "per_page": _MOST_ROWS})
        try:
            return await self._client.fetch(self._lists, request, _read_page)
        except RateLimitedError as problem:
            advice = "" if self._key else "; a free key (setting openalex_key) gives ten times as much"
            raise problem.reworded(f"{problem.text} Its daily budget may be spent{advice}.") from None

    async def _work(self, doi: str) -> _Work:
        # This spelling of a look-up is the one that OpenAlex does not charge for.
        request = self._request(f"/works/doi:{quote(doi.lower())}", None)
        return await self._client.fetch(self._service, request, _read_work, patient=False)

    def _request(self, path: str, params: Mapping[str, str | int] | None) -> Request:
        request = Request(url=self._service.url + path, params=params, accept="application/json")
        if not self._key:
            return request
        return replace(request, credentials={"Authorization": f"Bearer {self._key}"}, expects=is_key_refusal)


def _read_work(response: Response) -> _Work:
    return _Work() if response.status == 404 else decoded(response, _Work, _LABEL, "openalex_key")


def _read_page(response: Response) -> _Page:
    return decoded(response, _Page, _LABEL, "openalex_key")


def _record(work: _Work) -> Record:
    places = work.locations or []
    preprint = first_id(ArxivRef, [work.doi, *(place.landing_page_url for place in places)])
    is_preprint = work.type == "preprint"
    # Reposts of famous preprints have lent them their DOIs.
    doi = None if preprint and is_preprint else first_id(DoiRef, [work.doi])
    venue = next((place.venue for place in places if place.venue), "")
    return Record(
        source=OpenAlex.name,
        title=plain(work.title or ""),
        authors=tuple(authorship.name for authorship in work.authorships or () if authorship.name),
        year=work.publication_year,
        formal=not is_preprint and bool(doi or venue),
        venue="" if is_preprint else plain(venue),
        doi=doi.doi if doi else "",
        arxiv_id=preprint.id if preprint else "",
    )


def _is_version(work: _Work, paper: Paper) -> bool:
    """Whether a work that carries one of the paper's ids or links really is that paper."""
    theirs = _record(work)
    titles = (title for record in paper.records for title in (record.title, *record.other_titles))
    signs = (
        first_id(DoiRef, [work.doi]) in paper.refs or first_id(ArxivRef, [work.doi]) in paper.refs,
        any(same_title(title, theirs.title) for title in titles),
        any(authors_agree(record.authors, theirs.authors) for record in paper.records),
    )
    return sum(signs) >= _ENOUGH_SIGNS
