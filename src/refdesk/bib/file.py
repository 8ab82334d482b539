"""A `.bib` file as text that turns back into the very same bytes."""

import codecs
from collections.abc import Iterable

from msgspec import Struct

from ..errors import InvalidInputError
from ..text import encoding_of
from .syntax import Block, parse


class Splice(Struct, frozen=True):
    """`text` takes the place of what is between two positions."""

    start: int
    end: int
    text: str


class BibFile:
    def __init__(self, name: str, data: bytes, codec: str = "") -> None:
        """`name` is what messages call it."""
        self.name = name
        self.data = data
        # Plain "utf_16" would write its own byte order back.
        order = "utf_16_be" if data.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
        self.codec = codec or encoding_of(data).replace("utf_16", order)
        try:
            self.text = data.decode(self.codec, "surrogateescape")
        except UnicodeDecodeError:
            raise InvalidInputError(f"{name} is not a text file.") from None
        self.blocks: list[Block] = list(parse(self.text))
        if "\0" in self.text and not any(block.fields for block in self.blocks):
            raise InvalidInputError(f"{name} is not a text file.")
        self.newline = max(("\r\n", "\n", "\r"), key=self._line_ends) if self.text.strip() else "\n"

    def _line_ends(self, end: str) -> float:
        alone = self.text.count(end) - (len(end) == 1) * self.text.count("\r\n")
        return alone + 0.5 * (end == "\n")

    def can_hold(self, text: str) -> bool:
        try:
            self.encode(text)
        except UnicodeEncodeError:
            return False
        return True

    def encode(self, text: str) -> bytes:
        return text.encode(self.codec, "surrogateescape")

    def spliced(self, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
        """The text, or the part of it that holds the splices, as they leave it."""
        pieces = []
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
            pieces += [self.text[start : splice.start], splice.text]
            start = max(start, splice.end)
        return "".join((*pieces, self.text[start:end]))
