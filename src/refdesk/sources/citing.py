"""What the sources of citing papers share: keeping an answer for a day, and reading a reply."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

import msgspec

from ..cache import DAY, Cache
from ..errors import BadAnswerError, ServiceError, UnavailableError
from ..net.messages import Response
from ..net.services import Service
from ..notes import Note
from ..papers.paper import Paper
from ..papers.refs import ArxivRef, DblpRef, DoiRef, identifier_in
from .batching import bypass_cache, stale_note

T = TypeVar("T")
R = TypeVar("R", ArxivRef, DblpRef, DoiRef)

_FORMAT = 1


def cache_key(service: Service, *question: object) -> str:
    return f"citers{_FORMAT} {service.label}{service.answer_mark} {msgspec.json.encode(question).decode()}"


async def kept_for_a_day(
    cache: Cache, key: str, kind: type[T], ask: Callable[[], Awaitable[T]]
) -> tuple[T, tuple[Note, ...]]:
    """In an outage an expired answer stands in, with a note that says so."""
    cached = None if bypass_cache.get() else cache.get(key, kind)
    if cached and cached.fresh:
        return cached.value, ()
    try:
        answer = await ask()
    except ServiceError as problem:
        if not cached:
            raise
        return cached.value, (stale_note(problem, cached),)
    cache.put(key, answer, DAY)
    return answer, ()


def dois_of(paper: Paper) -> list[str]:
    """Of all its versions."""
    return sorted({record.doi.lower() for record in paper.records if record.doi})


def first_id(kind: type[R], texts: Iterable[str | None]) -> R | None:
    """Only an id that our verbs accept is passed on."""
    return next((ref for ref in map(identifier_in, filter(None, texts)) if isinstance(ref, kind)), None)


def is_key_refusal(status: int, body: bytes) -> bool:
    """The API's own word on a key, unlike a page that shuts us out. A corrected key needs no cool-down."""
    return status in (401, 403) and body.lstrip().startswith(b"{")


def decoded(response: Response, kind: type[T], label: str, key_setting: str) -> T:
    """No message quotes the body, which may repeat the key."""
    if is_key_refusal(response.status, response.body):
        text = f"{label} refused access (HTTP {response.status}). Check the setting {key_setting}."
        raise UnavailableError(text, service=label)
    if response.status != 200:
        raise ServiceError(f"{label} failed (HTTP {response.status}).", service=label)
    try:
        return msgspec.json.decode(response.body, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as problem:
        raise BadAnswerError(str(problem)) from None
