"""A printed citation as a `Reference`. A field that cannot be read with confidence stays empty."""

import re
from itertools import islice

from ...papers.links import dois_in, spellings_of
from ...papers.people import AuthorList
from ...papers.reference import Reference
from ...papers.refs import ArxivRef, DoiRef
from ...text import one_line
from ..bibtex.references import ON_ARXIV
from .authors import UPPER, Head, read_head
from .cleaning import plain, split_label
from .identifiers import Found, take_identifiers
from .places import Place, read_place
from .titles import split_title

_LONGEST_CITATION = 100_000
"""Room for some thousands of authors."""
_LONGEST_REST = 1200
"""Of what follows the authors. More is a note, or the next citation."""
_MOST_EMPHASES = 8
_MOST_TRIES = 3
"""One citation has few links, and few years that end a sentence."""
_AFTER_A_YEAR = re.compile(
    rf"(?:(?<=, \d{{4}})|(?<=, \d{{4}}[a-z])|(?<=\(\d{{4}}\)))\. (?=[{UPPER}])(?!URL|In )"
)
_ABOUT_ANOTHER_PAPER = re.compile(
    r"(?i)(?:an? )?(?:comment(?:s|ary|aries)?|reply|responses?|remarks?|erratum|corrigendum|correction"
    r"|retraction"
    r"|revisiting|discussion|review|note)\b[ :]"
)
"""Such a title may hold a whole citation."""
_NAMES_A_MEETING = re.compile(
    r"[A-Z][a-z]*+[A-Z]\w*+ \d{4}\b"
    r"|(?:(?![,(] ?(?:in\b|\d{4}\)))[^.“\"]){0,100}\b(?:Conference|Symposium|Proceedings|Workshop)\b"
)
"""Before any stop, as in the title of a volume, whose places and dates look like a citation's."""
_SOME_WORDS = re.compile(r"(?:[^\s.]+ ){3}")
_PAPER_LINK = (
    r"(?i)rxiv|semanticscholar|sciencedirect|springer|researchgate|pubmed|ncbi\.|scholar\.google|\.pdf$"
)


def read_citation(text: str, label: str = "") -> Reference:
    """`text` is plain or inline Markdown, perhaps with its label in front. Never raises."""
    return _read(text, label)[0]


def is_citation(text: str) -> bool:
    """Whether it is a whole citation rather than a title."""
    if _ABOUT_ANOTHER_PAPER.match(text) or _NAMES_A_MEETING.match(text):
        return False
    reference, head = _read(text, "")
    names = reference.authors.names
    has_numbers = bool(reference.venues and reference.pages)
    if not names:
        is_aside = text.rstrip().endswith((")", "]"))
        return bool(
            reference.title and ((reference.ids and not is_aside) or (has_numbers and reference.year))
        )
    if reference.ids or has_numbers:
        return True
    if not reference.title:
        return False
    if head.is_sure:
        return bool(reference.year or reference.venues or reference.authors.is_cut or names[1:])
    is_quoted = head.rest.startswith(("“", '"'))
    return bool(reference.year and (is_quoted or not head.ends_in_comma))


def _read(text: str, label: str) -> tuple[Reference, Head]:
    own_label, text = split_label(one_line(text))
    bare, emphasised = plain(text[:_LONGEST_CITATION])
    emphasised = emphasised[:_MOST_EMPHASES]
    found = take_identifiers(_first_of(bare))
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
    # A title in italics, and then a name that is no venue.
    is_published_alone = (
        bool(titles) and titles[0] in emphasised and bool(re.match(r"[A-Z]\w+\W+[A-Za-z]", rest))
    )
    kind = "misc" if is_preprint else _kind(place, found, is_published_alone)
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


def _first_of(text: str) -> str:
    """Where citations ran together, the second must not lend the first its ids and numbers."""
    for end in islice(_AFTER_A_YEAR.finditer(text), _MOST_TRIES):
        head = read_head(text[end.end() :])
        is_list = head.authors.is_cut or (len(head.authors.names) > 1 and not head.ends_in_comma)
        if is_list and _SOME_WORDS.match(head.rest) and read_head(text[: end.end()]).rest:
            return text[: end.start()]
    return text


def _kind(place: Place, found: Found, is_published_alone: bool) -> str:
    """A link makes it a web page, unless it leads to a paper."""
    if place.kind != "misc" or found.ids:
        return place.kind
    if not found.links:
        return "book" if is_published_alone else "misc"
    return "misc" if any(map(_leads_to_a_paper, found.links[:_MOST_TRIES])) else "online"


def _leads_to_a_paper(link: str) -> bool:
    try:
        return bool(re.search(_PAPER_LINK, link) or spellings_of(link) or dois_in(link))
    except ValueError:  # no URL at all
        return False
