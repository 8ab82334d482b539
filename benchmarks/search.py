"""How well a search finds papers with known answers, and what it asks of the services.

    ../shared/tools/upstream/run exec --wide -- uv run python benchmarks/search.py [--index | --peer]

A third of the queries, chosen by checksum, is set aside. Tune on the others (`--tuning`) only.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import zlib
from collections import Counter, defaultdict
from math import log2
from statistics import mean

import httpx2
from simulator import REFDESK, SHARED, cold_home, control

import refdesk

NAMING_ONE_PAPER = ("nickname", "title")


def queries(tuning):
    lines = (SHARED / "data/search/queries.jsonl").read_text(encoding="utf-8").splitlines()
    return [row for row in map(json.loads, lines) if bool(zlib.crc32(row["query"].encode()) % 3) == tuning]


async def found_by_refdesk(query):
    async with refdesk.Desk() as desk:
        result = await desk.search(query, limit=20)
    return [paper.arxiv_id for paper in result.papers]


def found_by_peer(query):
    """arxiv-mcp-server's query, without the punctuation that arXiv would reject."""
    text = " ".join(re.findall(r"[\w.'-]+", query))
    asked = {"search_query": f"(ti:({text}) OR abs:({text}))", "max_results": 20}
    feed = httpx2.get(os.environ["REFDESK_ARXIV_API_URL"] + "/api/query", params=asked, timeout=60).text
    return re.findall(r"<id>https?://arxiv.org/abs/(.+?)v\d+</id>", feed)


def ndcg(found, relevant):
    gains = [1 / log2(place + 2) for place in range(10)]
    earned = sum(gain for gain, one in zip(gains, found, strict=False) if one in relevant)
    return earned / sum(gains[: len(relevant)])


def measure(options, indexes):
    scores, requests = defaultdict(list), Counter()
    for row in queries(options.tuning)[:: options.every]:
        if options.kind and row["kind"] not in options.kind:
            continue
        with cold_home(pace=0) as home:
            if options.index:
                (home / "data").symlink_to(indexes / "data")
            query = row["query"]
            found = found_by_peer(query) if options.peer else asyncio.run(found_by_refdesk(query))
            log = control("/log")
        requests[str(dict(sorted(Counter(entry["service"] for entry in log).items())))] += 1
        relevant = set(row["relevant"])
        if row["kind"] in NAMING_ONE_PAPER:
            scores[f"{row['kind']} in first place"].append(bool(relevant.intersection(found[:1])))
        else:
            for k in (5, 20):
                scores[f"asked: recall at {k}"].append(len(relevant.intersection(found[:k])) / len(relevant))
            scores["asked: nDCG at 10"].append(ndcg(found, relevant))
        scores["empty answers"].append(not found)
        scores["searches with a scan"].append(any(entry.get("scans") for entry in log))
        if not found:
            print(f"nothing for {query!r}")
    for name, values in sorted(scores.items()):
        print(f"{name}: {mean(values):.3f} of {len(values)}")
    for made, count in requests.most_common():
        print(f"{count} searches made {made}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the two thirds that are not set aside")
    parser.add_argument("--every", type=int, default=1, help="take one query in so many")
    parser.add_argument("--kind", action="append", help="only queries of this kind")
    parser.add_argument("--index", action="store_true", help="build both indexes first")
    parser.add_argument("--peer", action="store_true", help="send arxiv-mcp-server's query instead")
    options = parser.parse_args()
    with cold_home(pace=0) as indexes:
        for name in ("dblp", "arxiv") if options.index else ():
            subprocess.run([REFDESK, "index", "build", name], check=True, capture_output=True)
        measure(options, indexes)


if __name__ == "__main__":
    main()
