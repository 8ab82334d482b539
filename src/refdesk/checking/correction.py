"""What to change in one entry, and what speaks against doing so unasked.

An entry is mended whole or not at all, and every new value comes from one record.
"""

import re

from msgspec.structs import replace

from ..formats.bibtex.biblatex import FIELD_NAMES
from ..formats.bibtex.database import Entry
from ..formats.bibtex.habits import Habits, dialect_of
from ..formats.bibtex.names import in_order, order_of, rewritten
from ..formats.bibtex.references import ARXIV_FIELDS, LINK_FIELDS, VENUE_FIELDS, is_only_a_locator
from ..formats.bibtex.render import render
from ..matching.authors import compare_authors
from ..matching.comparison import Problem
from ..matching.titles import same_title
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.reference import Reference
from .doubts import doubts_about_correction, doubts_about_upgrade, slight_changes, unconfirmed_changes
from .report import Finding

_OF_THE_RECORD = (
    *VENUE_FIELDS, "editor", "series", "volume", "number", "pages", "publisher", "school", "isbn", "doi",
)  # fmt: skip
_OF_THE_OLD_VERSION = (
    "month", "day", "issue", "eid", "issn", "numpages", "address", "organization", "institution",
    "shortjournal", "pubstate", "version",
)  # fmt: skip
_OF_DBLPS_EXPORT = ("biburl", "bibsource", "timestamp")


def correction_of(
    entry: Entry, reference: Reference, finding: Finding, habits: Habits, *, may_upgrade: bool
) -> "Correction | None":
    """None if there is nothing to do, or nothing that one record could put right."""
    paper, record = finding.paper, finding.record
    if not (paper and record and finding.likely):
        return None
    problems = [
        problem for problem in finding.problems if problem.field != "key" and problem.kind != "unconfirmed"
    ]
    is_upgrade = may_upgrade and reference.is_preprint and paper.published and not paper.retraction
    moves = is_upgrade or any(problem.field == "venue" for problem in problems)
    if is_upgrade:
        record = paper.best
    elif not problems or record.formal == reference.is_preprint:
        return None  # the record is not of the version that the entry cites
    if moves and "crossref" in entry.values:
        return None
    correction = Correction(entry, reference, paper, record, habits)
    if not all(map(correction.correct, problems)):
        return None
    if moves:
        correction.move()
    if is_upgrade:
        correction.summary = f"upgraded to {record.place}"
        correction.doubts = list(doubts_about_upgrade(entry, finding, paper))
    else:
        correction.summary = f"corrected {', '.join(problem.field for problem in problems)}"
        correction.doubts = list(doubts_about_correction(reference, finding, problems, record))
    correction.doubts += unconfirmed_changes(
        correction.values, record, [*paper.records, *finding.witnesses], moves=moves
    )
    correction.doubts += slight_changes(correction.values, reference, record, paper.records)
    correction.is_upgrade = is_upgrade
    return correction


class Correction:
    def __init__(
        self, entry: Entry, reference: Reference, paper: Paper, record: Record, habits: Habits
    ) -> None:
        self._old, self._reference, self._paper, self._record = entry.values, reference, paper, record
        self._name_order = order_of(entry.first("author")) or habits.name_order
        self._fields = replace(habits, name_order=self._name_order).fitted(render(record).fields, record)
        self._is_biblatex = "biblatex" in (dialect_of(entry), habits.format) or "date" in self._old
        self.kind = entry.block.kind
        self.values: dict[str, str | None] = {}
        """TeX by field name. None removes the field."""
        self.summary = ""
        self.doubts: list[str] = []
        """With any, the edit is only a suggestion."""
        self.is_upgrade = False

    def correct(self, problem: Problem) -> bool:
        """False if the record has nothing to put in its place."""
        if problem.field == "title":
            self._take_title()
        elif problem.field == "author":
            self._take_authors()
            return bool(self._record.authors)
        elif problem.field == "year":
            self._take_year()
            self.values |= {name: None for name in ("month", "day") if name in self._old}  # of the wrong year
            return "crossref" not in self._old
        elif problem.field in ("volume", "number", "pages"):
            self.values[problem.field] = self._fields.get(problem.field)
            return problem.field in self._fields and problem.field in self._old
        elif problem.field != "venue":
            return bool(problem.expected) and self._swap_id(problem)
        return True

    def move(self) -> None:
        """The entry now cites the record, and keeps nothing that describes another version."""
        reference, record, old = self._reference, self._record, self._old
        self.kind = record.kind
        # The user's braces and spellings are worth keeping where they say the same.
        if not same_title(reference.title, record.title):
            self._take_title()
        if not reference.authors.names or compare_authors(reference.authors, record.authors).difference:
            self._take_authors()
        new = {self._named(name): value for name, value in self._fields.items() if name in _OF_THE_RECORD}
        stale = [*_OF_THE_RECORD, *_OF_THE_OLD_VERSION, *(_OF_DBLPS_EXPORT if "biburl" in old else ())]
        stale += [name for name in ("howpublished", "note", "type") if is_only_a_locator(old.get(name, ""))]
        self.values |= new | {name: None for name in stale if name in old and name not in new}
        self._take_year()
        if "url" in self._fields and re.search(r"^$|arxiv\.org|doi\.org", old.get("url", "")):
            self.values["url"] = self._fields["url"]
        if self._paper.arxiv_id and reference.is_preprint:
            self._keep_arxiv_id(self._paper.arxiv_id)

    def _named(self, field: str) -> str:
        """In the dialect of the entry or its file. A field that the entry has keeps its name."""
        if self._is_biblatex and field.lower() not in self._old:
            return FIELD_NAMES.get(field, field)
        return field.lower()

    def _take_title(self) -> None:
        # dblp's own form would print a formula's TeX as text, and let a style lower "LoRA".
        self.values |= {"title": render(self._record, "short").fields["title"], "subtitle": None}

    def _take_authors(self) -> None:
        if self._record.authors:
            claimed = self._reference.authors
            field = rewritten(claimed, self._record)
            self.values["author"] = field if claimed.names else in_order(field, self._name_order)

    def _take_year(self) -> None:
        if "year" in self._fields:
            names: list[str] = [name for name in ("year", "date") if name in self._old]
            self.values |= dict.fromkeys(names or [self._named("year")], self._fields["year"])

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

    def _keep_arxiv_id(self, arxiv_id: str) -> None:
        eprint = self.values.get("eprint") or self._old.get("eprint")
        if eprint and arxiv_id not in eprint:  # the field holds another archive's id
            self.values["arxivid"] = arxiv_id
        elif not eprint:
            self.values["eprint"] = arxiv_id
            if "archiveprefix" not in self._old and "eprinttype" not in self._old:
                self.values[self._named("archivePrefix")] = "arXiv"
