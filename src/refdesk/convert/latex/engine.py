"""TeX's stomach: runs tokens, and collects the text and blocks that they produce.

The commands themselves live in the other modules, which register them in the tables here.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Protocol

from msgspec import Struct, field
from msgspec.structs import replace

from ..document import (
    Block,
    Caption,
    Code,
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
from ..markdown import picture_mark
from .expander import Expander
from .inline import FONT_MARKS, INDENT, SEAM, SHAPE, Pieces, code_span, is_blank, without_fonts
from .macros import compile_rule
from .paper import Anchor, Paper
from .sources import Sources
from .symbols import SYMBOLS
from .tokens import FROZEN, Tokens, lex, tokenize
from .vocabulary import PRINTING, REGISTERS, RULES, TEXT_RULES

Handler = Callable[["Engine", str], None]
"""Called with the token that it is registered for, or an environment's name."""

EXPANDABLE: dict[str, Handler] = {}
ASSIGNMENTS: dict[str, Handler] = {}
"""Commands that print nothing, and so work the same in text and in formulas."""
COMMANDS: dict[str, Handler] = {}
"""Everything that can be run in text, the two tables above included."""
ENVIRONMENTS: dict[str, Handler] = {}
CELL, ENTRY = "table cell", "reference entry"
"""Groups that no delimiter opens."""
_MAX_OPEN_GROUPS = 80  # Deeper than any real paper: its braces are not being closed.
_RECENT_TEXT = 20  # Pieces. Looking at the whole paragraph each time would take quadratic time.
_MUTED_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{(?!document\}|abstract\})")


def _registrar(prefix: str, *tables: dict[str, Handler]) -> Callable[[str], Callable[[Handler], Handler]]:
    def register(names: str) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            for table in tables:
                table.update(dict.fromkeys([prefix + name for name in names.split()], handler))
            return handler

        return add

    return register


expandable = _registrar("\\", EXPANDABLE, COMMANDS)
assignment = _registrar("\\", ASSIGNMENTS, COMMANDS)
command = _registrar("\\", COMMANDS)
character = _registrar("", COMMANDS)
environment = _registrar("", ENVIRONMENTS)


def text_of(block: Block) -> str:
    """Empty unless it is a heading or a paragraph."""
    if isinstance(block, Heading):
        return block.title
    return block.text if isinstance(block, Paragraph) else ""


class Grid(Protocol):
    unknown_command: str
    """The last in the present cell. It may be a symbol."""

    def end_cell(self) -> None: ...


class OpenFloat(Struct):
    kind: str
    parts: int = 0
    captioned_first: bool = False
    parent: "OpenFloat | None" = None


class Listing(Struct):
    """The state of an algorithm."""

    numbered: bool
    counts_every_line: bool
    counts_this_line: bool
    depth: int = 0
    line: int = 0

    def end_line(self, text: str) -> str:
        self.line += self.counts_this_line
        number = f"{self.line}: " if self.numbered and self.counts_this_line else ""
        self.counts_this_line = self.counts_every_line
        return number + INDENT * self.depth + text.lstrip()


class Context(Struct):
    """What a group restores at its end."""

    font: int = 0
    resizings: int = 0
    anchor: Anchor = field(default_factory=Anchor)
    start_item: Callable[[], None] | None = None
    enumerations: int = 0
    grid: Grid | None = None
    float: OpenFloat | None = None
    listing: Listing | None = None


class Group(Struct):
    name: str
    """An environment's name, or `{`."""
    context: Context
    undo_mark: int
    on_close: Callable[[], None] | None = None


