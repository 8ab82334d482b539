"""Loops: TeX's, and those of the kernel, pgffor and etoolbox."""

import re
from decimal import Decimal

from .arithmetic import pgf_result
from .engine import Engine, assignment
from .macros import Macro
from .stream import A_PAGE, AN_OPTION
from .tokens import Tokens, pairs, split, tokenize, unbrace, untokenize

_BEFORE_EQUALS = 3  # Tokens: only a colon and spaces part the variable from its list.
_MAX_RANGE = 200  # Longer loops draw; they do not define macros.
_NUMBER = r"-?(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9})"


def _list_meant(tex: Engine, tokens: Tokens) -> Tokens:
    """A list may be given as the macro that holds it."""
    return tex.macros[tokens[0]].body if len(tokens) == 1 and tokens[0] in tex.macros else tokens


def _entries(tex: Engine, tokens: Tokens) -> list[Tokens]:
    """Of a comma-separated list."""
    parts = split(_list_meant(tex, tokens), ",")
    return [unbrace(tokenize(untokenize(part).strip())) for part in parts if part]


def _definition(name: str, value: Tokens) -> Tokens:
    return ["\\def", name, "{", *value, "}"]


def _repeat(tex: Engine, token: str, rounds: list[Tokens], body: Tokens) -> None:
    tex.charge(len(rounds) * len(body))
    tex.call(token, Macro([token for start in rounds for token in (*start, *body)]))


@assignment("@for @tfor")
def _for(tex: Engine, token: str) -> None:
    tex.skip_spaces()
    variable = tex.token()
    tex.until(["="], limit=_BEFORE_EQUALS)
    items = tex.until(["\\do"], limit=A_PAGE) or []
    if token == "\\@for":
        values = _entries(tex, items)
    else:
        values = []
        with tex.reading(_list_meant(tex, items)):
            while tex.skip_spaces() not in ("", "}"):
                values.append(tex.argument())
    _repeat(tex, token, [_definition(variable, value) for value in values], tex.argument())


@assignment("forcsvlist docsvlist")
def _for_each_in_list(tex: Engine, token: str) -> None:
    action = tex.argument() if token == "\\forcsvlist" else ["\\do"]
    values = _entries(tex, tex.argument())
    tex.charge(len(values) * len(action))
    _repeat(tex, token, [[*action, "{", *value, "}"] for value in values], [])


@assignment("loop")
def _loop(tex: Engine, _: str) -> None:
    body = tex.until(["\\repeat"], limit=A_PAGE)
    if body:
        tex.define("\\@loop", Macro([*body, "\\expandafter", "\\@loop", "\\fi"]))
        tex.stack.append("\\@loop")


@assignment("foreach")
def _foreach(tex: Engine, token: str) -> None:
    variables, options, items = _take_head(tex)
    settings = pairs(options)
    rounds = []
    for index, value in enumerate(_with_ranges(tex, _entries(tex, items))):
        tex.charge(len(variables) * len(value) + len(options))
        parts = split(value, "/") if len(variables) > 1 else [value]
        start = ["{"]
        for place, name in enumerate(variables):
            start += _definition(name, unbrace(parts[min(place, len(parts) - 1)]))
        for key, setting in settings:
            start += _derived(key, untokenize(setting), index)
        rounds.append(start)
    _repeat(tex, token, rounds, [*_take_body(tex), "}"])


def _take_head(tex: Engine) -> tuple[Tokens, Tokens, Tokens]:
    """The variables, the options and the list."""
    variables: Tokens = []
    options: Tokens = []
    for _ in range(AN_OPTION):
        following = tex.skip_spaces()
        if following == "[":
            options += ",", *(tex.optional() or [])
        elif following.startswith("\\"):
            variables.append(tex.token())
        elif not tex.take("/"):
            break
    tex.take_pattern("in")
    return variables, options, tex.argument()


def _take_body(tex: Engine) -> Tokens:
    """A group, a step of a drawing, or another loop."""
    heads: Tokens = []
    while tex.skip_spaces() == "\\foreach":
        tex.token()
        variables, options, items = _take_head(tex)
        heads += "\\foreach", *variables, "[", *options, "]", "in", "{", *items, "}"
    is_group = tex.upcoming() == "{"
    body = tex.argument() if is_group else [*(tex.until([";"], limit=A_PAGE) or []), ";"]
    return [*heads, "{", *body, "}"] if heads else body


def _derived(key: str, setting: str, index: int) -> Tokens:
    """Defines the variable that an option of the loop asks for."""
    count = re.match(r" *(\\\w+)(?: *from *(-?\d{1,9}))?", setting)
    if key == "count" and count:
        return _definition(count[1], [str(int(count[2] or 1) + index)])
    formula = re.match(r" *(\\\w+)(?: *as *(\\\w+))?(?: *using(.*))?", setting)
    if key == "evaluate" and formula:
        return ["\\pgfmathsetmacro", formula[2] or formula[1], "{", *tokenize(formula[3] or formula[1]), "}"]
    return []


def _with_ranges(tex: Engine, entries: list[Tokens]) -> list[Tokens]:
    """Fills in the dots of `1,...,5`, `0,0.5,...,2` and `A,...,Z`."""
    values: list[Tokens] = []
    remaining = iter(entries)
    for entry in remaining:
        if entry == ["..."] and values:
            last = next(remaining, [])
            steps = _steps([tex.string(value) for value in values[-2:]], _limit(tex, last))
            tex.charge(len(steps or []))
            values += [entry, last] if steps is None else ([step] for step in steps)
        else:
            values.append(entry)
    return values


def _limit(tex: Engine, tokens: Tokens) -> str:
    text = tex.string(tokens)
    return text if text.isalpha() else "".join(pgf_result(tex, tokens))


def _steps(before: list[str], last: str) -> list[str] | None:
    """What follows the one or two values before the dots. None if they are neither numbers nor letters."""
    texts = [*before, last]
    are_letters = all(re.fullmatch("[A-Za-z]", text) for text in texts)
    if not (are_letters or all(re.fullmatch(_NUMBER, text) for text in texts)):
        return None
    *earlier, start, end = (Decimal(ord(text) if are_letters else text) for text in texts)
    step = start - earlier[0] if earlier else Decimal(1).copy_sign(end - start)
    count = min(int((end - start) / step), _MAX_RANGE) if step else 0
    numbers = (start + step * index for index in range(1, count + 1))
    return [chr(int(number)) if are_letters else f"{number.normalize():f}" for number in numbers]
