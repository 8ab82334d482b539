"""Reads and rewrites the user's `.bib` files, one writer at a time."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InvalidInputError
from ..settings import Settings
from ..workspace import Workspace
from .file import BibFile

_LOCK_SECONDS = 30


class BibStorage:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace = workspace
        self._settings = settings

    def check_writable(self, path: str | Path) -> None:
        """So that a refusal comes before any request is spent."""
        self._workspace.locate_for_writing(path)

    def read(self, path: str | Path) -> BibFile:
        return BibFile(str(path), self._bytes(path))

    def rewrite(self, file: BibFile, text: str) -> None:
        """Refuses if the file has changed since it was read."""
        with self.alone(file.name):
            if self._bytes(file.name) != file.data:
                raise InvalidInputError(
                    f"{file.name} changed while it was being checked, so it was not written. Try again."
                )
            self._workspace.write(file.name, file.encode(text))

    @contextmanager
    def alone(self, path: str | Path) -> Iterator[None]:
        """While none of the user's other processes writes that file."""
        from filelock import FileLock, Timeout

        located = self._workspace.locate_for_writing(path)
        name = hashlib.sha256(bytes(located).lower()).hexdigest()[:32]
        folder = self._settings.lock_folder("locks")
        try:
            with FileLock(folder / f"{name}.lock", timeout=_LOCK_SECONDS):
                yield
        except Timeout:
            raise InvalidInputError(f"Another refdesk is still writing {located}. Try again.") from None
        except OSError as problem:
            raise InvalidInputError(f"Cannot lock {located} through {folder}: {problem.strerror}.") from None

    def _bytes(self, path: str | Path) -> bytes:
        return self._workspace.read(path, max_bytes=self._settings.bib_max_bytes, setting="bib_max_bytes")
