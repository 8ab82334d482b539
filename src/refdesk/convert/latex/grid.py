"""From a table's cells, with their spans, to rows in which every column says what it holds."""

import re
from collections.abc import Callable

from msgspec import Struct

from .inline import is_blank, trimmed

_MAX_HEADER_ROWS = 4  # More rows above the first rule are data.
_SUBHEADING = " / "
_UNIT = re.compile(r"\W?[(\[].*[)\]]\W?")


class Cell(Struct):
    text: str = ""
    shown: str = ""
    """Roughly as it is printed. Only where it may be part of the header."""
    columns: int = 1
    rows: int = 1
    """Negative if it reaches upwards."""
    is_multicolumn: bool = False
    """It has a format of its own, in place of its column's."""


class Row(Struct):
    cells: list[Cell] = []
    """One for each column."""
    below_rule: bool = False
    """A rule across the whole table stands above it."""


def lay_out(rows: list[Row], joints: dict[int, str], peek: Callable[[str], str]) -> list[list[str]]:
    """`joints` has what the table prints between a column and the next, such as a decimal point."""
    width = max((len(row.cells) for row in rows), default=0)
    for row in rows:
        row.cells += (Cell() for _ in range(width - len(row.cells)))
    filled = [[not is_blank(cell.text) for cell in row.cells] for row in rows]
    _spread(rows)
    rows = _without_blank_rows(rows, filled)
    for column in sorted(joints, reverse=True):
        if column + 1 < width:
            for row in rows:
                right = row.cells.pop(column + 1)
                row.cells[column] = _joined(row.cells[column], right, joints[column])
    _drop_spacers(rows)
    if not rows:
        return []
    for row in rows[:_MAX_HEADER_ROWS]:
        for cell in row.cells:
            cell.shown = peek(cell.text)
    height = _header_height(rows)
    header = [_heading(cells) for cells in zip(*(row.cells for row in rows[:height]), strict=True)]
    return [header, *map(_texts, rows[height:])]


def _spread(rows: list[Row]) -> None:
    """Puts each spanning cell in the empty places that it covers."""
    spanning = [
        (index, column, cell)
        for index, row in enumerate(rows)
        for column, cell in enumerate(row.cells)
        if (cell.rows, cell.columns) != (1, 1) and not is_blank(cell.text)
    ]
    for start, column, cell in spanning:
        step = -1 if cell.rows < 0 else 1
        for index in range(start, min(max(start + cell.rows, -1), len(rows)), step):
            cells = rows[index].cells
            # Authors give too high a count to move a label, and a rule or the next label ends its group.
            crosses_rule = rows[max(index, index - step)].below_rule if index != start else False
            if crosses_rule or (index != start and not is_blank(cells[column].text)):
                break
            for place in range(column, min(column + cell.columns, len(cells))):
                if is_blank(cells[place].text):
                    cells[place] = cell


def _without_blank_rows(rows: list[Row], filled: list[list[bool]]) -> list[Row]:
    kept = []
    below_rule = False
    for row, own in zip(rows, filled, strict=True):
        below_rule = row.below_rule = below_rule or row.below_rule
        if any(own):
            kept.append(row)
            below_rule = False
    return kept


def _joined(left: Cell, right: Cell, joint: str) -> Cell:
    if left is right or is_blank(right.text):
        return left
    if left.is_multicolumn or left.columns != 1:
        joint = " "
    return Cell(trimmed(left.text) + joint + trimmed(right.text))


def _drop_spacers(rows: list[Row]) -> None:
    """Columns that only hold rules or space would hide the table's shape."""
    used: set[int] = set()
    spans: dict[int, list[int]] = {}
    for row in rows:
        for column, cell in enumerate(row.cells):
            if not is_blank(cell.text):
                spans.setdefault(id(cell), []).append(column)
    for columns in sorted(spans.values(), key=lambda columns: len(set(columns))):
        if used.isdisjoint(columns):
            used.add(columns[0])
    for row in rows:
        row.cells = [cell for column, cell in enumerate(row.cells) if column in used]


def _is_title(row: Row) -> bool:
    """One cell across the whole table, which names the rows below it or is a note."""
    return len(row.cells) > 1 and all(cell is row.cells[0] for cell in row.cells)


def _texts(row: Row) -> list[str]:
    if _is_title(row):
        return [row.cells[0].text, *[""] * (len(row.cells) - 1)]
    return [cell.text for cell in row.cells]


def _is_number(cell: Cell) -> bool:
    return bool(re.match(r"[^A-Za-z(\[\d]*\d[^A-Za-z]*(?:$|\\pm)", cell.shown))


def _header_height(rows: list[Row]) -> int:
    ruled = next((index for index, row in enumerate(rows) if index and row.below_rule), 0)
    height = 1
    while height < min(_MAX_HEADER_ROWS, len(rows) - 1):
        above, row = rows[height - 1], rows[height]
        is_above_rule = height < ruled <= _MAX_HEADER_ROWS
        if _is_title(row) or not _continues_header(above, row, is_above_rule=is_above_rule):
            break
        if _is_title(above) and not rows[height + 1].below_rule:
            break
        height += 1
    return height


def _continues_header(above: Row, row: Row, *, is_above_rule: bool) -> bool:
    pairs = list(zip(above.cells, row.cells, strict=True))
    divided = [
        column
        for column in range(1, len(pairs))
        if above.cells[column] is above.cells[column - 1] and row.cells[column] is not row.cells[column - 1]
    ]
    shares_a_cell = any(upper is lower for upper, lower in pairs)
    over_numbers = [upper for upper, lower in pairs if upper is not lower and _is_number(lower)]
    if over_numbers:
        # Numbers can be headings, such as sizes, but only under a heading that they share.
        is_set_off = is_above_rule or shares_a_cell or (is_blank(row.cells[0].text) and not row.below_rule)
        return is_set_off and bool(divided) and all(upper.columns > 1 for upper in over_numbers)
    if is_above_rule:
        has_gap = any(is_blank(upper.text) or is_blank(lower.text) for upper, lower in pairs)
        has_units = any(_UNIT.fullmatch(cell.shown) for cell in row.cells)
        return bool(divided) or shares_a_cell or has_gap or has_units
    # Under a rule, a span at the left edge mostly stands over the rows' own labels.
    return bool(divided) and (divided != [1] or shares_a_cell or not row.below_rule)


def _heading(cells: tuple[Cell, ...]) -> str:
    """A column's headings, from the top."""
    parts: list[str] = []
    for cell in {id(cell): cell for cell in cells if not is_blank(cell.text)}.values():
        parts += cell.text, _SUBHEADING if cell.columns > 1 else " "
    return "".join(parts[:-1])
