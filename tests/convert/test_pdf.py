import random
import re

import pytest

from refdesk.convert.document import Caption, Heading, Labelled, Paragraph, Table
from refdesk.convert.markdown import to_markdown
from refdesk.convert.pdf.characters import Joiner, clean
from refdesk.convert.pdf.reader import read_pdf
from refdesk.errors import ExtractionError

# In Courier at 10 points a character is 6 points wide, so these lines fill a column exactly.
LINES = [
    "Gadgets are counted by hand in most",
    "of the places that we have visited,",
    "and the counts are kept in a ledger",
    "for years.",
]
PROSE = " ".join(LINES)
# As in TeX's fonts for formulas, the names of the glyphs do not tell which characters they are.
UNNAMED_GLYPHS = (
    f"/FirstChar 1 /LastChar 127 /Widths [{'600 ' * 127}] /Encoding <</Differences [1 {'/unknown ' * 127}]>>"
    " /FontMatrix [.001 0 0 .001 0 0] /FontBBox [0 0 600 700] /CharProcs <</unknown 9999 0 R>>"
)
GLYPH = "9999 0 obj\n<</Length 20>>\nstream\n600 0 0 0 600 700 d1\nendstream\nendobj\n"


def text(x, y, words, size=10, font="R"):
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {792 - y} Td ({escaped}) Tj ET\n"


def column(x, y, lines=LINES, size=10):
    return "".join(text(x, y + 1.2 * size * index, line, size) for index, line in enumerate(lines))


def pdf(*pages, bookmarks=(), trailer=""):
    """A PDF with the given page contents. Each bookmark is a title and the index of its page."""
    fonts = "/R <</Subtype /Type1 /BaseFont /Courier>> /B <</Subtype /Type1 /BaseFont /Courier-Bold>>"
    for key, name in (("X", "CMEX10"), ("S", "CMSY10"), ("A", "MSAM10")):
        fonts += f" /{key} <</Subtype /Type3 /BaseFont /{name} {UNNAMED_GLYPHS}>>"
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    first_mark = 4 + 2 * len(pages)
    objects = [
        "<</Type /Catalog /Pages 2 0 R /Outlines 3 0 R>>",
        f"<</Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792]>>",
        f"<</First {first_mark} 0 R>>" if bookmarks else "<<>>",
    ]
    for index, page in enumerate(pages):
        resources = "<</Font <<" + fonts.replace("<<", "<</Type /Font ") + ">>>>"
        objects.append(f"<</Type /Page /Parent 2 0 R /Contents {5 + 2 * index} 0 R /Resources {resources}>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    for index, (title, page) in enumerate(bookmarks, first_mark):
        objects.append(f"<</Title ({title}) /Dest [{4 + 2 * page} 0 R /Fit] /Next {index + 1} 0 R>>")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}{GLYPH}trailer\n<</Root 1 0 R {trailer}>>\n%%EOF\n".encode("latin-1")


def read(*pages, **options):
    return read_pdf(pdf(*pages, **options), max_pages=100)


def test_a_whole_paper():
    first = (
        text(72, 80, "On Gadgets", 18, "B")
        + text(72, 110, "Jane Roe")
        + text(72, 140, "Abstract", 12, "B")
        + column(72, 160, ["We count all of the gadgets in town", "twice."])
        + text(72, 210, "1 Introduction", 12, "B")
        + column(72, 230)
        + text(72, 300, "1.1 Ledgers", 10, "B")
        + column(72, 320)
    )
    second = (
        text(72, 100, "Acknowledgments", 12, "B")
        + column(72, 120)
        + text(72, 200, "References", 12, "B")
        + column(
            72, 220, ["[1] M. Poe. Widgets, volume", "2. Gadget Press, 2019.", "[2] J. Roe. Gizmos, 2020."]
        )
    )
    assert to_markdown(read(first, second)).split("\n\n") == [
        "# On Gadgets",
        "Jane Roe",
        "## Abstract",
        "We count all of the gadgets in town twice.",
        "## 1 Introduction",
        PROSE,
        "### 1.1 Ledgers",
        PROSE,
        "## Acknowledgments",
        PROSE,
        "## References",
        "[1] M. Poe. Widgets, volume 2. Gadget Press, 2019.",
        "[2] J. Roe. Gizmos, 2020.\n",
    ]


