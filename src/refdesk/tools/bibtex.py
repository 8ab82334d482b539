"""`literature_bibtex`."""

from collections import Counter
from typing import Annotated, Any, Literal

from msgspec import Meta

from ..desk import Desk
from ..errors import InvalidInputError
from ..formats.citation import Citation, csl_array
from ..lookup.batch import Batch, Outcome, PendingError
from ..text import shorten
from .base import (
    MAX_CHARS,
    Call,
    Result,
    Tool,
    as_json,
    error_text,
    error_value,
    few_warnings,
    fitting,
    warning_lines,
)
from .listing import paper_value, present, without
from .params import Params

MOST_QUERIES = 200
_ROOM_FOR_FRAME = 2000
_MOST_VALUE_CHARS = 50_000
"""More than other tools have, since `results` holds every query. Clients refuse over 25,000 tokens."""
_SHORT_MESSAGE = 60  # characters
_IDENTITY = ("id", "title", "year", "venue", "doi", "arxivId", "dblpKey", "status", "published")
"""The rest of a paper is in its entry and the note."""


class Arguments(Params):
    query: Annotated[str, Meta(description="Title, arXiv id, dblp key, DOI or a link to one")] = ""
    queries: Annotated[list[str] | None, Meta(description="Many at once: far faster than a call each")] = None
    preprint: Annotated[bool, Meta(description="Cite the arXiv version even if published")] = False
    style: Annotated[
        Literal["dblp", "short"] | None, Meta(description="short: usual venue name, readable key")
    ] = None
    format: Literal["bibtex", "biblatex", "csl-json", "ris"] | None = None
    key: Annotated[str, Meta(description="Citation key, for one query")] = ""
    add_to: Annotated[
        str, Meta(description="Workspace .bib file to append missing entries to, in its own style")
    ] = ""


def citation_value(citation: Citation) -> dict[str, Any]:
    paper = paper_value(citation.paper)
    return present(citation.to_json()) | {"paper": {name: paper[name] for name in _IDENTITY if name in paper}}


async def run(desk: Desk, arguments: Arguments, call: Call) -> Result:
    queries = [*filter(None, [arguments.query]), *(arguments.queries or ())]
    if not 1 <= len(queries) <= MOST_QUERIES:
        raise InvalidInputError(f"Give query (one reference) or queries (up to {MOST_QUERIES}).")
    batch = await desk.bibtex_many(
        queries,
        preprint=arguments.preprint,
        style=arguments.style,
        format=arguments.format,
        key=arguments.key,
        add_to=arguments.add_to,
        workspace=call.workspace,
        timeout=call.deadline,
    )
    return _many(batch, arguments.add_to) if arguments.queries else _one(batch, arguments.add_to)


def _one(batch: Batch[Citation], file: str) -> Result:
    citation, error = batch.results[0].value, batch.results[0].error
    if citation is None:
        assert error
        raise error
    lines = [_fenced(citation), _standing(citation, file), citation.note, *warning_lines(batch.warnings)]
    return Result(citation_value(citation) | {"warnings": batch.warnings}, "\n".join(filter(None, lines)))


def _many(batch: Batch[Citation], file: str) -> Result:
    outcomes = batch.results
    tally, warnings = _tally(outcomes, file), warning_lines(batch.warnings)
    blocks = (_block(number, outcome, file) for number, outcome in enumerate(outcomes, 1))
    shown = fitting(blocks, MAX_CHARS - _ROOM_FOR_FRAME - sum(map(len, warnings)))
    parts = ["\n".join([*tally, *warnings]), *shown]
    items = [each.value for each in outcomes[: len(shown)] if each.value and each.value.format == "csl-json"]
    if items:  # they make one array, in place of an entry in each block
        parts[1:] = [
            _block(number, each, file, is_named_only=True)
            for number, each in enumerate(outcomes[: len(shown)], 1)
        ]
        parts.append(f"```json\n{csl_array(items)}\n```")
    if len(shown) < len(outcomes):
        advice = "" if file else ", or pass addTo to write them all to a file"
        parts.append(
            f"Results {len(shown) + 1} to {len(outcomes)} did not fit. Repeat the call with the queries from "
            f"{shorten(outcomes[len(shown)].query, 80)!r} on, which are now cached{advice}."
        )
    value = {"summary": " ".join(tally), "warnings": few_warnings(batch.warnings)} | _results(outcomes, file)
    return Result(value, "\n\n".join(parts), is_error=not any(outcome.value for outcome in outcomes))


