"""The `refdesk` command: finds the subcommand, and turns every way of ending into an exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from ..errors import InvalidInputError, RefdeskError
from ..settings import VERSION
from . import status
from .common import Group
from .output import print_error, print_json

_MODULE_OF = {
    "search": "search",
    "get": "get",
    "bibtex": "bibtex",
    "fulltext": "fulltext",
    "read": "fulltext",
    "citations": "citations",
    "references": "references",
    "check": "check",
    "fix": "check",
    "index": "index",
    "serve": "serve",
    "doctor": "doctor",
    "cache": "cache",
}


class _LazyGroup(Group):
    """Imports only the command that is run. `--help` imports them all, so they must be light."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return None
        command: click.Command = getattr(import_module(f".{_MODULE_OF[cmd_name]}", __package__), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would make this 1, which means "not found" here
            return _after_closed_pipe()


@click.group("refdesk", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="%(prog)s %(version)s")
def cli() -> None:
    """Find, cite and read papers.

    A reference (REF) is a title, an arXiv id, a dblp key, a DOI, or a link to one of them.
    """


def main(args: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit status."""
    if args is None:
        # Searching fresh imports for garbage, as they load and again at exit, is a tenth of a cached call.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    words = list(sys.argv[1:] if args is None else args)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # the caller closed it
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # A usage error can come before the option has been parsed.
    as_json = "--json" in words[: words.index("--") if "--" in words else None]
    try:
        return _run(words, as_json)
    except (click.Abort, KeyboardInterrupt):
        return status.INTERRUPTED
    except BrokenPipeError:
        return _after_closed_pipe()


def _run(words: list[str], as_json: bool) -> int:
    try:
        return cli.main(words, "refdesk", standalone_mode=False) or status.OK
    except RefdeskError as problem:
        error = problem
    except click.ClickException as misuse:
        if isinstance(misuse, click.exceptions.NoArgsIsHelpError):
            misuse.show()
            return status.BAD_USAGE
        context = getattr(misuse, "ctx", None)
        advice = f" See `{context.command_path} --help`." if context else ""
        error = InvalidInputError(misuse.format_message() + advice)
    if as_json:
        with suppress(InvalidInputError):  # stdout itself may be what failed
            print_json({"error": error.to_json()})
            return status.of_error(error)
    print_error(error)
    return status.of_error(error)


def _after_closed_pipe() -> int:
    """Python flushes stdout once more as it exits, and would complain again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status.CLOSED_PIPE
