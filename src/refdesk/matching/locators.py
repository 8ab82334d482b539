"""A reference's volume, issue and pages against a record's."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from ..papers.record import Record
from ..papers.reference import Reference
from .venues import has_two_paginations

Outcome = Literal["agrees", "differs", "unconfirmed"]

MOST_EDITIONS = 70
"""A smaller volume of proceedings may count the meetings or their parts, and not the volumes of a series."""
PAGES_OF_SLACK = 2
"""Between two printings of one paper."""


def locators(reference: Reference, records: Sequence[Record]) -> Iterator[tuple[str, Outcome, str, str]]:
    """For each that the reference gives: its field, the outcome, and what it and the records say.

    `records` describe one publication, and it is enough that one of them agrees.
    """
    for field, judge in (("volume", _volume), ("number", _issue), ("pages", _pages)):
        given: str = getattr(reference, field)
        if _numbers(given):
            outcomes = [judge(_numbers(given), record) for record in records]
            outcome: Outcome = "differs" if "differs" in outcomes else "unconfirmed"
            known = next((getattr(record, field) for record in records if getattr(record, field)), "")
            yield field, "agrees" if "agrees" in outcomes else outcome, given, known


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,12}", text)]


def _volume(given: list[int], record: Record) -> Outcome:
    own = _numbers(record.volume)
    if given[0] in own:
        return "agrees"
    if record.kind == "article":
        return "differs" if own else "unconfirmed"
    # The number of a meeting or a part stands in the title of the proceedings, or in a link such as /v139/.
    named = re.findall(r"[./]v(?:ol-?)?(\d+)", " ".join((record.doi, *record.links)), re.IGNORECASE)
    if given[0] in (*_numbers(f"{record.booktitle} {record.venue}"), *map(int, named), record.year):
        return "agrees"
    return "differs" if own and given[0] > MOST_EDITIONS else "unconfirmed"


def _issue(given: list[int], record: Record) -> Outcome:
    """Journals without issues put an article's number there, and proceedings whatever they like."""
    own = _numbers(record.number)
    if record.kind != "article" or not set(given).isdisjoint((*own, *_numbers(record.pages)[:1])):
        return "agrees"
    return "differs" if own else "unconfirmed"


def _pages(given: list[int], record: Record) -> Outcome:
    own = _numbers(record.pages)
    if not own:
        return "unconfirmed"
    if re.search(r"\d:\D?\d", record.pages):  # pages 1 to 59 of article 5, as "5:1-5:59"
        article, own = own[0], own[1::2]
        if given[0] == article and len(given) != 2:
            given = given[1::2] or own
    first, last = given[0], _last_page(given)
    if first == own[0] and (len(given) == 1 or len(own) == 1 or last == own[-1]):
        return "agrees"
    # One gives the article's number or length, and the other its pages.
    if (len(own) == 1 and first == 1) or (len(given) == 1 and (own[0] == 1 or first == own[-1] - own[0] + 1)):
        return "unconfirmed"
    is_as_long = len(given) > 1 and abs((last - first) - (own[-1] - own[0])) <= PAGES_OF_SLACK
    return "unconfirmed" if is_as_long and has_two_paginations(record) else "differs"


def _last_page(given: list[int]) -> int:
    """In full: 778 for "770-8"."""
    first, last = str(given[0]), str(given[-1])
    return int(first[: -len(last)] + last) if len(last) < len(first) else given[-1]
