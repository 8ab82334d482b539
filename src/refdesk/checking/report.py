"""What a check found, and what a fix changes."""

from collections import Counter
from typing import Any, Literal, get_args

from msgspec import Struct

from ..matching.comparison import Problem
from ..notes import Note
from ..papers.paper import Paper
from ..papers.record import Record

Verdict = Literal[
    "retracted",
    "not_found",
    "mismatch",
    "malformed",
    "unchecked",
    "unconfirmed",
    "upgradable",
    "skipped",
    "ok",
]
GRAVEST_FIRST: tuple[Verdict, ...] = get_args(Verdict)
WRONG: tuple[Verdict, ...] = ("retracted", "not_found", "mismatch", "malformed")


class Finding(Struct, frozen=True):
    """The outcome for one entry."""

    verdict: Verdict
    problems: tuple[Problem, ...] = ()
    paper: Paper | None = None
    record: Record | None = None
    """The version of the paper that the entry was compared with."""
    notes: tuple[str, ...] = ()
    certain: bool = False
    """The entry can only mean this paper, and nobody's answer is lacking."""
    pending: bool = False
    """The deadline came first."""
    shortfalls: tuple[Note, ...] = ()
    exists: bool | None = None
    """Whether the cited work is real, whatever is wrong with the entry. None if that is not known."""
    likely: bool = False
    """It probably means this paper."""
    witnesses: tuple[Record, ...] = ()
    """What the publisher says of the paper's publications, to check a change against."""
    key: str = ""
    file: str = ""
    line: int = 0
    """0 in a paper's reference list."""
    text: str = ""
    """As printed, in a paper's reference list."""

    def to_json(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "file": self.file,
            "line": self.line,
            "verdict": self.verdict,
            "exists": self.exists,
            "problems": [problem.to_json() for problem in self.problems],
            "paper": self.paper and self.paper.to_json(),
            "comparedWith": self.record and self.record.id,
            "notes": list(self.notes),
        } | ({"text": self.text} if self.text else {})

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Report(Struct, frozen=True):
    entries: list[Finding]
    """In the order of the files."""
    missing: list[str]
    """Keys that the document cites and no file has."""
    warnings: list[str]
    retractions_unchecked: bool = False
    """Crossref should have answered, and did not."""
    is_partial: bool = False
    """One of several papers, or a part of the citing document, could not be read."""

    @property
    def counts(self) -> dict[Verdict, int]:
        counts = Counter(entry.verdict for entry in self.entries)
        return {verdict: counts[verdict] for verdict in GRAVEST_FIRST if counts[verdict]}

    @property
    def has_errors(self) -> bool:
        return bool(self.missing) or any(entry.verdict in WRONG for entry in self.entries)

    @property
    def is_complete(self) -> bool:
        return not (self.retractions_unchecked or self.is_partial or "unchecked" in self.counts)

    def to_json(self) -> dict[str, Any]:
        return {
            "entries": [entry.to_json() for entry in self.entries],
            "counts": self.counts,
            "missing": self.missing,
            "warnings": self.warnings,
        }


class Edit(Struct, frozen=True):
    key: str
    file: str
    line: int
    summary: str
    entry: str
    """The entry as it reads afterwards."""
    doubt: str = ""
    """Why the edit is not made unless it is accepted."""
    diff: str = ""
    """Of a suggestion, which `Fix.diff` leaves out."""

    def to_json(self) -> dict[str, Any]:
        shape = {name: getattr(self, name) for name in self.__struct_fields__}
        return {name: value for name, value in shape.items() if value or name not in ("doubt", "diff")}


class Fix(Struct, frozen=True):
    edits: list[Edit]
    diff: str
    """In unified form."""
    written: list[str]
    """The files that were changed."""
    report: Report
    """The verdicts before the edits."""
    left: Report
    """What the edits do not settle."""
    text: str | None = None
    """The mended BibTeX, if it was given as text."""
    suggestions: list[Edit] = []
    """Edits that are likely but not certain."""

    @property
    def warnings(self) -> list[str]:
        return self.report.warnings

    def to_json(self) -> dict[str, Any]:
        edits = [edit.to_json() for edit in self.edits]
        shape = {"edits": edits, "diff": self.diff, "written": self.written} | self.report.to_json()
        shape["suggestions"] = [edit.to_json() for edit in self.suggestions]
        return shape if self.text is None else shape | {"text": self.text}
