"""The `author` field: reading it, and writing it again in the user's form."""

import html
import re

from ...matching.people import pair_up
from ...papers.people import AuthorList, parse_name, split_outside_braces, split_people
from ...papers.record import Record
from ...papers.words import words
from ...tex.decoding import untex
from ...text import one_line
from .fields import authors_with_families, family_name, person

AND = r"(?i:(?<=[\s~}.,])and(?=[\s~{]|$))"
_MORE = r"(?i)[\s,{]{0,4}(?:\b(?:and\s+)?others|\bet\.?[\s~]*al\b\.?|\.\.\.|…|\\l?dots)[\s}]*"
_LINKING_WORDS = frozenset({"of", "for", "the", "on"})
_ENOUGH_TO_TELL = 1000  # characters: some lists have thousands of names


def read_authors(field: str) -> AuthorList:
    text, cuts = re.subn(_MORE, " ", " ".join(html.unescape(field).split()))
    written = [piece.strip(" ,;") for piece in split_outside_braces(text, AND) if words(piece)]
    names = [name for piece in written for name in _people(piece) if words(name)]
    is_one_each = len(names) == len(written) and all(w.count("{") == w.count("}") for w in written)
    return AuthorList(tuple(names), bool(cuts), tuple(written) if is_one_each else ())


def rewritten(claimed: AuthorList, record: Record) -> str:
    """The record's authors as a field. Those whom the entry has keep the user's spelling."""
    places = pair_up(claimed.names, record.authors, "variant")
    own = dict(zip(places, claimed.written, strict=False))
    is_family_first = 2 * sum("," in name for name in claimed.names) > len(claimed.names)
    people = []
    for place, (name, known) in enumerate(authors_with_families(record)):
        family = known or family_name(name)
        people.append(own.get(place) or person(name, family if is_family_first or family == name else ""))
    shown = max([len(claimed.names), *(place + 1 for place in places if place is not None)])
    if claimed.is_cut and shown < len(people):
        people[shown:] = ["others"]
    return " and ".join(people)


def order_of(field: str) -> str:
    """ "family first" or "given first". Empty if the names do not show it, as an organisation's does not."""
    names = [" ".join(name.split()) for name in split_outside_braces(field[:_ENOUGH_TO_TELL], AND)]
    with_comma = [_has_comma(name) for name in names if len(split_outside_braces(name, "[ ,]")) > 1]
    if not with_comma:
        return ""
    return "family first" if 2 * sum(with_comma) > len(with_comma) else "given first"


def in_order(field: str, order: str) -> str:
    """A rendered list of names. One that BibTeX would split differently in that order stays as it is."""
    if not order:
        return field
    return " and ".join(_turned(name.strip(), order) for name in split_outside_braces(field, AND))


def _turned(name: str, order: str) -> str:
    given, family, suffix = parse_name(name).given_family_suffix
    if suffix or not given:
        return name
    turned = f"{family}, {given}" if order == "family first" else f"{given} {family}"
    return turned if parse_name(turned).given_family_suffix == (given, family, "") else name


def _has_comma(name: str) -> bool:
    return len(split_outside_braces(name, ",")) > 1


def _people(written: str) -> list[str]:
    """BibTeX wants "and" between names, but a list with commas still names the right people."""
    piece = one_line(untex(written)).strip(" ,;")
    if "family=" in piece:  # biblatex's extended form
        named = dict(re.findall(r"([\w-]+)=\s*([^,]*)", piece))
        return [f"{named.get('prefix', '')} {named.get('family', '')}, {named.get('given', '')}".strip()]
    people = split_people(piece, family_first=True)
    is_braced = (" and " in piece or " & " in piece) and len(split_outside_braces(written, " ")) == 1
    # Braces make "Roe and Sons" one name, but some exports put them around a whole list.
    if is_braced and 2 * sum(map(_is_like_a_person, people)) <= len(people):
        return [piece]
    return people


def _is_like_a_person(name: str) -> bool:
    parsed = parse_name(name)
    return (
        len(parsed.words) > 1 and not parsed.may_be_organisation and _LINKING_WORDS.isdisjoint(parsed.words)
    )
