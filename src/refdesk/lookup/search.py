"""One search over several sources, with one record a paper."""

import asyncio
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..errors import InvalidInputError, NotFoundError, ServiceError
from ..papers.filters import passing
from ..papers.folding import words
from ..papers.matching import group_works, names, same_work
from ..papers.merging import merge
from ..papers.paper import Paper
from ..papers.query import Query
from ..papers.ranking import STEP, Hit, rank
from ..papers.record import Record
from ..papers.refs import Ref, TitleRef, parse_ref
from ..sources.protocol import Answer, Source
from .batch import distinct_warnings
from .resolver import Resolver

MOST_RESULTS = 100
DEEPEST = 1000
DBLP_RECORDS_PER_PAPER = 2
"""A publication and its CoRR mirror are two records."""


class SearchResult(Struct, frozen=True):
    papers: list[Paper]
    total: int
    """How many papers match. Exact if `total_is_exact`; otherwise the largest count that a source gave."""
    truncated: bool
    """There are more after this page."""
    total_is_exact: bool = True
    offset: int = 0
    missing_sources: list[str] = []
    """Those that could not be asked."""
    warnings: list[str] = []

    def to_json(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "totalIsExact": self.total_is_exact,
            "truncated": self.truncated,
            "offset": self.offset,
            "papers": [paper.to_json() for paper in self.papers],
            "missingSources": self.missing_sources,
            "warnings": self.warnings,
        }


async def _search_by_id(resolver: Resolver, ref: Ref) -> SearchResult:
    try:
        paper = await resolver.resolve(ref)
    except NotFoundError as absence:
        return SearchResult([], 0, truncated=False, warnings=[absence.message])
    return SearchResult([paper], 1, truncated=False, warnings=list(paper.warnings))


