"""The kinds of file that refdesk touches. Each is an allow-list: what is not named here is refused."""

import re
from pathlib import PurePath

from msgspec import Struct


class FileKind(Struct, frozen=True):
    label: str
    """Completes "it is not ..." in a refusal."""
    suffixes: tuple[str, ...]

    def includes(self, path: str | PurePath) -> bool:
        return PurePath(path).suffix.lower() in self.suffixes


TEX_SUFFIXES = (
    *(".tex", ".ltx", ".latex", ".bbl", ".sty", ".cls", ".clo", ".bbx", ".cbx", ".dbx"),
    *(".tikz", ".pgf", ".pdf_tex", ".eps_tex", ".pstex_t", ".pdf_t"),
)
PLAIN_SUFFIXES = (".md", ".markdown", ".txt")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_ARCHIVE_SUFFIXES = (".tar", ".tgz", ".gz", ".zip")

BIB = FileKind("a .bib file", (".bib",))
BIBLIOGRAPHY = FileKind("a bibliography (.bib)", (".bib", ".bibtex", ".biblatex", ".txt"))
CITING = FileKind("a .aux, .bcf or .tex file", (".aux", ".bcf", ".tex", ".tikz"))
PAPER = FileKind(
    "a paper (PDF, HTML, TeX, Markdown, plain text or an archive of TeX)",
    (".pdf", *_HTML_SUFFIXES, ".tex", ".ltx", ".latex", ".bbl", *_ARCHIVE_SUFFIXES, *PLAIN_SUFFIXES),
)
MARKDOWN = FileKind("Markdown", (".md",))
# No .md and no .txt: agents obey the one, and pytest, pip and CMake run the other, under ever more names.
SAVED_SOURCE = FileKind("a paper's source", (*TEX_SUFFIXES, ".bib", ".bst", ".csv", ".tsv", ".dat"))
TEX_PART = FileKind(
    "a part of a TeX document", (*SAVED_SOURCE.suffixes, *PLAIN_SUFFIXES, ".def", ".inc", ".tab")
)
TEX_MAIN = FileKind("a TeX document", (".tex", ".ltx", ".latex"))
MANIFEST = ".refdesk.json"
"""In the folder of a saved paper."""
PNG = FileKind("a .png file", (".png",))
SAVED_PDF = FileKind("a PDF", (".pdf",))
SAVED_IMAGE = FileKind("a PNG, JPEG, GIF or WebP image", (".png", ".jpeg", ".gif", ".webp"))
IMAGE = FileKind(
    "an image",
    (
        ".png",
        ".jpg",
        ".jpeg",
        ".gif",
        ".webp",
        ".bmp",
        ".tif",
        ".tiff",
        ".pdf",
        ".svg",
        ".eps",
        ".ps",
        ".mps",
    ),
)

_BINARY_PAPER = re.compile(rb"%PDF-|\x1f\x8b|PK\x03\x04|.{257}ustar", re.DOTALL)
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)
_TEX_DOCUMENT = re.compile(
    rb"(?:^|\r|\xef\xbb\xbf|\xff\xfe|\xfe\xff)[ \t]*"
    rb"\\(?:document(?:class|style)|begin *\{|section|title|input|magnification|bye\b|end\b)",
    re.MULTILINE,
)
PATH_START = r"[/\\]|\.\.?[/\\]|~[/\\]|[A-Za-z]:[/\\]"
_DOCUMENT_SUFFIXES = (".pdf", ".tex", ".bib", ".ris", ".csv")
_WORDS_IN_A_FILE_NAME = 3  # a missing "my final draft.pdf" is a slip, and no title to send to a service


def reads_as_file_name(text: str) -> bool:
    """Such as "my draft.pdf", but not the title "A Study of robots.txt"."""
    is_document = PurePath(text).suffix.lower() in _DOCUMENT_SUFFIXES
    is_short = len(text.split()) <= (_WORDS_IN_A_FILE_NAME if is_document else 1)
    return (is_document or PAPER.includes(text)) and (is_short or bool(re.match(PATH_START, text)))


def is_tex_document(data: bytes) -> bool:
    """A backslash alone is no sign: settings and code have them too."""
    return bool(_TEX_DOCUMENT.search(data.replace(b"\0", b"")))  # without zeros, UTF-16 reads like ASCII


def is_evidently_paper(path: PurePath, data: bytes) -> bool:
    """For downloads named like `1706.03762` or `fetch.php`. Text counts only if its name has no type."""
    if _BINARY_PAPER.match(data):
        return True
    has_type = path.suffix[1:2].isalpha()
    return not has_type and (bool(_WEB_PAGE.match(data)) or is_tex_document(data))
