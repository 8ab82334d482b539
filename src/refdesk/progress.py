"""Lets deep code say what it is doing to whoever started the call, without passing a callback down."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import Struct


class Update(Struct, frozen=True):
    """With `total`, how much of a job is done. Without it, what the call is waiting for just now."""

    message: str
    done: int | None = None
    total: int | None = None


Listener = Callable[[Update], None]
_listener: ContextVar[Listener] = ContextVar("listener", default=lambda update: None)


def current_listener() -> Listener:
    return _listener.get()


def report(message: str, done: int | None = None, total: int | None = None) -> None:
    _listener.get()(Update(message, done, total))


@contextmanager
def listen(listener: Listener) -> Iterator[None]:
    """Updates from this block, and from tasks started in it, go to `listener`, which must not block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
