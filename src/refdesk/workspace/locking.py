"""One writer at a time, whoever the writers are. The lock is on the file itself, and leaves no litter."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PATIENCE_SECONDS = 120
"""Enough for another writer to finish the largest `.bib` that is allowed."""
_POLL_SECONDS = 0.01


def _still_busy() -> OSError:
    return OSError(errno.EBUSY, "another program is still writing it; try again")


if sys.platform == "win32":

    @contextmanager
    def locked(path: Path, patience: float = _PATIENCE_SECONDS) -> Iterator[None]:
        """Windows cannot replace an open file, so there the lock is a file beside it, gone on release."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(path.with_name(f".{path.name}.lock"), timeout=patience):
                yield
        except Timeout:
            raise _still_busy() from None

else:

    @contextmanager
    def locked(path: Path, patience: float = _PATIENCE_SECONDS) -> Iterator[None]:
        """Holds a file for one replacement, or a folder. The system lets go if the process dies."""
        deadline = time.monotonic() + patience
        while True:
            bearer = _bearer(path)
            # NFS locks only what is open for writing.
            is_writable_file = bearer.is_file() and os.access(bearer, os.W_OK)
            descriptor = os.open(bearer, os.O_RDWR if is_writable_file else os.O_RDONLY | os.O_NONBLOCK)
            try:
                # The last writer may have made or replaced the file since it was opened.
                if _take(descriptor) and os.path.samestat(os.fstat(descriptor), _bearer(path).stat()):
                    yield
                    return
            finally:
                os.close(descriptor)
            if time.monotonic() > deadline:
                raise _still_busy()
            time.sleep(_POLL_SECONDS)

    def _bearer(path: Path) -> Path:
        """The folder stands in for a file that is yet to be made."""
        return path if path.exists() else path.parent

    def _take(descriptor: int) -> bool:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
