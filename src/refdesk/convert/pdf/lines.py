"""Turn a page's characters into lines.

pdfium gives the text in the order of drawing, broken wherever the baseline moves. Only a few characters
of each such run are measured: enough to place it, and to join it to the line that it belongs to.
"""

import re
from bisect import bisect_right
from itertools import pairwise
from typing import Any

from .characters import ACCENT, accented, clean, raised
from .glyphs import Glyphs
from .model import Cell, Font, Line

# pdfium puts U+FFFE, and no line break, for a hyphen at the end of a line.
_BREAK = re.compile(r"\r\n|\ufffe")
_WORD = re.compile(r"[^\W\d_]{2}")
_LAST_WORD = re.compile(r".*([^\W\d_])[^\W\d_]", re.DOTALL)
_TOKEN = re.compile(r"[^ ]+")
_NUMBERS = re.compile(r"\d[%)]? [-−+(]?[\d.]+[%)]? [-−+(]?\d")
# Where a footnote's mark or a power may hide: "word2", "word.2", "103".
_MAYBE_RAISED = re.compile(
    r"[\d−](?:(?<=^.)|(?<=[a-z)”].)|(?<=[^\d ][.,;:].)|(?<=[a-z]\. .)|(?<=\b10.))"
    r"\d{0,2}(?:[,–.]\d{1,3})*(?!\d)"
)
_LINE_NUMBER = re.compile(r"^(\d{1,4})(?: +|$)| (\d{1,4}) *$")
_WORDY = re.compile(r"[a-z]{2,},? [a-z]{2,},? [a-z]{2}")

_DROP_CAP = 20
"""Points. A first letter above this size may be an ornament, two or three lines tall."""
_LONGEST_LINE = 300

Span = tuple[int, int]


def read_lines(page: Any, top: float) -> list[Line]:
    glyphs = Glyphs(page, top)
    lines: list[Line] = []
    for start, end in _split_at_gutter(glyphs, _without_line_numbers(glyphs.text, _runs(glyphs.text))):
        run = _measure(glyphs, start, end)
        if not (lines and _extend(lines[-1], run, spaced=glyphs.text[start - 3 : start] == " \r\n")):
            lines.append(run)
    for line in lines:
        if line.lead:
            line.lead = len(clean(line.text[: line.lead]).rstrip())
        line.text = clean(line.text)
    return [line for line in lines if line.text]


def _runs(text: str) -> list[Span]:
    runs = []
    start = 0
    for end, after in [*(found.span() for found in _BREAK.finditer(text)), (len(text), len(text))]:
        run = text[start : end + (after - end == 1)]
        if core := run.strip():
            first = start + len(run) - len(run.lstrip())
            runs.append((first, first + len(core)))
        start = after
    return runs


