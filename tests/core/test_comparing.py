"""Titles, names and venues."""

import pytest

from refdesk.matching.people import authors_agree, same_person
from refdesk.matching.titles import is_typo_of, same_title
from refdesk.matching.venues import mentions
from refdesk.papers.people import split_people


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
        ("Cats", "Bats", False),
    ],
)
def test_typos(typed, title, is_typo):
    assert is_typo_of(typed, title) == is_typo


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Jane Roe 0001", "Roe, J."),
        (r"Sz{\H o}ke, Anna", "Anna Szőke"),
        ("van der Roe, Jan", "Jan van der Roe"),
        ("Jörg Müller", "Joerg Mueller"),
        ("Roe Wei", "Wei Roe"),
        ("Ana Ruiz Soto", "Ana Ruiz"),
        ("D. Scott Poe", "Scott Poe"),
        ("Max Poe Jr.", "Max Poe"),
        ("AJ Roe", "Andrew J. Roe"),
    ],
)
def test_one_person(a, b):
    assert same_person(a, b)
    assert same_person(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Yi Roe", "Yu Roe"),
        ("Ida van der Roe", "Jan van der Roe"),
        ("Jane Roe", "Jane Poe"),
        ("J. Roe", "M. Roe"),
        ("Ziyi Roe", "Ziyang Roe"),
    ],
)
def test_other_people(a, b):
    assert not same_person(a, b)


def test_one_shared_author_of_many_is_no_agreement():
    assert not authors_agree(["Jane Roe", "A Aoe", "B Boe"], ["Jane Roe", "C Coe", "D Doe"])
    assert not authors_agree([], [])
    assert authors_agree(["Mike Roe", "Max Poe"], ["Michael Roe", "Max Poe", "Ana Doe", "Lee Noe"])


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Roe, Jane", ["Roe, Jane"]),
        ("Jane Roe, Max Poe", ["Jane Roe", "Max Poe"]),
        ("Roe, J. and Poe, M.", ["Roe, J.", "Poe, M."]),
        ("Jane Roe, Max Poe and Ana Doe", ["Jane Roe", "Max Poe", "Ana Doe"]),
    ],
)
def test_splitting_people(text, people):
    assert split_people(text) == people


def test_venue_mentions():
    assert mentions("Accepted at CVPR2019 (oral)", "CVPR")
    assert mentions("Journal of Machine Learning Research 21", "J. Mach. Learn. Res.")
    assert not mentions("Accepted at NAACL", "ACL")
