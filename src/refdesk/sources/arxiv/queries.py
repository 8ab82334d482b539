"""Searches and titles in the query language of arXiv's API."""

import re
from collections.abc import Sequence
from urllib.parse import quote_plus

from ...matching.nicknames import COINING_WORDS, spellings_of_name
from ...papers.categories import is_one_category
from ...papers.intent import MOST_KEYWORDS, FreeQuery, Intent, has_quotes, intent_of
from ...papers.query import Query
from ...papers.refs import TitleRef
from ...papers.words import words
from ..terms import MOST_WORDS, arxiv_names, search_terms, title_phrases

MOST_QUERY_BYTES = 3600
"""The whole request line may not pass 4,094."""
_FIELD_QUERY = r"(^|\b(AND|OR|ANDNOT) )\(*(?i:all|ti|au|abs|co|jr|cat|rn|id):"


def is_field_query(text: str) -> bool:
    return bool(re.search(_FIELD_QUERY, text))


def fits(expression: str) -> bool:
    return len(quote_plus(expression)) <= MOST_QUERY_BYTES


def title_clause(ask: TitleRef) -> str:
    clauses = [f'ti:"{phrase}"' for phrase in title_phrases(ask)]
    while len(clauses) > 1 and not fits(" OR ".join(clauses)):
        clauses.pop()
    return " OR ".join(clauses)


def _any_of(field: str, spellings: Sequence[str]) -> str:
    clauses = [f"{field}:{one}" if one.isalnum() else f'{field}:"{one}"' for one in spellings]
    return clauses[0] if len(clauses) == 1 else f"({' OR '.join(clauses)})"


def search_expression(query: Query) -> str:
    """arXiv joins bare words with OR and defines no precedence, so every term is scoped and bracketed."""
    if isinstance(query, FreeQuery):
        return _free_expression(query)
    terms, filters = search_terms(query.text), _filters(query)
    every = [_any_of("all", spellings) for spellings in terms]
    if len(terms) > 1 and not has_quotes(query.text) and len(words(query.text)) <= MOST_WORDS:
        # Lifts a paper of that very title into the page.
        lifted = " AND ".join(
            [f"(({' AND '.join(every)}) OR {title_clause(TitleRef(query.text))})", *filters]
        )
        if fits(lifted):
            return lifted
    return " AND ".join([*every, *filters])


def _free_expression(query: FreeQuery) -> str:
    if query.also:
        return " OR ".join(f"({_free_expression(phrasing)})" for phrasing in query.phrasings)
    intent, filters = intent_of(query), _filters(query)
    if intent.is_wide:
        clauses = _wide_clauses(query.text, intent)
    else:
        clauses = [search_expression(Query(text=text)) for text in intent.alternatives]
    while True:
        either = " OR ".join(f"({clause})" for clause in clauses)
        expression = " AND ".join([f"({either})", *filters])
        if fits(expression) or not intent.is_wide or len(clauses) == 1:
            return expression
        clauses.pop()


def _wide_clauses(text: str, intent: Intent) -> list[str]:
    """A paper needs one of these, and each adds to its score. Those that can best be spared are last."""
    terms = search_terms(intent.topic)
    clauses = []
    if intent.year:
        people = [clause for name in intent.authors for clause in _filters(Query(author=name))]
        years = _filters(Query(first_year=intent.year - 1, last_year=intent.year))
        clauses += [" AND ".join([*people, *years])] if people else []
    if 1 < len(words(text)) <= MOST_WORDS:
        clauses.append(title_clause(TitleRef(text)))
    # A hyphenated word would be a phrase, and outweigh the rest. So would the title, with abs: only once.
    for spellings in search_terms(re.sub("[-/]", " ", intent.topic)):
        if spellings != [str(intent.year)]:  # it would crowd out the cited author
            clauses.append(" OR ".join(_any_of(field, spellings) for field in ("ti", "abs", "abs")))
    if 0 < len(terms) <= MOST_KEYWORDS:  # one of them may be an author's name
        clauses.append(" AND ".join(_any_of("all", spellings) for spellings in terms))
    if intent.nickname:
        names = spellings_of_name(intent.nickname)
        clauses += [f'ti:"{name}" OR abs:"{name}"' for name in names]
        clauses += [_any_of("abs", [f"{word} {name}" for word in COINING_WORDS]) for name in names]
    return clauses or [search_expression(Query(text=text))]


def _filters(query: Query) -> list[str]:
    names, category = arxiv_names(query), query.category
    clauses = [_any_of("au", names)] if names else []
    if category:
        clauses.append(
            f"cat:{category}" if is_one_category(category) else f"(cat:{category}.* OR cat:{category})"
        )
    if query.first_year or query.last_year:
        clauses.append(
            f"submittedDate:[{query.first_year or 1991}01010000 TO {query.last_year or 2099}12312359]"
        )
    if query.since:
        clauses.append(f"submittedDate:[{query.since:%Y%m%d}0000 TO 209912312359]")
    return clauses
