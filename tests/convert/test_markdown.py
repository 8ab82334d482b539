import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refdesk.convert.document import (
    Caption,
    Code,
    Document,
    Formula,
    Heading,
    Items,
    Labelled,
    Paragraph,
    Quote,
    Table,
)
from refdesk.convert.markdown import MAX_LINE, escape, to_markdown
from refdesk.papers.reference import Reference


def written(*blocks):
    return to_markdown(Document(blocks=list(blocks)))


def test_a_whole_paper():
    document = Document(
        title="On Gadgets",
        authors=["Jane Roe", "Max Poe"],
        abstract=[Paragraph("We count gadgets.")],
        blocks=[
            Heading(1, "Method", "3"),
            Paragraph("We add[^1] them [1]:"),
            Formula("a +\n b", "2"),
            Heading(2, "Steps", "3.1"),
            Items([[Paragraph("Look"), Items([[Paragraph("twice")]])], [Paragraph("Count")]], ordered=True),
            Caption("Table 1", "Counts."),
            Table([["Kind", "Count"], ["red"]]),
            Quote([Heading(1, "Note"), Paragraph("Mind the gap.")]),
            Code("x = 1\n# done", "python"),
        ],
        footnotes=[Labelled("1", "By hand."), Labelled("2", "Unused.")],
        references=[
            Reference(label="1", text="M. Poe. Widgets."),
            Reference(label="", text="J. Roe. Gizmos."),
        ],
    )
    assert to_markdown(document).split("\n\n") == [
        "# On Gadgets",
        "Jane Roe, Max Poe",
        "## Abstract",
        "We count gadgets.",
        "## 3 Method",
        "We add[^1] them [1]:",
        "$$\na + b \\tag{2}\n$$",
        "[^1]: By hand.",
        "### 3.1 Steps",
        "1. Look",
        "   - twice\n2. Count",
        "**Table 1:** Counts.",
        "| Kind | Count |\n|---|---|\n| red |  |",
        "> **Note**\n>\n> Mind the gap.",
        "```python\nx = 1\n# done\n```",
        "## References",
        "[1] M. Poe. Widgets.",
        "J. Roe. Gizmos.",
        "## Footnotes",
        "[^2]: Unused.\n",
    ]


@pytest.mark.parametrize(
    ("plain", "safe"),
    [
        ("snake_case, 2 * 3, a < b, [1], C:\\dir, #1", "snake_case, 2 * 3, a < b, [1], C:\\dir, #1"),
        ("$5 for *all* _of_ `it`", r"\$5 for \*all\* \_of\_ \`it\`"),
        ("<b> [^1] [a](b) \\", r"\<b> \[^1] [a\](b) \\"),
    ],
)
def test_escape_touches_only_what_would_be_markup(plain, safe):
    assert escape(plain) == safe


@pytest.mark.parametrize("start", ["# of runs", "``` x", "~~~", "- ## x", "$$", "==="])
def test_prose_never_opens_a_block(start):
    for text in (start, "x" * 1799 + " " + start):
        assert "\\" in written(Paragraph(text)).splitlines()[-1]


@pytest.mark.parametrize(("words", "titled"), [(10, False), (1000, True)])
def test_a_letter_without_sections_is_not_all_abstract(words, titled):
    letter = Document(abstract=[Paragraph("In short.")], blocks=[Paragraph("word " * words)])
    assert ("## Main text" in to_markdown(letter)) == titled


def test_code_cannot_close_its_fence():
    assert written(Code("```\n# x")) == "````\n```\n# x\n````\n"


def test_bars_stay_inside_their_cell():
    assert written(Table([["a|b", r"$|x|+\|y\|$"]])).startswith(
        r"| a\|b | $\vert{}x\vert{}+\Vert{}y\Vert{}$ |"
    )


def nested(block, depth):
    for _ in range(depth):
        block = Items([[Quote([block])]], ordered=True)
    return block


@pytest.mark.parametrize("unit", ["q", "qq ", "q. ", "\\q", "q`"])
@pytest.mark.parametrize(
    "make",
    [
        Paragraph,
        Formula,
        Code,
        lambda text: Heading(1, text),
        lambda text: Caption(text, text),
        lambda text: Table([[text, "a"], ["b", text]]),
        lambda text: Table([text.split("q"), ["q"] * text.count("q")]),
        lambda text: nested(Paragraph(text), 60),
    ],
)
def test_long_text_is_wrapped_and_kept(make, unit):
    block = make(unit * 5000)
    markdown = written(block)
    assert max(map(len, markdown.splitlines())) <= MAX_LINE
    assert markdown.count("q") == repr(block).count("q")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.sampled_from("#`~ \n\r\t\x00\x1b\x1f\x85\u2028\ud800a-")))
def test_any_text_gives_printable_lines_and_no_heading(text):
    markdown = written(Paragraph(text), Formula(text), Caption("", text), Items([[Paragraph(text)]]))
    assert not re.search(r"^ *(- )*(#+ |```|~~~)", markdown, re.MULTILINE)
    for output in (markdown, written(Code(text, text), Table([[text]]), Heading(1, text))):
        assert not any(unicodedata.category(c) in ("Cc", "Cs", "Zl") for c in output.replace("\n", ""))
