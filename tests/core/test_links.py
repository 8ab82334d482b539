"""Links, short DOIs, other agencies, other preprint servers, and text that is no reference."""

import pytest
from fakes import ROE_POE, Deposit, Listing, Preprint

from refdesk.desk import Desk
from refdesk.errors import AmbiguousError, InvalidInputError, NotFoundError, ServiceError
from refdesk.lookup.resolver import Resolver
from refdesk.matching.titles import is_typo_of
from refdesk.papers.links import dois_in, page_of, spellings_of
from refdesk.papers.refs import ArxivRef, DoiRef, TitleRef, UrlRef, looks_like_citation, parse_ref

LANTERNS = "Sparse Lanterns for Night Vision"


def listed(world, key, title="Moths at Dusk", year=2022, **more):
    world.listings.append(Listing(key, title, ROE_POE, year, "CONF", booktitle="Proceedings", **more))


@pytest.mark.parametrize(
    ("text", "ref"),
    [
        ("https://huggingface.co/papers/2101.00001", ArxivRef("2101.00001")),
        ("alphaxiv.org/overview/2101.00001v2", ArxivRef("2101.00001", 2)),
        ("https://ar5iv.labs.arxiv.org/html/2101.00001", ArxivRef("2101.00001")),
        ("https://ar5iv.org/abs/hep-th/9901001", ArxivRef("hep-th/9901001")),
        ("https://api.semanticscholar.org/arXiv:2101.00001", ArxivRef("2101.00001")),
        ("https://ui.adsabs.harvard.edu/abs/2021arXiv210100001R/abstract", ArxivRef("2101.00001")),
        ("https://ui.adsabs.harvard.edu/abs/2014arXiv1412.0001R", ArxivRef("1412.0001")),
        ("https://huggingface.co/roe/2101.00001", UrlRef("https://huggingface.co/roe/2101.00001")),
        ("10/Zq7k2m", DoiRef("10/zq7k2m")),
        ("https://doi.org/zq7k2m", DoiRef("10/zq7k2m")),
        ("shortdoi.org/10/zq7k2m", DoiRef("10/zq7k2m")),
        ("10.1101/2020.01.02.123456v2.full", DoiRef("10.1101/2020.01.02.123456")),
        ("10.1101/gr.123456.111", DoiRef("10.1101/gr.123456.111")),
        ("n19-9999", UrlRef("https://aclanthology.org/N19-9999")),
        ("10/10", TitleRef("10/10")),
        ("ISBN: A History", TitleRef("ISBN: A History")),
        ("Node.js/Express", TitleRef("Node.js/Express")),
    ],
)
def test_what_is_parsed(text, ref):
    assert parse_ref(text) == ref


@pytest.mark.parametrize(
    ("link", "doi"),
    [
        ("https://press.example/doi/10.5555/a.1/abstract;jsessionid=4F", "10.5555/a.1"),
        ("https://press.example/articles/10.5555/a.1/full#h2", "10.5555/a.1"),
        ("https://press.example/content/pdf/10.5555%2Fa.1.pdf?x=1", "10.5555/a.1"),
        ("https://press.example/article/file?id=10.5555/a.1&type=printable", "10.5555/a.1"),
        ("https://press.example/article/10.5555/1-2/3/4/meta", "10.5555/1-2/3/4"),
        ("https://press.example/doi/10.1093/j/abc123/7654321", "10.1093/j/abc123"),
        (
            "https://www.medrxiv.org/content/10.1101/2020.01.02.20012345v3.full.pdf+html",
            "10.1101/2020.01.02.20012345",
        ),
        ("https://www.biorxiv.org/content/biorxiv/early/2018/01/02/123456.full.pdf", "10.1101/123456"),
        ("https://www.nature.com/articles/s00000-020-0001-2.pdf", "10.1038/s00000-020-0001-2"),
        ("https://www.aclweb.org/anthology/N19-9999.pdf", "10.18653/v1/n19-9999"),
        ("https://aclanthology.org/2020.acl-main.999v2.pdf", "10.18653/v1/2020.acl-main.999"),
        ("https://www.ijcai.org/proceedings/2020/0013.pdf", "10.24963/ijcai.2020/13"),
        ("https://papers.ssrn.com/sol3/papers.cfm?abstract_id=12", "10.2139/ssrn.12"),
    ],
)
def test_the_doi_of_a_link(link, doi):
    assert doi in dois_in(link)


