"""Requests are the budget: look-ups that wait at a gate travel together in its next request."""

import asyncio
import contextvars
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

import msgspec

from .. import progress
from ..cache import Cached
from ..errors import BadAnswerError, InvalidInputError, ServiceError, TimedOutError, TooLargeError
from ..net.messages import Request, Response
from ..net.services import Service
from ..notes import Note
from ..papers.query import Query
from ..papers.refs import Ref
from .context import Context
from .crowd import Crowd, current_crowd
from .protocol import Answer, BaseSource

Ask = Ref | Query

LARGE_BATCH = 20
_LONGEST_BURST = 0.5
"""Seconds for which a request is held while separate calls keep arriving."""
_LONGEST_CACHE_READ = 0.02
"""Seconds for which the event loop is kept busy with answers that another process has cached."""

bypass_cache: ContextVar[bool] = ContextVar("bypass_cache", default=False)


class TooHeavyError(ServiceError):
    """The service could not answer this much at once. It is not refusing us."""


def stale_note(problem: ServiceError, used: Cached[Any]) -> Note:
    text = f"{problem.text} Its answer of {used.age_in_words} ago was used."
    return Note(text, "stale", problem.service, problem.retry_at)


class _Caller(msgspec.Struct, frozen=True):
    """Equal for all the look-ups of one call, so there are few, however many look-ups wait."""

    listener: progress.Listener
    crowd: Crowd | None
    patient: bool
    may_use_cache: bool


