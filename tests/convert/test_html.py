import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refdesk.convert.document import (
    Caption,
    Code,
    Float,
    Formula,
    Heading,
    Items,
    Labelled,
    Paragraph,
    Picture,
    Statement,
    Table,
)
from refdesk.convert.html.page import read_html
from refdesk.convert.markdown import to_markdown
from refdesk.errors import ExtractionError
from refdesk.papers.reference import Reference

SENTENCES = "We counted all the gadgets in the café twice, and found none missing. " * 5


def math(tex):
    return f'<math alttext="{tex}"><mi>drawn</mi><annotation>{tex}</annotation></math>'


def section(content):
    return f"""<section class="ltx_section"><h2 class="ltx_title ltx_title_section">
    <span class="ltx_tag">1 </span>Method</h2><p class="ltx_p">We count.</p>{content}</section>"""


def page(article):
    return f"""<!DOCTYPE html><html><body><header>Site banner</header>
    <div class="package-alerts ltx_document"><p>Some packages are not supported.</p></div>
    <article class="ltx_document"><h1 class="ltx_title ltx_title_document">On Gadgets</h1>
    <button>Report an issue</button>
    <div class="ltx_authors"><span class="ltx_creator"><span class="ltx_personname">Jane Roe
    &amp;Max Poe<br>Arts &amp; Crafts</span></span></div>
    <div class="ltx_abstract"><h6 class="ltx_title ltx_title_abstract">Abstract</h6><p>In short.</p></div>
    {article}</article><footer class="ltx_document">Site footer</footer></body></html>"""


def blocks(content):
    return read_html(page(section(content)).encode()).blocks[2:]


def test_only_the_article_is_read():
    document = read_html(page(section("")).encode())
    assert to_markdown(document) == (
        "# On Gadgets\n\nJane Roe, Max Poe, Arts & Crafts\n\n## Abstract\n\nIn short.\n\n"
        "## 1 Method\n\nWe count.\n"
    )
    assert not document.damaged
    assert document.warnings == []


def test_a_fragment_is_whole():
    document = read_html(section("").encode())
    assert document.blocks == [Heading(1, "Method", "1"), Paragraph("We count.")]
    assert not document.damaged


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (math("\\al%\npha\\%"), r"$\alpha\%$"),
        (math("a") + math("b"), "$a$ $b$"),
        (math(r"\displaystyle\bigl{[}{\color[rgb]{1,0,0}x}\text{ if $y$}"), r"$\bigl[{x}\text{ if \(y\)}$"),
        ("<math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mi>y</mi></mfrac></math>", r"$\frac{x^{2}}{y}$"),
        ('<em>very </em><em>much</em> <span class="ltx_font_bold">so</span>', "*very much* **so**"),
        ("$5 for a_b, *not* <code>a*b</code>", r"\$5 for a_b, \*not\* `a*b`"),
        ('<a class="ltx_href" href="https://example.org/a">code</a>', "code (https://example.org/a)"),
        ('<span class="ltx_ERROR undefined">\\foo</span>text', "text"),
        ("<svg><g><foreignObject><span>A boxed prompt</span></foreignObject></g></svg>", "A boxed prompt"),
    ],
)
def test_inline_text(html, text):
    assert blocks(f"<p>{html}</p>") == [Paragraph(text)]


def test_rows_of_a_formula_go_with_their_number():
    def row(left, right, number=""):
        tag = number and f'<td rowspan="2" class="ltx_eqn_eqno"><span class="ltx_tag">({number})</span></td>'
        return f'<tr><td class="ltx_eqn_center_padleft"></td><td>{left}</td><td>{right}</td>{tag}</tr>'

    rows = row(math("a"), math("=b"), "1") + row("", math("=c")) + '<tr><td colspan="4">and so</td></tr>'
    assert blocks(f'<table class="ltx_equationgroup">{rows}{row(math("d"), math("=e"))}</table>') == [
        Formula(r"\begin{aligned} a & =b \\  & =c \end{aligned}", "1"),
        Paragraph("and so"),
        Formula("d =e"),
    ]


def test_spanning_cells_label_all_that_they_cover():
    assert blocks("""<figure><figcaption><span class="ltx_tag">Table 1: </span>Counts.</figcaption><table>
        <tr><th rowspan="2">Kind</th><th colspan="2">Count</th></tr>
        <tr><td>1</td><td><table><tr><td>2</td></tr><tr><td>or so</td></tr></table></td></tr>
        </table></figure>""") == [
        Float("Table 1", "Counts.", [Table([["Kind", "Count", "Count"], ["Kind", "1", "2 or so"]])])
    ]


