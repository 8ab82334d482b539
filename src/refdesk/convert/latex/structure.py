"""Sections, lists and theorems."""

import re

from ..document import Block, Heading, Items, Paragraph, Statement
from . import presets
from .counters import new_counter, printed, set_format, spell, step_anchor
from .definitions import define_environment
from .engine import Engine, command, environment
from .inline import BOLD, ITALIC, RUN_IN, is_blank, without_fonts
from .macros import Macro, compile_rule
from .paper import Anchor, Theorem
from .stream import A_FEW_TOKENS
from .tokens import Tokens, control_words, pairs, tokenize, untokenize

_LEVELS = {"part": -1, "chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3}
_USUAL_THEOREMS = control_words("""
    theorem lemma corollary proposition definition remark example conjecture claim observation assumption
    problem exercise question property note case solution fact
""")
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
    _run_in(tex, title)


def _run_in(tex: Engine, title: str, font: int = BOLD) -> None:
    tex.end_paragraph()
    tex.write(title, font)
    tex.text.append(RUN_IN)


@command("@titled")
def _titled(tex: Engine, _: str) -> None:
    title, tokens = tex.name(), tex.argument()
    if not tex.muted:
        _run_in(tex, title + ":")
        tex.push([*tokens, "\\par"])
    else:
        tex.paper.postponed.append(lambda: tex.execute(["\\@titled", "{", title, "}", "{", *tokens, "}"]))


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


@command("newtheorem spnewtheorem newmdtheoremenv newdefinition newproof newsiamthm newsiamremark")
def _newtheorem(tex: Engine, token: str) -> None:
    unnumbered = tex.take("*") or token == "\\newproof"
    tex.optional()
    name, shared = tex.name(), tex.string(tex.optional() or [])
    title, within = tex.argument(), tex.string(tex.optional() or [])
    if token == "\\spnewtheorem":
        tex.argument()
        tex.argument()
    counter = "theorem" if "siam" in token else shared or name
    _declare(tex, name, title, "" if unnumbered else counter, within)


@command("newtcbtheorem")
def _newtcbtheorem(tex: Engine, _: str) -> None:
    settings = dict(pairs(tex.optional() or []))
    name, title, _style, prefix = tex.name(), tex.argument(), tex.argument(), tex.name()
    _declare(tex, name + "@box", title, name + "@box", tex.string(settings.get("number within", [])))
    opening = tokenize(f"\\begin{{{name}@box}}[{{#2}}]\\label{{{prefix}:#3}}")
    define_environment(tex, name, compile_rule("omm").parameters, opening, [f"\\end{{{name}@box}}"])


@command("declaretheorem")
def _declaretheorem(tex: Engine, _: str) -> None:
    options, name = tex.optional(), tex.name()
    settings = dict(pairs(options or tex.optional() or []))

    def setting(*keys: str) -> Tokens:
        return next((settings[key] for key in keys if key in settings), [])

    counter = tex.string(setting("sibling", "numberlike", "sharenumber")) or name
    title = setting("name", "title", "heading") or tokenize(name.capitalize())
    within = tex.string(setting("numberwithin", "within", "parent"))
    _declare(tex, name, title, "" if tex.string(setting("numbered")) == "no" else counter, within)


def _declare(tex: Engine, name: str, title: Tokens, counter: str, within: str = "") -> None:
    counter = tex.registers.get("\\c@" + counter, counter)
    other = tex.paper.theorems.get(counter if counter != name else "")
    if other:
        counter = other.counter
    tex.paper.theorems[name] = Theorem(title, counter)
    for token in (f"\\begin{{{name}}}", f"\\end{{{name}}}"):
        tex.define(token, None, everywhere=True)
    if counter == name:
        new_counter(tex, name, within, prefixed=True)
    elif counter:
        set_format(tex, name, "\\the" + counter)


def is_usual_theorem(name: str) -> bool:
    """Many classes define these themselves."""
    return "\\" + name.rstrip("*").lower() in _USUAL_THEOREMS


def open_theorem(tex: Engine, name: str) -> None:
    if name not in tex.paper.theorems:
        _declare(tex, name, [name.rstrip("*").capitalize()], "" if "*" in name else name)
    theorem = tex.paper.theorems[name]
    note = tex.optional()
    title = head = tex.render_plain(theorem.title)
    if theorem.counter:
        step_anchor(tex, theorem.counter, name)
        tex.paper.kind_names.setdefault(name, title)
        tex.context.anchor.number = number = printed(tex, name)
        head = f"{title} {number}".strip()
    remark = tex.render_plain(note or [])
    if theorem.counter:
        tex.context.anchor.title = remark
    elif "proof" in name.lower() or name == "pf":
        _run_in(tex, f"{head} ({remark})." if remark else head + ".")
        tex.on_close(tex.end_paragraph)
        return
    tex.end_paragraph()
    tex.divert()
    tex.on_close(lambda: tex.add(Statement(head, remark, tex.collect())))


@environment("restatable restatable*")
def _restatable(tex: Engine, name: str) -> None:
    note, kind, macro = tex.optional(), tex.name(), tex.name()
    body = tex.environment_body(name)
    # The statement keeps its first number when it is repeated.
    label = ["{", f"restated {macro}", "}"]
    title = tex.paper.theorems[kind].title if kind in tex.paper.theorems else [kind.capitalize() or " "]
    again = ["\\paragraph", "{", *title, " ", "\\ref", *label, " (restated).", "}"]
    again += *tokenize("{\\def\\@unnumbered@equations{}"), *body, "}", "\\par"
    tex.define("\\" + macro, Macro(again, compile_rule("s").parameters), everywhere=True)
    opening = [f"\\begin{{{kind}}}", *(["[", "{", *note, "}", "]"] if note else [])]
    tex.push([*opening, "\\label", *label, *body, f"\\end{{{kind}}}"])


@environment("proof IEEEproof pf claimproof")
def _proof(tex: Engine, _: str) -> None:
    title = tex.render_plain(tex.optional() or ["\\proofname"])
    _run_in(tex, title if title.endswith((".", ":")) else title + ".", ITALIC)

    def close() -> None:
        if "∎" not in tex.text[-A_FEW_TOKENS:]:
            tex.text.append(" ∎")
        tex.end_paragraph()

    tex.on_close(close)
