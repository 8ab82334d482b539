"""Turn a page's characters into lines.

pdfium gives the text in the order of drawing, broken wherever the baseline moves. Only a few characters
of each such run are measured: enough to place it, and to join it to the line that it belongs to.
"""

import re
from bisect import bisect_right
from itertools import pairwise

from .characters import ACCENT, accented, clean, raised
from .glyphs import TOKEN, Glyphs, Span
from .line_numbers import LineNumbers
from .model import SCRIPT_SIZE, WORD_GAP, WORDY, Cell, Font, Line

# pdfium puts U+FFFE, and no line break, for a hyphen at the end of a line.
_BREAK = re.compile(r"\r\n|\ufffe")
_WORD = re.compile(r"[^\W\d_]{2}")
_LAST_WORD = re.compile(r".*([^\W\d_])[^\W\d_]", re.DOTALL)
_DIGIT = re.compile("[0-9−]")  # most lines have none, and are spared the next patterns
_NUMBERS = re.compile(r"[0-9][%)]? [-−+(]?[\d.]+[%)]? [-−+(]?\d")
_STEP = re.compile(r"\d{1,2}:? ")  # of an algorithm: the gap after its number is its indent
# Where a note's mark, a citation or a power may hide: "word2", "word.2,3", "103", "XK221088".
_MAYBE_RAISED = re.compile(
    r"[0-9−](?:(?<=^.)|(?<=[A-Za-z)\]%”’].)|(?<=[^ ][,;:].)(?<!\d,.)|(?<=[^\d ]\..)|(?<=[a-z]\. .)|(?<=\b10.)"
    r"|(?<=[A-Za-z)?!”] .)(?=\d?(?:[ ,.;)]|$))|(?<=\d{5})|(?<=\d{4}[.,].))\d*(?:(?:[–−.-]|, ?)\d{1,3})*"
)

_DROP_CAP = 20
"""Points. A first letter above this size may be an ornament, two or three lines tall."""
_AFTER_DROP_CAP = 20  # characters; a shorter run in such type is a title
_LONGEST_LINE = 300  # characters searched for accents, each of which costs a pass over the line
_TWO_COLUMN_RUN = 60  # characters; a shorter run can hardly hold a line of each column
_SAMPLED = 4  # long runs, all but one of which have to show the gutter
_FEW_WORDS = 8  # characters; a change of font in less is a symbol
_LONGEST_MARK = 3  # characters
_CELL_GAP = 0.65  # wider than a stretched space
_GUTTER = 1.1  # wider than the space after a sentence or a label
_SPARSE = 0.56  # width for each character; prose is denser, so its gaps need no measuring
_RAISED, _NEXT_LINE = 0.2, 0.7  # a superscript stands between these heights above the baseline
_SCRIPT_SHIFT, _DROP_CAP_SHIFT = 0.62, 0.9  # how far off the baseline a part of the same line may stand
_TALL_SHIFT = 1.8  # the same for a big bracket or operator
_DROP_CAP_RATIO = 1.8  # to the text beside it: about two lines tall
_AFTER_MARK = 1.2  # text that is this much larger than what opens its line follows a note's mark
_SCRIPT_GAP = 0.6  # a superscript is closer to its word
_MIDDLE = 0.3, 0.7  # of a run's length, where the gutter between equal columns falls
_OVERLAP = 5  # how far a run may step back, as a subscript does under a superscript
_SMALL_CAPS_LOW, _SMALL_CAPS_HIGH = 0.88, 1.12  # how the size of a line's last word may differ from its first


def read_lines(glyphs: Glyphs, line_numbers: LineNumbers) -> list[Line]:
    lines: list[Line] = []
    for start, end in _split_at_gutter(glyphs, line_numbers.remove(glyphs, _runs(glyphs.text))):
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


def _split_at_gutter(glyphs: Glyphs, runs: list[Span]) -> list[Span]:
    """Some programs draw two columns row by row, so that one run holds a line of each."""
    long = [(start, end) for start, end in runs if end - start > _TWO_COLUMN_RUN]
    if len(long) < 2 * _SAMPLED:
        return runs
    misses = 0
    for run in long[1 :: len(long) // _SAMPLED][:_SAMPLED]:
        misses += not _gutter(glyphs, run)
        if misses > 1:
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
        and WORDY.search(glyphs.text, start, cuts[0])
        and WORDY.search(glyphs.text, cuts[0], end)
    )
    return cuts[0] if prose and _MIDDLE[0] < (cuts[0] - start) / (end - start) < _MIDDLE[1] else 0


def _wide_gaps(glyphs: Glyphs, start: int, end: int, width: float) -> list[tuple[int, float, float]]:
    """For each gap wider than `width`: the index of its last space, and where it begins and ends."""
    gaps = []
    for before, after in pairwise(TOKEN.finditer(glyphs.text, start, end)):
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
    if size > _DROP_CAP and end - first > _AFTER_DROP_CAP:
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
    printed = text[start:end]
    could_have_cells = right - left > _SPARSE * size * (end - start)
    if _DIGIT.search(printed):
        printed = _with_superscripts(glyphs, start, end, y, size)
        if _NUMBERS.search(printed) or (_STEP.match(printed) and "Algorithm" in text):
            could_have_cells = True
    if not printed.isascii() or "`" in printed:
        printed = _with_accents(glyphs, start, printed, size)
    cells = _cells(glyphs, start, Cell(printed, left, right), size) if could_have_cells else []
    return Line(printed, left, right, y, round(size, 1), font, run_in, glyphs.turn, cells, [(start, printed)])


