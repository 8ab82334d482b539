"""What a check costs: requests for 300 entries at the real paces, and time for 500 and 5,000 with the index.

    ../shared/tools/upstream/run exec -- python benchmarks/check_cost.py [requests] [offline]

The entries are a seeded sample of dblp's, without its keys and links, and with a DOI in at most one of three.
"""

import gzip
import json
import random
import re
import resource
import subprocess
import sys
import time

from simulator import REFDESK, WORLD, cold_home, requests_made


def sample(count):
    text = gzip.decompress((WORLD / "dblp.bib.gz").read_bytes()).decode()
    papers = [entry for entry in text.split("\n\n") if entry.startswith(("@article", "@inproceedings"))]
    entries = []
    for number, entry in enumerate(random.Random(count).sample(papers, count)):
        dropped = "url|biburl|bibsource|timestamp" + "|doi" * bool(number % 3)
        entry = re.sub(rf"(?m)^ *({dropped}) *=.*\n", "", entry)
        entries.append(re.sub(r"\{DBLP:[^,]*", f"{{key{number}", entry, count=1))
    return "\n\n".join(entries)


def check(home, count, *options):
    path = home / "sample.bib"
    path.write_text(sample(count), encoding="utf-8")
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run([REFDESK, "check", "--json", *options, path], capture_output=True, check=False)
    seconds, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{count:,} entries: {seconds:.1f} s, {cpu:.1f} s of CPU,", json.loads(done.stdout)["counts"])


def main():
    parts = sys.argv[1:] or ["requests", "offline"]
    if "requests" in parts:
        with cold_home() as home:
            check(home, 300)
            print("requests:", requests_made())
    if "offline" in parts:
        with cold_home(pace=0) as home:
            subprocess.run([REFDESK, "index", "build"], capture_output=True, check=True)
            for count in (500, 5000):
                check(home, count, "--offline")


if __name__ == "__main__":
    main()
