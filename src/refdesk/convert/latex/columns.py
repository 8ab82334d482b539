"""What a table's preamble says about its columns."""

from msgspec import Struct

from .engine import Engine, command
from .inline import is_blank
from .macros import MANDATORY, Macro
from .tokens import Tokens, control_words, pairs

MAX_COLUMNS = 100  # More than fit on a page.
_MATHS = {"$", "\\(", "\\)"}
_HIDING = control_words("setbox @gobble")
_ALIGNING = control_words("centering raggedright raggedleft arraybackslash")


class Column(Struct):
    before: Tokens = []
    after: Tokens = []
    """What `>{}` and `<{}` put into each cell."""
    in_maths: bool = False
    hidden: bool = False
    number_options: Tokens | None = None
    """Of siunitx's `S`."""
    separator: tuple[str, str] | None = None
    """What dcolumn's `D` looks for in a cell, and what it prints for that."""


class Preamble(Struct):
    columns: list[Column] = []
    joints: dict[int, str] = {}
    """What is printed after a column; under -1, before the first."""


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
                columns[-1].after += _printing(tex.argument())
            elif letter in ("@", "!"):
                joint = tex.flatten(tex.render_blocks(["\\@keep", *tex.argument(), "\\@keep"]))
                if not is_blank(tex.pieces.peek(joint)):
                    preamble.joints[len(columns) - 1] = joint
            elif letter.isalpha():
                columns.append(_column(tex, letter, before))
                before = []
    return preamble


def _printing(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token not in _ALIGNING]


def _column(tex: Engine, letter: str, before: Tokens) -> Column:
    in_maths = sum(token in _MATHS for token in before) % 2 == 1
    column = Column([] if in_maths else _printing(before), in_maths=in_maths)
    column.hidden = not _HIDING.isdisjoint(before)
    if letter == "S":
        column.number_options = tex.optional() or []
    elif letter == "D" and tex.upcoming() == "{":
        column.separator = tex.name(), tex.render(["\\ensuremath", "{", *tex.argument(), "}"])
    elif letter in ("Q", "X"):
        column.in_maths |= any(
            key == "$" or "math" in "".join(value) for key, value in pairs(tex.optional() or [])
        )
    return column
