"""Many references at once, each with its own outcome, and calls that must answer by a deadline."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from msgspec import Struct

from .. import progress
from ..errors import InternalError, InvalidInputError, RateLimitedError, RefdeskError, without_retry_time
from ..sources.batching import in_bulk


class Reportable(Protocol):
    @property
    def warnings(self) -> Sequence[str]: ...

    def to_json(self) -> dict[str, Any]: ...


Q = TypeVar("Q")
T = TypeVar("T")
R = TypeVar("R", bound=Reportable)


class PendingError(RateLimitedError):
    """The deadline came first. The work goes on, and the same call collects it."""


class Outcome(Struct, Generic[R], frozen=True):
    """Exactly one of `value` and `error` is set."""

    query: str
    value: R | None = None
    error: RefdeskError | None = None


class Batch(Struct, Generic[R], frozen=True):
    results: list[Outcome[R]]
    """In input order."""
    warnings: list[str]
    field: str = ""
    """The name under which `to_json` nests each value, if it does."""

    def to_json(self) -> dict[str, Any]:
        return {"results": list(map(self._outcome_json, self.results)), "warnings": self.warnings}

    def _outcome_json(self, outcome: Outcome[R]) -> dict[str, Any]:
        if outcome.value is None:
            return {"query": outcome.query, "error": outcome.error and outcome.error.to_json()}
        shape = outcome.value.to_json()
        return {"query": outcome.query} | ({self.field: shape} if self.field else shape)


class _Job(Generic[T]):
    """A task that remembers what it last waited for."""

    def __init__(self, work: Callable[[], Awaitable[T]], bulk: bool) -> None:
        self.waiting_for = ""
        self.listener: progress.Listener | None = progress.current_listener()
        self.task = asyncio.create_task(self._run(work, bulk))

    async def _run(self, work: Callable[[], Awaitable[T]], bulk: bool) -> T | RefdeskError:
        in_bulk.set(bulk)
        with progress.listen(self._hear):
            try:
                return await work()
            except RefdeskError as error:
                return error.with_traceback(None)
            except Exception as problem:
                return InternalError.caused_by(problem)

    def _hear(self, update: progress.Update) -> None:
        if update.total is None:
            self.waiting_for = update.message
        if self.listener:
            self.listener(update)

    def outcome(self, timeout: float | None) -> T | RefdeskError:
        if self.task.done():
            return self.task.result()
        doing = f" ({self.waiting_for[0].lower()}{self.waiting_for[1:]})" if self.waiting_for else ""
        return PendingError(
            f"Not finished after {timeout:g} s{doing}. The work goes on; repeat the call to collect it."
        )


class Runner:
    """Owns the work that outlives its call."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    async def each(
        self, items: Sequence[Q], work: Callable[[Q], Awaitable[T]], *, timeout: float | None = None
    ) -> list[T | RefdeskError]:
        """All at once, so that their look-ups share requests.

        What misses the time-out gives `PendingError`.
        """
        jobs = [_Job(partial(work, item), bulk=len(items) > 1) for item in items]
        listener, done = progress.current_listener(), 0

        def finished(task: "asyncio.Task[Any]") -> None:
            nonlocal done
            done += 1
            self._tasks.discard(task)
            if len(jobs) > 1 and jobs[0].listener and not task.cancelled():
                listener(progress.Update(f"{done:,} of {len(jobs):,} done", done, len(jobs)))

        for job in jobs:
            self._tasks.add(job.task)
            job.task.add_done_callback(finished)
        try:
            if jobs:
                await asyncio.wait([job.task for job in jobs], timeout=timeout)
        except asyncio.CancelledError:
            for job in jobs:
                job.task.cancel()
            raise
        outcomes = [job.outcome(timeout) for job in jobs]
        for job in jobs:
            job.listener = None
        return outcomes

    async def batch(
        self,
        queries: Sequence[str],
        work: Callable[[str], Awaitable[R]],
        *,
        timeout: float | None,
        field: str = "",
    ) -> Batch[R]:
        if not isinstance(queries, Iterable):
            raise InvalidInputError(f"Give a list of references, not {type(queries).__name__}.")
        queries = [queries] if isinstance(queries, str) else list(queries)
        results: list[Outcome[R]] = [
            Outcome(str(query), error=outcome)
            if isinstance(outcome, RefdeskError)
            else Outcome(str(query), outcome)
            for query, outcome in zip(queries, await self.each(queries, work, timeout=timeout), strict=True)
        ]
        warnings = (warning for result in results if result.value for warning in result.value.warnings)
        return Batch(results, distinct_warnings(warnings), field)

    async def within(self, timeout: float | None, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Raises `PendingError` at the time-out, and lets the work go on."""
        (outcome,) = await self.each([work], lambda work: work(), timeout=timeout)
        if isinstance(outcome, RefdeskError):
            raise outcome
        return outcome

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


def distinct_warnings(warnings: Iterable[str]) -> list[str]:
    """One outage gives many messages that differ only in when to try again."""
    return list({without_retry_time(warning): warning for warning in warnings}.values())
