"""Whether other programs read our CSL-JSON, RIS and biblatex as we meant them, the oddest records included.

    ../shared/tools/upstream/run exec -- uv run python benchmarks/formats.py --schema csl-data.json [--seed 1]

`csl-data.json` is the schema of github.com/citation-style-language/schema. Reading RIS takes pandoc 2.18 or
later. pandoc's typography (quotes, dashes, raised digits as tags) is not counted as a difference.
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path

import jsonschema
import rispy
from rendering import fetched, oddest, real_entries
from simulator import cold_home, rows

from refdesk.formats.citation import cite, csl_array
from refdesk.matching.merging import merge
from refdesk.papers.words import words

TYPOGRAPHY = str.maketrans({"‘": "'", "’": "'", "“": "'", "”": "'", '"': "'", "–": "-", "—": "-", "−": "-"})
IN_RIS = (
    "title",
    "container-title",
    "volume",
    "issue",
    "page",
    "DOI",
    "URL",
    "issued",
    "author",
    "publisher",
)
DOCUMENT = (
    r"\documentclass{article}\usepackage[maxnames=99]{biblatex}\usepackage{hyperref}\addbibresource{refs.bib}"
    r"\begin{document}\nocite{*}\printbibliography\end{document}"
)


def records_of(seed):
    """Half of the 1,800 oddest entries and of the 1,200 oddest preprints, and 500 entries at random."""
    chance = random.Random(seed)
    entries = list(real_entries())
    odd = oddest(entries, lambda entry: " ".join(entry.fields.values()), 1800)[seed % 2 :: 2]
    preprints = oddest(rows("arxiv.jsonl.gz"), lambda row: " ".join([row["title"], *row["authors"]]), 1200)
    keys = [entry.key for entry in (*odd, *chance.sample(entries, 600))]
    with cold_home(pace=0):
        by_key, found = asyncio.run(fetched(keys, [row["id"] for row in preprints[seed % 2 :: 2]]))
    return [*found, *(by_key[key] for key in dict.fromkeys(keys) if key in by_key)][:2000]


def comparable(value):
    if isinstance(value, list):
        return [comparable(each) for each in value]
    if isinstance(value, dict) and "date-parts" not in value:
        family = [
            value.get(part) for part in ("literal", "dropping-particle", "non-dropping-particle", "family")
        ]
        parts = (" ".join(filter(None, family)), value.get("given", ""), value.get("suffix", ""))
        return [re.sub(r"(?<=['-]) ", "", comparable(part)) for part in parts]
    text = unicodedata.normalize("NFKC", re.sub(r"</?su[bp]>", "", str(value))).translate(TYPOGRAPHY)
    return re.sub(r"-+", "-", " ".join(text.split()))


def report(label, ours, theirs, names=None):
    by_id = {item["id"]: item for item in theirs}
    faults, equal = Counter(), 0
    for item in ours:
        other = by_id.get(item["id"], {})
        differing = [n for n in names or item if comparable(item.get(n, "")) != comparable(other.get(n, ""))]
        equal += not differing
        faults.update(differing)
        for name in (name for name in differing if faults[name] <= 3):
            mine, read = item.get(name), other.get(name)
            if isinstance(mine, list) and read:
                mine, read = next(
                    ((a, b) for a, b in zip(mine, read, strict=False) if comparable(a) != comparable(b)),
                    (mine, read),
                )
            print(f"  {name}: {mine!r:.150}\n    read as {read!r:.150}")
    print(f"{label}: {equal:,} of {len(ours):,} equal; differing fields: {dict(faults)}", flush=True)


def by_pandoc(pandoc, text, source):
    run = subprocess.run(
        [pandoc, "-f", source, "-t", "csljson"], input=text, capture_output=True, text=True, check=True
    )
    return json.loads(run.stdout)


def by_rispy(text):
    tags = {"id": "id", "title": "title", "container-title": "secondary_title", "volume": "volume"}
    tags |= {"issue": "number", "DOI": "doi", "publisher": "publisher"}
    for read in rispy.loads(text):
        item = {name: read[tag] for name, tag in tags.items() if tag in read}
        item["page"] = "-".join(read[tag] for tag in ("start_page", "end_page") if tag in read)
        item["URL"] = ";".join(read.get("urls", ()))
        if "year" in read:
            item["issued"] = {"date-parts": [[int(read["year"])]]}
        if "authors" in read:
            parts = ("family", "given", "suffix")
            item["author"] = [
                dict(zip(parts, name.removesuffix(",").split(", "), strict=False)) for name in read["authors"]
            ]
        yield item


def against_records(citations):
    """Reading back cannot show what was lost before the text was written."""
    tex = [c.csl["title"] for c in citations if re.search(r"\\[A-Za-z]|\$.*\$", c.csl.get("title", ""))]
    print(f"titles with TeX left: {len(tex)}", *tex[:8], sep="\n  ")
    parts = ("given", "non-dropping-particle", "family", "literal", "suffix")
    changed = [
        (name, written)
        for citation in citations
        for name, written in zip(citation.record.authors, citation.csl.get("author", ()), strict=True)
        if words(name) != words(" ".join(written.get(part, "") for part in parts))
    ]
    print(f"names whose words are not the record's: {len(changed)}", *changed[:5], sep="\n  ")


def compile_with_biber(citations):
    latex = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "-no-shell-escape", "paper"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "refs.bib").write_text("\n\n".join(citation.text for citation in citations))
        (folder / "paper.tex").write_text(DOCUMENT)
        errors = []
        for command in (latex, ["biber", "paper"], latex):
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
            found = re.findall(r"(?m)^(?:! |ERROR).*", run.stdout)
            errors += found or ([f"{command[0]} failed"] if run.returncode else [])
        count = (folder / "paper.bbl").read_text().count(r"\entry{")
    print(
        f"biber and pdflatex: {count:,} entries, {len(errors)} errors",
        *Counter(errors).most_common(12),
        sep="\n  ",
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--schema", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1, help="odd and even seeds share none of the oddest")
    parser.add_argument("--pandoc", default="pandoc")
    options = parser.parse_args()
    papers = [merge([record]) for record in records_of(options.seed)]

    def cited(form):
        return [cite(paper, format=form, key=f"k{number}") for number, paper in enumerate(papers)]

    csl, ris = csl_array(cited("csl-json")), "\n\n".join(citation.text for citation in cited("ris")) + "\n"
    items = json.loads(csl)
    validator = jsonschema.Draft7Validator(json.loads(options.schema.read_text()))
    print(f"CSL schema: {len(list(validator.iter_errors(items)))} errors in {len(items):,} items")
    against_records(cited("csl-json"))
    report("CSL-JSON by pandoc", items, by_pandoc(options.pandoc, csl, "csljson"))
    report("RIS by rispy", items, list(by_rispy(ris)), IN_RIS)
    report("RIS by pandoc", items, by_pandoc(options.pandoc, ris, "ris"), IN_RIS)
    compile_with_biber(cited("biblatex"))


if __name__ == "__main__":
    main()
