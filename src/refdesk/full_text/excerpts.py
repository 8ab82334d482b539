"""What is shown of a paper, for the command line and the tool alike."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from ..errors import InvalidInputError
from ..text import shorten
from .paging import page_among, paginate, part_pages
from .paper_text import PaperText, listed_mentions, text_of_parts

if TYPE_CHECKING:
    from .parts import Part

_MOST_RIVALS = 5


class Excerpt(Struct, frozen=True):
    text: str
    """The paper's words, and nothing of ours but the outline and the labels of passages and mentions."""
    note: str = ""
    details: dict[str, Any] = {}
    """With `page` and `pages`, if the text is one page of the paper or of a section."""
    pictures: list[str] = []
    """If a part was asked for, the addresses of its images."""

    def to_json(self, paper: PaperText) -> dict[str, Any]:
        note = {"note": self.note} if self.note else {}
        return paper.to_json() | {"text": self.text} | self.details | note


def excerpt(
    paper: PaperText, *, section: str | None, find: str | None, page: int | None, outline_chars: int
) -> Excerpt:
    """Asked for nothing, the abstract and the outline. With `section`, `page` counts within that section."""
    if section is not None:
        parts = paper.parts_meant(section)
        return _part(paper, parts, page) if parts else _section(paper, section, page)
    if find is not None:
        return _passages(paper, find)
    if page is not None:
        return Excerpt(paper.page(page), details={"page": page, "pages": len(paper.pages)})
    return Excerpt(paper.summary(outline_chars))


def check_choice(section: str | None, find: str | None, page: int | None) -> None:
    if find is not None and (section is not None or page is not None):
        raise InvalidInputError("find searches the whole paper, so give it without section or page.")


def _section(paper: PaperText, wanted: str, page: int | None) -> Excerpt:
    chosen, *rivals = paper.sections(wanted)
    listed = [f"{shorten(s.heading, 60)} (page {paper.page_of(s.start)})" for s in rivals[:_MOST_RIVALS]]
    if len(rivals) > _MOST_RIVALS:
        listed.append("…")
    note = "Other sections fit as well: " + "; ".join(listed)
    text, details = paper.markdown[chosen.start : chosen.end], dict[str, Any](section=chosen.heading)
    if page is not None:
        pages = paginate(text)
        text, details = page_among(pages, page), details | {"page": page, "pages": len(pages)}
    return Excerpt(text, note if rivals else "", details)


def _part(paper: PaperText, parts: "list[Part]", page: int | None) -> Excerpt:
    first = parts[0]
    notes = []
    if parts[1:]:
        listed = "; ".join(f"{part.label} (page {paper.page_of(part.start)})" for part in parts)
        notes.append(f"{len(parts)} parts have this number, and all are given: {shorten(listed, 400)}.")
    if not all(part.is_whole for part in parts):
        notes.append(
            "This text does not show what else belongs to it. "
            f"For what stands around it, read page {paper.page_of(first.start)}."
        )
    text, mentions = text_of_parts(parts), listed_mentions(parts)
    details: dict[str, Any] = {"part": first.label, "section": first.section}
    if page is None:
        text += mentions
    else:
        pages = part_pages(text, mentions)
        text, details = page_among(pages, page), details | {"page": page, "pages": len(pages)}
    pictures = [address for part in parts for address in part.pictures]
    return Excerpt(text, " ".join(notes), details, pictures)


def _passages(paper: PaperText, words: str) -> Excerpt:
    passages = paper.find(words)
    places = [{"section": passage.section, "page": paper.page_of(passage.start)} for passage in passages]
    text = "\n\n".join(
        f"[{shorten(passage.section) or 'Front matter'}; page {place['page']}]\n{passage.text}"
        for passage, place in zip(passages, places, strict=True)
    )
    note = "" if passages else f"The paper has none of the words {shorten(words)!r}."
    return Excerpt(text, note, {"passages": places})
