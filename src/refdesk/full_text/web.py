"""Fetching from publishers and doi.org."""

from urllib.parse import quote, urlsplit

from ..errors import BadAnswerError, BlockedError, FulltextUnavailableError
from ..net.client import Client
from ..net.messages import Request, Response
from ..papers.refs import identifier_in
from .copies import WallError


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
