"""Loops, with which authors define whole alphabets of macros."""

import re

from .engine import Engine, assignment
from .macros import Macro
from .tokens import Tokens, split, tokenize, unbrace, untokenize

_MAX_RANGE = 200


def _values(tokens: Tokens) -> list[Tokens]:
    """The entries of a comma-separated list, with ranges such as `A,...,Z` filled in."""

    def fill(match: re.Match[str]) -> str:
        first, last = match.groups()
        if first.isdigit() and last.isdigit():
            return ",".join(map(str, range(int(first), int(last) + 1)[:_MAX_RANGE]))
        return ",".join(map(chr, range(ord(first[0]), ord(last[0]) + 1)))

    text = re.sub(r"\b(\d{1,6}|[A-Za-z]) *, *\.\.\. *, *(\d{1,6}|[A-Za-z])\b", fill, untokenize(tokens))
    return [unbrace(tokenize(untokenize(part).strip())) for part in split(tokenize(text), ",") if part]


def _repeat(tex: Engine, token: str, rounds: list[Tokens], body: Tokens) -> None:
    tex.charge(len(rounds) * len(body))
    tex.call(token, Macro([token for start in rounds for token in (*start, *body)]))


@assignment("foreach @for @tfor")
def _for(tex: Engine, token: str) -> None:
    tex.skip_spaces()
    variable = tex.token()
    if token == "\\foreach":
        tex.until(["i", "n"], limit=30)
        items = tex.argument()
    else:
        tex.until(["="], limit=3)
        items = tex.until(["\\do"], limit=2000) or []
    if len(items) == 1 and items[0] in tex.macros:
        items = tex.macros[items[0]].body
    if token == "\\@tfor":
        values = []
        with tex.reading(items):
            while tex.skip_spaces() not in ("", "}"):
                values.append(tex.argument())
    else:
        values = _values(items)
    _repeat(tex, token, [["\\def", variable, "{", *value, "}"] for value in values], tex.argument())


@assignment("forcsvlist docsvlist")
def _for_each_in_list(tex: Engine, token: str) -> None:
    action = tex.argument() if token == "\\forcsvlist" else ["\\do"]
    values = _values(tex.argument())
    tex.charge(len(values) * len(action))
    _repeat(tex, token, [[*action, "{", *value, "}"] for value in values], [])


@assignment("loop")
def _loop(tex: Engine, _: str) -> None:
    if body := tex.until(["\\repeat"], limit=2000):
        tex.define("\\@loop", Macro([*body, "\\expandafter", "\\@loop", "\\fi"]))
        tex.stack.append("\\@loop")
