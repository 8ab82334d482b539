"""Semantic Scholar, for citing papers. Callers without a key are mostly refused, so it needs one."""

from urllib.parse import quote

from msgspec import Struct, field
from msgspec.structs import replace

from ..net.messages import Request, Response
from ..notes import Note
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import ArxivRef, DblpRef, DoiRef
from ..text import one_line
from .citing import cache_key, decoded, dois_of, first_id, is_key_refusal, kept_for_a_day
from .context import Context
from .protocol import BaseSource, Citer, CiterQuery, Citers, Profile

MOST_ROWS = 1000
"""What one request holds. The service cannot sort, so reading further would reorder pages already shown."""
_FIELDS = "title,year,publicationDate,venue,authors,externalIds,citationCount"
_INTERVAL = 1.1  # a key allows about one request a second


class _Author(Struct):
    name: str | None = None


class _Ids(Struct):
    arxiv: str | None = field(default=None, name="ArXiv")
    doi: str | None = field(default=None, name="DOI")
    dblp: str | None = field(default=None, name="DBLP")


class _Paper(Struct, rename="camel"):
    title: str | None = None
    year: int | None = None
    publication_date: str | None = None
    venue: str | None = None
    authors: list[_Author] | None = None
    external_ids: _Ids | None = None
    citation_count: int | None = None


class _Row(Struct, rename="camel"):
    citing_paper: _Paper


class _Page(Struct):
    data: list[_Row]
    next: int | None = None


class SemanticScholar(BaseSource):
    name = "semantic_scholar"
    profile = Profile(label="Semantic Scholar", role="registry", refs=(), searched="never")

    def __init__(self, context: Context) -> None:
        self._client = context.client
        self._cache = context.cache
        self._key = context.settings.semantic_scholar_key
        url = context.settings.semantic_scholar_host_url
        self._service = context.client.services.add(self.name, self.label, url, _INTERVAL)

    async def citers(self, paper: Paper, query: CiterQuery) -> Citers | None:
        if not self._key:
            return None
        ids = [f"ARXIV:{paper.arxiv_id}"] if paper.arxiv_id else []
        ids += [f"DOI:{doi}" for doi in dois_of(paper)]
        key = cache_key(self._service, ids)
        found, notes = await kept_for_a_day(self._cache, key, Citers, lambda: self._ask(ids))
        rows = [citer for citer in found.citers if query.allows_year(citer.record.year)]
        rows.sort(key=query.rank, reverse=True)
        return replace(found, citers=tuple(rows), total=len(rows), warnings=(*found.warnings, *notes))

    async def _ask(self, ids: list[str]) -> Citers:
        """One paper there covers a preprint and its publication, so the first id that it knows will do."""
        for name in ids:
            request = Request(
                url=f"{self._service.url}/graph/v1/paper/{quote(name, safe='/:')}/citations",
                params={"fields": _FIELDS, "limit": MOST_ROWS},
                accept="application/json",
                credentials={"x-api-key": self._key},
                expects=is_key_refusal,
            )
            page = await self._client.fetch(self._service, request, self._read)
            if not page:
                continue
            found = Citers(citers=tuple(self._citer(row.citing_paper) for row in page.data))
            if page.next is None:
                return found
            text = (
                f"{self.label} has more than {MOST_ROWS:,} citing papers; only its first {MOST_ROWS:,} count."
            )
            return replace(found, is_cut=True, warnings=(Note(text, "cut", self.label),))
        return Citers(lacks_paper=True)

    def _read(self, response: Response) -> _Page | None:
        if response.status == 404:
            return None
        return decoded(response, _Page, self.label, "semantic_scholar_key")

    def _citer(self, paper: _Paper) -> Citer:
        ids = paper.external_ids or _Ids()
        preprint = first_id(ArxivRef, [ids.arxiv, ids.doi])
        doi, listed = first_id(DoiRef, [ids.doi]), first_id(DblpRef, [ids.dblp])
        venue = one_line(paper.venue or "")
        if venue.lower() in ("arxiv", "arxiv.org"):
            venue = ""
        record = Record(
            source=self.name,
            title=one_line(paper.title or ""),
            authors=tuple(one_line(author.name) for author in paper.authors or () if author.name),
            year=paper.year,
            formal=bool(venue) and venue.lower() not in ("biorxiv", "medrxiv"),
            venue=venue,
            doi=doi.doi if doi else "",
            arxiv_id=preprint.id if preprint else "",
            dblp_key=listed.key if listed else "",
        )
        return Citer(record, paper.citation_count, paper.publication_date or "")
