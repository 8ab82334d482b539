"""Which of a paper's records is cited, and what the reader should know about the entry."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from ..errors import InvalidInputError, NotFoundError, UnavailableError
from ..notes import Note
from ..papers.paper import Paper
from ..papers.record import Record
from ..tex.escaping import LOST_LETTER, UNICODE_ONLY
from ..text import shorten
from .bibtex.keys import short_venue
from .bibtex.render import STYLES, RenderedEntry, preprint_year, render

if TYPE_CHECKING:
    from ..lookup.batch import Batch
    from .bibtex.layout import Layout

BIB_FORMATS = ("bibtex", "biblatex")
FORMATS = (*BIB_FORMATS, "csl-json", "ris")
_NOT_IN_A_KEY = r"""[\s"#%'(),={}\\~]|^\*$"""
"""BibTeX, biber or `\\cite` stops at each of these, and `*` stands for all entries."""
_LONGEST_KEY = 200  # BibTeX breaks its output lines, and longer keys do not survive that


class Wishes(Struct, frozen=True):
    """How the user asked for entries to be written. What is None follows the file, or else the default."""

    style: str | None = None
    format: str | None = None
    key: str | None = None

    def check(self, references: int = 1, *, is_for_a_file: bool = False) -> None:
        for name, value, choices in (("style", self.style, STYLES), ("format", self.format, FORMATS)):
            if value and value not in choices:
                raise InvalidInputError(
                    f"There is no {name} {shorten(str(value))!r}. Choose from {', '.join(choices)}."
                )
        if is_for_a_file and self.format and self.format not in BIB_FORMATS:
            raise InvalidInputError(
                f"A .bib file cannot hold {self.format}. Add to it as bibtex or biblatex, or name no file."
            )
        if not self.key:
            return
        if references > 1:
            raise InvalidInputError(f"A key names one entry, but {references} references were given.")
        if re.search(_NOT_IN_A_KEY, self.key) or not self.key.isprintable() or len(self.key) > _LONGEST_KEY:
            raise InvalidInputError(
                f"BibTeX cannot take the key {shorten(self.key)!r}. "
                f"Use up to {_LONGEST_KEY} letters, digits and signs such as - _ : . /, without spaces."
            )


class Citation(Struct, frozen=True):
    """`str()` gives `text`."""

    entry: RenderedEntry
    """In BibTeX's dialect, whatever the format."""
    record: Record
    """The one record that the entry is made from."""
    paper: Paper
    note: str = ""
    added: bool | None = None
    """Whether the entry was appended to a `.bib` file or was there already. None if no file was named."""
    format: str = "bibtex"
    style: str = "dblp"
    layout: "Layout | None" = None
    """That of the file which the entry is for."""

    @property
    def bibtex(self) -> str:
        """In biblatex's dialect if that is the format, and otherwise in BibTeX's."""
        entry = self.entry
        if self.format == "biblatex":
            from .bibtex.biblatex import in_biblatex

            entry = in_biblatex(entry)
        return self.layout.write(entry) if self.layout else str(entry)

    @property
    def csl(self) -> dict[str, Any]:
        """The CSL-JSON item."""
        from .csl import csl_item

        is_brief = self.style == "short" and self.record.kind == "inproceedings"
        return csl_item(self.record, self.entry, short_venue(self.record) if is_brief else "")

    @property
    def text(self) -> str:
        """The entry in its format. In CSL-JSON that is an array of one item."""
        if self.format == "csl-json":
            return csl_array([self])
        if self.format == "ris":
            from .ris import ris_record

            return ris_record(self.csl)
        return self.bibtex

    @property
    def key(self) -> str:
        return self.entry.key

    @property
    def source(self) -> str:
        if self.record.source == "dblp":
            return "dblp-formal" if self.record.formal else "dblp-corr"
        return self.record.source

    @property
    def published(self) -> bool:
        """Whether the entry cites a publication. `paper.status` says whether there is one."""
        return self.record.formal

    @property
    def shortfalls(self) -> tuple[Note, ...]:
        return self.paper.shortfalls

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.paper.warnings

    def under(self, key: str) -> "Citation":
        """A copy with another key."""
        return replace(self, entry=replace(self.entry, key=key))

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        shape: dict[str, Any] = {
            "bibtex": self.bibtex,
            "key": self.key,
            "source": self.source,
            "published": self.published,
            "note": self.note or None,
            "paper": self.paper.to_json(),
        }
        if self.format != "bibtex":
            shape["format"] = self.format
        if self.format not in BIB_FORMATS:
            shape["text"] = self.text
        if self.added is not None:
            shape["added"] = self.added
        return shape


def csl_array(citations: Iterable[Citation]) -> str:
    """One item a line. A work that is cited twice has one."""
    items = {citation.key: json.dumps(citation.csl, ensure_ascii=False) for citation in citations}
    return "[\n" + ",\n".join(items.values()) + "\n]"


def cite(
    paper: Paper,
    *,
    preprint: bool = False,
    style: str | None = None,
    format: str | None = None,
    key: str | None = None,
) -> Citation:
    """The most authoritative record, or with `preprint` the arXiv one."""
    Wishes(style, format, key).check()
    style, format = style or "dblp", format or "bibtex"
    record = paper.preprint if preprint else paper.best
    if record is None:
        title = shorten(paper.title)
        if paper.warnings:
            raise UnavailableError(f'Cannot tell whether "{title}" is on arXiv. {" ".join(paper.warnings)}')
        raise NotFoundError(
            f'No arXiv copy of "{title}" was found. Without the preprint option it can be cited.'
        )
    entry = render(record, style, version=paper.version)
    notes = [*paper.remarks, *_notes(paper, record)]
    if format in BIB_FORMATS and any(UNICODE_ONLY in value for value in entry.fields.values()):
        notes.append(
            "pdfLaTeX prints a question mark for some of its characters; XeLaTeX and LuaLaTeX can set them."
        )
    citation = Citation(entry, record, paper, " ".join(notes), format=format, style=style)
    return citation.under(key) if key else citation


def _notes(paper: Paper, record: Record) -> Iterator[str]:
    if LOST_LETTER in "".join((record.title, record.venue, *record.authors, *record.editors)):
        yield "Some letters are lost in the source's record. Restore them from the paper itself."
    if record.formal:
        if paper.version:
            yield f"This is the published entry; the preprint option gives arXiv's v{paper.version}."
    elif paper.published:
        yield f"This cites the preprint. It was published in {paper.best.place} ({paper.best.id})."
    elif paper.status == "unknown":
        yield "This cites the preprint. Whether it has been published could not be checked."
    elif paper.names_a_publication:
        yield "This cites the preprint, for want of a record of that publication."
    else:
        yield "This cites a preprint: no publication was found."
    if record.is_mirror:
        yield "It is made from dblp's copy of arXiv's record, with the year of the first version."
    elif record.is_preprint and record.updated[:4] not in ("", str(preprint_year(record))):
        later = f"v{record.version}" if record.version else "the latest"
        yield f"The year is that of the first version; {later} is from {record.updated[:4]}."


def with_unique_keys(batch: "Batch[Citation]") -> "Batch[Citation]":
    """A work that is cited twice keeps one key. Later works with a key that is taken get a suffix."""
    keys: dict[object, str] = {}
    taken: set[str] = set()
    results = []
    for outcome in batch.results:
        citation = outcome.value
        if citation:
            record = citation.record
            # Only authors tell apart works that have no id but their title.
            work = (
                record.id,
                citation.entry.fields.get("eprint"),
                record.id.startswith("title:") and record.authors,
            )
            if work not in keys:
                keys[work] = free_key(citation.key, taken)
                taken.add(keys[work].lower())
            outcome = replace(outcome, value=citation.under(keys[work]))
        results.append(outcome)
    return replace(batch, results=results)


def free_key(key: str, taken: set[str], *, lettered: bool = False) -> str:
    """`key`, `key-2`, `key-3` and so on, or if `lettered` first `keya` to `keyz`.

    `taken` is in lower case, as BibTeX ignores the case of keys.
    """
    endings = chain([""], ascii_lowercase if lettered else "", (f"-{number}" for number in count(2)))
    return next(key + ending for ending in endings if (key + ending).lower() not in taken)
