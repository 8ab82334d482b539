"""Where an index lives. One small file names the folder in service, so replacing that file switches over."""

import os
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec

from ..errors import UnavailableError
from ..net.client import Client
from ..net.services import Service
from ..settings import MB, Settings

BUILD_PREFIX = "build-"
GZIP, ZIP = COMPRESSED = (b"\x1f\x8b", b"PK")
"""How such files start."""

Part = tuple[str, ...]
"""The categories that an index is confined to. It is empty for a whole one."""


class Release(msgspec.Struct, frozen=True):
    day: date | None
    """None if only the dump's records tell."""
    service: Service
    url: str
    file_name: str
    """To keep it under. It holds the day, as 2026-10-03, if that is known."""
    md5: str
    """Without one, the download is checked by its size."""
    usual_size: int
    """Assumed if the server does not say."""
    by_hand: str = ""
    """The way on, if the host will not give it to a program."""


def date_in(name: str) -> date | None:
    found = re.search(r"\d{4}-\d\d-\d\d", name)
    try:
        return date.fromisoformat(found[0]) if found else None
    except ValueError:
        return None


class Changes(msgspec.Struct, frozen=True):
    """How an index is brought up to date without a new dump."""

    fetch: Callable[[Client, date, Path], Awaitable[date]]
    """Saves the changes from a day on into a folder, or goes on with that. Returns the day they reach."""
    apply: Callable[[Path, Path, Part], tuple[int, int]]
    """Adds them to a build's copy, writing to no file that it has. Counts its records, and the changes."""


class IndexKind(msgspec.Struct, frozen=True, kw_only=True):
    """All that a source says about its index, to have it downloaded, built and kept."""

    label: str
    argument: str = ""
    """What follows `refdesk index build` to name it, with the space."""
    folder: str
    format: int
    """Raised with every change to the files, or to how text is folded for them."""
    size_ratio: float
    """Bytes of index for each byte of the compressed dump."""
    plain_size_ratio: float
    """The same for a dump that is not compressed."""
    signature: bytes
    """How the dump starts, as it is downloaded."""
    newest_release: Callable[[Client], Awaitable[Release]]
    write: Callable[[Path, Path, Part], tuple[int, date]]
    """Writes a dump's index into an empty folder. Returns the count of records, and the snapshot's date."""
    changes: Changes | None = None

    def command(self, verb: str) -> str:
        return f"`refdesk index {verb}{self.argument}`"


class DumpError(Exception):
    """Why `IndexKind.write` cannot use a dump. The message follows the dump's name."""


class DamageError(Exception):
    """The index is not as this version of refdesk would have written it."""


class StoredFile(msgspec.Struct, frozen=True):
    size: int
    checksum: int


