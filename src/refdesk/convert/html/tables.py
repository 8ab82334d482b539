"""Tables, which LaTeXML also uses to lay out displayed formulas, and may build from spans."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from ..document import Block, Formula, Paragraph
from .maths import as_text, tex_of, tidy
from .nodes import attribute, classes, elements

ToLine = Callable[[LexborNode], str]
"""Gives an element's content as one line of Markdown."""

_ROW_GROUPS = {"thead", "tbody", "tfoot", "ltx_thead", "ltx_tbody", "ltx_tfoot"}
# Spans are honoured up to this column, so that a few bytes of HTML cannot ask for millions of cells.
_MAX_SPANNED = 64


def rows_of(table: LexborNode) -> list[list[LexborNode]]:
    rows = []
    for child in elements(table):
        names = classes(child)
        if child.tag in _ROW_GROUPS or _ROW_GROUPS.intersection(names) or (child.tag == "span" and not names):
            rows += elements(child)
        elif child.tag not in ("caption", "colgroup"):
            rows.append(child)
    return [elements(row) for row in rows]


def _span(cell: LexborNode, name: str) -> int:
    found = re.match(r"\d{1,4}", attribute(cell, name)) or re.search(
        rf"(?<=ltx_{name}_)\d{{1,4}}", attribute(cell, "class")
    )
    return max(int(found[0]), 1) if found else 1


def grid(rows: list[list[LexborNode]], line: ToLine) -> list[list[str]]:
    """Every cell in its own column: the places that a spanning cell covers stay empty."""
    table = []
    covered_until: dict[int, int] = {}
    for number, cells in enumerate(rows):
        row: list[str] = []
        for cell in cells:
            while covered_until.get(len(row), 0) > number:
                row.append("")
            first = len(row)
            row += [line(cell)] + [""] * (min(_span(cell, "colspan"), _MAX_SPANNED - first) - 1)
            for column in range(first, min(len(row), _MAX_SPANNED)):
                covered_until[column] = number + _span(cell, "rowspan")
        table.append(row)
    used = {column for row in table for column, text in enumerate(row) if text}
    return [[text for column, text in enumerate(row) if column in used] for row in table]


def equations(table: LexborNode, line: ToLine) -> Iterator[Block]:
    """One formula for each number, holding the rows that lead up to it."""
    pending: list[list[str]] = []
    number, last_row = "", -1
    for index, cells in enumerate(rows_of(table)):
        row = []
        for cell in cells:
            names = attribute(cell, "class")
            if "ltx_eqn_eqno" in names or cell.css_first(".ltx_tag_equation"):
                number = line(cell).removeprefix("(").removesuffix(")").replace("$", "")
                last_row = index + _span(cell, "rowspan") - 1
            elif _is_prose(cell, cells):
                yield from _aligned(pending, "")
                pending = []
                yield Paragraph(line(cell))
            elif "_pad" not in names:
                row.append(_cell_tex(cell))
        if any(row):
            pending.append(row)
        if index == last_row:
            yield from _aligned(pending, number)
            pending, number = [], ""
    yield from _aligned(pending, number)


def _is_prose(cell: LexborNode, row: list[LexborNode]) -> bool:
    """Words between the rows of a formula, or a paragraph or table that is set in a formula's place."""
    if len(row) == 1 and _span(cell, "colspan") > 1:
        return True
    others = (child for child in elements(cell) if child.tag != "math")
    return any(child.css_first(".ltx_p, .ltx_tabular, .ltx_note, cite") for child in others)


def _cell_tex(cell: LexborNode) -> str:
    parts = []
    stack = [cell]
    while stack:
        node = stack.pop()
        if node.tag == "math":
            parts.append(tex_of(node))
        elif node.is_text_node:
            parts.append(as_text(node.text_content or ""))
        elif node.is_element_node and "mjx-math" in classes(node) and attribute(node, "aria-label"):
            parts.append(tidy(attribute(node, "aria-label")))
        else:
            stack += reversed(list(node.iter(include_text=True)))
    return " ".join(filter(None, parts))


def _aligned(rows: list[list[str]], number: str) -> Iterator[Formula]:
    if len(rows) == 1:
        yield Formula(" ".join(filter(None, rows[0])), number)
    elif rows:
        body = " \\\\ ".join(" & ".join(row).removesuffix(" & ") for row in rows)
        yield Formula(f"\\begin{{aligned}} {body} \\end{{aligned}}", number)
