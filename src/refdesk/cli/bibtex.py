"""`refdesk bibtex`."""

from typing import TYPE_CHECKING, BinaryIO

import click

from ..text import one_line
from . import status
from .common import command, quoted_titles, wants_json, with_desk, words
from .output import note, out, print_error, print_json, print_warnings

if TYPE_CHECKING:
    from ..formats.citation import Citation
    from ..lookup.batch import Batch


@command
@click.argument("refs", type=words, nargs=-1, metavar="REF...", callback=quoted_titles)
@click.option(
    "--from", "listing", type=click.File("rb"), metavar="FILE", help="A list or a CSV table; - is stdin."
)
@click.option(
    "--add-to", metavar="FILE.bib", help="Append the entries that this file lacks, in its own style."
)
@click.option("--preprint", is_flag=True, help="Cite the arXiv copy, even of a published paper.")
@click.option("--style", metavar="dblp|short", help="dblp's standard form (default), or a brief one.")
@click.option("--format", metavar="FORMAT", help="bibtex (default), biblatex, csl-json or ris.")
@click.option("--key", metavar="KEY", help="The entry's key, for one reference.")
def bibtex(
    refs: tuple[str, ...],
    listing: BinaryIO | None,
    add_to: str | None,
    preprint: bool,
    style: str | None,
    format: str | None,
    key: str | None,
) -> int:
    """Print BibTeX, of the published version if there is one.

    Give all references in one call: they share their requests.
    """
    wanted, listed = list(refs), None
    if listing:
        from .listing import Listing

        listed = Listing(refs, listing)
        wanted = listed.refs
    elif not refs:
        raise click.UsageError("Give a reference, or --from FILE.")
    batch = with_desk(
        lambda desk: desk.bibtex_many(
            wanted, preprint=preprint, style=style, format=format, key=key, add_to=add_to
        )
    )
    if listed:
        batch = listed.completed(batch)
    if wants_json():
        print_json(batch.to_json())
    else:
        _print(batch, add_to, is_one_array=format == "csl-json")
    return status.of_batch(batch, lambda citation: status.of_paper(citation.paper))


def _print(batch: "Batch[Citation]", add_to: str | None, *, is_one_array: bool) -> None:
    from ..formats.citation import csl_array

    if is_one_array:
        out(csl_array(each.value for each in batch.results if each.value))
    citations: dict[str, Citation] = {}
    said = set()
    for citation in (each.value for each in batch.results if each.value):
        if citation.key not in citations and not is_one_array:
            out("\n" if citations else "", citation.text)
        citations.setdefault(citation.key, citation)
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
