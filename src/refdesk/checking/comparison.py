"""An entry's claim against the known versions of one paper."""

import re

from msgspec import Struct

from ..papers.folding import untex
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import DblpRef
from ..papers.titles import similarity
from ..text import shorten
from .authors import Agreement, compare_authors
from .claim import Claim
from .places import appeared_in, is_in_dblp
from .report import Problem
from .spellings import is_title_of


class Comparison(Struct, frozen=True):
    paper: Paper
    record: Record
    """The version that the entry comes closest to."""
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    likeness: float
    """Of the titles, from 0 to 1."""
    shared_authors: float
    """From 0 to 1. It is 0 if either side names nobody."""

    @property
    def has_authors(self) -> bool:
        return self.shared_authors >= 0.5

    def differs_in(self, *fields: str) -> bool:
        return any(problem.field in fields for problem in self.problems)


def compare(claim: Claim, paper: Paper) -> Comparison:
    """The title and the authors may be those of any version. Venue and year must be those of one."""
    is_typed = claim.is_preprint or bool(claim.venues)
    versions = [record for record in paper.records if is_typed and record.formal != claim.is_preprint]
    record, problems = min(
        ((record, _placing(claim, record, paper)) for record in versions or paper.records),
        key=lambda pair: (sum(1 + (p.field == "venue") for p in pair[1]), not is_named(claim, pair[0])),
    )
    lists = [p for p in dict.fromkeys(r.authors or r.editors for r in (record, *paper.records)) if p] or [()]
    agreements = [compare_authors(claim.authors, people) for people in lists]
    agreement = min(
        agreements, key=lambda each: (bool(each.difference), bool(each.difference) or bool(each.note))
    )
    if agreement.difference:
        problems.insert(0, _author_problem(claim, agreement, lists[0]))
    has_title = not claim.title or any(is_title_of(claim.title, version) for version in paper.records)
    if not has_title:
        said = f'The record has "{shorten(record.title, 300)}".'
        problems.insert(0, Problem("title", said, untex(claim.title), record.title))
    shared = max(each.shared for each in agreements)
    likeness = max(similarity(claim.title, version.title) for version in paper.records)
    if claim.is_preprint and record.formal and has_title and shared >= 0.5:
        # We have not seen the preprint, which is older than the publication and may have had other authors.
        is_later = (claim.year or 0) > (record.year or 0) + 1
        problems = [p for p in problems if p.field == "year" and is_later]
    return Comparison(
        paper, record, tuple(problems), (agreement.note,) * bool(agreement.note), likeness, shared
    )


def is_named(claim: Claim, record: Record) -> bool:
    """Whether an id in the entry is that of this very publication."""
    return bool(record.doi and record.doi.lower() == claim.doi) or DblpRef(record.dblp_key) in claim.ids


def has_other_locator(claim: Claim, record: Record) -> bool:
    """Whether the entry's volume or first page is not the record's."""
    for ours, theirs in ((claim.volume, record.volume), (claim.pages, record.pages)):
        numbers = re.findall(r"\d+", ours)[:1], re.findall(r"\d+", theirs)[:1]
        if all(numbers) and numbers[0] != numbers[1]:
            return True
    return False


def _author_problem(claim: Claim, agreement: Agreement, people: tuple[str, ...]) -> Problem:
    return Problem("author", agreement.difference, " and ".join(claim.authors.names), " and ".join(people))


def _placing(claim: Claim, record: Record, paper: Paper) -> list[Problem]:
    problems = []
    if claim.venues and not _is_at(claim, record):
        venue = shorten(untex(claim.venues[0]))
        said = f"It appeared in {record.place}." if record.formal else "Only its preprint was found."
        absent = f'No version in "{venue}" was found.' if record.formal else f'The entry says "{venue}".'
        problems.append(Problem("venue", f"{said} {absent}", venue, record.venue * record.formal))
    if claim.year and record.year and (record.formal or not claim.venues):
        years = (
            _years_of_publication(claim, record, record.year) if record.formal else _years_of_preprint(paper)
        )
        if claim.year not in years:
            span = str(record.year) if record.formal or len(years) == 1 else f"{min(years)} to {max(years)}"
            said = f"The record has {span}, not {claim.year}."
            problems.append(Problem("year", said, str(claim.year), str(record.year)))
    return problems


def _is_at(claim: Claim, record: Record) -> bool:
    if not record.formal:
        return False
    if any(appeared_in(venue, record) for venue in claim.venues):
        return True
    if record.kind == "incollection" and not record.dblp_key and is_named(claim, record):
        return not all(map(is_in_dblp, claim.venues))  # the publisher names the book, not the meeting
    if claim.kind == "article" and record.kind != "article" and claim.volume not in ("", record.volume):
        return False  # a journal's version, with pages copied from another
    # Journals are renamed, and proceedings have titles of their own.
    pages = re.findall(r"\d+", claim.pages)[:2]
    is_telling = (bool(record.volume) and claim.volume == record.volume) or (
        len(pages) > 1 and pages[0] != "1"
    )
    has_pages = bool(pages) and pages == re.findall(r"\d+", record.pages)[: len(pages)]
    return has_pages and is_telling and not all(map(is_in_dblp, claim.venues))


def _years_of_preprint(paper: Paper) -> set[int]:
    """Exports also give a preprint the year of its publication."""
    stamps = [int(stamp) for r in paper.records for stamp in (r.year, r.updated[:4]) if stamp]
    return set(range(min(stamps), max(stamps) + 1))


def _years_of_publication(claim: Claim, record: Record, year: int) -> set[int]:
    years = {year, *map(int, re.findall(r"\b(?:19|20)\d\d\b", record.booktitle))}
    if record.kind == "article":
        # dblp has the year of the issue. Crossref may know only when the article first went online.
        online = {earlier for earlier in (year - 2, year - 3) if f".{earlier}." in record.doi}
        online.update(range(record.online_year or year, year))
        return years | online | ({year - 1} if record.dblp_key else {year + 1, year + 2})
    # Proceedings that come out as a book may carry the year after the meeting.
    names_meeting = any(re.search(rf"{year}|['’]{year % 100:02}\b", venue) for venue in claim.venues)
    is_printed_later = names_meeting or (record.venue == "NIPS" and year < 2010)
    return years | {year + 1} if is_printed_later else years
