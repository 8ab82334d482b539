"""Numbers and units of siunitx."""

import re

from ...tex.symbols import named_texts
from .engine import Engine, command
from .tokens import Tokens

_PREFIXES = named_texts("""
femto f pico p nano n micro µ milli m centi c deci d hecto h kilo k mega M giga G tera T peta P kibi Ki
mebi Mi gibi Gi per /
""")
_NAMES = """
meter m metre m second s gram g kilogram kg ampere A kelvin K mole mol candela cd hertz Hz
newton N pascal Pa joule J watt W coulomb C volt V farad F ohm Ω siemens S weber Wb tesla T henry H
celsius °C degreeCelsius °C radian rad steradian sr minute min hour h day d degree ° arcminute ′ arcsecond ″
liter L litre L electronvolt eV angstrom Å bar bar barn b decibel dB percent % byte B bit bit gauss G
dalton Da tonne t squared ² cubed ³ um µm us µs
"""
_ABBREVIATIONS = (
    "nm mm cm km ms ns ps fs kg Hz kHz MHz GHz THz eV meV keV MeV GeV TeV mV kV mA mW dB m s K V W"
)
_UNITS = _PREFIXES | named_texts(_NAMES) | {name: name for name in _ABBREVIATIONS.split()}
_POWERS = {"\\square": "²", "\\cubic": "³"}


def _unit(tex: Engine) -> str:
    tokens: Tokens = []
    power = ""
    after_unit = False
    for token in tex.argument():
        if token in _POWERS:
            power = _POWERS[token]
        elif token[0] == "\\" and token[1:] in _UNITS:
            symbol = _UNITS[token[1:]]
            if after_unit and symbol not in "/²³":
                symbol = " " + symbol
            after_unit = token[1:] not in _PREFIXES
            if after_unit:
                symbol, power = symbol + power, ""
            tokens.append(symbol)
        else:
            tokens.append(token)
    if "^" in tokens or "_" in tokens:
        tokens = ["\\ensuremath", "{", "\\mathrm", "{", *tokens, "}", "}"]
    return tex.render_plain(tokens)


def _number(tex: Engine) -> str:
    number = tex.render_plain(tex.argument()).replace("+-", " ± ")
    match = re.fullmatch(r"(.*?)[eE]\+?(-?\d+)", number)
    if match:
        return tex.pieces.formula((match[1] + "\\times " if match[1] else "") + f"10^{{{match[2]}}}")
    return number.replace(";", ", ")


@command("num numlist numrange SI qty SIlist qtylist SIrange qtyrange si unit ang")
def _quantity(tex: Engine, token: str) -> None:
    tex.optional()
    name = token[1:]
    numbers = [] if name in ("si", "unit") else [_number(tex)]
    if "range" in name:
        numbers.append(_number(tex))
    tex.optional()
    unit = "°" if name == "ang" else ""
    if name != "ang" and not name.startswith("num"):
        unit = _unit(tex)
    gap = "" if unit in "°%" else " "
    tex.text.append((" to ".join(numbers) + gap + unit).strip())


@command("DeclareSIUnit")
def _declare_unit(tex: Engine, _: str) -> None:
    tex.optional()
    name = tex.argument()
    tex.push(["\\def", *name, "{", "\\si", "{", *tex.argument(), "}", "}"])
