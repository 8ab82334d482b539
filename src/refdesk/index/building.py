"""Building, inspecting and removing an index. Whatever goes wrong, the old one stays in service."""

import asyncio
import os
import shutil
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from ..errors import InvalidInputError, ServiceError, UnavailableError
from ..net.client import Client
from ..settings import MB
from .download import download, probe, size_on_disk
from .store import (
    BUILD_PREFIX,
    COMPRESSED,
    Changes,
    DamageError,
    DumpError,
    IndexKind,
    IndexStore,
    Manifest,
    Part,
    date_in,
)

T = TypeVar("T")

_ROOM_FOR_MERGING = 1.3  # segments of the word index exist twice while they are merged


class _BadDumpError(InvalidInputError):
    """As opposed to a sound dump that has nothing of the part asked for."""


class Status(Struct, frozen=True):
    folder: Path
    snapshot: date | None = None
    """None if there is no index that can be used."""
    publications: int = 0
    size: int = 0
    trouble: str = ""
    part: Part = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "built": self.snapshot is not None,
            "snapshot": self.snapshot and self.snapshot.isoformat(),
            "publications": self.publications,
            "bytes": self.size,
            "path": str(self.folder),
            "warnings": [self.trouble] if self.trouble else [],
        } | ({"categories": list(self.part)} if self.part else {})


class Plan(Struct, frozen=True):
    """What a build is about to cost, in bytes."""

    folder: Path
    snapshot: date | None
    download: int
    store: int
    """For the whole, also if only a part is kept."""
    part: Part = ()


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
    return Status(store.folder, manifest.snapshot, manifest.publications, size, part=manifest.part)


def remove(store: IndexStore) -> int:
    """Returns the number of bytes freed."""
    if not store.folder.exists():
        return 0
    with _exclusive(store):
        before = _bytes_in(store.folder)
        store.manifest_file.unlink(missing_ok=True)
        shutil.rmtree(store.downloads, ignore_errors=True)
        _sweep(store)
        return before - _bytes_in(store.folder)


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def build_from(store: IndexStore, dump: Path, announce: Announce, part: Part = ()) -> Status:
    """Asks no service."""
    try:
        with dump.open("rb") as file:
            needed = _index_size(store.kind, dump.stat().st_size, file.peek())
    except OSError as problem:
        raise InvalidInputError(f"Cannot read {dump}: {problem.strerror}.") from None
    with _exclusive(store):
        _agree(Plan(store.folder, date_in(dump.name), 0, needed, part), announce)
        return _status(store, _build(store, dump, part))


def _index_size(kind: IndexKind, dump_size: int, start: bytes) -> int:
    return int(dump_size * (kind.size_ratio if start.startswith(COMPRESSED) else kind.plain_size_ratio))


def update(store: IndexStore, client: Client, announce: Announce, part: Part = ()) -> tuple[Status, bool]:
    """Brings the index up to date, from a dump only if nothing else will do. Says whether it changed.

    Without `part`, an index keeps the one that it has.
    """
    with _exclusive(store):
        current = None
        with suppress(DamageError):
            current = store.manifest(thorough=True)
        is_new = False
        if not (current and store.kind.changes and part in ((), current.part)):
            dump = _run(client, _download_if_newer(client, store, current, announce, part))
            if dump:
                current, is_new = _build_from_download(store, dump, part), True
        if not (current and store.kind.changes):
            return _status(store, current), is_new
        try:
            current, is_changed = _amend(store, client, store.kind.changes, current)
        except ServiceError as problem:
            way_on = f"The index of {current.snapshot} is in service. Build again to go on from there."
            raise problem.reworded(f"{problem.text} {way_on}") from None
        return _status(store, current), is_new or is_changed


def _run(client: Client, work: Awaitable[T]) -> T:
    """Only what is fetched runs in an event loop, which would hold back Ctrl-C until the build was over."""

    async def then_close() -> T:
        try:
            return await work
        finally:
            await client.close()

    return asyncio.run(then_close())


