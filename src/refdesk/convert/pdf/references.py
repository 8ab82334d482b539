"""Find a paper's reference lists, and take them out of its text."""

import re
from itertools import takewhile

from ...papers.reference import Reference
from .entries import Entry, Row, find_entries, is_citation, read_label
from .headings import is_references
from .layout import NOTE_MARK
from .model import Line, Prose, Segment, without_lines

# "Roe, J.", "Roe JA,", "J. Roe" or "Jane Roe and": where a list without heading or labels may start.
_NAME = r"[^\W\da-z][\w’'-]+"
_FAMILY = rf"(?:[a-z]{{2,3}} ){{0,2}}{_NAME}"
_AUTHOR = re.compile(
    rf"{_FAMILY},? [A-Z]{{1,3}}[., ]|(?:[A-Z]\.[ -]?)+{_FAMILY}|{_NAME}, {_NAME}[.,] "
    rf"|{_NAME} (?:[A-Z]\. )?{_FAMILY}(?:[.,]| and)\s"
)
_CITING_PAGES = re.compile(r"(?<=\.) \d{1,2}(?:, \d{1,2})*$")
_SIZE_TOLERANCE = 0.13  # small capitals make an entry seem smaller
_OPENING_SEGMENTS = 6  # in which a list's first entry is sought; a float may come first
_BELOW_HEADING = 3  # what starts so close to the heading is no float
_WIDEST_LEADING = 1.4  # a table is set further from the line above
_FEWEST_LABELLED, _FEWEST_UNLABELLED = 3, 5  # entries in a list without a heading; fewer may be notes
_CITATION_SHARE = 0.6  # of the entries of a list that is in doubt; some are notes, or have no year
_MOST_TRIES = 30  # at lists in doubt, each of which costs a pass over a section
_NEARLY_ALL = 0.8


def take_references(segments: list[Segment], prose: Prose) -> list[Reference]:
    """Remove the reference lists from the segments, and return their entries."""
    entries, headings = _find_lists(segments, needs_heading=True)
    if not entries:
        entries, headings = _find_lists(segments, needs_heading=False)
    taken = {id(row.line) for entry in entries for row in entry.rows}
    segments[:] = without_lines([segment for segment in segments if id(segment) not in headings], taken)
    texts = [prose(entry.texts) for entry in entries]
    # Some styles end each entry with the pages that cite it.
    if sum(bool(_CITING_PAGES.search(text)) for text in texts) > _NEARLY_ALL * len(texts):
        texts = [_CITING_PAGES.sub("", text) for text in texts]
    return [Reference(label=entry.label, text=text) for entry, text in zip(entries, texts, strict=True)]


def _find_lists(segments: list[Segment], *, needs_heading: bool) -> tuple[list[Entry], set[int]]:
    """Their entries, and the ids of their headings. Physics journals print none."""
    entries: list[Entry] = []
    headings = set()
    places = {id(segment): index for index, segment in enumerate(segments)}
    index = tries = 0
    while index < len(segments) and tries < _MOST_TRIES:
        segment = segments[index]
        found = []
        if segment.role == "heading" and is_references(segment):
            found = _read_list(segments, _first_entry(segments, index))
            if found and (not entries or _are_citations(found, 1)):
                headings.add(id(segment))
            else:
                found, tries = [], tries + 1
        elif _could_resume(segment, entries) or (not needs_heading and _could_open(segments, index)):
            found = _read_list(segments, index)
            if not _is_list(found, resumes=_could_resume(segment, entries)):
                found, tries = [], tries + 1
        entries += found
        index = places[id(found[-1].rows[-1].segment)] + 1 if found else index + 1
    return entries, headings


def _first_entry(segments: list[Segment], heading: int) -> int:
    start, above = heading + 1, segments[heading].lines[-1]
    for index, segment in enumerate(segments[start : start + _OPENING_SEGMENTS], start):
        line = segment.lines[0]
        if index == start and segment.role == "text" and 0 < line.y - above.y < _BELOW_HEADING * above.size:
            break
        is_entry = read_label(segment.text)[0] or _AUTHOR.match(segment.text) or is_citation(segment.text)
        if is_entry and segment.role != "caption" and any(map(str.isalpha, segment.text)):
            return index
    return start


