"""Find theorems and the like, from their label to where the text takes over again."""

import re

from msgspec.structs import replace

from ..document import Formula, Paragraph, Statement
from .blocks import BlockWriter
from .formulas import RELATION, warning_for_page
from .layout import SENTENCE_END
from .model import Body, Segment

_LABEL = re.compile(
    r"((?i:theorem|lemma|proposition|corollary|definition|assumption|claim|conjecture))"
    r" ?((?:[A-Z]\.?)?\d+(?:\.\d+)*)(?: ?\(((?:[^()]|\([^()]*\))*)\)[.:]?|[.:]|(?= [A-Z(])|$)\s*"
)
_PROOF = re.compile(r"(?i:proof)\b")
_MOST_SEGMENTS = 20  # a statement that seems longer has no clear end


def take_statements(segments: list[Segment], body: Body, writer: BlockWriter) -> list[Segment]:
    found = []
    index = 0
    while index < len(segments):
        segment = segments[index]
        label = _label(segment, body)
        end = _end(segments, index, body) if label else None
        if label is None or end is None:
            found.append(segment)
            index += 1
            continue
        first, *others = segment.lines
        rest = first.text[label.end() :]
        opening = [replace(first, text=rest, run_in=0), *others] if rest else others
        parts = [replace(segment, lines=opening), *segments[index + 1 : end]]
        inside = [part for part in parts if part.lines and part.role in ("text", "display")]
        title = writer.prose([label[3] or ""])
        blocks = writer.blocks(inside)
        # It will be quoted by itself, and its inline fractions and scripts come flat.
        if all(part.role == "text" for part in inside) and any(RELATION.search(part.text) for part in inside):
            blocks.append(Paragraph(warning_for_page(segment.page)))
        statement = Statement(f"{label[1].capitalize()} {label[2]}", title, blocks)
        found.append(replace(segment, role="display", block=statement))
        found += [part for part in parts if part.role not in ("text", "display")]
        index = end
    return found


def _label(segment: Segment, body: Body) -> re.Match[str] | None:
    """A sentence may also open with a theorem's name, but in the text's own type."""
    first = segment.lines[0]
    label = _LABEL.match(first.text) if segment.role == "text" else None
    return label if label and (first.font != body.font or label[1].isupper()) else None


def _end(segments: list[Segment], start: int, body: Body) -> int | None:
    """A heading, a proof or the next statement ends it, and so does upright text after a full stop."""
    last = segments[start].text
    is_italic = any(line.font.italic for line in segments[start].lines[1:])
    for index, segment in enumerate(segments[start + 1 : start + _MOST_SEGMENTS], start + 1):
        first = segment.lines[0]
        if segment.role == "heading" or _PROOF.match(first.text) or _label(segment, body):
            return index
        if isinstance(segment.block, Formula):
            last = segment.block.tex
        elif segment.role == "text":
            is_ended = SENTENCE_END.search(last) is not None and not last.endswith(":")
            is_set_off = segment.opens_block or segment.indented or is_italic
            if is_ended and is_set_off and first.text[0].isupper() and not first.font.italic:
                return index
            last = segment.text
    return len(segments) if len(segments) <= start + _MOST_SEGMENTS else None
