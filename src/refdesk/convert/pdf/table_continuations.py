"""Join the parts of a table that goes on over several pages."""

import re
from itertools import takewhile
from operator import eq

from ..document import Block, Float, Paragraph, Table
from .headings import letters
from .model import Grid, Page, Prose, Segment
from .table_rows import NO_HEADING, table_block

_CONTINUED = re.compile(
    r"\(?\b(?:continued|cont(?:[’']?d)?)\b\.?(?: (?:from|on) (?:the )?(?:previous|next|following) page)?\)?",
    re.IGNORECASE,
)
_TOP, _FOOT = 0.25, 0.75  # of the page's height; only between them is a table clear of the page's break


class Continuations:
    """Is shown the pages in their order, once the captions have their tables."""

    def __init__(self, floats: dict[int, Float], prose: Prose) -> None:
        self._floats = floats
        """The table that a segment is the caption or a part of, by the segment's id."""
        self._prose = prose
        self._latest: dict[str, tuple[Float, int]] = {}
        """By label: the whole table, and the last page that it is on."""
        self._cut_off: dict[int, Float] = {}
        """By page: the table that runs down to its foot."""
        self.joined: set[int] = set()
        """The ids of the segments that have gone into an earlier table."""

    def read(self, segments: list[Segment], number: int, page: Page) -> None:
        if number - 1 not in self._cut_off and self._floats.keys().isdisjoint(map(id, segments)):
            return
        segments = [one for one in segments if one.role != "footnote" and not _CONTINUED.fullmatch(one.text)]
        if not segments:
            return
        first, last = segments[0], segments[-1]
        grid = _grid(first)
        is_at_top = grid and (first.lines[0].turned or grid.box.top < _TOP * page.height)
        if grid and is_at_top and number - 1 in self._cut_off and id(first) not in self._floats:
            self._join_uncaptioned(first, table_block(grid, self._prose))
        for segment in segments:
            if segment.role == "caption" and id(segment) in self._floats:
                self._join_captioned(segment)
        grid = _grid(last)
        is_at_foot = grid and (last.lines[0].turned or grid.box.bottom > _FOOT * page.height)
        if is_at_foot and id(last) in self._floats:
            self._cut_off[number], _ = self._latest[self._floats[id(last)].label]

    def _join_uncaptioned(self, segment: Segment, table: Table) -> None:
        whole = self._cut_off[segment.page - 1]
        if _add_rows(whole, table):
            self.joined.add(id(segment))
            self._floats[id(segment)] = whole
            self._latest[whole.label] = whole, segment.page
        else:
            warning = f"(This table may go on at the top of PDF page {segment.page + 1}.)"
            whole.blocks.append(Paragraph(warning))

    def _join_captioned(self, caption: Segment) -> None:
        part = self._floats[id(caption)]
        whole, page = self._latest.get(part.label, (part, caption.page))
        says_more = not letters(whole.caption).startswith(letters(_CONTINUED.sub("", part.caption)))
        is_marked = _CONTINUED.search(part.caption) or part.caption == whole.caption
        if whole is part or not is_marked or caption.page > page + 1:
            self._latest[part.label] = part, caption.page
            return
        blocks = part.blocks
        if says_more:
            blocks = [Paragraph(part.caption), *blocks]
        elif blocks and _add_rows(whole, blocks[0]):
            blocks = blocks[1:]
        whole.blocks += blocks
        self.joined.add(id(caption))
        self._latest[part.label] = whole, caption.page


def _grid(segment: Segment) -> Grid | None:
    grid = segment.lines[0].grid
    return grid if grid and grid.rows else None


def _add_rows(whole: Float, more: Block) -> bool:
    """To its last table, if they repeat its header or have none. Says whether they do."""
    tables = [block for block in whole.blocks if isinstance(block, Table)]
    if not tables or not isinstance(more, Table) or len(more.rows[0]) != len(tables[-1].rows[0]):
        return False
    rows = tables[-1].rows
    header = len(list(takewhile(bool, map(eq, rows, more.rows))))
    if set(more.rows[0]) == {NO_HEADING}:
        header = 1
    if not header:
        return False
    if any(rows[-1]) and all(map(_CONTINUED.fullmatch, filter(None, rows[-1]))):
        rows.pop()
    rows += more.rows[header:]
    return True
