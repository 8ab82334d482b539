"""LaTeXML's citations and reference entries, which must show the same labels."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from ..titles import plain_title, title_in_block
from .nodes import attribute, plain_text


def number_citations(root: LexborNode) -> None:
    """With some styles the text shows BibTeX's keys, which a list that has only numbers does not explain."""
    tags = root.css(".ltx_bibitem > .ltx_tag")
    numbers = {f"#{tag.parent.id}": plain_text(tag) for tag in tags if tag.parent}
    if not all(number.isdecimal() for number in numbers.values()):
        return
    for link in root.css(".ltx_citemacro_cite > a"):
        number = numbers.get(attribute(link, "href"))
        if number and re.fullmatch(r"(?!\d{4}[a-z]?$)[\w:./+-]+", plain_text(link)):
            link.replace_with(number)


def numbers_shown(root: LexborNode) -> dict[str, str]:
    """By each entry's id. With some styles the text cites by number while the list shows only names."""
    links = ((attribute(link, "href"), plain_text(link)) for link in root.css("cite a"))
    return {href.rpartition("#")[2]: text for href, text in links if re.fullmatch(r"\d{1,3}", text)}


def label_of(tag: str) -> str:
    """ "12" for "[12]", and "Roe, 2020" for "Roe (2020)"."""
    if tag[:1] in ("[", "("):
        tag = tag[1:-1]
    return re.sub(r" ?[\[(](\d{4}[a-z]?)[\])]$", r", \1", tag).rstrip(".")


def cited_title(entry: LexborNode, line: Callable[..., str]) -> str:
    """`line` is `Flow.line`."""
    # Reading a note twice would list it twice.
    if entry.css_first(".ltx_note"):
        return ""
    marked = entry.css_first(".ltx_bib_title")
    if marked:
        return plain_title(line(marked, styled=False))
    blocks = entry.css(".ltx_bibblock")
    return title_in_block(line(blocks[0]), line(blocks[1])) if blocks[2:] else ""
