"""`refdesk serve`, driven by the official client."""

import asyncio
import base64
import io
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from hosts import scenario
from hosts.scenario import EVERY_TOOL, LANTERNS, MAPS, SAVED
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from PIL import Image

from refdesk.hosts.mcp import local_workspace
from refdesk.settings import load_settings

pytestmark = pytest.mark.anyio

SERVE = [sys.executable, "-m", "refdesk", "serve"]
PROTOCOLS = {"legacy": "2025-11-25", "auto": "2026-07-28"}
TOKEN = "a-token-for-the-tests"
PING = {"jsonrpc": "2.0", "id": 1, "method": "initialize"} | {
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
}


@pytest.fixture(autouse=True)
def _sources(served):
    scenario.publish_sources(served)


def stdio(folder, *options):
    return StdioServerParameters(
        command=SERVE[0], args=[*SERVE[1:], *options], env=dict(os.environ), cwd=folder
    )


@contextmanager
def http_server(folder, *options):
    with subprocess.Popen(
        [*SERVE, "--http", "--port", "0", *options], cwd=folder, stderr=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
        finally:
            server.terminate()


async def test_a_figure_comes_as_image_content(tmp_path):
    Image.new("RGB", (30, 20), "red").save(tmp_path / "a.png")
    (tmp_path / "a.tex").write_text(r"\begin{figure}\includegraphics{a}\caption{A lamp}\end{figure}")
    async with Client(stdio(tmp_path)) as client:
        result = await client.call_tool("literature_read", {"query": "a.tex", "section": "Figure 1"})
    text, picture = result.content
    assert "A lamp" in text.text
    with Image.open(io.BytesIO(base64.b64decode(picture.data))) as image:
        assert (picture.mime_type, image.size) == ("image/png", (30, 20))


async def drive(client, mode, workspace):
    assert client.protocol_version == PROTOCOLS[mode]
    tools = (await client.list_tools()).tools
    assert [tool.name for tool in tools] == list(EVERY_TOOL)
    assert all(tool.annotations.open_world_hint for tool in tools)
    writers = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert writers == {"literature_bibtex", "literature_fulltext", "literature_check"}
    assert len(json.dumps([t.model_dump(by_alias=True, exclude_none=True) for t in tools])) < 7000
    updates = []

    async def hear(progress, total, message):
        updates.append((progress, message))

    for name, (arguments, expected) in EVERY_TOOL.items():
        result = await client.call_tool(name, arguments, progress_callback=hear)
        assert expected in result.content[0].text
        assert result.structured_content
        assert not result.is_error
    assert any("arXiv" in message for _, message in updates)
    assert (workspace / SAVED).is_file()
    refused = await client.call_tool("arxiv_get", {"id": "2101.99999"})
    assert refused.is_error
    assert refused.structured_content["error"]["code"] == "ARXIV_NOT_FOUND"


async def cancel_a_download(client, world, workspace):
    with scenario.stalling(world, f"/src/{MAPS}") as arrived:
        call = asyncio.create_task(client.call_tool("literature_fulltext", {"query": MAPS}))
        assert await asyncio.to_thread(arrived.wait, 30)
        call.cancel()
        await asyncio.wait([call])
        await client.call_tool("arxiv_search", {"query": "beads"})
    # A call that had lived on would save its files as this one gets the same download.
    assert not (await client.call_tool("literature_read", {"query": MAPS})).is_error
    await client.call_tool("literature_fulltext", {"query": LANTERNS})
    assert not (workspace / f"literature/arxiv_{MAPS}").exists()


@pytest.mark.parametrize("mode", PROTOCOLS)
async def test_every_tool_over_stdio(served, tmp_path, mode):
    async with Client(stdio(tmp_path), mode=mode) as client:
        await drive(client, mode, tmp_path)
        await cancel_a_download(client, served, tmp_path)


@pytest.mark.parametrize("mode", PROTOCOLS)
async def test_every_tool_over_http(served, tmp_path, mode):
    with http_server(tmp_path, "--workspace", ".") as url:
        async with Client(url, mode=mode) as client:
            await drive(client, mode, tmp_path)
            await cancel_a_download(client, served, tmp_path)


def test_stdout_is_only_protocol_in_any_locale_and_the_server_ends_with_its_input(tmp_path):
    call = {"name": "arxiv_search", "arguments": {"query": "au:Müller"}}
    messages = [
        PING,
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call},
    ]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    with subprocess.Popen(SERVE, cwd=tmp_path, env=environment, stdin=-1, stdout=-1) as server:
        server.stdin.write("".join(json.dumps(m, ensure_ascii=False) + "\n" for m in messages).encode())
        server.stdin.flush()
        answers = [json.loads(server.stdout.readline()) for _ in range(2)]
        assert server.communicate(timeout=30)[0] == b""
    assert server.returncode == 0
    assert "Jörg Müller" in answers[1]["result"]["content"][0]["text"]


