"""Why an edit is only a suggestion. Each function yields its reasons as sentences."""

import re
from collections.abc import Collection, Iterator, Sequence

from ..formats.bibtex.database import Entry
from ..formats.bibtex.references import ARXIV_FIELDS
from ..matching.authors import are_same_people, compare_authors
from ..matching.comparison import Problem, is_named
from ..matching.titles import content_words, same_title
from ..matching.venues import is_brief, is_in_dblp, names_venue_of, says_it_appeared, years_in
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.reference import Reference
from ..tex.escaping import LOST_LETTER
from .report import Finding

_LOCATORS = ("volume", "number", "pages")
_UNSURE_OF_PAPER = "The entry may mean another paper, or a source did not answer."
_AT_A_VERSION = r"(?:\d\.\d{4,5}|/\d{7})v\d"
_POINTS_INSIDE = r"\b(?i:appendix|section|theorem|lemma|table|figure|version)[ ~](?:[A-Z]|\d+)\b|\bv\d\b"


def doubts_about_upgrade(entry: Entry, finding: Finding, paper: Paper) -> Iterator[str]:
    if not finding.certain:
        yield _UNSURE_OF_PAPER
    ids = " ".join(entry.first(name) for name in (*ARXIV_FIELDS, "doi"))
    if re.search(_AT_A_VERSION, ids) or entry.first("version"):
        yield "The entry cites one version of the preprint."
    pages, note = entry.first("pages"), entry.first("note")
    # Some exports put the id itself there.
    if re.search(r"\d", pages) and not re.search(r"(?i)arxiv|\d\.\d{4}|/", pages):
        yield "The entry cites pages of the preprint."
    if re.search(_POINTS_INSIDE, note) and not note.startswith("Comment:"):
        yield "The entry's note points into the preprint."
    if paper.retraction_unchecked:
        yield "Whether the publication was retracted could not be checked."
    if is_brief(paper.best) and paper.best.kind != "article":
        yield "The publication is only a few pages long, and may be an abstract of the preprint."
    if paper.preprint and not any(_points_to(r, paper.best) for r in paper.records if not r.formal):
        yield "The publication has another title, and arXiv's record does not name it."
    yield from _doubts_about_ids(finding)


def _points_to(preprint: Record, publication: Record) -> bool:
    references = (preprint.journal_ref, preprint.comment)
    return (
        same_title(preprint.title, publication.title)
        or publication.doi.lower() in preprint.claimed_dois
        or any(
            says_it_appeared(reference) and names_venue_of(reference, publication) for reference in references
        )
    )


def doubts_about_correction(
    reference: Reference, finding: Finding, problems: Sequence[Problem], record: Record
) -> Iterator[str]:
    fields = {problem.field for problem in problems}
    if not finding.certain:
        yield _UNSURE_OF_PAPER
    elif not _is_the_version_meant(reference, record, fields):
        yield "The entry may mean a version that the sources lack."
    if "year" in fields and "venue" not in fields:
        yield from _doubts_about_year(reference, record)
    yield from _doubts_about_ids(finding)


def _is_the_version_meant(reference: Reference, record: Record, differing: set[str]) -> bool:
    if not record.formal:
        return True
    if "venue" in differing:  # only where dblp has all of a venue does it show that no version appeared there
        return record.is_catalogued and is_named(reference, record) and all(map(is_in_dblp, reference.venues))
    return is_named(reference, record) or (bool(reference.venues) and differing.isdisjoint(_LOCATORS))


def _doubts_about_year(reference: Reference, record: Record) -> Iterator[str]:
    if not record.formal and (reference.year or 0) > (record.year or 0):
        yield "The entry's year may be that of a later version."
    if record.formal and not record.is_catalogued:
        yield "Only the publisher gives that year, which may be when it went online."
    if reference.year in years_in(" ".join(reference.venues)):
        yield "The entry's venue names its year too."


def _doubts_about_ids(finding: Finding) -> Iterator[str]:
    for problem in finding.problems:
        if problem.kind == "unknown id":
            yield f"{problem.found} may be an id that the sources lack."


def unconfirmed_changes(
    changed: Collection[str], record: Record, known: Sequence[Record], *, moves: bool
) -> Iterator[str]:
    """Publishers cut author lists short and misprint titles, and dblp reorders names."""
    others = [other for other in known if other.origin != record.origin]
    has_lost_letters = LOST_LETTER in " ".join((record.title, *record.authors))
    if has_lost_letters and ("title" in changed or "author" in changed):
        yield "The record has lost some of its letters."
    if "title" in changed and not any(same_title(record.title, other.title) for other in others):
        yield f"Only {record.origin} has that title."
    for field in (field for field in _LOCATORS if field in changed and not moves):
        if not any(getattr(other, field) == getattr(record, field) for other in others):
            yield f"Only {record.origin} has that {field} field."
    if "author" in changed:
        if not any(are_same_people(record.authors, other.authors) for other in others):
            yield f"Only {record.origin} has that list of authors."
        elif len(set(record.authors)) < len(record.authors):
            yield "The record names someone twice."


def slight_changes(
    changed: Collection[str], reference: Reference, record: Record, known: Sequence[Record]
) -> Iterator[str]:
    """Here sources may agree with each other and not with the paper: dblp takes the publisher's order."""
    if "title" in changed and content_words(reference.title) == content_words(record.title):
        yield "The titles differ only in small words."
    names = reference.authors.names
    is_reordered = (
        len(names) == len(record.authors) and compare_authors(reference.authors, record.authors).shared == 1
    )
    own_lists = [other.authors for other in known if other.is_preprint]
    is_disputed = own_lists and not any(are_same_people(record.authors, own) for own in own_lists)
    if "author" in changed and is_reordered and is_disputed:
        yield "The preprint does not have that order of authors."
