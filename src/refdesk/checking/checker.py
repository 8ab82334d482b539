"""Checks, mends and adds to `.bib` files."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ..bib.citation import Citation
from ..bib.cited import EVERY_KEY, cited_keys
from ..bib.database import Entry, read_entries
from ..bib.file import BibFile
from ..errors import InvalidInputError, RefdeskError
from ..lookup.batch import Batch, PendingError, Runner, distinct_warnings
from ..lookup.resolver import Resolver
from ..settings import Settings
from ..text import one_line
from ..workspace import Workspace
from .adding import add_citations
from .claim import Claim, read_claim
from .judge import judge
from .repairs import Repairs
from .report import Finding, Fix, Problem, Report

T = TypeVar("T")
StrPath = str | Path

TEXT_NAME = "text"
_LOCK_SECONDS = 30
_MOST_NAMES = 5


class _Job(Struct):
    """What one call works on."""

    files: list[BibFile]
    entries: list[Entry]
    claims: list[Claim]
    missing: list[str]
    warnings: list[str]


class Checker:
    def __init__(self, resolver: Resolver, runner: Runner, settings: Settings) -> None:
        self._resolver = resolver
        self._runner = runner
        self._settings = settings

    async def check(
        self,
        files: Sequence[StrPath],
        text: str | None,
        cited: StrPath | None,
        workspace: Workspace,
        timeout: float | None,
    ) -> Report:
        return (await self._check(files, text, cited, workspace, timeout))[1]

    async def fix(
        self,
        files: Sequence[StrPath],
        text: str | None,
        cited: StrPath | None,
        write: bool,
        workspace: Workspace,
        timeout: float | None,
    ) -> Fix:
        for path in files if write else ():
            workspace.locate_for_writing(path)
        job, report = await self._check(files, text, cited, workspace, timeout)
        repairs = Repairs(job.entries, job.claims, report)
        written: list[str] = []
        for file in job.files[: len(job.files) - (text is not None)] if write else ():
            if repairs.touches(file):
                data = file.encode(repairs.text_of(file))
                await asyncio.to_thread(self._replace, file, data, written, workspace)
        mended = None if text is None else repairs.text_of(job.files[-1])
        return Fix(
            repairs.edits, "".join(map(repairs.diff_of, job.files)), written, report, repairs.left, mended
        )

    async def add(self, batch: Batch[Citation], path: StrPath, workspace: Workspace) -> Batch[Citation]:
        """Each citation comes back under the key that the file has for it."""

        def append() -> Batch[Citation]:
            exists = workspace.locate(path).exists()
            file = BibFile(str(path), self._read(path, workspace) if exists else b"")
            keyed, addition = add_citations(batch, file)
            if addition:
                workspace.write(path, file.data + file.encode(addition))
            return keyed

        return await asyncio.to_thread(self._alone, workspace.locate_for_writing(path), append)

    async def _check(
        self,
        files: Sequence[StrPath],
        text: str | None,
        cited: StrPath | None,
        workspace: Workspace,
        timeout: float | None,
    ) -> tuple[_Job, Report]:
        clock = asyncio.get_running_loop().time
        started = clock()
        job = await asyncio.to_thread(self._load, files, text, cited, workspace)
        known = [_without_asking(entry, claim) for entry, claim in zip(job.entries, job.claims, strict=True)]
        outcomes = await self._runner.each(
            [claim for claim, finding in zip(job.claims, known, strict=True) if not finding],
            lambda claim: judge(self._resolver, claim),
            timeout=timeout and max(round(timeout - (clock() - started), 1), 0.1),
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
        return job, Report(_with_duplicates(findings, job.claims), job.missing, warnings, unasked)

    def _read(self, path: StrPath, workspace: Workspace) -> bytes:
        return workspace.read(path, max_bytes=self._settings.bib_max_bytes, setting="bib_max_bytes")

    def _load(
        self, paths: Sequence[StrPath], text: str | None, cited: StrPath | None, workspace: Workspace
    ) -> _Job:
        limit = self._settings.bib_max_bytes
        once = {workspace.locate(path): path for path in paths}.values()
        files = [BibFile(str(path), self._read(path, workspace)) for path in once]
        if text is not None:
            if len(text) > limit:
                raise InvalidInputError(f"The text is larger than {limit:,} bytes (setting bib_max_bytes).")
            files.append(BibFile(TEXT_NAME, text.encode("utf-8", "replace"), "utf_8"))
        if not files:
            raise InvalidInputError("Give a .bib file, or BibTeX text.")
        entries = read_entries(files)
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
        return _Job(files, entries, list(map(read_claim, entries)), missing, warnings)

    def _replace(self, file: BibFile, data: bytes, written: list[str], workspace: Workspace) -> None:
        def write() -> None:
            if self._read(file.name, workspace) != file.data:
                done = f" Already written: {', '.join(written)}." * bool(written)
                raise InvalidInputError(
                    f"{file.name} changed while it was being checked, so it was not written. Try again.{done}"
                )
            workspace.write(file.name, data)
            written.append(file.name)

        self._alone(workspace.locate_for_writing(file.name), write)

    def _alone(self, path: Path, work: Callable[[], T]) -> T:
        """While none of the user's other processes writes that file."""
        from filelock import FileLock, Timeout

        name = hashlib.sha256(bytes(path).lower()).hexdigest()[:32]
        folder = self._settings.lock_folder("locks")
        try:
            with FileLock(folder / f"{name}.lock", timeout=_LOCK_SECONDS):
                return work()
        except Timeout:
            raise InvalidInputError(f"Another refdesk is still writing {path}. Try again.") from None
        except OSError as problem:
            raise InvalidInputError(f"Cannot lock {path} through {folder}: {problem.strerror}.") from None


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
