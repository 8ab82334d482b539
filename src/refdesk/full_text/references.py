"""The works that a paper cites, each with a label and with its fields."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from ..errors import ExtractionError
from ..formats.exports import refuse_export_or_table
from ..papers.people import parse_name
from ..papers.reference import Reference
from ..papers.words import words
from ..text import shorten
from .list_entries import entries_in_list, entries_under_heading, is_note
from .paper_text import PaperText

_AUTHOR_NOTE = r"[\\*∗†‡§¶+]+"  # the label of an address that is printed with the references
_NO_LIST = (
    "The paper has no reference list that could be read. "
    "If it has one, copy it into a .txt file and give that, or check its .bib file."
)
_LONGEST_CAUSES = 400  # characters
_FEWEST_SECTIONS = 3  # with fewer, and no abstract, it is a note
_SHORTEST_PAPER = 3000  # characters: about a page


def references_in(text: PaperText) -> list[Reference]:
    """In the paper's order. Raises `ExtractionError` if there are none."""
    entries = text.references or entries_under_heading(text.markdown)
    entries = [entry for entry in entries if not re.fullmatch(_AUTHOR_NOTE, entry.label)]
    if not entries and text.references is None:
        refuse_export_or_table(text.markdown, "The file")
        entries = entries_in_list(text.markdown)
    if entries:
        return _completed(entries)
    # A warning may give the cause, such as a .bib file that is out of reach.
    if text.warnings:
        warnings = shorten(" ".join(text.warnings), _LONGEST_CAUSES)
        raise ExtractionError(f"{_NO_LIST} Reading the paper gave these warnings: {warnings}")
    if _is_like_a_paper(text):
        raise ExtractionError(_NO_LIST)
    raise ExtractionError("The file is neither a paper nor a list of references.")


def references_in_list(text: str) -> list[Reference]:
    """From pasted text. Raises `ExtractionError` if there are none."""
    text = "\n".join(text.removeprefix("\ufeff").splitlines())
    refuse_export_or_table(text, "The text")
    entries = entries_under_heading(text) or entries_in_list(text)
    if not entries:
        raise ExtractionError("The text is not a list of references.")
    return _completed(entries)


def _is_like_a_paper(text: PaperText) -> bool:
    if any(re.search(r"(?i)\b(abstract|introduction)\b", section.heading) for section in text.outline):
        return True
    is_long = len(text.outline) >= _FEWEST_SECTIONS and len(text.markdown) >= _SHORTEST_PAPER
    return is_long or not text.source.startswith("local-")


def _completed(entries: Sequence[Reference]) -> list[Reference]:
    references = [_with_fields(entry) for entry in entries]
    labels = [ref.label or _author_year(ref) or str(place) for place, ref in enumerate(references, 1)]
    # Two works may differ only in a later author, and a label must name one.
    seen: Counter[str] = Counter()
    labelled = []
    for reference, label in zip(references, labels, strict=True):
        seen[label] += 1
        is_repeated = seen[label] > 1 and not reference.label
        labelled.append(replace(reference, label=f"{label} ({seen[label]})" if is_repeated else label))
    return labelled


def _with_fields(entry: Reference) -> Reference:
    from ..formats.printed.parser import read_citation

    if entry.authors.names or entry.year or (not entry.title and is_note(entry.text)):
        return entry
    printed = read_citation(entry.text, entry.label)
    if not entry.title or words(entry.title) == words(printed.title):
        return printed
    # The source marks the title. In quotes, it also shows where the people end and the venue begins.
    quoted = read_citation(entry.text.replace(entry.title, f"“{entry.title}”", 1), entry.label)
    return replace(quoted, text=entry.text, title=entry.title, other_titles=())


def family_names(reference: Reference) -> list[str]:
    people = map(parse_name, reference.authors.names)
    return [person.name if person.is_organisation else person.given_family_suffix[1] for person in people]


def printed_year(reference: Reference) -> str:
    """With the letter that tells one author's works apart, as in "2020b"."""
    if not reference.year:
        return ""
    lettered = re.search(rf"(?<![\w./-]){reference.year}[a-z](?![\w/-])", reference.text)
    return lettered[0] if lettered else str(reference.year)


def _author_year(reference: Reference) -> str:
    families = family_names(reference)
    if not families or not reference.year:
        return ""
    if reference.authors.is_cut or families[2:]:
        return f"{families[0]} et al., {printed_year(reference)}"
    return f"{' and '.join(families)}, {printed_year(reference)}"
