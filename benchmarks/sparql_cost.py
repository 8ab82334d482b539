"""What each kind of call costs dblp's server, in the simulator's modelled seconds.

    ../shared/tools/upstream/run exec -- uv run python benchmarks/sparql_cost.py [--count N] [--seed S]

Every call starts with an empty cache, and its requests' costs are added up.
"""

import argparse
import asyncio
import random
from contextlib import suppress
from statistics import median

from simulator import cold_home, control, rows
from titles import with_typo

from refdesk import Desk, RefdeskError
from refdesk.doctor import examine
from refdesk.matching.titles import content_words


def calls(count, rng):
    """Each is a kind of call, and what to do with a desk."""
    pairs = [
        p for p in rows("pairs.jsonl.gz") if p["kind"] == "preprint_published" and p["b"]["available_as"]
    ]
    published = [pair["b"] for pair in pairs if pair["b"]["doi"]]
    ids = [paper["id"] for paper in rows("arxiv.jsonl.gz")]
    for record in rng.sample(published, count):
        refs = {
            "one arXiv id": [rng.choice(ids)],
            "one DOI": [record["doi"]],
            "one key": [record["dblp_key"]],
            "30 arXiv ids": rng.sample(ids, 30),
            "a title": [record["title"]],
            "a title with a typo": [with_typo(record["title"], rng)],
        }
        for kind, some in refs.items():
            yield kind, lambda desk, some=some: desk.bibtex_many(some)
        text = " ".join(content_words(record["title"])[:3])
        filters = {"author": record["authors"][0], "venue": "NeurIPS", "year": "2015-"}
        yield "a search", lambda desk, text=text: desk.search(text)
        yield "a filtered search", lambda desk, text=text, filters=filters: desk.search(text, **filters)
        yield "a search by author", lambda desk, filters=filters: desk.search(author=filters["author"])
    yield "doctor", examine


async def main(options):
    costs = {}
    for kind, work in calls(options.count, random.Random(options.seed)):
        with cold_home(pace=0), suppress(RefdeskError):
            try:
                async with Desk() as desk:
                    await work(desk)
            finally:
                asked = [entry for entry in control("/log") if entry["service"] == "dblp_sparql"]
                costs.setdefault(kind, []).append(asked)
    for kind, runs in costs.items():
        seconds = [sum(entry["modelled_s"] for entry in asked) for asked in runs]
        scans = sum(bool(entry["scans"]) for asked in runs for entry in asked)
        requests = sum(map(len, runs)) / len(runs)
        print(
            f"{kind:<20} median {median(seconds):5.2f} s, worst {max(seconds):5.2f} s, "
            f"{requests:.2f} requests, {scans} with scans"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20, help="calls of each kind")
    parser.add_argument("--seed", type=int, default=1)
    asyncio.run(main(parser.parse_args()))
