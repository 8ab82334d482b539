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


def cases(count, rng):
    """Each is a kind, the text typed, and the dblp key meant, if any."""
    known = [p["b"] for p in rows("pairs.jsonl.gz") if p["label"] == "same" and p["b"].get("available_as")]
    accented = [
        b for b in known if any(mark in unicodedata.normalize("NFD", b["title"]) for mark in TEX_ACCENTS)
    ]
    typings = {
        "case": lambda title: rng.choice([title.lower(), title.upper()]),
        "punctuation": lambda title: re.sub(r"[^\w\s$\\]", rng.choice(["", " "]), title),
        "one typo": lambda title: with_typo(title, rng),
    }
    for kind, typed in typings.items():
        yield from ((kind, typed(b["title"]), b["dblp_key"]) for b in rng.sample(known, count))
    yield from (("TeX accents", with_tex_accents(b["title"]), b["dblp_key"]) for b in accented[:count])
    long_titles = [b["title"].split() for b in known if len(b["title"].split()) > 6]
    for first, second in zip(
        rng.sample(long_titles, count // 2), rng.sample(long_titles, count // 2), strict=True
    ):
        yield "partial", " ".join(first[: len(first) * 2 // 3]), None
        yield "invented", " ".join(first[:4] + second[4:]), None


async def main(options):
    kinds, texts, keys = zip(*cases(options.count, random.Random(options.seed)), strict=True)
    async with Desk(home=options.home) as desk:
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
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{kind:<12} {outcome:<30} {count:>5} of {kinds.count(kind)}")
    print("requests:", requests_made())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300, help="titles of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--home")
    with cold_home(pace=0):
        asyncio.run(main(parser.parse_args()))
