"""The `author` field: reading it, and writing it again in the user's form."""

import html
import re

from ...matching.people import pair_up
from ...papers.people import AuthorList, split_outside_braces, split_people
from ...papers.record import Record
from ...papers.words import words
from ...tex.decoding import untex
from ...text import one_line
from .fields import family_name, person

AND = r"(?i:(?<=[\s~}.,])and(?=[\s~{]|$))"
_MORE = r"(?i)[\s,{]{0,4}(?:\b(?:and\s+)?others|\bet\.?[\s~]*al\b\.?|\.\.\.|…|\\l?dots)[\s}]*"


def read_authors(field: str) -> AuthorList:
    text, cuts = re.subn(_MORE, " ", " ".join(html.unescape(field).split()))
    written = [piece.strip(" ,;") for piece in split_outside_braces(text, AND) if words(piece)]
    plain = (one_line(untex(piece)).strip(" ,;") for piece in written)
    names = [name for piece in plain for name in _people(piece) if words(name)]
    is_one_each = len(names) == len(written) and all(w.count("{") == w.count("}") for w in written)
    return AuthorList(tuple(names), bool(cuts), tuple(written) if is_one_each else ())


def rewritten(claimed: AuthorList, record: Record) -> str:
    """The record's authors as a field. Those whom the entry has keep the user's spelling."""
    places = pair_up(claimed.names, record.authors, "variant")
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
    return split_people(piece, family_first=True)
