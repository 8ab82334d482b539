"""A paper's files on arXiv: the source, then HTML, then the PDF; from the export host, else the main site."""

import asyncio
import re
from contextlib import suppress
from typing import Literal
from urllib.parse import urlsplit

from .. import progress
from ..convert.conversion import format_of
from ..errors import (
    BadAnswerError,
    FulltextUnavailableError,
    RateLimitedError,
    RefdeskError,
    ServiceError,
    TimedOutError,
    UnavailableError,
)
from ..net.client import Client
from ..net.messages import Request, Response
from ..net.refusals import refusal_in
from ..net.services import Service, origin_of
from ..papers.refs import ArxivRef
from .copies import AT_ARXIV, Copy, CopySearch

Form = Literal["src", "html", "pdf"]

_ON_EXPORT: tuple[Form, ...] = ("src", "html", "pdf")
_ON_MAIN: tuple[Form, ...] = ("html", "pdf")
"""The main site's robots.txt closes /src."""
_NAMES = {"src": "source", "html": "HTML", "pdf": "PDF"}
_FORMATS = {"src": ("archive", "text", "pdf"), "html": ("html",), "pdf": ("pdf",)}
_MOST_BROKEN_DOWNLOADS = 2


class _NoFileError(FulltextUnavailableError):
    def __init__(self, message: str, *, moved: bool = False, private: bool = False) -> None:
        super().__init__(message)
        self.moved = moved
        """The host sent us to the main site."""
        self.private = private


class SourceDownload:
    """Starts at once, so that it can run while the paper's record is looked up.

    An impatient one waits out a short refusal, but not a lasting one.
    """

    def __init__(self, client: Client, ref: ArxivRef, *, patient: bool) -> None:
        self._ref = ref
        export = client.services.arxiv_files
        self._task = asyncio.create_task(_download(client, export, "src", ref.versioned, patient=patient))

    async def version(self) -> int | None:
        """The one that was served, if any was."""
        try:
            return _version_of(await self._response())
        except RefdeskError:
            return None

    async def response_for(self, ref: ArxivRef) -> Response | None:
        """Raises as the download did. None if the answer may be about another version."""
        try:
            response = await self._response()
        except _NoFileError as absence:
            if ref == self._ref or absence.moved or absence.private:
                raise
            return None
        return response if ref.version in (self._ref.version, _version_of(response)) else None

    async def _response(self) -> Response:
        if not self._task.done():  # the last word may be of the look-up that ran beside it
            progress.report("Downloading from arXiv")
        return await self._task

    def cancel(self) -> None:
        if not self._task.cancel() and not self._task.cancelled():
            self._task.exception()  # marks it as seen


async def find_copy(
    client: Client,
    ref: ArxivRef,
    search: CopySearch,
    *,
    vouched: bool = True,
    source: SourceDownload | None = None,
) -> Copy | None:
    """Without `vouched`, the id is only a guess, and the title must bear it out."""
    export, main = client.services.arxiv_files, client.services.arxiv_web
    missing: list[Form] = []
    try:
        for form in _ON_EXPORT:
            outcome = await _try(client, export, form, ref, search, vouched, source)
            if isinstance(outcome, Copy):
                return outcome
            if outcome == "moved":
                missing += _ON_EXPORT[_ON_EXPORT.index(form) :]
                break
            if outcome == "missing":
                missing.append(form)
            if outcome == "only form":
                return None
        # Every paper has a PDF, so a host that has it has all there is.
        for form in _ON_MAIN:
            if form in missing and "pdf" in missing:
                outcome = await _try(client, main, form, ref, search, vouched)
                if isinstance(outcome, Copy):
                    return outcome
    except ServiceError as refusal:
        search.failed("arXiv", refusal, at_arxiv=True)
    return None


async def download(client: Client, form: Form, name: str) -> bytes:
    """A file of a paper whose text is at hand, so no lasting refusal is waited out. Raises `RefdeskError`."""
    services = client.services
    hosts = [services.arxiv_files, services.arxiv_web] if form in _ON_MAIN else [services.arxiv_files]
    for service in hosts:
        with suppress(_NoFileError):
            return (await _download(client, service, form, name, patient=False)).body
    raise FulltextUnavailableError(f"arXiv does not give the {_NAMES[form]} of {name}.")


