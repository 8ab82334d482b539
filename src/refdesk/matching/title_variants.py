"""Ways of writing a title that do not make it another title."""

import re

from ..papers.record import Record
from ..papers.words import words
from ..tex.decoding import untex
from .titles import content_words, similarity, title_key

_ASIDE = r"(?:\([^()]*\)|\[[^\[\]]*\])[\s.]*$|\(\w+\)|(?i:^(?:brief announcement|poster|demo|position) ?:)"
_LABEL = r"^\S+: "
_SUBTITLE = r"(?<=\w\w)\)?(?: ?[:?!]|\.| -+)\s|\s?(?:[–—]|---)\s?(?=\D)"
_MATHS = r"\$[^$]*\$|\\\(.*?\\\)|\\ensuremath\{[^{}]*\}"
_SYMBOLS = (
    r"(?<![^\0-\x7f])[^\0-\x7f]{1,3}(?![^\0-\x7f])|\\unicode\{\d+\}|\\textbackslash\}?[A-Za-z]*"
    r"|(?:\\cyrchar)?\\(?:text(?!it|bf|sc|tt|rm)[a-z]+|[A-Z][A-Za-z]+)"
)
_BRITISH = r"(?<=[iy])[sz](?=e|ation|ing)|(?<=o)u(?=r)|(?<=l)l(?=ing|ed|er)"
_MOST_SYMBOLS = 6


def is_title_of(typed: str, record: Record) -> bool:
    if title_key(typed) == title_key(record.title):
        return True
    ours, theirs = untex(typed), untex(record.title)
    our_forms = [ours, re.sub(_ASIDE, "", ours), re.sub(_LABEL, "", ours)]
    their_forms = [theirs, re.sub(_ASIDE, "", theirs)]
    if len(content_words(main := re.split(_SUBTITLE, theirs)[0])) > 1:
        their_forms.append(main)
    if not record.is_catalogued and record.formal:  # publishers often deposit no subtitle
        our_forms.append(re.split(_SUBTITLE, ours)[0])
    pairs = [*((form, theirs) for form in our_forms), *((ours, form) for form in their_forms)]
    return (
        any(_spelling_key(a) == _spelling_key(b) for a, b in pairs)
        or _differs_in_symbols(typed, record.title)
        or _differs_in_symbols(record.title, typed)
    )


def _spelling_key(title: str) -> str:
    return re.sub(_BRITISH, "", title_key(title))


def _differs_in_symbols(marked: str, other: str) -> bool:
    """Formulas have many spellings, and encodings damage letters. The words around them must still agree."""
    pieces = re.split(f"{_MATHS}|{_SYMBOLS}", marked)
    if not 1 <= len(pieces) - 1 <= _MOST_SYMBOLS or similarity(marked, other) < 0.7:
        return False
    keys = ["".join(word for word in words(piece) if word != "and") for piece in pieces]
    gap = ".{0,15}?" if re.search(_MATHS, marked) else ".{0,2}?"
    return bool(re.fullmatch(gap.join(map(re.escape, keys)), title_key(other)))
