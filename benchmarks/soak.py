"""Mixed calls from 4 processes that share a home, under random service faults and `kill -9`.

    unshare -n sh -c 'ip link set lo up; export UV_OFFLINE=1
        ../shared/tools/upstream/run exec -- uv run python benchmarks/soak.py [--seconds 300]'

Paces, time-outs and the cache's cap are scaled down, so that a short run makes many requests and evictions.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from faults import MODES, NAMES
from simulator import PACES, cold_home, control, rows

from refdesk import Desk, FulltextUnavailableError, ServiceError

SCALE = 0.02
LIMITS = {
    "timeout": 3,
    "arxiv_timeout": 2,
    "download_timeout": 3,
    "deadline": 5,
    "cache_max_bytes": 3_000_000,
}
VERBS = ["bibtex", "bibtex", "resolve", "search", "read", "check", "table", "references", "citations"]
WITH_MANY_REFERENCES = ["1911.02782", "2403.16437"]
READABLE = [*WITH_MANY_REFERENCES, "1206.5501"]


async def one_call(desk, rng, truth):
    """Returns what kind of outcome it was. Anything in capitals is a fault."""
    ref, (title, best) = rng.choice(truth)
    verb = rng.choice(VERBS)
    try:
        if verb == "table":
            table = (await desk.read("1911.02782")).section("Table 1")
            return "right" if "|---|" in table else "WRONG TABLE"
        if verb == "references":
            found = await desk.references(rng.choice(WITH_MANY_REFERENCES), offset=rng.randrange(5), limit=3)
            return "right" if len(found.references) == 3 else "WRONG LIST"
        if verb == "citations":
            found = await desk.citations("1512.03385", limit=rng.randint(1, 20))
            return "right" if found.papers else "WRONG CITERS"
        if verb == "read":
            return "right" if (await desk.read(rng.choice(READABLE))).outline else "WRONG TEXT"
        if verb == "search":
            found = await desk.search(title)
            return (
                "right"
                if any(p.arxiv_id == ref for p in found.papers)
                else "partial"
                if found.warnings
                else "WRONG SEARCH"
            )
        if verb == "check":
            (entry,) = (await desk.check(text=f"@misc{{a, title={{{title}}}, eprint={{{ref}}}}}")).to_json()[
                "entries"
            ]
            return (
                "WRONG VERDICT"
                if entry["verdict"] == "not_found"
                else "right"
                if entry["paper"]
                else "unknown"
            )
        paper = await desk.resolve(ref) if verb == "resolve" else (await desk.bibtex(ref)).paper
    except (ServiceError, FulltextUnavailableError):
        return "service error"
    if paper.arxiv_id != ref:
        return "WRONG PAPER"
    return (
        "right"
        if paper.best.id == best
        else "unknown"
        if paper.status == "unknown" or paper.warnings
        else "WRONG RECORD"
    )


async def work(home, seed):
    """Appends a line for each call, with the process's memory, until it is killed."""
    rng, truth = random.Random(seed), list(json.loads((home / "truth.json").read_bytes()).items())
    async with Desk(**LIMITS) as desk:

        async def caller():
            while True:
                outcome = await one_call(desk, rng, truth)
                pages = int(Path("/proc/self/statm").read_text().split()[1])
                with (home / f"log-{seed}").open("a") as log:
                    print(outcome, pages * 4096 // 10**6, sep="\t", file=log)
                await asyncio.sleep(0.02)

        await asyncio.gather(*(caller() for _ in range(5)))


async def healthy_answers():
    pairs = [pair for pair in rows("pairs.jsonl.gz") if pair["kind"] == "preprint_published"]
    ids = [pair["a"]["arxiv_id"] for pair in random.Random(3).sample(pairs, 400)]
    with cold_home(pace=0):
        async with Desk() as desk:
            papers = [result.value.paper for result in (await desk.bibtex_many(ids)).results if result.value]
    return {paper.arxiv_id: (paper.preprint.title, paper.best.id) for paper in papers}


def soak(home, seconds):
    """The first process is never killed, so that its memory can be watched."""
    rng, seeds = random.Random(5), iter(range(10**6))

    def start():
        return subprocess.Popen([sys.executable, __file__, "--work", str(next(seeds))])

    processes, kills, end = [start() for _ in range(4)], 0, time.monotonic() + seconds
    try:
        while time.monotonic() < end:
            time.sleep(1)
            assert all(process.poll() is None for process in processes), "a process crashed"
            if rng.random() < 0.4:
                control(
                    "/fault",
                    {"service": rng.choice([*NAMES]), "mode": rng.choice(MODES), "count": rng.randint(1, 3)},
                )
            if rng.random() < 0.15:
                victim = rng.randint(1, 3)
                processes[victim].kill()
                processes[victim].wait()
                processes[victim], kills = start(), kills + 1
    finally:
        for process in processes:
            process.kill()
            process.wait()
    print(f"{kills} kills, {sum(bool(entry['fault']) for entry in control('/log'))} faults served")


def report(home):
    lines = {
        path.name: [line.split("\t") for line in path.read_text().splitlines()] for path in home.glob("log-*")
    }
    outcomes = Counter(outcome for log in lines.values() for outcome, _ in log)
    memory = [int(megabytes) for _, megabytes in lines["log-0"]]
    print(dict(outcomes))
    print(
        "MB of the first process, by fifths of its calls:",
        [memory[len(memory) * n // 5 - 1] for n in range(1, 6)],
    )
    is_sound = not any(outcome.isupper() for outcome in outcomes)
    for service, pace in PACES.items():
        # Files share the API's host, but have a gate of their own.
        times = [
            e["time"]
            for e in control("/log")
            if e["service"] == service and (service != "arxiv_api" or "/api/" in e["path"])
        ]
        gap = min((b - a for a, b in itertools.pairwise(times)), default=float("inf"))
        print(f"{service}: {len(times)} requests, least gap {gap / SCALE:.2f} s at full scale, of {pace} s")
        is_sound &= gap >= pace * SCALE
    with closing(sqlite3.connect(next(home.glob("cache/*.sqlite3")))) as db:
        (integrity,) = db.execute("PRAGMA integrity_check").fetchone()
    print("cache:", integrity)
    return is_sound and integrity == "ok"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--work", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work is not None:
        asyncio.run(work(Path(os.environ["REFDESK_HOME"]), options.work))
    answers = asyncio.run(healthy_answers())
    with cold_home(pace=SCALE) as shared_home:
        (shared_home / "truth.json").write_text(json.dumps(answers))
        soak(shared_home, options.seconds)
        sys.exit(not report(shared_home))
