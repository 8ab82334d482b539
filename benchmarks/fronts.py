"""The four fronts behind one call: `await call(tool_name, arguments)`, which returns the answer as text."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from simulator import REFDESK

from refdesk import Desk, Workspace


@asynccontextmanager
async def library(folder):
    workspace = Workspace(folder)
    async with Desk() as desk:

        async def call(tool, given):
            match tool:
                case "literature_search":
                    options = {"limit": given.get("maxResults"), "also": given.get("also", ())}
                    return "\n".join(map(str, (await desk.search(given["query"], **options)).papers))
                case "literature_links" if given["direction"] == "references":
                    return str((await desk.references(given["query"], workspace=workspace)).total)
                case "literature_links":
                    return str((await desk.citations(given["query"], limit=given.get("maxResults"))).total)
                case "literature_bibtex":
                    batch = await desk.bibtex_many(
                        given["queries"], add_to=given.get("addTo"), workspace=workspace
                    )
                    return "".join(result.value.bibtex for result in batch.results)
                case "literature_fulltext":
                    return (await desk.fulltext(given["query"], workspace=workspace)).summary
                case "literature_read":
                    return (await desk.read(given["query"], workspace=workspace)).section(given["section"])
                case "literature_check":
                    return str((await desk.check(given["path"], workspace=workspace)).counts)

        yield call


@asynccontextmanager
async def command_line(folder):
    options = {"addTo": "--add-to", "section": "--section", "maxResults": "--limit"}

    async def call(tool, given):
        arguments = given.get("queries") or [given.get("query") or given["path"]]
        flags = [str(word) for name in options.keys() & given.keys() for word in (options[name], given[name])]
        flags += [f"--also={phrasing}" for phrasing in given.get("also", ())]
        pipes = dict.fromkeys(("stdout", "stderr"), asyncio.subprocess.PIPE)
        verb = given.get("direction") or tool.removeprefix("literature_")
        process = await asyncio.create_subprocess_exec(REFDESK, verb, *arguments, *flags, cwd=folder, **pipes)
        printed, notes = await process.communicate()
        # A random sample holds a withdrawn paper or two, for which `check` exits with 1.
        assert process.returncode in (0, int(verb == "check")), notes.decode()
        return (printed or notes).decode()

    yield call


@asynccontextmanager
async def mcp_server(folder):
    server = StdioServerParameters(command=REFDESK, args=["serve"], env=dict(os.environ), cwd=folder)
    async with Client(server) as client:

        async def call(tool, given):
            result = await client.call_tool(tool, given)
            assert not result.is_error, result.content[0].text
            return result.content[0].text

        yield call


@asynccontextmanager
async def dsh_worker(folder):
    pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
    command = sys.executable, "-m", "refdesk.hosts.dsh.worker"
    worker = await asyncio.create_subprocess_exec(*command, limit=1 << 26, **pipes)
    worker.stdin.write(b'{"options": {}}\n')

    async def call(tool, given):
        request = {
            "id": 1,
            "tool": tool,
            "input": given,
            "place": {"cwd": str(folder), "mode": "workspace-write"},
        }
        worker.stdin.write(json.dumps(request).encode() + b"\n")
        while "progress" in (reply := json.loads(await worker.stdout.readline())):
            pass
        assert "value" in reply, reply
        return reply["value"]["rendered"]

    yield call
    worker.stdin.close()
    await worker.wait()


FRONTS = {"library": library, "command line": command_line, "MCP": mcp_server, "dsh worker": dsh_worker}
