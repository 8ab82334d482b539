"""Reading a table's cells."""

import re
from itertools import product

from ..document import Block, Caption, Float, Table
from .captions import gather_float, is_numbered_caption
from .columns import MAX_COLUMNS, Column, Preamble, read_preamble
from .counters import step
from .engine import CELL, Engine, OpenFloat, character, command, environment
from .floats import open_float
from .grid import Cell, Row, lay_out
from .inline import BREAK, by_its_name, is_blank, trimmed
from .macros import compile_rule
from .quantities import with_number_marked
from .stream import A_TABLE
from .tokens import Tokens, by_name, control_words, pairs, split, tokenize

_ARGUMENTS = {
    "tabular longtable longtable* supertabular xtabular tabu longtabu array NiceTabular": "o",
    "tabular* tabularx tabulary xltabular supertabular* NiceTabular* NiceTabularX": "mo",
}
"""What comes before the columns."""
_SIGNATURES = by_name(_ARGUMENTS)
_LENGTH = r"[-+\d., ]*(?:[a-z]{2}|\\(?!cite|ref)[a-zA-Z@]+) *(?:plus.*)?"
_LONGEST_HEAD = 1000  # Tokens. An end marker further on belongs to the next table.
_PLAIN_COLUMN = Column()
_ROW_ENDS = control_words("\\ tabularnewline cr crcr")
_ABOVE_A_ROW = control_words("cline cdashline hdashline Xcline addlinespace noalign rowcolor")
_LAYOUT_NAME = (
    r"(?i)^.{0,2}$|rule|line|strut|skip|space|font|size|colou?r|style|row|col|cell|box|cent|ragged|fil|break|page|"
    r"indent|stretch|series|shape|family|table|head|foot|end|width|sep|top|bot"
)
"""An unknown command with such a name is no symbol."""


class _Grid:
    def __init__(self, tex: Engine, preamble: Preamble) -> None:
        self.tex = tex
        self.preamble = preamble
        self.rows = [Row()]
        self.cell = Cell()
        self.unknown_command = ""
        self.spans: dict[tuple[int, int], tuple[int, int]] = {}
        """Rows and columns, by the row and column from 1 at which tabularray's preamble sets them."""
        self.head_size = 0
        self.foot: list[Row] = []
        self.lifted: list[Block] = []
        """Captions, and whole tables that this one merely arranges."""
        self.depth = len(tex.groups)

    @property
    def column(self) -> Column:
        columns, index = self.preamble.columns, len(self.rows[-1].cells)
        return columns[index] if index < len(columns) else _PLAIN_COLUMN

    def start_cell(self) -> None:
        tex, column = self.tex, self.column
        self.cell, self.unknown_command = Cell(), ""
        tex.divert()
        tex.open_group(CELL, self._store_cell)
        if column.in_maths or column.number_options is not None:
            tex.stack.append("\\@typedcell")

    def _store_cell(self) -> None:
        tex, cell, cells = self.tex, self.cell, self.rows[-1].cells
        inside: list[Block] = []
        for block in tex.collect():
            is_table = isinstance(block, Table) and len(block.rows) > 2 and len(block.rows[0]) > 1
            (self.lifted if is_table or isinstance(block, Caption | Float) else inside).append(block)
        cell.text = tex.flatten(inside)
        if self.unknown_command and is_blank(cell.text) and not re.search(_LAYOUT_NAME, self.unknown_command):
            cell.text = by_its_name(self.unknown_command)
        if not cell.is_multicolumn and self.column != _PLAIN_COLUMN:
            cell.text = self._as_its_column_prints(cell.text)
        cell.rows, cell.columns = self.spans.get((len(self.rows), len(cells) + 1), (cell.rows, cell.columns))
        cells.append(cell)
        if cell.is_multicolumn:
            cells += (Cell() for _ in range(cell.columns - 1))

    def _as_its_column_prints(self, text: str) -> str:
        tex, column = self.tex, self.column
        if column.hidden or is_blank(text):
            return ""
        if column.separator and column.separator[0] not in ("", tex.pieces.peek(column.separator[1])[1:-1]):
            text = text.replace(*column.separator, 1)
        if column.before or column.after:
            text = tex.render(column.before) + trimmed(text) + tex.render(column.after)
        return text

    def end_cell(self) -> None:
        self.tex.close_groups(self.depth)
        self.start_cell()

    def end_row(self) -> None:
        self.tex.close_groups(self.depth)
        self.rows.append(Row())
        self.start_cell()

    def close(self) -> None:
        rows = self.rows + self.foot
        self.tex.charge(len(rows) * max(len(row.cells) for row in rows))
        table = lay_out(rows, self.preamble.joints, self.tex.pieces.peek)
        self.tex.charge(sum(len(text) for row in table for text in row))
        self.tex.add(*self.lifted, *([Table(table)] if table else []))


