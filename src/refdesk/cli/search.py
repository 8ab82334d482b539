"""`refdesk search`."""

from typing import TYPE_CHECKING, Any

import click

from ..text import shorten
from . import status
from .common import command, wants_json, with_desk, words
from .output import Part, note, print_json, print_table, print_warnings, terminal_width

if TYPE_CHECKING:
    from ..lookup.search_result import SearchResult
    from ..papers.paper import Paper

_WIDEST_PLACE = 28


@command
@click.argument("query", type=words, nargs=-1)
@click.option("--also", type=words, multiple=True, metavar="QUERY", help="Another phrasing; up to 4.")
@click.option("--limit", type=int, metavar="N", help="How many papers to show (default 10, at most 100).")
@click.option("--offset", type=int, default=0, metavar="N", help="How many to skip.")
@click.option("--author", type=words, default="", metavar="NAME", help="Only papers by this author.")
@click.option(
    "--venue",
    "venues",
    type=words,
    multiple=True,
    metavar="NAME",
    help="Only papers published at any of these.",
)
@click.option("--year", metavar="YEARS", help="2020, 2019-2022, 2019- or -2022.")
@click.option("--since", metavar="DATE", help="Only papers that first appeared since 2026-12-25, or 7d.")
@click.option("--category", default="", metavar="NAME", help="An arXiv category, such as cs.LG.")
@click.option("--sort", default="relevance", metavar="ORDER", help="relevance (default), newest or oldest.")
@click.option("--source", "sources", multiple=True, metavar="NAME", help="arxiv, dblp, crossref or datacite.")
@click.option("--abstracts", is_flag=True, help="Show whole abstracts, not just the passage that matched.")
def search(
    query: tuple[str, ...], venues: tuple[str, ...], sources: tuple[str, ...], abstracts: bool, **options: Any
) -> int:
    """Search arXiv and dblp, with one result a paper.

    QUERY is keywords, a question, a title, a paper's nickname, or authors and a year. Papers that lack some
    words follow the best. With a phrase in double quotes, OR or a date order, all words must match.
    """
    names = [name.strip() for given in sources for name in given.split(",")]
    result = with_desk(
        lambda desk: desk.search(" ".join(query), venue="; ".join(venues), sources=names, **options)
    )
    if wants_json():
        print_json(result.to_json())
    else:
        quotes = {paper.id: paper.abstract for paper in result.papers} if abstracts else result.passages
        print_table([_row(paper, quotes.get(paper.id, "")) for paper in result.papers], columns=2)
        summary = _summary(result)
        if summary:
            note((summary, "dim"))
        for remark in result.remarks:
            note((remark, "dim"))
        print_warnings(result.warnings)
    if not result.papers:
        return status.WRONG
    if result.missing_sources:
        return status.UNCHECKED
    return status.worst(status.of_paper(paper) for paper in result.papers if paper.shortfalls)


def _row(paper: "Paper", quote: str) -> list[Part]:
    from ..papers.people import author_line

    place = paper.best.place
    if terminal_width() and len(place) > _WIDEST_PLACE:
        place = f"{shorten(paper.venue, _WIDEST_PLACE - 5)} {paper.year or ''}"
    is_piped = not terminal_width()
    return [
        (paper.id, "cyan"),
        (place, "green") if paper.published else place,
        (paper.title, "bold"),
        (author_line(paper.authors) if is_piped else paper.byline, "dim"),
        (
            " ".join((paper.retraction, paper.withdrawal, _doubt(paper))),
            "red" if paper.retraction else "yellow",
        ),
        quote,
        *([paper.date] if is_piped else []),
    ]


def _doubt(paper: "Paper") -> str:
    if paper.status != "unknown":
        return ""
    if paper.names_a_publication and not paper.shortfalls:
        return "Its authors name a publication, which `refdesk get` looks up."
    return "Whether it has been published could not be checked."


def _summary(result: "SearchResult") -> str:
    last = result.offset + len(result.papers)
    if not result.papers:
        return f"No papers {'past that offset' if result.offset and result.total else 'found'}."
    if not result.truncated:
        return ""
    total = f"{'' if result.total_is_exact else 'about '}{result.total:,}"
    return f"Papers {result.offset + 1} to {last} of {total}. For more, add --offset {last}."
