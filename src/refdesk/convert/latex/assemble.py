"""From what the engine has collected to the finished `Document`."""

import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from ...papers.reference import Reference
from ..document import (
    Block,
    Caption,
    Code,
    Document,
    Float,
    Formula,
    Heading,
    Items,
    Labelled,
    Paragraph,
    Picture,
    Quote,
    Statement,
    Table,
)
from ..titles import plain_title, title_in_block
from .captions import gather_loose
from .citations import BLOCKS_KEPT, label_of
from .engine import Engine, text_of
from .inline import BOLD, BREAK, RUN_IN, SIZE_STEP, Pieces, font_runs, without_fonts
from .paper import Paper

# What a title page laid out by hand looks like. Lengths are in characters.
_FRONT_BLOCKS = 25  # Title and abstract come before this.
_TITLE_LENGTHS = range(9, 400)  # Shorter is a report number, and longer a paragraph.
_MAX_TITLE_LINES = 3  # More in the same font are the authors.
_MAX_HEADING = 120  # A bold line that is longer is a sentence.
_MIN_ABSTRACT = 100  # A shorter paragraph that starts with "Abstract" is only its heading.
_MAX_ABSTRACT_BLOCKS = 6  # If no heading comes within these, the abstract is one paragraph.
_NAME = re.compile(r"[^\d]{1,60}")
_MAX_NAME_PARTS, _FIRST_NAME_PARTS, _LAST_NAME_PARTS = 60, 10, 6  # Between commas: "Roe, J." is two.
_NAMES_SHOWN, _NAME_LENGTH = 8, 60  # Keeps a warning short.


def assemble(tex: Engine) -> Document:
    paper, pieces = tex.paper, tex.pieces
    blocks = tex.blocks
    if not paper.title:
        paper.title = _take_title(blocks)
    if not any(isinstance(block, Heading) for block in blocks):
        blocks = [_as_heading(block) for block in blocks]
    if not paper.abstract:
        paper.abstract = _take_abstract(blocks)
    for block in blocks:
        if isinstance(block, Heading):
            block.level = max(block.level + paper.has_chapters, 1)
    notes = dict.fromkeys(filter(None, map(pieces.markdown, paper.author_notes)))
    among_references = {note.label for key, note in paper.cited_notes.items() if key in paper.references}
    document = Document(
        title=pieces.markdown(paper.title),
        authors=list(dict.fromkeys(map(pieces.markdown, paper.authors))),
        abstract=_finish(pieces, paper.abstract),
        blocks=_finish(pieces, blocks),
        footnotes=[
            Labelled(note.label, pieces.markdown(note.text))
            for note in paper.footnotes
            if note.text and note.label not in among_references
        ],
        references=list(_references(paper, pieces)),
    )
    if notes:
        document.footnotes.insert(0, Labelled("authors", "; ".join(note.rstrip(",;") for note in notes)))
    unlisted = [
        key
        for key in paper.cited
        if key not in paper.references and key not in paper.cited_notes and key != "*"
    ]
    if unlisted:
        tex.warn(f"Cited, but not in the reference list, so shown by key: {_some(unlisted)}.")
    if paper.undefined_labels:
        tex.warn(
            f"References to labels that are not defined are shown as ??: {_some(paper.undefined_labels)}."
        )
    document.warnings, document.damaged = tex.warnings, tex.damaged
    return document


def _references(paper: Paper, pieces: Pieces) -> Iterator[Reference]:
    for item in paper.references.values():
        label, text = pieces.plain(label_of(paper, item)), _with_fewer_names(pieces.markdown(item.text))
        title = plain_title(pieces.markdown(item.title))
        if not title and len(item.blocks) == BLOCKS_KEPT:
            title = title_in_block(*map(pieces.markdown, item.blocks))
        fields = Reference()
        if item.entry:
            from ...formats.bibtex.references import read_reference

            fields = read_reference(item.entry)
        # Only the paper knows its own macros.
        yield replace(
            fields, label=label, text=text, title=title if _is_unread(fields.title) else fields.title
        )


def _with_fewer_names(entry: str) -> str:
    """Leaves out the middle of a huge list of authors, since where it ends is not certain."""
    parts = entry.split(", ")
    names = len(list(takewhile(_NAME.fullmatch, parts)))
    if names <= _MAX_NAME_PARTS:
        return entry
    return ", ".join([*parts[:_FIRST_NAME_PARTS], "… (more authors) …", *parts[names - _LAST_NAME_PARTS :]])


