"""Score the tables that refdesk reads from PDFs, and the CPU time of a whole process.

    uv run python benchmarks/pdf_tables.py [--part tuning|aside] [--misses] [--peer ENVIRONMENT]

A cell is reduced to its letters and digits. Empty cells are dropped, and one that is repeated across a span
counts once. A row is right if some row of the output equals it, and a table is whole if one table of the
output has all its rows. The truth gives a label of several rows only in the first, and "strictly" counts its
repeats in the others as wrong. `--peer` installs pymupdf4llm in that folder, and scores it on the same files.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import zlib
from collections import Counter
from difflib import get_close_matches
from itertools import combinations, groupby, pairwise
from pathlib import Path

from fulltext_peers import HERE, PEERS, SHARED, install

PAGES = SHARED / "data/tables"
MOST_SPANS = 4  # cells of one row that come down from the row above


def without_repeats(cells):
    return tuple(cell for cell, _ in groupby(filter(None, cells)))


def reduced(cell):
    return re.sub(r"\\[A-Za-z]+|</?(?:br|sup|sub)>|[^a-z0-9]", "", cell.lower())


def readings(row, above):
    """The row as it is, and without cells that repeat those above: each may span the two rows."""
    repeats = [
        index for index, (cell, over) in enumerate(zip(row, above, strict=False)) if cell and cell == over
    ]
    for count in range(MOST_SPANS + 1):
        for spans in combinations(repeats, count):
            yield without_repeats(cell for index, cell in enumerate(row) if index not in spans)


def tables_in(markdown):
    for is_table, lines in groupby(markdown.splitlines(), key=lambda line: line.startswith("|")):
        if is_table:
            yield [list(map(reduced, re.split(r"(?<!\\)\|", line))) for line in lines if line[:4] != "|---"]


def score(path, markdown, show_misses):
    tables = list(tables_in(markdown))
    strict = [set(map(without_repeats, rows)) for rows in tables]
    found = [{one for above, row in pairwise([[], *rows]) for one in readings(row, above)} for rows in tables]
    counts = Counter()
    for number, table in enumerate(json.loads(path.with_suffix(".json").read_text(encoding="utf-8")), 1):
        truth = [without_repeats(row) for row in table]
        missed = [row for row in truth if not any(row in one for one in found)]
        counts.update(rows=len(truth), right=len(truth) - len(missed), tables=1)
        counts["whole"] += any(one.issuperset(truth) for one in found)
        counts["strictly right"] += sum(any(row in one for one in strict) for row in truth)
        counts["strictly whole"] += any(one.issuperset(truth) for one in strict)
        for row in missed if show_misses else ():
            nearest = get_close_matches(
                "|".join(row), ["|".join(one) for one in set().union(*strict)], 1, 0.4
            )
            print(f"{path.stem} #{number} {'|'.join(row)}\n   got {''.join(nearest)}")
    return counts


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name, command, paths, show_misses=False):
    start, total = children_seconds(), Counter()
    for path in paths:
        output = subprocess.run([*command, path], check=True, capture_output=True, timeout=120).stdout
        total += score(path, output.decode(), show_misses)
    seconds = (children_seconds() - start) / len(paths)
    print(
        f"{name}: rows right {total['right']}/{total['rows']} ({total['right'] / total['rows']:.1%}),"
        f" tables whole {total['whole']}/{total['tables']} ({total['whole'] / total['tables']:.1%}),"
        f" strictly {total['strictly right'] / total['rows']:.1%}"
        f" and {total['strictly whole'] / total['tables']:.1%},"
        f" CPU {seconds:.3f} s a file, {len(paths)} files",
        flush=True,
    )
    return seconds


def part(name):
    paths = sorted(PAGES.glob("*.pdf"))
    return [path for path in paths if (zlib.crc32(path.read_bytes()) % 3 == 0) == (name == "aside")]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--part", choices=("tuning", "aside"), default="aside")
    parser.add_argument("--misses", action="store_true", help="print each missed row beside the nearest one")
    parser.add_argument("--peer", type=Path, metavar="ENVIRONMENT")
    parser.add_argument("--exe", type=Path, default=Path(sys.executable).with_name("refdesk"))
    options = parser.parse_args()
    paths = part(options.part)
    ours = measure("refdesk", [options.exe, "read", "--all"], paths, options.misses)
    if options.peer:
        python = install(options.peer, PEERS["pdf"].values())
        theirs = measure("pymupdf4llm", [python, HERE / "peer_to_markdown.py", "pymupdf4llm"], paths)
        print(f"refdesk's CPU as a share of pymupdf4llm's: {ours / theirs:.3f}")


if __name__ == "__main__":
    main()
