"""The subprocess in which a server converts papers. Each request and outcome follows its length in a pipe."""

import faulthandler
import os
import sys
from contextlib import suppress

import msgspec

from ..errors import ExtractionError
from ..settings import Settings
from .conversion import Conversion, convert
from .document import CutOffError

LENGTH_BYTES = 8
_GRACE = 10  # seconds, in which a living server kills the worker first


class ConversionRequest(msgspec.Struct):
    data: bytes
    settings: Settings
    path: str


Outcome = Conversion | tuple[str, bool]
"""Or the text of an `ExtractionError`, and whether it is a `CutOffError`."""


def framed(message: ConversionRequest | Outcome) -> bytes:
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
            request = msgspec.msgpack.decode(
                sys.stdin.buffer.read(int.from_bytes(header)), type=ConversionRequest
            )
            # The server kills a conversion that overruns. This ends it if the server has died.
            faulthandler.dump_traceback_later(request.settings.convert_timeout + _GRACE, exit=True)
            _cap_memory(request.settings.convert_max_bytes)
            try:
                outcomes.write(framed(convert(request.data, request.settings, request.path)))
            except ExtractionError as error:
                outcomes.write(framed((error.text, isinstance(error, CutOffError))))
            outcomes.flush()
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
