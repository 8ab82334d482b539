"""The local dblp index beside mcp-dblp's, on one dump: the cost of building, and the time of a query.

    ../shared/tools/upstream/run dump --publications 880000 /tmp/dump.xml.gz
    uv venv /tmp/peer && uv pip install --python /tmp/peer/bin/python mcp-dblp==2.0.3
    uv run python benchmarks/index.py build /tmp/dump.xml.gz /tmp/index-home --peer /tmp/peer/bin/python
    uv run python benchmarks/index.py query /tmp/dump.xml.gz /tmp/index-home --peer /tmp/peer/bin/python

Nothing uses the network. Memory is read from Linux's /proc, for the whole tree of processes.
"""

import argparse
import asyncio
import json
import os
import random
import resource
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from simulator import REFDESK, rows

from refdesk.matching.titles import content_words, title_key
from refdesk.papers.query import Query
from refdesk.papers.refs import DblpRef, TitleRef
from refdesk.settings import Settings
from refdesk.sources.dblp.index.source import LocalDblp

BROAD_TOPICS = (
    "deep learning, machine learning, neural networks, reinforcement learning, large language models, "
    "graph neural networks, object detection, federated learning, query optimization, diffusion models, "
    "semantic segmentation, knowledge graph, wireless sensor networks, anomaly detection, model checking, "
    "speech recognition, recommender systems, differential privacy, machine translation, transformer"
)
PEER_BUILD = "import sys; from mcp_dblp.local_index import build; build(*sys.argv[1:])"
PEER_QUERY = """
import json, sys, time
from mcp_dblp.local_client import LocalDblp
index, timed = LocalDblp(sys.argv[1]), []
for kind, text in json.load(sys.stdin):
    start, cpu = time.perf_counter(), time.process_time()
    hits = index.search(text, 10) if kind == "topic" else index.fuzzy_title_search(text, 0.7, 10)
    timed.append((time.perf_counter() - start, time.process_time() - cpu, [hit["title"] for hit in hits]))
json.dump(timed, sys.stdout)
"""


def tree_memory(pid):
    """Resident bytes, with mapped files and with shared pages counted for each process."""
    with suppress(OSError):
        children = [
            c for task in Path(f"/proc/{pid}/task").iterdir() for c in (task / "children").read_text().split()
        ]
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
        return own + sum(map(tree_memory, children))
    return 0


def time_build(name, command, product):
    start, peak, loads = time.perf_counter(), 0, []
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, tree_memory(process.pid))
            loads.append(os.getloadavg()[0])
            time.sleep(0.2)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert process.returncode == 0, f"{name} failed"
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    size = sum(path.stat().st_size for path in (product, *product.rglob("*")) if path.is_file())
    print(
        f"{name}: {wall:.0f} s wall, {cpu:.0f} s CPU, peak {peak / 1e6:.0f} MB, {size / 1e6:.0f} MB on disk, "
        f"mean load {sum(loads) / len(loads):.1f}",
        flush=True,
    )


def mistyped(title, chance):
    """One letter dropped, added, changed or swapped, or one space dropped."""
    place = chance.choice([n for n, letter in enumerate(title[:-1]) if letter.isalpha() or letter == " "])
    here, following, other = title[place], title[place + 1], chance.choice("abcdefghijklmnopqrstuvwxyz")
    slips = [following, other + here + following, other + following, following + here]
    return title[:place] + chance.choice(slips) + title[place + 2 :]


def questions(home, count, seed):
    """Each is a kind, the text, and the title wanted: that of a real record, as the dump spells it."""
    chance = random.Random(seed)
    keys = chance.sample(
        sorted({pair["b"].get("dblp_key") for pair in rows("pairs.jsonl.gz")} - {None}), count
    )
    answers = asyncio.run(LocalDblp(Settings(home=str(home))).lookup(list(map(DblpRef, keys))))
    titles = [r.title for key, a in zip(keys, answers, strict=True) for r in a.records if r.dblp_key == key]
    pairs = [found[n : n + 2] for found in map(content_words, titles) for n in [chance.randrange(len(found))]]
    topics = [*BROAD_TOPICS.split(", "), *map(" ".join, pairs)][:count]
    return [
        *(("exact title", title, title) for title in titles),
        *(("misspelt title", mistyped(title, chance), title) for title in titles),
        *(("topic", topic, "") for topic in topics),
    ]


async def time_ours(home, asked, *, by_lookup):
    index, timed = LocalDblp(Settings(home=str(home))), []
    for kind, text, _ in asked:
        start, cpu = time.perf_counter(), time.process_time()
        if by_lookup:
            (answer,) = await index.lookup([TitleRef(text, loose=kind != "exact title")])
        else:
            answer = await index.search(Query(text=text, limit=10))
        timed.append(
            (time.perf_counter() - start, time.process_time() - cpu, [r.title for r in answer.records])
        )
    index.close()
    return timed


def show(name, asked, timed, first_only=True):
    for kind in dict.fromkeys(kind for kind, _, _ in asked):
        runs = [(*run, wanted) for run, (of, _, wanted) in zip(timed, asked, strict=True) if of == kind]
        wall, cpu = (sorted(run[column] * 1000 for run in runs) for column in (0, 1))
        high = int(len(runs) * 0.95)
        right = sum(title_key(w) in map(title_key, hits[:1] if first_only else hits) for *_, hits, w in runs)
        found = "" if kind == "topic" else f", {'first' if first_only else 'found'} {right}/{len(runs)}"
        print(
            f"{name:15} {kind:15} p50 {wall[len(runs) // 2]:.1f} ms, p95 {wall[high]:.1f} ms "
            f"(CPU {cpu[high]:.1f}), worst {wall[-1]:.1f} ms{found}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["build", "query"])
    parser.add_argument("dump", type=Path)
    parser.add_argument("home", type=Path)
    parser.add_argument("--peer", help="a Python that has mcp-dblp")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    os.environ.update(REFDESK_HOME=str(given.home), REFDESK_OFFLINE="1")
    peer_index = given.dump.with_suffix(".sqlite")
    if given.step == "build":
        time_build("refdesk", [REFDESK, "index", "build", "--from", given.dump], given.home / "data")
        if given.peer:
            time_build("mcp-dblp", [given.peer, "-c", PEER_BUILD, given.dump, peer_index], peer_index)
        return
    asked = questions(given.home, given.count, given.seed)
    show("refdesk search", asked, asyncio.run(time_ours(given.home, asked, by_lookup=False)))
    titles = [question for question in asked if question[0] != "topic"]
    show(
        "refdesk lookup", titles, asyncio.run(time_ours(given.home, titles, by_lookup=True)), first_only=False
    )
    if given.peer:
        texts = json.dumps([question[:2] for question in asked]).encode()
        answer = subprocess.check_output([given.peer, "-c", PEER_QUERY, peer_index], input=texts)
        show("mcp-dblp", asked, json.loads(answer))
    print(f"load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
