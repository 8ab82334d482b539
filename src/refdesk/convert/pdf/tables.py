"""Find a page's tables: between rules of one length, or where lines with wide gaps follow each other."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from .captions import CAPTION, SUBCAPTION, is_figure_caption, is_table_caption
from .glyphs import Glyphs
from .model import CAP_HEIGHT, Box, Grid, Line, is_full_prose, share_column
from .table_phrases import read_phrases
from .table_rows import read_rows
from .table_rules import Rules, find_rules

_FORMULA = re.compile(r"[=≤≥∈∑∫→]|\(\d+(\.\d+)?[a-z]?\)$")
_ITEM_LABEL = re.compile(r"\[[^\]]+\]|\(?\w{1,3}[.):]|[A-Z\d]\d?(\.\d+)*\.?|\W")
_RUNS_ON = re.compile(r"[a-z],?\t[a-z]|[a-z]{2}[.?!:]\t[A-Z]")
_STEP = re.compile(r"\d+:")
_WIDEST_SPACE = 2  # of a justified line
_MOST_PROSE = 30  # lines; more between two rules, without a caption, are the text of a page
_SHORTEST_RULE, _SAME_END = 40, 3  # points; shorter rules underline a word or divide a fraction
_MOST_RULES, _MOST_LINES, _MOST_COLUMNS = 400, 2000, 40  # more are the strokes, labels and ticks of a chart
_DOUBLE_RULE = 6  # points; more space between two rules parts two tables
_OVERHANG = 1.5  # how far a row may stick out of its rules
_LARGEST_TYPE = 16  # points; no table is set so large
_PADDING, _TITLE_PADDING, _PROSE_PADDING = 2.4, 1.3, 0.9  # the most between a rule and such lines of a table
_FULL_WIDTH = 0.8  # of the rules' length
_ROW_STEP = 1.9  # the most from a table's last rule or row to one more row
_CAPTION_GAP = 5  # between a caption's first or last line and its table
_LONG_LINE = 40  # characters; a shorter line may be a group's title or the rest of a cell
_FEWEST_ROWS = 3  # without rules; two lines line up by chance
_MOST_BETWEEN = 3  # short lines between such rows
_LEAST_FILLED = 0.5  # of the cells; the labels of a drawing are scattered


def could_have_table(lines: list[Line]) -> bool:
    """A test that spares most pages the reading of their drawings."""
    return sum(_is_row(line) and not _FORMULA.search(line.text) for line in lines if line.cells) > 1


def mark_tables(
    glyphs: Glyphs, lines: list[Line], captions: list[Line], drawings: list[Box], page_top: float
) -> None:
    """Give the lines of each table their `grid`. `captions` are those of the lines that open one."""
    if len(lines) > _MOST_LINES:
        return
    rows = Counter(line.turned for line in lines if line.cells and _is_row(line))
    turns = {turn for turn, count in rows.items() if count >= (_FEWEST_ROWS if turn else 1)}
    captions = list(filter(is_table_caption, captions))
    turns.update(line.turned for line in captions)
    for turn in sorted(turns):
        _Finder(glyphs, lines, captions, find_rules(drawings, turn, page_top), turn).mark()


class _Finder:
    def __init__(
        self, glyphs: Glyphs, lines: list[Line], captions: list[Line], rules: Rules, turn: int
    ) -> None:
        self._glyphs = glyphs
        self._rules = rules if len(rules.levels) + len(rules.uprights) < _MOST_RULES else Rules([], [])
        self._turn = turn
        self._all = lines
        self._lines = [line for line in lines if line.turned == turn]
        self._captions = [line for line in captions if line.turned == turn]

    def mark(self) -> None:
        for alike in _by_length(self._rules.levels):
            for frame in self._frames(alike):
                self._mark_ruled(frame)
        for lines in _stretches([line for line in self._lines if not line.grid]):
            self._mark(lines, _extent(lines), is_certain=False)

    def _inside(self, box: Box) -> list[Line]:
        return [line for line in self._lines if box.top < line.y <= box.bottom and share_column(line, box)]

    def _frames(self, alike: list[Box]) -> Iterator[Box]:
        """Each reaches from a table's first rule to its last."""
        top = alike[0].top
        for above, below in pairwise(alike):
            if not self._is_of_table(Box(above.left, above.top, above.right, below.top)):
                yield Box(above.left, top, above.right, above.top)
                top = below.top
        yield Box(alike[-1].left, top, alike[-1].right, alike[-1].top)

    def _is_of_table(self, band: Box) -> bool:
        """Whether what lies between two rules is part of a table, and not the text between two."""
        lines = self._inside(band)
        if any(line.grid or _is_caption(line) or not _fits(line, band) for line in lines):
            return False
        if len(lines) == 1 and SUBCAPTION.match(lines[0].text) and not lines[0].cells:
            return False
        inset = min(_DOUBLE_RULE, band.height / 2)
        ends = band.top + inset, band.bottom - inset
        if all(self._rules.divide(y, band.left - _SAME_END, band.right + _SAME_END) for y in ends):
            return True
        if not lines:
            return band.height < _DOUBLE_RULE
        size = median_low(line.size for line in lines)
        baselines = sorted(line.y for line in lines)
        padding = max(baselines[0] - CAP_HEIGHT * size - band.top, band.bottom - baselines[-1]) / size
        if any(below - above > 2 * _PADDING * size for above, below in pairwise(baselines)):
            return False
        full = sum(_is_prose(line) and line.right - line.left > _FULL_WIDTH * band.width for line in lines)
        if full > sum(map(_is_row, lines)) and 2 * full >= len(lines):
            return padding < _PROSE_PADDING
        return padding < (_PADDING if len(lines) > 1 or lines[0].cells else _TITLE_PADDING)

    def _mark_ruled(self, frame: Box) -> None:
        if any(line.grid for line in self._inside(frame)):
            return
        box = self._with_outer_rows(frame)
        lines = self._inside(box)
        if not lines or any(line.grid for line in lines):
            return
        has_caption = self._has_caption(box)
        if has_caption or self._seem_rows(lines, frame):
            self._mark(lines, box, is_certain=frame.height > 0)
        if has_caption and frame.height and not lines[0].grid:
            _give(lines, Grid(box, []))

    def _seem_rows(self, lines: list[Line], frame: Box) -> bool:
        """Rules also frame an algorithm, an abstract or a page's text."""
        prose = sum(map(_is_prose, lines))
        steps = sum(bool(line.cells) and _STEP.fullmatch(line.cells[0].text) is not None for line in lines)
        if prose > _MOST_PROSE or 2 * steps >= len(lines):
            return False
        is_dense = 2 * prose < len(lines) and len(self._rules.within(frame).levels) > 2
        return is_dense or bool(self._dividers(frame)) or sum(map(_is_row, lines)) > prose

    def _dividers(self, frame: Box) -> list[Box]:
        inner = Box(
            frame.left + _SAME_END, frame.top - _SAME_END, frame.right - _SAME_END, frame.bottom + _SAME_END
        )
        return self._rules.within(inner).uprights

    def _has_caption(self, box: Box) -> bool:
        """A caption over the table has its further lines between them, so it may start further off."""
        for caption in self._captions:
            top, bottom = sorted((caption.y, box.top if caption.y < box.top else box.bottom))
            reach = _CAPTION_GAP * caption.size * (2 if caption.y < box.top else 1)
            if share_column(caption, box) and bottom - top < reach:
                return True
        return False

    def _with_outer_rows(self, frame: Box) -> Box:
        """A header may stand over the first rule, and the rows may have no rule under them."""
        top, bottom = frame.top, frame.bottom
        for rule in self._dividers(frame):
            top, bottom = min(top, rule.top), max(bottom, rule.bottom)
        near = [line for line in self._lines if share_column(line, frame)]
        near.sort(key=lambda line: line.y)
        for line in reversed([line for line in near if line.y <= top]):
            if top - line.y > line.size or not _is_outer_row(line, frame):
                break
            top = line.y - CAP_HEIGHT * line.size
        for line in [line for line in near if line.y > bottom]:
            if line.y - bottom > _ROW_STEP * line.size or not _is_outer_row(line, frame):
                break
            bottom = line.y
        return Box(frame.left, top, frame.right, bottom)

    def _mark(self, lines: list[Line], box: Box, *, is_certain: bool) -> None:
        if any(map(_is_never_a_row, lines)):
            return
        lines = self._with_sideways_labels(lines, box)
        rules = self._rules.within(box)
        phrases = read_phrases(self._glyphs, lines, rules, self._turn)
        rows = read_rows(phrases, rules) if phrases else []
        if len(rows) < (2 if is_certain else _FEWEST_ROWS) or len(rows[0]) > _MOST_COLUMNS:
            return
        filled = sum(bool(cell) for row in rows for cell in row) / (len(rows) * len(rows[0]))
        if filled < (_LEAST_FILLED / 2 if is_certain else _LEAST_FILLED):
            return
        if 2 * sum(len({id(cell) for cell in row if cell}) > 1 for row in rows) < len(rows):
            return
        _give(lines, Grid(box, rows))

    def _with_sideways_labels(self, lines: list[Line], box: Box) -> list[Line]:
        """Those that are drawn among the table's lines, or right before them."""
        ids = set(map(id, lines))
        places = [index for index, line in enumerate(self._all) if id(line) in ids]
        found = []
        for line in self._all[max(places[0] - 1, 0) : places[-1] + 1]:
            if id(line) in ids or (
                line.turned != self._turn and not line.grid and self._starts_in(line, box)
            ):
                found.append(line)
        return found

    def _starts_in(self, line: Line, box: Box) -> bool:
        self._glyphs.turn = self._turn
        x, y = self._glyphs.origin(line.runs[0][0])
        return box.meets(Box(x, y, x, y))


