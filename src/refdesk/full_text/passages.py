"""The passages of a paper that say most about some words, ranked by BM25."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from ..matching.titles import content_words
from ..papers.words import fold
from .outline import Section

_SHORTEST = 400
"""Characters. Shorter paragraphs are joined to the next, so that a formula stays with its sentence."""
_LONGEST = 2200
_MOST_WORDS = 30
_HALF_K1 = 0.6  # BM25 with k1 = 1.2 and b = 0.5
_REFERENCES_PENALTY = 4  # cited titles are full of keywords, and say nothing
_ENDING = r"(?<=\w{4})(?:ations?|ings?|ions?|ies|ed|es|ly|[sey])$|(?<=\w{3})(?<!s)s$"


class Passage(Struct, frozen=True):
    section: str
    """The heading of the innermost section."""
    start: int
    text: str


class Passages:
    def __init__(self, markdown: str, sections: Sequence[Section]) -> None:
        starts = [0, *(section.start for section in sections), len(markdown)]
        names = ["", *(section.heading for section in sections)]
        self._passages = [
            Passage(names[bisect_right(starts, start) - 1], start, markdown[start:end].strip())
            for first, last in pairwise(starts)
            for start, end in _spans(markdown, first, last)
        ]
        self._plain = [_plain(passage.text) for passage in self._passages]

    def best(self, query: str, limit: int) -> list[Passage]:
        stems = dict.fromkeys(re.sub(_ENDING, "", word) for word in content_words(query)[:_MOST_WORDS])
        scores, shared = [0.0] * len(self._plain), [0] * len(self._plain)
        average = sum(map(len, self._plain)) / max(len(self._plain), 1)
        for stem in stems:
            counts = [text.count(_needle(stem)) for text in self._plain]
            rarity = math.log(1 + len(counts) / (sum(map(bool, counts)) + 0.5))
            for index, count in enumerate(counts):
                if count:
                    scores[index] += (
                        rarity * count / (count + _HALF_K1 + _HALF_K1 * len(self._plain[index]) / average)
                    )
                    shared[index] += 1
        phrase = _plain(query).rstrip()

        def merit(index: int) -> float:
            is_reference = self._passages[index].section.startswith("References")
            score = scores[index] * shared[index] * (2 if phrase in self._plain[index] else 1)
            return score / _REFERENCES_PENALTY if is_reference else score

        ranked = sorted((index for index, count in enumerate(shared) if count), key=merit, reverse=True)
        return [self._passages[index] for index in ranked[:limit]]


def _plain(text: str) -> str:
    return " " + re.sub(r"[\W_]+", " ", fold(text.replace("\\", " "))) + " "


def _needle(stem: str) -> str:
    """A word's beginning; a number or a short word whole; anywhere in scripts without spaces."""
    if not stem.isascii():
        return stem
    return f" {stem} " if len(stem) < 3 or stem.isdigit() else f" {stem}"


def _spans(markdown: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        limit = min(start + _LONGEST, end)
        cut = markdown.find("\n\n", start + _SHORTEST, limit)
        # A formula or a table belongs to the words before it.
        while cut > 0 and markdown.startswith(("$$", "|"), cut + 2):
            further = markdown.find("\n\n", cut + 2, limit)
            if further < 0:
                break
            cut = further
        if cut < 0 and limit < end:
            cut = markdown.rfind("\n", start + _SHORTEST, limit)
        cut = limit if cut < 0 else cut
        yield start, cut
        start = cut
