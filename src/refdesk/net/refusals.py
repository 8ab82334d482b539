"""Tells a refusal from an answer, whatever the status claims."""

import time

from msgspec import Struct

from ..errors import BlockedError, RateLimitedError, ServiceError
from .messages import Response

_CHALLENGE_MARKS = (b'id="anubis_challenge"', b"/.within.website/", b"<title>Just a moment...</title>")
_CHALLENGE_BYTES = 20_000  # a challenge page shows its marks early
_LONGEST_RETRY_AFTER = 86_400.0


class Setback(Struct, frozen=True):
    """Why an attempt failed, and what to do about it."""

    reason: str
    """Follows the service's name in a message."""
    error: type[ServiceError] = ServiceError
    retry: bool = True
    retry_after: float | None = None


def refusal_in(response: Response) -> Setback | None:
    status, start = response.status, response.body[:_CHALLENGE_BYTES]
    # A paper or a search result may quote the marks; only a web page can be a challenge.
    is_page = start.lstrip()[:15].lower().startswith((b"<!doctype html", b"<html"))
    if response.headers.get("cf-mitigated") == "challenge" or (
        is_page and any(m in start for m in _CHALLENGE_MARKS)
    ):
        return Setback("put up a bot check, which refdesk does not try to pass", BlockedError, retry=False)
    if status == 403:
        return Setback("refused access (HTTP 403)", BlockedError, retry=False)
    if status == 406:  # whatever we accept: arXiv's edge network sends it to programs in spells
        reason = "is turning requests from programs away (HTTP 406)"
        return Setback(reason, RateLimitedError, retry_after=_retry_after(response))
    if status in (429, 503) or start.strip() == b"Rate exceeded.":
        detail = '"Rate exceeded."' if status == 200 else f"HTTP {status}"
        return Setback(
            f"is turning requests away ({detail})", RateLimitedError, retry_after=_retry_after(response)
        )
    return Setback(f"failed (HTTP {status})") if status >= 500 else None


def _retry_after(response: Response) -> float | None:
    from email.utils import parsedate_to_datetime

    value = response.headers.get("retry-after", "").strip()
    try:
        seconds = (
            float(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
        )
    except ValueError:
        return None
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)
