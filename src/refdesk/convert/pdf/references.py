"""Part a reference list into its entries."""

import re
from collections.abc import Callable

from ...papers.reference import Reference
from .characters import lowered
from .headings import is_references
from .model import Line, Segment

_LABEL = re.compile(r"\[([^\]\s]{1,12}(?: ?\d\d[a-z]?)?)\]\s*|\(?(\d{1,3})[.)]?(?:\s+|(?=[A-Z]))")
_SIZE_TOLERANCE = 0.13  # small capitals make an entry seem smaller
_FEWEST_ENTRIES = 3  # in a list without a heading; fewer may be footnotes
_LINES_PER_YEAR, _LINES_PER_INDENT, _LINES_PER_LABEL = 5, 8, 12  # if rarer, they are there by chance
_LEAST_INDENT, _NEW_COLUMN = 0.4, 5  # less is the wavering of a margin; more is no indent


def take_references(segments: list[Segment], prose: Callable[[list[str]], str]) -> list[Reference]:
    """Remove the first reference list from the segments, and return its entries."""
    start, first = _find_list(segments)
    end = next((i for i in range(first, len(segments)) if segments[i].role == "heading"), len(segments))
    texts = [segment for segment in segments[first:end] if segment.role in ("text", "footnote")]
    if not texts:
        return []
    # Floats and their labels may stand among the entries.
    size = texts[0].lines[0].size
    listed = [segment for segment in texts if abs(segment.size - size) < _SIZE_TOLERANCE * size]
    lines = [line for segment in listed for line in segment.lines]
    starts = _labelled_starts(lines)
    if starts:
        listed = _up_to_last_entry(listed, max(starts))
        lines = [line for segment in listed for line in segment.lines]
    else:
        starts = _unlabelled_starts(listed, lines)
    taken = set(map(id, listed))
    segments[start:end] = [segment for segment in segments[first:end] if id(segment) not in taken]
    entries = []
    bounds = sorted({0, *starts})
    for begin, stop in zip(bounds, [*bounds[1:], len(lines)], strict=True):
        label, skip = starts.get(begin, ("", 0))
        first_line, *others = (line.text for line in lines[begin:stop])
        entries.append(Reference(label=label, text=prose([first_line[skip:], *others])))
    return entries


def _find_list(segments: list[Segment]) -> tuple[int, int]:
    """The index of the list's heading and of its first entry. Physics journals print no heading."""
    for index, segment in enumerate(segments):
        if segment.role == "heading" and is_references(segment):
            return index, index + 1
    for index in range(len(segments) - 1, len(segments) // 10, -1):
        if segments[index].text.startswith(("[1] ", "1. ", "¹")):
            lines = [line for segment in segments[index : index + 12] for line in segment.lines]
            years = sum(bool(re.search(r"\b(19|20)\d\d\b", line.text)) for line in lines)
            if len(_labelled_starts(lines)) >= _FEWEST_ENTRIES and _LINES_PER_YEAR * years > len(lines):
                return index, index
    return len(segments), len(segments)


def _labelled_starts(lines: list[Line]) -> dict[int, tuple[str, int]]:
    """By line: the label of the entry that starts there, and the length of it in print."""
    starts: dict[int, tuple[str, int]] = {}
    count, bracketed = 0, False
    for index, line in enumerate(lines):
        if index > 3 and not starts:
            break
        found = _LABEL.match(lowered(line.text[:24]))
        if found and (not starts or bracketed == bool(found[1])):
            label = found[1] or found[2]
            # A volume or page at the start of a line is no label, unless it is the very next number.
            if label.isdecimal() and not 0 < int(label) - count <= (3 if found[1] else 1):
                continue
            if label.isdecimal() or not count:
                starts[index] = label, found.end()
                count, bracketed = int(label) if label.isdecimal() else 0, bool(found[1])
    return starts if _LINES_PER_LABEL * len(starts) > min(len(lines), 60) else {}


def _up_to_last_entry(segments: list[Segment], last_start: int) -> list[Segment]:
    """Biographies or a supplement may follow the list without a heading."""
    line = 0
    for index, segment in enumerate(segments):
        if line > last_start and segment.opens_block and segments[index - 1].text[-1] not in ",-":
            return segments[:index]
        line += len(segment.lines)
    return segments


def _unlabelled_starts(segments: list[Segment], lines: list[Line]) -> dict[int, tuple[str, int]]:
    """An entry's first line stands out to the left of the next; failing that, each paragraph is an entry."""
    shifts = [0] + [_shift(lines[index - 1], lines[index]) for index in range(1, len(lines))]
    opening = {id(segment.lines[0]) for segment in segments}
    if (
        _LINES_PER_INDENT * shifts.count(1) < len(lines)
        or next((shift for shift in shifts if shift in (1, -1)), -1) < 0
    ):
        return {
            i: ("", 0) for i, line in enumerate(lines) if id(line) in opening and not line.text[0].islower()
        }
    starts = {}
    outside = True
    for index, shift in enumerate(shifts):
        if shift is None:
            # At the top of a column, the next change of indent shows which side we are on.
            ahead = next((later for later in shifts[index + 1 : index + 30] if later != 0), None)
            outside = ahead == 1 if ahead else lines[index - 1].text.endswith(".")
        elif shift:
            outside = shift < 0
        if outside:
            starts[index] = "", 0
    return starts


def _shift(above: Line, line: Line) -> int | None:
    """1 for an indent, -1 for the return from one, None for a new column."""
    step = line.left - above.left
    if line.y < above.y or abs(step) > _NEW_COLUMN * line.size:
        return None
    if abs(step) < _LEAST_INDENT * line.size:
        return 0
    return 1 if step > 0 else -1
