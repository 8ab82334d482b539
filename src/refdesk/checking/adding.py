"""Which citations a file already has, and the text that adds the others."""

import re
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from ..bib.citation import Citation, free_key
from ..bib.database import Entry, read_entries
from ..bib.editing import append_entries
from ..bib.file import BibFile
from ..bib.storage import BibStorage
from ..errors import InvalidInputError
from ..lookup.batch import Batch
from ..papers.record import Record
from ..papers.refs import ArxivRef, DblpRef, DoiRef
from ..papers.titles import title_key
from ..settings import Settings
from ..workspace import Workspace
from .claim import Claim, read_claim
from .comparison import compare, is_named


def add_to_file(
    batch: Batch[Citation], path: str | Path, workspace: Workspace, settings: Settings
) -> Batch[Citation]:
    """Each citation comes back under the key that the file has for it."""
    storage = BibStorage(workspace, settings)
    with storage.alone(path):
        file = storage.read(path) if workspace.locate(path).exists() else BibFile(str(path), b"")
        keyed, addition = add_citations(batch, file)
        if addition:
            workspace.write(path, file.data + file.encode(addition))
    return keyed


def add_citations(batch: Batch[Citation], file: BibFile) -> tuple[Batch[Citation], str]:
    """The citations under the file's keys, and the text to append. No service is asked."""
    entries = read_entries([file])
    holdings = _Holdings([entry for entry in entries if not entry.fault])
    # BibTeX also reads entries that look commented out.
    taken = {key.lower() for key in re.findall(r"@\s*\w+\s*[{(]\s*([^\s,{}]+)", file.text)}
    new: dict[str, Citation] = {}
    results = []
    for outcome in batch.results:
        if (citation := outcome.value) and (held := holdings.find(citation)):
            outcome = replace(outcome, value=held)
        elif citation and not file.can_hold(citation.bibtex):
            refusal = f"{file.name} is saved in {file.codec}, which cannot hold this entry. Save it as UTF-8."
            outcome = replace(outcome, value=None, error=InvalidInputError(refusal))
        elif citation:
            if citation.key not in new:
                new[citation.key] = replace(citation.under(free_key(citation.key, taken)), added=True)
                taken.add(new[citation.key].key.lower())
            outcome = replace(outcome, value=new[citation.key])
        results.append(outcome)
    broken = [entry for entry in entries if entry.block.fault and new]
    warnings = [
        f"{entry.place} is malformed, and BibTeX may misread what follows. {entry.fault}"
        for entry in broken[:1]
    ]
    addition = append_entries(file, [citation.bibtex for citation in new.values()]) if new else ""
    return replace(batch, results=results, warnings=[*batch.warnings, *warnings]), addition


class _Holdings:
    """A file's entries, by their ids and titles."""

    def __init__(self, entries: list[Entry]) -> None:
        self._by_mark: dict[object, list[tuple[Entry, Claim]]] = defaultdict(list)
        for entry in entries:
            claim = read_claim(entry)
            for mark in (*claim.ids, title_key(claim.title)):
                self._by_mark[mark].append((entry, claim))

    def find(self, citation: Citation) -> Citation | None:
        marks = [mark for record in citation.paper.records for mark in _marks(record)]
        nearby = (pair for mark in marks for pair in self._by_mark.get(mark, ()))
        fitting = [(entry, claim) for entry, claim in nearby if _cites(claim, citation, set(marks))]
        if not fitting:
            return None
        entry, claim = min(fitting, key=lambda pair: pair[1].is_preprint == citation.published)
        note = ""
        if claim.is_preprint and citation.published:
            note = f"The entry at {entry.place} cites the preprint; fixing the file upgrades it."
        elif claim.venues and not citation.published:
            note = f"The entry at {entry.place} cites a publication, not the preprint."
        return replace(citation.under(entry.key), added=False, note=f"{note} {citation.note}".strip())


def _marks(record: Record) -> tuple[object, ...]:
    return (
        DoiRef(record.doi.lower()),
        DblpRef(record.dblp_key),
        ArxivRef(record.arxiv_id),
        title_key(record.title),
    )


def _cites(claim: Claim, citation: Citation, marks: set[object]) -> bool:
    match = compare(claim, citation.paper)
    has_authors, has_title = match.has_authors, not match.differs_in("title")
    if is_named(claim, citation.record):
        return has_title or has_authors
    if citation.published and claim.venues:
        # Another venue, or the same one in another year, is another thing to cite.
        is_other = match.record.id != citation.record.id or match.differs_in("venue")
        if is_other or (claim.doi and citation.record.doi and match.differs_in("year")):
            return False
    if not marks.isdisjoint(claim.ids):
        return has_title or has_authors
    return has_title and (has_authors or (not match.problems and bool(claim.year)))
