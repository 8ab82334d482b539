"""From arXiv id to publication, over the labelled pairs that the simulator holds.

    ../shared/tools/upstream/run exec -- uv run python benchmarks/linking.py [--every N] [--home DIR]

`--home` keeps the cache between runs, or names a folder with a local index.
"""

import argparse
import asyncio
import zlib
from collections import Counter

from simulator import cold_home, requests_made, rows

from refdesk import Desk
from refdesk.lookup.asking import Asker
from refdesk.lookup.by_id import by_arxiv_id
from refdesk.matching.works import same_work
from refdesk.papers.refs import ArxivRef, DblpRef
from refdesk.sources.dblp.source import Dblp


class Withholding(Asker):
    """Asks as if dblp lacked one preprint's publication, in any of its versions."""

    def __init__(self, sources, withheld):
        super().__init__(sources)
        self.withheld = withheld

    async def ask(self, role, *refs):
        found = await super().ask(role, *refs)
        if role != "catalogue" or not found:
            return found
        return [r for r in found if not r.formal or not any(same_work(r, other) for other in self.withheld)]

    async def newer(self, refs, found, *, eager=True):
        return []


def outcome_of(paper, key):
    """How the paper stands to the publication with that dblp key."""
    if paper.dblp_key == key and paper.published:
        return "linked"
    if any(record.dblp_key == key for record in paper.other_versions):
        return "linked, another version cited"
    if paper.published:
        return "another record"
    return "offered" if any(record.dblp_key == key for record in paper.candidates) else "missed"


async def judge(desk, pair):
    """What the pair's preprint gives, and what it gives with its publication withheld."""
    arxiv_id, key = pair["a"]["arxiv_id"], pair["b"]["dblp_key"]
    citation, (listed,) = await asyncio.gather(
        desk.bibtex(arxiv_id), desk.context.one(Dblp).lookup([DblpRef(key)])
    )
    paper, labelled = citation.paper, [record for record in listed.records if record.dblp_key == key]
    without = await by_arxiv_id(Withholding(desk.sources, labelled), ArxivRef(arxiv_id))
    # Crossref's record of the withheld publication itself is no false link.
    is_false = without.published and not any(same_work(without.best, record) for record in labelled)
    return outcome_of(paper, key), paper, without if is_false else None


def labelled_pairs(every):
    """All the hard pairs, and every Nth of those with the same title."""
    pairs = [
        pair for pair in rows("pairs.jsonl.gz") if "arxiv_id" in pair["a"] and pair["b"].get("available_as")
    ]
    same = [pair for pair in pairs if pair["label"] == "same"]
    retitled = [pair for pair in same if not pair["title_equal"]]
    common = [pair for pair in same if pair["title_equal"]]
    return [pair for pair in pairs if pair["label"] == "different"] + retitled + common[::every]


def is_set_aside(arxiv_id):
    """The third on which no weight is fitted."""
    return zlib.crc32(arxiv_id.encode()) % 3 == 0


async def main(options):
    pairs = labelled_pairs(options.every)
    counts = Counter()
    async with Desk(home=options.home) as desk:
        for start in range(0, len(pairs), 500):
            chunk = pairs[start : start + 500]
            results = await asyncio.gather(*(judge(desk, pair) for pair in chunk), return_exceptions=True)
            for pair, result in zip(chunk, results, strict=True):
                tally(counts, pair, result)
    print_shares(counts)
    print("requests:", requests_made())


def print_shares(counts):
    for (group, outcome), count in sorted(counts.items()):
        whole = sum(n for (other, _), n in counts.items() if other == group)
        print(f"{group:<22} {outcome:<32} {count:>6} of {whole:<6} {count / whole:.2%}")


def tally(counts, pair, result):
    arxiv_id, key = pair["a"]["arxiv_id"], pair["b"]["dblp_key"]
    if isinstance(result, Exception):
        counts["not held", type(result).__name__] += 1
        return
    outcome, paper, false_link = result
    if pair["label"] == "different":
        counts["different", "merged" if outcome.startswith("linked") else "kept apart"] += 1
        if outcome.startswith("linked"):
            print(f"merged: {paper} with {key}")
        return
    counts["same title" if pair["title_equal"] else "retitled", outcome] += 1
    if not pair["title_equal"] and is_set_aside(arxiv_id):
        counts["retitled, not fitted", outcome] += 1
    counts["withheld", "linked" if false_link else "not linked"] += 1
    if outcome == "another record":
        print(f"another record: {paper}; labelled {key}: {pair['b']['title']}")
    if false_link:
        print(f"linked though {key} is withheld: {pair['a']['title']} -> {false_link}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth same-title pair")
    parser.add_argument("--home")
    with cold_home(pace=0):
        asyncio.run(main(parser.parse_args()))
