"""Read the big operators and delimiters of TeX's extension fonts, which come as their slots' letters."""

import re
from collections.abc import Callable

from .model import Font

EXTENSION_FONT = re.compile(r"cmex|mathex|^(?:new|n)?[tp]xexs?\d*$|^mt2?exa?$", re.IGNORECASE)
# Left out: slots such as "(" and "[", which a font with a Unicode map gives for the real thing.
_SLOTS = {
    "(": "\x00\x10\x12",
    ")": "\x01\x11\x13!",
    "[": '\x02\x14h"',
    "]": "\x03\x15i#",
    "⌊": "\x04\x16j$",
    "⌋": "\x05\x17k%",
    "⌈": "\x06\x18l&",
    "⌉": "\x07\x19m'",
    "{": "\x08\x1an",
    "}": "\t\x1bo",
    "⟨": "\x1cD",
    "⟩": "\x1dE",
    "⨆": "FG",
    "∮": "HI",
    "⨁": "LM",
    "⨂": "NO",
    "∑": "PX",
    "∏": "QY",
    "∫": "RZ",
    "⋃": "S",
    "⋂": "T",
    "⋀": "V^",
    "⋁": "W_",
    "√": "pqrs",
}
_SYMBOLS = {slot: symbol for symbol, slots in _SLOTS.items() for slot in slots}
# Asking for a font is slow, so letters that are part of a word are passed over.
_CANDIDATE = re.compile(
    f"[{re.escape(''.join(_SYMBOLS))}]"
    r"(?:(?<![A-Za-z])|(?<![A-Za-z].)(?![a-z]{2}|[A-Z]{2})|(?<=[A-Z][io])(?![a-z])|(?<=[a-zNXYZ][XYZ]))"
)


def with_tall_symbols(text: str, font_at: Callable[[int], Font]) -> str:
    """A page's text, at the same length."""
    return _CANDIDATE.sub(lambda slot: _SYMBOLS[slot[0]] if font_at(slot.start()).tall else slot[0], text)
