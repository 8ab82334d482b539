"""What one source says about one version of a work."""

import re

from msgspec import Struct

from .refs import ArxivRef, DblpRef, DoiRef, Ref

_WITHDRAWAL = (
    r"(?i)^\W*withdra(wn?|wal)\b|\b(we|I|authors?) (\w+ ){0,4}withdraw"
    r"|\b(paper|article|submission|manuscript|work|preprint|draft|this|it)"
    r"( has been| have been| is being| is| was)?( \w+ly| now)? withdrawn\b(?! from (?!arxiv))"
)


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Only `source` and `title` are required. Text is Unicode; a title may also hold TeX."""

    source: str
    title: str
    authors: tuple[str, ...] = ()
    """Given names first."""
    year: int | None = None
    """For a preprint, the year of its first version."""
    online_year: int | None = None
    """For an article that was online before its volume came out."""
    issued: str = ""
    """When a publication first came out, in ISO 8601, if more than the year is known."""
    formal: bool = False
    """A publication, as opposed to a preprint or another informal report."""
    venue: str = ""
    """The short name: "NIPS", "J. Mach. Learn. Res."."""

    dblp_key: str = ""
    doi: str = ""
    """The publisher's DOI for this very record, never arXiv's own."""
    arxiv_id: str = ""
    """Without a version."""
    links: tuple[str, ...] = ()
    """The main one first."""
    open_link: str = ""

    kind: str = "misc"
    """The BibTeX entry type."""
    title_markup: str = ""
    """The title as escaped XML with `<i>`, `<sub>`, `<sup>`, `<tt>` or `<math tex="…">`, if it has any.

    Without its tags it is `title`."""
    other_titles: tuple[str, ...] = ()
    """What else the source calls it, such as its title in the original language."""
    family_names: tuple[str, ...] = ()
    """One for each author, if the source marks the split. An organisation's is its whole name."""
    editors: tuple[str, ...] = ()
    booktitle: str = ""
    """The full title of the proceedings or book."""
    journal: str = ""
    series: str = ""
    volume: str = ""
    number: str = ""
    pages: str = ""
    publisher: str = ""
    school: str = ""
    isbn: str = ""

    abstract: str = ""
    version: int | None = None
    """The arXiv version that this record describes."""
    submitted: str = ""
    """When the first version was posted, in ISO 8601."""
    updated: str = ""
    """When this version was posted."""
    categories: tuple[str, ...] = ()
    """The primary one first."""
    comment: str = ""
    journal_ref: str = ""
    claimed_dois: tuple[str, ...] = ()
    """Where a preprint's authors or its server say that it was published. They do mistype these."""

    retraction: str = ""
    """The publisher's or dblp's word that the work was retracted or withdrawn, as a sentence."""
    as_of: str = ""
    """The date of the local index that the record comes from, if it does."""

    @property
    def is_preprint(self) -> bool:
        """The archive's own description of a preprint, or a copy of it; not a catalogue's mirror."""
        return bool(self.arxiv_id) and not self.is_catalogued and not self.formal

    @property
    def is_other_preprint(self) -> bool:
        """What a preprint server other than arXiv, such as bioRxiv, has registered under a DOI."""
        return bool(self.doi) and not (self.formal or self.arxiv_id or self.is_catalogued)

    @property
    def is_mirror(self) -> bool:
        """A catalogue's entry for a preprint, such as dblp's CoRR record."""
        return bool(self.arxiv_id) and self.is_catalogued and not self.formal

    @property
    def is_catalogued(self) -> bool:
        """Its editors have put it in order, unlike what authors and publishers deposit."""
        return bool(self.dblp_key)

    @property
    def is_computer_science(self) -> bool:
        return any(category.startswith("cs.") for category in self.categories)

    @property
    def withdrawal(self) -> str:
        """arXiv has no flag for this, so it is read from the comment and may be wrong."""
        if "withdra" in self.comment.lower() and re.search(_WITHDRAWAL, self.comment):
            return f"Possibly withdrawn from arXiv. Its comment reads: {self.comment}"
        return ""

    @property
    def refs(self) -> list[Ref]:
        """The ids that it carries."""
        ids = ((ArxivRef, self.arxiv_id), (DblpRef, self.dblp_key), (DoiRef, self.doi.lower()))
        return [kind(value) for kind, value in ids if value]

    @property
    def origin(self) -> str:
        """Whose word this is. Copies of arXiv's record are no second opinion."""
        return "arxiv" if self.arxiv_id and not self.formal else self.source

    @property
    def id(self) -> str:
        """A reference that leads back to this record."""
        if self.arxiv_id and not self.formal:
            return f"arxiv:{self.arxiv_id}"
        if self.dblp_key:
            return f"dblp:{self.dblp_key}"
        return f"doi:{self.doi.lower()}" if self.doi else f"title:{self.title}"

    @property
    def place(self) -> str:
        """Such as "NIPS 2017"."""
        venue = "arXiv" if self.arxiv_id and not self.formal else self.venue
        return f"{venue} {self.year or ''}".strip()
