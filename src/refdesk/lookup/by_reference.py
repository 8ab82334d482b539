"""From a whole citation to its paper. More is asked only where stopping would be an accusation."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..errors import (
    AmbiguousError,
    RefdeskError,
    ServiceError,
)
from ..matching.comparison import Comparison, compare
from ..matching.locators import locators
from ..matching.people import shared_authors
from ..matching.titles import content_words, is_title_of, title_key
from ..matching.venues import is_in_dblp
from ..matching.works import is_carried, is_one, same_work
from ..notes import Note
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.reference import Id, Reference
from ..papers.refs import ArxivRef, DblpRef, Ref, TitleRef, identifier_in
from ..papers.words import words
from .asking import Asker
from .by_id import preprints_of
from .by_title import places_for_title

if TYPE_CHECKING:
    from .resolver import Resolver

# How alike two titles must be for one to be a garbled form of the other, by what else agrees.
NEAR_TITLE = 0.7
"""Everything else."""
NEAR_TITLE_WITH_ID = 0.85
NEAR_TITLE_WITH_PLACE = 0.9
NEAR_TITLE_WITH_AUTHORS = 0.93
"""A team's papers have like titles."""
DISTINCTIVE_WORDS = 4
"""Unrelated works do share shorter titles."""
MOST_VERSIONS = 8
_TITLE_BOUND = r'[.,?!"“”*()]|(?<=\.):'
_PIECES = range(1, 7)
"""How many pieces a title's own commas and periods may cut it into."""


