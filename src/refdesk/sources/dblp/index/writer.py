"""Writes the files of an index from a dump, in one pass and on several cores."""

from array import array
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import date
from pathlib import Path

import msgspec
import tantivy

from .... import progress
from ....index.folding import folded, person_term
from ....index.store import DumpError
from ....index.tables import BlockWriter, HashTableBuilder, row, title_halves
from ....index.word_index import add_numbered, created, unnumbered, writing
from ....index.workers import worked_on
from ....matching.titles import key_of_words, title_key
from ..records import arxiv_id_of, doi_of, is_formal, plain_title, venue_of
from . import layout
from .dump import parse, pieces
from .layout import PREPRINT_VENUE, pack

_WORD_INDEX_MEMORY = 450_000_000
"""Enough to hold all of dblp in so few segments that tantivy spends no time on merging them."""


class _Batch(msgspec.Struct):
    """What one piece of the dump adds to the index. Its records are numbered from 0."""

    blocks: list[bytes]
    rows: "array[int]"
    documents: list[str]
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
    with dump.open("rb") as file, closing(worked_on(pieces(file, dump.stat().st_size), _batch)) as batches:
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
    index = _create_word_index(folder / layout.WORDS_FOLDER)
    with (
        writing(index, _WORD_INDEX_MEMORY) as words,
        closing(BlockWriter(folder / layout.RECORDS_FILE)) as store,
    ):
        for batch in batches:
            first_number = len(store) * layout.PER_BLOCK
            for block in batch.blocks:
                store.add(block)
            hashes.add(batch.rows, first_number)
            add_numbered(words, batch.documents, first_number)
            count += len(batch.documents)
            with suppress(ValueError):
                newest = max(newest, date.fromisoformat(batch.newest))
        store.finish()
    return count, newest


def _create_word_index(folder: Path) -> tantivy.Index:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("title", tokenizer_name="whitespace", index_option="position")
    schema.add_text_field("names", tokenizer_name="whitespace", index_option="basic")
    schema.add_text_field("people", tokenizer_name="whitespace", index_option="basic")
    schema.add_text_field("venue", tokenizer_name="raw", index_option="basic")
    schema.add_unsigned_field("year", indexed=True, fast=True)
    schema.add_unsigned_field("number", fast=True)
    return created(folder, schema)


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
    year = max((document.year for document in documents), default=0)
    return _Batch(pack(records), rows, unnumbered(documents), changed or f"{year:04}-01-01")
