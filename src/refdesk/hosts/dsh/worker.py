"""The process that the shim starts. They exchange one JSON object a line.

    from the shim   {options}                                      first, and once
                    {id, tool, input, place, background, sees}     a model's call
                    {id, method, input}                            a call of ctx.literature
                    {id, cancel: true}
                    {question, answer}
    to the shim     {id, value} or {id, error: {code, message}}    ends the call
                    {id, progress}
                    {id, question, prompt}                         for a model without tools

It ends when its input does, so it cannot outlive the harness, however that ends.
"""

import asyncio
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from ... import progress
from ...desk import Desk
from ...errors import InternalError, RefdeskError
from ...settings import load_settings
from ...tools.base import Call, error_text
from ...tools.registry import TOOLS
from ...workspace import Workspace
from .options import settings_from
from .service import METHODS

Message = dict[str, Any]

_WRITABLE_MODES = ("workspace-write", "danger-full-access")
_GRACE_SECONDS = 3


def workspace_at(place: Mapping[str, Any]) -> Workspace:
    """`place` has the conversation's `cwd`, and its sandbox's `mode` and `root`."""
    if not place.get("cwd"):
        return Workspace(None, read_only=True)
    cwd, mode = Path(place["cwd"]).resolve(), place.get("mode")
    root = Path(place.get("root") or cwd).resolve()
    if mode == "danger-full-access" and not cwd.is_relative_to(root):
        root = cwd
    return Workspace(root, read_only=mode not in _WRITABLE_MODES, start=cwd)


class Worker:
    def __init__(self, options: Mapping[str, Any], send: Callable[[Message], None]) -> None:
        self._options = options
        self._send = send
        self._desk: Desk | None = None
        self._calls: dict[int, asyncio.Task[None]] = {}
        self._questions: dict[int, asyncio.Future[str]] = {}
        self._numbers = count(1)

    def receive(self, message: Message) -> None:
        if "question" in message:
            waiting = self._questions.get(message["question"])
            if waiting and not waiting.done():
                waiting.set_result(message["answer"])
        elif not message.get("cancel"):
            task = self._calls[message["id"]] = asyncio.create_task(self._answer(message))
            task.add_done_callback(lambda task: self._forget(message["id"], task))
        elif message["id"] in self._calls:
            self._calls[message["id"]].cancel()

    def _forget(self, number: int, task: asyncio.Task[None]) -> None:
        """The answer goes out before the task ends, so its id may already belong to the next call."""
        if self._calls.get(number) is task:
            del self._calls[number]

    async def close(self) -> None:
        for task in self._calls.values():
            task.cancel()
        await asyncio.gather(*self._calls.values(), return_exceptions=True)
        if self._desk:
            await self._desk.close()

    def _open_desk(self) -> Desk:
        """Opened by a call, so that a bad setting is that call's error."""
        if self._desk is None:
            settings = settings_from(self._options)
            load_settings(settings)  # an option must not pass for one of Desk's other arguments
            self._desk = Desk(isolated=True, **settings)
        return self._desk

    async def _answer(self, request: Message) -> None:
        number = request["id"]
        try:
            with progress.listen(lambda update: self._send({"id": number, "progress": update.message})):
                desk = self._open_desk()
                if "tool" in request:
                    reply = await self._call_tool(desk, request)
                else:
                    reply = {"value": await METHODS[request["method"]](desk, request.get("input"))}
        except Exception as problem:
            error = problem if isinstance(problem, RefdeskError) else InternalError.caused_by(problem)
            reply = {"error": error.to_json() | {"message": error_text(error)}}
        self._send({"id": number} | reply)

    async def _call_tool(self, desk: Desk, request: Message) -> Message:
        call = Call(
            workspace_at(request["place"]),
            None if request.get("background") else desk.settings.deadline,
            lambda prompt: self._ask(request["id"], prompt),
            shows_pictures=bool(request.get("sees")),
        )
        result = await TOOLS[request["tool"]].call(desk, request.get("input"), call)
        if result.is_error:
            return {"error": result.value.get("error", {}) | {"message": result.text}}
        # The harness renders a value without waiting, so the text travels inside it.
        value = result.value | {"rendered": result.text}
        if result.pictures:  # the shim moves them into the harness's store
            value["images"] = [
                {"data": each.base64, "mediaType": each.media_type} for each in result.pictures
            ]
        return {"value": value}

    async def _ask(self, call: int, prompt: str) -> str:
        """The answer is empty if no model could be asked."""
        number = next(self._numbers)
        self._questions[number] = asyncio.get_running_loop().create_future()
        self._send({"id": call, "question": number, "prompt": prompt})
        try:
            return await self._questions[number]
        finally:
            del self._questions[number]


def _claim(number: int, mode: str, stand_in: int) -> Any:
    """Takes a standard stream for the protocol, so that no library or subprocess can use it."""
    private = os.fdopen(os.dup(number), mode)
    os.dup2(stand_in, number)
    return private


async def _serve(incoming: BinaryIO, outgoing: BinaryIO) -> None:
    loop, ended = asyncio.get_running_loop(), asyncio.Event()

    def send(message: Message) -> None:
        with suppress(OSError):  # the harness has gone, and the input is about to end
            outgoing.write(json.dumps(message).encode("ascii") + b"\n")
            outgoing.flush()

    def read() -> None:
        """A thread, because asyncio cannot wait on an inherited pipe on Windows."""
        try:
            for line in incoming:
                loop.call_soon_threadsafe(worker.receive, json.loads(line))
        finally:
            loop.call_soon_threadsafe(ended.set)
            time.sleep(_GRACE_SECONDS)
            os._exit(1)

    worker = Worker(json.loads(incoming.readline() or "{}").get("options", {}), send)
    threading.Thread(target=read, daemon=True).start()
    await ended.wait()
    await worker.close()


if __name__ == "__main__":
    asyncio.run(
        _serve(_claim(0, "rb", os.open(os.devnull, os.O_RDONLY)), _claim(1, "wb", sys.stderr.fileno()))
    )
