"""Findings as text, the same for a terminal and for a model."""

from .report import GRAVEST_FIRST, Finding, Report


def worth_telling(report: Report) -> list[Finding]:
    """Gravest first. Entries that are in order, skipped or unchecked are only counted."""
    told = [
        e for e in report.entries if e.verdict != "unchecked" and (e.problems or e.verdict == "upgradable")
    ]
    return sorted(told, key=lambda entry: GRAVEST_FIRST.index(entry.verdict))


def details(finding: Finding) -> list[str]:
    lines = [p.message if p.field == "entry" else f"{p.field}: {p.message}" for p in finding.problems]
    if finding.record and finding.verdict in ("mismatch", "retracted"):
        lines.append(f"Compared with {finding.record.id} ({finding.record.place}).")
    return [*lines, *finding.notes]


def summary(report: Report) -> str:
    total = len(report.entries)
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in report.counts.items())
    text = f"{total:,} {'entry' if total == 1 else 'entries'}"
    text += f": {counts}." if counts else "."
    return f"{text} Cited but missing: {len(report.missing):,}." if report.missing else text
