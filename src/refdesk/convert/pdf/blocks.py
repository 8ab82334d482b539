"""Turn segments into a document's blocks, joining the paragraphs that a page, column or float has cut."""

import re

from ..document import Block, Caption, Heading, Items, Paragraph
from ..markdown import escape
from .captions import CAPTION
from .characters import Joiner
from .footnotes import POINTER
from .headings import NUMBER
from .layout import BULLET, SENTENCE_END
from .model import FULL_LINE, Body, Segment, same_size
from .table_rows import table_block

_WORDS = re.compile(r"[^\W\d_]{2},? [^\W\d_]{2,},? [^\W\d_]|[^\W\da-zA-Z]{12}")
_NO_SMALLER = 0.94  # measured sizes waver by this much
_LONGEST_LABEL = 40  # characters; a shorter line on its own may belong to a figure
_RIGHT_BELOW = 4  # a wider step has a float in it


class BlockWriter:
    def __init__(self, joiner: Joiner, body: Body) -> None:
        self._joiner = joiner
        self._body = body

    def prose(self, lines: list[str]) -> str:
        return escape(self._joiner.join(lines)).replace(POINTER, "[^")

    def blocks(self, segments: list[Segment]) -> list[Block]:
        blocks: list[Block] = []
        for group in self._groups(segments):
            block = self._block(group)
            if isinstance(block, Items) and blocks and isinstance(blocks[-1], Items):
                blocks[-1].items += block.items
            else:
                blocks.append(block)
        return blocks

    def _groups(self, segments: list[Segment]) -> list[list[Segment]]:
        """The segments of each block. What interrupts a paragraph comes after it."""
        groups: list[list[Segment]] = []
        paragraph: list[Segment] = []
        scraps: list[Segment] = []
        for segment in segments:
            is_text = segment.role == "text"
            if is_text and paragraph and self._goes_on(paragraph[-1], segment, groups[-1] is paragraph):
                paragraph.append(segment)
            elif is_text and not _WORDS.search(segment.text) and not BULLET.match(segment.text):
                # The pieces of a formula, or the labels of a figure.
                if not groups or groups[-1] is not scraps:
                    scraps = []
                    groups.append(scraps)
                scraps.append(segment)
                if paragraph and _is_right_below(paragraph[-1], segment):
                    paragraph = []
            else:
                groups.append([segment])
                if segment.role in ("heading", "display"):
                    paragraph = []
                elif is_text and (not paragraph or self._is_running_text(segment, paragraph[-1])):
                    paragraph = groups[-1]
        return groups

    def _is_running_text(self, segment: Segment, before: Segment) -> bool:
        if _is_right_below(before, segment) and segment.size > _NO_SMALLER * before.size:
            return True
        return same_size(segment.size, self._body.size) and (
            len(segment.lines) > 1 or len(segment.text) > _LONGEST_LABEL
        )

    def _goes_on(self, before: Segment, segment: Segment, adjacent: bool) -> bool:
        last, first = before.lines[-1], segment.lines[0]
        if not same_size(first.size, last.size) or BULLET.match(first.text) or first.turned != last.turned:
            return False
        ended = SENTENCE_END.search(last.text[-8:]) is not None
        if _is_right_below(before, segment):
            return adjacent and not ended and first.text[0].islower() and not before.ends_short
        if len(segment.lines) == 1 and not _WORDS.search(first.text) and not first.text.endswith("."):
            return False
        if first.text[0].islower():
            return not ended
        full = not before.ends_short and len(last.text) > FULL_LINE
        return full and not ended and not segment.indented and not first.font.bold

    def _block(self, group: list[Segment]) -> Block:
        segment = group[0]
        if segment.block:
            return segment.block
        first = segment.lines[0]
        if segment.role == "table" and first.grid and first.grid.rows:
            return table_block(first.grid, self.prose)
        text = self.prose([line.text for part in group for line in part.lines])
        if segment.role == "heading":
            number = NUMBER.match(text) if segment.number else None
            return Heading(segment.level, text[number.end() if number else 0 :].rstrip(".:"), segment.number)
        label = CAPTION.match(text) if segment.role == "caption" else None
        if label:
            return Caption(label[1], text[label.end() :])
        bullet = BULLET.match(text)
        if bullet:
            return Items([[Paragraph(text[bullet.end() :])]])
        run_in = escape(first.text[: first.run_in])
        if (
            first.font.bold
            and first.run_in < len(first.text)
            and len(run_in) > 3
            and text.startswith(f"{run_in} ")
        ):
            text = f"**{run_in}**{text[len(run_in) :]}"
        return Paragraph(text)


def _is_right_below(before: Segment, segment: Segment) -> bool:
    last, first = before.lines[-1], segment.lines[0]
    return before.page == segment.page and -last.size < first.y - last.y < _RIGHT_BELOW * last.size
