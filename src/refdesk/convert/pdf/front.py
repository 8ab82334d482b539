"""Find the title and the abstract among the first passages."""

import re

from msgspec.structs import replace

from .headings import letters
from .model import Body, Line, Passage, same_size

_ABSTRACT = re.compile(
    r"(?:A ?(?:bstract|BSTRACT)|(?i:a b s t r a c t)|摘 ?要)(?:\s*[.:：—–-]+\s*|\s+(?=[A-Z])|$)"
)
_AFTER_ABSTRACT = re.compile(
    r"key ?words|index terms|pacs|ccs concepts|categories and subject|contents$", re.I
)
_MASTHEAD = re.compile(
    r"journal of|proceedings of|transactions on|(?:research|original|review) (?:article|paper)$|arxiv:", re.I
)
_PARAGRAPH = 200
"""Characters, more than which are running text and no name or address."""


def take_title(passages: list[Passage], stated: str, body: Body) -> tuple[Passage | None, int]:
    """Remove the title, and give it with its index: the passage that the file names, else the largest."""
    opening = []
    for index, passage in enumerate(passages):
        if passage.page > passages[0].page:
            break
        text = passage.text
        if (
            passage.role == "text"
            and len(letters(text)) > 4
            and len(text) < 300
            and not passage.lines[0].turned
        ):
            opening.append(index)

    def rank(index: int) -> tuple[bool, bool, int, int]:
        passage = passages[index]
        is_stated = letters(passage.text) == letters(stated) and passage.size > body.size
        is_likely = not _MASTHEAD.match(passage.text) and not _ABSTRACT.fullmatch(passage.text)
        # One word has to be much larger than the rest to be a title.
        size = passage.size if " " in passage.text or not passage.text.isascii() else 0.7 * passage.size
        return is_stated, is_likely, round(size), -index

    if not opening:
        return None, 0
    index = max(opening, key=rank)
    title = passages[index]
    if title.size < 1.05 * body.size and not title.lines[0].font.bold and not title.text.isupper():
        return None, 0
    del passages[index]
    while index < len(passages) and _is_next_line(title.lines[-1], passages[index].lines[0]):
        title.lines += passages.pop(index).lines
    return title, index


def _is_next_line(last: Line, line: Line) -> bool:
    return line.font == last.font and line.size == last.size and 0 < line.y - last.y < 2.1 * line.size


def find_abstract(passages: list[Passage]) -> int | None:
    """The index at which a labelled abstract starts, once its label has been removed."""
    for index, passage in enumerate(passages):
        if passage.page > passages[0].page + 2:
            break
        first = passage.lines[0]
        if label := _ABSTRACT.match(first.text):
            rest = first.text[label.end() :]
            passage.lines[:1] = [replace(first, text=rest, lead=0)] if rest else []
            passage.role = "text"
            if not passage.lines:
                del passages[index]
            return index
    return None


def guess_abstract(passages: list[Passage], start: int, body: Body) -> int | None:
    """Without a label, it is the first paragraph, if other type or the first heading sets it off."""
    for index, passage in enumerate(passages[start : start + 40], start):
        if passage.role == "heading" or passage.page > passages[0].page + 1:
            break
        text = passage.text
        is_prose = len(text) > _PARAGRAPH and 2 * len(re.findall(r" [a-z]", text)) > text.count(" ")
        if passage.role == "text" and is_prose:
            after = [other for other in passages[index + 1 : index + 6] if other.role != "footnote"]
            set_off = not same_size(passage.size, body.size) or passage.lines[0].font != body.font
            return index if set_off or any(other.role == "heading" for other in after) else None
    return None


def abstract_end(passages: list[Passage], start: int) -> int:
    """It ends at a heading, at the keywords, or where the type changes between sentences."""
    last = passages[start] if start < len(passages) else None
    for index, passage in enumerate(passages[start : start + 12], start):
        if last is None or passage.role == "heading" or _AFTER_ABSTRACT.match(passage.text):
            return index
        if passage.role == "text" and passage is not last:
            goes_on = not last.text.endswith(".") and same_size(passage.size, last.size)
            width, last_width = (max(line.right - line.left for line in p.lines) for p in (passage, last))
            alike = same_size(passage.size, last.size) and abs(width - last_width) < passage.size
            if not goes_on and not (alike and passage.page == last.page):
                return index
            last = passage
    return min(start + 12, len(passages))
