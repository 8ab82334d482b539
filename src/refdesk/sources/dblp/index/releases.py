"""Finds and downloads dblp's monthly snapshots."""

import asyncio
import hashlib
import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from msgspec import Struct

from .... import progress
from ....errors import BadAnswerError, ServiceError, UnavailableError
from ....net.client import Client
from ....net.messages import Request, Response
from ....net.refusals import refusal_in

_LISTING = "/entities/collection/10.4230/dblp.xml"
_BY_HAND = "If you can download the dump another way, build with `refdesk index build --from FILE`."
_USUAL_SIZE = 1_200_000_000
_PLAIN = {"Accept-Encoding": "identity"}
"""Offsets and the checksum are those of the file as stored."""


class Release(Struct, frozen=True):
    day: date
    url: str
    md5: str


def date_in(name: str) -> date | None:
    found = re.search(r"\d{4}-\d\d-\d\d", name)
    try:
        return date.fromisoformat(found[0]) if found else None
    except ValueError:
        return None


async def newest_release(client: Client) -> Release:
    """The listing names the day, which varies. Without it, the first days of recent months are tried."""
    service = client.services.dblp_snapshot
    listed: list[date] = []
    advice = _BY_HAND
    try:
        request = Request(url=service.url + _LISTING)
        listed = await client.fetch(client.services.dblp_listing, request, _listed_days, patient=False)
    except ServiceError as problem:
        advice = f"{problem} {_BY_HAND}"
    await asyncio.sleep(service.interval * service.scale)  # two gates, but one host and one pace
    for day in dict.fromkeys((*listed[:2], *_likely_days())):
        url = f"{service.url}/storage/artifacts/dblp/xml/{day.year}/dblp-{day}.xml.gz"
        if md5 := await client.fetch(service, Request(url=url + ".md5"), _checksum):
            return Release(day, url, md5)
    raise UnavailableError(f"{service.label} has no recent snapshot where refdesk expects one. {advice}")


def _listed_days(response: Response) -> list[date]:
    names = re.findall(r"dblp(?:\.xml\.|-)[\d-]{10}", response.body.decode("latin-1"))
    return sorted({day for name in names if (day := date_in(name))}, reverse=True)


def _likely_days() -> Iterator[date]:
    today = date.today()
    month = today.replace(day=1)
    for _ in range(3):
        yield from (day for number in range(1, 11) if (day := month.replace(day=number)) <= today)
        month = (month - timedelta(days=1)).replace(day=1)


def _checksum(response: Response) -> str:
    if response.status == 404:
        return ""
    found = re.match(rb"\s*([0-9a-fA-F]{32})\b", response.body)
    if response.status != 200 or not found:
        raise BadAnswerError("it is not a checksum")
    return found[1].decode().lower()


async def size_of(client: Client, release: Release) -> int:
    """Asks for one byte. A refusal is left for the download to report."""
    request = Request(url=release.url, headers=_PLAIN | {"Range": "bytes=0-0"})
    async with client.stream(client.services.dblp_snapshot, request) as (head, _):
        is_dump = head.status in (200, 206) and "html" not in head.headers.get("content-type", "")
        return (is_dump and _whole_size(head)) or _USUAL_SIZE


def _whole_size(head: Response) -> int:
    declared = head.headers.get("content-range" if head.status == 206 else "content-length", "")
    size = declared.rpartition("/")[2]
    return int(size) if size.isdecimal() else 0


def size_on_disk(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


async def download(client: Client, release: Release, path: Path, size: int) -> None:
    """Goes on from whatever `path` holds, and again after each break, as long as that gains ground."""
    while (had := size_on_disk(path)) != size:
        try:
            await _fetch_rest(client, release, path, size)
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
        raise BadAnswerError("The download fails dblp's MD5 checksum and was deleted. Run the command again.")


async def _fetch_rest(client: Client, release: Release, path: Path, size: int) -> None:
    service, had = client.services.dblp_snapshot, size_on_disk(path)
    headers = _PLAIN | ({"Range": f"bytes={had}-"} if had else {})
    request = Request(url=release.url, headers=headers, timeout=client.settings.download_timeout)
    async with client.stream(service, request) as (head, pieces):
        if head.status == 416:  # there is no more, and the checksum will tell if that is right
            return
        start = await anext(pieces, b"")
        if setback := refusal_in(Response(head.url, head.status, head.headers, start)):
            raise setback.error(f"{service.label} {setback.reason}. {_BY_HAND}")
        if head.status != 206 and not (head.status == 200 and start.startswith(b"\x1f")):
            raise BadAnswerError(f"{service.label} did not send the dump (HTTP {head.status}). {_BY_HAND}")
        with path.open("ab" if head.status == 206 else "wb") as file:
            file.write(start)
            async for piece in pieces:
                file.write(piece)
                progress.report(f"Downloading dblp: {file.tell() / size:.0%}", file.tell(), size)
                if file.tell() > 2 * size:  # not the dump, as the checksum will show
                    return
