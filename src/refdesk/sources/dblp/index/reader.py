"""An open index: records by number, by id, by title, and by a title with one typo."""

from collections.abc import Iterator
from datetime import date
from functools import cache, cached_property, lru_cache
from pathlib import Path
from string import ascii_lowercase, digits
from typing import TYPE_CHECKING

from ....index.tables import BlockReader, filed_under, title_halves
from ....matching.titles import title_key
from ....matching.works import names
from ....papers.record import Record
from ....papers.refs import ArxivRef, DblpRef, DoiRef
from ....papers.words import words
from ..records import make_record, plain_title
from .layout import HASH_TABLE_FILE, PER_BLOCK, RECORDS_FILE, WORDS_FOLDER, StoredRecord, unpack

if TYPE_CHECKING:
    from .wordindex import WordIndex

_CROWD = 100
"""Reading more records than this takes longer than trying every spelling."""


class Reader:
    def __init__(self, folder: Path, snapshot: date) -> None:
        self._folder = folder
        self._as_of = snapshot.isoformat()
        self._parent = lru_cache(maxsize=4096)(self._with_key)

    @cached_property
    def _records(self) -> BlockReader:
        return BlockReader(self._folder / RECORDS_FILE)

    @cached_property
    def _hash_table(self) -> BlockReader:
        return BlockReader(self._folder / HASH_TABLE_FILE)

    @cached_property
    def words(self) -> "WordIndex":
        """An exact title is found without it."""
        from .wordindex import WordIndex

        return WordIndex(self._folder / WORDS_FOLDER)

    def close(self) -> None:
        for name in ("_records", "_hash_table"):
            if name in vars(self):
                vars(self).pop(name).close()
        vars(self).pop("words", None)

    def stored(self, number: int) -> StoredRecord:
        block, place = divmod(number, PER_BLOCK)
        return unpack(self._records[block], place)

    def record(self, stored: StoredRecord) -> Record:
        return make_record(stored, self._parent(stored.parent) if stored.parent else None, as_of=self._as_of)

    def numbered(self, number: int) -> Record:
        return self.record(self.stored(number))

    def _with_key(self, key: str) -> StoredRecord | None:
        return next((stored for stored in map(self.stored, self.filed_under(key)) if stored.key == key), None)

    def filed_under(self, term: str) -> list[int]:
        return filed_under(self._hash_table, term)

    def named(self, ref: ArxivRef | DblpRef | DoiRef) -> list[StoredRecord]:
        match ref:
            case ArxivRef(id=term) | DblpRef(key=term) | DoiRef(doi=term):
                candidates = map(self.stored, self.filed_under(term))
        return [stored for stored in candidates if names(ref, self.record(stored))]

    def titled(self, title: str) -> Iterator[Record]:
        key = title_key(title)
        head, tail = map(self.filed_under, title_halves(key, len(key)))
        records = map(self.numbered, sorted(set(head).intersection(tail)))
        return (record for record in records if title_key(record.title) == key)


def within_one_typo(reader: Reader, text: str) -> list[str]:
    """One title for each title key, found by the half of it that the typo has left whole."""
    from rapidfuzz.distance import OSA

    key, spelled = title_key(text), "".join(words(text))
    # Keys leave out "and", so a slip that makes or breaks that word moves up to four letters.
    slack = 4 if any("and" in word or OSA.distance(word, "and") == 1 for word in words(text)) else 1
    near = {}
    for number in sorted(_sharing_a_half(reader, key, slack)):
        title = plain_title(reader.stored(number).title)
        if OSA.distance(key, title_key(title)) <= 1 or OSA.distance(spelled, "".join(words(title))) <= 1:
            near[title_key(title)] = title
    return list(near.values())


def _sharing_a_half(reader: Reader, key: str, slack: int) -> set[int]:
    filed = cache(lambda term: frozenset(reader.filed_under(term)))
    lengths = range(max(len(key) - slack, 1), len(key) + slack + 1)
    halves = {term for length in lengths for term in title_halves(key, length)}
    crowded = {term for term in halves if len(filed(term)) > _CROWD}
    numbers = {number for term in halves - crowded for number in filed(term)}
    # Such as "Proceedings of…". Then the other half must fit too, in some spelling.
    for spelling in _spellings(key) if crowded else ():
        head, tail = title_halves(spelling, len(spelling))
        if head in crowded or tail in crowded:
            numbers.update(sorted(filed(head) & filed(tail))[:_CROWD])
    return numbers


def _spellings(key: str) -> Iterator[str]:
    for place in range(len(key) + 1):
        before, here, after = key[:place], key[place : place + 1], key[place + 1 :]
        yield before + after
        yield before + after[:1] + here + after[1:]
        for letter in ascii_lowercase + digits:
            yield before + letter + after
            yield before + letter + here + after
