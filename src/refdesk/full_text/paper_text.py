"""A paper's Markdown, and the ways to read a part of it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from ..errors import InvalidInputError, NotFoundError
from ..notes import Note, as_notes, worded
from ..text import shorten
from .outline import Section, headings, matching, section_number, sections_of
from .paging import page_among, paginate
from .part_names import headings_naming, is_heading_of, read_name

if TYPE_CHECKING:
    from ..papers.reference import Reference
    from .parts import Part, Parts
    from .passages import Passage, Passages
    from .sentences import Mention

_MENTION_CHARS = 2500
_LABEL_CHARS = 400
_CAPTION_WIDTHS = (100, 60, 30)  # characters; the widest that fits is taken
_AUTHOR_AND_YEAR = re.compile(r"[^\d]{2,100}[ ,(\[](?:1[5-9]|20)\d\d[a-z]?[)\]]?")


class PaperText:
    def __init__(
        self,
        markdown: str,
        *,
        id: str,  # noqa: A002
        source: str,
        origin: str = "",
        warnings: Sequence[Note | str] = (),
        references: "list[Reference] | None" = None,
    ) -> None:
        self.markdown = markdown
        self.id = id
        """A reference or a path that gives this paper again."""
        self.source = source
        """`arxiv-source`, `arxiv-html`, `arxiv-pdf`, `publisher-pdf`, `publisher-html`, or `local-…`."""
        self.origin = origin
        """Which copy this is, as a sentence. Empty for a local file."""
        self.notes = as_notes(warnings)
        self.references = references
        """In the paper's order. None if they were not read, as in a text that release 0.1 cached."""

    @property
    def warnings(self) -> list[str]:
        """Worded when asked for, since a text is kept in memory and a time to try again runs down."""
        return worded(self.notes)

    @cached_property
    def title(self) -> str:
        first = next(headings(self.markdown), None)
        return first[2] if first and first[1] == "#" else ""

    @cached_property
    def outline(self) -> list[Section]:
        return sections_of(self.markdown)

    @cached_property
    def pages(self) -> list[str]:
        """They join to exactly `markdown`."""
        return paginate(self.markdown)

    @cached_property
    def cited(self) -> "list[tuple[Reference, list[Mention]]]":
        """Each reference, with the sentences that cite it. Raises `ExtractionError` if there are none."""
        from .citing import mentions_of
        from .references import references_in

        references = references_in(self)
        return list(zip(references, mentions_of(self, references), strict=True))

    def page_of(self, offset: int) -> int:
        return bisect_right(self._page_ends, offset) + 1

    def page(self, number: int) -> str:
        return page_among(self.pages, number)

    def sections(self, wanted: str) -> list[Section]:
        """Those that fit a number or an approximate name, likeliest first. Raises `NotFoundError`."""
        name = read_name(wanted)
        found = headings_naming(name, self.outline) if name and name.is_known else []
        found = found or matching(self.outline, wanted)
        if found:
            return found
        page = re.fullmatch(r"(?i)\s*(?:page|p\.?) ?(\d{1,9})\s*", wanted)
        if page:
            raise NotFoundError(
                f'No section fits {shorten(wanted)!r}. For a picture of the printed page, ask for "PDF page '
                f'{page[1]}". For a page of the text, give the page in place of the section.'
            )
        if not self.outline:
            raise NotFoundError("This text has no headings. Read it by page, or search it for words.")
        names = "; ".join(shorten(section.heading, 60) for section in self.outline if section.level == 1)
        raise NotFoundError(f"No section fits {shorten(wanted)!r}. The sections are: {shorten(names, 1500)}")

    def section(self, wanted: str) -> str:
        """The text of the likeliest section with its subsections, or of a part with its mentions."""
        parts = self.parts_meant(wanted)
        if parts:
            return text_of_parts(parts) + listed_mentions(parts)
        found = self.sections(wanted)[0]
        return self.markdown[found.start : found.end]

    def parts(self, wanted: str) -> "list[Part]":
        """By a name such as "Table 5", "Eq. (7)" or "[12]". Raises `NotFoundError`.

        There are several if the paper has the number twice, or only as 7a and 7b.
        """
        name = None if section_number(wanted) else read_name(wanted)
        if _AUTHOR_AND_YEAR.fullmatch(wanted.strip()) or (name and name.kind == "reference"):
            from .cited_parts import cited_parts

            return cited_parts(self, wanted.strip())
        places = self._parts.matching(name) if name else self._parts.numbered(wanted)
        if not places:
            raise NotFoundError(f"The paper has no {shorten(wanted)!r}. {self._parts.listing(name)}")
        return self._parts.whole(places)

    def parts_meant(self, wanted: str) -> "list[Part]":
        """None if a section is meant. Raises `NotFoundError` if surely a part is, and it is absent."""
        number = section_number(wanted)
        if number:
            # A bare "S3" is a supplement's table or figure, if it is no section.
            is_part = re.fullmatch(r"S\d+", number) and not matching(self.outline, wanted)
            return self.parts(wanted) if is_part and self._parts.numbered(wanted) else []
        name, is_citation = read_name(wanted), _AUTHOR_AND_YEAR.fullmatch(wanted.strip())
        if not (name or is_citation) or any(is_heading_of(wanted, section) for section in self.outline):
            return []
        try:
            return self.parts(wanted)
        except NotFoundError:
            if name and name.is_known:
                if not headings_naming(name, self.outline):
                    raise
            elif is_citation and not matching(self.outline, wanted):
                raise
            return []

    def find(self, words: str, limit: int = 5) -> "list[Passage]":
        """The best passages first. None, if no word occurs."""
        if not any(character.isalnum() for character in words):
            raise InvalidInputError("Give at least one word to find.")
        name = read_name(words)
        return self._passages.best(words, limit, self._parts.matching(name) if name else [])

    def summary(self, limit: int) -> str:
        """The title, the abstract and the outline in `limit` characters. It says what it leaves out."""
        abstract = next((s for s in self.outline[:3] if s.heading.lower() == "abstract"), None)
        if abstract:
            opening = "Abstract: " + self.markdown[abstract.start : abstract.end].partition("\n")[2].strip()
        else:
            opening = "It begins: " + shorten(self.markdown.removeprefix(f"# {self.title}"), 800)
        title = self.title and f"# {shorten(self.title, 300)}\n\n"
        room = limit - len(title) - 2
        for_lists = room - min(len(opening), room * 2 // 3)
        # The sections matter more, but leave room for the floats' labels.
        outline = self._outline_within(
            for_lists - len(self._floats_within(min(for_lists // 4, _LABEL_CHARS)))
        )
        outline += self._floats_within(for_lists - len(outline))
        room -= len(outline)
        if len(opening) > room:
            opening = opening[: max(room - 1, 0)] + "…"
        return f"{title}{opening}\n\n{outline}"[:limit]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title,
            "source": self.source,
            "origin": self.origin,
            "characters": len(self.markdown),
            "pages": len(self.pages),
            "warnings": self.warnings,
        }

    def _outline_within(self, limit: int) -> str:
        pages = len(self.pages)
        unit = "page" if pages == 1 else "pages"
        if self.source.endswith("-pdf"):
            unit += " of text, not the PDF's pages"
        head = f"Outline ({len(self.markdown):,} characters on {pages} {unit}):"
        if not self.outline:
            return f"{head} no headings were found."
        for depth in range(max(section.level for section in self.outline), 0, -1):
            lines = [
                f"{'  ' * (s.level - 1)}- {shorten(s.heading, 100)} ({s.size:,}; p. {self.page_of(s.start)})"
                for s in self.outline
                if s.level <= depth
            ]
            fitting = _fitting(lines, limit - len(head) - 40)
            if fitting == len(lines):
                break
        left_out = len(self.outline) - fitting
        ending = [f"({left_out:,} more headings not shown)"] if left_out else []
        return "\n".join([head, *lines[:fitting], *ending])

    def _floats_within(self, limit: int) -> str:
        """Each with the start of its caption, or else the first and last label of each kind."""
        floats = self._parts.floats
        if not floats:
            return ""
        pages = [self.page_of(self._parts.span(place)[0]) for place in floats]
        for width in _CAPTION_WIDTHS:
            listing = "\n\nTables and figures:" + "".join(
                f"\n- {place.label}: {shorten(place.caption, width)} (p. {page})"
                for place, page in zip(floats, pages, strict=True)
            )
            if len(listing) <= limit:
                return listing
        labels: dict[str, list[str]] = {}
        for place in floats:
            labels.setdefault(place.name.kind, []).append(place.label)
        ranges = (
            f"{each[0]} to {each[-1]} ({len(each)})" if each[1:] else each[0] for each in labels.values()
        )
        listing = f"\n\nTables and figures: {'; '.join(ranges)}"
        return listing if len(listing) <= limit else ""

    @cached_property
    def _page_ends(self) -> list[int]:
        return list(accumulate(map(len, self.pages)))

    @cached_property
    def _parts(self) -> "Parts":
        from .parts import Parts

        return Parts(self.markdown, self.outline)

    @cached_property
    def _passages(self) -> "Passages":
        from .passages import Passages

        return Passages(self.markdown, self.outline, self._parts)


def text_of_parts(parts: "list[Part]") -> str:
    return "\n\n".join(part.text for part in parts)


def listed_mentions(parts: "list[Part]") -> str:
    mentions = dict.fromkeys(mention for part in parts for mention in part.mentions)
    lines = [f"- [{shorten(each.section, 60) or 'Front matter'}] {each.sentence}" for each in mentions]
    if not lines:
        return ""
    shown = _fitting(lines, _MENTION_CHARS)
    more = [f"({len(lines) - shown:,} more not shown)"] if lines[shown:] else []
    return "\n".join(["\n\nReferred to in:", *lines[:shown], *more])


def _fitting(lines: list[str], limit: int) -> int:
    return bisect_right(list(accumulate(len(line) + 1 for line in lines)), limit)
