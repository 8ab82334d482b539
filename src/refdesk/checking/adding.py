"""Which citations a file already has, and the text that adds the others."""

import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from ..errors import InvalidInputError
from ..formats.bibtex.database import Entry, select_entries
from ..formats.bibtex.editing import append_entries
from ..formats.bibtex.file import BibFile
from ..formats.bibtex.references import ARXIV_FIELDS, read_reference
from ..formats.bibtex.storage import BibStorage
from ..formats.bibtex.syntax import parse
from ..formats.citation import Citation, free_key
from ..lookup.batch import Batch
from ..matching.comparison import compare, is_named
from ..matching.titles import title_key
from ..papers.record import Record
from ..papers.reference import Reference
from ..settings import Settings
from ..workspace import Workspace

_KEY = re.compile(r"@\s*+\w++\s*+[{(]\s*+(?=([^\s,{}]{1,500}))")
"""Also in comments: BibTeX reads the entries there, and stops at a repeated key."""
_ID_FIELDS = frozenset({"doi", "biburl", *ARXIV_FIELDS})
_NUMBER = re.compile(r"[1-9][0-9]*")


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
    present = _Present(file, [outcome.value for outcome in batch.results if outcome.value])
    taken = {match[1].lower() for match in _KEY.finditer(file.text)}
    new: dict[str, Citation] = {}
    results = []
    for outcome in batch.results:
        citation = outcome.value
        held = citation and present.find(citation)
        if held:
            outcome = replace(outcome, value=held)
        elif citation and not file.can_hold(citation.bibtex):
            refusal = (
                f"This entry needs characters beyond ASCII, and the encoding of {file.name} is not UTF-8. "
                "Save the file as UTF-8."
            )
            outcome = replace(outcome, value=None, error=InvalidInputError(refusal))
        elif citation:
            if citation.key not in new:
                new[citation.key] = replace(citation.under(free_key(citation.key, taken)), added=True)
                taken.add(new[citation.key].key.lower())
            outcome = replace(outcome, value=new[citation.key])
        results.append(outcome)
    warnings = present.warnings if new else []
    addition = append_entries(file, [citation.bibtex for citation in new.values()]) if new else ""
    return replace(batch, results=results, warnings=[*batch.warnings, *warnings]), addition


class _Present:
    """The entries of a file that may be these citations, by their ids and titles."""

    def __init__(self, file: BibFile, citations: list[Citation]) -> None:
        records = [record for citation in citations for record in citation.paper.records]
        self._wanted = {name for record in records for name in _ids_and_title(record)}
        ids = {each for record in records for each in (record.doi, record.dblp_key, record.arxiv_id) if each}
        self._id_numbers = {frozenset(_NUMBER.findall(each)) for each in ids}
        self.warnings: list[str] = []
        """Why what is appended may not be read."""
        self._entries: dict[object, list[tuple[Entry, Reference]]] = defaultdict(list)
        unclosed: set[int] = set()
        for entry in select_entries(file, parse(file.text, unclosed), self._is_wanted):
            reference = read_reference(entry)
            for name in _given(reference):
                self._entries[name].append((entry, reference))
        if unclosed:
            line = file.text.count(file.newline, 0, min(unclosed)) + 1
            self.warnings.append(
                f"{file.name}:{line} opens a comment that is not closed, and biber stops there."
            )

    def _is_wanted(self, entry: Entry) -> bool:
        if entry.fault:
            if not self.warnings:
                self.warnings.append(
                    f"{entry.place} is malformed, and BibTeX may misread what follows. {entry.fault}"
                )
            return False
        return self._may_be_wanted(entry) and not self._wanted.isdisjoint(_given(read_reference(entry)))

    def _may_be_wanted(self, entry: Entry) -> bool:
        """Rules out most entries at a fraction of the cost of reading them as references."""
        values = entry.values
        title = values.get("title", "")
        is_plain = not ("subtitle" in values or "chapter" in values or "<" in title or "&" in title)
        if not is_plain or title_key(title) in self._wanted:
            return True
        # However an id is escaped or linked, its numbers stay.
        places = " ".join([entry.key, *(values[name] for name in values.keys() & _ID_FIELDS)])
        numbers = set(_NUMBER.findall(unquote(places)))
        return any(map(numbers.issuperset, self._id_numbers))

    def find(self, citation: Citation) -> Citation | None:
        names = [name for record in citation.paper.records for name in _ids_and_title(record)]
        nearby = (pair for name in names for pair in self._entries.get(name, ()))
        fitting = [
            (entry, reference) for entry, reference in nearby if _cites(reference, citation, set(names))
        ]
        if not fitting:
            return None
        entry, reference = min(fitting, key=lambda pair: pair[1].is_preprint == citation.published)
        note = ""
        if reference.is_preprint and citation.published:
            note = f"The entry at {entry.place} cites the preprint; fixing the file upgrades it."
        elif reference.venues and not citation.published:
            note = f"The entry at {entry.place} cites a publication, not the preprint."
        return replace(citation.under(entry.key), added=False, note=f"{note} {citation.note}".strip())


def _ids_and_title(record: Record) -> tuple[object, ...]:
    return (*record.refs, title_key(record.title))


def _given(reference: Reference) -> tuple[object, ...]:
    return (*reference.refs, title_key(reference.title))


def _cites(reference: Reference, citation: Citation, names: set[object]) -> bool:
    match = compare(reference, citation.paper)
    has_authors, has_title = match.has_authors, not match.differs_in("title")
    if is_named(reference, citation.record):
        return has_title or has_authors
    if citation.published and reference.venues:
        # Another venue, or the same one in another year, is another thing to cite.
        is_other = match.record.id != citation.record.id or match.differs_in("venue")
        if is_other or (reference.doi and citation.record.doi and match.differs_in("year")):
            return False
    if not names.isdisjoint(reference.refs):
        return has_title or has_authors
    return has_title and (has_authors or (not match.problems and bool(reference.year)))
