"""Citing papers: what a page costs, and whether the lists are those of data/world/citations.tsv.gz.

../shared/tools/upstream/run exec -- uv run python benchmarks/citations.py [--seed S] [--papers N]
"""

import argparse
import asyncio
import gzip
import random
from collections import Counter, defaultdict

from simulator import WORLD, cold_home, requests_made, reset

from refdesk import Desk
from refdesk.errors import RefdeskError
from refdesk.matching.titles import title_key

FAMOUS = ("arxiv:1512.03385", "arxiv:1412.6980", "arxiv:1706.03762")
PAGE = 20
IDS_TRIED = 200


def links():
    citers = defaultdict(set)
    with gzip.open(WORLD / "citations.tsv.gz", "rt", encoding="utf-8") as file:
        for line in list(file)[1:]:
            citing, cited, _ = line.split("\t")
            citers[cited].add(citing)
    return citers


def ids_of(paper):
    return set(map(str, paper.refs))


async def resolved(desk, names):
    batch = await desk.resolve_many(sorted(names))
    return {result.query: result.value for result in batch.results if result.value}


async def every_page(desk, name, sort, costs):
    papers, found = [], None
    while not found or found.truncated:
        reset()
        found = await desk.citations(name, limit=PAGE, offset=len(papers), sort=sort)
        costs[sum(requests_made().values())] += 1
        papers += found.papers
    return papers, found.total


async def measure(sample, citers, rng, **settings):
    tally, costs, listed = Counter(), Counter(), {}
    async with Desk(**settings) as desk:
        cited = await resolved(desk, sample)
        # The links name either version of a paper, so both ends are widened to all their ids.
        expected = {name: set().union(*(citers.get(i, ()) for i in ids_of(p))) for name, p in cited.items()}
        known = await resolved(desk, set().union(*expected.values()))
        for name, paper in cited.items():
            try:
                papers, total = await every_page(desk, name, rng.choice(["cited", "newest"]), costs)
            except RefdeskError as error:
                tally[f"{error.code}, {'with' if paper.doi or paper.arxiv_id else 'without'} an id"] += 1
                continue
            true = {
                known[i].id: ids_of(known[i]) | {i, title_key(known[i].title)}
                for i in expected[name] & known.keys()
            }
            shown = [ids_of(each) | {title_key(each.title)} for each in papers]
            matches = [sum(not marks.isdisjoint(each) for each in shown) for marks in true.values()]
            tally["papers answered"] += 1
            tally["true links"] += len(true)
            tally["true links listed"] += sum(map(bool, matches))
            tally["true links listed twice"] += sum(count > 1 for count in matches)
            tally["listed"] += len(papers)
            tally["listed, but no true link"] += sum(
                all(map(each.isdisjoint, true.values())) for each in shown
            )
            tally["wrong totals"] += total != len({each.id for each in papers})
            listed |= {each.id: each for each in papers}
        tried = rng.sample(sorted(listed), min(IDS_TRIED, len(listed)))
        back = await resolved(desk, tried)
        same = sum(
            title_key(listed[name].title) in {title_key(record.title) for record in paper.records}
            for name, paper in back.items()
        )
    for what, count in tally.items():
        print(f"  {what}: {count}")
    print(f"  pages, by their requests: {dict(sorted(costs.items()))}")
    print(f"  ids: {len(tried)} tried, {len(back)} resolve, {same} to a paper with the listed title")
    print(f"  kinds of id: {dict(Counter(name.partition(':')[0] for name in listed))}", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--papers", type=int, default=100)
    options = parser.parse_args()
    rng, citers = random.Random(options.seed), links()
    sample = {*FAMOUS, *rng.sample(sorted(citers), options.papers)}
    with cold_home(pace=0):
        print(f"{len(sample)} papers, OpenAlex alone")
        asyncio.run(measure(sample, citers, rng))
    with cold_home(pace=0):
        print("With Semantic Scholar")
        asyncio.run(measure(sample, citers, rng, semantic_scholar_key="any"))


if __name__ == "__main__":
    main()
