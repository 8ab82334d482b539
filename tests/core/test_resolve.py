"""From a reference to the right paper, a list of candidates, or an error."""

import asyncio
import time

import pytest
from fakes import ROE_POE, Deposit, Listing, Preprint

from refdesk.errors import AmbiguousError, InvalidInputError, NotFoundError
from refdesk.papers.refs import ArxivRef
from refdesk.sources.arxiv.api import ArxivApi

LANTERNS = "Sparse Lanterns for Night Vision"


def conference(key, title, authors=ROE_POE, year=2022, venue="CONF", **more):
    return Listing(key, title, authors, year, venue, booktitle=f"Proceedings of {venue} {year}", **more)


def post(world, *args, **kwargs):
    preprint = Preprint(*args, **kwargs)
    world.preprints.append(preprint)
    world.listings.append(preprint.mirror())
    return preprint


@pytest.mark.parametrize(
    "ref",
    [
        "2101.00001",
        "https://arxiv.org/pdf/2101.00001.pdf",
        "conf/iclv/RoeP21",
        "journals/corr/abs-2101-00001",
        "10.5555/iclv.2021.7",
        "https://press.example/doi/full/10.5555/ICLV.2021.7",
        LANTERNS,
        "sparse lanterns, for night-vision!",
        r"Sparse {L}anterns for \emph{Night} Vision",
    ],
)
async def test_every_reference_gives_the_one_merged_paper(desk, ref):
    paper = await desk.resolve(ref)
    assert (paper.id, paper.dblp_key, paper.status) == ("arxiv:2101.00001", "conf/iclv/RoeP21", "published")
    assert (paper.authors, paper.venue, paper.year) == (("Jane Roe", "Max Poe"), "ICLV", 2021)
    assert paper.abstract
    assert paper.best.editors == ("Eve Loe", "Ian Coe")


@pytest.mark.parametrize("ref", ["2202.00002v2", "hep-th/9901001", "journals/jgt/Soe19", "10.5555/gone"])
async def test_printed_ids_are_accepted_back(desk, ref):
    paper = await desk.resolve(ref)
    assert (await desk.resolve(paper.id)).records == paper.records
    assert (
        await desk.resolve(f"title:{paper.title}" if paper.sources != ["crossref"] else paper.id)
    ).title == paper.title


async def test_a_preprint_is_not_cited_as_a_longer_title_or_a_namesake(desk, world):
    world.listings += [
        conference("conf/x/A22", "Folding Maps without Creases in Three Dimensions", ["Tom Toe"]),
        conference("conf/x/B22", "Folding Maps without Creases", ["Tom Toe"]),
    ]
    paper = await desk.resolve("2202.00002")
    assert (paper.status, paper.candidates) == ("preprint", ())


async def test_a_publication_is_found_without_a_corr_record(desk, world):
    world.listings = [listing for listing in world.listings if listing.venue != "CoRR"]
    assert (await desk.resolve("2101.00001")).dblp_key == "conf/iclv/RoeP21"


async def test_a_corr_key_can_be_a_real_publication(desk, world):
    world.preprints.append(Preprint("1412.0009", "Quick Steps", ROE_POE))
    link = "http://arxiv.org/abs/1412.0009"
    world.listings.append(conference("journals/corr/RoeP14", "Quick Steps Downhill", year=2015, link=link))
    paper = await desk.resolve("1412.0009")
    assert (paper.status, paper.dblp_key, paper.year) == ("published", "journals/corr/RoeP14", 2015)


async def test_a_title_of_several_works_gives_candidates(desk, world):
    world.listings.append(conference("conf/x/Toe15", LANTERNS, ["Tom Toe"], 2015))
    with pytest.raises(AmbiguousError) as caught:
        await desk.resolve(LANTERNS)
    assert {paper.id for paper in caught.value.candidates} == {"arxiv:2101.00001", "dblp:conf/x/Toe15"}


async def test_yearly_editorials_are_different_works(desk, world):
    world.listings += [
        Listing(f"journals/j/Roe{y}", "From the Editor", ["Jane Roe"], y, "J. X") for y in (2010, 2011)
    ]
    with pytest.raises(AmbiguousError):
        await desk.resolve("From the Editor")


