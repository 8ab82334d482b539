"""Papers that the user already has as a file."""

import re
from contextlib import suppress
from pathlib import Path

from ..convert.conversion import Conversion, convert, format_of
from ..errors import InvalidInputError
from ..settings import Settings
from ..workspace import Workspace
from ..workspace.kinds import PAPER
from .paper_text import PaperText

_PATH = r"[/\\]|\.\.?[/\\]|~[/\\]|[A-Za-z]:[/\\]"
_WORDS_IN_A_FILE_NAME = 3  # a missing "my final draft.pdf" is a slip, and no title to send to a service


def local_file(ref: str | Path, workspace: Workspace) -> Path | None:
    """Where the file is, if `ref` means one. A file that is named just like an id needs its `./`."""
    if isinstance(ref, Path):
        return workspace.locate(ref)
    if not isinstance(ref, str) or "://" in ref:
        return None
    if re.match(_PATH, ref):
        return workspace.locate(ref)
    has_suffix, exists = PAPER.includes(ref), workspace.has_file(ref)
    if has_suffix != exists:
        from ..papers.refs import identifier_in

        if identifier_in(ref) or ref.startswith("title:"):
            return None
    if exists or (has_suffix and not _reads_as_title(ref, workspace)):
        return workspace.locate(ref)
    return None


def _reads_as_title(ref: str, workspace: Workspace) -> bool:
    """Such as "A Study of robots.txt", but not "my draft.pdf" or a name in a folder that exists."""
    path = Path(ref)
    with suppress(InvalidInputError, OSError):
        if path.parent.name and workspace.locate(path.parent).is_dir():
            return False
    is_document = path.suffix.lower() in (".pdf", ".tex")
    return len(ref.split()) > (_WORDS_IN_A_FILE_NAME if is_document else 1)


def read_bytes(path: Path, workspace: Workspace, settings: Settings) -> bytes:
    return workspace.read(path, PAPER, max_bytes=settings.download_max_bytes, setting="download_max_bytes")


def text_of(path: Path, data: bytes, conversion: Conversion) -> PaperText:
    kind = format_of(data)
    source = f"local-{kind if kind in ('pdf', 'html') else 'source'}"
    return PaperText(
        conversion.markdown,
        id=str(path),
        source=source,
        warnings=conversion.warnings,
        references=conversion.references,
    )


def read_local(path: Path, workspace: Workspace, settings: Settings) -> PaperText:
    """In this process and without a desk, which takes longer to load than a paper takes to read."""
    data = read_bytes(path, workspace, settings)
    return text_of(path, data, convert(data, settings, str(path)))
