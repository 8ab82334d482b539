"""`refdesk fulltext` and `refdesk read`."""

import atexit
import gc
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..text import counted
from . import status
from .common import command, current_settings, quoted_titles, wants_json, with_desk
from .output import note, out, print_error, print_json, print_warnings

if TYPE_CHECKING:
    from ..full_text.paper_text import PaperText
    from ..full_text.saving import SavedText

_NOUNS = {"image": "image", "pdf": "PDF"}


@command
@click.argument("refs", metavar="REF...", nargs=-1, required=True, callback=quoted_titles)
@click.option("--out", "folder", metavar="DIR", help="Where the papers' folders go.  [default: literature]")
@click.option("--pdf", is_flag=True, help="Also save the PDF, as paper.pdf.")
def fulltext(refs: tuple[str, ...], folder: str | None, pdf: bool) -> int:
    """Save papers as Markdown, with their images and source files.

    REF may also be a link to a PDF or a landing page, a local file, or a LaTeX project's folder.
    """
    batch = with_desk(lambda desk: desk.fulltext_many(refs, out=folder, pdf=pdf))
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
    paper, *others = saved.files
    out(saved.summary, "\n")
    if saved.text.origin:
        out((saved.text.origin, "dim"))
    counts = Counter(_NOUNS.get(file.kind, "source file") for file in others)
    listed = ", ".join(counted(count, noun) for noun, count in counts.items())
    beside = f", with {listed} beside it" if others else ""
    out("Saved as ", (str(paper.path), "bold"), beside, "\n")


@command
@click.argument("ref", metavar="REF|FILE")
@click.option("--section", metavar="S", help='A section by number or name, or a part such as "Table 5".')
@click.option("--find", metavar="WORDS", help="The best passages for some words.")
@click.option("--page", type=int, metavar="N", help="One page of the text, or of the section.")
@click.option("--all", "whole", is_flag=True, help="The whole text.")
@click.option("--image", metavar="FILE.png", help='Save the picture of --section "Figure 2" or "PDF page 4".')
def read(
    ref: str, section: str | None, find: str | None, page: int | None, whole: bool, image: str | None
) -> int:
    """Print a paper's outline, or some or all of its text.

    FILE is a PDF, an HTML page, a .tex or .bbl file, an archive of TeX source, or a LaTeX project's folder.
    """
    from ..full_text.excerpts import Excerpt, check_choice, excerpt
    from ..full_text.part_names import pdf_page_named

    if whole and (section, find, page) != (None, None, None):
        raise click.UsageError("Give --all without --section, --find or --page.")
    check_choice(section, find, page)
    if image is not None:
        if section is None or page is not None:
            raise click.UsageError(
                'Give --image with --section alone, such as --section "Figure 2" or "PDF page 4".'
            )
        return _save_pictures(ref, section, Path(image))
    if pdf_page_named(section or "") is not None:
        raise click.UsageError("A PDF's page is a picture. Add --image FILE.png.")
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
        hint = "--image FILE.png saves the picture." if shown.pictures else ""
        for remark in filter(None, (paper.origin, shown.note, hint, position)):
            note((remark, "dim"))
        print_warnings(paper.warnings)
    return status.OK if shown.text else status.WRONG


def _save_pictures(ref: str, part: str, target: Path) -> int:
    from ..full_text.saving import write_pictures
    from ..workspace import Workspace
    from ..workspace.kinds import PNG

    workspace = Workspace.of_user()
    workspace.locate_for_writing(target, PNG)  # so that a refusal comes before any request is spent
    found = with_desk(lambda desk: desk.pictures(ref, part))
    paths = write_pictures(workspace, target, [picture.data for picture in found.pictures])
    if wants_json():
        files = [
            {"path": str(path)} | each.to_json() for path, each in zip(paths, found.pictures, strict=True)
        ]
        print_json(found.to_json() | {"pictures": files})
    else:
        for path in paths:
            out(f"Saved {found.label} as ", (str(path), "bold"))
        print_warnings(found.warnings)
    return status.OK if paths else status.WRONG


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
