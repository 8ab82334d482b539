"""From the bytes of a PDF to a `Document`."""

import re

from ...errors import ExtractionError
from ..document import Document
from . import front, layout
from .blocks import Writer
from .file import read_file
from .headings import letters, mark_headings
from .hyphens import Joiner
from .margins import drop_margins
from .model import Body, Page, Passage
from .references import take_references

_FRONT_MATTER = 3000
"""Characters. More than this between title and abstract is no list of authors."""


def read_pdf(data: bytes, *, max_pages: int) -> Document:
    """Raises `ExtractionError` for a file that is not a whole, readable PDF with text in it."""
    contents = read_file(data, max_pages)
    pages = contents.pages
    body = layout.find_body(pages)
    drop_margins(pages, body)
    document = Document()
    _check_text(pages, document)
    writer = Writer(Joiner([line.text for page in pages for line in page.lines]), body)
    passages = [
        passage for number, page in enumerate(pages) for passage in layout.passages(page, number, body)
    ]
    title, after_title = front.take_title(passages, contents.title, body)
    if title:
        document.title = writer.prose(title.text.split("\n")).rstrip("∗†‡ ").removesuffix("\\*")
    passages = mark_headings(passages, contents.bookmarks, body)
    for passage in passages:
        # A cover page's title is printed again over the text.
        if title and passage.role == "heading" and letters(passage.text) == letters(title.text):
            passage.role = "text"
    document.references = take_references(passages, writer.prose)
    document.footnotes = writer.take_footnotes(passages)
    passages = _take_front(passages, after_title, body, writer, document)
    document.blocks = writer.blocks(passages)
    return document


def _take_front(
    passages: list[Passage], after_title: int, body: Body, writer: Writer, document: Document
) -> list[Passage]:
    """Give the document its authors and abstract, and return the other passages."""
    start = front.find_abstract(passages)
    if start is None:
        start = front.guess_abstract(passages, after_title, body)
    if start is None:
        return passages
    end = front.abstract_end(passages, start)
    abstract = [passage for passage in passages[start:end] if passage.role == "text"]
    asides = [passage for passage in passages[start:end] if passage.role != "text"]
    document.abstract = writer.blocks(abstract)
    before, byline = passages[: min(after_title, start)], passages[after_title:start]
    if sum(len(passage.text) for passage in byline) < _FRONT_MATTER:
        # A teaser figure may stand between the two.
        names = [passage for passage in byline if passage.role != "caption"]
        document.authors = [writer.prose(passage.text.split("\n")).rstrip(",") for passage in names]
        byline = [passage for passage in byline if passage.role == "caption"]
    return [*before, *byline, *asides, *passages[end:]]


def _check_text(pages: list[Page], document: Document) -> None:
    texts = ["".join(line.text for line in page.lines) for page in pages]
    if not any(texts):
        raise ExtractionError(
            "The PDF holds no text: it seems to be a scan. Run it through OCR, or find another copy."
        )
    sample = "".join(text[:500] for text in texts[:40]).replace(" ", "")
    if 2 * len(re.sub(r"\W", "", sample)) < len(sample):
        raise ExtractionError("The PDF's text is unreadable: its fonts do not say which letters they draw.")
    if sum(text.count("=") for text in texts) > 20:
        document.warnings.append(
            "Formulas from a PDF are flat text, and may have lost symbols or their layout."
        )
    empty = [number for number, text in enumerate(texts, 1) if not text]
    if empty:
        listed = ", ".join(map(str, empty[:20])) + (", …" if len(empty) > 20 else "")
        document.warnings.append(
            f"No text on {len(empty)} of {len(pages)} pages ({listed}): scanned, blank or unreadable."
        )
        document.damaged = 2 * len(empty) > len(pages)
