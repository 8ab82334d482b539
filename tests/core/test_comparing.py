"""Titles, and whether a text is the paper wanted. Each rule has a row that fails without it."""

import pytest

from refdesk.convert.conversion import Conversion
from refdesk.full_text.identity import Wanted, fit
from refdesk.matching.titles import (
    content_words,
    is_title_of,
    is_typo_of,
    nearest_titles,
    same_title,
    title_key,
)
from refdesk.matching.venues import mentions
from refdesk.papers.record import Record

MAPS = "Folding Paper Maps"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (r"The Fr\'{e}chet Distance", "the frechet distance."),
        (r"On $\Sigma$-Protocols", "On Σ-Protocols"),
        (r"Logic \& Practice", "Logic and Practice"),
        (r"{BERT}: Pre-training", "BERT - Pretraining"),
        (r"The $\ell_1$ Norm", "The l1 norm"),
    ],
)
def test_one_title(a, b):
    assert same_title(a, b)


@pytest.mark.parametrize(
    ("a", "b"), [("PointNet++", "PointNet"), ("Mazes I", "Mazes II"), ("深度学习", "机器学习")]
)
def test_other_titles(a, b):
    assert not same_title(a, b)


@pytest.mark.parametrize(
    ("typed", "title", "is_typo"),
    [
        ("Lerning to Fold Paper Maps", "Learning to Fold Paper Maps", True),
        ("Learning ot Fold Paper Maps", "Learning to Fold Paper Maps", True),
        ("Learning t Fold Paper Maps", "Learning to Fold Paper Maps", True),
        ("Lerning to Fold Papr Maps", "Learning to Fold Paper Maps", False),
        ("Folding Paper Maps, Part II", "Folding Paper Maps, Part I", False),
        ("MAP-4 Technical Report", "MAP-3 Technical Report", False),
        ("The X-Net Architecture", "The Y-Net Architecture", False),
        ("Synchronous Map Folding", "Asynchronous Map Folding", False),
        ("Asynchronous Map Folding", "Synchronous Map Folding", False),
        ("Folding Paper aMaps", "Folding Paper Maps", True),
        ("Folding Paper Maps 2", "Folding Paper Maps", False),
        ("Cats", "Bats", False),
    ],
)
def test_typos(typed, title, is_typo):
    assert is_typo_of(typed, title) == is_typo


@pytest.mark.parametrize(
    ("typed", "title", "is_title"),
    [
        ("Folding Paper Maps (Extended Abstract)", MAPS, True),
        (MAPS, "Folding Paper Maps [Keynote].", True),
        (MAPS, "Folding Paper (FP) Maps", True),
        (MAPS, "Poster: Folding Paper Maps", True),
        ("FoldNet: Folding Paper Maps", MAPS, True),
        (MAPS, "Folding Paper Maps: A Survey", True),
        (MAPS, "Folding Paper Maps—A Survey", True),
        ("Maps vs. Globes", "Maps vs. Globes: A Survey", True),
        ("Optimising Maps", "Optimizing Maps", True),
        ("Colour Maps (Demo)", "Color Maps (Demo)", True),
        ("Modelling Maps", "Modeling Maps", True),
        (r"Folding Paper Maps in $\sqrt{n}$ Steps", "Folding Paper Maps in root n Steps", True),
        ("Folding Paper Maps in root n Steps", r"Folding Paper Maps in $\sqrt{n}$ Steps", True),
        ("Folding FrÃ©chet Maps", "Folding Fréchet Maps", True),
        (r"Folding Paper Maps and \unicode{9733} Globes", "Folding Paper Maps and X Globes", True),
        (r"Folding Paper Maps in \(\sqrt{n}\) Steps", "Folding Paper Maps in root n Steps", True),
        (r"Folding Paper Maps in \ensuremath{<} n Steps", "Folding Paper Maps in under n Steps", True),
        (r"Folding \textbackslash}emph Paper Maps", MAPS, True),
        (r"Folding {\cyrchar\CYRIE} Paper Maps", "Folding E Paper Maps", True),
        ("FoldNet", "FoldNet: Folding Paper Maps", False),
        ("Folding Paper Maps: A Survey", MAPS, False),
        ("Folding Paper Hats", MAPS, False),
        ("Folding Paper ★ Maps", "Folding Paper Road Maps", False),
        ("$x$ Maps", "Folding Paper Maps", False),
        ("Folding Paper Maps " + "$x$ fold " * 7, "Folding Paper Maps " + "y fold " * 7, False),
    ],
)
def test_a_cited_title_against_the_records(typed, title, is_title):
    assert is_title_of(typed, Record(source="dblp", title=title, dblp_key="a/b", formal=True)) == is_title


