"""Units of siunitx."""

import re

from msgspec import Struct

from ...tex.symbols import character_of, named_texts
from .engine import Engine, command
from .macros import Macro
from .numbers import Settings, is_set
from .tokens import Tokens

_PREFIXES = named_texts("""
yocto y zepto z atto a femto f pico p nano n micro µ milli m centi c deci d deca da deka da hecto h kilo k
mega M giga G tera T peta P exa E zetta Z yotta Y kibi Ki mebi Mi gibi Gi tebi Ti pebi Pi exbi Ei
""")
_UNITS = named_texts("""
meter m metre m second s gram g kilogram kg ampere A kelvin K mole mol candela cd hertz Hz
newton N pascal Pa joule J watt W coulomb C volt V farad F ohm Ω siemens S weber Wb tesla T henry H
celsius °C degreeCelsius °C radian rad steradian sr minute min hour h day d degree ° arcminute ′ arcsecond ″
liter L litre L electronvolt eV angstrom Å bar bar barn b decibel dB percent % byte B bit bit gauss G
parsec pc lightyear ly year yr erg erg jansky Jy astronomicalunit au hectare ha gray Gy sievert Sv
becquerel Bq lumen lm lux lx dalton Da tonne t neper Np katal kat
um µm us µs ug µg umol µmol uA µA uV µV uW µW uJ µJ uF µF uH µH ul µL uL µL mohm mΩ kohm kΩ Mohm MΩ l L
""")
_ABBREVIATIONS = """
nm pm mm cm km ms ns ps fs kg Hz kHz MHz GHz THz eV meV keV MeV GeV TeV mV kV mA mW dB m s H K L V W
"""
_UNITS |= {name: name for name in _ABBREVIATIONS.split()}
_POWERS_BEFORE = {"\\square": ["2"], "\\cubic": ["3"], "\\raiseto": []}
_POWERS_AFTER = {"\\squared": ["2"], "\\cubed": ["3"], "\\tothe": []}
"""Empty where an argument gives it."""
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DECLARED = "\\@unit"
_END_OF_UNIT = "\\@endunit"


class _Factor(Struct):
    symbol: Tokens = []
    power: Tokens = []
    divides: bool = False
    is_whole: bool = False
    """Another unit or prefix would start the next factor."""


@command("DeclareSIUnit")
def _declare_unit(tex: Engine, _: str) -> None:
    r"""Outside a unit, a name such as `\bar` keeps its meaning."""
    tex.optional()
    name, body = "".join(tex.argument()).strip(), tex.argument()
    tex.define(_DECLARED + name, Macro([*body, _END_OF_UNIT]))
    if "free-standing-units" in tex.paper.packages.get("siunitx", ""):
        tex.define(name, Macro(["\\si", "{", name or " ", "}"]))


def take_unit(tex: Engine, settings: Settings) -> str:
    with tex.reading(tex.argument()):
        factors = _factors(tex, is_sticky=is_set(settings, "sticky-per"))
    tokens: Tokens = []
    for factor in sorted(factors, key=lambda factor: factor.divides):
        if factor.symbol:
            joint = ["/"] if factor.divides else ["~"] if tokens else []
            tokens += *joint, *factor.symbol, *_raised(factor.power)
    if "^" in tokens or "_" in tokens:
        tokens = ["\\ensuremath", "{", "\\mathrm", "{", *tokens, "}", "}"]
    return tex.render_plain(tokens)


def _raised(power: Tokens) -> Tokens:
    if re.fullmatch(r"-?\d+", "".join(power)):
        return ["".join(power).translate(_RAISED)]
    return ["^", "{", *power, "}"] if power else []


def _factors(tex: Engine, *, is_sticky: bool) -> list[_Factor]:
    factors = [_Factor()]

    def open_factor() -> _Factor:
        if factors[-1].is_whole:
            factors.append(_Factor(divides=is_sticky and factors[-1].divides))
        return factors[-1]

    while tex.stack:
        token, last = tex.stack.pop(), factors[-1]
        name = token[1:] if token[0] == "\\" else ""
        if _DECLARED + token in tex.macros:
            open_factor()
            tex.call(token, tex.macros[_DECLARED + token])
        elif token == _END_OF_UNIT:
            last.is_whole = True
        elif token == "\\per":
            last.is_whole = bool(last.symbol)
            open_factor().divides = True
        elif token in _POWERS_BEFORE:
            open_factor().power = _POWERS_BEFORE[token] or tex.argument()
        elif token in _POWERS_AFTER:
            last.power = _POWERS_AFTER[token] or tex.argument()
        elif token == "\\of":
            last.symbol += "_", "{", *tex.argument(), "}"
        elif name in _PREFIXES:
            open_factor().symbol.append(_PREFIXES[name])
        elif name in _UNITS or _is_own_symbol(tex, name):
            open_factor().symbol.append(_UNITS.get(name, name))
            factors[-1].is_whole = True
        elif token in tex.macros:
            tex.call(token, tex.macros[token])
        elif not (token.isspace() and (last.is_whole or not last.symbol)):
            last.symbol.append(token)
            last.is_whole = False
    return factors


def _is_own_symbol(tex: Engine, name: str) -> bool:
    """Most units that we do not know are named by their symbol."""
    return name.isalpha() and not (tex.is_defined("\\" + name) or character_of(name))
