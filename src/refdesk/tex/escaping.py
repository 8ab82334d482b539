"""Unicode characters as LaTeX that compiles without packages, spelled as dblp spells them."""

import re
import unicodedata
from functools import lru_cache

from .commands import MATH_SYMBOLS, T1_SYMBOLS, TEXT_SYMBOLS
from .symbols import ACCENTS, CHARACTERS, LETTERS, command_of, named_texts

UNICODE_ONLY = r"\ifdefined\Uchar"
"""Opens text that XeLaTeX and LuaLaTeX print, and that would stop pdfLaTeX."""
LOST_LETTER = "\ufffd"
"""What a source holds in place of a letter that it failed to decode."""

_COMMA_BELOW = "\u0326"
_LAST_USUAL_LETTER = "ž"
_ACCENT_NAMES = {mark: name for name, mark in ACCENTS.items()} | {_COMMA_BELOW: "c"}
# Where a character has several commands, these are dblp's, unless biber misreads dblp's.
_IN_TEXT = "& % # _ $ textbackslash textasciitilde textdegree texttimes"
_IN_FORMULAS = "vert lambda Lambda in pm cdot surd rightarrow"
_COMMON = {
    **{CHARACTERS[name]: rf"{{\{name}}}" for name in (*LETTERS, *_IN_TEXT.split())},
    **{CHARACTERS[name]: rf"{{\(\{name}\)}}" for name in _IN_FORMULAS.split()},
    **named_texts(r"{ \{ } \} ^ {\textasciicircum} İ {\.I} µ {\(\mathrm{\mu}\)}"),
    # Dashes and quotes, as one types them in TeX.
    **named_texts("‐ - ‑ - − - ‒ - – -- — --- ― --- ’ ' ʼ ' ´ ' ‘ ` ʻ ` “ `` ” ''"),
    # Characters that TeX prints with the one that they look like.
    **named_texts(r"ϵ {\(\epsilon\)} ∊ {\(\in\)} ∆ {\(\Delta\)} ✱ *"),
    **named_texts(r"< {\(<\)} > {\(>\)}"),
    LOST_LETTER: "?",
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
}
_MISREAD_BY_BIBER = named_texts(
    r"textdollar {\$} textminus {\(-\)} textless {\(<\)} textgreater {\(>\)} textbar {\(|\)}"
)
"""biber makes these the bare characters, which TeX reads or prints as something else."""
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
    if name in _MISREAD_BY_BIBER:
        return _MISREAD_BY_BIBER[name]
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
    accents = [_ACCENT_NAMES[mark] for mark in marks if mark in _ACCENT_NAMES]
    composed = unicodedata.normalize("NFC", letter + "".join(ACCENTS[accent] for accent in accents))
    loses_dot = letter in "ij" and set(accents) - set("ckdb") and composed not in "ìíîï"
    is_usual = len(composed) == 1 and composed <= _LAST_USUAL_LETTER and not loses_dot
    latex = plain = rf"\{letter}" if loses_dot else letter
    for accent in accents:
        plain = rf"\{accent}{{{plain}}}"
        # biber turns accents into Unicode, of which pdfLaTeX knows only the usual letters. These it leaves.
        hidden = rf"\csname\detokenize{{{accent}}}\endcsname"  # with no space, where biber would part a name
        if accent == "k":
            latex = rf"\UseTextAccent{{T1}}{{{hidden}}}{{{latex}}}"
        elif is_usual:
            latex = rf"\{accent}{{{latex}}}"
        elif accent.isalpha():
            latex = f"{hidden}{{{latex}}}"
        else:
            latex = rf"\{accent}{{{latex}\relax}}"
    if r"\csname" in latex:
        # TeX skips the first branch. There biber finds a name's initial, and pandoc an accent it can read.
        latex = rf"\ifmmode{{{letter}}}{plain}\else{latex}\fi"
    if "k" in accents:  # see `text_symbol`
        return "{{" + latex + "}}"
    return "{" + latex + "}" if accents else latex


def _by_name(character: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, ""))
    if greek:
        name = greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    else:
        command = command_of(character)
        name = command[1:] if command.startswith("\\") else ""
    if name in TEXT_SYMBOLS or name in T1_SYMBOLS:
        return text_symbol(name)
    return rf"{{\(\{name}\)}}" if name in MATH_SYMBOLS else ""
