"""Leave out the numbers that a manuscript prints in its margins, beside every line or every few."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import chain, pairwise
from typing import NamedTuple

from .glyphs import Glyphs, Span
from .model import WORDY, Font, same_size, share_column

_FIRST, _LAST = re.compile(r"\d{1,5}(?!\d)"), re.compile(r"(?<!\d)\d{1,5}$")
_ANY = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
_STEPS_TO_NEIGHBOURS = (-10, -5, -2, -1, 1, 2, 5, 10)
_LONGEST_NUMBER = 5  # digits
_FEWEST_BY_STEP = {1: 5, 2: 5, 5: 3, 10: 3}  # fewer numbers count up by chance
_STEADY_SHARE = 0.7  # of the steps; the count jumps at a float or a formula
_APART = 0.75  # wider than a space, even a typewriter's
_MOST_CROSSING = 0.25  # of the lines of prose; a title or a wide caption crosses the space between columns
_MOST_ROWS = 0.9  # of the numbers; if more stand beside other figures, they are a column of a table
_WHOLE_COLUMN = 30  # lines; an algorithm or a table seldom numbers so many
_SAME_LINE, _LABEL_GAP = 0.5, 5  # how far below and how far to the right of its label an item may start
_MID_SENTENCE_SHARE = 0.1  # of numbered lines open in lower case, as the items of a list hardly do


class _Number(NamedTuple):
    value: int
    span: Span
    left: float
    right: float
    y: float
    size: float
    font: Font

    def is_set_like(self, other: "_Number") -> bool:
        return self.font == other.font and same_size(self.size, other.size)


class LineNumbers:
    """Remembers where earlier pages had them, since a last page or a list alone does not show it."""

    def __init__(self) -> None:
        self._known: list[_Number] = []

    def remove(self, glyphs: Glyphs, runs: list[Span]) -> list[Span]:
        found = [(run, span) for run in runs for span in _numbers_at_ends(glyphs.text, run)]
        if not self._known:
            values = {int(glyphs.text[start:end]) for _, (start, end) in found}
            if not _could_count_lines(values):
                return runs
        numbers = [_measure(glyphs, span) for run, span in found if _stands_apart(glyphs, run, span)]
        text_runs = _without(glyphs.text, runs, numbers)
        dropped: list[_Number] = []
        for column in _columns(numbers):
            alike = [known for known in self._known if known.is_set_like(column[0])]
            if any(share_column(known, column[0]) for known in alike):
                dropped += column
            elif _counts_lines(column, glyphs, text_runs, is_familiar=bool(alike)):
                self._known.append(column[-1])
                dropped += column
        return _without(glyphs.text, runs, dropped + self._amid_text(glyphs, dropped))

    def _amid_text(self, glyphs: Glyphs, dropped: list[_Number]) -> list[_Number]:
        """Those that the count lacks. After a subscript, pdfium may put a line's number in its middle."""
        if not dropped:
            return []
        values = {number.value for number in dropped}
        lacking = {value + step for value in values for step in _STEPS_TO_NEIGHBOURS} - values
        spans = [found.span() for found in _ANY.finditer(glyphs.text) if int(found[0]) in lacking]
        return [
            number
            for number in (_measure(glyphs, span) for span in spans)
            if any(known.is_set_like(number) and share_column(known, number) for known in self._known)
        ]


def _numbers_at_ends(text: str, run: Span) -> set[Span]:
    start, end = run
    if not text[start].isdecimal() and not text[end - 1].isdecimal():
        return set()
    matches = _FIRST.match(text, start, end), _LAST.search(text, max(start, end - _LONGEST_NUMBER), end)
    return {match.span() for match in matches if match}


def _could_count_lines(values: set[int]) -> bool:
    """A test that spares most pages the measuring."""
    return any(
        values.issuperset(range(value, value + step * fewest, step))
        for step, fewest in _FEWEST_BY_STEP.items()
        for value in values
    )


def _stands_apart(glyphs: Glyphs, run: Span, span: Span) -> bool:
    """From the rest of its run. A number that is drawn after its line may stand before it."""
    if span == run:
        return True
    glyphs.aim(span[0])
    if span[0] == run[0]:
        before, after = span[1] - 1, run[1] - len(glyphs.text[span[1] : run[1]].lstrip())
    else:
        before, after = run[0] + len(glyphs.text[run[0] : span[0]].rstrip()) - 1, span[0]
    return abs(glyphs.origin(after)[0] - glyphs.right(before)) > _APART * glyphs.size(span[0])


def _measure(glyphs: Glyphs, span: Span) -> _Number:
    start, end = span
    glyphs.aim(start)
    left, y = glyphs.origin(start)
    value = int(glyphs.text[start:end])
    return _Number(value, span, left, glyphs.right(end - 1), y, glyphs.size(start), glyphs.font(start))


def _columns(numbers: list[_Number]) -> list[list[_Number]]:
    """Numbers in one type that stand below each other, from the top."""
    columns: list[list[_Number]] = []
    latest: dict[tuple[Font, int], list[_Number]] = {}
    for number in sorted(numbers, key=lambda number: number.left):
        style = number.font, round(number.size)
        if style not in latest or not share_column(number, latest[style][-1]):
            latest[style] = []
            columns.append(latest[style])
        latest[style].append(number)
    return [sorted(column, key=lambda number: number.y) for column in columns]


def _counts_lines(column: list[_Number], glyphs: Glyphs, runs: list[Span], *, is_familiar: bool) -> bool:
    """Whether they count up in a margin, and are not the labels of a list or the rows of a table."""
    steps = Counter(below.value - above.value for above, below in pairwise(column))
    step = max(_FEWEST_BY_STEP, key=steps.__getitem__)
    if len(column) < _FEWEST_BY_STEP[step] or steps[step] < _STEADY_SHARE * steps.total():
        return False
    last = column[-1]
    prose = crossing = 0
    rows: set[_Number] = set()
    openings = []
    for start, end in runs:
        glyphs.aim(start)
        left, y = glyphs.origin(start)
        level = [number for number in column if abs(number.y - y) < _SAME_LINE * last.size]
        if WORDY.search(glyphs.text, start, end):
            prose += 1
            crossing += left < last.right and last.left < glyphs.right(end - 1)
        elif _ANY.search(glyphs.text, start, end):
            rows.update(level)
        if level and 0 < left - last.right < _LABEL_GAP * last.size:
            openings.append(glyphs.text[start])
    if len(rows) > _MOST_ROWS * len(column):
        return False
    could_be_labels = step == 1 and len(openings) >= _STEADY_SHARE * len(column)
    if could_be_labels and sum(map(str.islower, openings)) < _MID_SENTENCE_SHARE * len(openings):
        return False
    # Until TeX has run twice, it may print a column's numbers on the wrong side, over the other column.
    is_misplaced = is_familiar or len(column) >= _WHOLE_COLUMN
    return crossing < _MOST_CROSSING * prose or (is_misplaced and 2 * prose > len(column))


def _without(text: str, runs: list[Span], numbers: list[_Number]) -> list[Span]:
    if not numbers:
        return runs
    cuts = sorted(number.span for number in numbers)
    kept = []
    for run_start, run_end in runs:
        inside = cuts[bisect_left(cuts, (run_start, 0)) : bisect_left(cuts, (run_end, 0))]
        if not inside:
            kept.append((run_start, run_end))
            continue
        edges = [run_start, *chain.from_iterable(inside), run_end]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            rest = text[start:end]
            if rest.strip():
                kept.append((end - len(rest.lstrip()), start + len(rest.rstrip())))
    return kept
