"""Running text: groups, paragraphs, fonts, accents, links and boxes."""

import re
import sys
import unicodedata

from ...tex.symbols import ACCENTS
from .counters import spell
from .engine import Engine, character, command
from .inline import (
    BOLD,
    BREAK,
    CODE,
    FONT_MARKS,
    ITALIC,
    RUN_IN,
    SEAM,
    SHAPE,
    SIZE_STEP,
    TINT,
    by_its_name,
    is_blank,
)
from .stream import A_FEW_TOKENS
from .symbols import dingbat
from .tokens import Tokens, by_name

_SIZE = 3 * SIZE_STEP
_FONTS = {
    "bf textbf bfseries": (0, BOLD),
    "it sl em textit textsl emph itshape slshape": (0, ITALIC),
    "tt texttt ttfamily": (0, CODE),
    "rm normalfont textnormal": (SHAPE, 0),
    "textup upshape": (ITALIC, 0),
    "textmd mdseries": (BOLD, 0),
    "sf sc textrm textsf textsc rmfamily sffamily scshape": (CODE, 0),
    "tiny scriptsize footnotesize small normalsize": (_SIZE, 0),
    "large": (_SIZE, SIZE_STEP),
    "Large": (_SIZE, 2 * SIZE_STEP),
    "LARGE huge Huge": (_SIZE, _SIZE),
}
"""The bits that each command clears and sets."""
_FONT_CHANGES = by_name(_FONTS)
_ACCENTS = ACCENTS | {"t": "\u0361"}  # The tie spans two letters, so it is no letter's accent.


@character("{ \\bgroup \\begingroup")
def _open(tex: Engine, _: str) -> None:
    tex.open_group()


@character("} \\egroup \\endgroup")
def _close(tex: Engine, _: str) -> None:
    tex.close_group()


@command("par")
def _par(tex: Engine, _: str) -> None:
    before, mark, after = "".join(tex.text).rpartition(RUN_IN)
    if mark and is_blank(after):
        tex.text = [before + mark + FONT_MARKS[tex.context.font]]
    else:
        tex.end_paragraph()


@command("unskip")
def _unskip(tex: Engine, _: str) -> None:
    if tex.text:
        tex.text[-1] = tex.text[-1].rstrip(" ")


@command("hspace")
def _hspace(tex: Engine, _: str) -> None:
    tex.take("*")
    if not re.match(r"-|0[a-z]", "".join(tex.argument())):
        tex.text.append(" ")


@command("@break")
def _break(tex: Engine, _: str) -> None:
    tex.text.append(BREAK)


@command(" ".join(_FONTS))
def _font(tex: Engine, token: str) -> None:
    if token.startswith(("\\text", "\\emph")):
        tex.open_argument()
    cleared, added = _FONT_CHANGES[token[1:]]
    if cleared == _SIZE:
        _resize(tex, token)
    tex.set_font(tex.context.font & ~cleared | added)


@command("@resized")
def _resize(tex: Engine, _: str) -> None:
    """What is left of the group stands apart from its neighbours."""
    tex.update(resizings=tex.context.resizings + 1)
    tex.text.append(SEAM)


@command("@tint")
def _tint(tex: Engine, _: str) -> None:
    tex.text.append(TINT)


@command("font")
def _load_font(tex: Engine, _: str) -> None:
    name = tex.token()
    tex.take("=")
    tex.skip_spaces()
    face = tex.take_pattern(r"\S+ ?")
    tex.skip_size("at *|scaled *")
    tex.take_pattern(r"\d ?")
    shape = "\\it" if face.startswith(("cmti", "cmsl")) else "\\rm"
    if face.startswith(("cmb", "cmssb")):
        shape = "\\bf"
    tex.push(["\\def", name, "{", shape, "}"])


@command("DeclareMathAlphabet")
def _maths_alphabet(tex: Engine, _: str) -> None:
    name, _encoding, family, series, _shape = (tex.name() for _ in range(5))
    alphabet = "\\mathsf" if "s" in family[1:] else "\\mathrm"
    if family in ("pzc", "cmsy"):
        alphabet = "\\mathcal"
    if not name.startswith("\\math"):
        tex.push(["\\def", name or "\\relax", "{", "\\mathbf" if series[:1] == "b" else alphabet, "}"])


@command(" ".join(_ACCENTS))
def _accent(tex: Engine, token: str) -> None:
    base = tex.render_plain(tex.argument()).replace("ı", "i").replace("ȷ", "j")
    if base[:1].isalpha():
        base = unicodedata.normalize("NFC", base[0] + _ACCENTS[token[1:]]) + base[1:]
    tex.text.append(base or (token[1] if token[1] in "^~" else ""))


