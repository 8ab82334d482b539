"""People's names, and lists of them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from .words import words

SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv"})
PARTICLES = frozenset({"van", "von", "der", "den", "del", "della", "dos", "das", "ter", "ten", "bin", "ben"})
_UMLAUT = re.compile(r"(?<=[aou])e")


def without_number(name: str) -> str:
    """dblp tells namesakes apart as "Jane Roe 0001"."""
    return name[:-5] if name[-4:].isdigit() and name[-5:-4] == " " else name


@lru_cache(maxsize=50_000)
def name_parts(name: str) -> tuple[str, ...]:
    """Folded words, given names first. "Müller", "Muller" and "Mueller" come out the same."""
    family, _, given = without_number(name).partition(",")
    parts = words(f"{given} {family}".replace("’", "'"))
    return tuple(_UMLAUT.sub("", part) for part in parts if part not in SUFFIXES) or parts


class AuthorList(Struct, frozen=True):
    names: tuple[str, ...] = ()
    """Plain text, as "Jane Roe" or "Roe, Jane"."""
    is_cut: bool = False
    """It ends in "and others" or the like."""
    written: tuple[str, ...] = ()
    """Each name's TeX, if "and" separates them all."""


def author_line(authors: Sequence[str], shown: int = 3) -> str:
    """Such as "Jane Roe, Max Poe, Ana Doe and 5 more"."""
    if len(authors) <= shown + 1:
        return ", ".join(authors)
    return f"{', '.join(authors[:shown])} and {len(authors) - shown} more"


def split_people(text: str) -> list[str]:
    """Splits "Jane Roe, Max Poe and Ana Doe", but not "Roe, Jane"."""
    people = [part.strip() for part in re.split(r";| and | & ", text)]
    if len(people) == 1 or text.count(",") != len(people):
        pieces = [piece.strip() for person in people for piece in person.split(",") if piece.strip()]
        if len(pieces) > 2 or all(" " in piece for piece in pieces):
            people = pieces
    return [person for person in people if words(person)]
