"""The paragraphs, rows, formulas and listings of a Markdown text, each with its place."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from ..convert.markdown import END_MARK


class Kind(Enum):
    PROSE = auto()
    HEADING = auto()
    FOOTNOTE = auto()
    ROW = auto()
    PICTURE = auto()
    FORMULA = auto()
    CODE = auto()
    END = auto()


RUNNING_TEXT = (Kind.PROSE, Kind.HEADING, Kind.FOOTNOTE, Kind.ROW)

_FENCE = re.compile(r"(?:[-+*] |\d+\. )?(```+|~~~+|\$\$(?:$|(?=\\begin(?!.*\$\$))))")
_OPENING = re.compile(
    r"(?P<ROW>(?=\|))|(?P<HEADING>#+ )|(?P<FOOTNOTE>\[\^[^\]]{1,20}\]: )|(?P<PICTURE>(?=!\[|\[drawing\]))"
    r"|(?P<FORMULA>(?=\$\$.*\$\$$))|(?P<PROSE>[-+*] |(?=\d{1,3}\. ))"
)
"""What starts a chunk even without an empty line before it."""
_END = re.compile(END_MARK.format("(.+)"))


class Chunk(Struct, frozen=True):
    kind: Kind
    start: int
    end: int
    words: str
    """On one line, without the signs of a heading, footnote, bullet or quote. Of an end mark, its label."""


def chunks_of(markdown: str) -> Iterator[Chunk]:
    kind, start, end = Kind.PROSE, 0, 0
    lines: list[str] = []
    fence = ""
    for offset, raw in _lines(markdown):
        line = raw.lstrip("> \t").rstrip()
        mark = _FENCE.match(line)
        if fence:
            lines.append(line)
            end = offset + len(raw)
            if (mark and mark[1].startswith(fence)) or (fence == "$$" and line.endswith(fence)):
                yield _chunk(kind, start, end, lines)
                lines, fence = [], ""
            continue
        opening, ending = _OPENING.match(line), _END.fullmatch(line)
        if lines and (mark or opening or ending or not line or kind is Kind.HEADING):
            yield _chunk(kind, start, end, lines)
            lines = []
        if not line:
            continue
        end = offset + len(raw)
        if not lines:
            kind, start = Kind.PROSE, offset
        if mark:
            fence = mark[1]
            kind = Kind.FORMULA if fence == "$$" else Kind.CODE
        elif ending:
            yield Chunk(Kind.END, start, end, ending[1])
            continue
        elif opening:
            kind, line = Kind[opening.lastgroup or ""], line[opening.end() :]
        lines.append(line)
    if lines:
        yield _chunk(kind, start, end, lines)


def _lines(markdown: str) -> Iterator[tuple[int, str]]:
    offset = 0
    for line in markdown.split("\n"):
        yield offset, line
        offset += len(line) + 1


def _chunk(kind: Kind, start: int, end: int, lines: list[str]) -> Chunk:
    return Chunk(kind, start, end, " ".join(" ".join(lines).split()))
