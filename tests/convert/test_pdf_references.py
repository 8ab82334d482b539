import pytest

from refdesk.convert.markdown import to_markdown
from refdesk.convert.pdf.characters import Joiner
from tests.convert.test_pdf import LINES, PROSE, column, read, text

NAMES = ["Doe", "Moe", "Noe", "Poe", "Roe", "Zoe"]
OPENING = text(72, 60, "On Gadgets", 18) + column(72, 100)
HEADING = text(72, 200, "References", 12, "B")
LABELS = {
    "bracketed": ("[{}] ", "123456"),
    "numbered": ("{}. ", "123456"),
    "in parentheses": ("({}) ", "123456"),
    "bare": ("{} ", "123456"),
    "alpha": ("[{}] ", [f"{name}+19" for name in NAMES]),
    "named": ("[{}] ", [f"{name} et al., 2019" for name in NAMES]),
    "hanging": ("{}", [""] * 6),
}


def entry(name):
    return [f"{name}, J. Counting the gadgets kept", "in ledgers. Gadget Press, 2019."]


def listing(y=220, names=NAMES, style="hanging", labels=None):
    form, usual = LABELS[style]
    page = ""
    for index, (name, label) in enumerate(zip(names, labels or usual, strict=False)):
        first, second = entry(name)
        page += text(72, y + 24 * index, form.format(label) + first) + text(90, y + 24 * index + 12, second)
    return page


def texts(document):
    return [reference.text for reference in document.references]


WHOLE = [" ".join(entry(name)) for name in NAMES]


@pytest.mark.parametrize("heading", [HEADING, ""], ids=["heading", "no heading"])
@pytest.mark.parametrize("style", LABELS)
def test_a_list_keeps_its_labels_and_ends_before_an_untitled_appendix(style, heading):
    document = read(OPENING + heading + listing(style=style), column(72, 100))
    assert texts(document) == WHOLE
    assert [reference.label for reference in document.references] == list(LABELS[style][1])
    assert to_markdown(document).count(PROSE) == 2


@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("x", [40, 400], ids=["left", "right"])
@pytest.mark.parametrize("style", ["bare", "hanging"])
def test_line_numbers_stay_out_of_a_list(style, x, step):
    def numbers(first, count):
        return "".join(
            text(x, 220 + 12 * n, str(first + n), 6) for n in range(count) if (first + n) % step == 0
        )

    body = text(72, 60, "On Gadgets", 18) + column(72, 220, LINES[:3] * 7) + numbers(1, 21)
    document = read(body, HEADING + listing(style=style) + numbers(22, 12))
    assert texts(document) == WHOLE
    assert [block.text for block in document.blocks] == [" ".join(LINES[:3] * 7)]


@pytest.mark.parametrize("style", ["bracketed", "hanging"])
def test_an_entry_goes_on_past_a_footnote_and_a_float(style):
    first, second = entry("Zoe")
    cut = text(72, 340, LABELS[style][0].format(LABELS[style][1][-1]) + first)
    note = text(72, 697, "1", 6) + text(76, 700, "Counted again in 2020.", 9)
    figure = text(200, 100, "Gadgets in stock") + text(72, 130, "Figure 1: The ledger of 2019.")
    page = OPENING + HEADING + listing(names=NAMES[:5], style=style) + cut + note
    document = read(page, figure + text(90, 180, second))
    assert texts(document) == WHOLE
    assert all(words in to_markdown(document) for words in ("Counted again", "in stock", "ledger of 2019"))


@pytest.mark.parametrize("heading", ["Supplementary References", "Methods"])
def test_a_second_list_follows_the_first(heading):
    first = OPENING + HEADING + listing(names=NAMES[:3], style="numbered")
    second = text(72, 100, "Appendix", 12, "B") + column(72, 120) + text(72, 200, heading, 12, "B")
    document = read(first, second + listing(names=NAMES[3:], style="numbered", labels="456"))
    assert texts(document) == WHOLE


def test_numbered_steps_are_no_reference_list():
    steps = [f"{n}. Count the gadgets that came in 2019." for n in range(1, 7)]
    assert read(OPENING + column(72, 220, steps)).references == []


def test_raised_citations_become_bracketed_but_powers_do_not():
    def line(y, before, mark, after):
        x = 72 + 6 * len(before)
        return text(72, y, before) + text(x, y - 4, mark, 7) + text(x + 4.2 * len(mark) + 6, y, after)

    page = (
        text(72, 60, "On Gadgets", 18)
        + line(100, "Gadgets are counted.", "1,2", "We took")
        + line(112, "the large gadget XK2210", "3-5", "and")
        + line(124, "put it on a shelf of 4 cm", "2", "in all.")
        + line(136, "It weighs about 3x10", "4", "grams.")
    )
    markdown = to_markdown(read(page + HEADING + listing(style="numbered")))
    assert (
        "counted [1, 2]. We took the large gadget XK2210 [3–5] and put it on a shelf of 4 cm² in" in markdown
    )
    assert "3x10⁴ grams" in markdown


def test_a_large_running_head_that_changes_sides_is_dropped():
    heads = ["ARTICLE GADGET LETTERS", "GADGET LETTERS ARTICLE"] * 2
    pages = [text(72, 40, head, 15, "B") + column(72, 200) for head in heads]
    assert "ARTICLE" not in to_markdown(read(OPENING, *pages))


@pytest.mark.parametrize(
    ("lines", "space"),
    [
        (["https://example.org/", "gadget-counts, 2019."], ""),
        (["https://example.org/forum?", "id=a1."], ""),
        (["https://doi.org/10.1234/gadget.", "7790115."], ""),
        (["arXiv:2110.", "06197, 2021."], ""),
        (["arXiv:2110.06197.", "12 pages."], " "),
        (["https://example.org/a.", "2019."], " "),
        (["https://example.org/", "and others"], " "),
    ],
)
def test_addresses_are_joined(lines, space):
    assert Joiner(lines).join(lines) == space.join(lines)
