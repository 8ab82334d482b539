"""Starting the MCP server: which tools, which files, and which transport."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ..desk import Desk
from ..settings import Settings
from ..tools.registry import select
from ..workspace import Workspace
from .mcp import make_server, serve_stdio


def local_workspace(folder: Path | None, settings: Settings) -> Workspace:
    """Desktop clients start servers in `/` or the home folder, which nobody meant to hand to a model."""
    if folder:
        return Workspace(folder.resolve())
    here = Path.cwd().resolve()
    if Path.home().resolve().is_relative_to(here) or here == here.parent or not os.access(here, os.W_OK):
        return Workspace(settings.folder("data") / "workspace")
    return Workspace(here)


async def over_stdio(desk: Desk, names: Sequence[str], folder: Path | None) -> None:
    await serve_stdio(make_server(desk, select(names), local_workspace(folder, desk.settings)))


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
