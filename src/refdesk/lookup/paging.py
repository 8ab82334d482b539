"""Makes one page of a search: how deep each source is read, and what the total is."""

import asyncio
from collections.abc import Sequence
from functools import partial
from math import ceil

from msgspec import UNSET
from msgspec.structs import asdict, replace

from ..errors import InvalidInputError, ServiceError
from ..matching.passages import matching_passage, sought_stems
from ..matching.ranking import in_date_order
from ..matching.titles import content_words
from ..notes import Note, as_notes, worded
from ..papers.categories import check_category
from ..papers.intent import FreeQuery, intent_of, plain_queries
from ..papers.paper import Paper
from ..papers.query import Query
from ..sources.protocol import Answer, BaseSource, UnsearchableError, united
from ..sources.terms import MOST_WORDS
from .listing import STEP, Listing, list_papers
from .pools import Pools
from .resolver import Resolver
from .search_result import DEEPEST, SearchResult

MOST_DEEPENING = 5
"""When filters leave a page short, the sources are read up to this many times as deep."""


async def make_page(
    resolver: Resolver, query: Query, sources: Sequence[BaseSource], limit: int, offset: int
) -> tuple[SearchResult, bool]:
    """Also says whether every question was answered, those about hits that are not shown too."""
    depth = ceil((offset + limit) / STEP) * STEP
    deepest = min(depth * MOST_DEEPENING, DEEPEST)
    while True:
        reading = _Pass(resolver, query, sources, depth)
        result = await reading.result(limit, offset)
        if len(result.papers) == limit or not result.truncated or result.missing_sources or depth == deepest:
            break
        depth = min(depth * 2 + STEP, deepest)
    # Only now, so that a category that is newer than our list still works.
    if query.category and not result.total:
        check_category(query.category)
    return result, reading.is_whole and not result.warnings


class _Pass:
    """Each source's list, read once to a given depth."""

    def __init__(self, resolver: Resolver, query: Query, sources: Sequence[BaseSource], depth: int) -> None:
        self._resolver = resolver
        self._query = query
        self._pools = Pools()
        self._sources = sources
        self._depth = depth
        self._catalogues = [source for source in sources if source.profile.role == "catalogue"]
        self._listings: dict[str, Listing] = {}
        self._warnings: list[Note] = []
        self._failures: dict[str, ServiceError] = {}
        self._is_sampled = False
        """A source has more hits that will never be read."""
        self.is_whole = False

    async def result(self, limit: int, offset: int) -> SearchResult:
        linked = await self._read()
        listings = [self._listings[name] for name in sorted(self._listings)]
        self.is_whole = not any(paper.shortfalls for paper in linked.values())
        ranker = self._pools.ranker(self._query)
        papers = list_papers(self._query, ranker, listings, linked, self._depth)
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
            widened=any(map(ranker.is_partial, shown)),
            passages=self._passages(shown),
            arxiv_snapshot=self._arxiv_snapshot(),
        )

    def _arxiv_snapshot(self) -> str:
        for listing in self._listings.values():
            day = listing.source.snapshot()
            is_archive = listing.source.profile.role == "archive"
            if day and is_archive and all(record.as_of for record in listing.records):
                return day.isoformat()
        return ""

    def _passages(self, papers: Sequence[Paper]) -> dict[str, str]:
        sought = sought_stems(self._query)
        passages = {paper.id: matching_passage(paper.abstract, sought) for paper in papers}
        return {name: passage for name, passage in passages.items() if passage}

    async def _read(self) -> dict[str, Paper]:
        """Returns the preprints among the hits with their publications, by arXiv id.

        Catalogues go last, so that one request can carry their search and the questions about those hits.
        """
        await asyncio.gather(*(self._ask(each) for each in self._sources if each not in self._catalogues))
        ranked = sorted(self._listings.values(), key=lambda listing: listing.source.profile.authority)
        preprints = {r.arxiv_id: r for listing in ranked for r in listing.records if r.is_preprint}
        query = self._query
        # A publisher's record is worth a request only where it decides whether a hit passes.
        needs_publishers = bool(query.venue or query.first_year or query.last_year or query.since)
        for_hit = partial(self._resolver.for_hit, asks_publishers=needs_publishers)
        linked, _ = await asyncio.gather(
            asyncio.gather(*map(for_hit, preprints.values())),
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
        groups = _asked_together(source, query)
        return united(await asyncio.gather(*(self._answer_to(source, group) for group in groups)), query)

    async def _answer_to(self, source: BaseSource, query: Query) -> Answer:
        intent = intent_of(query)
        is_plain = not intent.is_wide and len(intent.alternatives) == 1 and not query.also
        if is_plain or not source.reads_free_queries():
            return united(await asyncio.gather(*map(source.search, plain_queries(query))), query)
        answer = await source.search(FreeQuery(**asdict(query)))
        if not intent.is_wide or source.profile.role != "archive":
            return answer
        return await self._pools.best_of(answer, source, query)


def _asked_together(source: BaseSource, query: Query) -> list[Query]:
    """A local copy is asked for each phrasing apart, since that costs nothing."""
    if source.snapshot():
        return query.phrasings
    groups: list[list[Query]] = []
    for each in query.phrasings:
        group = next((group for group in groups if _may_share_a_request([*group, each])), None)
        if group:
            group.append(each)
        else:
            groups.append([each])
    return [replace(first, also=tuple(each.text for each in rest) or UNSET) for first, *rest in groups]


def _may_share_a_request(phrasings: Sequence[Query]) -> bool:
    """In one list, a wide phrasing's many hits would bury a strict one's few."""
    intents = [intent_of(each) for each in phrasings]
    size = sum(len(content_words(intent.topic)) for intent in intents)
    return size <= MOST_WORDS and len({intent.is_wide for intent in intents}) == 1
