"""What to change in one entry whose paper is certain. Every new value comes from one record."""

import re

from ..bib.database import Entry
from ..bib.render import render
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.titles import same_title
from ..papers.venues import names_venue_of
from .authors import ANOTHER_ORDER, compare_authors
from .claim import ARXIV_FIELDS, LINK_FIELDS, VENUE_FIELDS, Claim, is_only_a_locator
from .comparison import is_named
from .places import is_in_dblp
from .report import Finding, Problem

_DESCRIPTIVE = ("title", "author", "venue", "year")
"""Any other problem, but for a second key, is about an id."""
_OF_THE_RECORD = (
    *VENUE_FIELDS, "editor", "series", "volume", "number", "pages", "publisher", "school", "isbn", "doi",
)  # fmt: skip
_OF_THE_OLD_VERSION = (
    "month", "day", "issue", "eid", "issn", "numpages", "address", "organization", "institution",
    "shortjournal", "pubstate",
)  # fmt: skip
_OF_DBLPS_EXPORT = ("biburl", "bibsource", "timestamp")


class Mending:
    def __init__(self, entry: Entry, claim: Claim, finding: Finding) -> None:
        assert finding.paper
        assert finding.record
        self._old, self._claim, self._paper = entry.values, claim, finding.paper
        self.kind = entry.block.kind
        self.values: dict[str, str | None] = {}
        """TeX by field name. None removes the field. Empty if nothing can be done."""
        self.unsettled = finding.problems
        self.summary = ""
        self.is_upgrade = is_upgrade = claim.is_preprint and _is_surely_published(finding.paper)
        self._record = finding.paper.best if is_upgrade else finding.record
        problems = [problem for problem in finding.problems if problem.field != "key"]
        moves = is_upgrade or any(problem.field == "venue" for problem in problems)
        if (moves or problems) and self._is_safe(moves):
            self._mend(problems, moves)
            corrected = ", ".join(problem.field for problem in problems if problem not in self.unsettled)
            self.summary = f"upgraded to {self._record.place}" if is_upgrade else f"corrected {corrected}"

    def _is_safe(self, moves: bool) -> bool:
        """Whether the record is surely the version to cite. The entry may mean one that our sources lack."""
        claim, record = self._claim, self._record
        if self.is_upgrade:
            return "crossref" not in self._old
        if not moves:
            return (
                bool(claim.venues or claim.ids) and not claim.is_preprint
                if record.formal
                else claim.is_preprint
            )
        if "crossref" in self._old or not (record.formal and record.dblp_key):
            return False
        is_same_sort = (claim.kind == "article") == (record.kind == "article")
        is_unique = is_same_sort and record.year == claim.year and not self._paper.other_versions
        return is_named(claim, record) or (is_unique and all(map(is_in_dblp, (*claim.venues, record.venue))))

    def _mend(self, problems: list[Problem], moves: bool) -> None:
        self._fields = render(self._record).fields
        left = [problem for problem in problems if not self._correct(problem)]
        if moves and any(problem.field not in _DESCRIPTIVE for problem in left):
            self.values = {}  # an id that nothing explains is not ours to carry over or to drop
            return
        if moves:
            self._move()
        self.unsettled = tuple(p for p in self.unsettled if p.field == "key" or (p in left and not moves))

    def _correct(self, problem: Problem) -> bool:
        if problem.field not in _DESCRIPTIVE:
            return bool(problem.expected) and self._swap_id(problem)
        if problem.field == "year" and "crossref" not in self._old:
            self._take_year()
            return True
        # One source alone may have the order wrong.
        is_doubtful = problem.message.startswith(ANOTHER_ORDER) and len(self._paper.sources) < 2
        if problem.field in ("title", "author") and problem.field in self._fields and not is_doubtful:
            self._take(problem.field)
            return True
        return False

    def _take(self, name: str) -> None:
        self.values[name] = self._fields[name]
        if name == "title":
            self.values["subtitle"] = None

    def _take_year(self) -> None:
        if "year" in self._fields:
            names = [name for name in ("year", "date") if name in self._old] or ["year"]
            self.values |= dict.fromkeys(names, self._fields["year"])

    def _swap_id(self, problem: Problem) -> bool:
        """In every field that gives the wrong one."""
        pattern = "(?i)" + re.escape(problem.found).replace("_", r"\\?_") + r"(?:v\d+)?(?!\w)"
        is_doi = problem.expected == self._record.doi
        right = self._fields["doi"] if is_doi else problem.expected
        for name in ("doi", *(LINK_FIELDS if is_doi else ARXIV_FIELDS)):
            swapped, count = re.subn(pattern, lambda _: right, self._old.get(name, ""))
            if count:
                self.values[name] = swapped
        return problem.field in self.values

    def _move(self) -> None:
        """The entry now cites the record, and keeps nothing that describes another version."""
        claim, record, old = self._claim, self._record, self._old
        self.kind = record.kind
        # The user's braces and spellings are worth keeping where they say the same.
        if not same_title(claim.title, record.title):
            self._take("title")
        is_whole = len(claim.authors.names) == len(record.authors)
        if "author" in self._fields and (
            not is_whole or compare_authors(claim.authors, record.authors).difference
        ):
            self._take("author")
        new = {name: value for name, value in self._fields.items() if name in _OF_THE_RECORD}
        if "journal" in new and "journal" not in old and ("journaltitle" in old or "date" in old):
            new = {"journaltitle": new.pop("journal")} | new
        stale = [*_OF_THE_RECORD, *_OF_THE_OLD_VERSION, *_OF_DBLPS_EXPORT * ("biburl" in old)]
        stale += [name for name in ("howpublished", "note", "type") if is_only_a_locator(old.get(name, ""))]
        self.values |= new | {name: None for name in stale if name in old and name not in new}
        self._take_year()
        if "url" in self._fields and re.search(r"^$|arxiv\.org|doi\.org", old.get("url", "")):
            self._take("url")
        if self._paper.arxiv_id and claim.is_preprint:
            self._keep_arxiv_id(self._paper.arxiv_id)

    def _keep_arxiv_id(self, arxiv_id: str) -> None:
        eprint = self.values.get("eprint") or self._old.get("eprint")
        if eprint and arxiv_id not in eprint:  # the field holds another archive's id
            self.values["arxivid"] = arxiv_id
        elif not eprint:
            self.values["eprint"] = arxiv_id
            if "archiveprefix" not in self._old and "eprinttype" not in self._old:
                self.values["archiveprefix"] = "arXiv"


def _is_surely_published(paper: Paper) -> bool:
    """A publication under another title must be the one that the authors name on arXiv."""
    if not paper.published or paper.retraction or paper.retraction_unchecked:
        return False
    return not paper.preprint or any(_points_to(r, paper.best) for r in paper.records if not r.formal)


def _points_to(preprint: Record, publication: Record) -> bool:
    return (
        same_title(preprint.title, publication.title)
        or publication.doi.lower() in preprint.claimed_dois
        or names_venue_of(f"{preprint.journal_ref} {preprint.comment}", publication)
    )
