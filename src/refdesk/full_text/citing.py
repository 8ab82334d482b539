"""The sentences in which a paper cites each of its references."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from ..papers.reference import Reference
from .markers import AuthorYears, Labels
from .paper_text import PaperText
from .reference_lists import is_list_heading, is_listed_entry
from .sentences import Sentences, paragraphs, without_formulas


class Mention(Struct, frozen=True):
    section: str
    """The nearest heading. Empty before the first."""
    sentence: str


def mentions_of(text: PaperText, references: Sequence[Reference]) -> list[list[Mention]]:
    """One list for each reference, in the paper's order. A sentence that cites a work twice counts once."""
    styles = (Labels(references), AuthorYears(references))
    mentions: list[dict[Mention, None]] = [{} for _ in references]
    for section, paragraph in _citing_text(text):
        prose = without_formulas(paragraph)
        markers = sorted(marker for style in styles for marker in style.markers(prose))
        if markers:
            sentences = Sentences(paragraph)
            for place, cited in markers:
                mentions[cited][Mention(section, sentences.around(place))] = None
    return [list(found) for found in mentions]


def _citing_text(text: PaperText) -> Iterator[tuple[str, str]]:
    """Each paragraph with its section. A supplement with a list of its own cites that one."""
    supplement_lists = [s.start for s in text.outline if s.heading == "References of the supplement"]
    skipped_until = 0
    starts = [0, *(section.start for section in text.outline), len(text.markdown)]
    for section, (start, end) in zip([None, *text.outline], pairwise(starts), strict=True):
        heading = section.heading if section else ""
        if section and re.match(r"Supplement\b", heading):
            if any(start < place < section.end for place in supplement_lists):
                skipped_until = section.end
        if start < skipped_until:
            continue
        in_list = False
        for paragraph in paragraphs(text.markdown[start:end]):
            in_list = in_list or is_list_heading(paragraph)
            if not (in_list and is_listed_entry(paragraph)):
                yield heading, paragraph
