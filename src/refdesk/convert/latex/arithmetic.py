"""Numbers that a paper computes, with pgfmath or xfp."""

import ast
import math
import operator
import re
from collections.abc import Callable

from .engine import Engine, assignment, command, expandable
from .macros import Macro
from .stream import SLOW_STEP
from .tokens import Tokens, pairs

_LONGEST = 200  # Characters. It bounds the depth of an expression too.
_UNKNOWN = "\\@uncomputed"
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def _round(value: float, places: float = 0) -> float:
    """Halves go away from zero."""
    scale = math.pow(10, places)
    return math.copysign(math.floor(abs(value) * scale + 0.5), value) / scale


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "int": int,
    "abs": abs,
    "min": min,
    "max": max,
    "mod": math.fmod,
    "sqrt": math.sqrt,
    "round": _round,
}
_PART = rf"[-+*/^(), ]|[\d.]++(?![A-Za-z])|(?:{'|'.join(_FUNCTIONS)})\("


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return number
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name(name), arguments):
            return _FUNCTIONS[name](*map(_value, arguments))
    raise ValueError


def _computed(tex: Engine, tokens: Tokens, show: Callable[[float], str]) -> Tokens:
    """What we cannot compute leaves a mark, rather than nothing or an earlier value."""
    source = tex.string(tokens)
    tex.charge(SLOW_STEP * len(source))
    if len(source) > _LONGEST or not re.fullmatch(f"(?:{_PART})++", source):
        return [_UNKNOWN]
    try:
        return [show(_value(ast.parse(source.replace("^", "**"), mode="eval").body))]
    except (SyntaxError, ArithmeticError, LookupError, TypeError, ValueError):
        return [_UNKNOWN]


def pgf_result(tex: Engine, tokens: Tokens) -> Tokens:
    return _computed(tex, tokens, lambda value: str(round(value, 5)))


@assignment("pgfmathsetmacro pgfmathtruncatemacro pgfmathparse")
def _set_macro(tex: Engine, token: str) -> None:
    name = "\\pgfmathresult" if token == "\\pgfmathparse" else "".join(tex.argument()).strip()
    tokens = tex.argument()
    tex.define(name, Macro(pgf_result(tex, ["int(", *tokens, ")"] if "trunc" in token else tokens)))


@expandable("fpeval")
def _fpeval(tex: Engine, _: str) -> None:
    tex.push(_computed(tex, tex.argument(), "{:.15g}".format))


@command("pgfmathprintnumber")
def _print_number(tex: Engine, _: str) -> None:
    """It is rounded only by its own options, since those of `\\pgfkeys` are not followed."""
    settings = {key.rpartition("/")[2]: value for key, value in pairs(tex.optional() or [])}
    options: Tokens = []
    if "precision" in settings and ("fixed" in settings or "sci" in settings):
        options = ["round-mode=places,round-precision=", *settings["precision"]]
        options.append(",round-pad=" + str(any("zerofill" in key for key in settings)).lower())
        options.append(",exponent-mode=" + ("scientific" if "sci" in settings else "fixed"))
    tex.push(["\\num", "[", *options, "]"])