@pytest.mark.parametrize(
    ("typed", "in_dblp"),
    [
        ("https://openreview.net/pdf?id=aB-1", "https://openreview.net/forum?id=aB-1"),
        ("https://openreview.net/forum?noteId=x&id=aB-1#top", "https://openreview.net/pdf?id=aB-1"),
        ("https://proceedings.mlr.press/v9/roe20a/roe20a.pdf", "http://proceedings.mlr.press/v9/roe20a.html"),
        (
            "https://proceedings.neurips.cc/paper/2022/file/ab12-Paper-Conference.pdf",
            "http://papers.nips.cc/paper_files/paper/2022/hash/ab12-Abstract-Conference.html",
        ),
        (
            "https://openaccess.thecvf.com/content_CVPR_2019/papers/Roe_paper.pdf",
            "http://openaccess.thecvf.com/content_CVPR_2019/html/Roe_paper.html",
        ),
        ("https://www.jmlr.org/papers/volume2/20-1/20-1.pdf", "http://jmlr.org/papers/v2/20-1.html"),
        ("https://aclanthology.org/W10-9999.pdf", "https://www.aclweb.org/anthology/W10-9999/"),
        ("https://dl.acm.org/doi/10.5555/11.22", "http://dl.acm.org/citation.cfm?id=22"),
    ],
)
async def test_a_link_that_dblp_has_costs_one_request(desk, world, typed, in_dblp):
    listed(world, "conf/c/Roe22", link=in_dblp)
    assert (await desk.bibtex(typed)).record.dblp_key == "conf/c/Roe22"
    assert [call.service for call in world.calls] == ["dblp_sparql"]


def test_ids_that_differ_in_case_are_other_pages():
    link = "https://openreview.net/forum?id=aB"
    assert page_of(link) != page_of(link.lower())
    assert link.lower() not in spellings_of(link)


async def test_a_link_leads_through_its_doi(desk, world):
    listed(world, "conf/c/Roe22", doi="10.18653/v1/N19-9999")
    assert (await desk.bibtex("https://aclanthology.org/N19-9999/")).record.dblp_key == "conf/c/Roe22"
    assert (await desk.resolve("https://press.example/doi/10.5555/JGT.12.1/reviews")).year == 2019


async def test_a_link_that_names_no_paper_is_shown_to_nobody(desk, world):
    with pytest.raises(InvalidInputError):
        await desk.resolve("https://intranet.example/papers/2101.00001?token=hush")
    assert not world.calls


@pytest.mark.parametrize(
    "text",
    [
        *("PMID: 12345678", "PMC1234567", "ISBN 978-0-00-000000-2", "9780000000002", "CorpusID:1234567"),
        *("https://openreview.net/forum?id=none", "https://www.nature.com/articles/none"),
        "Zoe et al. (1990)",
    ],
)
async def test_what_cannot_be_read_is_not_called_absent(desk, text):
    with pytest.raises(InvalidInputError):
        await desk.resolve(text)


async def test_an_unreadable_citation_offers_the_paper_whose_title_it_holds(desk):
    with pytest.raises(AmbiguousError) as caught:
        await desk.resolve(f"see the one from 2021. {LANTERNS}. it was by roe et al")
    assert caught.value.candidates[0].title == LANTERNS


@pytest.mark.parametrize(
    "title", ["SemEval-2019 Task 3: Moths, Bats, and Owls", "Lanterns in 2020", "Moths vs. Bats"]
)
def test_a_title_with_a_year_is_no_citation(title):
    assert not looks_like_citation(title)


async def test_a_short_doi(desk, world):
    world.short_dois |= {"10/abc1": "10.5555/JGT.12.1", "10/abc2": "10.48550/arXiv.2202.00002"}
    assert (await desk.resolve("10/abc1")).dblp_key == "journals/jgt/Soe19"
    assert (await desk.resolve("https://doi.org/abc2")).id == "arxiv:2202.00002"
    with pytest.raises(NotFoundError):
        await desk.resolve("10/abc3")


async def test_another_agencys_doi(desk, world):
    world.other_dois["10.5555/other"] = {
        "type": "article-journal",
        "title": "Lanterns of the lagoon",
        "author": [{"given": "Jane", "family": "Roe"}, {"literal": "The Lantern Society"}],
        "issued": {"date-parts": [["2018"]]},
        "container-title": ["Rivista"],
        "volume": 4,
    }
    record = (await desk.resolve("10.5555/other")).best
    assert record.authors == ("Jane Roe", "The Lantern Society")
    assert (record.kind, record.journal, record.year, record.volume) == ("article", "Rivista", 2018, "4")


async def test_a_doi_that_exists_without_a_record_is_not_called_absent(desk, world):
    world.other_dois["10.5555/mute"] = None
    with pytest.raises(ServiceError, match="exists"):
        await desk.resolve("10.5555/mute")