def _could_open(segments: list[Segment], index: int) -> bool:
    segment = segments[index]
    label, skip = read_label(segment.text)
    if segment.role == "caption" or (label.isdecimal() and label != "1"):
        return False
    if label and segment.text.startswith("["):
        return True
    if not _AUTHOR.match(segment.text, skip):
        return False
    # A hanging indent may have cut the entry into several paragraphs.
    rest = takewhile(lambda after: not after.opens_block, segments[index + 1 : index + _OPENING_SEGMENTS])
    return bool(label) or is_citation(" ".join(part.text for part in (segment, *rest)))


def _could_resume(segment: Segment, entries: list[Entry]) -> bool:
    """A float's heading may break a list, and some journals go on with it after the methods."""
    if not entries or segment.role == "caption":
        return False
    last = entries[-1]
    label, skip = read_label(segment.text)
    if last.label.isdecimal():
        return label == str(int(last.label) + 1) and _opens_alike(segment.lines[0], last.rows[0].line)
    is_near = segment.page - last.rows[-1].segment.page <= 2
    return is_near and bool(label) == bool(last.label) and _AUTHOR.match(segment.text, skip) is not None


def _opens_alike(one: Line, other: Line) -> bool:
    return one.text[0] == other.text[0] or (one.text[0].isdigit() and other.text[0].isdigit())


def _is_list(entries: list[Entry], *, resumes: bool) -> bool:
    if entries and entries[0].label:
        return _are_citations(entries, 1 if resumes else _FEWEST_LABELLED)
    named = [entry for entry in entries if _AUTHOR.match(entry.texts[0])]
    return len(named) > _CITATION_SHARE * len(entries) and _are_citations(entries, _FEWEST_UNLABELLED)


def _are_citations(entries: list[Entry], fewest: int) -> bool:
    return sum(entry.is_citation for entry in entries) >= max(fewest, _CITATION_SHARE * len(entries))


def _read_list(segments: list[Segment], start: int) -> list[Entry]:
    """The entries from this segment to the next heading."""
    if start >= len(segments):
        return []
    first = segments[start].lines[0]
    rows: list[Row] = []
    for index in range(start, len(segments)):
        segment = segments[index]
        if segment.role == "heading" and not _only_seems_heading(segment, first):
            break
        if _could_be_listed(segment, first, rows[-1].line if rows else first):
            rows += [Row(line, segment) for line in segment.lines]
    return find_entries(rows) if rows else []


def _only_seems_heading(segment: Segment, first: Line) -> bool:
    """A numbered entry, or one that opens with an initial, may fit among the numbered headings."""
    line = segment.lines[0]
    return (line.font, line.size) == (first.font, first.size) and "," in segment.text


def _could_be_listed(segment: Segment, first: Line, above: Line) -> bool:
    """Floats, their labels and footnotes may stand among the entries."""
    if all(abs(line.size - first.size) > _SIZE_TOLERANCE * first.size for line in segment.lines):
        return False
    if segment.role == "footnote":
        return NOTE_MARK.match(first.text) is not None
    if segment.role == "table":
        # Wide spaces, as around an address, make entries look like rows.
        labels = (read_label(line.text)[0] for line in segment.lines if line.text[0] == first.text[0] == "[")
        top = segment.lines[0]
        goes_on = 0 < top.y - above.y < _WIDEST_LEADING * top.size
        return top is first or goes_on or any(labels) or _is_worded_like_entry(segment)
    return segment.role != "caption" and segment.lines[0].turned == first.turned


def _is_worded_like_entry(table: Segment) -> bool:
    has_figures = any(
        cell.text.replace(".", "", 1).isdecimal() for line in table.lines for cell in line.cells[1:]
    )
    return _AUTHOR.match(table.text) is not None and not has_figures
