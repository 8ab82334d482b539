"""One order for the hits of several sources."""

from collections.abc import Sequence

from msgspec import Struct

from .paper import Paper
from .query import Query
from .titles import title_key

STEP = 20
"""Sources are read in steps of this many hits.

Hits are ranked within their step, so reading on moves none.
"""


class Hit(Struct):
    paper: Paper
    places: list[int]
    """Its place, from 0, in the list of each source that found it."""


def rank(hits: Sequence[Hit], query: Query) -> list[Paper]:
    """An exact title, then by reciprocal rank: high in one source's list, or better, in several."""
    if query.sort != "relevance":
        return sorted((hit.paper for hit in hits), key=_date, reverse=query.sort == "newest")
    wanted = title_key(query.text)

    def order(hit: Hit) -> tuple[bool, int, float]:
        is_exact = any(title_key(record.title) == wanted for record in hit.paper.records)
        step = min(hit.places) // STEP
        score = sum(1 / (5 + place % STEP) for place in hit.places if place // STEP == step)
        return not is_exact, step, -score

    return [hit.paper for hit in sorted(hits, key=order)]


def _date(paper: Paper) -> tuple[int, str]:
    return paper.year or 0, paper.preprint.submitted if paper.preprint else ""