@command("char symbol usym")
def _character(tex: Engine, token: str) -> None:
    if token == "\\usym":
        code = tex.evaluate(['"' + tex.name()])
    else:
        code = tex.number() if token == "\\char" else tex.evaluate(tex.argument())
    tex.text.append(chr(code) if 0 < code <= sys.maxunicode and chr(code).isprintable() else "")


@command("ding")
def _ding(tex: Engine, _: str) -> None:
    tex.text.append(dingbat(tex.evaluate(tex.argument())))


@command("faIcon emoji twemoji")
def _icon(tex: Engine, _: str) -> None:
    tex.take("*")
    tex.optional()
    tex.text.append(by_its_name(tex.name()))


@command("xspace")
def _xspace(tex: Engine, _: str) -> None:
    following = next((token for token in reversed(tex.stack[-A_FEW_TOKENS:]) if token != "}"), " ")
    if following[0] not in ".,:;!?'’/)-]~ " and not following.startswith("\\footnote"):
        tex.text.append(" ")


@command("uppercase MakeUppercase MakeTextUppercase")
def _uppercase(tex: Engine, token: str) -> None:
    tokens = tex.argument() if token == "\\uppercase" else tex.expanded(tex.argument())
    tex.push([token if token[0] == "\\" else token.upper() for token in tokens])


@command("@ion")
def _ion(tex: Engine, _: str) -> None:
    state = tex.render_plain(tex.argument())
    tex.text.append(spell(int(state), "Roman") if re.fullmatch(r"\d\d?", state) else state.upper())


@command("nth")
def _ordinal(tex: Engine, _: str) -> None:
    number = tex.evaluate(tex.argument())
    ending = None if number % 100 // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    tex.text.append(f"{number}{ending or 'th'}")


@command("textsuperscript textsubscript")
def _script(tex: Engine, token: str) -> None:
    text = tex.render_plain(tex.argument())
    holds_reference = re.search(r"\x01|\[\^", tex.pieces.peek(text))
    if text in ("st", "nd", "rd", "th", "®", "™", "") or holds_reference:
        tex.text += SEAM, text
    else:
        script = tex.pieces.as_tex(text, "\\text") if re.search("[^0-9,*+-]", text) else text
        tex.text.append(tex.pieces.formula(f"{'^' if 'super' in token else '_'}{{{script}}}"))


def _address(tex: Engine, tokens: Tokens) -> str:
    address = re.sub(r"\\textasciitilde|\\~|\$\\sim\$", "~", tex.string(tokens))
    address = address.replace("\\doibase", "https://doi.org/").replace("\\textunderscore", "_")
    return re.sub(r"\\[A-Za-z]+|[\\{}\s]", "", address)


@command("url nolinkurl")
def _url(tex: Engine, _: str) -> None:
    address = _address(tex, tex.argument())
    tex.text.append(tex.pieces.finished(re.sub(r"[$`<]", lambda mark: f"%{ord(mark[0]):X}", address)))


@command("href")
def _href(tex: Engine, _: str) -> None:
    tex.optional()
    address, text = _address(tex, tex.argument()), tex.render(tex.argument())
    shown = tex.pieces.peek(text)
    shows_address = shown and shown.removeprefix("doi:").strip() in address
    if shows_address or not re.fullmatch("https?://.{1,300}", address):
        tex.write(text, tex.context.font & SHAPE)
    else:
        target = re.sub(r"[()$`<]", lambda mark: f"%{ord(mark[0]):X}", address)
        tex.write(tex.pieces.finished("[") + text + tex.pieces.finished(f"]({target})") if shown else target)


@command("hbox vbox vtop vcenter")
def _box(tex: Engine, _: str) -> None:
    tex.skip_size("to|spread")


@command("setbox")
def _setbox(tex: Engine, _: str) -> None:
    """Most boxes are made only to be measured; a box that is used is read where it is used."""
    tex.skip_spaces()
    name = tex.token()
    tex.take_pattern(r"\d+")
    tex.take("=")
    if tex.expand_next() in ("\\hbox", "\\vbox", "\\vtop"):
        _box(tex, tex.token())
        if tex.upcoming() == "{":
            tex.paper.boxes[name] = tex.argument()


@command("sbox savebox")
def _savebox(tex: Engine, _: str) -> None:
    name = "".join(tex.argument())
    tex.optional()
    tex.optional()
    tex.paper.boxes[name] = tex.argument()


@command("usebox box copy unhbox unvbox")
def _usebox(tex: Engine, _: str) -> None:
    tex.push(["{", *tex.paper.boxes.pop("".join(tex.argument()), []), "}"])


@command("hrule vrule")
def _rule(tex: Engine, _: str) -> None:
    while tex.skip_size("height|width|depth"):
        pass
