"""One search over several sources: who is asked, how deep, and what the page and its total are."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from math import ceil
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from ..errors import InvalidInputError, NotFoundError, RefdeskError, ServiceError
from ..matching.ranking import MOST_KEYWORDS, POOL, Ranker, in_date_order
from ..notes import Note, as_notes, worded
from ..papers.categories import is_known_category
from ..papers.intent import FreeQuery, intent_of, plain_queries
from ..papers.paper import Paper
from ..papers.query import Query
from ..papers.refs import Ref, TitleRef, parse_ref
from ..papers.words import words
from ..sources.protocol import Answer, BaseSource, UnsearchableError, united
from .listing import STEP, Listing, list_papers
from .resolver import Resolver

MOST_RESULTS = 100
DEEPEST = 1000
MOST_ALTERNATIVES = 8  # each is a search of its own at a catalogue
WIDENED = "The search was widened: some of these papers lack some of the words."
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
    widened: bool = False
    """Some papers on this page lack some of the words."""

    def to_json(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "totalIsExact": self.total_is_exact,
            "truncated": self.truncated,
            "widened": self.widened,
            "offset": self.offset,
            "papers": [paper.to_json() for paper in self.papers],
            "missingSources": self.missing_sources,
            "warnings": self.warnings,
        }


async def search(
    resolver: Resolver, query: Query, sources: Sequence[BaseSource], limit: int, offset: int
) -> SearchResult:
    """Raises `ServiceError` only if nothing was found and a source could not be asked."""
    if type(limit) is not int or not 1 <= limit <= MOST_RESULTS:
        raise InvalidInputError(f"The limit must be a whole number from 1 to {MOST_RESULTS}.")
    if type(offset) is not int or not 0 <= offset <= DEEPEST - limit:
        raise InvalidInputError(
            f"The offset must be a whole number from 0 to {DEEPEST - limit}. Narrow the search to go deeper."
        )
    ref = parse_ref(query.text) if words(query.text) else None
    if ref and not isinstance(ref, TitleRef):
        return await _search_by_id(resolver, ref, offset)
    intent = intent_of(query)
    if len(intent.alternatives) > MOST_ALTERNATIVES:
        raise InvalidInputError(f"A search may have at most {MOST_ALTERNATIVES} alternatives joined by OR.")
    is_mention = intent.is_citation and len(words(intent.topic)) <= MOST_KEYWORDS  # "Roe et al. 2017 kites"
    if ref and query == Query(text=query.text) and not is_mention and resolver.citation_in(ref):
        with suppress(RefdeskError):  # its words may still find something
            return _only(await resolver.resolve(ref), offset)
    if query.text.lower().startswith("title:"):
        query = replace(query, text=query.text[6:])
    if query.category:
        sources = [source for source in sources if "category" in source.profile.filters]
        if not sources:
            raise InvalidInputError("Categories are arXiv's, so that source must be searched.")
    depth = ceil((offset + limit) / STEP) * STEP
    deepest = min(depth * MOST_DEEPENING, DEEPEST)
    while True:
        result = await _Pass(resolver, query, sources, depth).result(limit, offset)
        if len(result.papers) == limit or not result.truncated or result.missing_sources or depth == deepest:
            break
        depth = min(depth * 2 + STEP, deepest)
    # Only now, so that a category that is newer than our list still works.
    if query.category and not result.total and not is_known_category(query.category):
        raise InvalidInputError(
            f"arXiv has no category {query.category!r}. Its names are like cs.CL or hep-th."
        )
    return result


async def _search_by_id(resolver: Resolver, ref: Ref, offset: int) -> SearchResult:
    try:
        return _only(await resolver.resolve(ref), offset)
    except NotFoundError as absence:
        return SearchResult([], 0, truncated=False, warnings=[absence.message])


def _only(paper: Paper, offset: int) -> SearchResult:
    return SearchResult([paper][offset:], 1, truncated=False, offset=offset, warnings=list(paper.warnings))


class _Pass:
    """Each source's list, read once to a given depth."""

    def __init__(self, resolver: Resolver, query: Query, sources: Sequence[BaseSource], depth: int) -> None:
        self._resolver = resolver
        self._query = query
        self._intent = intent_of(query)
        self._ranker = Ranker(query)
        self._sources = sources
        self._depth = depth
        self._catalogues = [source for source in sources if source.profile.role == "catalogue"]
        self._listings: dict[str, Listing] = {}
        self._warnings: list[Note] = []
        self._failures: dict[str, ServiceError] = {}
        self._is_sampled = False
        """A source has more hits that will never be read."""

    async def result(self, limit: int, offset: int) -> SearchResult:
        linked = await self._read()
        listings = [self._listings[name] for name in sorted(self._listings)]
        papers = list_papers(self._query, self._ranker, listings, linked, self._depth)
        failures = list(self._failures.values())
        if failures and not papers:
            raise failures[0].reworded(" ".join(failure.text for failure in failures))
        if not listings:
            names = ", ".join(source.name for source in self._sources)
            raise InvalidInputError(
                f"These filters cannot be searched for in {names}. Add a word or a source."
            )
        shown = in_date_order(papers[offset : offset + limit], self._query)
        for paper in shown:
            self._resolver.remember_shown(paper)
        totals = [listing.total for listing in listings if listing.has_more]
        notes = [
            replace(f.note, text=f"{f.text} Its papers are missing from these results.") for f in failures
        ]
        notes += self._warnings
        is_exact = not (totals or notes or self._is_sampled)
        missing = {failure.service for failure in failures if failure.service}
        for note in (note for paper in shown for note in paper.shortfalls):
            if note.kind != "outage" or note.service not in missing:
                notes.append(note)
        return SearchResult(
            papers=shown,
            total=max([len(papers), *totals]),
            truncated=bool(totals) or len(papers) > offset + limit,
            total_is_exact=is_exact,
            offset=offset,
            missing_sources=list(self._failures),
            warnings=worded(notes),
            widened=any(map(self._ranker.is_partial, shown)),
        )

    async def _read(self) -> dict[str, Paper]:
        """Returns the preprints among the hits with their publications, by arXiv id.

        Catalogues go last, so that one request can carry their search and the questions about those hits.
        """
        await asyncio.gather(*(self._ask(each) for each in self._sources if each not in self._catalogues))
        ranked = sorted(self._listings.values(), key=lambda listing: listing.source.profile.authority)
        preprints = {r.arxiv_id: r for listing in ranked for r in listing.records if r.is_preprint}
        linked, _ = await asyncio.gather(
            asyncio.gather(*map(self._resolver.for_hit, preprints.values())),
            asyncio.gather(*map(self._ask, self._catalogues)),
        )
        return dict(zip(preprints, linked, strict=True))

    async def _ask(self, source: BaseSource) -> None:
        query = replace(self._query, limit=self._depth * source.profile.records_per_paper)
        is_archive = source.profile.role == "archive"
        # An archive knows no venues. Beside a catalogue, it only adds those of its best hits that pass.
        is_sample = is_archive and query.venue and any("venue" in c.profile.filters for c in self._catalogues)
        if is_sample:
            query = replace(query, limit=STEP)
        if is_archive and query.first_year and not self._catalogues and query.sort != "oldest":
            query = replace(query, first_year=query.first_year - 1)  # posted one year, published the next
        try:
            answer = await self._answer(source, query)
        except UnsearchableError:
            return
        except ServiceError as problem:
            self._failures[source.name] = problem
            return
        self._warnings += as_notes(answer.warnings)
        self._is_sampled |= bool(is_sample) and answer.total > len(answer.records)
        total = len(answer.records) if is_sample else answer.total
        self._listings[source.name] = Listing(source, answer.records, total)

    async def _answer(self, source: BaseSource, query: Query) -> Answer:
        is_plain = not self._intent.is_wide and len(self._intent.alternatives) == 1
        if is_plain or not source.reads_free_queries():
            return united(await asyncio.gather(*map(source.search, plain_queries(query))), query)
        answer = await source.search(FreeQuery(**asdict(query)))
        if not self._intent.is_wide or source.profile.role != "archive":
            return answer
        # Only the best are kept, since each costs a question to the catalogue.
        self._ranker = Ranker(self._query, answer.records[:POOL])
        best = self._ranker.rescored(answer.records)[: query.limit]
        return replace(answer, records=tuple(best), total=max(answer.total, len(answer.records)))
