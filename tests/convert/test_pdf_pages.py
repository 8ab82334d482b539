"""Figures, formulas, statements, notes and front matter of PDFs."""

import re

import pytest

from refdesk.convert.document import Code, Float, Formula, Heading, Labelled, Paragraph, Picture, Statement
from refdesk.convert.images import picture_of
from refdesk.convert.markdown import to_markdown
from tests.convert.test_pdf import LINES, PROSE, column, pdf, read, text


def block(left, top, right, bottom):
    return f"{left} {792 - bottom} {right - left} {bottom - top} re f\n"


def figures(document):
    """By label: left, top, right and bottom from the page's top, without the picture's margin."""
    found = {}
    for figure in document.blocks:
        if isinstance(figure, Float):
            left, bottom, right, top = map(int, figure.blocks[0].address.partition("box=")[2].split(","))
            found[figure.label] = (left + 2, 794 - top, right - 2, 790 - bottom)
    return found


def test_a_figure_takes_its_words_out_of_the_prose():
    page = (
        column(72, 100, LINES[:2])
        + block(80, 150, 270, 250)
        + text(100, 200, "gadgets per town", 7)
        + text(72, 270, "Fig. 2: A ledger in use.")
        + column(72, 310, LINES[2:])
    )
    picture = Picture("paper.pdf#page=1&box=78,540,272,644", "gadgets per town")
    assert read(page).blocks == [Paragraph(PROSE), Float("Figure 2", "A ledger in use.", [picture])]


@pytest.mark.parametrize("caption", [(72, 320), (72, 185), (300, 240)], ids=["below", "above", "beside"])
def test_a_caption_finds_its_figure(caption):
    page = column(72, 100) + block(72, 200, 280, 300) + text(*caption, "Figure 1: Ledgers.") + column(72, 400)
    assert figures(read(page)) == {"Figure 1": (72, 200, 280, 300)}


def test_figures_side_by_side_keep_apart():
    page = (
        block(72, 100, 280, 200)
        + text(72, 220, "Figure 1: Ledgers.")
        + column(72, 260)
        + block(320, 100, 530, 240)
        + text(320, 260, "Figure 2: Gadgets.")
        + column(320, 300)
    )
    assert figures(read(page)) == {"Figure 1": (72, 100, 280, 200), "Figure 2": (320, 100, 530, 240)}


def test_captions_on_one_line_are_parted():
    captions = text(120, 220, "Figure 1: DPO") + text(370, 220, "Figure 2: SFT")
    page = block(72, 100, 280, 200) + block(320, 100, 530, 200) + captions + column(72, 260)
    assert figures(read(page)) == {"Figure 1": (72, 100, 280, 200), "Figure 2": (320, 100, 530, 200)}


def test_a_short_caption_has_all_panels_of_a_wide_figure_but_no_running_rule():
    page = (
        block(72, 70, 540, 71)
        + block(72, 100, 280, 200)
        + block(320, 100, 530, 200)
        + text(72, 220, "Figure 1: Both.")
        + column(72, 260)
        + column(320, 260)
    )
    assert figures(read(page)) == {"Figure 1": (72, 100, 530, 200)}


