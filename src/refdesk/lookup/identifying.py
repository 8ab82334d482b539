"""From what the sources say about a citation to the paper that it surely means, or to why there is none."""

from ..errors import AmbiguousError, InvalidInputError, NotFoundError, RefdeskError, UnavailableError
from ..matching.comparison import Comparison
from ..matching.merging import shown_as
from ..matching.titles import numbering
from ..notes import Note, distinct_notes
from ..papers.paper import Paper
from .by_reference import NEAR_TITLE, NEAR_TITLE_WITH_AUTHORS, ReferenceLookup


def paper_meant(lookup: ReferenceLookup) -> Paper:
    """As the version that is cited."""
    match = lookup.match
    if not match or not _is_sure(lookup, match):
        raise _failure(lookup)
    paper, record = match.paper, match.record
    is_cited_there = record.formal and lookup.reference.venues and not match.differs_in("venue")
    if is_cited_there and record != paper.best:
        paper = shown_as(paper, record)
    if match.problems:
        fields = ", ".join(problem.field for problem in match.problems)
        paper = paper.noting(Note(f"The citation differs from the record in: {fields}."))
    return paper.lacking(*lookup.outages)


def _is_sure(lookup: ReferenceLookup, match: Comparison) -> bool:
    reference, is_named = lookup.reference, lookup.is_named(match.paper)
    if not match.differs_in("title"):
        is_by_them = match.shared_authors > 0 or not match.differs_in("author")
        return is_by_them or (is_named and bool(reference.title))
    if not match.has_authors:
        return False
    if is_named:
        return match.likeness > NEAR_TITLE
    # A team's sequel has a like title too, but appeared elsewhere or later.
    is_placed = bool(reference.year) and not match.differs_in("venue", "year", "author")
    is_same_part = numbering(reference.title) == numbering(match.record.title)
    return is_placed and is_same_part and match.likeness > NEAR_TITLE_WITH_AUTHORS


def _failure(lookup: ReferenceLookup) -> RefdeskError:
    reference, candidates = lookup.reference, _candidates(lookup)
    if lookup.outages:
        first = lookup.outages[0]
        text = " ".join(note.text for note in distinct_notes(lookup.outages))
        return UnavailableError(text, candidates=candidates, service=first.service, retry_at=first.retry_at)
    if lookup.match:
        text = "The citation fits no record closely. Ask again with the id of the one you mean."
        return AmbiguousError(text, candidates=candidates)
    if not reference.is_worth_seeking:
        return InvalidInputError("The citation has no title, id, or volume and page that refdesk can read.")
    absences = [found.text for found in lookup.named.values() if isinstance(found, NotFoundError)]
    if reference.title or reference.has_locator:
        absences.insert(0, lookup.absence)
    text = " ".join(absences) or "The citation's id is not valid, or is that of another paper."
    return NotFoundError(text, candidates=candidates)


def _candidates(lookup: ReferenceLookup) -> list[Paper]:
    papers = [lookup.match.paper] if lookup.match else []
    papers += [found for found in lookup.named.values() if isinstance(found, Paper)]
    return list({paper.id: paper for paper in (*papers, *lookup.near)}.values())
