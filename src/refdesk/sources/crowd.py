"""Keeps a call with thousands of tasks from holding up the event loop."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar


class Crowd:
    """The tasks of one call are started, woken and cancelled through it, one at each turn of the loop.

    The loop runs all that is ready before it reads any input, so waking them together would stop a server.
    """

    def __init__(self) -> None:
        self._steps: deque[Callable[[], object]] = deque()

    @property
    def is_moving(self) -> bool:
        """More of its tasks are about to run, and may have look-ups to add."""
        return bool(self._steps)

    def add(self, step: Callable[[], object]) -> None:
        if not self._steps:
            asyncio.get_running_loop().call_soon(self._advance)
        self._steps.append(step)

    def _advance(self) -> None:
        step = self._steps.popleft()
        if self._steps:
            asyncio.get_running_loop().call_soon(self._advance)
        step()


current_crowd: ContextVar[Crowd | None] = ContextVar("current_crowd", default=None)
"""Set for a call with many references, whose look-ups give way to those of single calls."""
