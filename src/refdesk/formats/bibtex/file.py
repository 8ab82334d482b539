"""A `.bib` file as text that turns back into the very same bytes."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from ...errors import InvalidInputError
from ...text import ESCAPED_BYTES, encoding_of, unescaped
from .syntax import Block, parse

_WIDE_CHARACTER = re.compile(rb"[\xf0-\xf4][\x80-\xbf]{3}")
_OTHER_ENCODING = re.compile(r"(?i)%[^\r\n]{0,80}\n?%? ?Encoding: *+(?!utf)\w")
"""JabRef names the encoding at the top, where a file that is all ASCII so far gives no other sign."""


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
        # Plain "utf-16" would write its own byte order back.
        order = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
        self.codec = codecs.lookup(codec or encoding_of(data).replace("utf-16", order)).name
        try:
            self.text = "".join(_pieces(data, self.codec))
            """Some bytes stand for themselves in it, so what is to be read goes through `readable`."""
        except UnicodeDecodeError:
            raise InvalidInputError(f"{name} is not a text file.") from None
        if "\0" in self.text and not any(block.fields for block in parse(self.text)):
            raise InvalidInputError(f"{name} is not a text file.")

    @cached_property
    def blocks(self) -> list[Block]:
        return list(parse(self.text))

    @cached_property
    def newline(self) -> str:
        both = self.text.count("\r\n")
        counts = {"\n": self.text.count("\n") - both, "\r\n": both, "\r": self.text.count("\r") - both}
        return max(counts, key=counts.__getitem__)

    def can_hold(self, text: str) -> bool:
        """Any encoding but UTF-8 and UTF-16 with its mark is a guess, under which only ASCII is safe."""
        return text.isascii() or self._is_unicode

    @cached_property
    def _is_unicode(self) -> bool:
        if self.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return True
        if self.data.isascii():
            return not _OTHER_ENCODING.match(self.text)
        runs = (_restored(run[0]) for run in ESCAPED_BYTES.finditer(self.text))
        return self.codec == "utf-8" and not any(map(ESCAPED_BYTES.search, runs))

    def readable(self, part: str) -> str:
        """A part of `text`, without bytes that stand for themselves."""
        return part if part.isascii() else unescaped(_restored(part))

    def encode(self, text: str) -> bytes:
        return text.encode(self.codec, "surrogateescape")

    def spliced(self, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
        """As the splices leave it: the whole text, for `encode`, or the part up to `end`, to be read."""
        pieces = []
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
            pieces += [self.text[start : splice.start], splice.text]
            start = max(start, splice.end)
        text = "".join((*pieces, self.text[start:end]))
        if end is not None:
            return self.readable(text)
        return _restored(text) if self.codec == "utf-8" else text


def _pieces(data: bytes, codec: str) -> Iterator[str]:
    """Emoji and the like stay bytes: a single one would make every character of the text take four."""
    view, start = memoryview(data), 0
    if codec == "utf-8" and not data.isascii():
        for wide in _WIDE_CHARACTER.finditer(data):
            yield str(view[start : wide.start()], codec, "surrogateescape")
            yield wide[0].decode("ascii", "surrogateescape")
            start = wide.end()
    yield str(view[start:], codec, "surrogateescape")


def _restored(text: str) -> str:
    """With the characters that `_pieces` left as bytes."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
