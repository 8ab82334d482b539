"""Writes the files of an index from a dump, in one pass and on several cores."""

import gc
import multiprocessing
import os
import signal
import threading
from array import array
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import closing, suppress
from datetime import date
from itertools import chain, islice
from pathlib import Path

import msgspec
import tantivy

from .... import progress
from ....index.store import DumpError
from ....index.tables import BlockWriter, HashTableBuilder, row, title_halves
from ....matching.titles import key_of_words, title_key
from ..records import arxiv_id_of, doi_of, is_formal, plain_title, venue_of
from . import layout
from .dump import parse, pieces
from .layout import PREPRINT_VENUE, folded, pack, person_term

_MOST_WORKERS = 6
"""One process inflates the dump and feeds the word index, and it cannot keep more of them busy."""
_WORD_INDEX_MEMORY = 450_000_000
"""Enough to hold all of dblp in so few segments that tantivy spends no time on merging them."""
_CORES_FOR_TWO_THREADS = 4  # with fewer, a second thread of tantivy's only takes a core from the workers
_FEWEST_PIECES_FOR_WORKERS = 3  # fewer are done before a process has started
_PIECES_PER_WORKER = 3  # in flight: enough that no worker waits


class _Batch(msgspec.Struct):
    """What one piece of the dump adds to the index. Its records are numbered from 0."""

    blocks: list[bytes]
    rows: "array[int]"
    documents: list[str]
    """For the word index, in JSON. Each lacks its end, which is its number and a brace."""
    newest: str
    """The day of the latest change to a record, or the start of its year."""


class _Document(msgspec.Struct, gc=False):
    title: str
    names: str
    people: str
    venue: str
    year: int


def write_index(dump: Path, folder: Path) -> tuple[int, date]:
    hashes = HashTableBuilder()
    progress.report("")  # whatever was awaited has come
    with dump.open("rb") as file, closing(_batches(pieces(file, dump.stat().st_size))) as batches:
        count, newest = _write_records(batches, folder, hashes)
    if not count:
        raise DumpError("holds no publications")
    progress.report("Sorting keys and titles")
    with closing(BlockWriter(folder / layout.HASH_TABLE_FILE)) as table:
        for block in hashes.blocks():
            table.add(block)
        table.finish()
    return count, min(newest, date.today())


def _write_records(batches: Iterable[_Batch], folder: Path, hashes: HashTableBuilder) -> tuple[int, date]:
    count, newest = 0, date.min
    threads = 1 if (os.cpu_count() or 1) < _CORES_FOR_TWO_THREADS else 2
    try:
        index = _create_word_index(folder / layout.WORDS_FOLDER)
        words = index.writer(_WORD_INDEX_MEMORY, threads)
        with closing(BlockWriter(folder / layout.RECORDS_FILE)) as store:
            for batch in batches:
                first_number = len(store) * layout.PER_BLOCK
                for block in batch.blocks:
                    store.add(block)
                hashes.add(batch.rows, first_number)
                for number, document in enumerate(batch.documents, first_number):
                    words.add_json(f"{document}{number}}}")
                count += len(batch.documents)
                with suppress(ValueError):
                    newest = max(newest, date.fromisoformat(batch.newest))
            store.finish()
        progress.report("Finishing the word index")
        words.commit()
        words.wait_merging_threads()
    except ValueError as problem:  # how tantivy reports a full disk
        raise OSError(str(problem)) from None
    return count, newest


def _create_word_index(folder: Path) -> tantivy.Index:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("title", tokenizer_name="whitespace", index_option="position")
    schema.add_text_field("names", tokenizer_name="whitespace", index_option="basic")
    schema.add_text_field("people", tokenizer_name="whitespace", index_option="basic")
    schema.add_text_field("venue", tokenizer_name="raw", index_option="basic")
    schema.add_unsigned_field("year", indexed=True, fast=True)
    schema.add_unsigned_field("number", fast=True)
    folder.mkdir()
    return tantivy.Index(schema.build(), str(folder))


def _batch(piece: bytes) -> _Batch:
    """Needs no other piece, and so can run on any core."""
    records, changed = parse(piece)
    rows, documents = array("Q"), []
    for number, record in enumerate(records):
        title = plain_title(record.title)
        title_words = folded(title)
        key = key_of_words(title_words.split()) or title_key(title)
        terms = (*title_halves(key, len(key)), record.key, doi_of(record).lower(), arxiv_id_of(record))
        rows.extend([row(term, number) for term in terms if term])
        names = folded("\n".join(record.authors or record.editors))
        people = " ".join(map(person_term, names.split("\n")))
        informal_venue = PREPRINT_VENUE if record.journal == "CoRR" else ""
        venue = venue_of(record) if is_formal(record) else informal_venue
        year = int(record.year[:4]) if record.year.isdecimal() else 0
        documents.append(_Document(title_words, names, people, venue, year))
    lines = msgspec.json.Encoder().encode_lines(documents).decode()
    year = max((document.year for document in documents), default=0)
    unfinished = lines.replace("}\n", ',"number":\n').split("\n")[:-1]
    return _Batch(pack(records), rows, unfinished, changed or f"{year:04}-01-01")


def _batches(pieces: Iterator[bytes]) -> Generator[_Batch, None, None]:
    """In order. Only a few pieces are in memory at a time, and a small dump starts no process."""
    first = list(islice(pieces, _FEWEST_PIECES_FOR_WORKERS))
    if len(first) < _FEWEST_PIECES_FOR_WORKERS:
        yield from map(_batch, first)
        return
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
    running: deque[Future[_Batch]] = deque()
    try:
        for piece in chain(first, pieces):
            running.append(pool.submit(_batch, piece))
            if len(running) > _PIECES_PER_WORKER * workers:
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
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)
