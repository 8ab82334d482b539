"""Whether a converted text is the paper that was asked for."""

import re
from itertools import pairwise
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..convert.conversion import Conversion
from ..matching.titles import main_title, numbering, similarity, title_key
from ..papers.paper import Paper
from ..papers.people import parse_name
from ..papers.words import fold, words

Fit = Literal["same", "unsure", "other"]

_TITLE_PAGE = 1500  # characters that hold the title; twice as many hold the authors
_OPENING = 10_000  # characters that hold the abstract
_DISTINCTIVE = 15  # letters of a title, or pairs of words of an abstract: fewer can occur in any text
_MISREAD, _REWORDED, _RELATED = 0.92, 0.8, 0.6  # how similar a title stays when it is that
_SAME_ABSTRACT = 0.6  # the share of word pairs that outlasts revision and conversion
_FIRST_AUTHORS = 10  # the rest of a long list may be printed at the end
_NOTE_MARKS = r"\[\^[^\]]{1,20}\]|\$\^\{?\\[A-Za-z]+\}?\$"
_BY_PRODUCT = r"\b(supplement\w*|supporting information|rebuttal|response to|reply to|cover letter|errat)"


class Wanted(Struct, frozen=True):
    """With no title, as for a bare link to a PDF, any paper will do."""

    titles: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    abstract: str = ""

    @classmethod
    def of(cls, paper: Paper) -> "Wanted":
        titles = dict.fromkeys(record.title for record in paper.records if record.title)
        return cls(tuple(titles), paper.authors, paper.abstract)


def fit(wanted: Wanted, found: Conversion) -> Fit:
    """`unsure`: the title differs or is missing, but nothing else speaks of another paper."""
    if not wanted.titles:
        return "same"
    found = replace(found, title=re.sub(_NOTE_MARKS, "", found.title))
    opening = found.markdown[:_OPENING]
    nearness = max(similarity(title, found.title) for title in wanted.titles) if found.title else None
    has_abstract = _has_abstract(wanted.abstract, opening)
    is_near = nearness is None or nearness > _RELATED
    has_authors = _has_authors(wanted, opening)
    if any(_has_title(title, found, has_authors) for title in wanted.titles) or (has_abstract and is_near):
        is_by_product = re.match(_BY_PRODUCT, fold(found.title))
        return "unsure" if is_by_product and is_by_product[0] not in fold(" ".join(wanted.titles)) else "same"
    # A record gives an English title also for a paper in Russian or Chinese.
    is_translated = _is_latin(found.title) != _is_latin(wanted.titles[0])
    may_be_it = nearness is None or nearness > _REWORDED or is_translated or has_abstract or has_authors
    return "unsure" if may_be_it else "other"


def _has_title(title: str, found: Conversion, has_authors: bool) -> bool:
    key, own = title_key(title), title_key(found.title)
    is_numbered_alike = numbering(title) == numbering(found.title)
    if key == own or (similarity(title, found.title) > _MISREAD and is_numbered_alike):
        return True
    if own == title_key(main_title(title)) or key == title_key(main_title(found.title)):
        return has_authors or min(len(key), len(own)) >= 2 * _DISTINCTIVE
    if len(key) < _DISTINCTIVE:
        return False
    if key in own:  # titles are borrowed: "… Is All You Need in Speech Separation"
        return has_authors and is_numbered_alike
    # What was taken for a PDF's title may be the journal's banner.
    return key in title_key(found.markdown[:_TITLE_PAGE])


def _has_abstract(abstract: str, opening: str) -> bool:
    pairs = set(pairwise(words(abstract)))
    shared = pairs.intersection(pairwise(words(opening)))
    return len(pairs) >= _DISTINCTIVE and len(shared) > _SAME_ABSTRACT * len(pairs)


def _has_authors(wanted: Wanted, opening: str) -> bool:
    surnames = {word for name in wanted.authors[:_FIRST_AUTHORS] for word in parse_name(name).words[-1:]}
    # A mark of affiliation may cling to a name.
    printed = {word.rstrip("0123456789") for word in words(opening[: 2 * _TITLE_PAGE])}
    return 2 * len(surnames & printed) > len(surnames)


def _is_latin(title: str) -> bool:
    key = title_key(title)
    return 2 * sum(letter.isascii() for letter in key) > len(key)
