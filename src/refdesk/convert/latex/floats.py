"""Figures, tables and their captions. Drawings are left out, like images."""

from msgspec.structs import replace

from ..document import Caption
from .counters import printed, spell, step_anchor
from .engine import Engine, Float, command, environment
from .macros import compile_rule
from .paper import Anchor
from .stream import A_PARAGRAPH, AN_OPTION
from .tokens import Tokens

_TEXT_BEFORE_FLOAT = 50  # Pieces. Each float in a row leaves blank ones behind.


def open_float(tex: Engine, kind: str) -> None:
    def close() -> None:
        blocks = tex.collect()
        tex.floats += blocks
        if not tex.has_text(_TEXT_BEFORE_FLOAT):
            tex.end_paragraph()

    tex.update(float=Float(kind), grid=None, start_item=None)
    tex.divert()
    tex.on_close(close)


@environment(
    "figure figure* table table* sidewaysfigure sidewaysfigure* sidewaystable sidewaystable* SCfigure "
    "SCtable wrapfigure wraptable teaserfigure marginfigure margintable listing listing* scheme"
)
def _float(tex: Engine, name: str) -> None:
    tex.call(name, compile_rule("omom" if name.startswith("wrap") else "oo"))
    open_float(tex, next((kind for kind in ("table", "listing", "scheme") if kind in name), "figure"))


@command("caption captionof figcaption")
def _caption(tex: Engine, token: str) -> None:
    starred = tex.take("*")
    place = tex.context.float
    if token == "\\captionof":
        place = Float(tex.name())
    elif "\\@captype" in tex.macros:
        place = Float(tex.string(["\\@captype"]))
    tex.optional()
    tokens = tex.argument()
    if place and place.parent:
        _part_caption(tex, place.parent, tokens)
        return
    label = ""
    if not starred:
        place = place or Float("figure")
        place.captioned_first, place.parts = not place.parts, 0
        number = step_anchor(tex, place.kind)
        name = f"\\{place.kind}name"
        kind = tex.render_plain([name]) if name in tex.macros else place.kind.removeprefix("lst").capitalize()
        label = f"{kind} {number}"
        # A label often follows the group or box that holds the caption.
        for group in reversed(tex.groups):
            if group.context.float is not place:
                break
            group.context = replace(group.context, anchor=tex.context.anchor)
    text = tex.render(tokens)
    if not starred:
        tex.context.anchor.title = text
    tex.add(Caption(label, text))


def _part_caption(tex: Engine, whole: Float, tokens: Tokens) -> None:
    whole.parts += 1
    letter = spell(whole.parts, "alph")
    count = tex.counters.get(whole.kind, 0)
    tex.counters[whole.kind] = count + (not whole.captioned_first)
    tex.update(anchor=Anchor(whole.kind, printed(tex, whole.kind) + letter))
    tex.counters[whole.kind] = count
    text = tex.render(tokens)
    if text:
        tex.add(Caption("", f"({letter}) {text}"))


@environment("subfigure subtable")
def _part(tex: Engine, name: str) -> None:
    tex.call(name, compile_rule("ooom"))
    whole = tex.context.float or Float(name[3:])
    tex.update(float=Float(whole.kind, parent=whole))


@command("subfloat subfigure subtable subcaptionbox subcaption")
def _subfloat(tex: Engine, token: str) -> None:
    if token.startswith("\\subcaption"):
        tex.take("*")
        tex.optional()
        caption = tex.argument()
        tex.call(token, compile_rule("oo"))
    else:
        first = tex.optional()
        caption = tex.optional() or first or []
    place = tex.context.float or Float("figure")
    if token != "\\subcaption":
        tex.open_argument()
    _part_caption(tex, place.parent or place, caption)


@command("ContinuedFloat")
def _continued(tex: Engine, _: str) -> None:
    place = tex.context.float
    if place:
        tex.counters[place.kind] = tex.counters.get(place.kind, 1) - 1


@environment(
    "tikzpicture pgfpicture picture pspicture pspicture* circuitikz forest axis fmffile fmfgraph* overpic "
    "quantikz"
)
def _drawing(tex: Engine, name: str) -> None:
    _keep_text(tex, tex.environment_body(name))


@command("tikz")
def _inline_drawing(tex: Engine, _: str) -> None:
    tex.optional()
    _keep_text(tex, tex.argument() if tex.upcoming() == "{" else tex.until([";"], limit=A_PARAGRAPH) or [])


def _keep_text(tex: Engine, drawing: Tokens) -> None:
    """Keeps labels, and a lone node, which is a circled number or a box around a paragraph."""
    wanted = {"\\label": ["\\label"]}
    if drawing.count("\\node") == 1:
        wanted["\\node"] = []
    kept: Tokens = []
    with tex.reading(drawing):
        while tex.stack:
            token = tex.stack.pop()
            if token not in wanted:
                continue
            tex.optional()
            if tex.until(["{"], limit=AN_OPTION) is not None:
                tex.stack.append("{")
                kept += *wanted[token], "{", *tex.argument(), "}"
    tex.push(kept)
