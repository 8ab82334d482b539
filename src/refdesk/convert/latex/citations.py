"""Citations, and the reference list that they point into."""

import re

from ..document import Paragraph
from .engine import ENTRY, Engine, command, environment, text_of
from .inline import CLOSE, OPEN, without_fonts
from .macros import compile_rule
from .paper import Paper, Reference
from .tokens import Tokens

BLOCKS_KEPT = 2  # the people and the title
_TEXTUAL = "citet Citet textcite Textcite newcite citeA citeN citeasnoun textcites citealt Citealt"
_PARENTHETICAL = (
    "cite Cite citep Citep citealp parencite Parencite autocite Autocite footcite supercite smartcite "
    "citenum onlinecite shortcite citeNP citeonline upcite cites parencites autocites fullcite citepalias "
    "citetalias citeyearpar citen"
)


def label_of(paper: Paper, reference: Reference) -> str:
    if reference.authors and not paper.numeric_citations:
        return f"{reference.authors}, {reference.year}".rstrip(", ")
    return reference.label or str(reference.number)


def citation(paper: Paper, name: str, keys: list[str], before: str = "", after: str = "") -> str:
    references = [paper.references.get(key) or Reference(key, key) for key in keys]
    if name.lower() == "citeauthor" and all(reference.authors for reference in references):
        return ", ".join(reference.authors for reference in references)
    if name == "citeyear" and all(reference.year for reference in references):
        return ", ".join(reference.year for reference in references)
    before, after = before and before + " ", after and ", " + after
    by_author = not paper.numeric_citations and any(reference.authors for reference in references)
    if name in _TEXTUAL.split() and all(reference.authors for reference in references):
        return ", ".join(
            f"{reference.authors} {OPEN}{before if reference is references[0] else ''}"
            f"{reference.year if by_author else label_of(paper, reference)}"
            f"{after if reference is references[-1] else ''}{CLOSE}"
            for reference in references
        )
    if by_author and name == "citeyearpar":
        labels = [reference.year or reference.key for reference in references]
    else:
        labels = [label_of(paper, reference) for reference in references]
    return f"{OPEN}{before}{('; ' if by_author else ', ').join(labels)}{after}{CLOSE}"


@command(f"{_TEXTUAL} {_PARENTHETICAL} citeauthor Citeauthor citeyear nocite")
def _cite(tex: Engine, token: str) -> None:
    tex.take("*")
    lead = tex.optional("<", ">")
    first, second = tex.optional(), tex.optional()
    notes = (lead, first) if second is None else (first, second)
    keys = [key.lstrip("*") or key for key in tex.names()]
    while token.endswith("cites") and tex.peek() == "{":
        keys += tex.names()
    tex.paper.cited.update(dict.fromkeys(keys))
    if token != "\\nocite":
        before, after = (tex.render_plain(note) if note else "" for note in notes)
        tex.text.append(tex.pieces.late(lambda: citation(tex.paper, token[1:], keys, before, after)))


@command("setcitestyle citestyle biboptions bibpunct")
def _citation_style(tex: Engine, token: str) -> None:
    tex.optional()
    if token == "\\bibpunct":
        tex.paper.numeric_citations = [tex.name() for _ in range(6)][3] in ("n", "s")
        return
    style = re.search("author-?year|numbers|numeric|super", tex.name())
    if style:
        tex.paper.numeric_citations = not style[0].startswith("author")


def _read_label(tex: Engine, reference: Reference, tokens: Tokens) -> None:
    """natbib's `Roe et al.(2020)Roe, Poe and Doe`, its older relatives, or a label to print as it is."""
    start = next(
        (i for i, token in enumerate(tokens) if token.startswith(("\\citeauthoryear", "\\astron"))), None
    )
    if start is not None:
        with tex.reading(tokens[start + 1 :]):
            parts = [tex.render_plain(tex.argument()) for _ in range(3)]
        reference.authors, reference.year = parts[1:] if parts[2] else parts[:2]
        return
    label = tex.render_plain(tokens)
    match = re.match(r"(.+?) ?\(([^()]*)\)", label) or re.fullmatch(r"(.+?),? ((?:19|20)\d\d[a-z]?)", label)
    if match:
        reference.authors, reference.year = match[1], match[2]
        if not match[2]:  # natbib falls back to numbers as soon as one year is missing.
            tex.paper.numeric_citations = tex.paper.numeric_citations is not False
    else:
        reference.label = label


