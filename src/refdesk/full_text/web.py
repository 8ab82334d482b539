"""Fetching from publishers and doi.org, and the venues whose PDF follows from a paper's page or DOI."""

import re
from urllib.parse import quote, urlsplit

from ..errors import BadAnswerError, BlockedError, FulltextUnavailableError
from ..net.client import Client
from ..net.messages import Request, Response
from ..papers.refs import identifier_in
from .copies import AccessDeniedError

_ANTHOLOGY = r"https?://(?:www\.)?(?:aclanthology\.org|aclweb\.org/anthology)"
_RULES = (
    (_ANTHOLOGY + r"/([\w.-]+?)(?:\.pdf)?/?", r"https://aclanthology.org/\1.pdf"),
    (
        r"(https?://[\w.]+\.(?:neurips|nips|iclr)\.cc/.+)/hash/(\w+)-Abstract([\w-]*)\.html",
        r"\1/file/\2-Paper\3.pdf",
    ),
    (r"(https?://openaccess\.thecvf\.com/.+)/html/(.+)\.html", r"\1/papers/\2.pdf"),
    (r"(https?://(?:www\.)?jmlr\.org/papers)/v(\d+)/([\w-]+)\.html", r"\1/volume\2/\3/\3.pdf"),
    (r"(https?://openreview\.net)/forum\?id=([\w-]+)", r"\1/pdf?id=\2"),
    # Open Journal Systems, which AAAI uses, links a viewer in place of the file.
    (r"(https?://.+/article)/view/(\d+/\d+)", r"\1/download/\2"),
)
_IJCAI = (
    r"(?i)https?://(?:(?:www\.)?ijcai\.org/proceedings/|(?:dx\.)?doi\.org/10\.24963/ijcai\.)(\d{4})/(\d{1,4})"
)
_ACL_DOI = r"(?i)https?://(?:dx\.)?doi\.org/10\.(?:18653|3115)/v1/([a-z]\d\d-\d{4}|\d{4}\.[a-z\d-]+\.\d+)"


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
    except BlockedError as block:
        raise AccessDeniedError(block.text, service=block.service, retry_at=block.retry_at) from None
    if response.status in (401, 402):
        raise AccessDeniedError(f"The site wants a sign-in or a payment (HTTP {response.status}).")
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
    target = await client.fetch(service, request, parse)
    if not target:
        raise FulltextUnavailableError("doi.org does not know this DOI.")
    return target


def pdf_by_rule(link: str) -> str:
    """Empty if no rule applies. PMLR, USENIX and DROPS have none: their pages name the file."""
    match = re.fullmatch(_IJCAI, link)
    if match:
        return f"https://www.ijcai.org/proceedings/{match[1]}/{int(match[2]):04}.pdf"
    match = re.fullmatch(_ACL_DOI, link)
    if match:
        # A DOI has no letter case, but the Anthology's paths have: N19-1423, and 2021.naacl-main.208.
        return f"https://aclanthology.org/{match[1].capitalize()}.pdf"
    for pattern, template in _RULES:
        match = re.fullmatch(pattern, link)
        if match:
            return match.expand(template)
    return ""