async def _download_if_newer(
    client: Client, store: IndexStore, current: Manifest | None, announce: Announce, part: Part
) -> Path | None:
    release = await store.kind.newest_release(client)
    if current and release.day and current.snapshot >= release.day:
        return None
    offer = await probe(client, release)
    store.downloads.mkdir(exist_ok=True)
    dump = store.downloads / offer.file_name
    for stale in set(store.downloads.iterdir()) - {dump}:
        _delete(stale)
    needed = _index_size(store.kind, offer.size, store.kind.signature)
    left = max(offer.size - size_on_disk(dump), 0)
    _agree(Plan(store.folder, release.day, left, needed, part), announce)
    await download(client, offer, dump, store.kind.signature)
    return dump


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def _build_from_download(store: IndexStore, dump: Path, part: Part) -> Manifest:
    try:
        built = _build(store, dump, part)
    except _BadDumpError:
        dump.unlink()  # or the next build would find it whole, and fail on it again
        raise
    dump.unlink()
    return built


def _amend(store: IndexStore, client: Client, changes: Changes, current: Manifest) -> tuple[Manifest, bool]:
    """Files never change once written, so the new build shares the old one's."""
    fetched = store.downloads / f"changes-{current.snapshot}"
    fetched.mkdir(parents=True, exist_ok=True)
    day = _run(client, changes.fetch(client, current.snapshot, fetched))
    folder = _new_folder(store)
    shutil.copytree(
        store.folder / current.folder,
        folder,
        copy_function=_link,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("*.lock"),
    )
    count, changed = changes.apply(fetched, folder, current.part)
    if changed or day > current.snapshot:
        current = store.put_in_service(folder, max(day, current.snapshot), count, current.part)
    shutil.rmtree(fetched)
    return current, bool(changed)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # not every file system has hard links
        shutil.copyfile(source, target)


@contextmanager
def _exclusive(store: IndexStore) -> Iterator[None]:
    """One change at a time. Clears away what a killed build has left, and what this one leaves."""
    from filelock import FileLock, Timeout

    try:
        store.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(store.folder / "lock", timeout=0):
            _sweep(store)
            try:
                yield
            finally:
                _sweep(store)
    except Timeout:
        raise UnavailableError(f"Another refdesk is building the index in {store.folder}.") from None
    except (OSError, BrokenExecutor) as problem:
        raise UnavailableError(f"The index in {store.folder} was left as it was: {problem}") from None


def _sweep(store: IndexStore) -> None:
    """Deletes the builds that are not in service. Windows keeps an open one until next time."""
    try:
        current = store.manifest_file.read_bytes()
    except FileNotFoundError:
        current = b""
    for build in store.folder.glob(BUILD_PREFIX + "*"):
        if build.name.encode() not in current:  # whatever the manifest's format
            shutil.rmtree(build, ignore_errors=True)


def _agree(plan: Plan, announce: Announce) -> None:
    needed, free = plan.download + plan.store * _ROOM_FOR_MERGING, shutil.disk_usage(plan.folder).free
    if needed > free:
        raise UnavailableError(
            f"Building the index needs {needed / MB:,.0f} MB in {plan.folder}, "
            f"and {free / MB:,.0f} MB are free. Make room, or choose another place with the setting home."
        )
    announce(plan)


def _new_folder(store: IndexStore) -> Path:
    folder = store.folder / (BUILD_PREFIX + os.urandom(6).hex())
    folder.mkdir()
    return folder


def _build(store: IndexStore, dump: Path, part: Part) -> Manifest:
    folder = _new_folder(store)
    try:
        count, day = store.kind.write(dump, folder, part)
    except DumpError as problem:
        raise _BadDumpError(f"{dump} {problem}. The index was left as it was.") from None
    if not count:
        raise InvalidInputError(f"{dump} holds nothing in {' or '.join(part)}. The index was left as it was.")
    return store.put_in_service(folder, day, count, part)
