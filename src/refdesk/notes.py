"""What a reader should know about an answer. Code decides by a note's kind, and never by its words."""

import time
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Kind = Literal["remark", "outage", "stale", "stand-in", "cut", "retitled", "unconfirmed", "withdrawal"]
"""`outage`: a service could not be asked. `stale`, `stand-in`: an expired answer, or another service's, was
used in its place. `cut`: not all was read. `unconfirmed`: a preprint names a publication that we lack.
"""


class Note(Struct, frozen=True, omit_defaults=True):
    """`str()` words it, with the time to wait as it then stands."""

    text: str
    kind: Kind = "remark"
    service: str = ""
    retry_at: float | None = None
    """When the service may be asked again, by the wall clock."""

    def __str__(self) -> str:
        if self.retry_at is None:
            return self.text
        return f"{self.text} Try again in {in_words(self.retry_at - time.time())}."


def as_notes(given: Iterable[Note | str]) -> list[Note]:
    """A source may give plain text, and so does a cache that 0.1 wrote."""
    return [each if isinstance(each, Note) else Note(each) for each in given]


def distinct_notes(notes: Iterable[Note]) -> tuple[Note, ...]:
    """One outage gives many notes that differ only in when to try again. The last one knows best."""
    return tuple({note.text: note for note in notes}.values())


def worded(notes: Iterable[Note]) -> list[str]:
    return [str(note) for note in distinct_notes(notes)]


def in_words(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
