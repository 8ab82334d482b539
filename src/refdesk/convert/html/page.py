"""Find the article in a page, and judge whether it is whole."""

import re
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ...errors import ExtractionError
from ...text import shorten
from ..document import Block, Document, Float, Heading, Items, Paragraph, Quote, Statement, Table
from ..markdown import escape
from .citations import number_citations
from .flow import Flow
from .nodes import attribute, plain_text

# Controls, and the copies of a formula that are drawn beside its source.
_NEVER_TEXT = """style, script:not([type^="math/tex"]), noscript, template, button, select, textarea, nav,
    dialog, iframe, .sr-only, .visually-hidden, .katex-html, mjx-math, mjx-container > svg,
    .MathJax_Preview"""
_DRAWN_BY_MATHJAX = ".MathJax, .MathJax_Display, .MathJax_SVG, .MathJax_CHTML"
_LATEXML_EXTRAS = """.ltx_ERROR, .ltx_TOC, .ltx_page_header, .ltx_page_footer, .ltx_page_navbar, .ltx_phantom,
    .ltx_bib_cited, .ltx_listing_data, .ltx_title_abstract, .ltx_title_bibliography, .ltx_rdf,
    .ltx_author_before, .package-alerts"""
_SITE_EXTRAS = """footer, body > header, body > aside, [role=navigation], [role=banner], [role=contentinfo],
    [role=dialog], [role=search], [role=complementary], div[class*=cookie-banner], div[id*=cookie]"""
_FATAL_NOTICE = b"Conversion to HTML had a Fatal error"
_WALL = re.compile(
    r"captcha|not a (ro)?bot|you are (a )?human|enable (javascript|cookies)|access denied|just a moment"
    r"|\b(sign|log) ?in\b|subscri(be|ption)|purchase|not found|no html|unavailable",
    re.IGNORECASE,
)
_NESTING = re.compile(
    rb"<(/?)(?:div|span|[uod]l|section|article|aside|blockquote|figure|main|nav)[\s>]", re.IGNORECASE
)
_MAX_NESTING = 5000
"""The HTML standard's parser takes time with the square of the depth."""
_FEW_SENTENCES = 40
"""Words, fewer than which are no article."""
_ONE_PAGE = 3000
"""Characters, fewer than which are at best an article's abstract."""
_TAIL = 20_000  # bytes: scripts may follow the end of the page
_MOST_ROOTS = 20  # each costs a pass over its text
_SENTENCE_END = re.compile(r"[.?!。]\W{0,4}$")
_SPACES_IN_PROSE = 8  # a menu's items have fewer
_CHARACTERS_PER_WORD = 12  # for Chinese and Japanese, which have no spaces


def read_html(data: bytes) -> Document:
    """Raises `ExtractionError` for a page that holds no article."""
    if max(accumulate(-1 if closes else 1 for closes in _NESTING.findall(data)), default=0) > _MAX_NESTING:
        raise ExtractionError(f"The HTML page nests its elements more than {_MAX_NESTING:,} deep.")
    page = LexborHTMLParser(data, encoding=True, scripting=True)
    source = page.raw_html
    if page.body is None:
        raise _no_article(page)
    _remove(page.body, _NEVER_TEXT)
    if page.css_first('script[type^="math/tex"]'):
        _remove(page.body, _DRAWN_BY_MATHJAX)
    if page.css_first(".ltx_document, .ltx_section, .ltx_para"):
        document = _read_latexml(page.body, source)
    else:
        document = _read_other(page, page.body)
    if not document.abstract and not _has_text(document.blocks):
        raise _no_article(page)
    _number_levels(document.blocks)
    base = page.head.css_first("base[href]") if page.head else None
    document.base = attribute(base, "href") if base else ""
    if _is_cut_off(source):
        _set_damaged(document, "The HTML file is cut off: the end of the paper is missing.")
        document.cut_off = True
    return document


def _remove(root: LexborNode, selector: str) -> None:
    for node in root.css(selector):
        if node.mem_id != root.mem_id:
            node.decompose(recursive=False)


def _window_title(page: LexborHTMLParser) -> str:
    title = page.css_first("title")
    return plain_text(title) if title else ""


def _no_article(page: LexborHTMLParser) -> ExtractionError:
    title = shorten(_window_title(page))
    named = title and f' (its title is "{title}")'
    return ExtractionError(
        f"The HTML page holds no article text{named}. "
        "It may be a sign-in page, a bot check or a list of files."
    )


def _set_damaged(document: Document, warning: str) -> None:
    document.damaged = True
    document.warnings.append(warning)


def _is_cut_off(source: bytes) -> bool:
    if re.search(rb"</(html|body)\s*>", source[-_TAIL:], re.IGNORECASE):
        return False
    # A fragment has no end of the page to look for, and a page may leave it out, but these come in pairs.
    pairs = [b"article"] if b"<article" in source else [b"section", b"div"]
    return any(source.count(b"<" + tag) > source.count(b"</" + tag) for tag in pairs)


