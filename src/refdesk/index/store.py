"""Where the index lives. One small file names the folder in service, so replacing that file switches over."""

import os
import shutil
import zlib
from datetime import date
from pathlib import Path

import msgspec

from ..settings import Settings

FORMAT = 1
"""Raised with every change to the files, or to how text is folded for them."""

ENTRIES_FILE = "entries.bin"
MARKS_FILE = "marks.bin"
WORDS_FOLDER = "words"
BUILD_PREFIX = "build-"


class DamageError(Exception):
    """The index is not as this version of refdesk would have written it."""


class StoredFile(msgspec.Struct, frozen=True):
    size: int
    checksum: int


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int
    folder: str
    snapshot: date
    publications: int
    files: dict[str, StoredFile]


class _AnyManifest(msgspec.Struct):
    format: int


class IndexStore:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.folder("data") / "dblp-index"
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
            if msgspec.json.decode(text, type=_AnyManifest).format != FORMAT:
                raise DamageError("another version of refdesk built it")
            manifest = msgspec.json.decode(text, type=Manifest)
            for name, stored in manifest.files.items():
                path = self.folder / manifest.folder / name
                if path.stat().st_size != stored.size or (thorough and _describe(path) != stored):
                    raise DamageError(f"{name} has changed")
        except (OSError, ValueError) as problem:
            raise DamageError(str(problem)) from None
        return manifest

    def put_in_service(self, build: Path, snapshot: date, publications: int) -> Manifest:
        # tantivy's hidden files are its locks and housekeeping.
        paths = [path for path in build.rglob("*") if path.is_file() and not path.name.startswith(".")]
        for path in paths:
            _sync(path)
        manifest = Manifest(
            format=FORMAT,
            folder=build.name,
            snapshot=snapshot,
            publications=publications,
            files={path.relative_to(build).as_posix(): _describe(path) for path in paths},
        )
        draft = build / self.manifest_file.name
        draft.write_bytes(msgspec.json.encode(manifest))
        _sync(draft)
        draft.replace(self.manifest_file)
        return manifest

    def sweep(self) -> None:
        """Deletes the builds that are not in service. Windows keeps an open one until next time."""
        try:
            current = self.manifest_file.read_bytes()
        except FileNotFoundError:
            current = b""
        for build in self.folder.glob(BUILD_PREFIX + "*"):
            if build.name.encode() not in current:  # whatever the manifest's format
                shutil.rmtree(build, ignore_errors=True)

    def trouble(self, damage: DamageError) -> str:
        return (
            f"The dblp index in {self.folder} cannot be used ({damage}). "
            "`refdesk index build` replaces it, and `refdesk index remove` deletes it."
        )


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _describe(path: Path) -> StoredFile:
    checksum = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            checksum = zlib.crc32(piece, checksum)
        return StoredFile(file.tell(), checksum)
