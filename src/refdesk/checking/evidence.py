"""Looks for the paper that an entry means. More is asked only where stopping would be an accusation."""

import asyncio
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..errors import AmbiguousError, RefdeskError, ServiceError
from ..lookup.resolver import Resolver
from ..papers.matching import names, same_work
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import ArxivRef, DblpRef, DoiRef, Ref, TitleRef, identifier_in
from ..papers.titles import content_words
from .claim import Claim, Id
from .comparison import Comparison, compare
from .places import is_in_dblp

NEAR_TITLE = 0.7
DISTINCTIVE_WORDS = 4
"""Unrelated works do share shorter titles."""
MOST_VERSIONS = 8


class Evidence:
    """What the sources say about one entry, once `gather` has run."""

    def __init__(self, resolver: Resolver, claim: Claim) -> None:
        self._resolver = resolver
        self.claim = claim
        self.match: Comparison | None = None
        self.named: dict[Id, Paper | RefdeskError] = {}
        """Where the entry's ids lead. An id that the match itself carries may be absent."""
        self.nearest: Sequence[Paper] = ()
        self.outages: list[str] = []
        """Who could not be asked, and might have changed the outcome."""

    async def gather(self) -> None:
        match = await self._by_id()
        if not match or match.differs_in("title") or not match.shared_authors:
            match = _closest([match, await self._by_title()])
        if match and match.problems and (self.claim.is_paper or self.is_named(match.paper)):
            match = await self._with_other_versions(match)
        records = match.paper.records if match else ()
        doubtful = [r for r in self.claim.ids if not isinstance(r, DblpRef) and not is_carried(r, records)]
        found = await asyncio.gather(*map(self._paper_of, doubtful))
        self.outages += [outcome.message for outcome in found if isinstance(outcome, ServiceError)]
        self.match = match

    def is_named(self, paper: Paper) -> bool:
        """Whether one of the entry's ids leads to the paper."""
        return any(isinstance(named, Paper) and is_one(named, paper) for named in self.named.values())

    async def _resolve(self, ref: Ref) -> Paper | RefdeskError:
        try:
            return await self._resolver.resolve(ref)
        except RefdeskError as error:
            return error.with_traceback(None)

    async def _paper_of(self, ref: Id) -> Paper | RefdeskError:
        if ref not in self.named:
            found = await self._resolve(ref)
            if isinstance(found, AmbiguousError):
                found = max(found.candidates, key=lambda paper: compare(self.claim, paper).likeness)
            self.named[ref] = found
        return self.named[ref]

    async def _by_id(self) -> Comparison | None:
        """An id counts if the title or the authors bear it out."""
        claim, matches = self.claim, []
        for ref in sorted(claim.ids, key=lambda ref: isinstance(ref, ArxivRef) != claim.is_preprint):
            if isinstance(paper := await self._paper_of(ref), Paper):
                match = compare(claim, paper)
                if match.differs_in("title") and isinstance(ref, ArxivRef):
                    match = await self._with_earlier_versions(match)
                if not match.differs_in("title"):
                    return match
                if match.has_authors or match.likeness > 0.85:
                    matches.append(match)
        return _closest(matches)

    async def _by_title(self) -> Comparison | None:
        claim = self.claim
        if not claim.title:
            return None
        found = await self._resolve(TitleRef(claim.title, authors=claim.authors.names))
        self.nearest = [found] if isinstance(found, Paper) else found.candidates
        matches = (compare(claim, paper) for paper in self.nearest)
        match = _closest(each for each in matches if self._is_plausible(each))
        if isinstance(found, ServiceError):
            self.outages.append(found.message)
        elif isinstance(found, Paper):
            if not match or match.differs_in("title") or not match.shared_authors:
                self.outages += found.warnings  # whoever did not answer may have the very paper
        elif match and (ref := identifier_in(match.paper.id)):
            # A candidate has not been followed to its other versions.
            whole = await self._resolve(ref)
            return compare(claim, _joined(whole, match.paper.records)) if isinstance(whole, Paper) else match
        return match

    def _is_plausible(self, match: Comparison) -> bool:
        """Whether the entry is this paper with mistakes, rather than another one that we lack."""
        claim = self.claim
        is_placed = bool(claim.venues and claim.year) and not match.differs_in("venue", "year")
        if not match.differs_in("title"):
            is_distinctive = len(content_words(claim.title)) >= DISTINCTIVE_WORDS
            is_likely = (
                is_distinctive or match.shared_authors > 0 or not (claim.authors.names or match.problems)
            )
            return is_placed or match.has_authors or (match.likeness == 1 and is_likely)
        if not match.has_authors:
            return is_placed and match.likeness > 0.9
        return match.likeness > (0.93 if match.differs_in("venue", "year", "author") else NEAR_TITLE)

    async def _with_other_versions(self, match: Comparison) -> Comparison:
        claim = self.claim
        if match.differs_in("venue", "year") and not claim.is_preprint and not self.nearest:
            titled = await self._by_title()  # an id does not lead to every version
            if titled and titled.has_authors and not titled.differs_in("title"):
                match = compare(claim, _joined(match.paper, titled.paper.records))
        if match.differs_in("venue") and not any(map(is_in_dblp, claim.venues)):
            ask = TitleRef(match.record.title, authors=match.record.authors)
            match = self._with_versions(match, await self._ask("crossref", [ask]))
        # dblp takes names and their order from publishers' lists, which are not always the paper's own.
        is_nearly_right = match.has_authors and match.differs_in("title", "author")
        if is_nearly_right or (match.problems and (claim.is_preprint or not match.record.formal)):
            match = await self._with_preprint(match)
        if match.differs_in("title", "author") and match.shared_authors:
            match = await self._with_earlier_versions(match)
        return match

    def _with_versions(self, match: Comparison, found: Sequence[Record]) -> Comparison:
        versions = [record for record in found if any(same_work(record, r) for r in match.paper.records)]
        return compare(self.claim, _joined(match.paper, versions))

    async def _with_preprint(self, match: Comparison) -> Comparison:
        paper = match.paper
        if any(record.is_arxiv for record in paper.records):
            return match
        ask = ArxivRef(paper.arxiv_id) if paper.arxiv_id else TitleRef(match.record.title)
        return self._with_versions(match, await self._ask("arxiv", [ask]))

    async def _with_earlier_versions(self, match: Comparison) -> Comparison:
        """Titles and author lists change between versions."""
        latest = next((record for record in match.paper.records if record.is_arxiv), None)
        if not latest:
            self.outages += match.paper.warnings
            return match
        numbers = range(1, min(latest.version or 1, MOST_VERSIONS))
        earlier = await self._ask("arxiv", [ArxivRef(latest.arxiv_id, number) for number in numbers])
        return compare(self.claim, _joined(match.paper, earlier))

    async def _ask(self, name: str, refs: Sequence[Ref]) -> list[Record]:
        sources = self._resolver.sources
        if not refs or not sources.is_on(name):
            return []
        try:
            answers = await (sources.arxiv if name == "arxiv" else sources.crossref).lookup(refs)
        except ServiceError as problem:
            self.outages.append(problem.message)
            return []
        return [record for answer in answers for record in answer.records]


def is_one(a: Paper, b: Paper) -> bool:
    return not {record.id for record in a.records}.isdisjoint(record.id for record in b.records)


def is_carried(ref: Id, records: Sequence[Record]) -> bool:
    return any(names(ref, r) or (isinstance(ref, DoiRef) and ref.doi in r.claimed_dois) for r in records)


def _closest(matches: Iterable[Comparison | None]) -> Comparison | None:
    def distance(match: Comparison) -> tuple[float, ...]:
        return match.differs_in("title") + (not match.shared_authors), len(match.problems), -match.likeness

    return min(filter(None, matches), key=distance, default=None)


def _joined(paper: Paper, more: Sequence[Record]) -> Paper:
    return replace(paper, records=tuple(dict.fromkeys((*paper.records, *more))))
