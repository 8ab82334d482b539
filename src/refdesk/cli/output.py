"""Printing. Results go to stdout and the rest to stderr, and no text from outside can act on a terminal."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, TextIO

import click

from ..errors import InvalidInputError, RefdeskError
from ..text import one_line, printable, shorten

Style = Literal["bold", "dim", "red", "green", "yellow", "cyan"]
Part = str | tuple[str, Style]
"""Text, or text and how it looks in a terminal."""
_GAP = "  "
_NARROWEST_TEXT = 36


def terminal_width() -> int | None:
    """None if stdout is a pipe or a file."""
    import shutil

    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def out(*parts: Part, crlf: bool = False) -> None:
    """Prints the parts and a line feed to stdout. `crlf` puts a return before it, as Windows does anyway."""
    try:
        _print(sys.stdout, parts, "\r" if crlf and os.linesep == "\n" else "")
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise InvalidInputError(f"Cannot write the output: {problem.strerror}.") from None


def note(*parts: Part) -> None:
    """Like `out`, to stderr. In a terminal, lines break between words."""
    width = terminal_width() if sys.stderr.isatty() else None
    _print(sys.stderr, _wrapped(parts, width) if width else parts)


def print_json(value: Any) -> None:
    import json

    out(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(("warning: ", "yellow"), one_line(warning))


def print_error(error: RefdeskError, query: str = "") -> None:
    """One line, then one for each candidate. `query` says which of several references failed."""
    subject = shorten(query, 80)
    about = f"{subject}: " if subject.rstrip("…") not in error.message else ""
    note(("error: ", "red"), about, one_line(error.message), (f" [{error.code}]", "dim"))
    for paper in error.candidates:
        note("  ", one_line(str(paper)))


def in_bytes(count: int) -> str:
    """Such as "1.1 GB"."""
    for unit, size in (("GB", 1e9), ("MB", 1e6)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count / 1e3:.0f} kB"


def print_table(rows: Sequence[Sequence[Part]], *, columns: int) -> None:
    """Aligned columns in a terminal, and tabs in a pipe.

    The first `columns` cells of a row are short. The others share the last column, one under another.
    If that would be too narrow, they go below the short ones.
    """
    from textwrap import wrap

    width = terminal_width()
    if width is None:
        for row in rows:
            out("\t".join(map(_text, row)))
        return
    widths = [max((len(_text(row[place])) for row in rows), default=0) for place in range(columns)]
    margin = sum(widths) + len(_GAP) * columns
    is_stacked = width - margin < min(_NARROWEST_TEXT, margin)
    indent = _GAP * 2 if is_stacked else " " * margin
    for row in rows:
        start: list[Part] = []
        for cell, size in zip(row, widths, strict=False):
            padding = "" if is_stacked else " " * (size - len(_text(cell)))
            start += [_styled_like(cell, _text(cell)), _GAP + padding]
        lines = [
            _styled_like(cell, line)
            for cell in row[columns:]
            # An id or a link stays whole, so that it can be copied.
            for line in wrap(_text(cell), width - len(indent), break_long_words=False, break_on_hyphens=False)
        ]
        if is_stacked or not lines:
            out(*start[:-1])
        else:
            out(*start, lines.pop(0))
        for line in lines:
            out(indent, line)


def _text(cell: Part) -> str:
    return one_line(_text_of(cell))


def _text_of(part: Part) -> str:
    return part if isinstance(part, str) else part[0]


def _styled_like(part: Part, text: str) -> Part:
    return text if isinstance(part, str) else (text, part[1])


def _wrapped(parts: Iterable[Part], width: int) -> Iterator[Part]:
    column = 0
    for part in parts:
        for word in re.findall(r"\n| *[^ \n]+| +", _text_of(part)):
            if column and word[0] == " " and column + len(word) > width:
                word = "\n    " + word.lstrip()
            column = len(word) - 1 if word[0] == "\n" else column + len(word)
            yield _styled_like(part, word)


def _print(stream: TextIO, parts: Iterable[Part], ending: str = "") -> None:
    coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    # With `color`, click does not search the text for escapes to remove: there are none but ours.
    click.echo("".join(_drawn(part, coloured) for part in parts) + ending, stream, color=True)


def _drawn(part: Part, coloured: bool) -> str:
    if isinstance(part, str):
        return printable(part)
    text, style = printable(part[0]), part[1]
    if not coloured:
        return text
    if style in ("bold", "dim"):
        return click.style(text, bold=style == "bold" or None, dim=style == "dim" or None)
    return click.style(text, fg=style)
