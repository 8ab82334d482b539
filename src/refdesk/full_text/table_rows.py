"""Give some rows of a table that is too long, always under its caption and header."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..convert.markdown import MAX_LINE
from ..text import shorten

_RULE = re.compile(r"[|\s:]*-[-|\s:]*")
_MOST_HEADER_ROWS = 4
_LONGEST_CAPTION = 1000  # characters, where it is repeated


def _is_row(line: str) -> bool:
    return line.lstrip("> ").startswith("|")


def headers_of(lines: list[str]) -> list[range]:
    """For each line, those that head its table. None, if it is no row."""
    headers: list[range] = []
    for index, line in enumerate(lines):
        if not _is_row(line):
            headers.append(range(0))
        elif headers and headers[-1]:
            headers.append(headers[-1])
        else:
            headers.append(_header(lines, index))
    return headers


def _header(lines: list[str], first: int) -> range:
    """Under a spanning cell, the header goes on."""
    end = first + 1
    last_row = lines[first]
    for line in lines[end : first + _MOST_HEADER_ROWS + 1]:
        if not _RULE.fullmatch(line):
            if not _is_row(line) or not _has_span(last_row):
                break
            last_row = line
        end += 1
    return range(first, end)


def _has_span(row: str) -> bool:
    """We repeat a spanning cell. Other texts leave the rest of it empty."""
    cells = [cell.strip() for cell in row.strip("> ").strip("|").split("|")]
    return any(right in (left, "") and left for left, right in pairwise(cells))


def repeated_above(lines: list[str], row: int, header: range) -> str:
    """What a page of a part needs at its top, if it starts with this line, which has this header."""
    repeated = "".join(f"{lines[index][:MAX_LINE]}\n" for index in header if index < row)
    return f"{shorten(lines[0], _LONGEST_CAPTION)} (continued)\n\n{repeated}"


def best_lines(lines: list[str], merits: Sequence[float], limit: int) -> str:
    """The first line, which is the caption, and the best of the others in about `limit` characters."""
    headers = headers_of(lines)
    width = MAX_LINE if headers[0] or merits[0] else _LONGEST_CAPTION
    texts = [shorten(lines[0], width), *lines[1:]]
    kept, room = {0}, limit - len(texts[0])
    matching = [index for index in range(1, len(lines)) if merits[index] and index not in headers[index]]
    for index in sorted(matching, key=lambda index: -merits[index]) or range(1, len(lines)):
        # What stands right above a table tells it from the float's other tables.
        above = [at for at in headers[index][:1] if at >= 2 and not headers[at - 2]]
        added = {index, *headers[index], *(at - 2 for at in above)} - kept
        size = sum(len(texts[each]) + 1 for each in added)
        if size > room:
            break
        kept |= added
        room -= size
    shown = [texts[0]]
    for before, index in pairwise(sorted(kept)):
        if texts[index]:
            is_same_block = headers[index] == headers[before] and (headers[index] or index == before + 1)
            shown.append(texts[index] if is_same_block and texts[before] else f"\n{texts[index]}")
    left_out = sum(bool(line) for index, line in enumerate(lines) if index not in kept)
    return "\n".join([*shown, f"\n({left_out:,} more lines not shown)"])
