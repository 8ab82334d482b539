"""A publication under another title is linked on evidence. The same team's sequel is at most offered."""

import pytest
from msgspec.structs import replace

from refdesk import Record
from refdesk.matching.linking import is_settled, link
from refdesk.matching.merging import merge

TEAM = ("Jane Roe", "Max Poe", "Ana Doe")
PREPRINT = Record(
    source="arxiv",
    arxiv_id="2101.00001",
    title="Sparse Lanterns for Night Vision",
    authors=TEAM,
    year=2021,
    abstract="We show how cameras see in darkness with few lanterns.",
)


def publication(title, **changes):
    made = Record(source="dblp", title=title, authors=TEAM, year=2021, formal=True, kind="inproceedings")
    return replace(made, **{"venue": "ICLV", "dblp_key": f"conf/iclv/{len(title)}"} | changes)


UNEXPLAINED = publication("Efficient Sparse Lanterns for Night Vision")


def test_the_abstract_is_evidence_and_the_change_of_title_is_said():
    retitled = publication("Night Vision Cameras with Sparse Lanterns")
    assert link([PREPRINT], [retitled]).publications == (retitled,)
    assert "The title changed" in merge([PREPRINT, retitled]).remarks[0]


def test_authors_and_a_similar_title_alone_only_offer():
    found = link([PREPRINT], [UNEXPLAINED])
    assert (found.publications, found.candidates) == ((), (UNEXPLAINED,))


@pytest.mark.parametrize(
    ("comment", "is_linked"),
    [("Accepted at ICLV 2021", True), ("ICLV 2019", False), ("Accepted at XYZ", False)],
)
def test_the_venue_in_the_comment_is_evidence(comment, is_linked):
    assert bool(link([replace(PREPRINT, comment=comment)], [UNEXPLAINED]).publications) == is_linked


def test_a_candidate_with_a_preprint_of_its_own_is_another_work():
    own = replace(UNEXPLAINED, formal=False, arxiv_id="2106.00002", dblp_key="journals/corr/x", venue="CoRR")
    found = link([replace(PREPRINT, comment="ICLV 2021")], [UNEXPLAINED, own])
    assert (found.publications, found.candidates) == ((), ())


@pytest.mark.parametrize(
    "title", [PREPRINT.title + " II", PREPRINT.title + " Revisited", "Sparse Lanterns++ for Night Vision"]
)
def test_a_sequel_is_not_linked(title):
    assert not link([replace(PREPRINT, comment="ICLV 2021")], [publication(title)]).publications


def test_two_equally_likely_candidates_are_both_offered():
    pool = [
        publication("Night Vision Cameras with Sparse Lanterns"),
        publication("Sparse Lanterns for Night Vision in Darkness"),
    ]
    found = link([PREPRINT], pool)
    assert (found.publications, set(found.candidates)) == ((), set(pool))


def test_a_claimed_doi_links_only_a_plausible_work():
    claiming = replace(PREPRINT, claimed_dois=("10.5555/x",))
    right = publication("Seeing in Darkness with Few Lanterns", doi="10.5555/X")
    their_other_paper = publication("A Compiler for Knitting Machines", doi="10.5555/X")
    assert link([claiming], [right]).publications == (right,)
    assert not link([claiming], [their_other_paper]).publications
    assert not link([claiming], [replace(right, authors=("Tom Toe",))]).publications


def test_an_earlier_arxiv_title_still_leads_to_the_publication():
    mirror = replace(
        PREPRINT, source="dblp", dblp_key="journals/corr/x", title="Lamps in the Dark", abstract=""
    )
    assert link([PREPRINT, mirror], [publication("Lamps in the Dark")]).publications


def outcome(preprint, *pool):
    found = link([preprint], pool)
    if found.publications:
        return "linked"
    return "offered" if found.candidates else "ignored"


REORDERED = "Night Vision with Lanterns"
COINED = "Glow: Sparse Lanterns for Night Vision"
CLAIMING = {"claimed_dois": ("10.5555/x",)}
STRANGER = {"authors": ("Tom Toe",)}

