"""A record's title and names as Unicode text, for formats that know no TeX."""

import html
import re
import unicodedata

from msgspec import Struct

from ..papers.people import parse_name
from ..papers.record import Record
from ..tex.decoding import untex
from ..tex.symbols import SCRIPTS, character_of
from ..text import one_line
from .bibtex.fields import authors_with_families, family_name, is_tex

_FORMULA = r"(?<!\\)\$+((?:[^$\\]|\\.)+)\$+(?!\d)|\\\((.+?)\\\)"
"""Of two prices, the second sign stands before a digit."""
_ALREADY_RAISED = {"∘": "°", "′": "′", "*": "*"}
_ARGUMENT = r"\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|[^\s{}\\])"
_MARKS = {
    "bar": "\u0304", "overline": "\u0304", "hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303",
    "widetilde": "\u0303", "vec": "\u20d7", "dot": "\u0307", "ddot": "\u0308",
}  # fmt: skip
_SIGNS = {"to": "→", "le": "≤", "ge": "≥", "ne": "≠", "sqrt": "√", "prime": "′", "circ": "∘", "quad": " "}
_SILENT = r"left|right|[bB]igg?[lr]?|operatorname|displaystyle|scriptstyle|bold|Bbb|frak|sf|small|tiny"


class Name(Struct, frozen=True):
    """An organisation, or a person with one name, has only `family`."""

    family: str
    given: str = ""
    particle: str = ""
    suffix: str = ""


def authors_of(record: Record) -> list[Name]:
    return [_name(name, family) for name, family in authors_with_families(record) if name.strip()]


def editors_of(record: Record) -> list[Name]:
    return [_name(name, "") for name in record.editors if name.strip()]


def _name(name: str, family: str) -> Name:
    """`family` is the source's own split, if it has one."""
    whole, family = one_line(untex(name)), one_line(untex(family))
    if whole == (family or family_name(whole)):
        return Name(whole)
    given, surname, suffix = parse_name(whole).given_family_suffix
    family = family.removesuffix(suffix).rstrip(", ")
    unsuffixed = f"{given} {surname}"
    if family and unsuffixed.endswith(" " + family):
        given, surname = unsuffixed.removesuffix(family).strip(), family
    words = surname.split()
    start = next((place for place, word in enumerate(words) if not word.islower()), len(words) - 1)
    return Name(" ".join(words[start:]), given, " ".join(words[:start]), suffix)


def title_of(record: Record) -> str:
    title = record.title
    if record.title_markup:
        title = re.sub(r"<(su[bp])>([^<>]*)</\1>", _tagged_script, record.title_markup)
        title = html.unescape(re.sub(r"<[^<>]*>", "", title))
    if is_tex(title, is_from_arxiv=record.is_preprint):
        title = _without_tex(title)
    return one_line(unicodedata.normalize("NFC", title))


def _tagged_script(match: re.Match[str]) -> str:
    mark = "^" if match[1] == "sup" else "_"
    return _small(mark, match[2]) or match[2]


def _small(mark: str, text: str) -> str:
    """Empty unless Unicode has each character raised or lowered."""
    if mark == "^" and text in _ALREADY_RAISED:
        return _ALREADY_RAISED[text]
    text = text.replace("−", "-")
    return text.translate(SCRIPTS[mark]) if set(map(ord, text)) <= SCRIPTS[mark].keys() else ""


def _without_tex(title: str) -> str:
    pieces, done = [], 0
    for formula in re.finditer(_FORMULA, title):
        pieces += [_text(title[done : formula.start()]), _formula(formula[1] or formula[2])]
        done = formula.end()
    return "".join(pieces) + _text(title[done:])


def _text(tex: str) -> str:
    """Outside a formula, a dollar is a price, and a tilde after a space means "about"."""
    tex = re.sub(r"\\[A-Za-z]{2,}", _symbol, _flattened(tex)).replace("``", "“").replace("''", "”")
    pieces = re.split(r"((?<!\\)\$|(?<!\S)~)", tex)
    return "".join(piece if piece in ("$", "~") else untex(piece) for piece in pieces)


def _flattened(tex: str) -> str:
    """Fractions, roots and marks above a letter, which authors also type outside dollars."""
    tex = re.sub(rf"\\[dt]?frac{_ARGUMENT}{_ARGUMENT}", _fraction, tex)
    tex = re.sub(rf"\\sqrt{_ARGUMENT}", lambda root: "√" + _grouped(root[1]), tex)
    return re.sub(rf"\\({'|'.join(_MARKS)})(?![a-z]){_ARGUMENT}", _marked, tex)


def _formula(tex: str) -> str:
    tex = re.sub(rf"(?<!\\)([_^]){_ARGUMENT}", _script, _flattened(tex))
    return untex(re.sub(r"\\[A-Za-z]+", _symbol, tex).replace("\\|", "‖"))


def _fraction(match: re.Match[str]) -> str:
    return f"{_grouped(match[1])}/{_grouped(match[2])}"


def _marked(match: re.Match[str]) -> str:
    return _formula(match[2]).strip() + _MARKS[match[1]]


def _script(match: re.Match[str]) -> str:
    return _small(match[1], _formula(match[2]).strip()) or match[1] + _grouped(match[2])


def _grouped(tex: str) -> str:
    """In brackets, unless it is one number or word."""
    text = _formula(tex).strip()
    return text if len(text) == 1 or text.isdigit() or text.isalpha() else f"({text})"


def _symbol(command: re.Match[str]) -> str:
    """What has no character is left for `untex`, which knows accents and fonts."""
    name = command[0][1:]
    if re.fullmatch(_SILENT, name):
        return ""
    is_letter = untex(command[0]) != name
    if is_letter:
        return command[0]
    return _SIGNS.get(name) or re.sub(r"[{}$]", r"\\\g<0>", character_of(name)) or command[0]
