"""Names and author lists. Each rule has a row that fails without it."""

import pytest

from refdesk.matching.authors import are_same_people, compare_authors
from refdesk.matching.people import authors_agree, pair_up, same_person, shared_authors
from refdesk.papers.people import AuthorList, parse_name, split_people

LEVELS = ("strict", "initial", "variant")
JANE, MAX, ANA, LEE, IDA = "Jane Roe", "Max Poe", "Ana Doe", "Lee Noe", "Ida Toe"
TEAM = "The Lantern Collaboration"
CROWD = [f"Pat {a}{b}{a}{b}" for a in "BCDFGHJK" for b in "lmnpqrst"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Jane Q. Roe 0001", ("Jane Q.", "Roe", "")),
        ("Jan van der Roe", ("Jan", "van der Roe", "")),
        ("van der Roe, Jan", ("Jan", "van der Roe", "")),
        ("jane q Roe", ("jane", "q Roe", "")),
        ("Max Poe Jr.", ("Max", "Poe", "Jr.")),
        ("Max Poe, III", ("Max", "Poe", "III")),
        ("Poe, Jr., Max", ("Max", "Poe", "Jr.")),
        ("Poe, JR", ("JR", "Poe", "")),
        ("Apollo II", ("Apollo", "II", "")),
        ("Ana {Ruiz Soto}", ("Ana", "{Ruiz Soto}", "")),
        ("{Lamps, Inc.} Roe", ("{Lamps, Inc.}", "Roe", "")),
        (r"Fran\c cois Roe", (r"Fran\c cois", "Roe", "")),
    ],
)
def test_a_names_pieces(name, expected):
    assert parse_name(name).given_family_suffix == expected


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Müller, Jr., Jörg", ("jorg", "muller")),
        ("Joerg Baer-Mueller 0002", ("jorg", "bar", "muller")),
        ("Ii", ("ii",)),
        ("Lantern2020", ("lantern2020",)),
    ],
)
def test_the_parts_that_the_index_is_searched_with(name, parts):
    assert parse_name(name).parts == parts


@pytest.mark.parametrize(
    ("name", "surely", "perhaps"),
    [(TEAM, True, True), ("Jane Labs", False, True), ("LanternAI", False, True), ("Jane Ai", False, False)],
)
def test_organisations(name, surely, perhaps):
    assert (parse_name(name).is_organisation, parse_name(name).may_be_organisation) == (surely, perhaps)


@pytest.mark.parametrize(
    ("a", "b", "levels"),
    [
        ("Jane Roe 0001", "Roe, J.", LEVELS),
        (r"Sz{\H o}ke, Anna", "Anna Szőke", LEVELS),
        ("van der Roe, Jan", "Jan van der Roe", LEVELS),
        ("Jörg Müller", "Joerg Mueller", LEVELS),
        ("Jorg Muller", "Joerg Mueller", LEVELS),
        ("Roe", JANE, LEVELS),
        ("Roe Wei", "Wei Roe", LEVELS),
        ("Ana Ruiz Soto", "Ana Ruiz", LEVELS),
        ("Ana DeRoe", "Ana De Roe", LEVELS),
        ("Jo Roe", "Jonas Roe", LEVELS),
        ("Alexander Roe", "Aleksandr Roe", LEVELS),
        ("D. Scott Poe", "Scott Poe", LEVELS),
        ("Max Poe Jr.", MAX, LEVELS),
        ("AJ Roe", "Andrew J. Roe", LEVELS),
        ("Yi Roe", "Yu Roe", ["initial"]),
        ("Ziyi Roe", "Ziyang Roe", ["initial"]),
        ("Yuelin Roe", "Yulin Roe", ["initial", "variant"]),
        ("Yuri Roe", "Yury Roe", ["initial", "variant"]),
        ("Serge Roe", "Sergiu Roe", ["initial", "variant"]),
        ("Jing Xue", "Jing Xu", ["variant"]),
        ("Min Bae", "Min Ba", ["variant"]),
        ("Roe JM", "Jane M. Roe", ["variant"]),
        ("Wu J", "Jane Wu", ["variant"]),
        ("J. Ruiz", "Jane Ruiz Soto", ["variant"]),
        ("J. De Roe", "Jane DeRoe", ["variant"]),
        ("J. Lanternov", "Jane Lanternow", ["variant"]),
        ("A. SzÅ\u2018ke", "Anna Szoke", ["variant"]),
        ("A. Sz?ke", "Anna Szoke", ["variant"]),
        ("A. Brandstr??m", "Anna Brandstrom", ["variant"]),
        ("A. Ðóýé", "Anna Wu", []),
        ("M. Sz?ke", "Anna Szoke", []),
        ("Ruiz", "Jane Ruiz Soto", []),
        ("Éé", "Anna Wu", []),
        ("A. Löw", "Anna Lü", []),
        ("M. Lanternov", "Jane Lanternow", []),
        ("J. Lanternov", "Jane Lanterman", []),
        ("J. Zhang", "Jane Chang", []),
        ("J. Wu", "Jane Wu Soto", []),
        ("Jo Ruiz Max", "Jane Ruiz Soto", []),
        ("J. Jane", JANE, []),
        ("Roe M", JANE, []),
        ("Jane", JANE, []),
        ("Ida van der Roe", "Jan van der Roe", []),
        ("Ida Q. Roe", "Jan Q. Roe", []),
        ("Ida Ann Roe", "Jan Eve Roe", []),
        ("Jasmine Roe", "Roberta Roe", []),
        (JANE, "Jane Poe", []),
        ("J. Roe", "M. Roe", []),
        ("?", JANE, []),
        ("?", "?", []),
    ],
)
def test_the_levels_at_which_two_names_are_one_person(a, b, levels):
    assert [level for level in LEVELS if same_person(a, b, level)] == list(levels)
    assert [level for level in LEVELS if same_person(b, a, level)] == list(levels)


