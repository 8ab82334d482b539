"""The MCP server over Streamable HTTP, so that several machines share one cache, index and pace."""

import hmac
import ipaddress
import socket
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..errors import InvalidInputError
from ..text import shorten

PATH = "/mcp"
SHORTEST_TOKEN = 16
_GRACE_SECONDS = 2


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int, token: str) -> socket.socket:
    """Refuses any address but loopback without a token that is hard to guess."""
    if not is_loopback(host) and len(token) < SHORTEST_TOKEN:
        raise InvalidInputError(
            f"Other machines can reach {shorten(host)!r}, so callers need a bearer token: set "
            f"REFDESK_HTTP_TOKEN (setting http_token) to a secret of at least {SHORTEST_TOKEN} characters."
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError) as problem:
        raise InvalidInputError(f"Cannot listen on {shorten(host)}, port {port}: {problem}") from None


def url_of(listener: socket.socket) -> str:
    return f"http://{_host_of(listener)}:{listener.getsockname()[1]}{PATH}"


async def serve_http(server: Server[Any], listener: socket.socket, token: str) -> None:
    app: ASGIApp = server.streamable_http_app(streamable_http_path=PATH, transport_security=_checks(listener))
    config = uvicorn.Config(
        _with_token(app, token) if token else app,
        log_level="warning",
        lifespan="on",
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    await uvicorn.Server(config).serve([listener])


def _host_of(listener: socket.socket) -> str:
    address: str = listener.getsockname()[0]
    return f"[{address}]" if ":" in address else address


def _checks(listener: socket.socket) -> TransportSecuritySettings:
    """Keeps web pages out. A server on a network has names that we cannot know, and its token instead."""
    if not is_loopback(listener.getsockname()[0]):
        return TransportSecuritySettings(validate_host=False)
    names = {"localhost", "127.0.0.1", "[::1]", _host_of(listener)}
    hosts = [name + port for name in names for port in ("", ":*")]
    return TransportSecuritySettings(
        allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
    )


def _with_token(app: ASGIApp, token: str) -> ASGIApp:
    refusal = PlainTextResponse("A valid bearer token is required.", 401, {"WWW-Authenticate": "Bearer"})

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        allowed = scope["type"] == "lifespan" or _bears(Headers(scope=scope), token)
        await (app if allowed else refusal)(scope, receive, send)

    return guarded


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.encode("latin-1"), token.encode("utf-8"))