def test_theorems_lists_and_listings():
    assert blocks(f"""<div class="ltx_theorem"><h6 class="ltx_title">Lemma 1.</h6><p>It holds.</p></div>
        <ol class="ltx_enumerate"><li><span class="ltx_tag">(a)</span><p>First</p></li></ol>
        <div class="ltx_listing"><div>for {math("i")}</div><div>\u2003stop</div></div>""") == [
        Statement("Lemma 1", "", [Paragraph("It holds.")]),
        Items([[Paragraph("(a) First")]]),
        Code("for $i$\n  stop"),
    ]


def test_notes_and_citations_lead_to_their_text():
    mark = '<sup class="ltx_note_mark">1</sup>'
    content = f"""<p>So<span class="ltx_note">{mark}<span>{mark}By hand.</span></span>
        <cite>[<a href="#b1">7</a>]</cite></p><ul class="ltx_biblist">
        <li id="b1" class="ltx_bibitem"><span class="ltx_tag">Roe [2020]</span><span>Gizmos.</span></li>
        <li id="b2" class="ltx_bibitem"><span class="ltx_tag">Poe (2021)</span><span>Widgets.</span>
        <span class="ltx_bib_cited">Cited by: 1</span></li></ul>"""
    document = read_html(page(section(content)).encode())
    assert document.blocks[2:] == [Paragraph("So[^1] [7]")]
    assert document.footnotes == [Labelled("1", "By hand.")]
    assert document.references == [
        Reference(label="7", text="Gizmos."),
        Reference(label="Poe, 2021", text="Widgets."),
    ]


@pytest.mark.parametrize(
    ("html", "warning"),
    [
        (page(section("CUT")).partition("CUT")[0], "cut off"),
        (section("CUT").partition("CUT")[0], "cut off"),
        (page(section("") + "Conversion to HTML had a Fatal error and exited abruptly."), "failed"),
        (page(""), "only the title and abstract"),
        (f"<h1>On Gadgets</h1><h2>Abstract</h2><p>{SENTENCES}</p><h2>Purchase</h2>", "only the abstract"),
    ],
)
def test_a_partial_page_is_marked(html, warning):
    document = read_html(html.encode())
    assert document.damaged
    assert warning in " ".join(document.warnings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_a_publishers_page(encoding):
    html = f"""<html><head><meta charset="{encoding}"><meta name="citation_author" content="Roe, Jane"></head>
        <body><nav>Home</nav><div>Our other journals</div><main><h1>On Gadgets</h1>
        <h2>Abstract</h2><p>In short.</p><h2>Results</h2><h4>Counts</h4><p>{SENTENCES}</p>
        <p>With \\(n^2\\) parts<sup><a href="#r1">1</a></sup> and 10<sup>3</sup> more.</p></main>
        <footer>Terms of use</footer></body></html>"""
    assert to_markdown(read_html(html.encode(encoding))).split("\n\n") == [
        "# On Gadgets",
        "Roe, Jane",
        "## Abstract",
        "In short.",
        "## Results",
        "### Counts",
        SENTENCES.strip(),
        "With $n^2$ parts[1] and 10${}^{3}$ more.\n",
    ]


@pytest.mark.parametrize(
    "html",
    [
        "",
        "<frameset></frameset>",
        f"<title>Making sure you're not a bot</title><h1>Wait</h1><p>{SENTENCES}</p>",
        "<h1>Files</h1><ul><li><a href='a.html'>a.html</a></li><li><a href='b.html'>b.html</a></li></ul>",
        "<article class='ltx_document'><p class='ltx_p'>See pages 1-last of paper.pdf</p></article>",
    ],
)
def test_a_page_without_an_article_is_refused(html):
    with pytest.raises(ExtractionError, match="no article text"):
        read_html(html.encode())


@pytest.mark.parametrize(
    "opening",
    ["<span>", "<blockquote>", "<ul><li>", "<table><tr><td>a<td>", "<span class=ltx_note>", "<math>"],
)
def test_deep_nesting_keeps_the_text(opening):
    assert "innermost" in to_markdown(read_html(page(section(opening * 1500 + "innermost")).encode()))


def test_nesting_that_would_stall_the_parser_is_refused():
    with pytest.raises(ExtractionError, match="nests"):
        read_html(b"<div>" * 200_000)


def test_spans_cannot_multiply_cells():
    (table,) = blocks("<table>" + "<tr><td colspan=9999 rowspan=9999>a<td>b" * 300 + "</table>")
    assert len(table.rows) == 300
    assert max(map(len, table.rows)) < 100


TAGS = [
    "p",
    "table",
    "tr",
    "td",
    "ul",
    "li",
    "math",
    "svg",
    "sup",
    "a",
    "h2",
    "pre",
    "figcaption",
    "span",
    "dt",
]
CLASSES = [
    "note",
    "note_mark",
    "tag",
    "equation",
    "tabular",
    "bibitem",
    "listing",
    "authors",
    "title",
    "ERROR",
]
OPENING = st.builds("<{} class=ltx_{}>".format, st.sampled_from(TAGS), st.sampled_from(["none", *CLASSES]))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(OPENING | st.sampled_from([*(f"</{tag}>" for tag in TAGS), "x", "$", " "]), max_size=30))
def test_any_markup_leaves_the_text_before_it(parts):
    assert "We count." in to_markdown(read_html(page(section("".join(parts))).encode()))


