"""Labels, references to them, and acronyms."""

from itertools import groupby

from ..document import Caption
from .engine import Engine, assignment, command
from .macros import Macro
from .paper import Anchor, Paper, Term
from .tokens import pairs

_KINDS = {"subsection": "Section", "subsubsection": "Section", "lstlisting": "Listing"}


@command("label")
def _label(tex: Engine, _: str) -> None:
    tex.optional()
    anchor, listing = tex.context.anchor, tex.context.listing
    if "\\@currentlabel" in tex.macros:
        anchor = Anchor(anchor.kind, tex.render_plain(["\\@currentlabel"]))
    elif listing:
        line = listing.line + (tex.has_text() or not listing.counts_every_line)
        if line and not (line == listing.line and tex.blocks and isinstance(tex.blocks[-1], Caption)):
            anchor = Anchor("line", str(line))
    tex.paper.labels.setdefault(tex.name(), anchor)


@command("@anchor")
def _anchor(tex: Engine, _: str) -> None:
    tex.update(anchor=Anchor(tex.name(), tex.name()))


@assignment("crefname Crefname")
def _crefname(tex: Engine, _: str) -> None:
    kind, singular, _plural = tex.name(), tex.argument(), tex.argument()
    name = tex.render_plain(singular)
    tex.paper.kind_names[kind] = name[:1].upper() + name[1:]


def _find(paper: Paper, label: str) -> Anchor:
    if label not in paper.labels:
        paper.undefined_labels.append(label)
    return paper.labels.get(label) or Anchor(number="??")


def _shown(anchor: Anchor) -> str:
    return anchor.number or (f"“{anchor.title}”" if anchor.title else "??")


@command("noeqref")
def _noeqref(tex: Engine, _: str) -> None:
    tex.paper.referred.update(tex.names())


@command("ref refeq nameref pageref cpageref")
def _ref(tex: Engine, token: str) -> None:
    tex.take("*")
    label = tex.name()
    if token == "\\refeq" or "autonum" in tex.paper.packages:
        tex.paper.referred.add(label)

    def produce() -> str:
        anchor = _find(tex.paper, label)
        if "page" in token:  # This text has no pages.
            return f"(at {_named(tex.paper, [anchor])})"
        return (token == "\\nameref" and anchor.title) or _shown(anchor)

    tex.text.append(tex.pieces.late(produce))


@command("cref Cref autoref Autoref labelcref zcref prettyref")
def _cref(tex: Engine, token: str) -> None:
    tex.take("*")
    labels = [tex.name()] if token == "\\autoref" else tex.names()
    if "autonum" in tex.paper.packages:
        tex.paper.referred.update(labels)

    def produce() -> str:
        anchors = [_find(tex.paper, label) for label in labels]
        return _series(list(map(_number, anchors))) if token == "\\labelcref" else _named(tex.paper, anchors)

    tex.text.append(tex.pieces.late(produce))


def _number(anchor: Anchor) -> str:
    return f"({anchor.number})" if anchor.kind == "equation" else _shown(anchor)


def _named(paper: Paper, anchors: list[Anchor]) -> str:
    def kind_name(anchor: Anchor) -> str:
        return paper.kind_names.get(anchor.kind) or _KINDS.get(anchor.kind) or anchor.kind.capitalize()

    parts = []
    for name, group in groupby(anchors, kind_name):
        numbers = list(map(_number, group))
        if len(numbers) > 1 and name[-1:].isalpha():
            name = name[:-1] + "ies" if name.endswith("y") else name.replace("ndix", "ndice") + "s"
        parts.append(f"{name} {_series(numbers)}".strip())
    return _series(parts)


def _series(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


@command("newacronym newabbreviation acrodef newacro acro")
def _new_acronym(tex: Engine, token: str) -> None:
    tex.optional()
    key = tex.argument()
    short = tex.argument() if token in ("\\newacronym", "\\newabbreviation") else tex.optional() or key
    tex.paper.terms[tex.string(key)] = term = Term(short, tex.argument())
    if token == "\\acro":
        tex.push(["\\par", *term.short, ": ", *term.long, "\\par"])


@command("newglossaryentry DeclareAcronym")
def _new_term(tex: Engine, _: str) -> None:
    key, settings = tex.name(), dict(pairs(tex.argument()))
    short = settings.get("text") or settings.get("short") or settings.get("name", [])
    tex.paper.terms[key] = Term(short, settings.get("long", []))


@command(
    "gls Gls glspl Glspl ac Ac acp Acp acs acsp acl Acl aclp acf Acf acfp acrshort acrshortpl acrlong "
    "Acrlong acrlongpl acrfull Acrfull acrfullpl glsentryshort glsentrylong glsentrytext glsxtrshort "
    "glsxtrlong glsxtrfull"
)
def _term(tex: Engine, token: str) -> None:
    tex.take("*")
    tex.optional()
    key = tex.name()
    term = tex.paper.terms.get(key) or Term([key or " "], [])
    form = token[1:].lower()
    plural = ["s"] if form.endswith(("p", "pl")) else []
    short, long = [*term.short, *plural], [*term.long, *plural]
    if not term.long or "short" in form or "text" in form or form.startswith("acs"):
        tokens = short
    elif "long" in form or form.startswith("acl"):
        tokens = long
    else:
        tokens = short if term.used and "f" not in form else [*long, " (", *short, ")"]
        term.used = True
    if tex.in_maths:
        tokens = ["\\text", "{", *tokens, "}"]
    elif token[1].isupper() and tokens:
        tokens[0] = tokens[0][0].upper() + tokens[0][1:]
    tex.call(token, Macro(tokens))


@command("glsresetall acresetall")
def _reset_terms(tex: Engine, _: str) -> None:
    tex.charge(len(tex.paper.terms))
    for term in tex.paper.terms.values():
        term.used = False
