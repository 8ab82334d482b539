"""Keep the lines of an algorithm that is set between rules, with their indents."""

from ..document import Code, Picture
from . import regions
from .captions import CAPTION, captioned
from .model import Box, Line, Page, Prose, Segment, without_lines
from .regions import RULE, holds_middle, line_box

_LONGEST_CAPTION = 6  # ems, from its first baseline to the rule under it
_SAME_ROW = 0.6  # a subscript stands less far from its line
_SPACE = 0.5  # the width of a character in a listing


def take_algorithms(segments: list[Segment], page: Page, prose: Prose) -> list[Segment]:
    """The segments of a page, where an algorithm's caption now stands for all of it."""
    for caption in [segment for segment in segments if segment.role == "caption" and not segment.block]:
        first = caption.lines[0]
        steps = _between_rules(first, page.drawings) if first.text.lower().startswith("algorithm") else None
        if steps is None:
            continue
        whole = Box(steps.left, line_box(first).top, steps.right, steps.bottom)
        lines = [line for segment in segments if not segment.block for line in segment.lines]
        lines = [line for line in lines if not line.turned and holds_middle(whole, line_box(line))]
        title = [line for line in lines if line.y < steps.top]
        if title and CAPTION.match(title[0].text):
            listing = Code(_listing([line for line in lines if line.y >= steps.top]))
            picture = Picture(regions.address(whole, caption.page, page))
            caption.block = captioned(title, [listing, picture], prose)
            segments = without_lines(segments, {id(line) for line in lines if line is not first})
    return segments


def _between_rules(caption: Line, drawings: list[Box]) -> Box | None:
    """From the rule under the caption to the next one that is as long."""
    rules = [
        box
        for box in drawings
        if box.height < RULE
        and box.top > caption.y
        and box.left - caption.size < caption.left < caption.right < box.right + caption.size
    ]
    rules.sort(key=lambda rule: rule.top)
    if not rules or rules[0].top - caption.y > _LONGEST_CAPTION * caption.size:
        return None
    top = rules[0]
    for rule in rules[1:]:
        if abs(rule.width - top.width) < caption.size and rule.top > top.bottom + caption.size:
            return Box(top.left, top.top, top.right, rule.bottom)
    return None


def _listing(lines: list[Line]) -> str:
    rows: list[list[Line]] = []
    for line in lines:
        if rows and line.y - rows[-1][0].y < _SAME_ROW * rows[-1][0].size:
            rows[-1].append(line)
        else:
            rows.append([line])
    margin = min((line.left for line in lines), default=0)
    return "\n".join(_row(row, margin) for row in rows)


def _row(row: list[Line], margin: float) -> str:
    """A step's number stands at the margin, so the indent is that of what follows it."""
    text = ""
    for line in row:
        parts = [(line.left, line.text)]
        if line.cells and line.text.startswith(line.cells[0].text):
            number = line.cells[0].text
            parts = [(line.left, number), (line.cells[1].left, line.text[len(number) :].lstrip())]
        for left, words in parts:
            text = text.ljust(round((left - margin) / (_SPACE * row[0].size))) + words + " "
    return text.rstrip()
