"""The MCP server, on the official SDK. `http.py` puts the same server on a socket."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from .. import progress
from ..desk import Desk
from ..settings import VERSION, Settings
from ..text import shorten
from ..tools.base import Call, Tool
from ..tools.registry import select
from ..workspace import Workspace

Context = ServerRequestContext[Any]


def make_server(desk: Desk, tools: Mapping[str, Tool[Any]], workspace: Workspace) -> Server[Any]:
    call = Call(workspace, desk.settings.deadline, shows_pictures=True)
    listing = [_described(tool) for tool in tools.values()]

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listing)

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {shorten(params.name)!r}.")
        async with _reporting(context):
            result = await tools[params.name].call(desk, params.arguments, call)
        pictures = [
            types.ImageContent(data=picture.base64, mime_type=picture.media_type)
            for picture in result.pictures
        ]
        return types.CallToolResult(
            content=[types.TextContent(text=result.text), *pictures],
            structured_content=result.value,
            is_error=result.is_error,
        )

    return Server(
        "refdesk",
        version=VERSION,
        get_tool_input_schema=lambda name: tools[name].schema if name in tools else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def local_workspace(folder: Path | None, settings: Settings) -> Workspace:
    """Desktop clients start servers in `/` or the home folder, which nobody meant to hand to a model."""
    if folder:
        return Workspace(folder.resolve())
    here = Path.cwd().resolve()
    if Path.home().resolve().is_relative_to(here) or here == here.parent or not os.access(here, os.W_OK):
        return Workspace(settings.folder("data") / "workspace")
    return Workspace(here)


async def over_stdio(desk: Desk, names: Sequence[str], folder: Path | None) -> None:
    """While this runs, the SDK sends stray output, a subprocess's included, to stderr."""
    server = make_server(desk, select(names), local_workspace(folder, desk.settings))
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def over_http(
    desk: Desk, names: Sequence[str], folder: Path | None, host: str, port: int, tell: Callable[[str], None]
) -> None:
    """Callers reach files only if they are on this machine, and a folder was named for them."""
    from . import http

    shared = folder.resolve() if folder and http.is_loopback(host) else None
    server, token = make_server(desk, select(names), Workspace(shared)), desk.settings.http_token
    with http.listen(host, port, token) as listener:
        if folder and not shared:
            tell("The workspace is not used: remote callers never read or write this machine's files.")
        tell(f"Serving MCP at {http.url_of(listener)}")
        await http.serve_http(server, listener, token)


def _described(tool: Tool[Any]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=tool.schema,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only, destructive_hint=tool.destructive, open_world_hint=True
        ),
    )


@asynccontextmanager
async def _reporting(context: Context) -> AsyncIterator[None]:
    """Passes progress on. Updates that come faster than the client takes them give way to the latest."""
    latest, news = "", asyncio.Event()

    def hear(update: progress.Update) -> None:
        nonlocal latest
        latest = update.message
        news.set()

    async def relay() -> None:
        # The number must rise with every message, and most are waits of no known length, so it only counts.
        for step in count(1):
            await news.wait()
            news.clear()
            with suppress(MCPError):
                await context.session.report_progress(step, message=latest)

    relaying = asyncio.create_task(relay())
    try:
        with progress.listen(hear):
            yield
    finally:
        relaying.cancel()
