"""Lay a page out: group its lines into segments, in reading order."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from .captions import CAPTION
from .characters import RAISED_DIGITS
from .model import FULL_LINE, SMALLER, Body, Font, Grid, Line, Page, Segment, same_size, share_column

BULLET = re.compile(r"[•∙◦▪■●‣]\s*")
SENTENCE_END = re.compile(rf"[.?!:。∎□][)\]”’\"{RAISED_DIGITS}]*$")
NOTE_SYMBOL = "[*∗†‡§¶⋆]"
NOTE_MARK = re.compile(rf"([{RAISED_DIGITS}]+|{NOTE_SYMBOL}+)\s*")
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.? +[A-Z]|[IVX]+\. ")
_ITEM = re.compile(r"\[\d+\] |\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)] ")
_MAX_ORDERED = 100
"""Blocks on a page. Comparing them all takes quadratic time, and a page with more is a chart."""

_OPENING_PAGES, _OPENING_WEIGHT = 8, 4  # appendices and reference lists are often in smaller type
_TIGHTEST_LEADING, _LOOSEST_LEADING = 0.9, 3  # other steps go to a script or over a float
_SCRIPT_STEP = 0.6  # a smaller step down leads to a subscript, not to the next line
_SLACK, _FORMULA_SLACK = 0.22, 0.65  # over the leading; a tall formula pushes a sentence that goes on down
_DISPLAY_SIZE = 1.15  # of the body's; such type has its own leading
_HEADING_SIZE = 1.1  # of the body's: a point more
_SMALL_CAPS, _TYPEWRITER = 0.75, 0.85  # the least ratio of sizes that these give within one paragraph
_INDENT = 0.6  # less is the wavering of a margin
_SHORT_BY = 1.5  # a justified line that leaves this much room ends its paragraph
_CLEARLY_SHORT, _FLUSH = 2, 0.1  # room at the end of a justified paragraph's last line, and of its others
_LETTER_WIDTH = 0.55  # to tell whether the next word would have fitted


def find_body(pages: list[Page]) -> Body:
    weights: defaultdict[tuple[Font, float], int] = defaultdict(int)
    for number, page in enumerate(pages):
        weight = _OPENING_WEIGHT if number <= min(len(pages) // 2, _OPENING_PAGES) else 1
        for line in page.lines:
            if not line.cells:
                weights[line.font, line.size] += len(line.text) * weight
    font, size = max(weights, key=weights.__getitem__, default=(Font("", False, False), 10.0))
    drops = (
        (below.y - above.y) / size
        for page in pages
        for above, below in pairwise(page.lines)
        if above.size == below.size == size and len(above.text) > FULL_LINE
    )
    steps = Counter(round(drop, 2) for drop in drops if _TIGHTEST_LEADING < drop < _LOOSEST_LEADING)
    return Body(font, size, max(steps, key=steps.__getitem__, default=1.2))


def segments(page: Page, number: int, body: Body) -> list[Segment]:
    found: list[Segment] = []
    tables: dict[Grid, list[Line]] = {}
    lines = []
    for line in page.lines:
        # A table's first line holds its place among the others.
        if line.grid not in tables:
            lines.append(line)
        if line.grid:
            tables.setdefault(line.grid, []).append(line)
    for block in _in_reading_order(_blocks(lines, body), body):
        grid = block[0].grid
        if grid:
            found.append(Segment(tables[grid], number, opens_block=True, role="table"))
        else:
            found += _paragraphs(block, number, body)
    _find_asides(found, page, body)
    return found


def _blocks(lines: list[Line], body: Body) -> list[list[Line]]:
    """Runs of lines of one size, each right below the last."""
    blocks: list[list[Line]] = []
    for line in lines:
        if line.grid:
            blocks.append([line])
            continue
        # Columns drawn row by row take turns, so the line may belong to the block before the last.
        for block in blocks[:-3:-1]:
            if not block[0].grid and _is_below(block[-1], line, body):
                block.append(line)
                break
            if (
                abs(block[-1].y - line.y) > 2 * line.size
                or len(line.text) < FULL_LINE
                or _overlap(block[-1], line)
            ):
                blocks.append([line])
                break
        else:
            blocks.append([line])
    return blocks


def _overlap(one: Line, other: Line) -> bool:
    return one.left < other.right + other.size and other.left < one.right + 2 * other.size


def _is_below(above: Line, line: Line, body: Body) -> bool:
    step = (line.y - above.y) / max(line.size, above.size)
    slack = _FORMULA_SLACK if line.text[0].islower() or line.size > _DISPLAY_SIZE * body.size else _SLACK
    return (
        _SCRIPT_STEP < step < body.leading + slack
        and above.turned == line.turned
        and (same_size(above.size, line.size) or _only_seems_resized(above, line))
        and _overlap(above, line)
    )


def _only_seems_resized(above: Line, line: Line) -> bool:
    """Small capitals are smaller than their line, and typewriter type is often larger."""
    ratio = min(above.size, line.size) / max(above.size, line.size)
    if above.text.isupper() and line.text.isupper():
        return ratio > _SMALL_CAPS and above.font == line.font
    return ratio > _TYPEWRITER and (line.text[0].islower() or "/" in above.text + line.text)


def _right_edge(block: list[Line]) -> float:
    """Where full lines end. A few may stick out into the margin, or even into the next column."""
    return sorted(line.right for line in block)[-1 - len(block) // 4]


class _Box:
    def __init__(self, block: list[Line]) -> None:
        self.block = block
        self.left, self.right = min(line.left for line in block), _right_edge(block)
        self.top, self.bottom = block[0].y - block[0].size / 2, block[-1].y

    def comes_before(self, other: "_Box") -> bool:
        """Above it in one column, or beside it to the left."""
        if share_column(self, other):
            return self.bottom < other.top
        return self.right <= other.left and self.top < other.bottom and other.top < self.bottom


def _in_reading_order(blocks: list[list[Line]], body: Body) -> list[list[Line]]:
    """The order of drawing is nearly always the author's. We go by place only where the prose defies it."""
    prose = [
        _Box(block)
        for block in blocks
        if len(block) > 2
        and same_size(block[0].size, body.size)
        and not block[0].turned
        and len(block[1].text) > FULL_LINE
        and not CAPTION.match(block[0].text)
    ]
    if len(blocks) > _MAX_ORDERED or not any(
        later.comes_before(earlier) for index, earlier in enumerate(prose) for later in prose[index + 1 :]
    ):
        return blocks
    return [box.block for box in _cut([_Box(block) for block in blocks])]


