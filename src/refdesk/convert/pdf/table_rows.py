"""Put a table's phrases into cells, and the cells into rows.

Place says which row a cell is in. The order of drawing, which goes cell by cell and row by row, says which
lines are one cell, and which label stands for several rows.
"""

from collections import Counter
from itertools import pairwise
from statistics import median_low

from msgspec import Struct
from msgspec.structs import replace

from ..document import Table
from .model import CellLines, Grid, Prose
from .table_columns import Column, by_line, find_columns, join_stretched, place, split_at_columns
from .table_phrases import Phrase, with_scripts
from .table_rules import Rules

NO_HEADING = "–"
_MOST_HEAD_LINES = 6  # with those half-way between; what has more before its first rule has no header there
_SAME_LINE, _NEXT_LINE = 0.3, 1.9  # between baselines
_LEVEL = 0.45  # a cell this close to a row's baselines is in that row
_NO_ROOM = 2.1  # rows that are closer have no row between them
_NO_ROOM_IN_STEPS = 1.4  # the same in a table's usual step, for one that is widely set
_OFF_LINE = 0.85  # a cell that is further from a single row is a line away


class _Cell(Struct):
    lines: CellLines
    first: int
    last: int
    top: float
    bottom: float
    """The first and last baseline."""
    x: float
    size: float
    is_value: bool
    rows: range = range(0)

    @property
    def columns(self) -> range:
        return range(self.first, self.last + 1)


class _Row(Struct, eq=False):
    top: float
    bottom: float
    cells: dict[int, _Cell]

    def is_free_for(self, cell: _Cell) -> bool:
        return self.cells.keys().isdisjoint(cell.columns)

    def add(self, cell: _Cell) -> None:
        self.cells.update(dict.fromkeys(cell.columns, cell))


def read_rows(phrases: list[Phrase], rules: Rules) -> list[list[CellLines]]:
    """Empty if there are no columns."""
    phrases = join_stretched(phrases, rules)
    lines = by_line(phrases)
    count = _head_lines(lines, rules)
    columns = find_columns(lines[: count or 1], lines[count or 1 :], rules)
    if len(columns) < 2:
        return []
    upper = {id(phrase) for line in lines[: max(count - 1, 0)] for phrase in line}
    splits = (split_at_columns(phrase, columns, could_span=id(phrase) in upper) for phrase in phrases)
    phrases = [part for parts in splits for part in parts]
    lines = by_line(phrases)
    place(lines[:count], lines[count:], columns, rules)
    start = min(phrase.y for phrase in lines[count])
    head = _cells([phrase for phrase in phrases if phrase.y < start], rules, is_head=True)
    body = _cells([phrase for phrase in phrases if phrase.y >= start], rules, is_head=False)
    head_rows, body_rows = _rows(head, rules), _rows(body, rules)
    _spread_labels(head, head_rows)
    _raise_headings(head_rows)
    _spread_labels(body, body_rows)
    for row in body_rows:
        _start_title_at_left(row, columns)
    rows = [
        [row.cells[column].lines if column in row.cells else [] for column in range(len(columns))]
        for row in head_rows + body_rows
        if row.cells
    ]
    # Without a header, as on a long table's second page, the first values would be read as one.
    if not count and 2 * sum(phrase.is_value and "." in phrase.text for phrase in lines[0]) >= len(lines[0]):
        rows.insert(0, [[NO_HEADING] for _ in columns])
    return rows


def table_block(grid: Grid, prose: Prose) -> Table:
    return Table([[with_scripts(prose(cell)) if cell else "" for cell in row] for row in grid.rows])


def _head_lines(lines: list[list[Phrase]], rules: Rules) -> int:
    """How many lines stand over the rule that ends the header, or 0 if nothing sets a header apart."""
    left, right = min(line[0].middle for line in lines), max(line[-1].middle for line in lines)
    usual = median_low(map(len, lines))
    ruled = [
        count
        for count, (above, below) in enumerate(pairwise(lines[: _MOST_HEAD_LINES + 1]), 1)
        if rules.part(left, above[0].y, below[0].y) and rules.part(right, above[0].y, below[0].y)
    ]
    for count in ruled:
        # A rule may also part the rows of a header, whose upper ones have few cells.
        has_values = any(2 * _values(line) > len(line) for line in lines[1 : count - 1])
        if not has_values and 2 * sum(map(len, lines[:count])) > usual + 1:
            return count
    if len(lines) > 2 and len(lines[0]) < len(lines[1]) and not _values(lines[1]):
        return 2
    return 0


def _values(line: list[Phrase]) -> int:
    return sum(phrase.is_value for phrase in line)


def _cell_lines(phrases: list[Phrase]) -> list[_Cell]:
    """What each line has in each column, in the order of drawing."""
    parts: dict[int, _Cell] = {}
    for line in by_line(phrases):
        part = None
        for phrase in line:
            if part and phrase.first <= part.last:
                part.lines[0] += f" {phrase.text}"
                part.last = max(part.last, phrase.last)
            else:
                y, size = phrase.y, phrase.size
                part = _Cell(
                    [phrase.text], phrase.first, phrase.last, y, y, phrase.middle, size, phrase.is_value
                )
                parts[id(phrase)] = part
    return [parts[id(phrase)] for phrase in phrases if id(phrase) in parts]


