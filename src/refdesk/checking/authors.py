"""An entry's author list against a record's."""

import html
import re
from collections.abc import Sequence

from msgspec import Struct

from ..papers.folding import untex, words
from ..papers.names import author_line, name_parts, same_person, split_people
from ..text import one_line

_AND = re.compile(r"(?i)[{}]|(?<=[\s~}.,])and(?=[\s~{]|$)")
_MORE = r"(?i)[\s,{]*(?:\b(?:and\s+)?others|\bet\.?[\s~]*al\b\.?|\.\.\.|…|\\l?dots)[\s}]*"
_GROUP = (
    r"(?i)\b(collaborations?|consortium|team|group|project|contributors|committee|community|workshop|institute"
    r"|university|inc|labs?|research|foundation|association|organi[sz]ation|developers|anonymous)\b|(?-i:AI\b)"
)
ANOTHER_ORDER = "The record has them in another order"
_LONG_LIST = 10
"""Exports cut lists at about this length, and do not always say so."""
_NICKNAMES = (
    "william bill will", "robert bob rob", "richard dick rick", "michael mike misha", "james jim jamie",
    "thomas tom", "anthony tony", "edward ted ed", "joseph joe", "andrew andy drew", "john jack jon",
    "elizabeth liz beth", "katherine kate katie kathy", "alexander sasha alex", "margaret meg maggie",
    "nicholas nick", "stephen steve", "charles chuck", "lawrence larry", "henry harry", "jacob jake",
    "david dave", "douglas doug", "gerald jerry", "geoffrey jeff", "ioannis yannis john", "georgios george",
)  # fmt: skip


class AuthorList(Struct, frozen=True):
    names: tuple[str, ...] = ()
    """Plain text, as "Jane Roe" or "Roe, Jane"."""
    is_cut: bool = False
    """It ends in "and others" or the like."""


class Agreement(Struct, frozen=True):
    shared: float
    """The share of the shorter list that is on the other one."""
    difference: str = ""
    """A sentence, unless both could be the same list."""
    note: str = ""


def read_authors(field: str) -> AuthorList:
    text, cuts = re.subn(_MORE, " ", " ".join(html.unescape(field).split()))
    pieces, depth, start = [], 0, 0
    for mark in _AND.finditer(text):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if len(mark[0]) > 1 and depth <= 0:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    plain = (one_line(untex(piece)).strip(" ,;") for piece in (*pieces, text[start:]))
    names = [name for piece in plain for name in _people(piece)]
    return AuthorList(tuple(name for name in names if words(name)), bool(cuts))


def _people(piece: str) -> list[str]:
    """BibTeX wants "and" between names, but a list with commas still names the right people."""
    parts = [part.strip() for part in re.split(r"[,;]| & | and ", piece) if part.strip()]
    if len(parts) == 3 and words(parts[1]) in (("jr",), ("sr",), ("ii",), ("iii",)):
        return [f"{parts[0]}, {parts[2]}"]
    if len(parts) <= 2 and not re.search(r";| & | and ", piece):
        return [piece]
    if len(parts) % 2 == 0 and sum(" " not in part for part in parts[::2]) * 4 > len(parts):
        return [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]
    return split_people(", ".join(parts))


def compare_authors(claimed: AuthorList, recorded: Sequence[str]) -> Agreement:
    """Teams are not compared: beside a team's name, either side lists as many of its members as it likes."""
    ours, theirs = _persons(claimed.names), _persons(recorded)
    if not ours or not theirs:
        return Agreement(float(not set(map(words, claimed.names)).isdisjoint(map(words, recorded))))
    places = _places(ours, theirs)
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
        return Agreement(shared, f"{ANOTHER_ORDER}: {author_line(theirs, 6)}.")
    return Agreement(shared, " ".join(said), note)