def test_a_chart_of_very_many_strokes_keeps_its_outline():
    strokes = "".join(
        block(72 + n % 100 * 2, 100 + n // 100, 74 + n % 100 * 2, 101 + n // 100) for n in range(9000)
    )
    found = figures(read(strokes + text(72, 210, "Figure 1: Every gadget.") + column(72, 250)))
    assert found["Figure 1"] == pytest.approx((72, 100, 272, 190), abs=4)


def test_a_displayed_formula_has_its_number_a_warning_and_a_picture():
    page = (
        column(72, 100, LINES[:3])
        + text(130, 152, "y =")
        + text(160, 145, "a")
        + text(160, 159, "b%")
        + text(264, 152, "(7)")
        + column(72, 185, ["where b is the count of all gadgets", "in town."])
    )
    before, formula, picture, after = read(page).blocks
    assert before.text.endswith("in a ledger")
    assert formula == Formula(r"y = a b\%", "7")
    assert picture.address.startswith("paper.pdf#page=1&box=70,")
    assert "PDF page 1" in picture.words
    assert after.text.startswith("where b")


def test_a_line_that_ends_with_a_number_is_no_formula():
    lines = [*LINES[:2], "ledgers (Roe, 2020; Poe, 2019), (2)", *LINES[2:]]
    assert read(column(72, 100, lines)).blocks == [Paragraph(" ".join(lines))]


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        ("X = <X:X> i <X:\x10>a<X:\x11> h", "X = ∑ i (a) h"),
        ("<S:k>x<S:k> and <S:k>Ax<S:k> keep k", "‖x‖ and ‖Ax‖ keep k"),
        ("<S:h>x, y<S:i> <S:b>n<S:c> <S:d>log n<S:e>", "⟨x, y⟩ ⌊n⌋ ⌈log n⌉"),
        ("5<S:0> end, f<S:00>, 50", "5′ end, f′′, 50"),
        ("n <S:6>= 6, K <S:\x1c> 10", "n ≠ 6, K ≪ 10"),
        ("x<S:>>y > 0", "x⊤y > 0"),
        ("n <A:6> 5 <A:&> 0.07", "n ⩽ 5 ≳ 0.07"),
    ],
)
def test_a_symbol_is_not_read_as_the_letter_or_digit_in_its_slot(printed, meant):
    shown = re.sub("<([XSA]):(.+?)>", r") Tj /\1 10 Tf (\2) Tj /R 10 Tf (", printed)
    page = column(72, 100) + f"BT /R 10 Tf 72 600 Td (We will now write {shown} here.) Tj ET"
    assert read(page).blocks[1] == Paragraph(f"We will now write {meant} here.")


def test_a_figure_keeps_its_words_under_a_label_that_stands_alone():
    page = column(72, 100) + block(80, 170, 270, 250) + text(100, 200, "gadgets per town", 7)
    page += column(72, 270, ["Figure 1", "(a) Counts."])
    figure = read(page).blocks[1]
    assert (figure.label, figure.caption) == ("Figure 1", "(a) Counts.")
    assert figure.blocks[0].words == "gadgets per town"


def test_a_pdf_that_is_read_despite_a_preamble_is_drawn_too():
    data = b"Content-Type: application/pdf\n\n" + pdf(column(72, 100))
    picture = picture_of(data, "paper.pdf#page=1&box=0,0,100,50", max_pixels=1000, max_bytes=None)
    assert (picture.width, picture.height) == (400, 200)


def raised_at(x, y, digits):
    return text(x, y - 4, digits, 7)


def test_a_power_is_not_taken_for_the_mark_of_a_note():
    page = column(72, 100) + text(72, 170, "We have found a high R") + raised_at(204, 170, "2")
    page += text(72, 200, "They keep it in a ledger") + raised_at(216, 200, "2")
    page += text(72, 697, "2", 6) + text(76, 700, "Bound in leather.", 8)
    assert [block.text for block in read(page).blocks[1:]] == [
        "We have found a high R²",
        "They keep it in a ledger[^2]",
    ]


def test_the_title_of_a_theorem_may_point_to_a_note():
    page = column(72, 100) + text(72, 170, "Theorem 3 (Roe", font="B") + raised_at(156, 170, "1")
    page += text(161, 170, ").", font="B") + text(72, 182, "Every gadget is counted.")
    page += text(72, 697, "1", 6) + text(76, 700, "Also due to Poe.", 8)
    assert read(page).blocks[1].title == "Roe[^1]"


