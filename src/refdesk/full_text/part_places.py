"""Where the numbered parts of a paper stand in its Markdown.

Our own Markdown marks the end of each float and statement. Other texts do not, and may have a caption on
either side of its table. There a part takes in only what cannot belong to another.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec import Struct

from .chunks import Chunk, Kind
from .part_names import FLOATS, NUMBER, STATEMENTS, Name, named, read_name

_BOLD_LABEL = re.compile(r"(?:\d+\. )?\*\*(.{1,100}?):?\*\*")
_LABEL = re.compile(
    rf"([*_]*)((?:[A-Z][A-Za-z]+\.? ){{1,3}}?{NUMBER})"
    r"(?:[*_]*(?:[:.]| ?[|–—])(?!\d)|[*_]+|(?= \([^)]+\)[*_]*[.:])|$)"
)
_TAG = re.compile(r"\\tag\*?\{((?:[^{}]|\{[^{}]*\})+)\}")
_FOOTNOTE = re.compile(r"\[\^([^\]]+)\]")
_SUBCAPTION = re.compile(r"[*_]*\([a-z]\)")
_BODIES = {"table": Kind.ROW, "figure": Kind.PICTURE, "algorithm": Kind.CODE, "listing": Kind.CODE}
_MOST_NOTES = 3  # paragraphs that may stand between a table and its caption
_LONGEST_NOTES = 600  # characters in all; more is running text


class Place(Struct, frozen=True):
    label: str
    """As printed."""
    name: Name
    first: int
    last: int
    """With `first`, an index among the text's chunks."""
    caption: str = ""
    """Of a float."""
    is_whole: bool = True
    """False if the text does not show what else belongs to it."""


def places_in(markdown: str, chunks: Sequence[Chunk]) -> list[Place]:
    """In the text's order."""
    places = list(_marked(chunks))
    taken = {index for place in places for index in range(place.first, place.last + 1)}
    loose = [place for place in _labelled(chunks) if place.first not in taken]
    for place in loose:
        if place.name.noun not in FLOATS:
            places.append(_statement(place, chunks))
        elif place.name.noun not in _BODIES:
            places.append(place)
    for noun, body in _BODIES.items():
        captions = {place.first: place for place in loose if place.name.noun == noun}
        if captions:
            others = taken | {place.first for place in loose}
            for run in _runs(chunks, captions, body, others):
                places += _paired(run)
    for index, chunk in enumerate(chunks):
        if chunk.kind is Kind.FORMULA:
            # A PDF's formula is followed by its picture, and by a warning.
            after = chunks[index + 1 : index + 2]
            last = index + sum(one.kind is Kind.PICTURE and "#page=" in one.words for one in after)
            for tag in _TAG.findall(chunk.words):
                places.append(Place(f"Equation {tag}", named("equation", tag.strip("()")), index, last))
        elif chunk.kind is Kind.FOOTNOTE:
            mark = _FOOTNOTE.findall(markdown, chunk.start, chunk.end)[0]
            places.append(Place(f"Footnote {mark}", named("footnote", mark), index, index))
    return sorted(places, key=lambda place: place.first)


def _marked(chunks: Sequence[Chunk]) -> Iterator[Place]:
    openings: dict[str, tuple[int, str]] = {}
    for index, chunk in enumerate(chunks):
        bold = _BOLD_LABEL.match(chunk.words)
        if chunk.kind is Kind.END and chunk.words in openings:
            first, caption = openings.pop(chunk.words)
            name = read_name(chunk.words) or named(chunk.words, "")
            yield Place(chunk.words, name, first, index, caption if name.noun in FLOATS else "")
        elif chunk.kind is Kind.PROSE and bold:
            openings[bold[1]] = index, chunk.words[bold.end() :].strip()


def _labelled(chunks: Sequence[Chunk]) -> Iterator[Place]:
    """The paragraphs that open with a label, such as "Table 5:" or "**Lemma 2**"."""
    for index, chunk in enumerate(chunks):
        found = _LABEL.match(chunk.words) if chunk.kind is Kind.PROSE else None
        name = read_name(found[2]) if found else None
        if found and name and (name.noun in FLOATS or name.noun in STATEMENTS):
            caption = chunk.words[found.end() :].lstrip("*_:. ") if name.noun in FLOATS else ""
            yield Place(found[2], name, index, index, caption, is_whole=False)


def _statement(place: Place, chunks: Sequence[Chunk]) -> Place:
    """As far as its sentence visibly goes on."""

    def goes_on(index: int) -> bool:
        chunk, before = chunks[index], chunks[index - 1]
        if chunk.kind is Kind.PROSE and not _LABEL.match(chunk.words):
            is_item = re.match(r"\d+\. |\(\w{1,4}\) ", chunk.words)
            return bool(is_item) or chunk.words.lstrip("*")[:1].islower() or before.words.endswith(":")
        return chunk.kind is Kind.FORMULA

    count = len(list(takewhile(goes_on, range(place.first + 1, len(chunks)))))
    return Place(place.label, place.name, place.first, place.first + count, is_whole=False)


def _runs(
    chunks: Sequence[Chunk], captions: dict[int, Place], body: Kind, others: set[int]
) -> Iterator[list[Place | range]]:
    """Captions, and bodies as ranges of chunks, that stand so close that one might belong to another."""
    run: list[Place | range] = []
    between: list[str] = []
    for index, chunk in enumerate(chunks):
        if index in captions:
            run.append(captions[index])
        elif chunk.kind is body and index not in others:
            if run and isinstance(run[-1], range) and all(map(_SUBCAPTION.match, between)):
                run[-1] = range(run[-1].start, index + 1)
            else:
                run.append(range(index, index + 1))
        elif run:
            between.append(chunk.words)
            is_far = len(between) > _MOST_NOTES or sum(map(len, between)) > _LONGEST_NOTES
            if is_far or chunk.kind is Kind.HEADING:
                yield run
                run = []
            continue
        between = []
    yield run


def _paired(run: list[Place | range]) -> Iterator[Place]:
    """Each caption has its body only if the whole run falls into such pairs."""
    pairs = list(zip(run[::2], run[1::2], strict=False))
    if len(run) % 2 or any(type(one) is type(other) for one, other in pairs):
        yield from (each for each in run if isinstance(each, Place))
        return
    for pair in pairs:
        place = next(each for each in pair if isinstance(each, Place))
        body = next(each for each in pair if isinstance(each, range))
        if place.first in (body.start - 1, body.stop):
            first, last = min(place.first, body.start), max(place.first, body[-1])
            yield Place(place.label, place.name, first, last, place.caption)
        else:
            yield place
