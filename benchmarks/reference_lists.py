"""Score the titles that refdesk finds in PDFs' reference lists, and the CPU time of a whole process.

    uv run python benchmarks/reference_lists.py [--part tuning|aside] [--numbers STYLE] [--misses] [--cpu]

`--numbers` first stamps line numbers into the margins, as a submission has them.
A title is exact if equal in its letters and digits, and wrong if under 95% similar to every true one.
"""

import argparse
import ctypes
import io
import json
import re
import resource
import subprocess
import sys
import unicodedata
import zlib
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from statistics import mean

import pypdfium2 as pdfium

from refdesk.convert.pdf.glyphs import Glyphs
from refdesk.convert.pdf.line_numbers import LineNumbers
from refdesk.convert.pdf.lines import read_lines
from refdesk.convert.pdf.reader import read_pdf
from refdesk.formats.printed.parser import read_citation

PDFS = Path(__file__).resolve().parents[2] / "shared/data/references/pdfs"
SIMILAR = 0.95
STYLES = ("left", "right", "fifth", "ruler")
WHOLE_PROCESS = """
import sys
from refdesk.convert.pdf.reader import read_pdf
from refdesk.formats.printed.parser import read_citation
for entry in read_pdf(open(sys.argv[1], "rb").read(), max_pages=1000).references:
    read_citation(entry.text)
"""


def key(title):
    plain = unicodedata.normalize("NFKD", re.sub(r"\\[A-Za-z]+", "", title))
    return "".join(filter(str.isalnum, plain)).lower()


def places(page, style):
    """Where numbers go: in the margin beside each line, or on a ruler that ignores the lines."""
    width, height = page.get_size()
    text = page.get_textpage()
    lines = [line for line in read_lines(Glyphs(text.raw, height), LineNumbers()) if not line.turned]
    lines = [line for line in lines if 0.08 * height < line.y < 0.92 * height]
    if not lines:
        return []
    left = max(min(line.left for line in lines) - 26, 2)
    right = min(max(line.right for line in lines) + 10, width - 20)
    if style == "ruler":
        return [(x, y) for x in (left, right) for y in range(70, int(height) - 70, 12)]
    found = {}
    for line in lines:
        on_right = style == "right" or line.left > width / 2
        found[on_right, round(line.y)] = (right if on_right else left, line.y)
    return list(found.values())


def stamped(data, style):
    pdf = pdfium.PdfDocument(data)
    number = 0
    for page in pdf:
        for x, y in places(page, style):
            number += 1
            if style == "fifth" and number % 5:
                continue
            text = pdfium.raw.FPDFPageObj_NewTextObj(pdf.raw, b"Helvetica", 7)
            digits = f"{number:03}\0" if style == "ruler" else f"{number}\0"
            units = (ctypes.c_ushort * len(digits))(*map(ord, digits))
            pdfium.raw.FPDFText_SetText(text, units)
            pdfium.raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, x, page.get_height() - y)
            pdfium.raw.FPDFPage_InsertObject(page.raw, text)
        page.gen_content()
    if not number:
        raise SystemExit("No line number was stamped.")
    saved = io.BytesIO()
    pdf.save(saved)
    return saved.getvalue()


def score(path, options):
    data = path.read_bytes()
    entries = plain = read_pdf(data, max_pages=1000).references
    if options.numbers:
        entries = read_pdf(stamped(data, options.numbers), max_pages=1000).references
    listed = json.loads(path.with_suffix(".json").read_text())
    true = [key(title) for title in listed if title]
    titles = [read_citation(entry.text).title for entry in entries]
    found = [key(title) for title in titles]
    missed = Counter(true) - Counter(found)
    wrong = [
        index
        for index, title in enumerate(found)
        if title
        and title not in true
        and all(SequenceMatcher(None, title, t).ratio() < SIMILAR for t in true)
    ]
    texts = [key(entry.text) for entry in entries]
    if options.misses:
        print(f"{path.stem}: {len(entries)} entries for {len(listed)}")
        for title in filter(lambda title: title and key(title) in missed, listed):
            print("  missed:", title)
        for index in wrong:
            print(f"  wrong: {titles[index]}\n     in: {entries[index].text}")
    return Counter(
        papers=1,
        changed=sum(entry not in entries for entry in plain),
        counted=int(len(entries) == len(listed)),
        true=len(true),
        exact=len(true) - missed.total(),
        within=sum(any(title in text for text in texts) for title in true),
        found=sum(map(bool, found)),
        wrong=len(wrong),
    )


def cpu_seconds(path):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", WHOLE_PROCESS, path], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--part", choices=("tuning", "aside"), default="tuning")
    parser.add_argument("--numbers", choices=STYLES)
    parser.add_argument("--misses", action="store_true", help="list the missed and the wrong titles")
    parser.add_argument("--cpu", action="store_true", help="also time a process for each paper")
    options = parser.parse_args()
    paths = [
        path
        for path in sorted(PDFS.glob("*.pdf"))
        if (zlib.crc32(path.stem.encode()) % 3 == 0) == (options.part == "aside")
    ]
    total = sum((score(path, options) for path in paths), Counter())
    print(
        f"{total['counted']}/{total['papers']} lists have the right length | of {total['true']} titles,"
        f" {total['within'] / total['true']:.1%} are whole in an entry and"
        f" {total['exact'] / total['true']:.1%} exact"
        f" | {100 * total['wrong'] / total['found']:.1f} wrong in 100 extracted"
    )
    if options.numbers:
        print(f"The line numbers changed {total['changed']} entries.")
    if options.cpu:
        seconds = [cpu_seconds(path) for path in paths]
        print(f"CPU a paper: mean {mean(seconds):.2f} s, most {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
