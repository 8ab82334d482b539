"""`refdesk bibtex`."""

import re
from typing import TYPE_CHECKING, BinaryIO

import click

from ..errors import InvalidInputError
from ..text import decode, one_line
from . import status
from .common import command, current_settings, wants_json, with_desk, words
from .output import note, out, print_error, print_json, print_warnings

if TYPE_CHECKING:
    from ..formats.citation import Citation
    from ..lookup.batch import Batch


@command
@click.argument("refs", type=words, nargs=-1, metavar="REF...")
@click.option(
    "--from", "listing", type=click.File("rb"), metavar="FILE", help="One reference a line; - is stdin."
)
@click.option("--add-to", metavar="FILE.bib", help="Append the entries that this file lacks.")
@click.option("--preprint", is_flag=True, help="Cite the arXiv copy, even of a published paper.")
@click.option(
    "--style", default="dblp", metavar="dblp|short", help="dblp's standard form (default), or a brief one."
)
def bibtex(
    refs: tuple[str, ...], listing: BinaryIO | None, add_to: str | None, preprint: bool, style: str
) -> int:
    """Print BibTeX, of the published version if there is one.

    Give all references in one call: they share their requests.
    """
    wanted = [*refs, *(_read_listing(listing) if listing else ())]
    if not wanted:
        raise click.UsageError(
            "The file holds no references." if listing else "Give a reference, or --from FILE."
        )
    batch = with_desk(lambda desk: desk.bibtex_many(wanted, preprint=preprint, style=style, add_to=add_to))
    if wants_json():
        print_json(batch.to_json())
    else:
        _print(batch, add_to)
    return status.of_batch(batch, lambda citation: status.of_paper(citation.paper))


def _read_listing(listing: BinaryIO) -> list[str]:
    limit = current_settings().bib_max_bytes
    data = listing.read(limit + 1)
    if len(data) > limit:
        raise InvalidInputError(
            f"The list of references is larger than {limit:,} bytes (setting bib_max_bytes)."
        )
    return [line for line in map(_reference_on, decode(data).splitlines()) if line]


def _reference_on(line: str) -> str:
    """Without a list's bullet or number, or a spreadsheet's quotes and empty cells. "# " starts a comment."""
    line = one_line(click.unstyle(line).replace("\ufeff", "")).strip(",; ")
    line = re.sub(r"^#( .*)?$|^([-*•]|\d{1,3}[.)]|\[\d+\]) ", "", line)
    return line[1:-1].replace('""', '"') if len(line) > 1 and line[0] == line[-1] == '"' else line


def _print(batch: "Batch[Citation]", add_to: str | None) -> None:
    citations: dict[str, Citation] = {}
    said = set()
    for citation in (each.value for each in batch.results if each.value):
        if citation.key not in citations:
            out("\n" if citations else "", citation.bibtex)
            citations[citation.key] = citation
        remark = f"{citation.key}: {one_line(citation.note)}"
        if citation.note and remark not in said:
            note(("note: ", "cyan"), remark)
            said.add(remark)
    for each in batch.results:
        if each.error:
            print_error(each.error, each.query)
    if add_to and citations:
        added = sum(bool(citation.added) for citation in citations.values())
        note(f"{add_to}: {added} added, {len(citations) - added} already there.")
    print_warnings(batch.warnings)
