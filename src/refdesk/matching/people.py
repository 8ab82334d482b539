"""Comparing people's names, however they are written."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Literal

from ..papers.people import PARTICLES, parse_name
from ..papers.words import MOST_REMEMBERED

Leeway = Literal["strict", "initial", "variant", "part"]
"""`strict` joins records. Each other level accepts more: the same family name and first `initial`; a
`variant` spelling, once the paper is known; or a `part` of the second name, as typed in a search."""

Parts = tuple[str, ...]

_LONG_NAME = 6  # letters: shorter names that differ in one are other names, as Zhang and Chang are
_STEM = 3  # letters that long given names of one root share, as Alexander and Aleksandr do
_LETTERS_PER_SLIP = 4  # lets Yuri be Yury, but not Yi be Yu
INITIALS = 2  # a word of up to so many letters may be initials
FEW = 3  # people: fewer say little of a paper, and so many in common are no coincidence
_NO_UMLAUT = re.compile(r"(?<=[aou])e$|(?<=[xy]u)e")  # as in Bae, Xue and Yuelin
_DAMAGE = r"[^\x00-\x7f]|\?"  # what encodings make of an accent
_NICKNAMES = (
    "william bill", "robert bob", "richard dick rick", "michael mike misha", "james jim jamie", "thomas tom",
    "anthony tony", "edward ted", "andrew andy drew", "john jack jon", "elizabeth liz beth",
    "katherine kate katie kathy", "alexander sasha", "margaret meg maggie", "nicholas nick", "stephen steve",
    "charles chuck", "lawrence larry", "henry harry", "jacob jake", "david dave", "gerald jerry",
    "geoffrey jeff", "ioannis yannis john",
)  # fmt: skip


def same_person(a: str, b: str, leeway: Leeway = "strict") -> bool:
    first, second = parse_name(a), parse_name(b)
    ours, theirs = first.parts, second.parts
    if a == b or not ours or not theirs:
        return bool(ours and theirs)
    if leeway == "initial" and ours[-1] == theirs[-1] and ours[0][0] == theirs[0][0]:
        return not _are_near_namesakes(first.words[-1:], second.words[-1:])
    if _is_same(ours, theirs) or (leeway == "part" and _is_part(a, b)):
        return leeway == "variant" or not _are_near_namesakes(first.words, second.words)
    if leeway != "variant":
        return False
    if ours[-1] == theirs[-1]:
        return _is_given_variant(first.words[0], second.words[0])
    return _is_shortened(ours, theirs) or _is_shortened(theirs, ours) or _is_family_variant(a, b)


def _is_same(a: Parts, b: Parts) -> bool:
    if a[-1] == b[-1]:
        return _given_names_fit(a[:-1], b[:-1])
    shorter, longer = sorted((a, b), key=len)
    # Family name first, a second family name left out, or a name run together.
    return (len(shorter) > 1 and set(shorter) <= set(longer)) or "".join(a) == "".join(b)


def _given_names_fit(a: Parts, b: Parts) -> bool:
    """Initials, short forms and a dropped first or middle name all fit. "Yi" and "Yu" do not."""
    if not a or not b:
        return True
    return (
        "".join(a).startswith(b[0])
        or "".join(b).startswith(a[0])
        or (a[0][:_STEM] == b[0][:_STEM] and min(len(a[0]), len(b[0])) >= _LONG_NAME)
        or any(len(part) > INITIALS and part in b and part not in PARTICLES for part in a)
        or any("".join(part[0] for part in one) == other[0] for one, other in ((a, b), (b, a)))
    )


def _are_near_namesakes(a: Parts, b: Parts) -> bool:
    """They differ in an "e" that spells no umlaut."""
    differing = set(a) ^ set(b)
    return any(_NO_UMLAUT.sub("", word) in differing - {word} for word in differing)


def _is_part(typed: str, name: str) -> bool:
    """O'Roe is found by Roe and by ORoe."""
    ours, theirs = (parse_name(re.sub("['’]", "", text)).parts for text in (typed, name))
    return set(ours) <= set(theirs) or set(parse_name(typed).parts) <= set(parse_name(name).parts)