def _cut(boxes: list[_Box]) -> list[_Box]:
    """Cut the page along white space: between columns if possible, else at the widest gap across it."""
    if len(boxes) < 2:
        return boxes
    boxes = sorted(boxes, key=lambda box: box.left)
    edge = boxes[0].right
    for index, box in enumerate(boxes[1:], 1):
        if box.left > edge:
            return _cut(boxes[:index]) + _cut(boxes[index:])
        edge = max(edge, box.right)
    middle = (boxes[0].left + edge) / 2
    boxes.sort(key=lambda box: box.top)
    gaps, bottom = [], boxes[0].bottom
    for index, (above, box) in enumerate(pairwise(boxes), 1):
        # A gap that happens to run through both columns is no reason to leave the first.
        spanning = any(one.left < middle < one.right for one in (above, box))
        gaps.append((box.top > bottom, spanning, box.top - bottom, index))
        bottom = max(bottom, box.bottom)
    index = max(gaps)[-1]
    return _cut(boxes[:index]) + _cut(boxes[index:])


def _paragraphs(block: list[Line], page: int, body: Body) -> list[Segment]:
    right = _right_edge(block)
    left = min(line.left for line in block)
    found = [Segment([block[0]], page, opens_block=True)]
    for line in block[1:]:
        if _starts_paragraph(found[-1].lines, line, right, body):
            found.append(Segment([line], page))
        else:
            found[-1].lines.append(line)
    for segment in found:
        first, last = segment.lines[0], segment.lines[-1]
        segment.indented = first.left > left + _INDENT * first.size
        segment.ends_short = last.right < right - _SHORT_BY * last.size
    return found


def _starts_paragraph(paragraph: list[Line], line: Line, right: float, body: Body) -> bool:
    above, text = paragraph[-1], line.text
    if BULLET.match(text) or (NOTE_MARK.match(text) and (line.size < body.size or above.text[-1] == ".")):
        return True
    if above.text.endswith("-") or text[0].islower():
        return False
    ended = SENTENCE_END.search(above.text[-6:]) is not None
    first = paragraph[0]
    if not above.run_in and not first.run_in and (first.font.bold or first.size > _HEADING_SIZE * body.size):
        # The lines of a heading may be centred or ragged; it ends where its type does.
        if line.font == first.font and not line.run_in:
            return bool(_NUMBERED.match(text))
        if above.font == first.font and (_NUMBERED.match(first.text) or ended):
            return True
    first_word = text.find(" ") if " " in text else len(text)
    if right - above.right > (_LETTER_WIDTH * first_word + (1 if ended else 3)) * line.size:
        return not (len(paragraph) == 1 and CAPTION.fullmatch(above.text)) and not (
            above.text.isupper() and text.isupper() and not _NUMBERED.match(text)
        )
    if not ended:
        return False
    left_over, first_left_over = (right - above.right) / line.size, (right - first.right) / line.size
    hanging = len(paragraph) == 1 and (BULLET.match(above.text) or _ITEM.match(above.text))
    return (
        (line.left > above.left + _INDENT * line.size and not hanging)
        or (line.left < above.left - _INDENT * line.size and len(paragraph) > 1)
        or (line.font.bold and not above.font.bold)
        or (left_over > _CLEARLY_SHORT and first_left_over < _FLUSH)
    )


def _find_asides(found: list[Segment], page: Page, body: Body) -> None:
    """Mark captions, and the notes below a column's last line of text."""
    floor: list[Line] = []
    for segment in sorted(found, key=lambda segment: -segment.lines[0].y):
        first = segment.lines[0]
        if segment.role != "text":
            continue
        mark = NOTE_MARK.match(first.text)
        is_small = segment.size < SMALLER * body.size
        if CAPTION.match(first.text) and segment.opens_block:
            segment.role = "caption"
        elif mark and len(first.text) > 8 and (is_small or first.text[mark.end(1) :][:1].isupper()):
            if first.y > page.height / 2 and not any(_overlap(line, first) for line in floor):
                segment.role = "footnote"
        elif not is_small and len(segment.lines) > 1 and len(floor) < _MAX_ORDERED:
            floor.append(first)
