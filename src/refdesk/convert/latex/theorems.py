"""Theorems and their kin, and proofs."""

from ..document import Statement
from .boxes import box_counter
from .counters import new_counter, printed, set_format, step_anchor
from .definitions import define_environment
from .engine import Engine, command, environment
from .inline import ITALIC
from .macros import Macro, compile_rule
from .paper import Theorem
from .stream import A_FEW_TOKENS
from .structure import run_in
from .tokens import Tokens, control_words, pairs, tokenize

_USUAL_THEOREMS = control_words("""
    theorem lemma corollary proposition definition remark example conjecture claim observation assumption
    problem exercise question property note case solution fact
""")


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
    options = tex.optional() or []
    name, title, _style, prefix = tex.name(), tex.argument(), tex.argument(), tex.name()
    _declare(tex, name + "@box", title, box_counter(tex, name, options))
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
        if (
            within == "section"
            and tex.paper.document_class.lower().startswith("ieee")
            and "amsthm" not in tex.paper.packages
        ):
            set_format(tex, name, f"\\arabic{{section}}.\\arabic{{{name}}}")  # Though sections are Roman.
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
        run_in(tex, f"{head} ({remark})." if remark else head + ".")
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
    run_in(tex, title if title.endswith((".", ":")) else title + ".", ITALIC)

    def close() -> None:
        if "∎" not in tex.text[-A_FEW_TOKENS:]:
            tex.text.append(" ∎")
        tex.end_paragraph()

    tex.on_close(close)
