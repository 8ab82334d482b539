"""Write a `Document` as Markdown.

The outline is later parsed from this text, and agents' file tools cut long lines. So only a heading looks
like a heading, only a fence like a fence, and no line is longer than `MAX_LINE`. Parts are parsed from it
too: a float or a statement runs from its label in bold to an `END_MARK` that repeats the label.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from urllib.parse import quote

from .document import (
    Block,
    Caption,
    Code,
    Document,
    Float,
    Formula,
    Heading,
    Items,
    Paragraph,
    Picture,
    Quote,
    Statement,
    Table,
)

MAX_LINE = 2000
END_MARK = "<!-- end of {} -->"
_MAX_NESTING = 12
# What is left of a line after the indents of lists and quotes, a label's marks and an escape.
_WIDTH = MAX_LINE - 200
_MAX_COLUMNS = 200
_KEYWORDS_AND_NOTES = 3000
"""As many characters as may stand between the abstract and the first section."""

_UNPRINTABLE = (
    "[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\xad"
    "\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
# Each choice opens with one character, which lets the search skip all others.
_MARKUP = re.compile(
    r"""` | \$
    | \\(?![^\W_]|\ )
    | \*(?:(?<!\ \*)|(?!\ ))
    | _(?:(?<![^\W_]_)|(?![^\W_]))
    | <(?=[A-Za-z/!?])
    | \[(?=\^)
    | \](?=\()""",
    re.VERBOSE,
)
_BLOCK_START = re.compile(r"(?:[-+*] |\d{1,9}[.)] )*(?=#|```|~~~|>|\$\$|[-=]+$)")
FOOTNOTE_MARK = re.compile(r"\[\^([^\[\]]+)\]")
IMAGE_OR_CODE = re.compile(
    r"(?ms)^[ >]*(?P<fence>`{3,}+).*?^[ >]*(?P=fence)|`[^`\n]*`|(?<!\\)!\[image\]\((?P<address>[^\s()]+)\)"
)
_LONGEST_LABEL = 100
_CELL_TOKEN = re.compile(r"\\.|[$|]")


def escape(text: str) -> str:
    """Make plain text safe as inline Markdown, touching only what could be taken for markup."""
    return _MARKUP.sub(lambda mark: "\\" + mark[0], text)


def single_spaced(text: str) -> str:
    """Most text is so already, and checking is quicker than splitting it into words."""
    return text.strip() if "  " not in text and text.isprintable() else " ".join(text.split())


def picture_mark(address: str) -> str:
    return f"![image]({quote(address, safe='/:#?&=,%')})" if address else "[drawing]"


def image_addresses(markdown: str) -> list[str]:
    """Each once, in the text's order."""
    return list(
        dict.fromkeys(mark["address"] for mark in IMAGE_OR_CODE.finditer(markdown) if mark["address"])
    )


def to_markdown(document: Document) -> str:
    """Each footnote follows the section that points to it, so that a section can be read on its own."""
    footnotes: dict[str, list[str]] = {}
    for note in document.footnotes:
        footnotes.setdefault(note.label, []).append(_prose(f"[^{note.label}]: {note.text}"))
    parts: list[str] = []
    for section in _sections(document):
        parts.append(section)
        for label in FOOTNOTE_MARK.findall(section):
            parts += footnotes.pop(label, ())
    if footnotes:
        parts.append("## Footnotes")
        parts += (note for notes in footnotes.values() for note in notes)
    return "\n\n".join(filter(None, parts)) + "\n"


def _sections(document: Document) -> Iterator[str]:
    parts = [_heading(1, document.title), _prose(", ".join(document.authors))]
    blocks = document.blocks
    if document.abstract:
        # A letter without sections would otherwise be all abstract in the outline.
        untitled = takewhile(lambda block: not isinstance(block, Heading), blocks)
        prose = (block for block in untitled if isinstance(block, Paragraph | Statement))
        if sum(len(_block(block, 0)) for block in prose) > _KEYWORDS_AND_NOTES:
            blocks = [Heading(1, "Main text"), *blocks]
        blocks = [Heading(1, "Abstract"), *map(_without_heading, document.abstract), *blocks]
    if document.references:
        entries = (f"[{e.label}] {e.text}" if e.label else e.text for e in document.references)
        blocks = [*blocks, Heading(1, "References"), *map(Paragraph, entries)]
    for block in blocks:
        if isinstance(block, Heading):
            yield "\n\n".join(filter(None, parts))
            parts = []
        parts.append(_block(block, 0))
    yield "\n\n".join(filter(None, parts))


def _without_heading(block: Block) -> Block:
    """A heading inside an abstract, list or quote is no part of the outline."""
    if isinstance(block, Heading):
        title = f"{block.number} {block.title}".strip()
        return Paragraph(title and f"**{title}**")
    return block


def _block(block: Block, depth: int) -> str:
    match block:
        case Paragraph(text):
            return _prose(text)
        case Heading(level, title, number):
            return _heading(min(max(level, 1) + 1, 6), f"{number} {title}")
        case Formula(tex, number):
            return _formula(tex, number)
        case Caption(label, text):
            return _prose(f"**{label}:** {text}" if label and text else text or (label and f"**{label}**"))
        case Picture(address, words):
            return _picture(address, words)
        case Float(label, caption, blocks):
            return _part(label, [Caption(label, caption), *blocks], depth)
        case Statement(label, title, blocks):
            return _part(label, _opened_by_name(label, title, blocks), depth)
        case Table(rows):
            return _table(rows)
        case Code(lines, language):
            return _code(lines, language)
        case Quote(blocks):
            return _indent(_nested(blocks, depth), "> ", "> ", depth)
        case Items(items, ordered):
            markers = (f"{n}. " if ordered else "- " for n in range(1, len(items) + 1))
            written = (
                _indent(_nested(item, depth), marker, " " * len(marker), depth)
                for item, marker in zip(items, markers, strict=True)
            )
            return "\n".join(filter(None, written))


