"""`refdesk check` and `refdesk fix`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from ..errors import ExtractionError
from . import status
from .common import command, wants_json, with_desk
from .output import Part, Style, note, out, print_error, print_json, print_warnings

if TYPE_CHECKING:
    from ..checking.report import Edit, Report

_COLOURS: dict[str, Style] = {
    "ok": "green",
    "upgradable": "cyan",
    "unchecked": "yellow",
    "unconfirmed": "yellow",
    "skipped": "dim",
}
_DIFF_COLOURS: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}
_MANY_ENTRIES = 5000
"""Above this, the JSON of a whole report takes more memory than the check did."""

_files = click.argument("files", metavar="FILE.bib...", nargs=-1, required=True)
_cited = click.option(
    "--cited", metavar="FILE", help="Only the keys cited in this .aux, .bcf, .tex or LaTeX folder."
)


@command
@click.argument("files", metavar="FILE|REF...", nargs=-1, required=True)
@_cited
@click.option("--all", "everything", is_flag=True, help="Also list the entries that are ok.")
def check(files: tuple[str, ...], cited: str | None, everything: bool) -> int:
    """Check that every reference of a .bib file or a paper is real and right.

    A paper is a PDF, LaTeX, a .bbl, HTML, a list in text, or an id. Only its references are sent to any
    service, never its text. Files that are named together share their requests, @string and crossref.
    """
    from ..checking.wording import PRIVACY, details, in_reading_order, is_listed, summary

    try:
        report = with_desk(lambda desk: desk.check(*files, cited=cited))
    except ExtractionError as error:  # status 1 would say that a reference is wrong
        if wants_json():
            print_json({"error": error.to_json()})
        else:
            print_error(error)
        return status.BAD_USAGE
    if wants_json():
        _print_report_json(report)
        return _status(report)
    for entry in in_reading_order(report):
        if everything or is_listed(entry):
            verdict = (entry.verdict, _COLOURS.get(entry.verdict, "red"))
            # The warnings say once why entries are unchecked.
            lines = details(entry) if everything or entry.verdict != "unchecked" else []
            out(
                f"{entry.place}: ",
                verdict,
                " ",
                (entry.key, "bold"),
                *(f"\n    {line}" for line in lines),
            )
    for key in report.missing:
        out(f"{cited}: ", ("missing", "red"), " ", (key, "bold"))
    out(summary(report))
    print_warnings(report.warnings)
    if any(entry.text for entry in report.entries):
        note((PRIVACY, "dim"))
        if report.has_errors:
            note(("`refdesk references` shows the sentences that cite each.", "dim"))
    elif any(entry.likely and entry.verdict in ("mismatch", "upgradable") for entry in report.entries):
        note(("`refdesk fix` shows the edits that are certain, and suggests others.", "dim"))
    return _status(report)


@command
@_files
@_cited
@click.option("--write", is_flag=True, help="Apply the edits, instead of only showing them.")
@click.option("--only", metavar="KEY", multiple=True, help="Only this entry. May be repeated.")
@click.option("--skip", metavar="KEY", multiple=True, help="Not this entry. May be repeated.")
@click.option("--accept", metavar="KEY", multiple=True, help="Also make the edit suggested for this entry.")
@click.option("--no-upgrade", is_flag=True, help="Leave preprints as preprints.")
def fix(
    files: tuple[str, ...], cited: str | None, write: bool, no_upgrade: bool, **keys: Sequence[str]
) -> int:
    """Upgrade preprints and correct fields, where that is certain; suggest the rest.

    Prints a diff. Keys, your own fields and everything outside the edited entries stay as they are. An entry
    with the field refdesk = {keep} is never changed.
    """
    from ..checking.wording import summary

    options: dict[str, Any] = {"cited": cited, "write": write, "upgrade": not no_upgrade, **keys}
    result = with_desk(lambda desk: desk.fix(*files, **options))
    if wants_json():
        print_json(result.to_json())
    else:
        for line in result.diff.split("\n")[:-1]:
            out(_coloured(line), crlf=line.endswith("\r"))  # patch compares the line endings too
        for suggestion in result.suggestions:  # not on stdout, which may be piped into patch
            _print_suggestion(suggestion)
        print_warnings(result.warnings)
        count = f"{len(result.edits):,} {'entry' if len(result.edits) == 1 else 'entries'}"
        done = f"Changed {count}." if write else f"Would change {count}; --write applies this."
        note(done if result.edits else "Nothing to change.")
        if result.suggestions:
            note(f"Suggested, and made only with --accept KEY: {len(result.suggestions):,}.")
        if result.left.entries or result.left.missing:
            note(f"Left for you, as `refdesk check` explains: {summary(result.left)}")
    return _status(result.left if write else result.report)


def _print_report_json(report: "Report") -> None:
    """A large report has an entry a line."""
    import json

    if len(report.entries) <= _MANY_ENTRIES:
        print_json(report.to_json())
        return
    out('{"entries": [')
    for number, entry in enumerate(report.entries, 1):
        out(json.dumps(entry.to_json(), ensure_ascii=False), "," if number < len(report.entries) else "")
    rest = replace(report, entries=[]).to_json() | {"counts": report.counts}
    del rest["entries"]
    out("], ", json.dumps(rest, ensure_ascii=False).removeprefix("{"))


def _coloured(line: str) -> Part:
    return (line, _DIFF_COLOURS[line[0]]) if line[0] in _DIFF_COLOURS else line


def _print_suggestion(edit: "Edit") -> None:
    note(f"{edit.file}:{edit.line}: ", ("suggestion", "yellow"), " ", (edit.key, "bold"), f": {edit.summary}")
    note(f"    {edit.doubt}")
    for line in edit.diff.split("\n")[3:]:
        if line.startswith(("+", "-")):
            note("    ", _coloured(line))


def _status(report: "Report") -> int:
    if report.has_errors:
        return status.WRONG
    return status.OK if report.is_complete else status.UNCHECKED
