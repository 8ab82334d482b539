"""Walk an article's elements, and turn them into blocks and lines of Markdown."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from ...papers.reference import Reference
from ..document import (
    Block,
    Caption,
    Code,
    Document,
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
from ..markdown import picture_mark
from . import citations, floats, maths, tables
from .nodes import MAX_DEPTH, attribute, classes, elements, plain_text, starts_another_number
from .pieces import BOLD, CODE, ITALIC, VERBATIM, Piece, joined

_STYLES = {
    **dict.fromkeys(["b", "strong", "ltx_font_bold"], BOLD),
    **dict.fromkeys(["i", "em", "ltx_font_italic"], ITALIC),
    **dict.fromkeys(["code", "tt", "kbd", "samp", "ltx_font_typewriter"], CODE),
}
_BLOCKS = """p div section article main header footer aside dl dd li hr address center details summary
    ltx_p ltx_para ltx_block"""
# LaTeXML's divisions, widest first. Its choice of h1 to h6 has varied.
_DIVISIONS = ["part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph"]
_RANKS = {f"ltx_title_{name}": rank for rank, name in enumerate(_DIVISIONS)}
_KNOWN_CLASS = re.compile(r"ltx_\w+|mjx-math|table-wrap")
_TEX_IN_TEXT = re.compile(r"\\\(((?:(?!\\\().)+?)\\\)|\\\[((?:(?!\\\[).)+?)\\\]|\$\$([^$]+)\$\$", re.DOTALL)


class Flow:
    """Collects the body in `blocks`, and puts the abstract, notes and references into the document."""

    def __init__(self, document: Document, root: LexborNode, *, latexml: bool) -> None:
        self.blocks: list[Block] = []
        self._document = document
        self._latexml = latexml
        self._pieces: list[Piece] = []
        self._run_in = ""
        """A proof's name or an item's label, waiting for the paragraph that it opens."""
        self._one_line = False
        self._in_float = False
        self._depth = 0
        self._note_labels: set[str] = set()
        has_chapters = root.css_first(".ltx_title_chapter")
        self._appendix_rank = _DIVISIONS.index("chapter" if has_chapters else "section")
        self._cited_as = citations.numbers_shown(root)

    def read(self, node: LexborNode, style: int = 0) -> list[Block]:
        """The blocks inside an element."""
        outer = self.blocks, self._pieces
        self.blocks, self._pieces = [], []
        self._children(node, style)
        self._end_paragraph()
        self._end_run_in()
        blocks = self.blocks
        self.blocks, self._pieces = outer
        return blocks

    def line(self, node: LexborNode, *, styled: bool = True) -> str:
        """An element's content as one line of Markdown."""
        pieces = self._collect(node)
        return joined(pieces if styled else [(text, style & VERBATIM) for text, style in pieces])

    def _collect(self, node: LexborNode) -> list[Piece]:
        outer = self._pieces, self._one_line
        self._pieces, self._one_line = [], True
        self._children(node, 0)
        pieces = self._pieces
        self._pieces, self._one_line = outer
        return pieces

    def _children(self, node: LexborNode, style: int) -> None:
        if self._depth > MAX_DEPTH:
            self._pieces.append((node.text(separator=" "), style))
            return
        self._depth += 1
        for child in node.iter(include_text=True):
            if self._pieces and self._pieces[-1][0][-1:].isdigit() and starts_another_number(child):
                self._pieces.append((" ", style))
            if child.is_text_node:
                self._text(child.text_content or "", style)
            elif child.is_element_node:
                self._element(child, style)
        self._depth -= 1

    def _text(self, text: str, style: int) -> None:
        start = 0
        if not self._latexml and not style & CODE:
            # Publishers leave TeX in the text, for MathJax to find.
            for found in _TEX_IN_TEXT.finditer(text):
                self._pieces.append((text[start : found.start()], style))
                self._formula(maths.tidy(found[found.lastindex or 0]), style, displayed=not found[1])
                start = found.end()
        self._pieces.append((text[start:], style))

    def _element(self, node: LexborNode, style: int) -> None:
        handler = None
        # Only LaTeXML's classes mean anything here: another site's "text" or "table" is not that tag.
        for name in (*_KNOWN_CLASS.findall(attribute(node, "class")), node.tag or ""):
            style |= _STYLES.get(name, 0)
            handler = handler or _HANDLERS.get(name)
        if self._one_line and handler in _NEED_OWN_LINES:
            handler = Flow._block
        (handler or Flow._children)(self, node, style)

    def _end_paragraph(self) -> None:
        if self._one_line:
            self._pieces.append((" ", 0))
            return
        text = joined(self._pieces)
        if text:
            self.blocks.append(Paragraph(f"{self._run_in} {text}".lstrip()))
            self._run_in = ""
        self._pieces = []

    def _end_run_in(self) -> None:
        if self._run_in and not self._one_line:
            self.blocks.append(Paragraph(self._run_in))
            self._run_in = ""

    def _start_block(self) -> None:
        self._end_paragraph()
        self._end_run_in()

    def _add(self, block: Block) -> None:
        self._start_block()
        self.blocks.append(block)

    # Running text

    def _block(self, node: LexborNode, style: int) -> None:
        self._end_paragraph()
        self._children(node, style)
        self._end_paragraph()

    def _space(self, node: LexborNode, style: int) -> None:
        self._pieces.append((" ", style))

    def _break(self, node: LexborNode, style: int) -> None:
        self._pieces.append(("\n", style))

    def _formula(self, tex: str, style: int, *, displayed: bool) -> None:
        if tex and displayed and not self._one_line:
            self._add(Formula(tex))
        elif tex:
            self._pieces.append((f"${tex}$", style | VERBATIM))

    def _math(self, node: LexborNode, style: int) -> None:
        self._formula(maths.tex_of(node), style, displayed=attribute(node, "display") == "block")

    def _drawn_math(self, node: LexborNode, style: int) -> None:
        self._formula(maths.tidy(attribute(node, "aria-label")), style, displayed=False)

    def _script(self, node: LexborNode, style: int) -> None:
        kind = attribute(node, "type")
        if kind.startswith("math/tex"):
            self._formula(maths.tidy(node.text()), style, displayed="display" in kind)

    def _raised(self, node: LexborNode, style: int) -> None:
        text = self.line(node, styled=False)
        if node.css_first('a[href*="#"]') or (node.parent and node.parent.tag in ("a", "cite")):
            self._pieces.append((text if text.startswith("[") else f"[{text}]", style | VERBATIM))
        elif re.search(r"\d|^[\w+−.,-]+$", text) and text not in ("st", "nd", "rd", "th"):
            sign = "^" if node.tag == "sup" else "_"
            self._formula(f"{{}}{sign}{{{maths.as_script(text)}}}", style, displayed=False)
        else:
            self._pieces.append((text, style | VERBATIM))

    def _link(self, node: LexborNode, style: int) -> None:
        """An address that the author gave is kept; other sites' links are mostly navigation."""
        address = attribute(node, "href")
        if "ltx_url" in classes(node):
            self._pieces.append((plain_text(node), style & ~CODE))
            return
        self._children(node, style)
        if "ltx_href" in classes(node) and re.match("https?://", address):
            shown = plain_text(node).rstrip("/")
            if shown and not address.rstrip("/").endswith(shown):
                self._pieces.append((f" ({address})", 0))

    def _note(self, node: LexborNode, style: int) -> None:
        mark = node.css_first(".ltx_note_mark")
        label = re.sub(r"\W", "", plain_text(mark)) if mark else ""
        for part in node.css(".ltx_note_mark, .ltx_note_type, .ltx_tag_note"):
            part.decompose(recursive=False)
        text = self.line(node)
        if not text:
            if label.isdecimal():
                self._pieces.append((f"[^{label}]", style | VERBATIM))
            return
        if not label or label in self._note_labels:
            label = f"n{len(self._note_labels) + 1}"
        self._note_labels.add(label)
        self._document.footnotes.append(Labelled(label, text))
        if "ltx_role_footnotetext" not in classes(node):
            self._pieces.append((f"[^{label}]", style | VERBATIM))

    def _drawing(self, node: LexborNode, style: int) -> None:
        if self._latexml and floats.only_frames_text(node, self._in_float):
            self._children(node, style)
        elif self._in_float or self._latexml:
            self._picture(Picture(words=floats.words_drawn(node)))

    def _picture(self, picture: Picture) -> None:
        if self._in_float and not self._one_line:
            self._add(picture)
            return
        # A title's or an author's icon leaves no mark.
        if self._in_float or not self._one_line:
            self._pieces.append((f" {picture_mark(picture.address)} ", VERBATIM))
        self._pieces.append((picture.words, 0))

    def _spaced(self, node: LexborNode, style: int) -> None:
        self._space(node, style)
        self._children(node, style)
        self._space(node, style)

    def _image(self, node: LexborNode, style: int) -> None:
        if "ltx_Math" in classes(node):
            self._formula(maths.tidy(attribute(node, "alt")), style, displayed=False)
        elif node.tag not in ("img", "object"):
            self._children(node, style)
        elif self._in_float or "ltx_graphics" in classes(node):  # other images are a site's own
            self._picture(Picture(floats.address_of(node)))

    # Blocks

    def _take_tag(self, node: LexborNode) -> str:
        """Remove the number or label that opens an element, and return it."""
        for candidate in elements(node)[:1]:
            if {"ltx_tag", "ltx_bibtag"}.intersection(classes(candidate)):
                text = self.line(candidate, styled=False)
                candidate.decompose()
                return text
        return ""

    def _heading(self, node: LexborNode, style: int) -> None:
        names = classes(node)
        rank = next((_RANKS[name] for name in names if name in _RANKS), None)
        if "ltx_title_appendix" in names:
            rank = self._appendix_rank
        elif not self._latexml and (node.tag or "")[1:].isdecimal():
            rank = int((node.tag or "")[1:])
        if rank is None or self._one_line:
            self._term(node, style)
        else:
            number = self._take_tag(node).rstrip(".:")
            self._add(Heading(rank, self.line(node, styled=False).rstrip(".:"), number))

    def _term(self, node: LexborNode, style: int) -> None:
        """A proof's name or a defined term, which opens the paragraph after it."""
        if self._one_line:
            self._block(node, style | BOLD)
            return
        term = self.line(node, styled=False)
        if term:
            self._start_block()
            self._run_in = f"**{term}**"

    def _abstract(self, node: LexborNode, style: int) -> None:
        self._start_block()
        self._document.abstract += self.read(node)

    def _caption(self, node: LexborNode, style: int) -> None:
        self._add(self._read_caption(node))

    def _read_caption(self, node: LexborNode) -> Caption:
        return floats.caption(self._take_tag(node).rstrip(".:"), self.line(node))

    def _float(self, node: LexborNode, style: int) -> None:
        self._start_block()
        outer, self._in_float = self._in_float, True
        self.blocks += floats.gathered(self.read(node, style))
        self._in_float = outer

    def _panel(self, node: LexborNode, style: int) -> None:
        """Floats that stand side by side share one element, each in a box of its own."""
        if node.css_first(".ltx_caption, figcaption"):
            self._start_block()
            blocks = self.read(node, style)
            self.blocks += floats.gathered(blocks) if blocks[1:] else blocks
        else:
            self._block(node, style)

    def _statement(self, node: LexborNode, style: int) -> None:
        self._start_block()
        label = title = ""
        for heading in elements(node)[:1]:
            if "ltx_title" in classes(heading):
                label, title = self._take_tag(heading), self.line(heading, styled=False).strip(".: ")
                heading.decompose(recursive=False)
        if not label:
            label, _, title = title.replace(" (", "\n(", 1).partition("\n")
        if title.startswith("(") and title.endswith(")"):
            title = title[1:-1]
        self._add(Statement(label.rstrip(".:"), title, self.read(node, style)))

    def _quote(self, node: LexborNode, style: int) -> None:
        self._start_block()
        self._add(Quote(self.read(node, style)))

    def _list(self, node: LexborNode, style: int) -> None:
        self._start_block()
        children = elements(node)
        labels = [self._take_tag(child) for child in children]
        counted = labels == [f"{number}." for number in range(1, len(labels) + 1)]
        items = []
        for child, label in zip(children, labels, strict=True):
            is_bullet = not re.search(r"\w", re.sub(r"\\[a-z]+", "", label))
            self._run_in = "" if counted or is_bullet else label
            items.append(self.read(child, style))
        self._add(Items(items, ordered=counted or (node.tag == "ol" and not any(labels))))

    def _reference(self, node: LexborNode, style: int) -> None:
        listed = citations.label_of(self._take_tag(node))
        label, text = self._cited_as.get(node.id or "", listed), self.line(node)
        title = citations.cited_title(node, self.line)
        self._document.references.append(Reference(label=label, text=text, title=title))

    def _preformatted(self, node: LexborNode, style: int) -> None:
        if self._one_line or node.tag == "code":
            self._children(node, style | CODE)
        else:
            self._add(Code(node.text()))

    def _listing(self, node: LexborNode, style: int) -> None:
        lines = ("".join(text for text, _ in self._collect(line)) for line in elements(node))
        # Indents are made of fixed-width spaces; ordinary white space is only the page's own layout.
        tidy = (re.sub(r"[ \n]+", " ", line).strip(" ").replace("\u2003", "  ") for line in lines)
        self._add(Code(re.sub(r"[^\S\n]", " ", "\n".join(tidy))))

    def _equations(self, node: LexborNode, style: int) -> None:
        if node.tag != "table" and "ltx_eqn_table" not in classes(node):
            self._block(node, style)
            return
        for block in tables.equations(node, self.line):
            self._add(block)

    def _table(self, node: LexborNode, style: int) -> None:
        rows = tables.rows_of(node)
        if tables.only_lays_out(rows):
            self._block(node, style)
            return
        self._start_block()
        captions = [self._read_caption(each) for each in elements(node) if each.tag == "caption"]
        blocks: list[Block] = [*captions, Table(tables.grid(rows, self.line))]
        self.blocks += blocks if self._in_float else floats.gathered(blocks)


