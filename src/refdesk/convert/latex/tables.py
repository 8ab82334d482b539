"""Tables."""

import re

from ..document import Block, Caption, Float, Table
from .captions import gather_float
from .engine import CELL, Engine, OpenFloat, character, command, environment
from .floats import open_float
from .inline import BREAK, is_blank
from .macros import compile_rule
from .tokens import Tokens, by_name, split, tokenize

_ARGUMENTS = {
    "tabular longtable longtable* supertabular xtabular tblr longtblr tabu array": "o",
    "tabular* tabularx tabulary xltabular NiceTabular*": "mo",
    "NiceTabular": "o",
}
"""What comes before the columns."""
_SIGNATURES = by_name(_ARGUMENTS)
_LENGTH = r"[-+\d., ]*(?:[a-z]{2}|\\(?!cite|ref)[a-zA-Z@]+) *(?:plus.*)?"
_LONGEST_HEAD = 1000  # Tokens. An end marker further on belongs to the next table.
_MAX_SPAN = 50  # Columns: more than fit on a page.


class _Grid:
    def __init__(self, tex: Engine, maths_columns: set[int], *, is_float: bool) -> None:
        self.tex = tex
        self.is_float = is_float
        self.maths_columns = maths_columns
        self.rows: list[list[str]] = [[]]
        self.lifted: list[Block] = []
        """Captions, and whole tables that this one merely arranges."""
        self.span = 1
        self.depth = len(tex.groups)

    def start_cell(self) -> None:
        tex = self.tex
        tex.divert()
        tex.open_group(CELL, self._store_cell)
        if len(self.rows[-1]) in self.maths_columns:
            tex.stack.append("\\@mathscell")

    def _store_cell(self) -> None:
        inside: list[Block] = []
        for block in self.tex.collect():
            is_table = isinstance(block, Table) and len(block.rows) > 2 and max(map(len, block.rows)) > 1
            (self.lifted if is_table or isinstance(block, Caption | Float) else inside).append(block)
        self.rows[-1] += [self.tex.flatten(inside), *[""] * (self.span - 1)]
        self.span = 1

    def end_cell(self) -> None:
        self.tex.close_groups(self.depth)
        self.start_cell()

    def end_row(self) -> None:
        self.tex.close_groups(self.depth)
        self.rows.append([])
        self.start_cell()

    def close(self) -> None:
        rows = [row for row in self.rows if not all(map(is_blank, row))]
        # Columns that only hold rules or space would hide the table's shape.
        used = {index for row in rows for index, cell in enumerate(row) if not is_blank(cell)}
        rows = [[cell for index, cell in enumerate(row) if index in used] for row in rows]
        blocks = [*self.lifted, *([Table(rows)] if rows else [])]
        self.tex.add(*(gather_float(blocks) if self.is_float else blocks))


def _columns(tex: Engine, tokens: Tokens) -> list[bool]:
    """For each column, whether `>{$}` sets it in maths."""
    columns: list[bool] = []
    in_maths = False
    with tex.reading(tokens):
        while tex.skip_spaces() and len(columns) < _MAX_SPAN:
            if tex.peek() == "{":
                tex.argument()
                continue
            letter = tex.token()
            if letter == "*":
                count = min(tex.evaluate(tex.argument()), _MAX_SPAN)
                columns += _columns(tex, tex.argument()) * count
            elif letter == ">":
                in_maths = not {"$", "\\("}.isdisjoint(tex.argument())
            elif letter.isalpha():
                columns.append(in_maths or letter in tex.paper.maths_column_types)
                in_maths = False
    return columns


@command("newcolumntype")
def _newcolumntype(tex: Engine, _: str) -> None:
    letter, _count, columns = tex.name(), tex.optional(), tex.argument()
    if _columns(tex, columns) == [True]:
        tex.paper.maths_column_types.add(letter)


@environment(" ".join(_ARGUMENTS))
def _tabular(tex: Engine, name: str) -> None:
    tex.call(name, compile_rule(_SIGNATURES[name]))
    tex.skip_size()
    columns = tex.argument()
    is_float = "long" in name or name == "xltabular"
    if is_float:
        tex.update(float=OpenFloat("table"))
    tex.end_paragraph()
    maths_columns = {index for index, in_maths in enumerate(_columns(tex, columns)) if in_maths}
    grid = _Grid(tex, maths_columns, is_float=is_float)
    tex.update(grid=grid, start_item=None)
    tex.on_close(grid.close)
    grid.start_cell()


@command("halign")
def _halign(tex: Engine, _: str) -> None:
    tex.skip_size()
    body = tex.argument()
    end = body.index("\\cr") if "\\cr" in body else 0
    columns = [">{$}c" if "$" in template else "c" for template in split(body[:end], "&")]
    tex.push(["\\begin{tabular}", "{", *tokenize("".join(columns)), "}", *body[end:], "\\end{tabular}"])


@environment("deluxetable deluxetable* splitdeluxetable splitdeluxetable* planotable")
def _deluxetable(tex: Engine, _: str) -> None:
    tex.optional()
    tex.argument()
    tex.optional()
    open_float(tex, "table")


@command("@mathscell")
def _maths_cell(tex: Engine, _: str) -> None:
    cell = []
    depth = 0
    for token in iter(tex.peek, ""):
        if depth <= 0 and token in ("&", "\\\\", "\\cr", "\\end{tabular}"):
            break
        depth += (token == "{") - (token == "}")
        cell.append(tex.stack.pop())
    tex.charge(len(cell))
    start = max((i + 1 for i, token in enumerate(cell) if token.endswith(("hline", "rule"))), default=0)
    is_text = "\\multicolumn" in cell or "$" in cell
    tex.push(cell if is_text else [*cell[:start], "\\ensuremath", "{", *cell[start:], "}"])


@character("&")
def _next_cell(tex: Engine, _: str) -> None:
    if tex.context.grid:
        tex.context.grid.end_cell()
    else:
        tex.text.append(" " if tex.context.listing else "&")


@command("\\ tabularnewline cr crcr")
def _next_row(tex: Engine, token: str) -> None:
    tex.take_pattern(r"\*")
    gap = tex.optional()
    if gap and not re.fullmatch(_LENGTH, "".join(gap)):
        tex.push(["[", *gap, "]"])
    grid = tex.context.grid
    if grid and (token != "\\\\" or (isinstance(grid, _Grid) and len(tex.groups) == grid.depth + 1)):
        grid.end_row()
    elif tex.context.listing:
        tex.end_paragraph()
    else:
        tex.text.append(BREAK)


@command("multicolumn")
def _multicolumn(tex: Engine, _: str) -> None:
    span = tex.evaluate(tex.argument())
    tex.argument()
    if tex.context.grid:
        tex.context.grid.span = min(span, _MAX_SPAN)


@command("endfirsthead")
def _skip_repeated_head(tex: Engine, _: str) -> None:
    """A long table repeats its head and foot on every page."""
    for marker in ("\\endhead", "\\endfoot"):
        tex.until([marker], limit=_LONGEST_HEAD)
