"""The MCP server, on the official SDK. `http.py` puts the same server on a socket."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from .. import progress
from ..desk import Desk
from ..settings import VERSION
from ..text import shorten
from ..tools.base import Call, Tool
from ..workspace import Workspace

Context = ServerRequestContext[Any]


def make_server(desk: Desk, tools: Mapping[str, Tool[Any]], workspace: Workspace) -> Server[Any]:
    call = Call(workspace, desk.settings.deadline)
    listing = [_described(tool) for tool in tools.values()]

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listing)

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {shorten(params.name)!r}.")
        async with _reporting(context):
            result = await tools[params.name].call(desk, params.arguments, call)
        return types.CallToolResult(
            content=[types.TextContent(text=result.text)],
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


async def serve_stdio(server: Server[Any]) -> None:
    """While this runs, the SDK sends stray output, a subprocess's included, to stderr."""
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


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
