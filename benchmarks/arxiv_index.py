"""The local arXiv index beside a plain SQLite FTS5 table, on one dump: building, a question, and an update.

    ../shared/tools/upstream/run arxiv-dump --papers 3000000 /tmp/arxiv.jsonl
    uv run python benchmarks/arxiv_index.py /tmp/arxiv.jsonl /tmp/arxiv-home

Nothing uses the network. The update's pages are made here from the dump's last papers, and served in process.
"""

import argparse
import asyncio
import json
import os
import sqlite3
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median, quantiles
from xml.sax.saxutils import escape

import httpx2
import msgspec
from index import time_build
from simulator import REFDESK, SHARED

from refdesk.desk import Desk
from refdesk.index import building
from refdesk.index.store import IndexStore
from refdesk.matching.ranking import POOL
from refdesk.matching.titles import content_words
from refdesk.net.client import Client
from refdesk.papers.intent import FreeQuery, intent_of
from refdesk.settings import Settings
from refdesk.sources.arxiv.index.source import ARXIV_INDEX, LocalArxiv

CHANGES_A_MONTH = 39_000  # about 28,000 new papers, and a quarter of all changes are to older ones
PER_PAGE = 1300
FTS5_ONE_IN = 5  # its questions take seconds each


def build_fts5(dump, path):
    with sqlite3.connect(path) as database, Path(dump).open("rb") as lines:
        database.execute(
            "CREATE VIRTUAL TABLE papers USING fts5(id UNINDEXED, title, authors, abstract, tokenize=porter)"
        )
        papers = map(msgspec.json.decode, lines)
        rows = ((p["id"], p["title"], p["authors"], p["abstract"]) for p in papers)
        database.executemany("INSERT INTO papers VALUES (?, ?, ?, ?)", rows)


def time_each(name, ask, questions):
    walls, cpus = [], []
    for question in questions:
        wall, cpu = time.perf_counter(), time.process_time()
        assert ask(question), question
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    print(
        f"{name}, {len(walls)} questions: median {median(walls):.0f} ms, 95th percentile "
        f"{quantiles(walls, n=20)[-1]:.0f} ms ({quantiles(cpus, n=20)[-1]:.0f} ms CPU)",
        flush=True,
    )


def time_questions(settings, table):
    """Both get the same words, any of which may match, and give the best hundred with their abstracts."""
    rows = map(json.loads, (SHARED / "data/search/queries.jsonl").read_text(encoding="utf-8").splitlines())
    questions = [row["query"] for row in rows if row["kind"] not in ("nickname", "title")]
    questions = [text for text in questions if intent_of(FreeQuery(text=text)).is_wide]
    index, database = LocalArxiv(settings), sqlite3.connect(table)

    def ask_fts5(text):
        either = " OR ".join(f'"{word}"' for word in content_words(intent_of(FreeQuery(text=text)).topic))
        return database.execute("SELECT * FROM papers(?) ORDER BY rank LIMIT ?", (either, POOL)).fetchall()

    time_each("the index", lambda text: index.search(FreeQuery(text=text)).records, questions)
    with asyncio.Runner() as runner:
        desk = Desk(home=settings.home, offline=True)
        time_each("a whole search", lambda text: runner.run(desk.search(text)).papers, questions)
        runner.run(desk.close())
    time_each("FTS5", ask_fts5, questions[::FTS5_ONE_IN])


def as_oai(paper, day):
    dates = "".join(f"<version><date>{version['created']}</date></version>" for version in paper["versions"])
    names = ("title", "authors", "categories", "comments", "abstract")
    fields = "".join(f"<{name}>{escape(paper[name] or '')}</{name}>" for name in names)
    return (
        f"<record><header><identifier>oai:arXiv.org:{paper['id']}</identifier><datestamp>{day}</datestamp>"
        f'</header><metadata><arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/">{dates}{fields}</arXivRaw>'
        "</metadata></record>"
    )


def time_update(settings, dump):
    """Every change replaces a paper, which is dearer than adding one."""
    with dump.open("rb") as file:
        file.seek(max(dump.stat().st_size - 3000 * CHANGES_A_MONTH, 0))
        papers = list(map(json.loads, file.readlines()[1:][-CHANGES_A_MONTH:]))
    today = datetime.now(UTC).date()

    def answer(request):
        start = int(request.url.params.get("resumptionToken", 0))
        records = "".join(as_oai(paper, today) for paper in papers[start : start + PER_PAGE])
        token = start + PER_PAGE if start + PER_PAGE < len(papers) else ""
        page = (
            f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><responseDate>{today}</responseDate>'
            f"<ListRecords>{records}<resumptionToken>{token}</resumptionToken></ListRecords></OAI-PMH>"
        )
        return httpx2.Response(200, text=page)

    wall, cpu = time.perf_counter(), time.process_time()
    client = Client(settings, httpx2.MockTransport(answer))
    status, changed = building.update(IndexStore(ARXIV_INDEX, settings), client, print)
    assert changed
    print(
        f"an update of {len(papers):,} papers: {time.perf_counter() - wall:.0f} s wall, "
        f"{time.process_time() - cpu:.0f} s CPU; {status.publications:,} papers afterwards"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("home", type=Path, help="a scratch folder")
    parser.add_argument("--fts5", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    table = options.home / "fts5.sqlite"
    if options.fts5:
        build_fts5(options.dump, table)
        return
    options.home.mkdir(exist_ok=True)
    table.unlink(missing_ok=True)
    os.environ["REFDESK_HOME"] = str(options.home)
    settings = Settings(home=str(options.home), oai_pmh_url="http://oai.invalid", pace=0)
    ours = [REFDESK, "index", "build", "arxiv", "--from", options.dump]
    time_build("the index", ours, IndexStore(ARXIV_INDEX, settings).folder)
    time_build("FTS5", [sys.executable, *sys.argv, "--fts5"], table)
    time_questions(settings, table)
    time_update(settings, options.dump)


if __name__ == "__main__":
    main()