def test_a_theorem_ends_where_the_text_takes_over():
    page = (
        column(72, 100)
        + text(72, 170, "Theorem 3 (Roe).", font="B")
        + text(174, 170, "Every gadget that")
        + text(72, 182, "was made is counted.")
        + column(72, 210)
    )
    theorem = Statement("Theorem 3", "Roe", [Paragraph("Every gadget that was made is counted.")])
    assert read(page).blocks == [Paragraph(PROSE), theorem, Paragraph(PROSE)]


def test_a_theorem_with_an_inline_formula_points_to_its_page():
    page = column(72, 100) + text(72, 170, "Theorem 3.", font="B") + text(138, 170, "Gadgets obey x = 2y.")
    assert read(page).blocks[1].blocks[-1] == Paragraph("(Formula may be garbled: see PDF page 1.)")


def test_an_algorithm_keeps_its_lines_and_indents():
    rules = "".join(block(72, y, 290, y + 0.5) for y in (158, 175, 220))
    steps = column(72, 190, ["for each gadget do"]) + column(92, 202, ["count it"])
    page = column(72, 100) + rules + text(72, 170, "Algorithm 1 Counting") + steps + column(72, 250)
    _, algorithm, after = read(page).blocks
    assert (algorithm.label, algorithm.caption) == ("Algorithm 1", "Counting")
    assert algorithm.blocks[0] == Code("for each gadget do\n    count it")
    assert after == Paragraph(PROSE)


@pytest.mark.parametrize("mark_at", [126, 132], ids=["close", "after a space"])
def test_a_footnote_leaves_the_sentence_that_it_interrupts(mark_at):
    first = (
        column(72, 640, LINES[:1])
        + text(72, 652, "of places")
        + text(mark_at, 648, "1", 7)
        + text(mark_at + 10, 652, "that we have now visited,")
        + text(72, 697, "1", 6)
        + text(77, 700, "Mostly towns.", 8)
    )
    document = read(first, column(72, 100, LINES[2:]))
    assert document.footnotes == [Labelled("1", "Mostly towns.")]
    (paragraph,) = document.blocks
    assert "[^1] that we" in paragraph.text
    assert paragraph.text.endswith("for years.")


def test_a_structured_abstract_and_a_masthead_make_no_sections():
    page = (
        text(72, 60, "RESEARCH ARTICLE", 13, "B")
        + text(72, 100, "On Gadgets", 18, "B")
        + text(72, 130, "Jane Roe")
        + text(72, 160, "Abstract", 12, "B")
        + "".join(
            text(72, y, label, 11, "B") + column(72, y + 16)
            for y, label in [(185, "Background"), (265, "Conclusions"), (360, "Background"), (450, "Methods")]
        )
        + text(72, 770, "Copyright 2020 Gadget Press", 7)
    )
    document = read(page)
    assert document.abstract == [
        Paragraph(f"**Background:** {PROSE}"),
        Paragraph(f"**Conclusions:** {PROSE}"),
    ]
    assert document.blocks == [
        Heading(1, "Background"),
        Paragraph(PROSE),
        Heading(1, "Methods"),
        Paragraph(PROSE),
    ]
    assert "Jane Roe, RESEARCH ARTICLE, Copyright 2020 Gadget Press" in to_markdown(document)


def test_a_bookmark_parts_a_heading_from_the_text_that_it_runs_into():
    page = (
        column(72, 100)
        + text(72, 170, "Ledgers decay. We saw this in most", font="B")
        + column(72, 182, LINES[1:])
    )
    blocks = read(page, bookmarks=[("Ledgers decay", 0)]).blocks
    assert blocks[1] == Heading(1, "Ledgers decay")
    assert blocks[2].text.startswith("We saw this")


def test_a_line_number_that_is_printed_amid_its_line_is_dropped():
    page = ""
    for index, line in enumerate(LINES * 10):
        y, cut = 100 + 12 * index, 31 if index == 20 else len(line)
        page += text(72, y, line[:cut]) + text(72 + 6 * cut, y, line[cut:])
        page += text(256, y, f" {431 + index} ", 7)
    assert not any(map(str.isdigit, to_markdown(read(page))))
