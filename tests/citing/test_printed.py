"""Printed citations, all invented."""

import random

import pytest

from refdesk.formats.printed.parser import is_citation, read_citation
from refdesk.papers.people import parse_name
from refdesk.papers.refs import looks_like_citation

TITLE = "Moths, bats and lanterns"
JOURNAL = "Journal of Night Studies"
ARTICLES = {
    "ACM": f"Jane Roe and Max van Poe. 2021. {TITLE}. {JOURNAL} 12, 3 (March 2021), 45–67.",
    "ACL": f"Jane Roe and Max van Poe. 2021a. {TITLE}. *{JOURNAL}*, 12(3):45–67.",
    "plain": f"[7] Jane A. Roe and Max van Poe. {TITLE}. {JOURNAL}, 12(3):45–67, 2021. 3, 5",
    "IEEE": f"J. Roe and M. van Poe, “{TITLE},” {JOURNAL}, vol. 12, no. 3, pp. 45–67, Mar. 2021.",
    "APA": f"Roe, J. A., & van Poe, M. (2021). {TITLE}. {JOURNAL}, 12(3), 45-67. (Cited on page 3.)",
    "LNCS": f"7. Roe, J.A., van Poe, M.: {TITLE}. {JOURNAL} **12**(3), 45–67 (2021)",
    "AMS": f"J. Roe and M. van Poe, *{TITLE}*, {JOURNAL} **12** (2021), no. 3, 45–67.",
    "Elsevier": f"J. Roe, M. van Poe, {TITLE}, {JOURNAL} 12 (3) (2021) 45–67.",
    "Vancouver": f"Roe JA, van Poe M. {TITLE}. {JOURNAL}. 2021 Mar;12(3):45-67.",
    "Chicago": f'Roe, Jane, and Max van Poe. "{TITLE}." {JOURNAL} 12, no. 3 (2021): 45-67.',
    "biblatex": f"Jane Roe and Max van Poe. “{TITLE}”. In: {JOURNAL} 12.3 (2021), pp. 45–67.",
}


def families(reference):
    return [parse_name(name).given_family_suffix[1] for name in reference.authors.names]


def place(reference):
    return (*reference.venues, reference.volume, reference.number, reference.pages, reference.year)


@pytest.mark.parametrize("text", ARTICLES.values(), ids=ARTICLES)
def test_every_style_gives_the_same_fields(text):
    reference = read_citation(text)
    assert (reference.title, reference.other_titles) == (TITLE, ())
    assert families(reference) == ["Roe", "van Poe"]
    assert place(reference) == (JOURNAL, "12", "3", "45-67", 2021)
    assert (reference.kind, reference.is_paper, reference.is_preprint) == ("article", True, False)
    assert looks_like_citation(text)
    assert is_citation(text)


@pytest.mark.parametrize(
    ("text", "title", "expected"),
    [
        (
            "Roe, J. & Poe, M. Moths. Nat. Moths 12, 45–67 (2021).",
            "Moths",
            ("Nat. Moths", "12", "", "45-67", 2021),
        ),
        (
            "J. Roe and M. Poe, Phys. Moth. B **12**, 045067 (2021).",
            "",
            ("Phys. Moth. B", "12", "", "045067", 2021),
        ),
        ("J. Roe et al., Nucl .Moth .B12 ( 2021)45 .", "", ("Nucl. Moth. B", "12", "", "45", 2021)),
        ("Roe J., Poe M., 2021, MNRAS, 12, 45", "", ("MNRAS", "12", "", "45", 2021)),
        ("J. Roe. Paper Lanterns. Optics 3, 45 (2021).", "Paper Lanterns", ("Optics", "3", "", "45", 2021)),
        (
            "J. Roe. Moths. In Ana Doe, editor, MOTH, pages 1998–2005, 2021.",
            "Moths",
            ("MOTH", "", "", "1998-2005", 2021),
        ),
        (
            "Roe, J.: Moths. In: Doe, A. (eds.) MOTH. LNCS, vol. 99, pp. 4–9. Springer (2021)",
            "Moths",
            ("MOTH", "", "", "4-9", 2021),
        ),
        ("J. Roe. Moths. In MOTH, Oslo, June 4-9, 2023a.", "Moths", ("MOTH", "", "", "", 2023)),
        ("J. Roe. Moths. Moth Letters, 12(3), 2023a.", "Moths", ("Moth Letters", "12", "3", "", 2023)),
        ("J. Roe. Moths. Springer, Berlin, 2021.", "Moths", ("", "", "", 2021)),
        ("J. Roe. Moths. https://example.org/1999. Accessed: 3 May 2024.", "Moths", ("", "", "", None)),
    ],
)
def test_a_field_is_right_or_empty(text, title, expected):
    reference = read_citation(text)
    assert (reference.title, place(reference)) == (title, expected)


