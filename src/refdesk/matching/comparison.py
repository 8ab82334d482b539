"""A reference against the known versions of one paper."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.reference import Reference
from ..papers.refs import DblpRef
from ..tex.decoding import untex
from ..text import shorten
from .authors import Agreement, compare_authors
from .locators import locators
from .titles import is_title_of, similarity
from .venues import appeared_in, is_beyond_comparing, is_in_dblp

ENOUGH_AUTHORS = 0.5
"""Of the shorter list. Teams change between a paper's versions, but seldom by more."""


class Problem(Struct, frozen=True):
    field: str
    """A field's name, `venue`, `key`, or `entry` for the whole."""
    message: str
    found: str = ""
    """What the entry says."""
    expected: str = ""
    """What the record says."""
    kind: Literal["differs", "unknown id", "unconfirmed"] = "differs"
    """What is `unconfirmed` may be right: no record confirms or refutes it."""

    def to_json(self) -> dict[str, Any]:
        values = {"found": self.found, "expected": self.expected}
        return {"field": self.field, "kind": self.kind, "message": self.message} | {
            n: v for n, v in values.items() if v
        }


class Comparison(Struct, frozen=True):
    paper: Paper
    record: Record
    """The version that the entry comes closest to."""
    problems: tuple[Problem, ...]
    unconfirmed: tuple[Problem, ...]
    likeness: float
    """Of the titles, from 0 to 1."""
    shared_authors: float
    """From 0 to 1. It is 0 if either side names nobody."""

    @property
    def has_authors(self) -> bool:
        return self.shared_authors >= ENOUGH_AUTHORS

    def differs_in(self, *fields: str) -> bool:
        return any(problem.field in fields for problem in self.problems)


def compare(reference: Reference, paper: Paper) -> Comparison:
    """The title and the authors may be those of any version. Venue and year must be those of one."""
    is_typed = reference.is_preprint or bool(reference.venues)
    versions = [record for record in paper.records if is_typed and record.formal != reference.is_preprint]
    record, problems = min(
        ((record, _placing(reference, record, paper)) for record in versions or paper.records),
        key=lambda pair: (
            sum(2 if p.field == "venue" else 1 for p in pair[1]),
            not is_named(reference, pair[0]),
        ),
    )
    lists = [p for p in dict.fromkeys(r.authors or r.editors for r in (record, *paper.records)) if p] or [()]
    agreements = [compare_authors(reference.authors, people) for people in lists]
    agreement = min(
        agreements, key=lambda each: (bool(each.difference), bool(each.difference) or bool(each.note))
    )
    if agreement.difference:
        problems.insert(0, _author_problem(reference, agreement, lists[0]))
    has_title = not reference.title or any(is_title_of(reference.title, version) for version in paper.records)
    if not has_title:
        said = f'The record has "{shorten(record.title, 300)}".'
        problems.insert(0, Problem("title", said, untex(reference.title), record.title))
    unconfirmed = [Problem("author", agreement.note, kind="unconfirmed")] if agreement.note else []
    shared = max(each.shared for each in agreements)
    likeness = max(
        similarity(reference.title, title) for r in paper.records for title in (r.title, *r.other_titles)
    )
    if reference.is_preprint and record.formal and has_title and shared >= ENOUGH_AUTHORS:
        # We have not seen the preprint, which is older than the publication and may have had other authors.
        is_later = (reference.year or 0) > (record.year or 0) + 1
        unconfirmed += [replace(p, kind="unconfirmed") for p in problems if p.field == "author"]
        problems = [p for p in problems if p.field == "year" and is_later]
    return Comparison(paper, record, tuple(problems), tuple(unconfirmed), likeness, shared)


def is_named(reference: Reference, record: Record) -> bool:
    """Whether an id in the entry is that of this very publication."""
    return (
        bool(record.doi and record.doi.lower() == reference.doi)
        or str(DblpRef(record.dblp_key)) in reference.ids
    )


