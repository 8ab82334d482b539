"""Group a page's lines into passages, in reading order."""

import re
from collections import Counter
from itertools import pairwise

from .characters import RAISED_DIGITS
from .model import Body, Font, Line, Page, Passage, same_size
from .tables import table_spans

CAPTION = re.compile(
    r"((?:Supplementary |Extended Data )?(?i:figure|fig\.?|table|tab\.|algorithm|listing)"
    r" ?[A-Z]?\.?(?:\d+(?:\.\d+)?|[IVX]+\b))"
    r"(?:\s*[.:|—–](?!\d)\s*|\s*$|\s+(?=[A-Z]))"
)
BULLET = re.compile(r"[•∙◦▪■●‣]\s*")
SENTENCE_END = re.compile(rf"[.?!:。∎□][)\]”’\"{RAISED_DIGITS}]*$")
NOTE_MARK = re.compile(rf"([{RAISED_DIGITS}]+|[*∗†‡§¶⋆]+)\s*")
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.? +[A-Z]|[IVX]+\. ")
_ITEM = re.compile(r"\[\d+\] |\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)] ")
_MAX_ORDERED = 100
"""Blocks on a page. Comparing them all takes quadratic time, and a page with more is a chart."""

Block = list[Line]


def find_body(pages: list[Page]) -> Body:
    # Long appendices and reference lists are often in smaller type, so the opening pages count for more.
    weights: Counter[tuple[Font, float]] = Counter()
    for number, page in enumerate(pages):
        for line in page.lines:
            if not line.cells:
                weights[line.font, line.size] += len(line.text) * (
                    4 if number <= min(len(pages) // 2, 8) else 1
                )
    font, size = max(weights, key=weights.__getitem__, default=(Font("", False, False), 10.0))
    steps = Counter(
        round(step, 2)
        for page in pages
        for above, below in pairwise(page.lines)
        if above.size == below.size == size
        and len(above.text) > 25
        and 0.9 < (step := (below.y - above.y) / size) < 3
    )
    return Body(font, size, max(steps, key=steps.__getitem__, default=1.2))


def passages(page: Page, number: int, body: Body) -> list[Passage]:
    found: list[Passage] = []
    lines = page.lines
    tables = {id(lines[start]): lines[start:end] for start, end in table_spans(lines, CAPTION)}
    in_tables = {id(line) for rows in tables.values() for line in rows[1:]}
    blocks = _blocks([line for line in lines if id(line) not in in_tables], set(tables), body)
    for block in _in_reading_order(blocks, body):
        if rows := tables.get(id(block[0])):
            found.append(Passage(rows, number, opens_block=True, role="table"))
        else:
            found += _paragraphs(block, number, body)
    _mark_asides(found, page, body)
    return found


def _blocks(lines: list[Line], alone: set[int], body: Body) -> list[Block]:
    """Runs of lines of one size, each right below the last."""
    blocks: list[Block] = []
    for line in lines:
        if id(line) in alone:
            blocks.append([line])
            continue
        # Columns drawn row by row take turns, so the line may belong to the block before the last.
        for block in blocks[:-3:-1]:
            if id(block[0]) not in alone and _is_below(block[-1], line, body):
                block.append(line)
                break
            if abs(block[-1].y - line.y) > 2 * line.size or len(line.text) < 25 or _overlap(block[-1], line):
                blocks.append([line])
                break
        else:
            blocks.append([line])
    return blocks


def _overlap(one: Line, other: Line) -> bool:
    return one.left < other.right + other.size and other.left < one.right + 2 * other.size


def _is_below(above: Line, line: Line, body: Body) -> bool:
    step = (line.y - above.y) / max(line.size, above.size)
    # A sentence that goes on may have been pushed down by a tall formula.
    slack = 0.65 if line.text[0].islower() or line.size > 1.15 * body.size else 0.22
    return (
        0.6 < step < body.leading + slack
        and above.turned == line.turned
        and (same_size(above.size, line.size) or _only_seems_resized(above, line))
        and _overlap(above, line)
    )


def _only_seems_resized(above: Line, line: Line) -> bool:
    """Small capitals are smaller than their line, and typewriter type is often larger."""
    ratio = min(above.size, line.size) / max(above.size, line.size)
    if above.text.isupper() and line.text.isupper():
        return ratio > 0.75 and above.font == line.font
    return ratio > 0.85 and (line.text[0].islower() or "/" in above.text + line.text)


def _right_edge(block: Block) -> float:
    """Where full lines end. A few may stick out into the margin, or even into the next column."""
    return sorted(line.right for line in block)[-1 - len(block) // 4]


class _Box:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.left, self.right = min(line.left for line in block), _right_edge(block)
        self.top, self.bottom = block[0].y - block[0].size / 2, block[-1].y

    def comes_before(self, other: "_Box") -> bool:
        """Above it in one column, or beside it to the left."""
        if self.left < other.right and other.left < self.right:
            return self.bottom < other.top
        return self.right <= other.left and self.top < other.bottom and other.top < self.bottom


def _in_reading_order(blocks: list[Block], body: Body) -> list[Block]:
    """The order of drawing is nearly always the author's. We go by place only where the prose defies it."""
    prose = [
        _Box(block)
        for block in blocks
        if len(block) > 2
        and same_size(block[0].size, body.size)
        and not block[0].turned
        and len(block[1].text) > 25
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


def _paragraphs(block: Block, page: int, body: Body) -> list[Passage]:
    right = _right_edge(block)
    left = min(line.left for line in block)
    found = [Passage([block[0]], page, opens_block=True)]
    for line in block[1:]:
        if _starts_paragraph(found[-1].lines, line, right, body):
            found.append(Passage([line], page))
        else:
            found[-1].lines.append(line)
    for passage in found:
        first, last = passage.lines[0], passage.lines[-1]
        passage.indented = first.left > left + 0.6 * first.size
        passage.ends_short = last.right < right - 1.5 * last.size
    return found


def _starts_paragraph(paragraph: list[Line], line: Line, right: float, body: Body) -> bool:
    above, text = paragraph[-1], line.text
    if BULLET.match(text) or (NOTE_MARK.match(text) and (line.size < body.size or above.text[-1] == ".")):
        return True
    if above.text.endswith("-") or text[0].islower():
        return False
    ended = SENTENCE_END.search(above.text[-6:]) is not None
    first = paragraph[0]
    if not above.lead and not first.lead and (first.font.bold or first.size > 1.1 * body.size):
        # The lines of a heading may be centred or ragged; it ends where its type does.
        if line.font == first.font and not line.lead:
            return bool(_NUMBERED.match(text))
        if above.font == first.font and (_NUMBERED.match(first.text) or ended):
            return True
    first_word = text.find(" ") if " " in text else len(text)
    if right - above.right > (0.55 * first_word + (1 if ended else 3)) * line.size:
        return not (len(paragraph) == 1 and CAPTION.fullmatch(above.text)) and not (
            above.text.isupper() and text.isupper() and not _NUMBERED.match(text)
        )
    if not ended:
        return False
    hanging = len(paragraph) == 1 and (BULLET.match(above.text) or _ITEM.match(above.text))
    return (
        (line.left > above.left + 0.6 * line.size and not hanging)
        or (line.left < above.left - 0.6 * line.size and len(paragraph) > 1)
        or (line.font.bold and not above.font.bold)
        or right - above.right > 2 * line.size > right - first.right + 1.9 * line.size
    )


def _mark_asides(found: list[Passage], page: Page, body: Body) -> None:
    """Mark captions, and the notes below a column's last line of text."""
    floor: list[Line] = []
    for passage in sorted(found, key=lambda passage: -passage.lines[0].y):
        first = passage.lines[0]
        if passage.role != "text":
            continue
        mark = NOTE_MARK.match(first.text)
        is_small = passage.size < 0.96 * body.size
        if CAPTION.match(first.text) and passage.opens_block:
            passage.role = "caption"
        elif mark and len(first.text) > 8 and (is_small or first.text[mark.end(1) :][:1].isupper()):
            if first.y > page.height / 2 and not any(_overlap(line, first) for line in floor):
                passage.role = "footnote"
        elif not is_small and len(passage.lines) > 1 and len(floor) < _MAX_ORDERED:
            floor.append(first)
