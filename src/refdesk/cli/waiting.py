"""Progress on stderr: a transient line in a terminal, and a plain one now and then in a pipe."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .. import progress
from ..text import one_line
from .output import note

TERMINAL_DELAY = 0.3
"""Quicker work shows nothing, and so never imports rich."""
REDRAW_INTERVAL = 0.1
PIPE_DELAY = 5.0
PIPE_INTERVAL = 30.0


class _Display:
    """Draws from a thread of its own, since the work may keep the main one busy."""

    def __init__(self) -> None:
        self.finished = threading.Event()
        self._count: progress.Update | None = None
        self._activity = ""

    def hear(self, update: progress.Update) -> None:
        if update.total is None:
            self._activity = update.message
        else:
            self._count = update

    def show(self) -> None:
        with suppress(OSError):  # nobody is reading
            if not sys.stderr.isatty():
                self._log()
            elif not self.finished.wait(TERMINAL_DELAY):
                self._animate()

    def _words(self) -> str:
        count = self._count.message if self._count else ""
        return one_line(" · ".join(filter(None, (count, self._activity))))

    def _log(self) -> None:
        said, pause = "", PIPE_DELAY
        while not self.finished.wait(pause):
            words = self._words()
            if words != said:
                note(words)
                said, pause = words, PIPE_INTERVAL

    def _animate(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.spinner import Spinner
        from rich.table import Table
        from rich.text import Text

        console, spinner = Console(stderr=True), Spinner("dots", style="cyan")
        with Live(console=console, transient=True, auto_refresh=False, redirect_stdout=False) as line:
            while not self.finished.is_set():
                count = self._count
                bars = [ProgressBar(count.total, count.done or 0, width=console.width // 6)] if count else []
                row = Table.grid(padding=(0, 1))
                row.add_row(spinner, *bars, Text(self._words() or "Working"))
                line.update(row, refresh=True)
                self.finished.wait(REDRAW_INTERVAL)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Shows what the block reports through `refdesk.progress`. Print results after it, not in it."""
    display = _Display()
    thread = threading.Thread(target=display.show, daemon=True)
    thread.start()
    try:
        with progress.listen(display.hear):
            yield
    finally:
        display.finished.set()
        thread.join()
