"""Quotations and framed boxes, which may have a title and a number."""

from ..document import Paragraph, Quote
from .counters import new_counter, set_format, step_anchor
from .definitions import define_environment, latex_parameters, xparse_parameters
from .engine import Engine, assignment, command, environment
from .inline import BOLD, FONT_MARKS
from .macros import Macro
from .tokens import Tokens, pairs


@environment("quote quotation verse displayquote tcolorbox")
def _quote(tex: Engine, name: str) -> None:
    options = tex.optional() if name in ("tcolorbox", "displayquote") else None
    settings = dict(pairs(tex.expanded(options or [])))
    tex.end_paragraph()
    tex.divert()
    if "label" in settings:
        tex.paper.labels.setdefault(tex.string(settings["label"]), tex.context.anchor)
    title = settings.get("title") or settings.get("adjusted title")
    if title:
        tex.add(Paragraph(FONT_MARKS[BOLD] + tex.render_plain(title)))
    tex.on_close(lambda: tex.add(Quote(tex.collect())))


@assignment("newtcolorbox renewtcolorbox NewTColorBox DeclareTColorBox")
def _newtcolorbox(tex: Engine, token: str) -> None:
    options, name = tex.optional() or [], tex.name()
    parameters = xparse_parameters(tex) if "TColor" in token else latex_parameters(tex)
    opening = ["\\begin{tcolorbox}", "[", "{", *tex.argument(), "}", "]"]
    if any("counter" in key for key, _ in pairs(options)):
        opening[:0] = "\\@stepbox", "{", box_counter(tex, name, options), "}"
    define_environment(tex, name, parameters, opening, ["\\end{tcolorbox}"])


def box_counter(tex: Engine, name: str, options: Tokens) -> str:
    """Sets up the counter that the options before a new box's name ask for."""
    settings = dict(pairs(options))
    counter = "tcb@cnt@" + name
    if "use counter from" in settings:
        other = "tcb@cnt@" + tex.string(settings["use counter from"])
        counter = tex.registers.get("\\c@" + other, other)
    elif "use counter" in settings:
        counter = tex.string(settings["use counter"])
    else:
        within = tex.string(settings.get("number within", []))
        new_counter(tex, counter, within, prefixed=True)
        style = "".join(settings.get("number format", [])).strip()
        if style:
            prefix = f"\\the{within}." if within else ""
            set_format(tex, counter, f"{prefix}{style}{{{counter}}}")
        names = settings.get("Crefname") or settings.get("crefname") or [name or " "]
        with tex.reading(names):
            kind = tex.argument() if tex.upcoming() == "{" else names
        tex.paper.kind_names[counter] = tex.string(kind).capitalize()
    tex.registers["\\c@tcb@cnt@" + name] = counter
    return counter


@command("@stepbox")
def _step_box(tex: Engine, _: str) -> None:
    tex.define("\\thetcbcounter", Macro([step_anchor(tex, tex.name()) or " "]))
