"""Turn a page's characters into lines.

pdfium gives the text in the order of drawing, broken wherever the baseline moves. Only a few characters
of each such run are measured: enough to place it, and to join it to the line that it belongs to.
"""

import ctypes
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium

from .characters import ACCENT, accented, clean, raised
from .model import Cell, Font, Line

_BOLD = re.compile(
    r"bold|black|heavy|demi|medi(?!um)|^(cm|sf|ec|cs)\w{0,2}bx|cmb\d|sfsx|[.-]bi?$|(?-i:[a-z]T?BI?$)|-bd",
    re.I,
)
_ITALIC = re.compile(r"ital|obli|slant|^(cm|sf|ec)(bx)?(ti|sl|bi)\d|[.-]b?it?$|(?-i:[a-z]T?B?It?$)", re.I)
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_SMALLEST_REAL_SIZE = 2  # points; bitmap fonts state about 1
_X_HEIGHT, _CAP_HEIGHT = 0.45, 0.7  # as in most text faces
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
_LONGEST_LINE = 300  # characters searched for accents, each of which costs a pass over the line
_FEWEST_LINE_NUMBERS = 12  # fewer are a list
_NUMBERED_SHARE = 0.9  # of the lines of prose; a manuscript numbers nearly all
_TWO_COLUMN_RUN = 60  # characters; a shorter run can hardly hold a line of each column
_FEW_WORDS = 8  # characters; a change of font in less is a symbol
_WORD_GAP = 0.15  # wider than kerning
_CELL_GAP = 0.65  # wider than a stretched space
_GUTTER = 1.1  # wider than the space after a sentence or a label
_SPARSE = 0.56  # width for each character; prose is denser, so its gaps need no measuring
_RAISED, _NEXT_LINE = 0.2, 0.7  # a superscript stands between these heights above the baseline
_SCRIPT_SHIFT, _DROP_CAP_SHIFT = 0.62, 0.9  # how far off the baseline a part of the same line may stand
_DROP_CAP_RATIO = 1.8  # to the text beside it: about two lines tall
_AFTER_MARK = 1.2  # text that is this much larger than what opens its line follows a note's mark
_SCRIPT_SIZE, _SCRIPT_GAP = 0.9, 0.6  # a superscript is smaller than its word, and close to it
_MIDDLE = 0.3, 0.7  # of a run's length, where the gutter between equal columns falls
_OVERLAP = 5  # how far a run may step back, as a subscript does under a superscript
_SMALL_CAPS_LOW, _SMALL_CAPS_HIGH = 0.88, 1.12  # how the size of a line's last word may differ from its first

Span = tuple[int, int]


@lru_cache(maxsize=1024)
def _font(raw_name: bytes, flags: int) -> Font:
    name = raw_name.decode("latin-1")
    if name[6:7] == "+":  # the tag of an embedded subset
        name = name.rpartition("+")[2]
    bold = bool(flags & _BOLD_FLAG or _BOLD.search(name))
    return Font(name, bold, bool(flags & _ITALIC_FLAG or _ITALIC.search(name)))


