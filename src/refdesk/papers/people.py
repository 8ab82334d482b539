"""People's names, and lists of them."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from .words import MOST_REMEMBERED, words

SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv"})  # the dblp index is filed by these
PARTICLES = frozenset({"van", "von", "der", "den", "del", "della", "dos", "das", "ter", "ten", "bin", "ben"})
TEAM_WORDS = frozenset({"collaboration", "collaborations", "consortium", "team", "group", "project"})
_ORGANISATION_WORDS = TEAM_WORDS | {
    "contributors", "committee", "community", "workshop", "institute", "university", "inc", "lab", "labs",
    "research", "foundation", "association", "organisation", "organization", "developers", "anonymous",
}  # fmt: skip
_SPACE = r"(?<!\\)(?<!\\[A-Za-z]) +"  # in TeX, one after an accent's command ends no word


class Person:
    """Reads "Jan van Roe Jr.", "van Roe, Jan" or "van Roe, Jr., Jan", in plain text or TeX."""

    def __init__(self, name: str) -> None:
        self.name = without_number(name)
        family, _, given = self.name.partition(",")
        folded = words(f"{given} {family}")
        if not SUFFIXES.isdisjoint(folded):
            folded = tuple(word for word in folded if word not in SUFFIXES) or folded
        self.words = folded
        """Folded, with given names first and no suffix."""
        self.parts = tuple(" ".join(folded).replace("ae", "a").replace("oe", "o").replace("ue", "u").split())
        """The `words`, with "Müller", "Muller" and "Mueller" all alike."""

    @property
    def is_organisation(self) -> bool:
        return not TEAM_WORDS.isdisjoint(self.words[-1:])

    @property
    def may_be_organisation(self) -> bool:
        """Enough to leave it out of a comparison, but not to write it as one: Labs is also a family name."""
        return not _ORGANISATION_WORDS.isdisjoint(self.words) or "AI " in self.name + " "

    @cached_property
    def given_family_suffix(self) -> tuple[str, str, str]:
        """As in BibTeX, the family name starts at a word in lower case, or else is the last word."""
        first, *others = [piece.strip() for piece in split_outside_braces(self.name, r"(?<!\\),")]
        suffix = next(filter(_is_suffix, others), "")
        if others not in ([], [suffix]):
            return " ".join(piece for piece in others if piece != suffix), first, suffix
        *given, last = split_outside_braces(first, _SPACE)
        if len(given) > 1 and _is_suffix(last):  # Apollo II has none
            suffix, last = last, given.pop()
        start = next((place for place, word in enumerate(given) if place and word[0].islower()), len(given))
        return " ".join(given[:start]), " ".join([*given[start:], last]), suffix


parse_name = lru_cache(maxsize=MOST_REMEMBERED)(Person)


def _is_suffix(word: str) -> bool:
    """Ii and Iv are names, and JR and SR initials."""
    return word.rstrip(".").lower() in SUFFIXES and word not in ("Ii", "Iv", "JR", "SR")


def without_number(name: str) -> str:
    """dblp tells namesakes apart as "Jane Roe 0001"."""
    return name[:-5] if name[-4:].isdigit() and name[-5:-4] == " " else name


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


def split_people(text: str, *, family_first: bool = False) -> list[str]:
    """Splits "Jane Roe, Max Poe and Ana Doe", but not "Roe, Jane".

    With `family_first`, as in BibTeX, a comma that could also end a family name is taken to do so.
    """
    people = [person.strip() for person in re.split(r";| and | & ", text) if words(person)]
    pieces = [piece.strip() for person in people for piece in person.split(",") if words(piece)]
    if len(pieces) == 3 and _is_suffix(pieces[1]):
        return [f"{pieces[0]}, {pieces[2]}"]
    if len(people) == len(pieces) or (len(pieces) == 2 * len(people) and (len(people) > 1 or family_first)):
        return people
    families, given = pieces[::2], pieces[1::2]
    are_single_words = sum(" " not in family for family in families) > len(families) / 2
    if family_first and len(families) == len(given) and are_single_words:
        return [", ".join(pair) for pair in zip(families, given, strict=True)]
    return pieces if len(pieces) > 2 or all(" " in piece for piece in pieces) else people


def split_outside_braces(text: str, separator: str) -> list[str]:
    """`separator` is a pattern."""
    pieces, depth, start = [], 0, 0
    for mark in re.finditer("[{}]|" + separator, text):
        if mark[0] in ("{", "}"):
            depth += 1 if mark[0] == "{" else -1
        elif depth <= 0:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    return [*pieces, text[start:]]
