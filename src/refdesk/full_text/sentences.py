"""The running text of a paper's Markdown, and the sentence around a place in it."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct

from .chunks import RUNNING_TEXT, chunks_of

LONGEST_SENTENCE = 600
"""Characters. Of a longer one, the part around the place is given."""

_FORMULA_OR_CODE = re.compile(r"\\.|\$(?:[^$\\]|\\.){1,2000}+\$|`[^`]{1,2000}+`")
_END = re.compile(r"""[.?!]["”’')*]{0,3}(?:\[\^[^\]]{1,20}\])? (?=["“‘(\[*$`]{0,3}[^\s,;.])|[。？！]""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\. ?g|i\. ?e|cf|vs?|viz|resp|approx|ca|pp?|w\.r\.t|a\.k\.a|s\.t|incl|esp|et)"
    r"|\b(?i:figs?|eqn?s?|refs?|secs?|sects?|tabs?|thms?|props?|defs?|lem|cor|chap|ch|vol|app|appx|alg|e\.g|cf)"
    r"|\b(?:Dr|Prof|Mrs?|Ms|St|No|Jr)|(?:^|[ (\[.])[A-Z])\Z"
)
_MAY_END = re.compile(r"\b(?:al|etc)\Z")
_TRAILING_CITATION = re.compile(r"\[[\d, –-]{1,40}\](?:\.? (?=[A-Z])|\.?$)")
_LOOK_BACK = 8  # characters: the longest abbreviation and one more


def paragraphs(markdown: str) -> Iterator[str]:
    """Each on one line. Listings and displayed formulas are left out."""
    return (chunk.words for chunk in chunks_of(markdown) if chunk.kind in RUNNING_TEXT)


def without_formulas(paragraph: str) -> str:
    """Of the same length, so that places stay. Code goes too."""

    def blank(found: re.Match[str]) -> str:
        if found[0].startswith("\\"):
            return found[0]
        return "$" * len(found[0])

    return _FORMULA_OR_CODE.sub(blank, paragraph)


class Mention(Struct, frozen=True):
    section: str
    """The nearest heading. Empty before the first."""
    sentence: str


class Sentences:
    def __init__(self, paragraph: str) -> None:
        self._text = paragraph
        prose = without_formulas(paragraph)
        ends = [] if prose.startswith("|") else _ends(prose)
        self._bounds = [0, *ends, len(paragraph)]

    def around(self, place: int) -> str:
        index = bisect_right(self._bounds, place)
        start, end = self._bounds[index - 1], self._bounds[index]
        if end - start <= LONGEST_SENTENCE:
            return self._text[start:end].strip()
        room = LONGEST_SENTENCE - len("……")
        first = max(start, min(place - room // 2, end - room))
        part = self._text[first : first + room]
        if first > start:
            part = "…" + part.split(" ", 1)[-1]
        if first + room < end:
            part = part.rsplit(" ", 1)[0] + "…"
        return part.strip()


def _ends(prose: str) -> list[int]:
    ends = []
    for found in _END.finditer(prose):
        before = prose[max(found.start() - _LOOK_BACK, 0) : found.start()]
        after = prose[found.end() : found.end() + _LOOK_BACK]
        if found[0] == ". " and _ABBREVIATION.search(before):
            continue
        if found[0].rstrip("* ") == "." and _MAY_END.search(before) and not after[0].isupper():
            continue
        # "as shown. [3] Next" cites for the sentence before; "shown. [3] proves" opens the next.
        trailing = _TRAILING_CITATION.match(prose, found.end())
        if trailing:
            ends.append(trailing.end())
        elif not re.match(r"[a-z]+\b(?<!van)(?<!von)(?<!de)", after):
            ends.append(found.end())
    return ends
