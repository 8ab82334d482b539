"""From the bytes of a PDF to a `Document`: open it with pdfium, and run the stages in order."""

import re
import threading

import pypdfium2 as pdfium

from ...errors import ExtractionError
from ..document import CutOffError, Document
from . import front, layout
from .algorithms import take_algorithms
from .blocks import BlockWriter
from .captions import CAPTION
from .characters import Joiner
from .citation_marks import bracket_raised_citations
from .drawings import read_drawings
from .figures import take_figures
from .footnotes import take_footnotes
from .formulas import take_formulas
from .glyphs import Glyphs
from .headings import letters, mark_headings, raise_to_top
from .line_numbers import LineNumbers
from .lines import read_lines
from .margins import drop_margins
from .model import Body, Bookmark, Page, Segment
from .references import take_references
from .statements import take_statements
from .table_floats import take_tables
from .tables import could_have_table, mark_tables

_FRONT_MATTER = 3000
"""Characters. More than this between title and abstract is no list of authors."""
_MANY_EQUATIONS = 20  # equals signs; prose has a few too
_PAGES_LISTED = 20
# pdfium crashes when two threads use it at once, even on different files.
PDFIUM_LOCK = threading.Lock()


def read_pdf(data: bytes, *, max_pages: int) -> Document:
    """Raises `ExtractionError` for a file that is not a whole, readable PDF with text in it."""
    pages, bookmarks, stated_title = _read_file(data, max_pages)
    body = layout.find_body(pages)
    drop_margins(pages, body)
    document = Document()
    _check_text(pages, document)
    joiner = Joiner([line.text for page in pages for line in page.lines])
    writer = BlockWriter(joiner, body)
    segments: list[Segment] = []
    for number, page in enumerate(pages):
        on_page = take_algorithms(layout.segments(page, number, body), page, writer.prose)
        segments += take_figures(on_page, page, body, joiner, writer.prose)
    segments = take_tables(segments, pages, body, writer.prose)
    title, after_title = front.take_title(segments, stated_title, body)
    if title:
        document.title = writer.prose(title.texts).rstrip("∗†‡ ").removesuffix("\\*")
    segments = mark_headings(segments, bookmarks, body)
    for segment in segments:
        # A cover page's title is printed again over the text.
        if title and segment.role == "heading" and letters(segment.text) == letters(title.text):
            segment.role = "text"
    document.references = take_references(segments, writer.prose)
    document.footnotes = take_footnotes(segments, writer.prose)
    imprint = front.find_imprint(segments, title, pages[title.page], body) if title else []
    segments = _take_front(segments, after_title, imprint, body, writer, document)
    raise_to_top(segments)
    segments = take_formulas(segments, pages, body)
    document.blocks = writer.blocks(take_statements(segments, body, writer))
    bracket_raised_citations(document)
    return document


def _take_front(
    segments: list[Segment],
    after_title: int,
    imprint: list[Segment],
    body: Body,
    writer: BlockWriter,
    document: Document,
) -> list[Segment]:
    """Give the document its authors and abstract, and return the other segments."""
    printed = set(map(id, imprint))
    after_title -= sum(id(segment) in printed for segment in segments[:after_title])
    segments = [segment for segment in segments if id(segment) not in printed]
    # What the publisher adds is kept with the byline, where it interrupts nothing.
    document.authors = [writer.prose(segment.texts) for segment in imprint]
    start = front.find_abstract(segments)
    if start is None:
        start = front.guess_abstract(segments, after_title, body)
    if start is None:
        return segments
    end = front.join_structured_abstract(segments, start) or front.abstract_end(segments, start)
    abstract = [segment for segment in segments[start:end] if segment.role == "text"]
    asides = [segment for segment in segments[start:end] if segment.role != "text"]
    document.abstract = writer.blocks(abstract)
    before, byline = segments[: min(after_title, start)], segments[after_title:start]
    if sum(len(segment.text) for segment in byline) < _FRONT_MATTER:
        # A teaser figure may stand between the two.
        names = [segment for segment in byline if segment.role != "caption"]
        document.authors[:0] = [writer.prose(segment.texts).rstrip(",") for segment in names]
        byline = [segment for segment in byline if segment.role == "caption"]
    return [*before, *byline, *asides, *segments[end:]]


