"""The `author` field: reading it, and writing it again in the user's form."""

import html
import re

from ...matching.authors import pair_up
from ...papers.people import AuthorList, split_people
from ...papers.record import Record
from ...papers.words import words
from ...tex.decoding import untex
from ...text import one_line
from .fields import family_name, person

_AND = re.compile(r"(?i)[{}]|(?<=[\s~}.,])and(?=[\s~{]|$)")
_MORE = r"(?i)[\s,{]{0,4}(?:\b(?:and\s+)?others|\bet\.?[\s~]*al\b\.?|\.\.\.|…|\\l?dots)[\s}]*"


def read_authors(field: str) -> AuthorList:
    text, cuts = re.subn(_MORE, " ", " ".join(html.unescape(field).split()))
    pieces, depth, start = [], 0, 0
    for mark in _AND.finditer(text):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if len(mark[0]) > 1 and depth <= 0:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    written = [piece.strip(" ,;") for piece in (*pieces, text[start:]) if words(piece)]
    plain = (one_line(untex(piece)).strip(" ,;") for piece in written)
    names = [name for piece in plain for name in _people(piece) if words(name)]
    is_one_each = len(names) == len(written) and all(
        piece.count("{") == piece.count("}") for piece in written
    )
    return AuthorList(tuple(names), bool(cuts), tuple(written) if is_one_each else ())


def rewritten(claimed: AuthorList, record: Record) -> str:
    """The record's authors as a field. Those whom the entry has keep the user's spelling."""
    places = pair_up(claimed.names, record.authors)
    own = dict(zip(places, claimed.written, strict=False))
    is_family_first = 2 * sum("," in name for name in claimed.names) > len(claimed.names)
    families = record.family_names or map(family_name, record.authors)
    people = [
        own.get(place) or person(name, family if is_family_first or family == name else "")
        for place, (name, family) in enumerate(zip(record.authors, families, strict=True))
    ]
    shown = max([len(claimed.names), *(place + 1 for place in places if place is not None)])
    if claimed.is_cut and shown < len(people):
        people[shown:] = ["others"]
    return " and ".join(people)


def _people(piece: str) -> list[str]:
    """BibTeX wants "and" between names, but a list with commas still names the right people."""
    if "family=" in piece:  # biblatex's extended form
        named = dict(re.findall(r"([\w-]+)=\s*([^,]*)", piece))
        return [f"{named.get('prefix', '')} {named.get('family', '')}, {named.get('given', '')}".strip()]
    parts = [part.strip() for part in re.split(r"[,;]| & | and ", piece) if part.strip()]
    if len(parts) == 3 and words(parts[1]) in (("jr",), ("sr",), ("ii",), ("iii",)):
        return [f"{parts[0]}, {parts[2]}"]
    if len(parts) <= 2 and not re.search(r";| & | and ", piece):
        return [piece]
    if len(parts) % 2 == 0 and sum(" " not in part for part in parts[::2]) * 4 > len(parts):
        return [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]
    return split_people(", ".join(parts))