def test_a_meetings_number_is_no_volume():
    reference = read_citation(
        "J. Roe. Moths. Advances in Neural Information Processing Systems, 30:4–9, 2017."
    )
    assert (reference.volume, reference.pages, reference.year) == ("", "4-9", 2017)


@pytest.mark.parametrize(
    "title",
    [
        "Do moths sleep? A survey",
        "Do moths sleep?",
        "Moths vs. bats in the U.S. economy",
        "“Why fly at night?”: Asking moths",
        "Moth 2.0: 1,000 lanterns",
        "The $a*b*c$ of moths",
    ],
)
def test_marks_within_a_title_do_not_end_it(title):
    stop = "" if title.endswith("?") else "."
    assert read_citation(f"Jane Roe. {title}{stop} In MOTH, 2021.").title == title


def test_a_doubtful_bound_gives_another_title():
    reference = read_citation("Jane Roe. Moths of the moon. Their habits and ways. In MOTH, 2021.")
    assert reference.title == "Moths of the moon"
    assert reference.other_titles == ("Moths of the moon. Their habits and ways",)


@pytest.mark.parametrize(
    ("end", "ids"),
    [
        ("doi: 10.1234/moth.2021.7.", {"doi:10.1234/moth.2021.7": "doi"}),
        ("https: //doi.org/10.1234/ moth.2021. 7890", {"doi:10.1234/moth.2021.7890": "doi"}),
        ("doi: 10.1234/moth.7. 3, 5", {"doi:10.1234/moth.7": "doi"}),
        ("doi: 10.1234/moth.7. Cited on pages 3 and 5.", {"doi:10.1234/moth.7": "doi"}),
        ("doi: 10.1234/moth.7. URL https://example.org/a.", {"doi:10.1234/moth.7": "doi"}),
        ("[link](https://doi.org/10.1234/a(21)7)", {"doi:10.1234/a(21)7": "doi"}),
        ("https://doi.org/10.5555/123.456", {}),
        ("arXiv preprint arXiv:2101. 00001v2 [cs.CL].", {"arxiv:2101.00001": "eprint"}),
        ("CoRR, abs/2101.00001.", {"arxiv:2101.00001": "eprint"}),
        ("URL https://arxiv. org/abs/2101.00001.", {"arxiv:2101.00001": "url"}),
    ],
)
def test_ids(end, ids):
    reference = read_citation(f"Jane Roe. 2021. Moths. {end}")
    assert (reference.title, reference.ids) == ("Moths", ids)
    assert reference.is_preprint == ("arxiv" in str(ids))


def test_an_impossible_arxiv_id_is_reported():
    assert read_citation("Jane Roe. Moths. arXiv:2113.00001, 2021.").bad_ids == {"eprint": "2113.00001"}


def test_a_citation_that_runs_on_takes_nothing_from_the_next():
    first = "Jane Roe. Moths. In MOTH, 2021."
    reference = read_citation(f"{first} Max Poe and Ana Doe. Bats of the moon. arXiv:2201.00001, 2022.")
    assert (reference.year, reference.ids) == (2021, {})


@pytest.mark.parametrize(
    ("end", "kind", "is_paper"),
    [
        ("Example University Press, 2021.", "book", False),
        ("PhD thesis, Example University, 2021.", "phdthesis", False),
        ("Technical Report 7, Example Labs, 2021.", "techreport", False),
        ("https://example.org/moths, 2021.", "online", False),
        ("https://openreview.net/forum?id=none, 2021.", "misc", True),
        ("In MOTH, 2021. URL https://github.com/example/moths.", "inproceedings", True),
        ("Night Software, 2021.", "misc", True),
        ("2021.", "misc", True),
    ],
)
def test_only_what_plainly_is_something_else_is_no_paper(end, kind, is_paper):
    reference = read_citation(f"Jane Roe. Moths. {end}")
    assert (reference.kind, reference.is_paper) == (kind, is_paper)


