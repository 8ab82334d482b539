"""Who cites a paper: the sources' lists, merged into one order from which every page is cut."""

import asyncio
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from ..errors import InvalidInputError, NotFoundError, ServiceError
from ..matching.titles import title_key
from ..matching.works import same_work
from ..notes import Note, as_notes, distinct_notes, worded
from ..papers.paper import Paper
from ..papers.query import check_limit, year_range
from ..papers.record import Record
from ..papers.refs import Ref
from ..sources.protocol import BaseSource, Citer, CiterQuery, Citers, CiterSort
from ..text import shorten
from .resolver import Resolver

DEEPEST = 2000
"""A list is read from its start, to show each paper once. Going this deep takes about 20 requests."""


class SourceCount(Struct, frozen=True):
    name: str
    label: str
    total: int
    is_lower_bound: bool = False

    def __str__(self) -> str:
        return f"{'at least ' if self.is_lower_bound else ''}{self.total:,} at {self.label}"


class CitingPapers(Struct, frozen=True, kw_only=True):
    cited: Paper
    papers: list[Paper]
    """As their sources describe them. To cite one, look its id up."""
    citation_counts: dict[str, dict[str, int]]
    """How often each of `papers` is cited in turn: by its id, then by source."""
    total: int
    """Of distinct papers if `total_is_exact`; otherwise the largest count that is known."""
    total_is_exact: bool
    sources: list[SourceCount]
    """Those that have the paper, each with its own count."""
    truncated: bool
    """There are more after this page."""
    offset: int
    missing_sources: list[str]
    """Those that could not be asked."""
    warnings: list[str]

    def summary(self) -> str:
        """Which papers these are, and whose counts."""
        counts = ", ".join(map(str, self.sources))
        total = f"{'' if self.total_is_exact else 'about '}{self.total:,}"
        if self.papers:
            return (
                f"Citing papers {self.offset + 1} to {self.offset + len(self.papers)} of {total} ({counts})."
            )
        if self.total:
            return f"No citing papers past offset {self.offset}: there are {total} ({counts})."
        return f"No citing paper is listed ({counts}). No source sees every citation."

    def counts_in_words(self, paper: Paper) -> str:
        """How often one of `papers` is cited, with the source beside each count."""
        counts = self.citation_counts[paper.id]
        named = [SourceCount(s.name, s.label, counts[s.name]) for s in self.sources if s.name in counts]
        return "cited by " + ", ".join(map(str, named)) if named else ""

    def to_json(self) -> dict[str, Any]:
        return {
            "cited": {"id": self.cited.id, "title": self.cited.title},
            "total": self.total,
            "totalIsExact": self.total_is_exact,
            "sources": {source.name: source.total for source in self.sources},
            "truncated": self.truncated,
            "offset": self.offset,
            "papers": [
                paper.to_json() | {"citedBy": self.citation_counts[paper.id]} for paper in self.papers
            ],
            "partialSources": [source.name for source in self.sources if source.is_lower_bound],
            "missingSources": self.missing_sources,
            "warnings": self.warnings,
        }


async def citing_papers(
    resolver: Resolver, ref: Ref, *, limit: int, offset: int, year: int | str | None, sort: str
) -> CitingPapers:
    """An empty list is only given if a source has the paper, and none failed. Otherwise this raises."""
    query = _checked(limit, offset, year, sort)
    cited = await resolver.resolve(ref, thorough=True)
    lists, failures, notes = await _first_lists(resolver.sources.all, cited, query)
    notes = [*cited.shortfalls, *notes]
    if not any(found.citers for found in lists.values()):
        _require_every_answer(cited, bool(lists), list(failures.values()), notes)
    works, exhausted = _merged(lists, cited, query)
    while exhausted and len(works) < offset + limit:
        # A failure here is an error: going on without this source would shift the pages.
        read = len(lists[exhausted].citers)
        longer = await exhausted.citers(cited, replace(query, depth=read + 1))
        if not longer or (longer.has_more and len(longer.citers) <= read):
            raise ServiceError(f"{exhausted.label} broke off its list.", service=exhausted.label)
        lists[exhausted] = longer
        works, exhausted = _merged(lists, cited, query)
    if failures:
        notes.append(Note("The list lacks a source, so its order will change once that source answers."))
    if any(note.kind == "outage" for note in cited.shortfalls):
        notes.append(Note("It may have other versions, whose citing papers are then missing."))
    is_exact = not exhausted and not any(found.is_cut for found in lists.values())
    page = [(_paper(work), work) for work in works[offset : offset + limit]]
    return CitingPapers(
        cited=cited,
        papers=[paper for paper, _ in page],
        citation_counts={paper.id: _counts(work) for paper, work in page},
        total=max(len(works), *(found.total for found in lists.values())) if exhausted else len(works),
        total_is_exact=is_exact,
        sources=[SourceCount(s.name, s.label, found.total, found.is_cut) for s, found in lists.items()],
        truncated=bool(exhausted) or len(works) > offset + limit,
        offset=offset,
        missing_sources=list(failures),
        warnings=worded(notes),
    )


