"""Find the title and the abstract among the first segments."""

import re

from msgspec.structs import replace

from .headings import has_usual_name, letters
from .model import LARGER, Body, Line, Page, Segment, same_size

_ABSTRACT = re.compile(
    r"(?:A ?(?:bstract|BSTRACT)|(?i:a b s t r a c t)|摘 ?要)(?:\s*[.:：—–-]+\s*|\s+(?=[A-Z])|$)"
)
_AFTER_ABSTRACT = re.compile(
    r"key ?words|index terms|pacs|ccs concepts|categories and subject|contents$", re.I
)
_MASTHEAD = re.compile(
    r"journal of|proceedings of|transactions on|(?:research|original|review) (?:article|paper)$|arxiv:", re.I
)
_PART = re.compile(
    r"(background|context|importance|motivation|objectives?|aims?|purpose|design|setting|participants"
    r"|(?:materials and )?methods?(?: and (?:findings|results))?|results?|findings|interpretation"
    r"|conclusions?(?: and relevance)?|significance|availability|funding|trial registration)(?:[:.]|\Z)",
    re.I,
)
_LAST_PART = re.compile("conclusion|interpretation", re.I)
_IMPRINT = re.compile(
    r"©|copyright\b|permission to make|this work is licensed|(?:manuscript )?received\b|\*?correspondence:",
    re.I,
)
_FEWEST_PARTS, _LONGEST_PART = 2, 3  # labels in a structured abstract, and paragraphs under one
_SIDEBAR = 13  # of the body's size; even one of three columns is wider
_FOOT = 0.94  # of the page's height; footnotes end above it
_PARAGRAPH = 200
"""Characters, more than which are running text and no name or address."""
_SHORTEST_TITLE, _LONGEST_TITLE = 5, 300  # characters; outside them lie logos and paragraphs
_ONE_WORD_WEIGHT = 0.7  # one word has to be much larger than the rest to be a title
_TITLE_LEADING = 2.1  # a title may be double-spaced
_LONGEST_BYLINE, _LONGEST_ABSTRACT = 40, 12  # segments; past them, the paper's text has begun


def take_title(segments: list[Segment], stated: str, body: Body) -> tuple[Segment | None, int]:
    """Remove the title, and give it with its index: the segment that the file names, else the largest."""
    opening = []
    for index, segment in enumerate(segments):
        if segment.page > segments[0].page:
            break
        text = segment.text
        could_be_title = len(letters(text)) >= _SHORTEST_TITLE and len(text) < _LONGEST_TITLE
        if (
            segment.role == "text"
            and could_be_title
            and not segment.lines[0].turned
            and not has_usual_name(segment)
        ):
            opening.append(index)

    def rank(index: int) -> tuple[bool, bool, int, int]:
        segment = segments[index]
        is_stated = letters(segment.text) == letters(stated) and segment.size > body.size
        is_likely = not _MASTHEAD.match(segment.text) and not _ABSTRACT.fullmatch(segment.text)
        size = (
            segment.size
            if " " in segment.text or not segment.text.isascii()
            else _ONE_WORD_WEIGHT * segment.size
        )
        return is_stated, is_likely, round(size), -index

    if not opening:
        return None, 0
    index = max(opening, key=rank)
    title = segments[index]
    if title.size < LARGER * body.size and not title.lines[0].font.bold and not title.text.isupper():
        return None, 0
    del segments[index]
    while index < len(segments) and _is_next_line(title.lines[-1], segments[index].lines[0]):
        title.lines += segments.pop(index).lines
    return title, index


def _is_next_line(last: Line, line: Line) -> bool:
    return (
        line.font == last.font and line.size == last.size and 0 < line.y - last.y < _TITLE_LEADING * line.size
    )


def find_abstract(segments: list[Segment]) -> int | None:
    """The index at which a labelled abstract starts, once its label has been removed."""
    for index, segment in enumerate(segments):
        if segment.page > segments[0].page + 2:
            break
        first = segment.lines[0]
        label = _ABSTRACT.match(first.text)
        if label:
            rest = first.text[label.end() :]
            segment.lines[:1] = [replace(first, text=rest, run_in=0)] if rest else []
            segment.role = "text"
            if not segment.lines:
                del segments[index]
            return index
    return None


