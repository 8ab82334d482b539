"""One order for the hits of several sources."""

from collections.abc import Sequence

from msgspec import Struct

from ..papers.paper import Paper
from ..papers.query import Query
from .titles import title_key

RANK_OFFSET = 5  # fifth place in two lists outranks first place in one


class Hit(Struct):
    paper: Paper
    places: list[int]
    """Its place, from 0, in the list of each source that found it."""


def rank(hits: Sequence[Hit], query: Query) -> list[Paper]:
    """An exact title, then by reciprocal rank: high in one source's list, or better, in several."""
    wanted = title_key(query.text)

    def order(hit: Hit) -> tuple[bool, float]:
        is_exact = any(title_key(record.title) == wanted for record in hit.paper.records)
        return not is_exact, -sum(1 / (RANK_OFFSET + place) for place in hit.places)

    return in_date_order([hit.paper for hit in sorted(hits, key=order)], query)


def in_date_order(papers: list[Paper], query: Query) -> list[Paper]:
    """If the query asks for that."""
    return papers if query.sort == "relevance" else sorted(papers, key=_date, reverse=query.sort == "newest")


def _date(paper: Paper) -> tuple[int, str]:
    return paper.year or 0, paper.preprint.submitted if paper.preprint else ""
