"""A citation in no particular format: what it says about the work that it cites."""

from msgspec import Struct

from .people import AuthorList
from .refs import ArxivRef, DblpRef, DoiRef

Id = ArxivRef | DoiRef | DblpRef

_ID_KINDS: dict[str, type[Id]] = {"arxiv": ArxivRef, "doi": DoiRef, "dblp": DblpRef}
_NEVER_PAPERS = frozenset({
    "online", "electronic", "www", "webpage", "software", "dataset", "manual", "patent", "standard", "audio",
    "video", "movie", "music", "artwork", "image", "legislation", "jurisdiction", "letter", "set", "xdata",
    "periodical", "ieeetranbstctl", "control",
})  # fmt: skip


class Reference(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Every field is optional: one from a paper's reference list may have only its label and text."""

    label: str = ""
    """What the citing text calls it, such as "12"."""
    text: str = ""
    """As printed, in inline Markdown."""
    kind: str = "misc"
    """In the terms of BibTeX and biblatex, like `Record.kind`."""
    title: str = ""
    """May hold TeX."""
    other_titles: tuple[str, ...] = ()
    """Other likely bounds of a printed title, where they are in doubt. At most two."""
    authors: AuthorList = AuthorList()
    year: int | None = None
    venues: tuple[str, ...] = ()
    """What it calls the place of publication, which arXiv is not."""
    volume: str = ""
    number: str = ""
    pages: str = ""
    ids: dict[str, str] = {}
    """Such as "doi:10.1109/5.771073", each with the field that gives it. A dblp key is only a hint."""
    bad_ids: dict[str, str] = {}
    """By field: what is meant as an id, but cannot be one."""
    unread: tuple[str, ...] = ()
    """Why some of what it says is not known, such as an undefined `@string`."""
    is_preprint: bool = False
    """It cites the arXiv copy."""
    is_paper: bool = False
    """Our sources should hold it, unlike a book, a report or a web page."""

    @property
    def refs(self) -> list[Id]:
        spelled = (name.partition(":") for name in self.ids)
        return [_ID_KINDS[scheme](value) for scheme, _, value in spelled]

    @property
    def doi(self) -> str:
        return next((ref.doi for ref in self.refs if isinstance(ref, DoiRef)), "")

    @property
    def has_locator(self) -> bool:
        """It names a paper even without a title, as physicists do."""
        return bool(self.authors.names and self.venues and self.volume and self.pages)

    @property
    def is_worth_seeking(self) -> bool:
        is_named = self.title or self.has_locator
        return bool(
            self.ids or self.bad_ids or (is_named and (self.is_paper or self.kind not in _NEVER_PAPERS))
        )
