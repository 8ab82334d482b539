"""Spreads the pieces of a dump over the cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")

_MOST_WORKERS = 6
"""One process inflates the dump and feeds the word index, and it cannot keep more of them busy."""
_FEWEST_PIECES_FOR_WORKERS = 3  # fewer are done before a process has started
_PIECES_PER_WORKER = 3  # in flight: enough that no worker waits


def worked_on(pieces: Iterator[bytes], work: Callable[[bytes], T]) -> Generator[T, None, None]:
    """In order. Only a few pieces are in memory at a time, and a small dump starts no process."""
    first = list(islice(pieces, _FEWEST_PIECES_FOR_WORKERS))
    if len(first) < _FEWEST_PIECES_FOR_WORKERS:
        yield from map(work, first)
        return
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
    running: deque[Future[T]] = deque()
    try:
        for piece in chain(first, pieces):
            running.append(pool.submit(work, piece))
            if len(running) > _PIECES_PER_WORKER * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    gc.disable()  # a piece makes many objects and no cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The workers of a killed build would otherwise wait for ever."""
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)