def _check_text(pages: list[Page], document: Document) -> None:
    texts = ["".join(line.text for line in page.lines) for page in pages]
    if not any(texts):
        raise ExtractionError(
            "The PDF holds no text: it seems to be a scan. Run it through OCR, or find another copy."
        )
    sample = "".join(text[:500] for text in texts[:40]).replace(" ", "")
    if 2 * len(re.sub(r"\W", "", sample)) < len(sample):
        raise ExtractionError("The PDF's text is unreadable: its fonts do not say which letters they draw.")
    if sum(text.count("=") for text in texts) > _MANY_EQUATIONS:
        document.warnings.append(
            "Formulas from a PDF are flat text, and may have lost symbols or their layout."
        )
    empty = [number for number, text in enumerate(texts, 1) if not text]
    if empty:
        listed = ", ".join(map(str, empty[:_PAGES_LISTED])) + (", …" if len(empty) > _PAGES_LISTED else "")
        document.warnings.append(
            f"No text on {len(empty)} of {len(pages)} pages ({listed}): scanned, blank or unreadable."
        )
        document.damaged = 2 * len(empty) > len(pages)


def _read_file(data: bytes, max_pages: int) -> tuple[list[Page], list[Bookmark], str]:
    """The last is the title in the file's properties, where it is often wrong."""
    _check_whole(data)
    with PDFIUM_LOCK:
        try:
            pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise ExtractionError("The PDF is encrypted: save a copy without its password.") from error
            raise ExtractionError("The PDF is broken and cannot be opened.") from error
        try:
            if len(pdf) > max_pages:
                raise ExtractionError(
                    f"The PDF has {len(pdf):,} pages, more than the {max_pages:,} that pdf_max_pages allows."
                )
            line_numbers = LineNumbers()
            pages = [_page(pdf, index, line_numbers) for index in range(len(pdf))]
            return pages, _bookmarks(pdf), _title(pdf)
        finally:
            pdf.close()


def _check_whole(data: bytes) -> None:
    if b"%PDF-" not in data[:1024]:
        raise ExtractionError("The file is not a PDF.")
    # pdfium would read what there is of a cut-off file, and pass it off as the whole.
    end = data.rfind(b"%%EOF")
    if end < 0 or data.find(b" obj", end) >= 0:
        raise CutOffError("The PDF is cut off: its end is missing. Download it again.")


def _page(pdf: pdfium.PdfDocument, index: int, line_numbers: LineNumbers) -> Page:
    try:
        page = pdf[index]
        text = page.get_textpage()
    except pdfium.PdfiumError:
        return Page(0, [])
    bounds = page.get_bbox()
    _, bottom, _, top = bounds
    glyphs = Glyphs(text.raw, top)
    lines = read_lines(glyphs, line_numbers)
    captions = [line for line in lines if CAPTION.match(line.text)]
    drawings = read_drawings(page.raw, bounds) if captions or could_have_table(lines) else []
    mark_tables(glyphs, lines, captions, drawings, top)
    page.close()
    return Page(top - bottom, lines, top, drawings)


def _bookmarks(pdf: pdfium.PdfDocument) -> list[Bookmark]:
    bookmarks = []
    for item in pdf.get_toc():
        target = item.get_dest()
        try:
            bookmarks.append(Bookmark(item.get_title(), item.level + 1, target and target.get_index()))
        except UnicodeDecodeError:
            continue
    return bookmarks


def _title(pdf: pdfium.PdfDocument) -> str:
    try:
        return str(pdf.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""
