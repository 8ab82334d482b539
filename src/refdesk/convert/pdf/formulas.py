"""Gather the pieces of each displayed formula, and put a picture of it beside its flat text.

A PDF does not say what is a fraction, a limit or an index, so the text alone cannot be trusted.
"""

import re
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from ..document import Block, Formula, Picture
from . import regions
from .footnotes import POINTER
from .model import WORDY, Body, Box, Line, Page, Segment, is_full_prose, share_column
from .regions import holds_middle, hull, line_box, lines_box

_NUMBER = r"((?:[A-Z]\.?)?\d{1,3}(?:\.\d{1,3}){0,2}[a-z]?)"
_NUMBER_AT_END = re.compile(rf"\((?<![^ .,]\(){_NUMBER}\)$")
_NUMBER_AT_START = re.compile(rf"\({_NUMBER}\)(?: |$)")
RELATION = re.compile("[=≤≥≈≡∝∼≜⩽⩾∈⊆⊂←→⇒∑∏∫]")
_WORD = re.compile(r"(?<!\S)(?!(?:log|exp|max|min|arg|sin|cos|sup|inf|lim)\b)[^\W\d_][a-z]{2,}[,.:]?(?!\S)")
_TYPEWRITER = re.compile(r"tt\d|mono|courier|consol|typewriter|nimbusmon|txtt", re.IGNORECASE)
_TEX_SPECIAL = re.compile(r"[{}%#&$_]")
_MOST_LINES = 1000  # on a page; more are a chart's labels, and comparing them takes quadratic time
_SENTENCE_WORDS = 5  # a formula may hold a few, as in "for all i and j"
_PARAGRAPH_INDENT = 1.9  # a display stands further in, unless it fills the column
_AT_MARGIN = 0.6  # less is the wavering of a margin
_OWN_ROW = 0.75  # what is closer to the baseline of a line of prose is a formula inside that line
_NEXT_LINE = 1.2  # of the leading; a display is set further from the text
_WIDEST_GAP = 1.5  # between the rows of one display
_OVERHANG = 1.2  # of tall brackets, over the letters that they enclose


class _Display(NamedTuple):
    lines: list[Line]
    region: Box
    formulas: list[Formula]


def take_formulas(segments: list[Segment], pages: list[Page], body: Body) -> list[Segment]:
    found: list[Segment] = []
    for number, group in groupby(segments, lambda segment: segment.page):
        on_page = list(group)
        found += _with_displays(on_page, _displays(on_page, body), pages[number])
    return found


def _displays(segments: list[Segment], body: Body) -> list[_Display]:
    upright = [segment for segment in segments if not segment.lines[0].turned]
    lines = [line for segment in upright if segment.role == "text" for line in segment.lines]
    seeds = [line for line in lines if _could_be_displayed(line, body)]
    if not seeds or len(lines) > _MOST_LINES:
        return []
    columns = [
        lines_box(segment.lines)
        for segment in upright
        if segment.role == "text" and any(is_full_prose(line.text) for line in segment.lines[:2])
    ]
    others = [line for segment in upright if segment.role != "text" for line in segment.lines]
    displays = []
    taken: set[int] = set()
    sorted_columns: dict[Box, tuple[list[Line], list[Line]]] = {}
    for seed in seeds:
        column = None if id(seed) in taken else _column_of(seed, columns, body)
        if column is None or not _is_set_off(seed, column, body):
            continue
        if column not in sorted_columns:
            pieces, walls = _pieces_and_walls(lines, column, body)
            walls += [line for line in others if share_column(line, column)]
            sorted_columns[column] = pieces, walls
        pieces, walls = sorted_columns[column]
        display = _display(seed, [line for line in pieces if id(line) not in taken], walls, column, body)
        if display:
            taken.update(map(id, display.lines))
            displays.append(display)
    return displays


def _is_sentence(line: Line) -> bool:
    return len(_WORD.findall(line.text)) >= _SENTENCE_WORDS


def _could_be_displayed(line: Line, body: Body) -> bool:
    if line.text[-1] == ")" and _NUMBER_AT_END.search(line.text):
        return not _is_sentence(line) or bool(line.cells)
    if not RELATION.search(line.text) or _is_sentence(line):
        return False
    return line.font == body.font or not _TYPEWRITER.search(line.font.name)


def _column_of(line: Line, paragraphs: list[Box], body: Body) -> Box | None:
    """The width of the nearest paragraphs over and under it. One alone may be a short line."""
    near = sorted(
        (paragraph for paragraph in paragraphs if share_column(paragraph, line)),
        key=lambda paragraph: max(paragraph.top - line.y, line.y - paragraph.bottom),
    )
    if not near:
        return None
    alike = [other for other in near if abs(other.left - near[0].left) < _PARAGRAPH_INDENT * body.size]
    column = hull(alike[:3])
    return Box(round(column.left), 0, round(column.right), 0)


def _is_indented(line: Line, column: Box, body: Body) -> bool:
    return line.left > column.left + _PARAGRAPH_INDENT * body.size


def _is_set_off(line: Line, column: Box, body: Body) -> bool:
    return _is_indented(line, column, body) or bool(_number(line, column, body)[0])


