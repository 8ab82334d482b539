"""One search over several sources: who is asked, how deep, and what the page and its total are."""

import asyncio
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..errors import InvalidInputError, NotFoundError, ServiceError
from ..papers.folding import words
from ..papers.paper import Paper
from ..papers.query import Query
from ..papers.ranking import in_date_order
from ..papers.refs import Ref, TitleRef, parse_ref
from ..sources.batching import UnsearchableError
from ..sources.protocol import Answer, Source
from .batch import distinct_warnings
from .listing import STEP, list_papers, records_per_paper
from .resolver import Resolver

MOST_RESULTS = 100
DEEPEST = 1000
MOST_DEEPENING = 5
"""When filters leave a page short, the sources are read up to this many times as deep."""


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
        return await _search_by_id(resolver, ref, offset)
    if query.text.lower().startswith("title:"):
        query = replace(query, text=query.text[6:])
    if query.category:  # only arXiv's records have one
        sources = [source for source in sources if source.name not in ("dblp", "crossref")]
        if not sources:
            raise InvalidInputError("Categories are arXiv's, so that source must be searched.")
    depth = -(-(offset + limit) // STEP) * STEP
    deepest = min(depth * MOST_DEEPENING, DEEPEST)
    while True:
        result = await _Reading(resolver, query, sources, depth).page(limit, offset)
        if len(result.papers) == limit or not result.truncated or result.missing_sources or depth == deepest:
            return result
        depth = min(depth * 2 + STEP, deepest)


async def _search_by_id(resolver: Resolver, ref: Ref, offset: int) -> SearchResult:
    try:
        paper = await resolver.resolve(ref)
    except NotFoundError as absence:
        return SearchResult([], 0, truncated=False, warnings=[absence.message])
    return SearchResult([paper][offset:], 1, truncated=False, offset=offset, warnings=list(paper.warnings))


class _Reading:
    """Each source's list, read once to a given depth."""

    def __init__(self, resolver: Resolver, query: Query, sources: Sequence[Source], depth: int) -> None:
        self._resolver = resolver
        self._query = query
        self._sources = sources
        self._depth = depth
        self._has_dblp = any(source.name == "dblp" for source in sources)
        self._answers: dict[str, Answer] = {}
        self._failures: dict[str, ServiceError] = {}
        self._is_sampled = False
        """A source has more hits that will never be read."""

    async def page(self, limit: int, offset: int) -> SearchResult:
        linked = await self._read()
        papers = list_papers(self._query, self._answers, linked, self._depth)
        failures = list(self._failures.values())
        if failures and not papers:
            raise type(failures[0])(" ".join(map(str, failures)))
        if not self._answers:
            names = ", ".join(source.name for source in self._sources)
            raise InvalidInputError(
                f"These filters cannot be searched for in {names}. Add a word or a source."
            )
        shown = in_date_order(papers[offset : offset + limit], self._query)
        for paper in shown:
            self._resolver.remember_shown(paper)
        totals = [answer.total for answer in self._answers.values() if answer.total > len(answer.records)]
        warnings = [f"{failure} Its papers are missing from these results." for failure in failures]
        warnings += [warning for answer in self._answers.values() for warning in answer.warnings]
        is_exact = not (totals or warnings or self._is_sampled)
        warnings += [w for paper in shown for w in paper.warnings if w not in map(str, failures)]
        return SearchResult(
            papers=shown,
            total=max([len(papers), *totals]),
            truncated=bool(totals) or len(papers) > offset + limit,
            total_is_exact=is_exact,
            offset=offset,
            missing_sources=list(self._failures),
            warnings=distinct_warnings(warnings),
        )

    async def _read(self) -> dict[str, Paper]:
        """Returns arXiv's hits with their publications, by arXiv id.

        dblp goes last, so that one request can carry both its search and the questions about those hits.
        """
        await asyncio.gather(*(self._ask(source) for source in self._sources if source.name != "dblp"))
        preprints = {r.arxiv_id: r for answer in self._answers.values() for r in answer.records if r.is_arxiv}
        linked, _ = await asyncio.gather(
            asyncio.gather(*map(self._resolver.from_preprint, preprints.values())),
            asyncio.gather(*(self._ask(source) for source in self._sources if source.name == "dblp")),
        )
        return dict(zip(preprints, linked, strict=True))

    async def _ask(self, source: Source) -> None:
        query = replace(self._query, limit=self._depth * records_per_paper(source.name))
        # arXiv cannot filter by venue. dblp can, so arXiv only adds those of its best hits that pass.
        is_sample = source.name == "arxiv" and query.venue and self._has_dblp
        if is_sample:
            query = replace(query, limit=STEP)
        if source.name == "arxiv" and query.first_year and not self._has_dblp and query.sort != "oldest":
            query = replace(query, first_year=query.first_year - 1)  # posted one year, published the next
        try:
            answer = await source.search(query)
        except UnsearchableError:
            return
        except ServiceError as problem:
            self._failures[source.name] = problem
            return
        self._is_sampled |= bool(is_sample) and answer.total > len(answer.records)
        self._answers[source.name] = replace(answer, total=len(answer.records)) if is_sample else answer