def details(reference: Reference, match: Comparison, registered: Sequence[Record]) -> Iterator[Problem]:
    """What does not tell which paper is meant, but must be right too. `registered` is the publisher's."""
    record = match.record
    lacking = {
        "author": reference.authors.names and not any(r.authors or r.editors for r in match.paper.records),
        "year": reference.year and not record.year,
        "venue": record.formal
        and reference.venues
        and all(is_beyond_comparing(venue, record) for venue in reference.venues),
    }
    for field in (field for field, is_lacking in lacking.items() if is_lacking):
        yield Problem(field, "It could not be compared with the record.", kind="unconfirmed")
    if match.differs_in("venue") or (reference.is_preprint and record.formal):
        return  # they are another version's
    same = [r for r in (*match.paper.records, *registered) if r.doi and r.doi.lower() == record.doi.lower()]
    for field, outcome, given, known in locators(reference, [record, *same]):
        said = f"The record has {known}, not {shorten(given)}." if known else "The record has none."
        if outcome != "agrees":
            yield Problem(field, said, given, known, outcome)


def _author_problem(reference: Reference, agreement: Agreement, people: tuple[str, ...]) -> Problem:
    return Problem(
        "author", agreement.difference, " and ".join(reference.authors.names), " and ".join(people)
    )


def _placing(reference: Reference, record: Record, paper: Paper) -> list[Problem]:
    problems = []
    if reference.venues and not _is_at(reference, record):
        venue = shorten(untex(reference.venues[0]))
        said = f"It appeared in {record.place}." if record.formal else "Only its preprint was found."
        absent = f'No version in "{venue}" was found.' if record.formal else f'The entry says "{venue}".'
        problems.append(Problem("venue", f"{said} {absent}", venue, record.venue if record.formal else ""))
    if reference.year and record.year and (record.formal or not reference.venues):
        years = (
            _years_of_publication(reference, record, record.year)
            if record.formal
            else _years_of_preprint(paper)
        )
        if reference.year not in years:
            span = str(record.year) if record.formal or len(years) == 1 else f"{min(years)} to {max(years)}"
            said = f"The record has {span}, not {reference.year}."
            problems.append(Problem("year", said, str(reference.year), str(record.year)))
    return problems


def _is_at(reference: Reference, record: Record) -> bool:
    if not record.formal:
        return False
    if any(appeared_in(venue, record) for venue in reference.venues):
        return True
    if record.kind == "incollection" and not record.is_catalogued and is_named(reference, record):
        return not all(map(is_in_dblp, reference.venues))  # the publisher names the book, not the meeting
    if (
        reference.kind == "article"
        and record.kind != "article"
        and reference.volume not in ("", record.volume)
    ):
        return False  # a journal's version, with pages copied from another
    # Journals are renamed, and proceedings have titles of their own.
    pages = re.findall(r"\d+", reference.pages)[:2]
    is_telling = (bool(record.volume) and reference.volume == record.volume) or (
        len(pages) > 1 and pages[0] != "1"
    )
    has_pages = bool(pages) and pages == re.findall(r"\d+", record.pages)[: len(pages)]
    return has_pages and is_telling and not all(map(is_in_dblp, reference.venues))


def _years_of_preprint(paper: Paper) -> set[int]:
    """Exports also give a preprint the year of its publication."""
    stamps = [int(stamp) for r in paper.records for stamp in (r.year, r.updated[:4]) if stamp]
    return set(range(min(stamps), max(stamps) + 1))


def _years_of_publication(reference: Reference, record: Record, year: int) -> set[int]:
    years = {year, *map(int, re.findall(r"\b(?:19|20)\d\d\b", record.booktitle))}
    if record.kind == "article":
        # dblp has the year of the issue. Crossref may know only when the article first went online.
        online = {earlier for earlier in (year - 2, year - 3) if f".{earlier}." in record.doi}
        online.update(range(record.online_year or year, year))
        return years | online | ({year - 1} if record.is_catalogued else {year + 1, year + 2})
    # Proceedings that come out as a book may carry the year after the meeting.
    names_meeting = any(re.search(rf"{year}|['’]{year % 100:02}\b", venue) for venue in reference.venues)
    is_printed_later = names_meeting or (record.venue == "NIPS" and year < 2010)
    return years | {year + 1} if is_printed_later else years
