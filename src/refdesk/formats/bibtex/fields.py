"""Text and names as the values of BibTeX fields."""

import re
from collections.abc import Callable
from urllib.parse import quote

from ...papers.people import parse_name
from ...papers.record import Record
from ...tex.decoding import untex
from ...tex.escaping import escape, paired

_DBLP_CAPITALS = r"(?<!\S)(?:(?:[A-Z]|\([A-Z0-9+])[A-Z0-9()+./:-]*(?<!\.)|(?:[A-Z]\.){2,})(?!\S)"
_ALL_CAPITALS = _DBLP_CAPITALS + r"|(?<![\w@])(?:[\w@]+[A-Z][\w@]*|[A-Z](?![\w@]))"
_TAGS = {
    "i": (r"\emph{", "}"),
    "tt": (r"\texttt{", "}"),
    "sup": (r"\({}^{\mbox{", r"}}\)"),
    "sub": (r"\({}_{\mbox{", r"}}\)"),
}
_DEEPEST_TAG = 8  # TeX limits how deep groups nest
_NICKNAME = r"^((?:[A-Z]\S* )+)\{\(\}([A-Z][^ ()]*)\{\)\} (?=[A-Z])"
"""Among the given names, where brackets do no harm."""
_HYPHEN_BEFORE_SMALL = r"-(?=[a-z])|(?<=-[a-z])-"
"""BibTeX would take the "tau" of "Wen-tau" for a particle such as "van"."""
_MISREAD = r"(?i)\band\b|,.*,|^,|,$"
"""BibTeX would take this for several names, or stop."""


def protected(text: str, *, as_dblp: bool = False, opens: bool = True, closes: bool = True) -> str:
    """Escaped, with braces around capitals that a style must not lower.

    dblp braces only whole words without a small letter, and so misses "LoRA". `opens` and `closes` say
    whether the text is the start and the end of its value.
    """
    pieces, done = [], 0
    for word in re.finditer(_DBLP_CAPITALS if as_dblp else _ALL_CAPITALS, text):
        is_initial = opens and word.span() == (0, 1)
        is_part = as_dblp and ((word.start() == 0 and not opens) or (word.end() == len(text) and not closes))
        if not is_initial and not is_part:
            pieces += [escape(text[done : word.start()]), "{", escape(word[0]), "}"]
            done = word.end()
    return "".join(pieces) + escape(text[done:])


def is_tex(text: str, *, is_from_arxiv: bool = False) -> bool:
    """Authors type TeX for arXiv. Elsewhere a brace, a backslash or a dollar may well be just that."""
    if not any(mark in text for mark in "$\\{~"):
        return False
    from .tex_titles import holds_tex

    return is_from_arxiv or holds_tex(text)


def from_markup(markup: str, convert: Callable[..., str]) -> str:
    """A `Record.title_markup`. `convert` takes the text between tags, as `protected` does."""
    from html import unescape

    from .tex_titles import from_tex

    # A formula is one piece, named by its dollar sign, which no tag has.
    pieces = re.split(r"<(/?\w+|\$[^<>]*)[^<>]*>", _with_whole_formulas(markup))
    latex, unclosed = [], list[str]()
    for place, piece in enumerate(pieces):
        if place % 2 == 0:
            latex.append(convert(unescape(piece), opens=place == 0, closes=place == len(pieces) - 1))
        elif piece.startswith("$"):
            latex.append(from_tex(rf"\({unescape(piece[1:])}\)"))
        elif piece in _TAGS and len(unclosed) < _DEEPEST_TAG:
            unclosed.append(piece)
            latex.append(_TAGS[piece][0])
        elif unclosed and piece == "/" + unclosed[-1]:
            latex.append(_TAGS[unclosed.pop()][1])
    return "".join(latex) + "".join(_TAGS[tag][1] for tag in reversed(unclosed))


def _with_whole_formulas(markup: str) -> str:
    """Tags between dollars would cut a formula in two, so they become TeX."""

    def as_tex(formula: re.Match[str]) -> str:
        scripted = formula[0].replace("<sup>", "^{").replace("<sub>", "_{")
        return re.sub(r"</?\w+>", "", re.sub(r"</su[bp]>", "}", scripted))

    markup = re.sub(r"\$[^$\s]+\$", as_tex, markup)
    return re.sub(r'<math tex="([^"]*)">.*?</math>', r"<$\1>", markup)


def person(name: str, family: str = "", *, as_dblp: bool = False) -> str:
    """`family` is the family name, if it is to come first. An organisation's is its whole name."""
    whole = " ".join(untex(name).split())
    if re.fullmatch(r"(?i)et\.? al\.?|others", whole):
        return "others"
    name, suffix = whole, ""
    given, surname, ending = parse_name(whole).given_family_suffix
    # Anywhere but in the three-part form, BibTeX takes a suffix for the family name.
    if ending and family != whole:
        name, suffix = f"{given} {surname}", ending
        family = family.removesuffix(suffix).rstrip(", ") or family_name(name)
    if family and name.endswith(" " + family):
        parts = filter(None, (family, suffix, name.removesuffix(family).strip()))
        latex = ", ".join(_name_part(part, whole=bool(re.search(r"(?i),|\band\b", part))) for part in parts)
    else:
        latex = _name_part(whole, whole=whole == family or _is_indivisible(whole))
        if not as_dblp and not latex.startswith("{" + whole[:1]):
            latex = re.sub(_HYPHEN_BEFORE_SMALL, "{-}", latex)
    if as_dblp and "(" in latex:
        latex = re.sub(_NICKNAME, r"\1(\2) ", latex)
    if "-" not in latex:
        return latex
    if as_dblp:
        latex = latex.replace("-", "{-}")
    return re.sub(r"\{-\}(\w)\{-\}", r"{-\1-}", latex)  # biber cannot read "Roe{-}i{-}Poe"


def authors_with_families(record: Record) -> list[tuple[str, str]]:
    """Each name, and the source's own word on its family name, which is empty unless it gives one for all."""
    if len(record.family_names) != len(record.authors):
        return [(name, "") for name in record.authors]
    return list(zip(record.authors, record.family_names, strict=True))


def family_name(name: str) -> str:
    return name if _is_indivisible(name) else parse_name(name).given_family_suffix[1]


def _is_indivisible(name: str) -> bool:
    return parse_name(name).is_organisation or bool(re.search(_MISREAD, name))


def _name_part(text: str, *, whole: bool) -> str:
    latex = paired(escape(text))
    # BibTeX takes a hyphen at either end for a mistake, and stops.
    if whole or "-" in (latex[:1], latex[-1:]):
        return f"{{{latex}}}"
    # natbib reads family names out of \bibitem[Name(Year)], which brackets would upset.
    return re.sub(r"(?<!\\)[()\]]", r"{\g<0>}", latex)


def address(text: str) -> str:
    """A URL or a DOI, for a field that is read verbatim. Only what could break out of it is encoded."""
    if "&#" in text:  # left in some of dblp's links
        text = re.sub(r"&#(\d\d|1[01]\d|12[0-6]);", lambda code: chr(int(code[1])), text)
    return quote(text, safe=":/?#[]@!&'()*+,;=%<>", errors="replace")
