"""Answers searches and look-ups from an open index."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from ....matching.filters import passing
from ....matching.merging import merge
from ....matching.people import shared_authors
from ....matching.titles import content_words, is_name_in, may_be_name
from ....papers.intent import FreeQuery, intent_of, plain_queries
from ....papers.query import Query
from ....papers.record import Record
from ....papers.refs import ArxivRef, DblpRef, DoiRef, Ref, TitleRef
from ....papers.words import words
from ...protocol import Answer, united
from ..records import SHORTEST_OWN_TITLE, YEARS_BEFORE_PREPRINT, plain_title, worth_keeping
from .layout import LONGEST_EXACT_WORD, StoredRecord
from .reader import Reader, within_one_typo

_NOT_ALL_WORDS = "No record in dblp has all of these words. Its nearest titles are shown instead."
_COMPARED = 20
_CANDIDATES = 12
_MOST_WITH_NAME = 3000
"""Of the titles that hold a name, so many are read to see whether they start with it."""
_ENOUGH = 0.6
"""How much of the text a record must account for, unless it holds a long title, or a title and an author."""
_MOST_OF_A_TITLE = 0.75
_DISTINCTIVE_LETTERS = 20
_LONGEST_PARTICLE = 2  # "de" or an initial names nobody
_QUOTED_WEIGHT, _AUTHORS_WEIGHT, _YEAR_WEIGHT = 0.5, 0.1, 0.05
"""Beside 1 for how much of the text is explained. The last two only part records with the same title."""


def search(reader: Reader, query: Query) -> Answer:
    """A wide search that finds nothing otherwise takes the titles with the most telling of its words."""
    if not isinstance(query, FreeQuery):
        return _search(reader, query)
    answer = united([_search(reader, plain) for plain in plain_queries(query)], query)
    intent = intent_of(query)
    if answer.records or not intent.is_wide or not intent.topic:
        return answer
    numbers, total = reader.words.with_any(replace(query, text=intent.topic))
    return Answer(tuple(map(reader.numbered, numbers)), total)


def _search(reader: Reader, query: Query) -> Answer:
    """An exact title, then all the words, and failing that the nearest titles."""
    numbers, total = reader.words.matching(query)
    records = list(map(reader.numbered, numbers))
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
    wider = replace(query, limit=max(query.limit, _COMPARED))
    records = map(reader.numbered, reader.words.resembling(wider, all_words=bool(mistyped)))
    scored = sorted(((_fit(typed, record), record) for record in records), key=lambda pair: -pair[0])
    return _distinct([*mistyped, *(record for score, record in scored if score)])


def _fit(typed: set[str], record: Record) -> float:
    """How well the record accounts for the text, and the text for the record. 0 if not worth showing."""
    title = set(content_words(record.title))
    people = set(words(" ".join(record.authors or record.editors)))
    place = {*words(f"{record.venue} {record.booktitle}"), str(record.year)}
    explained = _share(typed, title | people | place)
    quoted = _share(title, typed)
    is_distinctive = sum(map(len, title)) >= _DISTINCTIVE_LETTERS
    has_author = any(len(word) > _LONGEST_PARTICLE for word in people & typed)
    is_cited = quoted > _MOST_OF_A_TITLE and (is_distinctive or has_author)
    if not quoted or (explained < _ENOUGH and not is_cited):
        return 0.0
    for_year = _YEAR_WEIGHT if str(record.year) in typed else 0.0
    return explained + _QUOTED_WEIGHT * quoted + _AUTHORS_WEIGHT * _share(people, typed) + for_year


def _share(wanted: set[str], found: Collection[str]) -> float:
    """Of the letters of `wanted`, those in words that are found. A word one typo away counts less."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    letters = 0.0
    for word in wanted:
        if word in found:
            letters += len(word)
        elif len(word) > LONGEST_EXACT_WORD and extractOne(word, found, scorer=OSA.distance, score_cutoff=1):
            letters += len(word) - 1
    return letters / (sum(map(len, wanted)) or 1)


def look_up(reader: Reader, ref: Ref) -> tuple[Record, ...]:
    """The records that may be that work: the same ones as the live route gives."""
    if isinstance(ref, TitleRef):
        found = _near_titles(reader, ref.text) if ref.loose else list(reader.titled(ref.text))
    elif isinstance(ref, ArxivRef | DblpRef | DoiRef):
        found = _with_other_versions(reader, ref)
    else:
        return ()
    return worth_keeping(ref, sorted(_distinct(found), key=lambda record: record.dblp_key))


def _with_other_versions(reader: Reader, ref: ArxivRef | DblpRef | DoiRef) -> list[Record]:
    found: list[Record] = []
    for seed in reader.named(ref):
        record = reader.record(seed)
        found.append(record)
        if not isinstance(ref, ArxivRef) and len(seed.title) > SHORTEST_OWN_TITLE:
            found += reader.titled(record.title)
        if not seed.authors:
            continue
        if isinstance(ref, ArxivRef):
            numbers = reader.words.by_team(seed.authors, since=ref.year - YEARS_BEFORE_PREPRINT)
        else:
            numbers = reader.words.by_team(seed.authors, preprints=True)
        found += (reader.record(e) for e in map(reader.stored, numbers) if _is_by_team(e, seed.authors))
    return found


def _is_by_team(stored: StoredRecord, team: tuple[str, ...]) -> bool:
    """The word index knows names only in part, and without their accents."""
    if len(team) <= 2:
        return team[0] in stored.authors
    return any(lead in stored.authors for lead in team[:2]) and shared_authors(team, stored.authors) > 1


def _near_titles(reader: Reader, text: str) -> list[Record]:
    """Every title within one typo, and those that share the most telling words."""
    mistyped = [record for title in within_one_typo(reader, text) for record in reader.titled(title)]
    numbers = reader.words.resembling(Query(text=text, limit=_CANDIDATES), all_words=bool(mistyped))
    if may_be_name(text):
        holders, _ = reader.words.matching(Query(text=text, limit=_MOST_WITH_NAME))
        numbers += [n for n in holders if is_name_in(text, plain_title(reader.stored(n).title))]
    return [*mistyped, *map(reader.numbered, numbers)]
