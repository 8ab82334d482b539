"""The sentences in which a paper cites each of its references."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

from ..convert.document import SUPPLEMENT_REFERENCES
from ..papers.reference import Reference
from .list_entries import is_list_heading, is_listed_entry
from .markers import AuthorYears, Labels, in_square_brackets
from .outline import Section
from .paper_text import PaperText
from .sentences import Mention, Sentences, paragraphs, without_formulas

_FEW_CITED, _MOST_CITED = 0.2, 0.6  # shares of the list; a paper cites nearly all that it lists


def mentions_of(text: PaperText, references: Sequence[Reference]) -> list[list[Mention]]:
    """One list for each reference, in the paper's order. A sentence that cites a work twice counts once."""
    styles = (Labels(references), AuthorYears(references))
    citing = list(_citing_text(text))

    def found_in(respell: Callable[[str], str]) -> list[list[Mention]]:
        mentions: list[dict[Mention, None]] = [{} for _ in references]
        for section, paragraph in citing:
            prose = without_formulas(respell(paragraph))
            markers = sorted(marker for style in styles for marker in style.markers(prose))
            if not markers:
                continue
            sentences = Sentences(paragraph)
            for place, together in groupby(markers, key=itemgetter(0)):
                mention = Mention(section, sentences.around(place))
                for _, cited in together:
                    mentions[cited][mention] = None
        return [list(found) for found in mentions]

    mentions = found_in(str)
    if sum(map(bool, mentions)) < _FEW_CITED * len(references):
        # Equations and footnotes are numbered like this too, so it counts only if it explains the list.
        respelt = found_in(in_square_brackets)
        if sum(map(bool, respelt)) >= _MOST_CITED * len(references):
            return respelt
    return mentions


def _citing_text(text: PaperText) -> Iterator[tuple[str, str]]:
    """Each paragraph with its section. A supplement with a list of its own cites that one."""
    own_lists = _parts(text.outline)
    skipping = False
    starts = [0, *(section.start for section in text.outline), len(text.markdown)]
    for section, (start, end) in zip([None, *text.outline], pairwise(starts), strict=True):
        heading = section.heading if section else ""
        if start in own_lists:
            skipping = own_lists[start]
        if skipping:
            continue
        in_list = False
        for paragraph in paragraphs(text.markdown[start:end]):
            in_list = in_list or is_list_heading(paragraph)
            if not (in_list and is_listed_entry(paragraph)):
                yield heading, paragraph


def _parts(outline: Sequence[Section]) -> dict[int, bool]:
    """By the start of each supplement, and of the list after them: whether it has a list of its own."""
    parts = {0: False}
    current = 0
    for section in outline:
        if section.heading.partition(":")[0] == "Supplement" or is_list_heading(section.heading):
            current = section.start
            parts[current] = False
        elif section.heading == SUPPLEMENT_REFERENCES:
            parts[current] = bool(current)
    return parts
