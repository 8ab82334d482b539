"""A record as a BibTeX entry: dblp's standard form for publications, and `@misc` for arXiv's preprints."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from msgspec import Struct

from ...papers.record import Record
from ...papers.refs import ArxivRef
from ...tex.escaping import escape, paired
from .fields import address, authors_with_families, from_markup, is_tex, person, protected
from .keys import readable_key, short_venue

STYLES = ("dblp", "short")

_INDENT = "\n" + " " * 18
_LINE = re.compile(r"(.{65,}?) (?!@\w* ?\{)|.+")
"""Some readers take a line that starts like an entry for one."""
_NAME_LISTS = ("author", "editor")
_WRAPPED = ("title", "booktitle", "journal", "series", "publisher", "school")
_NOT_IN_SHORT = {
    "inproceedings": ("editor", "series", "volume", "number", "publisher"),
    "article": ("editor", "publisher"),
    "incollection": ("editor",),
}


class RenderedEntry(Struct, frozen=True):
    kind: str
    key: str
    fields: dict[str, str]
    """In order, escaped, each on one line, and none empty."""

    def __str__(self) -> str:
        lines = [f"  {name:<12} = {{{_laid_out(name, value)}}}" for name, value in self.fields.items()]
        return f"@{self.kind}{{{self.key},\n" + ",\n".join(lines) + "\n}"


def render(record: Record, style: str = "dblp", *, version: int | None = None) -> RenderedEntry:
    """`version` is the arXiv version that a preprint's entry should name."""
    as_dblp = record.is_catalogued and not record.is_mirror and style == "dblp"
    year = record.year
    if record.arxiv_id and not record.formal:
        year = preprint_year(record)
        kind, fields = "misc", _preprint_fields(record, version)
    else:
        kind = record.kind if re.fullmatch(r"[a-z]+", record.kind) else "misc"
        fields = _publication_fields(record, as_dblp)
        if style == "short":
            fields = _shortened(fields, record)
    key = "DBLP:" + re.sub(r"[^\w/.:+=-]", "-", record.dblp_key) if as_dblp else readable_key(record, year)
    return RenderedEntry(
        kind, key, {name: " ".join(value.split()) for name, value in fields.items() if value.strip()}
    )


def preprint_year(record: Record) -> int:
    """The year of the first version. dblp's mirror may give a later one's, but the id tells."""
    if record.is_preprint and record.year:
        return record.year
    return ArxivRef(record.arxiv_id).year


def _preprint_fields(record: Record, version: int | None) -> dict[str, str]:
    eprint = address(record.arxiv_id + (f"v{version}" if version else ""))
    return {
        "author": _people((name, "") for name in record.authors),
        "title": _title(record, as_dblp=False),
        "howpublished": f"arXiv:{eprint}",  # the classic styles print neither eprint nor url
        "year": str(preprint_year(record)),
        "url": f"https://arxiv.org/abs/{eprint}",
        "eprint": eprint,
        "archivePrefix": "arXiv",
        "primaryClass": address(record.categories[0]) if record.categories else "",
    }


def _publication_fields(record: Record, as_dblp: bool) -> dict[str, str]:
    def text(value: str) -> str:
        return paired(_converter(value, as_dblp)(value)) if value else ""

    def only_for(kind: str, value: str) -> str:
        return value if record.kind == kind else ""

    is_whole_book = record.kind in ("book", "proceedings")
    booktitle = record.booktitle or only_for("inproceedings", record.venue)
    urns = (link.partition("nbn-resolving.")[2].partition("/")[2] for link in record.links)
    fields = {
        "author": _people(authors_with_families(record), as_dblp),
        "editor": _people(((name, "") for name in record.editors), as_dblp),
        "title": _title(record, as_dblp),
        "booktitle": "" if is_whole_book else text(booktitle),
        "journal": text(record.journal or only_for("article", record.venue)),
        "series": text(record.series),
        "volume": text(record.volume),
        "number": text(record.number),
        "pages": "" if is_whole_book else re.sub(r"-+", "--", paired(escape(record.pages))),
        "howpublished": text(record.venue) if record.kind == "misc" and not as_dblp else "",
        "publisher": text(record.publisher),
        "school": text(record.school or ("" if as_dblp else only_for("phdthesis", record.publisher))),
        "year": str(record.year or ""),
        "note": ("Withdrawn." if record.dblp_key else "Retracted.") if record.retraction else "",
        "url": address(record.links[0]) if record.links else "",
        "urn": address(next(filter(None, urns), "")),
        "doi": address(record.doi.upper() if as_dblp else record.doi),
        "isbn": text(record.isbn) if is_whole_book else "",
    }
    if as_dblp:
        fields["biburl"] = address(f"https://dblp.org/rec/{record.dblp_key}.bib")
        fields["bibsource"] = "dblp computer science bibliography, https://dblp.org"
    return fields


def _shortened(fields: dict[str, str], record: Record) -> dict[str, str]:
    dropped = {"urn", "isbn", *_NOT_IN_SHORT.get(record.kind, ()), *(["url"] if record.doi else [])}
    if not record.authors:
        dropped.discard("editor")
    if record.kind == "inproceedings":
        fields = fields | {"booktitle": paired(protected(short_venue(record)))}
    return {name: value for name, value in fields.items() if name not in dropped}


def _converter(text: str, as_dblp: bool, *, is_from_arxiv: bool = False) -> Callable[..., str]:
    if is_tex(text, is_from_arxiv=is_from_arxiv):
        from .tex_titles import from_tex

        return from_tex
    return partial(protected, as_dblp=as_dblp)


def _title(record: Record, as_dblp: bool) -> str:
    convert = _converter(record.title, as_dblp, is_from_arxiv=record.is_preprint)
    latex = paired(
        from_markup(record.title_markup, convert) if record.title_markup else convert(record.title)
    )
    # Styles change the case of all that is in a group like ^{\mbox{…}}, even of a font encoding's name.
    if "{T1}" in latex and re.search(r"\\(emph|text[a-z]+|mbox)\{", latex):
        return "{{" + latex + "}}"
    return latex


def _people(names_and_families: Iterable[tuple[str, str]], as_dblp: bool = False) -> str:
    people = (person(name, family, as_dblp=as_dblp) for name, family in names_and_families)
    return " and ".join(name for name in people if name.strip("{} "))


def _laid_out(name: str, value: str) -> str:
    if name in _NAME_LISTS:
        return value.replace(" and ", " and" + _INDENT)
    return _INDENT.join(line[1] or line[0] for line in _LINE.finditer(value)) if name in _WRAPPED else value
