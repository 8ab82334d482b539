"""`refdesk citations`."""

from typing import TYPE_CHECKING, Any

import click

from . import status
from .common import command, wants_json, with_desk, words
from .output import Part, note, print_json, print_table, print_warnings

if TYPE_CHECKING:
    from ..lookup.citations import CitingPapers
    from ..papers.paper import Paper


@command
@click.argument("ref", type=words)
@click.option("--limit", type=int, metavar="N", help="How many papers to show (default 10, at most 100).")
@click.option("--offset", type=int, default=0, metavar="N", help="How many to skip.")
@click.option("--year", metavar="YEARS", help="2020, 2019-2022, 2019- or -2022.")
@click.option("--sort", default="cited", metavar="ORDER", help="cited (default: most cited first) or newest.")
def citations(ref: str, **options: Any) -> int:
    """List the papers that cite a paper.

    OpenAlex is asked, and Semantic Scholar too if the setting semantic_scholar_key is given.
    """
    found = with_desk(lambda desk: desk.citations(ref, **options))
    if wants_json():
        print_json(found.to_json())
    else:
        note((str(found.cited), "dim"))
        print_table([_row(paper, found) for paper in found.papers], columns=2)
        onward = f" For more, add --offset {found.offset + len(found.papers)}." if found.truncated else ""
        note((found.summary() + onward, "dim"))
        print_warnings(found.warnings)
    return status.UNCHECKED if found.missing_sources else status.of_paper(found.cited)


def _row(paper: "Paper", found: "CitingPapers") -> list[Part]:
    from ..papers.people import author_line

    return [
        (paper.id, "cyan"),
        str(paper.year or ""),
        (paper.title, "bold"),
        (author_line(paper.authors), "dim"),
        (paper.venue, "green"),
        (found.counts_in_words(paper), "dim"),
    ]
