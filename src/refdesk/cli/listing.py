"""`--from FILE`: references from a list, whose unclear lines fail one by one."""

import re
from typing import Any, BinaryIO

import click

from ..errors import InvalidInputError
from ..formats.reading_list import Item, read_list
from ..lookup.batch import Batch, Outcome
from ..text import decode
from ..workspace import Workspace
from .common import current_settings

_COLOUR = r"\x1b\[[\d;]*m"


class Listing:
    """The references on the command line, and then the file's."""

    def __init__(self, refs: tuple[str, ...], file: BinaryIO) -> None:
        listed, self._warnings = read_list(_text_of(file))
        self._items = [*map(Item, refs), *listed]
        if not self._items:
            raise click.UsageError("The file holds no references.")
        self.refs = [item.text for item in self._items if not item.error]

    def completed(self, batch: Batch[Any]) -> Batch[Any]:
        """The outcomes of `refs`, with the unclear lines in their places."""
        found = iter(batch.results)
        results = [
            Outcome(item.text, error=item.error) if item.error else next(found) for item in self._items
        ]
        return Batch(results, [*self._warnings, *batch.warnings], batch.field)


def _text_of(file: BinaryIO) -> str:
    # Refuses a hidden file, whose lines would be sent as titles.
    Workspace.of_user().locate(getattr(file, "name", "-"))
    limit = current_settings().bib_max_bytes
    data = file.read(limit + 1)
    if len(data) > limit:
        raise InvalidInputError(
            f"The list of references is larger than {limit:,} bytes (setting bib_max_bytes)."
        )
    return re.sub(_COLOUR, "", decode(data))
