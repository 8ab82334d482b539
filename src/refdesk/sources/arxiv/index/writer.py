"""Writes the files of an index from the snapshot, on several cores, and adds an update's changes."""

from contextlib import closing
from datetime import date
from functools import partial
from pathlib import Path

import msgspec
import tantivy

from .... import progress
from ....index.folding import folded, person_term
from ....index.store import DumpError, Part
from ....index.tables import BlockWriter
from ....index.word_index import add_numbered, created, unnumbered, writing
from ....index.workers import worked_on
from ....papers.query import today
from .dump import Line, parse, pieces, stored
from .layout import (
    END,
    PER_BLOCK,
    PER_FILE,
    START,
    WORDS_FOLDER,
    StoredRecord,
    is_in,
    name_term,
    pack,
    records_file,
    roughly_stemmed,
    stemmed,
)
from .updates import saved_pages

_WORD_INDEX_MEMORY = 900_000_000
"""Enough to hold all of arXiv in so few segments that tantivy spends no time on merging them."""


class _Batch(msgspec.Struct):
    """What some lines add to the index."""

    blocks: list[bytes]
    documents: list[str]
    newest: str
    """The day of the latest change, also to a paper that is left out."""


class _Document(msgspec.Struct, gc=False):
    id: str
    title: str
    text: str
    names: str
    people: str
    categories: str
    submitted: int


def write_index(dump: Path, folder: Path, part: Part) -> tuple[int, date]:
    progress.report("")  # whatever was awaited has come
    count, newest = 0, ""
    with (
        dump.open("rb") as file,
        closing(worked_on(pieces(file, dump.stat().st_size), partial(_batch_of_piece, part))) as batches,
        writing(_create_word_index(folder / WORDS_FOLDER), _WORD_INDEX_MEMORY) as words,
        closing(BlockWriter(folder / records_file(0))) as store,
    ):
        for batch in batches:
            _add(batch, words, store, 0)
            count += len(batch.documents)
            newest = max(newest, batch.newest)
        store.finish()
    try:
        return count, min(date.fromisoformat(newest), today())
    except ValueError:
        raise DumpError("is damaged: an update_date is not a date") from None


def apply_changes(fetched: Path, folder: Path, part: Part) -> tuple[int, int]:
    """A paper that has left the part is deleted like any other."""
    index, changed = tantivy.Index.open(str(folder / WORDS_FOLDER)), 0
    index.config_reader("manual")
    pages = saved_pages(fetched)
    if pages:
        file_number = len(list(folder.glob("entries-*.bin")))
        with (
            writing(index, _WORD_INDEX_MEMORY) as words,
            closing(BlockWriter(folder / records_file(file_number))) as store,
        ):
            for done, page in enumerate(pages):
                progress.report("Indexing the changes", done, len(pages))
                lines = parse(page.read_bytes())
                for line in lines:
                    words.delete_documents_by_term("id", line.id)
                _add(_batch(part, lines), words, store, file_number)
                changed += len(lines)
            store.finish()
            progress.report("Indexing the changes", len(pages), len(pages))
        index.reload()
    return index.searcher().num_docs, changed


def _add(batch: _Batch, words: tantivy.IndexWriter, store: BlockWriter, file_number: int) -> None:
    add_numbered(words, batch.documents, file_number * PER_FILE + len(store) * PER_BLOCK)
    for block in batch.blocks:
        store.add(block)


def _create_word_index(folder: Path) -> tantivy.Index:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", tokenizer_name="raw", index_option="basic")
    for field in ("title", "text"):
        schema.add_text_field(field, tokenizer_name="whitespace", index_option="position")
    for field in ("names", "people", "categories"):
        schema.add_text_field(field, tokenizer_name="whitespace", index_option="basic")
    schema.add_unsigned_field("submitted", fast=True)
    schema.add_unsigned_field("number", fast=True)
    return created(folder, schema)


def _batch_of_piece(part: Part, piece: bytes) -> _Batch:
    """Needs no other piece, and so can run on any core."""
    return _batch(part, parse(piece))


def _batch(part: Part, lines: list[Line]) -> _Batch:
    records = [stored(line) for line in lines if line.versions and is_in(line.categories.split(), part)]
    newest = max((line.update_date for line in lines), default="")
    return _Batch(pack(records), unnumbered(list(map(_document, records))), newest)


def _document(record: StoredRecord) -> _Document:
    """`text` has the title twice, so that it weighs more and yet a word is one list to read."""
    title = stemmed(record.title)
    name, colon, _ = record.title.partition(":")
    names = folded("\n".join(record.authors))
    people = list(map(person_term, names.split("\n")))
    archives = [category.partition(".")[0] for category in record.categories.split()]
    return _Document(
        record.id,
        f"{START} {title} {END} {name_term(name) if colon else ''}",
        f"{title} {title} {roughly_stemmed(f'{record.abstract} {record.comment} {record.journal_ref}')}",
        f"{names} {START}{people[0].partition(',')[0]}",
        " ".join(people),
        " ".join([record.categories, *archives]),
        record.submitted,
    )