def test_a_paragraph_goes_on_past_running_heads_and_floats():
    def page(number, content):
        return text(72, 40, f"Journal of Gadgets {number}", 8) + content + text(300, 760, str(number))

    document = read(
        page(1, column(72, 680, LINES[:2])),
        page(2, text(72, 200, "Figure 1: A ledger in use.") + column(72, 240, LINES[2:])),
    )
    assert document.blocks == [Paragraph(PROSE), Caption("Figure 1", "A ledger in use.")]


def test_rows_of_figures_are_no_running_head():
    pages = [text(72, 80, f"{n}.5 {n}.6") + column(72, 200) for n in range(3)]
    assert re.findall(r"\d\.5", to_markdown(read(*pages))) == ["0.5", "1.5", "2.5"]


LEFT = [f"the left column has line number {n:3}" for n in range(100, 110)]
RIGHT = [f"the right column has line numbr {n:3}" for n in range(900, 800, -10)]


@pytest.mark.parametrize(
    "page",
    [
        column(72, 200, LEFT) + column(320, 200, RIGHT),
        column(320, 200, RIGHT) + column(72, 200, LEFT),
        "".join(text(72, 200 + 12 * n, LEFT[n]) + text(320, 200 + 12 * n, RIGHT[n]) for n in range(10)),
    ],
    ids=["in order", "right first", "row by row"],
)
def test_columns_are_read_in_turn_however_they_are_drawn(page):
    assert read(page).blocks == [Paragraph(" ".join(LEFT + RIGHT))]


def test_line_numbers_are_dropped():
    numbers = "".join(
        text(40, 200 + 12 * n, str(n + 1)) + text(72, 200 + 12 * n, LINES[n % 3]) for n in range(15)
    )
    assert read(numbers).blocks == [Paragraph(" ".join(LINES[:3] * 5))]


def test_a_bookmark_makes_a_heading_only_of_printed_words():
    page = column(72, 100) + text(72, 170, "Odd cases") + column(72, 200)
    assert Heading(1, "Odd cases") not in read(page).blocks
    blocks = read(page, bookmarks=[("Page 1", 0), ("Odd cases", 0)]).blocks
    assert blocks == [Paragraph(PROSE), Heading(1, "Odd cases"), Paragraph(PROSE)]


def test_numbers_that_do_not_count_up_make_no_heading():
    titles = ["1 Gadgets", "12 Crates Were Lost", "2 Widgets"]
    page = "".join(
        text(72, 100 + 90 * n, t, 10, "B") + column(72, 120 + 90 * n) for n, t in enumerate(titles)
    )
    numbers = [
        block.number
        for block in read(text(72, 60, "On Gadgets", 18) + page).blocks
        if isinstance(block, Heading)
    ]
    assert [number for number in numbers if number] == ["1", "2"]


def test_footnotes_and_powers():
    page = (
        column(72, 100)
        + text(72, 170, "We counted 10")
        + text(150, 166, "3", 7)
        + text(160, 170, "of these gadgets.")
        + text(262, 166, "1", 7)
        + text(72, 697, "1", 6)
        + text(76, 700, "Mostly by hand.", 8)
    )
    document = read(page)
    assert document.blocks[1:] == [Paragraph("We counted 10³ of these gadgets.[^1]")]
    assert document.footnotes == [Labelled("1", "Mostly by hand.")]


def test_a_table_keeps_its_empty_cells():
    rows = [["Kind", "Old", "New"], ["red ones", "1.5", "2.5"], ["blue", "", "4.0"], ["green", "5.0", "6.0"]]
    table = "".join(
        text(72 + 90 * x, 200 + 12 * y, cell)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell
    )
    assert read(column(72, 100) + table).blocks == [Paragraph(PROSE), Table(rows)]


