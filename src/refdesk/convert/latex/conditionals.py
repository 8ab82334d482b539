"""Conditionals: TeX's, and those of the kernel, ifthen, etoolbox and xparse."""

import operator
from collections.abc import Callable

from .definitions import meaning, take_csname
from .engine import Engine, assignment, expandable
from .macros import NO_VALUE, Macro
from .stream import SLOW_STEP
from .tokens import FROZEN, Tokens

_TRUE, _FALSE = Macro(["\\iftrue" + FROZEN]), Macro(["\\iffalse" + FROZEN])
_RELATIONS = {"<": operator.lt, ">": operator.gt}


def _compare(tex: Engine, read: Callable[[], float]) -> bool:
    left = read()
    tex.expand_next()
    relation = _RELATIONS.get(tex.token(), operator.eq)
    return bool(relation(left, read()))


def _identity(tex: Engine, token: str) -> object:
    macro = meaning(tex, token)
    if len(macro.body) == 1 and macro.body[0].endswith(FROZEN):
        name = macro.body[0].removesuffix(FROZEN)
        if name in ("\\empty", "\\@empty"):
            return [], []
        if name == "\\relax" or not (tex.is_builtin(name) or name in tex.registers):
            return None
    return ["".join(macro.body)] if macro.body else [], macro.parameters


def _character(tex: Engine) -> str:
    while tex.expand_once():
        pass
    if tex.peek() == "\\noexpand":
        tex.token()
    return tex.token()[0]


_TESTS: dict[str, Callable[[Engine], bool]] = {
    "\\ifx": lambda tex: _identity(tex, tex.token()) == _identity(tex, tex.token()),
    "\\if": lambda tex: _character(tex) == _character(tex),
    "\\ifcat": lambda tex: _character(tex).isalpha() == _character(tex).isalpha(),
    "\\ifnum": lambda tex: _compare(tex, tex.number),
    "\\ifdim": lambda tex: _compare(tex, tex.dimension),
    "\\ifodd": lambda tex: tex.number() % 2 == 1,
    "\\ifmmode": lambda tex: tex.in_maths,
    "\\ifdefined": lambda tex: tex.is_defined(tex.token()),
    "\\ifcsname": lambda tex: tex.is_defined(take_csname(tex)),
    "\\ifeof": lambda tex: bool(tex.token()),
    "\\ifvoid": lambda tex: bool(tex.token()),
    **dict.fromkeys(("\\iftrue", "\\ifpdf", "\\ifpdftex", "\\ifPDFTeX", "\\ifhmode"), lambda _: True),
    **dict.fromkeys(("\\iffalse", "\\ifvmode", "\\ifinner", "\\ifxetex", "\\ifluatex"), lambda _: False),
}


def is_foreign_conditional(tex: Engine, token: str, following: str) -> bool:
    r"""Whether this looks like a `\newif` of a class or package that we do not have."""
    return token.startswith("\\if") and token != "\\iff" and following != "{" and not tex.is_defined(token)


def skip_branch(tex: Engine, stops: tuple[str, ...] = ("\\else", "\\fi")) -> str:
    stack = tex.stack
    depth = 0
    for index in range(len(stack) - 1, -1, -1):
        token = stack[index]
        if token[0] != "\\":
            continue
        macro = tex.macros.get(token)
        if macro and len(macro.body) == 1 and macro.body[0].endswith(FROZEN):
            token = macro.body[0].removesuffix(FROZEN)
        if not depth and token in stops:
            del stack[index:]
            tex.open_conditionals -= token == "\\fi"
            return token
        if token == "\\fi":
            depth -= 1
        elif token.startswith("\\if") and stack[index + 1 : index + 2] != ["\\newif"]:
            depth += (
                token in _TESTS or token == "\\ifcase" or is_foreign_conditional(tex, token, stack[index - 1])
            )
    tex.charge(SLOW_STEP * len(stack))
    return "\\fi"


@expandable(" ".join(name[1:] for name in _TESTS) + " unless")
def _conditional(tex: Engine, token: str) -> None:
    negated = token == "\\unless"
    if negated:
        token = "".join(meaning(tex, tex.token()).body).removesuffix(FROZEN)
    holds = token in _TESTS and _TESTS[token](tex)
    tex.open_conditionals += 1
    if holds == negated:
        skip_branch(tex)


@expandable("ifcase")
def _ifcase(tex: Engine, _: str) -> None:
    case = tex.number()
    tex.open_conditionals += 1
    while case and skip_branch(tex, ("\\or", "\\else", "\\fi")) == "\\or":
        case -= 1


@expandable("else or fi")
def _end_of_branch(tex: Engine, token: str) -> None:
    if tex.open_conditionals <= 0:
        return
    if token == "\\fi":
        tex.open_conditionals -= 1
    else:
        skip_branch(tex, ("\\fi",))


