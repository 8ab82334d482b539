"""Format 1 of dblp's index: its files, and how records are packed.

Records are stored in the dump's order, a few dozen to a compressed block.
"""

from collections.abc import Sequence

import msgspec

from ....index.tables import line_of, packed
from ..records import Fields

RECORDS_FILE = "entries.bin"
HASH_TABLE_FILE = "marks.bin"
WORDS_FOLDER = "words"
PER_BLOCK = 32
"""A record's number is its block's number times this, plus its place in the block."""
_EFFORT = 4  # zlib's level
LONGEST_EXACT_WORD = 3  # a typo in so short a word makes another word
PREPRINT_VENUE = "#corr"
"""Other informal records have no venue, since no venue filter lets them pass."""


class StoredRecord(Fields, kw_only=True, array_like=True, gc=False):
    parent: str = ""
    """The key of the proceedings or book."""


_decode = msgspec.json.Decoder(StoredRecord).decode


def pack(records: Sequence[StoredRecord]) -> list[bytes]:
    return packed(records, PER_BLOCK, _EFFORT)


def unpack(block: bytes, place: int) -> StoredRecord:
    return _decode(line_of(block, place))
