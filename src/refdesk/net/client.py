"""The client: every attempt and redirect passes a gate, and a body is checked before it is believed."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from .. import progress
from ..errors import BadAnswerError, BlockedError, ServiceError, TooLargeError, UnavailableError
from ..settings import Settings
from .messages import Request, Response
from .services import Service, Services, origin_of

if TYPE_CHECKING:
    from httpx2 import AsyncBaseTransport

    from .gate import Gate
    from .guard import HostResolver
    from .refusals import Setback
    from .wire import Wire

T = TypeVar("T")

BLOCK_SECONDS = 1800
LONGEST_BACKOFF = 300
_MOST_DOUBLINGS = 16  # far past LONGEST_BACKOFF; it only keeps the power from overflowing
_GRACE_SECONDS = 5  # past the longest time-out, a process that still holds a gate must be suspended
PATIENCE = 0.7
"""The share of the deadline that one request may spend backing off, so that the caller can still answer."""


class Client:
    """Nothing heavy is imported until the first request, so that a cached answer starts quickly."""

    def __init__(
        self,
        settings: Settings,
        transport: "AsyncBaseTransport | None" = None,
        resolver: "HostResolver | None" = None,
    ) -> None:
        self.settings = settings
        self.services = Services(settings)
        self._transport = transport
        self._resolver = resolver
        self._gates: dict[Service, Gate] = {}

    @cached_property
    def _wire(self) -> "Wire":
        from .wire import Wire

        return Wire(self.settings, self._transport, self._resolver)

    async def close(self) -> None:
        if "_wire" in vars(self):
            await vars(self).pop("_wire").close()

    def intervals_waited(self, service: Service) -> float:
        """How long this process has waited for a service's pace, counted in its intervals."""
        gate = self._gates.get(service)
        return gate.paced / (service.interval * service.scale) if gate and service.scale else 0.0

    async def fetch(
        self, service: Service, request: Request, parse: Callable[[Response], T], *, patient: bool = True
    ) -> T:
        """Raises `ServiceError`.

        `parse` gets every response that is no refusal, 404 included, and raises `BadAnswerError` to reject
        one. An impatient caller has another route: it gets one try, and waits for no cool-down.
        """
        results = []
        await self.converse(
            service, lambda: request, lambda response: results.append(parse(response)), patient=patient
        )
        return results[0]

    async def follow(self, request: Request) -> Response:
        """One try at a link from a user, a record or a page. A private address raises `InvalidInputError`."""
        return await self.fetch(
            self._service_for(request.url), request, lambda response: response, patient=False
        )

    async def converse(
        self,
        service: Service,
        compose: Callable[[], Request | None],
        receive: Callable[[Response], None],
        *,
        patient: bool = True,
    ) -> None:
        """Like `fetch`, but each attempt's request is composed only once the gate is open.

        None calls it off.
        """
        gate = self._gate(service)  # offline, this raises before the HTTP library is loaded

        from .refusals import Setback, refusal_in
        from .wire import SetbackError

        give_up_at = time.time() + (self.settings.deadline * PATIENCE if patient else 0)
        tries_left = self.settings.tries if patient else 1
        wire = self._wire  # made before the wait, in which that costs nothing
        trail = list[Request]()
        while True:
            async with gate.turn(give_up_at):
                request = trail[-1] if trail else compose()
                if request is None:
                    return
                try:
                    progress.report(f"Asking {gate.service.label}")
                    response = await wire.exchange(gate.service, request, gate.stamp)
                    expected = request.expects and request.expects(response.status, response.body)
                    setback = None if expected else refusal_in(response)
                    moves_on = response.redirect and not (
                        request.stop_at and request.stop_at(response.redirect)
                    )
                    if not setback and not moves_on:
                        receive(response)
                except SetbackError as failure:
                    setback = failure.setback
                except BadAnswerError as problem:
                    reason = f"sent an answer that cannot be used ({problem})"
                    setback = Setback(reason, BadAnswerError, retry=response.status < 400)
                if setback:
                    tries_left -= 1
                    self._back_off(gate, setback, again=tries_left > 0)
                    continue
                gate.clear()
            if not moves_on:
                return
            trail = self._extended(trail or [request], response.redirect, service)
            gate = self._gate_after(service, response.redirect)

    @asynccontextmanager
    async def stream(
        self, service: Service, request: Request
    ) -> AsyncIterator[tuple[Response, AsyncIterator[bytes]]]:
        """One try at a download of any size: the head, and the body in pieces. The caller judges both.

        The time-out applies to each piece.
        """
        from .wire import SetbackError

        gate, trail = self._gate(service), [request]
        while True:
            async with gate.turn(time.time() + self.settings.deadline * PATIENCE):
                try:
                    async with self._wire.open(gate.service, trail[-1], gate.stamp) as (head, pieces):
                        if not head.redirect:
                            yield head, pieces
                            return
                except SetbackError as failure:
                    raise failure.setback.error(f"{service.label} {failure.setback.reason}.") from None
            trail = self._extended(trail, head.redirect, service)
            gate = self._gate_after(service, head.redirect)

    def _gate_after(self, service: Service, redirect: str) -> "Gate":
        stays = origin_of(redirect) == origin_of(service.url)
        return self._gate(service if stays else self._service_for(redirect))

    def _gate(self, service: Service) -> "Gate":
        if self.settings.offline:
            raise UnavailableError(
                f"{service.label} was not asked, because refdesk is offline.", service=service.label
            )
        if service not in self._gates:
            from .gate import Gate

            longest = max(self.settings.timeout, self.settings.download_timeout) + _GRACE_SECONDS
            self._gates[service] = Gate(service, self.settings.lock_folder("gates"), longest)
        return self._gates[service]

    def _service_for(self, url: str) -> Service:
        from .guard import check_link

        service = self.services.configured_at(url)
        if service:
            return service
        check_link(url, self.settings)
        return self.services.for_link(url)

    def _back_off(self, gate: "Gate", setback: "Setback", *, again: bool) -> None:
        """Starts the cool-down, and raises unless another try is due."""
        service, blocked = gate.service, setback.error is BlockedError
        message = f"{service.label} {setback.reason}."
        # A publisher's 403 is usually about one article, and a large answer is about one request.
        if setback.error is TooLargeError or (blocked and not service.configured):
            raise setback.error(message, service=service.label)
        if blocked:
            seconds = float(BLOCK_SECONDS)
        elif setback.retry_after is not None:
            seconds = setback.retry_after
        else:
            seconds = min(self.settings.backoff * 2 ** min(gate.strikes, _MOST_DOUBLINGS), LONGEST_BACKOFF)
        gate.cool_down(seconds, setback.reason, blocked=blocked)
        if not (again and setback.retry):
            raise setback.error(
                message, service=service.label, retry_at=time.time() + seconds * service.scale
            )

    def _extended(self, trail: list[Request], target: str, service: Service) -> list[Request]:
        first, origins = trail[0], [origin_of(url) for url in (*(request.url for request in trail), target)]
        if len(trail) > self.settings.max_redirects:
            raise ServiceError(
                f"{service.label} redirected more than {len(trail) - 1} times (setting max_redirects)."
            )
        # Moving from http to https on one host is no change of hands.
        changes = sum(b not in (a, a.replace("http:", "https:")) for a, b in pairwise(origins))
        if changes > first.origin_changes:
            raise ServiceError(f"{service.label} redirected through too many other sites.")
        credentials = first.credentials if target.startswith(service.url + "/") else {}
        return [*trail, replace(first, url=target, params=None, credentials=credentials)]
