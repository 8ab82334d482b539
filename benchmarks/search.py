"""How well a live search finds papers with known answers, and what it asks of the services.

    ../shared/tools/upstream/run exec --wide -- uv run python benchmarks/search.py [--tuning] [--every N]

A third of the queries, chosen by checksum, is set aside. Tune on the others (`--tuning`) only.
"""

import argparse
import asyncio
import json
import zlib
from collections import Counter, defaultdict
from statistics import mean

from simulator import SHARED, cold_home, control

import refdesk

NAMING_ONE_PAPER = ("nickname", "title")


def queries(tuning):
    lines = (SHARED / "data/search/queries.jsonl").read_text(encoding="utf-8").splitlines()
    return [row for row in map(json.loads, lines) if bool(zlib.crc32(row["query"].encode()) % 3) == tuning]


async def ids_found(query, sources):
    async with refdesk.Desk() as desk:
        result = await desk.search(query, limit=20, sources=sources)
    return [paper.arxiv_id for paper in result.papers]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the two thirds that are not set aside")
    parser.add_argument("--every", type=int, default=1, help="take one query in so many")
    parser.add_argument("--source", action="append", default=[])
    options = parser.parse_args()
    scores, requests = defaultdict(list), Counter()
    for row in queries(options.tuning)[:: options.every]:
        with cold_home(pace=0):
            found = asyncio.run(ids_found(row["query"], options.source))
            log = control("/log")
        requests[str(dict(sorted(Counter(entry["service"] for entry in log).items())))] += 1
        relevant = set(row["relevant"])
        if row["kind"] in NAMING_ONE_PAPER:
            scores[f"{row['kind']} in first place"].append(bool(relevant.intersection(found[:1])))
        else:
            for k in (5, 20):
                scores[f"asked: recall at {k}"].append(len(relevant.intersection(found[:k])) / len(relevant))
        scores["empty answers"].append(not found)
        scores["searches with a scan"].append(any(entry.get("scans") for entry in log))
    for name, values in sorted(scores.items()):
        print(f"{name}: {mean(values):.2f} of {len(values)}")
    for made, count in requests.most_common():
        print(f"{count} searches made {made}")


if __name__ == "__main__":
    main()
