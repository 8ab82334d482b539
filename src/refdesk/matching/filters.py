"""A search's filters, applied to a merged paper, since no source can apply them all."""

from ..papers.paper import Paper
from ..papers.people import name_parts, split_people
from ..papers.query import Query
from ..papers.record import Record
from .merging import shown_as
from .people import same_person
from .venues import is_at


def passing(paper: Paper, query: Query) -> Paper | None:
    """The paper, shown as the version that has the year and venue asked for. None if it does not pass."""
    if not any(has_author(record, query) for record in paper.records):
        return None
    if not any(has_category(record, query) for record in paper.records):
        return None
    for record in (paper.best, *paper.other_versions):
        if query.allows_year(record.year) and (not query.venue or is_at(record, query.venue)):
            return paper if record is paper.best else shown_as(paper, record)
    return None


def has_author(record: Record, query: Query) -> bool:
    return not query.author or any(_is_meant(query.author, name) for name in record.authors or record.editors)


def has_category(record: Record, query: Query) -> bool:
    return not query.category or any(query.category in (c, c.partition(".")[0]) for c in record.categories)


def _is_meant(typed: str, name: str) -> bool:
    """The filter is one name or a part of one; or several names, one of which must fit."""
    return any(
        set(name_parts(one)) <= set(name_parts(name))
        or set(name_parts(_closed_up(one))) <= set(name_parts(_closed_up(name)))
        or same_person(one, name)
        for one in {typed, *split_people(typed)}
    )


def _closed_up(name: str) -> str:
    """O'Roe is also written ORoe."""
    return name.replace("'", "").replace("’", "")