class Manifest(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    format: int
    folder: str
    snapshot: date
    publications: int
    files: dict[str, StoredFile]
    part: Part = ()


class _AnyManifest(msgspec.Struct):
    format: int


class IndexStore:
    def __init__(self, kind: IndexKind, settings: Settings) -> None:
        self.kind = kind
        self.folder = settings.folder("data") / kind.folder
        self.manifest_file = self.folder / "current.json"
        self.downloads = self.folder / "download"

    def manifest(self, *, thorough: bool = False) -> Manifest | None:
        """None if there is no index. Checks the files' sizes, and if `thorough` their every byte."""
        try:
            text = self.manifest_file.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as problem:
            raise DamageError(str(problem)) from None
        try:
            if msgspec.json.decode(text, type=_AnyManifest).format != self.kind.format:
                raise DamageError("another version of refdesk built it")
            manifest = msgspec.json.decode(text, type=Manifest)
            for name, stored in manifest.files.items():
                path = self.folder / manifest.folder / name
                if path.stat().st_size != stored.size or (thorough and _describe(path) != stored):
                    raise DamageError(f"{name} has changed")
        except (OSError, ValueError) as problem:
            raise DamageError(str(problem)) from None
        return manifest

    def put_in_service(self, build: Path, snapshot: date, publications: int, part: Part) -> Manifest:
        # tantivy's hidden files are its locks and housekeeping.
        paths = [path for path in build.rglob("*") if path.is_file() and not path.name.startswith(".")]
        for path in paths:
            _sync(path)
        manifest = Manifest(
            format=self.kind.format,
            folder=build.name,
            snapshot=snapshot,
            publications=publications,
            files={path.relative_to(build).as_posix(): _describe(path) for path in paths},
            part=part,
        )
        write_whole(build / self.manifest_file.name, self.manifest_file, msgspec.json.encode(manifest))
        return manifest

    def trouble(self, damage: DamageError) -> str:
        return (
            f"The {self.kind.label} index in {self.folder} cannot be used ({damage}). "
            f"{self.kind.command('build')} replaces it, and {self.kind.command('remove')} deletes it."
        )


def write_whole(draft: Path, path: Path, data: bytes) -> None:
    """Even a power cut leaves `path` either as it was or with all the data."""
    draft.write_bytes(data)
    _sync(draft)
    draft.replace(path)


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _describe(path: Path) -> StoredFile:
    checksum = 0
    with path.open("rb") as file:
        for piece in iter(lambda: file.read(MB), b""):
            checksum = zlib.crc32(piece, checksum)
        return StoredFile(file.tell(), checksum)


class _Reader(Protocol):
    def close(self) -> None: ...


R = TypeVar("R", bound=_Reader)
T = TypeVar("T")


class IndexInService(ABC, Generic[R]):
    """Keeps a source's reader open on whichever build is current. A damaged build is not used again."""

    def __init__(self, kind: IndexKind, settings: Settings) -> None:
        self._kind = kind
        self._settings = settings
        self._stamp: tuple[int, int] | None = None
        self._manifest: Manifest | None = None
        self._reader: R | None = None
        self.trouble = ""
        """Why the index on disk is being passed over, if it is."""

    @abstractmethod
    def open_reader(self, folder: Path, snapshot: date) -> R: ...

    @cached_property
    def _store(self) -> IndexStore:
        return IndexStore(self._kind, self._settings)

    def snapshot(self) -> date | None:
        """The date of the index in service, or None. One `stat` notices a change of index."""
        try:
            found = os.stat(self._store.manifest_file)  # noqa: PTH116 (this is called thousands of times)
            stamp = (found.st_ino, found.st_mtime_ns)
        except OSError:
            stamp = None
        if stamp != self._stamp:
            self.close()
            self._stamp, self._manifest, self.trouble = stamp, None, ""
            try:
                self._manifest = self._store.manifest() if stamp else None
            except DamageError as damage:
                self.trouble = self._store.trouble(damage)
        return self._manifest.snapshot if self._manifest else None

    @property
    def part(self) -> Part:
        """As of the last call of `snapshot`."""
        return self._manifest.part if self._manifest else ()

    def read(self, work: Callable[[R], T]) -> T:
        self.snapshot()
        if not self._manifest:
            absent = f"There is no {self._kind.label} index. {self._kind.command('build')} makes one."
            raise UnavailableError(self.trouble or absent)
        try:
            if not self._reader:
                self._reader = self.open_reader(
                    self._store.folder / self._manifest.folder, self._manifest.snapshot
                )
            return work(self._reader)
        except BaseException as problem:
            # tantivy reports a bad file as a ValueError, or as a Rust panic, whose class cannot be imported.
            is_panic = type(problem).__name__ == "PanicException"
            if not (is_panic or isinstance(problem, DamageError | OSError | ValueError | IndexError)):
                raise
            stamp = self._stamp
            self.snapshot()
            if stamp != self._stamp:  # a new build has just taken the files away
                return self.read(work)
            self.close()
            self._manifest, self.trouble = None, self._store.trouble(DamageError(problem))
            raise UnavailableError(self.trouble) from problem

    def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None
