"""The one shape that every reader produces and the Markdown writer consumes.

Fields called `text`, `title` or `caption`, and table cells, hold inline Markdown on one line: `*emphasis*`,
`` `code` ``, `$TeX$`, `[^1]` for a footnote, and `[12]` or `[Roe, 2020]` for a citation.
"""

from msgspec import Struct

from ..errors import ExtractionError
from ..papers.reference import Reference

SUPPLEMENT_REFERENCES = "References of the supplement"
"""The heading of a list that is not the paper's own."""


class CutOffError(ExtractionError):
    """The end of the file is missing, so another download may be whole."""


class Heading(Struct):
    level: int
    """1 for the paper's top sections."""
    title: str
    number: str = ""


class Paragraph(Struct):
    text: str


class Formula(Struct):
    """Displayed mathematics, without delimiters."""

    tex: str
    number: str = ""


class Code(Struct):
    """Preformatted lines: a listing, verbatim text or an algorithm."""

    lines: str
    language: str = ""


class Table(Struct):
    """The first row is the header. A spanning cell is followed by empty ones."""

    rows: list[list[str]]


class Caption(Struct):
    label: str
    """Such as "Figure 2"."""
    text: str


class Items(Struct):
    items: "list[list[Block]]"
    ordered: bool = False


class Quote(Struct):
    blocks: "list[Block]"


Block = Heading | Paragraph | Formula | Code | Table | Caption | Items | Quote


class Labelled(Struct):
    """A footnote, with the label by which the text points to it."""

    label: str
    text: str


class Document(Struct):
    title: str = ""
    authors: list[str] = []
    abstract: list[Block] = []
    blocks: list[Block] = []
    footnotes: list[Labelled] = []
    references: list[Reference] = []
    warnings: list[str] = []
    """What the reader could not carry over, in words for the user."""
    damaged: bool = False
    """The input is visibly cut off or a failed conversion, so another copy should be preferred."""
    cut_off: bool = False
    """The damage is that of a download that broke off."""
