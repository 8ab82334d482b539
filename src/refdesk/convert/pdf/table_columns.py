"""Find a table's columns in the white space between its phrases, and say which each phrase covers."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import pairwise
from math import inf

from msgspec import Struct

from .model import Box, is_full_prose
from .table_phrases import Phrase
from .table_rules import Rules

_SAME_LINE = 0.25  # between baselines
_CENTRED = 0.7  # how far a spanning cell's middle may be from that of its columns
_UNDERLINE = 1.1  # how far below its baseline the rule of a spanning cell lies
_IN_LINE = 0.12  # between the edges or middles of cells that are aligned
_STRETCHED = 2.5  # the widest space of a justified line
_AROUND, _FEWEST_CROSSING = 4, 2  # lines on each side; one that crosses a gap may be a spanning cell
_SAME_EDGE = 1.5  # points; a hyphen may hang into the margin
_LINE_BELOW = 0.9  # between baselines, at the least
_UNIT = re.compile(r"[(\[]")


class Column(Struct):
    left: float
    right: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def by_line(phrases: list[Phrase]) -> list[list[Phrase]]:
    """From the top, and each from the left."""
    lines: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.y):
        if not lines or phrase.y - lines[-1][0].y > _SAME_LINE * phrase.size:
            lines.append([])
        lines[-1].append(phrase)
    return [sorted(line, key=lambda phrase: phrase.left) for line in lines]


def join_stretched(phrases: list[Phrase], rules: Rules) -> list[Phrase]:
    """Join the words of justified text. The lines around run over its spaces, but not between columns."""
    lines = by_line(phrases)
    full = [phrase for phrase in phrases if is_full_prose(phrase.text)]
    measures = {(round(phrase.left), round(phrase.right)) for phrase in full}
    joined = set()
    for index, line in enumerate(lines):
        if len(line) == 1:
            continue
        around = [
            other for other in lines[max(index - _AROUND, 0) : index + _AROUND + 1] if other is not line
        ]
        filled = [measure for measure in measures if _fills(line, *measure)]
        start = line[0]
        for before, phrase in pairwise(line):
            is_justified = any(left < before.right and phrase.left < right for left, right in filled)
            if not _are_parted(before, phrase, rules) and (
                is_justified or _is_stretched(before, phrase, around)
            ):
                start.text += f" {phrase.text}"
                start.right = max(start.right, phrase.right)
                joined.add(id(phrase))
            else:
                start = phrase
    return [phrase for phrase in phrases if id(phrase) not in joined]


def _fills(line: list[Phrase], left: float, right: float) -> bool:
    """Whether words of the line begin and end just where a full line of text does."""
    inside = [phrase for phrase in line if left < phrase.middle < right]
    if not inside or 2 * sum(phrase.is_value for phrase in inside) >= len(inside):
        return False
    if 2 * sum(phrase.right - phrase.left for phrase in inside) < right - left:
        return False
    return abs(inside[0].left - left) < _SAME_EDGE and abs(inside[-1].right - right) < _SAME_EDGE


def _are_parted(one: Phrase, other: Phrase, rules: Rules) -> bool:
    return (one.is_value and other.is_value) or rules.divide(one.y, one.middle, other.middle)


def _is_stretched(one: Phrase, other: Phrase, around: list[list[Phrase]]) -> bool:
    if other.left - one.right > _STRETCHED * one.size:
        return False
    # A line that ends before the gap, or starts after it, says nothing.
    around = [line for line in around if line[0].left < one.right and other.left < line[-1].right]
    phrases = [
        phrase for line in around for phrase in line if phrase.left < other.left and one.right < phrase.right
    ]
    starts = [one.right, *(phrase.right for phrase in phrases if phrase.right < other.left)]
    crossing = min(sum(phrase.left <= x < phrase.right for phrase in phrases) for x in starts)
    return crossing >= _FEWEST_CROSSING and 2 * crossing > len(around)


def find_columns(head: list[list[Phrase]], body: list[list[Phrase]], rules: Rules) -> list[Column]:
    lines = [line for line in [*head[-1:], *body] if len(line) > 1]
    if not lines:
        return []
    gaps = _narrowest([(one.right, other.left) for line in lines for one, other in pairwise(line)])
    columns = _projected([phrase for line in lines for phrase in line if not _bridges(phrase, gaps)])
    if not columns:
        return []
    middle = (columns[0].left + columns[-1].right) / 2
    # A label of several rows has a line to itself, but so has a centred title.
    labels = [line[0] for line in body if len(line) == 1 and abs(line[0].middle - middle) > 2 * line[0].size]
    labels += [
        phrase
        for line in head[:-1]
        for phrase in line
        if phrase.right < columns[0].left or phrase.left > columns[-1].right
    ]
    columns += _projected([label for label in labels if not _covered(label, columns)])
    columns.sort(key=lambda column: column.left)
    return _without_chance_gaps(columns, head, body, rules)


def split_at_columns(phrase: Phrase, columns: list[Column], *, could_span: bool) -> list[Phrase]:
    """In a tight table, as little as a space parts two cells. Each is then in line with its column.

    The words of a heading that spans them may be flush with their edges too, but are hardly centred on each.
    """
    if not phrase.spaces:
        return [phrase]
    covered = [columns[index] for index in _covered(phrase, columns)]
    parts = []
    at, left = 0, phrase.left
    for column, after in pairwise(covered):
        cuts = [space for space in phrase.spaces if column.middle < space[1] and space[2] < after.middle]
        cuts = [space for space in cuts if _is_in_line(left, space[1], column, phrase.size, could_span)]
        if not cuts:
            return [phrase]
        index, begins, ends = max(cuts, key=lambda space: space[2] - space[1])
        parts.append(Phrase(phrase.text[at:index], left, begins, phrase.y, phrase.size))
        at, left = index + 1, ends
    if not parts or not _is_in_line(left, phrase.right, covered[-1], phrase.size, could_span):
        return [phrase]
    return [*parts, Phrase(phrase.text[at:], left, phrase.right, phrase.y, phrase.size)]


def _is_in_line(left: float, right: float, column: Column, size: float, only_centred: bool) -> bool:
    offsets = [(left + right) / 2 - column.middle]
    if not only_centred:
        offsets += [left - column.left, right - column.right]
    return min(map(abs, offsets)) < _IN_LINE * size


def place(head: list[list[Phrase]], body: list[list[Phrase]], columns: list[Column], rules: Rules) -> None:
    """Set the `first` and `last` column of each phrase."""
    for line in head + body:
        _place(line, columns)
    for line in head + body:
        _widen_between_uprights(line, columns, rules)
    for index, line in enumerate(head[:-1]):
        _widen_over_labels(line, [phrase for below in head[index + 1 :] for phrase in below], columns, rules)


def _narrowest(gaps: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Those that hold no other, from the left."""
    kept: list[tuple[float, float]] = []
    for start, end in sorted(gaps, key=lambda gap: (gap[1], -gap[0])):
        if start <= end and (not kept or start > kept[-1][0]):
            kept.append((start, end))
    return kept