def _number(line: Line, column: Box, body: Body) -> tuple[str, str]:
    """The equation's number, if the line has one at a margin, and the rest of the line."""
    last = _NUMBER_AT_END.search(line.text)
    if last and line.right > column.right - body.size:
        rest = line.text[: last.start()]
        # A line of prose may happen to end by citing an equation.
        if line.cells or _is_indented(line, column, body) or not (WORDY.search(rest) or _WORD.match(rest)):
            return last[1], rest
    first = _NUMBER_AT_START.match(line.text)
    if first and line.left < column.left + _AT_MARGIN * body.size:
        rest = line.text[first.end() :]
        if not rest or (line.cells and RELATION.search(rest) and not WORDY.search(rest)):
            return first[1], rest
    return "", line.text


def _pieces_and_walls(lines: list[Line], column: Box, body: Body) -> tuple[list[Line], list[Line]]:
    """A column's lines: those that may be part of a display, and those of its prose."""
    pieces: list[Line] = []
    walls: list[Line] = []
    for line in lines:
        if not share_column(line, column):
            continue
        if POINTER in line.text:
            is_prose = True
        elif _number(line, column, body)[0]:
            is_prose = False
        elif _is_indented(line, column, body):
            is_prose = _is_sentence(line)
        else:
            is_prose = _reads_as_prose(line, walls[-1] if walls else None, column, body)
        if is_prose:
            walls.append(line)
        else:
            pieces.append(line)
    return pieces, walls


def _reads_as_prose(line: Line, prose_before: Line | None, column: Box, body: Body) -> bool:
    """A line that is hardly indented may be a wide display, or a sentence's end that is all symbols."""
    if WORDY.search(line.text) or _WORD.match(line.text):
        return True
    if line.left > column.left + _AT_MARGIN * body.size:
        return False
    if prose_before and 0 < line.y - prose_before.y < _NEXT_LINE * body.leading * body.size:
        return True
    return line.font == body.font and not RELATION.search(line.text)


def _display(seed: Line, pieces: list[Line], walls: list[Line], column: Box, body: Body) -> _Display | None:
    """The pieces that hang together with the seed, between the prose over it and that under it."""
    size = body.size
    over = max((wall.y for wall in walls if wall.y <= seed.y), default=0)
    under = min((wall.y for wall in walls if wall.y > seed.y), default=float("inf"))
    between = [line for line in pieces if over + _OWN_ROW * size < line.y < under - _OWN_ROW * size]
    if not any(line is seed for line in between):
        return None
    box = line_box(seed)
    for line in sorted(between, key=lambda line: abs(line.y - seed.y)):
        piece = line_box(line)
        if piece.gap_to(box) < _WIDEST_GAP * size:
            box = hull([box, piece])
    lines = [line for line in between if holds_middle(box, line_box(line))]
    if not any(RELATION.search(line.text) or _number(line, column, body)[0] for line in lines):
        return None
    top = min(box.top, max(box.top - _OVERHANG * size, over + size / 2))
    bottom = max(box.bottom, min(box.bottom + _OVERHANG * size, under - size))
    region = Box(min(box.left, column.left), top, max(box.right, column.right), bottom)
    return _Display(lines, region, _formulas(lines, column, body))


def _with_displays(segments: list[Segment], displays: list[_Display], page: Page) -> list[Segment]:
    """Each display stands where the first of its pieces did."""
    if not displays:
        return segments
    places = {id(line): index for index, display in enumerate(displays) for line in display.lines}
    waiting = dict(enumerate(displays))
    found = []
    for segment in segments:
        for place, run in groupby(segment.lines, lambda line: places.get(id(line))):
            if place is None:
                found.append(replace(segment, lines=list(run)))
            elif place in waiting:
                found += _written(waiting.pop(place), segment.page, page)
    return found


def warning_for_page(number: int) -> str:
    return f"(Formula may be garbled: see PDF page {number + 1}.)"


def _written(display: _Display, number: int, page: Page) -> list[Segment]:
    picture = Picture(regions.address(display.region, number, page), warning_for_page(number))
    # Each numbered row may be asked for by itself.
    blocks: list[Block] = []
    for formula in display.formulas:
        blocks += [formula, picture]
    return [Segment(display.lines, number, opens_block=True, role="display", block=one) for one in blocks]


def _formulas(lines: list[Line], column: Box, body: Body) -> list[Formula]:
    """One for each number. Where there are several, a piece goes with the nearest."""
    parted = [(line.y, *_number(line, column, body)) for line in lines]
    heights = {number: y for y, number, _ in parted if number} or {"": 0.0}
    texts: dict[str, list[str]] = {number: [] for number in sorted(heights, key=heights.__getitem__)}
    for y, _, text in parted:
        distances = {number: abs(height - y) for number, height in heights.items()}
        texts[min(distances, key=distances.__getitem__)].append(text)
    return [Formula(_as_tex(" ".join(parts)), number) for number, parts in texts.items()]


def _as_tex(text: str) -> str:
    return _TEX_SPECIAL.sub(r"\\\g<0>", text.replace("\\", "∖")).strip()
