"""Footnotes."""

from functools import partial

from ..document import Labelled
from .citations import citation
from .engine import Engine, command

_MAX_UNFILLED_NOTES = 20  # Marks further back will never get their text.


@command("footnote tablefootnote endnote footnotemark footnotetext")
def _footnote(tex: Engine, token: str) -> None:
    paper = tex.paper
    tex.optional()
    tokens = [] if token == "\\footnotemark" else tex.argument()
    if token == "\\footnote" and not paper.document_class and tex.upcoming() == "{":
        tokens = tex.argument()  # Plain TeX names the mark first.
    if token == "\\footnotetext" and paper.unfilled_footnotes:
        note = paper.unfilled_footnotes.pop(0)
    else:
        note = Labelled(f"{paper.note_prefix}{len(paper.footnotes) + 1}", "")
        paper.footnotes.append(note)
        if token != "\\footnotetext" or tex.has_text():
            tex.text.append(tex.pieces.late(partial(_mark, tex, note, _cite(tex, note))))
    if token == "\\footnotemark":
        paper.unfilled_footnotes[:] = *paper.unfilled_footnotes[-_MAX_UNFILLED_NOTES:], note
    else:
        note.text = tex.render(["\\@anchor", "{", "footnote", "}", "{", note.label, "}", *tokens])


def _cite(tex: Engine, note: Labelled) -> str:
    """REVTeX cites a footnote like a paper, by the key that is returned. Those in floats stay there."""
    paper = tex.paper
    if not paper.notes_are_references or tex.context.float:
        return ""
    key = f"Note{len(paper.cited_notes) + 1}"
    paper.cited_notes[key] = note
    paper.cited[key] = None
    return key


def _mark(tex: Engine, note: Labelled, key: str) -> str:
    if key and key in tex.paper.references:
        return citation(tex.paper, "cite", [key])
    return tex.pieces.finished(f"[^{note.label}]") if note.text else ""
