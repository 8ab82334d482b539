r"""TeX as plain text.

Letters are decoded wherever they stand, and other symbols where they are wrapped as `escape` and dblp wrap
them: `{\(\pm\)}` is "±", but `$\pm$` is "pm". Some of dblp's titles hold TeX of the second kind, and an index
files them under these words, so decoding more would take a new index format.
"""

import re
import unicodedata

from ..text import printable
from .symbols import ACCENTS, CHARACTERS, GREEK, GREEK_CAPITALS, LETTERS, SCRIPTS, T1_LETTERS, character_of

_DECODED_ANYWHERE = {*LETTERS, *T1_LETTERS, *GREEK, *GREEK_CAPITALS}
_DECODED_ANYWHERE |= {"ell", "infty", "times", "textendash", "textemdash", "textquotesingle"}
_STRIKE = "\u0338"
_ACCENT = r"\\(['`\"^~=.]|[cvHrukdb](?![A-Za-z]))"
_TEX = "|".join(
    (
        # One character, as `escape` spells it.
        r"(?:\{\\\(|\{\\ensuremath\{(?=\\[lr]brace))\\(?P<formula>[A-Za-z]+)(?:\\\)|\})\}",
        r"(?:\\UseTextSymbol\{T1\}\{\\|\{\\(?=text))(?P<sign>[A-Za-z]+)\}",
        r"\{\\\(\{(?P<script>[_^])(?P<small>.)\}\\\)\}|\{\\\(\\not (?P<struck>.)\\\)\}",
        r"\{\\(?P<caret>\^)\{\}\}",
        # What our own entries wrap around a rare character, so that they compile without packages.
        r"\\providecommand\{\\[A-Za-z]+\}\{\\[A-Za-z]+\}|\\UseText(?:Symbol|Accent)\{T1\}",
        r"\\ifdefined\\Uchar|\\else\?\\fi",
        # A letter under one or two accents.
        rf"(?P<accents>(?:{_ACCENT}\}}?\s*\{{?\s*(?:\\UseTextAccent\{{T1\}}\{{)?){{1,2}})\\?(?P<letter>[A-Za-z])",
        r"\\unicode\{(?P<code>\d{1,5})\}|\\(?P<command>[A-Za-z]+)(?P<gap> ?)|\\(?P<escaped>[&%#_${}])",
        r"(?P<space>~|\\[ ,;\\])|\\.|[{}$]",
    )
)
_EITHER_MODE = (
    r"(?s)\\ifmmode(?![A-Za-z]).{0,80}?\\else(?![A-Za-z])\s*(.{0,80}?)\s*\\fi(?![A-Za-z])(?:\{\}| )?"
)
_STYLING = r"(text|math)[a-z]*|emph|em|it|bf|rm|sc|tt|sf|sl|cal|bm|[mh]box|ensuremath|boldsymbol|url|relax"


def untex(text: str) -> str:
    """Accents, letters and symbols decoded; braces, dollars and font commands dropped."""
    if not any(mark in text for mark in "\\{$~"):
        return text
    if r"\csname" in text:  # as `escape` hides an accent from biber
        text = re.sub(r"\\csname\\detokenize\{([a-zH])\}\\endcsname", r"\\\1", text)
    return re.sub(_TEX, _decoded, in_text_mode(text))


def in_text_mode(text: str) -> str:
    """Physics journals export an accent twice, for formulas and for text. This keeps the second."""
    return re.sub(_EITHER_MODE, r"{\1}", text) if r"\ifmmode" in text else text


def _decoded(match: re.Match[str]) -> str:
    if match["accents"]:
        marks = [ACCENTS[name] for name in reversed(re.findall(_ACCENT, match["accents"]))]
        return unicodedata.normalize("NFC", match["letter"] + "".join(marks))
    if match["command"]:
        return _word(match["command"], match["gap"])
    wrapped = match["formula"] or match["sign"]
    if wrapped:
        return character_of(wrapped) or _word(wrapped)
    if match["script"]:
        return match["small"].translate(SCRIPTS[match["script"]])
    if match["struck"]:
        return unicodedata.normalize("NFC", match["struck"] + _STRIKE)
    if match["code"]:
        return printable(chr(int(match["code"])))
    if match["space"]:
        return " "
    return match["escaped"] or match["caret"] or ""


def _word(command: str, gap: str = "") -> str:
    """A letter, nothing for a change of font, or else the command's name."""
    name = command.removeprefix("var")
    if name in _DECODED_ANYWHERE:
        return CHARACTERS[name]
    if name == "j":  # Without its dot it would not compare equal to the letter.
        return name
    return "" if re.fullmatch(_STYLING, command) else command + gap
