"""Fetching from publishers, doi.org and OpenAlex."""

from urllib.parse import quote, urlsplit

import msgspec

from ..errors import BadAnswerError, BlockedError, FulltextUnavailableError, ServiceError
from ..net.client import Client
from ..net.messages import Request, Response
from ..papers.refs import identifier_in
from .attempts import WallError


class _Location(msgspec.Struct):
    is_oa: bool | None = None
    pdf_url: str | None = None
    landing_page_url: str | None = None


class _Work(msgspec.Struct):
    best_oa_location: _Location | None = None
    locations: list[_Location] | None = None


async def get(client: Client, url: str, *, from_doi: bool = False) -> Response:
    """A 200, or a redirect to arXiv, dblp or doi.org, which is a reference and no link to follow."""
    request = Request(
        url=url,
        accept="application/pdf, text/html;q=0.9, */*;q=0.5",
        timeout=client.settings.download_timeout,
        limit="download_max_bytes",
        origin_changes=client.settings.max_redirects if from_doi else 1,
        stop_at=is_reference_site,
    )
    try:
        response = await client.follow(request)
    except BlockedError as wall:
        raise WallError(wall.message) from None
    if response.status in (401, 402):
        raise WallError(f"The site wants a sign-in or a payment (HTTP {response.status}).")
    if response.status != 200 and not response.redirect:
        raise FulltextUnavailableError(f"There is nothing there (HTTP {response.status}).")
    return response


def is_reference_site(url: str) -> bool:
    host = f".{urlsplit(url).hostname}".rstrip(".")
    return host.endswith((".arxiv.org", ".doi.org")) or bool(identifier_in(url))


async def target_of_doi(client: Client, doi: str) -> str:
    """Where doi.org sends a reader."""

    def parse(response: Response) -> str:
        if not response.redirect and response.status not in (400, 404):
            raise BadAnswerError(f"HTTP {response.status} without a redirect")
        return response.redirect

    service = client.services.doi
    request = Request(url=f"{service.url}/{quote(doi.lower())}", accept="text/html", stop_at=lambda url: True)
    if target := await client.fetch(service, request, parse):
        return target
    raise FulltextUnavailableError("doi.org does not know this DOI.")


async def openalex_work(client: Client, doi: str) -> _Work:
    """Empty for a DOI that OpenAlex does not know."""

    def parse(response: Response) -> _Work:
        if response.status == 404:
            return _Work()
        if response.status != 200:
            raise ServiceError(f"OpenAlex failed (HTTP {response.status}).")
        try:
            return msgspec.json.decode(response.body, type=_Work)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as problem:
            raise BadAnswerError(str(problem)) from None

    service = client.services.openalex
    # This spelling of a look-up is the one that OpenAlex does not charge for.
    request = Request(url=f"{service.url}/works/doi:{quote(doi.lower())}", accept="application/json")
    return await client.fetch(service, request, parse, patient=False)


async def open_locations(client: Client, doi: str) -> dict[str, bool]:
    """OpenAlex's open copies, files first, and whether each is a file rather than a page."""
    work = await openalex_work(client, doi)
    places = [place for place in (work.best_oa_location, *(work.locations or ())) if place and place.is_oa]
    files = {place.pdf_url: True for place in places if place.pdf_url}
    return files | {page: page in files for place in places if (page := place.landing_page_url)}
