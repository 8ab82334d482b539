import json
import platform
from datetime import date

import pytest
from fakes import HTML, Deposit, Reply, Work

from refdesk.desk import Desk
from refdesk.doctor import Specimen, examine
from refdesk.errors import NotFoundError
from refdesk.settings import VERSION

LANTERNS = Specimen(
    title="Lanterns: Sparse Night Vision",
    author="Roe",
    venue="ICLV",
    year=2021,
    arxiv_id="2101.00001",
    dblp_key="conf/iclv/RoeP21",
    doi="10.5555/iclv.2021.7",
    retracted_doi="10.5555/gone",
    link="https://openreview.net/forum?id=lanterns",
    arxiv_id_with_files="2101.00001",
)


@pytest.fixture
def healthy(world):
    world.deposits.append(Deposit(LANTERNS.doi, LANTERNS.title, ["Jane Roe"], 2021, "ICLV"))
    for paper in (world.preprints[0], world.listings[0], world.listings[2]):
        paper.title = LANTERNS.title
    world.listings[1].link = LANTERNS.link
    world.other_dois[LANTERNS.doi] = {"title": LANTERNS.title}
    work = {"locations": [{"is_oa": False, "landing_page_url": "https://example.org/a"}]}
    world.works += [
        Work("W1", LANTERNS.title, ["Jane Roe"], doi=LANTERNS.doi, venue="ICLV"),
        Work("W2", "Brighter Lanterns", ["Ana Doe"], doi="10.5555/bright", cites=("W1",)),
    ]
    first = date.today().replace(day=1)
    world.pages |= {
        ("arxiv_api", "/pdf/2101.00001"): Reply(200, b"%PDF-1.4\n%%EOF\n"),
        ("arxiv_web", "/pdf/2101.00001"): Reply(200, b"%PDF-1.4\n%%EOF\n"),
        ("doi", f"/{LANTERNS.doi}"): Reply(302, b"", {"Location": "https://example.org/a"}),
        ("openalex", f"/works/doi:{LANTERNS.doi}"): Reply(200, json.dumps(work).encode()),
        ("dblp_snapshot", f"/storage/artifacts/dblp/xml/{first.year}/dblp-{first}.xml.gz.md5"): Reply(
            200, b"0" * 32
        ),
    }
    return world


async def failures(desk):
    return {(f.service, f.check): f.error for f in await examine(desk, LANTERNS) if f.error}


async def test_all_of_dblps_forms_share_one_request_and_none_is_answered_from_the_cache(desk, healthy):
    assert await failures(desk) == {}
    assert await failures(desk) == {}
    assert len(healthy.asked("dblp_sparql")) == 2


@pytest.mark.parametrize(
    ("mark", "forms"),
    [
        ("?text >=", {"title range"}),
        ("dblp:documentPage ?page", {"by link"}),
        ("ql:contains-word", {"word search", "by short name", "search with filters", "search by author"}),
    ],
)
async def test_the_form_that_dblp_rejects_is_named(desk, healthy, monkeypatch, mark, forms):
    answer = healthy._sparql
    refusal = Reply(400, b'{"exception": "Invalid SPARQL query"}')
    monkeypatch.setattr(
        healthy, "_sparql", lambda params: refusal if mark in params["query"] else answer(params)
    )
    assert set(await failures(desk)) == {("dblp", form) for form in forms}


async def test_a_wrong_answer_is_no_outage(desk, healthy):
    healthy.listings[0].editors = []
    failed = await failures(desk)
    assert list(failed) == [("dblp", "proceedings fields")]
    assert isinstance(failed["dblp", "proceedings fields"], NotFoundError)


@pytest.mark.parametrize(("refusal", "requests"), [(Reply(403, b"No", HTML), 1), ("503", 1), (Reply(400), 2)])
async def test_a_service_that_is_down_is_not_pestered(desk, healthy, refusal, requests):
    healthy.fail("dblp_sparql", refusal)
    assert {service for service, _ in await failures(desk)} == {"dblp"}
    assert len(healthy.asked("dblp_sparql")) == requests


async def test_citing_papers_are_asked_of_semantic_scholar_only_with_a_key(desk, healthy):
    assert await failures(desk) == {}
    assert not healthy.asked("semantic_scholar")
    healthy.works.pop()
    async with Desk(transport=healthy.transport(), semantic_scholar_key="hush") as keyed:
        assert set(await failures(keyed)) == {
            ("OpenAlex", "citing papers"),
            ("Semantic Scholar", "citing papers"),
        }
        healthy.scholar_citers["ARXIV:2101.00001"] = [Work("", "Wicks", ["Ana Doe"], doi="10.5555/wicks")]
        assert set(await failures(keyed)) == {("OpenAlex", "citing papers")}


def test_the_command_offline(refdesk):
    ran = refdesk("doctor", "--offline", "--json")
    assert (ran.status, ran.json["ok"]) == (3, False)
    assert {check["service"] for check in ran.json["checks"] if check["ok"]} == {"local"}


async def test_arxiv_is_asked_for_a_url_that_no_cache_can_hold(desk, healthy):
    await examine(desk, LANTERNS)
    first = [call.params for call in healthy.asked("arxiv_api")]
    healthy.calls.clear()
    await examine(desk, LANTERNS)
    assert sum(call.params not in first for call in healthy.asked("arxiv_api")) == 1


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_the_output_is_fit_for_a_bug_report(refdesk, monkeypatch, tmp_path, flags):
    monkeypatch.setenv("HOME", str(tmp_path / "janeroe"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "janeroe"))
    monkeypatch.setenv("REFDESK_HOME", str(tmp_path / "janeroe/refdesk"))
    for secret in ("HTTP_TOKEN", "OPENALEX_KEY", "SEMANTIC_SCHOLAR_KEY"):
        monkeypatch.setenv(f"REFDESK_{secret}", "hush")
    monkeypatch.setenv("REFDESK_MAILTO", "janeroe@example.org")
    ran = refdesk("doctor", "--offline", *flags)
    assert all(fact in ran.out for fact in (VERSION, platform.python_version(), "httpx2", "http_token"))
    assert not any(secret in ran.out + ran.err for secret in ("hush", "janeroe"))
