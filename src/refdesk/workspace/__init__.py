"""The one place that decides which of the user's files a call may read and write, and that writes them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from ..errors import InvalidInputError
from ..text import shorten
from . import rewriting
from .kinds import BIB, CITING, IMAGE, PAPER, FileKind, is_evidently_paper
from .locking import locked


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
        """The absolute path, with links followed. Refuses what is outside or hidden."""
        located, here = self._follow(path)
        named = Path(path).expanduser()
        if not self.confined and _is_chosen_elsewhere(named, here):
            here = named.parent.resolve()
        # The folders that we are in may be hidden; those that the path enters may not.
        entered = [step.name for step in (located, *located.parents) if not here.is_relative_to(step)]
        for name in (named.name, *entered):
            if name.startswith(".") and name != "..":
                raise InvalidInputError(
                    f"{shorten(str(path))} is refused: refdesk touches no hidden file or folder ({name})."
                )
        return located

    def has_file(self, path: str | Path) -> bool:
        """Also one that may not be read, so that its name is refused rather than looked up as a title."""
        try:
            return os.path.isfile(self._follow(path)[0])  # noqa: PTH113 (Path.is_file raises for a long title)
        except InvalidInputError:
            return False

    def has_folder(self, path: str | Path) -> bool:
        try:
            return bool(str(path).strip()) and os.path.isdir(self._follow(path)[0])  # noqa: PTH112 (as above)
        except InvalidInputError:
            return False

    def locate_for_writing(self, path: str | Path, kind: FileKind = BIB) -> Path:
        located = self.locate(path)
        if self.read_only:
            raise InvalidInputError(f"The workspace is read-only, so {shorten(str(path))} was not written.")
        if not kind.includes(located):
            raise _other_kind("write", path, located, kind)
        return located

    def read(self, path: str | Path, kind: FileKind = CITING, *, max_bytes: int, setting: str) -> bytes:
        """`setting` names the limit in the refusal."""
        located = self.locate(path)
        with failing_to("read", shorten(str(path))):
            if located.exists() and not located.is_file():
                raise InvalidInputError(f"Cannot read {path}: it is not a file.")
            if kind is not PAPER and not kind.includes(located):
                raise _other_kind("read", path, located, kind)
            if located.stat().st_size > max_bytes:
                raise InvalidInputError(f"{path} is larger than {max_bytes:,} bytes (setting {setting}).")
            data = located.read_bytes()
            if not kind.includes(located) and not is_evidently_paper(located, data):
                raise _other_kind("read", path, located, kind)
            return data if kind in (PAPER, IMAGE) else rewriting.without_spare(data)

    @contextmanager
    def alone(self, path: str | Path) -> Iterator[None]:
        """While no other refdesk, of any user, writes that `.bib` file. Good for one `write`."""
        located = self.locate_for_writing(path)
        with ExitStack() as held:
            with failing_to("write", located):
                located.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(locked(located))
                rewriting.recover(located)
            yield

    def tidy(self, path: str | Path) -> None:
        """Clears away what a killed writer left of a `.bib` file, unless another is at work on it."""
        located = self.locate_for_writing(path)
        with suppress(OSError), locked(located, patience=0):
            rewriting.recover(located)

    def write(self, path: str | Path, data: bytes, kind: FileKind = BIB) -> Path:
        """The file keeps its owner, group, mode and hard links. Missing folders are made."""
        located = self.locate_for_writing(path, kind)
        with failing_to("write", located):
            located.parent.mkdir(parents=True, exist_ok=True)
            rewriting.replace(located, data)
        return located

    def _follow(self, path: str | Path) -> tuple[Path, Path]:
        """Where the path leads, and the folder that it started from."""
        if self.root is None:
            raise InvalidInputError("This server does not read or write files for remote callers.")
        try:
            here = (self.start or self.root).resolve()
            located = (here / Path(path).expanduser()).resolve()
        except (OSError, ValueError, RuntimeError) as problem:
            raise InvalidInputError(f"{shorten(str(path))} is not a usable path: {problem}") from None
        if self.confined and not located.is_relative_to(self.root.resolve()):
            raise InvalidInputError(f"{shorten(str(path))} is outside the workspace, {self.root}.")
        return located, here


@contextmanager
def failing_to(verb: str, path: str | Path) -> Iterator[None]:
    """Turns the system's complaint into ours."""
    try:
        yield
    except OSError as problem:
        raise InvalidInputError(f"Cannot {verb} {path}: {problem.strerror}.") from None


def _is_chosen_elsewhere(named: Path, here: Path) -> bool:
    """A full path such as `~/.local/papers/a.pdf`, and not one into the insides of a project."""
    if not named.is_absolute():
        return False
    folder = named.parent.resolve()
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (Path.home raises for a user without one)
    is_in_project = folder.is_relative_to(here) and not home.is_relative_to(here)
    return not is_in_project and ".git" not in folder.parts


def _other_kind(verb: str, path: str | Path, located: Path, kind: FileKind) -> InvalidInputError:
    subject = "it" if located.name == Path(path).name else f"it leads to {located.name}, which"
    return InvalidInputError(f"Cannot {verb} {shorten(str(path))}: {subject} is not {kind.label}.")
