"""The two kinds of file in an index: numbered blocks of bytes, and a hash table made of such blocks.

Each block has a checksum, so that damage is never read as absence. The hash table finds records by a term: a
key, an id or half a title. Its 64-bit rows, a term's hash and then a record's number, are sorted and cut into
blocks by their first bits. Hashes collide, so the caller checks the records.
"""

import os
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from zlib import compress, crc32, decompress

from msgspec import Struct, json

from .store import DamageError

_CHECKSUM_BYTES = 4
_OFFSET_BYTES = 8
_NUMBER_BITS = 32
_PILE_BITS = 8
_BLOCK_BITS = 15
_ROW_BITS = 64
_NO_HEADER = -15  # zlib's `wbits`; blocks have a checksum of their own


def _checksum(block: bytes) -> bytes:
    return crc32(block, 1).to_bytes(_CHECKSUM_BYTES)  # from 1, so that zeroed bytes never pass


class BlockWriter:
    """Writes the blocks, and then where each of them starts."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("xb")
        self._offsets = array("Q", [0])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def add(self, block: bytes) -> None:
        self._offsets.append(self._offsets[-1] + self._file.write(_checksum(block) + block))

    def finish(self) -> None:
        self._file.write(self._offsets)
        self._file.flush()

    def close(self) -> None:
        self._file.close()


class BlockReader:
    def __init__(self, path: Path) -> None:
        self._name = path.name
        self._file = path.open("rb", buffering=0)
        self._size = os.fstat(self._file.fileno()).st_size
        # The last offset is where the blocks end, and so where the offsets begin.
        (self._table,) = array("Q", self._read(self._size - _OFFSET_BYTES, _OFFSET_BYTES))

    def __getitem__(self, number: int) -> bytes:
        start, end = array("Q", self._read(self._table + number * _OFFSET_BYTES, 2 * _OFFSET_BYTES))
        stored = self._read(start, end - start)
        block = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] != _checksum(block):
            raise DamageError(f"a block of {self._name} fails its checksum")
        return block

    def _read(self, start: int, length: int) -> bytes:
        if not 0 <= start <= start + length <= self._size:
            raise DamageError(f"{self._name} points outside itself")
        self._file.seek(start)
        return self._file.read(length)

    def close(self) -> None:
        self._file.close()


def packed(records: Sequence[Struct], per_block: int, effort: int) -> list[bytes]:
    """Compressed blocks, with each record's JSON on a line."""
    encode = json.Encoder().encode_lines
    starts = range(0, len(records), per_block)
    return [compress(encode(records[start : start + per_block]), effort, _NO_HEADER) for start in starts]


def line_of(block: bytes, place: int) -> bytes:
    return decompress(block, _NO_HEADER).split(b"\n")[place]


def title_halves(key: str, length: int) -> tuple[str, str]:
    """The two halves that a title key of that length has, if it starts or ends like `key`.

    An exact title has both. One typo leaves one whole: the middle letter is in neither, for a swap across it.
    """
    return f"{length}<{key[: length // 2]}", f"{length}>{key[max(len(key) - (length - 1) // 2, 0) :]}"


def row(term: str, number: int) -> int:
    return crc32(term.encode()) << _NUMBER_BITS | number


class HashTableBuilder:
    """Keeps rows in piles, since tens of millions fit in memory as arrays but not as one list to sort."""

    def __init__(self) -> None:
        self._piles = [array("Q") for _ in range(1 << _PILE_BITS)]

    def add(self, rows: Iterable[int], first_number: int) -> None:
        piles, shift = self._piles, _ROW_BITS - _PILE_BITS
        for value in rows:
            piles[value >> shift].append(value + first_number)

    def blocks(self) -> Iterator[bytes]:
        """Empties the piles."""
        block = 0
        while self._piles:
            rows, start = array("Q", sorted(self._piles.pop(0))), 0
            for _ in range(1 << (_BLOCK_BITS - _PILE_BITS)):
                block += 1
                end = bisect_left(rows, block << (_ROW_BITS - _BLOCK_BITS), start)
                yield rows[start:end].tobytes()
                start = end


def filed_under(table: BlockReader, term: str) -> list[int]:
    """The numbers of the records that may have the term, in the dump's order."""
    lowest = row(term, 0)
    rows = array("Q", table[lowest >> (_ROW_BITS - _BLOCK_BITS)])
    found = rows[bisect_left(rows, lowest) : bisect_left(rows, lowest + (1 << _NUMBER_BITS))]
    return [value - lowest for value in found]
