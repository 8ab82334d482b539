"""From the evidence to a verdict. Nothing is called wrong that a silent source could explain."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from ..errors import NotFoundError
from ..lookup.resolver import Resolver
from ..papers.folding import untex
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import DblpRef, DoiRef
from ..papers.venues import years_in
from ..text import shorten
from .claim import Claim, Id
from .comparison import Comparison, compare, is_named
from .evidence import NEAR_TITLE, Evidence, is_carried, is_one
from .places import is_announced, is_workshop
from .report import Finding, Problem, Verdict

_PAPERS = ("article", "inproceedings")
_NOT_HELD = "It is not the kind of work that dblp, arXiv and Crossref always hold."


async def judge(resolver: Resolver, claim: Claim) -> Finding:
    evidence = Evidence(resolver, claim)
    await evidence.gather()
    match = evidence.match
    if not match:
        return _absence(evidence)
    if not claim.is_paper and match.problems and not _is_meant(evidence, match):
        return _another_kind(evidence, match)
    record, is_offline = match.record, resolver.sources.settings.offline
    # A retraction is of one publication, and the one that matters is the one that is or will be cited.
    cited = replace(match.paper, records=(record, *match.paper.records)) if record.formal else match.paper
    if claim.is_preprint:
        cited = match.paper
    if not is_offline:
        cited = await resolver.check_retraction(cited)
    finding = _verdict(evidence, match, cited, is_offline=is_offline)
    if finding.likely and finding.verdict != "ok" and cited.doi:  # asked just now, about a retraction
        witnesses = resolver.sources.crossref.known(DoiRef(cited.doi.lower())).records
        finding = replace(finding, witnesses=witnesses)
    return finding if is_offline else replace(finding, warnings=(*finding.warnings, *cited.warnings))


def _verdict(evidence: Evidence, match: Comparison, cited: Paper, *, is_offline: bool) -> Finding:
    claim, record = evidence.claim, match.record
    paper = replace(match.paper, retraction_unchecked=cited.retraction_unchecked)
    # Books have editions, and software has releases with titles and contributors of their own.
    problems = list(match.problems) if claim.is_paper or record.kind in _PAPERS else []
    notes = list(match.notes)
    excuse = _why_unlisted(claim, paper) if match.differs_in("venue") and not record.formal else ""
    if excuse:
        # A publication may have gained or lost an author since its preprint.
        excused = ("venue", "author") if match.shared_authors == 1 else ("venue",)
        problems = [problem for problem in problems if problem.field not in excused]
        notes.append(excuse)
    problems += _id_problems(evidence, match, is_confirmed=not excuse)
    withdrawn = cited.retraction or ("" if paper.published else paper.withdrawal)
    lacking = [*evidence.outages, *_doubts(match)]
    verdict: Verdict
    if withdrawn:
        verdict, problems = "retracted", [Problem("entry", withdrawn), *problems]
    elif lacking and not (problems and _is_beyond_doubt(claim, match)):
        return replace(_unchecked(lacking), paper=paper, record=record)
    else:
        verdict = "mismatch" if problems else "upgradable" if claim.is_preprint and paper.published else "ok"
    if claim.is_preprint and paper.published:
        notes += [f"Published in {paper.best.place} ({paper.best.id}).", *paper.notes]
    elif not record.formal:
        notes += [remark for remark in paper.remarks if remark != withdrawn]
    # Offline, dblp's word settles where and when, but arXiv may have the entry's names or title.
    has_enough = not lacking or (is_offline and not match.differs_in("author", "title"))
    is_certain = not withdrawn and has_enough and _is_certain(evidence, match)
    return Finding(
        verdict,
        tuple(problems),
        paper,
        record,
        tuple(notes),
        is_certain,
        warnings=() if is_offline else tuple(lacking),
        likely=is_certain or (not withdrawn and match.has_authors and match.likeness > NEAR_TITLE),
    )


def _doubts(match: Comparison) -> list[str]:
    """Whoever did not answer may know of a publication, or of the version that the entry describes."""
    paper = match.paper
    if paper.status == "unknown" and not match.record.formal:
        return list(paper.warnings) or ["Whether it has been published could not be established."]
    is_dblps_word = bool(match.record.formal and match.record.dblp_key)
    return list(paper.warnings) if match.problems and not is_dblps_word else []


def _is_beyond_doubt(claim: Claim, match: Comparison) -> bool:
    """The entry means this very publication of dblp's, so no other source can make it right."""
    if claim.is_preprint or not (match.record.formal and match.record.dblp_key):
        return False
    is_placed = bool(claim.venues) and not match.differs_in("venue")
    agreements = (not match.differs_in("title"), match.has_authors, not match.differs_in("year"))
    return is_named(claim, match.record) or (is_placed and sum(agreements) >= 2)


def _is_certain(evidence: Evidence, match: Comparison) -> bool:
    """Two of id, exact title and authors agree, and no id points to another paper by the same people."""
    claim = evidence.claim
    rivals = (p for p in evidence.named.values() if isinstance(p, Paper) and not _is_version(claim, p, match))
    if any(compare(claim, rival).has_authors for rival in rivals):
        return False
    if not evidence.is_named(match.paper):
        return match.has_authors and match.likeness == 1
    return not match.differs_in("title") or (match.has_authors and match.likeness > NEAR_TITLE)


