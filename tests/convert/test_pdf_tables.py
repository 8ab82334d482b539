import random
from unicodedata import normalize

import pytest

from refdesk.convert.document import Float, Paragraph, Picture, Table
from refdesk.convert.markdown import to_markdown
from tests.convert.test_pdf import PROSE, column, read, text

COUNTS = [["Kind", "Old", "New"], ["red", "1.5", "2.5"], ["blue", "3.5", "4.5"]]
PRICES = [["Shop", "Low", "High"], ["north", "10", "20"], ["south", "30", "40"]]
MIDDLES = [100, 180, 240, 300, 360]


def rule(y, left=72, right=270):
    return f"0.4 w {left} {792 - y} m {right} {792 - y} l S\n"


def upright(x, top, bottom):
    return f"0.4 w {x} {792 - top} m {x} {792 - bottom} l S\n"


def centred(x, y, words):
    return text(x - 3 * len(words), y, words)


def row(y, cells, middles=MIDDLES):
    return "".join(centred(x, y, cell) for x, cell in zip(middles, cells, strict=False) if cell)


def table(top, rows, shift=0):
    """With three rules. It is 46 points high if it has three rows."""
    middles, ends = [x + shift for x in MIDDLES], (72 + shift, 270 + shift)
    body = "".join(row(top + 28 + 12 * n, cells, middles) for n, cells in enumerate(rows[1:]))
    head = rule(top, *ends) + row(top + 12, rows[0], middles) + rule(top + 16, *ends)
    return head + body + rule(top + 10 + 12 * len(rows), *ends)


def rows_of(page):
    (block,) = read(column(72, 100) + page).blocks[1:]
    return block.rows


@pytest.mark.parametrize(("first", "second"), [(194, 274), (260, 340)], ids=["over", "under"])
def test_each_caption_gets_its_own_table(first, second):
    page = column(72, 100) + text(72, first, "Table 1: Counts.") + table(200, COUNTS)
    page += text(72, second, "Table 2: Prices.") + table(280, PRICES)
    assert read(page).blocks == [
        Paragraph(PROSE),
        Float("Table 1", "Counts.", [Table(COUNTS)]),
        Float("Table 2", "Prices.", [Table(PRICES)]),
    ]


def test_tables_side_by_side():
    page = column(72, 100) + table(200, COUNTS) + text(72, 260, "Table 1: Counts.")
    page += table(200, PRICES, shift=240) + text(312, 260, "Table 2: Prices.")
    assert [block.blocks for block in read(page).blocks[1:]] == [[Table(COUNTS)], [Table(PRICES)]]


def test_a_title_under_the_label_and_notes_belong_to_the_table():
    page = column(72, 100) + text(150, 182, "TABLE II") + text(130, 193, "COUNTS OF GADGETS", 8)
    page += table(200, COUNTS) + text(72, 256, "* Counted by hand.", 8) + column(72, 290)
    assert read(page).blocks[1:] == [
        Float("Table II", "COUNTS OF GADGETS", [Table(COUNTS), Paragraph(r"\* Counted by hand.")]),
        Paragraph(PROSE),
    ]


def test_prose_between_tables_of_one_width_stays_prose():
    page = table(100, COUNTS) + column(72, 166) + table(220, PRICES)
    assert read(page).blocks == [Table(COUNTS), Paragraph(PROSE), Table(PRICES)]


def test_a_spanning_heading_labels_each_of_its_columns():
    page = rule(200, right=390) + centred(100, 219, "Kind") + row(212, ["Town", "Farm"], [210, 330])
    page += rule(216, 160, 260) + rule(216, 280, 380) + row(227, ["", "Old", "New", "Old", "New"])
    page += rule(231, right=390) + row(243, ["red", "1", "2", "3", "4"]) + rule(248, right=390)
    assert rows_of(page) == [
        ["Kind", "Town", "Town", "Farm", "Farm"],
        ["", "Old", "New", "Old", "New"],
        ["red", "1", "2", "3", "4"],
    ]


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_label_of_several_rows_labels_each_but_a_blank_stays_blank(count):
    page = rule(200) + row(212, COUNTS[0]) + rule(216) + centred(100, 222 + 6 * count, "red")
    values = [[f"{n}.1", "9" if n == 1 else ""] for n in range(count)]
    page += "".join(row(228 + 12 * n, ["", *cells]) for n, cells in enumerate(values))
    page += row(228 + 12 * count, COUNTS[2]) + rule(233 + 12 * count)
    assert rows_of(page) == [COUNTS[0], *(["red", *cells] for cells in values), COUNTS[2]]


