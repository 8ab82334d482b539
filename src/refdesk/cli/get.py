"""`refdesk get`."""

from typing import TYPE_CHECKING

import click

from . import status
from .common import command, quoted_titles, wants_json, with_desk, words
from .output import Part, Style, out, print_error, print_json, print_table, print_warnings

if TYPE_CHECKING:
    from ..papers.paper import Paper

_STATUSES: dict[str, tuple[str, Style]] = {
    "published": ("published", "green"),
    "preprint": ("preprint (no publication was found)", "yellow"),
    "named": ("preprint (the publication that it names could not be confirmed)", "yellow"),
    "unknown": ("unknown (a publication could not be looked for)", "yellow"),
}


@command
@click.argument("refs", type=words, nargs=-1, required=True, metavar="REF...", callback=quoted_titles)
def get(refs: tuple[str, ...]) -> int:
    """Show a paper: where it appeared, its ids, and any retraction."""
    batch = with_desk(lambda desk: desk.resolve_many(refs))
    if wants_json():
        print_json(batch.to_json())
    else:
        for place, paper in enumerate(dict.fromkeys(each.value for each in batch.results if each.value)):
            if place:
                out()
            print_table(_rows(paper), columns=1)
        for each in batch.results:
            if each.error:
                print_error(each.error, each.query)
        print_warnings(batch.warnings)
    return status.of_batch(batch, status.of_paper)


def _rows(paper: "Paper") -> list[tuple[Part, Part]]:
    preprint = paper.preprint
    version = f"v{preprint.version}" if preprint and preprint.version else ""
    categories = f" ({', '.join(preprint.categories)})" if preprint and preprint.categories else ""
    rows: list[tuple[str, Part]] = [
        ("title", (paper.title, "bold")),
        ("authors", ", ".join(paper.authors)),
        ("in", paper.best.place),
        (
            "status",
            _STATUSES["named" if paper.status == "preprint" and paper.names_a_publication else paper.status],
        ),
        *(("note", (remark, "red" if remark == paper.retraction else "yellow")) for remark in paper.remarks),
        ("id", (paper.id, "cyan")),
        ("arXiv", paper.arxiv_id + version + categories),
        ("DOI", paper.doi),
        ("dblp", paper.dblp_key),
        ("link", paper.url),
        ("open copy", paper.open_access_url),
        ("abstract", paper.abstract),
    ]
    return [((label, "dim"), value) for label, value in rows if value]
