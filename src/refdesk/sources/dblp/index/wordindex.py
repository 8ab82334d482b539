"""Asks the word index for records' numbers. Queries are built from terms, so no text is read as syntax."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import tantivy
from tantivy import Occur
from tantivy import Query as Clause

from ....matching.titles import content_words
from ....matching.venues import filter_aliases, mentions
from ....papers.people import parse_name, split_people
from ....papers.query import Query, Sort
from ....papers.words import words
from .layout import LONGEST_EXACT_WORD, PREPRINT_VENUE, folded, person_term

_MOST_WORDS = 40
_MOST_SURNAMES = 3  # enough to pick out a team
_MOST_NAME_PARTS = 6  # more are not one person's name
_LAST_YEAR = 9999
_USUAL_OUTPUT = 200  # few teams have more papers, and those cost a second query
_TITLES_PER_SLIP = 500_000  # among millions of titles, a few have the same typo
_LONGEST_WORD = 40
"""In a pattern, which tantivy refuses if it is too large."""
_OUTSIDE_THE_TITLE = 0.1
"""The score of a word that is an author's name or the year. In a title, the commonest word scores more."""


def _all(clauses: Iterable[Clause]) -> Clause:
    return Clause.boolean_query([(Occur.Must, clause) for clause in clauses])


def _any(clauses: Iterable[Clause]) -> Clause:
    return Clause.boolean_query([(Occur.Should, clause) for clause in clauses])


def _searched_words(text: str) -> list[str]:
    return list(dict.fromkeys(content_words(text)))[:_MOST_WORDS]


