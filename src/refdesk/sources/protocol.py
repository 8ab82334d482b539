"""What a source is. Register another with `Desk.register_source` or the entry point `refdesk.sources`."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from ..papers.query import Query
from ..papers.record import Record
from ..papers.refs import Ref


class Answer(Struct, frozen=True, omit_defaults=True):
    """No records means "asked, and there is none". A source that could not ask raises `ServiceError`."""

    records: tuple[Record, ...] = ()
    """For a search, in the order asked for."""
    total: int = 0
    """For a search, how many records match in all."""
    warnings: tuple[str, ...] = ()


class Source(Protocol):
    @property
    def name(self) -> str: ...

    async def search(self, query: Query) -> Answer:
        """Filters that the source cannot apply are applied afterwards."""

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        """For each reference, the records that may be that work. The caller decides which of them are."""