def guess_abstract(segments: list[Segment], start: int, body: Body) -> int | None:
    """Without a label, it is the first paragraph, if other type or the first heading sets it off."""
    for index, segment in enumerate(segments[start : start + _LONGEST_BYLINE], start):
        if segment.role == "heading" or segment.page > segments[0].page + 1:
            break
        text = segment.text
        is_prose = len(text) > _PARAGRAPH and 2 * len(re.findall(r" [a-z]", text)) > text.count(" ")
        if segment.role == "text" and is_prose:
            after = [other for other in segments[index + 1 : index + 6] if other.role != "footnote"]
            set_off = not same_size(segment.size, body.size) or segment.lines[0].font != body.font
            return index if set_off or any(other.role == "heading" for other in after) else None
    return None


def join_structured_abstract(segments: list[Segment], start: int) -> int | None:
    """Where an abstract in labelled parts ends, if it is one. Its labels are then no longer headings."""
    seen: set[str] = set()
    index = start
    while index < len(segments):
        segment = segments[index]
        label = _PART.match(segment.text)
        if not label or label[1].lower() in seen or segment.role not in ("heading", "text"):
            break
        seen.add(label[1].lower())
        index += 2 if label.end() == len(segment.text) else 1
        # A part may have several paragraphs, or go on in the next column.
        following = segments[index : index + _LONGEST_PART]
        for count, other in enumerate(following):
            if _PART.match(other.text) and not _LAST_PART.match(label[1]):
                index += count
                break
            if other.role == "heading" or _AFTER_ABSTRACT.match(other.text):
                break
    if len(seen) < _FEWEST_PARTS:
        return None
    parts: list[Segment] = []
    for segment in segments[start:index]:
        if parts and parts[-1].role == "heading":
            name, first = parts.pop().lines[0], segment.lines[0]
            run_in = name.text.rstrip(":.") + ":"
            opening = replace(first, text=f"{run_in} {first.text}", font=name.font, run_in=len(run_in))
            segment.lines = [opening, *segment.lines[1:]]
        parts.append(segment)
    segments[start:index] = parts
    return start + len(parts)


def find_imprint(segments: list[Segment], title: Segment, page: Page, body: Body) -> list[Segment]:
    """What stands around the first page's text: masthead, stamps, licence, authors' notes."""

    def is_imprint(segment: Segment) -> bool:
        first = segment.lines[0]
        if segment.page != title.page or segment.role == "caption" or segment.block:
            return False
        if segment.role == "footnote":
            return True
        if first.turned or first.y < title.lines[0].y - title.size:
            # An article may start below the end of another.
            return len(segment.text) < _PARAGRAPH
        is_small = segment.size < body.size and not same_size(segment.size, body.size)
        is_sidebar = len(segment.lines) > 2 and all(
            line.right - line.left < _SIDEBAR * body.size for line in segment.lines
        )
        return is_small and (is_sidebar or first.y > _FOOT * page.height or bool(_IMPRINT.match(first.text)))

    return list(filter(is_imprint, segments))


def abstract_end(segments: list[Segment], start: int) -> int:
    """It ends at a heading, at the keywords, or where the type changes between sentences."""
    last = segments[start] if start < len(segments) else None
    for index, segment in enumerate(segments[start : start + _LONGEST_ABSTRACT], start):
        if last is None or segment.role == "heading" or _AFTER_ABSTRACT.match(segment.text):
            return index
        if segment.role == "text" and segment is not last:
            goes_on = not last.text.endswith(".") and same_size(segment.size, last.size)
            width, last_width = (max(line.right - line.left for line in p.lines) for p in (segment, last))
            alike = same_size(segment.size, last.size) and abs(width - last_width) < segment.size
            if not goes_on and not (alike and segment.page == last.page):
                return index
            last = segment
    return min(start + _LONGEST_ABSTRACT, len(segments))
