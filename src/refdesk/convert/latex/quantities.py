"""The commands and table columns of siunitx and numprint."""

import re
from itertools import takewhile

from .engine import Engine, assignment, command
from .macros import Macro
from .numbers import SIGNS, Settings, formatted, is_set, parse_number
from .tokens import Tokens, control_words, pairs, split
from .units import take_unit

_NUMBERS = "num numlist numrange numproduct complexnum @tablenum"
_QUANTITIES = "SI qty SIlist qtylist SIrange qtyrange qtyproduct complexqty"
WITH_UNIT = control_words(_QUANTITIES)
COMMANDS = control_words(f"{_NUMBERS} {_QUANTITIES} ang si unit")
_SETTINGS = "\\@sisetup"
_MODES = {
    "scientific-notation": ("exponent-mode", "scientific"),
    "separate-uncertainty": ("uncertainty-mode", "separate"),
    "omit-exponent": ("drop-exponent", "true"),
}
"""Older keys, with the newer key and the value that `true` stands for."""


@assignment("sisetup")
def _sisetup(tex: Engine, _: str) -> None:
    earlier = tex.macros.get(_SETTINGS, Macro([])).body
    tex.charge(len(earlier))
    tex.define(_SETTINGS, Macro([*earlier, ",", *tex.argument()]))


def _settings(tex: Engine, own: Tokens | None) -> dict[str, str]:
    options = [*tex.macros.get(_SETTINGS, Macro([])).body, ",", *(own or [])]
    tex.charge(sum(map(len, options)))
    settings = {}
    for key, tokens in pairs(options):
        value = tex.string(tokens)
        if key in _MODES:
            newer, if_true = _MODES[key]
            settings[newer] = if_true if value in ("", "true") else value
        else:
            settings[key] = value
    return settings


def _in_a_table(settings: dict[str, str]) -> dict[str, str]:
    if is_set(settings, "table-omit-exponent"):
        settings |= {"exponent-mode": "fixed", "drop-exponent": "true"}
    if is_set(settings, "table-auto-round"):
        places = re.search(r"\.(\d+)", settings.get("table-format", "3.2"))
        settings |= {"round-mode": "places", "round-precision": places[1] if places else "0"}
    return settings


def _number(tex: Engine, tokens: Tokens, settings: Settings) -> str:
    is_unparsed = settings.get("parse-numbers") == "false"
    if "^" in tokens or "_" in tokens or (is_unparsed and any(token[0] == "\\" for token in tokens)):
        return tex.render(["\\ensuremath", "{", *tokens, "}"])
    text = tex.render_plain([SIGNS.get(token, token) for token in tokens])
    number = parse_number(text, settings)
    if not number:
        return text
    digits, exponent = formatted(number, settings)
    if not exponent:
        return digits + ("1" if number.value is None else "")
    factor = digits.replace("±", "\\pm") + ("" if number.value is None else "\\times ")
    return tex.pieces.formula(f"{factor}{settings.get('exponent-base', '10')}^{{{exponent}}}")


@command("ang")
def _angle(tex: Engine, _: str) -> None:
    settings = _settings(tex, tex.optional())
    for part, sign in zip(split(tex.expanded(tex.argument()), ";"), "°′″", strict=False):
        number = _number(tex, part, settings)
        tex.text.append(number + sign if number.strip("+-") else number)


@command("si unit")
def _unit(tex: Engine, _: str) -> None:
    tex.text.append(take_unit(tex, _settings(tex, tex.optional())))


@command(f"{_NUMBERS} {_QUANTITIES}")
def _quantity(tex: Engine, token: str) -> None:
    settings, first = _settings(tex, tex.optional()), tex.argument()
    if token == "\\@tablenum":
        settings = _in_a_table(settings)
    if token.endswith("range"):
        parts, joint = [first, tex.argument()], " to "
    elif token.endswith("product"):
        parts, joint = split(tex.expanded(first), "x"), " × "
    elif token.endswith("list"):
        parts, joint = split(tex.expanded(first), ";"), ", "
    else:
        parts, joint = [first], ""
    numbers = [_number(tex, part, settings) for part in parts]
    currency = unit = ""
    if token in WITH_UNIT:
        currency, unit = tex.render_plain(tex.optional() or []), take_unit(tex, settings)
    if unit not in "°′″%":
        unit = " " + unit
    if token == "\\qtyproduct":
        joint = unit + joint
    tex.charge(len(joint) * len(numbers))
    tex.text.append((currency + joint.join(numbers) + unit).strip())


def with_number_marked(tex: Engine, cell: Tokens, options: Tokens) -> Tokens:
    """siunitx sets a cell's first number, and leaves alone what stands in braces or in a formula."""
    depth = 0
    for start, token in enumerate(takewhile("$".__ne__, cell)):
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        if depth or not _spelling(tex, token).strip():
            continue
        run = list(takewhile(bool, (_spelling(tex, token) for token in cell[start:])))
        text = "".join(run)
        tex.charge(len(cell) + len(text))
        number = text.rstrip("* ")
        if re.search(r"\d", number):
            stars = [text[len(number) :].strip() or "\\relax"]
            marked = ["\\@tablenum", "[", *options, "]", "{", number, "}", *stars]
            return [*cell[:start], *marked, *cell[start + len(run) :]]
    return cell


def _spelling(tex: Engine, token: str) -> str:
    """Empty unless the token can be part of a number in a cell."""
    macro = tex.macros.get(token)
    text = "".join(macro.body) if macro and not macro.parameters else token
    return SIGNS.get(token) or ("" if text.strip("0123456789.,+-()<>=eEdD* ") else text)
