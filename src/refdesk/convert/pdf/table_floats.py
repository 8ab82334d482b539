"""Give each table's caption its tables and notes, whether it stands over or under them."""

import re
from collections import Counter
from itertools import groupby, pairwise

from msgspec import Struct

from ..document import Block, Float, Paragraph, Picture
from . import regions
from .captions import CAPTION, SUBCAPTION, captioned, is_table_caption
from .layout import NOTE_MARK
from .model import (
    SMALLER,
    Body,
    Box,
    Page,
    Prose,
    Segment,
    is_full_prose,
    same_size,
    share_column,
)
from .regions import hull, lines_box, share_row
from .table_continuations import Continuations
from .table_rows import table_block

_NOTE = re.compile(r"(?:notes?|sources?|abbreviations) ?[:.]", re.IGNORECASE)
_UP, _DOWN = -1, 1
_WIDEST_GAP = 4  # between a caption and its table, or between two parts of one
_NOTE_GAP = 1.2  # between a table and its notes
_CAPTION_STEP = 0.8  # between the parts of a caption
_CLEARLY_NEARER = 2  # times; a caption between two tables otherwise follows the paper's habit
_RAGGED = 4  # about a long word
_MOST_CAPTIONS = 16  # on a page; more are a list of tables


class _Placed(Struct, eq=False):
    segment: Segment
    box: Box
    is_taken: bool = False


def take_tables(segments: list[Segment], pages: list[Page], body: Body, prose: Prose) -> list[Segment]:
    """The segments, where a table's caption now stands for the whole table."""
    by_page = [(number, list(group)) for number, group in groupby(segments, key=lambda segment: segment.page)]
    sheets = [
        _Sheet(on_page, pages[number], body)
        for number, on_page in by_page
        if 0 < sum(map(_is_caption, on_page)) <= _MOST_CAPTIONS
    ]
    sides = Counter(side for sheet in sheets for side in sheet.pair_the_plain_cases())
    habit = _UP if sides[_UP] > sides[_DOWN] else _DOWN
    floats: dict[int, Float] = {}
    for sheet in sheets:
        floats |= sheet.make_floats(habit, prose)
    continuations = Continuations(floats, prose)
    for number, on_page in by_page:
        continuations.read(on_page, number, pages[number])
    return [
        segment
        for segment in segments
        if id(segment) not in continuations.joined and (segment.block or id(segment) not in floats)
    ]


def _is_caption(segment: Segment) -> bool:
    return segment.role == "caption" and is_table_caption(segment.lines[0])


def _box(segment: Segment) -> Box:
    grid = segment.lines[0].grid
    return grid.box if grid else lines_box(segment.lines)


