"""What citing costs at the real paces, in requests and seconds.

../shared/tools/upstream/run exec -- uv run python benchmarks/citing.py [--seed S] [--one-by-one]
"""

import argparse
import asyncio
import random
import subprocess
import sys
import time

from simulator import PACES, cold_home, control, requests_made, reset, rows

from refdesk import Desk

CONCURRENT_CALLS = """
import asyncio, sys, refdesk
async def main():
    async with refdesk.Desk() as desk:
        await asyncio.gather(*map(desk.bibtex, sys.argv[1:]))
asyncio.run(main())
"""


def thirty_references(rng):
    """18 published papers with a preprint, 9 preprints and 3 dblp records; by arXiv id, title, key
    and DOI."""
    pairs = [
        p for p in rows("pairs.jsonl.gz") if p["kind"] == "preprint_published" and p["b"]["available_as"]
    ]
    paired = {pair["a"]["arxiv_id"] for pair in pairs}
    preprints = rng.sample([p for p in rows("arxiv.jsonl.gz") if p["id"] not in paired and not p["doi"]], 9)
    published = rng.sample([pair for pair in pairs if pair["b"]["doi"]], 21)
    return [
        *(pair["a"]["arxiv_id"] for pair in published[:12]),
        *(pair["b"]["title"] for pair in published[12:16]),
        *(pair["b"]["doi"] for pair in published[16:18]),
        *(preprint["id"] for preprint in preprints[:7]),
        *(preprint["title"] for preprint in preprints[7:]),
        *(pair["b"]["dblp_key"] for pair in published[18:]),
    ]


async def timed(label, work):
    reset()
    start = time.perf_counter()
    async with Desk() as desk:
        result = await work(desk)
    print(f"{label:<34} {time.perf_counter() - start:7.2f} s  requests: {requests_made()}")
    return result


async def main(options):
    rng = random.Random(options.seed)
    refs = thirty_references(rng)

    async def in_one_call(desk, refs=refs):
        batch = await desk.bibtex_many(refs)
        assert all(result.value for result in batch.results), [r.error for r in batch.results if r.error]

    async def one_by_one(desk):
        for ref in refs:
            await desk.bibtex(ref)

    with cold_home():
        await timed("30 in one call", in_one_call)
        await timed("the same again", in_one_call)
    with cold_home():
        await timed("30 concurrent calls", lambda desk: asyncio.gather(*map(desk.bibtex, refs)))
        found = await timed("a search", lambda desk: desk.search("contrastive learning"))
        await timed(
            "citing its results", lambda desk: in_one_call(desk, [paper.id for paper in found.papers])
        )
    if options.one_by_one:
        with cold_home():
            await timed("30 calls one after another", one_by_one)
    with cold_home():
        four_processes(refs + thirty_references(rng)[:10])


def four_processes(refs):
    processes = [subprocess.Popen([sys.executable, "-c", CONCURRENT_CALLS, *refs[n::4]]) for n in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    print("4 processes with 10 calls each:")
    for service, stats in control("/stats").items():
        if stats["count"] > 1:
            gap = stats["least_gap_s"]
            verdict = "kept" if gap >= PACES[service] else "BROKEN"
            print(f"  {service}: {stats['count']} requests, least gap {gap:.3f} s, pace {verdict}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--one-by-one", action="store_true", help="also the case that takes five minutes")
    asyncio.run(main(parser.parse_args()))
