"""Every tool, in the order in which a model is shown them."""

from collections.abc import Sequence
from typing import Any

from ..errors import InvalidInputError
from ..text import shorten
from . import arxiv, bibtex, check, fulltext, links, search
from .base import Tool

TOOLS: dict[str, Tool[Any]] = {
    tool.name: tool for module in (search, bibtex, fulltext, links, check, arxiv) for tool in module.TOOLS
}


def select(names: Sequence[str]) -> dict[str, Tool[Any]]:
    """No names means every tool."""
    for name in names:
        if name not in TOOLS:
            raise InvalidInputError(f"There is no tool {shorten(name)!r}. Choose from {', '.join(TOOLS)}.")
    return {name: tool for name, tool in TOOLS.items() if not names or name in names}