async def test_tools_narrows_the_set(tmp_path):
    async with Client(stdio(tmp_path, "--tools", "arxiv_get, arxiv_search")) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["arxiv_search", "arxiv_get"]
        with pytest.raises(MCPError, match="no tool"):
            await client.call_tool("literature_search", {"query": "lanterns"})


async def test_http_checks_its_callers_and_gives_them_no_files(tmp_path, monkeypatch):
    monkeypatch.setenv("REFDESK_HTTP_TOKEN", TOKEN)
    (tmp_path / "refs.bib").write_text(scenario.BIBLIOGRAPHY, encoding="utf-8")
    (tmp_path / "draft.tex").write_text(r"\section{Unpublished}", encoding="utf-8")
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    with http_server(tmp_path) as url:
        async with httpx2.AsyncClient(headers={"Accept": "application/json, text/event-stream"}) as http:
            for headers, status in [
                ({}, 401),
                ({"Authorization": "Bearer wrong"}, 401),
                (bearer | {"Host": "rebound.invalid"}, 421),
                (bearer | {"Origin": "https://page.invalid"}, 403),
                (bearer | {"Origin": "http://localhost:3000"}, 200),
            ]:
                assert (await http.post(url, json=PING, headers=headers)).status_code == status
        async with (
            httpx2.AsyncClient(headers=bearer, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            for name, arguments in [
                ("literature_bibtex", {"query": LANTERNS, "addTo": "refs.bib"}),
                ("literature_check", {"path": str(tmp_path / "refs.bib")}),
                ("literature_read", {"query": str(tmp_path / "draft.tex")}),
            ]:
                assert "remote callers" in (await client.call_tool(name, arguments)).content[0].text
            summary = await client.call_tool("literature_fulltext", {"query": LANTERNS})
            assert summary.structured_content["files"] == []
    assert sorted(path.name for path in tmp_path.iterdir()) == ["draft.tex", "refs.bib"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--http", "--host", "0.0.0.0"], "REFDESK_HTTP_TOKEN"),
        (["--tools", "arxiv_gte"], "Choose from"),
        (["--port", "1"], "--http"),
        (["--workspace", "nowhere"], "does not exist"),
    ],
)
def test_bad_options_are_refused_before_serving(options, words):
    done = subprocess.run([*SERVE, *options], capture_output=True, encoding="utf-8", timeout=60, input="")
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_server_started_in_the_home_or_root_folder_works_in_its_data_folder(tmp_path, monkeypatch):
    settings = load_settings()
    (tmp_path / "project").mkdir()
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    for folder in (tmp_path, tmp_path.anchor):
        monkeypatch.chdir(folder)
        assert local_workspace(None, settings).root.parent == settings.folder("data")
    assert local_workspace(tmp_path, settings).root == tmp_path
    monkeypatch.chdir(tmp_path / "project")
    assert local_workspace(None, settings).root == tmp_path / "project"
