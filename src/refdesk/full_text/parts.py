"""A paper's tables, figures, equations, statements and footnotes, each by its name."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from ..convert.markdown import FOOTNOTE_MARK, image_addresses
from ..text import shorten
from .chunks import Chunk, Kind, chunks_of
from .outline import Section, heading_at
from .part_names import FLOATS, STATEMENTS, Name, named, places_naming
from .part_places import Place, places_in
from .sentences import Mention, Sentences, without_formulas

_LONGEST_LISTING = 1500  # characters


class Part(Struct, frozen=True):
    label: str
    """As the paper has it, such as "Table IV", "Equation 7" or "[12]"."""
    section: str
    """The heading under which it stands."""
    start: int
    """An offset into the paper's Markdown."""
    text: str
    """With its caption and footnotes. An equation comes with the sentence around it."""
    mentions: list[Mention]
    """The sentences that refer to it."""
    is_whole: bool = True
    """False if the text does not show what belongs to it, so that only what surely does is given."""

    @property
    def pictures(self) -> list[str]:
        """The addresses of its images, as the Markdown has them."""
        return image_addresses(self.text)


class Parts:
    def __init__(self, markdown: str, outline: Sequence[Section]) -> None:
        self._markdown = markdown
        self._outline = outline
        self.chunks = list(chunks_of(markdown))
        self.places = places_in(markdown, self.chunks)
        self._mentioned: dict[Name, list[Mention]] = {}

    @cached_property
    def floats(self) -> list[Place]:
        return [place for place in self.places if place.name.noun in FLOATS]

    def span(self, place: Place) -> tuple[int, int]:
        return self.chunks[place.first].start, self.chunks[place.last].end

    def matching(self, name: Name) -> list[Place]:
        """Several, if the paper has the number twice, or only as 7a and 7b."""
        rules: list[Callable[[Name], bool]] = [
            lambda own: own == name,
            lambda own: own.whole == name,
            lambda own: own == name.whole and name.kind != "equation",
            lambda own: own.arabic == name.whole.arabic and (name == name.whole or name.kind != "equation"),
        ]
        for fits in rules:
            found = {place.first: place for place in self.places if fits(place.name)}
            if found:
                return list(found.values())
        return []

    def numbered(self, number: str) -> list[Place]:
        """The floats that have a number, of whatever kind."""
        return [place for place in self.floats if place.name == named(place.name.kind, number)]

    def listing(self, name: Name | None) -> str:
        """What the paper has in place of a part that it lacks."""
        numbered = [place for place in self.places if place.name.number]
        akin = [place for place in numbered if name and place.name.noun == name.noun]
        # Theorems and lemmas often share a counter.
        same_number = [
            place
            for place in numbered
            if name and place.name.number == name.number and name.noun in STATEMENTS
        ]
        labels = dict.fromkeys(place.label for place in [*same_number, *(akin or numbered)])
        if not labels:
            return "No numbered parts were found in it."
        return f"It has: {shorten(', '.join(labels), _LONGEST_LISTING)}"

    def whole(self, places: Sequence[Place]) -> list[Part]:
        names = dict.fromkeys(place.name for place in places)
        for name in names.keys() - self._mentioned.keys():
            self._mentioned[name] = list(dict.fromkeys(self._mentions(name)))
        parts = []
        for place in places:
            start, _ = self.span(place)
            section = heading_at(self._outline, start)
            parts.append(
                Part(
                    place.label, section, start, self.text(place), self._mentioned[place.name], place.is_whole
                )
            )
        return parts

    def text(self, place: Place) -> str:
        own = self.chunks[place.first : place.last + 1]
        if own[-1].kind is Kind.END:
            own.pop()
        text = self._markdown[own[0].start : own[-1].end]
        if own[0].kind in (Kind.ROW, Kind.PICTURE, Kind.CODE):  # the caption stands below
            caption = self._markdown[own[-1].start : own[-1].end]
            text = f"{caption}\n\n{text.removesuffix(caption).rstrip()}"
        if place.name.kind == "equation":
            text = "\n\n".join(filter(None, [self._lead_in(place), text, self._lead_out(place)]))
        names = dict.fromkeys(named("footnote", mark) for mark in FOOTNOTE_MARK.findall(text))
        notes = (self._footnotes.get(name) for name in names if name != place.name)
        return "\n\n".join([text, *(self._markdown[note.start : note.end] for note in notes if note)])

    @cached_property
    def _footnotes(self) -> dict[Name, Chunk]:
        return {
            place.name: self.chunks[place.first] for place in self.places if place.name.kind == "footnote"
        }

    def _lead_in(self, place: Place) -> str:
        """The sentence that introduces a formula."""
        before = self.chunks[place.first - 1]
        if not place.first or before.kind is not Kind.PROSE or not before.words:
            return ""
        return Sentences(before.words).around(len(before.words) - 1)

    def _lead_out(self, place: Place) -> str:
        """The rest of that sentence, which tends to explain the symbols."""
        for after in self.chunks[place.last + 1 : place.last + 2]:
            if after.kind is Kind.PROSE and re.match(r"\**[a-z]", after.words):
                return Sentences(after.words).around(0)
        return ""

    def _mentions(self, name: Name) -> Iterator[Mention]:
        own = {index for p in self.places if p.name == name for index in range(p.first, p.last + 1)}
        for index, chunk in enumerate(self.chunks):
            # A row holds another table's numbers. Only a footnote has nothing else to show its place.
            is_text = chunk.kind in (Kind.PROSE, Kind.FOOTNOTE) or name.kind == "footnote"
            if index in own or not is_text or not any(True for _ in places_naming(name, chunk.words)):
                continue
            sentences = Sentences(chunk.words)
            for offset in places_naming(name, without_formulas(chunk.words)):
                yield Mention(heading_at(self._outline, chunk.start), sentences.around(offset))
