"""A new user's install, with freshly resolved dependencies.

It needs PyPI, so it runs only with TEST_INSTALLS. TEST_PYTHON picks another interpreter.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.skipif(not os.environ.get("TEST_INSTALLS"), reason="set TEST_INSTALLS=1")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
async def test_the_installed_command_cites_reads_and_serves(origin, served, tmp_path, monkeypatch):
    monkeypatch.setenv("UV_TOOL_DIR", str(tmp_path / "tools"))
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(tmp_path / "bin"))
    package = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run("uv", "build", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    run(
        "uv",
        "tool",
        "install",
        "--python",
        os.environ.get("TEST_PYTHON", sys.executable),
        package,
        cwd=tmp_path,
    )
    (refdesk,) = (tmp_path / "bin").iterdir()
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\begin{document}\section{Méthode} $x$\end{document}", "utf-8"
    )

    entry = run(refdesk, "bibtex", "2101.00001", cwd=tmp_path)
    assert entry.startswith("@inproceedings{DBLP:conf/iclv/RoeP21,")
    assert "## 1 Méthode" in run(refdesk, "read", "paper.tex", "--all", cwd=tmp_path)
    server = StdioServerParameters(command=str(refdesk), args=["serve"], env=dict(os.environ), cwd=tmp_path)
    async with Client(server) as client:
        assert len((await client.list_tools()).tools) == 8
        cited = await client.call_tool("literature_bibtex", {"query": "2101.00001"})
        read = await client.call_tool("literature_read", {"query": "paper.tex", "section": "1"})
    assert entry.strip() in cited.content[0].text
    assert "$x$" in read.content[0].text
