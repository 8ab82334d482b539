"""dblp: the local index if there is one, and the live endpoint for what could be newer."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from ...errors import ServiceError
from ...papers.query import Query
from ...papers.record import Record
from ...papers.refs import ArxivRef, DblpRef, DoiRef, Ref, TitleRef, UrlRef
from ..context import Context
from ..protocol import Answer, BaseSource, Profile
from .index.source import LocalDblp

if TYPE_CHECKING:
    from .live import LiveDblp

SNAPSHOT_GOOD_FOR_DAYS = 45
"""Snapshots are monthly, and come out within the first two weeks."""
_WAIT_WORTH_A_HINT = 0.3
"""Of one interval at dblp's gate."""
_INDEX_HINT = (
    "dblp allows one request in 10 s, and you have had to wait for it. "
    "`refdesk index build` downloads all of dblp once (about 1.1 GB), after which its answers are instant."
)


class Dblp(BaseSource):
    name = "dblp"
    # A publication and its CoRR mirror are two records.
    profile = Profile(
        role="catalogue",
        refs=(ArxivRef, DoiRef, DblpRef, TitleRef, UrlRef),
        filters=("venue",),
        authority=3,
        records_per_paper=2,
    )

    def __init__(self, context: Context) -> None:
        self._context = context
        self.index = LocalDblp(context.settings)
        url = context.settings.dblp_sparql_url
        self._service = context.client.services.add("dblp-sparql", self.label, url, 10)

    @cached_property
    def live(self) -> "LiveDblp":
        from .live import LiveDblp

        return LiveDblp(self._context, self._service)

    def snapshot(self) -> date | None:
        return self.index.snapshot()

    async def search(self, query: Query) -> Answer:
        return await (self.index if self.snapshot() else self.live).search(query)

    def reads_free_queries(self) -> bool:
        return bool(self.snapshot())

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        """The index does not file records under their links."""
        if self.snapshot() and not any(isinstance(ref, UrlRef) for ref in refs):
            with suppress(ServiceError):  # a damaged index, of which `notices` tells
                return await self.index.lookup(refs)
        return await self.live.lookup(refs)

    async def newer(self, refs: Sequence[Ref], found: Sequence[Record], *, eager: bool) -> list[Answer]:
        snapshot = self.snapshot()
        if not snapshot or not _could_be_newer(found, snapshot, eager=eager):
            return []
        try:
            return await self.live.lookup(refs)
        except ServiceError as problem:
            if found:
                raise
            raise problem.reworded(
                f"The local index of {snapshot} does not have it. {problem.text}"
            ) from None

    def notices(self) -> list[str]:
        """The hint is given once a month."""
        if self.index.trouble:
            return [self.index.trouble]
        cache = self._context.cache
        has_waited = self._context.client.intervals_waited(self._service) > _WAIT_WORTH_A_HINT
        is_due = has_waited and not cache.trouble and not self.snapshot()
        return [_INDEX_HINT] if is_due and cache.is_first_time("index hint") else []

    def close(self) -> None:
        self.index.close()


def _could_be_newer(found: Sequence[Record], snapshot: date, *, eager: bool) -> bool:
    if any(record.formal and record.dblp_key for record in found):
        return False
    if not found or (date.today() - snapshot).days > SNAPSHOT_GOOD_FOR_DAYS:
        return True
    if not eager or any(record.dblp_key for record in found):
        return False
    if any(record.is_preprint for record in found):  # dblp mirrors only computer science
        return any(record.is_computer_science for record in found)
    return (found[0].year or 0) >= snapshot.year - 1
