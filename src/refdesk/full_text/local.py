"""Papers that the user already has as a file."""

import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ..convert.conversion import Conversion, convert, format_of
from ..errors import InvalidInputError
from ..settings import Settings
from ..workspace import Workspace
from ..workspace.kinds import PAPER, PATH_START, reads_as_file_name
from .paper_text import PaperText


def local_file(ref: str | Path, workspace: Workspace) -> Path | None:
    """Where the file or the project's folder is, if `ref` means one.

    One that is named just like an id needs its `./`.
    """
    if isinstance(ref, Path):
        return workspace.locate(ref)
    if not isinstance(ref, str) or "://" in ref:
        return None
    if re.match(PATH_START, ref):
        return workspace.locate(ref)
    has_suffix, exists = PAPER.includes(ref), workspace.has_file(ref) or workspace.has_folder(ref)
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
    return not reads_as_file_name(ref)


class LocalFile(Struct, frozen=True):
    path: Path
    data: bytes
    warnings: list[str]

    @property
    def source(self) -> str:
        kind = format_of(self.data)
        return f"local-{kind if kind in ('pdf', 'html') else 'source'}"


def open_file(path: Path, workspace: Workspace, settings: Settings) -> LocalFile:
    """Of a folder, the main file."""
    warnings: list[str] = []
    if workspace.has_folder(path):
        from .projects import main_file

        path, warnings = main_file(
            path, settings, otherwise="Give a paper's file, or put title: before a title."
        )
    data = workspace.read(path, PAPER, max_bytes=settings.download_max_bytes, setting="download_max_bytes")
    return LocalFile(path, data, warnings)


def text_of(file: LocalFile, conversion: Conversion) -> PaperText:
    return PaperText(
        conversion.markdown,
        id=str(file.path),
        source=file.source,
        warnings=[*file.warnings, *conversion.warnings],
        references=conversion.references,
    )


def read_local(path: Path, workspace: Workspace, settings: Settings) -> PaperText:
    """In this process and without a desk, which takes longer to load than a paper takes to read."""
    file = open_file(path, workspace, settings)
    return text_of(file, convert(file.data, settings, str(file.path)))
