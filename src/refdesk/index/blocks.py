"""A file of numbered blocks of bytes, each with a checksum, so that damage is never read as absence."""

import os
import zlib
from array import array
from pathlib import Path

from .store import DamageError

_CHECKSUM_BYTES = 4
_OFFSET_BYTES = 8


def _checksum(block: bytes) -> bytes:
    return zlib.crc32(block, 1).to_bytes(_CHECKSUM_BYTES)  # from 1, so that zeroed bytes never pass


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
