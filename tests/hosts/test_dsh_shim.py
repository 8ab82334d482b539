"""The plugin without the harness: its manifest, its row, and the shim against the real worker."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hosts import scenario

from refdesk.errors import InvalidInputError
from refdesk.hosts.dsh.manifest import manifest
from refdesk.hosts.dsh.options import settings_from
from refdesk.settings import VERSION, load_settings

CHECKOUT = Path(__file__).resolve().parents[2]
FAKE_UV = """#!{python}
import json, os, sys
with open({record!r}, "w", encoding="utf-8") as record:
    json.dump(dict(pid=os.getpid(), args=sys.argv, env=dict(os.environ)), record)
print("A wrapper's greeting", flush=True)
os.execv(sys.executable, [sys.executable, *sys.argv[sys.argv.index("python") + 1 :]])
"""


def test_the_manifest_is_current():
    stored = (CHECKOUT / "dsh/manifest.json").read_text(encoding="utf-8")
    assert stored == manifest(), "Run: python -m refdesk.hosts.dsh.manifest dsh/manifest.json"


def test_the_package_needs_nothing_installed_or_run():
    package = json.loads((CHECKOUT / "package.json").read_text(encoding="utf-8"))
    assert package["version"] == VERSION
    assert not package.keys() & {"scripts", "dependencies", "peerDependencies"}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"enabledSources": ["dblp"]}, {"sources": ("dblp",)}),
        ({"apiBase": "http://a.invalid/"}, {"arxiv_api_url": "http://a.invalid"}),
        ({"wwwBase": "http://w.invalid"}, {"arxiv_web_url": "http://w.invalid"}),
        ({"maxBytes": 7, "maxResponseBytes": 8}, {"arxiv_max_bytes": 7, "api_max_bytes": 8}),
        ({"timeout": 9, "timeoutMs": 1500}, {"timeout": 9, "arxiv_timeout": 1.5, "download_timeout": 1.5}),
        ({"rateLimitMs": 6000}, {"pace": 2}),
        ({"rateLimitBackoffBaseMs": 500, "rateLimitBackoffMaxRetries": 0}, {"backoff": 0.5, "tries": 1}),
        (
            {"searchMaxResults": 3, "summary_max_chars": 900},
            {"search_max_results": 3, "summary_max_chars": 900},
        ),
        ({"downloadMaxBytes": 5, "maxUrlLength": 6}, {"download_max_bytes": 5, "max_url_length": 6}),
        ({"landingPageMaxChars": 4, "maxRedirects": 0}, {"landing_page_max_chars": 4, "max_redirects": 0}),
    ],
)
def test_old_options_become_settings(row, expected):
    settings = load_settings(settings_from(row))
    assert {name: getattr(settings, name) for name in expected} == expected


def test_options_that_are_met_anyway_change_nothing():
    assert settings_from({"extractMaxChars": 10, "subagentProvider": "spawn", "rateLimitMs": 1000}) == {}


@pytest.mark.parametrize(
    ("row", "words"),
    [({"baseUrl": "https://dblp.invalid"}, "dblpSparqlUrl"), ({"timeoutMs": "soon"}, "timeoutMs")],
)
def test_unusable_options_are_named(row, words):
    with pytest.raises(InvalidInputError, match=words):
        settings_from(row)


@pytest.mark.skipif(not shutil.which("node") or os.name == "nt", reason="needs Node.js, and scripts that run")
def test_the_shim(served, tmp_path):
    scenario.publish_sources(served)
    uv = tmp_path / "uv"
    uv.write_text(
        FAKE_UV.format(python=sys.executable, record=str(tmp_path / "start.json")), encoding="utf-8"
    )
    uv.chmod(0o755)
    with scenario.stalling(served, f"/src/{scenario.MAPS}"):
        done = subprocess.run(
            ["node", Path(__file__).with_name("shim.test.mjs")],
            env=os.environ | {"SCRATCH": str(tmp_path), "FAKE_UV": str(uv)},
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
    assert done.returncode == 0, done.stdout + done.stderr