def _read_latexml(body: LexborNode, source: bytes) -> Document:
    # arXiv's banners and footer borrow the class of the article.
    candidates = body.css("article.ltx_document") or body.css("div.ltx_document:not(.package-alerts)")
    root = candidates[0] if candidates else body
    document = Document()
    if _FATAL_NOTICE in source:
        _set_damaged(document, "The page says that its conversion to HTML failed: text may be missing.")
    errors = len(root.css(".ltx_ERROR.undefined"))
    if errors:
        document.warnings.append(f"LaTeX commands that the page could not convert are left out: {errors}.")
    missing = len(root.css(".ltx_missing_citation"))
    if missing:
        document.warnings.append(f"Citations that show a key and have no entry in the page: {missing}.")
    _remove(root, _LATEXML_EXTRAS)
    number_citations(root)
    flow = Flow(document, root, latexml=True)
    title = root.css_first(".ltx_title_document")
    if title:
        document.title = flow.line(title, styled=False)
        title.decompose(recursive=False)
    authors = root.css_first(".ltx_authors")
    if authors:
        document.authors = _authors(authors, flow)
        authors.decompose(recursive=False)
    document.blocks = flow.read(root)
    if document.abstract and not _has_text(document.blocks):
        _set_damaged(document, "The page holds only the title and abstract: its conversion to HTML failed.")
    return document


def _authors(node: LexborNode, flow: Flow) -> list[str]:
    """The lines of the author block. LaTeXML does not tell names from affiliations typed among them."""
    _remove(node, ".ltx_role_footnotemark")
    for line_break in node.css(".ltx_personname br"):
        line_break.replace_with(" &&")
    text = " &&".join(flow.line(part, styled=False) for part in node.css(".ltx_creator") or [node])
    # Some styles' `\\And` comes through as an ampersand that touches the next name.
    names = (part.strip(" ,") for part in re.split(r"(?:^| )&(?:&+|(?=\w))", text))
    return list(filter(None, names))


def _read_other(page: LexborHTMLParser, body: LexborNode) -> Document:
    _remove(body, _SITE_EXTRAS)
    size = len(plain_text(body))
    root = body
    for candidate in body.css("article, main, [role=main], #content, #main-content")[:_MOST_ROOTS]:
        if 2 * len(plain_text(candidate)) > size:
            root = candidate
    heading = root.css_first("h1") or body.css_first("h1")
    titles = _meta(page, "citation_title") or [
        escape(plain_text(heading) if heading else _window_title(page))
    ]
    document = Document(title=titles[0], authors=_meta(page, "citation_author"))
    text = plain_text(root)
    if heading and escape(plain_text(heading)) == document.title:
        heading.decompose(recursive=False)
    document.blocks = Flow(document, root, latexml=False).read(root)
    _take_abstract(document)
    if len(text) < _ONE_PAGE and _WALL.search(f"{_window_title(page)} {text}"):
        if not document.abstract:
            raise _no_article(page)
        _set_damaged(document, "The page seems to show only the abstract, not the paper.")
    return document


def _meta(page: LexborHTMLParser, name: str) -> list[str]:
    contents = (attribute(node, "content").strip() for node in page.css(f"meta[name={name}]"))
    return [escape(content) for content in contents if content]


def _take_abstract(document: Document) -> None:
    blocks = document.blocks
    headings = [(index, block) for index, block in enumerate(blocks) if isinstance(block, Heading)]
    for start, heading in headings:
        if heading.title.lower().rstrip(".:") == "abstract":
            ends = (index for index, other in headings if index > start and other.level <= heading.level)
            end = next(ends, next((index for index, _ in headings if index > start), len(blocks)))
            document.abstract = blocks[start + 1 : end]
            del blocks[start:end]
            return


def _has_text(blocks: list[Block]) -> bool:
    """Whether there are a few sentences, or at least one under a heading. Menus and file lists have none."""
    words = _prose_words(blocks)
    return words >= _FEW_SENTENCES or (words > 0 and any(isinstance(block, Heading) for block in blocks))


def _prose_words(blocks: list[Block]) -> int:
    count = 0
    for block in blocks:
        match block:
            case Paragraph(text) if text.count(" ") >= _SPACES_IN_PROSE or _SENTENCE_END.search(text):
                count += max(text.count(" ") + 1, len(text) // _CHARACTERS_PER_WORD)
            case Items(items):
                count += sum(map(_prose_words, items))
            case Quote(inner) | Float(blocks=inner) | Statement(blocks=inner):
                count += _prose_words(inner)
            case Table(rows):
                count += _prose_words([Paragraph(cell) for row in rows for cell in row])
    return count


def _number_levels(blocks: list[Block]) -> None:
    """Turn the headings' ranks into levels that start at 1 and skip none."""
    open_ranks: list[int] = []
    for block in blocks:
        if isinstance(block, Heading):
            open_ranks = [rank for rank in open_ranks if rank < block.level] + [block.level]
            block.level = len(open_ranks)
