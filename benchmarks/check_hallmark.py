"""How many of HALLMARK dev's bad entries `check` flags, and how many of its valid ones.

    ../shared/tools/upstream/run exec -- python benchmarks/check_hallmark.py [tuning|aside] [--list]

A third of the entries, chosen by a hash of the key, was kept aside while the checker was written. Valid
entries whose title the simulated world lacks are left out; the world's files decide that, not a look-up.
The world is a sample of dblp, so these scores cannot be compared with those on live services.
"""

import asyncio
import gzip
import html
import json
import re
import sys
import zlib
from collections import Counter

from simulator import WORLD, cold_home, requests_made

from refdesk.checking.report import WRONG
from refdesk.desk import Desk
from refdesk.matching.titles import title_key


def unzipped(path):
    return gzip.decompress(path.read_bytes()).decode("utf-8", "replace")


def world_titles():
    """Those of dblp's records, and those of arXiv's."""
    titles = re.findall(r"(?ms)^\s*title\s*= \{(.*?)\},$", unzipped(WORLD / "dblp.bib.gz"))
    for path in (WORLD / "xml").glob("*.xml.gz"):
        found = re.findall(r"<title>(.*?)</title>", unzipped(path))
        titles += (html.unescape(re.sub(r"<.*?>", "", title)) for title in found)
    preprints = (json.loads(line)["title"] for line in unzipped(WORLD / "arxiv.jsonl.gz").split("\n") if line)
    return set(map(title_key, titles)), set(map(title_key, preprints))


def as_bibtex(row):
    fields = "".join(f"  {name} = {{{value}}},\n" for name, value in row["fields"].items())
    return f"@{row['bibtex_type']}{{{row['bibtex_key']},\n{fields}}}\n"


async def verdicts(rows):
    with cold_home(pace=0):
        async with Desk(timeout=300) as desk:
            report = await desk.check(text="".join(map(as_bibtex, rows)))
    print(report.counts, requests_made())
    return report.entries


def main():
    lines = (WORLD / "hallmark" / "dev_public.jsonl").read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line]
    for row in rows:
        row["part"] = "tuning" if zlib.crc32(row["bibtex_key"].encode()) % 3 else "aside"
    parts = [part for part in ("tuning", "aside") if part in sys.argv] or ["tuning", "aside"]
    rows = [row for row in rows if row["part"] in parts]
    in_dblp, on_arxiv = world_titles()
    totals, flagged = Counter(), Counter()
    for row, entry in zip(rows, asyncio.run(verdicts(rows)), strict=True):
        title, is_flagged = title_key(row["fields"].get("title", "")), entry.verdict in WRONG
        venue = row["fields"].get("booktitle") or row["fields"].get("journal") or "arxiv"
        if row["label"] != "VALID":
            groups = ["bad", *["bad, title in dblp"] * (title in in_dblp)]
        else:
            groups = ["valid"] * (title in in_dblp or (title in on_arxiv and "arxiv" in venue.lower()))
        for group in groups:
            for part in (row["part"], "all"):
                totals[part, group] += 1
                flagged[part, group] += is_flagged
        if groups and "--list" in sys.argv and is_flagged == (row["label"] == "VALID"):
            said = " ".join((*(problem.message for problem in entry.problems), *entry.notes))
            print(row["label"], entry.key, entry.verdict, row["fields"], row["explanation"], said, sep="\n  ")
    for (part, group), total in sorted(totals.items()):
        count = flagged[part, group]
        print(f"{part:7}{group:19}{count:4} of {total:4} flagged, {count / total:.1%}")


if __name__ == "__main__":
    main()
