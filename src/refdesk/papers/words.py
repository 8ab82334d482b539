"""Brings the many spellings of a title or name to one form, for comparison only."""

import re
import unicodedata
from functools import lru_cache

from ..tex.decoding import untex
from ..tex.symbols import GREEK

_UNDECOMPOSED = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_TO_LATIN = str.maketrans({letter: name for name, letter in GREEK.items()} | _UNDECOMPOSED | {"∞": "infty"})

_WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """Lower case, without TeX or accents, and with Greek letters spelled out. Indexes are filed under it."""
    plain = untex(text)
    if "\\" in text:  # An escaped brace parts words no more than a bare one does.
        plain = plain.replace("{", "").replace("}", "")
    if plain.isascii():
        return plain.lower()
    letters = unicodedata.normalize("NFKD", plain).casefold().translate(_TO_LATIN)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words(text: str) -> tuple[str, ...]:
    """The folded runs of letters and digits."""
    # Titles and names come again and again. Abstracts would only fill a server's memory.
    return _remembered_words(text) if len(text) <= _LONGEST_REMEMBERED else _words(text)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text)))


_LONGEST_REMEMBERED = 300  # characters
_remembered_words = lru_cache(maxsize=20_000)(_words)


def typed_words(text: str) -> tuple[str, ...]:
    """In lower case but not folded, for a service that may not fold either."""
    return tuple(_WORD.findall(unicodedata.normalize("NFC", text).lower()))
