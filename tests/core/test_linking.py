"""A publication under another title is linked on evidence. The same team's sequel is at most offered."""

import pytest
from msgspec.structs import replace

from refdesk import Record
from refdesk.matching.linking import link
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