def _results(outcomes: list[Outcome[Citation]], file: str) -> dict[str, Any]:
    """Every query keeps its place, but later ones give way to a note."""
    results, omitted = [_whole(outcome) for outcome in outcomes], {}
    if file and len(as_json(results)) > MAX_CHARS and any(outcome.value for outcome in outcomes):
        results, omitted = [without(result, "bibtex") for result in results], {"omitted": "bibtex"}
    kept = [_brief(outcome) for outcome in outcomes]
    room = _MOST_VALUE_CHARS - _ROOM_FOR_FRAME - len(as_json(kept))
    for place, result in enumerate(results):
        room -= len(as_json(result)) - len(as_json(kept[place]))
        if place and room < 0:
            break
        kept[place] = result
    return {"results": kept} | omitted


def _whole(outcome: Outcome[Citation]) -> dict[str, Any]:
    if outcome.value:
        return {"query": outcome.query} | citation_value(outcome.value)
    assert outcome.error
    return {"query": outcome.query, "error": error_value(outcome.error)}


def _brief(outcome: Outcome[Citation]) -> dict[str, Any]:
    brief: dict[str, Any] = {"query": outcome.query}
    if outcome.value:
        brief |= present({"key": outcome.value.key, "added": outcome.value.added})
    elif outcome.error:
        brief["error"] = {
            "code": outcome.error.code,
            "message": shorten(outcome.error.message, _SHORT_MESSAGE),
        }
    return brief | {"omitted": "It did not fit. Ask for it again."}


def _tally(outcomes: list[Outcome[Citation]], file: str) -> list[str]:
    """Names every failure here, since the answer may be full before its place comes."""
    added = Counter(outcome.value.added for outcome in outcomes if outcome.value)
    lines = [f"{added.total()} of {len(outcomes)} cited."]
    if file:
        lines[0] += f" {added[True]} added to {shorten(file)}, {added[False]} already there."
    errors = {str(number): o.error for number, o in enumerate(outcomes, 1) if o.error}
    pending = [number for number, error in errors.items() if isinstance(error, PendingError)]
    groups = {
        "Failed": [number for number in errors if number not in pending],
        "Not finished yet (repeat the call to collect them)": pending,
    }
    return lines + [f"{label}: no. {', '.join(numbers)}." for label, numbers in groups.items() if numbers]


def _block(number: int, outcome: Outcome[Citation], file: str, *, is_named_only: bool = False) -> str:
    heading = f"{number}. {shorten(outcome.query)}"
    citation = outcome.value
    if citation is None:
        assert outcome.error
        return f"{heading}\n{error_text(outcome.error)}"
    # An entry that is in the file need not fill the answer; its title shows that it is the one meant.
    entry = f"{citation.record.title}, {citation.record.place}" if file else _fenced(citation)
    if is_named_only:
        entry = f"id: {citation.key}"
    return "\n".join(filter(None, (heading, entry, _standing(citation, file), citation.note)))


def _fenced(citation: Citation) -> str:
    language = {"csl-json": "json", "ris": "ris"}.get(citation.format, "bibtex")
    return f"```{language}\n{citation.text}\n```"


def _standing(citation: Citation, file: str) -> str:
    paper = citation.paper
    standing = f"{paper.id} | status: {paper.status} | source: {citation.source}"
    if citation.added is None:
        return standing
    where = "added to" if citation.added else "already in"
    return f"{standing} | {where} {shorten(file, 60)} as {citation.key}"


TOOLS = (
    Tool(
        name="literature_bibtex",
        title="Cite papers",
        description="BibTeX made from dblp, Crossref or arXiv records; use it rather than writing entries "
        "yourself. A preprint that has been published gives the published entry. For several papers, pass "
        "them all in queries.",
        params=Arguments,
        run=run,
        read_only=False,
        keeps_deadline=True,
    ),
)
