"""Reads the rows that `queries.build` asks for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

import msgspec

from ...papers.record import Record
from ...text import one_line
from .queries import RECORD_PREFIX
from .records import Fields, make_record

_Properties = Mapping[str, Sequence[str]]


class _Cell(msgspec.Struct, gc=False):
    value: str


class _Results(msgspec.Struct):
    bindings: list[dict[str, _Cell]]


class _Reply(msgspec.Struct):
    results: _Results


def read_rows(body: bytes) -> list[dict[str, str]]:
    bindings = msgspec.json.decode(body, type=_Reply).results.bindings
    return [{name: cell.value for name, cell in row.items()} for row in bindings]


def read_record(iri: str, lines: str) -> Record:
    own, parent = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for line in sorted(lines.split("\n")):
        if line.count("\t") >= 2:
            name, parents_name, value = line.split("\t", 2)
            values = parent[parents_name] if parents_name else own[name]
            values.append(one_line(value))
    key = unquote(iri.removeprefix(RECORD_PREFIX))
    return make_record(_fields(key, own), _fields("", parent) if parent["title"] else None)


def _fields(key: str, properties: _Properties) -> Fields:
    def value(name: str) -> str:
        return next(iter(properties[name]), "")

    kind = value("bibtexType").rpartition("#")[2].lower() or "misc"
    in_book = kind in ("inproceedings", "incollection")
    classes = {name.rpartition("#")[2] for name in properties["type"]}
    authors, editors = _people(properties["hasSignature"])
    return Fields(
        key=key,
        kind=kind,
        title=value("title"),
        year=value("yearOfPublication")[:4],
        authors=authors,
        editors=editors,
        booktitle=value("publishedInBook") or (value("publishedIn") if in_book else ""),
        journal=value("publishedInJournal") or (value("publishedIn") if kind == "article" else ""),
        series=value("publishedInSeries"),
        volume=value("publishedInJournalVolume") or value("publishedInSeriesVolume"),
        number=value("publishedInJournalVolumeIssue"),
        pages=value("pagination"),
        publisher=value("publishedBy"),
        school=value("thesisAcceptedBySchool"),
        isbn=value("isbn").removeprefix("urn:isbn:"),
        links=tuple(dict.fromkeys((*properties["primaryDocumentPage"], *properties["documentPage"]))),
        informal="Informal" in classes,
        withdrawn="Withdrawn" in classes,
    )


def _people(signatures: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The authors and the editors. A signature is like "AuthorSignature 2 Jane Roe", once for each class."""
    roles = defaultdict[tuple[int, str], set[str]](set)
    for signature in signatures:
        role, _, rest = signature.partition(" ")
        place, _, name = rest.partition(" ")
        if name and place.isdecimal():
            roles[int(place), name].add(role)
    in_order = sorted(roles.items())
    return (
        tuple(
            name for (_, name), has in in_order if "AuthorSignature" in has or "EditorSignature" not in has
        ),
        tuple(name for (_, name), has in in_order if "EditorSignature" in has),
    )
