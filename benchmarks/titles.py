"""Titles as people type them, and titles that name no paper.

../shared/tools/upstream/run exec -- uv run python benchmarks/titles.py [--count N] [--seed S] [--home DIR]
"""

import argparse
import asyncio
import random
import re
import unicodedata
from collections import Counter

from simulator import cold_home, requests_made, rows

from refdesk import Desk
from refdesk.matching.titles import title_key

TEX_ACCENTS = {"\u0301": "'", "\u0300": "`", "\u0308": '"', "\u0302": "^", "\u0303": "~"}


def with_tex_accents(title):
    decomposed = unicodedata.normalize("NFD", title)
    text = re.sub(
        f"(\\w)([{''.join(TEX_ACCENTS)}])", lambda m: f"{{\\{TEX_ACCENTS[m[2]]}{{{m[1]}}}}}", decomposed
    )
    return re.sub(r"\b([A-Z]{2,})\b", r"{\1}", unicodedata.normalize("NFC", text))


def with_typo(title, rng):
    at = rng.choice([place for place, letter in enumerate(title[:-1]) if letter.isalpha()])
    letter = rng.choice("abcdefghijklmnopqrstuvwxyz")
    edits = (
        "" + title[at + 1],
        letter + title[at + 1],
        title[at] + letter + title[at + 1],
        title[at + 1] + title[at],
    )
    return title[:at] + rng.choice(edits) + title[at + 2 :]


def cases(known, count, rng):
    """From pairs of a title and its dblp key. Each is a kind, the text typed, and the key meant, if any."""
    accented = [
        (title, key)
        for title, key in known
        if any(mark in unicodedata.normalize("NFD", title) for mark in TEX_ACCENTS)
    ]
    typings = {
        "case": lambda title: rng.choice([title.lower(), title.upper()]),
        "punctuation": lambda title: re.sub(r"[^\w\s$\\]", rng.choice(["", " "]), title),
        "one typo": lambda title: with_typo(title, rng),
    }
    for kind, typed in typings.items():
        yield from ((kind, typed(title), key) for title, key in rng.sample(known, min(count, len(known))))
    yield from (("TeX accents", with_tex_accents(title), key) for title, key in accented[:count])
    long_titles = [title.split() for title, _ in known if len(title.split()) > 6]
    pairs = min(count // 2, len(long_titles))
    for first, second in zip(rng.sample(long_titles, pairs), rng.sample(long_titles, pairs), strict=True):
        yield "partial", " ".join(first[: len(first) * 2 // 3]), None
        yield "invented", " ".join(first[:4] + second[4:]), None


async def measure(desk, known, count, rng):
    kinds, texts, keys = zip(*cases(known, count, rng), strict=True)
    batch = await desk.bibtex_many(texts)
    counts = Counter()
    for kind, key, result in zip(kinds, keys, batch.results, strict=True):
        papers = [result.value.paper] if result.value else result.error.candidates
        is_there = any(record.dblp_key == key for paper in papers for record in paper.records)
        if not result.value:
            outcome = "no paper" if not key else "among the candidates" if is_there else "missed"
        elif is_there:
            outcome = "resolved"
        else:
            is_exact = any(title_key(r.title) == title_key(result.query) for r in papers[0].records)
            outcome = "a paper of exactly that title" if is_exact else "WRONG PAPER"
        counts[kind, outcome] += 1
        if outcome not in ("resolved", "no paper"):
            print(f"{outcome}: {result.query!r} -> {papers[0] if result.value else result.error.code}")
    for (kind, outcome), times in sorted(counts.items()):
        print(f"{kind:<12} {outcome:<30} {times:>5} of {kinds.count(kind)}")


async def main(options):
    held = [p["b"] for p in rows("pairs.jsonl.gz") if p["label"] == "same" and p["b"].get("available_as")]
    known = [(record["title"], record["dblp_key"]) for record in held]
    async with Desk(home=options.home) as desk:
        await measure(desk, known, options.count, random.Random(options.seed))
    print("requests:", requests_made())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300, help="titles of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--home")
    with cold_home(pace=0):
        asyncio.run(main(parser.parse_args()))
