"""`refdesk fulltext` and `refdesk read`."""

import atexit
import gc
import sys
from typing import TYPE_CHECKING

import click

from ..text import counted
from . import status
from .common import command, current_settings, wants_json, with_desk
from .output import note, out, print_error, print_json, print_warnings

if TYPE_CHECKING:
    from ..full_text.paper_text import PaperText
    from ..full_text.saving import SavedText


@command
@click.argument("refs", metavar="REF...", nargs=-1, required=True)
@click.option("--out", "folder", metavar="DIR", help="Where the papers' folders go.  [default: literature]")
def fulltext(refs: tuple[str, ...], folder: str | None) -> int:
    """Save papers as Markdown, with their source files.

    REF may also be a link to a PDF or a landing page, or a local file.
    """
    batch = with_desk(lambda desk: desk.fulltext_many(refs, out=folder))
    if wants_json():
        print_json(batch.to_json())
        return status.of_batch(batch)
    for outcome in batch.results:
        if outcome.error:
            print_error(outcome.error, outcome.query)
        elif outcome.value:
            _print_saved(outcome.value)
    print_warnings(batch.warnings)
    return status.of_batch(batch)


def _print_saved(saved: "SavedText") -> None:
    paper, *sources = saved.files
    out(saved.summary, "\n")
    if saved.text.origin:
        out((saved.text.origin, "dim"))
    beside = f", with {counted(len(sources), 'source file')} beside it" if sources else ""
    out("Saved as ", (str(paper.path), "bold"), beside, "\n")


@command
@click.argument("ref", metavar="REF|FILE")
@click.option("--section", metavar="S", help="A section, by number or approximate name.")
@click.option("--find", metavar="WORDS", help="The best passages for some words.")
@click.option("--page", type=int, metavar="N", help="One page of the text, or of the section.")
@click.option("--all", "whole", is_flag=True, help="The whole text.")
def read(ref: str, section: str | None, find: str | None, page: int | None, whole: bool) -> int:
    """Print a paper's outline, or some or all of its text.

    FILE is a PDF, an HTML page, a .tex or .bbl file, or an archive of TeX source.
    """
    from ..full_text.paper_text import Excerpt, check_choice, excerpt

    if whole and (section, find, page) != (None, None, None):
        raise click.UsageError("Give --all without --section, --find or --page.")
    check_choice(section, find, page)
    paper = _open(ref)
    if whole:
        shown = Excerpt(paper.markdown)
    else:
        shown = excerpt(paper, section=section, find=find, page=page, outline_chars=sys.maxsize)
    if wants_json():
        print_json(shown.to_json(paper))
    else:
        if shown.text:
            out(shown.text.removesuffix("\n"))
        position = "Page {page} of {pages}.".format_map(shown.details) if page else ""
        for remark in filter(None, (paper.origin, shown.note, position)):
            note((remark, "dim"))
        print_warnings(paper.warnings)
    return status.OK if shown.text else status.WRONG


def _open(ref: str) -> "PaperText":
    from ..full_text.local import local_file, read_local
    from ..workspace import Workspace

    workspace = Workspace.of_user()
    path = local_file(ref, workspace)
    if path:
        # Readers make many objects and little garbage. Looking for it would take a fifth of the run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        return read_local(path, workspace, current_settings())
    return with_desk(lambda desk: desk.read(ref))
