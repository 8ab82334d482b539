"""How well printed citations are read, how seldom a title is taken for one, and that time grows linearly.

    uv run python benchmarks/printed.py [strings] [invented] [titles] [growth] [--part aside] [--misses]

A third of the strings, chosen by their checksum, is set aside from tuning.
"""

import argparse
import gzip
import json
import re
import time
import unicodedata
import zlib
from collections import Counter

from simulator import SHARED, WORLD, rows

from refdesk.formats.printed.parser import is_citation, read_citation
from refdesk.papers.people import parse_name
from refdesk.papers.refs import looks_like_citation
from refdesk.papers.words import words
from refdesk.tex.decoding import untex

PATHOLOGICAL = (
    "a", "A", "A ", "A. ", "Aa ", "Aa, ", "Aa, A., ", "Aa A, ", "A. Aa, ", "Aa and ", "van ", "a-", "1", "1 ",
    "1, ", "2020. ", ", 2020. Aa Bb, ", "(", "[", "[a](", "*", "*a ", "$", "\\", "“", '"a', "?", "a? ", ". a",
    ", ", "http://", "http://a/ ", "10.1234/", "10.1234/a. ", "arXiv:", "arXiv:2101.00001 ", "In ", "``",
    "cited on page 1", "↑1",
)  # fmt: skip
STARTS = ("", "J. Roe. ", "J. Roe, Moths, in ")
SIZE = 5000


def key(title):
    plain = unicodedata.normalize("NFKD", re.sub(r"\\[A-Za-z]+", "", title or ""))
    return "".join(filter(str.isalnum, plain)).lower()


def labelled(name):
    lines = (SHARED / "data/references" / name).read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def has_families(authors, families):
    """By each name's last word. A list that ends in "et al." need only start right."""
    found = [parse_name(name).words[-1:] for name in authors.names]
    wanted = [words(family)[-1:] for family in families]
    return found == (wanted[: len(found)] if authors.is_cut else wanted)


def strings(options):
    is_aside = options.part == "aside"
    chosen = [
        row for row in labelled("strings.jsonl") if (zlib.crc32(row["text"].encode()) % 3 == 0) == is_aside
    ]
    started = time.process_time()
    references = [read_citation(row["text"]) for row in chosen]
    print(f"{len(chosen)} strings, {1000 * (time.process_time() - started) / len(chosen):.2f} ms each")
    right = Counter()
    for row, reference in zip(chosen, references, strict=True):
        scores = {
            "title exact": key(reference.title) == key(row["title"]),
            "or another title": key(row["title"]) in map(key, (reference.title, *reference.other_titles)),
            "family names": has_families(reference.authors, row["authors"]),
            "year": reference.year == row["year"],
            "year, or none read": reference.year in (row["year"], None),
            "taken for a citation": looks_like_citation(row["text"]) and is_citation(row["text"]),
        }
        right.update({name: int(score) for name, score in scores.items()})
        right["has other titles"] += bool(reference.other_titles)
        if options.misses and not all(scores.values()):
            print([name for name, score in scores.items() if not score], row["text"])
    for name, count in right.items():
        print(f"  {name}: {count} ({count / len(chosen):.1%})")


def invented(options):
    references = [read_citation(row["text"]) for row in labelled("invented.jsonl")]
    passed_over = [each for each in references if not (each.is_paper and each.is_worth_seeking)]
    print(f"{len(passed_over)} of {len(references)} invented references are not read as a paper to seek")
    for reference in passed_over if options.misses else ():
        print(reference.kind, reference.text)


def titles(options):
    dblp = gzip.decompress((WORLD / "dblp.bib.gz").read_bytes()).decode()
    known = {
        "dblp": [untex(title) for title in re.findall(r"(?ms)^  title += \{(.*?)\},?$", dblp)],
        "arXiv": [row["title"] for name in ("arxiv.jsonl.gz", "arxiv-extra.jsonl.gz") for row in rows(name)],
    }
    for source, texts in known.items():
        maybe = list(filter(looks_like_citation, (" ".join(text.split()) for text in texts)))
        taken = list(filter(is_citation, maybe))
        print(
            f"{source}: of {len(texts):,} titles, {len(maybe)} pass the pre-test and {len(taken)} both tests"
        )
        for title in taken if options.misses else ():
            print("  ", title)


def seconds(text):
    started = time.process_time()
    read_citation(text)
    return time.process_time() - started


def growth(options):
    times = []
    for start in STARTS:
        for unit in PATHOLOGICAL:
            small, large = (seconds(start + unit * (size // len(unit))) for size in (SIZE, 10 * SIZE))
            times.append((large, small, start, unit))
    print(f"The slowest of {len(times)} pathological texts, at {SIZE:,} and {10 * SIZE:,} characters:")
    for large, small, start, unit in sorted(times, reverse=True)[:5]:
        print(f"  {start!r} + {unit!r}...: {1000 * small:.1f} ms, {1000 * large:.1f} ms")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (strings, invented, titles, growth)}
    parser = argparse.ArgumentParser()
    parser.add_argument("measures", nargs="*", default=list(measures))
    parser.add_argument("--part", choices=("tuning", "aside"), default="tuning")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    for name in options.measures:
        measures[name](options)
