"""What refdesk wrote into a paper's folder, which tells its own stale copy from the user's edit."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InvalidInputError
from ..workspace import rewriting

_NAME = ".refdesk.json"
_VERSION = 2
"""`{"version": 2, "files": {name: [digest, ...]}}`. The first format is a bare `{name: digest}`."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Ledger:
    """For use while the folder is locked."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _NAME
        if self._path.is_symlink():
            raise InvalidInputError(f"Cannot write {self._path}: it is a link.")
        rewriting.recover(self._path)
        self._stored = self._read()
        self._digests = dict(self._stored)

    def names(self) -> list[str]:
        return sorted(self._digests)

    def knows(self, name: str, data: bytes) -> bool:
        return digest(data) in self._digests.get(name, ())

    def announce(self, contents: Mapping[str, bytes]) -> None:
        """Before any file changes, so that after a kill its old and new content are both known as ours."""
        for name, data in contents.items():
            if not self.knows(name, data):
                self._digests[name] = [*self._digests.get(name, ()), digest(data)]
        self.store()

    def confirm(self, name: str, data: bytes) -> None:
        self._digests[name] = [digest(data)]

    def store(self) -> None:
        if self._digests != self._stored:
            rewriting.replace(self._path, msgspec.json.encode({"version": _VERSION, "files": self._digests}))
            self._stored = dict(self._digests)

    def _read(self) -> dict[str, list[str]]:
        """A damaged ledger knows nothing, so that every file counts as the user's."""
        try:
            stored = msgspec.json.decode(self._path.read_bytes(), type=dict[str, Any])
            version = stored.get("version")
            if not isinstance(version, int):
                return {name: [str(known)] for name, known in stored.items()}
            if version > _VERSION:
                raise InvalidInputError(
                    f"{self._path.parent} was saved by a newer refdesk. Upgrade this one."
                )
            return msgspec.convert(stored.get("files"), dict[str, list[str]])
        except (FileNotFoundError, UnicodeError, msgspec.DecodeError):
            return {}