def _cells(phrases: list[Phrase], rules: Rules, *, is_head: bool) -> list[_Cell]:
    """In the order of drawing."""
    parts = _cell_lines(phrases)
    stacks: list[list[_Cell]] = []
    for part in parts:
        if stacks and _could_continue(stacks[-1][-1], part, rules):
            stacks[-1].append(part)
        else:
            stacks.append([part])
    cells: list[_Cell] = []
    for index, stack in enumerate(stacks):
        before = cells[-1] if cells else None
        after = stacks[index + 1][0] if index + 1 < len(stacks) else None
        if is_head or _is_one_cell(stack, before, after):
            cells.append(replace(stack[0], lines=[part.lines[0] for part in stack], bottom=stack[-1].top))
        else:
            cells += stack
    return cells


def _could_continue(above: _Cell, part: _Cell, rules: Rules) -> bool:
    return (
        above.columns == part.columns
        and _SAME_LINE * part.size < part.top - above.top < _NEXT_LINE * above.size
        and not rules.part(part.x, above.top, part.top)
        and not (above.is_value and part.is_value and "±" not in part.lines[0])
    )


def _is_one_cell(stack: list[_Cell], before: _Cell | None, after: _Cell | None) -> bool:
    """Not so a group's title and the label of its first row, which has its neighbours on the last line."""
    last = stack[-1]
    if before and before.last < last.first:
        return True
    if not after or after.first <= last.last:
        return False
    return after.top < last.top - _SAME_LINE * last.size or last.lines[0].startswith("(")


def _rows(cells: list[_Cell], rules: Rules) -> list[_Row]:
    """The fullest column sets the rows. A cell of another joins those that it is level with or between."""
    counts = Counter(column for cell in cells for column in cell.columns)
    ranks = {column: rank for rank, (column, _) in enumerate(counts.most_common())}
    fullest = sorted(cell.top for cell in cells if ranks[cell.first] == 0)
    step = median_low([below - above for above, below in pairwise(fullest)] or [0])
    rows: list[_Row] = []
    for cell in sorted(cells, key=lambda cell: min(ranks[column] for column in cell.columns)):
        reach = _LEVEL * cell.size
        level = [row for row in rows if row.top - reach < cell.bottom and cell.top < row.bottom + reach]
        level = [row for row in level if row.is_free_for(cell)] or _around(cell, rows, step, rules)
        if not level:
            level = [_Row(cell.top, cell.bottom, {})]
            rows += level
        for row in level:
            row.add(cell)
        if len(level) == 1 and len(cell.lines) > 1:
            level[0].top, level[0].bottom = min(level[0].top, cell.top), max(level[0].bottom, cell.bottom)
    return sorted(rows, key=lambda row: row.top)


def _around(cell: _Cell, rows: list[_Row], step: float, rules: Rules) -> list[_Row]:
    """The rows over and under a cell, if they leave it no room for a row of its own."""
    above = max((row for row in rows if row.bottom < cell.top), key=lambda row: row.bottom, default=None)
    below = min((row for row in rows if row.top > cell.bottom), key=lambda row: row.top, default=None)
    near = []
    room = max(_NO_ROOM * cell.size, _NO_ROOM_IN_STEPS * step) / 2
    if above and cell.top - above.bottom < room and not rules.part(cell.x, above.bottom, cell.top):
        near.append(above)
    if below and below.top - cell.bottom < room and not rules.part(cell.x, cell.bottom, below.top):
        near.append(below)
    free = [row for row in near if row.is_free_for(cell)]
    if len(free) == 1:
        distance = max(cell.top - free[0].bottom, free[0].top - cell.bottom)
        return free if distance < _OFF_LINE * cell.size else []
    return free


def _raise_headings(head: list[_Row]) -> None:
    """A heading that stands beside several rows of the header is given once, in the first."""
    for above, row in reversed(list(pairwise(head))):
        row.cells = {
            column: cell for column, cell in row.cells.items() if above.cells.get(column) is not cell
        }


def _spread_labels(cells: list[_Cell], rows: list[_Row]) -> None:
    """A label that is drawn with one row but printed further on is in the middle of the rows it covers."""
    for number, row in enumerate(rows):
        for cell in row.cells.values():
            cell.rows = range(cell.rows.start if cell.rows else number, number + 1)
    drawn: list[list[_Cell]] = []
    for cell in cells:
        if not drawn or cell.first <= drawn[-1][-1].last:
            drawn.append([])
        drawn[-1].append(cell)
    for together in drawn:
        # Only the row that they are drawn with has no cell that is drawn at another time.
        ids = set(map(id, together))
        numbers = sorted({number for cell in together for number in cell.rows})
        home = min(
            numbers, key=lambda number: sum(id(cell) not in ids for cell in rows[number].cells.values())
        )
        for cell in together:
            if any(id(other) not in ids for number in cell.rows for other in rows[number].cells.values()):
                _spread(cell, home, rows)


def _spread(cell: _Cell, home: int, rows: list[_Row]) -> None:
    mirror = cell.rows[0] + cell.rows[-1] - home
    direction = 1 if mirror > home else -1
    for number in range(home, mirror + direction, direction):
        if number in cell.rows:
            continue
        if not 0 <= number < len(rows) or not rows[number].is_free_for(cell):
            return
        rows[number].add(cell)


def _start_title_at_left(row: _Row, columns: list[Column]) -> None:
    """The title of a group of rows is no value of the column that it happens to stand in."""
    cells = list(row.cells.values())
    if cells and all(cell is cells[0] for cell in cells):
        title = cells[0]
        is_centred = abs(title.x - (columns[0].left + columns[-1].right) / 2) < title.size
        if (is_centred and not title.is_value) or title.first == 0:
            row.cells = {0: title}
