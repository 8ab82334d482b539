"""Since a date, in several phrasings, with passages, by nickname, and repeated."""

import time
from datetime import UTC, date, datetime, timedelta

import pytest
from fakes import ROE_POE, Deposit, Listing, Preprint

from refdesk import AmbiguousError, Answer, InvalidInputError, NotFoundError, Record
from refdesk.cache import DAY
from refdesk.lookup import paging, search
from refdesk.matching.passages import LONGEST_PASSAGE, matching_passage, sought_stems
from refdesk.matching.ranking import Ranker
from refdesk.papers.query import Query, make_query


@pytest.fixture
def kites(world):
    """The stand-in dates each preprint on 5 January."""
    world.preprints += [
        Preprint(
            "2201.00011", "GusA: Kites in Gusts", ["Ida Voe", "Tom Toe"], "Wind is old. Our kites turn."
        ),
        Preprint("2401.00012", "Box Kites", ["Ida Voe"], "We use GusA."),
        Preprint("2401.00013", "Paper Gliders", ["Ann Zoe"], category="cs.RO"),
        Preprint("2501.00014", "Kites as Gliders", ["Tom Toe"], category="cs.RO"),
    ]
    return world


async def ids(desk, text="", **options):
    return [paper.arxiv_id for paper in (await desk.search(text, **options)).papers]


def services(world):
    return [call.service for call in world.calls]


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"query": "kites", "since": "2024-01-05"}, ["2401.00012", "2501.00014"]),
        ({"query": "kites", "since": date(2024, 1, 6)}, ["2501.00014"]),
        ({"query": "kites", "since": "7d"}, []),
        ({"author": "Ida Voe", "since": "2023"}, ["2401.00012"]),
        ({"query": "2201.00011", "since": "2023"}, []),
    ],
)
async def test_since_is_strict_to_the_day(desk, kites, options, found):
    assert sorted(paper.arxiv_id for paper in (await desk.search(**options)).papers) == found


async def test_what_is_new_in_a_category_comes_newest_first_with_dates(desk, kites):
    papers = (await desk.search(category="cs.RO", since="2024-01")).to_json()["papers"]
    assert [paper["date"] for paper in papers] == ["2025-01-05", "2024-01-05"]


async def test_what_may_be_older_is_not_new(desk, kites):
    kites.preprints += [
        Preprint("2501.00021", "Kites of Old", ["Bob Foe"], journal_ref="Kite Letters 3 (1998) 1204"),
        Preprint("2501.00022", "Kites of Yore", ["Bob Foe"], doi="10.5555/yore"),
        Preprint("2501.00023", "Kites Posted Late", ROE_POE),
    ]
    kites.deposits.append(Deposit("10.5555/yore", "Kites of Yore", ["Bob Foe"], 2019, "Kite Letters"))
    kites.listings += [
        Listing("conf/k/Late", "Kites Posted Late", ROE_POE, 2024, "KITE"),
        Listing("conf/k/Undated", "Kites without a Day", ["Sam Soe"], 2025, "KITE"),
    ]
    result = await desk.search("kites", since="2025-01-01")
    assert [paper.id for paper in result.papers] == ["arxiv:2501.00014"]
    assert "dblp knows only years" in result.warnings[0]


async def test_crossref_gives_the_day_of_publication(desk, world):
    for name, parts in (("a", [2024, 3, 9]), ("b", [2024, 3]), ("c", [2024, 4]), ("d", [2024])):
        issued = {"issued": {"date-parts": [parts]}}
        world.deposits.append(
            Deposit(f"10.5555/{name}", f"Kites {name}", ROE_POE, 2024, "Kites", more=issued)
        )
    result = await desk.search("kites", since="2024-03-02", sources="crossref")
    assert sorted(paper.date for paper in result.papers) == ["2024-03-09", "2024-04"]
    assert world.calls[0].params["filter"] == "from-pub-date:2024-03-02"


@pytest.mark.parametrize(("typed", "days"), [("7d", 7), (" 2 weeks", 14), ("0D", 0)])
def test_an_age_counts_back_from_today(typed, days):
    assert make_query("kites", since=typed).since == datetime.now(UTC).date() - timedelta(days=days)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"since": "lately"}, "not a date"),
        ({"since": "2024-02-30"}, "not a date"),
        ({"since": 7}, "not a date"),
        ({"since": "9999-01-01"}, "future"),
        ({"since": "7d", "sources": "dblp"}, "only years"),
        ({"also": list("abcde")}, "at most 4"),
        ({"also": [3]}, "must be text"),
        ({"also": "2201.00011"}, "names one paper"),
        ({"also": ["a OR b OR c OR d", "e OR f OR g OR h"]}, "at most 8"),
    ],
)
async def test_bad_options_cost_no_request(desk, world, options, complaint):
    with pytest.raises(InvalidInputError, match=complaint):
        await desk.search("kites", **options)
    assert not world.calls


async def test_phrasings_are_fused_at_one_request_to_each_service(desk, kites):
    kites.listings.append(Listing("conf/k/Soe", "Gliders", ["Sam Soe"], 2020, "KITE"))
    found = await ids(
        desk, "kites wings", also=["gliders wings", "gliders", "kites", "box", "kites wings", " "]
    )
    assert sorted(found) == ["", "2201.00011", "2401.00012", "2401.00013", "2501.00014"]
    assert services(kites) == ["arxiv_api", "dblp_sparql"]


