"""Breaking the long lines of a saved file, which agents' file tools would cut."""

import re
from collections.abc import Iterator

from ..convert.markdown import MAX_LINE


def with_short_lines(text: str, *, is_tex: bool) -> str:
    lines = text.split("\n" if "\n" in text else "\r")
    return "\n".join(
        part for line in lines for part in ([line] if len(line) <= MAX_LINE else _broken(line, is_tex))
    )


def _broken(line: str, is_tex: bool) -> Iterator[str]:
    """At spaces if possible. In TeX, `%` joins the parts of a word, or carries a comment on."""
    comment = re.search(r"(?<!\\)(?:\\\\)*%", line) if is_tex else None
    start, width, prefix = 0, MAX_LINE - 2, ""
    while len(line) - start > width:
        end = line.rfind(" ", start + width // 2, start + width)
        if end > 0:
            yield prefix + line[start:end]
            start = end + 1
        else:
            command = line.rfind("\\", start + width // 2, start + width)
            end = command - (line[command - 1] == "\\") if is_tex and command > 0 else start + width
            yield prefix + line[start:end] + ("%" if is_tex else "")
            start = end
        prefix = "%" if comment and start >= comment.end() else ""
    yield prefix + line[start:]