_KINDS: dict[Callable[[Flow, LexborNode, int], None], str] = {
    Flow._block: f"{_BLOCKS} tr ltx_tr ltx_biblist ltx_listingline",
    Flow._spaced: "td th ltx_td foreignObject foreignobject text ltx_bibblock ltx_contact",
    Flow._break: "br",
    Flow._math: "math mml:math",
    Flow._drawn_math: "mjx-math",
    Flow._script: "script",
    Flow._raised: "sup sub",
    Flow._link: "a",
    Flow._note: "ltx_note ltx_author_notes",
    Flow._drawing: "svg",
    Flow._image: "img ltx_graphics",
    Flow._heading: "h1 h2 h3 h4 h5 h6 ltx_title",
    Flow._term: "dt",
    Flow._abstract: "ltx_abstract",
    Flow._caption: "figcaption ltx_caption",
    Flow._float: "figure ltx_figure ltx_table ltx_float table-wrap",
    Flow._panel: "ltx_minipage",
    Flow._statement: "ltx_theorem",
    Flow._quote: "blockquote",
    Flow._list: "ul ol ltx_itemize ltx_enumerate",
    Flow._reference: "ltx_bibitem",
    Flow._preformatted: "pre ltx_verbatim",
    Flow._listing: "ltx_listing",
    Flow._equations: "ltx_equation ltx_equationgroup",
    Flow._table: "table ltx_tabular",
}
_NEED_OWN_LINES = {
    Flow._caption,
    Flow._quote,
    Flow._list,
    Flow._listing,
    Flow._equations,
    Flow._table,
    Flow._float,
    Flow._panel,
    Flow._statement,
}
"""Inside a cell, caption or note, these only part the words."""
# By class or by tag; the first class that is listed wins over the tag.
_HANDLERS = {name: handler for handler, names in _KINDS.items() for name in names.split()}
