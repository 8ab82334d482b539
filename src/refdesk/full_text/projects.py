"""The main file of a LaTeX project's folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..convert.latex.sources import find_documents, is_secondary
from ..errors import InvalidInputError
from ..settings import Settings
from ..text import shorten
from ..workspace import Workspace, failing_to
from ..workspace.kinds import MANIFEST, TEX_MAIN

_MOST_LEVELS = 3  # as in project/paper/src; the folder could be a whole home
_MOST_ENTRIES = 10_000
_NAMES_SHOWN = 300  # characters


def main_file(folder: Path, settings: Settings, *, otherwise: str) -> tuple[Path, list[str]]:
    """The document nearest the top, and warnings. Raises `InvalidInputError` if there are none or several.

    `otherwise` is the advice for a folder without any.
    """
    inside, texts = Workspace(folder), dict[str, bytes]()
    for level in _levels(folder):
        for path in filter(TEX_MAIN.includes, level):
            room = settings.download_max_bytes - sum(map(len, texts.values()))
            if inside.has_file(path):  # not a link that leads out
                with failing_to("read", path):
                    if path.stat().st_size > room:
                        raise InvalidInputError(
                            f"{folder} holds over {settings.download_max_bytes:,} bytes of TeX "
                            "(setting download_max_bytes). Give the main file."
                        )
                    data = inside.read(path, TEX_MAIN, max_bytes=room, setting="download_max_bytes")
                # Without zeros, UTF-16 reads like ASCII.
                texts[path.relative_to(folder).as_posix()] = data.replace(b"\0", b"")
        documents = find_documents(texts, every=True) if texts else []
        if documents:
            return _chosen(folder, documents)
    raise InvalidInputError(
        f"The folder {folder} holds no LaTeX document (a .tex file with \\begin{{document}}) in its first "
        f"{_MOST_LEVELS} levels. {otherwise}"
    )


def _chosen(folder: Path, documents: list[str]) -> tuple[Path, list[str]]:
    main, *rivals = [name for name in documents if not is_secondary(name)] or documents
    if rivals:
        names = shorten(", ".join(sorted([main, *rivals])), _NAMES_SHOWN)
        raise InvalidInputError(f"The folder {folder} holds several documents. Give one of them: {names}.")
    others = shorten(", ".join(name for name in documents if name != main), _NAMES_SHOWN)
    return folder / main, [f"This is {main}. Not read, unless you name them: {others}."] if others else []


def _levels(top: Path) -> Iterator[list[Path]]:
    """The files at each depth. Not hidden ones, nor those of linked folders or of papers that were saved."""
    folders, seen = [top], 0
    for _ in range(_MOST_LEVELS):
        files, below = list[Path](), list[Path]()
        for folder in folders:
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    seen += 1
                    if seen > _MOST_ENTRIES:
                        raise InvalidInputError(
                            f"The folder {top} holds over {_MOST_ENTRIES:,} files. Give the main file."
                        )
                    if not entry.name.startswith("."):
                        (below if entry.is_dir(follow_symlinks=False) else files).append(Path(entry))
        yield sorted(files)
        folders = [folder for folder in below if not os.path.lexists(folder / MANIFEST)]
