"""Reads the entries of `.bib` files, and gives each a verdict."""

import asyncio
import hashlib
import time
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from weakref import WeakValueDictionary

from msgspec import Struct
from msgspec.structs import replace

from ..errors import InvalidInputError, RefdeskError
from ..formats.bibtex.cited import EVERY_KEY, cited_keys
from ..formats.bibtex.database import Entry, read_entries
from ..formats.bibtex.file import BibFile
from ..formats.bibtex.references import read_reference
from ..formats.bibtex.storage import BibStorage
from ..formats.exports import refuse_export_or_table
from ..lookup.batch import PendingError
from ..lookup.jobs import Runner, time_left
from ..lookup.resolver import Resolver
from ..matching.comparison import Problem
from ..notes import worded
from ..papers.reference import Reference
from ..settings import Settings
from ..text import one_line
from ..workspace import Workspace
from .judge import judge
from .report import Finding, Report

StrPath = str | Path

TEXT_NAME = "text"
_MOST_NAMES = 5


class _Row(Struct, frozen=True, gc=False):
    """What the report needs of an entry."""

    key: str
    file: str
    line: int
    known: Finding | bytes
    """The finding, if no source need be asked. Otherwise a digest that tells its reference from any other."""
    text: str = ""


class Job(Struct, weakref=True, kw_only=True):
    """What one call works on."""

    name: Hashable
    """The same for a repeat of the call, also after its files were edited."""
    rows: list[_Row]
    """Of the entries to check."""
    references: list[Reference]
    missing: list[str]
    warnings: list[str]
    is_partial: bool = False
    started: float = 0
    loaded: "Job | None" = None
    """What this is a copy of. While that is held, a repeat need not parse the files again."""
    # The rest takes the most memory, and is there only for editing.
    files: list[BibFile] = []
    text: BibFile | None = None
    """The one of them that was given as text."""
    all_entries: list[Entry] = []
    entries: list[Entry] = []

    def with_list(self, file: str, references: Sequence[Reference]) -> "Job":
        """With a paper's reference list as well."""
        rows = [
            _Row(one_line(each.label), file, 0, _finding_or_digest(each), each.text) for each in references
        ]
        return replace(
            self, name=(self.name, file), rows=[*self.rows, *rows], references=[*self.references, *references]
        )

    def keeping(self, is_wanted: Callable[[Entry], bool]) -> "Job":
        wanted = list(map(is_wanted, self.entries))
        return replace(
            self,
            name=(self.name, *(entry.key for entry in self.entries if not is_wanted(entry))),
            rows=list(compress(self.rows, wanted)),
            references=list(compress(self.references, wanted)),
            entries=list(compress(self.entries, wanted)),
        )


class Checker:
    def __init__(self, resolver: Resolver, runner: Runner, settings: Settings) -> None:
        self._resolver = resolver
        self._runner = runner
        self._settings = settings
        self._loaded = WeakValueDictionary[Hashable, Job]()

    def load(
        self,
        paths: Sequence[StrPath],
        text: str | None,
        cited: StrPath | None,
        workspace: Workspace,
        *,
        for_editing: bool = False,
        already_read: Mapping[StrPath, BibFile] | None = None,
    ) -> Job:
        started, limit = time.monotonic(), self._settings.bib_max_bytes
        once = {workspace.locate(path): path for path in paths}.values()
        storage, at_hand = BibStorage(workspace, self._settings), already_read or {}
        files = [at_hand.get(path) or storage.read(path) for path in once]
        if text is not None:
            if len(text) > limit:
                raise InvalidInputError(f"The text is larger than {limit:,} bytes (setting bib_max_bytes).")
            files.append(BibFile(TEXT_NAME, text.encode("utf-8", "replace"), "utf_8"))
        if not files:
            raise InvalidInputError("Give a .bib file, or BibTeX text.")
        keys, warnings = None, list[str]()
        if cited:
            document, passed_over = self._document(cited, workspace)
            keys, warnings = cited_keys(document, workspace, limit)
            warnings += passed_over
            if not keys:
                warnings.append(f"{cited} cites nothing, so nothing was checked.")
        name = ("check", workspace, tuple(once), text, cited)
        contents = tuple(hashlib.sha256(file.data).digest() for file in files)
        state = (name, for_editing, contents, tuple(keys or ()), tuple(warnings))
        job = self._loaded.get(state)
        if job is None:
            job = replace(_read_job(name, files, keys, warnings), is_partial=bool(warnings))
            if not for_editing:
                job = replace(job, files=[], all_entries=[], entries=[])
            elif text is not None:
                job.text = files[-1]
            self._loaded[state] = job
        return replace(job, started=started, loaded=job)

    def _document(self, cited: StrPath, workspace: Workspace) -> tuple[StrPath, list[str]]:
        """Of a folder, the main file, with a warning if there are other documents."""
        located = workspace.locate(cited)  # a path that is out of bounds is refused as such
        if not workspace.has_folder(cited):
            return cited, []
        from ..full_text.projects import main_file

        return main_file(located, self._settings, otherwise="Give a .tex, .aux or .bcf file.")

    async def check(self, job: Job, timeout: float | None) -> Report:
        """`timeout` counts from when the job began to load."""
        outcomes = await self._runner.each(
            {
                row.known: reference
                for row, reference in zip(job.rows, job.references, strict=True)
                if isinstance(row.known, bytes)
            },
            partial(judge, self._resolver),
            timeout=time_left(timeout, job.started),
            name=job.name,
            is_answer=lambda finding: finding.verdict != "unchecked" and not finding.shortfalls,
            holding=job.loaded,
        )
        return await asyncio.to_thread(self._report, job, outcomes)

    def _report(self, job: Job, outcomes: Mapping[bytes, Finding | RefdeskError]) -> Report:
        findings = []
        for row in job.rows:
            finding = _as_finding(outcomes[row.known]) if isinstance(row.known, bytes) else row.known
            findings.append(replace(finding, key=row.key, file=row.file, line=row.line, text=row.text))
        warnings = [*job.warnings, *worded(note for finding in findings for note in finding.shortfalls)]
        if self._settings.offline and any(finding.record and finding.record.doi for finding in findings):
            warnings.append("Offline, Crossref was not asked about retractions.")
        unasked = any(finding.paper and finding.paper.retraction_unchecked for finding in findings)
        return Report(
            _with_duplicates(findings, job.references),
            list(job.missing),
            warnings,
            unasked,
            job.is_partial,
        )