async def probe(client: Client, route: Literal["export", "main"], arxiv_id: str) -> str:
    """Fetches the best form that the route has of a paper, and says what came. Raises `RefdeskError`."""
    service = client.services.arxiv_files if route == "export" else client.services.arxiv_web
    reasons = []
    for form in _ON_EXPORT if route == "export" else _ON_MAIN:
        try:
            response = await _download(client, service, form, arxiv_id)
        except _NoFileError as absence:
            reasons.append(f"{_NAMES[form]}: {absence.text}")
        else:
            return f"{_NAMES[form]} of {arxiv_id}, {len(response.body):,} bytes"
    raise FulltextUnavailableError(f"{service.label} has no file of {arxiv_id}. {' '.join(reasons)}")


async def _try(
    client: Client,
    service: Service,
    form: Form,
    ref: ArxivRef,
    search: CopySearch,
    vouched: bool,
    source: SourceDownload | None = None,
) -> Copy | Literal["missing", "moved", "unusable", "only form"]:
    """Raises the `ServiceError` after which nothing more may be asked of arXiv."""
    where = AT_ARXIV + _NAMES[form]
    if service is client.services.arxiv_web:
        where += " on the main site"
    try:
        response = await source.response_for(ref) if source and form == "src" else None
        response = response or await _download(client, service, form, ref.versioned)
    except _NoFileError as absence:
        search.found_nothing(where, absence.text, at_arxiv=True)
        return "moved" if absence.moved else "missing"
    except ServiceError as problem:
        is_refusal = isinstance(problem, RateLimitedError | UnavailableError)
        if is_refusal and not isinstance(problem, TimedOutError):
            raise
        search.failed(where, problem, at_arxiv=True)
        return "unusable"
    is_pdf_only = form == "src" and format_of(response.body) == "pdf"
    name = "PDF" if is_pdf_only else _NAMES[form]
    address = ArxivRef(ref.id, ref.version or _version_of(response)).versioned
    copy = await search.try_file(
        where, response.body, f"arxiv-{name.lower()}", address, vouched=vouched, url=response.url
    )
    return copy or ("only form" if is_pdf_only and not search.failures[-1].is_transient else "unusable")


def _version_of(response: Response) -> int | None:
    served = re.search(r"\dv(\d+)\.", response.headers.get("content-disposition", ""))
    return int(served[1]) if served else None


async def _download(
    client: Client, service: Service, form: Form, name: str, *, patient: bool = True
) -> Response:
    """Raises `_NoFileError` or `ServiceError`."""
    folder = f"{service.url}/{form}/"
    arxiv_origins = (origin_of(service.url), origin_of(client.services.arxiv_web.url))
    responses: list[Response] = []
    sent = answered = 0

    def is_about_this_file(status: int, body: bytes) -> bool:
        nonlocal answered
        answered += 1
        is_private = form == "src" and status == 403 and not refusal_in(Response("", 200, {}, body))
        return is_private or status == 500

    def leads_elsewhere_on_arxiv(url: str) -> bool:
        is_arxiv = origin_of(url) in arxiv_origins or f".{urlsplit(url).hostname}".endswith(".arxiv.org")
        return is_arxiv and not url.startswith(folder)

    def compose() -> Request | None:
        """Refusals are waited out, but a file that keeps breaking off gives way to the next form."""
        nonlocal sent
        if sent - answered >= _MOST_BROKEN_DOWNLOADS:
            return None
        sent += 1
        return Request(
            url=folder + name,
            timeout=client.settings.download_timeout,
            limit="download_max_bytes",
            expects=is_about_this_file,
            stop_at=leads_elsewhere_on_arxiv,
        )

    try:
        await client.converse(service, compose, responses.append, patient=patient)
    except ServiceError as problem:
        if patient or type(problem) not in (RateLimitedError, ServiceError):
            raise
        # arXiv's copy is the best there is, so one refusal or one broken answer gets a second try.
        await asyncio.sleep(client.settings.backoff * service.scale)
        await client.converse(service, compose, responses.append, patient=False)
    if not responses:
        raise ServiceError(f"{service.label} broke off the download {_MOST_BROKEN_DOWNLOADS} times.")
    return _checked(responses[0], service, form)


def _checked(response: Response, service: Service, form: Form) -> Response:
    if response.redirect:
        moved = origin_of(response.redirect) != origin_of(service.url)
        raise _NoFileError("It is only on the main site." if moved else "There is none.", moved=moved)
    if response.status == 403:
        raise _NoFileError("The authors keep it private.", private=True)
    if response.status in (404, 410):
        raise _NoFileError("There is none.")
    if response.status != 200:
        raise ServiceError(f"{service.label} could not serve it (HTTP {response.status}).")
    if not response.body or format_of(response.body) not in _FORMATS[form]:
        raise BadAnswerError(f"{service.label} sent something else in its place.")
    return response