class Engine(Expander):
    def __init__(self, sources: Sources, unknown: Handler, paper: Paper) -> None:
        super().__init__()
        self.sources = sources
        self.paper = paper
        self.pieces = Pieces(self.charge)
        self.context = Context()
        self.groups: list[Group] = []
        self.text: list[str] = []
        self.blocks: list[Block] = []
        self.floats: list[Block] = []
        """Wait for the end of the paragraph that they interrupt."""
        self.registers = dict.fromkeys(REGISTERS, "")
        self.muted = False
        """In the preamble and in packages, only what is defined counts."""
        self._unknown = unknown
        self._diverted: list[tuple[list[str], list[Block], list[Block]]] = []
        self.outer_groups = 0
        self._output_mark = (self.text, 0, self.blocks, 0)

    def run(self) -> None:
        stack, macros = self.stack, self.macros
        while stack:
            token = stack.pop()
            if token[0] not in "\\{}$&~#":
                self.text.append(token)
            elif token == "{":
                self.open_group()
            elif token == "}":
                self.close_group()
            elif token in macros:
                self.call(token, macros[token])
            else:
                self.run_builtin(token.removesuffix(FROZEN))

    def run_builtin(self, token: str) -> None:
        if self.muted and (token in PRINTING or _MUTED_ENVIRONMENT.match(token)):
            return
        if token in COMMANDS:
            COMMANDS[token](self, token)
        elif token in SYMBOLS:
            self.text.append(SYMBOLS[token])
        elif token in TEXT_RULES or token in RULES:
            self.call(token, compile_rule(TEXT_RULES.get(token) or RULES[token]))
        else:
            self._unknown(self, token)

    def is_builtin(self, token: str) -> bool:
        if token.startswith(("\\begin{", "\\end{")):
            return token[token.index("{") + 1 : -1] in ENVIRONMENTS
        return token in COMMANDS or token in TEXT_RULES or token in RULES or token in SYMBOLS

    def is_defined(self, token: str) -> bool:
        if token in self.macros:
            return self.macros[token].body != ["\\relax" + FROZEN]
        return self.is_builtin(token) or token in self.registers or token[1:] in ENVIRONMENTS

    def expandable(self, token: str) -> Callable[[], None] | None:
        return partial(EXPANDABLE[token], self, token) if token in EXPANDABLE else None

    def run_preset(self, preset: str) -> None:
        self.execute(tokenize(preset.replace("\n", "")))

    def lex(self, source: str) -> Tokens:
        self.charge(len(source))
        return lex(source, self.sources.verbatim, self.sources.literals)

    def load(self, path: str) -> str:
        text = self.sources.text(path)
        if path not in self.sources.seen and path not in self.sources.generated:
            self.sources.seen.add(path)
            self.source_size += len(text)
        return text

    def progress(self) -> None:
        super().progress()
        self._output_mark = (self.text, len(self.text), self.blocks, len(self.blocks))

    def abandon(self, name: str) -> None:
        super().abandon(name)
        text, text_size, blocks, block_count = self._output_mark
        if text is self.text:
            del text[text_size:]
        else:
            del blocks[block_count + 1 :]

    def update(self, **changes: object) -> None:
        self.context = replace(self.context, **changes)

    def set_font(self, font: int) -> None:
        if font != self.context.font:
            self.update(font=font)
            self.text.append(FONT_MARKS[font])

    def open_group(self, name: str = "{", on_close: Callable[[], None] | None = None) -> None:
        if len(self.groups) >= _MAX_OPEN_GROUPS:
            self.close_groups(len(self.groups) - 1)
        self.groups.append(Group(name, self.context, len(self.undo), on_close))

    def on_close(self, action: Callable[[], None]) -> None:
        if self.groups:
            self.groups[-1].on_close = action

    def close_group(self, name: str = "{") -> None:
        """Closes the innermost group of this name. A stray brace never closes a cell or an entry."""
        for index in range(len(self.groups) - 1, self.outer_groups - 1, -1):
            if self.groups[index].name == name:
                self.close_groups(index)
                return
            if name == "{" and self.groups[index].name in (CELL, ENTRY):
                return

    def close_groups(self, keep: int) -> None:
        while len(self.groups) > keep:
            group = self.groups.pop()
            if group.on_close:
                group.on_close()
            if group.context.font != self.context.font:
                self.text.append(FONT_MARKS[group.context.font])
            if group.context.resizings != self.context.resizings:
                self.text.append(SEAM)
            self.context = group.context
            if len(self.undo) > group.undo_mark:
                self.restore(group.undo_mark)

    def open_argument(self, on_close: Callable[[], None] | None = None) -> None:
        """Opens a group that ends with the next argument, which is then read as it comes."""
        if not self.take("{"):
            self.push([*self.argument(), "}"])
        self.open_group("{", on_close)

    def has_text(self, recent: int = _RECENT_TEXT) -> bool:
        """Whether the present paragraph has begun."""
        return not is_blank("".join(self.text[-recent:]))

    def set_apart(self) -> None:
        """The innermost group shares no paragraph with the text around it."""
        self.end_paragraph()
        self.on_close(self.end_paragraph)

    def end_paragraph(self) -> None:
        text = "".join(self.text)
        if text and not is_blank(text):
            self.blocks.append(
                Paragraph(self.context.listing.end_line(text) if self.context.listing else text)
            )
        self.text = [FONT_MARKS[self.context.font]] if self.context.font else []
        if self.floats:
            self.blocks += self.floats
            self.floats = []

    def add(self, *blocks: Block) -> None:
        self.end_paragraph()
        self.blocks += blocks

    def divert(self) -> None:
        """Starts to collect output apart, until `collect`."""
        self._diverted.append((self.text, self.blocks, self.floats))
        self.text, self.blocks, self.floats = [], [], []
        self.end_paragraph()

    def collect(self) -> list[Block]:
        self.end_paragraph()
        blocks = self.blocks
        self.text, self.blocks, self.floats = self._diverted.pop() if self._diverted else ([], [], [])
        return blocks

    def execute(self, tokens: Tokens) -> None:
        """Runs tokens to their end, and closes the groups that they leave open."""
        saved = self.outer_groups, self.in_maths
        self.outer_groups, self.in_maths = len(self.groups), False
        try:
            with self.reading(tokens):
                self.run()
        finally:
            self.close_groups(self.outer_groups)
            self.outer_groups, self.in_maths = saved

    def render_blocks(self, tokens: Tokens) -> list[Block]:
        context, mark = self.context, len(self.undo)
        self.update(font=0, grid=None, start_item=None, listing=None)
        self.divert()
        try:
            self.execute(tokens)
        finally:
            blocks = self.collect()
            self.context = context
            self.restore(mark)
        return blocks

    def render(self, tokens: Tokens) -> str:
        if len(tokens) == 1 and tokens[0][0] not in "\\{}$&~#":
            return tokens[0].strip()
        return self.flatten(self.render_blocks(tokens)).strip()

    def render_plain(self, tokens: Tokens) -> str:
        return without_fonts(self.pieces.drop_pictures(self.render(tokens)))

    def write(self, text: str, font: int = 0) -> None:
        """Adds rendered text, and goes back to the current font."""
        current = self.context.font
        self.text += FONT_MARKS[current & ~SHAPE | font], text, FONT_MARKS[current]

    def flatten(self, blocks: list[Block]) -> str:
        """Blocks as one line, for a cell, a note or a caption."""
        if not blocks:
            return ""
        line = f"{FONT_MARKS[0]} ".join(map(self._line, blocks))
        self.charge(len(line))
        return line + FONT_MARKS[0]

    def _line(self, block: Block) -> str:
        match block:
            case Paragraph(text) | Heading(_, text):
                return text
            case Code(lines):
                return self.pieces.finished(
                    code_span(self.pieces.peek(lines).replace("\n", " ").replace(INDENT, ""))
                )
            case Formula(tex, number):
                return self.pieces.formula(tex.replace("\n", " ")) + (number and f" ({number})")
            case Caption(label, text):
                return f"{label} {text}"
            case Table(rows):
                return ("; " if any(len(row) > 1 for row in rows) else " ").join(map(" ".join, rows))
            case Items(items):
                return " ".join("• " + self.flatten(item) for item in items)
            case Picture(address, words):
                return f"{self.pieces.picture(picture_mark(address))} {words}".rstrip()
            case Float(label, text, blocks) | Statement(label, text, blocks):
                return f"{label} {text} {self.flatten(blocks)}"
            case Quote(blocks):
                return self.flatten(blocks)
