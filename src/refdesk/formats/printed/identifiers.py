"""Finds a citation's DOIs, arXiv ids and links, also where a line's end broke them."""

import re
from urllib.parse import unquote

from msgspec import Struct

from ...papers.links import arxiv_id_in
from ...papers.reference import Id
from ...papers.refs import ArxivRef, DoiRef, identifier_in
from ..bibtex.references import ARXIV_ID, UNREGISTERED

GAP = "\0"
"""Stands where an id or a link was, so that its digits and stops are not read as anything else."""

_START = re.compile(
    r"(?i:\b(?:url|doi):? ?){0,2}"
    r"(?P<start>https? ?: ?/ ?/|\bwww\.(?! [A-Z])|\b(?:dx\.)?doi\.org/|(?<![\d.])10\. ?\d{4,9} ?/)"
)
_ARXIV = re.compile(
    r"(?i)(?:\barxiv(?: ?(?:preprint|e-?prints?))?[ :,./]{0,3}(?:abs/ ?)?|\babs/ ?|\beprint:? ?"
    r"|\[(?=[a-z-]+/\d{7}))"
    r"(?P<id>\d{4}\. ?\d{4,5}(?!\d)|[a-z]{2,9}(?:- ?[a-z]{2,4})?(?:\.[a-z]{2})?/ ?\d{7}"
    r"|(?P<bad>(?<=[: ])\d{4}\.[\dx]\w*))"
    r"(?:v\d+)?(?: ?\[[a-z.-]{2,20}\])?"
)
_BARE_ARXIV = re.compile(rf"(?<![/\w-])(?:{ARXIV_ID})")
_PIECE = re.compile(r"\S*")
_NOT_MORE_OF_IT = re.compile(
    r"(?i)https?:|https?$|url\b|doi\b|arxiv:|is[sb]n|www\.|[(\[;]|(19|20)\d\d[a-z]?[.,;]?$|accessed|p?p\."
    r"|vol\."
)
_LONGEST_PREFIX = len("10.123456789/")
_MOST_BREAKS = 4
"""A link is seldom longer than that many lines."""


class Found(Struct):
    text: str = ""
    """With a `GAP` for each id and link."""
    ids: dict[Id, str] = {}
    bad_ids: dict[str, str] = {}
    links: list[str] = []


def take_identifiers(text: str) -> Found:
    found = Found()
    kept, position = [], 0
    for start in _START.finditer(text):
        if start.start() < position:
            continue
        kept.append(text[position : start.start()] + GAP)
        link, position = _whole_link(text, start)
        _note_link(link, found)
    text = "".join([*kept, text[position:]])
    found.text = _ARXIV.sub(lambda match: _note_arxiv(match, found), text)
    if "arxiv" in found.text.lower():
        found.text = _BARE_ARXIV.sub(lambda match: _note_bare_arxiv(match[0], found), found.text)
    found.ids = _one_of_each(found.ids)
    return found


def _whole_link(text: str, start: re.Match[str]) -> tuple[str, int]:
    link, end = start["start"].replace(" ", ""), start.end()
    for breaks in range(_MOST_BREAKS + 1):
        piece = _PIECE.match(text, end + 1 if breaks else end)  # a break is one space
        if not piece or (breaks and not _goes_on(link, piece[0])):
            break
        link, end = link + piece[0], piece.end()
    bare = link.rstrip('.,;>]”"')
    if bare.count(")") > bare.count("("):
        bare = bare.removesuffix(")").rstrip(".")
    return bare, end - (len(link) - len(bare))


def _goes_on(link: str, piece: str) -> bool:
    if link.endswith(("//", "doi.org/")) or re.search(r"10\.\d{4,9}/$", link[-_LONGEST_PREFIX:]):
        return bool(piece)
    if not piece or link[-1] in ",;]" or (_NOT_MORE_OF_IT.match(piece) and link[-1] not in "-_="):
        return False
    if link[-1] in "-_=?#\\":  # a backslash escapes a space
        return True
    is_word = re.fullmatch(r"[A-Z][a-z]*[.,:]?", piece)
    if link[-1] == "/":
        return not is_word and bool(re.search(r"[\d/_.-]", piece))
    if link[-1] == ".":  # a bare small number is a back-reference
        return not is_word and bool(re.search(r"\w[./-]\w|\w/|\d{3}|^[\da-z]+\.$|^(pdf|html)\b", piece))
    return bool(re.match(r"[./_-]\w|[\w.-]{1,40}/\w|\d+(\.\d+)*\.$|\d{3,}(\.\d+)*$", piece))


def _note_link(link: str, found: Found) -> None:
    is_doi = link.startswith("10.") or "doi.org/" in link
    doi = re.search(r"10\.\d{4,9}/.+", unquote(link)) if is_doi else None
    if not is_doi:
        found.links.append(link)
    if doi and re.search(UNREGISTERED, doi[0]):
        return
    ref = identifier_in(doi[0] if doi else arxiv_id_in(link))
    if isinstance(ref, ArxivRef):
        found.ids.setdefault(ArxivRef(ref.id), "doi" if doi else "url")
    elif ref:
        found.ids.setdefault(ref, "doi")


def _note_arxiv(match: re.Match[str], found: Found) -> str:
    ref = identifier_in(match["id"].replace(" ", ""))
    if isinstance(ref, ArxivRef):
        found.ids.setdefault(ref, "eprint")
    else:
        found.bad_ids["eprint"] = match["id"]
    return f"{GAP}arXiv"


def _note_bare_arxiv(text: str, found: Found) -> str:
    ref = identifier_in(text)
    if not isinstance(ref, ArxivRef):
        return text
    found.ids.setdefault(ArxivRef(ref.id), "eprint")
    return GAP


def _one_of_each(ids: dict[Id, str]) -> dict[Id, str]:
    """The DOI comes first. Of two, the longer is the one that no line's end cut short."""
    dois = sorted((ref for ref in ids if isinstance(ref, DoiRef)), key=lambda ref: -len(ref.doi))
    preprints = [ref for ref in ids if isinstance(ref, ArxivRef)]
    chosen: list[Id] = [*dois[:1], *preprints[:1]]
    return {ref: ids[ref] for ref in chosen}
