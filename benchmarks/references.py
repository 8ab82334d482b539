"""How printed references are identified and judged, and what a paper's worth of them costs.

    ../shared/tools/upstream/run exec -- uv run python benchmarks/references.py held|invented|paper [options]

held      resolves the printed strings whose paper the simulator holds
invented  checks the references that chairs found to be false
paper     checks a list of 50 held strings through the command line, cold and at the real paces; with
          `--pdf FILE`, that paper; with `--home HOME`, offline against the index in that home

A third of the strings, chosen by their checksum, is set aside from tuning.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import time
import zlib
from collections import Counter

from printed import key, labelled
from simulator import REFDESK, cold_home, requests_made

from refdesk import Desk, RefdeskError


def part_of(name, part):
    return [row for row in labelled(name) if (zlib.crc32(row["text"].encode()) % 3 == 0) == (part == "aside")]


def held_rows(options):
    rows = [row for row in part_of("strings.jsonl", options.part) if row.get("world_ids")]
    random.Random(options.seed).shuffle(rows)
    return rows[: options.sample]


def outcome_of(row, found):
    if isinstance(found, RefdeskError):
        return found.code
    ids = {name.lower() for record in found.records for name in (record.id, f"arxiv:{record.arxiv_id}")}
    if ids & {name.lower() for name in row["world_ids"]}:
        return "identified"
    is_namesake = any(key(record.title) == key(row["title"]) for record in found.records)
    return "another record of that title" if is_namesake else "wrong paper"


async def held(options):
    async def attempt(text):
        try:
            return await desk.resolve(text)
        except RefdeskError as error:
            return error

    rows, totals = held_rows(options), Counter()
    with cold_home(pace=0):
        async with Desk(timeout=300) as desk:
            for start in range(0, len(rows), 100):
                some = rows[start : start + 100]
                results = await asyncio.gather(*(attempt(row["text"]) for row in some))
                for row, found in zip(some, results, strict=True):
                    outcome = outcome_of(row, found)
                    totals[outcome] += 1
                    if options.misses and outcome != "identified":
                        print(outcome, row["world_ids"], row["text"], "\n    ->", found)
    for outcome, count in totals.most_common():
        print(f"{outcome}: {count} of {len(rows)} ({count / len(rows):.1%})")


async def invented(options):
    rows = part_of("invented.jsonl", options.part)[: options.sample]
    with cold_home(pace=0):
        async with Desk(timeout=300) as desk:
            report = await desk.check(text=numbered(rows))
    print(len(rows), "texts,", len(report.entries), "entries:", report.counts)
    for entry in report.entries:
        if entry.verdict in ("ok", "skipped") or (options.misses and entry.verdict != "not_found"):
            print(entry.verdict, entry.text, "\n    ->", entry.paper or "", *entry.notes)


def numbered(rows):
    return "".join(f"[{place}] {' '.join(row['text'].split())}\n" for place, row in enumerate(rows, 1))


async def paper(options):
    with cold_home() as home:
        rows = [row for row in held_rows(options) if not options.home or "dblp:" in str(row["world_ids"])]
        (home / "list.txt").write_text(numbered(rows[:50]), encoding="utf-8")
        command = [REFDESK, "check", "--json", options.pdf or home / "list.txt"]
        if options.home:
            os.environ["REFDESK_HOME"] = options.home
            command.append("--offline")
        started = time.perf_counter()
        done = await asyncio.to_thread(subprocess.run, command, capture_output=True, check=False)
        seconds, requests = time.perf_counter() - started, requests_made()
    verdicts = Counter(entry["verdict"] for entry in json.loads(done.stdout)["entries"])
    print(f"{seconds:.1f} s, {sum(requests.values())} requests {requests}, {dict(verdicts)}")


def main():
    measures = {"held": held, "invented": invented, "paper": paper}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--part", choices=("tuning", "aside"), default="aside")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--pdf")
    parser.add_argument("--home")
    options = parser.parse_args()
    asyncio.run(measures[options.measure](options))


if __name__ == "__main__":
    main()
