"""Rows in aligned columns for a terminal, and separated by tabs for a pipe."""

from collections.abc import Sequence
from textwrap import wrap

from ..text import one_line
from .output import Part, out, styled_like, terminal_width, text_of

GAP = "  "
NARROWEST_TEXT = 36


def print_table(rows: Sequence[Sequence[Part]], *, columns: int) -> None:
    """The first `columns` cells of a row are short. The others share the last column, one under another.

    If that would be too narrow, they go below the short ones.
    """
    width = terminal_width()
    if width is None:
        for row in rows:
            out("\t".join(map(_text, row)))
        return
    widths = [max((len(_text(row[place])) for row in rows), default=0) for place in range(columns)]
    margin = sum(widths) + len(GAP) * columns
    is_stacked = width - margin < min(NARROWEST_TEXT, margin)
    indent = GAP * 2 if is_stacked else " " * margin
    for row in rows:
        start: list[Part] = []
        for cell, size in zip(row, widths, strict=False):
            start += [
                styled_like(cell, _text(cell)),
                GAP + " " * (not is_stacked) * (size - len(_text(cell))),
            ]
        lines = [
            styled_like(cell, line)
            for cell in row[columns:]
            # An id or a link stays whole, so that it can be copied.
            for line in wrap(_text(cell), width - len(indent), break_long_words=False, break_on_hyphens=False)
        ]
        if is_stacked or not lines:
            out(*start[:-1])
        else:
            out(*start, lines.pop(0))
        for line in lines:
            out(indent, line)


def _text(cell: Part) -> str:
    return one_line(text_of(cell))
