"""An open index: records by number and by id, and the clauses from which searches are made."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import MAXYEAR, date
from pathlib import Path

from tantivy import FieldType
from tantivy import Query as Clause

from ....index.tables import BlockReader
from ....index.word_index import BaseWordIndex, all_of, any_of
from ....papers.people import split_people
from ....papers.query import Query, Sort
from ....papers.record import Record
from ....papers.words import words
from .layout import PER_BLOCK, PER_FILE, START, WORDS_FOLDER, make_record, records_file, stemmed, unpack

_MOST_COPIES = 5  # the snapshot has a few papers twice
_YEAR, _DAY = 10**10, 10**6
"""In a moment such as 20170612175734."""
_AS_A_NAME = 1.0
"""The score of a word that is an author's name: about that of a common word in an abstract."""


class Reader(BaseWordIndex):
    _DATE_FIELD = "submitted"

    def __init__(self, folder: Path, snapshot: date) -> None:
        super().__init__(folder / WORDS_FOLDER)
        self._folder = folder
        self._as_of = snapshot.isoformat()

    def close(self) -> None:
        """No file of records stays open, since years of updates make hundreds."""
        del self._searcher

    def record(self, number: int) -> Record:
        file_number, in_file = divmod(number, PER_FILE)
        block, place = divmod(in_file, PER_BLOCK)
        with closing(BlockReader(self._folder / records_file(file_number))) as blocks:
            return make_record(unpack(blocks[block], place), self._as_of)

    def with_id(self, arxiv_id: str) -> Record | None:
        records = map(self.record, self.first(self._term("id", arxiv_id), _MOST_COPIES))
        return max(records, key=lambda record: record.version or 0, default=None)

    def first(self, clause: Clause, limit: int, sort: Sort = "relevance") -> list[int]:
        return self._top(clause, limit, sort)[0]

    def counted(self, clause: Clause, limit: int, sort: Sort = "relevance") -> tuple[list[int], int]:
        return self._top(clause, limit, sort, count=True)

    def holders(self, stem: str) -> int:
        return self._frequency("text", stem)

    def phrase(self, field: str, terms: Sequence[str]) -> Clause:
        if len(terms) > 1:
            return Clause.phrase_query(self._schema, field, list(terms))
        return self._term(field, terms[0]) if terms else Clause.empty_query()

    def any_stem(self, field: str, stems: Iterable[str]) -> Clause:
        """On its own, this is the one clause for which tantivy can skip the papers that score too little."""
        return any_of(self._term(field, stem) for stem in stems)

    def anywhere(self, piece: str) -> Clause:
        """A word, or several that hyphens join, in the text or in the authors' names."""
        in_text = self.phrase("text", stemmed(piece).split())
        if not all(self._frequency("names", word) for word in words(piece)):
            return in_text
        as_name = all_of(self._term("names", word) for word in words(piece))
        return any_of([in_text, Clause.const_score_query(as_name, _AS_A_NAME)])

    def led_by(self, family_name: str) -> Clause:
        return self._term("names", START + "".join(words(family_name)[-1:]))

    def filters(self, query: Query) -> list[Clause]:
        clauses = [self._author(person) for person in split_people(query.author)[:1]]
        if query.category:
            clauses.append(self._term("categories", query.category))
        if query.first_year or query.last_year or query.since:
            since = int(query.since.isoformat().replace("-", "")) * _DAY if query.since else 0
            first = max((query.first_year or 0) * _YEAR, since)
            end = ((query.last_year or MAXYEAR) + 1) * _YEAR
            clauses.append(
                Clause.range_query(self._schema, "submitted", FieldType.Unsigned, first, max(end, first))
            )
        return [Clause.const_score_query(clause, 0.0) for clause in clauses]
