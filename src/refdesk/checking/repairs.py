"""The edits that certain findings call for."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from ..bib.database import Entry
from ..bib.diff import unified_diff
from ..bib.editing import edit_entry
from ..bib.file import BibFile, Splice
from ..bib.render import render
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import ArxivRef
from ..papers.titles import same_title
from ..papers.venues import names_venue_of
from .authors import ANOTHER_ORDER, compare_authors
from .claim import LINK_FIELDS, VENUE_FIELDS, Claim, is_only_a_locator
from .comparison import is_named
from .places import is_in_dblp
from .report import Edit, Finding, Problem, Report

Values = dict[str, str | None]
"""TeX by field name. None removes the field."""

_OF_THE_VENUE = (
    *VENUE_FIELDS,
    "editor",
    "series",
    "volume",
    "number",
    "pages",
    "publisher",
    "school",
    "isbn",
)
_OF_THE_OLD_VERSION = (
    "month", "day", "issue", "eid", "issn", "numpages", "address", "location", "organization", "institution",
    "shortjournal", "pubstate", "biburl", "bibsource", "timestamp",
)  # fmt: skip


class Repairs:
    def __init__(self, entries: Sequence[Entry], claims: Sequence[Claim], report: Report) -> None:
        self.edits: list[Edit] = []
        self._splices: dict[BibFile, list[tuple[Entry, list[Splice]]]] = defaultdict(list)
        parents = {entry.first("crossref").lower() for entry in entries}
        left = []
        for entry, claim, finding in zip(entries, claims, report.entries, strict=True):
            may_edit = finding.certain and not entry.undefined and entry.key.lower() not in parents
            rest = self._mend(entry, claim, finding) if may_edit else finding
            if rest and (rest.problems or rest.verdict == "upgradable"):
                left.append(rest)
        self.left = replace(report, entries=left)

    def _mend(self, entry: Entry, claim: Claim, finding: Finding) -> Finding | None:
        """Returns what remains to be done by hand."""
        plan = _Plan(entry, claim, finding)
        file, block = entry.file, entry.block
        splices = edit_entry(file, block, plan.kind, plan.values) if plan.values else []
        if not splices:
            return finding
        mended = file.spliced(splices, block.start, block.end)
        if not file.can_hold(mended):
            return replace(
                finding, notes=(*finding.notes, f"The correction cannot be written in {file.codec}.")
            )
        self._splices[file].append((entry, splices))
        self.edits.append(Edit(finding.key, finding.file, finding.line, plan.summary, mended))
        is_wrong = any(problem.field != "key" for problem in plan.unsettled)
        return replace(finding, problems=plan.unsettled, verdict="mismatch" if is_wrong else "ok")

    def touches(self, file: BibFile) -> bool:
        return file in self._splices

    def text_of(self, file: BibFile) -> str:
        return file.spliced(splice for _, splices in self._splices.get(file, ()) for splice in splices)

    def diff_of(self, file: BibFile) -> str:
        return unified_diff(file, [(entry.block, splices) for entry, splices in self._splices.get(file, ())])


class _Plan:
    """What to change in one entry. Every new value comes from one record."""

    def __init__(self, entry: Entry, claim: Claim, finding: Finding) -> None:
        assert finding.paper
        assert finding.record
        self._entry, self._claim, self._paper = entry, claim, finding.paper
        self.kind = entry.block.kind
        self.values: Values = {}
        self.summary = ""
        self.unsettled = finding.problems
        wrong = {problem.field for problem in finding.problems} - {"key"}
        upgrades = claim.is_preprint and _is_surely_published(finding.paper)
        self._record = finding.paper.best if upgrades else finding.record
        if not (upgrades or wrong) or ("venue" in wrong and not self._is_surely_elsewhere(wrong)):
            return
        self._fields = render(self._record).fields
        settled = {problem for problem in finding.problems if self._correct(problem)}
        if upgrades or "venue" in wrong:
            if any(
                p.field not in ("title", "author", "venue", "year", "key")
                for p in set(finding.problems) - settled
            ):
                self.values = {}  # an id that nothing explains is not ours to carry over or to drop
                return
            self._move()
            settled |= {
                problem for problem in finding.problems if problem.field in ("venue", "year", "author")
            }
        self.unsettled = tuple(problem for problem in finding.problems if problem not in settled)
        corrected = ", ".join(problem.field for problem in finding.problems if problem in settled)
        self.summary = f"upgraded to {self._record.place}" if upgrades else f"corrected {corrected}"

    def _is_surely_elsewhere(self, wrong: set[str]) -> bool:
        """Otherwise the entry may well cite a version that our sources lack."""
        claim, record = self._claim, self._record
        if not record.formal or "crossref" in self._entry.values or self._paper.other_versions:
            return False
        is_same_year = record.year == claim.year and bool(record.dblp_key)
        return is_named(claim, record) or (
            is_same_year and all(map(is_in_dblp, claim.venues)) and is_in_dblp(record.venue)
        )

    def _correct(self, problem: Problem) -> bool:
        if problem.message.startswith(ANOTHER_ORDER) and len(self._paper.sources) < 2:
            return False  # one source alone may have it wrong
        if problem.field in ("title", "author") and problem.field in self._fields:
            self._take(problem.field)
        elif problem.field == "year" and "crossref" not in self._entry.values:
            # Without a venue or an id, the entry may mean a version of that year which we lack.
            if not (self._claim.venues or self._claim.ids):
                return False
            self._take_year()
        elif problem.field not in ("venue", "year", "key", "title", "author") and problem.expected:
            return self._swap_id(problem)
        else:
            return False
        return True

    def _take(self, name: str) -> None:
        self.values[name] = self._fields[name]
        if name == "title":
            self.values["subtitle"] = None

    def _take_year(self) -> None:
        if self._record.year and self._record.year != self._claim.year:
            names = [name for name in ("year", "date") if name in self._entry.values] or ["year"]
            self.values |= dict.fromkeys(names, str(self._record.year))

    def _swap_id(self, problem: Problem) -> bool:
        """In every field that gives the wrong one."""
        pattern = "(?i)" + re.escape(problem.found).replace("_", r"\\?_") + r"(?:v\d+)?(?!\w)"
        is_doi = problem.expected.startswith("10.")
        places = (
            ("doi", *LINK_FIELDS)
            if is_doi
            else ("doi", "eprint", "volume", "howpublished", "note", *VENUE_FIELDS, *LINK_FIELDS)
        )
        right = self._fields.get("doi", "") if is_doi else problem.expected
        for name in (name for name in places if name in self._entry.values and right):
            swapped, count = re.subn(pattern, lambda _: right, self._entry.values[name])
            self.values |= {name: swapped} if count else {}
        return problem.field in self.values

    def _move(self) -> None:
        """The entry now cites the record, and keeps nothing that describes another version."""
        claim, record, old = self._claim, self._record, self._entry.values
        fields = dict(self._fields)
        if "journal" in fields and ("journaltitle" in old or ("date" in old and "journal" not in old)):
            fields["journaltitle"] = fields.pop("journal")
        self.kind = record.kind
        # The user's braces and spellings are worth keeping where they say the same.
        if not same_title(claim.title, record.title):
            self._take("title")
        agreement = compare_authors(claim.authors, record.authors)
        is_whole = len(claim.authors.names) >= len(record.authors)
        if "author" in fields and (agreement.difference or not is_whole):
            self._take("author")
        present = {field.name for field in self._entry.block.fields}
        self.values |= {
            name: None for name in (*_OF_THE_VENUE, *_OF_THE_OLD_VERSION, "doi") if name in present
        }
        self.values |= {
            name: None for name in ("howpublished", "note", "type") if is_only_a_locator(old.get(name, ""))
        }
        self.values |= {name: value for name, value in fields.items() if name in (*_OF_THE_VENUE, "doi")}
        self._take_year()
        if "url" in fields and re.search(r"^$|arxiv\.org|doi\.org", old.get("url", "")):
            self._take("url")
        arxiv_id = self._paper.arxiv_id
        has_id = any(isinstance(ref, ArxivRef) for ref in claim.ids)
        if arxiv_id and (claim.is_preprint or has_id) and "eprint" not in old:
            self.values["eprint"] = arxiv_id
            if not self._entry.first("archiveprefix", "eprinttype"):
                self.values["archiveprefix"] = "arXiv"


def _is_surely_published(paper: Paper) -> bool:
    """A publication under another title must be the one that the authors name on arXiv."""
    best = paper.best
    if not paper.published or paper.retraction or paper.retraction_unchecked:
        return False
    return not paper.preprint or any(
        _points_to(record, best) for record in paper.records if not record.formal
    )


def _points_to(preprint: Record, publication: Record) -> bool:
    return (
        same_title(preprint.title, publication.title)
        or publication.doi.lower() in preprint.claimed_dois
        or names_venue_of(f"{preprint.journal_ref} {preprint.comment}", publication)
    )
