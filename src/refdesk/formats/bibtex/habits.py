"""What a file's entries have in common, so that a new one can look like them."""

import re
from collections import Counter, deque
from collections.abc import Iterable

from msgspec import Struct

from ...matching.venues import appeared_in, is_workshop
from ...papers.record import Record
from ...tex.decoding import untex
from ...tex.escaping import paired
from .biblatex import is_biblatex
from .database import Entry
from .fields import address, protected
from .key_patterns import Pattern, learn_pattern
from .keys import short_venue
from .layout import Layout, layout_of, learn_layout
from .names import in_order, order_of

_SAMPLE_SIZE = 300  # enough for a majority to show, and learnt from in a tenth of a second
_MOST_WORDS_OF_AN_ACRONYM = 3  # "Proc. CVPR 2016"
_DETAILS = r"[,:] (?=[^,:]*\d)| \["
"""Where a proceedings' title goes on to its acronym and year, its dates or its place."""
_LEAST_COMMAS_OF_A_FULL_TITLE = 3  # dblp's have a town, a country and dates


class Habits(Struct, frozen=True):
    """What is empty was not clear, and is left to the default."""

    format: str = ""
    style: str = ""
    key_pattern: Pattern = ()
    name_order: str = ""
    venues: str = ""
    """How conferences are named: "acronym", "name" or "full"."""
    has_urls: bool = False
    """An entry then gets a `url` even beside a DOI."""
    layout: Layout = Layout()

    def fitted(self, fields: dict[str, str], record: Record) -> dict[str, str]:
        """The record's rendered fields, with people and the conference named as in the file."""
        fields = dict(fields)
        for name in fields.keys() & ("author", "editor"):
            fields[name] = in_order(fields[name], self.name_order)
        if self.venues and record.kind == "inproceedings" and "booktitle" in fields:
            fields["booktitle"] = paired(protected(_conference(record, self.venues)))
        if self.has_urls and record.links:
            fields.setdefault("url", address(record.links[0]))
        return fields


class Sample:
    """A file's last entries: a new one will stand beside them, and they cost little to hold."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries: deque[Entry] = deque(maxlen=_SAMPLE_SIZE)
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        if not entry.fault and "author" in entry.values and "title" in entry.values:
            self._entries.append(entry)

    def habits(self) -> Habits:
        if not self._entries:
            return Habits()
        everything = list(self._entries)
        entries = [entry for entry in everything if not _is_our_preprint(entry)]
        papers = [entry for entry in entries if entry.block.kind in ("article", "inproceedings")]
        conferences = [entry.values["booktitle"] for entry in papers if "booktitle" in entry.values]
        style = _commonest("dblp" if _is_from_dblp(entry) else "short" for entry in papers)
        keys = _commonest("dblp" if entry.key.startswith("DBLP:") else "own" for entry in entries)
        keyed = [(entry.key, entry.values) for entry in entries if entry.first("year", "date")]
        pattern = learn_pattern(keyed) if keys == "own" else ()
        if pattern and not style:
            style = "short"
        venues = _commonest(map(_brevity_of, conferences))
        if style == "dblp" and venues != "acronym":
            venues = ""
        elif style == "short" and not venues:
            venues = "name"
        return Habits(
            format=_commonest(dialect_of(entry) for entry in everything),
            style=style,
            key_pattern=pattern,
            name_order=_commonest(order_of(entry.values["author"]) for entry in entries),
            venues=venues,
            has_urls=2 * sum("url" in entry.values for entry in entries) > len(entries),
            layout=learn_layout(everything[0].file.text, [entry.block for entry in everything]),
        )


def dialect_of(entry: Entry) -> str:
    """Empty if the entry does not show it."""
    if is_biblatex(entry.values):
        return "biblatex"
    return "bibtex" if "year" in entry.values else ""


def _commonest(choices: Iterable[str]) -> str:
    """Empty for a tie."""
    ranked = [*Counter(filter(None, choices)).most_common(2), ("", 0), ("", 0)]
    return ranked[0][0] if ranked[0][1] > ranked[1][1] else ""


def _is_our_preprint(entry: Entry) -> bool:
    """Every style writes these alike, so they do not show which one the user wants."""
    is_ours = entry.first("howpublished") == "arXiv:" + entry.first("eprint") or entry.block.kind == "online"
    return is_ours and layout_of(entry.file.text, entry.block) == Layout()


def _is_from_dblp(entry: Entry) -> bool:
    return entry.key.startswith("DBLP:") or "biburl" in entry.values


def _brevity_of(booktitle: str) -> str:
    if len(untex(booktitle).split()) <= _MOST_WORDS_OF_AN_ACRONYM:
        return "acronym"
    return "full" if booktitle.count(",") >= _LEAST_COMMAS_OF_A_FULL_TITLE else "name"


def _conference(record: Record, brevity: str) -> str:
    """A shorter name is used only if it still tells this venue, and a workshop from its conference."""
    full = record.booktitle or record.venue
    shorter = {"acronym": short_venue(record), "name": re.split(_DETAILS, full)[0]}.get(brevity, full)
    if brevity == "name" and is_workshop(shorter) != is_workshop(full):
        return full
    return shorter if shorter and appeared_in(shorter, record) else full
