"""What `check` is given: bibliographies, papers as files or by their ids, and pasted text."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..errors import ExtractionError, InvalidInputError, RefdeskError
from ..formats.bibtex.file import BibFile
from ..formats.bibtex.storage import BibStorage
from ..formats.exports import EXPORT_AS_BIBTEX
from ..papers.refs import TitleRef, parse_ref
from ..settings import Settings
from ..text import decode, shorten
from ..workspace import Workspace
from ..workspace.kinds import BIBLIOGRAPHY, PAPER
from .checker import TEXT_NAME, Checker, Job, StrPath

if TYPE_CHECKING:
    from ..full_text.paper_text import PaperText

Reader = Callable[[Sequence[StrPath]], Awaitable[Mapping[StrPath, "PaperText | RefdeskError"]]]

_ENTRY = r"(?m)^\W*@\s*[A-Za-z]+\s*[{(]|@[A-Za-z]+\{[^\s,{}]*,"
_ACCEPTED = (
    "What can be checked is a .bib file, a paper or its id, or a list of references in a .txt or .md file."
)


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
    text_files = await asyncio.to_thread(_bibtex_in_text_files, given, workspace, settings)
    bibliographies = [each for each in given if each in text_files or _is_bibliography(each, workspace)]
    papers = [each for each in dict.fromkeys(given) if each not in bibliographies]
    for paper in papers:
        _refuse_mistyped_file(paper, workspace)
    is_list = bool(text and text.strip() and not re.search(_ENTRY, text))
    bibtex = None if is_list else text
    if bibliographies or bibtex is not None or not (papers or is_list):
        job = await asyncio.to_thread(
            checker.load, bibliographies, bibtex, cited, workspace, already_read=text_files
        )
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
        except RefdeskError as failure:
            error = _with_advice(failure, paper, workspace)
            failures.append(error)
            warning = f"{shorten(str(paper))} was not checked. {error} [{error.code}]"
            job = replace(job, warnings=[*job.warnings, warning], is_partial=True)
    if failures and not job.rows:
        raise failures[0]
    return job


def _is_text_file(given: StrPath) -> bool:
    return PurePath(given).suffix.lower() == ".txt"


def _is_bibliography(given: StrPath, workspace: Workspace) -> bool:
    """By its suffix. A link without one, such as `/dev/stdin`, has that of the file that it leads to."""
    if not PurePath(given).suffix and workspace.has_file(given):
        given = workspace.locate(given)
    return BIBLIOGRAPHY.includes(given) and not _is_text_file(given)


def _bibtex_in_text_files(
    given: Sequence[StrPath], workspace: Workspace, settings: Settings
) -> dict[StrPath, BibFile]:
    """A `.txt` file may hold BibTeX, or references as printed."""
    storage = BibStorage(workspace, settings)
    contents = {path: storage.bytes_of(path) for path in given if _is_text_file(path)}
    return {
        path: BibFile(str(path), data) for path, data in contents.items() if re.search(_ENTRY, decode(data))
    }


def _refuse_mistyped_file(given: StrPath, workspace: Workspace) -> None:
    """Were `refs` taken for a title, a stranger's paper of that name might be checked in its place."""
    text = str(given)
    exists = workspace.has_file(given) or workspace.has_folder(given)
    if exists or " " in text or text.startswith("title:") or PAPER.includes(given):
        return
    if not workspace.has_folder(given) and isinstance(parse_ref(text), TitleRef):
        workspace.locate(given)  # a path that is out of bounds is refused as such
        raise InvalidInputError(f"There is no file {shorten(text)}. {_ACCEPTED}")


def _with_advice(error: RefdeskError, given: StrPath, workspace: Workspace) -> RefdeskError:
    """The reader of papers does not know what else `check` takes."""
    if isinstance(error, InvalidInputError) and workspace.has_file(given) and not PAPER.includes(given):
        return InvalidInputError(f"{error} {_ACCEPTED} {EXPORT_AS_BIBTEX}")
    return error
