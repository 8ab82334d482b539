"""Finds the titles that are one typo away from a text, by the half of it that the typo has left whole."""

from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase, digits

from ....index.hash_table import title_marks
from ....matching.titles import title_key
from ....papers.words import words
from ..records import plain_title
from .reader import Reader

_CROWD = 100
"""Reading more entries than this takes longer than trying every spelling."""


def within_one_typo(reader: Reader, text: str) -> list[str]:
    """One title for each title key."""
    from rapidfuzz.distance import OSA

    key, spelled = title_key(text), "".join(words(text))
    # Keys leave out "and", so a slip that makes or breaks that word moves up to four letters.
    slack = 4 if any("and" in word or OSA.distance(word, "and") == 1 for word in words(text)) else 1
    near = {}
    for number in sorted(_sharing_a_half(reader, key, slack)):
        title = plain_title(reader.entry(number).title)
        if OSA.distance(key, title_key(title)) <= 1 or OSA.distance(spelled, "".join(words(title))) <= 1:
            near[title_key(title)] = title
    return list(near.values())


def _sharing_a_half(reader: Reader, key: str, slack: int) -> set[int]:
    marked = cache(lambda mark: frozenset(reader.marked(mark)))
    lengths = range(max(len(key) - slack, 1), len(key) + slack + 1)
    halves = {mark for length in lengths for mark in title_marks(key, length)}
    crowded = {mark for mark in halves if len(marked(mark)) > _CROWD}
    numbers = {number for mark in halves - crowded for number in marked(mark)}
    # Such as "Proceedings of…". Then the other half must fit too, in some spelling.
    for spelling in _spellings(key) if crowded else ():
        head, tail = title_marks(spelling, len(spelling))
        if head in crowded or tail in crowded:
            numbers.update(sorted(marked(head) & marked(tail))[:_CROWD])
    return numbers


def _spellings(key: str) -> Iterator[str]:
    for place in range(len(key) + 1):
        before, here, after = key[:place], key[place : place + 1], key[place + 1 :]
        yield before + after
        yield before + after[:1] + here + after[1:]
        for letter in ascii_lowercase + digits:
            yield before + letter + after
            yield before + letter + here + after
