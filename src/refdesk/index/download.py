"""Downloads a dump, resuming after a break."""

import hashlib
from pathlib import Path

from msgspec import Struct

from .. import progress
from ..errors import BadAnswerError, BlockedError, ServiceError
from ..net.client import Client
from ..net.messages import Request, Response
from ..net.refusals import refusal_in
from ..settings import mark_of
from .store import GZIP, ZIP, Release

_PLAIN = {"Accept-Encoding": "identity"}
"""Offsets and the checksum are those of the file as stored."""
_RESUMES = " Run the command again to resume the download."


class Offer(Struct, frozen=True):
    """A release as its host has it just now."""

    release: Release
    stated_size: int = 0
    tag: str = ""
    """The host's name for this state of the file."""

    @property
    def size(self) -> int:
        return self.stated_size or self.release.usual_size

    @property
    def file_name(self) -> str:
        """One address can serve a new file every week, and halves of two must not be joined."""
        if self.release.day:
            return self.release.file_name
        return self.release.file_name + mark_of(f"{self.tag} {self.stated_size}")


async def probe(client: Client, release: Release) -> Offer:
    """Asks for one byte. For a dated release, a refusal is left for the download to report."""
    request = Request(url=release.url, headers=_PLAIN | {"Range": "bytes=0-0"})
    async with client.stream(release.service, request) as (head, pieces):
        if head.status in (200, 206) and "html" not in head.headers.get("content-type", ""):
            return Offer(release, _whole_size(head), head.headers.get("etag", ""))
        if release.day:
            return Offer(release)
        raise _refusal(release, head, await anext(pieces, b""))


def _whole_size(head: Response) -> int:
    declared = head.headers.get("content-range" if head.status == 206 else "content-length", "")
    size = declared.rpartition("/")[2]
    return int(size) if size.isdecimal() else 0


def _refusal(release: Release, head: Response, start: bytes) -> ServiceError:
    label = release.service.label
    if head.status == 401:
        return BlockedError(f"{label} wants a login (HTTP 401). {release.by_hand}")
    setback = refusal_in(Response(head.url, head.status, head.headers, start))
    if setback:
        return setback.error(f"{label} {setback.reason}. {release.by_hand}")
    return BadAnswerError(f"{label} did not send the dump (HTTP {head.status}). {release.by_hand}")


def size_on_disk(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


async def download(client: Client, offer: Offer, path: Path, signature: bytes) -> None:
    """Goes on from whatever `path` holds, and again after each break, as long as that gains ground."""
    while size_on_disk(path) != offer.size:
        had = size_on_disk(path)
        try:
            await _fetch_rest(client, offer, path, signature)
            break
        except ServiceError as problem:
            if size_on_disk(path) <= had:
                raise problem.reworded(problem.text + (_RESUMES if had else "")) from None
    if offer.release.md5:
        _check_md5(path, offer.release.md5)
    elif size_on_disk(path) < offer.stated_size:
        raise BadAnswerError(f"The download ended early.{_RESUMES}")


def _check_md5(path: Path, expected: str) -> None:
    progress.report("Checking the download")
    with path.open("rb") as file:
        md5 = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if md5 != expected:
        path.unlink()
        raise BadAnswerError("The download fails its MD5 checksum and was deleted. Run the command again.")


async def _fetch_rest(client: Client, offer: Offer, path: Path, signature: bytes) -> None:
    release, size, had = offer.release, offer.size, size_on_disk(path)
    headers = _PLAIN | ({"Range": f"bytes={had}-"} if had else {})
    request = Request(url=release.url, headers=headers, timeout=client.settings.download_timeout)
    async with client.stream(release.service, request) as (head, pieces):
        if head.status == 416:  # there is no more, and the check will tell if that is right
            return
        start = await anext(pieces, b"")
        is_dump = start.startswith((signature[:1], GZIP[:1], ZIP))
        if head.status != 206 and not (head.status == 200 and is_dump):
            raise _refusal(release, head, start)
        if not release.md5 and head.headers.get("etag", "") != offer.tag:
            raise BadAnswerError(f"{release.service.label} has just replaced the dump with a newer one.")
        with path.open("ab" if head.status == 206 else "wb") as file:
            file.write(start)
            async for piece in pieces:
                file.write(piece)
                progress.report(
                    f"Downloading {release.file_name}: {file.tell() / size:.0%}", file.tell(), size
                )
                if file.tell() > 2 * size:  # not the dump, as the check or the build will show
                    return
