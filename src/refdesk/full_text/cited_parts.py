"""An entry of the reference list as a part, asked for as "[12]" or as "Roe, 2020"."""

import re
from collections.abc import Sequence

from ..errors import ExtractionError, NotFoundError
from ..papers.reference import Reference
from ..papers.words import words
from ..text import counted, shorten
from .markers import AuthorYears
from .outline import heading_at
from .paper_text import PaperText
from .part_names import named, read_name
from .parts import Part
from .references import family_names, printed_year

_LONGEST_LISTING = 1500  # characters


def cited_parts(paper: PaperText, wanted: str) -> list[Part]:
    """Raises `NotFoundError`."""
    try:
        references = [reference for reference, _ in paper.cited]
    except ExtractionError:
        raise NotFoundError(f"There is no {shorten(wanted)!r}: no reference list was found.") from None
    found = _by_label(references, wanted) or _by_author_and_year(references, wanted)
    if not found:
        labels = shorten("; ".join(reference.label for reference in references), _LONGEST_LISTING)
        count = counted(len(references), "reference")
        raise NotFoundError(f"The paper has no reference {shorten(wanted)!r}. It has {count}: {labels}")
    parts = []
    for index in found:
        reference, mentions = paper.cited[index]
        label, text = f"[{reference.label}]", reference.text
        start = max(paper.markdown.rfind(text[:100]), 0)
        parts.append(Part(label, heading_at(paper.outline, start), start, f"{label} {text}", mentions))
    return parts


def _by_label(references: Sequence[Reference], wanted: str) -> list[int]:
    name = read_name(wanted)
    return [index for index, entry in enumerate(references) if named("reference", entry.label) == name]


def _by_author_and_year(references: Sequence[Reference], wanted: str) -> list[int]:
    marked = [index for _, index in AuthorYears(references).markers(f"({wanted})")]
    asked = re.fullmatch(r"(.+?)(\d{4}[a-z]?)\W*", wanted)
    if marked or not asked:
        return marked
    # The list may be numbered, or the user may have left out "et al.".
    names = [word for word in words(asked[1]) if word not in ("et", "al", "and", "ref", "reference")]
    found = []
    for index, entry in enumerate(references):
        if names and printed_year(entry).startswith(asked[2]):
            families = [words(family) for family in family_names(entry)]
            everyone = {word for family in families for word in family}
            if families and names[0] in families[0] and everyone.issuperset(names):
                found.append(index)
    return found