def figcaption(label, text):
    return f'<figcaption class="ltx_caption"><span class="ltx_tag">{label}: </span>{text}</figcaption>'


def cells(value):
    return f"<table><tr><td>Kind</td><td>{value}</td></tr></table>"


@pytest.mark.parametrize(
    "content",
    [
        cells(1) + figcaption("Table 1", "A") + cells(2) + figcaption("Table 2", "B"),
        figcaption("Table 1", "A") + cells(1) + figcaption("Table 2", "B") + cells(2),
        f"""<div class="ltx_minipage">{figcaption("Table 1", "A")}{cells(1)}</div>
        <div class="ltx_minipage">{cells(2)}{figcaption("Table 2", "B")}</div>""",
    ],
)
def test_tables_side_by_side_keep_their_own_captions(content):
    assert blocks(f"<figure>{content}</figure>") == [
        Float("Table 1", "A", [Table([["Kind", "1"]])]),
        Float("Table 2", "B", [Table([["Kind", "2"]])]),
    ]


def test_a_figure_holds_its_panels_and_the_words_of_its_drawings():
    assert blocks(f"""<figure><figure><img src="x1.png">{figcaption("(a)", "Left")}</figure>
        <svg><g><text>Encoder</text><foreignObject>Decoder</foreignObject></g></svg>
        <img src="data:image/png;base64,AAAA">{figcaption("Figure 2", "Both.")}</figure>""") == [
        Float(
            "Figure 2",
            "Both.",
            [Picture("x1.png"), Caption("(a)", "Left"), Picture(words="Encoder Decoder"), Picture()],
        )
    ]


@pytest.mark.parametrize(
    "label",
    [
        "<figcaption><b>Fig. 3.</b> Gadgets.</figcaption>",
        "<figcaption>Fig. 3 | Gadgets.</figcaption>",
        "<h4>Fig. 3.</h4><figcaption>Gadgets.</figcaption>",
    ],
)
def test_a_publishers_figure_has_its_label_in_the_text(label):
    html = f'<p>{SENTENCES}<img src="logo.png"></p><figure><img src="/f3.jpg">{label}</figure>'
    assert read_html(html.encode()).blocks == [
        Paragraph(SENTENCES.strip()),
        Float("Fig. 3", "Gadgets.", [Picture("/f3.jpg")]),
    ]


def test_numbered_rows_of_one_formula_stay_together():
    rows = "".join(
        f'<tr><td>{math(left)}</td><td>{math(right)}</td><td class="ltx_eqn_eqno">({number})</td></tr>'
        for left, right, number in [("a", "=b", 1), ("c", "=d", 2)]
    )
    assert blocks(f'<table class="ltx_equationgroup">{rows}</table>') == [
        Formula(r"\begin{align*} a & =b \tag{1} \\ c & =d \tag{2} \end{align*}")
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("10<sup>2/3</sup> 7<sub>0.1%</sub>", r"10${}^{2/3}$ 7${}_{0.1\%}$"),
        (f"10<sup>{math('-3')}</sup>", "10${}^{-3}$"),
        ('85.2<span style="font-size:70%">0.3</span> 2<small>3</small>4', "85.2 0.3 2 3 4"),
        ('<span style="font-size:90%">0.1</span><span style="color:red;font-size:90%">2</span>', "0.12"),
    ],
)
def test_a_number_is_not_glued_to_a_raised_or_smaller_one(html, expected):
    assert blocks(f"<p>{html}</p>") == [Paragraph(expected)]


@pytest.mark.parametrize(
    ("text", "label", "caption"),
    [
        ("Table 1 –5 °C", "Table 1", "–5 °C"),
        ("Table 1—5 °C", "Table 1", "5 °C"),
        ("Fig. 2-1 A", "Fig. 2-1", "A"),
    ],
)
def test_a_label_takes_no_part_of_a_number(text, label, caption):
    assert blocks(f"<figure><figcaption>{text}</figcaption></figure>") == [Float(label, caption, [])]


def test_a_span_of_no_rows_reaches_the_last():
    html = "<table><tr><td rowspan=0>x<td>1<tr><td>2</table>"
    assert blocks(html) == [Table([["x", "1"], ["x", "2"]])]


def test_a_drawings_words_come_once_and_keep_their_powers():
    power = '<math alttext="10^{3}"><msup><mn>10</mn><mn>3</mn></msup></math>'
    html = f"<figure><svg><foreignObject>{power} <svg><text>m</text></svg></foreignObject></svg></figure>"
    assert blocks(html) == [Picture(words="10^{3} m")]
