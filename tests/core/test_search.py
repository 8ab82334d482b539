import pytest
from fakes import ROE_POE, Listing, Preprint

from refdesk import Answer, Desk, InvalidInputError, Record, ServiceError
from refdesk.papers.query import make_query
from refdesk.sources.arxiv.queries import search_expression


@pytest.fixture
def crowded(world):
    """Fifty papers on kites: the even ones are published, and every fifth is in dblp alone."""
    for n in range(50):
        title, authors = f"Kites {'with ribbons ' * (n % 3)}number {n}", [f"Ann {'B' * (n + 2)}"]
        preprint = Preprint(f"2001.{n + 1:05}", title, authors)
        if n % 5:
            world.preprints.append(preprint)
            world.listings.append(preprint.mirror())
        if n % 2 == 0 or n % 5 == 0:
            world.listings.append(
                Listing(f"conf/k/B{n}", title, authors, 2020 + n % 4, "KITE", booktitle="Proc. KITE")
            )
    return world


async def test_one_record_a_paper_from_two_requests_and_citing_it_is_free(desk, crowded):
    result = await desk.search("kites")
    assert [call.service for call in crowded.calls] == ["arxiv_api", "dblp_sparql"]
    assert len({paper.title for paper in result.papers}) == 10
    assert (result.truncated, result.total_is_exact) == (True, False)
    assert result.total >= 50
    batch = await desk.bibtex_many([paper.id for paper in result.papers])
    assert [outcome.value.paper.title for outcome in batch.results] == [
        paper.title for paper in result.papers
    ]
    assert len(crowded.calls) == 2


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"sort": "newest"},
        {"sort": "oldest"},
        {"year": 2022},
        {"category": "cs", "year": "2021-2022"},
        {"venue": "KITE"},
    ],
)
async def test_pages_are_full_and_cover_every_paper_once(desk, crowded, filters):
    titles = []
    while True:
        page = await desk.search("kites", limit=7, offset=len(titles), **filters)
        titles += [paper.title for paper in page.papers]
        if not page.truncated:
            break
        assert len(page.papers) == 7
    whole = await desk.search("kites", limit=100, **filters)
    assert sorted(titles) == sorted({paper.title for paper in whole.papers})
    assert len(titles) == whole.total >= (10 if filters.keys() - {"sort"} else 50)


async def test_every_word_and_phrase_must_match_in_dblp_too(desk, world):
    titles = ["Gödel Logic", "Godel Logic Revisited", "Plain Logic", "Logic after Gödel"]
    world.listings += [
        Listing(f"journals/l/L{n}", t, ROE_POE, 2000 + n, "J. L.") for n, t in enumerate(titles)
    ]
    assert len((await desk.search("Gödel logic")).papers) == 3
    for phrase in ('"Gödel logic"', "“Gödel logic”", r'"G\"odel logic"'):
        assert {paper.title for paper in (await desk.search(phrase)).papers} == set(titles[:2])


async def test_a_filter_that_nobody_could_apply_is_not_an_empty_result(desk, world):
    with pytest.raises(InvalidInputError):
        await desk.search(venue="ICLV", sources=["arxiv"])
    world.fail("arxiv_api", "503")
    with pytest.raises(ServiceError, match="arXiv"):
        await desk.search(category="cs")


async def test_an_unknown_category_is_an_error_unless_it_has_papers(desk, world):
    with pytest.raises(InvalidInputError, match=r"cs\.NLP"):
        await desk.search("problem", category="cs.nlp")
    world.preprints.append(Preprint("2401.00009", "A Fresh Field", ROE_POE, category="cs.ZZ"))
    assert len((await desk.search("problem", category="cs.ZZ")).papers) == 1


async def test_an_id_as_an_arxiv_query_gives_that_paper(desk):
    _, answer = await desk.arxiv_search("https://arxiv.org/abs/2202.00002")
    assert [record.arxiv_id for record in answer.records] == ["2202.00002"]


async def test_an_exact_title_comes_first_and_namesakes_stay_apart(desk, crowded):
    crowded.preprints.insert(18, Preprint("2001.00099", "Kites", ROE_POE))
    crowded.listings.append(Listing("journals/k/Toe99", "Kites", ["Tom Toe"], 1999, "J. Kites"))
    papers = (await desk.search("Kites", limit=50)).papers
    assert {paper.id for paper in papers[:2]} == {"arxiv:2001.00099", "dblp:journals/k/Toe99"}


