"""Tables, which LaTeXML also uses to lay out displayed formulas, and may build from spans."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct
from selectolax.lexbor import LexborNode

from ..document import Block, Formula, Paragraph
from .maths import as_text, tex_of, tidy
from .nodes import attribute, classes, elements

ToLine = Callable[[LexborNode], str]
"""Gives an element's content as one line of Markdown."""

_ROW_GROUPS = {"thead", "tbody", "tfoot", "ltx_thead", "ltx_tbody", "ltx_tfoot"}
# Spans are honoured up to this column, so that a few bytes of HTML cannot ask for millions of cells.
_MAX_SPANNED = 64
_TO_THE_END = 65_534  # rows: what the standard makes of a span of 0, at most
_ROWS_IN_CELL = 2  # an inner table with no more only breaks a cell's lines
_LONGEST_REPEATED = 200  # characters; a longer cell is a note or a passage, and labels nothing


class _Row(Struct):
    """Of a displayed formula."""

    cells: list[str]
    number: str = ""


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
    given = attribute(cell, name) or attribute(cell, "class").partition(f"ltx_{name}_")[2]
    digits = given and re.match(r"\d{1,4}", given)
    if not digits:
        return 1
    return int(digits[0]) or (_TO_THE_END if name == "rowspan" else 1)


def only_lays_out(rows: list[list[LexborNode]]) -> bool:
    """Whether a table just arranges text or other tables on the page."""
    if all(len(row) <= 1 for row in rows):
        return True
    cells = [cell for row in rows for cell in row]
    if any(cell.css_first("h1, h2, h3, figcaption") for cell in cells):
        return True
    inner = (table for cell in cells for table in cell.css("table, .ltx_tabular"))
    return any(sum(len(row) > 1 for row in rows_of(table)) > _ROWS_IN_CELL for table in inner)


def grid(rows: list[list[LexborNode]], line: ToLine) -> list[list[str]]:
    """A spanning cell is repeated wherever it spans. Columns that only make space are left out."""
    table: list[list[str]] = [[] for _ in rows]
    spanning: dict[int, tuple[int, str]] = {}  # by column: the row before which a cell ends, and its text
    used = set()
    for number, (row, cells) in enumerate(zip(table, rows, strict=True)):
        spanning = {column: span for column, span in spanning.items() if span[0] > number}
        for cell in cells:
            while len(row) in spanning:
                row.append(spanning[len(row)][1])
            first, text = len(row), line(cell)
            repeated = text if len(text) <= _LONGEST_REPEATED else ""
            row += [text] + [repeated] * (min(_span(cell, "colspan"), _MAX_SPANNED - first) - 1)
            height = _span(cell, "rowspan")
            if height > 1:
                columns = range(first, min(len(row), _MAX_SPANNED))
                spanning |= dict.fromkeys(columns, (number + height, repeated))
            if text:
                used.add(first)
        for column in range(len(row), max(spanning, default=-1) + 1):
            row.append(spanning[column][1] if column in spanning else "")
    return [[text for column, text in enumerate(row) if column in used] for row in table]


def equations(table: LexborNode, line: ToLine) -> Iterator[Block]:
    """Rows that are aligned with each other make one formula, since a row may go on from the one before."""
    pending: list[_Row] = []
    number, last_row = "", -1
    for index, cells in enumerate(rows_of(table)):
        row = []
        for cell in cells:
            names = attribute(cell, "class")
            if "ltx_eqn_eqno" in names or cell.css_first(".ltx_tag_equation"):
                number = line(cell).removeprefix("(").removesuffix(")").replace("$", "")
                last_row = index + _span(cell, "rowspan") - 1
            elif _is_prose(cell, cells):
                yield from _aligned(pending)
                pending = []
                yield Paragraph(line(cell))
            elif "_pad" not in names:
                row.append(_cell_tex(cell))
        if any(row):
            pending.append(_Row(row))
        if index == last_row and pending:
            pending[-1].number, number = pending[-1].number or number, ""
    if number and pending:
        pending[-1].number = number
    yield from _aligned(pending)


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


def _aligned(rows: list[_Row]) -> Iterator[Formula]:
    lines = [" & ".join(row.cells).removesuffix(" & ") for row in rows]
    if len(rows) == 1:
        yield Formula(" ".join(filter(None, rows[0].cells)), rows[0].number)
    elif any(row.number for row in rows[:-1]):
        tagged = (
            f"{tex} \\tag{{{row.number}}}" if row.number else tex
            for tex, row in zip(lines, rows, strict=True)
        )
        yield Formula("\\begin{align*} " + " \\\\ ".join(tagged) + " \\end{align*}")
    elif rows:
        yield Formula("\\begin{aligned} " + " \\\\ ".join(lines) + " \\end{aligned}", rows[-1].number)