def _grid(tex: Engine) -> _Grid | None:
    return tex.context.grid if isinstance(tex.context.grid, _Grid) else None


@environment(" ".join(_ARGUMENTS))
def _tabular(tex: Engine, name: str) -> None:
    tex.call(name, compile_rule(_SIGNATURES[name]))
    tex.skip_size("to|spread")
    columns = tex.argument()
    if name.startswith("Nice"):
        _caption_from(tex, dict(pairs(tex.optional() or [])))
    elif "long" in name or name == "xltabular":
        _open_long_table(tex, name)
    elif name.startswith(("supertabular", "xtabular")):
        tex.push(["\\@tablehead"])
    _open_grid(tex, read_preamble(tex, columns))


def _open_long_table(tex: Engine, name: str) -> None:
    """It is a float that stays in its place, and takes a number even without a caption."""
    tex.end_paragraph()
    blocks, start = tex.blocks, len(tex.blocks)

    def close() -> None:
        if not (name.endswith("*") or any(map(is_numbered_caption, blocks[start:]))):
            step(tex, "table")
        blocks[start:] = gather_float(blocks[start:])

    tex.update(float=OpenFloat("table"))
    tex.on_close(close)
    tex.open_group(name + " cells")


def _open_grid(tex: Engine, preamble: Preamble) -> _Grid:
    tex.end_paragraph()
    grid = _Grid(tex, preamble)
    tex.update(grid=grid, start_item=None)
    tex.on_close(grid.close)
    grid.start_cell()
    return grid


def _caption_from(tex: Engine, settings: dict[str, Tokens]) -> None:
    if "caption" in settings:
        label = ["\\label", "{", *settings.get("label", []), "}"]
        tex.add(
            *tex.render_blocks(["\\captionof", "{", "table", "}", "{", *settings["caption"], "}", *label])
        )


@environment("tblr longtblr talltblr booktabs longtabs talltabs")
def _tabularray(tex: Engine, name: str) -> None:
    outer, inner = dict(pairs(tex.optional() or [])), tex.argument()
    if "caption" in outer:
        _open_long_table(tex, name)
        _caption_from(tex, outer)
    entries = pairs(inner)
    has_keys = any(value for _, value in entries)
    grid = _open_grid(tex, read_preamble(tex, dict(entries).get("colspec", []) if has_keys else inner))
    for key, value in entries:
        place = re.fullmatch(r"cell *\{([\d, ]+)\} *\{([\d, ]+)\}", key)
        if place:
            rows, columns = (re.findall(r"\d{1,4}", numbers)[:MAX_COLUMNS] for numbers in place.groups())
            tex.charge(len(rows) * len(columns))
            grid.spans |= dict.fromkeys(product(map(int, rows), map(int, columns)), _span(value))


def _span(options: Tokens) -> tuple[int, int]:
    counts = dict(re.findall(r"\b([rc]) *= *(\d{1,3})", "".join(options)))
    return int(counts.get("r", 1)), int(counts.get("c", 1))


@command("halign")
def _halign(tex: Engine, _: str) -> None:
    tex.skip_size()
    body = tex.argument()
    end = body.index("\\cr") if "\\cr" in body else 0
    columns = [">{$}c" if "$" in template else "c" for template in split(body[:end], "&")]
    tex.push(["\\begin{tabular}", "{", *tokenize("".join(columns)), "}", *body[end:], "\\end{tabular}"])


@environment("deluxetable deluxetable* splitdeluxetable splitdeluxetable* planotable")
def _deluxetable(tex: Engine, name: str) -> None:
    tex.call(name, compile_rule("omo"))
    open_float(tex, "table")


