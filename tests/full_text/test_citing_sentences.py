import pytest

from refdesk.full_text.citing import Mention, mentions_of
from refdesk.full_text.paper_text import PaperText
from refdesk.full_text.sentences import LONGEST_SENTENCE
from refdesk.papers.reference import Reference

NUMBERS = [str(number) for number in range(1, 9)]
NAMES = [
    "Roe et al., 2020a",
    "Roe et al., 2020b",
    "Roe and Poe, 2019",
    "Poe, 2019",
    "Poe, 2018",
    "van Döe, 2001",
]


def mentions(markdown, labels):
    text = PaperText(markdown, id="x", source="local-source")
    return mentions_of(text, [Reference(label=label) for label in labels])


def cited(markdown, labels):
    return [place for place, found in enumerate(mentions(markdown, labels), 1) if found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lamps[2] glow [3, 5–7].", [2, 3, 5, 6, 7]),
        ("Lamps glow [3]–[5], [8].", [3, 4, 5, 8]),
        ("By [see 2, Theorems 3, 4] and [5, p. 6].", [2, 5]),
        ("It lies in [0, 1], in the range [1, 5] or the interval [1, |I|], or in [2, 500] or [1, 2.5].", []),
        ("Take $x \\in [1, 2]$, `a[3]` and x[4].[^5]\n\n$$\n[6]\n$$\n\n```\n[7]\n```", []),
        ("**Figure 1:** From [1].\n\n| Lamp [2] | 3 |\n\n[^1]: See [4].\n\n- As in [5]", [1, 2, 4, 5]),
        ("## References\n\n[1] J. Roe, in [2], 2020.\n\n## A Proofs\n\nBy [3].", [3]),
        ("By (1) and (2), see [3, 4].", [3, 4]),
        ("Lamps glow (1, 2) and fade (3–6), by Eq. (7).", [1, 2, 3, 4, 5, 6]),
        ("Lamps glow${}^{1-5}$ on 3 m${}^{8}$.", [1, 2, 3, 4, 5]),
        ("By [1].\n\n## Supplement: More\n\nBy [2].\n\n### References of the supplement\n\n[2] X.", [1]),
    ],
)
def test_numbers(text, expected):
    assert cited(text, NUMBERS) == expected


def test_letter_labels():
    assert cited("See [RP20, Doe+19, Lemma 2].", ["RP20", "Poe18", "Doe+19"]) == [1, 3]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Roe et al. (2020a,b) agree.", [1, 2]),
        ("It glows (e.g., Roe & Poe 2019; Roe *et al.*, 2020b, p. 3).", [2, 3]),
        ("Poe's [2018, 2019] lamps.", [4, 5]),
        ("On the datasetPoe (2018).", [5]),
        ("Van Doe (2001) agrees.", [6]),
        ("The Poe 2019 meeting, and Moe (2019).", []),
    ],
)
def test_names_and_years(text, expected):
    assert cited(text, NAMES) == expected


def test_sentences_and_sections():
    sentence = "J. Roe et al. [1] show, e.g. in Fig. 3, that $a. B$ is 2.5 vs. Poe's 3 [1]."
    text = f"# Lamps\n\n## 1 Light\n\n### 1.1 Wicks\n\nIt is old. {sentence} It fades. [2] Moths come."
    assert mentions(text, NUMBERS)[:2] == [
        [Mention("1.1 Wicks", sentence)],
        [Mention("1.1 Wicks", "It fades. [2]")],
    ]


def test_a_long_sentence_is_cut_around_its_citation():
    words = " ".join(["lamp"] * 1000)
    [[mention]] = mentions(f"{words} [1] {words}", ["1"])
    assert len(mention.sentence) <= LONGEST_SENTENCE
    assert "lamp [1] lamp" in mention.sentence
