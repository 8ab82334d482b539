"""Comparing titles."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..papers.record import Record
from ..papers.words import words

STOP_WORDS = frozenset(
    "a an and are as at be but by for from if in into is it no not of on or such that the their then there "  # noqa: SIM905
    "these they this to via was will with".split()
)
"""Search engines drop these, so asking for one on its own finds nothing."""

_NUMBERING = r"\d+|\b(?:[ivx]{1,4}|[b-z])\b"


@lru_cache(maxsize=20_000)
def title_key(title: str) -> str:
    """Equal for titles that differ only in case, spacing, punctuation, accents, TeX, or "&" for "and"."""
    return "".join(word for word in words(title) if word != "and") or title.strip()


def same_title(a: str, b: str) -> bool:
    """For joining records, where "PointNet++" is not "PointNet"."""
    return title_key(a) == title_key(b) and ("++" in a) == ("++" in b)


def content_words(text: str) -> list[str]:
    """The words worth searching for: all of them, if there is nothing but stop words."""
    return [word for word in words(text) if word not in STOP_WORDS] or list(words(text))


def similarity(a: str, b: str) -> float:
    """From 0 to 1, by shared letters in order."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(title_key(a), title_key(b))


def numbering(title: str) -> list[str]:
    """The numbers, numerals and single letters that tell "Part II" or "GPT-4" from their siblings."""
    return re.findall(_NUMBERING, " ".join(words(title)))


def is_typo_of(typed: str, title: str) -> bool:
    """One letter added, dropped, changed or swapped, where that cannot make it the title of another work."""
    from rapidfuzz.distance import OSA

    spelled = "".join(words(typed)), "".join(words(title))
    if len(spelled[1]) < 12 or OSA.distance(*spelled, score_cutoff=1) > 1:
        return False
    extra, missing = set(words(typed)) - set(words(title)), set(words(title)) - set(words(typed))
    if any("a" + word in missing and len(word) > 5 for word in extra):
        return False  # synchronous for asynchronous
    if any("a" + word in extra and len(word) > 5 for word in missing):
        return False
    # A slip in "of" or "in" leaves a stray letter, which is no numbering.
    return (
        numbering(typed) == numbering(title)
        or (bool(missing) and missing <= STOP_WORDS)
        or (not missing and not extra - STOP_WORDS)
    )


def nearest_titles(typed: str, records: Iterable[Record]) -> list[Record]:
    """Those worth offering as candidates, likeliest first: a similar title, or one that the text is
    part of."""
    key = title_key(typed)

    def closeness(record: Record) -> float:
        return similarity(typed, record.title) + 0.5 * (key in title_key(record.title))

    return sorted((record for record in records if closeness(record) > 0.68), key=closeness, reverse=True)
