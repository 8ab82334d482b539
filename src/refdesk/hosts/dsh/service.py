"""`ctx.literature`, for other plugins, in the shapes that dsh-literature gave them."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...desk import Desk
from ...papers.refs import parse_ref
from ...text import decode
from ...tools import search
from ...tools.bibtex import citation_value
from ...tools.listing import paper_value
from ...tools.params import parse
from ...workspace import Workspace


async def _search(desk: Desk, request: Any) -> dict[str, Any]:
    request = dict(request) if isinstance(request, dict) else {"query": request}
    if request.pop("phrase", False) and isinstance(request.get("query"), str):
        request["query"] = '"' + request["query"].replace('"', " ") + '"'
    found = await search.find(desk, parse(search.Arguments, request))
    records = [paper_value(paper) for paper in found.papers]
    return found.to_json() | {"papers": records, "records": records}


async def _resolve_record(desk: Desk, ref: Any) -> dict[str, Any]:
    paper = await desk.resolve(ref)
    return paper_value(paper) | {"warnings": list(paper.warnings)}


async def _bibtex(desk: Desk, ref: Any) -> dict[str, Any]:
    citation = await desk.bibtex(ref)
    return citation_value(citation) | {"warnings": list(citation.warnings)}


async def _fulltext(desk: Desk, ref: Any) -> dict[str, Any]:
    """The text files come back with their content, and none is left on disk."""
    parse_ref(ref)  # `desk.fulltext` trusts its callers to pass text or a path
    with TemporaryDirectory(prefix="refdesk-") as scratch:
        saved = await desk.fulltext(ref, images=False, workspace=Workspace(Path(scratch)))
        files = [
            {
                "path": file.path.relative_to(saved.files[0].path.parent).as_posix(),
                "kind": file.kind,
                "content": decode(file.path.read_bytes()),
            }
            for file in saved.files
        ]
    return saved.to_json() | {"kind": "fulltext", "files": files}


async def _landing_page(desk: Desk, ref: Any) -> str:
    return (await desk.landing_page(ref)).html


METHODS: dict[str, Callable[[Desk, Any], Awaitable[Any]]] = {
    "search": _search,
    "resolveRecord": _resolve_record,
    "bibtex": _bibtex,
    "fulltext": _fulltext,
    "landingPage": _landing_page,
}
