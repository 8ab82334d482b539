"""Which paper introduced a name, judged by how the papers that a search found use it.

The origin claims the name, no paper used it in that sense before, and many did afterwards.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import MAXYEAR
from itertools import repeat
from math import fsum, log, sqrt

from msgspec import Struct

from ..papers.record import Record
from .nicknames import Claim, claim_to, has_initials, has_same_capitals, long_form, names_its_project
from .stems import stems
from .venues import names_a_listed_venue

# Log-odds, from a logistic fit to the nicknames that `benchmarks/search.py --tuning` asks, rounded.
_FOR_CLAIM = {Claim.TITLED: 4.5, Claim.COINED: 2.5, Claim.NONE: 1.5, Claim.USED_IN_TITLE: 1, Claim.USED: 0}
_FOR_PROJECT, _FOR_SIGN, _FOR_OTHER_CAPITALS = 3.0, 0.7, -2.5
_FOR_FOLLOWERS, _FOR_FORERUNNERS = 1.4, -2.4  # times the logarithm of their number
_CREDIBLE = 2.5
"""Below this, a paper is no likelier the origin than any other hit."""
_SAME_SUBJECT = 0.1  # the cosine of two papers' words from which they surely mean the same by a name
_UNSEEN_PAPERS = 20  # so that in a small pool, a word that all have still counts
_FEWEST_AGREEING = 2


class _Use(Struct, frozen=True):
    record: Record
    claim: Claim
    has_capitals: bool
    defined_as: str
    """The stems of the long form that the paper gives, if it gives one."""
    sense: str
    """That, or else another paper's long form that it contains."""
    words: frozenset[str]


class Origins:
    def __init__(self, nickname: str, pool: Sequence[Record]) -> None:
        self._nickname = nickname
        self._long_forms = list(filter(None, (long_form(nickname, record) for record in pool)))
        self._senses = Counter(map(_stemmed, self._long_forms))
        self._uses = {record: self._use(record) for record in pool}
        holders = Counter(word for use in self._uses.values() for word in use.words)
        self._weights = {
            word: log((len(pool) + _UNSEEN_PAPERS) / count) ** 2 for word, count in holders.items()
        }
        self._lengths: dict[frozenset[str], float] = {}
        self._standings: dict[Record, float] = {}

    def standing(self, record: Record) -> float:
        """Above 0 if it may well be the origin, and the higher the likelier."""
        if record not in self._standings:
            use = self._uses.get(record) or self._use(record)
            self._standings[record] = max(0, self._log_odds(use) - _CREDIBLE)
        return self._standings[record]

    def untraced_long_form(self, *, has_more: bool) -> str:
        """What papers say the name stands for, if the paper that began that seems not to be in the pool.

        Where the archive `has_more` hits, the lack of forerunners proves less.
        """
        needed = Claim.TITLED if has_more else Claim.COINED
        for sense, count in self._senses.most_common(1):
            best = self._uses[max(self._uses, key=self.standing)]
            claims_it = best.claim >= needed or names_its_project(self._nickname, best.record)
            is_traced = claims_it and best.sense == sense and self._company(best)[0] < 1
            if count >= _FEWEST_AGREEING and not is_traced:
                return next(form for form in self._long_forms if _stemmed(form) == sense)
        return ""

    def usual_archive(self) -> str:
        """The part of arXiv, such as cs, in which the name is used most."""
        users = (use.record for use in self._uses.values() if use.claim and use.record.categories)
        archives = Counter(record.categories[0].partition(".")[0] for record in users)
        return max(archives, key=archives.__getitem__, default="")

    def _use(self, record: Record) -> _Use:
        name, text = self._nickname, _stemmed(record.title) + _stemmed(record.abstract)
        own = long_form(name, record)
        defined_as = _stemmed(own) if own else ""
        contained = (sense for sense, _ in self._senses.most_common() if sense in text)
        sense = defined_as or next(contained, "")
        claim, has_capitals = claim_to(name, record), has_same_capitals(name, record)
        return _Use(record, claim, has_capitals, defined_as, sense, frozenset(text.split()))

    def _log_odds(self, use: _Use) -> float:
        record = use.record
        has_project = names_its_project(self._nickname, record)
        is_spelled = bool(use.sense) and use.sense in _stemmed(record.title)
        is_spelled = is_spelled or has_initials(self._nickname, record.title)
        if not (use.claim or use.sense or has_project or is_spelled):
            return 0
        has_appeared = record.formal or names_a_listed_venue(f"{record.comment} {record.journal_ref}")
        has_code = "github" in record.abstract + record.comment
        forerunners, followers = self._company(use)
        return (
            _FOR_CLAIM[use.claim]
            + _FOR_PROJECT * has_project
            + _FOR_SIGN * sum((use.has_capitals, is_spelled, has_appeared, has_code))
            + _FOR_OTHER_CAPITALS * bool(use.claim and not (use.has_capitals or has_project))
            + _FOR_FOLLOWERS * log(1 + followers)
            + _FOR_FORERUNNERS * log(1 + forerunners)
        )

    def _company(self, use: _Use) -> tuple[float, float]:
        """How many papers meant the same by the name before it, and how many took it up afterwards."""
        forerunners = followers = 0.0
        when = _first_appearance(use.record)
        for other in self._uses.values():
            has_same_sense = bool(use.sense) and other.sense == use.sense
            if other is use or not (has_same_sense or (other.claim and other.has_capitals)):
                continue
            if _first_appearance(other.record) < when:
                forerunners += self._agreement(use, other)
            elif other.claim < Claim.COINED or (has_same_sense and other.defined_as):
                followers += self._agreement(use, other)
        return forerunners, followers

    def _agreement(self, one: _Use, other: _Use) -> float:
        """From 0 to 1, how surely two papers mean the same thing."""
        if one.defined_as and other.defined_as:
            return float(one.defined_as == other.defined_as)
        cosine = self._weight(one.words & other.words) / (self._length(one) * self._length(other))
        return min(1, cosine / _SAME_SUBJECT) ** 2

    def _length(self, use: _Use) -> float:
        if use.words not in self._lengths:
            self._lengths[use.words] = sqrt(self._weight(use.words)) or 1
        return self._lengths[use.words]

    def _weight(self, words: frozenset[str]) -> float:
        return fsum(map(self._weights.get, words, repeat(0)))


def _first_appearance(record: Record) -> tuple[str, str]:
    """Sorts by month, and within it by id. Where only the year is known, its end."""
    return record.submitted[: len("2020-01")] or f"{record.year or MAXYEAR}-12", record.arxiv_id


def _stemmed(text: str) -> str:
    """With spaces around it, so that `in` finds whole words only."""
    return f" {' '.join(stems(text))} "
