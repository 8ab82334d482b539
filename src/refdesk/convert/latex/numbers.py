"""A number with the value that siunitx prints. How its digits are grouped or marked does not matter."""

import re
from collections.abc import Mapping
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal, localcontext

from msgspec import Struct

from ...tex.symbols import named_texts

Settings = Mapping[str, str]

SIGNS = named_texts(r"\pm ± \mp ∓ \le ≤ \leq ≤ \ge ≥ \geq ≥ \ll ≪ \gg ≫ \approx ≈ \sim ∼ \times ×")
_DECIMAL = r"(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})"
_NUMBER = (
    rf"(?P<prefix>(?:[<>]=?|[≤≥≪≫≈∼])?[-+±∓]?)(?P<value>{_DECIMAL})?"
    rf"(?:±(?P<error>{_DECIMAL})|\((?P<last_digits>{_DECIMAL})\))?"
    r"(?:[eEdD](?P<exponent>[-+]?\d{1,3}))?"
)
_DIGITS = 3000  # Enough for any number that the pattern takes.


class Number(Struct):
    prefix: str
    """A comparator and a sign."""
    value: Decimal | None
    """None for a bare power of ten."""
    exponent: int = 0
    error: Decimal | None = None
    is_compact: bool = False
    """The uncertainty is written as in 1.23(4)."""


def is_set(settings: Settings, key: str) -> bool:
    return settings.get(key) in ("", "true")


def parse_number(text: str, settings: Settings) -> Number | None:
    text = text.replace(" ", "").replace("+-", "±")
    if "," in settings.get("input-ignore", ""):
        text = text.replace(",", "")
    elif "," in settings.get("input-decimal-markers", ","):
        text = text.replace(",", ".")
    found = re.fullmatch(_NUMBER, text)
    if not found or settings.get("parse-numbers") == "false":
        return None
    number = Number(found["prefix"], None, int(found["exponent"] or 0))
    error = found["error"] or found["last_digits"]
    if not found["value"]:
        return number if found["exponent"] and not error else None
    number.value = Decimal(found["value"])
    if error:
        number.is_compact = bool(found["last_digits"])
        counts_last_digits = number.is_compact and "." not in error
        number.error = Decimal(f"{error}e{_last_place(number.value)}" if counts_last_digits else error)
    return number


def formatted(number: Number, settings: Settings) -> tuple[str, int]:
    """The digits, and the exponent."""
    if number.value is None:
        return number.prefix, number.exponent
    with localcontext(prec=_DIGITS):
        value, error, exponent = _scaled(number.value, number, settings)
        rounded, error = _rounded(value, error, settings)
        if _exponent(rounded, exponent, settings) != exponent:  # Such as 9.99 to 10.0.
            value, error, exponent = _scaled(rounded, Number("", rounded, exponent, error), settings)
            rounded, error = _rounded(value, error, settings)
        prefix, digits = number.prefix, f"{rounded:f}"
        minimum = settings.get("round-minimum", "")
        if value and re.fullmatch(_DECIMAL, minimum) and rounded != value and rounded < Decimal(minimum):
            prefix, digits = ">-" if "-" in prefix else "<", minimum
        elif not rounded and value:
            prefix = prefix.removesuffix("-")
        if is_set(settings, "drop-exponent"):
            exponent = 0
        if error is not None and not is_set(settings, "drop-uncertainty"):
            if number.is_compact and settings.get("uncertainty-mode") != "separate":
                return prefix + _compact(rounded, error), exponent
            text = f"{prefix}{digits} ± {error:f}"
            return f"({text})" if exponent else text, exponent
    return prefix + digits, exponent


def _last_place(value: Decimal) -> int:
    """-2 for 1.50."""
    return int(value.as_tuple().exponent)


def _integer(settings: Settings, key: str, default: int) -> int:
    value = settings.get(key, "")
    return int(value) if re.fullmatch(r"-?\d\d?", value) else default


def _exponent(value: Decimal, given: int, settings: Settings) -> int:
    mode = settings.get("exponent-mode")
    if mode == "fixed":
        return _integer(settings, "fixed-exponent", 0)
    if not value or mode not in ("scientific", "engineering"):
        return given
    exponent = value.adjusted() + given
    return exponent - exponent % 3 if mode == "engineering" else exponent


def _scaled(value: Decimal, number: Number, settings: Settings) -> tuple[Decimal, Decimal | None, int]:
    """The value and its uncertainty, before the exponent that is shown."""
    exponent = _exponent(value, number.exponent, settings)
    shift = number.exponent - exponent
    return value.scaleb(shift), None if number.error is None else number.error.scaleb(shift), exponent


def _rounded(value: Decimal, error: Decimal | None, settings: Settings) -> tuple[Decimal, Decimal | None]:
    mode, precision = settings.get("round-mode"), _integer(settings, "round-precision", 2)
    half = ROUND_HALF_EVEN if settings.get("round-half") == "even" else ROUND_HALF_UP

    def to_place(number: Decimal, place: int) -> Decimal:
        if place < _last_place(number) and settings.get("round-pad") == "false":
            return number
        return number.quantize(Decimal(1).scaleb(place), half)

    def to_figures(number: Decimal) -> Decimal:
        carried = to_place(number, number.adjusted() + 1 - precision)
        return to_place(number, carried.adjusted() + 1 - precision)

    if error and mode == "uncertainty":
        error = to_figures(error)
        return to_place(value, _last_place(error)), error
    if error is None and mode == "places":
        return to_place(value, -precision), None
    if error is None and mode == "figures" and value:
        return to_figures(value), None
    return value, error


def _compact(value: Decimal, error: Decimal) -> str:
    places = max(-_last_place(value), -_last_place(error), 0)
    return f"{value:.{places}f}({error.scaleb(places):f})"
