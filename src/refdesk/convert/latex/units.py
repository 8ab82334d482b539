"""Numbers and units of siunitx."""

from ...tex.symbols import character_of, named_texts
from .engine import Engine, assignment, command
from .macros import Macro
from .numbers import NUMBER, formatted
from .tokens import Tokens, pairs

_PREFIXES = named_texts("""
atto a femto f pico p nano n micro µ milli m centi c deci d hecto h kilo k mega M giga G tera T peta P kibi Ki
mebi Mi gibi Gi per /
""")
_NAMES = """
meter m metre m second s gram g kilogram kg ampere A kelvin K mole mol candela cd hertz Hz
newton N pascal Pa joule J watt W coulomb C volt V farad F ohm Ω siemens S weber Wb tesla T henry H
celsius °C degreeCelsius °C radian rad steradian sr minute min hour h day d degree ° arcminute ′ arcsecond ″
liter L litre L electronvolt eV angstrom Å bar bar barn b decibel dB percent % byte B bit bit gauss G
parsec pc lightyear ly year yr erg erg jansky Jy astronomicalunit au hectare ha gray Gy sievert Sv
becquerel Bq lumen lm lux lx dalton Da tonne t squared ² cubed ³ um µm us µs
"""
_ABBREVIATIONS = (
    "nm mm cm km ms ns ps fs kg Hz kHz MHz GHz THz eV meV keV MeV GeV TeV mV kV mA mW dB m s K V W"
)
_UNITS = _PREFIXES | named_texts(_NAMES) | {name: name for name in _ABBREVIATIONS.split()}
_SETTINGS = "\\@sisetup"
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
        elif token in ("\\tothe", "\\of"):
            tokens.append("^" if token == "\\tothe" else "_")
        elif (
            token[0] == "\\"
            and token[1:].isalpha()
            and not (tex.is_defined(token) or character_of(token[1:]))
        ):
            tokens.append(f" {token[1:]}" if after_unit else token[1:])  # Most are named by their symbol.
            after_unit = True
        else:
            tokens.append(token)
    if "^" in tokens or "_" in tokens:
        tokens = ["\\ensuremath", "{", "\\mathrm", "{", *tokens, "}", "}"]
    return tex.render_plain(tokens)


@assignment("sisetup")
def _sisetup(tex: Engine, _: str) -> None:
    earlier = tex.macros.get(_SETTINGS, Macro([])).body
    tex.charge(len(earlier))
    tex.define(_SETTINGS, Macro([*earlier, ",", *tex.argument()]))


def _settings(tex: Engine) -> dict[str, str]:
    """Those in force, and the command's own."""
    options = [*tex.macros.get(_SETTINGS, Macro([])).body, ",", *(tex.optional() or [])]
    tex.charge(len(options))
    return {key: tex.string(value) for key, value in pairs(options)}


def _parts(tex: Engine) -> list[str]:
    tokens = ["±" if token == "\\pm" else token for token in tex.argument()]
    return [part.strip() for part in tex.render_plain(tokens).split(";")]


def _number(tex: Engine, text: str, settings: dict[str, str]) -> str:
    number = NUMBER.fullmatch(text)
    if not number:
        return text.replace("+-", " ± ")
    digits, exponent = formatted(number, settings)
    if not exponent:
        return digits or "1"
    factor = digits and digits.replace("±", "\\pm") + "\\times "
    return tex.pieces.formula(f"{factor}10^{{{exponent}}}")


@command("ang")
def _angle(tex: Engine, _: str) -> None:
    settings = _settings(tex)
    parts = zip(_parts(tex), "°′″", strict=False)
    tex.text += (_number(tex, part, settings) + sign for part, sign in parts if part)


@command("num numlist numrange numproduct SI qty SIlist qtylist SIrange qtyrange qtyproduct si unit")
def _quantity(tex: Engine, token: str) -> None:
    settings, name = _settings(tex), token[1:]
    numbers = [] if name in ("si", "unit") else _parts(tex)
    if "range" in name:
        numbers += _parts(tex)
    text = (" to " if "range" in name else ", ").join(_number(tex, number, settings) for number in numbers)
    if not name.startswith("num"):
        currency = tex.render_plain(tex.optional() or [])
        unit = _unit(tex)
        text = currency + text + (unit if unit in "°′″%" else " " + unit)
    tex.text.append(text.strip())


@command("DeclareSIUnit")
def _declare_unit(tex: Engine, _: str) -> None:
    tex.optional()
    name = tex.argument()
    tex.push(["\\def", *name, "{", "\\si", "{", *tex.argument(), "}", "}"])
