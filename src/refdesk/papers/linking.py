"""From a preprint to its publications."""

from collections.abc import Sequence

from msgspec import Struct

from .matching import same_work
from .names import authors_agree
from .record import Record
from .titles import same_title, similarity


class Link(Struct, frozen=True):
    publications: tuple[Record, ...] = ()
    candidates: tuple[Record, ...] = ()
    """Not linked, for lack of evidence."""


def link(preprint: Sequence[Record], pool: Sequence[Record]) -> Link:
    """`preprint` is the records of one arXiv paper, the latest from arXiv first. `pool` may hold anything."""
    formal = [record for record in pool if record.formal]
    claimed = [
        r
        for r in formal
        if r.doi.lower() in preprint[0].claimed_dois
        and (
            same_title(r.title, preprint[0].title)
            or (
                authors_agree(r.authors, preprint[0].authors) and similarity(r.title, preprint[0].title) > 0.5
            )
        )
    ]
    return Link(tuple(r for r in formal if r in claimed or any(same_work(p, r) for p in preprint)))
