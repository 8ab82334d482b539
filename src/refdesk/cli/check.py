"""`refdesk check` and `refdesk fix`."""

from typing import TYPE_CHECKING

import click

from . import status
from .common import command, wants_json, with_desk
from .output import Style, note, out, print_json, print_warnings

if TYPE_CHECKING:
    from ..checking.report import Report

_COLOURS: dict[str, Style] = {"ok": "green", "upgradable": "cyan", "unchecked": "yellow", "skipped": "dim"}
_DIFF_COLOURS: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}

_files = click.argument("files", metavar="FILE.bib...", nargs=-1, required=True)
_cited = click.option("--cited", metavar="FILE", help="Only the keys cited in this .aux, .bcf or .tex file.")


@command
@_files
@_cited
@click.option("--all", "everything", is_flag=True, help="Also list the entries that are ok or skipped.")
def check(files: tuple[str, ...], cited: str | None, everything: bool) -> int:
    """Check that every entry of a bibliography is real and right.

    Files that are named together share their @string and crossref.
    """
    from ..checking.wording import details, summary

    report = with_desk(lambda desk: desk.check(*files, cited=cited))
    if wants_json():
        print_json(report.to_json())
        return _status(report)
    for entry in report.entries:
        if everything or entry.problems or entry.verdict == "upgradable":
            verdict = (entry.verdict, _COLOURS.get(entry.verdict, "red"))
            # The warnings say once why entries are unchecked.
            lines = details(entry) if everything or entry.verdict != "unchecked" else []
            out(
                f"{entry.file}:{entry.line}: ",
                verdict,
                " ",
                (entry.key, "bold"),
                *(f"\n    {line}" for line in lines),
            )
    for key in report.missing:
        out(f"{cited}: ", ("missing", "red"), " ", (key, "bold"))
    out(summary(report))
    print_warnings(report.warnings)
    if any(entry.certain and entry.verdict in ("mismatch", "upgradable") for entry in report.entries):
        note(("`refdesk fix` shows the edits that are certain.", "dim"))
    return _status(report)


@command
@_files
@_cited
@click.option("--write", is_flag=True, help="Apply the edits, instead of only showing them.")
def fix(files: tuple[str, ...], cited: str | None, write: bool) -> int:
    """Upgrade preprints and correct fields, where the match is certain.

    Prints a diff. Keys, your own fields and everything outside the edited entries stay as they are.
    """
    from ..checking.wording import summary

    result = with_desk(lambda desk: desk.fix(*files, cited=cited, write=write))
    if wants_json():
        print_json(result.to_json())
    else:
        for line in result.diff.split("\n")[:-1]:
            out((line, _DIFF_COLOURS[line[0]]) if line[0] in _DIFF_COLOURS else line)
        print_warnings(result.warnings)
        count = f"{len(result.edits):,} {'entry' if len(result.edits) == 1 else 'entries'}"
        done = f"Changed {count}." if write else f"Would change {count}; --write applies this."
        note(done if result.edits else "Nothing to change.")
        if result.left.entries or result.left.missing:
            note(f"Left for you, as `refdesk check` explains: {summary(result.left)}")
    return _status(result.left if write else result.report)


def _status(report: "Report") -> int:
    return status.WRONG if report.has_errors else status.OK if report.is_complete else status.UNCHECKED