class WordIndex:
    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")  # the files never change, so nothing need watch them
        self._schema = index.schema
        self._searcher = index.searcher()

    def matching(self, query: Query) -> tuple[list[int], int]:
        """The best of the records that have all the words and pass the filters, and their count."""
        clauses = [self._anywhere(word) for word in _searched_words(query.text)]
        phrases = (words(phrase) for phrase in re.findall(r'["“]([^"“”]+)["”]', query.text))
        clauses += [Clause.phrase_query(self._schema, "title", list(p)) for p in phrases if len(p) > 1]
        sort = "newest" if query.sort == "relevance" and not clauses else query.sort
        return self._top(_all([*clauses, *self._filters(query)]), query.limit, sort, count=True)

    def with_any(self, query: Query) -> tuple[list[int], int]:
        """The best of the records whose title has any of the words, within the filters, and their count."""
        in_title = _any(self._term("title", word) for word in _searched_words(query.text))
        return self._top(_all([in_title, *self._filters(query)]), query.limit, count=True)

    def resembling(self, query: Query, *, all_words: bool) -> list[int]:
        """Records with the most telling of the words that pass the filters. Up to `limit` of each kind.

        With `all_words`, only the kind that has them all, some misspelt, which is the quickest.
        """
        found, filters = _searched_words(query.text), self._filters(query)
        in_title = _any(self._term("title", word) for word in found)
        kinds = [_all(map(self._perhaps_misspelt, found)), *([] if all_words else [in_title])]
        # A citation's authors pick it out where its title is short or common.
        surnames = [] if all_words else self._likely_names(found)
        if surnames:
            by_them = _any(self._term("names", name) for name in surnames)
            kinds.append(Clause.boolean_query([(Occur.Must, by_them), (Occur.Should, in_title)]))
        clauses = (_all([kind, *filters]) if filters else kind for kind in kinds)
        return list(dict.fromkeys(n for clause in clauses for n in self._top(clause, query.limit)[0]))

    def by_team(self, authors: Sequence[str], *, since: int = 0, preprints: bool = False) -> list[int]:
        """The first or second author's records that may have a teammate. For a pair, all the first's."""
        teams = []
        for lead in authors[:2]:
            person, own = self._term("people", person_term(folded(lead))), set(words(lead))
            others = ({word for word in words(name) if word.isalpha()} for name in authors if name != lead)
            teammates = {word for name in others for word in name - own or name}
            teams.append(_all([person, _any(self._term("names", name) for name in teammates)]))
        clauses = [_any(teams) if len(authors) > 2 else self._term("people", person_term(folded(authors[0])))]
        if since:
            clauses.append(self._years(since, _LAST_YEAR))
        if preprints:
            clauses.append(self._term("venue", PREPRINT_VENUE))
        numbers, total = self._top(_all(clauses), _USUAL_OUTPUT, count=True)
        return numbers if len(numbers) == total else self._top(_all(clauses), total)[0]

    def _top(
        self, clause: Clause, limit: int, sort: Sort = "relevance", *, count: bool = False
    ) -> tuple[list[int], int]:
        order = tantivy.Order.Asc if sort == "oldest" else tantivy.Order.Desc
        result = self._searcher.search(
            clause, limit, count, None if sort == "relevance" else "year", 0, order
        )
        numbers = self._searcher.fast_field_values("number", [address for _, address in result.hits])
        total: int = result.count or 0  # type: ignore[attr-defined]
        return [int(number or 0) for number in numbers], total

    def _term(self, field: str, term: str) -> Clause:
        return Clause.term_query(self._schema, field, term, "freq")

    def _frequency(self, field: str, term: str) -> int:
        return self._searcher.doc_freq(field, term)

    def _years(self, first: int, last: int) -> Clause:
        return Clause.range_query(self._schema, "year", tantivy.FieldType.Unsigned, first, last)

    def _anywhere(self, word: str) -> Clause:
        """In the title, or as a name or the year."""
        elsewhere = [self._term("names", word)] if self._frequency("names", word) else []
        if re.fullmatch(r"(?a)(19|20)\d\d", word):
            elsewhere = [Clause.term_query(self._schema, "year", int(word), "basic")]
        scored = [Clause.const_score_query(clause, _OUTSIDE_THE_TITLE) for clause in elsewhere]
        return _any([self._term("title", word), *scored]) if scored else self._term("title", word)

    def _perhaps_misspelt(self, word: str) -> Clause:
        rare = self._searcher.num_docs / _TITLES_PER_SLIP
        if LONGEST_EXACT_WORD < len(word) <= _LONGEST_WORD and self._frequency("title", word) <= rare:
            return _any([self._anywhere(word), Clause.fuzzy_term_query(self._schema, "title", word)])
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
            clauses.append(self._years(query.first_year or 1, query.last_year or _LAST_YEAR))
        return [Clause.const_score_query(clause, 0.0) for clause in clauses]

    def _author(self, typed: str) -> Clause:
        """The name as typed, in either order. If nobody has it, other forms of the given name."""
        exact = person_term(folded(typed))
        if self._frequency("people", exact) and typed[-1].isdigit():
            return self._term("people", exact)
        parts = [part[:_LONGEST_WORD] for part in parse_name(typed).parts[:_MOST_NAME_PARTS]]
        if len(parts) < 2:
            return _all(self._spelt("names", _with_umlauts(part)) for part in parts)
        given, family, joined = map(_with_umlauts, (parts[0], parts[-1], "".join(parts[:-1])[:_LONGEST_WORD]))
        if len(parts[0]) == 1:
            return self._spelt("people", f"{family},(.*,)?{given}.*")
        forms = [f"{family},(.*,)?{given}(,.*)?", f"{family},{joined}(,.*)?"]
        forms.append(f"{given},{family}(,.*)?" if len(parts[-1]) > 1 else f"{given},{family}.*")
        strict = _any(self._spelt("people", form) for form in forms)
        if self._top(strict, 1)[0]:
            return strict
        shortened = self._spelt("people", f"{family},({parts[0][0]}(,.*)?|{_with_umlauts(parts[0][:3])}.*)")
        return _any([shortened, _all(self._term("names", word) for word in words(typed)[:_MOST_NAME_PARTS])])

    def _spelt(self, field: str, pattern: str) -> Clause:
        return Clause.regex_query(self._schema, field, pattern)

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
            rough = re.compile(
                parts[0] if len(words(name)) == len(parts) == 1 else ".*".join(p[0] for p in parts[:3])
            )
            found += [v for v, plain in self._venues.items() if rough.search(plain) and mentions(v, name)]
        return found


def _with_umlauts(part: str) -> str:
    """A pattern for "muller" that also fits "mueller"."""
    return re.sub("[aou]", r"\g<0>e?", part)
