"""What a table's preamble says about its columns."""

from msgspec import Struct

from .engine import Engine, command
from .inline import is_blank
from .macros import MANDATORY, Macro
from .tokens import Tokens, control_words, pairs

MAX_COLUMNS = 100  # More than fit on a page.
_MATHS = {"$", "\\(", "\\)"}
_HIDING = control_words("setbox @gobble")
_ALIGNING = control_words("centering raggedright raggedleft arraybackslash displaystyle")
_GAPS = control_words("quad qquad hspace hskip extracolsep")


class Column(Struct):
    before: Tokens = []
    after: Tokens = []
    """What is printed around each cell."""
    opening: Tokens = []
    closing: Tokens = []
    """What is read with each cell, as part of its formula or number."""
    in_maths: bool = False
    hidden: bool = False
    number_options: Tokens | None = None
    """Of siunitx's `S` and numprint's `n`."""
    separator: tuple[str, str] | None = None
    """What dcolumn's `D` looks for in a cell, and what it prints for that."""


class Preamble(Struct):
    columns: list[Column] = []
    joints: dict[int, str] = {}
    """What is printed between a column and the next, and makes one value of the two."""


@command("newcolumntype")
def _newcolumntype(tex: Engine, _: str) -> None:
    letter, count = tex.name(), tex.evaluate(tex.optional() or [])
    tex.optional()
    tex.define(
        "\\NC@" + letter, Macro(tex.argument(), [MANDATORY] * min(count, MAX_COLUMNS)), everywhere=True
    )


def read_preamble(tex: Engine, tokens: Tokens) -> Preamble:
    preamble = Preamble()
    columns = preamble.columns
    before: Tokens = []
    inserts: dict[int, Tokens] = {}
    with tex.reading(tokens):
        while tex.expand_next() and len(columns) < MAX_COLUMNS:
            if tex.peek() in ("{", "["):
                if tex.optional() is None:
                    tex.argument()
                continue
            letter = tex.token()
            if "\\NC@" + letter in tex.macros:
                tex.stack.append("\\NC@" + letter)
            elif letter == "*":
                count = min(tex.evaluate(tex.argument()), MAX_COLUMNS)
                repeated = tex.argument()
                tex.charge(count * len(repeated))
                tex.push(repeated * count)
            elif letter == ">":
                before = tex.argument() + before
            elif letter == "<" and columns:
                _add_ending(columns[-1], _printing(tex.argument()))
            elif letter in ("@", "!"):
                inserts.setdefault(len(columns) - 1, []).extend(tex.argument())
            elif letter.isalpha():
                columns.append(_column(tex, letter, before))
                before = []
    for index, insert in inserts.items():
        if insert and columns:
            _place_insert(tex, preamble, index, insert)
    return preamble


def _place_insert(tex: Engine, preamble: Preamble, index: int, insert: Tokens) -> None:
    """What `@{}` prints after a column; at -1, before the first."""
    columns = preamble.columns
    text = tex.flatten(tex.render_blocks(["\\@keep", *insert, "\\@keep"]))
    if is_blank(tex.pieces.peek(text)):
        return
    if index < 0:
        columns[0].before = insert + columns[0].before
    elif index == len(columns) - 1 or not _GAPS.isdisjoint(insert[1:]):
        columns[index].after += insert  # Such as a unit.
    else:
        preamble.joints[index] = text


def _add_ending(column: Column, tokens: Tokens) -> None:
    if column.in_maths and not _MATHS.isdisjoint(tokens):
        end = next(index for index, token in enumerate(tokens) if token in _MATHS)
        column.closing, tokens = tokens[:end], tokens[end + 1 :]
    column.after += tokens


def _printing(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token not in _ALIGNING]


def _column(tex: Engine, letter: str, before: Tokens) -> Column:
    before = _printing(before)
    column = Column(before, hidden=not _HIDING.isdisjoint(before))
    shifts = [index for index, token in enumerate(before) if token in _MATHS]
    if len(shifts) % 2:
        column.before, column.opening, column.in_maths = before[: shifts[-1]], before[shifts[-1] + 1 :], True
    elif letter == "S" or (letter in "nN" and "numprint" in tex.paper.packages):
        column.before, column.opening, column.number_options = [], before, tex.optional() or []
    elif letter == "D" and tex.upcoming() == "{":
        column.separator = tex.name(), tex.render(["\\ensuremath", "{", *tex.argument(), "}"])
    elif letter in ("Q", "X"):
        column.in_maths |= any(
            key == "$" or "math" in "".join(value) for key, value in pairs(tex.optional() or [])
        )
    return column
