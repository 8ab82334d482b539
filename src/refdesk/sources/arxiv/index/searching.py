"""Answers searches and titles from an open index, with the hits that the API would give."""

from collections.abc import Iterable, Sequence
from itertools import chain

from tantivy import Occur
from tantivy import Query as Clause

from ....index.word_index import all_of, any_of
from ....matching.nicknames import COINING_WORDS, spellings_of_name
from ....matching.ranking import POOL
from ....notes import Note
from ....papers.intent import MOST_KEYWORDS, FreeQuery, Intent, intent_of, phrases_in, without_phrases
from ....papers.query import Query, Sort
from ....papers.record import Record
from ....papers.refs import TitleRef
from ....papers.words import words
from ...protocol import Answer
from ...terms import MOST_WORDS, hits_to_read, share_out
from .layout import END, START, name_term, stemmed
from .reader import Reader

_PER_TITLE = 24
_PER_KIND = 10
"""Of each kind of paper that a pool must have, whatever its score."""
_MOST_SPECIAL = POOL // 2
_MOST_VERIFIED = 2000
"""So many papers take about half a second to read."""
_NOT_ALL_READ = Note(
    "A quoted phrase has such common words that not every paper could be tried. Add a word.", "cut"
)


def look_up_title(reader: Reader, ref: TitleRef) -> Answer:
    """Titles that are the text, hold it, or for a loose one are like it."""
    stems = _stems(ref.text)
    clauses = [
        _titled(reader, ref.text),
        reader.phrase("title", [name_term(ref.text)]),
        reader.phrase("title", stems),
    ]
    if ref.loose:
        clauses.append(reader.any_stem("title", dict.fromkeys(stems)))
    numbers = chain.from_iterable(reader.first(clause, _PER_TITLE) for clause in clauses)
    return share_out([ref], _records(reader, numbers), complete=True)[ref]


def search(reader: Reader, query: Query) -> Answer:
    if not isinstance(query, FreeQuery):
        return _strict(reader, query, [query.text])
    intent = intent_of(query)
    return _wide(reader, query, intent) if intent.is_wide else _strict(reader, query, intent.alternatives)


def _stems(text: str) -> list[str]:
    return stemmed(text).split()[:MOST_WORDS]


def _records(reader: Reader, numbers: Iterable[int]) -> list[Record]:
    return list({record.arxiv_id: record for record in map(reader.record, dict.fromkeys(numbers))}.values())


def _titled(reader: Reader, text: str) -> Clause:
    return reader.phrase("title", [START, *stemmed(text).split(), END])


def _all_words(reader: Reader, text: str) -> Clause:
    pieces = [*phrases_in(text), *without_phrases(text).split()]
    return all_of(reader.anywhere(piece) for piece in list(filter(_stems, pieces))[:MOST_WORDS])


def _strict(reader: Reader, query: Query, texts: Sequence[str]) -> Answer:
    """Every word of one of the texts. A paper of that very title is first."""
    clauses, sort = reader.filters(query), query.sort
    lifted = []
    if words(query.text):
        if sort == "relevance":
            lifted = reader.first(all_of([_titled(reader, query.text), *clauses]), _PER_KIND)
        clauses.append(any_of(_all_words(reader, text) for text in texts))
    elif sort == "relevance":
        sort = "newest"
    if any(map(phrases_in, texts)):
        return _with_phrases(reader, query.limit, all_of(clauses), sort, texts)
    numbers, total = reader.counted(all_of(clauses), query.limit, sort)
    return _answer(reader, [*lifted, *numbers], total, query.limit)


def _answer(reader: Reader, numbers: Iterable[int], total: int, limit: int) -> Answer:
    kept = list(dict.fromkeys(numbers))[:limit]
    records = _records(reader, kept)
    return Answer(tuple(records), max(total, len(kept)) - (len(kept) - len(records)))


