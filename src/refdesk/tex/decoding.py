"""TeX as plain text."""

import re
import unicodedata

from ..text import printable

_ACCENT_MARKS = dict(
    zip(
        "'`\"^~=.cvHrukdb",
        "\u0301\u0300\u0308\u0302\u0303\u0304\u0307\u0327\u030c\u030b\u030a\u0306\u0328\u0323\u0331",
        strict=True,
    )
)
_TEX_LETTERS = dict(
    pair.split("=")
    for pair in "o=ø O=Ø l=ł L=Ł ss=ß ae=æ AE=Æ oe=œ OE=Œ aa=å AA=Å i=i j=j dh=ð DH=Ð dj=đ DJ=Đ th=þ TH=Þ "  # noqa: SIM905
    "ng=ŋ NG=Ŋ ell=ℓ infty=∞ times=× textendash=– textemdash=— textquotesingle='".split()
)
GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψω",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "  # noqa: SIM905
        "phi chi psi omega".split(),
        strict=True,
    )
)
_TEX_LETTERS |= {name: letter for letter, name in GREEK.items()}
_TEX_LETTERS |= {name.title(): letter.upper() for letter, name in GREEK.items()}

# What our own entries wrap around a rare character, so that they compile without packages.
_GUARDS = (
    r"\\providecommand\{\\[A-Za-z]+\}\{\\[A-Za-z]+\}|\\UseText(?:Symbol|Accent)\{T1\}"
    r"|\\ifdefined\\Uchar|\\else\?\\fi"
)
_TEX = (
    _GUARDS + r"|\\(?P<accent>['`\"^~=.]|[cvHrukdb](?![A-Za-z]))\}?\s*\{?\s*\\?(?P<letter>[A-Za-z])"
    r"|\\unicode\{(?P<code>\d{1,5})\}|\\(?P<command>[A-Za-z]+)(?P<gap> ?)|\\(?P<symbol>.)|[{}$~]"
)
_STYLING = r"(text|math)[a-z]*|emph|em|it|bf|rm|sc|tt|sf|sl|cal|bm|[mh]box|ensuremath|boldsymbol|url|relax"


def _untexed(match: re.Match[str]) -> str:
    if match["accent"]:
        return unicodedata.normalize("NFC", match["letter"] + _ACCENT_MARKS[match["accent"]])
    if match["code"]:
        return printable(chr(int(match["code"])))
    if command := match["command"]:
        if letter := _TEX_LETTERS.get(command.removeprefix("var")):
            return letter
        return "" if re.fullmatch(_STYLING, command) else command + match["gap"]
    if symbol := match["symbol"]:
        return symbol if symbol in "&%#_$" else " " * (symbol in " ,;\\")
    return " " * (match[0] == "~")


def untex(text: str) -> str:
    """Accents and letters decoded; braces, dollars and font commands dropped."""
    return re.sub(_TEX, _untexed, text) if any(mark in text for mark in "\\{$~") else text
