"""A number as siunitx prints it."""

import re
from collections.abc import Mapping
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal, localcontext

NUMBER = re.compile(
    r"(?P<prefix>[<>]?) *(?P<value>[-+]? *(?:\d{1,40}\.?\d{0,40}|\.\d{1,40}))? *"
    r"(?P<error>\([\d.]+\)|(?:\+-|±) *[\d.]+)? *(?:[eEdD](?P<exponent>[-+]?\d{1,3}))?(?<=[\d).])"
)
_DIGITS = 2000  # Enough for any number that the pattern takes.


def formatted(number: re.Match[str], settings: Mapping[str, str]) -> tuple[str, int]:
    """The digits, and the power of ten."""
    digits, exponent = (number["value"] or "").replace(" ", ""), int(number["exponent"] or 0)
    error = re.sub(r"(?:\+-|±) *", " ± ", number["error"] or "")
    if digits and not error:
        with localcontext(prec=_DIGITS):
            value = Decimal(digits)
            shown = _exponent(value, exponent, settings)
            value = _rounded(value.scaleb(exponent - shown), settings)
        digits, exponent = format(value, "+f" if digits[0] == "+" else "f"), shown
    if _is_set(settings, "drop-exponent") or _is_set(settings, "omit-exponent"):
        exponent = 0
    if exponent and "±" in error:
        return f"{number['prefix']}({digits}{error})", exponent
    return number["prefix"] + digits + error, exponent


def _is_set(settings: Mapping[str, str], key: str) -> bool:
    return settings.get(key) in ("", "true")


def _integer(settings: Mapping[str, str], key: str, default: int) -> int:
    value = settings.get(key, "")
    return int(value) if re.fullmatch(r"-?\d\d?", value) else default


def _exponent(value: Decimal, given: int, settings: Mapping[str, str]) -> int:
    mode = settings.get("exponent-mode") or settings.get("scientific-notation", "false")
    if mode == "fixed":
        return _integer(settings, "fixed-exponent", 0)
    if not value or mode not in ("", "true", "scientific", "engineering"):
        return given
    exponent = value.adjusted() + given
    return exponent - exponent % 3 if mode == "engineering" else exponent


def _rounded(value: Decimal, settings: Mapping[str, str]) -> Decimal:
    mode, places = settings.get("round-mode"), _integer(settings, "round-precision", 2)
    if mode not in ("places", "figures"):
        return value
    half = ROUND_HALF_EVEN if settings.get("round-half") == "even" else ROUND_HALF_UP
    if mode == "figures":
        carried = value.quantize(Decimal(1).scaleb(value.adjusted() + 1 - places), half)
        places -= carried.adjusted() + 1
    rounded = value.quantize(Decimal(1).scaleb(-places), half)
    if rounded == value and settings.get("round-pad") == "false":
        return value
    return rounded or abs(rounded)
