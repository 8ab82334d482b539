"""Brings the many spellings of a title or name to one form, for comparison only."""

import re
import unicodedata
from functools import lru_cache

from ..tex.decoding import GREEK, untex

_UNDECOMPOSED = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_TO_LATIN = str.maketrans(GREEK | _UNDECOMPOSED | {"∞": "infty"})

_WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """Lower case, without TeX or accents, and with Greek letters spelled out."""
    text = untex(text)
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_TO_LATIN)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    """The folded runs of letters and digits."""
    return tuple(_WORD.findall(fold(text)))


def typed_words(text: str) -> tuple[str, ...]:
    """In lower case but not folded, for a service that may not fold either."""
    return tuple(_WORD.findall(unicodedata.normalize("NFC", text).lower()))
