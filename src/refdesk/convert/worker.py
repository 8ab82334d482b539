"""The subprocess in which a server converts papers. Each job and outcome follows its length in a pipe."""

import faulthandler
import os
import sys
from contextlib import suppress

import msgspec

from ..errors import ExtractionError
from ..settings import Settings
from .conversion import Conversion, convert

LENGTH_BYTES = 8


class Job(msgspec.Struct):
    data: bytes
    settings: Settings
    path: str


Outcome = Conversion | str
"""A string is the message of an `ExtractionError`."""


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
        while length := int.from_bytes(sys.stdin.buffer.read(LENGTH_BYTES)):
            job = msgspec.msgpack.decode(sys.stdin.buffer.read(length), type=Job)
            # The server kills a job that overruns. This ends it if the server has died.
            faulthandler.dump_traceback_later(job.settings.convert_timeout + 10, exit=True)
            _cap_memory(job.settings.convert_max_bytes)
            try:
                outcomes.write(framed(convert(job.data, job.settings, job.path)))
            except ExtractionError as error:
                outcomes.write(framed(error.message))
            outcomes.flush()
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
