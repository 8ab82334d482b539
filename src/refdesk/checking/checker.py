"""Reads the entries of `.bib` files, and gives each a verdict."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..bib.cited import EVERY_KEY, cited_keys
from ..bib.database import Entry, read_entries
from ..bib.file import BibFile
from ..bib.storage import BibStorage
from ..errors import InvalidInputError, RefdeskError
from ..lookup.batch import PendingError, Runner, distinct_warnings
from ..lookup.resolver import Resolver
from ..settings import Settings
from ..text import one_line
from ..workspace import Workspace
from .claim import Claim, read_claim
from .judge import judge
from .report import Finding, Problem, Report

StrPath = str | Path

TEXT_NAME = "text"
_MOST_NAMES = 5


class Job(Struct):
    """What one call works on."""

    files: list[BibFile]
    text: BibFile | None
    """The one of them that was given as text."""
    all_entries: list[Entry]
    entries: list[Entry]
    """Those to check."""
    claims: list[Claim]
    missing: list[str]
    warnings: list[str]
    started: float

    def keeping(self, is_wanted: Callable[[Entry], bool]) -> "Job":
        kept = [pair for pair in zip(self.entries, self.claims, strict=True) if is_wanted(pair[0])]
        return replace(self, entries=[entry for entry, _ in kept], claims=[claim for _, claim in kept])


class Checker:
    def __init__(self, resolver: Resolver, runner: Runner, settings: Settings) -> None:
        self._resolver = resolver
        self._runner = runner
        self._settings = settings

    def load(
        self, paths: Sequence[StrPath], text: str | None, cited: StrPath | None, workspace: Workspace
    ) -> Job:
        started, limit = time.monotonic(), self._settings.bib_max_bytes
        once = {workspace.locate(path): path for path in paths}.values()
        files = list(map(BibStorage(workspace, self._settings).read, once))
        if text is not None:
            if len(text) > limit:
                raise InvalidInputError(f"The text is larger than {limit:,} bytes (setting bib_max_bytes).")
            files.append(BibFile(TEXT_NAME, text.encode("utf-8", "replace"), "utf_8"))
        if not files:
            raise InvalidInputError("Give a .bib file, or BibTeX text.")
        entries = all_entries = read_entries(files)
        warnings = [_no_entries(file) for file in files if not file.blocks]
        missing: list[str] = []
        if cited:
            keys, unread = cited_keys(cited, workspace, limit)
            entries, missing = _cited_only(entries, keys)
            warnings += unread if keys else [*unread, f"{cited} cites nothing, so nothing was checked."]
        if undefined := Counter(name for entry in entries for name in entry.undefined):
            names = ", ".join(name for name, _ in undefined.most_common(_MOST_NAMES))
            more = f" and {len(undefined) - _MOST_NAMES:,} more" * (len(undefined) > _MOST_NAMES)
            warnings.append(
                f"Not defined: {names}{more}. The fields that need them were not compared; "
                "name the file that defines them as well."
            )
        as_text = None if text is None else files[-1]
        claims = list(map(read_claim, entries))
        return Job(files, as_text, all_entries, entries, claims, missing, warnings, started)

    async def check(self, job: Job, timeout: float | None) -> Report:
        """`timeout` counts from when the job began to load."""
        known = [_without_asking(entry, claim) for entry, claim in zip(job.entries, job.claims, strict=True)]
        outcomes = await self._runner.each(
            [claim for claim, finding in zip(job.claims, known, strict=True) if not finding],
            lambda claim: judge(self._resolver, claim),
            timeout=timeout and max(round(timeout - (time.monotonic() - job.started), 1), 0.1),
        )
        asked = map(_as_finding, outcomes)
        findings = [
            replace(
                finding or next(asked), key=one_line(entry.key), file=entry.file.name, line=entry.block.line
            )
            for entry, finding in zip(job.entries, known, strict=True)
        ]
        warnings = [*job.warnings, *distinct_warnings(w for finding in findings for w in finding.warnings)]
        if self._settings.offline and any(finding.record and finding.record.doi for finding in findings):
            warnings.append("Offline, Crossref was not asked about retractions.")
        unasked = any(finding.paper and finding.paper.retraction_unchecked for finding in findings)
        return Report(_with_duplicates(findings, job.claims), job.missing, warnings, unasked)


def _no_entries(file: BibFile) -> str:
    """A file of other content must not pass as a bibliography without faults."""
    if (
        any(line.strip("\ufeff \t")[:1] not in ("", "%") for line in file.text.splitlines())
        and "@" not in file.text
    ):
        raise InvalidInputError(f"{file.name} is not BibTeX: it has no entry such as @article{{key, ...}}.")
    return f"{file.name} has no entries."


def _cited_only(entries: list[Entry], keys: list[str]) -> tuple[list[Entry], list[str]]:
    def names(entry: Entry) -> set[str]:
        return {name.strip().lower() for name in (entry.key, *entry.first("ids").split(","))}

    present = {EVERY_KEY}.union(*map(names, entries))
    wanted = {key.lower() for key in keys}
    chosen = entries if EVERY_KEY in wanted else [entry for entry in entries if names(entry) & wanted]
    return chosen, [one_line(key) for key in keys if key.lower() not in present]


def _without_asking(entry: Entry, claim: Claim) -> Finding | None:
    if entry.fault:
        return Finding("malformed", (Problem("entry", entry.fault),))
    if claim.is_worth_seeking:
        return None
    why = f"The sources do not hold works of the type @{claim.kind}."
    return Finding("skipped", notes=(why if claim.title else "It has no title or id to look for.",))


def _as_finding(outcome: Finding | RefdeskError) -> Finding:
    if isinstance(outcome, Finding):
        return outcome
    return Finding(
        "unchecked", (Problem("entry", outcome.message),), pending=isinstance(outcome, PendingError)
    )


def _with_duplicates(findings: list[Finding], claims: list[Claim]) -> list[Finding]:
    """A preprint and its publication are one paper, but a conference and a journal version are two."""
    first: dict[str, Finding] = {}
    marked = []
    for finding, claim in zip(findings, claims, strict=True):
        if finding.paper and finding.record and finding.certain and claim.is_paper:
            record = finding.record if finding.record.formal else finding.paper.best
            earlier = first.setdefault(record.id, finding)
            if earlier is not finding:
                said = f"The same paper is also under the key {earlier.key} ({earlier.file}:{earlier.line})."
                finding = replace(finding, problems=(*finding.problems, Problem("key", said)))
        marked.append(finding)
    return marked
