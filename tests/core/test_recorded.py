"""The parsers on answers that the real services gave. Skipped without the recordings."""

import json
import re
from pathlib import Path

import pytest
from fakes import Reply

from refdesk import InvalidInputError, NotFoundError, ServiceError
from refdesk.convert.html.page import read_html
from refdesk.errors import BlockedError, FulltextUnavailableError, RateLimitedError
from refdesk.formats.bibtex.database import read_entries
from refdesk.formats.bibtex.file import BibFile
from refdesk.full_text import web
from refdesk.full_text.landing import ParsedPage
from refdesk.matching.merging import at_version, merge
from refdesk.net.messages import Response
from refdesk.net.refusals import refusal_in
from refdesk.papers.query import make_query
from refdesk.papers.refs import ArxivRef, DoiRef, TitleRef
from refdesk.sources.arxiv.feed import read_feed
from refdesk.sources.arxiv.source import Arxiv
from refdesk.sources.crossref import Crossref
from refdesk.sources.datacite import DataCite
from refdesk.sources.dblp.index import dump
from refdesk.sources.openalex import OpenAlex
from refdesk.tex.decoding import untex

RECORDED = Path(__file__).parents[3] / "shared/data/recorded"
pytestmark = pytest.mark.skipif(not RECORDED.is_dir(), reason="needs ../shared/data/recorded")
ATTENTION = "Attention Is All You Need"


def recorded(name):
    return (RECORDED / name).read_bytes()


def named(pattern):
    return sorted(str(path.relative_to(RECORDED)) for path in RECORDED.glob(pattern))


def response(name, status=200):
    return Response("https://example.invalid/", status, {}, recorded(name))


def fields(record, expected):
    return {name: getattr(record, name) for name in expected}


def as_reply(value):
    return Reply(200, json.dumps(value).encode())


@pytest.mark.parametrize("name", [name for name in named("arxiv-api/*.xml") if "error" not in name])
def test_every_entry_of_a_feed_is_read(name):
    text = recorded(name).decode()
    records, total = read_feed(response(name))
    assert total == int(re.search(r"totalResults[^>]*>(\d+)", text)[1])
    ids = re.findall(r"<id>http://arxiv.org/abs/(.+?)</id>", text)
    assert [f"{record.arxiv_id}v{record.version}" for record in records] == ids
    for record in records:
        assert all((record.title, record.authors, record.abstract, record.categories, record.year))
        assert all(value == " ".join(value.split()) for value in (record.title, *record.authors))


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "id_1706.03762": {"title": ATTENTION, "year": 2017, "version": 7, "categories": ("cs.CL", "cs.LG")},
        "collaboration_doi_journal_ref": {
            "authors": ("The ATLAS Collaboration",),
            "journal_ref": "Phys.Lett. B716 (2012) 1-29",
            "claimed_dois": ("10.1016/j.physletb.2012.08.020",),
        },
        "old_id_hep-th_9711200": {
            "arxiv_id": "hep-th/9711200",
            "year": 1997,
            "updated": "1998-01-22T15:42:41Z",
        },
        "title_is_zero": {"title": "0"},
    }.items(),
)
def test_arxivs_fields(name, expected):
    (record,), _ = read_feed(response(f"arxiv-api/new_{name}.xml"))
    assert fields(record, expected) == expected


async def test_ids_and_versions_are_matched_whatever_their_order(desk, world):
    async def titles(name, *refs):
        world.fail("arxiv_api", Reply(200, recorded(f"arxiv-api/new_{name}.xml")))
        return [
            [record.title[:8] for record in answer.records]
            for answer in await desk.context.one(Arxiv).lookup(refs)
        ]

    eight = await titles("eight_ids_out_of_order", ArxivRef("1706.03762"), ArxivRef("1512.03385"))
    assert eight == [["Attentio"], ["Deep Res"]]
    five = await titles("five_versions_title_changed", ArxivRef("1606.08415", 2), ArxivRef("1606.08415", 3))
    assert five == [["Bridging"], ["Gaussian"]]
    one = await titles("one_known_one_unknown_id", ArxivRef("0808.05394"), ArxivRef("1707.08567"))
    assert one == [[], ["Proceedi"]]


