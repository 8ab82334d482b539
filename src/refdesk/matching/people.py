"""Comparing people's names, however they are written."""

from collections.abc import Sequence

from ..papers.people import PARTICLES, name_parts


def _given_names_fit(a: Sequence[str], b: Sequence[str]) -> bool:
    """Initials, short forms and a dropped first or middle name all fit. "Yi" and "Yu" do not."""
    if not a or not b:
        return True
    whole_a, whole_b = "".join(a), "".join(b)
    return (
        whole_a.startswith(b[0])
        or whole_b.startswith(a[0])
        or (whole_a[:3] == whole_b[:3] and min(len(a[0]), len(b[0])) > 5)
        or any(len(part) > 2 and part in b and part not in PARTICLES for part in a)
        or any("".join(part[0] for part in one) == other[0] for one, other in ((a, b), (b, a)))
    )


def same_person(a: str, b: str) -> bool:
    first, second = name_parts(a), name_parts(b)
    if not first or not second:
        return False
    if first[-1] == second[-1]:
        return _given_names_fit(first[:-1], second[:-1])
    shorter, longer = sorted((first, second), key=len)
    # Family name first, a second family name left out, or a name run together.
    return (len(shorter) > 1 and set(shorter) <= set(longer)) or "".join(first) == "".join(second)


def _perhaps_same_person(a: str, b: str) -> bool:
    """Also lets a nickname or a misspelt given name through."""
    first, second = name_parts(a), name_parts(b)
    return same_person(a, b) or (
        bool(first and second) and first[-1] == second[-1] and first[0][0] == second[0][0]
    )


def shared_authors(a: Sequence[str], b: Sequence[str], *, lenient: bool = False) -> int:
    """How many people are on both lists."""
    fits = _perhaps_same_person if lenient else same_person
    holders: dict[str, list[int]] = {}  # keeps a collaboration's thousands of authors linear
    for place, name in enumerate(b):
        for part in {*name_parts(name), "".join(name_parts(name))}:
            holders.setdefault(part, []).append(place)
    taken: set[int] = set()
    for name in a:
        parts = name_parts(name)
        nearby = (
            place
            for part in (*parts[::-1], "".join(parts))
            if len(part) > 1
            for place in holders.get(part, ())
        )
        match = next((place for place in nearby if place not in taken and fits(name, b[place])), None)
        if match is not None:
            taken.add(match)
    return len(taken)


def authors_agree(a: Sequence[str], b: Sequence[str]) -> bool:
    """Enough for two records of one title to be one work: half of the shorter list, or three people."""
    shared = shared_authors(a, b)
    if shared or min(len(a), len(b)) == 1:
        shared = shared_authors(a, b, lenient=True)
    return shared >= 3 or (shared > 0 and shared * 2 >= min(len(a), len(b)))
