"""Images by their files' names, and drawings by the words that they print."""

import posixpath
import re

from ..document import Block, Paragraph, Picture
from .engine import ASSIGNMENTS, Engine, assignment, command, environment
from .inline import by_its_name, is_blank
from .sources import folder_list
from .stream import A_PARAGRAPH
from .tokens import Tokens, control_words, pairs, split

_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".PDF", ".PNG", ".JPG", ".eps", ".ps", ".svg")
"""In the order in which pdfTeX tries them."""
_NODES = control_words("node matrix pgftext put rput uput")
_LEGENDS = control_words("addlegendentry addlegendentryexpanded legend")
_PRINTED_OPTION = re.compile(r"title|[xyz]?label|pin|[xyz]ticklabels|symbolic [xy] coords|legend entries")
_LABEL_POSITION = re.compile(r"^(?:above|below|left|right|center|north|south|east|west|[-\d. ])*:")


def _is_in_sentence(tex: Engine) -> bool:
    return tex.has_text() and not tex.context.float


def _show(tex: Engine, picture: Picture) -> None:
    if _is_in_sentence(tex):
        tex.text.append(tex.flatten([picture]))  # An icon does not end its sentence.
    else:
        tex.add(picture)


def _image_named(tex: Engine, name: str) -> Picture:
    name = re.sub(r'[{}"]|\\(?:detokenize|string) ?|\\(?=_)', "", name).strip()
    suffixes = [""] if posixpath.splitext(name)[1].lower() in _SUFFIXES else [*_SUFFIXES, ""]
    return Picture(tex.sources.find(name, *suffixes, folders=tex.sources.image_folders) or name)


def show_image(tex: Engine, name: str, page: str = "") -> None:
    if name:
        picture = _image_named(tex, name)
        if page.isdigit():
            picture.address += f"#page={page}"
        _show(tex, picture)


@assignment("@mathsimage")
def _image_in_formula(tex: Engine, _: str) -> None:
    """A formula cannot hold the image's mark, so that follows the paragraph."""
    tex.floats.append(_image_named(tex, tex.name()))


@command("graphicspath")
def _graphicspath(tex: Engine, _: str) -> None:
    tex.sources.image_folders = folder_list(tex.name())


@command(
    "includegraphics adjincludegraphics includesvg includestandalone epsfbox epsffile plotone pgfimage @image"
)
def _image(tex: Engine, _: str) -> None:
    tex.take("*")
    page = dict(pairs(tex.optional() or [])).get("page", [])
    tex.optional()
    show_image(tex, tex.name(), tex.string(page).strip())


@command("epsfig psfig")
def _image_by_key(tex: Engine, _: str) -> None:
    settings = dict(pairs(tex.argument()))
    show_image(tex, tex.string(settings.get("file") or settings.get("figure", [])))


@environment("overpic")
def _overpic(tex: Engine, name: str) -> None:
    tex.optional()
    show_image(tex, tex.name())
    _draw(tex, _Drawing(tex, tex.environment_body(name)).texts, on_image=True)


@environment("tikzpicture pgfpicture picture pspicture pspicture* circuitikz axis fmffile fmfgraph* quantikz")
def _drawing(tex: Engine, name: str) -> None:
    _show_drawing(tex, tex.environment_body(name))


@command("tikz")
def _inline_drawing(tex: Engine, _: str) -> None:
    tex.optional()
    body = tex.argument() if tex.upcoming() == "{" else tex.until([";"], limit=A_PARAGRAPH)
    _show_drawing(tex, body or [])


@command("line vector")
def _stroke(tex: Engine, _: str) -> None:
    """Without a slope, `\\line` is plain TeX's line of text."""
    if tex.optional("(", ")") is None:
        tex.stack.append("\\centerline")
    else:
        tex.argument()


@environment("forest")
def _forest(tex: Engine, name: str) -> None:
    """Each bracket opens a node, whose text runs up to its options."""
    nodes = split(tex.environment_body(name), "[")[1:]
    _draw(tex, [split(split(node, "]")[0], ",")[0] for node in nodes])


@command("@drawnsymbol")
def _drawn_symbol(tex: Engine, _: str) -> None:
    tex.paper.drawn_symbol = " ".join(
        token for token in tex.argument() if token.strip().replace(".", "").isalnum()
    )


