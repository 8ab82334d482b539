"""OpenAlex, for open copies of a paper's text. Its records are too polluted to cite from."""

from urllib.parse import quote

import msgspec

from ..errors import BadAnswerError, ServiceError
from ..net.messages import Request, Response
from .context import Context
from .protocol import BaseSource, Profile


class _Location(msgspec.Struct):
    is_oa: bool | None = None
    pdf_url: str | None = None
    landing_page_url: str | None = None


class _Work(msgspec.Struct):
    best_oa_location: _Location | None = None
    locations: list[_Location] | None = None


class OpenAlex(BaseSource):
    name = "openalex"
    profile = Profile(label="OpenAlex", role="registry", refs=(), searched="never")

    def __init__(self, context: Context) -> None:
        self._client = context.client
        self._service = context.client.services.add(self.name, self.label, context.settings.openalex_url, 1)

    async def open_copies(self, doi: str) -> dict[str, bool]:
        places = [place for place in await self.locations(doi) if place.is_oa]
        files = {place.pdf_url: True for place in places if place.pdf_url}
        pages = [place.landing_page_url for place in places if place.landing_page_url]
        return files | {page: page in files for page in pages}

    async def locations(self, doi: str) -> list[_Location]:
        """The best first. None for a DOI that OpenAlex does not know."""
        # This spelling of a look-up is the one that OpenAlex does not charge for.
        request = Request(
            url=f"{self._service.url}/works/doi:{quote(doi.lower())}", accept="application/json"
        )
        work = await self._client.fetch(self._service, request, _read_work, patient=False)
        return [place for place in (work.best_oa_location, *(work.locations or ())) if place]


def _read_work(response: Response) -> _Work:
    if response.status == 404:
        return _Work()
    if response.status != 200:
        raise ServiceError(f"OpenAlex failed (HTTP {response.status}).", service="OpenAlex")
    try:
        return msgspec.json.decode(response.body, type=_Work)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as problem:
        raise BadAnswerError(str(problem)) from None
