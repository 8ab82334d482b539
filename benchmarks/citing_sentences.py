"""How many of a paper's citations come with their sentence.

    python benchmarks/citing_sentences.py DATA [--held-out] [--misses] [--sample N]

The truth for LaTeX is the source's own cite commands, and for LaTeXML's pages their links: each paper is
converted a second time with a tag before every citation. For the PDFs of references/sentences it is the
labelled sentences. A citation counts as found if its reference has a mention that holds the words before
it. --sample prints mentions to read for precision, the PDFs of papers/pdf among them.
"""

import argparse
import json
import random
import re
import time
import zlib
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from rapidfuzz.fuzz import partial_ratio
from selectolax.lexbor import LexborHTMLParser

from refdesk.convert.conversion import convert
from refdesk.convert.latex import citations
from refdesk.errors import ExtractionError
from refdesk.full_text.citing import mentions_of
from refdesk.full_text.paper_text import PaperText
from refdesk.full_text.references import references_in
from refdesk.settings import Settings

TAG = r"⟪([\d,]*)⟫"
CONTEXT = 12  # letters before a citation
SAME_SENTENCE = 85  # percent: the labelled sentences come from another PDF reader


def letters(text):
    return re.sub(r"[\W_]", "", re.sub(TAG, "", text)).lower()


def tagged_latex(data):
    printed = citations.citation

    def tagged(paper, name, keys, before, after):
        places = {key: place for place, key in enumerate(paper.references)}
        is_marker = name.lower() not in ("citeauthor", "citeyear") and not paper.note_prefix
        tag = ",".join(str(places[key]) for key in keys if key in places and is_marker)
        return f"⟪{tag}⟫{printed(paper, name, keys, before, after)}"

    with patch.object(citations, "citation", tagged):
        return convert(data, Settings()).markdown


def tagged_html(data):
    page = LexborHTMLParser(data)
    places = {item.id: place for place, item in enumerate(page.css(".ltx_bibitem"))}
    for cite in page.css("cite"):
        targets = [(link.attributes.get("href") or "").rpartition("#")[2] for link in cite.css("a")]
        cite.insert_before(f"⟪{','.join(str(places[name]) for name in targets if name in places)}⟫")
    return convert(page.html.encode(), Settings()).markdown


def marked_citations(markdown, mentions):
    """Whether each was found, with its place. The sentence has the letters before it, or starts with it."""
    for tag in re.finditer(TAG, markdown):
        before = re.split(r"\n\n|\n[|-]|[.?!]\W* (?=[A-Z*]|$)|\]: ", markdown[: tag.start()][-200:])[-1]
        context = letters(before)[-CONTEXT:] + letters(markdown[tag.end() : tag.end() + 40])[:1]
        for place in filter(None, tag[1].split(",")):
            is_found = any(context in letters(mention.sentence) for mention in mentions[int(place)])
            yield is_found, f"{place}: {markdown[max(tag.start() - 70, 0) : tag.end() + 70]!r}"


def by_source_place(text, references, mentions):
    """An author's address in the source's list is no reference, and has no mentions."""
    labels = {reference.label for reference in references}
    remaining = iter(mentions)
    listed = text.references or references
    return [next(remaining) if not entry.label or entry.label in labels else [] for entry in listed]


def labelled_citations(path, references, mentions):
    by_label = {reference.label: found for reference, found in zip(references, mentions, strict=True)}
    for row in json.loads(path.with_suffix(".json").read_text()):
        for number in row["cites"]:
            sentences = [letters(mention.sentence) for mention in by_label.get(str(number), [])]
            is_found = any(partial_ratio(letters(row["sentence"]), s) >= SAME_SENTENCE for s in sentences)
            yield is_found, f"{number}: {row['sentence']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--sample", type=int, default=0, help="mentions from each group")
    options = parser.parse_args()
    for group in ("papers/latex/*", "papers/html/*", "references/sentences/*.pdf", "papers/pdf/*"):
        counts, pool, seconds = Counter(), [], 0.0
        for path in sorted(options.data.glob(group)):
            if (zlib.crc32(path.stem.encode()) % 3 == 0) != options.held_out:
                continue
            data = path.read_bytes()
            try:
                conversion = convert(data, Settings())
                text = PaperText(
                    conversion.markdown, id=path.name, source="local-file", references=conversion.references
                )
                references = references_in(text)
            except ExtractionError as error:
                print(f"  {path.name}: {error.message[:100]}")
                counts["papers without a list"] += 1
                continue
            start = time.process_time()
            mentions = mentions_of(text, references)
            seconds = max(seconds, time.process_time() - start)
            counts.update(papers=1, references=len(references), uncited=mentions.count([]))
            for reference, found in zip(references, mentions, strict=True):
                pool += (f"{path.name} <{reference.label}> {mention.sentence}" for mention in found)
                if options.misses and not found and path.suffix == ".pdf":
                    print(f"  uncited {path.name} <{reference.label}> {reference.text[:80]}")
            results = []
            if "sentences" in group:
                results = labelled_citations(path, references, mentions)
            elif "pdf" not in group:
                tagged = tagged_html(data) if "html" in group else tagged_latex(data)
                results = marked_citations(tagged, by_source_place(text, references, mentions))
            for is_found, place in results:
                counts.update(citations=1, found=is_found)
                if options.misses and not is_found:
                    print(f"  missed {path.name} {place}")
        recall = f"{counts['found'] / counts['citations']:.1%}" if counts["citations"] else "no truth"
        print(f"{group}: recall {recall}; {dict(counts)}; {len(pool)} mentions; slowest {seconds:.3f} s")
        for line in random.Random(0).sample(pool, min(options.sample, len(pool))):
            print(f"  {line}")


if __name__ == "__main__":
    main()