def _without_line_numbers(text: str, runs: list[Span]) -> list[Span]:
    """Manuscripts count their lines in the margin. Unlike a list's, the numbers run through sentences."""
    edges = [run for run in runs if text[run[0]].isdecimal() or text[run[1] - 1].isdecimal()]
    if len(edges) < max(12, len(runs) // 3):
        return runs
    found = [(run, match) for run in edges if (match := _LINE_NUMBER.search(text[run[0] : run[1]]))]
    counted = {
        run: match
        for one, other in pairwise(found)
        if int(other[1][0]) == int(one[1][0]) + 1
        for run, match in (one, other)
    }
    rest = {
        (start, end): (start, start + match.start()) if match[2] else (start + match.end(), end)
        for (start, end), match in counted.items()
    }
    stripped = [span for run in runs if (span := rest.get(run, run))[0] < span[1]]
    wordy = [run for run in stripped if _WORDY.search(text, *run)]
    mid_sentence = sum(text[start].islower() for start, _ in wordy)
    return stripped if len(counted) >= max(12, 0.9 * len(wordy)) and 4 * mid_sentence > len(counted) else runs


def _split_at_gutter(glyphs: Glyphs, runs: list[Span]) -> list[Span]:
    """Some programs draw two columns row by row, so that one run holds a line of each."""
    long = [(start, end) for start, end in runs if end - start > 60]
    if len(long) < 8 or sum(_gutter(glyphs, run) > 0 for run in long[1 :: len(long) // 4][:4]) < 3:
        return runs
    halves = []
    for start, end in runs:
        cut = _gutter(glyphs, (start, end), anywhere=True)
        halves += [(start, cut), (cut + 1, end)] if cut else [(start, end)]
    return halves


def _gutter(glyphs: Glyphs, run: Span, *, anywhere: bool = False) -> int:
    """The index of a run's one wide space, or 0. Unless `anywhere`, it has to have prose on both sides."""
    start, end = run
    glyphs.aim(start)
    cuts = [space for space, _, _ in _wide_gaps(glyphs, start, end, 1.1 * glyphs.size(start))]
    if anywhere and cuts:
        return min(cuts, key=lambda cut: abs(2 * cut - start - end))
    prose = (
        len(cuts) == 1
        and _WORDY.search(glyphs.text, start, cuts[0])
        and _WORDY.search(glyphs.text, cuts[0], end)
    )
    return cuts[0] if prose and 0.3 < (cuts[0] - start) / (end - start) < 0.7 else 0


def _wide_gaps(glyphs: Glyphs, start: int, end: int, width: float) -> list[tuple[int, float, float]]:
    """For each gap wider than `width`: the index of its last space, and where it begins and ends."""
    gaps = []
    for before, after in pairwise(_TOKEN.finditer(glyphs.text, start, end)):
        begins, ends = glyphs.right(before.end() - 1), glyphs.origin(after.start())[0]
        if ends - begins > width:
            gaps.append((after.start() - 1, begins, ends))
    return gaps


def _measure(glyphs: Glyphs, start: int, end: int) -> Line:
    text = glyphs.text
    word = _WORD.search(text, start, end)
    first = word.start() if word else start
    glyphs.aim(first)
    left, y = glyphs.origin(start)
    size = glyphs.size(first)
    if size > _DROP_CAP and end - first > 20:
        first += 1
        glyphs.aim(first)
        size = glyphs.size(first)
        y = glyphs.origin(first)[1]
    elif first > start:
        y = max(y, glyphs.origin(first)[1])
    font, lead = glyphs.font(first), 0
    if end - first > 8 and (last_word := _LAST_WORD.match(text, first, end)):
        last = last_word.start(1)
        if glyphs.font(last) != font:
            lead = _lead(glyphs, first, end, font) - start
        if lead or text[first + 1].isupper():
            # The first word may be a subscript, or in small capitals.
            glyphs.aim(last)
            if (last_size := glyphs.size(last)) > 1.12 * size or (lead and 0.88 * size < last_size < size):
                size = last_size
    right = max(glyphs.right(end - 1), left)
    printed = _with_marks(glyphs, start, end, y, size)
    cells = []
    if right - left > 0.56 * size * (end - start) or _NUMBERS.search(printed):
        at, edge = 0, left
        for space, begins, ends in _wide_gaps(glyphs, start, end, 0.65 * size):
            cells.append(Cell(printed[at : space - start], edge, begins))
            at, edge = space - start + 1, ends
        if cells:
            cells.append(Cell(printed[at:], edge, right))
    return Line(printed, left, right, y, round(size, 1), font, lead, glyphs.turn != 0, cells)


def _with_marks(glyphs: Glyphs, start: int, end: int, y: float, size: float) -> str:
    """A run's text, at the same length, with raised numbers marked and accents on their letters."""
    text = glyphs.text[start:end]
    for number in _MAYBE_RAISED.finditer(text):
        if 0.2 * size < y - glyphs.origin(start + number.start())[1] < 0.7 * size:
            text = text[: number.start()] + raised(number[0]) + text[number.end() :]
    if text.isascii() and "`" not in text:
        return text
    # TeX draws an accent by itself, and it may come anywhere in the line.
    for accent in ACCENT.finditer(text, 0, _LONGEST_LINE):
        at = accent.start()
        middle = (glyphs.origin(start + at)[0] + glyphs.right(start + at)) / 2
        places = [
            index for index, letter in enumerate(text[:_LONGEST_LINE]) if letter.isalpha() and index != at
        ]
        count = bisect_right(places, middle, key=lambda index: glyphs.origin(start + index)[0])
        below = places[count - 1] if count else at
        if count and glyphs.right(start + below) > middle and (letter := accented(text[below], accent[0])):
            characters = list(text)
            characters[below], characters[at] = letter, "\0"
            text = "".join(characters)
    return text


def _lead(glyphs: Glyphs, start: int, end: int, font: Font) -> int:
    """Where the opening words give way to another font."""
    if font.bold or font.italic or "CSC" in font.name:
        for token in _TOKEN.finditer(glyphs.text, start, end):
            if _WORD.match(token[0]) and glyphs.font(token.start()) != font:
                return token.start()
    return end


def _extend(line: Line, run: Line, *, spaced: bool) -> bool:
    """Add a run to the line if it goes on from there, perhaps raised or lowered."""
    size = max(line.size, run.size)
    gap = run.left - line.right
    rise = line.y - run.y
    if (
        abs(rise) > (0.62 if size < _DROP_CAP or len(line.text) > 1 else 0.9) * size
        or run.turned != line.turned
        or gap < -5 * size
        or run.left < line.left
    ):
        return False
    if gap > size and _WORDY.search(line.text) and _WORDY.search(run.text):
        return False
    if len(line.text) == 1 and line.size > max(_DROP_CAP, 1.8 * run.size):
        line.y, line.size = run.y, run.size
    elif run.size > 1.2 * line.size and len(line.text) <= 3:
        # The line so far was a mark before its first word.
        line.text = raised(line.text) if rise < -0.2 * size else line.text
        line.y, line.size = run.y, run.size
    elif run.size < 0.9 * line.size and rise > 0.2 * size and gap < 0.6 * size:
        run.text = raised(run.text)
    space = " " if spaced or gap > 0.15 * size else ""
    if not _WORD.search(line.text):
        line.font, line.lead = run.font, run.lead and len(line.text + space) + run.lead
    elif not line.lead and (run.lead or run.font != line.font) and len(run.text) > 8:
        line.lead = len(line.text + space) + (run.lead if run.font == line.font else 0)
    if line.cells or run.cells or gap > 0.65 * size:
        line.cells = line.cells or [Cell(line.text, line.left, line.right)]
        added = run.cells or [Cell(run.text, run.left, run.right)]
        if gap <= 0.65 * size:
            last = line.cells.pop()
            added[0] = Cell(last.text + space + added[0].text, last.left, added[0].right)
        line.cells += added
    line.text += space + run.text
    line.right = max(line.right, run.right)
    return True
