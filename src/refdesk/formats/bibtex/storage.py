"""Reads and rewrites the user's `.bib` files, one writer at a time."""

from contextlib import AbstractContextManager
from pathlib import Path

from ...errors import InvalidInputError
from ...settings import Settings
from ...workspace import Workspace
from ...workspace.kinds import BIBLIOGRAPHY
from .file import BibFile


class BibStorage:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace = workspace
        self._settings = settings

    def check_writable(self, path: str | Path) -> None:
        """So that a refusal comes before any request is spent. Tidies too, since no write may follow."""
        self._workspace.tidy(path)

    def read(self, path: str | Path) -> BibFile:
        return BibFile(str(path), self.bytes_of(path))

    def rewrite(self, file: BibFile, text: str) -> None:
        """Refuses if the file has changed since it was read."""
        with self.alone(file.name):
            if self.bytes_of(file.name) != file.data:
                raise InvalidInputError(
                    f"{file.name} changed while it was being checked, so it was not written. Try again."
                )
            self._workspace.write(file.name, file.encode(text))

    def alone(self, path: str | Path) -> AbstractContextManager[None]:
        return self._workspace.alone(path)

    def bytes_of(self, path: str | Path) -> bytes:
        limit = self._settings.bib_max_bytes
        return self._workspace.read(path, BIBLIOGRAPHY, max_bytes=limit, setting="bib_max_bytes")
