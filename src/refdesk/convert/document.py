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
    """The first row is the header. A spanning cell is repeated in every row and column that it covers."""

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


class Picture(Struct):
    """Where an image or a drawing stands."""

    address: str = ""
    """A file of the project, a page's `src`, or `page_address` of a PDF. Empty for a drawing in TeX."""
    words: str = ""
    """What a drawing prints, as plain text."""


class Float(Struct):
    """A figure, table or algorithm, with all that belongs to it. A subfigure has a `Caption` inside."""

    label: str
    """Such as "Table 5"."""
    caption: str
    blocks: "list[Block]"


class Statement(Struct):
    """A theorem, lemma, definition or the like, without its proof."""

    label: str
    """Such as "Theorem 3"."""
    title: str
    blocks: "list[Block]"


Block = Heading | Paragraph | Formula | Code | Table | Caption | Items | Quote | Picture | Float | Statement


def page_address(page: int, region: tuple[float, float, float, float]) -> str:
    """A region of a PDF's page, from 1: left, bottom, right and top, in the page's own points."""
    return f"paper.pdf#page={page}&box={','.join(f'{edge:.0f}' for edge in region)}"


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
    base: str = ""
    """What a web page says that its links are relative to."""
