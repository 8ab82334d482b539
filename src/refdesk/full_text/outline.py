"""The sections of a Markdown text, and finding one by its number or roughly its name."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from msgspec import Struct

_HEADING_OR_FENCE = r"(?m)^(?:(#{1,6}) +(\S.*)|(```+|~~~+)([^`\n]*)$)"
_NUMBER = r"(?:\d{1,3}|[IVX]{1,6}|[A-Z]\d{0,2})(?:[.-](?:\d{1,3}|[A-Za-z]\d{0,2}))*"
_LABEL = r"(?i:§ ?|(?:(?:sub)*section|sec\.?|chapter|appendix|part) )"
_NUMERALS = {"I": 1, "V": 5, "X": 10}
_SHORTEST_STEM = 4  # letters; shorter words begin too many others
_TYPO_ALLOWED_OVER = (4, 10)  # letters, for the first typo and for the second
_OTHER_NAMES = (
    ("method", "approach", "methodology"),
    ("experiments", "evaluation", "results"),
    ("conclusion", "concluding", "summary"),
    ("references", "bibliography"),
    ("related work", "prior work", "previous work", "literature review"),
)


class Section(Struct, frozen=True):
    """`start` and `end` are offsets into the text, and take in the subsections."""

    heading: str
    """With its number, if it has one."""
    level: int
    """1 for the paper's top sections."""
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start


def headings(markdown: str) -> Iterator[re.Match[str]]:
    """Group 1 is the # signs, group 2 the words. Comments in code listings are no headings."""
    fence = ""
    for match in re.finditer(_HEADING_OR_FENCE, markdown):
        if not match[3]:
            if not fence:
                yield match
        elif not fence:
            fence = match[3]
        elif match[3].startswith(fence) and not match[4].strip():
            fence = ""


def sections_of(markdown: str) -> list[Section]:
    found = list(headings(markdown))
    if [match[1] for match in found].count("#") == 1 and found[0][1] == "#":
        del found[0]  # the title
    top = min((len(match[1]) for match in found), default=1)
    sections: list[Section] = []
    next_starts = [len(markdown)] * 7
    for match in reversed(found):
        level = len(match[1]) - top + 1
        sections.append(Section(match[2].strip(), level, match.start(), min(next_starts[: level + 1])))
        next_starts[level] = match.start()
    return sections[::-1]


def heading_at(sections: Sequence[Section], offset: int) -> str:
    """That of the innermost section. Empty before the first."""
    count = bisect_right(sections, offset, key=lambda section: section.start)
    return sections[count - 1].heading if count else ""


def matching(sections: Sequence[Section], wanted: str) -> list[Section]:
    """The sections that fit best, likeliest first. A number must be met exactly."""
    wanted = wanted.strip().lstrip("#").strip()
    number = section_number(wanted)
    if not number:
        return sorted(_by_name(sections, wanted), key=lambda section: section.level)
    numbers = [number_and_name(section.heading)[0].upper() for section in sections]
    found = [s for s, own in zip(sections, numbers, strict=True) if own == number]
    found = found or [
        s for s, own in zip(sections, numbers, strict=True) if in_arabic(own) == in_arabic(number)
    ]
    # "A Simple Model" starts like an appendix, but appendices come last.
    return sorted(found, key=lambda section: (section.level, -section.start if number == "A" else 0))


def section_number(wanted: str) -> str:
    """In capitals. Empty if a name is asked for."""
    asked = re.fullmatch(rf"{_LABEL}?((?i:{_NUMBER}))\.?", wanted.strip())
    return asked[1].upper() if asked else ""


def number_and_name(heading: str) -> tuple[str, str]:
    match = re.match(rf"{_LABEL}?({_NUMBER})[.:]?(?: |$)", heading)
    return (match[1], heading[match.end() :]) if match else ("", heading)


def in_arabic(number: str) -> str:
    first, *rest = re.split(r"[.-]", number)
    if first and set(first) <= set(_NUMERALS):
        values = [_NUMERALS[letter] for letter in first]
        first = str(sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True)))
    return ".".join([first, *rest])


def _by_name(sections: Sequence[Section], wanted: str) -> list[Section]:
    from ..papers.words import words

    for name in (wanted, *(other for names in _OTHER_NAMES if _is_one_of(wanted, names) for other in names)):
        scores = [_fit(words(name), words(s.heading), words(number_and_name(s.heading)[1])) for s in sections]
        best = max(scores, default=0)
        if best:
            return [section for section, score in zip(sections, scores, strict=True) if score == best]
    return []


def _is_one_of(wanted: str, names: Sequence[str]) -> bool:
    return any(wanted.lower().removeprefix("the ").rstrip("s") == name.rstrip("s") for name in names)


def _fit(wanted: Sequence[str], heading: Sequence[str], name: Sequence[str]) -> float:
    from ..matching.titles import STOP_WORDS

    wanted_words = [word for word in wanted if word not in STOP_WORDS and word != "section"]
    if wanted and wanted in (heading, name):
        return 4
    if not wanted_words:
        return 0
    shared = sum(any(_is_like(word, own) for own in heading) for word in wanted_words)
    if shared == len(wanted_words):
        return 3 if len(name) <= len(wanted) else 2
    covers_name = name and all(any(_is_like(word, own) for word in wanted) for own in name)
    return shared / len(wanted_words) if covers_name or 2 * shared > len(wanted_words) else 0


def _is_like(word: str, other: str) -> bool:
    """Equal but for the ending or a typo."""
    if word == other or min(len(word), len(other)) < _SHORTEST_STEM:
        return word == other or (not word.isascii() and word in other)
    if other.startswith(word.removesuffix("s")) or word.startswith(other.removesuffix("s")):
        return True
    if word[0] != other[0] or abs(len(word) - len(other)) > 2:
        return False
    from rapidfuzz.distance import OSA

    return OSA.distance(word, other) <= sum(len(word) > length for length in _TYPO_ALLOWED_OVER)
