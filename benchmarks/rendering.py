"""Our BibTeX against dblp's own entries, field by field, and whether the oddest entries compile.

    ../shared/tools/upstream/run exec -- uv run python benchmarks/rendering.py [--sample 20000] [--index]

Records come through the live SPARQL route, or the local index. Line breaks and `timestamp` are not
compared. Left out, and counted: CoRR entries, which we write as `@misc`, and entries exported in dblp's
`crossref` layout. A field that differs is excused only if dblp's own value fails in pdflatex. dblp has
written DOIs in capitals only since 2023, so agreement is also given without regard to their case in older
exports.
"""

import argparse
import asyncio
import gzip
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from simulator import REFDESK, WORLD, cold_home, rows

from refdesk.desk import Desk
from refdesk.formats.bibtex.render import RenderedEntry, render
from refdesk.papers.refs import ArxivRef, DblpRef
from refdesk.sources.arxiv.source import Arxiv
from refdesk.sources.dblp.source import Dblp

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from typesetting import SETUPS, compile_errors


def real_entries():
    with gzip.open(WORLD / "dblp.bib.gz", "rt", encoding="utf-8") as file:
        text = file.read()
    for kind, key, body in re.findall(r"(?ms)^@(\w+)\{(.*?),\n(.*?)\n\}", text):
        fields = re.findall(r"(?ms)^  (\w+) *= \{(.*?)\},?(?=\n  \w|\Z)", body)
        yield RenderedEntry(kind, key, {name: " ".join(value.split()) for name, value in fields})


def oddest(items, text_of, count):
    """Those with the rarest commands and symbols."""
    marks = [set(re.findall(r"\\[A-Za-z]+|\\.|[^A-Za-z0-9 ]", text_of(item))) for item in items]
    uses = Counter(mark for found in marks for mark in found)
    order = sorted(range(len(items)), key=lambda place: -sum(1 / uses[mark] for mark in marks[place]))
    return [items[place] for place in order[:count]]


async def fetched(keys, arxiv_ids):
    async with Desk() as desk:
        answers = await desk.context.one(Dblp).lookup([DblpRef(key.removeprefix("DBLP:")) for key in keys])
        preprints = await desk.context.one(Arxiv).api.lookup([ArxivRef(name) for name in arxiv_ids])
    by_key = {f"DBLP:{record.dblp_key}": record for answer in answers for record in answer.records}
    return by_key, [record for answer in preprints for record in answer.records]


def errors_in(entries, setup):
    with tempfile.TemporaryDirectory() as folder:
        numbered = [str(RenderedEntry(entry.kind, f"k{n}", entry.fields)) for n, entry in enumerate(entries)]
        return compile_errors(numbered, setup, Path(folder))


def compare(sample, records, shown):
    outcomes, faults = Counter(), Counter()
    for real in sample:
        ours = render(records[real.key]) if real.key in records else RenderedEntry("missing", "", {})
        theirs, mine = ({"@": entry.kind, **entry.fields} for entry in (real, ours))
        theirs = {name: as_we_write(name, value) for name, value in theirs.items()}
        is_old = theirs.pop("timestamp")[12:16] <= "2023"
        differing = [name for name in theirs | mine if theirs.get(name) != mine.get(name)]
        wrong = [name for name in differing if not fails_in_latex(theirs.get(name, ""))]
        is_set = "title" in wrong and is_formula(theirs["title"], mine.get("title", ""))
        outcome = "equal apart from what does not compile" if differing else "equal"
        if is_set:
            wrong.remove("title")
            outcome = "formula set"
        if is_old and "doi" in wrong and theirs.get("doi", "").upper() == mine.get("doi"):
            wrong.remove("doi")
            outcome = "old DOI case"
        outcomes["different" if wrong else outcome] += 1
        faults.update(wrong)
        for name in wrong:
            if faults[name] <= shown:
                print(f"{real.key} {name}\n  dblp: {theirs.get(name)}\n  ours: {mine.get(name)}")
    print(f"{len(sample):,} entries: {dict(outcomes)}; differing fields: {dict(faults)}")
    lenient = 1 - outcomes["different"] / len(sample)
    strict = lenient - outcomes["old DOI case"] / len(sample)
    print(f"agreement {strict:.2%}; {lenient:.2%} without regard to the case of DOIs in older exports")


def as_we_write(name, value):
    """Where refdesk departs from dblp's export on purpose: links, suffixes, and what biber misreads."""
    value = re.sub(r"(\\['`^\"])\{\\i\}", r"\1{i}", value).replace(r"{\textdollar}", r"{\$}")
    value = value.replace(r"{\textless}", r"{\(<\)}").replace(r"{\textgreater}", r"{\(>\)}")
    if name in ("url", "doi", "urn", "biburl"):
        link = value.replace("\\%7E", "~").replace("\\", "")
        return re.sub(r"&#(\d+);", lambda code: chr(int(code[1])), link)
    if name in ("author", "editor"):
        people = re.sub(r"\{-\}(\w)\{-\}", r"{-\1-}", value).split(" and ")
        return " and ".join(
            re.sub(r"^(.+) (\S+) ([JS]r\.?|II|III|IV)$", r"\2, \3, \1", one) for one in people
        )
    return value


def is_formula(theirs, mine):
    """dblp prints a formula's source, and we set it. `typeset.py` checks how."""
    return bool(re.search(r"\{\\\$\}|textbackslash", theirs) and re.search(r"(?<!\\)\$", mine))


def fails_in_latex(value):
    if not re.search(r"\\(?!emph|mbox)[A-Za-z]{2}|[$]|[^ -~]", value):
        return False
    return bool(errors_in([RenderedEntry("misc", "", {"note": value})], "plain"))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--sample", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--index", action="store_true", help="build the local index, and ask that")
    parser.add_argument("--show", type=int, default=0, help="differences to print for each field")
    options = parser.parse_args()

    everything = list(real_entries())
    comparable = [e for e in everything if e.fields.get("journal") != "CoRR" and "crossref" not in e.fields]
    print(f"{len(everything) - len(comparable):,} of {len(everything):,} entries are left out")
    sample = random.Random(options.seed).sample(comparable, options.sample)
    odd = oddest(everything, lambda entry: " ".join(entry.fields.values()), 900)
    odd_preprints = oddest(rows("arxiv.jsonl.gz"), lambda row: " ".join([row["title"], *row["authors"]]), 600)
    with cold_home(pace=0):
        if options.index:
            subprocess.run([REFDESK, "index", "build"], check=True)
        keys, ids = [entry.key for entry in (*sample, *odd)], [row["id"] for row in odd_preprints]
        records, preprints = asyncio.run(fetched(keys, ids))

    started = time.process_time()
    size = sum(len(str(render(record))) for record in records.values())
    each = (time.process_time() - started) / len(records)
    print(f"rendering: {each * 1e6:.0f} µs of CPU an entry, over {size / 1e6:.0f} MB")
    compare(sample, records, options.show)

    chosen = [*preprints, *(records[entry.key] for entry in (*odd, *sample) if entry.key in records)][:2000]
    for style in ("dblp", "short"):
        for setup in SETUPS:
            errors = errors_in([render(record, style) for record in chosen], setup)
            print(
                f"{len(chosen):,} entries, style {style}, {setup}: {len(errors)} errors",
                *errors[:5],
                sep="\n",
            )


if __name__ == "__main__":
    main()
