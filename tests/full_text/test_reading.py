import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refdesk.errors import InvalidInputError, NotFoundError
from refdesk.full_text.paging import PAGE_CHARS, paginate
from refdesk.full_text.paper_text import PaperText

HEADINGS = [
    "## Abstract",
    "## 1 Introduction",
    "### A Short History",
    "## 2 Prior Work",
    "## 3 Methodology",
    "### 3.1 Setup",
    "### 3.10 Training the Lanterns",
    "## 4 Experiments",
    "### 4.1 Setup",
    "## References",
    "## Appendix A Proofs",
    "### A.1 Proof of the Bound",
]


def paper(*parts):
    return PaperText("\n\n".join(["# Lanterns", *parts]) + "\n", id="arxiv:2101.00001", source="arxiv-source")


PAPER = paper(*(f"{heading}\n\nWords." for heading in HEADINGS))


@pytest.mark.parametrize(
    ("wanted", "heading"),
    [
        ("3", "3 Methodology"),
        ("3.1", "3.1 Setup"),
        ("Section 3.10", "3.10 Training the Lanterns"),
        ("§4.", "4 Experiments"),
        ("IV", "4 Experiments"),
        ("a", "Appendix A Proofs"),
        ("appendix A.1", "A.1 Proof of the Bound"),
        ("appendix", "Appendix A Proofs"),
        ("methods", "3 Methodology"),
        ("the approach", "3 Methodology"),
        ("intro", "1 Introduction"),
        ("experimnets", "4 Experiments"),
        ("experiments and results", "4 Experiments"),
        ("related work", "2 Prior Work"),
        ("bibliography", "References"),
        ("4.1 Setup", "4.1 Setup"),
        ("## 3 Methodology", "3 Methodology"),
    ],
)
def test_a_section_is_found_by_number_or_approximate_name(wanted, heading):
    assert PAPER.sections(wanted)[0].heading == heading


@pytest.mark.parametrize("wanted", ["7", "3.2", "limitations", "future work", "the", "?"])
def test_a_missing_section_is_an_error_that_lists_the_others(wanted):
    with pytest.raises(NotFoundError, match="3 Methodology; 4 Experiments"):
        PAPER.section(wanted)


def test_a_section_holds_its_subsections_and_no_more():
    assert PAPER.section("4") == "## 4 Experiments\n\nWords.\n\n### 4.1 Setup\n\nWords.\n\n"


def test_roman_numbers_answer_to_arabic_ones():
    text = paper("## III Method", "### III-B2 Wicks", "## IX End")
    assert [text.sections(n)[0].heading for n in ("3", "3.b2", "9")] == [
        "III Method",
        "III-B2 Wicks",
        "IX End",
    ]


def test_a_comment_in_code_is_no_heading():
    text = paper("## 1 Code", "````\n# a comment\n```\n## another\n````", "## 2 End")
    assert [section.heading for section in text.outline] == ["1 Code", "2 End"]


def test_passages_come_best_first_with_their_section_and_formula():
    filler = "The night is long and the rate of sleep is high. " * 10
    text = paper(
        "## 1 Introduction", filler, "## 2 Training", filler,
        "We tune the learning rates by " + "a simple rule, " * 30, "$$\n\\eta = 1/t\n$$", filler,
        "## References", "[1] Roe. On the learning rate.",
    )  # fmt: skip
    best = text.find("Learning rate")[0]
    assert (best.section, best.text[:7], best.text[-2:]) == ("2 Training", "We tune", "$$")
    assert text.find("\\eta")[0] == best
    assert text.find("zebra") == []


def test_words_are_found_whatever_their_accents_or_script():
    text = paper("## 1 One", "The Fréchet distance.", "## 2 Two", "我们研究灯笼的数量。")
    assert [text.find(words)[0].section for words in ("frechet", "灯笼")] == ["1 One", "2 Two"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["x", "word ", "\n", "\n\n", "\n\n## H"]), st.integers(1, 9000))))
def test_pages_join_to_exactly_the_text(runs):
    text = "".join(piece * times for piece, times in runs)
    pages = paginate(text)
    assert "".join(pages) == text
    assert max(map(len, pages)) <= PAGE_CHARS


@pytest.mark.parametrize("number", [0, -1, 2])
def test_a_page_out_of_range_is_an_error(number):
    with pytest.raises(InvalidInputError, match="from 1 to 1"):
        PAPER.page(number)


def test_a_summary_drops_deeper_headings_first_and_says_so():
    sections = [f"## {n} Part\n\n" + "\n\n".join(f"### {n}.{m} Detail" for m in range(20)) for n in range(30)]
    summary = paper("## Abstract", "Few lanterns suffice.", *sections).summary(1500)
    assert len(summary) <= 1500
    assert all(part in summary for part in ("Few lanterns suffice.", "- 29 Part", "600 more headings"))


def test_a_page_of_chinese_stays_under_the_harness_cut():
    text = "深度学习的方法。" * 8000
    pages = paginate(text)
    assert "".join(pages) == text
    assert max(len(page.encode()) for page in pages) < 48_000


@pytest.mark.parametrize(("source", "is_told"), [("local-pdf", True), ("arxiv-source", False)])
def test_the_outline_of_a_pdf_says_that_its_pages_are_not_the_printed_ones(source, is_told):
    text = PaperText("# Lanterns\n\n## 1 Light\n\nThey shine.\n", id="paper", source=source)
    assert ("not the PDF's pages" in text.summary(1000)) == is_told