@pytest.mark.parametrize(
    "typed",
    [
        "Sparse Lantrens for Night Vision",
        "Sparse Lanterns fro Night Vision",
    ],
)
async def test_one_typo_is_read_through_and_noted(desk, typed):
    paper = await desk.resolve(typed)
    assert paper.dblp_key == "conf/iclv/RoeP21"
    assert any("was read as" in note for note in paper.remarks)
    assert not (await desk.resolve(paper.id)).notes


@pytest.mark.parametrize(
    "typed",
    ["Sparse Lanterns for Night", "Brief Announcement: " + LANTERNS, "Sparse Lanterns for Day Vision"],
)
async def test_a_partial_or_altered_title_gives_only_candidates(desk, typed):
    with pytest.raises(NotFoundError) as caught:
        await desk.resolve(typed)
    assert [paper.title for paper in caught.value.candidates] == [LANTERNS]


@pytest.mark.parametrize(
    "ref", ["10.5555/unknown", "2101.99999", "conf/x/None99", "An Invented Title on Frogs"]
)
async def test_what_does_not_exist_is_not_found(desk, ref):
    with pytest.raises(NotFoundError) as caught:
        await desk.resolve(ref)
    assert not caught.value.candidates


async def test_a_version_is_kept_and_an_unknown_one_is_an_error(desk, world):
    world.preprints[1].earlier_titles = {1: "Maps that Fold"}
    first = await desk.resolve("2202.00002v1")
    assert (first.id, first.title) == ("arxiv:2202.00002v1", "Maps that Fold")
    assert (await desk.resolve("2202.00002")).title == "Folding Maps without Creases"
    with pytest.raises(NotFoundError, match="no version 9; the latest is v3"):
        await desk.resolve("2202.00002v9")


async def test_the_earliest_full_paper_wins_and_a_key_gives_exactly_its_record(desk, world):
    world.listings += [
        Listing("journals/jv/RoeP23", LANTERNS, ROE_POE, 2023, "J. Vis."),
        conference("conf/w/RoeP20", LANTERNS, year=2020, venue="ICLV Workshops"),
    ]
    paper = await desk.resolve("2101.00001")
    assert paper.dblp_key == "conf/iclv/RoeP21"
    assert [record.year for record in paper.other_versions] == [2023, 2020]
    journal = await desk.resolve("journals/jv/RoeP23")
    assert (journal.id, journal.year, journal.arxiv_id) == ("dblp:journals/jv/RoeP23", 2023, "2101.00001")


@pytest.mark.parametrize("claim", [{"doi": "10.5555/jv.1"}, {"journal_ref": "Journal of Vision 3 (2023)"}])
async def test_the_version_that_arxiv_names_wins(desk, world, claim):
    vars(world.preprints[0]).update(claim)
    world.listings.append(
        Listing("journals/jv/RoeP23", LANTERNS, ROE_POE, 2023, "J. Vis.", doi="10.5555/JV.1")
    )
    assert (await desk.resolve("2101.00001")).dblp_key == "journals/jv/RoeP23"


async def test_a_journal_version_outside_dblp_comes_from_crossref(desk):
    paper = await desk.resolve("2303.00003")
    assert (paper.status, paper.venue, paper.year, paper.sources) == (
        "published",
        "Moon Letters",
        2024,
        ["crossref", "arxiv"],
    )


async def test_a_mistyped_doi_joins_nothing(desk, world):
    world.preprints[1].doi = "10.5555/jgt.12.1"
    paper = await desk.resolve("2202.00002")
    assert (paper.status, paper.doi) == ("preprint", "")
    assert "could not be confirmed" in paper.remarks[0]


async def test_a_retraction_is_asked_for_by_get_and_then_known_to_other_verbs(desk, world):
    world.deposits.append(
        Deposit("10.5555/jgt.12.1", "Counting Paths", ["Sam Soe"], 2019, "J", retracted=True)
    )
    assert not (await desk.bibtex("journals/jgt/Soe19")).paper.retraction
    assert not world.asked("crossref")
    assert "Retracted" in (await desk.resolve("journals/jgt/Soe19")).retraction
    assert "Retracted" in (await desk.bibtex("journals/jgt/Soe19")).paper.retraction


@pytest.mark.parametrize(
    ("comment", "flagged"),
    [
        ("This paper has been withdrawn by the authors", True),
        ("Withdrawn due to an error in Lemma 2", True),
        ("The paper is withdrawn from arXiv", True),
        ("The authors have withdrawn this manuscript", True),
        ("This has been withdrawn by the author", True),
        ("Supersedes the withdrawn arXiv:2001.00001", False),
        ("This paper was withdrawn from ICML", False),
    ],
)
async def test_a_withdrawal_is_read_from_the_comment(desk, world, comment, flagged):
    world.preprints[1].comment = comment
    assert (await desk.resolve("2202.00002")).withdrawal.startswith("Possibly withdrawn") == flagged


