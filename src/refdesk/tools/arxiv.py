"""`arxiv_search` and `arxiv_get`: arXiv alone, with dsh-arxiv's parameters, fields and codes."""

from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Meta, field

from .. import errors
from ..desk import Desk
from ..lookup.batch import PendingError
from ..notes import as_notes, worded
from ..papers.people import author_line
from ..papers.record import Record
from ..papers.refs import ArxivRef, parse_ref
from ..text import counted, shorten
from .base import MAX_CHARS, Call, Result, Tool, as_json, warning_lines
from .listing import MOST_AUTHORS, with_few_authors
from .params import Params
from .quoting import QUOTE_NOTICE, VALUE_NOTICE, quoted

PLUGIN = "dsh-arxiv"
"""Part of the value that callers of these two tools rely on."""
MOST_RESULTS = 25
_ROOM_FOR_FRAME = 1500
_CUTS = ((MOST_AUTHORS, 1000), (10, 1000), (10, 600), (5, 400), (3, 200))
"""Authors, and characters of an abstract. The first that makes a search's value fit is taken."""

_CODES: dict[type[errors.RefdeskError], str] = {
    errors.NotFoundError: "ARXIV_NOT_FOUND",
    errors.TimedOutError: "ARXIV_TIMEOUT",
    PendingError: "ARXIV_TIMEOUT",
    errors.TooLargeError: "ARXIV_RESPONSE_TOO_LARGE",
    errors.BadAnswerError: "ARXIV_PARSE_ERROR",
    errors.BlockedError: "ARXIV_HTTP_ERROR",
    errors.UnavailableError: "ARXIV_UNREACHABLE",
    errors.ServiceError: "ARXIV_HTTP_ERROR",
}


def _codes(bad_input: str) -> Callable[[errors.RefdeskError], str]:
    codes = _CODES | {errors.InvalidInputError: bad_input}
    return lambda error: next((codes[kind] for kind in type(error).__mro__ if kind in codes), error.code)


def _versioned(record: Record) -> str:
    return ArxivRef(record.arxiv_id, record.version).versioned


def _value(record: Record) -> dict[str, Any]:
    name = _versioned(record)
    return {
        "id": name,
        "title": record.title,
        "authors": list(record.authors),
        "published": record.submitted,
        "abstract": record.abstract,
        "pdf_url": f"https://arxiv.org/pdf/{name}",
        "abs_url": f"https://arxiv.org/abs/{name}",
    } | ({"note": record.withdrawal} if record.withdrawal else {})


class SearchArguments(Params):
    query: Annotated[str, Meta(description="Words, or a field query: au:Hinton AND cat:cs.LG")]
    max_results: Annotated[int, Meta(description="1-25, default 5")] = field(default=5, name="max_results")


async def search(desk: Desk, arguments: SearchArguments, call: Call) -> Result:
    limit = min(max(arguments.max_results, 1), MOST_RESULTS)
    sent, answer = await desk.arxiv_search(arguments.query, limit=limit)
    records = answer.records[:limit]
    total = max(answer.total, len(records))
    lines = [f"{counted(len(records), 'arXiv paper')} of {total:,} for: {sent}"]
    for record in records:
        lines.append(
            f"- {_versioned(record)} | {record.title} ({record.year}) | {author_line(record.authors)}"
        )
        if record.withdrawal:
            lines.append(f"  Note: {record.withdrawal}")
    if not records:
        lines.append("Nothing on arXiv matches. Try fewer or other words.")
    elif total > len(records):
        advice = "raise max_results or narrow the query" if limit < MOST_RESULTS else "narrow the query"
        lines.append(f"For more, {advice}.")
    warnings = worded(as_notes(answer.warnings))
    value = {
        "query": arguments.query,
        "search_query": sent,
        "max_results": limit,
        "returned": len(records),
        "total": total,
        **_listed([_value(record) for record in records]),
        "warnings": warnings,
        "notice": VALUE_NOTICE,
        "plugin": PLUGIN,
    }
    return Result(value, "\n".join([*lines, *warning_lines(warnings)]))


def _listed(papers: list[dict[str, Any]]) -> dict[str, Any]:
    """There is no next page, so every paper stays, with every field."""
    listed: dict[str, Any] = {"papers": [with_few_authors(paper, "author_count") for paper in papers]}
    for authors, characters in _CUTS:
        if len(as_json(listed)) <= MAX_CHARS - _ROOM_FOR_FRAME:
            break
        shorter = (paper | {"abstract": shorten(paper["abstract"], characters)} for paper in papers)
        listed = {
            "papers": [with_few_authors(paper, "author_count", authors) for paper in shorter],
            "omitted": f"Abstracts are cut at {characters:,} characters. arxiv_get gives a whole one.",
        }
    return listed


class GetArguments(Params):
    id: Annotated[str, Meta(description="1706.03762, 1706.03762v7, hep-th/9901001 or an arXiv URL")]


async def get(desk: Desk, arguments: GetArguments, call: Call) -> Result:
    answer = await desk.arxiv_get(arguments.id)
    record, latest = answer.records[0], answer.records[-1]
    paper, warnings = _value(record), worded(as_notes(answer.warnings))
    notes = [latest.withdrawal] if latest.withdrawal else []
    if latest.version != record.version:
        notes.append(f"The latest version is {_versioned(latest)}.")
    details = {
        "Categories": ", ".join(record.categories),
        "Comment": record.comment,
        "Journal reference": record.journal_ref,
    }
    lines = [
        record.title,
        author_line(record.authors, MOST_AUTHORS),
        f"arXiv:{paper['id']} | first posted {record.submitted[:10] or record.year} | {paper['abs_url']}",
        *(f"{label}: {text}" for label, text in details.items() if text),
        *(f"Note: {note}" for note in notes),
        *warning_lines(warnings),
        QUOTE_NOTICE,
        quoted(record.abstract),
    ]
    if len(as_json(paper)) > MAX_CHARS - _ROOM_FOR_FRAME:
        paper = with_few_authors(paper, "author_count")
        notes.append(f"Only the first authors fit. `refdesk get {paper['id']}` prints them all.")
    requested = str(parse_ref(arguments.id)).removeprefix("arxiv:")
    value = {
        "requested_id": requested,
        "paper": paper,
        "notes": notes,
        "warnings": warnings,
        "notice": VALUE_NOTICE,
        "plugin": PLUGIN,
    }
    return Result(value, "\n".join(lines))


TOOLS = (
    Tool(
        name="arxiv_search",
        title="Search arXiv",
        description="Search arXiv alone. Plain words must all match; a query that starts with a field "
        "(ti: au: abs: cat: all:) is sent unchanged. arxiv_get gives a hit's abstract.",
        params=SearchArguments,
        run=search,
        code_of=_codes("ARXIV_BAD_QUERY"),
    ),
    Tool(
        name="arxiv_get",
        title="Get an arXiv paper",
        description="One arXiv paper's title, authors, date and abstract. A version suffix is kept.",
        params=GetArguments,
        run=get,
        code_of=_codes("ARXIV_BAD_ID"),
    ),
)
