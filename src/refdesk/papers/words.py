"""Brings the many spellings of a title or name to one form, for comparison only."""

import re
import unicodedata
from functools import lru_cache

from ..tex.decoding import untex
from ..tex.symbols import GREEK

MOST_REMEMBERED = 4000
"""Of the titles or names that each cache keeps: a few searches' worth. A server's caches all fill up."""
_SHORT = 300  # characters
_MOST_LONG_REMEMBERED = 100  # an abstract's words take as much memory as those of thirty titles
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
    return _words_of_short(text) if len(text) <= _SHORT else _words_of_long(text)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text)))


_words_of_short = lru_cache(maxsize=MOST_REMEMBERED)(_words)
_words_of_long = lru_cache(maxsize=_MOST_LONG_REMEMBERED)(_words)


def typed_words(text: str) -> tuple[str, ...]:
    """In lower case but not folded, for a service that may not fold either."""
    return tuple(_WORD.findall(unicodedata.normalize("NFC", text).lower()))
