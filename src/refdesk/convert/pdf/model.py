"""What is known of the printed page. Distances are in points, and `y` grows downwards.

Thresholds in this package are multiples of the type size (ems), unless they count characters, lines or pages.
"""

import re
from collections.abc import Callable
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from ..document import Block

_SIZE_TOLERANCE = 0.06  # measured sizes waver, but 9 point must differ from 10
LARGER, SMALLER = 1.05, 0.96  # of the body's size: half a point more, or less
SCRIPT_SIZE = 0.9  # a superscript or a subscript is smaller than this
CAP_HEIGHT = 0.7  # as in most text faces
WORD_GAP = 0.15  # wider than kerning
FULL_LINE = 25  # characters; a shorter line may be a label, a cell or a formula
WORDY = re.compile(r"[a-z]{2,},? [a-z]{2,},? [a-z]{2}")

Prose = Callable[[list[str]], str]
"""Joins printed lines into inline Markdown."""


class _Wide(Protocol):
    @property
    def left(self) -> float: ...
    @property
    def right(self) -> float: ...


class Font(Struct, frozen=True):
    name: str
    bold: bool
    italic: bool
    tall: bool = False
    """Of big operators and delimiters, which hang from a point above the baseline."""


class Cell(Struct):
    text: str
    left: float
    right: float


class Line(Struct, gc=False):
    text: str
    left: float
    right: float
    y: float
    """The baseline."""
    size: float
    font: Font
    """That of the first word."""
    run_in: int
    """How many characters are in that font before another takes over, as after a run-in heading; else 0."""
    turned: int
    """Quarter turns, if it is printed sideways. Its coordinates are then those in which it is read."""
    cells: list[Cell]
    """The parts between wide gaps, if there are any."""
    runs: list[tuple[int, str]] = []
    """Where each of its parts starts in the page's text, and the part before it was cleaned."""
    grid: "Grid | None" = None
    """The table that it belongs to."""


class Box(Struct, frozen=True, gc=False):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def meets(self, other: "Box") -> bool:
        in_line = self.left <= other.right and other.left <= self.right
        return in_line and self.top <= other.bottom and other.top <= self.bottom

    def gap_to(self, other: "Box") -> float:
        """Upwards or downwards. It is negative if they stand on one level."""
        return max(self.top - other.bottom, other.top - self.bottom)

    def within(self, other: "Box") -> "Box":
        """The part of it that lies in a box that it meets."""
        left, right = max(self.left, other.left), min(self.right, other.right)
        return Box(left, max(self.top, other.top), right, min(self.bottom, other.bottom))


CellLines = list[str]


class Grid(Struct, eq=False):
    """A table as it is printed. A spanning cell is repeated wherever it spans."""

    box: Box
    rows: list[list[CellLines]]
    """Empty if its cells cannot be told apart."""


class Page(Struct):
    height: float
    lines: list[Line]
    top: float = 0
    """Where `y` is 0, in the file's own coordinates, which grow upwards."""
    drawings: list[Box] = []
    """Rules, images and the like. They are read only on a page with a caption or rows."""


class Bookmark(Struct):
    title: str
    level: int
    page: int | None


class Segment(Struct):
    """A paragraph, or whatever else is set apart like one."""

    lines: list[Line]
    page: int
    opens_block: bool = False
    """Space, or the top of a column, comes before it."""
    indented: bool = False
    ends_short: bool = False
    role: Literal["text", "heading", "caption", "table", "footnote", "display"] = "text"
    level: int = 0
    number: str = ""
    block: Block | None = None
    """What it becomes, if an earlier stage has settled that."""

    @property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    @property
    def text(self) -> str:
        """Line by line, with hyphens as printed."""
        return "\n".join(self.texts)

    @property
    def size(self) -> float:
        return self.lines[len(self.lines) // 2].size


class Body(Struct):
    """The type in which most of the paper is set."""

    font: Font
    size: float
    leading: float
    """From one baseline to the next, as a multiple of the size."""


def without_lines(segments: list[Segment], taken: set[int]) -> list[Segment]:
    """What is left of them without the lines that have these ids."""
    kept = []
    for segment in segments:
        lines = [line for line in segment.lines if id(line) not in taken]
        if lines:
            kept.append(segment if len(lines) == len(segment.lines) else replace(segment, lines=lines))
    return kept


def share_column(one: _Wide, other: _Wide) -> bool:
    return one.left < other.right and other.left < one.right


def is_full_prose(text: str) -> bool:
    return len(text) > FULL_LINE and WORDY.search(text) is not None


def same_size(one: float, other: float) -> bool:
    return abs(one - other) <= _SIZE_TOLERANCE * other
