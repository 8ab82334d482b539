"""`literature_search`."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from ..desk import Desk
from ..papers.paper import Paper
from ..papers.query import Sort
from ..text import counted
from .base import MAX_CHARS, Call, Entry, Result, Tool, few_warnings, fitting_entries, warning_lines
from .listing import present, with_few_authors, without
from .params import Params
from .quoting import QUOTE_NOTICE, VALUE_NOTICE, quoted

if TYPE_CHECKING:
    from ..lookup.search_result import SearchResult

_Quote = Literal["abstract", "passage"]

_ROOM_FOR_FRAME = 600
_STATUS_MARKS = {"published": "", "preprint": " [preprint]", "unknown": " [publication status unknown]"}
_NO_HITS = (
    "No papers found. Try other words, or fewer quotes and filters. arXiv and dblp cover computer science "
    "and the fields that post preprints there; a paper from elsewhere can still be found by its DOI."
)


class Arguments(Params):
    query: Annotated[str, Meta(description='Words, a question, "a phrase", a OR b, a title or id')] = ""
    also: Annotated[list[str] | None, Meta(description="Up to 4 more phrasings")] = None
    max_results: Annotated[int | None, Meta(description="Default 10, at most 100")] = None
    author: str = ""
    venue: Annotated[str, Meta(description="Such as NeurIPS, or several")] = ""
    year: Annotated[str, Meta(description="2020, 2019-2022 or 2019-")] = ""
    since: Annotated[str, Meta(description="2026-12-25 or 7d")] = ""
    category: Annotated[str, Meta(description="arXiv's, such as cs.LG")] = ""
    sort: Sort = "relevance"
    offset: Annotated[int, Meta(description="Papers to skip")] = 0
    abstracts: Annotated[bool, Meta(description="Show abstracts")] = False


async def find(desk: Desk, arguments: Arguments) -> "SearchResult":
    return await desk.search(
        arguments.query,
        limit=arguments.max_results,
        offset=arguments.offset,
        author=arguments.author,
        venue=arguments.venue,
        year=arguments.year,
        category=arguments.category,
        sort=arguments.sort,
        since=arguments.since,
        also=arguments.also or (),
    )


async def run(desk: Desk, arguments: Arguments, call: Call) -> Result:
    found = await find(desk, arguments)
    warnings = few_warnings(found.warnings)
    ending = [*found.remarks, *warning_lines(warnings)]
    room = MAX_CHARS - _ROOM_FOR_FRAME - sum(map(len, [*found.remarks, *warnings]))
    quote: _Quote | None = "abstract" if arguments.abstracts else "passage"
    entries = fitting_entries([_entry(found, paper, quote) for paper in found.papers], room)
    if len(entries) < len(found.papers) and quote == "passage":  # papers matter more than passages
        quote = None
        entries = fitting_entries([_entry(found, paper, quote) for paper in found.papers], room)
    is_full = len(entries) < len(found.papers)
    page = replace(found, papers=found.papers[: len(entries)], truncated=found.truncated or is_full)
    footer = _footer(page, is_full)
    notice = [QUOTE_NOTICE] if any(quote in entry.value for entry in entries) else []
    value = replace(page, papers=[], warnings=warnings).to_json()
    value |= {"papers": [entry.value for entry in entries], "more": footer, "notice": VALUE_NOTICE}
    if not quote and found.passages:
        value["omitted"] = "passage"
    return Result(value, "\n".join([*notice, *(entry.text for entry in entries), footer, *ending]))


def _entry(found: "SearchResult", paper: Paper, quote: _Quote | None) -> Entry:
    """`quote` is the field of the paper's words that is shown."""
    unwanted = [field for field in ("abstract", "passage") if field != quote]
    value = with_few_authors(without(present(found.paper_json(paper)), *unwanted), "authorCount")
    words = "(no abstract in our sources)" if quote == "abstract" else ""
    if quote and quote in value:
        words = quoted(value[quote])
    return Entry(value, _text(paper, words))


def _text(paper: Paper, quote: str) -> str:
    heading = f"{paper.title} ({paper.year})" if paper.year else paper.title
    if paper.venue:
        heading += f" — {paper.venue}"
    ids = {"arXiv": paper.arxiv_id, "doi": paper.doi}
    others = ", ".join(
        f"{kind}:{name}" for kind, name in ids.items() if name and name.lower() not in paper.id.lower()
    )
    lines = [
        "- " + " | ".join(filter(None, (paper.id, heading, others))) + _STATUS_MARKS[paper.status],
        paper.byline,
        *(f"Note: {remark}" for remark in paper.remarks),
        quote,
    ]
    return "\n  ".join(filter(None, lines))


def _footer(page: "SearchResult", is_full: bool) -> str:
    total = f"{'' if page.total_is_exact else 'about '}{page.total:,}"
    end = page.offset + len(page.papers)
    if not page.papers and page.truncated:
        return (
            "None of the first hits passes the filters, but there are more. Add words to narrow the search."
        )
    if not page.papers:
        return f"No papers at offset {page.offset}: there are {total}." if page.total else _NO_HITS
    if page.truncated:
        cause = "; the answer is full" if is_full else ""
        return f"(truncated to {len(page.papers)} of {total}{cause}) For the next ones, pass offset={end}."
    skipped = f" after the first {page.offset}" if page.offset else ""
    return f"({counted(len(page.papers), 'paper')}{skipped})"


TOOLS = (
    Tool(
        name="literature_search",
        title="Search papers",
        description="Search dblp (computer science) and arXiv together: one record a paper, best first, "
        "with its published venue. Give a query (also a nickname, or Roe et al. 2017), author, venue or "
        "category. Pass a result's id to the other literature tools.",
        params=Arguments,
        run=run,
    ),
)
