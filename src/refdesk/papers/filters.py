"""A search's filters, applied to a merged paper, since no source can apply them all."""

from .merging import merge
from .names import name_parts, same_person, split_people
from .paper import Paper
from .query import Query
from .venues import is_at


def passing(paper: Paper, query: Query) -> Paper | None:
    """The paper, shown as the version that has the year and venue asked for. None if it does not pass."""
    if query.author and not any(
        _is_meant(query.author, name) for r in paper.records for name in r.authors or r.editors
    ):
        return None
    categories = [category for record in paper.records for category in record.categories]
    if query.category and not any(query.category in (c, c.partition(".")[0]) for c in categories):
        return None
    for record in (paper.best, *paper.other_versions):
        if query.allows_year(record.year) and (not query.venue or is_at(record, query.venue)):
            return (
                paper
                if record is paper.best
                else merge(paper.records, pinned=record).warning(*paper.warnings)
            )
    return None


def _is_meant(typed: str, name: str) -> bool:
    """The filter is one name or a part of one; or several names, one of which must fit."""
    return any(
        set(name_parts(one)) <= set(name_parts(name)) or same_person(one, name)
        for one in {typed, *split_people(typed)}
    )
