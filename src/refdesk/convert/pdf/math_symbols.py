"""Read the symbols of TeX's fonts for formulas, which may come as the letters or digits of their slots."""

import re
from collections.abc import Callable
from functools import lru_cache

from .model import Font

EXTENSION_FONT = re.compile(r"cmex|mathex|^(?:new|n)?[tp]xexs?\d*$|^mt2?exa?$|-m-ex-", re.IGNORECASE)
_SYMBOL_FONT = re.compile(r"cmb?sy|mathsymbols|^(?:new|n)?[tp]xb?sys?\d*$|^mt2?sy|-m-sy-", re.IGNORECASE)
_ITALIC_FONT = re.compile("cmmi|lmmathitalic", re.IGNORECASE)
_AMS_FONT = re.compile("msam", re.IGNORECASE)
# Left out: slots such as "(" and "[", which a font with a Unicode map gives for the real thing.
_TALL_SLOTS = {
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
_TALL = {slot: symbol for symbol, slots in _TALL_SLOTS.items() for slot in slots}
# Left out: the slots from "!" to "/", where some programs put whichever glyphs a paper uses.
_SYMBOLS = dict(zip("\x1c\x1d034567>]`bcdefghijkuvw", "≪≫′∋△▽\u0338↦⊤⊎⊢⌊⌋⌈⌉{}⟨⟩|‖⊓⊑⊒", strict=True))
_ITALICS = {"`": "ℓ", "?": "⋆"}
_AMS = {"6": "⩽", ">": "⩾", ".": "≲", "&": "≳", ",": "≜"}

# Asking for a font is slow, so what is plainly part of a word or a number is passed over.
# Each pattern ends on the character to ask about.
_OTHER_SLOTS = "".join(slot for slot in (*_TALL, *_SYMBOLS, *_ITALICS, *_AMS) if not slot.islower())
_SIGN_DIGIT_OR_CAPITAL = re.compile(
    rf"""[{re.escape(_OTHER_SLOTS)}] (?:
        (?<=[A-Z]) (?: (?<![A-Za-z].) (?![a-z]{{2}}|[A-Z]{{2}}) | (?<=[a-zNXYZ][XYZ]) )
        | (?<=[3-7]) (?<![0-9.].) (?![0-9.])        # a lone digit
        | (?<=0) (?<![0-9.]0) (?!\.[0-9])           # a prime after a letter,
        | (?<=0) (?<!\.0) (?<!\.[0-9]0) (?![0-9.])  # or after a whole number
        | (?<=\s[.,])                               # punctuation that follows no word
        | (?<![A-Z0-9.,])                           # any other sign
    )""",
    re.VERBOSE,
)
_SMALL_LETTER = re.compile(
    r"""[^a-z] (?:
        [bdfh-su-w] (?![a-z]{2}|[A-Z]{2}) (?<![A-Z].)     # the first of at most two letters,
        (?!(?<=\ i)[fnst]\ | (?<=\ o)[fnr]\ | (?<=\ [bw])[ey]\ )  # unless they are an English word
        | k | [bd] (?=[a-z][ce]\b|log)                    # a norm, floor or ceiling around more
        | [io] (?<=[A-Z].) (?![a-z])                      # a closing bracket after a capital
    )""",
    re.VERBOSE,
)
_OPENERS = "⌊⌈{⟨|‖′"
_CLOSER = re.compile("[cegijk0]")
_LONGEST_BRACKET = 60  # characters


def with_math_symbols(text: str, font_at: Callable[[int], Font], is_unmapped: Callable[[int], bool]) -> str:
    """A page's text, at the same length. A glyph is unmapped if its font does not say what it stands for."""
    symbols: dict[int, str] = {}
    patterns = _SIGN_DIGIT_OR_CAPITAL, _SMALL_LETTER
    places = [found.end() - 1 for pattern in patterns for found in pattern.finditer(text)]
    while places:
        index = places.pop()
        font = font_at(index)
        symbol = _slots_of(font.name).get(text[index])
        if symbol and index not in symbols and (font.tall or is_unmapped(index)):
            symbols[index] = symbol
            # A closing bracket touches a letter, so it is no candidate by itself.
            if symbol in _OPENERS and not font.tall:
                closers = _CLOSER.finditer(text, index + 1, index + _LONGEST_BRACKET)
                places += (found.start() for found in closers)
    if not symbols:
        return text
    characters = list(text)
    for index, symbol in symbols.items():
        characters[index] = symbol
    return "".join(characters)


@lru_cache(maxsize=1024)
def _slots_of(font_name: str) -> dict[str, str]:
    fonts = (EXTENSION_FONT, _TALL), (_SYMBOL_FONT, _SYMBOLS), (_ITALIC_FONT, _ITALICS), (_AMS_FONT, _AMS)
    return next((slots for font, slots in fonts if font.search(font_name)), {})
