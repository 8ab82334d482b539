"""LaTeX and plain TeX source to a `Document`. Nothing is run, and nothing outside the given files is read."""

from collections.abc import Mapping

from ...errors import ExtractionError
from ..document import SUPPLEMENT_REFERENCES, Document, Heading, Paragraph

# Imported for the commands that they register.
from . import (  # noqa: F401
    algorithms,
    arithmetic,
    crossrefs,
    equations,
    floats,
    footnotes,
    front,
    inference,
    listings,
    loops,
    presets,
    quantities,
    tables,
    text,
)
from .assemble import assemble
from .bibliography import read_bbl, read_references
from .engine import Engine, text_of
from .environments import unknown
from .includes import NewVerbatimError, run_postponed
from .paper import Paper
from .sources import Sources, find_documents
from .stream import BudgetError

_MAX_SUPPLEMENTS = 3  # Each has a budget of its own.
_MAX_UNREAD_NAMED = 10  # Keeps the warnings short.
_MIN_BODY = 2000  # Characters. With less, the files that are missing held the paper.
_OVER_BUDGET = "passes the budget for macro expansion and nesting"


def read_latex(files: Mapping[str, bytes], main: str | None = None) -> Document:
    """Reads a paper from its files, by relative POSIX name.

    `files` may hold more than it lists, if `main` is given. What was lost is told in
    `warnings`. Raises `ExtractionError` if there is nothing to show.
    """
    main, *supplements = [main] if main else find_documents(files)
    if main not in files:
        raise ExtractionError(f"The main file {main} is missing.")
    document = _read(files, main)
    for number, name in enumerate(supplements[:_MAX_SUPPLEMENTS], 1):
        try:
            _append(document, _read(files, name, note_prefix=f"S{number}."))
        except ExtractionError as error:
            document.warnings.append(error.message)
    for name in supplements[_MAX_SUPPLEMENTS:][:_MAX_UNREAD_NAMED]:
        document.warnings.append(f"The supplement {name} was not read.")
    return document


def _read(files: Mapping[str, bytes], main: str, note_prefix: str = "") -> Document:
    tex = Engine(Sources(files, main), unknown, Paper(note_prefix=note_prefix))
    try:
        _run(tex)
    except NewVerbatimError:
        tex = Engine(Sources(files, main, tex.sources.verbatim), unknown, Paper(note_prefix=note_prefix))
        _run(tex)
    if tex.paper.hides_numbers:
        paper = Paper(note_prefix=note_prefix, referred_before=tex.paper.referred)
        tex = Engine(Sources(files, main, tex.sources.verbatim), unknown, paper)
        _run(tex)
    paper = tex.paper
    try:
        document = assemble(tex)
    except (BudgetError, RecursionError) as error:
        raise ExtractionError(f"{main} {_OVER_BUDGET}.") from error
    if not (document.blocks or document.abstract or document.references):
        raise ExtractionError(" ".join([f"{main} holds no text.", *document.warnings]))
    if paper.document_class and not paper.ended and not document.damaged:
        document.warnings.append(f"{main} ends before \\end{{document}}: the text may be cut off.")
        document.damaged = True
    if paper.missing_files and sum(len(text_of(block)) for block in document.blocks) < _MIN_BODY:
        document.damaged = True
    return document


def _is_bbl(name: str) -> bool:
    return name.lower().endswith(".bbl")


def _run(tex: Engine) -> None:
    def body() -> None:
        tex.run_preset(presets.LATEX + presets.PLAIN)
        if _is_bbl(tex.sources.main):
            read_bbl(tex, tex.sources.main)
        else:
            tex.execute(tex.lex(tex.load(tex.sources.main)))
        tex.muted = False
        run_postponed(tex)

    for stage in (body, lambda: read_references(tex)):
        try:
            stage()
        except (BudgetError, RecursionError):
            tex.warnings.append(f"{tex.sources.main} {_OVER_BUDGET}: the text is cut off there.")
            tex.damaged = True
            tex.work, tex.muted = 0, False
    tex.end_paragraph()


def _append(document: Document, supplement: Document) -> None:
    """A supplement is a document of its own, with its own numbers for notes and references."""
    known = {block.text for block in document.blocks if isinstance(block, Paragraph)}
    repeated = [block.text in known for block in supplement.blocks if isinstance(block, Paragraph)]
    if 2 * sum(repeated) > len(repeated):
        return  # Another copy of what has been read.
    document.blocks += Heading(1, f"Supplement: {supplement.title}".rstrip(": ")), *supplement.abstract
    document.blocks += supplement.blocks
    document.footnotes += (note for note in supplement.footnotes if note.label != "authors")
    if supplement.references:
        document.blocks.append(Heading(2, SUPPLEMENT_REFERENCES))
        document.blocks += (Paragraph(f"[{entry.label}] {entry.text}") for entry in supplement.references)
    document.warnings += supplement.warnings
