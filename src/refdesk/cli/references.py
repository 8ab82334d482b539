"""`refdesk references`."""

from typing import TYPE_CHECKING

import click

from ..errors import ServiceError
from ..text import one_line
from . import status
from .common import command, wants_json, with_desk, words
from .output import note, out, print_json, print_warnings

if TYPE_CHECKING:
    from ..full_text.reference_list import CitedWork


@command
@click.argument("ref", metavar="REF|FILE")
@click.option("--no-resolve", is_flag=True, help="Only list them, and ask no service about them.")
def references(ref: str, no_resolve: bool) -> int:
    """List what a paper cites, with the sentences that cite it.

    Only the references are sent to any service, never the paper's text.
    """
    found = with_desk(lambda desk: desk.references(words(ref), resolve=not no_resolve))
    works = found.references
    if wants_json():
        print_json(found.to_json())
    else:
        for work in works:
            _print(work)
        print_warnings(found.warnings)
        identified = "" if no_resolve else f", {sum(bool(work.paper) for work in works):,} identified"
        note(f"References: {found.total:,}{identified}.")
    # A list is whole even if the sources lack some of its works. Judging those is `check`'s job.
    return status.UNCHECKED if any(isinstance(work.error, ServiceError) for work in works) else status.OK


def _print(work: "CitedWork") -> None:
    out((f"[{one_line(work.reference.label)}] ", "bold"), one_line(work.reference.text))
    if work.paper:
        out("    ", (one_line(str(work.paper)), "green"))
        if work.paper.retraction:
            out("    ", (one_line(work.paper.retraction), "red"))
    elif work.error:
        out("    ", (one_line(work.error.message), "yellow"))
        for candidate in work.error.candidates[:1]:
            out("    Perhaps ", one_line(str(candidate)))
    for mention in work.cited_in:
        out("    ", (one_line(f"{mention.section}: {mention.sentence}").removeprefix(": "), "dim"))
