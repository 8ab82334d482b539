"""Text from outside: decoding it, and keeping it from acting on a terminal."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
ESCAPED_BYTES = re.compile("[\udc80-\udcff]+")
_CODECS = {"UTF-16": "utf-16", "GB18030": "gb18030"}
"""To a detector, Windows-1252 and UTF-8 with a stray byte look alike. So all else is read as UTF-8 in which
every other byte is a letter of Windows-1252."""


def encoding_of(data: bytes) -> str:
    import cchardet

    return _CODECS.get(cchardet.detect(data)["encoding"] or "", "utf-8")


def decode(data: bytes) -> str:
    codec = encoding_of(data)
    text = data.decode(codec, "surrogateescape" if codec == "utf-8" else "replace")
    return unescaped(text).removeprefix("\ufeff")


def unescaped(text: str) -> str:
    """Bytes that "surrogateescape" has kept become the letters of Windows-1252."""
    if text.isascii():
        return text
    return ESCAPED_BYTES.sub(
        lambda run: run[0].encode("ascii", "surrogateescape").decode("cp1252", "replace"), text
    )


def printable(text: str) -> str:
    """Without control characters, apart from tabs and line feeds."""
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, limit: int = 120) -> str:
    """For quoting a user's or a service's words in a message."""
    line = one_line(text[: limit * 4])
    return line if len(line) <= limit else line[: limit - 1] + "…"
