"""Building, inspecting and removing an index. Whatever goes wrong, the old one stays in service."""

import asyncio
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..errors import InvalidInputError, UnavailableError
from ..net.client import Client
from ..settings import MB
from .download import download, size_of, size_on_disk
from .store import BUILD_PREFIX, DamageError, DumpError, IndexStore, Manifest, date_in

_COMPRESSION_RATIO = 5  # of bibliographic text, for a dump that comes unpacked
_ROOM_FOR_MERGING = 1.3  # segments of the word index exist twice while they are merged


class Status(Struct, frozen=True):
    folder: Path
    snapshot: date | None = None
    """None if there is no index that can be used."""
    publications: int = 0
    size: int = 0
    trouble: str = ""

    def to_json(self) -> dict[str, Any]:
        return {
            "built": self.snapshot is not None,
            "snapshot": self.snapshot and self.snapshot.isoformat(),
            "publications": self.publications,
            "bytes": self.size,
            "path": str(self.folder),
            "warnings": [self.trouble] if self.trouble else [],
        }


class Plan(Struct, frozen=True):
    """What a build is about to cost, in bytes."""

    folder: Path
    snapshot: date | None
    download: int
    store: int


Announce = Callable[[Plan], None]
"""Hears the plan before anything large is fetched or written."""


def status(store: IndexStore) -> Status:
    """Reads the whole index, to check it."""
    try:
        return _status(store, store.manifest(thorough=True))
    except DamageError as damage:
        return Status(store.folder, trouble=store.trouble(damage))


def _status(store: IndexStore, manifest: Manifest | None) -> Status:
    if not manifest:
        return Status(store.folder)
    size = sum(file.size for file in manifest.files.values())
    return Status(store.folder, manifest.snapshot, manifest.publications, size)


def remove(store: IndexStore) -> int:
    """Returns the number of bytes freed."""
    if not store.folder.exists():
        return 0
    with _exclusive(store):
        before = _bytes_in(store.folder)
        store.manifest_file.unlink(missing_ok=True)
        shutil.rmtree(store.downloads, ignore_errors=True)
        store.sweep()
        return before - _bytes_in(store.folder)


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def build_from(store: IndexStore, dump: Path, announce: Announce) -> Status:
    """The snapshot's date is the one in the file's name, or else that of its newest record."""
    try:
        with dump.open("rb") as file:
            is_compressed = file.peek().startswith(store.kind.signature)
        size = dump.stat().st_size // (1 if is_compressed else _COMPRESSION_RATIO)
    except OSError as problem:
        raise InvalidInputError(f"Cannot read {dump}: {problem.strerror}.") from None
    with _exclusive(store):
        _agree(Plan(store.folder, date_in(dump.name), 0, int(size * store.kind.size_ratio)), announce)
        return _build(store, dump)


def update(store: IndexStore, client: Client, announce: Announce) -> tuple[Status, bool]:
    """Builds from the newest snapshot, unless the index is sound and as new. Says whether it did."""
    with _exclusive(store):
        current = status(store)
        # Only the download runs in an event loop, which would hold back Ctrl-C until the build was over.
        dump = asyncio.run(_download_if_newer(client, store, current.snapshot, announce))
        if not dump:
            return current, False
        built = _build(store, dump)
        dump.unlink()
        return built, True


async def _download_if_newer(
    client: Client, store: IndexStore, day: date | None, announce: Announce
) -> Path | None:
    try:
        release = await store.kind.newest_release(client)
        if day and day >= release.day:
            return None
        store.downloads.mkdir(exist_ok=True)
        dump = store.downloads / release.file_name
        for stale in set(store.downloads.iterdir()) - {dump}:
            stale.unlink()
        size = await size_of(client, release)
        left = max(size - size_on_disk(dump), 0)
        _agree(Plan(store.folder, release.day, left, int(size * store.kind.size_ratio)), announce)
        await download(client, release, dump, size, store.kind.signature)
        return dump
    finally:
        await client.close()


@contextmanager
def _exclusive(store: IndexStore) -> Iterator[None]:
    """One change at a time. Clears away what a killed build has left, and what this one leaves."""
    from filelock import FileLock, Timeout

    try:
        store.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(store.folder / "lock", timeout=0):
            store.sweep()
            try:
                yield
            finally:
                store.sweep()
    except Timeout:
        raise UnavailableError(f"Another refdesk is building the index in {store.folder}.") from None
    except (OSError, BrokenExecutor) as problem:
        raise UnavailableError(f"The index in {store.folder} was left as it was: {problem}") from None


def _agree(plan: Plan, announce: Announce) -> None:
    needed, free = plan.download + plan.store * _ROOM_FOR_MERGING, shutil.disk_usage(plan.folder).free
    if needed > free:
        raise UnavailableError(
            f"Building the index needs {needed / MB:,.0f} MB in {plan.folder}, "
            f"and {free / MB:,.0f} MB are free. Make room, or choose another place with the setting home."
        )
    announce(plan)


def _build(store: IndexStore, dump: Path) -> Status:
    folder = store.folder / (BUILD_PREFIX + os.urandom(6).hex())
    folder.mkdir()
    try:
        count, newest = store.kind.write(dump, folder)
    except DumpError as problem:
        raise InvalidInputError(f"{dump} {problem}. The index was left as it was.") from None
    return _status(store, store.put_in_service(folder, date_in(dump.name) or newest, count))
