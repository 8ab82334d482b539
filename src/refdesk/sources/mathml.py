"""A formula in MathML, as TeX and as one line of text."""

import html
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..tex.symbols import SCRIPTS, named_texts

_DEEPEST = 30
"""Elements are read by recursion, so deeper ones join their parent."""
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")
_TOKENS = ("mi", "mn", "mo", "mtext", "ms", "")
_SCRIPT_SIGNS = named_texts("msub _ msup ^ msubsup _^ munder _ mover ^ munderover _^")
_FONTS = named_texts("""
    normal mathrm bold mathbf bold-italic boldsymbol double-struck mathbb script mathcal fraktur mathfrak
    sans-serif mathsf monospace mathtt
""")
_ACCENTS = named_texts("""
    ¯ \u0304 ‾ \u0304 ― \u0304 _ \u0304 ^ \u0302 ˆ \u0302 ~ \u0303 ˜ \u0303 ∼ \u0303 → \u20d7 ˙ \u0307
    . \u0307 ¨ \u0308 ˇ \u030c \u0305 \u0304
""")
_ACCENT_COMMANDS = named_texts(
    "\u0304 overline \u0302 hat \u0303 tilde \u20d7 vec \u0307 dot \u0308 ddot \u030c check"
)
_SPECIALS = {sign: "\\" + sign for sign in "{}_$%&#"} | {"\\": r"\backslash ", "~": r"\sim ", "^": r"\wedge "}
_FUNCTIONS = ("log", "ln", "exp", "sin", "cos", "tan", "min", "max", "det", "dim", "lim")
_INVISIBLE = "[\u2061-\u2064\u200b]"


class Formula(NamedTuple):
    tex: str
    """Without dollars. Symbols stay Unicode."""
    text: str


@dataclass
class _Element:
    name: str
    attributes: str = ""
    text: str = ""
    children: list["_Element"] = field(default_factory=list)

    def get(self, attribute: str, default: str = "") -> str:
        found = re.search(rf"""\b{attribute}=(["'])(.*?)\1""", self.attributes)
        return html.unescape(found[2]) if found else default


def read_mathml(source: str) -> Formula:
    """Deposits lack their namespaces and end tags too often for an XML parser."""
    unclosed = [_Element("math")]
    for end, name, attributes, text in re.findall(r"<(/?)(?:\w+:)?([\w-]+)([^<>]*)>|([^<]+|<)", source):
        parent = unclosed[-1]
        if text and parent.name in _TOKENS:
            parent.text += html.unescape(text)
        elif text.strip():
            parent.children.append(_Element("", text=html.unescape(text)))
        elif name and not end:
            parent.children.append(_Element(name, attributes))
            if not attributes.endswith("/") and len(unclosed) < _DEEPEST:
                unclosed.append(parent.children[-1])
        elif name == parent.name and len(unclosed) > 1:
            unclosed.pop()
    return _formula(unclosed[0])


def _formula(element: _Element) -> Formula:
    name = element.name
    if name in _UNSEEN:
        return Formula("", "")
    if name == "mspace":
        return Formula(r"\,", " ")
    if name in _TOKENS and not element.children:
        return _token(element)
    if name == "mmultiscripts" and element.children:
        return _multiscripts(element)
    parts = [_formula(child) for child in element.children]
    if name == "mfrac" and len(parts) == 2:
        above, below = parts
        if element.get("linethickness") in ("0", "0pt", "0px"):
            return Formula(rf"{{}}^{{{above.tex}}}_{{{below.tex}}}", f"{above.text} {below.text}")
        return Formula(rf"\frac{{{above.tex}}}{{{below.tex}}}", f"{_unit(above)}/{_unit(below)}")
    if name == "msqrt":
        return Formula(rf"\sqrt{{{_row(parts).tex}}}", "√" + _unit(_row(parts)))
    if name == "mroot" and len(parts) == 2:
        radicand, degree = parts
        root = Formula(rf"\sqrt{{{radicand.tex}}}", "√" + _unit(radicand))
        return _row([_scripted(Formula("", ""), "^", [degree]), root])
    if name == "mover" and len(parts) == 2:
        mark = _ACCENTS.get(parts[1].text, parts[1].text)
        if mark in _ACCENT_COMMANDS:
            return Formula(rf"\{_ACCENT_COMMANDS[mark]}{{{parts[0].tex}}}", parts[0].text + mark)
    if name in _SCRIPT_SIGNS and len(parts) == len(_SCRIPT_SIGNS[name]) + 1:
        return _scripted(parts[0], _SCRIPT_SIGNS[name], parts[1:])
    if name == "mfenced":
        opening, closing = _sign(element.get("open", "(")), _sign(element.get("close", ")"))
        return _row([opening, _row(parts, element.get("separators", ",")[:1]), closing])
    return _row(parts, {"mtable": ";", "mtr": ","}.get(name, ""))


def _sign(text: str) -> Formula:
    return Formula(text.translate(str.maketrans(_SPECIALS)), text)


def _token(element: _Element) -> Formula:
    text = re.sub(r"\s+", " ", re.sub(_INVISIBLE, "", element.text))
    if element.name == "mtext":
        return Formula(rf"\mbox{{{_sign(text).tex}}}", text)
    tex, text = _sign(text.strip())
    font = _FONTS.get(element.get("mathvariant"))
    if text.isascii() and text.isalpha():
        if text in _FUNCTIONS:
            return Formula(f"\\{text} ", text)
        if len(text) > 1 and element.get("mathvariant") != "italic":
            font = font or "mathrm"
        return Formula(rf"\{font}{{{tex}}}" if font else tex, text)
    return Formula(tex, text)


def _row(parts: list[Formula], separator: str = "") -> Formula:
    tex = _sign(separator).tex.join(part.tex for part in parts)
    return Formula(tex, separator.join(part.text for part in parts))


def _unit(part: Formula) -> str:
    """Its text, in brackets if a sign before or after it would otherwise apply to only a piece."""
    return part.text if re.fullmatch(r"[\w.]*|.|\([^()]*\)", part.text) else f"({part.text})"


def _scripted(base: Formula, signs: str, scripts: list[Formula]) -> Formula:
    tex, text = base
    if not tex or re.search("[_^]", tex):
        tex = f"{{{tex}}}"
    for sign, script in zip(signs, scripts, strict=False):
        if not script.text:
            continue
        tex += f"{sign}{{{script.tex}}}"
        small = script.text.replace("−", "-")
        if all(ord(character) in SCRIPTS[sign] for character in small):
            text += small.translate(SCRIPTS[sign])
        elif script.text in ("′", "″", "*", "†"):
            text += script.text
        else:
            text += sign + _unit(script)
    return Formula(tex, text)


def _multiscripts(element: _Element) -> Formula:
    """Scripts come in pairs: those after the base, then `mprescripts`, then those before it."""
    names = [child.name for child in element.children]
    split = names.index("mprescripts") if "mprescripts" in names else len(names)
    parts = [_formula(child) for child in element.children]
    after, before = parts[0], Formula("", "")
    for place in range(1, split, 2):
        after = _scripted(after, "_^", parts[place : min(place + 2, split)])
    for place in range(split + 1, len(parts), 2):
        before = _scripted(before, "_^", parts[place : place + 2])
    return _row([before, after])
