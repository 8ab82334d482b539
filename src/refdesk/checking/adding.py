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
from ..formats.bibtex.habits import Habits, Sample
from ..formats.bibtex.key_patterns import key_by
from ..formats.bibtex.references import ARXIV_FIELDS, read_reference
from ..formats.bibtex.render import render
from ..formats.bibtex.storage import BibStorage
from ..formats.bibtex.syntax import parse
from ..formats.citation import Citation, Wishes, free_key
from ..lookup.batch import Batch
from ..matching.comparison import compare, is_named
from ..matching.titles import same_title, title_key
from ..papers.record import Record
from ..papers.reference import Reference
from ..settings import Settings
from ..workspace import Workspace

_KEY = re.compile(r"@\s*+\w++\s*+[{(]\s*+(?=([^\s,{}]{1,500}))")
"""Also in comments: BibTeX reads the entries there, and stops at a repeated key."""
_ID_FIELDS = frozenset({"doi", "biburl", *ARXIV_FIELDS})
_NUMBER = re.compile(r"[1-9][0-9]*")


def add_to_file(
    batch: Batch[Citation], path: str | Path, workspace: Workspace, settings: Settings, wishes: Wishes
) -> Batch[Citation]:
    """Each citation comes back under the key that the file has for it."""
    storage = BibStorage(workspace, settings)
    with storage.alone(path):
        file = storage.read(path) if workspace.locate(path).exists() else BibFile(str(path), b"")
        keyed, addition = add_citations(batch, file, wishes)
        if addition:
            workspace.write(path, file.data + file.encode(addition))
    return keyed


def add_citations(batch: Batch[Citation], file: BibFile, wishes: Wishes) -> tuple[Batch[Citation], str]:
    """The citations under the file's keys, and the text to append. No service is asked."""
    present = _Present(file, [outcome.value for outcome in batch.results if outcome.value])
    taken = {match[1].lower() for match in _KEY.finditer(file.text)}
    habits = present.sample.habits()
    new: dict[str, Citation] = {}

    def placed(citation: Citation) -> Citation:
        fitted = _like_its_neighbours(citation, habits, wishes)
        held = present.find(fitted, wishes.key or "")
        if wishes.key and wishes.key.lower() in taken and not (held and _has_key(held, wishes.key)):
            raise InvalidInputError(
                f"{file.name} already has the key {wishes.key!r} for another entry, so nothing was added."
            )
        if held and wishes.key and not _has_key(held, wishes.key):
            return replace(
                held, note=f"The file has this paper as {held.key}, which stays. {held.note}".strip()
            )
        if held:
            return held
        if not file.can_hold(fitted.bibtex):
            raise InvalidInputError(
                f"This entry needs characters beyond ASCII, and the encoding of {file.name} is not UTF-8. "
                "Save the file as UTF-8."
            )
        if citation.key not in new:
            ends_in_year = bool(habits.key_pattern) and fitted.key[-1].isdigit()
            key = free_key(fitted.key, taken, lettered=ends_in_year)
            new[citation.key] = replace(fitted.under(key), added=True)
            taken.add(key.lower())
        return new[citation.key]

    results = []
    for outcome in batch.results:
        try:
            results.append(replace(outcome, value=placed(outcome.value)) if outcome.value else outcome)
        except InvalidInputError as refusal:
            results.append(replace(outcome, value=None, error=refusal))
    warnings = present.warnings if new else []
    addition = append_entries(file, [citation.bibtex for citation in new.values()]) if new else ""
    return replace(batch, results=results, warnings=[*batch.warnings, *warnings]), addition


def _like_its_neighbours(citation: Citation, habits: Habits, wishes: Wishes) -> Citation:
    """A style that was asked for decides the key, the fields and the venue's name."""
    if wishes.style:
        habits = replace(habits, style=wishes.style, key_pattern=(), venues="", has_urls=False)
    style = habits.style or citation.style
    entry = citation.entry
    if style != citation.style:
        entry = render(citation.record, style, version=citation.paper.version)
    key = wishes.key or key_by(habits.key_pattern, entry.fields) or citation.key
    return replace(
        citation,
        entry=replace(entry, key=key, fields=habits.fitted(entry.fields, citation.record)),
        format=wishes.format or habits.format or citation.format,
        style=style,
        layout=habits.layout,
    )


def _has_key(entry: Citation | Entry, key: str) -> bool:
    return entry.key.lower() == key.lower()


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
        self.sample = Sample()
        self._references: dict[int, Reference] = {}
        """By the entry's position."""
        unclosed: set[int] = set()
        for entry in select_entries(file, parse(file.text, unclosed), self._is_wanted):
            # It may have inherited more since it was first read.
            reference = read_reference(entry) if entry.parent_key else self._references[entry.block.start]
            for name in _ids_and_title(reference):
                self._entries[name].append((entry, reference))
        if unclosed:
            line = file.text.count(file.newline, 0, min(unclosed)) + 1
            self.warnings.append(
                f"{file.name}:{line} opens a comment that is not closed, and biber stops there."
            )

    def _is_wanted(self, entry: Entry) -> bool:
        self.sample.add(entry)
        if entry.fault:
            if not self.warnings:
                self.warnings.append(
                    f"{entry.place} is malformed, and BibTeX may misread what follows. {entry.fault}"
                )
            return False
        if not self._may_be_wanted(entry):
            return False
        reference = read_reference(entry)
        if self._wanted.isdisjoint(_ids_and_title(reference)):
            return False
        self._references[entry.block.start] = reference
        return True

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

    def find(self, citation: Citation, key: str) -> Citation | None:
        """Of several entries for the paper, the one with this key comes first."""
        names = [name for record in citation.paper.records for name in _ids_and_title(record)]
        nearby = {pair[0].block.start: pair for name in names for pair in self._entries.get(name, ())}
        fitting = [pair for pair in nearby.values() if _cites(pair[1], citation, set(names))]
        if not fitting:
            return None
        entry, reference = min(
            fitting, key=lambda pair: (not _has_key(pair[0], key), pair[1].is_preprint == citation.published)
        )
        note = ""
        if reference.is_preprint and citation.published:
            note = f"The entry at {entry.place} cites the preprint; fixing the file upgrades it."
        elif reference.venues and not citation.published:
            note = f"The entry at {entry.place} cites a publication, not the preprint."
        return replace(citation.under(entry.key), added=False, note=f"{note} {citation.note}".strip())


def _ids_and_title(work: Record | Reference) -> tuple[object, ...]:
    return (*work.refs, title_key(work.title))


def _cites(reference: Reference, citation: Citation, names: set[object]) -> bool:
    if is_named(reference, citation.record) and same_title(reference.title, citation.record.title):
        return True  # the usual case, which needs no comparison of authors and venues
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
