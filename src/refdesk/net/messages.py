"""Requests and responses as the rest of refdesk sees them."""

from collections.abc import Callable, Mapping

from msgspec import Struct


class Request(Struct, frozen=True, kw_only=True):
    url: str
    accept: str = "*/*"
    params: Mapping[str, str | int] | None = None
    form: Mapping[str, str] | None = None
    """Makes it a POST."""
    headers: Mapping[str, str] = {}
    credentials: Mapping[str, str] = {}
    """Headers that follow no redirect away from the service's own address."""
    timeout: float | None = None
    """Seconds of network time for each attempt. By default, the `timeout` setting."""
    limit: str = "api_max_bytes"
    """The setting that caps the size of the body."""
    expects: Callable[[int, bytes], bool] | None = None
    """Picks out, by status and body, answers that only look like a refusal, such as 403 for a
    private source."""
    origin_changes: int = 1
    stop_at: Callable[[str], bool] | None = None
    """A redirect to a URL that this accepts is handed back instead of followed."""


class Response(Struct, frozen=True):
    url: str
    """After redirects."""
    status: int
    headers: Mapping[str, str]
    """With lower-case names."""
    body: bytes = b""
    redirect: str = ""
    """The absolute target, if this is a redirect."""