def test_a_row_of_values_is_no_header():
    values = [*COUNTS[1:], ["green", "5.5", "6.5"]]
    page = rule(200) + "".join(row(212 + 12 * n, cells) for n, cells in enumerate(values)) + rule(241)
    assert rows_of(page) == [["–", "–", "–"], *values]


def test_a_label_that_is_centred_by_chance_keeps_its_column():
    page = rule(200) + text(75, 212, "Set") + text(110, 212, "Kind") + text(230, 212, "Old") + rule(216)
    page += text(75, 228, "A") + text(110, 228, "round red ones") + text(230, 228, "1.5")
    page += text(110, 240, "dark blue") + text(230, 240, "3.5") + rule(245) + upright(200, 200, 245)
    assert rows_of(page)[1:] == [["A", "round red ones", "1.5"], ["", "dark blue", "3.5"]]


def test_a_wrapped_cell_is_one_cell():
    page = rule(200) + row(212, COUNTS[0]) + rule(216) + column(75, 228, ["red and", "round"])
    page += row(228, ["", "1.5", "2.5"]) + row(252, COUNTS[2]) + rule(257)
    assert rows_of(page) == [COUNTS[0], ["red and round", "1.5", "2.5"], COUNTS[2]]


@pytest.mark.parametrize(("y", "cell"), [(230, "1.5$_{0.2}$"), (224, "1.5$^{0.2}$"), (228, "1.5 0.2")])
def test_a_small_number_is_not_glued_to_its_value(y, cell):
    page = rule(200) + row(212, COUNTS[0]) + rule(216) + row(228, ["red", "1.5"]) + text(189, y, "0.2", 7)
    page += centred(240, 228, "2.5") + row(240, COUNTS[2]) + rule(245)
    assert rows_of(page)[1] == ["red", cell, "2.5"]


def test_a_vertical_rule_parts_cells_that_nearly_touch():
    page = rule(200, right=150) + text(75, 212, "ledger") + text(114, 212, "crate") + text(75, 224, "gadget")
    page += text(114, 224, "gizmo") + rule(228, right=150) + upright(112.5, 200, 228)
    blocks = read(column(72, 100) + text(72, 192, "Table 1: Words.") + page).blocks
    assert blocks[1].blocks == [Table([["ledger", "crate"], ["gadget", "gizmo"]])]


def test_turned_headings_stand_over_their_columns():
    turned = "".join(
        f"BT /R 10 Tf 0.5 0.87 -0.87 0.5 {x} {792 - 240} Tm ({words}) Tj ET\n"
        for x, words in [(176, "Old"), (230, "Newest")]
    )
    page = rule(200) + centred(100, 240, "Kind") + turned + rule(244)
    page += row(256, COUNTS[1]) + row(268, COUNTS[2]) + rule(273)
    assert rows_of(page) == [["Kind", "Old", "Newest"], *COUNTS[1:]]


def test_a_table_that_is_printed_sideways():
    sideways = f"q 0 1 -1 0 792 0 cm {text(72, 194, 'Table 1: Counts.')}{table(200, COUNTS)} Q"
    assert read(column(72, 100), sideways).blocks[1:] == [Float("Table 1", "Counts.", [Table(COUNTS)])]


def test_a_table_without_columns_keeps_its_lines():
    page = column(72, 100) + rule(200, right=290) + column(75, 211) + rule(252, right=290)
    blocks = read(page + text(72, 266, "Table 1: A prompt.")).blocks
    assert blocks == [Paragraph(PROSE), Float("Table 1", "A prompt.", [Paragraph(PROSE)])]


def test_a_table_that_is_drawn_gives_its_picture():
    page = column(72, 100) + text(72, 194, "Table 1: Counts.") + "72 500 200 90 re f\n"
    warning = "(No text was found for this table: see PDF page 1.)"
    assert read(page).blocks[1].blocks == [Picture("paper.pdf#page=1&box=70,498,274,592", warning)]


MORE_COUNTS = [["green", "5.5", "6.5"], ["grey", "7.5", "8.5"], ["pink", "9.5", "0.5"]]