def test_a_title_cut_wrongly_does_not_make_a_paper_a_web_page():
    text = (
        "Jane S. Roe Max Poe Ana T. J. Doe Ida Loe, Al Moe. Moths. In MOTH, 2021. URL https://example.org/a."
    )
    assert read_citation(text).is_paper


@pytest.mark.parametrize(
    "text",
    [
        "Roe, J. and Poe, M. Moth Net: Pale Moths. In MOTH, 2021.",
        "J. Roe, M. Poe, Moth Net: Pale Moths, Studies of the night 3 (2021) 4–9.",
        "J. Roe, M. Poe, Pale Moths, J. Moth. Res. 3 (2021) 4–9.",
    ],
)
def test_neither_title_nor_journal_is_a_person(text):
    reference = read_citation(text)
    assert families(reference) == ["Roe", "Poe"]
    assert reference.title == ("Moth Net: Pale Moths" if "Net" in text else "Pale Moths")


def test_labels_and_cut_lists():
    reference = read_citation("[12] Jane Roe, Max Poe, et al. Moths. In MOTH, 2021.")
    assert (reference.label, reference.text[:8]) == ("12", "Jane Roe")
    assert (families(reference), reference.authors.is_cut) == (["Roe", "Poe"], True)
    assert read_citation("[12] Jane Roe. Moths.", label="Roe21").label == "Roe21"


@pytest.mark.parametrize(
    "text",
    [
        "Roe et al. 2017. Moths are all you need",
        "Roe et al., Moths are all you need",
        "Roe and Poe (2017) Moths are all you need",
        "Roe 2017. Moths are all you need",
        "Jane Roe. Moths are all you need. 2017.",
        "Moths are all you need. arXiv:2101.00001",
    ],
)
def test_short_forms_are_citations(text):
    assert looks_like_citation(text)
    assert is_citation(text)
    assert read_citation(text).title == "Moths are all you need"


@pytest.mark.parametrize(
    "title",
    [
        "Moths, Bats, and Owls",
        "Roe et al. 2017",
        "MOTH 2021. A Shared Task on Lanterns",
        "Night Studies, 4th Conference, Oslo, June 4-9, 2021, Proceedings",
        'Comment on "Moths", Phys. Moth. 12, 45 (2021)',
        "More on moths (addendum to arXiv:2101.00001)",
    ],
)
def test_titles_are_not(title):
    assert not is_citation(title)


def test_any_text_gives_a_reference():
    chance = random.Random(0)
    pieces = [word for text in ARTICLES.values() for word in text.split()]
    pieces += [*'[]()*$\\“”"?.,\0\ud800²٣', "http://[", "10.1234/", "arXiv:", "et al.", "2101.00001", "——"]
    for _ in range(2000):
        text = chance.choice(("", " ")).join(chance.choices(pieces, k=chance.randrange(25)))
        reference = read_citation(text)
        assert len(reference.other_titles) <= 2
        assert len(reference.refs) == len(reference.ids)
        assert "\0" not in reference.title + "".join(reference.venues + reference.authors.names)
        assert is_citation(text) in (True, False)


def test_a_link_goes_on_past_an_escaped_space():
    reference = read_citation(
        r"J. Roe. Moths at dusk: A survey. http://moths.example/Night\ and\ Day/a.pdf, 2024."
    )
    assert (reference.title, reference.is_paper) == ("Moths at dusk: A survey", True)


@pytest.mark.parametrize("place", [f"{JOURNAL}, 12(3):45–67, 2021", "In CVPR, pages 45–67. IEEE, June 2021"])
def test_a_year_in_a_closing_note_is_not_the_papers(place):
    assert read_citation(f"J. Roe and M. Poe. {TITLE}. {place}. Special Issue: Moths 2019.").year == 2021
