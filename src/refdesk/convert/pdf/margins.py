"""Drop what belongs to the page and not to the paper: running heads, page numbers and arXiv's stamp."""

import re
from collections import defaultdict

from .layout import CAPTION
from .model import Body, Line, Page

_PAGE_NUMBER = re.compile(
    r"(?:page )?[-–— ]*(?:\d{1,5}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.IGNORECASE
)
_STAMP = re.compile(r"arXiv:\S+ .*\d{4}$")


def drop_margins(pages: list[Page], body: Body) -> None:
    for page in pages[:1]:
        page.lines = [line for line in page.lines if not (line.turned and _STAMP.match(line.text))]
    edges = [_edge_lines(page, body) for page in pages]
    seen: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    for number, lines in enumerate(edges):
        for line in lines:
            words, height = _key(line)
            for near in (height - 1, height, height + 1):
                seen[words, near].add(number)
    needed = 2 if len(pages) < 7 else 3
    # A head that changes with the section still stands where the others do.
    heights: defaultdict[int, set[int]] = defaultdict(set)
    for (_, height), numbers in seen.items():
        if len(numbers) >= needed:
            heights[height] |= numbers
    for page, lines in zip(pages, edges, strict=True):
        dropped = {
            id(line)
            for line in lines
            if len(seen[_key(line)]) >= needed
            or (_PAGE_NUMBER.fullmatch(line.text) and not 0.12 * page.height < line.y < 0.85 * page.height)
            or (page is not pages[0] and 2 * len(heights[_key(line)[1]]) > len(pages))
        }
        page.lines = [line for line in page.lines if id(line) not in dropped]


def _key(line: Line) -> tuple[str, int]:
    return re.sub(r"[\d\s]", "", line.text), round(line.y / 2)


def _edge_lines(page: Page, body: Body) -> list[Line]:
    """The lines at the very top and bottom, if space parts them from the rest."""
    lines = sorted((line for line in page.lines if not line.turned), key=lambda line: line.y)
    found = []
    for ordered, limit in ((lines, 0.2 * page.height), (lines[::-1], 0.75 * page.height)):
        for index, line in enumerate(ordered[:6]):
            if (line.y > limit) == (ordered is lines) or abs(line.y - ordered[0].y) > 3 * body.size:
                break
            is_last = index + 1 == len(ordered)
            if is_last or abs(ordered[index + 1].y - line.y) > 1.55 * min(line.size, body.size):
                found += ordered[: index + 1]
                break
    return [line for line in found if line.size < 1.4 * body.size and not _is_content(line)]


def _is_content(line: Line) -> bool:
    """Captions and rows of figures also look alike from page to page, once their digits are ignored."""
    if CAPTION.match(line.text) or len(line.cells) > 4:
        return True
    return not any(map(str.isalpha, line.text)) and not _PAGE_NUMBER.fullmatch(line.text)
