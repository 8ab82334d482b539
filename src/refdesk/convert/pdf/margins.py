"""Drop the running heads, running feet and page numbers."""

import re
from collections import defaultdict

from .captions import CAPTION
from .model import Body, Line, Page

_PAGE_NUMBER = re.compile(
    r"(?:page )?[-–— ]*(?:\d{1,5}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.IGNORECASE
)
_STAMP = re.compile(r"arXiv:\S+ .*\d{4}$")
_SHORT_PAPER = 7  # pages; with fewer, a head on every other page may appear only twice
_HEAD_ZONE, _FOOT_ZONE = 0.2, 0.75  # of the page's height; small formats are often printed on large paper
_TEXT_TOP, _TEXT_BOTTOM = 0.12, 0.85  # of the page's height; a lone number between them is no page number
_SET_APART = 1.55  # more than the leading of text
_TITLE_SIZE = 1.4  # of the body's; a running head is seldom so large
_MOST_LINES, _DEEPEST = 6, 3  # of a head: its parts, and from its first baseline to its last
_MOST_CELLS = 4  # a line with more is a table's row


def drop_margins(pages: list[Page], body: Body) -> None:
    for page in pages[:1]:
        page.lines = [line for line in page.lines if not (line.turned and _STAMP.match(line.text))]
    edges = [
        [line for line in _edge_lines(page, body) if line.size < _TITLE_SIZE * body.size] for page in pages
    ]
    seen = _pages_by_key(edges)
    needed = 2 if len(pages) < _SHORT_PAPER else 3
    # A head that changes with the section still stands where the others do.
    heights: defaultdict[int, set[int]] = defaultdict(set)
    for (_, height), numbers in seen.items():
        if len(numbers) >= needed:
            heights[height] |= numbers
    for page, lines in zip(pages, edges, strict=True):
        dropped = {
            id(line)
            for line in lines
            if len(seen[_margin_key(line)]) >= needed
            or _is_page_number(line, page)
            or (page is not pages[0] and 2 * len(heights[_margin_key(line)[1]]) > len(pages))
        }
        page.lines = [line for line in page.lines if id(line) not in dropped]
    # What most pages have at their edge is a head too, even if large or below another.
    edges = [_edge_lines(page, body) for page in pages]
    seen = _pages_by_key(edges)
    for page, lines in zip(pages, edges, strict=True):
        dropped = {id(line) for line in lines if len(seen[_margin_key(line)]) > max(len(pages) / 2, needed)}
        page.lines = [line for line in page.lines if id(line) not in dropped]


def _is_page_number(line: Line, page: Page) -> bool:
    is_amid_text = _TEXT_TOP * page.height < line.y < _TEXT_BOTTOM * page.height
    return not is_amid_text and _PAGE_NUMBER.fullmatch(line.text) is not None


def _pages_by_key(edges: list[list[Line]]) -> defaultdict[tuple[str, int], set[int]]:
    seen: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    for number, lines in enumerate(edges):
        for line in lines:
            words, height = _margin_key(line)
            for near in (height - 1, height, height + 1):
                seen[words, near].add(number)
    return seen


def _margin_key(line: Line) -> tuple[str, int]:
    """The same for a head whose parts change sides from page to page."""
    return "".join(sorted(re.sub(r"[\d\s]", "", line.text))), round(line.y / 2)


def _edge_lines(page: Page, body: Body) -> list[Line]:
    """The lines at the very top and bottom, if space parts them from the rest."""
    lines = sorted((line for line in page.lines if not line.turned), key=lambda line: line.y)
    found = []
    for ordered, limit in ((lines, _HEAD_ZONE * page.height), (lines[::-1], _FOOT_ZONE * page.height)):
        for index, line in enumerate(ordered[:_MOST_LINES]):
            if (line.y > limit) == (ordered is lines) or abs(line.y - ordered[0].y) > _DEEPEST * body.size:
                break
            is_last = index + 1 == len(ordered)
            if is_last or abs(ordered[index + 1].y - line.y) > _SET_APART * min(line.size, body.size):
                found += ordered[: index + 1]
                break
    return [line for line in found if not _is_content(line)]


def _is_content(line: Line) -> bool:
    """Captions and rows of figures also look alike from page to page, once their digits are ignored."""
    if CAPTION.match(line.text) or len(line.cells) > _MOST_CELLS:
        return True
    return not any(map(str.isalpha, line.text)) and not _PAGE_NUMBER.fullmatch(line.text)