class Glyphs:
    """A page's `text`, and the place and type of the character at an index into it.

    Each answer is a foreign call, so callers ask few.
    """

    def __init__(self, page: Any, top: float) -> None:
        self._page = page
        self._top = top
        count = max(pdfium.FPDFText_CountChars(page), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        length = max(pdfium.FPDFText_GetText(page, 0, count, units) - 1, 0)
        self.text = ctypes.string_at(units, 2 * length).decode("utf-16-le", "surrogatepass")
        if len(self.text) != length:
            # pdfium counts the halves of a surrogate pair, so they stay apart until the text is cleaned.
            self.text = "".join(map(chr, units[:length]))
        # The text leaves out some characters that have no Unicode value.
        self._index: Callable[[int], int] = (
            int if length == count else partial(pdfium.FPDFText_GetCharIndexFromTextIndex, page)
        )
        self._numbers = [ctypes.c_double() for _ in range(4)]
        self._matrix = pdfium.FS_MATRIX()
        self._box = pdfium.FS_RECTF()
        self._name = ctypes.create_string_buffer(128)
        self._flags = ctypes.c_int()
        self._scale = 1.0
        self.turn = 0
        """Quarter turns of the text at which `aim` was last called. Places are given as it is read."""

    def aim(self, index: int) -> None:
        """Take the scale and direction of the text from this character, for the questions that follow."""
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._page, self._index(index), matrix)
        if abs(matrix.b) > abs(matrix.a):
            self.turn, self._scale = (1 if matrix.b > 0 else 3), abs(matrix.c)
        else:
            self.turn, self._scale = (0 if matrix.a >= 0 else 2), abs(matrix.d)

    def origin(self, index: int) -> tuple[float, float]:
        """Where the character starts, on its baseline."""
        x, y = self._numbers[:2]
        pdfium.FPDFText_GetCharOrigin(self._page, self._index(index), x, y)
        if not self.turn:
            return x.value, self._top - y.value
        return ((y.value, x.value), (-x.value, y.value), (-y.value, -x.value))[self.turn - 1]

    def right(self, index: int) -> float:
        box = self._box
        pdfium.FPDFText_GetLooseCharBox(self._page, self._index(index), box)
        return float((box.top, -box.left, -box.bottom)[self.turn - 1] if self.turn else box.right)

    def size(self, index: int) -> float:
        size: float = abs(pdfium.FPDFText_GetFontSize(self._page, self._index(index))) * self._scale
        return size if size > _SMALLEST_REAL_SIZE else self._measured_size(index)

    def _measured_size(self, index: int) -> float:
        """Bitmap fonts state no real size, so it is taken from the height of a letter."""
        heights = [1.0]
        left, right, bottom, top = self._numbers
        for offset, letter in enumerate(self.text[index : index + 16]):
            if letter in "bdhkl" or (letter.isupper() and letter != "Q") or (letter.isalnum() and not offset):
                pdfium.FPDFText_GetCharBox(self._page, self._index(index + offset), left, right, bottom, top)
                height = right.value - left.value if self.turn % 2 else top.value - bottom.value
                heights.append(height / (_X_HEIGHT if letter in "acemnorsuvwxz" else _CAP_HEIGHT))
                if offset:
                    return round(heights[-1] * 2) / 2 or 1.0
        return round(max(heights) * 2) / 2

    def font(self, index: int) -> Font:
        name = self._name
        known = 0 < pdfium.FPDFText_GetFontInfo(self._page, self._index(index), name, 128, self._flags) <= 128
        return _font(name.value, self._flags.value) if known else _font(b"", 0)


def read_lines(page: Any, top: float) -> list[Line]:
    glyphs = Glyphs(page, top)
    lines: list[Line] = []
    for start, end in _split_at_gutter(glyphs, _without_line_numbers(glyphs.text, _runs(glyphs.text))):
        run = _measure(glyphs, start, end)
        if not (lines and _extend(lines[-1], run, spaced=glyphs.text[start - 3 : start] == " \r\n")):
            lines.append(run)
    for line in lines:
        if line.run_in:
            line.run_in = len(clean(line.text[: line.run_in]).rstrip())
        line.text = clean(line.text)
    return [line for line in lines if line.text]


def _runs(text: str) -> list[Span]:
    runs = []
    start = 0
    for end, after in [*(found.span() for found in _BREAK.finditer(text)), (len(text), len(text))]:
        run = text[start : end + (after - end == 1)]
        core = run.strip()
        if core:
            first = start + len(run) - len(run.lstrip())
            runs.append((first, first + len(core)))
        start = after
    return runs


