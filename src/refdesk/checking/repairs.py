"""The edits that findings call for: those that are made, and those that are only suggested."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from ..formats.bibtex.database import Entry
from ..formats.bibtex.diff import unified_diff
from ..formats.bibtex.editing import edit_entry
from ..formats.bibtex.file import BibFile, Splice
from ..papers.reference import Reference
from .correction import correction_of
from .report import Edit, Finding, Report


def is_kept(entry: Entry) -> bool:
    """The field `refdesk = {keep}` protects an entry for good."""
    return "keep" in entry.first("refdesk").lower()


class Repairs:
    def __init__(self, parents: Collection[str], accepted: Collection[str], *, may_upgrade: bool) -> None:
        """Keys are in lower case. `parents` are entries that others inherit from."""
        self._parents, self._accepted, self._may_upgrade = parents, accepted, may_upgrade
        self.edits: list[Edit] = []
        self.suggestions: list[Edit] = []
        self._splices: dict[BibFile, list[tuple[Entry, list[Splice]]]] = defaultdict(list)

    def plan(self, entries: Sequence[Entry], references: Sequence[Reference], report: Report) -> Report:
        """Returns what remains to be done by hand."""
        left = []
        for entry, reference, finding in zip(entries, references, report.entries, strict=True):
            may_edit = not (is_kept(entry) or entry.undefined or entry.key.lower() in self._parents)
            rest = self._mend(entry, reference, finding) if may_edit else finding
            awaits_upgrade = rest.verdict == "upgradable" and self._may_upgrade and not is_kept(entry)
            if rest.problems or awaits_upgrade:
                left.append(rest)
        return replace(report, entries=left)

    def _mend(self, entry: Entry, reference: Reference, finding: Finding) -> Finding:
        correction = correction_of(entry, reference, finding, may_upgrade=self._may_upgrade)
        file, block = entry.file, entry.block
        splices = edit_entry(file, block, correction.kind, correction.values) if correction else []
        if not correction or not splices:
            return finding
        if not file.can_hold("".join(correction.values[name] or "" for name in correction.values)):
            return replace(finding, notes=(*finding.notes, "The correction needs a file saved as UTF-8."))
        mended = file.spliced(splices, block.start, block.end)
        edit = Edit(
            finding.key, finding.file, finding.line, correction.summary, mended, " ".join(correction.doubts)
        )
        if edit.doubt and entry.key.lower() not in self._accepted:
            self.suggestions.append(replace(edit, diff=unified_diff(file, [(block, splices)])))
            return finding
        self._splices[file].append((entry, splices))
        self.edits.append(edit)
        is_stale = (
            reference.is_preprint and not correction.is_upgrade and finding.paper and finding.paper.published
        )
        duplicates = tuple(problem for problem in finding.problems if problem.field == "key")
        return replace(finding, problems=duplicates, verdict="upgradable" if is_stale else "ok")

    def touches(self, file: BibFile) -> bool:
        return file in self._splices

    def text_of(self, file: BibFile) -> str:
        return file.spliced(splice for _, splices in self._splices.get(file, ()) for splice in splices)

    def diff_of(self, file: BibFile) -> str:
        return unified_diff(file, [(entry.block, splices) for entry, splices in self._splices.get(file, ())])
