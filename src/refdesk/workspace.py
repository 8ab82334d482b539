"""The one place that decides which of the user's files a call may read and write, and that writes them."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from .errors import InvalidInputError
from .text import shorten


class Workspace(Struct, frozen=True):
    """Without a root no file is reachable, as for a remote caller."""

    root: Path | None
    read_only: bool = False
    confined: bool = True
    """False when the user names the paths, as on the command line; true when a model does."""
    start: Path | None = None
    """Where relative paths start, if not at the root."""

    @classmethod
    def of_user(cls) -> "Workspace":
        return cls(Path(), confined=False)

    def locate(self, path: str | Path) -> Path:
        """The absolute path, with links followed."""
        if self.root is None:
            raise InvalidInputError("This server does not read or write files for remote callers.")
        try:
            located = ((self.start or self.root) / Path(path).expanduser()).resolve()
        except (OSError, ValueError, RuntimeError) as problem:
            raise InvalidInputError(f"{shorten(str(path))} is not a usable path: {problem}") from None
        if self.confined and not located.is_relative_to(self.root.resolve()):
            raise InvalidInputError(f"{shorten(str(path))} is outside the workspace, {self.root}.")
        return located

    def locate_for_writing(self, path: str | Path) -> Path:
        located = self.locate(path)
        if self.read_only:
            raise InvalidInputError(f"The workspace is read-only, so {shorten(str(path))} was not written.")
        return located

    def read(self, path: str | Path, *, max_bytes: int, setting: str) -> bytes:
        """`setting` names the limit in the refusal."""
        located = self.locate(path)
        try:
            if located.exists() and not located.is_file():
                raise InvalidInputError(f"Cannot read {path}: it is not a file.")
            if located.stat().st_size > max_bytes:
                raise InvalidInputError(f"{path} is larger than {max_bytes:,} bytes (setting {setting}).")
            return located.read_bytes()
        except OSError as problem:
            raise InvalidInputError(f"Cannot read {shorten(str(path))}: {problem.strerror}.") from None

    def write(self, path: str | Path, data: bytes) -> Path:
        """Replaces the file in one step, keeping its permissions, and makes missing folders."""
        located = self.locate_for_writing(path)
        scratch = located.with_name(f".refdesk-{os.urandom(6).hex()}.tmp")
        try:
            located.parent.mkdir(parents=True, exist_ok=True)
            if located.exists() and not os.access(located, os.W_OK):
                raise InvalidInputError(f"Cannot write {located}: it is read-only.")
            with scratch.open("xb") as file:
                with suppress(FileNotFoundError):
                    scratch.chmod(located.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(located)
        except OSError as problem:
            raise InvalidInputError(f"Cannot write {located}: {problem.strerror}.") from None
        finally:
            with suppress(OSError):
                scratch.unlink()
        return located
