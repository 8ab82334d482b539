import pytest

from refdesk.convert.document import (
    Document,
    Float,
    Formula,
    Heading,
    Labelled,
    Paragraph,
    Picture,
    Statement,
    Table,
)
from refdesk.convert.markdown import to_markdown
from refdesk.errors import NotFoundError
from refdesk.full_text.excerpts import excerpt
from refdesk.full_text.paging import PAGE_CHARS
from refdesk.full_text.paper_text import PaperText
from refdesk.papers.reference import Reference


def text(markdown):
    return PaperText(markdown, id="paper.md", source="local-text")


def paper(*blocks, **fields):
    return text(to_markdown(Document("Lanterns", blocks=[Heading(1, "Method", "1"), *blocks], **fields)))


def table(label, value):
    return Float(label, f"Counts of {value}.", [Table([["Kind", "Count"], ["lamp", value]])])


def shown(paper, section, page=None):
    return excerpt(paper, section=section, find=None, page=page, outline_chars=0)


PAPER = paper(
    Paragraph("We count. Tables 2-4 agree, as do Figs. 1 and 2b. See [12] and Theorem 3.1 of [11]."),
    *(table(f"Table {number}", f"t{place}") for place, number in enumerate(["3", "IV", "A.1", "S3", "31"])),
    Float("Figure 2", "A wick.[^1]", [Picture("img/a wick.png")]),
    Paragraph("Light is scarce. It obeys"),
    Formula(r"\begin{align*} a &= b \tag{7} \\ &= c \tag{8} \end{align*}"),
    Paragraph("where $a$ is light. By (8), it fades. We (7) count nothing."),
    Statement("Theorem 3.1", "Roe", [Paragraph("Wicks burn."), Formula("w=0", "9a"), Paragraph("Always.")]),
    Paragraph("Proof. Plain."),
    Formula("v=0", "9b"),
    footnotes=[Labelled("1", "Of cotton.")],
    references=[
        Reference(label="11", text="Max Poe. On wax. Journal of Light, 2019."),
        Reference(label="12", text="Jane Roe and Max Poe. On oil. Journal of Light, 2020."),
    ],
)


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("Table 3", ["Table 3", "tab. 3", "TABLE III", "table3", "Table~3:"]),
        ("Table IV", ["Table 4", "tab iv"]),
        ("Table A.1", ["Table A1", "table a.1"]),
        ("Table S3", ["S3", "Supplementary Table 3", "S3 Table"]),
        ("Figure 2", ["Fig 2b", "Fig.2", "Figure 2(b)"]),
        ("Equation 7", ["Eq. (7)", "(7)", "eqn 7"]),
        ("Theorem 3.1", ["Thm 3.1", "theorem 3.1."]),
        ("Footnote 1", ["footnote 1", "[^1]"]),
        ("[12]", ["[12]", "ref 12", "Ref. [12]", "Roe, 2020", "Roe and Poe (2020)"]),
    ],
)
def test_a_part_is_found_as_people_type_its_name(label, names):
    for name in names:
        assert shown(PAPER, name).details["part"] == label


@pytest.mark.parametrize("name", ["Table 1", "Table 3.1", "Lemma 3.1", "(7b)", "[1]", "Poe, 2020", "Fig. 3"])
def test_no_other_part_stands_in_for_an_absent_one(name):
    with pytest.raises(NotFoundError, match="It has"):
        PAPER.section(name)


def test_a_part_comes_whole_and_alone():
    (figure,) = PAPER.parts("Figure 2")
    assert figure.text == "**Figure 2:** A wick.[^1]\n\n![image](img/a%20wick.png)\n\n[^1]: Of cotton."
    assert shown(PAPER, "Figure 2").pictures == ["img/a%20wick.png"]
    assert PAPER.section("Thm 3.1") == "**Theorem 3.1** (Roe) Wicks burn.\n\n$$\nw=0 \\tag{9a}\n$$\n\nAlways."
    lead_in, formula, lead_out = PAPER.parts("(8)")[0].text.split("\n\n")
    assert (lead_in, lead_out) == ("It obeys", "where $a$ is light.")
    assert "a &= b" in formula
    assert [part.label for part in PAPER.parts("(9)")] == ["Equation 9a", "Equation 9b"]