async def test_query_syntax_in_a_title_is_text(desk, world):
    title = 'Why "} UNION { ?s ?p ?o \\u0022 AND ti:(x) Fails'
    world.listings.append(conference("conf/x/Roe22", title))
    assert (await desk.resolve(title)).dblp_key == "conf/x/Roe22"


async def test_a_misplaced_space_in_the_middle_is_read_through(desk, world):
    world.listings.append(conference("conf/x/Roe22", "Conditional Generative Moment Matching Networks"))
    assert (await desk.resolve("Conditional Generativ eMoment Matching Networks")).dblp_key == "conf/x/Roe22"


async def test_odd_references_do_not_spoil_their_batch(desk):
    odd = ["10.1000/50%off", "10.1000/a#b#c", "10.1000/[x]<y>", r"\unicode{55296} foo bar"]
    first, *others = (await desk.bibtex_many(["2101.00001", *odd])).results
    assert first.value.published
    assert {result.error.code for result in others} == {"LITERATURE_NO_RESULT"}


async def test_citing_one_version_does_not_change_what_the_arxiv_id_gives(desk, world):
    world.listings.append(conference("conf/w/RoeP21", LANTERNS.lower(), year=2021, venue="ICLV Workshops"))
    assert (await desk.bibtex("conf/w/RoeP21")).paper.id == "dblp:conf/w/RoeP21"
    assert (await desk.bibtex("2101.00001")).paper.dblp_key == "conf/iclv/RoeP21"


async def test_a_title_is_found_as_arxiv_spells_it(desk, world):
    world.preprints.append(Preprint("1811.00001", r"Erd\H{o}s and $β$-Cu$_{2-x}$Se", ROE_POE))
    assert (await desk.resolve(world.preprints[-1].title)).arxiv_id == "1811.00001"


async def test_a_malformed_id_costs_no_request_and_sinks_no_batch(desk, world):
    with pytest.raises(InvalidInputError):
        await desk.resolve("1706.0376x")
    assert not world.calls
    batch = await desk.resolve_many(["", "2101.00001", 7, "2101.99999"])
    assert [result.error and result.error.code for result in batch.results] == [
        "LITERATURE_INVALID_REF", None, "LITERATURE_INVALID_REF", "LITERATURE_NO_RESULT",
    ]  # fmt: skip


@pytest.fixture
def thirty(world):
    refs = []
    for number in range(30):
        title = f"A Study of {'abcdefghij'[number % 10] * 4} and {'xyz'[number // 10] * 5}"
        preprint = post(world, f"2105.{number + 1:05}", title, [f"Ann {'B' * (number + 2)}"])
        world.listings.append(conference(f"conf/c/B{number}", title, preprint.authors))
        refs.append([preprint.id, title, f"conf/c/B{number}"][number % 3])
    return refs


async def test_thirty_citations_share_three_requests_and_then_need_none(desk, world, thirty):
    for _ in range(2):
        batch = await desk.bibtex_many(thirty)
        assert [result.value.paper.dblp_key for result in batch.results] == [
            f"conf/c/B{n}" for n in range(30)
        ]
        assert [call.service for call in world.calls] == ["arxiv_api", "arxiv_api", "dblp_sparql"]


async def test_separate_calls_share_requests_too(desk, world, thirty):
    await asyncio.gather(*map(desk.bibtex, thirty))
    assert len(world.calls) == 3


async def test_dblp_waits_for_the_questions_that_arxivs_answer_raises(desk, world, monkeypatch):
    """dblp's check for company is due just as arXiv's last answer has come."""
    is_asking_arxiv = True
    monkeypatch.setattr(ArxivApi, "has_lookups", lambda _: is_asking_arxiv)
    (dblp,) = desk.sources.of_role("catalogue")
    first = asyncio.create_task(dblp.lookup([ArxivRef("2101.00001")]))
    await asyncio.sleep(0.05)
    is_asking_arxiv = False
    time.sleep(0.02)
    await asyncio.sleep(0)
    await asyncio.gather(first, dblp.lookup([ArxivRef("2202.00002")]))
    assert len(world.calls) == 1
