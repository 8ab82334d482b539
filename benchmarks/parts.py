"""Ask for every numbered table, figure, equation and theorem by its name, and check what comes.

    uv run python benchmarks/parts.py {latex|html|pdf}... [--held-out | --all] [--misses] [--truth DIR]

A third of the papers is held out. `parts_truth.py` finds the truth, with pdflatex and pdftotext; `--truth`
keeps it for another run. A part is right if it has the words of its caption or statement, the values of its
cells or the symbols of its formula, and no other part's caption or values. From a PDF, a table must also
have rows, the values of its HTML twin if there is one, and a figure a picture. As a control, each answer is
also judged as the next part of its kind, which should fail.
"""

import argparse
import csv
import json
import re
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from parts_truth import DECIMAL, from_html, from_latex, from_pdf, symbols_of, words_of

from refdesk import PaperText, RefdeskError
from refdesk.convert.conversion import convert
from refdesk.settings import Settings

PAPERS = Path(__file__).resolve().parents[2] / "shared/data/papers"
ENOUGH = 0.9  # of the words, values or symbols: the truth's own reading of TeX is rough
TELLING_WORDS = 8  # of a caption: so many in a row are no chance


def truth_of(file, main, kept):
    path = PAPERS / file
    saved = kept / f"{file.replace('/', '-')}.json"
    if not saved.exists():
        readers = {"latex": lambda path: from_latex(path, main), "html": from_html, "pdf": from_pdf}
        saved.write_text(json.dumps(readers[path.parent.name](path)))
    parts = json.loads(saved.read_text())
    twin = PAPERS / "html" / f"{path.stem}.html"
    if path.suffix == ".pdf" and twin.exists():
        in_page = {each["name"]: each for each in truth_of(f"html/{twin.name}", "", kept)}
        for each in parts:
            other = in_page.get(each["name"])
            if other and share(each["words"], other["words"]) >= ENOUGH:  # the versions may differ
                each["values"] = other["values"]
    return parts


def share(wanted, found):
    return (Counter(wanted) & Counter(found)).total() / len(wanted) if wanted else 1


def fault(truth, text, others, is_pdf):
    """Empty if the text is that part."""
    words = " ".join(words_of(text))
    rows = "\n".join(re.findall(r"(?m)^[> ]*\|.*", text))
    if share(truth["symbols"], symbols_of(" ".join(text.split("$$")[1::2]))) < ENOUGH:
        return "other symbols"
    letters = words.replace(" ", "")
    if share(truth["words"], [word for word in truth["words"] if word in letters]) < ENOUGH:
        return "words missing"
    if is_pdf and truth["kind"] == "table" and not rows:
        return "no rows"
    if is_pdf and truth["kind"] == "figure" and "![" not in text:
        return "no picture"
    if share(truth["values"], DECIMAL.findall(text)) < ENOUGH:
        return "values missing"
    surplus = set(DECIMAL.findall(rows)) - set(truth["values"])
    for other in others:
        if (truth["kind"], other["kind"]) == ("equation", "theorem"):
            continue  # a theorem's first sentence may be the one that introduces the equation
        opening = " ".join(other["words"][:TELLING_WORDS])
        label = re.escape(other["name"].split()[-1])
        is_labelled = other["name"] != truth["name"] and re.search(rf"(?m)^\*\*\w+\.? {label}\W*\*\*", text)
        if is_labelled and opening in words and opening not in " ".join(truth["words"]):
            return "another's caption"
        foreign = surplus & set(other["values"])
        if truth["values"] and len(foreign) > max(2, (1 - ENOUGH) * len(set(other["values"]))):
            return "another's values"
    return ""


def answer(paper, name):
    try:
        return "\n\n".join(part.text for part in paper.parts(name))
    except RefdeskError:
        return None


def measure(file, parts, counts, show_misses):
    try:
        markdown = convert((PAPERS / file).read_bytes(), Settings()).markdown
    except RefdeskError:
        markdown = ""
    paper, is_pdf = PaperText(markdown, id=file, source="local"), file.endswith(".pdf")
    for index, truth in enumerate(parts):
        text = answer(paper, truth["name"])
        wrong = "not found" if text is None else fault(truth, text, parts, is_pdf)
        counts[truth["kind"], "asked"] += 1
        counts[truth["kind"], "right"] += not wrong
        if wrong:
            counts["miss", f"{truth['kind']}: {wrong}"] += 1
        if wrong and show_misses:
            print(
                f"  {file} {truth['name']}: {wrong} | {' '.join(truth['words'][:6])} | {(text or '')[:70]!r}"
            )
        following = next((each for each in parts[index + 1 :] if each["kind"] == truth["kind"]), None)
        if following and text and text != answer(paper, following["name"]):  # rows of one formula
            counts["control", "asked"] += 1
            counts["control", "right"] += not fault(following, text, parts, is_pdf)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("formats", nargs="+", choices=["latex", "html", "pdf"])
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--truth", type=Path)
    options = parser.parse_args()
    with (PAPERS / "MANIFEST.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    with tempfile.TemporaryDirectory() as scratch:
        kept = options.truth or Path(scratch)
        kept.mkdir(exist_ok=True)
        for form in options.formats:
            counts, without_truth = Counter(), []
            for row in rows:
                is_held_out = zlib.crc32(row["file"].encode()) % 3 == 0
                if row["file"].startswith(form) and (options.all or is_held_out == options.held_out):
                    parts = truth_of(row["file"], row["main_file"], kept)
                    measure(row["file"], parts, counts, options.misses)
                    without_truth += [] if parts else [row["file"]]
            report(form, counts, without_truth)


def report(form, counts, without_truth):
    kinds = [kind for kind in ("table", "figure", "equation", "theorem") if counts[kind, "asked"]]
    right, asked = (sum(counts[kind, column] for kind in kinds) for column in ("right", "asked"))
    each = ", ".join(f"{kind} {counts[kind, 'right']}/{counts[kind, 'asked']}" for kind in kinds)
    print(f"{form}: {right}/{asked} = {right / max(asked, 1):.1%} | {each}")
    print(f"  control, passed as the next part: {counts['control', 'right']}/{counts['control', 'asked']}")
    print("  misses:", {why: count for (kind, why), count in counts.items() if kind == "miss"})
    print("  no parts in the truth of:", without_truth, flush=True)


if __name__ == "__main__":
    main()
