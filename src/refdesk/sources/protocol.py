"""What a source is. Register another with `Desk.register_source` or the entry point `refdesk.sources`."""

from collections.abc import Sequence
from datetime import date
from itertools import zip_longest
from typing import Literal, Protocol

from msgspec import Struct

from ..errors import InvalidInputError
from ..notes import Note
from ..papers.paper import Paper
from ..papers.query import Query
from ..papers.record import Record
from ..papers.refs import ArxivRef, DblpRef, DoiRef, Ref, TitleRef

Role = Literal["archive", "catalogue", "publisher", "registry", "extra"]
"""What a look-up asks a source for.

- `archive`: preprints, with their versions.
- `catalogue`: publications. An id also brings the records that could be other versions of that work.
- `publisher`: the publishers' own records, for DOIs and titles that no catalogue has, and for retractions.
- `registry`: DOIs that no publisher's source has.
- `extra`: every paper, so that its record is merged with the others'; and whatever they all lack.
"""


class Profile(Struct, frozen=True, kw_only=True):
    """What a source declares about itself. The defaults are those of a source that declares nothing."""

    label: str = ""
    """How messages name it. By default, its name."""
    role: Role = "extra"
    refs: tuple[type[Ref], ...] = (ArxivRef, DoiRef, DblpRef, TitleRef)
    """The kinds of reference that `lookup` is given."""
    filters: tuple[Literal["venue", "category"], ...] = ("venue", "category")
    """Of the filters that not every source can apply, those that `search` can."""
    searched: Literal["by default", "on request", "never"] = "by default"
    authority: int = 0
    """Of two publications or two preprints, the one from the higher source is cited."""
    records_per_paper: int = 1
    """In a search's answer, as a rule."""


class Answer(Struct, frozen=True, omit_defaults=True):
    """No records means "asked, and there is none". A source that could not ask raises `ServiceError`."""

    records: tuple[Record, ...] = ()
    """For a search, in the order asked for."""
    total: int = 0
    """For a search, how many records match in all."""
    warnings: tuple[Note | str, ...] = ()
    referral: str = ""
    """Where a registry sends the asker on, such as to the DOI that a short one stands for."""


def united(answers: Sequence[Answer], query: Query) -> Answer:
    """One source's answers to the alternatives of an `OR`, taken in turns."""
    if len(answers) == 1:
        return answers[0]
    turns = zip_longest(*(answer.records for answer in answers))
    records = list(dict.fromkeys(record for turn in turns for record in turn if record))
    records.sort(key=lambda record: query.direction * (record.year or 0))
    unread = sum(max(answer.total - len(answer.records), 0) for answer in answers)
    warnings = tuple(warning for answer in answers for warning in answer.warnings)
    return Answer(tuple(records[: query.limit]), len(records) + unread, warnings)


CiterSort = Literal["cited", "newest"]


class Citer(Struct, frozen=True, omit_defaults=True):
    """A paper that cites another. Its record is shown, but never cited from."""

    record: Record
    cited_by: int | None = None
    """How often it is cited in turn."""
    date: str = ""
    """When it appeared, in ISO 8601, if more than the year is known."""


class CiterQuery(Struct, frozen=True, kw_only=True):
    sort: CiterSort = "cited"
    first_year: int | None = None
    last_year: int | None = None
    depth: int = 1
    """At least this many are wanted, from the start of the list."""

    def allows_year(self, year: int | None) -> bool:
        return Query(first_year=self.first_year, last_year=self.last_year).allows_year(year)

    def rank(self, citer: Citer) -> tuple[int, str]:
        """The highest comes first."""
        if self.sort == "cited":
            return citer.cited_by or 0, ""
        return citer.record.year or 0, citer.date


class Citers(Struct, frozen=True, kw_only=True, omit_defaults=True):
    citers: tuple[Citer, ...] = ()
    """The start of the list, filtered and in order. A deeper query's answer starts with the same ones."""
    total: int = 0
    """The length of the whole list."""
    has_more: bool = False
    """A deeper query would give more."""
    is_cut: bool = False
    """The source has more than it can give, so `total` is a lower bound."""
    lacks_paper: bool = False
    """It does not know the cited paper, which is not the same as knowing nobody who cites it."""
    warnings: tuple[Note | str, ...] = ()


class UnsearchableError(InvalidInputError):
    """The source has no way to ask this, so its silence would not mean that there are no such papers."""


class Source(Protocol):
    """All that a source must have. It may add a `profile`, and `BaseSource`'s `open_copies` and `citers`."""

    @property
    def name(self) -> str: ...

    async def search(self, query: Query) -> Answer:
        """Filters that the source cannot apply are applied afterwards."""

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        """For each reference, the records that may be that work. The caller decides which of them are."""


class BaseSource:
    """A source as the rest of refdesk sees it. It overrides the abilities that it has."""

    name: str
    profile: Profile

    @property
    def label(self) -> str:
        return self.profile.label or self.name

    async def search(self, query: Query) -> Answer:
        raise UnsearchableError(f"{self.label} cannot be searched for that.")

    def reads_free_queries(self) -> bool:
        """Whether `search` takes a `FreeQuery`. An archive may answer it with more than `limit` records."""
        return False

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        return [Answer() for _ in refs]

    def known(self, ref: Ref) -> Answer:
        """Whatever the cache holds, however old. Nobody is asked."""
        return Answer()

    def snapshot(self) -> date | None:
        """The date of the local copy from which `lookup` and `search` answer at no cost, if there is one."""
        return None

    async def newer(self, refs: Sequence[Ref], found: Sequence[Record], *, eager: bool) -> list[Answer]:
        """Answers from the service itself, if it may know more than the local copy; otherwise none.

        This is asked last, with what any source has `found` of the work. `eager` is false for a search's hit.
        """
        return []

    async def open_copies(self, doi: str) -> dict[str, bool] | None:
        """Links to the work's text, the best first, and whether each is a file. None if it keeps no links."""
        return None

    async def citers(self, paper: Paper, query: CiterQuery) -> Citers | None:
        """The papers that cite any version of this one. None if it keeps no such lists."""
        return None

    def notices(self) -> list[str]:
        """What the user should hear about how the source is set up."""
        return []

    def close(self) -> None:
        """Lets go of open files."""
