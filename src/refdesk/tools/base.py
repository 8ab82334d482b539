"""What a model-facing tool is. It is defined once, and every host serves it through `Tool.call`.

A module in this package lists its tools as `TOOLS`, and is named in `registry.py`:

    class Arguments(Params):  # from params.py
        query: Annotated[str, Meta(description="A title or an id.")]
        add_to: str = ""  # the model says addTo; `msgspec.field(name=...)` gives another spelling

    async def run(desk: Desk, arguments: Arguments, call: Call) -> Result:
        ...  # raise RefdeskError to fail; `call` has the workspace, the deadline and `pick_link`
        return Result(value, text)

    TOOLS = (Tool(name="example", title="Example", description="...", params=Arguments, run=run),)

Tools are listed at every start, so their modules import nothing heavy at the top.
"""

import json
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import astuple, replace

from ..desk import Desk
from ..errors import InternalError, RefdeskError
from ..text import printable, shorten
from ..workspace import Workspace
from .listing import with_few_authors, without
from .params import Params, parse, schema_of

if TYPE_CHECKING:
    from ..convert.pictures import Picture

MAX_CHARS = 20_000
"""What a tool should keep its text and its value within, by saying what it left out and how to get it."""
_HARD_LIMIT = MAX_CHARS + MAX_CHARS // 10
_MOST_WARNINGS = 8
_WARNING_CHARS = 400
_ALL_WARNINGS_CHARS = 2000
_SHARE_FOR_WORK = 0.96
"""Of the deadline. The rest is for writing the answer."""

P = TypeVar("P", bound=Params)


class Call(Struct, frozen=True):
    """What the host knows about one call."""

    workspace: Workspace
    deadline: float | None
    """Seconds in which to answer. None for a background job."""
    pick_link: Callable[[str], Awaitable[str]] | None = None
    """Puts a prompt to a model that has no tools, if the host can."""
    shows_pictures: bool = False


class Result(Struct, frozen=True):
    """Some clients show the model only `text`, and others only `value`, so each must stand alone."""

    value: dict[str, Any]
    text: str
    is_error: bool = False
    pictures: "Sequence[Picture]" = ()


class Entry(Struct, frozen=True):
    """One of a list, in both forms."""

    value: dict[str, Any]
    text: str


def failure(error: RefdeskError, code: str = "") -> Result:
    """`code` replaces the error's own."""
    return Result({"error": error_value(error) | {"code": code or error.code}}, error_text(error, code), True)


def error_value(error: RefdeskError) -> dict[str, Any]:
    """A candidate has what it takes to choose one: no abstract, and its first authors."""
    value = error.to_json()
    if error.candidates:
        value["candidates"] = [
            with_few_authors(without(paper, "abstract"), "authorCount") for paper in value["candidates"]
        ]
    return value


def error_text(error: RefdeskError, code: str = "") -> str:
    lines = [f"{code or error.code}: {error.message}"]
    if error.candidates:
        lines += ["Candidates (pass an id to choose one):", *(f"- {paper}" for paper in error.candidates)]
    return "\n".join(lines)


def warning_lines(warnings: Sequence[str]) -> list[str]:
    lines = [f"Warning: {warning}" for warning in warnings[:_MOST_WARNINGS]]
    if len(warnings) > _MOST_WARNINGS:
        lines.append(f"Warning: there are {len(warnings) - _MOST_WARNINGS} more warnings.")
    return lines


def fitting(blocks: Iterable[str], room: int = MAX_CHARS) -> list[str]:
    """The leading blocks that fit, with a gap between them; at least one. The caller reports the rest."""
    kept: list[str] = []
    for block in blocks:
        room -= len(block) + 2
        if kept and room < 0:
            break
        kept.append(block)
    return kept


def as_json(value: object) -> str:
    """As a client may show a value to the model. For measuring it."""
    return json.dumps(value, ensure_ascii=False)


def fitting_entries(entries: list[Entry], room: int) -> list[Entry]:
    """The same ones in the text and in the value, so that one offset leads on from both."""
    as_text = fitting((entry.text for entry in entries), room)
    as_value = fitting((as_json(entry.value) for entry in entries), room)
    return entries[: min(len(as_text), len(as_value))]


def few_warnings(warnings: Sequence[str]) -> list[str]:
    shown = fitting((shorten(warning, _WARNING_CHARS) for warning in warnings), _ALL_WARNINGS_CHARS)
    left_out = len(warnings) - len(shown)
    return [*shown, f"{left_out} more warnings did not fit."] if left_out else shown


def _bounded(text: str) -> str:
    """The last resort, for a text that its tool could not keep short."""
    if len(text) <= _HARD_LIMIT:
        return text
    return (
        f"{text[:MAX_CHARS]}\n\n[Cut here: {len(text) - MAX_CHARS:,} more characters did not fit in one "
        "answer. Ask for less at a time.]"
    )


def _state_of(argument: object, workspace: Workspace) -> Hashable:
    """If the argument names a file: something that differs once the file has been edited."""
    if not isinstance(argument, str) or not argument.strip():
        return None
    try:
        path = workspace.locate(argument.strip())
        found = path.stat()
    except (RefdeskError, OSError):
        return None
    if path.suffix.lower() == ".tex" or path.is_dir():  # the files that it includes may have changed
        return object()
    return (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def _own_code(error: RefdeskError) -> str:
    return error.code


class Tool(Struct, Generic[P], frozen=True, kw_only=True):
    name: str
    title: str
    """For people, in a client's list of tools."""
    description: str
    params: type[P]
    run: Callable[[Desk, P, Call], Coroutine[Any, Any, Result]]
    read_only: bool = True
    """False if any arguments can make it write to the workspace."""
    destructive: bool = False
    """It can change what a user wrote, rather than only add to it."""
    keeps_deadline: bool = False
    """`run` answers with what it has by `call.deadline`. Otherwise the call fails then, and `run` goes on."""
    code_of: Callable[[RefdeskError], str] = _own_code

    @property
    def schema(self) -> dict[str, Any]:
        return schema_of(self.params)

    async def call(self, desk: Desk, arguments: object, call: Call) -> Result:
        """Raises nothing but cancellation: a failure is a result whose text starts with its code."""
        call = replace(call, deadline=call.deadline and call.deadline * _SHARE_FOR_WORK)
        try:
            params = parse(self.params, arguments)
            if self.keeps_deadline:
                result = await self.run(desk, params, call)
            else:
                result = await desk.within(
                    call.deadline,
                    lambda: self.run(desk, params, call),
                    name=(self.name, repr(params), call.workspace, call.shows_pictures),
                    version=tuple(_state_of(value, call.workspace) for value in astuple(params)),
                    is_answer=lambda result: not result.is_error,
                )
        except RefdeskError as error:
            result = failure(error, self.code_of(error))
        except Exception as problem:
            result = failure(InternalError.caused_by(problem))
        return replace(result, text=_bounded(printable(result.text)))
