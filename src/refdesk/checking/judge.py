"""From what the sources say to a verdict. Nothing is called wrong that a silent source could explain."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from ..errors import NotFoundError
from ..lookup.by_id import LIKENESS_OF_RETITLED
from ..lookup.by_reference import NEAR_TITLE, ReferenceLookup
from ..lookup.resolver import Resolver
from ..matching.comparison import Comparison, Problem, compare, details, is_named
from ..matching.venues import is_announced, is_workshop, years_in
from ..matching.works import is_carried, is_one
from ..notes import Note, worded
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.reference import Id, Reference
from ..papers.refs import DblpRef, DoiRef
from ..tex.decoding import untex
from ..text import shorten
from .report import Finding, Verdict

_PAPERS = ("article", "inproceedings")
_BOOKS = ("book", "proceedings")
_PARTS_OF_BOOKS = ("incollection", "inbook", "inproceedings")
_NOT_HELD = "It is not the kind of work that dblp, arXiv and Crossref always hold."


async def judge(resolver: Resolver, reference: Reference) -> Finding:
    lookup = ReferenceLookup(resolver, reference)
    await lookup.run()
    reference, match = lookup.reference, lookup.match
    if not match:
        return _absence(lookup)
    if not reference.is_paper and match.problems and not _is_meant(lookup, match):
        return _another_kind(lookup, match)
    # A retraction is of one publication, and the one that matters is the one that is or will be cited.
    cited, is_offline = match.paper, resolver.sources.settings.offline
    if match.record.formal and not reference.is_preprint:
        cited = replace(cited, records=(match.record, *cited.records))
    if not is_offline:
        cited = await resolver.check_retraction(cited)
    finding = _verdict(lookup, match, cited, resolver.publishers_records(cited), is_offline=is_offline)
    return finding if is_offline else replace(finding, shortfalls=(*finding.shortfalls, *cited.shortfalls))


def _verdict(
    lookup: ReferenceLookup,
    match: Comparison,
    cited: Paper,
    registered: tuple[Record, ...],
    *,
    is_offline: bool,
) -> Finding:
    reference, record = lookup.reference, match.record
    paper = replace(match.paper, retraction_unchecked=cited.retraction_unchecked)
    problems = _problems(lookup, match, registered)
    is_wrong = any(problem.kind != "unconfirmed" for problem in problems)
    withdrawn = cited.retraction or ("" if paper.published else paper.withdrawal)
    lacking = [*lookup.outages, *_doubts(match)]
    is_upgradable = reference.is_preprint and paper.published
    verdict: Verdict = "upgradable" if is_upgradable else "ok"
    if withdrawn:
        verdict, problems = "retracted", [Problem("entry", withdrawn), *problems]
    elif lacking and not (is_wrong and _is_beyond_doubt(reference, match)):
        return replace(_unchecked(lacking), paper=paper, record=record, exists=match.has_authors or None)
    elif problems:
        verdict = "mismatch" if is_wrong else "unconfirmed"
    notes = []
    if is_upgradable:
        notes = [f"Published in {paper.best.place} ({paper.best.id}).", *map(str, paper.notes)]
    elif not record.formal:
        notes = [remark for remark in paper.remarks if remark != withdrawn]
    # Offline, dblp's word settles where and when, but arXiv may have the entry's names or title.
    has_enough = not lacking or (is_offline and not match.differs_in("author", "title"))
    is_certain = not withdrawn and has_enough and _is_certain(lookup, match)
    return Finding(
        verdict,
        tuple(problems),
        paper,
        record,
        tuple(notes),
        is_certain,
        shortfalls=() if is_offline else tuple(lacking),
        exists=match.shared_authors > 0 or not match.differs_in("author"),
        likely=is_certain or (not withdrawn and match.has_authors and match.likeness > NEAR_TITLE),
        witnesses=() if verdict == "ok" else registered,
    )


def _problems(lookup: ReferenceLookup, match: Comparison, registered: Sequence[Record]) -> list[Problem]:
    reference, record = lookup.reference, match.record
    problems = [*match.problems, *match.unconfirmed, *details(reference, match, registered)]
    if not reference.is_paper and record.kind not in _PAPERS:
        # Books have editions, and software has releases with titles and contributors of their own.
        problems = [replace(problem, kind="unconfirmed") for problem in problems]
    excuse = _why_unlisted(reference, match.paper) if not record.formal else ""
    for place, problem in enumerate(problems):
        if excuse and problem.field == "venue":
            problems[place] = replace(problem, message=excuse, kind="unconfirmed")
    problems += [Problem("entry", f"{name} is not defined.", kind="unconfirmed") for name in reference.unread]
    return problems + _id_problems(lookup, match)


def _doubts(match: Comparison) -> list[Note]:
    """Whoever did not answer may know of a publication, or of the version that the entry describes."""
    paper = match.paper
    if paper.status == "unknown" and not match.record.formal:
        return list(paper.shortfalls) or [Note("Whether it has been published could not be established.")]
    is_catalogues_word = match.record.formal and match.record.is_catalogued
    return list(paper.shortfalls) if match.problems and not is_catalogues_word else []


def _is_beyond_doubt(reference: Reference, match: Comparison) -> bool:
    """The entry means this very publication of dblp's, so no other source can make it right."""
    if reference.is_preprint or not (match.record.formal and match.record.is_catalogued):
        return False
    is_placed = bool(reference.venues) and not match.differs_in("venue")
    agreements = (not match.differs_in("title"), match.has_authors, not match.differs_in("year"))
    return is_named(reference, match.record) or (is_placed and sum(agreements) >= 2)