def _bridges(phrase: Phrase, gaps: list[tuple[float, float]]) -> bool:
    index = bisect_right(gaps, (phrase.left, inf))
    return index < len(gaps) and gaps[index][1] < phrase.right


def _projected(phrases: list[Phrase]) -> list[Column]:
    columns: list[Column] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.left):
        if columns and phrase.left < columns[-1].right:
            columns[-1].right = max(columns[-1].right, phrase.right)
        else:
            columns.append(Column(phrase.left, phrase.right))
    return columns


def _covered(phrase: Phrase, columns: list[Column]) -> list[int]:
    left, right = phrase.left, phrase.right
    return [index for index, column in enumerate(columns) if column.left <= right and left <= column.right]


def _place(line: list[Phrase], columns: list[Column]) -> None:
    for phrase in line:
        covered = _covered(phrase, columns) or [_nearest(phrase, columns)]
        phrase.first, phrase.last = covered[0], covered[-1]
    # A long label may reach under the edge of the next column without spanning it.
    for one, other in pairwise(line):
        if one.last == other.first and one.first < one.last:
            one.last -= 1
        elif one.last == other.first and other.first < other.last:
            other.first += 1


def _nearest(phrase: Phrase, columns: list[Column]) -> int:
    distances = [max(column.left - phrase.right, phrase.left - column.right) for column in columns]
    return distances.index(min(distances))


