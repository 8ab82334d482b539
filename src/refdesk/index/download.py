"""Downloads a dump, resuming after a break."""

import hashlib
from pathlib import Path

from .. import progress
from ..errors import BadAnswerError, ServiceError
from ..net.client import Client
from ..net.messages import Request, Response
from ..net.refusals import refusal_in
from .store import BY_HAND, Release

_PLAIN = {"Accept-Encoding": "identity"}
"""Offsets and the checksum are those of the file as stored."""


async def size_of(client: Client, release: Release) -> int:
    """Asks for one byte. A refusal is left for the download to report."""
    request = Request(url=release.url, headers=_PLAIN | {"Range": "bytes=0-0"})
    async with client.stream(release.service, request) as (head, _):
        is_dump = head.status in (200, 206) and "html" not in head.headers.get("content-type", "")
        return (is_dump and _whole_size(head)) or release.usual_size


def _whole_size(head: Response) -> int:
    declared = head.headers.get("content-range" if head.status == 206 else "content-length", "")
    size = declared.rpartition("/")[2]
    return int(size) if size.isdecimal() else 0


def size_on_disk(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


async def download(client: Client, release: Release, path: Path, size: int, signature: bytes) -> None:
    """Goes on from whatever `path` holds, and again after each break, as long as that gains ground."""
    while size_on_disk(path) != size:
        had = size_on_disk(path)
        try:
            await _fetch_rest(client, release, path, size, signature)
            break
        except ServiceError as problem:
            if size_on_disk(path) <= had:
                resumes = " Run the command again to resume the download." if had else ""
                raise problem.reworded(problem.text + resumes) from None
    progress.report("Checking the download")
    with path.open("rb") as file:
        md5 = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if md5 != release.md5:
        path.unlink()
        raise BadAnswerError("The download fails its MD5 checksum and was deleted. Run the command again.")


async def _fetch_rest(client: Client, release: Release, path: Path, size: int, signature: bytes) -> None:
    service, had = release.service, size_on_disk(path)
    headers = _PLAIN | ({"Range": f"bytes={had}-"} if had else {})
    request = Request(url=release.url, headers=headers, timeout=client.settings.download_timeout)
    async with client.stream(service, request) as (head, pieces):
        if head.status == 416:  # there is no more, and the checksum will tell if that is right
            return
        start = await anext(pieces, b"")
        setback = refusal_in(Response(head.url, head.status, head.headers, start))
        if setback:
            raise setback.error(f"{service.label} {setback.reason}. {BY_HAND}")
        if head.status != 206 and not (head.status == 200 and start.startswith(signature[:1])):
            raise BadAnswerError(f"{service.label} did not send the dump (HTTP {head.status}). {BY_HAND}")
        with path.open("ab" if head.status == 206 else "wb") as file:
            file.write(start)
            async for piece in pieces:
                file.write(piece)
                progress.report(f"Downloading {path.name}: {file.tell() / size:.0%}", file.tell(), size)
                if file.tell() > 2 * size:  # not the dump, as the checksum will show
                    return
