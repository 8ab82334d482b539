"""Open a PDF with pdfium, and take out its lines, bookmarks and title."""

import threading

import pypdfium2 as pdfium
from msgspec import Struct

from ...errors import ExtractionError
from ..document import CutOffError
from .lines import read_lines
from .model import Bookmark, Page

# pdfium crashes when two threads use it at once, even on different files.
_PDFIUM = threading.Lock()


class Contents(Struct):
    pages: list[Page]
    bookmarks: list[Bookmark]
    title: str
    """From the file's properties, where it is often wrong."""


def read_file(data: bytes, max_pages: int) -> Contents:
    _check_whole(data)
    with _PDFIUM:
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
            return Contents([_page(pdf, index) for index in range(len(pdf))], _bookmarks(pdf), _title(pdf))
        finally:
            pdf.close()


def _check_whole(data: bytes) -> None:
    start = data[:1024]
    if b"%PDF-" not in start:
        is_page = any(tag in start.lower() for tag in (b"<!doctype html", b"<html", b"<head", b"<body"))
        raise ExtractionError(
            "The file is a web page, not a PDF: the site may have sent a sign-in page or a bot check."
            if is_page
            else "The file is not a PDF."
        )
    # pdfium would read what there is of a cut-off file, and pass it off as the whole.
    end = data.rfind(b"%%EOF")
    if end < 0 or data.find(b" obj", end) >= 0:
        raise CutOffError("The PDF is cut off: its end is missing. Download it again.")


def _page(pdf: pdfium.PdfDocument, index: int) -> Page:
    try:
        page = pdf[index]
        text = page.get_textpage()
    except pdfium.PdfiumError:
        return Page(0, [])
    _, bottom, _, top = page.get_bbox()
    lines = read_lines(text.raw, top)
    page.close()
    return Page(top - bottom, lines)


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
