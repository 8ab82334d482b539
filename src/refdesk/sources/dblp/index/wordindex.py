"""Asks the word index for records' numbers. Queries are built from terms, so no text is read as syntax."""

import re
from collections.abc import Sequence
from datetime import MAXYEAR
from functools import cached_property

import tantivy
from tantivy import Occur
from tantivy import Query as Clause

from ....index.folding import folded, person_term
from ....index.word_index import LONGEST_WORD, BaseWordIndex, all_of, any_of
from ....matching.titles import content_words
from ....matching.venues import filter_aliases, mentions
from ....papers.intent import phrases_in
from ....papers.people import split_people
from ....papers.query import Query
from ....papers.words import words
from .layout import LONGEST_EXACT_WORD, PREPRINT_VENUE

_MOST_WORDS = 40
_MOST_SURNAMES = 3  # enough to pick out a team
_USUAL_OUTPUT = 200  # few teams have more papers, and those cost a second query
_TITLES_PER_SLIP = 500_000  # among millions of titles, a few have the same typo
_OUTSIDE_THE_TITLE = 0.1
"""The score of a word that is an author's name or the year. In a title, the commonest word scores more."""


def _searched_words(text: str) -> list[str]:
    return list(dict.fromkeys(content_words(text)))[:_MOST_WORDS]


class WordIndex(BaseWordIndex):
    _DATE_FIELD = "year"

    def matching(self, query: Query) -> tuple[list[int], int]:
        """The best of the records that have all the words and pass the filters, and their count."""
        clauses = [self._anywhere(word) for word in _searched_words(query.text)]
        phrases = map(words, phrases_in(query.text))
        clauses += [Clause.phrase_query(self._schema, "title", list(p)) for p in phrases if len(p) > 1]
        sort = "newest" if query.sort == "relevance" and not clauses else query.sort
        return self._top(all_of([*clauses, *self._filters(query)]), query.limit, sort, count=True)

    def with_any(self, query: Query) -> tuple[list[int], int]:
        """The best of the records whose title has any of the words, within the filters, and their count."""
        in_title = any_of(self._term("title", word) for word in _searched_words(query.text))
        return self._top(all_of([in_title, *self._filters(query)]), query.limit, count=True)

    def resembling(self, query: Query, *, all_words: bool) -> list[int]:
        """Records with the most telling of the words that pass the filters. Up to `limit` of each kind.

        With `all_words`, only the kind that has them all, some misspelt, which is the quickest.
        """
        found, filters = _searched_words(query.text), self._filters(query)
        in_title = any_of(self._term("title", word) for word in found)
        kinds, surnames = [all_of(map(self._perhaps_misspelt, found))], []
        if not all_words:
            kinds.append(in_title)
            # A citation's authors pick it out where its title is short or common.
            surnames = self._likely_names(found)
        if surnames:
            by_them = any_of(self._term("names", name) for name in surnames)
            kinds.append(Clause.boolean_query([(Occur.Must, by_them), (Occur.Should, in_title)]))
        clauses = (all_of([kind, *filters]) if filters else kind for kind in kinds)
        return list(dict.fromkeys(n for clause in clauses for n in self._top(clause, query.limit)[0]))

    def by_team(self, authors: Sequence[str], *, since: int = 0, preprints: bool = False) -> list[int]:
        """The first or second author's records that may have a teammate. For a pair, all the first's."""
        teams = []
        for lead in authors[:2]:
            person, own = self._term("people", person_term(folded(lead))), set(words(lead))
            others = ({word for word in words(name) if word.isalpha()} for name in authors if name != lead)
            teammates = {word for name in others for word in name - own or name}
            teams.append(all_of([person, any_of(self._term("names", name) for name in teammates)]))
        clauses = [
            any_of(teams) if len(authors) > 2 else self._term("people", person_term(folded(authors[0])))
        ]
        if since:
            clauses.append(self._years(since, MAXYEAR))
        if preprints:
            clauses.append(self._term("venue", PREPRINT_VENUE))
        numbers, total = self._top(all_of(clauses), _USUAL_OUTPUT, count=True)
        return numbers if len(numbers) == total else self._top(all_of(clauses), total)[0]

    def _years(self, first: int, last: int) -> Clause:
        return Clause.range_query(self._schema, "year", tantivy.FieldType.Unsigned, first, last)

    def _anywhere(self, word: str) -> Clause:
        """In the title, or as a name or the year."""
        elsewhere = [self._term("names", word)] if self._frequency("names", word) else []
        if re.fullmatch(r"(?a)(19|20)\d\d", word):
            elsewhere = [Clause.term_query(self._schema, "year", int(word), "basic")]
        scored = [Clause.const_score_query(clause, _OUTSIDE_THE_TITLE) for clause in elsewhere]
        return any_of([self._term("title", word), *scored]) if scored else self._term("title", word)

    def _perhaps_misspelt(self, word: str) -> Clause:
        rare = self._searcher.num_docs / _TITLES_PER_SLIP
        if LONGEST_EXACT_WORD < len(word) <= LONGEST_WORD and self._frequency("title", word) <= rare:
            return any_of([self._anywhere(word), Clause.fuzzy_term_query(self._schema, "title", word)])
        return self._term("title", word)

    def _likely_names(self, found: Sequence[str]) -> list[str]:
        """The rarest of the words that name people more often than they stand in a title."""
        counts = {word: self._frequency("names", word) for word in found if len(word) > 1}
        likely = [word for word, count in counts.items() if count > self._frequency("title", word)]
        return sorted(likely, key=counts.__getitem__)[:_MOST_SURNAMES]

    def _filters(self, query: Query) -> list[Clause]:
        clauses = []
        people = split_people(query.author)
        if people:
            clauses.append(self._author(people[0]))
        if query.venue:
            venues = self._venues_called(filter_aliases(query.venue))
            clauses.append(Clause.term_set_query(self._schema, "venue", venues))
        if query.first_year or query.last_year or query.sort == "oldest":  # a record without a year has 0
            clauses.append(self._years(query.first_year or 1, query.last_year or MAXYEAR))
        return [Clause.const_score_query(clause, 0.0) for clause in clauses]

    @cached_property
    def _venues(self) -> dict[str, str]:
        """Each formal venue, with its folded name."""
        terms = self._searcher.terms_with_prefix("venue", "")
        return {venue: folded(venue) for venue, _ in terms if venue != PREPRINT_VENUE}

    def _venues_called(self, names: Sequence[str]) -> list[str]:
        found = []
        for name in names:
            # `mentions` is too slow for every venue, and few have the first letters that it needs.
            parts = [word for word in content_words(name) if word.isalpha()]
            is_one_word = len(words(name)) == len(parts) == 1
            rough = re.compile(parts[0] if is_one_word else ".*".join(part[0] for part in parts[:3]))
            found += [v for v, plain in self._venues.items() if rough.search(plain) and mentions(v, name)]
        return found