class ReferenceLookup:
    """What the sources say about one reference, once `run` has. Its ids and title go through the resolver."""

    def __init__(self, resolver: "Resolver", reference: Reference) -> None:
        self._resolver = resolver
        self._asker = Asker(resolver.sources)
        self._outages: list[Note] = []
        self.reference = reference
        self.match: Comparison | None = None
        self.named: dict[Id, Paper | RefdeskError] = {}
        """Where the reference's ids lead. An id that the match itself carries may be absent."""
        self.nearest: Sequence[Paper] = ()

    @property
    def outages(self) -> list[Note]:
        """Who could not be asked, and might have changed the outcome."""
        return [*self._outages, *(failure.note for failure in self._asker.failures)]

    @property
    def absence(self) -> str:
        """What can be said if nothing matches, and who was asked."""
        if not self.reference.title:
            publishers = self._asker.labels("publisher", of=self._title)
            return f"No paper at that volume and page is in {publishers}."
        subject = "this title by these authors" if self.reference.authors.names else "this title"
        return f"No paper of {subject} is in {places_for_title(self._asker, self._title)}."

    @property
    def near(self) -> list[Paper]:
        """A record that merely shares some words would make an invented paper look like a slip."""
        matches = (compare(self.reference, paper) for paper in self.nearest)
        return [
            m.paper for m in matches if m.likeness > (NEAR_TITLE if m.shared_authors else NEAR_TITLE_WITH_ID)
        ]

    @property
    def _title(self) -> TitleRef:
        return TitleRef(self.reference.title, authors=self.reference.authors.names)

    async def run(self) -> None:
        if self.reference.other_titles:  # they travel in the request that would ask about the first
            titles = (self.reference.title, *self.reference.other_titles)
            refs = [TitleRef(title).in_one_spelling() for title in titles]
            self._settle_title(await self._asker.ask("catalogue", *refs) or ())
        match = await self._by_id()
        if not match or match.differs_in("title") or not match.shared_authors:
            match = _closest([match, await self._by_title()])
        if not match and not self.reference.title and self.reference.has_locator:
            match = await self._by_locator()
        if match and match.problems and (self.reference.is_paper or self.is_named(match.paper)):
            match = await self._with_other_versions(match)
        records = match.paper.records if match else ()
        doubtful = [
            r for r in self.reference.refs if not isinstance(r, DblpRef) and not is_carried(r, records)
        ]
        found = await asyncio.gather(*map(self._paper_of, doubtful))
        self._outages += [outcome.note for outcome in found if isinstance(outcome, ServiceError)]
        self.match = match

    def is_named(self, paper: Paper) -> bool:
        """Whether one of the reference's ids leads to the paper."""
        return any(isinstance(named, Paper) and is_one(named, paper) for named in self.named.values())

    async def _resolve(self, ref: Ref) -> Paper | RefdeskError:
        try:
            return await self._resolver.by_ref(ref, year=self.reference.year)
        except RefdeskError as error:
            return error.with_traceback(None)

    async def _paper_of(self, ref: Id) -> Paper | RefdeskError:
        if ref not in self.named:
            found = await self._resolve(ref)
            if isinstance(found, AmbiguousError):
                found = max(found.candidates, key=lambda paper: compare(self.reference, paper).likeness)
            self.named[ref] = found
        return self.named[ref]

    async def _by_id(self) -> Comparison | None:
        """An id counts if the title or the authors bear it out."""
        reference, matches = self.reference, []
        for ref in sorted(reference.refs, key=lambda ref: isinstance(ref, ArxivRef) != reference.is_preprint):
            paper = await self._paper_of(ref)
            if not isinstance(paper, Paper):
                continue
            self._settle_title(paper.records)
            match = compare(self.reference, paper)
            if match.differs_in("title") and isinstance(ref, ArxivRef):
                match = await self._with_earlier_versions(match)
            if not match.differs_in("title"):
                return match
            if match.has_authors or match.likeness > NEAR_TITLE_WITH_ID:
                matches.append(match)
        return _closest(matches)

    async def _by_title(self) -> Comparison | None:
        if not self.reference.title:
            return None
        found = await self._resolve(self._title)
        self.nearest = [found] if isinstance(found, Paper) else found.candidates
        self._settle_title([record for paper in self.nearest for record in paper.records])
        matches = (compare(self.reference, paper) for paper in self.nearest)
        match = _closest(each for each in matches if self._is_plausible(each))
        if isinstance(found, ServiceError):
            self._outages.append(found.note)
        elif isinstance(found, Paper):
            if not match or match.differs_in("title") or not match.shared_authors:
                self._outages += found.shortfalls  # whoever did not answer may have the very paper
        elif match:  # a candidate has not been followed to its other versions
            ref = identifier_in(match.paper.id)
            whole = ref and await self._resolve(ref)
            if isinstance(whole, Paper):
                return self._compared(whole, match.paper.records)
        return match

    async def _by_locator(self) -> Comparison | None:
        """Physicists cite by journal, volume and first page."""
        reference = self.reference
        place = f"{reference.venues[0]} {reference.volume} {reference.pages} {reference.year or ''}"
        found = await self._asker.ask("publisher", TitleRef(place, authors=reference.authors.names))
        for record in found or ():
            match = compare(reference, self._asker.merge([record]))
            agreeing = {field for field, outcome, *_ in locators(reference, [record]) if outcome == "agrees"}
            if match.shared_authors and {"volume", "pages"} <= agreeing:
                return match
        return None

    def _settle_title(self, records: Sequence[Record]) -> None:
        """A printed title's bounds are a guess. A record by its authors that it quotes settles them."""
        reference = self.reference
        if not reference.text or any(is_title_of(reference.title, record) for record in records):
            return
        pieces = [title_key(piece) for piece in re.split(_TITLE_BOUND, reference.text) if words(piece)]
        runs = {"".join(pieces[start : start + size]) for start in range(len(pieces)) for size in _PIECES}
        for record in sorted(records, key=lambda record: -len(record.title)):
            is_theirs = shared_authors(reference.authors.names, record.authors, lenient=True)
            if is_theirs and title_key(record.title) in runs:
                self.reference = replace(reference, title=record.title)
                return

    def _is_plausible(self, match: Comparison) -> bool:
        """Whether the reference is this paper with mistakes, rather than another one that we lack."""
        reference = self.reference
        is_placed = bool(reference.venues and reference.year) and not match.differs_in("venue", "year")
        if not match.differs_in("title"):
            is_distinctive = len(content_words(reference.title)) >= DISTINCTIVE_WORDS
            is_likely = (
                is_distinctive or match.shared_authors > 0 or not (reference.authors.names or match.problems)
            )
            return is_placed or match.has_authors or (match.likeness == 1 and is_likely)
        if not match.has_authors:
            return is_placed and match.likeness > NEAR_TITLE_WITH_PLACE
        return match.likeness > (
            NEAR_TITLE_WITH_AUTHORS if match.differs_in("venue", "year", "author") else NEAR_TITLE
        )

    async def _with_other_versions(self, match: Comparison) -> Comparison:
        reference = self.reference
        if match.differs_in("venue", "year") and not reference.is_preprint and not self.nearest:
            titled = await self._by_title()  # an id does not lead to every version
            if titled and titled.has_authors and not titled.differs_in("title"):
                match = self._compared(match.paper, titled.paper.records)
        if match.differs_in("venue") and not any(map(is_in_dblp, reference.venues)):
            found = await self._asker.ask(
                "publisher", TitleRef(match.record.title, authors=match.record.authors)
            )
            own = match.paper.records
            match = self._compared(
                match.paper, [r for r in found or () if any(same_work(r, one) for one in own)]
            )
        # Catalogues take names and their order from publishers' lists, which are not always the paper's own.
        is_nearly_right = match.has_authors and match.differs_in("title", "author")
        needs_preprint = is_nearly_right or (
            match.problems and (reference.is_preprint or not match.record.formal)
        )
        if (
            needs_preprint
            and self._asker.is_on("archive")
            and not any(r.is_preprint for r in match.paper.records)
        ):
            match = self._compared(
                match.paper, await preprints_of(self._asker, match.paper, match.record.title)
            )
        if match.differs_in("title", "author") and match.shared_authors:
            match = await self._with_earlier_versions(match)
        return match

    async def _with_earlier_versions(self, match: Comparison) -> Comparison:
        """Titles and author lists change between versions."""
        latest = next((record for record in match.paper.records if record.is_preprint), None)
        if not latest:
            self._outages += match.paper.shortfalls
            return match
        return self._compared(match.paper, await self._asker.earlier_versions(latest, MOST_VERSIONS) or ())

    def _compared(self, paper: Paper, more: Sequence[Record]) -> Comparison:
        return compare(self.reference, replace(paper, records=tuple(dict.fromkeys((*paper.records, *more)))))


def _closest(matches: Iterable[Comparison | None]) -> Comparison | None:
    def distance(match: Comparison) -> tuple[float, ...]:
        basics = [match.differs_in("title"), not match.shared_authors]
        return sum(basics), len(match.problems), -match.likeness

    return min(filter(None, matches), key=distance, default=None)
