import pytest
from fakes import ROE_POE, Listing, Preprint

from refdesk import InvalidInputError, RefdeskError
from refdesk.papers.intent import intent_of
from refdesk.papers.query import Query

QUESTION = "Which papers study how kites stay aloft in gusty winds over the sea?"
COINED = "We propose Gust Adaptation, called GusA, for kites."


@pytest.fixture
def kites(world):
    world.preprints += [
        Preprint("2301.00011", "GusA for Sails: GusA Beats GusA", ["Tom Toe"], "We apply GusA. GusA works."),
        Preprint("1901.00012", "GUSA: A Gull Survey Atlas", ["Ann Zoe"], "We count gulls."),
        Preprint("2201.00013", "Winds", ["Tom Toe", "Ida Voe"], "Winds blow. Winds turn."),
        Preprint("2201.00014", "Kites Aloft in Gusty Winds", ["Ida Voe", "Tom Toe"], COINED),
        Preprint("2401.00015", "Box Kites", ["Ida Voe"], "Our tail, called GusA, is long."),
    ]
    return world


async def ids(desk, text, **options):
    return [paper.arxiv_id for paper in (await desk.search(text, **options)).papers]


async def test_a_question_is_widened_in_two_requests_and_says_so(desk, kites):
    result = await desk.search(QUESTION)
    assert result.papers[0].arxiv_id == "2201.00014"
    assert result.widened
    assert result.to_json()["widened"]
    assert [call.service for call in kites.calls] == ["arxiv_api", "dblp_sparql"]


async def test_all_the_words_come_first_and_such_a_page_is_not_widened(desk, kites):
    assert len(await ids(desk, "kites winds")) == 3
    page = await desk.search("kites winds", limit=1)
    assert ([paper.arxiv_id for paper in page.papers], page.widened) == (["2201.00014"], False)


@pytest.mark.parametrize(
    ("text", "options", "found"),
    [
        ('"box kites" winds', {}, []),
        ("kites winds", {"sort": "newest"}, ["2201.00014"]),
        ("kites winds", {"year": 2024}, ["2401.00015"]),
        ("kites gulls", {"author": "Ann Zoe"}, ["1901.00012"]),
        ('"box kites" OR "gull survey"', {"sort": "oldest"}, ["1901.00012", "2401.00015"]),
    ],
)
async def test_quotes_filters_and_date_orders_stay_strict(desk, kites, text, options, found):
    assert await ids(desk, text, **options) == found


@pytest.mark.parametrize("source", ["arxiv", "dblp", "datacite"])
async def test_or_is_a_union(desk, kites, source):
    kites.listings += [preprint.mirror() for preprint in kites.preprints[-5:]]
    found = await ids(desk, "box kites OR gull survey", sources=[source])
    assert sorted(found) == ["1901.00012", "2401.00015"]


async def test_too_many_alternatives_cost_no_request(desk, world):
    with pytest.raises(InvalidInputError, match="at most 8"):
        await desk.search(" OR ".join(f"kite{n}" for n in range(9)))
    assert not world.calls


@pytest.mark.parametrize(
    "text",
    [
        "GusA",
        "the GusA paper",
        "Which paper introduced GusA?",
        "Voe et al. (2022)",
        "Voe and Toe, 2022",
        "Voe et al. (2022) kites",
        "voe winds aloft",
    ],
)
async def test_ways_of_naming_a_paper(desk, kites, text):
    assert (await ids(desk, text))[0] == "2201.00014"
    assert [call.service for call in kites.calls] == ["arxiv_api", "dblp_sparql"]


async def test_a_hit_far_down_the_list_of_arxiv_beats_the_short_titles_of_dblp(desk, world):
    for n in range(60):
        world.preprints.append(Preprint(f"2001.{n + 1:05}", f"Ribbons {n}", ROE_POE))
        world.listings.append(Listing(f"conf/k/T{n}", f"Ribbons, Kites {n}", ["Tom Toe"], 2020, "KITE"))
    world.preprints.append(Preprint("2002.00001", "On Kites with Ribbons", ROE_POE, "Kites need ribbons."))
    assert (await ids(desk, "kites ribbons"))[0] == "2002.00001"
    assert len(world.calls) == 2


async def test_datacite_widens_while_arxiv_refuses(desk, kites):
    kites.fail("arxiv_api", "406")
    result = await desk.search(QUESTION)
    assert (result.papers[0].arxiv_id, result.widened) == ("2201.00014", True)
    assert "DataCite" in result.warnings[0]
    assert (await ids(desk, "Voe et al. 2022"))[0] == "2201.00014"


