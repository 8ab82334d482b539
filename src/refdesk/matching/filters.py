"""A search's filters, applied to a merged paper, since no source can apply them all."""

import re

from ..papers.paper import Paper
from ..papers.people import split_people
from ..papers.query import Query
from ..papers.record import Record
from .merging import shown_as
from .people import same_person
from .venues import mentions, split_venues


def passing(paper: Paper, query: Query) -> Paper | None:
    """The paper, shown as the version that has the year and venue asked for. None if it does not pass."""
    if not any(has_author(record, query) for record in paper.records):
        return None
    if not any(has_category(record, query) for record in paper.records):
        return None
    if not is_new(paper, query):
        return None
    venues = split_venues(query.venue)
    for record in (paper.best, *paper.other_versions):
        is_at_venue = not venues or (record.formal and any(mentions(record.venue, v) for v in venues))
        if query.allows_year(record.year) and is_at_venue:
            return paper if record is paper.best else shown_as(paper, record)
    return None


def is_new(paper: Paper, query: Query) -> bool:
    """Authors also post what they published years ago, which may show only in its journal reference."""
    if not query.since:
        return True
    place = paper.preprint.journal_ref if paper.preprint else ""
    years = [int(year) for year in re.findall(r"\b(?:19|20)\d\d\b", place)]
    return query.allows_date(paper.date) and max(years, default=query.since.year) >= query.since.year


def has_author(record: Record, query: Query) -> bool:
    """The filter is one name or a part of one; or several names, one of which must fit."""
    typed, names = {query.author, *split_people(query.author)}, record.authors or record.editors
    return not query.author or any(same_person(one, name, "part") for one in typed for name in names)


def has_category(record: Record, query: Query) -> bool:
    return not query.category or any(query.category in (c, c.partition(".")[0]) for c in record.categories)
