"""Text from outside: decoding it, and keeping it from acting on a terminal."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def encoding_of(data: bytes) -> str:
    """The name of the codec in which a file was most likely saved."""
    if data.isascii() and b"\0" not in data:
        return "utf_8"
    from charset_normalizer import from_bytes

    likely = ["utf_8", "utf_16", "cp1252", "latin_1", "gb18030"]
    readings = from_bytes(data, cp_isolation=likely, threshold=1.0, preemptive_behaviour=False)
    # Text in another encoding is next to never valid UTF-8, however unusual its letters look.
    best = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    return best.encoding if best else "latin_1"


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


def printable(text: str) -> str:
    """Without control characters, apart from tabs and line feeds."""
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shorten(text: str, limit: int = 120) -> str:
    """For quoting a user's or a service's words in a message."""
    line = one_line(text[: limit * 4])
    return line if len(line) <= limit else line[: limit - 1] + "…"
