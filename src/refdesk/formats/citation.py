"""Which of a paper's records is cited, and what the reader should know about the entry."""

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from ..errors import InvalidInputError, NotFoundError, UnavailableError
from ..notes import Note
from ..papers.paper import Paper
from ..papers.record import Record
from ..tex.escaping import UNICODE_ONLY
from ..text import shorten
from .bibtex.render import STYLES, RenderedEntry, preprint_year, render

if TYPE_CHECKING:
    from ..lookup.batch import Batch


class Citation(Struct, frozen=True):
    """`str()` gives the BibTeX."""

    entry: RenderedEntry
    record: Record
    """The one record that the entry is made from."""
    paper: Paper
    note: str = ""
    added: bool | None = None
    """Whether the entry was appended to a `.bib` file or was there already. None if no file was named."""

    @property
    def bibtex(self) -> str:
        return str(self.entry)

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
        return self.bibtex

    def to_json(self) -> dict[str, Any]:
        return {
            "bibtex": self.bibtex,
            "key": self.key,
            "source": self.source,
            "published": self.published,
            "note": self.note or None,
            "paper": self.paper.to_json(),
        } | ({} if self.added is None else {"added": self.added})


def check_style(style: str) -> None:
    if style not in STYLES:
        raise InvalidInputError(
            f"There is no style {shorten(str(style))!r}. Choose from {', '.join(STYLES)}."
        )


def cite(paper: Paper, *, preprint: bool = False, style: str = "dblp") -> Citation:
    """The most authoritative record, or with `preprint` the arXiv one."""
    check_style(style)
    record = paper.preprint if preprint else paper.best
    if record is None:
        title = shorten(paper.title)
        if paper.warnings:
            raise UnavailableError(f'Cannot tell whether "{title}" is on arXiv. {" ".join(paper.warnings)}')
        raise NotFoundError(
            f'No arXiv copy of "{title}" was found. Without the preprint option it can be cited.'
        )
    entry = render(record, style, version=paper.version)
    return Citation(entry, record, paper, " ".join([*paper.remarks, *_notes(paper, record, entry)]))


def _notes(paper: Paper, record: Record, entry: RenderedEntry) -> Iterator[str]:
    if record.formal:
        if paper.version:
            yield f"This is the published entry; the preprint option gives arXiv's v{paper.version}."
    elif paper.published:
        yield f"This cites the preprint. It was published in {paper.best.place} ({paper.best.id})."
    elif paper.status == "unknown":
        yield "This cites the preprint. Whether it has been published could not be checked."
    else:
        yield "This cites a preprint: no publication was found."
    if record.is_mirror:
        yield "It is made from dblp's copy of arXiv's record, with the year of the first version."
    elif record.is_preprint and record.updated[:4] not in ("", str(preprint_year(record))):
        later = f"v{record.version}" if record.version else "the latest"
        yield f"The year is that of the first version; {later} is from {record.updated[:4]}."
    if any(UNICODE_ONLY in value for value in entry.fields.values()):
        yield "pdfLaTeX prints a question mark for some of its characters; XeLaTeX and LuaLaTeX can set them."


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


def free_key(key: str, taken: set[str]) -> str:
    """`key`, `key-2`, `key-3` and so on. `taken` is in lower case, as BibTeX ignores the case of keys."""
    choices = (key if number == 1 else f"{key}-{number}" for number in count(1))
    return next(choice for choice in choices if choice.lower() not in taken)