@assignment("newif")
def _newif(tex: Engine, _: str) -> None:
    name = "".join(tex.argument())
    if name not in _TESTS:
        tex.define(name, _FALSE, everywhere=True)
        for value in ("true", "false"):
            tex.define(f"\\{name[3:]}{value}", Macro(["\\let", name, f"\\if{value}"]), everywhere=True)


@assignment("settoggle setbool setboolean")
def _set_flag(tex: Engine, token: str) -> None:
    name = ("\\iftoggle@" if "toggle" in token else "\\if") + tex.name()
    tex.define(name, _TRUE if tex.name().lower() == "true" else _FALSE, everywhere=True)


def _flag(tex: Engine, prefix: str = "\\if") -> bool:
    macro = tex.macros.get(prefix + tex.name())
    return macro is not None and macro.body == _TRUE.body


def _expression(tex: Engine) -> bool:
    """The test of ifthen, which has no precedence."""
    value = _operand(tex)
    while tex.skip_spaces().lower() in ("\\and", "\\or"):
        word = tex.token().lower()
        other = _operand(tex)
        value = value and other if word == "\\and" else value or other
    return value


def _operand(tex: Engine) -> bool:
    word = tex.skip_spaces().lower()
    if word not in ("\\not", "\\(", "\\equal", "\\boolean", "\\isundefined", "\\isempty", "\\isodd"):
        return _compare(tex, tex.number)
    tex.token()
    match word:
        case "\\not":
            return not _operand(tex)
        case "\\(":
            value = _expression(tex)
            tex.token()
            return value
        case "\\equal":
            return tex.name() == tex.name()
        case "\\boolean":
            return _flag(tex)
        case "\\isundefined":
            return not tex.is_defined(_spelling(tex))
        case "\\isodd":
            return tex.evaluate(tex.argument()) % 2 == 1
    return not _spelling(tex)


def _spelling(tex: Engine) -> str:
    return "".join(tex.argument()).strip()


def _within(tex: Engine, tokens: Tokens, test: Callable[[Engine], bool]) -> bool:
    with tex.reading(tokens):
        return test(tex)


def _file_exists(tex: Engine) -> bool:
    name = tex.name()
    return name.endswith(".sty") or bool(tex.sources.find(name, "", ".tex"))


_CHOICES: dict[str, Callable[[Engine], bool]] = {
    "\\ifthenelse": lambda tex: _within(tex, tex.argument(), _expression),
    "\\iftoggle": lambda tex: _flag(tex, "\\iftoggle@"),
    "\\nottoggle": lambda tex: not _flag(tex, "\\iftoggle@"),
    "\\ifbool": _flag,
    "\\notbool": lambda tex: not _flag(tex),
    "\\ifdef": lambda tex: tex.is_defined(_spelling(tex)),
    "\\ifundef": lambda tex: not tex.is_defined(_spelling(tex)),
    "\\ifcsdef": lambda tex: tex.is_defined("\\" + tex.name()),
    "\\notblank": lambda tex: bool(_spelling(tex)),
    "\\ifnumcomp": lambda tex: _within(tex, [*tex.argument(), *tex.argument(), *tex.argument()], _operand),
    "\\IfFileExists": _file_exists,
    "\\IfBooleanTF": lambda tex: _spelling(tex) == "\\BooleanTrue",
    "\\IfNoValueTF": lambda tex: _spelling(tex) == NO_VALUE,
    "\\IfValueTF": lambda tex: _spelling(tex) != NO_VALUE,
    "\\TextOrMath": lambda tex: not tex.in_maths,
    **dict.fromkeys(("\\@ifundefined", "\\ifcsundef"), lambda tex: not tex.is_defined("\\" + tex.name())),
    **dict.fromkeys(("\\ifblank", "\\ifstrempty", "\\IfBlankTF"), lambda tex: not _spelling(tex)),
    **dict.fromkeys(("\\ifdefempty", "\\ifdefvoid"), lambda tex: not tex.name()),
    **dict.fromkeys(
        ("\\ifstrequal", "\\ifdefstring", "\\IfStrEq", "\\IfEq", "\\ifnumequal"),
        lambda tex: tex.name() == tex.name(),
    ),
    **dict.fromkeys(("\\@ifpackageloaded", "\\@ifclassloaded"), lambda tex: tex.name() in tex.paper.packages),
}


@expandable(" ".join(name[1:] for name in _CHOICES))
def _choose(tex: Engine, token: str) -> None:
    holds = _CHOICES[token](tex)
    yes, no = tex.argument(), tex.argument()
    tex.push(yes if holds else no)


@assignment("@ifstar @ifnextchar kernel@ifnextchar")
def _look_ahead(tex: Engine, token: str) -> None:
    wanted = "*" if token == "\\@ifstar" else _spelling(tex).replace("\\bgroup", "{")
    yes, no = tex.argument(), tex.argument()
    holds = tex.take("*") if token == "\\@ifstar" else wanted in (tex.skip_spaces(), tex.upcoming())
    tex.push(yes if holds else no)