@pytest.mark.parametrize(
    ("filters", "titles"),
    [
        ({"author": "Roe, Jane"}, ["Sparse Lanterns for Night Vision"]),
        ({"query": "in", "venue": "Journal of Garden Theory"}, ["Counting Paths in Garden Mazes"]),
        ({"venue": "ICML, ICLV"}, ["Sparse Lanterns for Night Vision"]),
        (
            {"venue": "ICLV; J. Garden Theory", "sort": "newest"},
            ["Sparse Lanterns for Night Vision", "Counting Paths in Garden Mazes"],
        ),
        ({"query": "problem", "category": "q-bio.TO"}, []),
        ({"venue": "iclv 2021"}, ["Sparse Lanterns for Night Vision"]),
        (
            {"query": "problem", "year": "2021-2022", "sort": "newest"},
            ["Folding Maps without Creases", "Sparse Lanterns for Night Vision"],
        ),
        ({"query": "problem", "category": "astro-ph"}, ["Tidal Locking in Small Moons"]),
        ({"query": "lanterns", "year": 2019}, []),
        ({"query": "https://arxiv.org/abs/hep-th/9901001"}, ["Strings of Beads"]),
    ],
)
async def test_filters_and_ids(desk, filters, titles):
    assert [paper.title for paper in (await desk.search(**filters)).papers] == titles


@pytest.mark.parametrize(
    ("source", "word"), [("arxiv", "maps"), ("dblp", "maps"), ("datacite", "maps"), ("crossref", "teacups")]
)
async def test_any_source_alone_gives_a_search(world, source, word):
    async with Desk(transport=world.transport(), sources=[source]) as desk:
        (paper,) = (await desk.search(word)).papers
    assert word in paper.title.lower()
    assert len({call.service for call in world.calls}) == 1


async def test_a_failing_source_is_named_and_sinks_only_an_empty_search(desk, world):
    world.fail("dblp_sparql", "wall")
    result = await desk.search("lanterns")
    assert [paper.status for paper in result.papers] == ["unknown"]
    assert "dblp" in result.warnings[0]
    assert not result.total_is_exact
    with pytest.raises(ServiceError, match="dblp"):
        await desk.search("mazes")


@pytest.mark.parametrize(
    "arguments",
    [
        *({"query": " "}, {"query": 5}, {"query": "x" * 5000}, {"query": "1706.0376x"}),
        *(
            {"query": "a", name: value}
            for name, value in [("limit", 0), ("limit", "5"), ("offset", -1), ("year", "soon")]
        ),
        *(
            {"query": "a", name: value}
            for name, value in [("year", "2022-2019"), ("sort", "best"), ("category", "cs OR x")]
        ),
        {"query": "a", "sources": ["scholar"]},
    ],
)
async def test_bad_arguments_cost_no_request(desk, world, arguments):
    with pytest.raises(InvalidInputError):
        await desk.search(**arguments)
    assert not world.calls


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        (make_query("non-invasive"), 'all:"non-invasive"'),
        (make_query('"ai alignment"'), 'all:"ai alignment"'),
        (
            make_query("the Fréchet OR ti:(x"),
            '(((all:fréchet OR all:frechet) AND all:"ti x")'
            ' OR ti:"the fréchet or ti x" OR ti:"the frechet or ti x")',
        ),
        (make_query("", author="Jane Q. Roe"), 'au:"jane roe"'),
        (make_query("tax", category="econ"), "all:tax AND (cat:econ.* OR cat:econ)"),
        (make_query("tax", year=2025), "all:tax AND submittedDate:[202501010000 TO 202512312359]"),
    ],
)
def test_what_is_sent_to_arxiv(query, sent):
    assert search_expression(query) == sent


class Shelf:
    name = "shelf"
    book = Record(
        source="shelf", title="Lanterns of the Old Harbour", authors=("Tom Toe",), year=1950, formal=True
    )

    async def search(self, query):
        if query.text == "mazes":
            raise OSError("the shelf fell")
        return Answer((self.book,), total=1)

    async def lookup(self, refs):
        return [Answer((self.book,)) for _ in refs]


async def test_a_registered_source_is_searched_and_cited_until_removed(desk):
    remove = desk.register_source(Shelf())
    with pytest.raises(InvalidInputError, match="already registered"):
        desk.register_source(Shelf())
    (found,) = (paper for paper in (await desk.search("lanterns")).papers if paper.sources == ["shelf"])
    assert "Old Harbour" in (await desk.bibtex(found.id)).bibtex
    assert "the shelf fell" in (await desk.search("mazes")).warnings[0]
    remove()
    assert (await desk.search("lanterns")).total == 1


async def test_a_package_can_offer_a_source(desk, tmp_path, monkeypatch):
    (tmp_path / "shelf-1.dist-info").mkdir()
    (tmp_path / "shelf-1.dist-info/METADATA").write_text("Name: shelf\nVersion: 1\n")
    (tmp_path / "shelf-1.dist-info/entry_points.txt").write_text(
        f"[refdesk.sources]\nshelf = {__name__}:Shelf\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert (await desk.search("lanterns")).total == 2
