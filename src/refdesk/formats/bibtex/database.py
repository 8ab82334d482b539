"""The entries of one or more files as BibTeX sees them: `@string` expanded and `crossref` followed."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from ...text import shorten
from .file import BibFile
from .syntax import Block, Field, parse

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PREDEFINED = {month: month for month in _MONTHS}
_INHERITED = (
    "author",
    "booktitle",
    "journal",
    "journaltitle",
    "eventtitle",
    "year",
    "date",
    "volume",
    "series",
)
_LONGEST_VALUE = 1_000_000
"""Strings that are defined by other strings can double in length at every step."""


class Entry(Struct):
    file: BibFile
    block: Block
    values: dict[str, str]
    """TeX, by field name. A field that is empty or uses an undefined string is left out."""
    fault: str = ""
    undefined: tuple[str, ...] = ()
    """The strings and the `crossref` key that no file defines."""

    @property
    def key(self) -> str:
        return self.file.readable(self.block.key)

    @property
    def place(self) -> str:
        return f"{self.file.name}:{self.block.line}"

    @property
    def parent_key(self) -> str:
        """In lower case."""
        return self.first("crossref", "xdata").lower()

    def first(self, *names: str) -> str:
        """The value of the first of these fields that the entry has."""
        return next((self.values[name] for name in names if name in self.values), "")


def read_entries(files: Sequence[BibFile]) -> list[Entry]:
    """A file's own definitions come before those of the other files, whatever their order."""
    shared = dict(_PREDEFINED)
    for file in files:
        for block in file.blocks:
            _define(block, shared)
    by_file = [list(_entries_of(file, file.blocks, dict(shared))) for file in files]
    everywhere = _by_key([entry for entries in by_file for entry in entries])
    for entries in by_file:
        nearby = _by_key(entries)
        for entry in entries:
            original = nearby.get(entry.key.lower(), entry)
            if original is not entry and not entry.fault:
                entry.fault = (
                    f"The key is already used at line {original.block.line}, so BibTeX skips this entry."
                )
            if entry.parent_key:
                _inherit(entry, nearby.get(entry.parent_key) or everywhere.get(entry.parent_key))
    return [entry for entries in by_file for entry in entries]


def select_entries(file: BibFile, blocks: Iterable[Block], is_wanted: Callable[[Entry], bool]) -> list[Entry]:
    """Holds only what is wanted, however large the file. `is_wanted` sees entries before they inherit."""
    used: set[str] = set()
    chosen = []
    for entry in _entries_of(file, blocks, dict(_PREDEFINED)):
        key = entry.key.lower()
        if key not in used and is_wanted(entry):
            chosen.append(entry)
        if not entry.fault:
            used.add(key)
    heirs = [entry for entry in chosen if entry.parent_key]
    if heirs:
        keys = {entry.parent_key for entry in heirs}
        again = _entries_of(file, parse(file.text), dict(_PREDEFINED))
        parents = _by_key([entry for entry in again if entry.key.lower() in keys])
        for entry in heirs:
            _inherit(entry, parents.get(entry.parent_key))
    return chosen


def _by_key(entries: list[Entry]) -> dict[str, Entry]:
    return {entry.key.lower(): entry for entry in reversed(entries) if not entry.fault}


def _define(block: Block, strings: dict[str, str]) -> None:
    if block.kind != "string":
        return
    for field in block.fields:
        value = _expanded(field, strings)
        if value is not None:
            strings[field.name] = value


def _expanded(field: Field, strings: dict[str, str]) -> str | None:
    if len(field.parts) == 1 and isinstance(field.parts[0], str):
        return field.parts[0]
    parts = []
    for part in field.parts:
        text = part if isinstance(part, str) else strings.get(part.name)
        if text is None:
            return None
        parts.append(text)
    return "".join(parts) if len(parts) == 1 or sum(map(len, parts)) <= _LONGEST_VALUE else None


def _entries_of(file: BibFile, blocks: Iterable[Block], strings: dict[str, str]) -> Iterator[Entry]:
    for block in blocks:
        _define(block, strings)
        if block.kind == "string" and not block.fault:
            continue
        entry = Entry(file, block, {}, block.fault)
        for field in block.fields:
            value = _expanded(field, strings)
            if value is None:
                names = (p.name for p in field.parts if not isinstance(p, str) and p.name not in strings)
                entry.undefined += tuple(f"@string {shorten(name, 40)}" for name in names)
                continue
            value = file.readable(value).strip()
            if value:
                entry.values.setdefault(field.name, value)
        yield entry


def _inherit(entry: Entry, parent: Entry | None) -> None:
    if parent is None:
        entry.undefined += (f"crossref {shorten(entry.first('crossref', 'xdata'), 40)}",)
        return
    inherited = {name: parent.values[name] for name in _INHERITED if name in parent.values}
    if "title" in parent.values and "title" in entry.values:
        inherited.setdefault("booktitle", parent.values["title"])
    if entry.first("year", "date"):
        inherited = {name: value for name, value in inherited.items() if name not in ("year", "date")}
    entry.values = inherited | entry.values
