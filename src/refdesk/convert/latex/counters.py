"""Counters and registers, from which every number in the paper comes."""

from .engine import Engine, assignment, expandable
from .macros import Macro
from .paper import Anchor
from .stream import SLOW_STEP
from .tokens import tokenize

_LIMIT = 2**31  # TeX's own.
_MAX_ROMAN = 4999  # Beyond it the numeral is a long row of m.
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_NUMERALS = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


def spell(value: int, style: str) -> str:
    if style.lower() == "alph" and 0 < value <= len(_LETTERS):
        text = _LETTERS[value - 1]
    elif style.lower() == "roman" and 0 < value <= _MAX_ROMAN:
        text = ""
        for amount, numeral in _NUMERALS:
            count, value = divmod(value, amount)
            text += numeral * count
    else:
        return str(value)
    return text.upper() if style[0].isupper() else text


def set_format(tex: Engine, counter: str, form: str) -> None:
    tex.define("\\the" + counter, Macro(tokenize(form)), everywhere=True)


def new_counter(tex: Engine, counter: str, within: str = "", *, prefixed: bool = False) -> None:
    tex.counters.setdefault(counter, 0)
    if within:
        tex.paper.counters_within.setdefault(within, []).append(counter)
    prefix = f"\\the{within}." if prefixed and within and within != counter else ""
    set_format(tex, counter, f"{prefix}\\arabic{{{counter}}}")


def printed(tex: Engine, counter: str) -> str:
    if "\\the" + counter not in tex.macros:
        return str(tex.counters.get(counter, 0))
    tokens = tex.expanded(["\\the" + counter])
    text = "".join(tokens)
    return text.strip() if text.replace(".", "").isalnum() else tex.render_plain(tokens)


def step(tex: Engine, counter: str) -> None:
    tex.counters[counter] = tex.counters.get(counter, 0) + 1
    seen = {counter}
    waiting = [counter]
    while waiting:
        for inner in tex.paper.counters_within.get(waiting.pop(), ()):
            tex.charge(SLOW_STEP)
            if inner not in seen:
                seen.add(inner)
                waiting.append(inner)
                tex.counters[inner] = 0


def step_anchor(tex: Engine, counter: str, kind: str = "") -> str:
    """Counts one more, makes it what labels point to, and returns its number."""
    step(tex, counter)
    if "\\@currentlabel" in tex.macros:
        tex.define("\\@currentlabel", None)
    number = printed(tex, counter)
    prefix = tex.render_plain(["\\p@" + counter]) if "\\p@" + counter in tex.macros else ""
    tex.update(anchor=Anchor(kind or counter, prefix + number))
    return number


@assignment("newcounter")
def _newcounter(tex: Engine, _: str) -> None:
    new_counter(tex, tex.name(), tex.string(tex.optional() or []))


@assignment("newaliascnt")
def _alias(tex: Engine, _: str) -> None:
    alias, counter = tex.name(), tex.name()
    tex.registers["\\c@" + alias] = counter


@assignment("numberwithin counterwithin @addtoreset")
def _numberwithin(tex: Engine, token: str) -> None:
    only_resets = tex.take("*") or token == "\\@addtoreset"
    tex.optional()
    counter, within = tex.name(), tex.name()
    if only_resets:
        tex.paper.counters_within.setdefault(within, []).append(counter)
    else:
        new_counter(tex, counter, within, prefixed=True)


@assignment("counterwithout")
def _counterwithout(tex: Engine, _: str) -> None:
    tex.take("*")
    counter, inner = tex.name(), tex.paper.counters_within.get(tex.name(), [])
    inner[:] = (other for other in inner if other != counter)
    new_counter(tex, counter)


@assignment("setcounter addtocounter")
def _setcounter(tex: Engine, token: str) -> None:
    counter = tex.name()
    base = tex.counters.get(counter, 0) if token == "\\addtocounter" else 0
    tex.counters[counter] = min(base + tex.evaluate(tex.argument()), _LIMIT)


@assignment("stepcounter refstepcounter")
def _stepcounter(tex: Engine, token: str) -> None:
    (step if token == "\\stepcounter" else step_anchor)(tex, tex.name())


@expandable("arabic roman Roman alph Alph @arabic @roman @Roman @alph @Alph")
def _format(tex: Engine, token: str) -> None:
    value = tex.evaluate(tex.argument()) if "@" in token else tex.counters.get(tex.name(), 0)
    tex.stack.append(spell(value, token.lstrip("\\@")))


@expandable("the number romannumeral")
def _the(tex: Engine, token: str) -> None:
    following = tex.expand_next()
    is_number = tex.registers.get(following) or following.startswith(("\\value", "\\numexpr", "\\c@"))
    if not is_number and following.startswith("\\"):
        tex.token()  # A length, a token list or the date: nothing that we keep.
        return
    value = tex.number()
    if value > 0 or token != "\\romannumeral":
        tex.stack.append(spell(value, "roman" if token == "\\romannumeral" else "arabic"))


@assignment("newcount newdimen newskip newmuskip newlength newtoks newbox newsavebox newread newwrite")
def _new_register(tex: Engine, token: str) -> None:
    name = "".join(tex.argument()).strip()
    tex.define(name, None, everywhere=True)
    tex.registers[name] = name if token == "\\newcount" else ""


def assign(tex: Engine, register: str) -> None:
    """Takes the value that follows a register, if one does."""
    counter = tex.registers.get(register, register.removeprefix("\\c@"))
    if not tex.take("=") and tex.upcoming() not in set("0123456789.-+") and tex.peek() not in tex.registers:
        return
    if counter:
        tex.counters[counter] = tex.number()
    elif tex.upcoming() == "{":
        tex.argument()
    else:
        tex.dimension()


@assignment("advance multiply divide")
def _advance(tex: Engine, token: str) -> None:
    tex.expand_next()
    register = tex.token()
    counter = tex.registers.get(register, register[3:] if register.startswith("\\c@") else "")
    tex.take_pattern(" *by")
    if counter and token == "\\advance":
        tex.counters[counter] = min(tex.counters.get(counter, 0) + tex.number(), _LIMIT)
    else:
        tex.dimension()


@assignment(
    "catcode mathcode lccode uccode sfcode delcode count dimen skip toks textfont scriptfont skewchar "
    "scriptscriptfont hyphenchar chardef mathchardef countdef dimendef"
)
def _table_entry(tex: Engine, _: str) -> None:
    if tex.take("`") or tex.peek().startswith("\\"):
        tex.token()
    else:
        tex.number()
    tex.take("=")
    if tex.peek().startswith("\\"):
        tex.token()
    elif tex.upcoming() == "{":
        tex.argument()
    else:
        tex.number()
        tex.take_pattern("pt")
