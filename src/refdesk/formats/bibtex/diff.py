"""A unified diff of edits. Only the edited entries are compared, so the size of the file does not matter."""

import re
from collections.abc import Iterator, Sequence
from difflib import unified_diff as line_diff

from .file import BibFile, Splice
from .syntax import Block

_CONTEXT = 3
_HEADER_LINES = 3  # ---, +++ and @@, which difflib would number from 1

Change = tuple[Block, Sequence[Splice]]


def unified_diff(file: BibFile, changes: Sequence[Change]) -> str:
    """`changes` are in the order of the file."""
    end_of_line = file.newline[-1]
    lines = [f"--- {file.name}\n", f"+++ {file.name}\n"]
    shift, counted, line = 0, 0, 1
    for start, end, splices in _stretches(file.text, end_of_line, changes):
        line += file.text.count(end_of_line, counted, start)
        counted = start
        texts = (file.readable(file.text[start:end]), file.spliced(splices, start, end))
        old, new = (re.findall(f"[^{end_of_line}]*{end_of_line}|[^{end_of_line}]+", text) for text in texts)
        lines.append(f"@@ -{line},{len(old)} +{line + shift},{len(new)} @@\n")
        for changed in list(line_diff(old, new, n=len(old) + len(new)))[_HEADER_LINES:]:
            is_whole = changed.endswith(end_of_line)
            lines.append(changed[:-1] + "\n" if is_whole else changed + "\n\\ No newline at end of file\n")
        shift += len(new) - len(old)
    return "".join(lines) if changes else ""


def _stretches(
    text: str, end_of_line: str, changes: Sequence[Change]
) -> Iterator[tuple[int, int, list[Splice]]]:
    """Whole lines around each entry, joined where they overlap."""
    start, end, gathered = 0, 0, list[Splice]()
    for block, splices in changes:
        first, last = block.start + 1, block.end
        for _ in range(_CONTEXT + 1):
            first = text.rfind(end_of_line, 0, max(first - 1, 0)) + 1
            last = text.find(end_of_line, last) + 1 or len(text)
        if gathered and first > end:
            yield start, end, gathered
            gathered = []
        if not gathered:
            start = first
        end = last
        gathered += splices
    if gathered:
        yield start, end, gathered
