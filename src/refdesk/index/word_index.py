"""Writing and asking a tantivy index. Queries are built from terms, so no text is read as syntax.

Each document has its record's `number`, its authors' folded `names`, and their `person_term`s as `people`.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
import tantivy
from tantivy import Occur
from tantivy import Query as Clause

from .. import progress
from ..papers.people import parse_name
from ..papers.query import Sort
from ..papers.words import words
from .folding import folded, person_term

LONGEST_WORD = 40
"""In a pattern, which tantivy refuses if it is too large."""
_MOST_NAME_PARTS = 6  # more are not one person's name
_CORES_FOR_TWO_THREADS = 4  # with fewer, a second thread of tantivy's only takes a core from the workers


def created(folder: Path, schema: tantivy.SchemaBuilder) -> tantivy.Index:
    folder.mkdir()
    try:
        index = tantivy.Index(schema.build(), str(folder))
        index.config_reader("manual")  # or a watcher may write its lock into a folder that is being deleted
    except ValueError as problem:  # how tantivy reports a full disk
        raise OSError(str(problem)) from None
    return index


@contextmanager
def writing(index: tantivy.Index, memory: int) -> Iterator[tantivy.IndexWriter]:
    """Commits at the end, unless the block raises."""
    threads = 1 if (os.cpu_count() or 1) < _CORES_FOR_TWO_THREADS else 2
    try:
        writer = index.writer(memory, threads)
        yield writer
        progress.report("Finishing the word index")
        writer.commit()
        writer.wait_merging_threads()
    except ValueError as problem:
        raise OSError(str(problem)) from None


def unnumbered(documents: Sequence[msgspec.Struct]) -> list[str]:
    """In JSON. Each lacks its end, which is its number and a brace, since a worker cannot know that."""
    encode = msgspec.json.Encoder().encode
    return [encode(document)[:-1].decode() for document in documents]


def add_numbered(writer: tantivy.IndexWriter, documents: Iterable[str], first_number: int) -> None:
    for number, document in enumerate(documents, first_number):
        writer.add_json(f'{document},"number":{number}}}')


def all_of(clauses: Iterable[Clause]) -> Clause:
    return Clause.boolean_query([(Occur.Must, clause) for clause in clauses])


def any_of(clauses: Iterable[Clause]) -> Clause:
    return Clause.boolean_query([(Occur.Should, clause) for clause in clauses])


class BaseWordIndex:
    _DATE_FIELD: str

    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")  # the files never change, so nothing need watch them
        self._schema = index.schema
        self._searcher = index.searcher()

    def _top(
        self, clause: Clause, limit: int, sort: Sort = "relevance", *, count: bool = False
    ) -> tuple[list[int], int]:
        order = tantivy.Order.Asc if sort == "oldest" else tantivy.Order.Desc
        field = None if sort == "relevance" else self._DATE_FIELD
        result = self._searcher.search(clause, limit, count, field, 0, order)
        numbers = self._searcher.fast_field_values("number", [address for _, address in result.hits])
        total: int = result.count or 0  # type: ignore[attr-defined]
        return [int(number or 0) for number in numbers], total

    def _term(self, field: str, term: str) -> Clause:
        return Clause.term_query(self._schema, field, term, "freq")

    def _frequency(self, field: str, term: str) -> int:
        return self._searcher.doc_freq(field, term)

    def _author(self, typed: str) -> Clause:
        """The name as typed, in either order. If nobody has it, other forms of the given name."""
        exact = person_term(folded(typed))
        if self._frequency("people", exact) and typed[-1].isdigit():
            return self._term("people", exact)
        parts = [part[:LONGEST_WORD] for part in parse_name(typed).parts[:_MOST_NAME_PARTS]]
        if len(parts) < 2:
            return all_of(self._spelt("names", _with_umlauts(part)) for part in parts)
        given, family, joined = map(_with_umlauts, (parts[0], parts[-1], "".join(parts[:-1])[:LONGEST_WORD]))
        if len(parts[0]) == 1:
            return self._spelt("people", f"{family},(.*,)?{given}.*")
        forms = [f"{family},(.*,)?{given}(,.*)?", f"{family},{joined}(,.*)?"]
        forms.append(f"{given},{family}(,.*)?" if len(parts[-1]) > 1 else f"{given},{family}.*")
        strict = any_of(self._spelt("people", form) for form in forms)
        if self._top(strict, 1)[0]:
            return strict
        shortened = self._spelt("people", f"{family},({parts[0][0]}(,.*)?|{_with_umlauts(parts[0][:3])}.*)")
        return any_of(
            [shortened, all_of(self._term("names", word) for word in words(typed)[:_MOST_NAME_PARTS])]
        )

    def _spelt(self, field: str, pattern: str) -> Clause:
        return Clause.regex_query(self._schema, field, pattern)


def _with_umlauts(part: str) -> str:
    """A pattern for "muller" that also fits "mueller"."""
    return re.sub("[aou]", r"\g<0>e?", part)
