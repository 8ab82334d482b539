"""What every command shares: `--json`, `--offline`, and a desk to work at.

A command is a function under `@command` or `@group`. It prints through `output`, and returns an exit status
from `status` (None means 0). `main` reports a `RefdeskError` that it raises.
"""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..settings import Settings, load_settings
from ..text import shorten

if TYPE_CHECKING:
    from ..desk import Desk

T = TypeVar("T")

_SHARED_FLAGS = {"json": "Print the result as JSON.", "offline": "Use only the local index and the cache."}
_FEWEST_WORDS_OF_A_TITLE = 3


def _remember(context: click.Context, flag: click.Parameter, given: bool) -> None:
    """`meta` is shared by nested contexts, so a flag counts before or after the command's name."""
    if given:
        context.meta[f"refdesk.{flag.name}"] = True


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += [
            click.Option([f"--{name}"], is_flag=True, expose_value=False, callback=_remember, help=purpose)
            for name, purpose in _SHARED_FLAGS.items()
        ]


class Group(Command, click.Group):
    command_class = Command


def command(function: Callable[..., int | None]) -> click.Command:
    return click.command(cls=Command)(function)


def group(function: Callable[..., None]) -> click.Group:
    """Its `.command()`s take the shared flags too."""
    return click.group(cls=Group)(function)


def words(argument: str) -> str:
    """A click type for text that is no path. In an ASCII locale, Python leaves its UTF-8 undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def quoted_titles(_: click.Context, __: click.Parameter, refs: tuple[str, ...]) -> tuple[str, ...]:
    """A click callback. Each word of a title without quotes would be looked up, and some are titles."""
    single_words = {ref.lower() for ref in refs if ref.isalpha()}
    if len(single_words) >= _FEWEST_WORDS_OF_A_TITLE:
        from ..matching.titles import STOP_WORDS

        if single_words & STOP_WORDS:
            raise click.UsageError(f'Put a title in quotes: "{shorten(" ".join(refs))}".')
    return refs


def wants_json() -> bool:
    return "refdesk.json" in click.get_current_context().meta


def given_settings() -> dict[str, Any]:
    """The settings that the command line overrides, as arguments for `Desk`."""
    return {"offline": True} if "refdesk.offline" in click.get_current_context().meta else {}


def current_settings() -> Settings:
    return load_settings(given_settings())


def with_desk(work: Callable[["Desk"], Awaitable[T]]) -> T:
    """Opens a desk, runs `work` while showing its progress, and closes the desk."""
    import asyncio

    from ..desk import Desk
    from .waiting import showing_progress

    # Not returned by the task: as it ends, asyncio.run builds the repr of its result, however large.
    results: list[T] = []

    async def session() -> None:
        async with Desk(**given_settings()) as desk:
            results.append(await work(desk))

    with showing_progress():
        asyncio.run(session())
    return results[0]