def _cells(glyphs: Glyphs, start: int, whole: Cell, size: float) -> list[Cell]:
    """The parts of a run between its wide gaps, if it has any."""
    if " " not in whole.text:
        return []
    cells = []
    at, edge = 0, whole.left
    for space, begins, ends in _wide_gaps(glyphs, start, start + len(whole.text), _CELL_GAP * size):
        cells.append(Cell(whole.text[at : space - start], edge, begins))
        at, edge = space - start + 1, ends
    return [*cells, Cell(whole.text[at:], edge, whole.right)] if cells else []


def _with_superscripts(glyphs: Glyphs, start: int, end: int, y: float, size: float) -> str:
    """A run's text, at the same length, with raised numbers marked."""
    text = glyphs.text[start:end]
    for number in _MAYBE_RAISED.finditer(text):
        first, last = _raised_part(glyphs, (start + number.start(), start + number.end()), y, size)
        if first < last:
            text = text[: first - start] + raised(glyphs.text[first:last]) + text[last - start :]
    return text


def _with_accents(glyphs: Glyphs, start: int, text: str, size: float) -> str:
    """At the same length. TeX draws an accent by itself, and it may come anywhere in the line."""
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
            # pdfium may put spaces around the accent, in the middle of another word.
            before, after = len(text[:at].rstrip()) - 1, len(text) - len(text[at + 1 :].lstrip())
            if before >= 0 and after < len(text):
                gap = glyphs.origin(start + after)[0] - glyphs.right(start + before)
                if abs(gap) < WORD_GAP * size:
                    characters[before + 1 : after] = ["\0"] * (after - before - 1)
            text = "".join(characters)
    return text


def _raised_part(glyphs: Glyphs, number: Span, y: float, size: float) -> Span:
    """The digits at the start or at the end of a number that stand above the baseline."""

    def is_raised(index: int) -> bool:
        return _RAISED * size < y - glyphs.origin(index)[1] < _NEXT_LINE * size

    start, end = number
    if not is_raised(start) and (end - start == 1 or not is_raised(end - 1)):
        return start, start
    digits = [index for index in range(start, end) if glyphs.text[index] not in " ,." and is_raised(index)]
    first = digits[0]
    if first > 0 and glyphs.text[first - 1].isalnum() and not _is_script(glyphs, first):
        return start, start
    return first, digits[-1] + 1


def _is_script(glyphs: Glyphs, index: int) -> bool:
    """Whether it is higher and smaller than the character before. A formula or a slant hides the baseline."""
    glyphs.aim(index - 1)
    size, y = glyphs.size(index - 1), glyphs.origin(index - 1)[1]
    glyphs.aim(index)
    return y - glyphs.origin(index)[1] > _RAISED * size and glyphs.size(index) < SCRIPT_SIZE * size


def _end_of_run_in(glyphs: Glyphs, start: int, end: int, font: Font) -> int:
    """Where the opening words give way to another font."""
    if font.bold or font.italic or "CSC" in font.name:
        for token in TOKEN.finditer(glyphs.text, start, end):
            if _WORD.match(token[0]) and glyphs.font(token.start()) != font:
                return token.start()
    return end


def _extend(line: Line, run: Line, *, spaced: bool) -> bool:
    """Add a run to the line if it goes on from there, perhaps raised or lowered."""
    size = max(line.size, run.size)
    gap = run.left - line.right
    rise = line.y - run.y
    shift = _SCRIPT_SHIFT if size < _DROP_CAP or len(line.text) > 1 else _DROP_CAP_SHIFT
    is_tall = line.font.tall or run.font.tall
    if is_tall and abs(gap) < size:
        shift = _TALL_SHIFT
    if (
        abs(rise) > shift * size
        or run.turned != line.turned
        or gap < -_OVERLAP * size
        or run.left < line.left
    ):
        return False
    if gap > size and WORDY.search(line.text) and WORDY.search(run.text):
        return False
    if line.font.tall and not run.font.tall:
        line.y = max(line.y, run.y)
    elif len(line.text) == 1 and line.size > max(_DROP_CAP, _DROP_CAP_RATIO * run.size):
        line.y, line.size = run.y, run.size
    elif run.size > _AFTER_MARK * line.size and len(line.text) <= _LONGEST_MARK:
        # The line so far was a mark before its first word.
        line.text = raised(line.text) if rise < -_RAISED * size else line.text
        line.y, line.size = run.y, run.size
    elif run.size < SCRIPT_SIZE * line.size and rise > _RAISED * size and gap < _SCRIPT_GAP * size:
        run.text = raised(run.text)
    space = " " if spaced or gap > WORD_GAP * size else ""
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
    line.runs += run.runs
    line.text += space + run.text
    line.right = max(line.right, run.right)
    return True
