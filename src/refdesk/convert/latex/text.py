"""Running text: groups, paragraphs, fonts, accents, links, notes, boxes and verbatim text."""

import re
import textwrap
import unicodedata

from ...tex.symbols import ACCENTS, named_texts
from ..document import Code, Labelled
from .counters import spell
from .engine import Engine, character, command
from .inline import BOLD, BREAK, CODE, FONT_MARKS, ITALIC, RUN_IN, SHAPE, SIZE_STEP, code_span, is_blank
from .sources import NAME_SHOWN
from .stream import A_FEW_TOKENS
from .tokens import Tokens, by_name, pairs, tokenize, without_marks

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
_DINGBATS = named_texts("51 ✓ 52 ✔ 53 ✕ 54 ✖ 55 ✗ 56 ✘ 72 ★ 73 ☆ 108 ● 109 ❍ 110 ■")
_CIRCLED_NUMBERS = range(172, 212)  # Four sets of dingbats, each from one to ten.
_FIRST_SURROGATE = 0xD800
_MAX_UNFILLED_NOTES = 20  # Marks further back will never get their text.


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
    tex.set_font(tex.context.font & ~cleared | added)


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


@command("char symbol ding")
def _character(tex: Engine, token: str) -> None:
    code = tex.number() if token == "\\char" else tex.evaluate(tex.argument())
    if token != "\\ding":
        tex.text.append(chr(code) if 0 < code < _FIRST_SURROGATE and chr(code).isprintable() else "")
    elif code in _CIRCLED_NUMBERS:
        tex.text.append(f"({_CIRCLED_NUMBERS.index(code) % 10 + 1})")
    else:
        tex.text.append(_DINGBATS.get(str(code), "•"))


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


@command("textsuperscript textsubscript")
def _script(tex: Engine, token: str) -> None:
    text = tex.render_plain(tex.argument())
    if text in ("st", "nd", "rd", "th", "®", "™", "") or re.search(r"[\x00-\x0f\\{}$%#&_^]", text):
        tex.text.append(text)
    else:
        script = f"\\text{{{text}}}" if re.search("[^0-9,*+-]", text) else text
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


@command("footnote tablefootnote endnote footnotemark footnotetext")
def _footnote(tex: Engine, token: str) -> None:
    paper = tex.paper
    tex.optional()
    tokens = [] if token == "\\footnotemark" else tex.argument()
    if token == "\\footnote" and not paper.document_class and tex.upcoming() == "{":
        tokens = tex.argument()  # Plain TeX names the mark first.
    if token == "\\footnotetext" and paper.unfilled_footnotes:
        note = paper.unfilled_footnotes.pop(0)
    else:
        note = Labelled(f"{paper.note_prefix}{len(paper.footnotes) + 1}", "")
        paper.footnotes.append(note)
        if token != "\\footnotetext" or tex.has_text():
            mark = tex.pieces.finished(f"[^{note.label}]")
            tex.text.append(tex.pieces.late(lambda: mark if note.text else ""))
    if token == "\\footnotemark":
        paper.unfilled_footnotes[:] = *paper.unfilled_footnotes[-_MAX_UNFILLED_NOTES:], note
    else:
        note.text = tex.render(["\\@anchor", "{", "footnote", "}", "{", note.label, "}", *tokens])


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


@command("@literal")
def _literal(tex: Engine, _: str) -> None:
    index = tex.evaluate(tex.argument())
    if not 0 <= index < len(tex.sources.literals):
        return
    literal = tex.sources.literals[index]
    name, text = literal.environment, literal.text
    tex.charge(len(text))
    if not name:
        tex.text.append(tex.pieces.finished(code_span(text)))
    elif name not in tex.sources.hidden:
        header = re.match(r" *(?:\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\])? *(?:\{([^\n]*)\})? *\n?", text)
        assert header
        if name.startswith("filecontents"):
            tex.sources.generated[header[2] or ""] = text[header.end() :]
        elif name.lower().startswith("verbatim") and name != "Verbatim":
            _listing(tex, text, [], "")
        else:
            options = tokenize(" ".join((header[1] or "").split()))
            _listing(tex, text[header.end() :], options, (header[2] or "") if name == "minted" else "")


@command("lstinputlisting verbatiminput VerbatimInput inputminted")
def _input_listing(tex: Engine, token: str) -> None:
    options = tex.optional() or []
    language = tex.name() if token == "\\inputminted" else ""
    name = tex.name()
    path = tex.sources.find(name, "", ".tex")
    if path:
        text = tex.load(path)
        tex.charge(len(text))
        _listing(tex, without_marks(text), options, language)
    else:
        tex.warn(f"The listing {name[:NAME_SHOWN]} is missing.")


def _listing(tex: Engine, text: str, options: Tokens, language: str) -> None:
    settings = dict(pairs(options))
    language = language or "".join(settings.get("language", [])).strip()
    lines = textwrap.dedent(text).strip("\n").rstrip()
    tex.add(Code(tex.pieces.finished(lines), language.lower() if language.isalnum() else ""))
    caption = settings.get("caption")
    if caption:
        label = ["\\label", "{", *settings.get("label", []), "}"]
        tex.push(["{", "\\captionof", "{", "lstlisting", "}", "{", *caption, "}", *label, "}"])
