"""The passages of a paper that say most about some words, ranked by BM25."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from ..convert.markdown import END_MARK
from ..matching.titles import content_words
from ..papers.words import fold
from .outline import Section, heading_at
from .part_places import Place
from .parts import Parts
from .table_rows import best_lines

_SHORTEST = 400
"""Characters. Shorter paragraphs are joined to the next, so that a formula stays with its sentence."""
_LONGEST = 2200
_LONGEST_FLOAT = 3200
"""Five of them fit in an answer."""
_END_MARK = re.compile(rf"(?m)\n*^[> ]*{END_MARK.format('.+')}$")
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
    """A float or a long table is a passage of its own, so that no number is parted from what it means."""

    def __init__(self, markdown: str, sections: Sequence[Section], parts: Parts) -> None:
        self._markdown, self._sections, self._parts = markdown, sections, parts
        wholes = dict(_long_tables(markdown))
        wholes |= {parts.span(place): parts.text(place) for place in parts.floats}
        self._passages: list[Passage] = []
        done = 0
        for start, end in sorted(wholes, key=lambda span: (span[0], -span[1])):
            if start >= done:
                self._passages += [*self._running_text(done, start), self._passage(start, wholes[start, end])]
                done = end
        self._passages += self._running_text(done, len(markdown))
        self._plain = [_plain(passage.text) for passage in self._passages]

    def _running_text(self, start: int, end: int) -> Iterator[Passage]:
        headings = (section.start for section in self._sections if start < section.start < end)
        for first, last in pairwise([start, *headings, end]):
            passages = (
                self._passage(at, self._markdown[at:to]) for at, to in _spans(self._markdown, first, last)
            )
            yield from (passage for passage in passages if passage.text)

    def _passage(self, start: int, text: str) -> Passage:
        return Passage(heading_at(self._sections, start), start, _END_MARK.sub("", text).strip())

    def best(self, query: str, limit: int, named: Sequence[Place] = ()) -> list[Passage]:
        """The parts that the query names come first."""
        stems = list(dict.fromkeys(re.sub(_ENDING, "", word) for word in content_words(query)[:_MOST_WORDS]))
        first = [self._passage(self._parts.span(place)[0], self._parts.text(place)) for place in named]
        found = [*first, *(passage for passage in self._ranked(query, stems) if passage not in first)]
        return [_shortened(passage, query, stems) for passage in found[:limit]]

    def _ranked(self, query: str, stems: Sequence[str]) -> list[Passage]:
        scores, shared = [0.0] * len(self._plain), [0] * len(self._plain)
        sizes = [min(len(text), _LONGEST) for text in self._plain]  # no more of a long table is shown
        average = sum(sizes) / max(len(sizes), 1)
        for stem in stems:
            counts = [text.count(_needle(stem)) for text in self._plain]
            rarity = math.log(1 + len(counts) / (sum(map(bool, counts)) + 0.5))
            for index, count in enumerate(counts):
                if count:
                    scores[index] += rarity * count / (count + _HALF_K1 + _HALF_K1 * sizes[index] / average)
                    shared[index] += 1
        phrase = _plain(query).rstrip()

        def merit(index: int) -> float:
            is_reference = self._passages[index].section.startswith("References")
            score = scores[index] * shared[index] * (2 if phrase in self._plain[index] else 1)
            return score / _REFERENCES_PENALTY if is_reference else score

        ranked = sorted((index for index, count in enumerate(shared) if count), key=merit, reverse=True)
        return [self._passages[index] for index in ranked]


def _long_tables(markdown: str) -> Iterator[tuple[tuple[int, int], str]]:
    for table in re.finditer(r"(?m)(?:^\|.*\n?)+", markdown):
        if len(table[0]) > _LONGEST - _SHORTEST:
            yield table.span(), table[0]


def _shortened(passage: Passage, query: str, stems: Sequence[str]) -> Passage:
    """Of a long float, the lines that have most of the words that its other lines lack."""
    if len(passage.text) <= _LONGEST_FLOAT:
        return passage
    lines = passage.text.split("\n")
    plain = list(map(_plain, lines))
    merits = [0.0] * len(lines)
    for needle in (_plain(query), *map(_needle, stems)):
        having = [index for index, line in enumerate(plain) if needle in line]
        for index in having:
            merits[index] += math.log(1 + len(lines) / len(having))
    return Passage(passage.section, passage.start, best_lines(lines, merits, _LONGEST_FLOAT))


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