def _is_given_variant(a: str, b: str) -> bool:
    """Such as "Sergei" and "Sergey", or "Bill" and "William". A shared beginning excuses one more slip."""
    from rapidfuzz.distance import OSA

    allowed = min(len(a), len(b)) // _LETTERS_PER_SLIP + (a[:_LETTERS_PER_SLIP] == b[:_LETTERS_PER_SLIP])
    return OSA.distance(a, b) <= allowed or any({a, b} <= set(group.split()) for group in _NICKNAMES)


def _is_family_variant(a: str, b: str) -> bool:
    """Split ("De Roe" for "DeRoe"), transliterated otherwise, or damaged by an encoding."""
    from rapidfuzz.distance import OSA

    ours, theirs = parse_name(a).parts, parse_name(b).parts
    is_split = "".join(ours[-2:]) == theirs[-1] or "".join(theirs[-2:]) == ours[-1]
    is_slip = min(len(ours[-1]), len(theirs[-1])) >= _LONG_NAME and OSA.distance(ours[-1], theirs[-1]) == 1
    if ours[0][0] == theirs[0][0] and (is_split or is_slip):
        return True
    (bare_a, lost_a), (bare_b, lost_b) = re.subn(_DAMAGE, "", a), re.subn(_DAMAGE, "", b)
    ours, theirs = parse_name(bare_a).parts, parse_name(bare_b).parts
    if not ours or not theirs:
        return False
    allowed = min(lost_a + lost_b, max(len(ours[-1]), len(theirs[-1])) // _STEM)  # most of it must be left
    return ours[0][0] == theirs[0][0] and OSA.distance(ours[-1], theirs[-1]) <= allowed


def _is_shortened(short: Parts, full: Parts) -> bool:
    """Such as "Roe JM" for "Jane M. Roe", or "J. Ruiz" for "Jane Ruiz Soto"."""
    kept = [part for part in short if part == full[-1] or (len(part) > INITIALS and part in full[1:])]
    initials = [part for part in short if part not in kept]
    return bool(kept and initials) and max(map(len, initials)) <= INITIALS and initials[0][0] == full[0][0]


@lru_cache(maxsize=MOST_REMEMBERED)
def name_keys(name: str) -> Parts:
    """Two names of one person share one of these, which keeps thousands of authors linear."""
    parts = parse_name(name).parts
    return tuple([key for key in (*parts[::-1], "".join(parts)) if len(key) > 1])


def pair_up(ours: Sequence[str], theirs: Sequence[str], leeway: Leeway) -> list[int | None]:
    """Where each of our names is on their list."""
    holders: dict[str, list[int]] = {}
    for place, name in enumerate(theirs):
        for key in name_keys(name):
            holders.setdefault(key, []).append(place)
    places: list[int | None] = []
    free, start = set(range(len(theirs))), 0
    for name in ours:
        # A variant may share no key, so it is also looked for just after the last person found.
        following = range(start, start + FEW) if leeway == "variant" else ()
        nearby = chain(following, *(holders.get(key, ()) for key in name_keys(name)))
        found = next((p for p in nearby if p in free and same_person(name, theirs[p], leeway)), None)
        places.append(found)
        if found is not None:
            free.remove(found)
            start = found + 1
    return places


def shared_authors(a: Sequence[str], b: Sequence[str], *, lenient: bool = False) -> int:
    """How many people are on both lists."""
    return len(a) - pair_up(a, b, "initial" if lenient else "strict").count(None)


def authors_agree(a: Sequence[str], b: Sequence[str]) -> bool:
    """Enough for two records of one title to be one work: half of the shorter list, or a few people."""
    enough = min(FEW, min(len(a), len(b)) / 2)
    shared = shared_authors(a, b)
    if shared < enough and (shared or 1 in (len(a), len(b))):
        shared = shared_authors(a, b, lenient=True)
    return shared > 0 and shared >= enough
