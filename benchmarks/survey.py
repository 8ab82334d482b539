"""The whole job through each front, at the real paces.

    unshare -n sh -c 'ip link set lo up; export UV_OFFLINE=1
        ../shared/tools/upstream/run exec -- uv run python benchmarks/survey.py'

3 searches, 30 citations into a .bib, and the method section of 3 papers that were not cited, one step after
another. Cold times include starting the front.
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
from simulator import REFDESK, cold_home, requests_made, reset

SEARCHES = ["graph neural networks", "contrastive representation learning", "diffusion models image editing"]
# Two with source, and one with a PDF alone.
METHODS = {"2403.16437": "framework", "1911.02782": "constructing the corpus", "2403.16424": "method"}


async def survey(call, refs):
    for query in SEARCHES:
        assert await call("literature_search", {"query": query})
    await call("literature_bibtex", {"queries": refs, "addTo": "survey.bib"})
    for paper, section in METHODS.items():
        assert len(await call("literature_read", {"query": paper, "section": section})) > 500


def show(front, case, start):
    made = requests_made()
    print(
        f"{front:<13} {case:<17} {time.perf_counter() - start:6.2f} s {sum(made.values()):3} requests {made}",
        flush=True,
    )
    reset()


async def run(name, refs, index):
    with cold_home() as home, tempfile.TemporaryDirectory() as folder:
        if index:
            shutil.copytree(index / "data", home / "data")
        start = time.perf_counter()
        async with FRONTS[name](Path(folder)) as call:
            await survey(call, refs)
            show(name, "cold, with index" if index else "cold, no index", start)
            start = time.perf_counter()
            await survey(call, refs)
            show(name, "again", start)
        assert Path(folder, "survey.bib").read_text(encoding="utf-8").count("\n@") + 1 == len(refs)


async def main(options):
    refs = thirty_references(random.Random(options.seed))
    assert not set(refs) & set(METHODS)
    with cold_home(pace=0) as index:
        subprocess.run([REFDESK, "index", "build"], check=True, capture_output=True)
        for name in options.front or FRONTS:
            if not options.index_only:
                await run(name, refs, None)
            await run(name, refs, index)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--front", action="append", choices=FRONTS)
    parser.add_argument("--index-only", action="store_true", help="leave out the runs without the index")
    asyncio.run(main(parser.parse_args()))
