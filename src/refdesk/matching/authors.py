"""An entry's author list against a record's."""

from collections.abc import Sequence

from msgspec import Struct

from ..papers.people import AuthorList, author_line, parse_name
from ..papers.words import words
from .people import FEW, INITIALS, pair_up, same_person

_LONG_LIST = 10  # exports cut lists at about this length, and do not always say so
_UNORDERED_LIST = 50  # a collaboration's members, whom each source sorts in its own way


class Agreement(Struct, frozen=True):
    shared: float
    """The share of the shorter list that is on the other one."""
    difference: str = ""
    """A sentence, unless both could be the same list."""
    note: str = ""


def are_same_people(a: Sequence[str], b: Sequence[str]) -> bool:
    """In the same order, too."""
    return len(a) == len(b) and all(same_person(x, y, "variant") for x, y in zip(a, b, strict=True))


def compare_authors(claimed: AuthorList, recorded: Sequence[str]) -> Agreement:
    """Teams are not compared: beside a team's name, either side lists as many of its members as it likes."""
    ours, theirs = _persons(claimed.names), _persons(recorded)
    if not ours or not theirs:
        return Agreement(float(not set(map(words, claimed.names)).isdisjoint(map(words, recorded))))
    places = pair_up(ours, theirs, "variant")
    note = _pair_renamed(ours, theirs, places)
    found = [place for place in places if place is not None]
    shared = len(found) / min(len(ours), len(theirs))
    if len(theirs) < len(recorded) and (len(found) >= min(len(ours), len(theirs)) / 2 or len(theirs) < FEW):
        return Agreement(shared)
    extra = [name for name, place in zip(ours, places, strict=True) if place is None]
    has_team = len(ours) < len(claimed.names)
    may_omit = claimed.is_cut or has_team or (len(ours) >= _LONG_LIST and found == list(range(len(ours))))
    missing = [] if may_omit else [theirs[place] for place in sorted(set(range(len(theirs))) - set(found))]
    if (extra or missing) and _is_run_together(ours, theirs):
        return Agreement(1.0)
    if not found:
        return Agreement(0.0, f"None of them is on the record, which has {author_line(recorded)}.")
    faults = {"Not on the record": extra, "Left out": missing}
    said = " ".join(f"{fault}: {_listed(names)}." for fault, names in faults.items() if names)
    is_reordered = found != sorted(found) or (found[0] > 0 and not has_team)
    if not said and is_reordered and len(theirs) < _UNORDERED_LIST:
        return Agreement(shared, f"The record has them in another order: {author_line(theirs, shown=6)}.")
    return Agreement(shared, said, note)


def _pair_renamed(ours: Sequence[str], theirs: Sequence[str], places: list[int | None]) -> str:
    """One person of several may go by another given name, such as an English one. Fills in that place."""
    place = places.index(None) if places.count(None) == 1 else len(theirs)
    if place >= len(theirs) or place in places:
        return ""
    typed, known = ours[place], theirs[place]
    is_relative = len(ours) >= FEW and parse_name(typed).parts[-1] == parse_name(known).parts[-1]
    if not is_relative and not (len(ours) > 1 and same_person(typed, known, "initial")):
        return ""
    places[place] = place
    return f"The record has {known} for {_listed([typed])}."


def _listed(names: Sequence[str]) -> str:
    return author_line([" ".join(name.split(", ")[::-1]) for name in names]).rstrip(".")


def _persons(names: Sequence[str]) -> list[str]:
    return [name for name in names if words(name) and not parse_name(name).may_be_organisation]


def _is_run_together(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """The same people, with an "and" or a comma lost or misplaced."""
    typed = [part for part in parse_name(" ".join(ours).replace(",", " ")).parts if len(part) > INITIALS]
    known = {part for name in theirs for part in parse_name(name).parts}
    families = [parse_name(name).parts[-1] for name in theirs]
    return set(typed) <= known and [part for part in typed if part in families] == families
