"""Keys that people can read, and venues' usual names."""

import re

from ...matching.titles import content_words
from ...papers.people import SUFFIXES, TEAM_WORDS
from ...papers.record import Record
from ...papers.words import fold, words

_NOT_A_NAME = SUFFIXES | TEAM_WORDS | {"the"}
_LONGEST_PART = 24  # letters: people type keys


def readable_key(record: Record, year: int | None) -> str:
    """Such as `roe2020sparse`: the first author, the year, and the first telling word of the title."""
    first = next(iter(record.family_names or record.authors or record.editors), "")
    names = [word for word in map(_key_part, fold(first).split()) if word and word not in _NOT_A_NAME]
    topic = next(filter(None, map(_key_part, content_words(record.title))), "")
    return f"{names[-1] if names else ''}{year or ''}{topic}" or "untitled"


def _key_part(word: str) -> str:
    return re.sub(r"[^a-z0-9]", "", "".join(words(word)))[:_LONGEST_PART]


def short_venue(record: Record) -> str:
    """ "ACL" for dblp's "ACL (1)", and "CVPR" for a publisher's "2016 IEEE Conference on … (CVPR)"."""
    venue = record.venue or record.booktitle
    if record.dblp_key:
        return re.sub(
            r" \((\d+|[IVX]+|Poster|Oral|Spotlight|Volume \d.*)\)$|(?<=[A-Z]) Conference$", "", venue
        )
    acronym = re.search(r"\(([A-Z][A-Za-z&/-]*[A-Z])(?: ?'?\d+)?\)$", venue)
    return acronym[1] if acronym else venue
