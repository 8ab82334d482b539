"""One-liners over `Desk` for scripts and notebooks. Each opens a desk with the user's settings."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, TypeVar

from .desk import Desk

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(method: Callable[Concatenate[Desk, P], Awaitable[T]]) -> Callable[P, T]:
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        async def work() -> T:
            async with Desk() as desk:
                return await method(desk, *args, **kwargs)

        # A notebook's thread already runs a loop, so ours gets a thread of its own.
        with ThreadPoolExecutor(1) as thread:
            runner = asyncio.Runner()
            loop = thread.submit(runner.get_loop).result()
            task = loop.create_task(work())
            try:
                return thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)  # after Ctrl-C
                thread.submit(runner.close).result()

    call.__name__ = call.__qualname__ = method.__name__
    call.__doc__ = method.__doc__
    return call


search = _blocking(Desk.search)
resolve = _blocking(Desk.resolve)
resolve_many = _blocking(Desk.resolve_many)
bibtex = _blocking(Desk.bibtex)
bibtex_many = _blocking(Desk.bibtex_many)
fulltext = _blocking(Desk.fulltext)
fulltext_many = _blocking(Desk.fulltext_many)
read = _blocking(Desk.read)
pictures = _blocking(Desk.pictures)
landing_page = _blocking(Desk.landing_page)
check = _blocking(Desk.check)
fix = _blocking(Desk.fix)
references = _blocking(Desk.references)
citations = _blocking(Desk.citations)