def _without_chance_gaps(
    columns: list[Column], head: list[list[Phrase]], body: list[list[Phrase]], rules: Rules
) -> list[Column]:
    """Join columns that only a stretched space parts, and a heading to the values that it stands beside."""
    parted: Counter[int] = Counter()
    crossed: Counter[int] = Counter()
    for line in head + body:
        spans = [covered for covered in (_covered(phrase, columns) for phrase in line) if covered]
        parted.update(one[-1] for one, other in pairwise(spans) if one[-1] + 1 == other[0])
    filled = set()
    for line in body:
        for phrase in line:
            covered = _covered(phrase, columns)
            filled.update(covered)
            if len(line) > 1 or len(phrase.text) > len(columns) * len(body):
                crossed.update(covered[:-1])
    kept = columns[:1]
    for index, (before, column) in enumerate(pairwise(columns)):
        is_ruled = any(before.right < rule.left < column.left for rule in rules.uprights)
        is_astray = not parted[index] and not filled.issuperset((index, index + 1))
        if not is_ruled and (is_astray or crossed[index] > parted[index]):
            kept[-1] = Column(kept[-1].left, column.right)
        else:
            kept.append(column)
    return kept


def _widen_between_uprights(line: list[Phrase], columns: list[Column], rules: Rules) -> None:
    """A phrase that is alone in the middle of a ruled box covers the box's columns."""
    y = line[0].y
    walls = [rule.left for rule in rules.uprights if rule.top < y < rule.bottom]
    for phrase in line if walls else ():
        left = max((x for x in walls if x < phrase.middle), default=columns[0].left)
        right = min((x for x in walls if x > phrase.middle), default=columns[-1].right)
        if abs(phrase.middle - (left + right) / 2) > _CENTRED * phrase.size:
            continue
        column = columns[phrase.first]
        is_in_one = phrase.first == phrase.last and (
            _is_centred(phrase, columns, phrase.first, phrase.last)
            or _is_in_line(phrase.left, phrase.right, column, phrase.size, only_centred=False)
        )
        is_ruled_below = any(left + phrase.size < rule.left < right - phrase.size for rule in rules.uprights)
        if is_ruled_below or not is_in_one:
            _widen(phrase, line, columns, left, right)


def _widen(phrase: Phrase, line: list[Phrase], columns: list[Column], left: float, right: float) -> bool:
    inside = [index for index, column in enumerate(columns) if left < column.middle < right]
    if not inside or sum(left < other.middle < right for other in line) != 1:
        return False
    if any(other is not phrase and other.first <= inside[-1] and inside[0] <= other.last for other in line):
        return False
    phrase.first, phrase.last = inside[0], inside[-1]
    return True


def _is_centred(phrase: Phrase, columns: list[Column], first: int, last: int) -> bool:
    return abs(phrase.middle - (columns[first].left + columns[last].right) / 2) < _CENTRED * phrase.size


def _widen_over_labels(line: list[Phrase], below: list[Phrase], columns: list[Column], rules: Rules) -> None:
    """An upper heading covers the columns that are underlined for it, or else those that it is centred on."""
    labels = {column: phrase.text for phrase in below for column in range(phrase.first, phrase.last + 1)}
    # A heading half a line lower stands beside this line, not under it.
    for phrase in below:
        if phrase.y - line[0].y < _LINE_BELOW * phrase.size:
            labels.pop(phrase.first, None)
    free_end = len(columns) - 1
    for index in reversed(range(len(line))):
        phrase = line[index]
        underline = _underline(phrase, columns, rules)
        if not (underline and _widen(phrase, line, columns, underline.left, underline.right)):
            free_start = line[index - 1].last + 1 if index else 1
            _centre(phrase, range(free_start, free_end + 1), labels, columns)
        free_end = phrase.first - 1


def _underline(phrase: Phrase, columns: list[Column], rules: Rules) -> Box | None:
    for rule in rules.levels:
        is_under = (
            0 < rule.top - phrase.y < _UNDERLINE * phrase.size and rule.left < phrase.middle < rule.right
        )
        if is_under and (rule.left > columns[0].middle or rule.right < columns[-1].middle):
            return rule
    return None


def _centre(phrase: Phrase, free: range, labels: dict[int, str], columns: list[Column]) -> None:
    spans = [
        range(first, last + 1)
        for first in range(free.start, phrase.first + 1)
        for last in range(phrase.last, free.stop)
        if _is_centred(phrase, columns, first, last)
    ]
    spans = [span for span in spans if all(column in labels for column in span)]
    if not spans:
        return
    widest = max(spans, key=len)
    if len(min(spans, key=len)) == 1:
        # It may as well be the first line of one column's heading.
        repeats = Counter(labels.values())
        groups = [span for span in spans if all(repeats[labels[column]] > 1 for column in span)]
        is_over_all = len(widest) == len(columns) - 1 and not _UNIT.match(labels[phrase.first])
        if not groups and not is_over_all:
            return
        widest = max(groups, key=len, default=widest)
    phrase.first, phrase.last = widest[0], widest[-1]