def _give(lines: list[Line], grid: Grid) -> None:
    for line in lines:
        line.grid = grid


def _by_length(levels: list[Box]) -> list[list[Box]]:
    """Rules with the same ends, from the top. The longest come first, as the others may be within a table."""
    groups: list[list[Box]] = []
    for rule in levels:
        if rule.width < _SHORTEST_RULE:
            continue
        for group in groups:
            if abs(group[0].left - rule.left) < _SAME_END and abs(group[0].right - rule.right) < _SAME_END:
                group.append(rule)
                break
        else:
            groups.append([rule])
    return sorted(groups, key=lambda group: (len(group) == 1, -group[0].width))


def _fits(line: Line, box: Box) -> bool:
    slack = _OVERHANG * line.size
    return box.left - slack < line.left and line.right < box.right + slack


def _is_outer_row(line: Line, frame: Box) -> bool:
    return _is_row(line) and _fits(line, frame) and not line.grid


def _is_caption(line: Line) -> bool:
    """Not so a header with the cells "Algorithm" and "10 runs"."""
    label = CAPTION.match(line.text)
    return label is not None and not (line.cells and len(line.cells[0].text) < len(label[1]))


def _is_never_a_row(line: Line) -> bool:
    """A title stands between a masthead's rules, and a justified caption has wide gaps."""
    return line.size > _LARGEST_TYPE or (len(line.text) > _LONG_LINE and is_figure_caption(line))


