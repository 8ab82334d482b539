"""Sets entries with BibTeX and biber, and compares the names, titles and links in the PDF with the records.

    ../shared/tools/upstream/run exec -- uv run python benchmarks/typeset.py [--seed 1] [--python OTHER]

Half of each source's records are its oddest, and the rest are drawn at random. `--python` names the
interpreter of another installation, whose renderer is then given the same records.
"""

import argparse
import asyncio
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from rendering import fetched, oddest, real_entries
from simulator import cold_home, rows

from refdesk.desk import Desk
from refdesk.papers.record import Record
from refdesk.papers.refs import DoiRef
from refdesk.sources.crossref import Crossref

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from printed import STYLES, faults_in, typeset

RENDER = """
import json, sys, msgspec
try:
    from refdesk.formats.bibtex.render import render
    from refdesk.papers.record import Record
except ImportError:  # release 0.1
    from refdesk.bib.render import render
    from refdesk.papers.record import Record
records = msgspec.json.decode(sys.stdin.buffer.read(), type=list[Record])
print(json.dumps([str(render(record)) for record in records]))
"""
POOL = 3
"""The oddest are drawn from this many times as many, so that two seeds differ in them too."""


def drawn(items, text_of, count, chance):
    odd = chance.sample(oddest(items, text_of, POOL * count // 2), count // 2)
    return odd + chance.sample(items, count - len(odd))


async def from_crossref(dois):
    async with Desk() as desk:
        answers = await desk.context.one(Crossref).lookup([DoiRef(doi.lower()) for doi in dois])
    return [record for answer in answers for record in answer.records]


def sample(count, seed):
    def text_of(row):
        return " ".join([row["title"], *row["authors"]])

    chance, papers = random.Random(seed), rows("arxiv.jsonl.gz")
    entries = drawn(list(real_entries()), lambda e: " ".join(e.fields.values()), count // 2, chance)
    preprints = drawn(papers, text_of, count * 3 // 10, chance)
    articles = drawn([row for row in papers if row.get("doi")], text_of, count * 3 // 10, chance)
    with cold_home(pace=0):
        by_key, found = asyncio.run(fetched([e.key for e in entries], [row["id"] for row in preprints]))
        registered = asyncio.run(from_crossref([row["doi"].split()[0] for row in articles]))
    catalogued = [by_key[entry.key] for entry in entries if entry.key in by_key]
    return list(dict.fromkeys([*catalogued, *found, *registered]))[:count]


def report(style, entries, records, shown):
    with tempfile.TemporaryDirectory() as folder:
        errors, pages = typeset(entries, style, Path(folder))
    counts, lines, wrong = Counter(), errors[: min(shown, 3)], 0
    for number, record in enumerate(records):
        faults = faults_in(pages.get(number), record, style)
        wrong += bool(faults)
        for kind, wanted in faults:
            counts[kind] += 1
            if counts[kind] <= shown and number in pages:
                lines.append(f"  {kind} {record.id}: {wanted}\n    {pages[number].text[:330]!r}")
    summary = (
        f"{style}: {len(errors)} errors; {len(records) - wrong:,} of {len(records):,} equal; {dict(counts)}"
    )
    return "\n".join([summary, *lines])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--styles", nargs="+", default=list(STYLES), choices=STYLES)
    parser.add_argument("--records", type=Path, help="keeps the sample in this file, for the next run")
    parser.add_argument("--show", type=int, default=0, help="faults to print of each kind")
    options = parser.parse_args()

    if options.records and options.records.exists():
        encoded = options.records.read_bytes()
    else:
        encoded = msgspec.json.encode(sample(options.count, options.seed))
    if options.records:
        options.records.write_bytes(encoded)
    records = msgspec.json.decode(encoded, type=list[Record])
    print(dict(Counter(record.source for record in records)))
    rendered = subprocess.run(
        [options.python, "-c", RENDER], input=encoded, stdout=subprocess.PIPE, check=True
    )
    entries = msgspec.json.decode(rendered.stdout)
    with ThreadPoolExecutor(2) as pool:
        for text in pool.map(lambda style: report(style, entries, records, options.show), options.styles):
            print(text, flush=True)


if __name__ == "__main__":
    main()
