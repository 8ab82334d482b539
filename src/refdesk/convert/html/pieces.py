"""Runs of text with their styles, and the line of Markdown that they make."""

import re
from itertools import groupby

from ..markdown import escape, single_spaced

BOLD, ITALIC, CODE = 1, 2, 4
VERBATIM = 8
"""The piece is Markdown already, such as a formula."""

Piece = tuple[str, int]

_EMPHASIS = {0: "", BOLD: "**", ITALIC: "*", BOLD | ITALIC: "***"}


def joined(pieces: list[Piece]) -> str:
    parts = []
    for emphasis, group in groupby(pieces, lambda piece: piece[1] & (BOLD | ITALIC)):
        text = "".join(
            _span("".join(piece[0] for piece in same), kind)
            for kind, same in groupby(group, lambda piece: piece[1] & (CODE | VERBATIM))
        )
        parts.append(_between(_EMPHASIS[emphasis], text) if emphasis and re.search(r"\w", text) else text)
    # Two formulas side by side would read as the start of a displayed one.
    return single_spaced("".join(parts)).replace("$$", "$ $")


def _span(text: str, kind: int) -> str:
    if kind & VERBATIM:
        return text
    return _between("`", text) if kind and "`" not in text else escape(text)


def _between(mark: str, text: str) -> str:
    """Markdown's marks have to touch the words, so spaces stay outside."""
    core = text.strip()
    return text.replace(core, f"{mark}{core}{mark}", 1) if core else text
