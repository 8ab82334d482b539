"""All of dblp on the user's disk."""

import os
from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ....errors import UnavailableError
from ....index.store import DamageError, IndexStore, Manifest
from ....papers.query import Query
from ....papers.refs import Ref
from ....settings import Settings
from ...protocol import Answer

if TYPE_CHECKING:
    from .reader import Reader

T = TypeVar("T")


class LocalDblp:
    """Answers take about a millisecond, so they are worked out on the event loop."""

    name = "dblp"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stamp: tuple[int, int] | None = None
        self._manifest: Manifest | None = None
        self._reader: Reader | None = None
        self.trouble = ""
        """Why the index on disk is being passed over, if it is."""

    @cached_property
    def _store(self) -> IndexStore:
        return IndexStore(self._settings)

    def snapshot(self) -> date | None:
        """The date of the index in service, or None. One `stat` notices a change of index."""
        try:
            found = os.stat(self._store.manifest_file)  # noqa: PTH116 (this is called thousands of times)
            stamp = (found.st_ino, found.st_mtime_ns)
        except OSError:
            stamp = None
        if stamp != self._stamp:
            self.close()
            self._stamp, self._manifest, self.trouble = stamp, None, ""
            try:
                self._manifest = self._store.manifest() if stamp else None
            except DamageError as damage:
                self.trouble = self._store.trouble(damage)
        return self._manifest.snapshot if self._manifest else None

    async def search(self, query: Query) -> Answer:
        from .searching import search

        return self._read(lambda reader: search(reader, query))

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        from .lookups import look_up

        return self._read(lambda reader: [Answer(look_up(reader, ref)) for ref in refs])

    def _read(self, work: Callable[["Reader"], T]) -> T:
        self.snapshot()
        if not self._manifest:
            raise UnavailableError(self.trouble or "There is no dblp index. `refdesk index build` makes one.")
        if not self._reader:
            from .reader import Reader

            self._reader = Reader(self._store.folder / self._manifest.folder, self._manifest.snapshot)
        try:
            return work(self._reader)
        except BaseException as problem:
            # tantivy reports a bad file as a ValueError, or as a Rust panic, whose class cannot be imported.
            is_panic = type(problem).__name__ == "PanicException"
            if not (is_panic or isinstance(problem, DamageError | OSError | ValueError | IndexError)):
                raise
            return self._after_failure(problem, work)

    def _after_failure(self, problem: BaseException, work: Callable[["Reader"], T]) -> T:
        """Either a new build has just taken the files away, or they are damaged and are not used again."""
        stamp = self._stamp
        self.snapshot()
        if stamp != self._stamp:
            return self._read(work)
        self.close()
        self._manifest, self.trouble = None, self._store.trouble(DamageError(problem))
        raise UnavailableError(self.trouble) from problem

    def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None
