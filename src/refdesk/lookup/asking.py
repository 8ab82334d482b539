"""Puts the questions about one work to the sources, and keeps track of who could not be asked."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NoReturn

from ..errors import AmbiguousError, NotFoundError, ServiceError, UnavailableError
from ..matching.merging import merge
from ..matching.works import distinct, group_works, names
from ..notes import Note, as_notes, distinct_notes
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import ArxivRef, DoiRef, Ref, identifier_in
from ..sources.protocol import Answer, BaseSource, Role
from ..sources.registry import Sources

MOST_CANDIDATES = 8
MOST_NAMESAKES = 24
_YEARS_TO_BE_LISTED = 2  # proceedings come out, and are listed, well into the next year

_Call = Callable[[BaseSource, Sequence[Ref]], Awaitable[list[Answer]]]


def _look_up(source: BaseSource, refs: Sequence[Ref]) -> Awaitable[list[Answer]]:
    return source.lookup(refs)


class Asker:
    """Each question gives the records of all the sources of a role, or None if one could not be asked."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.failures: list[ServiceError] = []
        self._warnings: list[Note] = []

    @property
    def shortfalls(self) -> list[Note]:
        return [*(failure.note for failure in self.failures), *self._warnings]

    def is_on(self, role: Role) -> bool:
        return any(map(self.sources.is_on, self.sources.of_role(role)))

    def is_free(self, role: Role) -> bool:
        """Whether asking costs no request."""
        return all(source.snapshot() for source in self.sources.of_role(role))

    def has_indexed(self, year: int | None) -> bool:
        """Whether every local copy was made so long after that year that its service has no more of it."""
        snapshots = filter(None, (source.snapshot() for source in self.sources.all))
        return bool(year and all(day.year - year >= _YEARS_TO_BE_LISTED for day in snapshots))

    def labels(self, *roles: Role, of: Ref) -> str:
        """Such as "dblp, arXiv or Crossref": those that were asked about such a reference."""
        asked = (source for role in roles for source in self.sources.of_role(role))
        labels = [source.label for source in asked if isinstance(of, source.profile.refs)]
        *others, last = labels or ["any source"]
        return f"{', '.join(others)} or {last}" if others else last

    def merge(self, records: Iterable[Record], *, asked: bool = True, pinned: Record | None = None) -> Paper:
        return merge(records, self.sources.authority, asked=asked, pinned=pinned)

    async def ask(self, role: Role, *refs: Ref) -> list[Record] | None:
        found = await self._gather(self.sources.of_role(role), refs)
        return found and distinct(found)

    async def ask_in_turn(self, ref: Ref, *roles: Role) -> list[Record]:
        """The records that carry that id or title, from the first source that has any."""
        for role in roles:
            for source in self.sources.of_role(role):
                named = [r for r in await self._gather([source], [ref]) or () if names(ref, r)]
                if named:
                    return named
        return []

    async def in_full(self, short: DoiRef) -> DoiRef | ArxivRef:
        """What a short DOI stands for. Raises if that cannot be had."""
        answers = await self._answers(self.sources.of_role("registry"), [short]) or ()
        ref = identifier_in(next((answer.referral for answer in answers if answer.referral), ""))
        if not isinstance(ref, ArxivRef | DoiRef):
            self.give_up(f"There is no short DOI {short.doi}.")
        return ref

    async def newer(
        self, refs: Sequence[Ref], found: Sequence[Record], *, eager: bool = True
    ) -> list[Record] | None:
        """What a service has that its local copy may lack. That is dear, so it is asked last."""
        sources = [*self.sources.of_role("archive"), *self.sources.of_role("catalogue")]
        return await self._gather(
            list(filter(self.sources.is_on, sources)),
            refs,
            lambda source, some: source.newer(some, found, eager=eager),
        )

    async def versions(self, ref: ArxivRef) -> list[Record]:
        """The version asked for, then the latest if that is another. Raises if they cannot be had."""
        failures = len(self.failures)
        found = await self._gather(self.sources.of_role("archive"), [ref, ArxivRef(ref.id)])
        if found is None:
            raise self.failures.pop(failures)
        archives = self.labels("archive", of=ref)
        if not found:
            raise NotFoundError(f"{archives} has no paper {ref.id}.")
        if ref.version not in (None, found[0].version):
            latest = found[0].version
            raise NotFoundError(
                f"{archives}'s {ref.id} has no version {ref.version}; the latest is v{latest}."
            )
        return list(dict.fromkeys(found))

    async def earlier_versions(self, latest: Record, most: int) -> list[Record] | None:
        refs = [ArxivRef(latest.arxiv_id, number) for number in range(1, min(latest.version or 1, most))]
        return await self._gather(self.sources.of_role("archive"), refs)

    async def _gather(
        self, sources: Sequence[BaseSource], refs: Sequence[Ref], call: _Call = _look_up
    ) -> list[Record] | None:
        answers = await self._answers(sources, refs, call)
        return None if answers is None else [record for answer in answers for record in answer.records]

    async def _answers(
        self, sources: Sequence[BaseSource], refs: Sequence[Ref], call: _Call = _look_up
    ) -> list[Answer] | None:
        answers: list[Answer] = []
        failures: list[ServiceError] = []
        for source in sources:
            own = [ref for ref in dict.fromkeys(refs) if isinstance(ref, source.profile.refs)]
            if own and not self.sources.is_on(source):
                text = f"{source.name} was not asked, because the setting sources leaves it out."
                failures.append(UnavailableError(text, service=source.label))
            elif own:
                try:
                    answers += await call(source, own)
                except ServiceError as problem:
                    failures.append(problem)
        self.failures += failures
        self._warnings += as_notes(warning for answer in answers for warning in answer.warnings)
        return None if failures and not answers else answers

    def candidates(self, near: Iterable[Record]) -> list[Paper]:
        return [self.merge(group, asked=False) for group in group_works(near)[:MOST_CANDIDATES]]

    def give_up(self, absence: str, near: Iterable[Record] = ()) -> NoReturn:
        """Absence is only claimed when everyone has answered, and not from an old or second-hand copy."""
        candidates = self.candidates(near)
        if not self.shortfalls:
            raise NotFoundError(absence, candidates=candidates)
        reasons = " ".join(note.text for note in distinct_notes(self.shortfalls))
        if self.failures:
            raise self.failures[0].reworded(reasons, candidates)
        text = f"Nothing was found, but not every source had its say. {reasons}"
        raise UnavailableError(text, candidates=candidates, service=self.shortfalls[0].service)


def ambiguity(subject: str, papers: list[Paper]) -> AmbiguousError:
    message = f"{subject} to {len(papers)} different works. Ask again with the id of the one you mean."
    if len(papers) > MOST_NAMESAKES:
        message += f" The first {MOST_NAMESAKES} are listed."
    return AmbiguousError(message, candidates=papers[:MOST_NAMESAKES])
