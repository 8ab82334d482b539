"""`refdesk serve`."""

import gc
from pathlib import Path

import click

from .common import command, given_settings
from .output import note

LOOPBACK, PORT = "127.0.0.1", 8765


@command
@click.option("--http", is_flag=True, help="Serve Streamable HTTP in place of stdio.")
@click.option("--host", help=f"With --http: the address ({LOOPBACK}). Any other needs REFDESK_HTTP_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), help=f"With --http: the port ({PORT}).")
@click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The only folder in which tools read and write. On stdio, the current one by default.",
)
@click.option("--tools", metavar="NAMES", default="", help="Offer only these tools, separated by commas.")
def serve(http: bool, host: str | None, port: int | None, workspace: Path | None, tools: str) -> None:
    """Offer the tools to an agent, as an MCP server."""
    if not http and (host is not None or port is not None):
        raise click.UsageError("--host and --port need --http.")
    # Importing the SDK builds many objects and no garbage, so collecting meanwhile only delays the start.
    gc.disable()
    import asyncio

    from ..desk import Desk
    from ..hosts import mcp

    gc.freeze()
    gc.enable()
    names = tools.replace(",", " ").split()

    async def run() -> None:
        async with Desk(isolated=True, **given_settings()) as desk:
            if http:
                address = host or LOOPBACK, PORT if port is None else port
                await mcp.over_http(desk, names, workspace, *address, tell=note)
            else:
                await mcp.over_stdio(desk, names, workspace)

    asyncio.run(run())