async def search(
    resolver: Resolver, query: Query, sources: Sequence[Source], limit: int, offset: int
) -> SearchResult:
    """Raises `ServiceError` only if nothing was found and a source could not be asked."""
    if type(limit) is not int or not 1 <= limit <= MOST_RESULTS:
        raise InvalidInputError(f"The limit must be a whole number from 1 to {MOST_RESULTS}.")
    if type(offset) is not int or not 0 <= offset <= DEEPEST - limit:
        raise InvalidInputError(
            f"The offset must be a whole number from 0 to {DEEPEST - limit}. Narrow the search to go deeper."
        )
    if words(query.text) and not isinstance(ref := parse_ref(query.text), TitleRef):
        return await _search_by_id(resolver, ref)
    if query.text.lower().startswith("title:"):
        query = replace(query, text=query.text[6:])
    if query.category:  # only arXiv's records have one
        sources = [source for source in sources if source.name not in ("dblp", "crossref")]
        if not sources:
            raise InvalidInputError("Categories are arXiv's, so that source must be searched.")
    depth = -(-(offset + limit) // STEP) * STEP
    while True:
        result = await _Search(resolver, replace(query, limit=depth), sources).page(limit, offset)
        # Filters can empty a page. Each step deeper costs requests, so only an empty one is refilled.
        if result.papers or not result.truncated or depth >= min(DEEPEST, 4 * (offset + STEP)):
            return result
        depth = min(depth * 4, DEEPEST)


class _Search:
    def __init__(self, resolver: Resolver, query: Query, sources: Sequence[Source]) -> None:
        self._resolver = resolver
        self._query = query
        self._sources = sources
        self._answers: dict[str, Answer] = {}
        self._failures: list[ServiceError] = []

    async def page(self, limit: int, offset: int) -> SearchResult:
        # arXiv goes first, so that one request to dblp can carry both the search and the questions about
        # arXiv's hits.
        await asyncio.gather(*(self._ask(source) for source in self._sources if source.name != "dblp"))
        preprints = {r.arxiv_id: r for answer in self._answers.values() for r in answer.records if r.is_arxiv}
        linked, _ = await asyncio.gather(
            asyncio.gather(*map(self._resolver.from_preprint, preprints.values())),
            asyncio.gather(*(self._ask(source) for source in self._sources if source.name == "dblp")),
        )
        ranked = rank(self._hits(linked), self._query)
        if self._failures and not ranked:
            raise type(self._failures[0])(" ".join(map(str, self._failures)))
        shown = ranked[offset : offset + limit]
        for paper in shown:
            self._resolver.remember_shown(paper)
        has_more = any(answer.total > len(answer.records) for answer in self._answers.values())
        # arXiv cannot filter by venue, so its count says nothing then.
        counts = [
            a.total
            for name, a in self._answers.items()
            if has_more and (name == "dblp" or not self._query.venue)
        ]
        warnings = [f"{failure} Its papers are missing from these results." for failure in self._failures]
        warnings += [warning for answer in self._answers.values() for warning in answer.warnings]
        warnings += [w for paper in shown for w in paper.warnings if w not in map(str, self._failures)]
        return SearchResult(
            papers=shown,
            total=max([len(ranked), *counts]),
            truncated=has_more or len(ranked) > offset + limit,
            total_is_exact=not has_more and not self._failures,
            offset=offset,
            missing_sources=[source.name for source in self._sources if source.name not in self._answers],
            warnings=distinct_warnings(warnings),
        )

    async def _ask(self, source: Source) -> None:
        factor = DBLP_RECORDS_PER_PAPER if source.name == "dblp" else 1
        try:
            self._answers[source.name] = await source.search(
                replace(self._query, limit=self._query.limit * factor)
            )
        except ServiceError as problem:
            self._failures.append(problem)

    def _hits(self, linked: Sequence[Paper]) -> list[Hit]:
        papers = {paper.best.id: paper for paper in reversed(linked)}
        owner = {_mark(record): papers[paper.best.id] for paper in linked for record in paper.records}
        rest = [
            record
            for answer in self._answers.values()
            for record in answer.records
            if _mark(record) not in owner
        ]
        for work in group_works(rest):
            twin = next((p for p in linked if not work[0].dblp_key and same_work(work[0], p.best)), None)
            if paper := papers[twin.best.id] if twin else self._paper_of(work):
                owner |= dict.fromkeys(map(_mark, work), paper)
        hits: dict[int, Hit] = {}
        for name in sorted(self._answers):
            factor = DBLP_RECORDS_PER_PAPER if name == "dblp" else 1
            firsts = {
                id(p): (p, place)
                for place, r in reversed(list(enumerate(self._answers[name].records)))
                if (p := owner.get(_mark(r)))
            }
            for paper, place in sorted(firsts.values(), key=lambda first: first[1]):
                hits.setdefault(id(paper), Hit(paper, [])).places.append(place // factor)
        return [Hit(paper, hit.places) for hit in hits.values() if (paper := passing(hit.paper, self._query))]

    def _paper_of(self, work: list[Record]) -> Paper | None:
        """A work that arXiv's list does not have."""
        query = self._query
        paper = merge(work, asked=not work[0].arxiv_id or self._saw_every_title())
        if paper.best.is_mirror:
            # Further down its list arXiv has the paper itself, with an abstract and the links to its
            # publication.
            arxiv = self._answers.get("arxiv")
            comes_later = arxiv and arxiv.total > len(arxiv.records)
            return None if comes_later and not names(TitleRef(query.text), paper.best) else paper
        # A filter may have hidden the version that the arXiv id leads to.
        is_filtered = query.venue or query.first_year or query.last_year or query.sort != "relevance"
        return paper.called(paper.best.id) if is_filtered else paper

    def _saw_every_title(self) -> bool:
        """Whether a publication with a mirror's title would have been among dblp's hits."""
        query = self._query
        return not (query.first_year or query.last_year) and query.sort == "relevance"


def _mark(record: Record) -> tuple[str, tuple[str, ...]]:
    return record.id, () if record.arxiv_id or record.dblp_key or record.doi else record.authors