async def test_unknown_dois_share_one_request(desk, world):
    batch = await desk.bibtex_many([f"10.5555/none.{number}" for number in range(30)])
    assert {type(outcome.error) for outcome in batch.results} == {NotFoundError}
    assert len(world.asked("doi")) == 1


def post(world, title, published_as=""):
    relation = {"is-preprint-of": [{"id-type": "doi", "id": published_as}]} if published_as else {}
    more = {"relation": relation, "institution": [{"name": "bioRxiv"}], "container-title": []}
    world.deposits.append(
        Deposit("10.1101/123456", title, ROE_POE, 2020, "", type="posted-content", more=more)
    )


async def test_a_preprint_leads_to_the_publication_that_it_names(desk, world):
    post(world, "Moth wings", "10.5555/wings")
    world.deposits.append(Deposit("10.5555/wings", "How insects fly at night", ROE_POE, 2021, "Moths"))
    citation = await desk.bibtex("https://www.biorxiv.org/content/10.1101/123456v1")
    assert citation.record.doi == "10.5555/wings"
    assert (await desk.bibtex("10.1101/123456", preprint=True)).record.doi == "10.1101/123456"


async def test_a_preprint_that_names_another_teams_paper_is_not_linked(desk, world):
    post(world, "Moth wings", "10.5555/moons")
    paper = await desk.resolve("10.1101/123456")
    assert (paper.doi, paper.status) == ("10.1101/123456", "preprint")
    assert paper.names_a_publication


@pytest.mark.parametrize(("title", "status"), [(LANTERNS, "published"), ("Moth wings", "preprint")])
async def test_dblp_is_asked_for_a_preprints_title(desk, world, title, status):
    post(world, title)
    assert (await desk.resolve("10.1101/123456")).status == status


@pytest.mark.parametrize(
    ("typed", "is_typo"),
    [
        ("Pruning GNNs for night vision", False),
        ("pruning gnns for night vision", False),
        ("Pruning CNN for night vision", True),
        ("PRUNING CNNS FOR NIGHT VISOIN", True),
    ],
)
def test_an_acronym_has_no_typos(typed, is_typo):
    assert is_typo_of(typed, "Pruning CNNs for Night Vision") == is_typo


async def test_the_paper_of_a_name_is_offered_first(desk, world):
    for number in range(40):
        listed(world, f"conf/c/Near{number}", f"MoTH {number}")
    listed(world, "conf/c/Other", "Moth: An Insect", year=2001)
    listed(world, "conf/c/Roe22", "MoTH: Modelling of Thermal Habitats at Night")
    with pytest.raises(NotFoundError) as caught:
        await desk.resolve("MoTH")
    assert caught.value.candidates[0].dblp_key == "conf/c/Roe22"


@pytest.mark.parametrize("sources", [(), ("crossref",), ("dblp",), ("datacite",)])
@pytest.mark.parametrize("ref", ["10.5555/iclv.2021.7", "2101.00001"])
async def test_a_search_changes_no_later_citation(world, tmp_path, sources, ref):
    world.deposits.append(Deposit("10.5555/iclv.2021.7", LANTERNS, ROE_POE, 2021, "Low Vision"))
    world.listings.append(
        Listing("journals/j/Roe22", f"{LANTERNS} of Owls", ROE_POE, 2022, "J", doi="10.5555/j")
    )
    world.preprints[0] = Preprint("2101.00001", LANTERNS, ROE_POE, doi="10.5555/j")
    async with Desk(transport=world.transport(), home=str(tmp_path)) as cold:
        expected = (await cold.bibtex(ref)).record
    async with Desk(transport=world.transport()) as desk:
        assert (await desk.search("sparse lanterns", sources=sources)).papers
        assert (await desk.bibtex(ref)).record == expected


@pytest.mark.parametrize(
    ("title", "searches"), [("Moths at Dusk", 1), ("Counting Pale Moths near Paper Lanterns at Dusk", 0)]
)
async def test_a_namesake_is_sought_only_for_a_title_that_could_have_one(desk, world, title, searches):
    listed(world, "conf/c/Roe22", title)
    paper = await Resolver(desk.sources, desk.cache, lambda text: None).resolve(
        TitleRef(title, authors=("Ana Doe",))
    )
    assert (paper.dblp_key, len(world.asked("crossref"))) == ("conf/c/Roe22", searches)


async def test_the_link_to_a_doi_keeps_all_of_it(desk, world):
    world.other_dois["10.5555/a#1"] = {"title": "Lanterns of the lagoon"}
    assert (await desk.resolve("10.5555/a#1")).url == "https://doi.org/10.5555/a%231"


def test_a_broken_link_holds_no_doi():
    assert dois_in("https://[press.example/paper") == []