def add_reference(tex: Engine, reference: Reference) -> None:
    references = tex.paper.references
    if reference.key not in references:
        tex.paper.numbered_references += not reference.label
        reference.number = tex.paper.numbered_references
        references[reference.key] = reference


@command("bibitem harvarditem")
def _bibitem(tex: Engine, token: str) -> None:
    label = tex.optional()
    if token == "\\harvarditem":
        authors = tex.argument()
        label = [*(label or authors), "(", *tex.argument(), ")"]
    reference = Reference(tex.name())
    if label:
        _read_label(tex, reference, label)
    _start_entry(tex, reference)


def _start_entry(tex: Engine, reference: Reference) -> None:
    def close() -> None:
        reference.text = tex.flatten(tex.collect())
        tex.paper.open_reference = None

    for index in range(len(tex.groups) - 1, tex.outer_groups - 1, -1):
        if tex.groups[index].name == ENTRY:
            tex.close_groups(index)
            break
    if reference.key in tex.paper.references:
        reference.key += f" {len(tex.paper.references)}"
    add_reference(tex, reference)
    tex.open_group(ENTRY, close)
    tex.divert()
    tex.paper.open_reference = reference


@command("newblock")
def _newblock(tex: Engine, _: str) -> None:
    reference = tex.paper.open_reference
    if reference and len(reference.blocks) < BLOCKS_KEPT:
        reference.blocks.append(_written_since(tex, reference.block_start))
        reference.block_start = len(tex.text)
    tex.text.append(" ")


def _written_since(tex: Engine, start: int) -> str:
    text = "".join(tex.text[start:])
    tex.charge(len(text))
    return text


@command("bibinfo")
def _bibinfo(tex: Engine, _: str) -> None:
    field, value = tex.argument(), tex.argument()
    if field == ["title"]:
        value = ["\\@bibtitle", *value]
    tex.push(["{", *value, "}"])


@command("@bibtitle")
def _bibtitle(tex: Engine, _: str) -> None:
    """The title runs to the end of the group."""
    reference, start = tex.paper.open_reference, len(tex.text)

    def close() -> None:
        if reference and not reference.title:
            reference.title = _written_since(tex, start)

    tex.on_close(close)


@command("@reference")
def _reference(tex: Engine, _: str) -> None:
    key, tokens = tex.name(), tex.argument()
    if key not in tex.paper.references:
        reference = Reference(key)
        add_reference(tex, reference)
        reference.text = tex.render(tokens)


@environment("thebibliography mcitethebibliography references biblist")
def _thebibliography(tex: Engine, name: str) -> None:
    if name.endswith("bibliography") or tex.upcoming() == "{":
        tex.argument()
    tex.end_paragraph()
    drop_references_heading(tex)
    tex.divert()
    tex.update(font=0, start_item=lambda: _start_entry(tex, Reference(" ")))
    tex.define("\\reference", compile_rule("g \\item"))
    tex.on_close(lambda: _keep_loose_entries(tex))


def _keep_loose_entries(tex: Engine) -> None:
    for block in tex.collect():
        if isinstance(block, Paragraph) and re.search(r"\d{4}", block.text):
            add_reference(tex, Reference(f" {len(tex.paper.references)}", text=block.text))


def drop_references_heading(tex: Engine) -> None:
    """The writer gives the reference list its own."""
    if tex.blocks and without_fonts(text_of(tex.blocks[-1])).lower() in ("references", "bibliography"):
        tex.blocks.pop()