class _Sheet:
    """A page with captions of tables."""

    def __init__(self, segments: list[Segment], page: Page, body: Body) -> None:
        self._page = page
        self._body = body
        self._all = [_Placed(segment, _box(segment)) for segment in segments]
        self._captions = [placed for placed in self._all if _is_caption(placed.segment)]
        self._pairs: dict[_Placed, tuple[int, list[_Placed]]] = {}
        self._rests = {caption: self._rest_of(caption) for caption in self._captions}

    def _towards(self, start: _Placed, side: int) -> list[_Placed]:
        """What is over or under it, the nearest first."""
        box, turn = start.box, _turn(start.segment)
        found = [
            other
            for other in self._all
            if other is not start
            and share_column(other.box, box)
            and side * (other.box.top + other.box.bottom - box.top - box.bottom) > 0
            and _turn(other.segment) == turn
        ]
        return sorted(found, key=lambda other: other.box.gap_to(box))

    def _rest_of(self, caption: _Placed) -> list[Segment]:
        """Its further paragraphs, or the title under a label that stands alone."""
        rest: list[Segment] = []
        for other in self._towards(caption, _DOWN):
            segment, size = other.segment, caption.segment.size
            is_title = CAPTION.fullmatch(caption.segment.text) and (not rest or segment.text.isupper())
            is_below = other.box.top > caption.box.bottom - size
            goes_on = is_below and not segment.opens_block and same_size(segment.size, size)
            if segment.role != "text" or other.box.gap_to(caption.box) > _CAPTION_STEP * size:
                break
            if not is_title and not goes_on:
                break
            rest.append(segment)
            caption.box = hull([caption.box, other.box])
            self._all.remove(other)
        return rest

    def _reach(self, start: _Placed, side: int) -> list[_Placed]:
        """The way to the next free table: any loose lines, and then the table. Empty if there is none."""
        way: list[_Placed] = []
        for other in self._towards(start, side):
            last = way[-1] if way else start
            if self._is_wall(other) or other.box.gap_to(last.box) > _WIDEST_GAP * self._body.size:
                break
            way.append(other)
            if other.segment.role == "table":
                return way
        return []

    def _is_wall(self, placed: _Placed) -> bool:
        segment = placed.segment
        if placed.is_taken or segment.role == "caption" or segment.block:
            return True
        if segment.role == "table" or SUBCAPTION.match(segment.text) or self._is_small(segment):
            return False
        first = segment.lines[0]
        is_heading = (
            first.font.bold and not first.cells and (first.size > self._body.size or first.text[0].isdigit())
        )
        is_prose = any(not line.cells and is_full_prose(line.text) for line in segment.lines)
        return is_heading or is_prose

    def _is_small(self, segment: Segment) -> bool:
        return segment.size < SMALLER * self._body.size

    def _pair(self, caption: _Placed, side: int, way: list[_Placed]) -> None:
        self._pairs[caption] = side, way
        for placed in way:
            placed.is_taken = True

    def pair_the_plain_cases(self) -> list[int]:
        """Pair the captions that have a table on one side only, and say on which sides those are."""
        for _ in self._captions:
            for caption in self._captions:
                if caption not in self._pairs:
                    over, under = self._reach(caption, _UP), self._reach(caption, _DOWN)
                    if bool(over) != bool(under):
                        self._pair(caption, _UP if over else _DOWN, over or under)
        return [side for side, _ in self._pairs.values()]

    def _pair_by_habit(self, caption: _Placed, habit: int) -> None:
        usual, other = self._reach(caption, habit), self._reach(caption, -habit)
        if other and (
            not usual or _CLEARLY_NEARER * other[0].box.gap_to(caption.box) < usual[0].box.gap_to(caption.box)
        ):
            self._pair(caption, -habit, other)
        elif usual:
            self._pair(caption, habit, usual)

    def _loose_lines(self, caption: _Placed, side: int) -> list[_Placed]:
        """The lines of a table whose cells cannot be told apart."""
        way: list[_Placed] = []
        box = caption.box
        for other in self._towards(caption, side):
            if self._is_wall(other) or other.box.gap_to(box) > _WIDEST_GAP / 2 * self._body.size:
                break
            way.append(other)
            box = hull([box, other.box])
        return way

    def _add_further_parts(self, caption: _Placed) -> None:
        """Tables without a caption of their own, beside the first or after it."""
        side, parts = self._pairs[caption]
        for part in parts:
            if part.segment.role != "table":
                continue
            beside = [
                other
                for other in self._all
                if other.segment.role == "table"
                and not other.is_taken
                and share_row(other.box, part.box)
                and share_column(other.box, caption.box)
            ]
            for other in beside + self._reach(part, side):
                other.is_taken = True
                parts.append(other)

    def _add_notes(self, caption: _Placed) -> None:
        parts = self._pairs[caption][1]
        for table in [part for part in parts if part.segment.role == "table"]:
            last = table
            for other in self._towards(table, _DOWN):
                segment = other.segment
                if other.is_taken or segment.role not in ("text", "footnote"):
                    break
                if other.box.gap_to(last.box) > _NOTE_GAP * self._body.size:
                    break
                is_marked = NOTE_MARK.match(segment.text) or SUBCAPTION.match(segment.text)
                if not is_marked and not self._is_small(segment) and not _NOTE.match(segment.text):
                    break
                other.is_taken = True
                parts.append(other)
                last = other

    def _picture(self, caption: _Placed, habit: int) -> list[Block]:
        """Some journals print a table as an image."""
        walls = [placed.box for placed in self._all if placed is not caption]
        rooms = [regions.below(caption.box, walls), regions.above(caption.box, walls)]
        for room in rooms[::habit]:
            found = regions.drawn_in(room, caption.box, self._page.drawings, self._body.size)
            if found and not _turn(caption.segment):
                number = caption.segment.page
                warning = f"(No text was found for this table: see PDF page {number + 1}.)"
                return [Picture(regions.address(found, number, self._page), warning)]
        return []

    def make_floats(self, habit: int, prose: Prose) -> dict[int, Float]:
        """Settle each caption's block, and return it by the id of each segment that has gone into it."""
        for caption in self._captions:
            if caption not in self._pairs:
                self._pair_by_habit(caption, habit)
        for caption in self._captions:
            if caption not in self._pairs:
                usual = self._loose_lines(caption, habit)
                self._pair(caption, habit if usual else -habit, usual or self._loose_lines(caption, -habit))
        floats: dict[int, Float] = {}
        for caption in self._captions:
            self._add_further_parts(caption)
            self._add_notes(caption)
            own = set(self._pairs[caption][1])
            parts = [placed.segment for placed in self._all if placed in own]
            rest = self._rests[caption]
            lines = [line for segment in (caption.segment, *rest) for line in segment.lines]
            blocks = [block for part in parts for block in _blocks(part, prose)]
            table = captioned(lines, blocks or self._picture(caption, habit), prose)
            caption.segment.block = table
            floats |= {id(segment): table for segment in (caption.segment, *rest, *parts)}
        return floats


def _turn(segment: Segment) -> int:
    return segment.lines[0].turned


def _blocks(segment: Segment, prose: Prose) -> list[Block]:
    grid = segment.lines[0].grid
    if grid and grid.rows:
        return [table_block(grid, prose)]
    # Only a line of text that reaches the right edge goes on in the next.
    right = max(line.right for line in segment.lines)
    paragraphs = [[segment.lines[0].text]]
    for above, line in pairwise(segment.lines):
        is_short = above.right < right - _RAGGED * line.size
        if (is_short or line.cells) and line.left < above.right and line.y > above.y:
            paragraphs.append([])
        paragraphs[-1].append(line.text)
    return [Paragraph(prose(lines)) for lines in paragraphs]
