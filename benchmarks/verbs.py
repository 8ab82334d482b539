"""Each verb through each front once its answers are cached, among 100,000 other cache entries; and start-up.

unshare -n sh -c 'ip link set lo up; export UV_OFFLINE=1
    ../shared/tools/upstream/run exec -- uv run python benchmarks/verbs.py'
"""

import asyncio
import random
import shutil
import subprocess
import sys
import time
from statistics import median

from fronts import FRONTS
from simulator import REFDESK, SHARED, cold_home, requests_made, reset, rows

from refdesk import Answer, Desk, Record

ROUNDS = 9
BASELINE = [sys.executable, "-c", "import asyncio, sqlite3, click, msgspec"]


async def fill_cache(papers):
    answers = [
        Answer((Record(source="arxiv", title=p["title"], abstract=p["abstract"] or ""),)) for p in papers
    ]
    async with Desk() as desk:
        desk.cache.put_many((f"filler {n}", answers[n % len(answers)], 86_400) for n in range(100_000))
        print(desk.cache.usage())


def calls(ids):
    return {
        "search, 10 papers": ("literature_search", {"query": "semantic segmentation"}),
        "search, 100 papers": ("literature_search", {"query": "object detection", "maxResults": 100}),
        "search, 3 phrasings": (
            "literature_search",
            {"query": "How are scenes parsed?", "also": ["scene parsing", "pixel labelling"]},
        ),
        "bibtex, 1": ("literature_bibtex", {"queries": ids[:1], "addTo": "small.bib"}),
        "bibtex, 200": ("literature_bibtex", {"queries": ids, "addTo": "large.bib"}),
        "fulltext": ("literature_fulltext", {"query": "1009.5025"}),
        "read, a section": ("literature_read", {"query": "1009.5025", "section": "2"}),
        "read, a table": ("literature_read", {"query": "2403.16437", "section": "Table 2"}),
        "read, a figure": ("literature_read", {"query": "2403.16414", "section": "Figure 1"}),
        "references, few": ("literature_links", {"query": "1206.5501", "direction": "references"}),
        "references, many": ("literature_links", {"query": "2403.16437", "direction": "references"}),
        "citing, 10": (
            "literature_links",
            {"query": "1512.03385", "direction": "citations", "maxResults": 10},
        ),
        "citing, 100": (
            "literature_links",
            {"query": "1412.6980", "direction": "citations", "maxResults": 100},
        ),
        "check, a PDF": ("literature_check", {"path": "submission.pdf"}),
        "check, 1": ("literature_check", {"path": "small.bib"}),
        "check, 200": ("literature_check", {"path": "large.bib"}),
    }


async def seconds(call, tool, given):
    start = time.perf_counter()
    await call(tool, given)
    return time.perf_counter() - start


def start_up(paper):
    commands = {
        "baseline": BASELINE,
        "--help": [REFDESK, "--help"],
        "cached bibtex": [REFDESK, "bibtex", paper],
    }
    times = {name: [] for name in commands}
    for _ in range(40):
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            times[name].append(time.perf_counter() - start)
    for name, taken in times.items():
        ratio = median(taken) / median(times["baseline"])
        print(f"{name:<14} {median(taken) * 1000:6.1f} ms, {ratio:.2f} of the baseline")


async def main():
    papers = rows("arxiv.jsonl.gz")
    ids = [paper["id"] for paper in random.Random(11).sample(papers, 200)]
    with cold_home(pace=0) as home:
        await fill_cache(papers)
        shutil.copy(SHARED / "data/papers/pdf/2305.18290v2.pdf", home / "submission.pdf")
        table = {label: {} for label in calls(ids)}
        for name, front in FRONTS.items():
            async with front(home) as call:
                for label, arguments in calls(ids).items():
                    await call(*arguments)
                    reset()
                    table[label][name] = median([await seconds(call, *arguments) for _ in range(ROUNDS)])
                    assert not requests_made(), label
        print(f"{'median ms':<20}", *(f"{name:>13}" for name in FRONTS))
        for label, row in table.items():
            print(f"{label:<20}", *(f"{taken * 1000:13.1f}" for taken in row.values()))
        start_up("1706.03762")


if __name__ == "__main__":
    asyncio.run(main())
