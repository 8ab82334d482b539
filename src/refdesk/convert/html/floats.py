"""Figures and tables: which caption belongs to what, and what a picture holds."""

import re
from collections.abc import Iterator
from itertools import pairwise

from selectolax.lexbor import LexborNode

from ..document import Block, Caption, Float, Heading, Paragraph
from .maths import tex_of
from .nodes import attribute, plain_text

_AFTER_LABEL = r"(?:(?<! )[.:|–—]|[.:|–—](?!\d)| )*"
"""Not the sign or the point of a number that opens the caption."""
_LABEL = (
    r"(\**)((?:Extended Data |Supplementary )?(?i:fig(?:ure|\.)?|table|scheme|algorithm|listing) "
    rf"(?:(?:[A-Z]\.?)?\d+(?:[.-]\d+)*|[IVX]+)\b){_AFTER_LABEL}(\**){_AFTER_LABEL}"
)
_DRAWN_TEXT = "text, foreignObject"
_WORDS_IN_PROSE = 20  # a drawing's labels have fewer
_TEXTS_IN_FRAME = 2  # a title and a body
_LONGEST_ADDRESS = 1000  # characters; a longer one would not stay on a line of the Markdown


def caption(label: str, text: str) -> Caption:
    """Publishers write the label into the caption's text."""
    found = None if label else re.match(_LABEL, text)
    if not found:
        return Caption(label, text)
    still_open = "" if found[3] else found[1]
    return Caption(found[2], (still_open + text[found.end() :]).removeprefix("** **").strip())


def gathered(blocks: list[Block]) -> list[Block]:
    """The blocks of one element, as a float for each numbered caption."""
    if not any(map(_is_numbered, blocks)):
        blocks = _with_caption(blocks)
    places = [index for index, block in enumerate(blocks) if _is_numbered(block)]
    if not places:
        return blocks
    if places[0] == 0:
        bounds = [*places, len(blocks)]
    elif len(places) == 1 or places[-1] == len(blocks) - 1:
        bounds = [0, *(place + 1 for place in places[:-1]), len(blocks)]
    else:
        return blocks  # the captions are neither all above nor all below
    floats: list[Block] = []
    for place, (start, end) in zip(places, pairwise(bounds), strict=True):
        own, inside = blocks[place], blocks[start:place] + blocks[place + 1 : end]
        assert isinstance(own, Caption)
        floats.append(Float(own.label, own.text, [each for each in inside if not _is_apart(each, own)]))
        floats += (each for each in inside if _is_apart(each, own))
    return floats


def _is_numbered(block: Block) -> bool:
    """A subfigure's "(a)" is no number."""
    return isinstance(block, Caption) and " " in block.label


def _is_apart(block: Block, own: Caption) -> bool:
    """A float beside another is no part of it, unless it is such as "Figure 2a"."""
    return isinstance(block, Float) and not re.match(rf"{re.escape(own.label)}\D", block.label)


def _with_caption(blocks: list[Block]) -> list[Block]:
    """Some publishers set the label as a heading or a paragraph, and the caption's words after it."""
    for index, block in enumerate(blocks):
        if isinstance(block, Heading | Paragraph):
            found = caption("", block.title if isinstance(block, Heading) else block.text)
            if found.label:
                rest = [*blocks[:index], *blocks[index + 1 :]]
                words = next((each for each in rest if isinstance(each, Caption) and not each.label), None)
                if words and not found.text:
                    rest.remove(words)
                    found.text = words.text
                return [found, *rest]
    return blocks


def address_of(image: LexborNode) -> str:
    """Empty for an image that is embedded in the page."""
    addresses = (attribute(image, name).strip() for name in ("src", "data", "data-src"))
    usable = (each for each in addresses if len(each) <= _LONGEST_ADDRESS and not each.startswith("data:"))
    return next(filter(None, usable), "")


def only_frames_text(svg: LexborNode, in_float: bool) -> bool:
    """LaTeXML draws framed boxes, such as prompts and examples, with the text inside."""
    texts = svg.css(_DRAWN_TEXT)
    if not in_float and 0 < len(texts) <= _TEXTS_IN_FRAME:
        return True
    if svg.css_first("img, .ltx_caption, .ltx_theorem, .ltx_equation, .ltx_listing, .ltx_note, cite"):
        return True
    return any(len(text.text().split()) >= _WORDS_IN_PROSE for text in _outermost(texts))


def words_drawn(svg: LexborNode) -> str:
    for formula in svg.css("math"):
        if formula.css_first("msup, msub, msubsup, mfrac, msqrt"):  # its bare text would join the digits
            formula.insert_before(tex_of(formula))
            formula.decompose(recursive=False)
    for unseen in svg.css("annotation, annotation-xml, title, desc"):
        unseen.decompose(recursive=False)
    return " ".join(filter(None, map(plain_text, _outermost(svg.css(_DRAWN_TEXT)))))


def _outermost(texts: list[LexborNode]) -> Iterator[LexborNode]:
    """A drawing may stand in another's text, whose words would then come twice."""
    seen: set[int] = set()
    for text in texts:
        if text.mem_id not in seen:
            seen.update(inner.mem_id for inner in text.css(_DRAWN_TEXT))
            yield text
