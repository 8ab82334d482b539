"""An open index: records by number and by mark."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ....index.blocks import BlockReader
from ....index.hash_table import marked, title_marks
from ....index.store import ENTRIES_FILE, MARKS_FILE, WORDS_FOLDER
from ....matching.titles import title_key
from ....matching.works import names
from ....papers.record import Record
from ....papers.refs import ArxivRef, DblpRef, DoiRef
from ..records import make_record
from .entries import PER_BLOCK, StoredRecord, unpack

if TYPE_CHECKING:
    from .wordindex import WordIndex


class Reader:
    def __init__(self, folder: Path, snapshot: date) -> None:
        self._folder = folder
        self._as_of = snapshot.isoformat()
        self._parent = lru_cache(maxsize=4096)(self._with_key)

    @cached_property
    def _entries(self) -> BlockReader:
        return BlockReader(self._folder / ENTRIES_FILE)

    @cached_property
    def _marks(self) -> BlockReader:
        return BlockReader(self._folder / MARKS_FILE)

    @cached_property
    def words(self) -> "WordIndex":
        """An exact title is found without it."""
        from .wordindex import WordIndex

        return WordIndex(self._folder / WORDS_FOLDER)

    def close(self) -> None:
        for name in ("_entries", "_marks"):
            if name in vars(self):
                vars(self).pop(name).close()
        vars(self).pop("words", None)

    def entry(self, number: int) -> StoredRecord:
        block, place = divmod(number, PER_BLOCK)
        return unpack(self._entries[block], place)

    def record(self, entry: StoredRecord) -> Record:
        return make_record(entry, self._parent(entry.parent) if entry.parent else None, as_of=self._as_of)

    def _with_key(self, key: str) -> StoredRecord | None:
        return next((entry for entry in map(self.entry, self.marked(key)) if entry.key == key), None)

    def marked(self, mark: str) -> list[int]:
        return marked(self._marks, mark)

    def named(self, ref: ArxivRef | DblpRef | DoiRef) -> list[StoredRecord]:
        mark = ref.id if isinstance(ref, ArxivRef) else ref.key if isinstance(ref, DblpRef) else ref.doi
        return [entry for entry in map(self.entry, self.marked(mark)) if names(ref, self.record(entry))]

    def titled(self, title: str) -> Iterator[Record]:
        key = title_key(title)
        head, tail = map(self.marked, title_marks(key, len(key)))
        records = (self.record(self.entry(number)) for number in sorted(set(head).intersection(tail)))
        return (record for record in records if title_key(record.title) == key)
