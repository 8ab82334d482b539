"""Decoding and escaping share one table, and agree."""

import random
import unicodedata

import pytest

from refdesk.matching.titles import title_key
from refdesk.papers.words import words
from refdesk.tex.decoding import untex
from refdesk.tex.escaping import escape, paired
from refdesk.tex.symbols import ACCENTS, CHARACTERS

# TeX has no command of their own for these: they are typed as dashes, quotes or Latin letters.
TYPED_OTHERWISE = "–—‘’“”µΑΒΕΖΗΙΚΜΝΡΤΧ"
ALPHABET = [
    *sorted(set(CHARACTERS.values()) - set(TYPED_OTHERWISE)),
    *(unicodedata.normalize("NFC", letter + mark) for letter in "aiuE" for mark in ACCENTS.values()),
    *"≤≠∀ℵ½⊕²₃ễặǭ面 abc12",
]


def test_whatever_is_escaped_is_read_back():
    generator = random.Random(0)
    for text in (*ALPHABET, *("".join(generator.choices(ALPHABET, k=8)) for _ in range(1000))):
        assert untex(paired(escape(text))) == text


@pytest.mark.parametrize("title", ["Proofs over ±1", "Beating √n", "P ≠ NP", "Java™", "Nguyễn ≤ x²"])
def test_an_escaped_title_is_the_same_title(title):
    assert title_key(escape(title)) == title_key(title)


@pytest.mark.parametrize(
    ("title", "filed_under"),
    [
        (r"$\pm$1 and $x{\leq}y$", "pm1 and xleqy"),
        (r"\(\ell _1\) and \(\sqrt{n}\)", "l 1 and sqrtn"),
        (r"$f\{x\}\cdot \varepsilon$", "fxcdot epsilon"),
        (r"Java\texttrademark in $n \times n$", "javain n n"),
    ],
)
def test_titles_that_hold_tex_keep_the_words_of_index_format_1(title, filed_under):
    assert " ".join(words(title)) == filed_under