class BatchingSource(BaseSource, ABC):
    """A source on the network. A subclass says how a batch of asks becomes one request, and how to
    read the reply."""

    def __init__(self, context: Context, service: Service) -> None:
        self._client = context.client
        self._cache = context.cache
        self.service = service
        self._waiting: dict[Ask, dict[asyncio.Future[Answer], _Caller]] = {}
        self._callers = Counter[_Caller]()
        """How many of the waiting futures each has."""
        self._dispatcher: asyncio.Task[None] | None = None
        self._batch: Sequence[Ask] = []
        self._most_asks = 0

    @abstractmethod
    def can_answer(self, ask: Ask) -> bool: ...

    @abstractmethod
    def _pick(self, asks: Sequence[Ask]) -> Sequence[Ask]:
        """The first ask, and those of the others that fit in the same request."""

    @abstractmethod
    def _compose(self, batch: Sequence[Ask]) -> Request: ...

    @abstractmethod
    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        """An ask that is left out is asked again, in a smaller batch.

        Answers to other asks are cached too.
        """

    @abstractmethod
    def _lifetime(self, ask: Ask, answer: Answer) -> float:
        """For how many seconds the answer is fresh."""

    def _expects_company(self, waited: float) -> bool:
        """Whether it pays to hold the next request a little longer."""
        return False

    def known(self, ref: Ref) -> Answer:
        cached = self._cached(ref)
        return cached.value if cached else Answer()

    async def search(self, query: Query) -> Answer:
        if not self.can_answer(query):
            return await super().search(query)
        return (await self.ask([query]))[0]

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        return await self.ask(refs)

    async def ask(self, asks: Sequence[Ask], *, patient: bool = True) -> list[Answer]:
        """Raises `ServiceError`, unless the cache has an expired answer to stand in."""
        pending = [self._answer_or_future(ask, patient) for ask in asks]
        try:
            return [
                p if isinstance(p, Answer) else await self._collect(a, p)
                for a, p in zip(asks, pending, strict=True)
            ]
        except BaseException:
            for ask, future in zip(asks, pending, strict=True):
                if not isinstance(future, Answer):
                    self._abandon(ask, future)
            raise

    def _abandon(self, ask: Ask, future: "asyncio.Future[Answer]") -> None:
        """Stops the request too, if nobody else is waiting."""
        if not future.cancel() and not future.cancelled():
            future.exception()  # marks it as seen
        if future in self._waiting.get(ask, ()):
            self._remove(ask, future)
        if self._dispatcher and not self._waiting:
            self._dispatcher.cancel()
            self._dispatcher = None

    def _remove(self, ask: Ask, future: "asyncio.Future[Answer]") -> None:
        caller = self._waiting[ask].pop(future)
        if not self._waiting[ask]:
            del self._waiting[ask]
        self._callers[caller] -= 1
        if not self._callers[caller]:
            del self._callers[caller]

    def has_lookups(self) -> bool:
        """Whether someone is waiting for an answer other than a search's."""
        return any(not isinstance(ask, Query) for ask in self._waiting)

    def _answer_or_future(self, ask: Ask, patient: bool) -> "Answer | asyncio.Future[Answer]":
        if not self.can_answer(ask):
            return Answer()
        may_use_cache = not bypass_cache.get()
        cached = self._cached(ask) if may_use_cache else None
        if cached and cached.fresh:
            return cached.value
        future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        caller = _Caller(progress.current_listener(), current_crowd.get(), patient, may_use_cache)
        self._waiting.setdefault(ask, {})[future] = caller
        self._callers[caller] += 1
        if not self._dispatcher or self._dispatcher.done():
            self._dispatcher = asyncio.create_task(self._dispatch(), context=contextvars.Context())
        return future

    async def _collect(self, ask: Ask, future: "asyncio.Future[Answer]") -> Answer:
        try:
            return await future
        except ServiceError as problem:
            cached = None if bypass_cache.get() else self._cached(ask)
            if not cached:
                raise
            warning = stale_note(problem, cached)
            return msgspec.structs.replace(cached.value, warnings=(*cached.value.warnings, warning))

    def _cached(self, ask: Ask) -> Cached[Answer] | None:
        return self._cache.get(self._key(ask), Answer)

    def _key(self, ask: Ask) -> str:
        return (
            f"{self.name}{self.service.answer_mark} {type(ask).__name__} {msgspec.json.encode(ask).decode()}"
        )

    async def _dispatch(self) -> None:
        self._most_asks = 0
        with progress.listen(self._tell_waiters):
            while self._waiting:
                await self._gather_company()
                patient = all(caller.patient for caller in self._callers)
                self._batch = []
                try:
                    await self._client.converse(
                        self.service, self._next_request, self._receive, patient=patient
                    )
                except Exception as problem:
                    self._recover(problem, patient)

    async def _gather_company(self) -> None:
        """Lets the rest of a burst arrive."""
        if self._client.settings.offline:  # no request will be made, and waiting tasks take memory
            return
        started, waiting, was_expecting = time.monotonic(), -1, False
        while self._waiting:
            if all(caller.crowd and caller.crowd.is_moving for caller in self._callers):
                started, waiting = time.monotonic(), -1
            waited = time.monotonic() - started
            is_growing = waiting != len(self._waiting) and waited < _LONGEST_BURST
            is_expecting = self._expects_company(waited)
            if not (is_growing or is_expecting or was_expecting):
                return
            # One more turn after the last of the company is due, as its questions take a moment to arrive.
            waiting, was_expecting = len(self._waiting), is_expecting
            await asyncio.sleep(0.005)

    def _tell_waiters(self, update: progress.Update) -> None:
        for listener in {caller.listener for caller in self._callers}:
            listener(update)

    def _next_request(self) -> Request | None:
        """Called with the gate open. Meanwhile callers may have left, and another process may have asked."""
        started = time.monotonic()
        while self._waiting and time.monotonic() - started < _LONGEST_CACHE_READ:
            asks = list(self._waiting)
            if not all(caller.crowd for caller in self._callers):
                asks.sort(key=lambda ask: all(caller.crowd for caller in self._waiting[ask].values()))
            self._batch = self._pick(asks[: self._most_asks or None])
            if not [ask for ask in self._batch if self._settle_from_cache(ask)]:
                return self._compose(self._batch)
        return None

    def _settle_from_cache(self, ask: Ask) -> bool:
        allowed = all(caller.may_use_cache for caller in self._waiting[ask].values())
        cached = self._cached(ask) if allowed else None
        if cached and cached.fresh:
            self._settle(ask, cached.value)
            return True
        return False

    def _receive(self, response: Response) -> None:
        try:
            answers = self._read(self._batch, response)
        except (msgspec.DecodeError, SyntaxError, ValueError) as problem:
            what = f"HTTP {response.status}" if response.status != 200 else type(problem).__name__
            raise BadAnswerError(what) from None
        self._cache.put_many(
            (self._key(ask), answer, self._lifetime(ask, answer)) for ask, answer in answers.items()
        )
        for ask, answer in answers.items():
            self._settle(ask, answer)
        if not any(ask in answers for ask in self._batch):
            raise TooHeavyError(
                f"{self.service.label} could not answer the question in time.", service=self.label
            )

    def _recover(self, problem: Exception, was_patient: bool) -> None:
        """Asks again in smaller batches if that may help. After an outage, everything in line fails."""
        self._most_asks = self._smaller_batch(problem)
        if self._most_asks:
            return
        if self._batch and (isinstance(problem, TooHeavyError) or not isinstance(problem, ServiceError)):
            failed = list(self._batch)
        else:
            failed = [ask for ask in self._waiting if was_patient or not self._is_patient(ask)]
        for ask in failed:
            self._settle(ask, problem)

    def _smaller_batch(self, problem: Exception) -> int:
        size = len(self._batch)
        if isinstance(problem, TooHeavyError | TooLargeError | InvalidInputError):
            return size // 2
        # Silence may be the batch's fault or the service's. One more try tells which.
        is_worth_a_try = isinstance(problem, TimedOutError) and size > LARGE_BATCH and not self._most_asks
        return size // 4 if is_worth_a_try and all(map(self._is_patient, self._batch)) else 0

    def _is_patient(self, ask: Ask) -> bool:
        return all(caller.patient for caller in self._waiting.get(ask, {}).values())

    def _settle(self, ask: Ask, outcome: Answer | Exception) -> None:
        for future, caller in list(self._waiting.get(ask, {}).items()):
            self._remove(ask, future)
            if caller.crowd:
                caller.crowd.add(partial(_deliver, future, outcome))
            else:
                _deliver(future, outcome)


def _deliver(future: "asyncio.Future[Answer]", outcome: Answer | Exception) -> None:
    if future.done():  # the caller has left
        return
    if isinstance(outcome, Answer):
        future.set_result(outcome)
    else:
        future.set_exception(outcome)
