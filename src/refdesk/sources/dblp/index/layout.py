"""Format 1 of dblp's index: its files, how records are packed, and how text is folded for the word index.

Records are stored in the dump's order, a few dozen to a compressed block. Text is folded here, so that
tantivy only splits it at spaces.
"""

import zlib
from collections.abc import Sequence

import msgspec

from ....papers.people import SUFFIXES
from ....papers.words import words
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

_ASCII_FOLDING = bytes(
    ord(letter.lower() if letter.isalnum() or letter == "\n" else " ") for letter in map(chr, range(128))
).ljust(256)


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


def folded(text: str) -> str:
    """The `words` of each line, with spaces between them. Plain ASCII takes a quicker path."""
    if text.isascii() and not ("\\" in text or "{" in text or "}" in text or "$" in text):
        return text.encode().translate(_ASCII_FOLDING).decode()
    if "\n" in text:
        return "\n".join(map(folded, text.split("\n")))
    return " ".join(words(text))


def person_term(name: str) -> str:
    """A folded name with the family name first, as in "roe,jane,q,0001", so that a prefix finds initials."""
    parts = name.split()
    if len(parts) == 2:
        return f"{parts[1]},{parts[0]}"
    place = len(parts) - 1
    while place > 0 and (parts[place].isdigit() or parts[place] in SUFFIXES):
        place -= 1
    return ",".join((*parts[place : place + 1], *parts[:place], *parts[place + 1 :]))
