"""What the benchmarks share: the simulated services' controls, the data, and a scratch home."""

import gzip
import json
import os
import shutil
import sys
import tempfile
import urllib.request
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
WORLD = SHARED / "data/world"
PACES = {"arxiv_api": 3, "dblp_sparql": 10, "crossref": 1, "datacite": 0.6}
"""The least gap, in seconds, that each operator asks for."""
REFDESK = shutil.which("refdesk", path=Path(sys.executable).parent)


def control(path, body=None):
    """Also keeps a benchmark from running against the real services."""
    if "UPSTREAM_CONTROL_URL" not in os.environ:
        sys.exit("Run this under the simulator: ../shared/tools/upstream/run exec -- uv run python ...")
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(os.environ["UPSTREAM_CONTROL_URL"] + path, data) as reply:
        return json.load(reply)


def reset():
    control("/reset", {})


def requests_made():
    """By service, since the last reset."""
    return dict(Counter(entry["service"] for entry in control("/log")))


def rows(name):
    with gzip.open(WORLD / name, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


@contextmanager
def cold_home(pace=1):
    """An empty cache and an empty request log, for this process and its children."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(REFDESK_HOME=home, REFDESK_PACE=str(pace))
        reset()
        yield Path(home)
