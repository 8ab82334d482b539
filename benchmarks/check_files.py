"""Mends copies of real `.bib` files, and looks for damage.

    ../shared/tools/upstream/run exec -- python benchmarks/check_files.py [--offline] [PART-OF-NAME...]

Builds the index first. bibtexparser counts the entries independently, and real bibtex
and biber read each file before and after.
"""

import asyncio
import logging
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict

import bibtexparser
from simulator import REFDESK, WORLD, cold_home

from refdesk.desk import Desk


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return (done.stdout + done.stderr).decode("latin-1")


def keys(path):
    library = bibtexparser.parse_string(path.read_text(encoding="latin-1"))
    return [entry.key for entry in library.entries], len(library.failed_blocks)


def complaints(paths):
    """How many errors bibtex and biber find, and how many entries bibtex sets."""
    folder, names = paths[0].parent, ",".join(path.stem for path in paths)
    aux = f"\\citation{{*}}\n\\bibstyle{{plain}}\n\\bibdata{{{names}}}\n"
    (folder / "all.aux").write_text(aux, encoding="utf-8")
    errors = re.search(r"There w\w+ (\d+) error", run(folder, "bibtex", "all"))
    lost = -(folder / "all.bbl").read_bytes().count(b"\\bibitem")
    small = [path for path in paths if path.stat().st_size < 200_000]  # biber takes minutes on the others
    by_biber = sum(run(folder, "biber", "--tool", path.name).count("ERROR -") for path in small)
    return int(errors[1]) if errors else 0, lost, by_biber


def untouched_parts(data, edits):
    """What lies between the lines on which edited entries start and the lines on which the next ones do."""
    edited = {edit.line for edit in edits}
    parts, line = [], 1
    for part in re.split(rb"(?m)^(?=[ \t]*@)", data):
        parts += [] if line in edited else [part]
        line += part.count(b"\n")
    return parts


def is_kept(parts, data):
    position = 0
    for part in parts:
        if (position := data.find(part, position)) < 0:
            return False
        position += len(part)
    return True


async def mend(desk, paths):
    old = {path: (path.read_bytes(), keys(path)) for path in paths}
    before = complaints(paths)
    fix = await desk.fix(*paths, write=True)
    faults = ["second run edits"] * bool((await desk.fix(*paths)).edits)
    for path, (data, old_keys) in old.items():
        edits = [edit for edit in fix.edits if edit.file == str(path)]
        faults += ["keys differ"] * (keys(path) != old_keys)
        faults += ["other bytes differ"] * (not is_kept(untouched_parts(data, edits), path.read_bytes()))
        reported = {entry.key.encode() for entry in fix.report.entries}
        faults += ["no verdict"] * any(
            key.isascii() and key.encode() not in reported for key in old_keys[0] if key
        )
    if fix.edits:
        faults += ["compiles worse"] * any(a > b for a, b in zip(complaints(paths), before, strict=True))
    print(f"{paths[0].name[:28]:28} {len(fix.edits):4} edits", fix.report.counts, faults or "", flush=True)
    return Counter(fix.report.counts) + Counter(faults) + Counter(edits=len(fix.edits), files=len(paths))


async def main():
    logging.disable()
    wanted = [word for word in sys.argv[1:] if word != "--offline"] or [""]
    with cold_home(pace=0) as home:
        subprocess.run([REFDESK, "index", "build"], capture_output=True, check=True)
        projects = defaultdict(list)
        for path in sorted((WORLD / "bibs").glob("*.bib")):
            if any(word in path.name for word in wanted):
                projects[path.name.rpartition("__")[0]].append(shutil.copyfile(path, home / path.name))
        async with Desk(offline="--offline" in sys.argv, timeout=300) as desk:
            print(
                dict(
                    sum(
                        [await mend(desk, sorted(paths, key=_order)) for paths in projects.values()],
                        Counter(),
                    )
                )
            )


def _order(path):
    """BibTeX needs strings first, and what `crossref` points to last."""
    return "strings" not in path.name, "procs" in path.name


if __name__ == "__main__":
    asyncio.run(main())
