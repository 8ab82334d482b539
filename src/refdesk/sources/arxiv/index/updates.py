"""Harvests by OAI-PMH what has changed since a day. Each page is saved as it comes, so a break loses none."""

from datetime import date
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

import msgspec

from .... import progress
from ....errors import BadAnswerError
from ....index.store import write_whole
from ....net.client import Client
from ....net.messages import Request, Response
from ....papers.query import today
from ....text import shorten
from .dump import Line, Version, moment, parse

_OAI, _RAW = "{http://www.openarchives.org/OAI/2.0/}", "{http://arxiv.org/OAI/arXivRaw/}"
_encode_lines = msgspec.json.Encoder().encode_lines
_ID_PREFIX = "oai:arXiv.org:"


class _Page(msgspec.Struct, frozen=True):
    day: date
    """By the service's clock."""
    lines: list[Line] = []
    token: str = ""
    is_expired: bool = False
    """The token that asked for it was of another day."""


def saved_pages(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jsonl"))


async def fetch_changes(client: Client, since: date, folder: Path) -> date:
    """Records come in the order of their last change, so the last one saved says where to go on."""
    if since >= today():
        return since
    service, token, token_day = client.services.arxiv_oai, "", since
    while True:
        saved = saved_pages(folder)
        reached = parse(saved[-1].read_bytes())[-1].update_date if saved else since.isoformat()
        params = {"resumptionToken": token} if token else {"metadataPrefix": "arXivRaw", "from": reached}
        request = Request(
            url=service.url,
            params={"verb": "ListRecords"} | params,
            accept="text/xml, */*;q=0.5",
            timeout=client.settings.download_timeout,
        )
        done = (date.fromisoformat(reached) - since).days
        progress.report(f"Fetching arXiv's changes of {reached}", done, (today() - since).days)
        page = await client.fetch(service, request, _read_page)
        if page.lines:
            write_whole(folder / "draft", folder / f"{len(saved):06}.jsonl", _encode_lines(page.lines))
        if page.is_expired and token and page.day > token_day:  # tokens expire at midnight
            token = ""
        elif page.is_expired or (page.token and page.token == token):
            raise BadAnswerError(f"{service.label} does not go on from its own last page.")
        elif page.token:
            token = page.token
        else:
            progress.report("Fetching arXiv's changes", 1, 1)
            return min(page.day, today())
        token_day = page.day


def _read_page(response: Response) -> _Page:
    try:
        root = fromstring(response.body)
        day = date.fromisoformat(root.findtext(_OAI + "responseDate", "").partition("T")[0])
    except (ParseError, ValueError):
        raise BadAnswerError(f"HTTP {response.status} without a list of records") from None
    error = root.find(_OAI + "error")
    if error is not None and error.get("code") in ("noRecordsMatch", "badResumptionToken"):
        return _Page(day, is_expired=error.get("code") == "badResumptionToken")
    listing = root.find(_OAI + "ListRecords")
    if listing is None:
        raise BadAnswerError(shorten(root.findtext(_OAI + "error", "no list of records")))
    try:
        lines = list(map(_line, listing.findall(_OAI + "record")))
    except (ValueError, KeyError):
        raise BadAnswerError("a record without a date") from None
    return _Page(day, lines, listing.findtext(_OAI + "resumptionToken", "").strip())


def _line(record: Element) -> Line:
    arxiv_id = record.findtext(f"{_OAI}header/{_OAI}identifier", "").strip().removeprefix(_ID_PREFIX)
    changed = date.fromisoformat(record.findtext(f"{_OAI}header/{_OAI}datestamp", "").strip()).isoformat()
    if record.find(f"{_OAI}header[@status='deleted']") is not None:
        return Line(id=arxiv_id, versions=[], update_date=changed)
    dates = [element.text or "" for element in record.iterfind(f".//{_RAW}version/{_RAW}date")]
    if not dates:
        raise BadAnswerError("a record without a version")

    def text(tag: str) -> str:
        return record.findtext(f".//{_RAW}{tag}", "")

    for created in dates:
        moment(created)  # a page that is saved must be fit to be indexed
    return Line(
        id=arxiv_id,
        versions=list(map(Version, dates)),
        update_date=changed,
        title=text("title"),
        authors=text("authors"),
        abstract=text("abstract"),
        categories=text("categories"),
        comments=text("comments"),
        journal_ref=text("journal-ref"),
        doi=text("doi"),
    )
