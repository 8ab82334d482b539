"""From the bytes of a paper to Markdown, by the reader that their content calls for.

Each reader is imported only when it is needed: loading them costs more than reading most papers.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..errors import ExtractionError, InvalidInputError, RefdeskError
from ..papers.reference import Reference
from ..settings import Settings
from ..text import decode, printable, shorten
from ..workspace import Workspace
from ..workspace.kinds import IMAGE, PLAIN_SUFFIXES, TEX_PART, is_tex_document
from .document import Document
from .markdown import to_markdown

CONVERTER_VERSION = 2
"""Part of every cache key. Raise it when the readers or the writer give better text for the same input."""

Format = Literal["pdf", "html", "archive", "text"]


class Conversion(Struct, kw_only=True):
    markdown: str
    title: str = ""
    warnings: list[str] = []
    damaged: bool = False
    cut_off: bool = False
    references: list[Reference] | None = None
    """None if they were not read: from plain text, or by release 0.1, whose texts the cache may hold."""
    files: dict[str, bytes] = {}
    """The text files of a source archive."""
    base: str = ""
    """What a web page says that its links are relative to."""


def format_of(data: bytes) -> Format:
    head = data[:1024]
    if head.startswith((b"\x1f\x8b", b"PK\x03\x04")) or head[257:262] == b"ustar":
        return "archive"
    # Without zeros and byte-order marks, UTF-16 reads like ASCII.
    opening = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if opening.startswith(b"%PDF-") or (b"%PDF-" in head and b"%%EOF" in data[-1024:]):
        return "pdf"
    if re.match(rb"<[!?A-Za-z]", opening):
        return "html"
    return "archive" if b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")) else "text"


def convert(data: bytes, settings: Settings, path: str = "") -> Conversion:
    """`path` is where a local file lies, so that TeX can include its neighbours. Raises `ExtractionError`."""
    try:
        return _convert(data, settings, Path(path) if path else None)
    except RefdeskError:
        raise
    except MemoryError:
        raise ExtractionError(
            "Converting the file takes too much memory (setting convert_max_bytes)."
        ) from None
    except Exception as problem:  # One reader's fault must not keep the next copy from being tried.
        cause = shorten(f"{type(problem).__name__}: {problem}")
        raise ExtractionError(f"The file could not be converted ({cause}).") from problem


def _convert(data: bytes, settings: Settings, path: Path | None) -> Conversion:
    if not data or data.isspace():
        raise ExtractionError("The file is empty.")
    match format_of(data):
        case "pdf":
            from .pdf.reader import read_pdf

            return _written(read_pdf(data, max_pages=settings.pdf_max_pages))
        case "html":
            from .html.page import read_html

            return _written(read_html(data))
        case "text" if path and path.suffix.lower() in PLAIN_SUFFIXES:
            return Conversion(markdown=printable("\n".join([*decode(data).splitlines(), ""])))
        case "text" if path:
            from .latex.reader import read_latex

            if b"\\" not in data:
                raise ExtractionError(f"{path.name} is not a PDF, a web page, TeX or an archive of TeX.")
            return _written(read_latex(_Neighbours(path, data, settings.download_max_bytes), path.name))
        case _:
            from .archive import unpack

            files = unpack(
                data, max_bytes=settings.archive_max_bytes, max_members=settings.archive_max_members
            )

            from .latex.reader import read_latex
            from .latex.sources import find_documents

            # The user's backup or compressed log is no paper.
            if path and not is_tex_document(files[find_documents(files)[0]]):
                raise ExtractionError(f"{path.name} holds no TeX document.")
            return _written(read_latex(files), files)


def _written(document: Document, files: Mapping[str, bytes] = {}) -> Conversion:
    return Conversion(
        markdown=to_markdown(document),
        title=document.title,
        warnings=[shorten(warning, 300) for warning in document.warnings],
        damaged=document.damaged,
        cut_off=document.cut_off,
        references=document.references,
        base=document.base,
        files={name: content for name, content in files.items() if not IMAGE.includes(name)},
    )


class _Neighbours(Mapping[str, bytes]):
    """The parts of a document in and below its folder. Hidden files, settings and code are not among them.

    Images are there by name, without their content.
    """

    def __init__(self, main: Path, data: bytes, max_bytes: int) -> None:
        self._folder = Workspace(main.parent)
        self._main = {main.name: data}
        self._max_bytes = max_bytes

    def _locate(self, name: str) -> Path | None:
        try:
            path = self._folder.locate(f"./{name}")  # to TeX, ~ is not the home
        except InvalidInputError:
            return None
        is_part = TEX_PART.includes(path) or IMAGE.includes(path)
        return path if is_part and self._folder.has_file(path) else None

    def __contains__(self, name: object) -> bool:
        return name in self._main or self._locate(str(name)) is not None

    def __getitem__(self, name: str) -> bytes:
        if name in self._main:
            return self._main[name]
        path = self._locate(name)
        if not path:
            raise KeyError(name)
        if IMAGE.includes(path):
            return b""
        try:
            return self._folder.read(path, TEX_PART, max_bytes=self._max_bytes, setting="download_max_bytes")
        except InvalidInputError as problem:
            raise ExtractionError(problem.text) from None

    def __iter__(self) -> Iterator[str]:
        """The folder could be a whole home, so it is never walked."""
        return iter(self._main)

    def __len__(self) -> int:
        return 1
