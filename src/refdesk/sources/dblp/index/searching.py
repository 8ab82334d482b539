"""A search of the index: an exact title, then all the words, and failing that the nearest titles."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from ....matching.filters import passing
from ....matching.merging import merge
from ....matching.titles import content_words
from ....papers.query import Query
from ....papers.record import Record
from ....papers.words import words
from ...protocol import Answer
from .reader import Reader
from .typos import within_one_typo

_NOT_ALL_WORDS = "No record in dblp has all of these words. Its nearest titles are shown instead."
_COMPARED = 20
_ENOUGH = 0.6
"""How much of the text a record must account for, unless it holds a long title, or a title and an author."""
_MOST_OF_A_TITLE = 0.75
_DISTINCTIVE_LETTERS = 20


def search(reader: Reader, query: Query) -> Answer:
    numbers, total = reader.words.matching(query)
    records = [reader.record(reader.entry(number)) for number in numbers]
    if not words(query.text):
        return Answer(tuple(records), total)
    if query.sort == "relevance" or not total:
        records = _distinct([*_titled(reader, query.text, query), *records])[: query.limit]
    if records:
        return Answer(tuple(records), max(total, len(records)))
    nearest = _nearest(reader, query)
    if query.sort != "relevance":
        nearest.sort(key=lambda record: record.year or 0, reverse=query.sort == "newest")
    return Answer(tuple(nearest[: query.limit]), len(nearest), (_NOT_ALL_WORDS,) if nearest else ())


def _distinct(records: Iterable[Record]) -> list[Record]:
    return list({record.dblp_key: record for record in records}.values())


def _titled(reader: Reader, title: str, query: Query) -> Iterator[Record]:
    records = reader.titled(title)
    if query.author or query.venue or query.first_year or query.last_year:
        records = (record for record in records if passing(merge([record], asked=False), query))
    return islice(records, query.limit)


def _nearest(reader: Reader, query: Query) -> list[Record]:
    mistyped = [r for title in within_one_typo(reader, query.text) for r in _titled(reader, title, query)]
    typed = set(content_words(query.text))
    scored = []
    for number in reader.words.resembling(
        replace(query, limit=max(query.limit, _COMPARED)), all_words=bool(mistyped)
    ):
        record = reader.record(reader.entry(number))
        if score := _fit(typed, record):
            scored.append((score, record))
    scored.sort(key=lambda pair: -pair[0])
    return _distinct([*mistyped, *(record for _, record in scored)])


def _fit(typed: set[str], record: Record) -> float:
    """How well the record accounts for the text, and the text for the record. 0 if not worth showing."""
    title = set(content_words(record.title))
    people = set(words(" ".join(record.authors or record.editors)))
    explained = _share(
        typed, title | people | {*words(f"{record.venue} {record.booktitle}"), str(record.year)}
    )
    quoted = _share(title, typed)
    is_distinctive = sum(map(len, title)) >= _DISTINCTIVE_LETTERS
    is_cited = quoted > _MOST_OF_A_TITLE and (is_distinctive or any(len(word) > 2 for word in people & typed))
    if not quoted or (explained < _ENOUGH and not is_cited):
        return 0.0
    return 2 * explained + quoted + 0.2 * _share(people, typed) + 0.1 * (str(record.year) in typed)


def _share(wanted: set[str], found: Collection[str]) -> float:
    """Of the letters of `wanted`, those in words that are found. A word one typo away counts less."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    letters = 0.0
    for word in wanted:
        if word in found:
            letters += len(word)
        elif len(word) > 3 and extractOne(word, found, scorer=OSA.distance, score_cutoff=1):
            letters += len(word) - 1
    return letters / (sum(map(len, wanted)) or 1)
