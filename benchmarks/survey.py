"""The whole job through each front, at the real paces.

    unshare -n sh -c 'ip link set lo up; export UV_OFFLINE=1
        ../shared/tools/upstream/run exec -- uv run python benchmarks/survey.py'

The short job: 3 searches, 30 citations into a .bib, and the method section of 3 papers that were not cited.
The long job (`--long`): 3 questions, the references and citing papers of one hit, 30 citations, a table from
each of 3 papers, and a check of a PDF. Steps run one after another, and cold times include starting up.
"""

import argparse
import asyncio
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from citing import thirty_references
from fronts import FRONTS
from simulator import REFDESK, SHARED, cold_home, control, requests_made, reset

SEARCHES = ["graph neural networks", "contrastive representation learning", "diffusion models image editing"]
# Two with source, and one with a PDF alone.
METHODS = {"2403.16437": "framework", "1911.02782": "constructing the corpus", "2403.16424": "method"}

QUESTIONS = [
    "How can a language model be optimized on human preferences without reinforcement learning?",
    "How can graph neural networks be made deeper without over-smoothing?",
    "What work evaluates whether language models can reason about a program's runtime behaviour?",
]
HIT, HIT_TITLE = "2305.18290", "Direct Preference Optimization"
WITH_TABLES = ["2403.16437", "1911.02782", "2107.06499"]  # two with source, and one with HTML
SUBMISSION = SHARED / "data/papers/pdf/acl-2020.acl-main.207.pdf"


async def short_job(call, refs):
    for query in SEARCHES:
        assert await call("literature_search", {"query": query})
    await call("literature_bibtex", {"queries": refs, "addTo": "survey.bib"})
    for paper, section in METHODS.items():
        assert len(await call("literature_read", {"query": paper, "section": section})) > 500


async def long_job(call, refs):
    answers = [await call("literature_search", {"query": question}) for question in QUESTIONS]
    assert HIT_TITLE in answers[0]
    for direction in ("references", "citations"):
        assert await call("literature_links", {"query": HIT, "direction": direction})
    await call("literature_bibtex", {"queries": refs, "addTo": "survey.bib"})
    for paper in WITH_TABLES:
        assert "|---|" in await call("literature_read", {"query": paper, "section": "Table 1"})
    while "Not finished" in await call("literature_check", {"path": "submission.pdf"}):
        pass  # a tool answers by its deadline, and a repeat collects the rest


def show(front, case, start):
    seconds, made = time.perf_counter() - start, requests_made()
    modelled = sum(entry.get("modelled_s", 0) for entry in control("/log"))
    requests = f"{sum(made.values()):3} requests {made}, {modelled:.1f} modelled s at dblp"
    print(f"{front:<13} {case:<21} {seconds:6.2f} s {requests}", flush=True)
    reset()


async def run(job, name, refs, indexes):
    with cold_home() as home, tempfile.TemporaryDirectory() as folder:
        if indexes:
            shutil.copytree(indexes / "data", home / "data")
        shutil.copy(SUBMISSION, Path(folder, "submission.pdf"))
        start = time.perf_counter()
        async with FRONTS[name](Path(folder)) as call:
            await job(call, refs)
            show(name, "cold, both indexes" if indexes else "cold, no index", start)
            start = time.perf_counter()
            await job(call, refs)
            show(name, "again", start)
        assert Path(folder, "survey.bib").read_text(encoding="utf-8").count("\n@") + 1 == len(refs)


async def main(options):
    refs = thirty_references(random.Random(options.seed))
    assert not set(refs) & set(METHODS)
    job = long_job if options.long else short_job
    with cold_home(pace=0) as indexes:
        for index in ("dblp", "arxiv"):
            subprocess.run([REFDESK, "index", "build", index], check=True, capture_output=True)
        for name in options.front or FRONTS:
            if not options.index_only:
                await run(job, name, refs, None)
            await run(job, name, refs, indexes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--front", action="append", choices=FRONTS)
    parser.add_argument("--index-only", action="store_true", help="leave out the runs without the indexes")
    asyncio.run(main(parser.parse_args()))