@pytest.mark.parametrize(
    ("name", "count"),
    [("Table 3", 1), ("Table IV", 1), ("Table 31", 0), ("Fig. 2", 1), ("(8)", 1), ("(7)", 0), ("[12]", 1)],
)
def test_the_sentences_that_refer_to_a_part(name, count):
    assert [mention.section for mention in PAPER.parts(name)[0].mentions] == ["1 Method"] * count


def test_a_number_that_is_used_twice_is_said():
    answer = shown(paper(table("Table 1", "first"), table("Table 1", "second")), "Table 1")
    assert "2 parts have this number" in answer.note
    assert "first" in answer.text
    assert "second" in answer.text


def test_a_section_may_have_the_name_of_a_part():
    headings = [Heading(1, "Table 1"), Heading(1, "Example 2: a lamp"), Heading(1, "Proof of Lemma 4")]
    named = paper(table("Table 1", "x"), *headings, Heading(1, "Study 3"))
    assert [named.section(name)[:2] for name in ("Table 1", "Example 2", "study 3", "tab. 1")] == [
        "##", "##", "##", "**",
    ]  # fmt: skip
    with pytest.raises(NotFoundError):
        named.section("Lemma 4")


@pytest.mark.parametrize(
    ("layout", "paired"),
    [("1a2b", "12"), ("a1b2", "12"), ("a1.2b", "12"), ("a.1b.2", ""), ("1b2", ""), ("a1b", ""), ("1.b2", "")],
)
def test_without_end_marks_a_caption_never_gets_another_tables_numbers(layout, paired):
    pieces = {"1": "**Table 1:** Lamps.", "2": "Table 2. Wicks.", ".": "A note."}
    pieces |= {"a": "| x |\n|---|\n| 111 |", "b": "| x |\n|---|\n| 222 |"}
    old = text("\n\n".join(pieces[piece] for piece in layout))
    for number, other in ("12", "21"):
        if number in layout:
            (part,) = old.parts(f"Table {number}")
            assert (number * 3 in part.text, part.is_whole) == (number in paired,) * 2
            assert other * 3 not in part.text
            for passage in old.find(f"Table {number}"):
                assert not (pieces[number] in passage.text and other * 3 in passage.text)


LONG = paper(
    Paragraph("Table 1 is long."),
    Float(
        "Table 1",
        "All lamps.",
        [
            Table(
                [["Lamp", "Hours", "Hours"], ["Lamp", "day", "night"]]
                + [[f"lamp{n}", f"{n}.5", "0"] for n in range(2000)]
            )
        ],
    ),
    table("Table 2", "few"),
)
HEADER = "| Lamp | Hours | Hours |\n|---|---|---|\n| Lamp | day | night |\n"


def test_each_page_of_a_long_table_has_its_caption_and_header():
    count = shown(LONG, "Table 1", 1).details["pages"]
    pages = [shown(LONG, "Table 1", page).text for page in range(1, count + 1)]
    assert count > 2
    assert all(page.startswith("**Table 1:** All lamps.") and HEADER in page for page in pages)
    assert max(map(len, pages)) <= PAGE_CHARS
    assert "".join(pages).count("| lamp") == 2000


@pytest.mark.parametrize("words", ["lamp1500", "1500.5"])
def test_find_gives_a_cell_with_its_caption_and_header(words):
    best = LONG.find(words)[0].text
    assert best.startswith(f"**Table 1:** All lamps.\n\n{HEADER}")
    assert "| lamp1500 | 1500.5 | 0 |" in best
    assert best.endswith("more lines not shown)")


def test_find_gives_a_named_table_first():
    assert PAPER.find("table 4")[0].text == PAPER.parts("Table IV")[0].text


def test_the_outline_lists_floats_as_far_as_they_fit():
    assert "- Table IV: Counts of t1. (p. 1)" in PAPER.summary(4000)
    many = paper(*(table(f"Table {number}", "x") for number in range(1, 200))).summary(1500)
    assert "- 1 Method" in many
    assert many.endswith("Table 1 to Table 199 (199)")
