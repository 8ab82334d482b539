"""One gate a service, shared by all of a user's processes: it holds the pace and the cool-down.

The gate is a lock file, held for the length of a request, beside a small state file. The operating system
drops the lock of a killed process. A changed endpoint has its cool-down in a file of its own. Its pace
stays in the service's file, where every release looks for it.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from .. import progress
from ..errors import BlockedError, RateLimitedError, UnavailableError
from ..notes import in_words
from .services import Service

POLL = 0.02
TRANSIT = 0.1
"""Seconds allowed for one request taking longer than the next to reach the service."""
STATE_BYTES = 512


class State(msgspec.Struct):
    last: float = 0
    """When the service last saw a request. Wall-clock time, the only one that processes share."""
    until: float = 0
    """The end of the cool-down."""
    reason: str = ""
    blocked: bool = False
    """The service shut us out, so nobody waits for the cool-down to end."""
    strikes: int = 0


class _StateFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.state = State()

    def load(self) -> State:
        """Our own copy stands in for a file that is missing, broken, or could not be written."""
        with suppress(OSError, msgspec.DecodeError):
            saved = msgspec.json.decode(self._path.read_bytes(), type=State)
            if saved.last >= self.state.last:
                self.state = saved
        return self.state

    def save(self, state: State) -> None:
        self.state = state
        # Overwriting in place needs no new block, so it works on a full disk.
        with suppress(OSError):
            self._path.touch()
            with self._path.open("r+b") as file:
                file.write(msgspec.json.encode(state).ljust(STATE_BYTES))

    def catch_up(self, now: float) -> None:
        """Loads the state, and allows for a clock that was set back."""
        state = self.load()
        if state.last > now:
            self.save(replace(state, last=now, until=state.until - (state.last - now)))


class Gate:
    def __init__(self, service: Service, folder: Path, longest_request: float) -> None:
        self.service = service
        self.paced = 0.0
        """How long this process has waited for the pace here."""
        self._pace = self._refusals = _StateFile(folder / f"{service.name}.json")
        if service.refusal_mark:
            self._refusals = _StateFile(folder / f"{service.name}{service.refusal_mark}.json")
        self._file_lock = FileLock(folder / f"{service.name}.lock", thread_local=False)
        self._queue = asyncio.Lock()
        self._longest_request = longest_request
        self._polls = 0

    @asynccontextmanager
    async def turn(self, give_up_at: float) -> AsyncIterator[None]:
        """Waits out the pace. A cool-down that lasts past `give_up_at` (wall clock) raises at once."""
        if self._queue.locked():  # whoever is ahead may be waiting the cool-down out
            self._check_cool_down(give_up_at)
        async with self._queue:
            wait = self._try_to_enter(give_up_at)
            while wait > 0:
                await asyncio.sleep(wait)
                wait = self._try_to_enter(give_up_at)
            try:
                yield
            finally:
                self._file_lock.release()

    def stamp(self, sent: float | None = None) -> None:
        """Notes that the service has seen a request: by now, and at the latest soon after it was `sent`.

        So a slow answer does not lengthen the interval, and a slow connection does not shorten it.
        """
        last = min(time.time(), sent + TRANSIT) if sent else time.time()
        self._pace.save(replace(self._pace.state, last=last))

    def clear(self) -> None:
        if self.strikes:
            self._refusals.save(State(last=self._pace.state.last))

    @property
    def strikes(self) -> int:
        return self._refusals.state.strikes

    def cool_down(self, seconds: float, reason: str, *, blocked: bool = False) -> None:
        until = time.time() + seconds * self.service.scale
        self._refusals.save(State(self._pace.state.last, until, reason, blocked, self.strikes + 1))

    def _try_to_enter(self, give_up_at: float) -> float:
        """Returns 0 with the lock held, or else how long to sleep."""
        try:
            self._file_lock.acquire(blocking=False)
        except Timeout:
            return self._while_held()
        except OSError as problem:
            raise UnavailableError(f"Cannot keep {self.service.label}'s pace: {problem}") from None
        entered, self._polls = False, 0
        try:
            wait = self._time_to_wait(give_up_at)
            entered = wait <= 0
            return wait
        finally:
            if not entered:
                self._file_lock.release()

    def _while_held(self) -> float:
        self._polls += 1
        if self._polls % round(1 / POLL) == 0:
            label = self.service.label
            if time.time() - self._pace.load().last > self._longest_request:
                raise UnavailableError(f"{label} is held by another refdesk process, which may be suspended.")
            progress.report(f"Waiting for {label} (another refdesk process is asking it)")
        return POLL

    def _time_to_wait(self, give_up_at: float) -> float:
        now, label = time.time(), self.service.label
        for file in {self._pace, self._refusals}:
            file.catch_up(now)
        state = self._refusals.state
        self._check_cool_down(give_up_at)
        pace = self._pace.state.last + self.service.interval * self.service.scale - now
        wait = max(pace, state.until - now)
        if wait > 0:
            self.paced += max(pace, 0)
            why = f"it {state.reason}" if state.until > now else "its rate limit"
            progress.report(f"Waiting {in_words(wait)} for {label} ({why})")
        return wait

    def _check_cool_down(self, give_up_at: float) -> None:
        state, now = self._refusals.state, time.time()
        if state.until > now and (state.blocked or state.until > give_up_at):
            error = BlockedError if state.blocked else RateLimitedError
            label = self.service.label
            raise error(f"{label} {state.reason}.", service=label, retry_at=state.until)
