"""How often the habits learnt from a real `.bib` file hold for entries that were kept from it.

    uv run python benchmarks/habits.py [--held-out]

Every third file was set aside while the rules were written; `--held-out` measures on those. In each file,
every fifth entry is kept back. A key counts as equal if it differs by no more than a tie-breaking letter.
"""

import argparse
import re
from collections import Counter

from simulator import WORLD

from refdesk.formats.bibtex.database import read_entries
from refdesk.formats.bibtex.file import BibFile
from refdesk.formats.bibtex.habits import Sample, dialect_of
from refdesk.formats.bibtex.key_patterns import key_by
from refdesk.formats.bibtex.names import order_of


def agreement(habits, entry):
    if habits.key_pattern:
        key = key_by(habits.key_pattern, entry.values)
        yield "key", bool(key and re.fullmatch(re.escape(key) + "[a-z]?", entry.key))
    elif habits.style == "dblp":
        yield "key", entry.key.startswith("DBLP:")
    if dialect_of(entry):
        yield "dialect", dialect_of(entry) == (habits.format or "bibtex")
    order = order_of(entry.values["author"])
    if order:
        yield "name order", order == (habits.name_order or "given first")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--held-out", action="store_true")
    is_held_out = parser.parse_args().held_out
    paths = sorted((WORLD / "bibs").iterdir())
    total, entries_tried = Counter(), 0
    for path in (path for number, path in enumerate(paths, 1) if (number % 3 == 0) == is_held_out):
        entries = read_entries([BibFile(path.name, path.read_bytes())])
        entries = [e for e in entries if not e.fault and {"author", "title"} <= e.values.keys()]
        habits = Sample(entry for place, entry in enumerate(entries) if place % 5).habits()
        counts = Counter(outcome for entry in entries[::5] for outcome in agreement(habits, entry))
        total += counts
        entries_tried += len(entries[::5])
        print(
            f"{path.name[:36]:36} {''.join(habits.key_pattern) or '-':28} {habits.venues:8}", shares(counts)
        )
    print(f"{entries_tried:,} entries; keys count only where a pattern was found:", shares(total))


def shares(counts):
    names = ("key", "dialect", "name order")
    return ", ".join(f"{n} {counts[n, True]}/{counts[n, True] + counts[n, False]}" for n in names)


if __name__ == "__main__":
    main()