@pytest.mark.parametrize("formal", [True, False])
def test_only_a_publisher_may_have_dropped_the_subtitle(formal):
    assert is_title_of(f"{MAPS}: A Survey", Record(source="crossref", title=MAPS, formal=formal)) == formal


def test_the_key_that_the_index_is_filed_under():
    assert [title_key(title) for title in ("Maps and Café-Tables 2", " ?! ")] == ["mapscafetables2", "?!"]


def test_words_to_search_for():
    assert content_words("On the Maps") == ["maps"]
    assert content_words("To Be") == ["to", "be"]


def test_candidates_are_similar_titles_and_those_that_hold_the_text():
    titles = ["Tides", "Folding Paper Mats", "Folding Paper Maps in the Dark with One Hand Tied"]
    records = [Record(source="dblp", title=title) for title in titles]
    assert [record.title for record in nearest_titles(MAPS, records)] == [titles[2], titles[1]]


LONG = "Folding Paper Maps in the Dark with One Hand"
ABSTRACT = "We show how any map can be folded back along its own creases by one tired walker in a strong wind"
BYLINE = "Jane Roe1 and Max Poe2"


@pytest.mark.parametrize(
    ("title", "printed", "text", "expected"),
    [
        ("", "Tides", "", "same"),
        ("X-Maps", "XMaps", "", "same"),
        ("Maps", "Maps[^1]", "", "same"),
        ("Maps", r"Maps$^\dagger$", "", "same"),
        (LONG, LONG.replace("Dark", "Darc"), "", "same"),
        (f"{LONG} 2", f"{LONG} 3", "", "unsure"),
        (f"{LONG}: A Survey of Methods", LONG, "", "same"),
        ("Maps", "Maps: A Survey", BYLINE, "same"),
        ("Maps", "Maps: A Survey", "", "other"),
        ("Maps", "Tides", "Maps", "other"),
        (MAPS, LONG, BYLINE, "same"),
        (MAPS, LONG, "", "other"),
        (MAPS, f"{MAPS} 2", BYLINE, "unsure"),
        (MAPS, "Journal of Tides", MAPS, "same"),
        (MAPS, "Folding Road Maps", ABSTRACT, "same"),
        (MAPS, "", ABSTRACT, "same"),
        (MAPS, "Tides", ABSTRACT, "unsure"),
        (MAPS, "Tides", BYLINE, "unsure"),
        (MAPS, "Tides", "Jane Roe", "other"),
        (MAPS, "", "", "unsure"),
        (MAPS, "Складывание карт", "", "unsure"),
        (MAPS, f"Supplement to {MAPS}", BYLINE, "unsure"),
        (f"Reply to {MAPS}", f"Reply to {MAPS}", "", "same"),
    ],
)
def test_whether_a_text_is_the_paper(title, printed, text, expected):
    wanted = Wanted((title,) if title else (), ("Jane Roe 0001", "Max Poe Jr."), ABSTRACT)
    assert fit(wanted, Conversion(markdown=text, title=printed)) == expected


def test_a_short_abstract_proves_nothing():
    found = Conversion(markdown="No abstract is given", title="Tides")
    assert fit(Wanted((MAPS,), (), "No abstract is given"), found) == "other"


def test_venue_mentions():
    assert mentions("Accepted at CVPR2019 (oral)", "CVPR")
    assert mentions("Journal of Machine Learning Research 21", "J. Mach. Learn. Res.")
    assert not mentions("Accepted at NAACL", "ACL")
