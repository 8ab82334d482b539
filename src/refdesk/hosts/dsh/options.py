"""The plugin's row: any setting, and the options of the two plugins that refdesk replaces."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from ...errors import InvalidInputError

_ARXIV_INTERVAL_MS = 3000
_Milliseconds = Annotated[float, Meta(ge=0)]

_OLD: dict[str, tuple[Any, Callable[[Any], dict[str, Any]]]] = {
    "enabledSources": (Any, lambda names: {"sources": names}),
    "apiBase": (Any, lambda url: {"arxiv_api_url": url}),
    "wwwBase": (Any, lambda url: {"arxiv_web_url": url}),
    "maxBytes": (Any, lambda size: {"arxiv_max_bytes": size}),
    "maxResponseBytes": (Any, lambda size: {"api_max_bytes": size}),
    "timeoutMs": (
        _Milliseconds,
        lambda ms: dict.fromkeys(("timeout", "arxiv_timeout", "download_timeout"), ms / 1000),
    ),
    # dblp's interval is longer than arXiv's, so this keeps both at or above the one asked for.
    "rateLimitMs": (
        _Milliseconds,
        lambda ms: {"pace": ms / _ARXIV_INTERVAL_MS} if ms > _ARXIV_INTERVAL_MS else {},
    ),
    "rateLimitBackoffBaseMs": (_Milliseconds, lambda ms: {"backoff": ms / 1000}),
    "rateLimitBackoffMaxRetries": (int, lambda retries: {"tries": retries + 1}),
    # Text is saved whole, and no subagent is used.
    "extractMaxChars": (Any, lambda _: {}),
    "subagentProvider": (Any, lambda _: {}),
}


def settings_from(row: Mapping[str, Any]) -> dict[str, Any]:
    """Names may be in camel case. A setting wins over an old option that stands for it."""
    implied: dict[str, Any] = {}
    named: dict[str, Any] = {}
    for name, value in row.items():
        if name == "baseUrl":
            raise InvalidInputError(
                "Remove baseUrl from the plugin's row: dblp's search API is closed to programs, so refdesk "
                "uses its SPARQL endpoint (option dblpSparqlUrl) or the local index."
            )
        if name not in _OLD:
            named[re.sub(r"(?<=[a-z])([A-Z])", r"_\1", name).lower()] = value
        elif value is not None:
            kind, translate = _OLD[name]
            try:
                implied |= translate(msgspec.convert(value, kind, strict=False))
            except msgspec.ValidationError as problem:
                raise InvalidInputError(f"Bad value for {name} in the plugin's row: {problem}") from None
    return implied | named
