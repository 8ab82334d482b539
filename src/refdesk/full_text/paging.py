"""Cut a text into pages that fit in a tool's answer."""

from collections.abc import Sequence

from ..errors import InvalidInputError
from .table_rows import headers_of, repeated_above

PAGE_CHARS = 17_000
"""With its notices, a page stays within the 20,000 characters that an answer may have."""
_PAGE_BYTES = 45_000  # DeepSeek Harness cuts an answer at 50,000 bytes, which Chinese can pass


def paginate(text: str) -> list[str]:
    """Pages end before a heading if one is near, or else with a paragraph or a line."""
    pages: list[str] = []
    start = 0
    while True:
        end = _page_end(text, start, "")
        pages.append(text[start:end])
        if end >= len(text):
            return pages
        start = end


def part_pages(text: str, ending: str) -> list[str]:
    """Each later page repeats the part's caption, and its table's header. The first has the `ending`."""
    lines = text.split("\n")
    headers = headers_of(lines)
    start, row, end = 0, 0, _page_end(text, 0, ending)
    pages = [text[:end].rstrip("\n") + ending]
    while end < len(text):
        row += text.count("\n", start, end)
        start = end
        above = repeated_above(lines, row, headers[row])
        end = _page_end(text, start, above)
        pages.append(above + text[start:end])
    return pages


def _page_end(text: str, start: int, added: str) -> int:
    end = start + _room((added + text[start : start + PAGE_CHARS])[:PAGE_CHARS]) - len(added)
    if end >= len(text):
        return len(text)
    for separator, kept in (("\n\n##", 2), ("\n\n", 2), ("\n", 1), (" ", 1)):
        found = text.rfind(separator, end - (end - start) // 4, end)
        if found > 0:
            return found + kept
    return end


def _room(text: str) -> int:
    """How much of it fits on a page."""
    return len(text.encode(errors="replace")[:_PAGE_BYTES].decode(errors="ignore"))


def page_among(pages: Sequence[str], number: int) -> str:
    if not 1 <= number <= len(pages):
        raise InvalidInputError(f"There is no page {number}: pages run from 1 to {len(pages)}.")
    return pages[number - 1]
