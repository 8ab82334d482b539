"""Part the lines of a reference list into its entries, leaving out what only stands among them."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from msgspec import Struct

from .characters import lowered
from .model import FULL_LINE, Line, Segment

_LABEL = re.compile(
    r"\[ ?(?P<bracketed>[^\[\]]{1,60}?) ?\](?![.,;])\s*|\(?(?P<bare>S?\d{1,4})[.)]?(?:\s+|(?=[^\W\d_])|$)"
)
_COUNTED = re.compile(r"([A-Z]?)(\d{1,4})")
_SOURCE = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)|https?:|www\.|\bn\. ?d\.|(?i:in press|to appear)")
_ENDED = re.compile(r"(?:[.\d)\]]|/\S*)$")
_FIRST_PHRASE = re.compile(r"[^.,:;(“\"]*")
_CLAUSE = re.compile(r"(?<!\S)(?!(?:and|et|van|von|de[lnr]?|la) )[a-z]+ [a-z]+ [a-z]")
_LONGEST_LABEL = 70  # characters, with its brackets and the space after it
_LINES_TO_FIRST_LABEL = 4  # a note on the list may come first
_MOST_SKIPPED = 3  # bracketed numbers; a bare one has to be the very next
_LINES_PER_LABEL, _LINES_JUDGED = 12, 60  # if rarer, they are there by chance
_WAVER, _WIDEST_INDENT = 0.4, 12  # less is the wavering of a margin; more is another column
_LABEL_WAVER = 1.2  # labels are set flush right, so they start at different places
_NEXT_LINE, _NEXT_ENTRY = 1.35, 3  # of the list's leading: the most that parts its lines, and its entries
_USUAL_LEADING = 1.2
_FULL = 0.85  # of the width of the list's long lines


class Row(Struct):
    """A line, with the segment that it is from."""

    line: Line
    segment: Segment


class Entry(Struct):
    label: str
    skip: int
    """The length of the label in print."""
    rows: list[Row]

    @property
    def texts(self) -> list[str]:
        first, *others = (row.line.text for row in self.rows)
        return list(filter(None, [first[self.skip :], *others]))

    @property
    def is_citation(self) -> bool:
        return is_citation(" ".join(self.texts))


def is_citation(text: str) -> bool:
    """It has a year or an address, and does not open as a sentence does."""
    return _SOURCE.search(text) is not None and _opens_with_name(text)


def _opens_with_name(text: str) -> bool:
    phrase = _FIRST_PHRASE.match(text)
    return phrase is not None and phrase.end() < len(text) and not _CLAUSE.search(phrase[0])


def read_label(text: str) -> tuple[str, int]:
    """What could be a label at the start of a line, and its length in print."""
    found = _LABEL.match(lowered(text[:_LONGEST_LABEL]))
    if not found:
        return "", 0
    return (found["bracketed"] or found["bare"]).replace("+ ", "+").replace("⁺", "+"), found.end()


def find_entries(rows: list[Row]) -> list[Entry]:
    shape = _Shape(rows)
    labelled = _labelled_starts(rows)
    if labelled:
        return shape.gather(labelled)
    starts = shape.hanging_starts() or shape.paragraph_starts()
    return shape.up_to_last_citation(shape.gather(dict.fromkeys(starts, ("", 0))))


def _labelled_starts(rows: list[Row]) -> dict[int, tuple[str, int]]:
    """By row: the label of the entry that starts there, and the length of it in print."""
    starts: dict[int, tuple[str, int]] = {}
    last = 0
    for index, row in enumerate(rows):
        if index >= _LINES_TO_FIRST_LABEL and not starts:
            break
        label, skip = read_label(row.line.text)
        if not label:
            continue
        is_first = not starts and (not index or label == "1")
        if is_first or (starts and _follows(rows[last], starts[last][0], row, label)):
            starts[index], last = (label, skip), index
    is_dense = _LINES_PER_LABEL * len(starts) > min(len(rows), _LINES_JUDGED)
    return starts if is_dense or len(starts) >= _LINES_TO_FIRST_LABEL else {}


def _follows(before: Row, label_before: str, row: Row, label: str) -> bool:
    """A volume, a page or a citation at the start of a line is no label."""
    is_bracketed = row.line.text.startswith("[")
    if is_bracketed != before.line.text.startswith("["):
        return False
    previous, counted = _COUNTED.fullmatch(label_before), _COUNTED.fullmatch(label)
    # "[A19]" may be an initial and a year.
    if not previous or (is_bracketed and previous[1] not in ("", "S")):
        return not label.isdecimal()
    if not counted or counted[1] != previous[1]:
        return False
    indent = (row.line.left - before.line.left) / row.line.size
    if _drop(before, row) > 0 and _LABEL_WAVER < indent < _WIDEST_INDENT:
        return False
    is_marked = is_bracketed or row.line.text.startswith("(")
    return 0 < int(counted[2]) - int(previous[2]) <= (_MOST_SKIPPED if is_marked else 1)


def _drop(above: Row, row: Row) -> float:
    """How far below the other a row stands in the same column; else 0."""
    is_beside = abs(row.line.left - above.line.left) > _WIDEST_INDENT * row.line.size
    if above.segment.page != row.segment.page or is_beside:
        return 0
    return max(row.line.y - above.line.y, 0)


class _Shape:
    """How a list is set: its leading, the width of its lines and the indent of an entry's later ones."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        self._size = rows[0].line.size
        opening = rows[:_LINES_JUDGED]
        drops = sorted(drop for drop in map(_drop, opening, opening[1:]) if drop > _FULL * self._size)
        self._leading = drops[len(drops) // 8] if drops else _USUAL_LEADING * self._size
        widths = sorted(row.line.right - row.line.left for row in opening)
        self._width = widths[-1 - len(widths) // 8]

    def _is_next_line(self, above: Row, row: Row) -> bool:
        return 0 < _drop(above, row) < _NEXT_LINE * self._leading

    def _is_full(self, line: Line) -> bool:
        return line.right - line.left > _FULL * self._width

    def _is_at(self, row: Row, margins: set[int]) -> bool:
        return any(abs(row.line.left - margin) < _WAVER * self._size for margin in margins)

    def paragraph_starts(self) -> list[int]:
        """The rows that open a paragraph, unless a column's end has only cut one."""
        starts = [0]
        for index, (above, row) in enumerate(pairwise(self._rows), 1):
            is_cut = (
                not _drop(above, row) and self._is_full(above.line) and not _ENDED.search(above.line.text)
            )
            if row.line is row.segment.lines[0] and not row.line.text[0].islower() and not is_cut:
                starts.append(index)
        return starts

    def hanging_starts(self) -> list[int]:
        """The rows at the outer margin, if an entry's first line stands out to the left of its others."""
        rows = self._rows
        steps = [
            (above, row, round(row.line.left - above.line.left))
            for above, row in pairwise(rows)
            if _drop(above, row) and abs(row.line.left - above.line.left) > _WAVER * self._size
        ]
        indents = Counter(step for _, _, step in steps[:_LINES_JUDGED] if step > 0)
        if not indents or steps[0][2] < 0:
            return []
        indent = indents.most_common(1)[0][0]
        outer: defaultdict[int, set[int]] = defaultdict(set)
        inner: defaultdict[int, set[int]] = defaultdict(set)
        for above, row, step in steps:
            if abs(abs(step) - indent) <= 1:
                # Odd and even pages may have different margins.
                side = row.segment.page % 2
                outer[side].add(round(min(above.line.left, row.line.left)))
                inner[side].add(round(max(above.line.left, row.line.left)))
        starts = [0]
        for index, (above, row) in enumerate(pairwise(rows), 1):
            side = row.segment.page % 2
            if self._is_at(row, outer[side]):
                starts.append(index)
            elif not self._is_at(row, inner[side]) and not self._is_at(row, inner[1 - side]):
                is_finished = above.line.text.endswith(".") or not self._is_full(above.line)
                if self._is_at(row, outer[1 - side]) or (is_finished and is_citation(row.line.text)):
                    starts.append(index)
        prose = {id(rows[index].segment) for index in starts[1:] if self._runs_on(index, starts_at=outer)}
        return [index for index in starts if not index or id(rows[index].segment) not in prose]

    def _runs_on(self, index: int, starts_at: dict[int, set[int]]) -> bool:
        """Whether a sentence goes on from the line above without an indent, as in a paragraph."""
        above, row = self._rows[index - 1], self._rows[index]
        return (
            above.segment is row.segment
            and self._is_at(above, starts_at[row.segment.page % 2])
            and not _ENDED.search(above.line.text)
            and self._is_full(above.line)
            and (row.line.text[0].islower() or not _opens_with_name(row.line.text))
        )

    def gather(self, starts: dict[int, tuple[str, int]]) -> list[Entry]:
        """Give each start the rows that go on from it."""
        rows = self._rows
        hanging = [
            index
            for index, (above, row) in enumerate(pairwise(rows))
            if index in starts and index + 1 not in starts and self._is_next_line(above, row)
        ]
        indents = Counter(round(rows[index + 1].line.left - rows[index].line.left) for index in hanging)
        indent = max(indents, key=indents.__getitem__, default=0)
        margins: defaultdict[int, set[int]] = defaultdict(set)
        for index in hanging:
            margins[rows[index].segment.page].add(round(rows[index + 1].line.left))
        for index in starts:
            margins[rows[index].segment.page].add(round(rows[index].line.left) + indent)
        entries: list[Entry] = []
        last_start = max(starts)
        inner = {margin for page in margins.values() for margin in page if indent > 0}
        hung = {index for index, row in enumerate(rows) if self._is_at(row, inner)}
        last_hung = defaultdict(int, {rows[index].segment.page: index for index in sorted(hung)})
        for index, row in enumerate(rows):
            if index in starts:
                entries.append(Entry(*starts[index], [row]))
            elif entries:
                last = entries[-1].rows[-1]
                is_aligned = self._is_at(row, margins[row.segment.page])
                is_flush = len(entries[-1].rows) > 1 and self._is_at(row, {round(last.line.left)})
                if self._is_next_line(last, row) and (
                    is_aligned or is_flush or index < last_start or not indent
                ):
                    entries[-1].rows.append(row)
                elif last is not rows[index - 1] and self._is_next_line(rows[index - 1], row):
                    continue
                elif index < last_start and margins[row.segment.page]:
                    if is_aligned and not self._is_over(last, row):
                        entries[-1].rows.append(row)
                elif self._is_tail(
                    last, row, hangs=index in hung, hangs_later=index < last_hung[row.segment.page]
                ):
                    entries[-1].rows.append(row)
        return entries

    def _is_over(self, last: Row, row: Row) -> bool:
        """Whether an entry ends before this row. An address may start on a new line after a short one."""
        if not last.line.text.endswith("."):
            return False
        return _drop(last, row) > 0 or not (self._is_full(last.line) or _SOURCE.search(row.line.text))

    def _is_tail(self, last: Row, row: Row, *, hangs: bool, hangs_later: bool) -> bool:
        """Whether the last entry goes on here. Biographies or a supplement may follow without a heading."""
        if row.segment.page > last.segment.page + 1 or _drop(last, row) > _NEXT_ENTRY * self._leading:
            return False
        is_ended = last.line.text.endswith(".")
        # A float may stand above the rest of the entry.
        if hangs_later and not hangs and not _drop(last, row):
            return False
        if last.line.text.endswith((",", "-")):
            return True
        if not self._is_full(last.line):
            return not is_ended and row.line.text[0].islower() and not _drop(last, row)
        if _drop(last, row):
            return self._is_next_line(last, row)
        return hangs or not is_ended or row.line.text[0].islower()

    def up_to_last_citation(self, entries: list[Entry]) -> list[Entry]:
        """Without labels, only the words tell where the list ends and which lines are a float's."""
        kept: list[Entry] = []
        score = best = count = 0
        for entry in entries:
            text = " ".join(entry.texts)
            is_close = not kept or 0 < _drop(kept[-1].rows[-1], entry.rows[0]) < _NEXT_ENTRY * self._leading
            if is_citation(text) and (is_close or len(text) > FULL_LINE):
                score += 1
            elif not (is_close and _opens_with_name(text)):
                score -= 1
                is_dated = _SOURCE.search(text) and len(text) > FULL_LINE
                if not is_dated and not (". " in text and (is_close or _opens_with_name(text))):
                    continue
            kept.append(entry)
            if score >= best:
                best, count = score, len(kept)
        return kept[:count]
