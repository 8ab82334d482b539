"""One order for the hits of several sources, whether they were asked live or in a local index."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log

from msgspec import Struct

from ..papers.intent import MOST_KEYWORDS, intent_of
from ..papers.paper import Paper
from ..papers.query import Query
from ..papers.record import Record
from .nicknames import Claim, claim_to
from .origins import Origins
from .people import same_person
from .stems import stems
from .titles import content_words, title_key

RANK_OFFSET = 5  # fifth place in two lists outranks first place in one
POOL = 100
"""So many of an archive's hits are rescored together."""
_TITLE_WEIGHT = 2.0  # a word in the title counts as so many in the abstract
_AUTHOR_WEIGHT = 3.0  # so that papers by someone come before those that mention them
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5  # BM25's k1 and b
_USUAL_TITLE, _USUAL_ABSTRACT = 10, 170  # words
_PAIR_WEIGHT = 0.3  # for two words that are neighbours in both the query and the paper
_ARCHIVE_WEIGHT, _ARCHIVE_OFFSET = 0.25, 10
"""For the place in the archive's own order. Only it knows how rare each word is in all its papers."""


class Hit(Struct):
    paper: Paper
    places: list[int]
    """Its place, from 0, in the list of each source that found it."""


class Ranker:
    """`pool` is the start of an archive's list in its own order, if one was read.

    `earliest` are more papers in which a nickname may have begun.
    """

    def __init__(self, query: Query, pool: Sequence[Record] = (), earliest: Sequence[Record] = ()) -> None:
        self._query = query
        self._intent = intent_of(query)
        sought = stems(" ".join(content_words(self._intent.topic)))
        self._pairs = set(pairwise(sought))
        self._places = {record.arxiv_id: place for place, record in enumerate(pool)}
        holders = Counter(stem for r in pool for stem in {*stems(r.title), *stems(r.abstract)})
        self._weights = {stem: log(1 + (len(pool) + 1) / (holders[stem] + 1)) for stem in sought}
        nickname = self._intent.nickname
        self.origins = Origins(nickname, [*pool, *earliest]) if nickname else None

    def rescored(self, records: Sequence[Record]) -> list[Record]:
        return sorted(records, key=lambda record: self._merit([record]), reverse=True)

    def rank(self, hits: Sequence[Hit]) -> list[Paper]:
        """By merit, then by reciprocal rank: high in one source's list, or better, in several."""

        def order(hit: Hit) -> tuple[tuple[float, ...], float]:
            return self._merit(hit.paper.records), sum(1 / (RANK_OFFSET + place) for place in hit.places)

        return in_date_order([hit.paper for hit in sorted(hits, key=order, reverse=True)], self._query)

    def is_partial(self, paper: Paper) -> bool:
        """Whether it is a hit only because the search was widened."""
        return self._intent.is_wide and not self._has_all_words(paper.records)

    def _merit(self, records: Sequence[Record]) -> tuple[float, ...]:
        """An exact title, the authors and year, the nickname, all of a few words, and then the score."""
        is_exact = any(title_key(record.title) == title_key(self._query.text) for record in records)
        if not self._intent.is_wide:
            return (is_exact,)
        fit = max(map(self._fit_as_cited, records))
        standing, claim = 0.0, Claim.NONE
        if self.origins:
            standing = self.origins.standing(max(records, key=lambda record: len(record.abstract)))
            claim = max(claim_to(self._intent.nickname, record) for record in records)
        has_keywords = len(self._weights) <= MOST_KEYWORDS and self._has_all_words(records)
        return is_exact, fit, standing, claim, has_keywords, max(map(self._score, records))

    def _fit_as_cited(self, record: Record) -> int:
        """0 for another paper, 1 for a co-author's, and from 2 for the first author's."""
        cited, year = self._intent.authors, self._intent.year
        if not year or not record.year or abs(record.year - year) > 1:
            return 0
        if not all(any(same_person(one, name, "part") for name in record.authors) for one in cited):
            return 0
        if not same_person(cited[0], record.authors[0], "part"):
            return 1
        has_subject = self._intent.is_citation and self._weights
        if has_subject or record.year != year:
            return 2
        return 4 if record.formal else 3  # with nothing else to go by, what was published that very year

    def _has_all_words(self, records: Sequence[Record]) -> bool:
        texts = (text for r in records for text in (r.title, r.abstract, r.comment, *r.authors, str(r.year)))
        is_cited = any(map(self._fit_as_cited, records))
        if self._intent.is_citation and not is_cited:
            return False
        return self._weights.keys() <= {stem for text in texts for stem in stems(text)}

    def _score(self, record: Record) -> float:
        """BM25 over title and abstract as a share of its maximum, with neighbours and the archive's order."""
        title, abstract = stems(record.title), stems(record.abstract)
        surnames = stems(" ".join(name.rpartition(" ")[2] for name in record.authors))
        may_name_author = 1 < len(self._weights) <= MOST_KEYWORDS
        score = 0.0
        for stem, weight in self._weights.items():
            count = _TITLE_WEIGHT * _count(stem, title, _USUAL_TITLE)
            count += _count(stem, abstract, _USUAL_ABSTRACT)
            if may_name_author and stem in surnames:
                count += _AUTHOR_WEIGHT
            score += weight * count / (count + _SATURATION)
        pairs = {pair for text in (title, abstract) for pair in pairwise(text)}
        for pair in sorted(pairs & self._pairs):
            score += _PAIR_WEIGHT * min(self._weights[stem] for stem in pair)
        score /= sum(self._weights.values()) or 1
        if record.arxiv_id in self._places:
            score += _ARCHIVE_WEIGHT * _ARCHIVE_OFFSET / (_ARCHIVE_OFFSET + self._places[record.arxiv_id])
        return score


def _count(stem: str, text: Sequence[str], usual_length: int) -> float:
    return text.count(stem) / (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(text) / usual_length)


def in_date_order(papers: list[Paper], query: Query) -> list[Paper]:
    """If the query asks for that."""
    return papers if query.sort == "relevance" else sorted(papers, key=_date, reverse=query.sort == "newest")


def _date(paper: Paper) -> tuple[int, str]:
    return paper.year or 0, paper.preprint.submitted if paper.preprint else ""