def _without_line_numbers(text: str, runs: list[Span]) -> list[Span]:
    """Manuscripts count their lines in the margin. Unlike a list's, the numbers run through sentences."""
    edges = [run for run in runs if text[run[0]].isdecimal() or text[run[1] - 1].isdecimal()]
    if len(edges) < max(_FEWEST_LINE_NUMBERS, len(runs) // 3):
        return runs
    searched = ((run, _LINE_NUMBER.search(text[run[0] : run[1]])) for run in edges)
    found = [(run, match) for run, match in searched if match]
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
    stripped = [(start, end) for start, end in (rest.get(run, run) for run in runs) if start < end]
    wordy = [run for run in stripped if _WORDY.search(text, *run)]
    mid_sentence = sum(text[start].islower() for start, _ in wordy)
    are_enough = len(counted) >= max(_FEWEST_LINE_NUMBERS, _NUMBERED_SHARE * len(wordy))
    return stripped if are_enough and 4 * mid_sentence > len(counted) else runs


def _split_at_gutter(glyphs: Glyphs, runs: list[Span]) -> list[Span]:
    """Some programs draw two columns row by row, so that one run holds a line of each."""
    long = [(start, end) for start, end in runs if end - start > _TWO_COLUMN_RUN]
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
    cuts = [space for space, _, _ in _wide_gaps(glyphs, start, end, _GUTTER * glyphs.size(start))]
    if anywhere and cuts:
        return min(cuts, key=lambda cut: abs(2 * cut - start - end))
    prose = (
        len(cuts) == 1
        and _WORDY.search(glyphs.text, start, cuts[0])
        and _WORDY.search(glyphs.text, cuts[0], end)
    )
    return cuts[0] if prose and _MIDDLE[0] < (cuts[0] - start) / (end - start) < _MIDDLE[1] else 0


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
    font, run_in = glyphs.font(first), 0
    last_word = _LAST_WORD.match(text, first, end) if end - first > _FEW_WORDS else None
    if last_word:
        last = last_word.start(1)
        if glyphs.font(last) != font:
            run_in = _end_of_run_in(glyphs, first, end, font) - start
        if run_in or text[first + 1].isupper():
            # The first word may be a subscript, or in small capitals.
            glyphs.aim(last)
            last_size = glyphs.size(last)
            if last_size > _SMALL_CAPS_HIGH * size or (run_in and _SMALL_CAPS_LOW * size < last_size < size):
                size = last_size
    right = max(glyphs.right(end - 1), left)
    printed = _with_superscripts_and_accents(glyphs, start, end, y, size)
    cells = []
    if right - left > _SPARSE * size * (end - start) or _NUMBERS.search(printed):
        at, edge = 0, left
        for space, begins, ends in _wide_gaps(glyphs, start, end, _CELL_GAP * size):
            cells.append(Cell(printed[at : space - start], edge, begins))
            at, edge = space - start + 1, ends
        if cells:
            cells.append(Cell(printed[at:], edge, right))
    return Line(printed, left, right, y, round(size, 1), font, run_in, glyphs.turn != 0, cells)


def _with_superscripts_and_accents(glyphs: Glyphs, start: int, end: int, y: float, size: float) -> str:
    """A run's text, at the same length, with raised numbers marked and accents on their letters."""
    text = glyphs.text[start:end]
    for number in _MAYBE_RAISED.finditer(text):
        if _RAISED * size < y - glyphs.origin(start + number.start())[1] < _NEXT_LINE * size:
            text = text[: number.start()] + raised(number[0]) + text[number.end() :]
    if text.isascii() and "`" not in text:
        return text
    # TeX draws an accent by itself, and it may come anywhere in the line.
    for accent in ACCENT.finditer(text, 0, _LONGEST_LINE):
        at = accent.start()
        middle = (glyphs.origin(start + at)[0] + glyphs.right(start + at)) / 2
        places = [i for i, letter in enumerate(text[:_LONGEST_LINE]) if letter.isalpha() and i != at]
        count = bisect_right(places, middle, key=lambda index: glyphs.origin(start + index)[0])
        below = places[count - 1] if count else at
        letter = accented(text[below], accent[0])
        if count and letter and glyphs.right(start + below) > middle:
            characters = list(text)
            characters[below], characters[at] = letter, "\0"
            text = "".join(characters)
    return text


def _end_of_run_in(glyphs: Glyphs, start: int, end: int, font: Font) -> int:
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
    shift = _SCRIPT_SHIFT if size < _DROP_CAP or len(line.text) > 1 else _DROP_CAP_SHIFT
    if (
        abs(rise) > shift * size
        or run.turned != line.turned
        or gap < -_OVERLAP * size
        or run.left < line.left
    ):
        return False
    if gap > size and _WORDY.search(line.text) and _WORDY.search(run.text):
        return False
    if len(line.text) == 1 and line.size > max(_DROP_CAP, _DROP_CAP_RATIO * run.size):
        line.y, line.size = run.y, run.size
    elif run.size > _AFTER_MARK * line.size and len(line.text) <= 3:
        # The line so far was a mark before its first word.
        line.text = raised(line.text) if rise < -_RAISED * size else line.text
        line.y, line.size = run.y, run.size
    elif run.size < _SCRIPT_SIZE * line.size and rise > _RAISED * size and gap < _SCRIPT_GAP * size:
        run.text = raised(run.text)
    space = " " if spaced or gap > _WORD_GAP * size else ""
    if not _WORD.search(line.text):
        line.font, line.run_in = run.font, run.run_in and len(line.text + space) + run.run_in
    elif not line.run_in and (run.run_in or run.font != line.font) and len(run.text) > _FEW_WORDS:
        line.run_in = len(line.text + space) + (run.run_in if run.font == line.font else 0)
    if line.cells or run.cells or gap > _CELL_GAP * size:
        line.cells = line.cells or [Cell(line.text, line.left, line.right)]
        added = run.cells or [Cell(run.text, run.left, run.right)]
        if gap <= _CELL_GAP * size:
            last = line.cells.pop()
            added[0] = Cell(last.text + space + added[0].text, last.left, added[0].right)
        line.cells += added
    line.text += space + run.text
    line.right = max(line.right, run.right)
    return True
