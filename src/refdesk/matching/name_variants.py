"""Ways of writing a name that do not make it another person's.

More forgiving than `papers.names`, which decides what to join. Here the paper is already known.
"""

import re

from rapidfuzz.distance import OSA

from ..papers.people import name_parts
from .people import same_person

_NICKNAMES = (
    "william bill will", "robert bob rob", "richard dick rick", "michael mike misha", "james jim jamie",
    "thomas tom", "anthony tony", "edward ted ed", "joseph joe", "andrew andy drew", "john jack jon",
    "elizabeth liz beth", "katherine kate katie kathy", "alexander sasha alex", "margaret meg maggie",
    "nicholas nick", "stephen steve", "charles chuck", "lawrence larry", "henry harry", "jacob jake",
    "david dave", "douglas doug", "gerald jerry", "geoffrey jeff", "ioannis yannis john", "georgios george",
)  # fmt: skip
_DAMAGE = r"[^\x00-\x7f]|[?'`\"]"
"""What encodings and exports make of an accent."""

Parts = tuple[str, ...]


def could_be_same(a: str, b: str) -> bool:
    if a == b or same_person(a, b):
        return True
    first, second = name_parts(a), name_parts(b)
    if not first or not second:
        return False
    if first[-1] == second[-1]:
        return _is_variant(first[0], second[0])
    return (
        _is_slip(first, second)
        or _is_damaged(a, b)
        or any(_is_shortened(*pair) or _is_split(*pair) for pair in ((first, second), (second, first)))
    )


def _is_variant(a: str, b: str) -> bool:
    """Of a given name: "Sergei" and "Sergey", or "Bill" and "William"."""
    allowed = min(len(a), len(b)) // 4 + (a[:4] == b[:4])
    return OSA.distance(a, b) <= allowed or any({a, b} <= set(group.split()) for group in _NICKNAMES)


def _is_slip(a: Parts, b: Parts) -> bool:
    """One letter of a long family name, as transliterations differ."""
    return a[0][0] == b[0][0] and min(len(a[-1]), len(b[-1])) > 5 and OSA.distance(a[-1], b[-1]) <= 1


def _is_damaged(a: str, b: str) -> bool:
    (bare_a, lost_a), (bare_b, lost_b) = re.subn(_DAMAGE, "", a), re.subn(_DAMAGE, "", b)
    first, second = name_parts(bare_a), name_parts(bare_b)
    if not (lost_a or lost_b) or not first or not second:
        return False
    allowed = min(lost_a + lost_b, max(len(first[-1]), len(second[-1])) // 3)
    return same_person(bare_a, bare_b) or (
        first[0][0] == second[0][0] and OSA.distance(first[-1], second[-1]) <= allowed
    )


def _is_shortened(short: Parts, full: Parts) -> bool:
    """Such as "Roe JM" for "Jane M. Roe", or "J. Ruiz" for "Jane Ruiz Soto"."""
    kept = [part for part in short if part == full[-1] or (len(part) > 2 and part in full[1:])]
    initials = [part for part in short if part not in kept]
    return (
        bool(kept and initials) and all(len(part) <= 2 for part in initials) and initials[0][0] == full[0][0]
    )


def _is_split(split: Parts, whole: Parts) -> bool:
    """Such as "J. De Roe" for "Jane DeRoe"."""
    return split[0][0] == whole[0][0] and any("".join(split[-n:]) == whole[-1] for n in (2, 3))