async def test_an_unknown_id_is_absent(desk, world):
    world.fail("arxiv_api", Reply(200, recorded("arxiv-api/new_unknown_id_1706.99999.xml")))
    with pytest.raises(NotFoundError):
        await desk.arxiv_get("1706.99999")


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("bad_id", "incorrect id format for abc"), ("start_not_integer", "must be an integer")],
)
def test_an_error_feed_gives_its_complaint(name, complaint):
    with pytest.raises(InvalidInputError, match=complaint):
        read_feed(response(f"arxiv-api/new_error_{name}.xml", 400))


def test_a_withdrawal_is_read_from_the_later_version():
    (third, _, first), _ = read_feed(response("arxiv-api/new_withdrawn_v3_and_live_v1.xml"))
    assert "withdrawn" in at_version(merge([first]), 1, [first, third]).remarks[0]
    assert not at_version(merge([first]), 1, [first]).remarks


def test_arxivs_html():
    document = read_html(recorded("arxiv-web/html_1706.03762v7.html"))
    assert (document.title, len(document.references), document.damaged) == (ATTENTION, 40, False)


def test_refusals_and_nothing_else_are_taken_for_refusals():
    setbacks = {name: refusal_in(response(name)) for name in named("*/*")}
    assert {name: setback.error for name, setback in setbacks.items() if setback} == {
        "arxiv-web/rate_exceeded_body.txt": RateLimitedError,
        "dblp-wall/anubis_challenge_http202.html": BlockedError,
        "landing-pages/aps_cloudflare_challenge.html": BlockedError,
        "landing-pages/tandf_cloudflare_challenge.html": BlockedError,
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "acm_sigmod": {
            "title": "Vector Quotient Filters: Overcoming the Time/Space Trade-Off in Filter Design",
            "kind": "inproceedings",
            "pages": "1386-1399",
        },
        "bogus_copy_10.65215": {"title": ATTENTION, "formal": False},
        "cvpr_resnet": {"family_names": ("He", "Zhang", "Ren", "Sun"), "year": 2016, "publisher": "IEEE"},
        "has_preprint": {
            "journal": "Journal of Chemical Theory and Computation",
            "volume": "19",
            "number": "8",
        },
        "ieee_iccv": {"kind": "inproceedings", "year": 2007},
        "is_preprint_of": {"formal": False, "year": 2024},
        "lncs_chapter": {"kind": "incollection", "year": 2015},
        "naacl_bert": {"family_names": ("Devlin", "Chang", "Lee", "Toutanova"), "pages": "4171-4186"},
        "retracted": {"journal": "The Lancet", "year": 1998},
        "tacl_whitespace_in_title": {
            "title": "Natural Questions: A Benchmark for Question Answering Research"
        },
        "with_correction": {"volume": "111", "retraction": ""},
    }.items(),
)
async def test_crossrefs_fields(desk, world, name, expected):
    work = json.loads(recorded(f"crossref/work_{name}.json"))["message"]
    world.fail("crossref", as_reply({"message": {"items": [work]}}))
    (answer,) = await desk.context.one(Crossref).lookup([DoiRef(work["DOI"])])
    assert fields(answer.records[0], expected) == expected


async def test_crossref_leaves_out_an_unknown_doi_and_marks_a_retraction(desk, world):
    world.fail("crossref", Reply(200, recorded("crossref/multi_doi_filter_one_missing.json")))
    refs = [DoiRef("10.5555/none"), DoiRef("10.1016/s0140-6736(97)11096-0")]
    missing, retracted = await desk.context.one(Crossref).lookup(refs)
    assert not missing.records
    assert retracted.records[0].title.startswith("Ileal-lymphoid")
    assert "the notice is doi:10.1016/s0140-6736(10)60175-4" in retracted.records[0].retraction.lower()


@pytest.mark.parametrize(
    ("name", "dois"),
    [
        ("bibliographic_attention_bogus_copies_first", ["10.18653/v1/p18-1008"]),
        (
            "bibliographic_invented_title_still_hits",
            ["10.1016/j.procs.2026.01.105", "10.1109/icip.2018.8451823"],
        ),
        ("query_no_results", []),
    ],
)
async def test_copies_supplements_and_reviews_are_no_hits(desk, world, name, dois):
    world.fail("crossref", Reply(200, recorded(f"crossref/{name}.json")))
    (answer,) = await desk.context.one(Crossref).lookup([TitleRef("Any Title")])
    assert [record.doi for record in answer.records] == dois


async def test_crossrefs_hits_are_sifted_for_every_word(desk, world):
    world.fail("crossref", Reply(200, recorded("crossref/bibliographic_resnet_true_hit_third.json")))
    answer = await desk.context.one(Crossref).search(make_query("residual image recognition Kaiming"))
    assert [record.doi for record in answer.records] == ["10.1109/cvpr.2016.90"]


