"""The straight lines among a page's drawings."""

from msgspec import Struct

from .model import Box

_THICKEST = 3.5  # points; pdfium's box of a stroke is twice as thick as the stroke
_TOUCH = 1  # points between the pieces of one rule, or beside each other


class Rules(Struct):
    levels: list[Box]
    """The horizontal ones, from the top."""
    uprights: list[Box]

    def within(self, box: Box) -> "Rules":
        levels = [rule for rule in self.levels if rule.meets(box)]
        return Rules(levels, [rule for rule in self.uprights if rule.meets(box)])

    def part(self, x: float, top: float, bottom: float) -> bool:
        """Whether a horizontal rule runs between the two heights there."""
        return any(top < rule.top < bottom and rule.left <= x <= rule.right for rule in self.levels)

    def divide(self, y: float, left: float, right: float) -> bool:
        """Whether a vertical rule runs between the two places at that height."""
        return any(left < rule.left < right and rule.top < y < rule.bottom for rule in self.uprights)


def find_rules(drawings: list[Box], turn: int, page_top: float) -> Rules:
    """Each is a box without thickness, in the coordinates of text that has this many quarter turns."""
    boxes = [_turned(box, turn, page_top) for box in drawings]
    # Highlighted text is shaded syllable by syllable, and a narrow one looks like a rule.
    shaded = {(box.top, box.bottom) for box in boxes if min(box.width, box.height) >= _THICKEST}
    thin = [box for box in boxes if (box.top, box.bottom) not in shaded]
    levels = _joined([box for box in thin if box.width > _THICKEST])
    uprights = _joined([_flipped(box) for box in thin if box.height > _THICKEST])
    return Rules(levels, [_flipped(box) for box in uprights])


def _turned(box: Box, turn: int, page_top: float) -> Box:
    low, high = page_top - box.bottom, page_top - box.top
    if turn == 1:
        return Box(low, box.left, high, box.right)
    if turn == 2:
        return Box(-box.right, low, -box.left, high)
    if turn == 3:
        return Box(-high, -box.right, -low, -box.left)
    return box


def _flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _joined(pieces: list[Box]) -> list[Box]:
    """Many programs draw a rule cell by cell."""
    levels: list[tuple[float, list[Box]]] = []
    for piece in sorted(pieces, key=lambda box: box.top + box.bottom):
        y = (piece.top + piece.bottom) / 2
        if not levels or y - levels[-1][0] > _TOUCH:
            levels.append((y, []))
        levels[-1][1].append(piece)
    rules: list[Box] = []
    for y, level in levels:
        for piece in sorted(level, key=lambda box: box.left):
            if rules and rules[-1].top == y and piece.left < rules[-1].right + _TOUCH:
                rules[-1] = Box(rules[-1].left, y, max(rules[-1].right, piece.right), y)
            else:
                rules.append(Box(piece.left, y, piece.right, y))
    return rules
