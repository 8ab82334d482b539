"""The edits that certain findings call for."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from ..bib.database import Entry
from ..bib.diff import unified_diff
from ..bib.editing import edit_entry
from ..bib.file import BibFile, Splice
from .claim import Claim
from .mending import Mending
from .report import Edit, Finding, Report, Verdict


class Repairs:
    def __init__(self, entries: Sequence[Entry], claims: Sequence[Claim], report: Report) -> None:
        self.edits: list[Edit] = []
        self._splices: dict[BibFile, list[tuple[Entry, list[Splice]]]] = defaultdict(list)
        parents = {entry.first("crossref").lower() for entry in entries}
        left = []
        for entry, claim, finding in zip(entries, claims, report.entries, strict=True):
            may_edit = finding.certain and not entry.undefined and entry.key.lower() not in parents
            rest = self._mend(entry, claim, finding) if may_edit else finding
            if rest.problems or rest.verdict == "upgradable":
                left.append(rest)
        self.left = replace(report, entries=left)

    def _mend(self, entry: Entry, claim: Claim, finding: Finding) -> Finding:
        """Returns what remains to be done by hand."""
        plan = Mending(entry, claim, finding)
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
        is_stale = claim.is_preprint and not plan.is_upgrade
        verdict: Verdict = "upgradable" if is_stale and finding.paper and finding.paper.published else "ok"
        return replace(finding, problems=plan.unsettled, verdict="mismatch" if is_wrong else verdict)

    def touches(self, file: BibFile) -> bool:
        return file in self._splices

    def text_of(self, file: BibFile) -> str:
        return file.spliced(splice for _, splices in self._splices.get(file, ()) for splice in splices)

    def diff_of(self, file: BibFile) -> str:
        return unified_diff(file, [(entry.block, splices) for entry, splices in self._splices.get(file, ())])
