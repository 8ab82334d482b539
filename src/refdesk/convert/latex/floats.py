"""Figures, tables and their captions."""

from msgspec.structs import replace

from ..document import Caption
from .captions import gather_box, gather_float
from .counters import new_counter, printed, spell, step_anchor
from .definitions import define_environment
from .engine import ENVIRONMENTS, Engine, OpenFloat, command, environment
from .inline import SEAM
from .macros import Macro, compile_rule
from .paper import Anchor
from .tokens import Tokens, pairs

_TEXT_BEFORE_FLOAT = 50  # Pieces. Each float in a row leaves blank ones behind.


def open_float(tex: Engine, kind: str) -> None:
    def close() -> None:
        blocks = gather_float(tex.collect())
        tex.floats += blocks
        if not tex.has_text(_TEXT_BEFORE_FLOAT):
            tex.end_paragraph()

    tex.update(float=OpenFloat(kind), grid=None, start_item=None)
    tex.divert()
    tex.on_close(close)


def open_box(tex: Engine) -> None:
    """The innermost group is set apart, and keeps a caption with what stands beside it."""
    tex.end_paragraph()
    blocks, start = tex.blocks, len(tex.blocks)

    def close() -> None:
        tex.end_paragraph()
        tex.charge(len(blocks) - start)
        blocks[start:] = gather_box(blocks[start:])

    tex.on_close(close)


@command("parbox")
def _parbox(tex: Engine, token: str) -> None:
    tex.call(token, compile_rule("ooom"))
    tex.open_argument()
    if tex.context.float:
        open_box(tex)
    else:
        tex.text.append(" ")
        tex.on_close(lambda: tex.text.append(SEAM))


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
        place = OpenFloat(tex.name())
    elif "\\@captype" in tex.macros:
        place = OpenFloat(tex.string(["\\@captype"]))
    tex.optional()
    tokens = tex.argument()
    if place and place.parent:
        _part_caption(tex, place.parent, tokens)
        return
    label = ""
    if not starred:
        place = place or OpenFloat("figure")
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


def _part_caption(tex: Engine, whole: OpenFloat, tokens: Tokens) -> None:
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
    whole = tex.context.float or OpenFloat(name[3:])
    tex.update(float=OpenFloat(whole.kind, parent=whole))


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
    place = tex.context.float or OpenFloat("figure")
    if token != "\\subcaption":
        tex.open_argument()
    _part_caption(tex, place.parent or place, caption)


@command("captionsetup")
def _captionsetup(tex: Engine, _: str) -> None:
    tex.take("*")
    tex.optional()
    kind = dict(pairs(tex.argument())).get("type")
    if kind:
        tex.define("\\@captype", Macro(kind))


@command("newfloat DeclareFloatingEnvironment")
def _new_float(tex: Engine, token: str) -> None:
    settings, kind = dict(pairs(tex.optional() or [])), tex.name()
    within = settings.get("within", [])
    if token == "\\newfloat":
        tex.argument()
        tex.argument()
        within = tex.optional() or []
    if kind in ENVIRONMENTS or not kind.isalpha():
        return
    new_counter(tex, kind, tex.string(within).removeprefix("none"), prefixed=True)
    if "name" in settings:
        tex.define(f"\\{kind}name", Macro(settings["name"]))
    for name in (kind, kind + "*"):
        define_environment(tex, name, compile_rule("o").parameters, ["\\@openfloat", "{", kind, "}"], [])


@command("@openfloat")
def _open_named_float(tex: Engine, _: str) -> None:
    open_float(tex, tex.name())


@command("ContinuedFloat")
def _continued(tex: Engine, _: str) -> None:
    place = tex.context.float
    if place:
        tex.counters[place.kind] = tex.counters.get(place.kind, 1) - 1
