"""The files that a text was made from, and those that it points to. They are cached apart from it."""

from pathlib import Path

from msgspec import Struct

from ..cache import DAY, MONTH, SPARE, Cache
from ..convert.conversion import CONVERTER_VERSION, format_of
from ..convert.converter import Converter
from ..errors import FulltextUnavailableError, ServiceError
from ..net.client import Client
from ..net.messages import Request
from . import arxiv_files, web
from .copies import ARXIV_FORMS

_LIFETIME = 12 * MONTH  # no shorter than that of any text


class Original(Struct, frozen=True, kw_only=True):
    """What a text was made from."""

    source: str
    address: str = ""
    """The arXiv id or the URL."""
    base: str = ""
    """What the links of a web page are relative to."""
    path: Path | None = None
    data: bytes = b""
    """The file, if it is local or has just been downloaded."""

    @property
    def is_pdf(self) -> bool:
        return self.source.endswith("-pdf")

    @property
    def is_on_arxiv(self) -> bool:
        return self.source in ARXIV_FORMS

    def as_pdf(self) -> "Original":
        """The same version of the paper. Raises `FulltextUnavailableError`."""
        if self.is_pdf:
            return self
        if self.is_on_arxiv:
            return Original(source="arxiv-pdf", address=self.address)
        raise FulltextUnavailableError("This copy is no PDF, and none belongs to it.")


class Originals:
    def __init__(self, client: Client, cache: Cache) -> None:
        self._client = client
        self._cache = cache
        self._settings = client.settings

    def keep(self, original: Original, data: bytes) -> None:
        self._put(self._key_of(original), data)

    async def markdown(self, original: Original, converter: Converter) -> str:
        """Of a file that is not the copy that is read. Raises `RefdeskError`."""
        key = f"{self._key_of(original)} text {CONVERTER_VERSION}"
        cached = self._cache.get(key, bytes)
        if cached:
            return cached.value.decode()
        markdown = (await converter.convert(await self.content(original))).markdown
        self._put(key, markdown.encode(errors="replace"))
        return markdown

    async def content(self, original: Original) -> bytes:
        """Of an archive or a PDF. Raises `RefdeskError`."""
        if original.data:
            return original.data
        cached = self._cache.get(self._key_of(original), bytes)
        if cached:
            return cached.value
        if original.is_on_arxiv:
            data = await arxiv_files.download(
                self._client, "pdf" if original.is_pdf else "src", original.address
            )
        else:
            data = (await web.get(self._client, original.address)).body
            if format_of(data) != "pdf":
                raise FulltextUnavailableError("Its link no longer gives a PDF.")
        self.keep(original, data)
        return data

    def is_on_main_site(self, original: Original) -> bool:
        services = self._client.services
        return services.configured_at(original.base) is services.arxiv_web

    async def image(self, url: str, *, may_ask: bool) -> bytes:
        """Raises `RefdeskError`."""
        key = f"{SPARE}image {url}"
        cached = self._cache.get(key, bytes)
        if cached and (cached.fresh or self._settings.offline):
            data = cached.value
        elif may_ask:
            data = await self._fetched_image(url)
            self._put(key, data)
        else:
            raise ServiceError(
                "There was no time to fetch it (setting download_timeout). Ask again for more."
            )
        if not data:
            raise FulltextUnavailableError("The site has no image there.")
        return data

    async def _fetched_image(self, url: str) -> bytes:
        """Empty if there is none."""
        request = Request(
            url=url,
            accept="image/png, image/jpeg, image/*;q=0.8",
            timeout=self._settings.download_timeout,
            limit="download_max_bytes",
        )
        response = await self._client.follow(request)
        if response.status in (404, 410):
            return b""
        if response.status != 200 or "html" in response.headers.get("content-type", ""):
            raise ServiceError(f"The site sent no image (HTTP {response.status}).")
        return response.body

    def _key_of(self, original: Original) -> str:
        mark = self._settings.endpoint_mark("arxiv_api_url", "arxiv_web_url")
        return f"{SPARE}{mark}{original.source} {original.address}"

    def _put(self, key: str, data: bytes) -> None:
        if self._cache.has_room_for(len(data)):
            self._cache.put(key, data, _LIFETIME if data else DAY)
