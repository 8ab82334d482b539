"""Findings as text, the same for a terminal and for a model."""

from ..text import shorten
from .report import GRAVEST_FIRST, Finding, Report

_LONGEST_QUOTE = 600
PRIVACY = "Only references are sent to the services, never the text of a paper."
_IS_REAL = {
    True: "The work exists; the entry has a slip.",
    False: "It may be invented, or be a work that these sources do not list.",
}


def is_listed(finding: Finding) -> bool:
    """Whatever is not plainly in order, so that nobody takes it for confirmed."""
    return finding.verdict != "ok" or bool(finding.problems)


def worth_telling(report: Report) -> list[Finding]:
    """Gravest first. Entries that were skipped or unchecked have nothing to tell but their keys."""
    told = [e for e in report.entries if is_listed(e) and e.verdict not in ("unchecked", "skipped")]
    return sorted(told, key=_gravity)


def in_reading_order(report: Report) -> list[Finding]:
    """A file that is to be edited keeps its order. Of a paper, a chair first needs what was found nowhere."""
    if not any(finding.text for finding in report.entries):
        return report.entries
    return sorted(report.entries, key=_gravity)


def _gravity(finding: Finding) -> tuple[bool, int]:
    return not (finding.text and finding.exists is False), GRAVEST_FIRST.index(finding.verdict)


def details(finding: Finding) -> list[str]:
    lines = [f"As printed: {shorten(finding.text, _LONGEST_QUOTE)}"] if finding.text else []
    for problem in finding.problems:
        field = f"{problem.field} (unconfirmed)" if problem.kind == "unconfirmed" else problem.field
        lines.append(problem.message if problem.field == "entry" else f"{field}: {problem.message}")
    if finding.exists is not None and finding.verdict in ("mismatch", "not_found"):
        lines.append(_IS_REAL[finding.exists])
    if finding.record and finding.verdict in ("mismatch", "retracted", "unconfirmed"):
        lines.append(f"Compared with {finding.record.id} ({finding.record.place}).")
    return [*lines, *finding.notes]


def summary(report: Report) -> str:
    total = len(report.entries)
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in report.counts.items())
    text = f"{total:,} {'entry' if total == 1 else 'entries'}"
    text += f": {counts}." if counts else "."
    return f"{text} Cited but missing: {len(report.missing):,}." if report.missing else text
