"""How publications are stored: in the dump's order, a few dozen to a compressed block."""

import zlib
from collections.abc import Sequence

import msgspec

from ..records import Fields

PER_BLOCK = 32
"""An entry's number is its block's number times this, plus its place in the block."""
_EFFORT = 4


class StoredRecord(Fields, kw_only=True, array_like=True, gc=False):
    parent: str = ""
    """The key of the proceedings or book."""


_encode = msgspec.json.Encoder().encode_lines
_decode = msgspec.json.Decoder(StoredRecord).decode


def pack(entries: Sequence[StoredRecord]) -> list[bytes]:
    starts = range(0, len(entries), PER_BLOCK)
    return [
        zlib.compress(_encode(entries[start : start + PER_BLOCK]), _EFFORT, wbits=-15) for start in starts
    ]


def unpack(block: bytes, place: int) -> StoredRecord:
    return _decode(zlib.decompress(block, wbits=-15).split(b"\n")[place])
