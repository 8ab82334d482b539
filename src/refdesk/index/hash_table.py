"""Finds entries by key, DOI, arXiv id or title, through a table of hashes.

A mark is a string that an entry is filed under. The table holds 64-bit rows, a mark's hash and then an
entry's number, sorted and cut into blocks by their first bits. Hashes collide, so the caller checks them.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from zlib import crc32

from .blocks import BlockReader

_NUMBER_BITS = 32
_PILE_BITS = 8
_BLOCK_BITS = 15


def title_marks(key: str, length: int) -> tuple[str, str]:
    """The two halves that a title key of that length has, if it starts or ends like `key`.

    An exact title has both. One typo leaves one whole: the middle letter is in neither, for a swap across it.
    """
    return f"{length}<{key[: length // 2]}", f"{length}>{key[max(len(key) - (length - 1) // 2, 0) :]}"


def row(mark: str, number: int) -> int:
    return crc32(mark.encode()) << _NUMBER_BITS | number


class MarkSorter:
    """Keeps rows in piles, since tens of millions fit in memory as arrays but not as one list to sort."""

    def __init__(self) -> None:
        self._piles = [array("Q") for _ in range(1 << _PILE_BITS)]

    def add(self, rows: Iterable[int], first_number: int) -> None:
        piles, shift = self._piles, 64 - _PILE_BITS
        for value in rows:
            piles[value >> shift].append(value + first_number)

    def blocks(self) -> Iterator[bytes]:
        """Empties the piles."""
        block = 0
        while self._piles:
            rows, start = array("Q", sorted(self._piles.pop(0))), 0
            for _ in range(1 << _BLOCK_BITS - _PILE_BITS):
                block += 1
                end = bisect_left(rows, block << 64 - _BLOCK_BITS, start)
                yield rows[start:end].tobytes()
                start = end


def marked(table: BlockReader, mark: str) -> list[int]:
    """The numbers of the entries that may have the mark, in the dump's order."""
    lowest = row(mark, 0)
    rows = array("Q", table[lowest >> 64 - _BLOCK_BITS])
    found = rows[bisect_left(rows, lowest) : bisect_left(rows, lowest + (1 << _NUMBER_BITS))]
    return [value - lowest for value in found]
