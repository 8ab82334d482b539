"""Work that outlives its call's deadline, and that a repeat of the call joins or collects."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from contextvars import Context, copy_context
from functools import partial
from typing import Any, TypeVar

from .. import progress
from ..errors import InternalError, InvalidInputError, RefdeskError, UnavailableError
from ..notes import worded
from ..sources.crowd import Crowd, current_crowd
from .batch import Batch, Outcome, PendingError, R

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
Q = TypeVar("Q")

SECONDS_KEPT = 600
"""How long finished work waits to be collected. After that a repeat starts from the cache."""
MOST_KEPT = 8
"""Of finished calls that nobody has collected, each of which may hold thousands of results."""


class _Caller:
    def __init__(self, wanted: set[Any], missing: set[Any]) -> None:
        self.wanted = wanted
        self.missing = missing
        self.listener = progress.current_listener()
        self.served = asyncio.Event()
        if not missing:
            self.served.set()

    def receive(self, key: Hashable) -> None:
        if key not in self.missing:
            return
        self.missing.remove(key)
        total = len(self.wanted)
        if total > 1:
            done = total - len(self.missing)
            self.listener(progress.Update(f"{done:,} of {total:,} done", done, total))
        if not self.missing:
            self.served.set()


class _Work:
    """The parts of one call and its repeats. A part is queued, then running, then has an outcome."""

    def __init__(self, tasks: set[asyncio.Task[Any]], on_unattended_end: Callable[[], None]) -> None:
        self.callers: list[_Caller] = []
        self.outcomes: dict[Hashable, Any] = {}
        self._waits: dict[asyncio.Task[Any] | None, str] = {}
        self.held: object = None
        self._queued: dict[Hashable, Callable[[], Awaitable[Any]]] = {}
        self._running: dict[Hashable, asyncio.Task[Any]] = {}
        self._crowd = Crowd()
        self._tasks = tasks
        self._on_unattended_end = on_unattended_end

    @property
    def is_under_way(self) -> bool:
        return bool(self._queued or self._running)

    @property
    def waiting_for(self) -> str:
        """The last word of a task that is still at work, and not of one whose service has since answered."""
        return next(reversed(self._current_waits().values()), "")

    def _current_waits(self) -> dict[asyncio.Task[Any] | None, str]:
        return {task: message for task, message in self._waits.items() if task and not task.done()}

    def join(
        self, parts: Mapping[Any, Q], do: Callable[[Q], Awaitable[T]], is_answer: Callable[[T], bool]
    ) -> _Caller:
        if not self.is_under_way and not self.callers:  # what failed before this call is tried again
            self.outcomes = {
                key: outcome
                for key, outcome in self.outcomes.items()
                if not isinstance(outcome, RefdeskError) and is_answer(outcome)
            }
        caller = _Caller(set(parts), parts.keys() - self.outcomes.keys())
        self.callers.append(caller)
        context = copy_context()
        context.run(current_crowd.set, self._crowd if len(parts) > 1 else None)
        for key, part in parts.items():
            if key in caller.missing and key not in self._queued and key not in self._running:
                self._queued[key] = partial(do, part)
                self._crowd.add(partial(self._start, key, context))
        self.drop_unwanted()
        return caller

    def drop_unwanted(self) -> None:
        wanted = set().union(*(caller.wanted for caller in self.callers))
        self.outcomes = {key: outcome for key, outcome in self.outcomes.items() if key in wanted}
        self._queued = {key: part for key, part in self._queued.items() if key in wanted}
        for key in [key for key in self._running if key not in wanted]:
            self._crowd.add(self._running.pop(key).cancel)

    def abort(self) -> None:
        """Whoever still waits is told, rather than left waiting for good."""
        closed = UnavailableError("The desk was closed before this was finished.")
        for key in (*self._queued, *self._running):
            self._finish(key, closed)
        self._queued.clear()
        self._running.clear()

    def _finish(self, key: Hashable, outcome: object) -> None:
        self.outcomes[key] = outcome
        for caller in self.callers:
            caller.receive(key)

    def _start(self, key: Hashable, context: Context) -> None:
        if key in self._queued:
            task = asyncio.create_task(self._run(self._queued.pop(key)), context=context.copy())
            self._running[key] = task
            self._tasks.add(task)
            task.add_done_callback(partial(self._ended, key))

    async def _run(self, part: Callable[[], Awaitable[T]]) -> T | RefdeskError:
        with progress.listen(self._hear):
            try:
                return await part()
            except RefdeskError as error:
                return error.with_traceback(None)
            except Exception as problem:
                return InternalError.caused_by(problem)

    def _ended(self, key: Hashable, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if self._running.get(key) is not task:  # it was dropped
            return
        del self._running[key]
        if task.cancelled() or task.exception():
            self._finish(key, InternalError("The work was interrupted."))
        else:
            self._finish(key, task.result())
        if not self.is_under_way and not self.callers:
            self._on_unattended_end()

    def _hear(self, update: progress.Update) -> None:
        if update.total is None:
            self._waits.pop(asyncio.current_task(), None)
            self._waits = self._current_waits() | {asyncio.current_task(): update.message}
        for caller in self.callers:
            caller.listener(update)


def time_left(timeout: float | None, started: float) -> float | None:
    """Of a call that began at `started`, by the monotonic clock. Enough is left to collect what is done."""
    return timeout and max(round(timeout - (time.monotonic() - started), 1), 0.1)


class Runner:
    def __init__(self) -> None:
        self._works: dict[Hashable, _Work] = {}
        self._uncollected: dict[Hashable, asyncio.TimerHandle] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    async def each(
        self,
        parts: Mapping[K, Q],
        do: Callable[[Q], Awaitable[T]],
        *,
        timeout: float | None,
        name: Hashable = None,
        is_answer: Callable[[T], bool] = lambda _: True,
        holding: object = None,
    ) -> dict[K, T | RefdeskError]:
        """All parts at once, so that their look-ups share requests. A late one gives `PendingError`.

        Calls of one `name` share the parts whose keys are equal, so a key must say all that its outcome
        depends on. A part stops when a call of that name begins or is cancelled and no caller wants it.
        `holding` is kept alive for as long as the work is.
        """
        name = object() if name is None else name
        if name not in self._works:
            self._works[name] = _Work(self._tasks, partial(self._keep, name))
        if name in self._uncollected:
            self._uncollected.pop(name).cancel()
        work = self._works[name]
        caller = work.join(parts, do, is_answer)
        work.held = holding
        is_late = False
        try:
            async with asyncio.timeout(timeout):
                await caller.served.wait()
        except TimeoutError:
            is_late = bool(caller.missing)
        finally:
            outcomes = work.outcomes
            work.callers.remove(caller)
            if not is_late:
                work.drop_unwanted()
                if not work.callers:
                    self._works.pop(name, None)
        if not is_late:
            return {key: outcomes[key] for key in parts}
        doing = f" ({work.waiting_for[0].lower()}{work.waiting_for[1:]})" if work.waiting_for else ""
        pending = PendingError(
            f"Not finished after {timeout:g} s{doing}. The work goes on; repeat the call to collect it."
        )
        return {key: outcomes.get(key, pending) for key in parts}

    async def batch(
        self,
        queries: Sequence[str],
        work: Callable[[str], Awaitable[R]],
        *,
        timeout: float | None,
        name: Hashable = None,
        field: str = "",
    ) -> Batch[R]:
        """`name` says what `work` does, so that a repeat with the same queries can join it."""
        if not isinstance(queries, Iterable):
            raise InvalidInputError(f"Give a list of references, not {type(queries).__name__}.")
        queries = [queries] if isinstance(queries, str) else list(queries)
        parts = {repr(query): query for query in queries}  # bad input may not be hashable
        outcomes = await self.each(
            parts,
            work,
            timeout=timeout,
            name=name and (name, *parts),
            is_answer=lambda value: not value.shortfalls,
        )
        results: list[Outcome[R]] = []
        for query in queries:
            outcome = outcomes[repr(query)]
            if isinstance(outcome, RefdeskError):
                results.append(Outcome(str(query), error=outcome))
            else:
                results.append(Outcome(str(query), outcome))
        notes = (note for result in results if result.value for note in result.value.shortfalls)
        return Batch(results, worded(notes), field)

    def _keep(self, name: Hashable) -> None:
        self._uncollected[name] = asyncio.get_running_loop().call_later(SECONDS_KEPT, self._forget, name)
        if len(self._uncollected) > MOST_KEPT:
            self._forget(next(iter(self._uncollected)))

    def _forget(self, name: Hashable) -> None:
        self._uncollected.pop(name).cancel()
        del self._works[name]

    async def close(self) -> None:
        for name in list(self._uncollected):
            self._forget(name)
        for work in self._works.values():
            work.abort()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
