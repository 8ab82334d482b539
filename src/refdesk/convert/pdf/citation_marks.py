"""Write raised citation numbers as `[12]`, like those of a paper that cites in brackets."""

import re
from collections.abc import Callable, Iterator

from ..document import Block, Caption, Document, Float, Items, Paragraph, Statement, Table
from .characters import RAISED_DIGITS, lowered

_NUMBER = f"[{RAISED_DIGITS}]{{1,3}}"
_MARK = re.compile(
    rf"(?<=[^\s⁻⁺·{RAISED_DIGITS}])((?<!\bal)(?<!\b[Rr]ef)(?<!\b[Rr]efs)[.,;:])?( ?)"
    rf"({_NUMBER}(?:(?:, ?|[⁻–]){_NUMBER})*+)(?![\w⁺⁻·])"
)
_RAISED_AFTER_VALUE = re.compile(rf"(?<![^\W\d_])\b\d+[%)]? ?[{RAISED_DIGITS}]")
_RAISED = re.compile(_NUMBER)
_BRACKETED = re.compile(r"\[\d{1,3}[\],–-]")
# What takes a power: ten, a lone letter or digit, a unit or a function.
_BASE = re.compile(
    r"(?:(?<![\w.-])(?:10|\d)|[\d ]x10|(?<![^\W\d])(?:[^\W\d]|[cdkmnμµ]m|sin|cos|tan|log|sp))$"
)
_LONGEST_BASE = 4  # characters, with the one before it
_FEWEST_CITED = 0.3  # of the list; powers and footnotes reach only its first few numbers


def bracket_raised_citations(document: Document) -> None:
    labels = {entry.label for entry in document.references if entry.label.isdecimal()}
    if not labels:
        return
    passages = list(_passages([*document.abstract, *document.blocks]))
    texts = [passage.caption if isinstance(passage, Float) else passage.text for passage in passages]
    # The pattern of a mark is slow, and most passages have no raised digit.
    marks = [
        mark
        for text in filter(_RAISED.search, texts)
        for mark in _MARK.finditer(text)
        if _cites(mark, labels)
    ]
    cited = {number for mark in marks for number in _numbers(mark)}
    bracketed = sum(len(_BRACKETED.findall(text)) for text in texts)
    if len(marks) <= bracketed or len(cited) < _FEWEST_CITED * len(labels):
        return

    def with_brackets(text: str) -> str:
        return _MARK.sub(lambda mark: _bracketed(mark, labels), text)

    for passage in passages:
        if isinstance(passage, Float):
            passage.caption = with_brackets(passage.caption)
            for table in passage.blocks:
                if isinstance(table, Table):
                    table.rows = [[_cell(cell, with_brackets) for cell in row] for row in table.rows]
        else:
            passage.text = with_brackets(passage.text)


def _cell(text: str, with_brackets: Callable[[str], str]) -> str:
    """After a cell's value, a raised number is a power or points to a note."""
    return text if _RAISED_AFTER_VALUE.search(text) else with_brackets(text)


def _passages(blocks: list[Block]) -> Iterator[Paragraph | Caption | Float]:
    for block in blocks:
        if isinstance(block, Paragraph | Caption):
            yield block
        elif isinstance(block, Float):
            yield block
            yield from _passages(block.blocks)
        elif isinstance(block, Statement):
            yield from _passages(block.blocks)
        elif isinstance(block, Items):
            for item in block.items:
                yield from _passages(item)


def _numbers(mark: re.Match[str]) -> list[str]:
    return re.findall(r"\d+", lowered(mark[3]))


def _cites(mark: re.Match[str], labels: set[str]) -> bool:
    numbers = _numbers(mark)
    before = mark.string[max(mark.start() - _LONGEST_BASE, 0) : mark.start()]
    is_power = not mark[1] and len(numbers) == 1 and _BASE.search(before)
    if is_power and (before.endswith("10") or len(numbers[0]) == 1):
        return False
    return labels.issuperset(numbers)


def _bracketed(mark: re.Match[str], labels: set[str]) -> str:
    """The mark goes before the full stop that it followed, so that it stays in its sentence."""
    if not _cites(mark, labels):
        return mark[0]
    numbers = re.sub(", ?", ", ", lowered(mark[3])).replace("⁻", "–")
    # Right before a parenthesis, it would be a link in Markdown.
    space = " " if mark.string.startswith("(", mark.end()) else ""
    return f" [{numbers}]{mark[1] or ''}{space}"
