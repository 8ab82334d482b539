"""The work on one piece of the dump that needs no other piece, and so can be done on any core."""

import gc
import multiprocessing
import os
import signal
import threading
from array import array
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice

import msgspec

from ....index.hash_table import row, title_marks
from ....matching.titles import title_key
from ..records import arxiv_id_of, doi_of, is_formal, plain_title, venue_of
from .dump import parse
from .entries import pack
from .terms import PREPRINT_VENUE, folded, person_term

_MOST_WORKERS = 6
"""One process inflates the dump and feeds the word index, and it cannot keep more of them busy."""


class Digest(msgspec.Struct):
    """Entries are numbered from 0."""

    blocks: list[bytes]
    marks: "array[int]"
    documents: list[str]
    """For the word index, in JSON. Each lacks its end, which is its number and a brace."""
    newest: str
    """The day of the latest change to an entry, or the start of its year."""


class _Document(msgspec.Struct, gc=False):
    title: str
    names: str
    people: str
    venue: str
    year: int


def digest(piece: bytes) -> Digest:
    entries, changed = parse(piece)
    marks, documents = array("Q"), []
    for number, entry in enumerate(entries):
        title = plain_title(entry.title)
        title_words = folded(title)
        key = "".join([word for word in title_words.split() if word != "and"]) or title_key(title)
        head, tail = title_marks(key, len(key))
        marks.extend((row(head, number), row(tail, number), row(entry.key, number)))
        if doi := doi_of(entry):
            marks.append(row(doi.lower(), number))
        if arxiv_id := arxiv_id_of(entry):
            marks.append(row(arxiv_id, number))
        names = folded("\n".join(entry.authors or entry.editors))
        people = " ".join(map(person_term, names.split("\n")))
        documents.append(
            _Document(
                title_words,
                names,
                people,
                venue_of(entry) if is_formal(entry) else PREPRINT_VENUE * (entry.journal == "CoRR"),
                int(entry.year[:4]) if entry.year.isdecimal() else 0,
            )
        )
    lines = msgspec.json.Encoder().encode_lines(documents).decode()
    year = max((document.year for document in documents), default=0)
    return Digest(
        pack(entries),
        marks,
        lines.replace("}\n", ',"number":\n').split("\n")[:-1],
        changed or f"{year:04}-01-01",
    )


def digests(pieces: Iterator[bytes]) -> Generator[Digest, None, None]:
    """In order. Only a few pieces are in memory at a time, and a small dump starts no process."""
    first = list(islice(pieces, 3))
    if len(first) < 3:
        yield from map(digest, first)
        return
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
    running: deque[Future[Digest]] = deque()
    try:
        for piece in chain(first, pieces):
            running.append(pool.submit(digest, piece))
            if len(running) > 3 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    gc.disable()  # a piece makes many objects and no cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The workers of a killed build would otherwise wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
