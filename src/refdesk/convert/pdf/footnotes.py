"""Take the footnotes out of the text, and mark the places that point to them."""

import re
from itertools import groupby

from ..document import Labelled
from .characters import RAISED_DIGITS, lowered
from .layout import NOTE_MARK, NOTE_SYMBOL
from .model import Line, Prose, Segment, same_size

POINTER = "\ue000"
"""Stands for the start of a footnote's mark until the text is escaped. `clean` has removed any other."""

_RAISED = f"[{RAISED_DIGITS}]+"
# The likeliest places first: a raised number after a short name may also be a power.
_AFTER_WORD = re.compile(rf"(?:(?<=[^\W\d]{{3}})|(?<=[.,;:”)\]])|(?<=[.,] )|(?<=[A-Za-z0-9][A-Z])){_RAISED}")
_AFTER_NAME = re.compile(rf"(?:(?<=[^\W\d]{{2}})|(?<=[\w)?!”:] )|(?<=[?!’])){_RAISED}")
_AFTER_CAPITAL = re.compile(rf"(?<=[A-Z]){_RAISED}")
_SYMBOL_AFTER_WORD = re.compile(
    rf"(?:(?<=[^\W\d_]{{3}})|(?<=[.,\]{RAISED_DIGITS}])|(?<={NOTE_SYMBOL}))({NOTE_SYMBOL})\1*"
)
_WORDED = re.compile(r"[^\W\d_]{4}")


def take_footnotes(segments: list[Segment], prose: Prose) -> list[Labelled]:
    """Remove the notes whose mark is found on their page. The others stay where they are printed."""
    footnotes: dict[str, Labelled] = {}
    taken: set[int] = set()
    for page, group in groupby(segments, lambda segment: segment.page):
        on_page = list(group)
        notes = _notes(on_page)
        own = {id(part) for parts in notes.values() for part in parts}
        lines = [line for one in on_page if one.role == "text" and id(one) not in own for line in one.lines]
        for mark, parts in notes.items():
            text = "\n".join(part.text for part in parts)[len(mark) :].lstrip()
            label = lowered(mark).replace("*", "∗")
            if label in footnotes:
                label = f"{label}-p{page + 1}"
            is_numbered = mark[0] in RAISED_DIGITS
            if not is_numbered and not _WORDED.search(text):
                continue
            if _point(lines, mark, label, is_numbered=is_numbered):
                footnotes[label] = Labelled(label, prose(text.split("\n")))
                taken.update(map(id, parts))
    segments[:] = [segment for segment in segments if id(segment) not in taken]
    return list(footnotes.values())


def _notes(segments: list[Segment]) -> dict[str, list[Segment]]:
    """The paragraphs of a page's notes, by their marks."""
    notes: dict[str, list[Segment]] = {}
    parts: list[Segment] = []
    for segment in segments:
        mark = NOTE_MARK.match(segment.lines[0].text) if segment.role == "footnote" else None
        if mark and mark[1] not in notes:
            parts = notes[mark[1]] = [segment]
        elif (
            parts
            and segment.role == "text"
            and not segment.opens_block
            and same_size(segment.size, parts[0].size)
        ):
            parts.append(segment)
        else:
            parts = []
    return notes


def _point(lines: list[Line], mark: str, label: str, *, is_numbered: bool) -> bool:
    """Put a pointer for the mark, if it is there. A number points once, but authors may share a symbol."""
    lines = [line for line in lines if mark in line.text]
    # In a formula, it is more likely a power.
    lines.sort(key=lambda line: "=" in line.text)
    is_found = False
    for pattern in (_AFTER_WORD, _AFTER_NAME, _AFTER_CAPITAL) if is_numbered else (_SYMBOL_AFTER_WORD,):
        for line in lines:
            places = [place for place in pattern.finditer(line.text) if place[0] == mark]
            for place in reversed(places):
                line.text = f"{line.text[: place.start()]}{POINTER}{label}]{line.text[place.end() :]}"
                if is_numbered:
                    return True
                is_found = True
    return is_found