def _pair_renamed(ours: Sequence[str], theirs: Sequence[str], places: list[int | None]) -> str:
    """One person of several may go by another given name, such as an English one. Fills in that place."""
    if places.count(None) != 1 or len(ours) < 3:
        return ""
    place = places.index(None)
    if (
        place >= len(theirs)
        or place in places
        or name_parts(ours[place])[-1] != name_parts(theirs[place])[-1]
    ):
        return ""
    places[place] = place
    return f"The record has {theirs[place]} for {_listed([ours[place]])}."


def _listed(names: Sequence[str]) -> str:
    return author_line([" ".join(name.split(", ")[::-1]) for name in names]).rstrip(".")


def _persons(names: Sequence[str]) -> list[str]:
    return [name for name in names if words(name) and not re.search(_GROUP, name)]


def _places(ours: Sequence[str], theirs: Sequence[str]) -> list[int | None]:
    """Where each of our names is on their list. The search starts after the last hit, so like lists cost little."""
    free = list(range(len(theirs)))
    places: list[int | None] = []
    start, patience = 0, 100
    for name in ours:
        order = free[start : start + 3] if patience < 0 else free[start:] + free[:start]
        place = next((place for place in order if _is_same(name, theirs[place])), None)
        if place is None:
            patience -= 1
        else:
            start = free.index(place)
            del free[start]
        places.append(place)
    return places


def _is_same(a: str, b: str) -> bool:
    if a == b or same_person(a, b):
        return True
    from rapidfuzz.distance import OSA

    first, second = name_parts(a), name_parts(b)
    if not first or not second:
        return False
    if first[-1] == second[-1]:
        given = {first[0], second[0]}
        is_variant = OSA.distance(first[0], second[0]) <= min(map(len, given)) // 4 + (
            first[0][:4] == second[0][:4]
        )
        return is_variant or any(given <= set(group.split()) for group in _NICKNAMES)
    return _is_respelt(a, b) or _fits_reordered(first, second) or _fits_reordered(second, first)


def _is_respelt(a: str, b: str) -> bool:
    """A slip of one letter in a long name, or a letter that an encoding or an export has damaged."""
    from rapidfuzz.distance import OSA

    damage = sum(not letter.isascii() or letter in "?'`\"" for letter in a + b)
    if not damage:
        first, second = name_parts(a), name_parts(b)
        is_slip = min(len(first[-1]), len(second[-1])) > 5 and OSA.distance(first[-1], second[-1]) <= 1
        return is_slip and first[0][0] == second[0][0]
    bare = [re.sub(r"[^\x00-\x7f]|[?'`\"]", "", name) for name in (a, b)]
    if same_person(*bare):
        return True
    one, other = (name_parts(name.replace("'", "").replace("`", "").replace('"', "")) for name in (a, b))
    if not one or not other or one[0][0] != other[0][0]:
        return False
    return min(OSA.distance(one[-1], other[-1]), OSA.distance("".join(one), "".join(other))) <= min(
        damage, len(one[-1]) // 3
    )


def _fits_reordered(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """ "Roe JM", "J. Ruiz" for "Jane Ruiz Soto", or "Y. Le Cun" for "Yann LeCun"."""
    whole = [part for part in short if len(part) > 2 and part in full] or [
        p for p in short[:1] if p == full[-1]
    ]
    if not whole:
        joined = "".join(short[1:])
        return (
            len(full[-1]) > 3
            and joined.endswith(full[-1])
            and short[0][0] == full[0][0]
            and short[-1] != joined
        )
    if whole == [full[0]] == [short[0]] and len(short[-1]) > 1:
        return False  # only the given names agree
    initials = [part for part in short if part not in whole]
    rest = [part for part in full if part not in whole]
    return (
        bool(rest)
        and all(len(part) <= 2 for part in initials)
        and (not initials or initials[0][0] == rest[0][0])
    )


def _is_run_together(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """The same people, with an "and" or a comma lost or misplaced."""
    typed = [
        part for name in ours for piece in name.split(",") for part in name_parts(piece) if len(part) > 2
    ]
    known = {part for name in theirs for part in name_parts(name)}
    families = [name_parts(name)[-1] for name in theirs]
    return set(typed) <= known and [part for part in typed if part in families] == families