def _is_row(line: Line) -> bool:
    """Not so a list's item or a heading, where the only gap follows the label."""
    if len(line.cells) < 2 or _is_caption(line) or _is_prose(line):
        return False
    first, second = line.cells[:2]
    return (
        len(line.cells) > 2 or not _ITEM_LABEL.fullmatch(first.text) or not any(map(str.isalpha, second.text))
    )


def _is_prose(line: Line) -> bool:
    """A narrow column stretches its spaces, most of all after a sentence."""
    return is_full_prose(line.text) and all(
        other.left - one.right < _WIDEST_SPACE * line.size
        and _RUNS_ON.search(f"{one.text[-3:]}\t{other.text[:2]}")
        for one, other in pairwise(line.cells)
    )


def _extent(lines: list[Line]) -> Box:
    top = min(line.y - line.size for line in lines)
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    return Box(left, top, right, max(line.y for line in lines))


def _stretches(lines: list[Line]) -> Iterator[list[Line]]:
    """Rows that are drawn one after the other, with at most a few short lines between them."""
    rows: list[int] = []
    for index, line in enumerate(lines):
        if rows and not _follows(lines[rows[-1]], line, index - rows[-1]):
            if _line_up([lines[row] for row in rows]):
                yield lines[rows[0] : rows[-1] + 1]
            rows = []
        if _is_row(line):
            rows.append(index)
    if _line_up([lines[row] for row in rows]):
        yield lines[rows[0] : rows[-1] + 1]


def _follows(row: Line, line: Line, lines_on: int) -> bool:
    # A label that spans several rows is drawn half-way down them.
    if _is_caption(line) or (line.cells and abs(line.y - row.y) >= (2 + lines_on) * line.size):
        return False
    return _is_row(line) or (lines_on <= _MOST_BETWEEN and len(line.text) < _LONG_LINE)


def _line_up(rows: list[Line]) -> bool:
    """Whether white space runs down between the cells of the usual rows. Formulas line up too."""
    if len(rows) < _FEWEST_ROWS or 2 * sum(bool(_FORMULA.search(row.text)) for row in rows) > len(rows):
        return False
    counts = Counter(len(row.cells) for row in rows)
    usual = max(counts, key=lambda count: (counts[count] * count, count))
    cells = [row.cells for row in rows if len(row.cells) == usual]
    return any(
        max(row[index].right for row in cells) < min(row[index + 1].left for row in cells)
        for index in range(usual - 1)
    )
