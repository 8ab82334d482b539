"""An entry's author list against a record's."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ..papers.people import AuthorList, author_line, name_parts
from ..papers.words import words
from .name_variants import could_be_same

_GROUP = (
    r"(?i)\b(collaborations?|consortium|team|group|project|contributors|committee|community|workshop|institute"
    r"|university|inc|labs?|research|foundation|association|organi[sz]ation|developers|anonymous)\b|(?-i:AI\b)"
)
_LONG_LIST = 10
"""Exports cut lists at about this length, and do not always say so."""


class Agreement(Struct, frozen=True):
    shared: float
    """The share of the shorter list that is on the other one."""
    difference: str = ""
    """A sentence, unless both could be the same list."""
    note: str = ""


def are_same_people(a: Sequence[str], b: Sequence[str]) -> bool:
    """In the same order, too."""
    return len(a) == len(b) and all(map(could_be_same, a, b))


def compare_authors(claimed: AuthorList, recorded: Sequence[str]) -> Agreement:
    """Teams are not compared: beside a team's name, either side lists as many of its members as it likes."""
    ours, theirs = _persons(claimed.names), _persons(recorded)
    if not ours or not theirs:
        return Agreement(float(not set(map(words, claimed.names)).isdisjoint(map(words, recorded))))
    places = pair_up(ours, theirs)
    note = _pair_renamed(ours, theirs, places)
    found = [place for place in places if place is not None]
    shared = len(found) / min(len(ours), len(theirs))
    if len(theirs) < len(recorded) and (shared >= 0.5 or len(theirs) < 3):
        return Agreement(shared)
    extra = [name for name, place in zip(ours, places, strict=True) if place is None]
    has_team = len(ours) < len(claimed.names)
    may_omit = claimed.is_cut or has_team or (len(ours) >= _LONG_LIST and found == list(range(len(ours))))
    missing = [] if may_omit else [theirs[place] for place in sorted(set(range(len(theirs))) - set(found))]
    if (extra or missing) and _is_run_together(ours, theirs):
        return Agreement(1.0)
    if not found:
        return Agreement(0.0, f"None of them is on the record, which has {author_line(recorded)}.")
    said = [f"Not on the record: {_listed(extra)}."] * bool(extra)
    said += [f"Left out: {_listed(missing)}."] * bool(missing)
    if not said and (found != sorted(found) or (found[0] and not has_team)) and len(theirs) < 5 * _LONG_LIST:
        return Agreement(shared, f"The record has them in another order: {author_line(theirs, 6)}.")
    return Agreement(shared, " ".join(said), note)


def _pair_renamed(ours: Sequence[str], theirs: Sequence[str], places: list[int | None]) -> str:
    """One person of several may go by another given name, such as an English one. Fills in that place."""
    place = places.index(None) if places.count(None) == 1 else len(theirs)
    if place >= len(theirs) or place in places:
        return ""
    typed, known = name_parts(ours[place]), name_parts(theirs[place])
    if typed[-1] != known[-1] or len(ours) < (2 if typed[0][0] == known[0][0] else 3):
        return ""
    places[place] = place
    return f"The record has {theirs[place]} for {_listed([ours[place]])}."


def _listed(names: Sequence[str]) -> str:
    return author_line([" ".join(name.split(", ")[::-1]) for name in names]).rstrip(".")


def _persons(names: Sequence[str]) -> list[str]:
    return [name for name in names if words(name) and not re.search(_GROUP, name)]


def pair_up(ours: Sequence[str], theirs: Sequence[str]) -> list[int | None]:
    """Where each of our names is on their list. Searching on from the last hit keeps long lists cheap."""
    free = list(range(len(theirs)))
    places: list[int | None] = []
    start, patience = 0, 100
    for name in ours:
        order = free[start : start + 3] if patience < 0 else free[start:] + free[:start]
        place = next((place for place in order if could_be_same(name, theirs[place])), None)
        if place is None:
            patience -= 1
        else:
            start = free.index(place)
            del free[start]
        places.append(place)
    return places


def _is_run_together(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """The same people, with an "and" or a comma lost or misplaced."""
    typed = [
        part for name in ours for piece in name.split(",") for part in name_parts(piece) if len(part) > 2
    ]
    known = {part for name in theirs for part in name_parts(name)}
    families = [name_parts(name)[-1] for name in theirs]
    return set(typed) <= known and [part for part in typed if part in families] == families
