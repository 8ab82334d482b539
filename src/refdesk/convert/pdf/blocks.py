"""Turn passages into a document's blocks, joining the paragraphs that a page, column or float has cut."""

import re

from ..document import Block, Caption, Heading, Items, Labelled, Paragraph, Table
from ..markdown import escape
from .characters import RAISED_DIGITS, lowered
from .headings import NUMBER
from .hyphens import Joiner
from .layout import BULLET, CAPTION, NOTE_MARK, SENTENCE_END
from .model import Body, Passage, same_size
from .tables import grid

_WORDS = re.compile(r"[^\W\d_]{2},? [^\W\d_]{2,},? [^\W\d_]|[^\W\da-zA-Z]{12}")
_NOTE_POINTER = re.compile(rf"(?:(?<=[^\W\d]{{3}})|(?<=[.,;:”)\]])|(?<=[.,] )|(?<=[A-Z]))[{RAISED_DIGITS}]+")
# Stands for the start of a footnote's mark until the text has been escaped. `clean` has removed any other.
_POINTER = "\ue000"


class Writer:
    def __init__(self, joiner: Joiner, body: Body) -> None:
        self._joiner = joiner
        self._body = body

    def prose(self, lines: list[str]) -> str:
        return escape(self._joiner.join(lines)).replace(_POINTER, "[^")

    def take_footnotes(self, passages: list[Passage]) -> list[Labelled]:
        """Remove the notes whose mark is found on their page. The others stay where they are printed."""
        notes = {
            (passage.page, mark[1]): (passage, mark.end())
            for passage in passages
            if passage.role == "footnote" and (mark := NOTE_MARK.match(passage.text))
        }
        pages = {page for page, _ in notes}
        footnotes: dict[str, Labelled] = {}
        taken = set()
        for passage in passages:
            for line in passage.lines if passage.page in pages and passage.role == "text" else ():
                for mark in [] if line.text.isascii() else reversed(list(_NOTE_POINTER.finditer(line.text))):
                    if found := notes.pop((passage.page, mark[0]), None):
                        note, skip = found
                        label = lowered(mark[0])
                        label = f"{label}-p{passage.page + 1}" if label in footnotes else label
                        footnotes[label] = Labelled(label, self.prose(note.text[skip:].split("\n")))
                        line.text = f"{line.text[: mark.start()]}{_POINTER}{label}]{line.text[mark.end() :]}"
                        taken.add(id(note))
        passages[:] = [passage for passage in passages if id(passage) not in taken]
        return list(footnotes.values())

    def blocks(self, passages: list[Passage]) -> list[Block]:
        blocks: list[Block] = []
        for group in self._groups(passages):
            block = self._block(group)
            if isinstance(block, Items) and blocks and isinstance(blocks[-1], Items):
                blocks[-1].items += block.items
            else:
                blocks.append(block)
        return blocks

    def _groups(self, passages: list[Passage]) -> list[list[Passage]]:
        """The passages of each block. What interrupts a paragraph comes after it."""
        groups: list[list[Passage]] = []
        paragraph: list[Passage] = []
        scraps: list[Passage] = []
        for passage in passages:
            is_text = passage.role == "text"
            if is_text and paragraph and self._goes_on(paragraph[-1], passage, groups[-1] is paragraph):
                paragraph.append(passage)
            elif is_text and not _WORDS.search(passage.text) and not BULLET.match(passage.text):
                # The pieces of a formula, or the labels of a figure.
                if not groups or groups[-1] is not scraps:
                    scraps = []
                    groups.append(scraps)
                scraps.append(passage)
                if paragraph and _is_right_below(paragraph[-1], passage):
                    paragraph = []
            else:
                groups.append([passage])
                if passage.role == "heading":
                    paragraph = []
                elif is_text and (not paragraph or self._is_running_text(passage, paragraph[-1])):
                    paragraph = groups[-1]
        return groups

    def _is_running_text(self, passage: Passage, before: Passage) -> bool:
        if _is_right_below(before, passage) and passage.size > 0.94 * before.size:
            return True
        return same_size(passage.size, self._body.size) and (len(passage.lines) > 1 or len(passage.text) > 40)

    def _goes_on(self, before: Passage, passage: Passage, adjacent: bool) -> bool:
        last, first = before.lines[-1], passage.lines[0]
        if not same_size(first.size, last.size) or BULLET.match(first.text) or first.turned != last.turned:
            return False
        ended = SENTENCE_END.search(last.text[-8:]) is not None
        if _is_right_below(before, passage):
            return adjacent and not ended and first.text[0].islower() and not before.ends_short
        if len(passage.lines) == 1 and not _WORDS.search(first.text) and not first.text.endswith("."):
            return False
        if first.text[0].islower():
            return not ended
        full = not before.ends_short and len(last.text) > 25
        return full and not ended and not passage.indented and not first.font.bold

    def _block(self, group: list[Passage]) -> Block:
        passage = group[0]
        first = passage.lines[0]
        if passage.role == "table":
            return Table([[escape(cell) for cell in row] for row in grid(passage.lines)])
        text = self.prose([line.text for part in group for line in part.lines])
        if passage.role == "heading":
            number = NUMBER.match(text) if passage.number else None
            return Heading(passage.level, text[number.end() if number else 0 :].rstrip(".:"), passage.number)
        if passage.role == "caption" and (label := CAPTION.match(text)):
            return Caption(label[1], text[label.end() :])
        if bullet := BULLET.match(text):
            return Items([[Paragraph(text[bullet.end() :])]])
        lead = escape(first.text[: first.lead])
        if first.font.bold and first.lead < len(first.text) and len(lead) > 3 and text.startswith(f"{lead} "):
            text = f"**{lead}**{text[len(lead) :]}"
        return Paragraph(text)


def _is_right_below(before: Passage, passage: Passage) -> bool:
    last, first = before.lines[-1], passage.lines[0]
    return before.page == passage.page and -last.size < first.y - last.y < 4 * last.size
