"""Measure refdesk on your own indexes and papers, offline. Your cache is neither read nor changed.

    uv run python benchmarks/own_data.py linking [--count N] [--seed S]
    uv run python benchmarks/own_data.py titles [--count N] [--seed S]
    uv run python benchmarks/own_data.py papers FOLDER [--count N] [--seed S]

docs/performance.md says what each figure means.
"""

import argparse
import asyncio
import random
import sys
import tempfile
from collections import Counter
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path

import own_papers
import titles
from linking import Withholding, outcome_of, print_shares
from msgspec import DecodeError
from msgspec.structs import replace

from refdesk import Desk
from refdesk.errors import RefdeskError
from refdesk.index.store import IndexStore
from refdesk.lookup.asking import Asker
from refdesk.lookup.by_id import from_preprint
from refdesk.papers.refs import DoiRef
from refdesk.sources.arxiv.source import Arxiv
from refdesk.sources.dblp.index.source import DBLP_INDEX
from refdesk.sources.dblp.source import Dblp

MOST_DRAWN = 500_000  # records, which take about a minute to read
TITLES_FOR_EACH = 20  # few titles have accents, so many more are drawn than are typed


@asynccontextmanager
async def desk_with_indexes(*sources):
    """It has the user's indexes and an empty cache, so that no earlier answer is measured."""
    async with Desk(offline=True) as users:
        for source in sources:
            users.context.one(source).index.read(lambda reader: None)  # raises if it is missing or damaged
    with tempfile.TemporaryDirectory() as home:
        Path(home, "data").symlink_to(users.settings.folder("data").resolve(), target_is_directory=True)
        async with Desk(home=home, offline=True) as desk:
            yield desk


def drawn_records(desk, rng):
    """dblp's records in random order."""
    index = desk.context.one(Dblp).index
    size = IndexStore(DBLP_INDEX, desk.settings).manifest().publications

    def record_at(reader, number):
        try:
            return reader.numbered(number)
        except (IndexError, DecodeError):  # a few blocks are not full
            return None

    for number in rng.sample(range(size), min(size, MOST_DRAWN)):
        record = index.read(lambda reader, number=number: record_at(reader, number))
        if record:
            yield record


async def labelled_pairs(desk, count, rng):
    """Preprints whose authors gave arXiv one DOI, each with dblp's record of that DOI."""
    pairs = []
    for listed in drawn_records(desk, rng):
        preprint = listed.is_mirror and desk.context.one(Arxiv).index.with_id(listed.arxiv_id)
        if not preprint or len(preprint.claimed_dois) != 1:
            continue
        (doi,) = preprint.claimed_dois
        (answer,) = await desk.context.one(Dblp).lookup([DoiRef(doi)])
        named = [record for record in answer.records if record.formal and record.doi.lower() == doi]
        if len(named) == 1:
            pairs.append((preprint, named[0]))
        if len(pairs) == count:
            break
    return pairs


def letters_of(record):
    """Not refdesk's own comparison of titles, which is part of what is measured."""
    return "".join(filter(str.isalnum, record.title.casefold()))


def kind_of_link(paper, preprint, publication):
    """For a link to a record that the DOI does not name. With either title, it is likely a third version."""
    if letters_of(paper.best) in (letters_of(preprint), letters_of(publication)):
        return "another record of that title"
    print(f"WRONG: {preprint.id} {preprint.title!r} -> {paper.best.id} {paper.best.title!r}")
    print(f"       its DOI names {publication.id} {publication.title!r}")
    return "WRONG"


async def measure_linking(count, rng):
    counts = Counter()
    async with desk_with_indexes(Dblp, Arxiv) as desk:
        for preprint, publication in await labelled_pairs(desk, count, rng):
            blinded = [replace(preprint, claimed_dois=(), journal_ref="")]
            paper = await from_preprint(Asker(desk.sources), blinded)
            outcome = outcome_of(paper, publication.dblp_key)
            if outcome == "another record":
                outcome = kind_of_link(paper, preprint, publication)
            counts[
                "same title" if letters_of(preprint) == letters_of(publication) else "retitled", outcome
            ] += 1
            without = await from_preprint(Withholding(desk.sources, [publication]), blinded)
            outcome = kind_of_link(without, preprint, publication) if without.published else "not linked"
            counts["withheld", outcome] += 1
    if not counts:
        sys.exit("No preprint was found that is in both indexes and names a DOI that dblp has.")
    print_shares(counts)


async def measure_titles(count, rng):
    async with desk_with_indexes(Dblp) as desk:
        papers = (
            record for record in drawn_records(desk, rng) if record.kind in ("article", "inproceedings")
        )
        worded = (record for record in papers if any(map(str.isalpha, record.title[:-1])))
        known = [(record.title, record.dblp_key) for record in islice(worded, count * TITLES_FOR_EACH)]
        if not known:
            sys.exit("The dblp index holds no articles or conference papers.")
        await titles.measure(desk, known, count, rng)


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, count, what in (
        ("linking", 1000, "pairs"),
        ("titles", 300, "titles of each kind"),
        ("papers", 50, "papers of each format"),
    ):
        command = commands.add_parser(name)
        command.add_argument("--count", type=positive, default=count, help=f"{what}, at most ({count})")
        command.add_argument("--seed", type=int, default=1)
    commands.choices["papers"].add_argument("folder", type=Path)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    try:
        if options.command == "papers":
            own_papers.measure(options.folder, options.count, rng)
        elif options.command == "linking":
            asyncio.run(measure_linking(options.count, rng))
        else:
            asyncio.run(measure_titles(options.count, rng))
    except RefdeskError as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
