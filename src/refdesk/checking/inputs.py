"""What `check` is given: bibliographies, papers as files or by their ids, and pasted text."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import PurePath

from msgspec.structs import replace

from ..errors import ExtractionError, InvalidInputError, RefdeskError
from ..full_text.paper_text import PaperText
from ..papers.refs import TitleRef, parse_ref
from ..settings import Settings
from ..text import decode, shorten
from ..workspace import Workspace
from ..workspace.kinds import BIBLIOGRAPHY, PAPER
from .checker import TEXT_NAME, Checker, Job, StrPath

Reader = Callable[[Sequence[StrPath]], Awaitable[Mapping[StrPath, PaperText | RefdeskError]]]

_ENTRY = r"(?m)^\W*@\s*[A-Za-z]+\s*[{(]|@[A-Za-z]+\{[^\s,{}]*,"


async def load(
    checker: Checker,
    read: Reader,
    given: Sequence[StrPath],
    text: str | None,
    cited: StrPath | None,
    workspace: Workspace,
    settings: Settings,
) -> Job:
    """Of several papers, one that cannot be read is a warning, and leaves the report partial."""
    started = time.monotonic()
    papers = [each for each in dict.fromkeys(given) if not _is_bibliography(each, workspace, settings)]
    bibliographies = [each for each in given if each not in papers]
    is_list = bool(text and text.strip() and not re.search(_ENTRY, text))
    bibtex = None if is_list else text
    if bibliographies or bibtex is not None or not (papers or is_list):
        job = await asyncio.to_thread(checker.load, bibliographies, bibtex, cited, workspace)
    elif cited:
        raise InvalidInputError("cited chooses among the entries of a .bib file, and none was given.")
    else:
        job = Job(name=("check", workspace), rows=[], references=[], missing=[], warnings=[], started=started)
    if not papers and not is_list:
        return job
    from ..full_text.references import references_in, references_in_list

    if text and is_list:
        try:
            job = job.with_list(TEXT_NAME, await asyncio.to_thread(references_in_list, text))
        except ExtractionError:
            raise InvalidInputError("The text is not BibTeX, and not a list of references.") from None
    failures = []
    for paper, outcome in (await read(papers)).items():
        try:
            if isinstance(outcome, RefdeskError):
                raise outcome
            job = job.with_list(str(paper), await asyncio.to_thread(references_in, outcome))
            job = replace(job, warnings=[*job.warnings, *(f"{paper}: {each}" for each in outcome.warnings)])
        except RefdeskError as error:
            failures.append(error)
            warning = f"{shorten(str(paper))} was not checked. {error} [{error.code}]"
            job = replace(job, warnings=[*job.warnings, warning], is_partial=True)
    if failures and not job.rows:
        raise failures[0]
    return job


def _is_bibliography(given: StrPath, workspace: Workspace, settings: Settings) -> bool:
    """A `.txt` file may hold BibTeX, or references as printed."""
    if PurePath(given).suffix.lower() != ".txt":
        return BIBLIOGRAPHY.includes(given) or _is_mistyped_file(given, workspace)
    data = workspace.read(given, BIBLIOGRAPHY, max_bytes=settings.bib_max_bytes, setting="bib_max_bytes")
    return bool(re.search(_ENTRY, decode(data)))


def _is_mistyped_file(given: StrPath, workspace: Workspace) -> bool:
    """Were `refs` taken for a title, a stranger's paper of that name might be checked in its place."""
    text = str(given)
    if " " in text or text.startswith("title:") or PAPER.includes(given) or workspace.has_file(given):
        return False
    return isinstance(parse_ref(text), TitleRef)
