"""Format 1 of dblp's index: its files, and how records are packed.

Records are stored in the dump's order, a few dozen to a compressed block.
"""

import zlib
from collections.abc import Sequence

import msgspec

from ..records import Fields

RECORDS_FILE = "entries.bin"
HASH_TABLE_FILE = "marks.bin"
WORDS_FOLDER = "words"
PER_BLOCK = 32
"""A record's number is its block's number times this, plus its place in the block."""
_EFFORT = 4
LONGEST_EXACT_WORD = 3  # a typo in so short a word makes another word
PREPRINT_VENUE = "#corr"
"""Other informal records have no venue, since no venue filter lets them pass."""


class StoredRecord(Fields, kw_only=True, array_like=True, gc=False):
    parent: str = ""
    """The key of the proceedings or book."""


_encode = msgspec.json.Encoder().encode_lines
_decode = msgspec.json.Decoder(StoredRecord).decode


def pack(records: Sequence[StoredRecord]) -> list[bytes]:
    starts = range(0, len(records), PER_BLOCK)
    return [
        zlib.compress(_encode(records[start : start + PER_BLOCK]), _EFFORT, wbits=-15) for start in starts
    ]


def unpack(block: bytes, place: int) -> StoredRecord:
    return _decode(zlib.decompress(block, wbits=-15).split(b"\n")[place])