def _part(label: str, blocks: list[Block], depth: int) -> str:
    text, label = _nested(blocks, depth), _one_line(label)
    if not label or len(label) > _LONGEST_LABEL:
        return text
    return f"{text}\n\n{END_MARK.format(label)}"


def _opened_by_name(label: str, title: str, blocks: list[Block]) -> list[Block]:
    name = " ".join(filter(None, [label and f"**{label}**", title and f"({title})"]))
    if blocks and isinstance(blocks[0], Paragraph):
        return [Paragraph(f"{name} {blocks[0].text}"), *blocks[1:]]
    return [Paragraph(name), *blocks]


def _nested(blocks: list[Block], depth: int) -> str:
    return "\n\n".join(filter(None, (_block(_without_heading(block), depth + 1) for block in blocks)))


def _indent(text: str, first: str, rest: str, depth: int) -> str:
    if not text or depth >= _MAX_NESTING:
        return text
    head, *tail = text.split("\n")
    return "\n".join([first + head, *((rest + line).rstrip() for line in tail)])


def _printable(text: str) -> str:
    return text if text.replace("\n", "").isprintable() else re.sub(_UNPRINTABLE, "", text)


def _one_line(text: str) -> str:
    return single_spaced(_printable(text))


def _wrap(text: str, width: int = _WIDTH) -> Iterator[str]:
    start = 0
    while len(text) - start > width:
        end = _break_point(text, start, start + width)
        yield text[start:end]
        start = end + (text[end] == " ")
    yield text[start:]


def _break_point(text: str, start: int, limit: int) -> int:
    """The best place to end a line: after a sentence, at a space, before a TeX command, or anywhere."""
    earliest = (start + limit) // 2 + 1
    for mark, offset in ((". ", 1), (" ", 0), ("\\", 0)):
        found = text.rfind(mark, earliest, limit)
        if found > 0:
            return found + offset - (mark == "\\" and text[found - 1] == "\\" and found > earliest)
    return limit


def _defuse(line: str, guard: str) -> str:
    start = _BLOCK_START.match(line)
    return line[: start.end()] + guard + line[start.end() :] if start else line


def _prose(text: str) -> str:
    return "\n".join(_defuse(line, "\\") for line in _wrap(_one_line(text)))


def _heading(level: int, title: str) -> str:
    first, *overflow = _wrap(_one_line(title))
    heading = first and f"{'#' * level} {first}"
    return f"{heading}\n\n{_prose(' '.join(overflow))}" if overflow else heading


def _picture(address: str, words: str) -> str:
    return _prose(f"{picture_mark(address)} {escape(words)}")


def _formula(tex: str, number: str) -> str:
    tex = _one_line(f"{tex} \\tag{{{number}}}" if number else tex)
    return tex and "\n".join(["$$", *(_defuse(line, "{}") for line in _wrap(tex)), "$$"])


def _code(text: str, language: str) -> str:
    lines = _printable(text).expandtabs(4).splitlines()
    body = "\n".join(part for line in lines for part in _wrap(line.rstrip())).strip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    language = re.sub(r"[^\w+#.-]", "", language)[:30]
    return body and f"{fence}{language}\n{body}\n{fence}"


def _table(rows: list[list[str]]) -> str:
    rows = [row for row in ([_cell(text) for text in row] for row in rows) if any(row)]
    columns = max(map(len, rows), default=0)
    tables = []
    for first in range(0, columns, _MAX_COLUMNS):
        count = min(columns - first, _MAX_COLUMNS)
        parts = (row[first : first + count] for row in rows if len(row) > first)
        head, *body = (line for part in parts for line in _row(part + [""] * (count - len(part))))
        tables.append("\n".join([head, "|" + "---|" * count, *body]))
    return "\n\n".join(tables)


def _cell(text: str) -> str:
    """A bar would end the cell. In a formula, where `\\|` is another symbol, it is spelt out."""
    text = _one_line(text)
    if "|" not in text:
        return text
    in_formula = False

    def respell(match: re.Match[str]) -> str:
        nonlocal in_formula
        token = match[0]
        in_formula ^= token == "$"
        if token == "|":
            return r"\vert{}" if in_formula else r"\|"
        return r"\Vert{}" if in_formula and token == r"\|" else token

    return _CELL_TOKEN.sub(respell, text)


def _row(cells: list[str]) -> Iterator[str]:
    """A row that is too long goes on in further rows, each part in its own column."""
    room = _WIDTH - 3 * len(cells)
    line, used = [""] * len(cells), 0
    for column, cell in enumerate(cells):
        for part in _wrap(cell, room):
            if line[column] or used + len(part) > room:
                yield f"| {' | '.join(line)} |"
                line, used = [""] * len(cells), 0
            line[column] = part
            used += len(part)
    yield f"| {' | '.join(line)} |"
