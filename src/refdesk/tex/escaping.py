"""Unicode characters as LaTeX that compiles without packages, spelled as dblp spells them."""

import re
import unicodedata
from functools import lru_cache

from .commands import MATH_SYMBOLS, T1_SYMBOLS, TEXT_SYMBOLS

UNICODE_ONLY = r"\ifdefined\Uchar"
"""Opens text that XeLaTeX and LuaLaTeX print, and that would stop pdfLaTeX."""

_ACCENTS = dict(
    zip(
        "\u0301\u0300\u0308\u0302\u0303\u0304\u0307\u030c\u030b\u030a\u0306\u0327\u0326\u0328\u0323\u0331",
        "'`\"^~=.vHrucckdb",
        strict=True,
    )
)
_COMMON = {
    **{mark: rf"{{\{mark}}}" for mark in "&%#_"},
    **{
        letter: rf"{{\{name}}}"
        for letter, name in zip("øØłŁßæÆœŒåÅı", "o O l L ss ae AE oe OE aa AA i".split(), strict=True)  # noqa: SIM905
    },
    **dict.fromkeys("‐‑−‒", "-"),
    **dict.fromkeys("’ʼ´", "'"),
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    "$": r"{\textdollar}",
    "\\": r"{\textbackslash}",
    "{": r"\{",
    "}": r"\}",
    "^": r"{\^{}}",
    "~": r"{\textasciitilde}",
    "<": r"{\textless}",
    ">": r"{\textgreater}",
    "|": r"{\(\vert\)}",
    "İ": r"{\.I}",
    "‘": "`",
    "ʻ": "`",
    "“": "``",
    "”": "''",
    "–": "--",
    "—": "---",
    "―": "---",
    "°": r"{\textdegree}",
    "×": r"{\texttimes}",
    "µ": r"{\(\mathrm{\mu}\)}",
    "ε": r"{\(\epsilon\)}",
    "ϵ": r"{\(\epsilon\)}",
    "∊": r"{\(\in\)}",
    "λ": r"{\(\lambda\)}",
    "Λ": r"{\(\Lambda\)}",
    "∆": r"{\(\Delta\)}",
    "±": r"{\(\pm\)}",
    "·": r"{\(\cdot\)}",
    "√": r"{\(\surd\)}",
    "→": r"{\(\rightarrow\)}",
    "✱": "*",
}
_SPECIAL = re.compile(r"[&%#_$\\{}^~<>|]|[A-Za-z][\u0300-\u036f]+|[^ -~]")
_UNSPELLED = r"[^ -~](?:[^!-~]*[^ -~])?"


def escape(text: str) -> str:
    """Every character prints as itself. Braces come out as `\\{` and `\\}`, which `paired` must then see."""
    escaped = _SPECIAL.sub(lambda match: _spelled(match[0]), unicodedata.normalize("NFC", text))
    return escaped if escaped.isascii() else re.sub(_UNSPELLED, _for_unicode_engines, escaped)


def paired(latex: str) -> str:
    """BibTeX counts escaped braces too, so a lone one would close the field."""
    depth = 0
    for brace in re.findall(r"\\([{}])", latex):
        depth += 1 if brace == "{" else -1
        if depth < 0:
            break
    if depth == 0:
        return latex
    sizeless = re.sub(r"\\(left|right)\\[{}]", r"\\\1.", latex)
    return sizeless.replace(r"\{", r"{\ensuremath{\lbrace}}").replace(r"\}", r"{\ensuremath{\rbrace}}")


def text_symbol(name: str) -> str:
    """The outer braces around the encoding's name keep a style from changing its case."""
    return rf"{{{{\UseTextSymbol{{T1}}{{\{name}}}}}}}" if name in T1_SYMBOLS else rf"{{\{name}}}"


def _for_unicode_engines(match: re.Match[str]) -> str:
    return rf"{{{{{UNICODE_ONLY}{{{match[0]}}}\else?\fi}}}}"


@lru_cache(maxsize=4096)
def _spelled(character: str) -> str:
    """The character itself, if LaTeX has no spelling for it."""
    if character in _COMMON:
        return _COMMON[character]
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and marks:
        return _accented(base, marks)
    if character.isspace():
        return " "
    if unicodedata.category(base) in ("Cc", "Cf", "Cs") or "\ufe00" <= base <= "\ufe0f":
        return ""
    kind = unicodedata.decomposition(character).partition(" ")[0]
    similar = unicodedata.normalize("NFKC", character)
    if kind in ("<super>", "<sub>") and re.fullmatch(r"[A-Za-z0-9+−=()]", similar):
        return rf"{{\({{{'^' if kind == '<super>' else '_'}{similar.replace('−', '-')}}}\)}}"
    return _by_name(character) or (escape(similar) if similar != character else character)


def _accented(letter: str, marks: list[str]) -> str:
    """Vietnamese hooks and horns, which no default font has, are left off."""
    if not letter.isalpha():  # a struck-out sign, such as ≠
        return rf"{{\(\not {letter}\)}}"
    accents = [_ACCENTS[mark] for mark in marks if mark in _ACCENTS]
    latex = rf"\{letter}" if letter in "ij" and set(accents) - set("ckdb") else letter
    for accent in accents:
        latex = rf"\UseTextAccent{{T1}}{{\k}}{{{latex}}}" if accent == "k" else rf"\{accent}{{{latex}}}"
    braces = bool(accents) + ("k" in accents)  # see `text_symbol`
    return "{" * braces + latex + "}" * braces


def _by_name(character: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, ""))
    if greek:
        name = greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    else:
        from pylatexenc.latexencode import get_builtin_uni2latex_dict

        spelling = get_builtin_uni2latex_dict().get(ord(character), "")
        command = re.fullmatch(r"(?:\\ensuremath\{)?\\([A-Za-z]+)\}?", spelling)
        name = command[1] if command else ""
    if name in TEXT_SYMBOLS or name in T1_SYMBOLS:
        return text_symbol(name)
    return rf"{{\(\{name}\)}}" if name in MATH_SYMBOLS else ""
