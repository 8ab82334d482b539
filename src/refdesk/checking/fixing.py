"""`fix`: checks the chosen entries, and writes the edits that are certain or accepted."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from ..errors import InvalidInputError
from ..formats.bibtex.database import Entry
from ..formats.bibtex.storage import BibStorage
from ..text import shorten
from .checker import Checker, Job
from .repairs import Repairs
from .report import Fix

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
    parents = {entry.first("crossref", "xdata").lower() for entry in job.all_entries}
    repairs = Repairs(parents, accept, may_upgrade=choice.upgrade)
    left = await asyncio.to_thread(repairs.plan, job.entries, job.references, report)
    for key in sorted(accept - {edit.key.lower() for edit in repairs.edits}):
        report.warnings.append(f"There is no suggestion to accept for {shorten(key)}.")
    written: list[str] = []
    for file in job.files:
        if storage and file is not job.text and repairs.touches(file):
            try:
                await asyncio.to_thread(storage.rewrite, file, repairs.text_of(file))
            except InvalidInputError as refusal:
                if written:
                    raise InvalidInputError(f"{refusal} Already written: {', '.join(written)}.") from None
                raise
            written.append(file.name)
    diff = "".join(map(repairs.diff_of, job.files))
    text = repairs.text_of(job.text) if job.text else None
    return Fix(repairs.edits, diff, written, report, left, text, repairs.suggestions)


def _keys(given: Keys, entries: Sequence[Entry]) -> set[str]:
    """In lower case, as BibTeX compares them. A mistyped key must not leave its entry unprotected."""
    typed = given if isinstance(given, str) else ",".join(given)
    keys = [key.strip() for key in typed.split(",") if key.strip()]
    present = {entry.key.lower() for entry in entries} if keys else set()
    for key in keys:
        if key.lower() not in present:
            raise InvalidInputError(f"No entry has the key {shorten(key)!r}, so nothing was changed.")
    return {key.lower() for key in keys}
