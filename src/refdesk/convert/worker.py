"""The subprocess in which a server converts papers and draws pictures.

Each request and outcome follows its length in a pipe.
"""

import faulthandler
import os
import sys
from contextlib import suppress

import msgspec

from ..errors import ExtractionError
from ..settings import Settings
from .conversion import Conversion, convert
from .document import CutOffError
from .pictures import Drawn, PictureOrder, draw

LENGTH_BYTES = 8
_GRACE = 10  # seconds, in which a living server kills the worker first


class Job(msgspec.Struct):
    """A paper to convert, or else an order for pictures."""

    settings: Settings
    data: bytes = b""
    path: str = ""
    order: PictureOrder | None = None


class Outcome(msgspec.Struct):
    conversion: Conversion | None = None
    pictures: list[Drawn] = []
    error: str = ""
    """The text of an `ExtractionError`."""
    is_cut_off: bool = False


def run(job: Job) -> Outcome:
    if job.order:
        return Outcome(pictures=draw(job.order, job.settings))
    return Outcome(convert(job.data, job.settings, job.path))


def framed(message: Job | Outcome) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(LENGTH_BYTES) + body


def _cap_memory(max_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS refuses, and so does a lower cap that is already set
            resource.setrlimit(resource.RLIMIT_AS, (max_bytes, max_bytes))


def _serve() -> None:
    with os.fdopen(os.dup(1), "wb") as outcomes:
        os.dup2(2, 1)  # whatever a library prints is no outcome
        for header in iter(lambda: sys.stdin.buffer.read(LENGTH_BYTES), b""):
            request = msgspec.msgpack.decode(sys.stdin.buffer.read(int.from_bytes(header)), type=Job)
            # The server kills a conversion that overruns. This ends it if the server has died.
            faulthandler.dump_traceback_later(request.settings.convert_timeout + _GRACE, exit=True)
            _cap_memory(request.settings.convert_max_bytes)
            try:
                outcomes.write(framed(run(request)))
            except ExtractionError as error:
                outcomes.write(framed(Outcome(error=error.text, is_cut_off=isinstance(error, CutOffError))))
            outcomes.flush()
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