def _read_job(name: Hashable, files: list[BibFile], cited: list[str] | None, warnings: list[str]) -> Job:
    entries = all_entries = read_entries(files)
    warnings = [*(_no_entries(file) for file in files if not file.blocks), *warnings]
    missing: list[str] = []
    if cited is not None:
        entries, missing = _cited_only(entries, cited)
    undefined = Counter(name for entry in entries for name in entry.undefined)
    if undefined:
        names = ", ".join(name for name, _ in undefined.most_common(_MOST_NAMES))
        if len(undefined) > _MOST_NAMES:
            names += f" and {len(undefined) - _MOST_NAMES:,} more"
        warnings.append(
            f"Not defined: {names}. The fields that need them were not compared; "
            "name the file that defines them as well."
        )
    references = list(map(read_reference, entries))
    rows = [
        _Row(
            one_line(entry.key), entry.file.name, entry.block.line, _finding_or_digest(reference, entry.fault)
        )
        for entry, reference in zip(entries, references, strict=True)
    ]
    return Job(
        name=name,
        rows=rows,
        references=references,
        missing=missing,
        warnings=warnings,
        files=files,
        all_entries=all_entries,
        entries=entries,
    )


def _no_entries(file: BibFile) -> str:
    """A file of other content must not pass as a bibliography without faults."""
    refuse_export_or_table(file.text, file.name)
    has_text = any(line.strip("\ufeff \t")[:1] not in ("", "%") for line in file.text.splitlines())
    if has_text and "@" not in file.text:
        raise InvalidInputError(f"{file.name} is not BibTeX: it has no entry such as @article{{key, ...}}.")
    return f"{file.name} has no entries."


def _cited_only(entries: list[Entry], keys: list[str]) -> tuple[list[Entry], list[str]]:
    def names(entry: Entry) -> set[str]:
        return {name.strip().lower() for name in (entry.key, *entry.first("ids").split(","))}

    present = {EVERY_KEY}.union(*map(names, entries))
    wanted = {key.lower() for key in keys}
    chosen = entries if EVERY_KEY in wanted else [entry for entry in entries if names(entry) & wanted]
    return chosen, [one_line(key) for key in keys if key.lower() not in present]


def _finding_or_digest(reference: Reference, fault: str = "") -> Finding | bytes:
    if reference.text and reference.is_paper and not reference.is_worth_seeking:
        fault = "It has no title, id, or volume and page that refdesk can read."
    if fault:
        return Finding("malformed", (Problem("entry", fault),))
    if reference.is_worth_seeking:
        return hashlib.sha256(repr(replace(reference, label="")).encode()).digest()
    why = f"The sources do not hold works of the type @{reference.kind}."
    return Finding("skipped", notes=(why if reference.title else "It has no title or id to look for.",))


def _as_finding(outcome: Finding | RefdeskError) -> Finding:
    if isinstance(outcome, Finding):
        return outcome
    return Finding(
        "unchecked", (Problem("entry", outcome.message),), pending=isinstance(outcome, PendingError)
    )


def _with_duplicates(findings: list[Finding], references: list[Reference]) -> list[Finding]:
    """A preprint and its publication are one paper, but a conference and a journal version are two."""
    first: dict[tuple[str, str], Finding] = {}
    marked = []
    for finding, reference in zip(findings, references, strict=True):
        if finding.paper and finding.record and finding.certain and reference.is_paper:
            record = finding.record if finding.record.formal else finding.paper.best
            earlier = first.setdefault((finding.file if finding.text else "", record.id), finding)
            if earlier is not finding:
                said = f"The same paper is also under the key {earlier.key} ({earlier.place})."
                finding = replace(finding, problems=(*finding.problems, Problem("key", said)))
        marked.append(finding)
    return marked
