"""A printed citation as a `Reference`. A field that cannot be read with confidence stays empty."""

import re

from ...papers.links import dois_in, spellings_of
from ...papers.people import AuthorList
from ...papers.reference import Reference
from ...papers.refs import ArxivRef, DoiRef
from ...text import one_line
from ..bibtex.references import ON_ARXIV
from .authors import Head, read_head
from .cleaning import plain, split_label
from .identifiers import Found, take_identifiers
from .places import Place, read_place
from .titles import split_title

_LONGEST_CITATION = 100_000
"""Room for some thousands of authors."""
_LONGEST_REST = 1200
"""Of what follows the authors. More is a note, or the next citation."""
_MOST_EMPHASES = 8


def read_citation(text: str, label: str = "") -> Reference:
    """`text` is plain or inline Markdown, perhaps with its label in front. Never raises."""
    return _read(text, label)[0]


def is_citation(text: str) -> bool:
    """Whether it is a whole citation rather than a title."""
    reference, head = _read(text, "")
    has_people = head.is_sure or len(reference.authors.names) > 1
    has_numbers = bool(reference.venues and reference.pages)
    if not reference.title:
        return bool(reference.ids) or (has_people and has_numbers)
    if reference.ids or (has_numbers and reference.year):
        return True
    return bool(reference.authors.names and reference.year)


def _read(text: str, label: str) -> tuple[Reference, Head]:
    own_label, text = split_label(one_line(text))
    bare, emphasised = plain(text[:_LONGEST_CITATION])
    emphasised = emphasised[:_MOST_EMPHASES]
    found = take_identifiers(bare)
    head = read_head(found.text)
    titles, rest = split_title(head.rest[:_LONGEST_REST], emphasised, head.ends_in_comma)
    titles = [title for title in dict.fromkeys(titles) if re.search(r"[^\W\d]", title)]
    place = read_place(rest, emphasised)
    authors = head.authors
    if not titles and not place.venue and not head.is_sure and len(authors.names) == 1:
        titles, authors = list(authors.names), AuthorList()  # the name of a site or a program
    has_arxiv_id = any(isinstance(ref, ArxivRef) for ref in found.ids)
    has_doi = any(isinstance(ref, DoiRef) for ref in found.ids)
    is_preprint = not place.venue and not has_doi and (has_arxiv_id or bool(re.search(ON_ARXIV, rest)))
    kind = "misc" if is_preprint else _kind(place, found, authors)
    reference = Reference(
        label=label or own_label,
        text=text,
        kind=kind,
        title=titles[0] if titles else "",
        other_titles=tuple(titles[1:]),
        authors=authors,
        year=head.year or place.year,
        venues=(place.venue,) if place.venue else (),
        volume=place.volume,
        number=place.number,
        pages=place.pages,
        ids={str(ref): field for ref, field in found.ids.items()},
        bad_ids={} if has_arxiv_id else found.bad_ids,
        is_preprint=is_preprint,
        is_paper=kind in ("article", "inproceedings", "incollection", "misc"),
    )
    return reference, head


def _kind(place: Place, found: Found, authors: AuthorList) -> str:
    """A link makes it a web page, unless it leads to where papers are."""
    if place.kind != "misc" or found.ids or not found.links:
        return place.kind
    is_scholarly = any(
        spellings_of(link) or dois_in(link) or re.search(_PAPER_LINK, link) for link in found.links
    )
    return "misc" if is_scholarly else "online"


_PAPER_LINK = r"(?i)rxiv|semanticscholar|sciencedirect|springer|researchgate|pubmed|ncbi\.|scholar\.google"
