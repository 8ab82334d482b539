"""Mend what typesetting does to characters: ligatures, loose accents and raised digits."""

import re
import unicodedata

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISE = str.maketrans("0123456789−–+.", RAISED_DIGITS + "⁻⁻⁺·")
_LOWER = str.maketrans(RAISED_DIGITS, "0123456789")
_NUMBER = re.compile(r"[\d−–+][\d−–+,.]*(?<=\d)")

# Where TeX's fonts keep ligatures. They come through as control codes if a font has no Unicode map.
_TEX_CODES = "\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f"
_TEX_LIGATURES = dict(zip(map(ord, _TEX_CODES), ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True))
_TEX_CODE = re.compile(f"[{_TEX_CODES}]")
_TEX_WORD = re.compile(f"[A-Za-z{_TEX_CODES}]+")
_ACCENTS = dict(
    zip("´¨ˆ˜ˇ˘˚˝¸`¯", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u030b\u0327\u0300\u0304", strict=True)
)
ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufb06\U0001d400-\U0001d7ff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_MEANING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\uffff]")
_LEADER = re.compile(r"(?: ?\.){6,} ?")
_ODD = re.compile("[^ -~‘’“”–—−×α-ω]")


def raised(text: str) -> str:
    """A number in superscript digits. Other text stays as it is, and so does the length."""
    return text.translate(_RAISE) if _NUMBER.fullmatch(text) else text


def lowered(text: str) -> str:
    return text.translate(_LOWER)


def is_unspaced(character: str) -> bool:
    """Whether it belongs to a script that is written without spaces."""
    return "\u3000" <= character <= "\u9fff" or "\uff00" <= character <= "\uffef"


def clean(text: str) -> str:
    if ". . . . . ." in text or "......" in text:
        text = _LEADER.sub(" … ", text).strip()
    if text.endswith(("\ufffe", "\xad", "\u2010")):
        text = text[:-1] + "-"
    if not _ODD.search(text):
        return text
    if _SURROGATE.search(text):
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    if _TEX_CODE.search(text):
        text = _TEX_WORD.sub(_with_ligatures, text)
    text = _PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    if "\x0f" in text:
        # A bullet in TeX's symbol font, and an epsilon in its italic one.
        text = re.sub("^\x0f ", "• ", text).replace("\x0f", "ϵ")
    return " ".join(_NO_MEANING.sub("", text.replace("\uf0b7", "•")).split())


def _with_ligatures(word: re.Match[str]) -> str:
    """Beside a single letter, the same codes are more likely a formula's Greek."""
    return word[0].translate(_TEX_LIGATURES) if sum(map(str.isalpha, word[0])) > 1 else word[0]


def accented(letter: str, accent: str) -> str:
    """The one character that joins the two, or nothing if there is none."""
    joined = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return joined if len(joined) == 1 else ""