async def test_a_cached_strict_answer_does_not_stand_for_a_wide_one(desk, kites):
    (arxiv,) = desk.sources.to_search(["arxiv"])
    assert len((await arxiv.search(Query(text="kites winds", limit=20))).records) == 1
    assert len(await ids(desk, "kites winds")) == 3


@pytest.mark.parametrize(
    ("text", "alternatives"),
    [("a or b", 1), ('"this OR that"', 1), ("OR gates", 1), ("kites OR", 1), ('"a b" OR c d OR e', 3)],
)
def test_what_counts_as_or(text, alternatives):
    assert len(intent_of(Query(text=text)).alternatives) == alternatives


@pytest.mark.parametrize("title", ["What Is Lift?", "The Kite Paper", "A Reply to Voe et al. (2022)"])
async def test_a_title_that_reads_like_a_request_is_still_first(desk, kites, title):
    kites.listings += [Listing(f"conf/k/L{n}", f"Kite Lift {n}", ROE_POE, 2020, "KITE") for n in range(50)]
    kites.listings.append(Listing("journals/k/Z23", title, ["Ann Zoe"], 2023, "J. Kites"))
    assert (await desk.search(title)).papers[0].title == title


@pytest.mark.parametrize(
    ("text", "nickname"), [("white paper", ""), ("GusA paper", "GusA"), ("KiteNet V1", "KiteNet")]
)
def test_what_counts_as_a_nickname(text, nickname):
    assert intent_of(Query(text=text)).nickname == nickname


def users(world, count, first_id, abstract):
    for n in range(count):
        world.preprints.append(Preprint(f"{first_id}.{n + 100:05}", f"Further Study {n}", ROE_POE, abstract))


async def test_a_name_that_its_paper_never_used_is_traced_by_its_long_form(desk, world):
    origin = Preprint("1501.00001", "Deep Ribbon Learning", ROE_POE, "Our ribbon networks are easy to tie.")
    world.preprints.append(origin)
    users(world, 5, "1701", "Deep ribbon networks (RibNets) are easy to tie, so we use a RibNet.")
    assert (await ids(desk, "RibNet"))[0] == "1501.00001"
    assert [call.service for call in world.calls] == ["arxiv_api", "arxiv_api", "dblp_sparql"]


async def test_the_paper_that_never_used_its_name_is_the_first_candidate_too(desk, world):
    origin = Preprint("1501.00001", "Deep Ribbon Learning", ROE_POE, "Our ribbon networks are easy to tie.")
    world.preprints.append(origin)
    users(world, 5, "1701", "Deep ribbon networks (RibNets) are easy to tie, so we use a RibNet.")
    with pytest.raises(RefdeskError, match="likeliest paper is listed first") as caught:
        await desk.bibtex("RibNet")
    assert caught.value.candidates[0].arxiv_id == "1501.00001"


async def test_of_two_papers_that_coin_a_name_the_one_that_others_took_up_wins(desk, world):
    world.preprints += [
        Preprint("1501.00001", "Counting Gulls", ROE_POE, "We propose a Tern Pair Nest (TPN) census."),
        Preprint("1801.00001", "Flying Kites", ROE_POE, "We propose a Tail Pulley Net (TPN) for kites."),
    ]
    users(world, 4, "1901", "Kites rise with the Tail Pulley Net (TPN).")
    assert (await ids(desk, "TPN"))[0] == "1801.00001"
    assert len(world.calls) == 2


async def test_a_project_page_shows_whose_name_it_is(desk, world):
    world.preprints.append(Preprint("2101.00001", "Shaping Kites", ROE_POE, "See https://roe.example/kg3d"))
    world.preprints.append(Preprint("2301.00001", "An Encoder for KG3D", ROE_POE, "We invert KG3D kites."))
    assert (await ids(desk, "KG3D"))[0] == "2101.00001"


@pytest.mark.parametrize(("typed", "printed"), [("KiteNetv3", "KiteNet3"), ("KiteNetpp", "KiteNet++")])
async def test_a_name_is_found_in_its_other_spellings(desk, world, typed, printed):
    world.preprints.append(Preprint("2101.00001", "Shaping Kites", ROE_POE, f"We propose {printed}."))
    assert await ids(desk, typed) == ["2101.00001"]