def _is_certain(lookup: ReferenceLookup, match: Comparison) -> bool:
    """Two of id, exact title and authors agree, and no id points to another paper by the same people."""
    reference = lookup.reference
    rivals = (
        p for p in lookup.named.values() if isinstance(p, Paper) and not _is_version(reference, p, match)
    )
    if any(compare(reference, rival).has_authors for rival in rivals):
        return False
    if not lookup.is_named(match.paper):
        return match.has_authors and match.likeness == 1
    return not match.differs_in("title") or (match.has_authors and match.likeness > NEAR_TITLE)


def _is_meant(lookup: ReferenceLookup, match: Comparison) -> bool:
    """A report, a thesis or another edition of a book may share a paper's title without being that paper."""
    reference = lookup.reference
    could_be_paper = reference.kind == "misc" or bool(reference.venues)
    is_placed = bool(reference.year) and not match.differs_in("title", "venue", "year")
    return lookup.is_named(match.paper) or (could_be_paper and is_placed and match.record.kind in _PAPERS)


def _another_kind(lookup: ReferenceLookup, match: Comparison) -> Finding:
    if lookup.outages:
        return _unchecked(lookup.outages)
    problems = _id_problems(lookup, match)
    if problems:
        return Finding("mismatch", tuple(problems), match.paper, match.record)
    return Finding("skipped", notes=(_NOT_HELD, f"The nearest record is {match.paper}."))


def _absence(lookup: ReferenceLookup) -> Finding:
    reference = lookup.reference
    if lookup.outages:
        return _unchecked(lookup.outages)
    named = {ref: found for ref, found in lookup.named.items() if not isinstance(ref, DblpRef)}
    problems = [*_invalid_ids(reference), *(_id_problem(lookup, ref, "") for ref in named)]
    other = next((found for found in named.values() if isinstance(found, Paper)), None)
    absent = lookup.absence
    if other and other.best.kind in _BOOKS and reference.kind in _PARTS_OF_BOOKS:
        said = f'The id is that of the whole book, "{shorten(other.title)}". {absent}'
        return Finding("unconfirmed", (Problem("title", said, kind="unconfirmed"),), other, other.best)
    if other:
        problems.append(Problem("title", absent, untex(reference.title), other.title))
        return Finding(
            "mismatch", tuple(problems), other, other.best, exists=False if reference.is_paper else None
        )
    if not reference.is_paper and not problems:
        return Finding("skipped", notes=(_NOT_HELD,))
    if reference.title or reference.has_locator:
        problems.insert(0, Problem("entry", absent))
    notes = tuple(f"The nearest record is {paper}." for paper in lookup.near[:1])
    return Finding("not_found", tuple(problems), notes=notes, exists=False)


def _unchecked(reasons: Sequence[Note]) -> Finding:
    return Finding("unchecked", (Problem("entry", " ".join(worded(reasons))),), shortfalls=tuple(reasons))


def _why_unlisted(reference: Reference, paper: Paper) -> str:
    """Why a venue may be right although only the preprint was found."""
    for said in (text for record in paper.records for text in (record.journal_ref, record.comment) if text):
        years = years_in(said)
        is_that_year = (
            not years or not reference.year or any(abs(reference.year - year) <= 1 for year in years)
        )
        if is_that_year and any(is_announced(venue, said) for venue in reference.venues):
            return f'Only the preprint was found, but its arXiv record says "{shorten(said)}".'
    if any(map(is_workshop, reference.venues)):
        return "Only the preprint was found, and many workshops are in no source."
    if reference.year and 0 <= reference.year - date.today().year <= 1:
        return "Only the preprint was found, and the publication may be too new."
    return ""


def _invalid_ids(reference: Reference) -> list[Problem]:
    return [
        Problem(name, f"{shorten(text)} is not a valid id.", text) for name, text in reference.bad_ids.items()
    ]


def _id_problems(lookup: ReferenceLookup, match: Comparison) -> list[Problem]:
    reference, record = lookup.reference, match.record
    problems = _invalid_ids(reference)
    for ref, found in lookup.named.items():
        if isinstance(ref, DblpRef) or is_carried(ref, match.paper.records):
            continue
        is_doi = isinstance(ref, DoiRef)
        if isinstance(found, Paper):
            is_wrong = not _is_version(reference, found, match)
        else:
            is_wrong = isinstance(found, NotFoundError) and not (is_doi and _fits_link(ref, record))
        if is_wrong:
            own_doi = "" if match.differs_in("venue") else record.doi
            problems.append(_id_problem(lookup, ref, own_doi if is_doi else match.paper.arxiv_id))
    return problems


def _id_problem(lookup: ReferenceLookup, ref: Id, right: str) -> Problem:
    found = lookup.named[ref]
    said = f'{ref} is another paper, "{shorten(found.title)}".' if isinstance(found, Paper) else found.message
    advice = f" This one has {right}." if right else ""
    problem = Problem(lookup.reference.ids[str(ref)], said + advice, str(ref).partition(":")[2], right)
    return problem if isinstance(found, Paper) else replace(problem, kind="unknown id")


def _is_version(reference: Reference, named: Paper, match: Comparison) -> bool:
    """A preprint and its publication may not have been linked, but still have their authors in common."""
    if is_one(named, match.paper):
        return True
    other = compare(reference, named)
    is_unlinked = named.published != match.record.formal and not (match.paper.arxiv_id and named.arxiv_id)
    return other.has_authors and (
        not other.differs_in("title") or (is_unlinked and other.likeness > LIKENESS_OF_RETITLED)
    )


def _fits_link(ref: Id, record: Record) -> bool:
    """Not every DOI is in our sources. A publisher's number for an article is in its DOI and its link."""
    number = re.search(r"(?<!\d)\d{4,}$", str(ref))
    if not number or record.doi:
        return False
    return any(re.search(rf"[/=]{number[0]}/?$", link) for link in record.links)