def _with_phrases(reader: Reader, limit: int, clause: Clause, sort: Sort, texts: Sequence[str]) -> Answer:
    """The word index has no stop words, nor does it know where a title ends. So each hit is read."""
    numbers, total = reader.counted(clause, max(limit, _MOST_VERIFIED), sort)
    found: dict[str, Record] = {}
    for record in map(reader.record, numbers):
        if record.arxiv_id not in found and any(_fits(text, record) for text in texts):
            found[record.arxiv_id] = record
        else:
            total -= 1
        if len(found) == limit:
            return Answer(tuple(found.values()), total)
    return Answer(tuple(found.values()), len(found), (_NOT_ALL_READ,) if total > len(found) else ())


def _fits(text: str, record: Record) -> bool:
    parts = (record.title, record.abstract, record.comment, record.journal_ref, *record.authors)
    whole = "|".join(map(_with_stop_words, parts))
    pieces = [*phrases_in(text), *filter(_stems, words(without_phrases(text)))]
    return all(_with_stop_words(piece) in whole for piece in pieces if words(piece))


def _with_stop_words(text: str) -> str:
    return f" {' '.join(stemmed(word) or word for word in words(text))} "


def _wide(reader: Reader, query: Query, intent: Intent) -> Answer:
    """Any of the words, by BM25. The first pool also has those that the ranker may want for other reasons."""
    filters, limit = reader.filters(query), hits_to_read(query)
    topic = intent.topic if intent.year or _stems(intent.topic) else query.text
    stems = [stem for stem in dict.fromkeys(_stems(topic)) if stem != str(intent.year)]
    any_word = reader.any_stem("text", stems)
    if filters:
        best, total = reader.counted(all_of([any_word, *filters]), limit)
    else:
        best = reader.first(any_word, limit)
        # Counting them all would take longer than finding the best.
        total = max(limit + 1, *map(reader.holders, stems)) if len(best) == limit else len(best)
    kinds: list[tuple[Clause, Sort]] = [(_titled(reader, query.text), "relevance")]
    kinds += [(clause, "oldest") for clause in _as_nickname(reader, intent.nickname)]
    if 0 < len(stems) <= MOST_KEYWORDS:  # one of them may be an author's name
        kinds.append((_all_words(reader, topic), "relevance"))
    special = [n for clause, sort in kinds for n in reader.first(all_of([clause, *filters]), _PER_KIND, sort)]
    cited = _as_cited(reader, intent, any_word, filters, limit)
    special = list(dict.fromkeys([*special, *cited]))[:_MOST_SPECIAL]
    total = max(total, len({*best, *special, *cited}) + (len(cited) >= limit))
    return _answer(reader, [*_first_pool(best, special), *best, *cited], total, limit)


def _first_pool(best: list[int], special: list[int]) -> list[int]:
    """The best make room for the special ones, which come last unless they are among the best."""
    others = [number for number in best if number not in special]
    kept = {*special, *others[: POOL - len(special)]}
    return [*(number for number in best[:POOL] if number in kept), *special]


def _as_nickname(reader: Reader, nickname: str) -> list[Clause]:
    """Of each, the oldest papers are wanted: thousands of later ones may use the name more often."""
    names = list(filter(None, map(_stems, spellings_of_name(nickname))))
    if not names:
        return []
    return [
        reader.phrase("title", [name_term(nickname)]),
        any_of(reader.phrase("title", [START, *name]) for name in names),
        any_of(reader.phrase("text", [*_stems(word), *name]) for name in names for word in COINING_WORDS),
        any_of(reader.phrase("text", name) for name in names),
    ]


def _as_cited(
    reader: Reader, intent: Intent, any_word: Clause, filters: Sequence[Clause], limit: int
) -> list[int]:
    """The papers of those authors and that year, the first author's first."""
    if not intent.year or not intent.authors:
        return []
    years = reader.filters(Query(first_year=intent.year - 1, last_year=intent.year))
    people = [clause for name in intent.authors for clause in reader.filters(Query(author=name))]
    theirs = all_of([*people, *years, *filters])
    ranked = Clause.boolean_query([(Occur.Must, theirs), (Occur.Should, any_word)])
    return [
        *reader.first(all_of([ranked, reader.led_by(intent.authors[0])]), limit),
        *reader.first(ranked, limit),
    ]
