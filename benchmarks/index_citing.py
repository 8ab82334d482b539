"""Citing with the local index: time, requests, agreement with the live route, and messy citations.

    ../shared/tools/upstream/run exec -- uv run python benchmarks/index_citing.py HOME [--seed S]...

The home is one that benchmarks/index.py has built. Only its index is used; each step gets an empty cache.
`--seed` runs only the step with one command for each id, on that seed's ids.
"""

import argparse
import asyncio
import html
import json
import random
import re
import resource
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from simulator import REFDESK, cold_home, requests_made, reset, rows

from refdesk.desk import Desk
from refdesk.matching.linking import link
from refdesk.papers.query import Query
from refdesk.papers.refs import ArxivRef
from refdesk.sources.dblp.source import Dblp


@contextmanager
def indexed_home(built):
    with cold_home() as home:
        (home / "data").symlink_to(built.resolve() / "data")
        yield home


def cite(home, refs, *options):
    (home / "refs.txt").write_text("\n".join(refs), encoding="utf-8")
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [REFDESK, "bibtex", "--json", "--from", home / "refs.txt", *options]
    results = json.loads(subprocess.run(command, capture_output=True).stdout)["results"]
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    entries = [re.sub(r"\n *timestamp .*", "", result.get("bibtex", "")) for result in results]
    return (
        entries,
        f"{sum(map(bool, entries))} entries, {wall:.2f} s wall, {cpu:.2f} s CPU, {requests_made()}",
    )


def thirty_ids(chance, pairs):
    return chance.sample(sorted({pair["a"]["arxiv_id"] for pair in pairs if pair["a"].get("corr_key")}), 30)


async def why_unsettled(arxiv_id):
    async with Desk(offline=True) as desk:
        (answer,) = await desk.context.one(Dblp).index.lookup([ArxivRef(arxiv_id)])
    listed = [record for record in answer.records if record.arxiv_id == arxiv_id]
    if not listed:
        return "not in the index"
    reasons = {0: "no publication of that title", 1: "a similar paper by the team"}
    return reasons.get(len(link(listed, answer.records).publications), "several versions")


def one_command_each(built, seed):
    ids, local, asking, requests = thirty_ids(random.Random(seed), rows("pairs.jsonl.gz")), [], [], Counter()
    with indexed_home(built) as home:
        start = time.perf_counter()
        for arxiv_id in ids:
            reset()
            local += cite(home, [arxiv_id])[0]
            made = requests_made()
            requests.update(made)
            if made:
                asking.append(arxiv_id)
        wall = time.perf_counter() - start
        reasons = Counter(asyncio.run(why_unsettled(arxiv_id)) for arxiv_id in asking)
    with cold_home(pace=0) as home:
        live, _ = cite(home, ids)
    equal = sum(bool(a) and a == b for a, b in zip(local, live, strict=True))
    print(
        f"30 arXiv ids, one command each, seed {seed}: {wall:.1f} s, {dict(requests)}, "
        f"{equal} equal to the live route's; {len(asking)} ids asked: {dict(reasons)}",
        flush=True,
    )


def citing(built):
    chance, pairs = random.Random(1), rows("pairs.jsonl.gz")
    listed = [pair["b"] for pair in pairs if pair["b"].get("dblp_key")]
    ids = thirty_ids(chance, pairs)
    with indexed_home(built) as home:
        print("30 arXiv ids, cold:", cite(home, ids)[1])
    with indexed_home(built) as home:
        titles = chance.sample(sorted({record["title"] for record in listed}), 1000)
        print("1,000 titles, offline:", cite(home, titles, "--offline")[1])
    refs = [*ids, *chance.sample(sorted({record["dblp_key"] for record in listed}), 300)]
    with indexed_home(built) as home:
        local, _ = cite(home, refs)
    with cold_home(pace=0) as home:
        live, _ = cite(home, refs)
    differing = [ref for ref, a, b in zip(refs, local, live, strict=True) if a != b]
    print(f"BibTeX equal to the live route's: {len(refs) - len(differing)} of {len(refs)}", *differing)


def as_xml(record):
    def element(tag, text):
        return f"<{tag}>{html.escape(html.unescape(text))}</{tag}>"

    fields = [element("author", name) for name in (record["authors"] or "").split(", ") if name]
    fields += [element("title", record["title"]), element("year", record["year"])]
    return f'<article key="{record["id"]}">{"".join(fields)}{element("journal", record["venue"])}</article>'


async def messy():
    """ACM's wording of a paper, as one line, against dblp's records in the DBLP-ACM data set."""
    with cold_home() as home:
        records = "".join(map(as_xml, rows("messy/dblp_acm_records.jsonl.gz")))
        (home / "dblp.xml").write_text(f"<dblp>{records}</dblp>", encoding="utf-8")
        subprocess.run(
            [REFDESK, "index", "build", "--from", home / "dblp.xml"], check=True, capture_output=True
        )
        queries = [query for query in rows("messy/dblp_acm_queries.jsonl.gz") if query["dblp_key"]]
        by_index = by_desk = 0
        async with Desk(offline=True) as desk:
            for query in queries:
                text = html.unescape(f"{query['authors'] or ''}. {query['title']}. {query['year']}")
                found = (await desk.context.one(Dblp).index.search(Query(text=text))).records
                by_index += bool(found) and found[0].dblp_key == query["dblp_key"]
                papers = (await desk.search(text, sources=["dblp"])).papers
                by_desk += bool(papers) and query["dblp_key"] in [r.dblp_key for r in papers[0].records]
    count = len(queries)
    print(f"DBLP-ACM, {count} matchable: first record {by_index / count:.1%}, paper {by_desk / count:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--seed", type=int, action="append")
    options = parser.parse_args()
    for seed in options.seed or [1]:
        one_command_each(options.home, seed)
    if not options.seed:
        citing(options.home)
        asyncio.run(messy())
