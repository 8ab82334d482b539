"""dblp's index as a source, and how its monthly snapshots are found."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from ....errors import BadAnswerError, ServiceError, UnavailableError
from ....index.store import GZIP, IndexInService, IndexKind, Part, Release, date_in
from ....net.client import Client
from ....net.messages import Request, Response
from ....papers.query import Query
from ....papers.refs import Ref
from ....settings import Settings
from ...protocol import Answer

if TYPE_CHECKING:
    from .reader import Reader

_LISTING = "/entities/collection/10.4230/dblp.xml"
_BY_HAND = "If you can download the dump another way, build with `refdesk index build --from FILE`."
_USUAL_SIZE = 1_200_000_000
_DAYS_TRIED = 10  # a snapshot is dated early in its month
_MONTHS_TRIED = 3  # this month's may not be out yet, and one may be skipped


class LocalDblp(IndexInService["Reader"]):
    """Answers take about a millisecond, so they are worked out on the event loop."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(DBLP_INDEX, settings)

    def open_reader(self, folder: Path, snapshot: date) -> "Reader":
        from .reader import Reader

        return Reader(folder, snapshot)

    async def search(self, query: Query) -> Answer:
        from .searching import search

        return self.read(lambda reader: search(reader, query))

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        from .searching import look_up

        return self.read(lambda reader: [Answer(look_up(reader, ref)) for ref in refs])


async def _newest_release(client: Client) -> Release:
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
        name = f"dblp-{day}.xml.gz"
        url = f"{service.url}/storage/artifacts/dblp/xml/{day.year}/{name}"
        md5 = await client.fetch(service, Request(url=url + ".md5"), _checksum)
        if md5:
            return Release(day, service, url, name, md5, _USUAL_SIZE, _BY_HAND)
    raise UnavailableError(f"{service.label} has no recent snapshot where refdesk expects one. {advice}")


def _listed_days(response: Response) -> list[date]:
    names = re.findall(r"dblp(?:\.xml\.|-)[\d-]{10}", response.body.decode("latin-1"))
    return sorted(set(filter(None, map(date_in, names))), reverse=True)


def _likely_days() -> Iterator[date]:
    today = date.today()
    month = today.replace(day=1)
    for _ in range(_MONTHS_TRIED):
        days = (month + timedelta(days=offset) for offset in range(_DAYS_TRIED))
        yield from (day for day in days if day <= today)
        month = (month - timedelta(days=1)).replace(day=1)


def _checksum(response: Response) -> str:
    if response.status == 404:
        return ""
    found = re.match(rb"\s*([0-9a-fA-F]{32})\b", response.body)
    if response.status != 200 or not found:
        raise BadAnswerError("it is not a checksum")
    return found[1].decode().lower()


def _write(dump: Path, folder: Path, part: Part) -> tuple[int, date]:
    """The snapshot's date is the one in the file's name, or else that of its newest record."""
    from .writer import write_index

    count, newest = write_index(dump, folder)
    return count, date_in(dump.name) or newest


DBLP_INDEX = IndexKind(
    label="dblp",
    folder="dblp-index",
    format=1,
    size_ratio=1.9,
    plain_size_ratio=0.38,
    signature=GZIP,
    newest_release=_newest_release,
    write=_write,
)
