"""Writes the files of an index from a dump, in one pass."""

import os
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import date
from pathlib import Path

from .... import progress
from ....index.blocks import BlockWriter
from ....index.hash_table import MarkSorter
from ....index.store import ENTRIES_FILE, MARKS_FILE, WORDS_FOLDER
from . import terms
from .digest import Digest, digests
from .dump import DumpError, pieces
from .entries import PER_BLOCK

_WORD_INDEX_MEMORY = 450_000_000
"""Enough to hold all of dblp in so few segments that tantivy spends no time on merging them."""


def write_index(dump: Path, folder: Path) -> tuple[int, date]:
    """Returns the number of publications and the date of the newest. Raises `DumpError` or `OSError`."""
    sorter = MarkSorter()
    progress.report("")  # whatever was awaited has come
    with dump.open("rb") as file, closing(digests(pieces(file, dump.stat().st_size))) as parts:
        count, newest = _write_entries(parts, folder, sorter)
    if not count:
        raise DumpError("holds no publications")
    progress.report("Sorting keys and titles")
    with closing(BlockWriter(folder / MARKS_FILE)) as table:
        for block in sorter.blocks():
            table.add(block)
        table.finish()
    return count, min(newest, date.today())


def _write_entries(parts: Iterable[Digest], folder: Path, sorter: MarkSorter) -> tuple[int, date]:
    count, newest = 0, date.min
    threads = 1 if (os.cpu_count() or 1) < 4 else 2
    try:
        index = terms.create(folder / WORDS_FOLDER)
        words = index.writer(_WORD_INDEX_MEMORY, threads)
        with closing(BlockWriter(folder / ENTRIES_FILE)) as store:
            for part in parts:
                first_number = len(store) * PER_BLOCK
                for block in part.blocks:
                    store.add(block)
                sorter.add(part.marks, first_number)
                for number, document in enumerate(part.documents, first_number):
                    words.add_json(f"{document}{number}}}")
                count += len(part.documents)
                with suppress(ValueError):
                    newest = max(newest, date.fromisoformat(part.newest))
            store.finish()
        progress.report("Finishing the word index")
        words.commit()
        words.wait_merging_threads()
    except ValueError as problem:  # how tantivy reports a full disk
        raise OSError(str(problem)) from None
    return count, newest