@command("@typedcell")
def _typed_cell(tex: Engine, _: str) -> None:
    """A cell of a column that holds formulas or numbers."""
    grid = _grid(tex)
    if not grid:
        return
    _run_rules(tex)
    cell = []
    depth = 0
    for token in iter(tex.peek, ""):
        if depth <= 0 and (token == "&" or token in _ROW_ENDS or token.startswith("\\end{")):
            break
        depth += (token == "{" or token.startswith("\\begin{")) - (token == "}" or token.startswith("\\end{"))
        cell.append(tex.stack.pop())
    tex.charge(len(cell))
    if "\\multicolumn" not in cell and "".join(cell).strip():
        cell = _typed(tex, grid.column, cell)
    tex.push(cell)


def _run_rules(tex: Engine) -> None:
    """Those above a row stand before its first cell, and are no part of it."""
    while tex.skip_spaces() in _ABOVE_A_ROW or re.fullmatch(r"\\\S*(?:hline|rule)", tex.peek()):
        token = tex.stack.pop()
        if token in tex.macros:
            tex.execute([token])
        else:
            tex.run_builtin(token)


def _typed(tex: Engine, column: Column, content: Tokens) -> Tokens:
    tex.charge(len(column.opening) + len(column.closing))
    if column.number_options is not None:
        return column.opening + with_number_marked(tex, content, column.number_options)
    if "$" in content:
        return content
    return ["\\ensuremath", "{", *column.opening, *content, *column.closing, "}"]


@character("&")
def _next_cell(tex: Engine, _: str) -> None:
    if tex.context.grid:
        tex.context.grid.end_cell()
    else:
        tex.text.append(" " if tex.context.listing else "&")


@character(" ".join(_ROW_ENDS))
def _next_row(tex: Engine, token: str) -> None:
    tex.take_pattern(r"\*")
    gap = tex.optional()
    if gap and not re.fullmatch(_LENGTH, "".join(gap)):
        tex.push(["[", *gap, "]"])
    grid = _grid(tex)
    if grid and (token != "\\\\" or len(tex.groups) == grid.depth + 1):
        grid.end_row()
    elif tex.context.listing:
        tex.end_paragraph()
    else:
        tex.text.append(BREAK)


@command("@rule")
def _rule(tex: Engine, _: str) -> None:
    grid = _grid(tex)
    if grid:
        grid.rows[-1].below_rule = True


@command("multicolumn")
def _multicolumn(tex: Engine, _: str) -> None:
    span, grid = tex.evaluate(tex.argument()), _grid(tex)
    tex.argument()
    if grid:
        grid.cell.columns, grid.cell.is_multicolumn = min(max(span, 1), MAX_COLUMNS), True


@command("@multirow")
def _multirow(tex: Engine, _: str) -> None:
    span, grid = tex.evaluate(tex.argument()), _grid(tex)
    if grid:
        grid.cell.rows = span or 1


@command("SetCell Block")
def _spanning_cell(tex: Engine, token: str) -> None:
    """With tabularray and nicematrix, the cells that are covered keep their `&`."""
    options, argument, grid = tex.optional() or [], tex.argument(), _grid(tex)
    span = _span(options)
    if token == "\\Block":
        tex.optional("<", ">")
        rows, _, columns = "".join(argument).partition("-")
        span = _block_size(rows), _block_size(columns)
    if grid:
        grid.cell.rows, grid.cell.columns = span[0], min(span[1], MAX_COLUMNS)


def _block_size(count: str) -> int:
    if count.strip() == "*":
        return A_TABLE  # To the table's edge.
    return int(count) if re.fullmatch(r" *[1-9]\d{0,3} *", count) else 1


@command("CodeBefore CodeAfter")
def _skip_decoration(tex: Engine, _: str) -> None:
    while _grid(tex) and tex.stack and not tex.peek().startswith(("\\Body", "\\end{Nice")):
        tex.stack.pop()


@command("endfirsthead endhead endfoot endlastfoot")
def _end_of_part(tex: Engine, token: str) -> None:
    """A long table's source starts with its heads and feet. Only the first head and the last foot count."""
    grid = _grid(tex)
    if not grid:
        return
    if token == "\\endfirsthead":
        tex.until(["\\endhead"], limit=_LONGEST_HEAD)
    if grid.rows[-1].cells or tex.has_text():
        grid.end_row()
    if token.endswith("head"):
        grid.head_size = len(grid.rows) - 1
    else:
        grid.foot = grid.rows[grid.head_size : -1]
        del grid.rows[grid.head_size : -1]
    grid.rows[-1].below_rule = True