@pytest.mark.parametrize("source", ["arxiv", "datacite"])
async def test_a_strict_phrasing_stays_strict_beside_a_wide_one(desk, kites, source):
    found = await ids(desk, '"box kites"', also=["gliders", '"folding maps"'], sources=source)
    assert sorted(found) == ["2202.00002", "2401.00012", "2401.00013", "2501.00014"]


async def test_phrasings_too_long_for_one_request_lose_no_word(desk, kites):
    filler = " ".join(f"unheardword{n}" for n in range(30))
    found = await ids(desk, f"{filler} box", also=[f"{filler} creases"], sources="arxiv")
    assert sorted(found) == ["2202.00002", "2401.00012"]


async def test_pages_of_fused_phrasings_give_every_paper_once(desk, world):
    for n in range(130):
        title = f"{('Kites', 'Gliders', 'Kites and Gliders')[n % 3]} {n}"
        world.preprints.append(Preprint(f"2001.{n + 1:05}", title, ROE_POE))
    pages = [await ids(desk, "kites", also="gliders", limit=45, offset=start) for start in (0, 45, 90)]
    assert len({name for page in pages for name in page}) == sum(map(len, pages)) == 130


async def test_a_hit_has_the_passage_that_matched(desk, kites):
    papers = (await desk.search("turning kites")).to_json()["papers"]
    assert {paper["id"]: paper["passage"] for paper in papers if "passage" in paper} == {
        "arxiv:2201.00011": "Our kites turn."
    }


def test_a_long_sentence_is_cut_around_its_matches():
    abstract = "Kites are old. " + "And so on " * 60 + "kites meet gusts " + "and so on " * 60
    passage = matching_passage(abstract, sought_stems(Query(text="kite gust")))
    assert len(passage) <= LONGEST_PASSAGE
    assert (passage[0], "kites meet gusts" in passage, passage[-1]) == ("…", True, "…")


@pytest.mark.parametrize("name", ["GusA", "the GusA paper", "Voe et al. 2022", "Voe and Toe (2022)"])
@pytest.mark.parametrize("verb", ["bibtex", "resolve", "read"])
async def test_a_named_paper_is_offered_first_and_never_taken(desk, kites, verb, name):
    with pytest.raises((NotFoundError, AmbiguousError)) as caught:
        await getattr(desk, verb)(name)
    assert caught.value.candidates[0].id == "arxiv:2201.00011"


async def test_only_a_name_that_is_no_title_is_searched_for(desk, kites, monkeypatch):
    monkeypatch.setattr(paging, "make_page", None)
    kites.listings += [
        Listing(f"conf/k/{n}", "Lift", [author], 2020, "KITE") for n, author in enumerate(ROE_POE)
    ]
    assert (await desk.bibtex("Box Kites")).paper.arxiv_id == "2401.00012"
    with pytest.raises(AmbiguousError):
        await desk.bibtex("Lift")
    with pytest.raises(NotFoundError):
        await desk.bibtex("A Long Title that Nobody Has Used")
    report = await desk.check(text="@misc{a, title={GusA}, author={Bob Foe}, year={2022}}")
    assert len(report.entries) == 1


async def test_a_doi_outside_dblp_is_followed_only_when_the_hit_is_cited(desk, world):
    (hit,) = (await desk.search("tidal locking")).papers
    assert (hit.status, hit.warnings) == ("unknown", ())
    assert "doi:10.5555/moons" in hit.remarks[0]
    assert services(world) == ["arxiv_api", "dblp_sparql"]
    assert "Moon Letters" in (await desk.bibtex(hit.id)).bibtex
    assert services(world)[2:] == ["crossref"]
    assert (await desk.search("tidal locking")).papers[0].venue == "Moon Letters"


@pytest.mark.parametrize("options", [{"venue": "Moon Letters"}, {"year": "2023-2024"}])
async def test_a_filter_on_the_publication_does_follow_the_doi(desk, options):
    assert (await desk.search("tidal locking", **options)).papers[0].venue == "Moon Letters"


async def test_a_repeat_is_ranked_again_only_by_another_ranking(desk, kites, monkeypatch):
    first = await desk.search("kites")
    monkeypatch.setattr(Ranker, "rank", lambda self, hits: [])
    assert await desk.search("kites") == first
    monkeypatch.setattr(search, "_PAGE_FORMAT", 0)
    assert await ids(desk, "kites") == []


async def test_a_page_lasts_no_longer_than_the_answers_it_was_made_from(desk, kites, monkeypatch):
    start = time.time()
    await desk.search("kites", limit=5)
    kites.preprints.append(Preprint("2601.00015", "New Kites", ROE_POE))
    monkeypatch.setattr(time, "time", lambda: start + 0.9 * DAY)
    assert "2601.00015" not in await ids(desk, "kites")
    monkeypatch.setattr(time, "time", lambda: start + 1.1 * DAY)
    assert "2601.00015" in await ids(desk, "kites")


async def test_a_page_that_lacks_a_source_is_not_kept(desk, world):
    world.fail("dblp_sparql", "garbage")
    assert (await desk.search("sparse lanterns")).missing_sources == ["dblp"]
    world.fail("dblp_sparql", None)
    assert (await desk.search("sparse lanterns")).papers[0].published


async def test_a_registered_source_is_asked_at_every_repeat(desk):
    class Shelf:
        name, titles = "shelf", ("Kites",)

        async def search(self, query):
            return Answer(tuple(Record(source="shelf", title=title) for title in self.titles))

    shelf = Shelf()
    desk.register_source(shelf)
    assert len(await ids(desk, "kites")) == 1
    shelf.titles += ("More Kites",)
    assert len(await ids(desk, "kites")) == 2
