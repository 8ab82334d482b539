"""A record as a CSL-JSON item, for pandoc, Zotero and other users of citation styles."""

import re
from typing import Any

from ..papers.record import Record
from ..text import one_line
from .bibtex.render import RenderedEntry
from .plain import Name, authors_of, editors_of, title_of

_TYPES = {
    "article": "article-journal",
    "inproceedings": "paper-conference",
    "incollection": "chapter",
    "inbook": "chapter",
    "book": "book",
    "proceedings": "book",
    "phdthesis": "thesis",
    "mastersthesis": "thesis",
    "techreport": "report",
}
_GENRES = {"phdthesis": "PhD thesis", "mastersthesis": "Master's thesis"}


def csl_item(record: Record, entry: RenderedEntry, short_venue: str = "") -> dict[str, Any]:
    """It says what the record's BibTeX `entry` says. `short_venue` replaces the proceedings' title."""
    fields = entry.fields

    def if_in(name: str, value: str) -> str:
        return one_line(value) if name in fields else ""

    eprint = fields.get("eprint", "")
    container = (
        if_in("journal", record.journal or record.venue)
        or if_in("booktitle", short_venue or record.booktitle or record.venue)
        or if_in("howpublished", record.venue)
    )
    publisher = if_in("school", record.school) or if_in("publisher", record.publisher)
    item = {
        "id": entry.key,
        "type": _TYPES.get(entry.kind, "article"),  # CSL's type for a preprint
        "title": title_of(record),
        "author": [_name(name) for name in authors_of(record)],
        "editor": [_name(name) for name in editors_of(record) if "editor" in fields],
        "container-title": "" if eprint else container,
        "collection-title": if_in("series", record.series),
        "volume": if_in("volume", record.volume),
        "issue": if_in("number", record.number),
        "number": f"arXiv:{eprint}" if eprint else "",
        "page": if_in("pages", re.sub(r"-+", "-", record.pages)),
        "genre": _GENRES.get(entry.kind),
        "publisher": "arXiv" if eprint else publisher,
        "issued": {"date-parts": [[int(fields["year"])]]} if "year" in fields else None,
        "DOI": if_in("doi", record.doi),
        "ISBN": if_in("isbn", record.isbn),
        "URL": fields.get("url"),
        "note": fields.get("note"),
    }
    return {name: value for name, value in item.items() if value}


def _name(name: Name) -> dict[str, str]:
    if not name.given:
        return {"literal": " ".join(filter(None, (name.particle, name.family, name.suffix)))}
    parts = {
        "family": name.family,
        "given": name.given,
        "non-dropping-particle": name.particle,
        "suffix": name.suffix,
    }
    return {part: text for part, text in parts.items() if text}
