"""Publishers deposit titles with HTML, JATS or MathML tags in them."""

import re
from itertools import pairwise

from ..text import one_line

_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*)?\s*"
_TAG = rf"</?[A-Za-z][\w:-]*{_ATTRIBUTES}/?>"
_TAG_NAMES = (
    r"i|b|em|strong|italic|bold|sub|sup|inf|sc|scp|tt|title|tex|tex-math|(?:inline-)?formula"
    r"|(?:mml|jats):[\w-]+"
)
_ESCAPED_TAG = rf"(?i)&(?:amp;)?lt;(/?(?:{_TAG_NAMES})(?:\s+[\w:-]+=[^<>]*?)?/?)&(?:amp;)?gt;"
"""Only names that are surely tags, since a title may well be about a "<canvas>"."""
_SYNONYMS = {"em": "i", "italic": "i", "inf": "sub", "monospace": "tt"}
_KEPT = r'(</?(?:i|sub|sup|tt)>|<math tex="[^"]*">|</math>)'
_MATHML = r"<(?:\w+:)?math\b[^<>]*>(?P<mathml>.*?)</(?:\w+:)?math>"
_TEX_ELEMENT = r"(?s)<(?:jats:)?tex(?:-math)?\b[^<>]*>(.*?)</(?:jats:)?tex(?:-math)?>"
_TEX_TWIN = r"\$\$[^$]+\$\$"
_WRAPPER = r"\s*</?(?:jats:)?alternatives>\s*|\s*<(?:jats:)?inline-graphic[^<>]*>"
_FORMULA = rf"(?s)(?:{_TEX_TWIN}\s*)?{_MATHML}(?:\s*{_TEX_TWIN}(?!\s*<(?:\w+:)?math))?"
"""Some publishers give each formula twice, in TeX and in MathML."""
_ELEMENT = r"(?s)(<(i|b|tt|sub|sup|math)\b[^<>]*>.*?</\2>)"
_CHEMICAL = r"(?!(?:A|An|As|At|By|In|Is|Of|On|Or|To)\s)(?:[A-Z][a-z]?)+(?![A-Za-z])"
"""What goes on after a script, as in H₂O, unlike the next word of the title."""


def plain(text: str) -> str:
    return one_line(_unescaped(re.sub(_TAG, "", _tidied(text))))


def inline_markup(text: str) -> str:
    """For `Record.title_markup`: escaped XML with only the tags that BibTeX can show, or "" without any."""
    from html import escape

    pieces = re.split(_KEPT, _tidied(text))
    if len(pieces) == 1:
        return ""
    pieces[::2] = (escape(_unescaped(re.sub(_TAG, "", piece)), quote=False) for piece in pieces[::2])
    return one_line("".join(pieces))


def with_tex(text: str) -> str:
    """As `plain`, but with formulas in TeX, as a bibliography has them."""
    return plain(re.sub(r'(?s)<math tex="([^"]*)">.*?</math>', r"$\1$", _tidied(text)))


def _unescaped(text: str) -> str:
    """Some deposits escape their entities twice."""
    from html import unescape

    return unescape(unescape(text))


def _tidied(text: str) -> str:
    """With one name for each tag, each formula once, and the right spaces around them."""
    if "<" not in text and "lt;" not in text:
        return text
    text = re.sub(_ESCAPED_TAG, lambda tag: f"<{_unescaped(tag[1])}>", text)
    text = re.sub(r"(?i)<br ?/?>|</(?:jats:)?p>", " ", text)
    text = re.sub(
        rf"(?i)<(/?)(?:jats:)?(i|sub|sup|tt|{'|'.join(_SYNONYMS)}){_ATTRIBUTES}>",
        lambda tag: f"<{tag[1]}{_SYNONYMS.get(tag[2].lower(), tag[2].lower())}>",
        text,
    )
    has_mathml = bool(re.search(_FORMULA, text))
    text = re.sub(_TEX_ELEMENT, lambda tex: _tex(tex[1], "$$" if has_mathml else "$"), text)
    text = re.sub(r"(?s)<((?:jats:)?(?:inline-)?formula)\b[^<>]*>\s*(.*?)\s*</\1>", r"\2", text)
    return _spaced(re.sub(_FORMULA, _math, re.sub(_WRAPPER, "", text)))


def _tex(source: str, dollars: str) -> str:
    """It may be a whole document, and may lack its dollars."""
    body = source.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0]
    return dollars + re.sub(r"<!\[CDATA\[|\]\]>|^\s*\\\(|\\\)\s*$", "", body).strip().strip("$") + dollars


def _math(match: re.Match[str]) -> str:
    from html import escape

    from .mathml import read_mathml

    tex, text = read_mathml(match["mathml"])
    return f'<math tex="{escape(tex)}">{escape(text, quote=False)}</math>'


def _spaced(text: str) -> str:
    """Some deposits have lost the spaces around every tag, and others put each tag on a line of its own."""
    pieces = re.split(_ELEMENT, text)
    texts, elements = pieces[::3], pieces[1::3]
    are_lost = not any(before[-1:].isspace() or after[:1].isspace() for before, after in pairwise(texts))
    for place, element in enumerate(elements):
        before, after = texts[place], texts[place + 1]
        wants_before, wants_after = _wanted_spaces(before.rstrip(), element, after.lstrip())
        is_formula = element.startswith("<math")
        if re.search(r"\n\s*$|\s\s$", before):
            before = before.rstrip() + ("" if wants_before is False else " ")
        elif element.startswith("<sub>") and wants_before is False:
            before = before.rstrip()
        elif wants_before and (are_lost or is_formula) and not before[-1:].isspace():
            before += " "
        if after.isspace():
            pass  # The next element decides.
        elif re.match(r"\s*\n|\s\s", after):
            after = ("" if wants_after is False else " ") + after.lstrip()
        elif wants_after and (are_lost or is_formula) and not after[:1].isspace():
            after = " " + after
        texts[place : place + 2] = before, after
    return "".join(before + element for before, element in zip(texts, [*elements, ""], strict=True))


def _wanted_spaces(before: str, element: str, after: str) -> tuple[bool | None, bool | None]:
    """Whether a space belongs before and after an element. None where the text does not tell."""
    inside = re.sub(_TAG, "", element)
    is_script = re.match(r'<su[bp]>|<math tex="\{\}(?:[_^]\{(?:[^{}]|\{[^{}]*\})*\})+"', element)
    is_formula = element.startswith("<math")
    # A letter or two may be part of a word, as in "kth" and "pH".
    is_word = is_formula or len(inside.strip()) > 2
    left: bool | None = None
    right: bool | None = None
    if is_script:
        right = not re.match(_CHEMICAL, after) if after[:1].isalpha() else None
        is_isotope = right is False and re.search(r"(?<![\w-])[a-z]{2,}$|[a-z]{3}$|[,:]$", before)
        left = bool(is_isotope) and not element.startswith("<sub>")
    else:
        if re.search(r"(?<![\w-])(?:of|in|on|for|and|the|with|to)$|[,:;]$", before):
            left = True
        if is_word and before[-1:].isalnum():
            left = True
        if is_word and re.match(r"(?!(?:th|s)\b)[\w(]", after):
            right = True
    if re.search(r"[(\[/“‘]$|\S[-‐–]$", before):
        left = False
    if re.match(r"[,.:;?!)\]/”’]|[-‐–]\S", after):
        right = False
    return left, right