async def test_crossrefs_errors(desk, world):
    world.fail("crossref", Reply(404, recorded("crossref/not_found_arxiv_doi.txt")))
    assert not (await desk.context.one(Crossref).lookup([DoiRef("10.5555/a,b")]))[0].records
    world.fail("crossref", Reply(400, recorded("crossref/validation_failure.json")))
    with pytest.raises(ServiceError, match="HTTP 400"):
        await desk.context.one(Crossref).lookup([DoiRef("10.5555/c")])


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "arxiv_1606.08415_title_changed": {
            "title": "Gaussian Error Linear Units (GELUs)",
            "year": 2016,
            "version": 5,
        },
        "arxiv_1902.02534_untrimmed": {
            "submitted": "2019-02-07T09:22:51Z",
            "updated": "2019-06-21T06:21:52Z",
        },
        "arxiv_2311.16162_untrimmed": {"categories": ("cs.DL", "cs.AI", "cs.CL"), "comment": ""},
        "lipics_paper": {
            "authors": ("Nathaniel Johnston",),
            "kind": "inproceedings",
            "pages": "93-105",
            "publisher": "Schloss Dagstuhl – Leibniz-Zentrum für Informatik",
        },
    }.items(),
)
async def test_datacites_fields(desk, world, name, expected):
    item = json.loads(recorded(f"datacite/{name}.json"))["data"]
    world.fail("datacite", as_reply({"data": [item]}))
    (answer,) = await desk.context.one(DataCite).lookup([DoiRef(item["id"])])
    assert fields(answer.records[0], expected) == expected


async def test_datacites_copy_says_what_arxiv_says(desk, world):
    world.fail(
        "datacite", as_reply({"data": [json.loads(recorded("datacite/arxiv_1706.03762.json"))["data"]]})
    )
    (answer,) = await desk.context.one(DataCite).lookup([ArxivRef("1706.03762", 7)])
    (own,), _ = read_feed(response("arxiv-api/new_id_1706.03762.xml"))
    same = (
        "title",
        "authors",
        "year",
        "version",
        "submitted",
        "updated",
        "categories",
        "comment",
        "abstract",
    )
    assert fields(answer.records[0], same) == fields(own, same)


async def test_datacites_sparse_list_and_error(desk, world):
    world.fail("datacite", Reply(200, recorded("datacite/batch_ids_sparse_fields.json")))
    answers = await desk.context.one(DataCite).lookup([ArxivRef("1810.04805"), ArxivRef("1706.03762")])
    assert [answer.records[0].title[:4] for answer in answers] == ["BERT", "Atte"]
    world.fail("datacite", Reply(404, recorded("datacite/not_found.json")))
    with pytest.raises(ServiceError, match="HTTP 404"):  # a list that lacks a DOI is no 404
        await desk.context.one(DataCite).lookup([DoiRef("10.5555/none")])


def dblp_entries(name):
    path = RECORDED / "dblp-xml" / name
    with path.open("rb") as file:
        return [entry for piece in dump.pieces(file, path.stat().st_size) for entry in dump.parse(piece)[0]]


@pytest.mark.parametrize("name", ["dump_head_reference_works.xml", "dump_sample_2013_932_records.xml"])
def test_every_publication_of_a_dump_is_read(name):
    keys = re.findall(
        r'<\w+ [^>]*key="(?!homepages/)([^"]+)"', recorded(f"dblp-xml/{name}").decode("latin-1")
    )
    assert [entry.key for entry in dblp_entries(name)] == keys


def test_dblps_fields():
    (entry,) = dblp_entries("rec_conf_nips_VaswaniSPUJGKP17.UNVERIFIED.xml")
    assert (entry.authors[5], entry.pages, entry.parent) == ("Aidan N. Gomez", "5998-6008", "conf/nips/2017")
    assert entry.open_link.startswith("https://proceedings.neurips.cc/")


def test_every_entity_of_dblps_dtd_is_known(tmp_path):
    entities = re.findall(r'<!ENTITY\s+(\w+)\s+"&#(\d+);"', recorded("dblp-xml/dblp.dtd").decode("latin-1"))
    title = "".join(f"&{name};" for name, _ in entities)
    path = tmp_path / "dblp.xml"
    path.write_text(f'<dblp><article key="a/b"><title>{title}</title></article></dblp>')
    with path.open("rb") as file:
        ((entry,), _) = dump.parse(next(dump.pieces(file, 1)))
    assert len(entities) > 60
    assert entry.title == "".join(chr(int(code)) for _, code in entities)


