"""One order for a search with several phrasings: each ranks all the hits, and their places are added up."""

from collections.abc import Sequence
from typing import TypeVar

from ..papers.intent import intent_of
from ..papers.paper import Paper
from ..papers.query import Query
from ..papers.record import Record
from .ranking import POOL, RANK_OFFSET, Hit, Ranker, in_date_order

T = TypeVar("T")


class FusedRanker:
    """Has a `Ranker` for each phrasing. With one phrasing, it gives that one's order."""

    def __init__(self, query: Query, rankers: Sequence[Ranker]) -> None:
        self._query = query
        self._rankers = rankers

    def rescored(self, records: Sequence[Record]) -> list[Record]:
        """Each pool is ordered apart, so that reading deeper leaves the start as it was."""
        pools = (records[start : start + POOL] for start in range(0, len(records), POOL))
        return [r for pool in pools for r in _fused([ranker.rescored(pool) for ranker in self._rankers])]

    def rank(self, hits: Sequence[Hit]) -> list[Paper]:
        return in_date_order(_fused([ranker.rank(hits) for ranker in self._rankers]), self._query)

    def is_partial(self, paper: Paper) -> bool:
        """Whether it lacks a word of each wide phrasing. A strict one's ranker cannot tell its hits apart."""
        paired = zip(self._query.phrasings, self._rankers, strict=True)
        wide = [ranker for phrasing, ranker in paired if intent_of(phrasing).is_wide]
        return bool(wide) and all(ranker.is_partial(paper) for ranker in wide)


def _fused(orders: Sequence[Sequence[T]]) -> list[T]:
    """By reciprocal rank. The orders hold the same objects, and the first of them settles a tie."""
    scores = dict.fromkeys(map(id, orders[0]), 0.0)
    for order in orders:
        for place, item in enumerate(order):
            scores[id(item)] += 1 / (RANK_OFFSET + place)
    return sorted(orders[0], key=lambda item: scores[id(item)], reverse=True)
