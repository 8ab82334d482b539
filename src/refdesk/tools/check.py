"""`literature_check`: a bibliography's verdicts and fixes, problems first."""

from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from ..desk import Desk
from ..errors import InvalidInputError
from ..text import shorten
from ..workspace.kinds import BIBLIOGRAPHY, PAPER
from .base import MAX_CHARS, Call, Entry, Result, Tool, few_warnings, fitting, fitting_entries, warning_lines
from .params import Params

if TYPE_CHECKING:
    from ..checking.report import Edit, Finding, Report

_SHARE_FOR_CHECKING = 0.9  # of the deadline; the rest is for editing files and wording the report
_LONGEST_TEXT = 300
_MOST_KEYS = 40
_ROOM = MAX_CHARS - 6000
"""The rest is for the summary, the lists of keys and the warnings."""


class Arguments(Params):
    path: Annotated[
        str, Meta(description=".bib, PDF or .tex file (several: comma-separated), or a paper's id")
    ] = ""
    bibtex: Annotated[str, Meta(description="Or BibTeX or a reference list")] = ""
    cited: Annotated[str, Meta(description=".tex or .aux: check only its keys")] = ""
    fix: Annotated[bool, Meta(description="Write the certain corrections; keys stay")] = False
    only: Annotated[str, Meta(description="With fix: only these keys, comma-separated")] = ""
    skip: Annotated[str, Meta(description="With fix: not these keys")] = ""
    accept: Annotated[str, Meta(description="With fix: also write these keys' suggestions")] = ""
    no_upgrade: Annotated[bool, Meta(description="With fix: keep preprints")] = False
    offset: int = 0


async def run(desk: Desk, arguments: Arguments, call: Call) -> Result:
    from ..checking.wording import summary, worth_telling

    if not arguments.path and not arguments.bibtex.strip():
        raise InvalidInputError("Give path (a .bib file or a paper) or bibtex (text).")
    if arguments.offset < 0:
        raise InvalidInputError("offset cannot be negative.")
    choice: dict[str, Any] = {"only": arguments.only, "skip": arguments.skip, "accept": arguments.accept}
    if any(choice.values()) and not arguments.fix:
        raise InvalidInputError("only, skip and accept choose what is fixed, so they need fix=true.")
    files = _files(arguments.path, call)
    options: dict[str, Any] = {
        "text": arguments.bibtex or None,
        "cited": arguments.cited or None,
        "workspace": call.workspace,
        "timeout": call.deadline and call.deadline * _SHARE_FOR_CHECKING,
    }
    edits: list[Edit] = []
    suggestions: list[Edit] = []
    if arguments.fix:
        fix = await desk.fix(*files, write=True, upgrade=not arguments.no_upgrade, **choice, **options)
        report, edits, suggestions, told = fix.report, fix.edits, fix.suggestions, worth_telling(fix.left)
        head = [f"Before fixing, {summary(report)} Entries changed: {len(edits):,}."]
        if fix.written:
            head.append(f"Written: {', '.join(fix.written)}.")
    else:
        report = await desk.check(*files, **options)
        told, head = worth_telling(report), [summary(report)]
    groups = {
        "entries": [_finding(finding) for finding in told],
        # An entry that was given as text is of no use unless it is shown.
        "edits": [_edit(edit, whole=edit.file not in files) for edit in edits],
        "suggestions": [_suggestion(edit) for edit in suggestions],
    }
    items = [entry for group in groups.values() for entry in group]
    names = [name for name, group in groups.items() for _ in group]
    shown = fitting_entries(items[arguments.offset :], _ROOM)
    end = arguments.offset + len(shown)
    how = "to list what is left" if edits and files else f"with offset={end}"
    more = f"{len(items) - end:,} more did not fit. Repeat the call {how}." if end < len(items) else ""
    head += _caveats(report)
    warnings = few_warnings(report.warnings)
    value: dict[str, Any] = {
        "counts": report.counts,
        **{name: [] for name in groups},
        "missing": report.missing[:_MOST_KEYS],
        "notes": [*head, *filter(None, [more])],
        "warnings": warnings,
    }
    for name, entry in zip(names[arguments.offset :], shown, strict=False):
        value[name].append(entry.value)
    blocks = ["\n".join([*head, *warning_lines(report.warnings)]), *(entry.text for entry in shown), more]
    return Result(value, "\n\n".join(filter(None, blocks)))


def _files(path: str, call: Call) -> list[str]:
    if "," in path and (
        call.workspace.has_file(path) or not any(k.includes(path) for k in (BIBLIOGRAPHY, PAPER))
    ):
        return [path]
    return [name.strip() for name in path.split(",") if name.strip()]


def _caveats(report: "Report") -> list[str]:
    entries = report.entries
    groups = {
        "Not finished yet. The work goes on; repeat the call to collect": [
            e.key for e in entries if e.pending
        ],
        "Unchecked, as a source could not be asked; try again later": [
            e.key for e in entries if e.verdict == "unchecked" and not e.pending
        ],
        "Skipped, as our sources do not hold such works": [e.key for e in entries if e.verdict == "skipped"],
        "Cited, but in no file": report.missing,
    }
    return [f"{label}: {_keys(keys)}." for label, keys in groups.items() if keys]


def _keys(keys: list[str]) -> str:
    shown = fitting((shorten(key, 60) for key in keys[:_MOST_KEYS]), 700)
    more = f" and {len(keys) - len(shown):,} more" if len(keys) > len(shown) else ""
    return ", ".join(shown) + more


def _finding(finding: "Finding") -> Entry:
    from ..checking.wording import details

    heading = f"{finding.verdict}: {shorten(finding.key)} ({finding.place})"
    return Entry(_brief(finding), "\n- ".join((heading, *details(finding))))


def _edit(edit: "Edit", *, whole: bool) -> Entry:
    heading = f"fixed: {shorten(edit.key)} ({edit.file}:{edit.line}): {edit.summary}"
    return Entry(edit.to_json(), f"{heading}\n{edit.entry}" if whole else heading)


def _suggestion(edit: "Edit") -> Entry:
    heading = f"suggested: {shorten(edit.key)} ({edit.file}:{edit.line}): {edit.summary}"
    text = f"{heading}\n- Not written: {edit.doubt} Pass the key as accept to write it.\n{edit.entry}"
    return Entry(replace(edit, diff="").to_json(), text)


def _brief(finding: "Finding") -> dict[str, Any]:
    """Without abstracts and long author lists, which would crowd the findings out."""
    problems = [
        {"field": problem.field, "kind": problem.kind, "message": problem.message}
        for problem in finding.problems
    ]
    paper = finding.paper and {"id": finding.paper.id, "title": finding.paper.title}
    printed = {"text": shorten(finding.text, _LONGEST_TEXT)} if finding.text else {}
    return finding.to_json() | {"problems": problems, "paper": paper} | printed


TOOLS = (
    Tool(
        name="literature_check",
        title="Check a bibliography",
        description=(
            "Check a .bib's or a paper's references in dblp, arXiv and Crossref: not found, wrong authors, "
            "title, venue, year, pages or ids, retractions, preprints since published. Sends no paper text."
        ),
        params=Arguments,
        run=run,
        read_only=False,
        destructive=True,
        keeps_deadline=True,
    ),
)
