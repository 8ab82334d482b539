"""Runs conversions off the event loop: in a thread, or in subprocesses that can be killed."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

import msgspec

from .. import progress
from ..errors import ExtractionError
from ..settings import MB, Settings
from . import worker
from .conversion import Conversion
from .document import CutOffError
from .pictures import Drawn, PictureOrder

_MOST_AT_ONCE = 2
_LARGE = 20 * MB
"""A worker that has handled this much is not kept, since it would hold on to the memory."""


class InterruptedConversionError(ExtractionError):
    """The subprocess overran or died, which a busy machine can cause as well as a bad file."""


class Converter:
    def __init__(self, settings: Settings, *, isolated: bool) -> None:
        self._settings = settings
        self._isolated = isolated
        self._slots = asyncio.Semaphore(_MOST_AT_ONCE)
        self._idle: list[Process] = []

    async def convert(self, data: bytes, path: str = "") -> Conversion:
        """Raises `ExtractionError`."""
        progress.report("Converting the paper")
        conversion = (await self._run(worker.Job(self._settings, data, path))).conversion
        assert conversion
        return conversion

    async def draw(self, order: PictureOrder) -> list[Drawn]:
        """Raises `ExtractionError`."""
        progress.report("Drawing the pictures")
        return (await self._run(worker.Job(self._settings, order=order))).pictures

    async def close(self) -> None:
        while self._idle:
            await _stop(self._idle.pop())

    async def _run(self, job: worker.Job) -> worker.Outcome:
        async with self._slots:
            if not self._isolated:
                return await asyncio.to_thread(worker.run, job)
            outcome = await self._in_worker(job)
        if outcome.error:
            raise CutOffError(outcome.error) if outcome.is_cut_off else ExtractionError(outcome.error)
        return outcome

    async def _in_worker(self, job: worker.Job) -> worker.Outcome:
        request = worker.framed(job)
        process, reusable = await self._worker(), False
        assert process.stdin
        assert process.stdout
        try:
            async with asyncio.timeout(self._settings.convert_timeout):
                process.stdin.write(request)
                await process.stdin.drain()
                length = int.from_bytes(await process.stdout.readexactly(worker.LENGTH_BYTES))
                reply = await process.stdout.readexactly(length)
            reusable = len(request) + length < _LARGE
        except TimeoutError:
            raise InterruptedConversionError(
                f"Conversion took over {self._settings.convert_timeout:g} s (setting convert_timeout)."
            ) from None
        except (OSError, EOFError):
            raise InterruptedConversionError(
                "The converter stopped on this file, perhaps for lack of memory (setting convert_max_bytes)."
            ) from None
        finally:
            if reusable:
                self._idle.append(process)
            else:
                await _stop(process)
        return msgspec.msgpack.decode(reply, type=worker.Outcome)

    async def _worker(self) -> Process:
        """Workers are kept between papers, because starting one takes longer than most conversions."""
        while self._idle:
            process = self._idle.pop()
            if process.returncode is None:
                return process
            await _stop(process)
        try:
            # -P keeps the working folder, which holds other people's files, off the import path.
            return await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", worker.__name__, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
            )
        except OSError as problem:
            raise InterruptedConversionError(f"The converter could not be started: {problem}") from None


async def _stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    if process.stdin:
        process.stdin.close()
    if process.stdout:
        await process.stdout.read()  # the process counts as running until its pipe is empty
    await process.wait()