def _checked(limit: int, offset: int, year: int | str | None, sort: str) -> CiterQuery:
    check_limit(limit)
    if type(offset) is not int or not 0 <= offset < DEEPEST:
        raise InvalidInputError(
            f"The offset must be a whole number from 0 to {DEEPEST - 1}. Give a year to see other papers."
        )
    first_year, last_year = year_range(year)
    for order in get_args(CiterSort):
        if order == str(sort).lower():
            return CiterQuery(sort=order, first_year=first_year, last_year=last_year)
    raise InvalidInputError(f"Cannot sort by {shorten(str(sort))!r}. Choose from cited, newest.")


async def _first_lists(
    sources: Sequence[BaseSource], cited: Paper, query: CiterQuery
) -> tuple[dict[BaseSource, Citers], dict[str, ServiceError], list[Note]]:
    """The lists of the sources that have the paper, the failures by source, and what to tell the reader."""

    async def ask(source: BaseSource) -> Citers | ServiceError | None:
        try:
            return await source.citers(cited, query)
        except ServiceError as problem:
            return problem

    lists, failures, notes = {}, {}, []
    for source, found in zip(sources, await asyncio.gather(*map(ask, sources)), strict=True):
        if isinstance(found, ServiceError):
            failures[source.name] = found
            notes.append(found.note)
        elif found:
            notes += as_notes(found.warnings)
            if found.lacks_paper:
                notes.append(
                    Note(f"{source.label} has no entry under this paper's ids.", service=source.label)
                )
            else:
                lists[source] = found
    return lists, failures, notes


def _require_every_answer(
    cited: Paper, is_listed: bool, failures: Sequence[ServiceError], notes: Sequence[Note]
) -> None:
    """For when nobody named a citing paper. Raises unless that is the sources' considered answer."""
    reasons = " ".join(note.text for note in distinct_notes(notes))
    text = f"Who cites {cited.id} is not known. {reasons}"
    if failures:
        raise failures[0].reworded(text)
    # The version that a silent source would have named may be the one that is cited.
    outage = next((note for note in notes if note.kind in ("outage", "stale")), None)
    if outage:
        raise ServiceError(text, service=outage.service, retry_at=outage.retry_at)
    if is_listed:
        return
    if not cited.arxiv_id and not cited.doi:
        text += " It has neither a DOI nor an arXiv id."
    raise NotFoundError(f"{text} That does not mean that it is not cited.")


def _merged(
    lists: Mapping[BaseSource, Citers], cited: Paper, query: CiterQuery
) -> tuple[list[list[Citer]], BaseSource | None]:
    """The works in order, as far as reading more cannot change it; and whose list must be read further."""

    def rows_of(source: BaseSource) -> Iterator[tuple[Citer, BaseSource | None]]:
        found = lists[source]
        for place, citer in enumerate(found.citers, 1):
            yield citer, source if found.has_more and place == len(found.citers) else None

    rows, exhausted = [], None
    for citer, exhausted in heapq.merge(
        *map(rows_of, lists), key=lambda row: query.rank(row[0]), reverse=True
    ):
        rows.append(citer)
        if exhausted:
            break
    own = set(cited.refs)  # a publication may cite its own preprint
    named = (row for row in rows if row.record.title or row.record.refs)
    return _works(row for row in named if own.isdisjoint(row.record.refs)), exhausted


def _works(citers: Iterable[Citer]) -> list[list[Citer]]:
    """Each work stays where it first appears. Unlike in a look-up, an id alone joins: it is shown once."""
    works: list[list[Citer]] = []
    by_id: dict[object, list[Citer]] = {}
    by_title: defaultdict[str, list[tuple[Record, list[Citer]]]] = defaultdict(list)
    for citer in citers:
        # Only DOIs tell two papers of one title, team and venue from one paper that is listed twice.
        record = replace(citer.record, formal=citer.record.formal and bool(citer.record.doi))
        title = title_key(record.title)
        ids: Sequence[object] = record.refs or [(title, record.authors)]
        work = next((by_id[name] for name in ids if name in by_id), None)
        work = work or next((its for other, its in by_title[title] if same_work(record, other)), None)
        if not work:
            work = []
            works.append(work)
        work.append(citer)
        by_title[title].append((record, work))
        for name in ids:
            by_id.setdefault(name, work)
    return works


def _paper(work: Sequence[Citer]) -> Paper:
    """Never remembered: these records must not change what a later citation gives."""
    records = sorted((citer.record for citer in work), key=lambda record: (not record.formal, not record.doi))
    arxiv_id = next((record.arxiv_id for record in records if record.arxiv_id), "")
    named = next((record for record in records if record.refs), records[0])
    name = f"arxiv:{arxiv_id}" if arxiv_id else named.id
    # One record, so that a source's duplicates are not shown as further publications.
    best = replace(records[0], arxiv_id=arxiv_id)
    others = {r.source: replace(best, source=r.source) for r in records if r.source != best.source}
    return Paper(name, (best, *others.values()), "published" if best.formal else "unknown")


def _counts(work: Sequence[Citer]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for citer in work:
        if citer.cited_by is not None:
            counts[citer.record.source] = max(citer.cited_by, counts.get(citer.record.source, 0))
    return counts
