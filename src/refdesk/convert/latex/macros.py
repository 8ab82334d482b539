"""Macros: how each takes its arguments, and what it is replaced by."""

from functools import lru_cache

from msgspec import Struct

from .tokens import FROZEN, Tokens, tokenize

NO_VALUE = "\\@novalue"


class Parameter(Struct):
    kind: str
    """m: mandatory; o: optional, between `marks`; t: whether the mark follows; u: up to `marks`;
    l: just `marks`, no argument; b: the body of the environment `marks[0]`; g: optional, in braces;
    e: optional, after the mark; D: a dimension, no argument."""
    marks: Tokens = []
    default: Tokens = []


class Macro(Struct):
    body: Tokens
    parameters: list[Parameter] = []
    protected: bool = False
    r"""Stays as it is inside `\edef`."""
    draws: bool = False
    """Builds a symbol out of boxes. In a formula its name says more than its body."""
    internals: Tokens = []
    """The commands with `@` that it uses. Its body is no use without them."""


MANDATORY = Parameter("m")
_SHORTHAND = {
    "m": MANDATORY,
    "o": Parameter("o", ["[", "]"]),
    "p": Parameter("o", ["(", ")"]),
    "a": Parameter("o", ["<", ">"]),
    "s": Parameter("t", ["*"]),
    "g": Parameter("g"),
    "D": Parameter("D"),
}


def parse_table(text: str) -> dict[str, str]:
    r"""Reads lines of the form `name name ... : signature body` into `{"\name": "signature body"}`.

    A signature has a letter per argument (`m`, `o` for brackets, `p` for parentheses, `a` for angles, `s` for
    a star, `g` for optional braces, `D` for a dimension) or is `-`. An indented line continues the last.
    """
    table = {}
    for line in text.replace("\n    ", " ").strip().split("\n"):
        names, _, rule = line.partition(" : ")
        for name in names.split():
            table["\\" + name] = rule
    return table


@lru_cache(maxsize=512)
def compile_rule(rule: str, *, frozen: bool = False) -> Macro:
    """`frozen` keeps the paper's own definitions out of the body."""
    signature, _, body = rule.partition(" ")
    tokens = [token + FROZEN if frozen and token[0] == "\\" else token for token in tokenize(body)]
    return Macro(tokens, [_SHORTHAND[letter] for letter in signature.strip("-")])


def substitute(body: Tokens, arguments: list[Tokens]) -> Tokens:
    result: Tokens = []
    for token in body:
        if token[0] != "#" or len(token) == 1:
            result.append(token)
        elif token[1] == "#":
            result.append(token[token.count("#") // 2 :])
        elif int(token[1]) <= len(arguments):
            result += arguments[int(token[1]) - 1]
    return result