def _is_unread(title: str) -> bool:
    return not title or "\\" in title


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(name[:_NAME_LENGTH] for name in names[:_NAMES_SHOWN]) + more


def _fonts(text: str) -> list[int]:
    return [font for font, run in font_runs(text) if re.search(r"[^\W\d]", run)]


def _take_title(blocks: list[Block]) -> str:
    """From a title page that is laid out by hand: its largest lines."""
    ranks = []
    for block in blocks[: min(_FRONT_BLOCKS, len(blocks) - 1)]:
        if isinstance(block, Heading) or _is_abstract_heading(block):
            break
        font = 0
        if isinstance(block, Paragraph) and len(block.text) in _TITLE_LENGTHS:
            font = min(_fonts(block.text), default=0)
        ranks.append((font // SIZE_STEP, font & BOLD))
    best = max(ranks, default=(0, 0))
    if best == (0, 0):
        return ""
    start = end = ranks.index(best)
    while end < min(len(ranks), start + _MAX_TITLE_LINES) and ranks[end] == best:
        end += 1
    lines = [block.text for block in blocks[start:end] if isinstance(block, Paragraph)]
    del blocks[start:end]
    return without_fonts(" ".join(lines))


def _as_heading(block: Block) -> Block:
    """In a paper without sectioning commands, a short line in bold is a heading."""
    if isinstance(block, Paragraph) and len(block.text) < _MAX_HEADING and RUN_IN not in block.text:
        title = without_fonts(block.text)
        if min((font & BOLD for font in _fonts(block.text)), default=0):
            match = re.fullmatch(r"(?:(\d+(?:\.\d+)*|[IVX]+(?=\.))\.? +)?(.*)", title)
            assert match
            return Heading((match[1] or "").count(".") + 1, match[2], match[1] or "")
    return block


def _is_abstract_heading(block: Block) -> bool:
    first_line = text_of(block)[:_MAX_HEADING].partition(BREAK)[0]
    return bool(re.match(r"(?i)abstract(?:$|[.:])", without_fonts(first_line)))


def _take_abstract(blocks: list[Block]) -> list[Block]:
    for start, block in enumerate(blocks[:_FRONT_BLOCKS]):
        if not _is_abstract_heading(block):
            continue
        if isinstance(block, Paragraph) and len(block.text) > _MIN_ABSTRACT:
            del blocks[start]
            return [Paragraph(re.sub("(?i)abstract[.:]?", "", block.text, count=1))]
        following = blocks[start + 1 : start + 1 + _MAX_ABSTRACT_BLOCKS]
        count = next((i for i, other in enumerate(following) if isinstance(other, Heading)), 1)
        del blocks[start : start + 1 + count]
        return following[:count]
    return []


def _finish(pieces: Pieces, blocks: list[Block]) -> list[Block]:
    finished = (_finish_block(pieces, block) for block in gather_loose(blocks))
    return [block for block in finished if block != Paragraph("")]


def _finish_block(pieces: Pieces, block: Block) -> Block:
    match block:
        case Paragraph(text):
            return Paragraph(pieces.markdown(text))
        case Heading(level, title, number):
            return Heading(level, pieces.markdown(title), pieces.plain(number))
        case Formula(tex, number):
            return Formula(pieces.tex(tex), pieces.plain(number))
        case Code(lines, language):
            return Code("\n".join(map(pieces.plain, lines.split("\n"))), language)
        case Table(rows):
            return Table([[pieces.markdown(cell) if cell else "" for cell in row] for row in rows])
        case Caption(label, text):
            return Caption(pieces.plain(label), pieces.markdown(text))
        case Items(items, ordered):
            return Items([_finish(pieces, item) for item in items], ordered)
        case Picture(address, words):
            return Picture(address, pieces.plain(words))
        case Float(label, caption, blocks):
            return Float(pieces.plain(label), pieces.markdown(caption), _finish(pieces, blocks))
        case Statement(label, title, blocks):
            return Statement(pieces.plain(label), pieces.markdown(title), _finish(pieces, blocks))
        case Quote(blocks):
            return Quote(_finish(pieces, blocks))
