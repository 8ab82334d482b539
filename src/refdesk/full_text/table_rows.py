"""Give some rows of a table that is too long, always under its caption and header."""

import re
from itertools import pairwise

from ..convert.markdown import MAX_LINE
from ..text import shorten

_RULE = re.compile(r"[|\s:]*-[-|\s:]*")
_MOST_HEADER_ROWS = 4
_LONGEST_CAPTION = 1000  # characters, where it is repeated


def is_row(line: str) -> bool:
    return line.lstrip("> ").startswith("|")


def header_above(lines: list[str], row: int) -> range:
    """The lines that head the table which holds a row. Under a spanning cell, the header goes on."""
    first = row
    while first and is_row(lines[first - 1]):
        first -= 1
    end = first + 1
    last_row = lines[first]
    for line in lines[end : first + _MOST_HEADER_ROWS + 1]:
        if not _RULE.fullmatch(line):
            if not is_row(line) or not _has_span(last_row):
                break
            last_row = line
        end += 1
    return range(first, end)


def _has_span(row: str) -> bool:
    """We repeat a spanning cell. Other texts leave the rest of it empty."""
    cells = [cell.strip() for cell in row.strip("> ").strip("|").split("|")]
    return any(right in (left, "") and left for left, right in pairwise(cells))


def repeated_above(lines: list[str], row: int) -> str:
    """What a page of a part needs at its top, if it starts with this line."""
    above = f"{shorten(lines[0], _LONGEST_CAPTION)} (continued)\n\n"
    if is_row(lines[row]):
        header = (lines[index][:MAX_LINE] for index in header_above(lines, row) if index < row)
        above += "".join(f"{line}\n" for line in header)
    return above
