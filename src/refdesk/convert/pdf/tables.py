"""Find tables by their rows of widely spaced cells, and put the cells in columns."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from .characters import clean
from .model import Line

_FORMULA = re.compile(r"[=≤≥∈∑∫→]|\(\d+(\.\d+)?[a-z]?\)$")
_LABEL = re.compile(r"\[\w+\]|\(?\w{1,3}[.):]|[A-Z\d]\d?(\.\d+)*\.?|\W")
_MAX_COLUMNS = 40


def _is_row(line: Line) -> bool:
    """Not so a list's item or a heading, where the only gap follows the label."""
    return len(line.cells) > 2 or (len(line.cells) == 2 and not _LABEL.fullmatch(line.cells[0].text))


def table_spans(lines: list[Line], caption: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """Stretches of three rows or more. A few short lines may come between: a group's name, a cell's rest."""
    rows: list[int] = []
    for index, line in enumerate([*lines, None]):
        goes_on = (
            line is not None
            and bool(rows)
            # A label that spans several rows is drawn half-way down them.
            and (abs(line.y - lines[rows[-1]].y) < (2 + index - rows[-1]) * line.size or not line.cells)
            and not caption.match(line.text)
        )
        is_row = line is not None and _is_row(line) and not caption.match(line.text)
        if rows and not (goes_on and line and (is_row or (index - rows[-1] < 4 and len(line.text) < 40))):
            if _line_up([lines[row] for row in rows]):
                yield rows[0], rows[-1] + 1
            rows = []
        if is_row:
            rows.append(index)


def _line_up(rows: list[Line]) -> bool:
    if len(rows) < 3 or 2 * sum(bool(_FORMULA.search(row.text)) for row in rows) > len(rows):
        return False
    columns = len(_column_edges(rows))
    return 1 < columns <= _MAX_COLUMNS and 2 * sum(len(row.cells) for row in rows) >= columns * len(rows)


def _column_edges(lines: list[Line]) -> list[float]:
    """Where each column begins, going by the rows that have the usual cells."""
    counts = Counter(len(line.cells) for line in lines if line.cells)
    usual = max(counts, key=lambda count: (counts[count] * count, count))
    spans = sorted(
        (cell.left, cell.right) for line in lines if len(line.cells) == usual for cell in line.cells
    )
    edges, right = [float("-inf")], spans[0][1]
    for start, end in spans:
        if start > right:
            edges.append((right + start) / 2)
        right = max(right, end)
    return edges


def grid(lines: list[Line]) -> list[list[str]]:
    edges = _column_edges([line for line in lines if _is_row(line)])
    rows = []
    for line in lines:
        row = [""] * len(edges)
        cells = [(cell.text, (cell.left + cell.right) / 2) for cell in line.cells] or [(line.text, line.left)]
        for text, place in cells:
            column = max(bisect_right(edges, place) - 1, 0)
            row[column] = f"{row[column]} {clean(text)}".strip()
        rows.append(row)
    return rows
