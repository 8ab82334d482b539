"""One work, merged from the records that describe it."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ..notes import Note, as_notes, distinct_notes
from .people import author_line
from .record import Record
from .refs import Ref

Status = Literal["published", "preprint", "unknown"]


class Paper(Struct, frozen=True, omit_defaults=True):
    id: str
    """Every verb accepts this back, and gives the same work."""
    records: tuple[Record, ...]
    """The most authoritative first. It supplies the title, authors, year and venue."""
    status: Status
    """`preprint`: we asked, and found no publication. `unknown`: we could not ask."""
    version: int | None = None
    """The arXiv version that was asked for, if one was."""
    candidates: tuple[Record, ...] = ()
    """Publications that may be this preprint under another title."""
    notes: tuple[Note | str, ...] = ()
    """What a reader should know about this answer."""
    shortfalls: tuple[Note, ...] = ()
    """What could not be asked, or came from an expired cache entry."""
    retraction_unchecked: bool = False
    """We meant to ask about a retraction, and could not."""

    @property
    def best(self) -> Record:
        return self.records[0]

    @property
    def _described(self) -> Record:
        return (self.preprint if self.version else None) or self.best

    @property
    def title(self) -> str:
        return self._described.title

    @property
    def authors(self) -> tuple[str, ...]:
        return self._described.authors or self.best.editors

    @property
    def year(self) -> int | None:
        return self.best.year

    @property
    def date(self) -> str:
        """When its earliest version appeared, as exactly as is known: "2026-12-25", "2026-12" or "2026"."""
        dates = [(record.submitted or record.issued)[: len("2026-12-25")] for record in self.records]
        years = [str(record.online_year or record.year) for record in self.records if record.year]
        first = min(filter(None, dates), default="")
        first_year = min(years, default="")
        return first if first and (not years or first[:4] <= first_year) else first_year

    @property
    def byline(self) -> str:
        """The authors, and the date where it says more than the year does."""
        date = "" if self.date == str(self.year) else self.date
        return " | ".join(filter(None, (author_line(self.authors), date)))

    @property
    def venue(self) -> str:
        return "" if self.best.is_mirror else self.best.venue

    @property
    def doi(self) -> str:
        return self.best.doi

    @property
    def arxiv_id(self) -> str:
        return next((record.arxiv_id for record in self.records if record.arxiv_id), "")

    @property
    def dblp_key(self) -> str:
        """The key of the record that is cited, or of the preprint's mirror."""
        return next((r.dblp_key for r in self.records if r.dblp_key and r.formal == self.best.formal), "")

    @property
    def published(self) -> bool:
        return self.status == "published"

    @property
    def preprint(self) -> Record | None:
        """arXiv's record, or failing that dblp's mirror of it, or another preprint server's."""
        on_arxiv = [record for record in self.records if record.arxiv_id and not record.formal]
        return next(iter(on_arxiv or [record for record in self.records if record.is_other_preprint]), None)

    @property
    def names_a_publication(self) -> bool:
        """Its preprint's record says where it was published, whether or not that could be confirmed."""
        return bool(self.preprint and (self.preprint.journal_ref or self.preprint.claimed_dois))

    @property
    def other_versions(self) -> list[Record]:
        """Further publications of the same work, such as the journal version of a conference paper."""
        return [
            record
            for record in self.records[1:]
            if record.formal and not _same_publication(record, self.best)
        ]

    @property
    def abstract(self) -> str:
        return next((record.abstract for record in self.records if record.abstract), "")

    @property
    def url(self) -> str:
        if self.best.links and not self.best.is_mirror:
            return self.best.links[0]
        if self.arxiv_id:
            return f"https://arxiv.org/abs/{self.arxiv_id}"
        return f"https://dblp.org/rec/{self.dblp_key}" if self.dblp_key else ""

    @property
    def open_access_url(self) -> str:
        if self.arxiv_id:
            return f"https://arxiv.org/pdf/{self.arxiv_id}"
        return next((record.open_link for record in self.records if record.open_link), "")

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(record.source for record in self.records))

    @property
    def retraction(self) -> str:
        """A publisher's or dblp's word that the cited record was retracted or withdrawn."""
        return next(
            (r.retraction for r in self.records if r.retraction and _same_publication(r, self.best)), ""
        )

    @property
    def withdrawal(self) -> str:
        return self.preprint.withdrawal if self.preprint else ""

    @property
    def refs(self) -> list[Ref]:
        return list(dict.fromkeys(ref for record in self.records for ref in record.refs))

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(map(str, self.shortfalls))

    @property
    def remarks(self) -> list[str]:
        """Everything to tell the reader about the work itself, gravest first."""
        remarks = [self.retraction, self.withdrawal, *map(str, self.notes)]
        others = "; ".join(f"{record.place} ({record.id})" for record in self.other_versions)
        if others:
            remarks.append(f"Also published in {others}.")
        remarks += [
            f'It may have been published as "{r.title}", {r.place} ({r.id}).' for r in self.candidates
        ]
        return [remark for remark in remarks if remark]

    def called(self, name: str) -> "Paper":
        return replace(self, id=name)

    def unconfirmed(self) -> "Paper":
        """For when someone who might know of a publication could not be asked."""
        return self if self.published else replace(self, status="unknown")

    def noting(self, *notes: Note) -> "Paper":
        return replace(self, notes=distinct_notes(as_notes((*self.notes, *notes))))

    def lacking(self, *shortfalls: Note) -> "Paper":
        return replace(self, shortfalls=distinct_notes((*self.shortfalls, *shortfalls)))

    def __str__(self) -> str:
        return " | ".join(filter(None, (self.id, self.title, author_line(self.authors), self.best.place)))

    def to_json(self) -> dict[str, Any]:
        preprint = self.preprint
        index_dates = {record.source: record.as_of for record in self.records if record.as_of}
        extras = {
            "date": self.date,
            "url": self.url,
            "openAccessUrl": self.open_access_url,
            "abstract": self.abstract,
            "arxivVersion": preprint and preprint.version,
            "categories": preprint and list(preprint.categories),
            "retraction": self.retraction,
            "otherVersions": [_brief(record) for record in self.other_versions],
            "candidates": [_brief(record) for record in self.candidates],
            "notes": self.remarks,
            "dblpSnapshot": index_dates.get("dblp"),
            "arxivSnapshot": index_dates.get("arxiv"),
        }
        return {
            "id": self.id,
            "title": self.title,
            "authors": list(self.authors),
            "year": self.year,
            "venue": self.venue or None,
            "doi": self.doi or None,
            "arxivId": self.arxiv_id or None,
            "dblpKey": self.dblp_key or None,
            "status": self.status,
            "published": self.published,
            "sources": self.sources,
        } | {name: value for name, value in extras.items() if value}


def _same_publication(a: Record, b: Record) -> bool:
    return a.id == b.id or (bool(a.doi) and a.doi.lower() == b.doi.lower())


def _brief(record: Record) -> dict[str, Any]:
    known = {"venue": record.venue, "year": record.year, "doi": record.doi, "dblpKey": record.dblp_key}
    return {"id": record.id, "title": record.title} | {name: value for name, value in known.items() if value}
