"""What the hosts add: start-up, a cached call over MCP and through the dsh shim, and 50 HTTP clients at once.

    unshare -n sh -c 'ip link set lo up; export UV_OFFLINE=1
        ../shared/tools/upstream/run exec -- uv run python benchmarks/hosts.py'

Name `start`, `cached` or `crowd` to run only those parts.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters
from simulator import REFDESK, cold_home, control, requests_made, rows

ROUNDS, CALLS, CLIENTS = 15, 200, 50
PAPER = "1706.03762"
CACHED_CALLS = [
    ("arxiv_get", {"id": PAPER}),
    ("arxiv_search", {"query": "attention translation"}),
    ("literature_search", {"query": "attention translation"}),
    ("literature_bibtex", {"query": PAPER}),
    ("literature_read", {"query": PAPER, "page": 1}),
    ("literature_fulltext", {"query": PAPER}),
    ("literature_check", {"bibtex": f"@misc{{a, title={{Attention Is All You Need}}, eprint={{{PAPER}}}}}"}),
]
BARE_SERVER = """
import asyncio, mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
async def list_tools(context, params):
    return types.ListToolsResult(tools=[types.Tool(name="one", input_schema={"type": "object"})])
async def main():
    server = Server("bare", on_list_tools=list_tools)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())
asyncio.run(main())
"""
SHIM_CALLER = """
const [shim, cwd, calls, repeats] = JSON.parse(process.argv[1])
const tools = {}, times = {}
const sandboxPolicy = { resolve: () => ({ mode: 'workspace-write', workspaceRoot: cwd }) }
let unload
;(await import(shim)).apply({
  get: (name) => ({ sandboxPolicy })[name], effect: (setUp) => (unload = setUp()), provide() {},
  tools: { register: (tool) => (tools[tool.name] = tool) },
})
for (const [name, input] of calls) {
  times[name] = []
  for (let n = 0; n <= repeats; n++) {
    const began = performance.now()
    await tools[name].execute(input, { signal: new AbortController().signal })
    times[name].push((performance.now() - began) / 1000)
  }
}
unload()
console.log(JSON.stringify(times))
"""


def time_to_tool_list(command):
    """Wall seconds to the answer, and CPU seconds of the whole process."""
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}}
    steps = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    began, used = time.perf_counter(), sum(os.times()[2:4])
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        for step in steps:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **step}).encode() + b"\n")
            if "id" in step:
                answer = server.stdout.readline()
        wall = time.perf_counter() - began
        server.kill()
    assert json.loads(answer)["result"]["tools"]
    return wall, sum(os.times()[2:4]) - used


def start():
    commands = {"refdesk": [REFDESK, "serve"], "bare SDK": [sys.executable, "-c", BARE_SERVER]}
    with cold_home():
        runs = [[time_to_tool_list(command) for command in commands.values()] for _ in range(ROUNDS + 1)][1:]
    for kind, clock in enumerate(("wall", "CPU")):
        ours, bare = (median(run[side][kind] for run in runs) for side in (0, 1))
        print(
            f"To tools/list, {clock}: {ours * 1000:.0f} ms; bare SDK {bare * 1000:.0f} ms; {ours / bare:.2f}x"
        )


async def times_over_mcp(folder):
    times = {}
    server = StdioServerParameters(command=REFDESK, args=["serve"], env=dict(os.environ), cwd=folder)
    async with Client(server) as client:
        for name, arguments in CACHED_CALLS:
            times[name] = []
            for _ in range(CALLS + 1):
                began = time.perf_counter()
                result = await client.call_tool(name, arguments)
                times[name].append(time.perf_counter() - began)
                assert not result.is_error, result.content
    return times


def times_through_shim(folder):
    shim = (Path(__file__).resolve().parents[1] / "dsh/index.js").as_uri()
    plan = json.dumps([shim, str(folder), CACHED_CALLS, CALLS])
    command = ["node", "--input-type=module", "-e", SHIM_CALLER, plan]
    return json.loads(subprocess.check_output(command, env=os.environ | {"DSH_HOME": str(folder)}))


def cached():
    with cold_home(pace=0) as home:
        hosts = {
            "MCP, official client": asyncio.run(times_over_mcp(home)),
            "dsh shim": times_through_shim(home),
        }
    for host, times in hosts.items():
        print(f"A cached call, {host} (ms: 5th, 50th and 95th percentile)")
        for name, (_, *repeats) in times.items():
            marks = (sorted(repeats)[CALLS * percent // 100] * 1000 for percent in (5, 50, 95))
            print(f"  {name:20}", *(f"{mark:5.1f}" for mark in marks))


async def cite_together(url, ids):
    async def cite(number, arxiv_id):
        async with Client(url, mode="legacy" if number % 2 else "auto") as client:
            return await client.call_tool("literature_bibtex", {"query": arxiv_id})

    return await asyncio.gather(*(cite(*pair) for pair in enumerate(ids)))


def crowd():
    """Each client cites another paper, cold and at the real paces; half speak each protocol."""
    ids = [paper["id"] for paper in rows("arxiv.jsonl.gz")[::500][:CLIENTS]]
    command = [REFDESK, "serve", "--http", "--port", "0"]
    with cold_home(), subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            url, began = re.search(r"http://\S+", server.stderr.readline())[0], time.perf_counter()
            results = asyncio.run(cite_together(url, ids))
        finally:
            server.terminate()
        errors = [result.content[0].text for result in results if result.is_error]
        print(
            f"{len(results)} HTTP clients: {len(errors)} errors in {time.perf_counter() - began:.1f} s",
            *errors,
        )
        print("  requests:", requests_made())
        print(
            "  least gaps:", {name: s["least_gap_s"] for name, s in control("/stats").items() if s["count"]}
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("start", "cached", "crowd"):
        {"start": start, "cached": cached, "crowd": crowd}[part]()