# Each case is so near a threshold that it has another outcome without the rule that it is named for.
BORDERLINE = {
    "title likeness": ({}, "Sparse Lanterns", {}, "linked"),
    "share of title kept, same team, same first author": ({}, REORDERED, {}, "linked"),
    "shared authors": ({}, COINED, {}, "linked"),
    "new words": ({}, "Cheap Bright Lanterns for Night Vision", {"year": 2020}, "ignored"),
    "coined name added": ({}, COINED, {"year": 2023}, "offered"),
    "coined name dropped": ({"title": COINED}, REORDERED, {}, "offered"),
    "venue named": ({"comment": "ICLV"}, "Lanterns in Darkness", {}, "linked"),
    "other venue named": ({"comment": "XYZ"}, REORDERED, {}, "offered"),
    "other year named": ({"comment": "2019"}, REORDERED, {}, "offered"),
    "published earlier": ({}, REORDERED, {"year": 2020}, "offered"),
    "years late": ({}, REORDERED, {"year": 2024}, "offered"),
    "journal article": ({}, REORDERED, {"kind": "article"}, "offered"),
    "points to link": ({}, "Lanterns in Darkness", {}, "offered"),
    "points to offer": ({}, "Sparse Lanterns", {"authors": TEAM[1:]}, "ignored"),
    "overlap of candidate": ({"comment": "ICLV"}, "Counting Moths", {}, "ignored"),
    "overlap with DOI": (CLAIMING, "Cameras That Count Moths by Day", {}, "offered"),
    "likeness with DOI": (CLAIMING, "Sparse Lanterns for Dim Night Vision", STRANGER, "linked"),
    "likeness of reworded": ({}, "Sparse Lanterns for Dim Night Vision", {}, "linked"),
    "stem length": ({}, "Sparse Lanterns for Nighttime Visioning", {}, "linked"),
    "most new words": ({}, f"Cheap Bright Tiny Solar Paper {PREPRINT.title}", {"year": 2023}, "offered"),
    "most years late": ({}, UNEXPLAINED.title, {"year": 2030}, "offered"),
}


@pytest.mark.parametrize(("said", "title", "changes", "expected"), BORDERLINE.values(), ids=BORDERLINE)
def test_each_rule_decides_a_case(said, title, changes, expected):
    assert outcome(replace(PREPRINT, **said), publication(title, doi="10.5555/x", **changes)) == expected


def mirror_of(title, arxiv_id):
    return replace(
        PREPRINT, source="dblp", dblp_key=f"journals/corr/{arxiv_id}", arxiv_id=arxiv_id, title=title
    )


def test_the_teams_likelier_preprint_counts_against_a_link():
    assert (
        outcome(PREPRINT, publication(REORDERED), mirror_of(f"Fast {REORDERED}", "2106.00002")) == "offered"
    )


def test_a_large_team_does_not_make_up_for_a_distant_title():
    team = tuple(f"Jane {letter}oe" for letter in "BCDFGHJKLMNPRSTV")
    distant = publication("Lanterns in Darkness", authors=team, year=2023)
    assert outcome(replace(PREPRINT, authors=team), distant) == "offered"


def test_a_clear_lead_links():
    likeliest = publication("Night Vision Cameras with Sparse Lanterns")
    assert link([PREPRINT], [publication("Lanterns in Darkness"), likeliest]).publications == (likeliest,)


def test_three_candidates_are_offered_at_most():
    pool = [
        publication(f"{word} {PREPRINT.title}")
        for word in ("Efficient", "Affordable", "Waterproofed", "Portable")
    ]
    assert len(link([PREPRINT], pool).candidates) == 3


@pytest.mark.parametrize(
    ("title", "changes", "settled"),
    [
        ("Night Vision from Sparse Paper Lanterns", {}, False),
        ("Night Vision from Sparse Paper Lanterns", {"year": 2019}, True),
        ("Night Vision for Moths", {}, True),
        ("Night Vision for Moths", {"kind": "article"}, False),
        ("Counting Moths", {"kind": "article"}, True),
    ],
)
def test_the_teams_similar_paper_leaves_the_choice_to_arxivs_record(title, changes, settled):
    listed = replace(mirror_of(PREPRINT.title, PREPRINT.arxiv_id), abstract="")
    pool = [listed, publication(PREPRINT.title), publication(title, **changes)]
    assert is_settled([listed], pool) == settled
