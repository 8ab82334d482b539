"""Find where a figure lies: what is drawn in the room that the text leaves around its caption."""

from collections.abc import Iterable
from math import inf

from msgspec.structs import astuple

from ..document import page_address
from .model import Box, Line, Page, share_column

RULE = 2.5  # points; what is thinner is a line
_ASCENT, _DESCENT = 0.8, 0.25
_MARGIN = 2  # points around a picture, so that no stroke is cut
_SMALLEST_FIGURE = 0.9  # in both directions: one line of a formula, but no rule
_GRAZE = 0.5  # boxes are rough, so they may overlap by this much and still lie apart
_LABEL_GAP = 1.6  # the most that parts an axis from its ticks, or the ticks from its name
_LABEL_ROUNDS = 3  # ticks, an axis's name, a title
_WIDEST_GAP = 8  # between a caption and its figure, or between two panels


def line_box(line: Line) -> Box:
    return Box(line.left, line.y - _ASCENT * line.size, line.right, line.y + _DESCENT * line.size)


def lines_box(lines: list[Line]) -> Box:
    return line_box(lines[0]) if len(lines) == 1 else hull(map(line_box, lines))


def text_box(lines: list[Line], page: Page) -> Box:
    box = lines_box(lines)
    return _upright(box, page.top) if lines[0].turned else box


def address(box: Box, number: int, page: Page) -> str:
    """Of a picture of that part of the page with this index."""
    box = grown(box, _MARGIN)
    return page_address(number + 1, (box.left, page.top - box.bottom, box.right, page.top - box.top))


def _upright(box: Box, page_top: float) -> Box:
    """Where a box of turned text lies on the page. The signs of its coordinates tell how it was turned."""
    if box.right > 0:
        return Box(box.top, page_top - box.right, box.bottom, page_top - box.left)
    if box.top > 0:
        return Box(-box.right, page_top - box.bottom, -box.left, page_top - box.top)
    return Box(-box.bottom, page_top + box.left, -box.top, page_top + box.right)


def hull(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*map(astuple, boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def grown(box: Box, margin: float) -> Box:
    return Box(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)


def holds(outer: Box, inner: Box) -> bool:
    in_line = outer.left <= inner.left and inner.right <= outer.right
    return in_line and outer.top <= inner.top and inner.bottom <= outer.bottom


def holds_middle(outer: Box, inner: Box) -> bool:
    x, y = (inner.left + inner.right) / 2, (inner.top + inner.bottom) / 2
    return outer.left <= x <= outer.right and outer.top <= y <= outer.bottom


def share_row(one: Box, other: Box) -> bool:
    return one.top < other.bottom and other.top < one.bottom


def above(caption: Box, walls: list[Box]) -> Box:
    """The room over a caption, in its width, up to the nearest wall."""
    over = [wall.bottom for wall in walls if share_column(wall, caption) and wall.top < caption.top]
    return Box(caption.left, min(max(over, default=0), caption.top), caption.right, caption.top)


def below(caption: Box, walls: list[Box]) -> Box:
    under = [wall.top for wall in walls if share_column(wall, caption) and wall.bottom > caption.bottom]
    return Box(caption.left, caption.bottom, caption.right, max(min(under, default=inf), caption.bottom))


def beside(caption: Box, walls: list[Box], drawings: list[Box]) -> Box | None:
    """The room that holds the drawings on a level with a caption, to one side of it."""
    row = widened(caption, caption, walls)
    level = [box for box in drawings if share_row(box, caption) and share_column(box, row)]
    for side in (
        Box(caption.right, caption.top, row.right, caption.bottom),
        Box(row.left, caption.top, caption.left, caption.bottom),
    ):
        found = [box for box in level if share_column(box, side) and not share_column(box, caption)]
        if found:
            span = hull(found).within(side)
            return Box(span.left, above(span, walls).top, span.right, below(span, walls).bottom)
    return None


def widened(room: Box, figure: Box, walls: list[Box]) -> Box:
    """The room, from the wall on the figure's left to that on its right."""
    level = [wall for wall in walls if share_row(wall, figure)]
    left = max((wall.right for wall in level if wall.right <= room.left), default=-inf)
    right = min((wall.left for wall in level if wall.left >= room.right), default=inf)
    return Box(left, room.top, right, room.bottom)


def drawn_in(room: Box, caption: Box, drawings: list[Box], size: float) -> Box | None:
    """What is drawn in the room, from the caption to the first wide gap, if that makes a figure."""
    inner = Box(room.left, room.top + _GRAZE * size, room.right, room.bottom - _GRAZE * size)
    band = Box(-inf, room.top, inf, room.bottom)
    found = [box.within(band) for box in drawings if box.meets(inner)]
    found.sort(key=caption.gap_to)
    top, bottom = caption.top, caption.bottom
    kept = []
    for box in found:
        if max(top - box.bottom, box.top - bottom) > _WIDEST_GAP * size:
            break
        top, bottom = min(top, box.top), max(bottom, box.bottom)
        kept.append(box)
    if not kept:
        return None
    figure = hull(kept)
    return figure if min(figure.width, figure.height) > _SMALLEST_FIGURE * size else None


def with_panels(figure: Box, room: Box, drawings: list[Box]) -> Box:
    """A short caption stands under only some of its figure's panels."""
    panels = [box for box in drawings if share_row(box, figure) and holds_middle(room, box)]
    return hull([figure, *panels]).within(room)


def with_labels(figure: Box, room: Box, labels: list[Box], size: float) -> Box:
    labels = [label for label in labels if holds_middle(room, label)]
    for _ in range(_LABEL_ROUNDS):
        reach = grown(figure, _LABEL_GAP * size)
        figure = hull([figure, *(label for label in labels if label.meets(reach))])
    return figure