@pytest.mark.parametrize(
    "caption", ["Table 3 (continued)", "Table 3. Cont.", "TABLE 3 Continued", "Table 3: Counts (cont.)", ""]
)
@pytest.mark.parametrize("header", [COUNTS[:1], []], ids=["header", "bare"])
def test_a_table_goes_on_over_the_next_pages(caption, header):
    first = column(72, 100) + text(72, 664, "Table 3: Counts.") + table(670, COUNTS)
    rows = [[f"{kind}{page}", *values] for page in "ab" for kind, *values in MORE_COUNTS * 16]

    def page(rows):
        body = "".join(row(112 + 12 * n, cells) for n, cells in enumerate(header + rows))
        under_header = rule(116) if header else ""
        return text(72, 94, caption) + rule(100) + under_header + body + rule(105 + 12 * len(header + rows))

    assert read(first, page(rows[:48]), page(rows[48:]), column(72, 100)).blocks == [
        Paragraph(PROSE),
        Float("Table 3", "Counts.", [Table(COUNTS + rows)]),
        Paragraph(PROSE),
    ]


def test_a_table_that_goes_on_with_other_columns_keeps_both_headers():
    first = column(72, 100) + text(72, 664, "Table 3: Counts.") + table(670, COUNTS)
    second = text(72, 94, "Table 3 (continued). Prices in town.") + table(100, PRICES)
    parts = [Table(COUNTS), Paragraph("(continued). Prices in town."), Table(PRICES)]
    assert read(first, second).blocks[1:] == [Float("Table 3", "Counts.", parts)]


@pytest.mark.parametrize(
    ("top", "second"),
    [
        (200, table(100, COUNTS)),
        (670, column(72, 100) + table(200, COUNTS)),
        (670, text(72, 94, "Table 3: Control counts.") + table(100, COUNTS)),
    ],
    ids=["room left", "text between", "same number"],
)
def test_another_table_on_the_next_page_stays_apart(top, second):
    first = column(72, 100) + text(72, top - 6, "Table 3: Counts.") + table(top, COUNTS)
    assert read(first, second).blocks[1] == Float("Table 3", "Counts.", [Table(COUNTS)])


def test_a_row_that_only_announces_the_next_page_is_left_out():
    first = column(72, 100) + text(72, 664, "Table 3: Counts.") + table(670, COUNTS)
    first += row(727, ["", "", "Continued"]) + rule(732)
    assert read(first, table(100, [COUNTS[0], *MORE_COUNTS])).blocks[1].blocks == [
        Table(COUNTS + MORE_COUNTS)
    ]


def test_a_table_that_may_go_on_says_so():
    first = column(72, 100) + text(72, 664, "Table 3: Counts.") + table(670, COUNTS)
    warning = Paragraph("(This table may go on at the top of PDF page 2.)")
    assert read(first, table(100, PRICES)).blocks[1:] == [
        Float("Table 3", "Counts.", [Table(COUNTS), warning]),
        Table(PRICES),
    ]


def test_a_column_that_counts_up_is_not_taken_for_line_numbers():
    rows = [["Days", "Old", "New"], *([str(days), "1.5", "2.5"] for days in (10, 20, 30, 40))]
    page = text(72, 94, "Table 1: Counts.") + table(100, rows) + column(320, 100) + column(320, 170)
    assert read(page).blocks[0] == Float("Table 1", "Counts.", [Table(rows)])


def test_a_script_of_several_words_before_a_value_stays_whole():
    page = rule(200) + row(212, COUNTS[0]) + rule(216) + row(228, COUNTS[1]) + row(240, COUNTS[2])
    page += (
        centred(100, 252, "green")
        + text(169.5, 249, "abcdefg hi", 5)
        + text(200, 252, "jklmnopq")
        + rule(257)
    )
    assert "$^{abcdefg hi}$jklmnopq" in rows_of(page)[-1][1]


@pytest.mark.parametrize("seed", range(60))
def test_no_arrangement_of_cells_and_rules_loses_any(seed):
    chance = random.Random(seed)
    page, words, y = rule(200, right=390), [], 200
    for _ in range(chance.randint(1, 12)):
        y += chance.choice([12, 12, 15, 24])
        for x in sorted(chance.sample(MIDDLES, chance.randint(1, 5)), reverse=chance.random() < 0.1):
            words.append(chance.choice(["q{}q", "7.{}07"]).format(len(words) + 100))
            page += centred(x + chance.choice([0, 0, 0, 15]), y + chance.choice([0, 0, 0, 0, -6]), words[-1])
        page += chance.choice(["", "", rule(y + 3, right=390), rule(y + 3, 150, 270), upright(140, y - 9, y)])
    page += rule(y + 4, right=390) + chance.choice(["", text(72, y + 18, "Table 1: Counts.")])
    # Outside a table, a number that is off its line counts as raised.
    markdown = normalize("NFKC", to_markdown(read(column(72, 100) + page))).replace("·", ".")
    assert [word for word in words if word not in markdown] == []
