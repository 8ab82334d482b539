"""Images by their files' names, and drawings by the words that they print."""

import posixpath
import re

from ..document import Block, Paragraph, Picture
from .drawings import texts_drawn
from .engine import Engine, assignment, command, environment
from .inline import SEAM, SHAPE, by_its_name, is_blank, trimmed
from .sources import folder_list
from .stream import A_PARAGRAPH, SLOW_STEP
from .tokens import Tokens, pairs, split

_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".PDF", ".PNG", ".JPG", ".eps", ".ps", ".svg")
"""In the order in which pdfTeX tries them."""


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
    folders = tex.sources.image_folders
    tex.charge(SLOW_STEP * len(suffixes) * len(folders))
    return Picture(tex.sources.find(name, *suffixes, folders=folders) or name)


def show_image(tex: Engine, name: str, page: str = "") -> None:
    if name:
        picture = _image_named(tex, name)
        if page.isdecimal():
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
    _draw(tex, texts_drawn(tex, tex.environment_body(name)), on_image=True)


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
    _draw(tex, [tex.render_blocks(split(split(node, "]")[0], ",")[0]) for node in nodes])


@command("@drawnsymbol")
def _drawn_symbol(tex: Engine, _: str) -> None:
    tex.paper.drawn_symbol = " ".join(
        token for token in tex.argument() if token.strip().replace(".", "").isalnum()
    )


def _show_drawing(tex: Engine, body: Tokens) -> None:
    symbol, tex.paper.drawn_symbol = tex.paper.drawn_symbol, ""
    texts = texts_drawn(tex, body)
    is_figure = tex.context.float and not tex.context.grid and not tex.has_text()
    if len(texts) == 1 and not is_figure:
        _unframe(tex, texts[0])
    elif symbol and not (texts or is_figure):
        tex.text.append(by_its_name(symbol))
    else:
        _draw(tex, texts)


def _unframe(tex: Engine, blocks: list[Block]) -> None:
    """A circled number, or a box around paragraphs."""
    match blocks:
        case [Paragraph(text)]:
            tex.write(SEAM + text + SEAM, tex.context.font & SHAPE)
        case [_, *_]:
            tex.add(*blocks)


def _draw(tex: Engine, texts: list[list[Block]], *, on_image: bool = False) -> None:
    words = [tex.flatten([block for block in blocks if isinstance(block, Paragraph)]) for blocks in texts]
    line = "; ".join(trimmed(word) for word in words if not is_blank(word))
    others = [block for blocks in texts for block in blocks if not isinstance(block, Paragraph)]
    if others:
        tex.add(*others)
    if tex.pieces.drop_formulas(line, "") != line and not _is_in_sentence(tex):
        tex.add(Picture(), Paragraph(line))  # A picture's own words are plain text.
    elif line or not (others or on_image):
        _show(tex, Picture(words=line))
