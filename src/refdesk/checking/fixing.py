"""`fix`: checks the chosen entries, and writes the edits that are certain or accepted."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..errors import InvalidInputError
from ..formats.bibtex.database import Entry
from ..formats.bibtex.diff import Change, unified_diff
from ..formats.bibtex.editing import edit_entry
from ..formats.bibtex.file import BibFile
from ..formats.bibtex.habits import Habits, Sample
from ..formats.bibtex.storage import BibStorage
from ..papers.reference import Reference
from ..text import shorten
from .checker import Checker, Job
from .correction import correction_of
from .report import Edit, Finding, Fix, Report

Keys = str | Sequence[str]
"""Each string may hold several, separated by commas, which no key can contain."""


class Choice(Struct, frozen=True):
    """What the user wants changed."""

    only: Keys = ()
    skip: Keys = ()
    accept: Keys = ()
    upgrade: bool = True


async def fix(
    checker: Checker, job: Job, choice: Choice, storage: BibStorage | None, timeout: float | None
) -> Fix:
    """Without `storage`, nothing is written."""
    only, skip, accept = (
        _keys(given, job.all_entries) for given in (choice.only, choice.skip, choice.accept)
    )
    job = job.keeping(lambda entry: entry.key.lower() not in skip and (not only or entry.key.lower() in only))
    report = await checker.check(job, timeout)
    plan = _Plan(job.all_entries, accept, may_upgrade=choice.upgrade)
    left = await asyncio.to_thread(plan.make, job.entries, job.references, report)
    for key in sorted(accept - {edit.key.lower() for edit in plan.edits}):
        report.warnings.append(f"There is no suggestion to accept for {shorten(key)}.")
    written: list[str] = []
    for file in job.files:
        if storage and file is not job.text and plan.touches(file):
            try:
                await asyncio.to_thread(storage.rewrite, file, plan.text_of(file))
            except InvalidInputError as refusal:
                if written:
                    raise InvalidInputError(f"{refusal} Already written: {', '.join(written)}.") from None
                raise
            written.append(file.name)
    diff = "".join(map(plan.diff_of, job.files))
    text = plan.text_of(job.text) if job.text else None
    return Fix(plan.edits, diff, written, report, left, text, plan.suggestions)


def _keys(given: Keys, entries: Sequence[Entry]) -> set[str]:
    """In lower case, as BibTeX compares them. A mistyped key must not leave its entry unprotected."""
    typed = given if isinstance(given, str) else ",".join(given)
    keys = [key.strip() for key in typed.split(",") if key.strip()]
    present = {entry.key.lower() for entry in entries} if keys else set()
    for key in keys:
        if key.lower() not in present:
            raise InvalidInputError(f"No entry has the key {shorten(key)!r}, so nothing was changed.")
    return {key.lower() for key in keys}


def _is_kept(entry: Entry) -> bool:
    """The field `refdesk = {keep}` protects an entry for good."""
    return "keep" in entry.first("refdesk").lower()


class _Plan:
    """The edits that findings call for: those that are made, and those that are only suggested."""

    def __init__(self, neighbours: Sequence[Entry], accepted: Collection[str], *, may_upgrade: bool) -> None:
        """`accepted` keys are in lower case."""
        self._accepted, self._may_upgrade = accepted, may_upgrade
        self._parents = {entry.parent_key for entry in neighbours}
        self._neighbours = neighbours
        self._habits: dict[BibFile, Habits] = {}
        self.edits: list[Edit] = []
        self.suggestions: list[Edit] = []
        self._changes: dict[BibFile, list[Change]] = defaultdict(list)

    def make(self, entries: Sequence[Entry], references: Sequence[Reference], report: Report) -> Report:
        """Returns what remains to be done by hand."""
        left = []
        for entry, reference, finding in zip(entries, references, report.entries, strict=True):
            may_edit = not (_is_kept(entry) or entry.undefined or entry.key.lower() in self._parents)
            rest = self._correct(entry, reference, finding) if may_edit else finding
            awaits_upgrade = rest.verdict == "upgradable" and self._may_upgrade and not _is_kept(entry)
            if awaits_upgrade or any(problem.kind != "unconfirmed" for problem in rest.problems):
                left.append(rest)
        return replace(report, entries=left)

    def _habits_of(self, file: BibFile) -> Habits:
        if file not in self._habits:
            self._habits[file] = Sample(entry for entry in self._neighbours if entry.file is file).habits()
        return self._habits[file]

    def _correct(self, entry: Entry, reference: Reference, finding: Finding) -> Finding:
        if not finding.problems and finding.verdict != "upgradable":
            return finding
        correction = correction_of(
            entry, reference, finding, self._habits_of(entry.file), may_upgrade=self._may_upgrade
        )
        file, block = entry.file, entry.block
        splices = edit_entry(file, block, correction.kind, correction.values) if correction else []
        if not correction or not splices:
            return finding
        if not file.can_hold("".join(filter(None, correction.values.values()))):
            return replace(finding, notes=(*finding.notes, "The correction needs a file saved as UTF-8."))
        corrected = file.spliced(splices, block.start, block.end)
        edit = Edit(
            finding.key,
            finding.file,
            finding.line,
            correction.summary,
            corrected,
            " ".join(correction.doubts),
        )
        if edit.doubt and entry.key.lower() not in self._accepted:
            self.suggestions.append(replace(edit, diff=unified_diff(file, [(block, splices)])))
            return finding
        self._changes[file].append((block, splices))
        self.edits.append(edit)
        is_stale = (
            reference.is_preprint and not correction.is_upgrade and finding.paper and finding.paper.published
        )
        duplicates = tuple(problem for problem in finding.problems if problem.field == "key")
        return replace(finding, problems=duplicates, verdict="upgradable" if is_stale else "ok")

    def touches(self, file: BibFile) -> bool:
        return file in self._changes

    def text_of(self, file: BibFile) -> str:
        return file.spliced(splice for _, splices in self._changes.get(file, ()) for splice in splices)

    def diff_of(self, file: BibFile) -> str:
        return unified_diff(file, self._changes.get(file, ()))