def _is_meant(evidence: Evidence, match: Comparison) -> bool:
    """A report, a thesis or another edition of a book may share a paper's title without being that paper."""
    claim = evidence.claim
    could_be_paper = claim.kind == "misc" or bool(claim.venues)
    is_placed = bool(claim.year) and not match.differs_in("title", "venue", "year")
    return evidence.is_named(match.paper) or (could_be_paper and is_placed and match.record.kind in _PAPERS)


def _another_kind(evidence: Evidence, match: Comparison) -> Finding:
    if evidence.outages:
        return _unchecked(evidence.outages)
    if problems := _id_problems(evidence, match, is_confirmed=False):
        return Finding("mismatch", tuple(problems), match.paper, match.record)
    return Finding("skipped", notes=(_NOT_HELD, f"The nearest record is {match.paper}."))


def _absence(evidence: Evidence) -> Finding:
    claim = evidence.claim
    if evidence.outages:
        return _unchecked(evidence.outages)
    named = {ref: found for ref, found in evidence.named.items() if not isinstance(ref, DblpRef)}
    problems = [*_invalid_ids(claim), *(_id_problem(evidence, ref, "") for ref in named)]
    other = next((found for found in named.values() if isinstance(found, Paper)), None)
    subject = "this title by these authors" if claim.authors.names else "this title"
    places = "dblp, on arXiv or at Crossref" if claim.authors.names else "dblp or on arXiv"
    absent = f"No paper of {subject} is in {places}."
    if other and (claim.is_paper or other.best.kind in _PAPERS):
        problems.append(Problem("title", absent, untex(claim.title), other.title))
        return Finding("mismatch", tuple(problems), other, other.best)
    if not claim.is_paper:
        return Finding("skipped", notes=(_NOT_HELD, *(problem.message for problem in problems)))
    notes = tuple(f"The nearest record is {paper}." for paper in evidence.nearest[:1])
    return Finding("not_found", (*[Problem("entry", absent)] * bool(claim.title), *problems), notes=notes)


def _unchecked(reasons: Sequence[str]) -> Finding:
    distinct = tuple(dict.fromkeys(reasons))
    return Finding("unchecked", (Problem("entry", " ".join(distinct)),), warnings=distinct)


def _why_unlisted(claim: Claim, paper: Paper) -> str:
    """Why a venue may be right although only the preprint was found."""
    for said in (text for record in paper.records for text in (record.journal_ref, record.comment) if text):
        years = years_in(said)
        is_that_year = not years or not claim.year or any(abs(claim.year - year) <= 1 for year in years)
        if is_that_year and any(is_announced(venue, said) for venue in claim.venues):
            return f'Only the preprint was found, but its arXiv record says "{shorten(said)}".'
    if any(map(is_workshop, claim.venues)):
        return "The venue is unconfirmed: only the preprint was found, and many workshops are in no source."
    if claim.year and 0 <= claim.year - date.today().year <= 1:
        return "The venue is unconfirmed: only the preprint was found, and the publication may be too new."
    return ""


def _invalid_ids(claim: Claim) -> list[Problem]:
    return [
        Problem(name, f"{shorten(text)} is not a valid id.", text) for name, text in claim.bad_ids.items()
    ]


def _id_problems(evidence: Evidence, match: Comparison, *, is_confirmed: bool) -> list[Problem]:
    """The DOI of a publication that we could not confirm is not wrong for being unknown to us as well."""
    claim, record = evidence.claim, match.record
    problems = _invalid_ids(claim)
    for ref, found in evidence.named.items():
        if isinstance(ref, DblpRef) or is_carried(ref, match.paper.records):
            continue
        is_doi = isinstance(ref, DoiRef)
        if isinstance(found, Paper):
            is_wrong = not _is_version(claim, found, match)
        else:
            is_excused = is_doi and (not is_confirmed or _fits_link(ref, record))
            is_wrong = isinstance(found, NotFoundError) and not is_excused
        if is_wrong:
            own_doi = "" if match.differs_in("venue") else record.doi
            problems.append(_id_problem(evidence, ref, own_doi if is_doi else match.paper.arxiv_id))
    return problems


def _id_problem(evidence: Evidence, ref: Id, right: str) -> Problem:
    found = evidence.named[ref]
    said = f'{ref} is another paper, "{shorten(found.title)}".' if isinstance(found, Paper) else found.message
    advice = f" This one has {right}." * bool(right)
    problem = Problem(evidence.claim.ids[ref], said + advice, str(ref).partition(":")[2], right)
    return problem if isinstance(found, Paper) else replace(problem, kind="unknown id")


def _is_version(claim: Claim, named: Paper, match: Comparison) -> bool:
    """A preprint and its publication may not have been linked, but still have their authors in common."""
    if is_one(named, match.paper):
        return True
    other = compare(claim, named)
    is_unlinked = named.published != match.record.formal and not (match.paper.arxiv_id and named.arxiv_id)
    return other.has_authors and (not other.differs_in("title") or (is_unlinked and other.likeness > 0.5))


def _fits_link(ref: Id, record: Record) -> bool:
    """Not every DOI is in our sources. A publisher's number for an article is in its DOI and its link."""
    number = re.search(r"(?<!\d)\d{4,}$", str(ref))
    if not number or record.doi:
        return False
    return any(re.search(rf"[/=]{number[0]}/?$", link) for link in record.links)
