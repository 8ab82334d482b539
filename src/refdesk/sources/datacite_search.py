"""Searches and titles in DataCite's query language, and the sifting of what it finds."""

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import quote_plus

from msgspec.structs import replace

from ..matching.filters import has_author, has_category
from ..papers.intent import FreeQuery, intent_of, plain_queries
from ..papers.query import Query
from ..papers.record import Record
from ..papers.refs import TitleRef
from ..papers.words import words
from .batching import Ask
from .protocol import Answer
from .terms import MOST_WORDS, datacite_names, hits_to_read, search_terms, title_phrases

MOST_QUERY_BYTES = 7000
"""Web servers commonly refuse a request line of over 8 KB."""
LARGEST_PAGE = 1000
SIFTED = 500
"""How many hits are read for a search with a filter or a date order, which DataCite applies only roughly."""
MOST_YEARS = 10
"""The `published` parameter lists no more."""
FIRST_YEAR = 1991
RECENT_DAYS = 31
"""So few days' papers are likelier to be among the newest hits than among the best of their year."""
_ORDERS = {"relevance": "relevance", "newest": "-created", "oldest": "name"}
"""DataCite cannot sort by the day of posting. New DOIs are registered in that order, and ids count up."""


def fits(expression: str) -> bool:
    return len(quote_plus(expression)) <= MOST_QUERY_BYTES


def _any_of(spellings: Sequence[str]) -> str:
    return "(" + " OR ".join(f'"{spelling}"' for spelling in spellings) + ")"


def titles_query(batch: Sequence[Ask]) -> str:
    phrases = [phrase for ask in batch if isinstance(ask, TitleRef) for phrase in title_phrases(ask)]
    return "titles.title:" + _any_of(phrases)


def _word_clauses(query: Query) -> list[str]:
    if not isinstance(query, FreeQuery):
        return [_any_of(spellings) for spellings in search_terms(query.text)]
    if query.also:
        return [f"({' OR '.join(clause for each in query.phrasings for clause in _word_clauses(each))})"]
    intent = intent_of(query)
    if intent.is_wide:
        either = _word_clauses(Query(text=re.sub("[-/]", " ", intent.topic)))
        if len(either) > 1 and len(words(query.text)) <= MOST_WORDS:  # lifts a paper of that very title
            either.append(titles_query([TitleRef(query.text)]))
    else:
        either = [f"({' AND '.join(_word_clauses(Query(text=text)))})" for text in intent.alternatives]
    return [f"({' OR '.join(either)})"]


def search_params(query: Query) -> dict[str, str | int]:
    if isinstance(query, FreeQuery) and not query.also and intent_of(query).is_citation:
        query = replace(plain_queries(query)[0], limit=hits_to_read(query))
    clauses = _word_clauses(query)
    for spellings in datacite_names(query):
        clause = "creators.name:" + _any_of(spellings)
        if not clauses or fits(" AND ".join([*clauses, clause])):  # the whole name is checked afterwards
            clauses.append(clause)
    size = max(hits_to_read(query), SIFTED) if _needs_sifting(query) else hits_to_read(query)
    params: dict[str, str | int] = {
        "query": " AND ".join(clauses) or f'subjects.subject:"{query.category}"',
        "sort": _ORDERS[query.sort],
        "page[size]": min(size, LARGEST_PAGE),
    }
    first_year = query.first_year or FIRST_YEAR
    if query.since:
        first_year = max(first_year, query.since.year)
        if (date.today() - query.since).days <= RECENT_DAYS:
            params["sort"] = _ORDERS["newest"]
    years = range(first_year, (query.last_year or date.today().year) + 1)
    if 0 < len(years) <= MOST_YEARS:
        params["published"] = ",".join(map(str, years))
    return params


def _needs_sifting(query: Query) -> bool:
    is_dated = query.first_year or query.last_year or query.since or query.direction
    return bool(query.author or query.category or is_dated)


def sifted(query: Query, hits: list[Record], total: int) -> Answer:
    if not _needs_sifting(query):
        return Answer(tuple(hits), total)
    kept = [r for r in hits if query.allows_year(r.year) and has_category(r, query) and has_author(r, query)]
    kept = [record for record in kept if query.allows_date(record.submitted)]
    if query.direction:
        kept.sort(key=lambda record: (record.year or 0, record.submitted), reverse=query.sort == "newest")
    warnings = []
    if total > len(hits):
        warnings.append(f"Only {len(hits):,} of DataCite's {total:,} hits were filtered and sorted.")
    return Answer(tuple(kept[: hits_to_read(query)]), len(kept), tuple(warnings))
