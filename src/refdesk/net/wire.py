"""One HTTP exchange, bounded in time and size. Gates, retries and redirects are the client's job."""

import asyncio
import time
import urllib.request
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from urllib.parse import urljoin

import httpx2

from ..errors import InvalidInputError, ServiceError, TimedOutError, TooLargeError, UnavailableError
from ..settings import VERSION, Settings
from ..text import shorten
from .guard import HostResolver, check_link, checked_address, system_resolver
from .messages import Request, Response
from .refusals import Setback
from .services import Service


class SetbackError(Exception):
    def __init__(self, setback: Setback) -> None:
        self.setback = setback


class Wire:
    def __init__(
        self, settings: Settings, transport: httpx2.AsyncBaseTransport | None, resolver: HostResolver | None
    ) -> None:
        self._settings = settings
        # A transport replaces the whole network, name look-ups included.
        self._resolver = resolver or (None if transport else system_resolver)
        try:
            self._http = httpx2.AsyncClient(transport=transport, timeout=None, trust_env=transport is None)
        except (ValueError, ImportError, OSError, httpx2.InvalidURL) as problem:
            raise UnavailableError(
                f"The proxy or certificate settings in the environment are unusable: {problem}"
            ) from None
        contact = f" (mailto:{settings.mailto})" if settings.mailto else ""
        self._user_agent = f"{settings.user_agent} refdesk/{VERSION}{contact}".strip()

    async def close(self) -> None:
        await self._http.aclose()

    async def exchange(
        self, service: Service, request: Request, stamp: Callable[[float | None], None]
    ) -> Response:
        """Raises `SetbackError`."""
        timeout = request.timeout or self._settings.timeout
        limit: int = getattr(self._settings, request.limit)
        too_large = Setback(
            f"sent more than {limit:,} bytes (setting {request.limit})", TooLargeError, retry=False
        )
        try:
            async with asyncio.timeout(timeout), self.open(service, request, stamp) as (head, pieces):
                declared = head.headers.get("content-length", "")
                if declared.isdecimal() and int(declared) > limit:
                    raise SetbackError(too_large)
                body = bytearray()
                async for piece in pieces:
                    body += piece
                    if len(body) > limit:
                        raise SetbackError(too_large)
        except TimeoutError:
            raise SetbackError(
                Setback(f"did not answer within {timeout:g} s", TimedOutError, retry=False)
            ) from None
        return Response(head.url, head.status, head.headers, bytes(body), head.redirect)

    @asynccontextmanager
    async def open(
        self, service: Service, request: Request, stamp: Callable[[float | None], None]
    ) -> AsyncIterator[tuple[Response, AsyncIterator[bytes]]]:
        """The response without its body, and the body in pieces. `stamp` is the gate's."""
        sent: float | None = None

        async def trace(event: str, details: object) -> None:
            nonlocal sent
            if event.endswith("send_request_body.complete"):
                sent = time.time()
                stamp(None)  # in case this process is killed before the answer

        try:
            prepared = await self._prepared(service, request)
            prepared.extensions["trace"] = trace
            stamp(None)
            try:
                answer = await self._http.send(prepared, stream=True)
            finally:
                stamp(sent)
            try:
                redirect = _target(request, answer)
                head = Response(request.url, answer.status_code, dict(answer.headers), b"", redirect)
                yield head, answer.aiter_bytes()
            finally:
                await answer.aclose()
                self._http.cookies.clear()
        except httpx2.InvalidURL as problem:
            raise InvalidInputError(f"{shorten(request.url)!r} is not a valid link: {problem}") from None
        except httpx2.TimeoutException:
            raise SetbackError(Setback("stopped answering", TimedOutError, retry=False)) from None
        except (httpx2.ConnectError, httpx2.ProxyError) as problem:
            way = " through the proxy" if _goes_through_proxy(httpx2.URL(request.url)) else ""
            reason = f"could not be reached{way} ({_cause(problem)})"
            raise SetbackError(Setback(reason, UnavailableError, retry=False)) from None
        except httpx2.HTTPError as problem:
            raise SetbackError(Setback(f"broke off its answer ({_cause(problem)})", ServiceError)) from None

    async def _prepared(self, service: Service, request: Request) -> httpx2.Request:
        url = httpx2.URL(request.url)
        headers = {
            "Accept": request.accept,
            "Accept-Encoding": "gzip",
            "User-Agent": self._user_agent,
            **request.headers,
            **request.credentials,
        }
        extensions: dict[str, object] = {
            "timeout": httpx2.Timeout(request.timeout or self._settings.timeout).as_dict()
        }
        if not service.configured:
            name = url.raw_host.decode("ascii")
            check_link(str(url), self._settings)  # again, on the spelling that will be sent
            if self._resolver and not _goes_through_proxy(url):
                address = await checked_address(name, self._settings, self._resolver)
                # Connections are pooled by address, and another name at this one must get its own TLS check.
                headers |= {"Host": url.netloc.decode("ascii"), "Connection": "close"}
                extensions["sni_hostname"] = name
                url = url.copy_with(host=address)
        method = "POST" if request.form else "GET"
        return httpx2.Request(
            method, url, params=request.params, data=request.form, headers=headers, extensions=extensions
        )


def _target(request: Request, answer: httpx2.Response) -> str:
    location = answer.headers["location"] if answer.has_redirect_location else ""
    try:
        return urljoin(request.url, location) if location else ""
    except ValueError:
        raise SetbackError(Setback("redirected to something that is no address", retry=False)) from None


def _goes_through_proxy(url: httpx2.URL) -> bool:
    proxies = urllib.request.getproxies()
    return bool(proxies.keys() & {url.scheme, "all"}) and not urllib.request.proxy_bypass(
        url.netloc.decode("ascii")
    )


def _cause(problem: Exception) -> str:
    return shorten(str(problem) or type(problem).__name__, 160)