@pytest.mark.parametrize(
    "names",
    [
        "William Bill", "Robert Bob", "Richard Dick", "Michael Mike", "James Jim", "Thomas Tom",
        "Anthony Tony", "Edward Ted", "Joseph Joe", "Andrew Drew", "John Jack", "Elizabeth Liz",
        "Katherine Kate", "Alexander Sasha", "Margaret Meg", "Nicholas Nick", "Stephen Steve",
        "Charles Chuck", "Lawrence Larry", "Henry Harry", "Jacob Jake", "David Dave", "Gerald Jerry",
        "Geoffrey Jeff", "Ioannis John",
    ],
)  # fmt: skip
def test_nicknames(names):
    assert same_person(*(f"{name} Roe" for name in names.split()), "variant")


@pytest.mark.parametrize(
    ("typed", "name", "is_meant"),
    [
        ("Jane", JANE, True),
        ("J. Roe", JANE, True),
        ("ORoe", "Jane O'Roe", True),
        ("Roe", "Jane O’Roe Poe", True),
        ("Xue", "Jing Xu", False),
        ("Max Roe", JANE, False),
    ],
)
def test_a_part_of_a_name(typed, name, is_meant):
    assert same_person(typed, name, "part") == is_meant


@pytest.mark.parametrize(
    ("text", "family_first", "people"),
    [
        ("Roe, Jane", False, ["Roe, Jane"]),
        ("Roe and Poe;", False, ["Roe", "Poe"]),
        ("Roe, Poe, Doe, Noe,", False, ["Roe", "Poe", "Doe", "Noe"]),
        ("Jane Roe, Max Poe", False, [JANE, MAX]),
        ("Roe, J. and Poe, M.", False, ["Roe, J.", "Poe, M."]),
        ("Jane Roe, Max Poe & Ana Doe", False, [JANE, MAX, ANA]),
        ("Poe, Jr., Max", False, ["Poe, Max"]),
        ("Roe, Sr., Poe, M.", True, ["Roe, Sr.", "Poe, M."]),
        ("Roe and Poe", True, ["Roe", "Poe"]),
        ("van Roe, Jan Max", True, ["van Roe, Jan Max"]),
        ("Roe, J., Poe, M.", True, ["Roe, J.", "Poe, M."]),
        ("Roe, Poe, Doe", True, ["Roe", "Poe", "Doe"]),
        ("Jane Roe, Max Poe, Ana Doe, Lee Noe", True, [JANE, MAX, ANA, LEE]),
    ],
)
def test_splitting_people(text, family_first, people):
    assert split_people(text, family_first=family_first) == people