def test_references_without_labels_are_told_by_their_indent():
    entries = (
        text(72, 220, "Poe, M. 2019. Widgets and gizmos.")
        + text(84, 232, "Gadget Press.")
        + text(72, 244, "Roe, J. 2020. Gizmos. Gadget Press.")
        + text(72, 256, "Roe, J. 2021. More about gizmos and")
        + text(84, 268, "Widgets.")
    )
    document = read(
        text(72, 60, "On Gadgets", 18) + column(72, 100) + text(72, 200, "References", 12, "B") + entries
    )
    assert [entry.text for entry in document.references] == [
        "Poe, M. 2019. Widgets and gizmos. Gadget Press.",
        "Roe, J. 2020. Gizmos. Gadget Press.",
        "Roe, J. 2021. More about gizmos and Widgets.",
    ]


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["a care-", "ful count"], "a careful count"),
        (["a pre-", "trained one"], "a pre-trained one"),
        (["a ledger-", "based count"], "a ledger-based count"),
        (["the gadget-", "counting rule"], "the gadget-counting rule"),
        (["the Roe-", "Poe rule"], "the Roe-Poe rule"),
        (["short-", "and long-term"], "short- and long-term"),
        (["pages 3–", "4"], "pages 3–4"),
        (["at https://example.org/a-", "b and"], "at https://example.org/a-b and"),
        (["at https://example.org/pa", "th/to"], "at https://example.org/path/to"),
        (["at https://example.org.", "Then"], "at https://example.org. Then"),
        (["论文", "摘要"], "论文摘要"),
    ],
)
def test_line_ends(lines, joined):
    assert Joiner(["A (pre-trained) gadget helps in counting.", *lines]).join(lines) == joined


def test_ligatures_become_letters():
    assert clean("ﬁrst e\x0ecient \x1du\x1by \ud835\udc65") == "first efficient fluffy x"


def test_pages_without_text_are_named():
    document = read(column(72, 100), "", column(72, 300))
    assert document.warnings == ["No text on 1 of 3 pages (2): scanned, blank or unreadable."]
    assert not document.damaged


WHOLE = pdf(column(72, 100), column(72, 300))
LOCK = f"/ID [(a) (a)] /Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32})>>"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a PDF"),
        (b"<!DOCTYPE html><p>Sign in</p>", "not a PDF"),
        (WHOLE[:-200], "cut off"),
        (WHOLE + b"9 0 obj\n<<", "cut off"),
        (b"%PDF-1.4\nnonsense\n%%EOF", "broken"),
        (pdf(column(72, 100), trailer=LOCK), "encrypted"),
        (pdf("0 0 612 792 re f"), "scan"),
        (pdf(column(72, 100, ['!"#$% &*+ !#"', "&%$ #+* !!"])), "unreadable"),
        (pdf("", "", ""), "pdf_max_pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_the_cause(data, message):
    with pytest.raises(ExtractionError, match=message):
        read_pdf(data, max_pages=2)


@pytest.mark.parametrize("seed", range(40))
def test_no_arrangement_of_text_loses_any(seed):
    chance = random.Random(seed)
    starts = ["", "1 ", "2.1 ", "A. ", "[1] ", "Figure 1: ", "Abstract ", "References ", "* ", "II. "]
    page, y = "", 170
    for number in range(30):
        y += chance.choice([12, 12, 14])
        start, end = chance.choice(starts), chance.choice(["", ".", " of the gadgets"])
        words = f"{start}{chance.choice('Qq')}{number}q{end}"
        page += text(
            chance.choice([72, 84, 320]), y, words, chance.choice([8, 10, 10, 12]), chance.choice("RRB")
        )
    markdown = to_markdown(read(page)).lower()
    assert [markdown.count(f"q{number}q") for number in range(30)] == [1] * 30


def test_the_first_heading_is_not_taken_for_the_title():
    document = read(text(72, 80, "Gadgets", 17) + text(72, 140, "1 Introduction", 14, "B") + column(72, 170))
    assert document.title == "Gadgets"
    assert "Introduction" in to_markdown(document).partition("\n")[2]
