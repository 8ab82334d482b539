"""Sections and lists."""

import re

from ..document import Block, Heading, Items, Paragraph
from . import presets
from .counters import printed, set_format, spell, step_anchor
from .engine import Engine, command, environment
from .inline import BOLD, RUN_IN, is_blank, without_fonts
from .macros import Macro
from .paper import Anchor
from .tokens import Tokens, pairs, tokenize, untokenize

_LEVELS = {"part": -1, "chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3}
_MAX_SAMPLE = 40  # Characters of a sample label, such as "Step 1:". Its pattern is slow on long text.
_STYLES = {"a": "alph", "A": "Alph", "i": "roman", "I": "Roman", "1": "arabic"}


@command(" ".join(_LEVELS))
def _section(tex: Engine, token: str) -> None:
    name, paper = token[1:], tex.paper
    starred = tex.take("*")
    tex.optional()
    if tex.upcoming() == "}":
        return  # Only named, in the argument of a command that restyles it.
    tokens = tex.argument()
    level = _LEVELS[name]
    if name == "chapter" and not paper.has_chapters:
        paper.has_chapters = True
        tex.run_preset(presets.CHAPTERS)
    number = ""
    if starred or level > tex.counters["secnumdepth"]:
        tex.update(anchor=Anchor(name))
    else:
        number = step_anchor(tex, name, "appendix" if paper.in_appendix else name)
    anchor = tex.context.anchor
    anchor.title = tex.render_plain(tokens)
    if anchor.title or number:
        tex.add(Heading(level, anchor.title, f"Part {number}" if name == "part" and number else number))


@command("paragraph subparagraph bmhead")
def _paragraph(tex: Engine, _: str) -> None:
    tex.take("*")
    tex.optional()
    anchor = tex.context.anchor
    tex.update(anchor=Anchor(anchor.kind, anchor.number, anchor.title))
    title = tex.render_plain(tex.argument())
    tex.context.anchor.title = title
    run_in(tex, title)


def run_in(tex: Engine, title: str, font: int = BOLD) -> None:
    tex.end_paragraph()
    tex.write(title, font)
    tex.text.append(RUN_IN)


@command("@titled")
def _titled(tex: Engine, _: str) -> None:
    title, tokens = tex.name(), tex.argument()
    if not tex.muted:
        run_in(tex, title + ":")
        tex.push([*tokens, "\\par"])
    else:
        tex.paper.postponed.append(
            lambda: tex.execute(["\\@titled", "{", title or " ", "}", "{", *tokens, "}"])
        )


@command("appendix appendices")
def _appendix(tex: Engine, _: str) -> None:
    paper = tex.paper
    top = "chapter" if paper.has_chapters else "section"
    if not paper.in_appendix:
        tex.counters[top] = tex.counters["subsection"] = 0
    paper.in_appendix = True
    set_format(tex, top, f"\\Alph{{{top}}}")
    for classes, preset in presets.APPENDIX_BY_CLASS.items():
        if re.match(classes, paper.document_class):
            tex.run_preset(preset)
    title = tex.optional()
    if title:
        tex.push(["\\section", "*", "{", "Appendix: ", *title, "}"])


@environment("acknowledgments acknowledgements acknowledgment acknowledgement acks ack")
def _acknowledgments(tex: Engine, _: str) -> None:
    tex.end_paragraph()
    if not (tex.blocks and isinstance(tex.blocks[-1], Heading)):
        tex.add(Heading(0 if tex.paper.has_chapters else 1, "Acknowledgments"))
    tex.on_close(tex.end_paragraph)


def _item_format(tex: Engine, options: Tokens, counter: str) -> Tokens | None:
    """From enumitem's keys, or the enumerate package's sample label."""
    settings = dict(pairs(options))
    if "resume" not in settings:
        tex.counters[counter] = tex.evaluate(settings.get("start", ["1"])) - 1
    if "label" in settings:
        return tokenize(
            re.sub(r"(\\(?:[aA]lph|[rR]oman|arabic))\*", rf"\1{{{counter}}}", untokenize(settings["label"]))
        )
    sample = next((key for key, value in settings.items() if not value), "")
    match = re.fullmatch(r"((?:\{.*\}|\\[a-z]+ *|[^aAiI1])*?)([aAiI1])(\W*)", sample[:_MAX_SAMPLE])
    if match:
        return tokenize(f"{match[1]}\\{_STYLES[match[2]]}{{{counter}}}{match[3]}")
    return None


@environment(
    "itemize enumerate description list trivlist compactitem compactenum compactdesc inparaenum inparaitem "
    "itemize* enumerate* description* asparaenum highlights"
)
def _list(tex: Engine, name: str) -> None:
    options = tex.optional() or []
    counter, form = "", None
    if name == "list":
        form, settings = tex.argument(), tex.argument()
        if "\\usecounter" in settings:
            counter = "".join(settings[settings.index("\\usecounter") :][2:3])
            tex.counters[counter] = 0
    elif "enum" in name:
        tex.update(enumerations=tex.context.enumerations + 1)
        counter = "enum" + spell(tex.context.enumerations, "roman")
        form = _item_format(tex, options, counter)
    items: list[list[Block]] = []
    labels: list[str] = []

    def start_item() -> None:
        given = tex.optional()
        items.append(tex.collect())
        tex.divert()
        label = ""
        if given is not None:
            label = tex.render(given)
            tex.update(anchor=Anchor("item", without_fonts(label)))
        elif counter:
            step_anchor(tex, counter, "item")
            custom = form or ("\\label" + counter in tex.macros and ["\\label" + counter])
            label = tex.render_plain(custom) if custom else printed(tex, counter) + "."
            if form:
                tex.context.anchor.number = label.rstrip(".:")
        labels.append(label)
        if label:
            tex.write(label, BOLD if "desc" in name else 0)
            tex.text.append(RUN_IN)

    def close() -> None:
        before, *entries = [*items, tex.collect()]
        ordered = bool(counter) and labels == [f"{number}." for number in range(1, len(labels) + 1)]
        for label, entry in zip(labels, entries, strict=False):
            if ordered and entry and isinstance(entry[0], Paragraph):
                entry[0].text = entry[0].text.replace(label, "", 1)
                if is_blank(entry[0].text):
                    del entry[0]
        if name == "trivlist":
            tex.add(*before, *(block for entry in entries for block in entry))
        else:
            tex.add(*before, *([Items(entries, ordered)] if entries else []))

    tex.end_paragraph()
    tex.divert()
    tex.update(start_item=start_item, grid=None)
    tex.on_close(close)


@command("newlist")
def _newlist(tex: Engine, _: str) -> None:
    name, kind, _depth = tex.name(), tex.name(), tex.name()
    tex.define(f"\\begin{{{name}}}", Macro([f"\\begin{{{kind}}}"]))
    tex.define(f"\\end{{{name}}}", Macro([f"\\end{{{kind}}}"]))


@command("item")
def _item(tex: Engine, _: str) -> None:
    if tex.context.start_item:
        tex.context.start_item()
    else:
        tex.end_paragraph()
        tex.push([*(tex.optional() or (tex.argument() if tex.upcoming() == "{" else [])), " "])