def _show_drawing(tex: Engine, body: Tokens) -> None:
    symbol, tex.paper.drawn_symbol = tex.paper.drawn_symbol, ""
    texts = _Drawing(tex, body).texts
    is_figure = tex.context.float and not tex.context.grid and not tex.has_text()
    if len(texts) == 1 and not is_figure:
        tex.push(["{", *texts[0], "}"])  # A circled number, or a box around a paragraph.
    elif symbol and not (texts or is_figure):
        tex.text.append(by_its_name(symbol))
    else:
        _draw(tex, texts)


def _draw(tex: Engine, texts: list[Tokens], *, on_image: bool = False) -> None:
    words = []
    others: list[Block] = []
    for text in texts:
        blocks = tex.render_blocks(text)
        words.append(tex.flatten([block for block in blocks if isinstance(block, Paragraph)]))
        others += (block for block in blocks if not isinstance(block, Paragraph))
    words = [word.strip() for word in words if not is_blank(word)]
    if others:
        tex.add(*others)
    line = "; ".join(words)
    if tex.pieces.drop_formulas(line, "") != line and not _is_in_sentence(tex):
        tex.add(Picture(), Paragraph(line))  # A picture's own words are plain text.
    elif words or not (others or on_image):
        _show(tex, Picture(words=line))


class _Drawing:
    """Picks the texts out of a drawing's code."""

    def __init__(self, tex: Engine, body: Tokens) -> None:
        self.tex = tex
        self.texts: list[Tokens] = []
        with tex.reading(body):
            while tex.stack:
                self._take(tex.stack.pop())

    def _take(self, token: str) -> None:
        tex = self.tex
        if token[0] != "\\":
            node = re.search(r"\bnode\b(?! +(?:distance|font))", token)
            if node:
                tex.push([token[node.end() :] or " "])
                self._node()
        elif token in _NODES:
            self._node()
        elif token in tex.macros:
            tex.call(token, tex.macros[token])
        elif token in ASSIGNMENTS:
            ASSIGNMENTS[token](tex, token)
        elif token in _LEGENDS:
            tex.optional()
            self.texts.append(tex.argument())
        elif token.endswith("axis}") or token in ("\\nextgroupplot", "\\begin{groupplot}", "\\coordinate"):
            self._options(tex.optional() or [])
        elif token in ("\\tikzset", "\\pgfplotsset"):
            tex.argument()
        elif token == "\\label":
            tex.paper.labels.setdefault(tex.name(), tex.context.anchor)

    def _node(self) -> None:
        """Options, a name and a place come before the text, in any order."""
        tex = self.tex
        while True:
            tex.take_pattern(r" *at\b")
            options = tex.optional()
            if options is not None:
                self._options(options)
            elif tex.upcoming() == "(":
                self._skip_parentheses()
            elif not tex.take_pattern(r" *at\b"):
                break
        if tex.upcoming() != "{":
            return
        text = [part for token in tex.argument() for part in self._value(token)]
        if not _NODES.isdisjoint(text):
            tex.push(text)  # A matrix of nodes.
        elif "".join(text).strip():
            self.texts.append(
                [" " if token == "&" and "\\begin{tabular}" not in text else token for token in text]
            )

    def _value(self, token: str) -> Tokens:
        """A loop's variable will have changed by the time that the text is set."""
        macro = self.tex.macros.get(token)
        if not macro or macro.parameters:
            return [token]
        self.tex.charge(len(macro.body))
        return macro.body

    def _skip_parentheses(self) -> None:
        depth = 0
        while self.tex.skip_spaces():
            token = self.tex.take_pattern(r"[^();]+") or self.tex.token()
            depth += (token == "(") - (token == ")")
            if not depth or token == ";":
                return

    def _options(self, options: Tokens) -> None:
        for key, value in pairs(options):
            if not value or not _PRINTED_OPTION.fullmatch(key):
                continue
            if key in ("label", "pin"):
                with self.tex.reading(value):
                    self.tex.optional()
                    self.tex.take_pattern(_LABEL_POSITION.pattern)
                    value = self.tex.stack[::-1]
            self.texts.append(value)