@pytest.mark.parametrize(
    ("a", "b", "agree"),
    [
        ([], [], False),
        ([JANE, MAX], [JANE, ANA, LEE], True),
        ([JANE, MAX, ANA], [JANE, LEE, IDA], False),
        (CROWD[:10], CROWD[7:17], True),
        (["Milo Poe"], [JANE, MAX], True),
        (["Milo Poe", "Jill Roe"], [JANE, MAX], False),
        ([JANE, "Milo Poe", IDA], [JANE, MAX, ANA], True),
        (["Jing Xu"], ["Jing Xue"], False),
    ],
)
def test_whether_two_records_have_the_same_authors(a, b, agree):
    assert authors_agree(a, b) == agree


def test_pairing():
    assert shared_authors(["J. Roe", "J. Roe"], [JANE]) == 1
    assert shared_authors(["Milo Poe"], [MAX]) == 0
    assert shared_authors(["JaneRoe"], [JANE]) == 1
    ours = [CROWD[5], "J. Lanternov"]
    assert pair_up(ours, [*CROWD[:6], "Jane Lanternow"], "variant") == [5, 6]
    assert are_same_people(["Bill Roe"], ["William Roe"])
    assert not are_same_people([JANE], [JANE, MAX])
    assert not are_same_people([JANE, MAX], [MAX, JANE])


@pytest.mark.parametrize(
    ("typed", "recorded", "said"),
    [
        ([JANE, "?", MAX], [JANE, MAX], ""),
        ([JANE], [JANE, MAX], "Left out: Max Poe."),
        ([JANE, "Poe, Max"], [JANE], "Not on the record: Max Poe."),
        ([IDA], [JANE], "None of them"),
        ([MAX, JANE], [JANE, MAX], "The record has them in another order"),
        ([JANE, ANA, MAX], [JANE, MAX, ANA], "The record has them in another order"),
        ([MAX, JANE], [JANE, MAX, ANA], "Left out"),
        (CROWD[::-1], CROWD, ""),
        ([JANE, "others"], [JANE, MAX], ""),
        ([MAX, "others"], [JANE, MAX], "The record has them in another order"),
        (CROWD[:10], CROWD[:12], ""),
        (CROWD[1:11], CROWD[:12], "Left out"),
        ([TEAM], [JANE], ""),
        ([JANE], [TEAM], ""),
        ([TEAM, MAX], [JANE, MAX], ""),
        ([IDA], [TEAM, JANE], ""),
        ([JANE], [TEAM, JANE, MAX, ANA], ""),
        ([IDA], [TEAM, JANE, MAX, ANA], "None of them"),
        (["J. Q. Ruiz Max Soto"], ["Jane Ruiz", "Max Soto"], ""),
        (["Jane", "Ruiz", "Max Soto"], ["Jane Ruiz", "Max Soto"], ""),
        (["Ana Ruiz", "Max Ruiz"], ["Max Ruiz", "Ana Ruiz"], "The record has them in another order"),
        (["Ida Ruiz Max Soto"], ["Jane Ruiz", "Max Soto"], "Left out"),
        ([JANE, "Milo Poe"], [JANE, MAX], "note: The record has Max Poe for Milo Poe."),
        ([JANE, "Eve Poe", ANA], [JANE, MAX, ANA], "note: "),
        ([JANE, "Eve Poe"], [JANE, MAX], "Not on the record"),
        (["Milo Poe"], [MAX], "None of them"),
        ([JANE, IDA, ANA], [JANE, MAX, ANA], "Not on the record"),
        (["Jill Roe", "Milo Poe", ANA], [JANE, MAX, ANA], "Not on the record: Jill Roe, Milo Poe."),
        ([JANE, "Milo Poe", MAX], [JANE, MAX, ANA], "Not on the record"),
    ],
)
def test_a_cited_list_against_the_records(typed, recorded, said):
    names = tuple(name for name in typed if name != "others")
    found = compare_authors(AuthorList(names, is_cut="others" in typed), recorded)
    outcome = found.difference or (found.note and f"note: {found.note}")
    assert outcome.startswith(said)
    assert bool(outcome) == bool(said)


@pytest.mark.parametrize(
    ("typed", "recorded", "shared"),
    [([TEAM], [TEAM], 1), ([TEAM], [JANE], 0), ([JANE, IDA], [JANE, MAX], 0.5)],
)
def test_the_share_of_authors_in_common(typed, recorded, shared):
    assert compare_authors(AuthorList(tuple(typed)), recorded).shared == shared
