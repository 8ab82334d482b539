"""From a reference to one paper: what is remembered, then the index, then the live services."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from msgspec.structs import replace

from ..cache.store import DAY, MONTH, Cache
from ..errors import NotFoundError, ServiceError
from ..papers.merging import later_withdrawal, merge
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import ArxivRef, DoiRef, Ref, TitleRef
from .inquiry import Inquiry
from .registry import BUILT_IN, Sources

SNAPSHOT_GOOD_FOR_DAYS = 45
SECONDS_FOR_DATACITE = 3
"""After as long as arXiv's pace, asking DataCite no longer saves time."""


class Resolver:
    def __init__(self, sources: Sources, cache: Cache) -> None:
        self.sources = sources
        self._cache = cache

    async def resolve(self, ref: Ref, *, thorough: bool = False) -> Paper:
        """`thorough` also looks for a publication's arXiv copy, which can cost a request more."""
        paper = self._remembered(ref)
        if not paper or (thorough and not any(record.is_arxiv for record in paper.records)):
            paper = await self._inquire(ref, thorough)
            if not (isinstance(ref, TitleRef) and ref.authors):
                self._remember(str(ref), paper)
                # A note may be about how it was typed, and only arXiv's record says where its id leads.
                if not paper.notes and (not paper.arxiv_id or any(r.is_arxiv for r in paper.records)):
                    self.remember_shown(paper)
        return self._with_known_retraction(paper)

    async def for_citing(self, ref: Ref) -> Paper:
        """Like `resolve`, but an arXiv id whose publication the index settles costs no request.

        Such an answer may lack arXiv's record, so it is not remembered for the other verbs.
        """
        index = self.sources.index
        if isinstance(ref, ArxivRef) and not ref.version and index.snapshot() and not self._remembered(ref):
            paper = await Inquiry(self.sources, index).settle(ref)
            if paper:
                return self._with_known_retraction(paper)
        return await self.resolve(ref)

    async def for_reading(self, ref: Ref) -> Paper:
        """Like a thorough `resolve`, but an arXiv id is not followed to its publication, whose
        status stays unknown."""
        is_versioned = isinstance(ref, ArxivRef) and ref.version
        if not is_versioned and (paper := self._remembered(ref)) and paper.arxiv_id:
            return paper
        if not isinstance(ref, ArxivRef):
            return await self.resolve(ref, thorough=True)
        answer = await self.sources.arxiv.get(ref)
        paper = merge(answer.records[:1], asked=False, version=ref.version)
        return paper.noting(*later_withdrawal(answer.records)).warning(*answer.warnings)

    async def at_datacite(self, ref: ArxivRef) -> Paper | None:
        """DataCite's copy of arXiv's record, which costs no turn at arXiv's API, but may lag by a version.

        None if it cannot be had at once, or if arXiv has been asked already.
        """
        latest = ArxivRef(ref.id)
        if self.sources.arxiv_api.known(latest).records or self._remembered(latest):
            return None
        with suppress(ServiceError, TimeoutError):
            async with asyncio.timeout(SECONDS_FOR_DATACITE):
                (answer,) = await self.sources.datacite.ask([ref], patient=False)
            if answer.records and not answer.warnings:
                return merge(answer.records, asked=False, version=ref.version)
        return None

    async def check_retraction(self, paper: Paper) -> Paper:
        """Asks Crossref. If that fails, the paper says so in a warning, and `retraction_unchecked`."""
        if not paper.doi:
            return paper
        try:
            answer = (await self.sources.crossref.lookup([DoiRef(paper.doi.lower())]))[0]
        except ServiceError as problem:
            return replace(
                paper.warning(f"Retractions could not be checked. {problem}"), retraction_unchecked=True
            )
        return _with_retraction(paper, answer.records).warning(*answer.warnings)

    async def from_preprint(self, record: Record) -> Paper:
        """For a record that a search of arXiv gave."""
        ref = ArxivRef(record.arxiv_id)
        paper = self._remembered(ref)
        if not paper or record not in paper.records:
            paper = await self._inquire(record, thorough=False)
            self._remember(str(ref), paper)
        return paper

    def remember_shown(self, paper: Paper) -> None:
        """So that citing what a search has shown costs no request. A mirror lacks what arXiv knows."""
        if not paper.best.is_mirror and not self._remembered(paper.id):
            self._remember(paper.id, paper)

    def _with_known_retraction(self, paper: Paper) -> Paper:
        known = self.sources.crossref.known(DoiRef(paper.doi.lower())).records if paper.doi else ()
        return _with_retraction(paper, known)

    def _remember(self, name: str, paper: Paper) -> None:
        """Not an answer that lacks a source's word, nor one from a source that may be removed."""
        if not paper.warnings and paper.status != "unknown" and set(paper.sources) <= set(BUILT_IN):
            self._cache.put(self._prefix() + name, paper, MONTH if paper.published else DAY)

    def _prefix(self) -> str:
        return f"paper {self.sources.index.snapshot() or 'live'} {','.join(self.sources.settings.sources)} "

    def _remembered(self, ref: Ref | str) -> Paper | None:
        if isinstance(ref, TitleRef) and ref.authors:
            return None
        entry = self._cache.get(self._prefix() + str(ref), Paper)
        return entry.value if entry and entry.fresh else None

    async def _inquire(self, subject: Ref | Record, thorough: bool) -> Paper:
        """With an index, the live route is asked only for what could be newer than its snapshot."""
        sources, snapshot = self.sources, self.sources.index.snapshot()
        live = Inquiry(sources, sources.live_dblp, thorough=thorough)
        if not snapshot:
            return await live.pursue(subject)
        try:
            local = await Inquiry(sources, sources.index, thorough=thorough).pursue(subject)
        except (NotFoundError, ServiceError) as miss:
            try:
                return await live.pursue(subject)
            except (NotFoundError, ServiceError) as problem:
                lacks = f"The local index of {snapshot} does not have it. " * isinstance(
                    problem, ServiceError
                )
                raise type(problem)(
                    lacks + problem.message, candidates=miss.candidates or problem.candidates
                ) from None
        if not _could_be_newer(local, snapshot, was_named=not isinstance(subject, Record)):
            return local
        try:
            paper = await live.pursue(subject)
        except (NotFoundError, ServiceError) as problem:
            return local.unconfirmed().warning(problem.message)
        return local.unconfirmed().warning(*paper.warnings) if paper.status == "unknown" else paper


def _could_be_newer(paper: Paper, snapshot: date, *, was_named: bool) -> bool:
    """Whether the live route may know more than the index. A search's hits get less benefit of the doubt."""
    if any(record.formal and record.dblp_key for record in paper.records):
        return False
    if (date.today() - snapshot).days > SNAPSHOT_GOOD_FOR_DAYS:
        return True
    if not was_named or any(record.dblp_key for record in paper.records):
        return False
    if paper.preprint:  # dblp mirrors only computer science
        return any(category.startswith("cs.") for category in paper.preprint.categories)
    return (paper.year or 0) >= snapshot.year - 1


def _with_retraction(paper: Paper, registered: Iterable[Record]) -> Paper:
    retracted = tuple(record for record in registered if record.retraction and record not in paper.records)
    return replace(paper, records=(*paper.records, *retracted)) if retracted else paper