@pytest.mark.parametrize("name", named("*/*.bib"))
def test_every_bibtex_entry_is_read(name):
    entries = read_entries([BibFile(name, recorded(name))])
    assert [entry.key for entry in entries] == re.findall(r"(?m)^ ?@\w+\{([^,]+),", recorded(name).decode())
    assert all(entry.first("title", "booktitle") and not entry.fault for entry in entries)
    assert not any("\\" in untex(entry.first("author")) for entry in entries)


async def test_doi_orgs_answers(desk, world):
    target = "https://api.crossref.org/v1/works/10.1126%2Fscience.169.3946.635/transform"
    world.fail(
        "doi", Reply(302, recorded("doi-org/redirect_to_crossref_transform.html"), {"Location": target})
    )
    assert await web.target_of_doi(desk.client, "10.1126/science.169.3946.635") == target
    world.fail("doi", Reply(404, recorded("doi-org/doi_not_found.html")))
    with pytest.raises(FulltextUnavailableError, match="does not know"):
        await web.target_of_doi(desk.client, "10.1126/foo")


@pytest.mark.parametrize(
    ("name", "status", "places"),
    [
        (
            "work_acm_sigmod.json",
            200,
            {
                "https://dl.acm.org/doi/pdf/10.1145/3448016.3452841": True,
                "https://doi.org/10.1145/3448016.3452841": False,
            },
        ),
        ("work_cvpr_resnet.json", 200, {"https://repositorio.unal.edu.co/handle/unal/81443": False}),
        ("work_retracted.json", 200, {}),
        ("not_found.html", 404, {}),
    ],
)
async def test_openalexs_open_copies(desk, world, name, status, places):
    world.fail("openalex", Reply(status, recorded(f"openalex/{name}")))
    assert await desk.context.one(OpenAlex).open_copies("10.5555/any") == places


@pytest.mark.parametrize(
    ("name", "title", "link"),
    [
        ("landing-pages/acl_anthology_new", "How many data points", "/2021.naacl-main.208.pdf"),
        ("landing-pages/acl_anthology_old", "A Statistical Model", "/N04-1001.pdf"),
        ("landing-pages/aps_with", "Tearing Instability", "/pdf/10.1103/PhysRevX.12.041027"),
        ("landing-pages/hal", "Déplacement de Knight", "/jpa-00235190/document"),
        ("landing-pages/iop", "Magnetic Temperature", "/12/4/002/pdf"),
        ("landing-pages/nber", "The Narrow Channel", "/w29971.pdf"),
        ("landing-pages/opus", "Convergence of numerical", "papernumadjoint.pdf"),
        ("landing-pages/peerj", "Reef fish communities", "/articles/4886.pdf"),
        ("landing-pages/plos", "Assessment on", "journal.pone.0213978&type=printable"),
        ("landing-pages/project_euclid", "An analysis of", "/1391109086.pdf"),
        ("landing-pages/springer", "In Vitro Cytotoxicity", "/s10924-010-0192-1.pdf"),
        ("landing-pages/usenix", "Backpressure Flow Control", "/nsdi22-paper-goyal.pdf"),
        ("arxiv-web/abs_1706", ATTENTION, "/pdf/1706.03762"),
    ],
)
def test_a_page_that_declares_its_pdf(name, title, link):
    page = page_of(name)
    assert page.titles[0].startswith(title)
    assert [found.endswith(link) for found in page.declared_links()] == [True]


@pytest.mark.parametrize(
    ("name", "title", "guess"),
    [
        ("elife", "Parallel visual circuitry", "elifesciences.org/download/"),
        ("lingbuzz", "SVO – Attractors", "/006747/current.pdf"),
        ("dlib", "Transforming Libraries", ""),
        ("nature_news", "More than 100", ""),
        ("ojs3", "Surveillance, stigma & sociotechnical", ""),
        ("sciencedirect", "Nature-based solutions", ""),
    ],
)
def test_a_page_that_declares_none(name, title, guess):
    page = page_of(f"landing-pages/{name}")
    assert page.titles[0].startswith(title)
    assert not page.declared_links()
    if guess:
        assert guess in page.guessed_links()[0]


def page_of(start):
    (name,) = named(f"{start}*.html")
    return ParsedPage("https://example.invalid/page", recorded(name))
