"""Reading by arXiv id: the download waits for no record, and a refusal leads to the publisher's copy."""

import asyncio
import json

import httpx2
import pytest
from fakes import REFUSALS, Reply

from refdesk.desk import Desk
from refdesk.errors import NotFoundError, RateLimitedError, ServiceError
from refdesk.papers.refs import ArxivRef
from refdesk.sources.datacite import DataCite

ID = "2101.00001"
PRESS = "press.example.org"


def queries(world):
    return [call for call in world.asked("arxiv_api") if call.path == "/api/query"]


@pytest.fixture(autouse=True)
def _no_waits(monkeypatch, _isolated):
    monkeypatch.setenv("REFDESK_ALLOW_HOSTS", PRESS)


@pytest.fixture
def refused(world, make):
    """arXiv answers 406 to everything, and the publisher has the paper."""
    world.fail("arxiv_api", "406")
    world.pages["doi", "/10.5555/iclv.2021.7"] = Reply(302, b"", {"Location": f"https://{PRESS}/7.pdf"})
    world.pages[PRESS, "/7.pdf"] = Reply(200, make.pdf())


@pytest.mark.parametrize("ref", [ID, f"{ID}v2"])
async def test_the_newest_version_costs_no_turn_at_the_api(desk, world, make, offer, downloads, ref):
    offer(src=make.source())
    text = await desk.read(ref)
    assert (f"{ID}v2" in text.origin, text.warnings) == (True, [])
    assert (queries(world), downloads()) == ([], ["export src"])


async def test_the_download_starts_before_any_record_has_come(world, make, offer):
    offer(f"{ID}v1", src=make.source())
    downloaded, services = asyncio.Event(), world.transport()

    async def handle(request):
        if request.url.path.startswith("/src/"):
            downloaded.set()
        await downloaded.wait()
        return await services.handle_async_request(request)

    async with Desk(transport=httpx2.MockTransport(handle)) as desk:
        assert f"{ID}v1" in (await desk.read(f"{ID}v1")).origin
    assert (world.calls[0].path, len(queries(world))) == (f"/src/{ID}v1", 1)


async def test_a_withdrawal_is_told_though_the_files_are_served(desk, world, make, offer):
    world.preprints[0].comment = "This paper has been withdrawn by the authors"
    offer(src=make.source())
    described = {"description": world.preprints[0].comment, "descriptionType": "Other"}
    attributes = {"doi": f"10.48550/arxiv.{ID}", "version": "2", "descriptions": [described]}
    page = {"data": [{"attributes": attributes | {"titles": [{"title": make.title}]}}]}
    world.pages["datacite", "/dois"] = Reply(200, json.dumps(page).encode())
    assert "Possibly withdrawn" in (await desk.read(ID)).warnings[0]
    assert queries(world) == []


async def test_arxiv_is_asked_when_datacite_lags_by_a_version(desk, world, make, offer, downloads):
    await desk.context.one(DataCite).lookup([ArxivRef(ID)])
    world.preprints[0].version, world.preprints[0].title = 3, "Candles for Dark Cellars"
    offer(f"{ID}v3", src=make.source("Candles for Dark Cellars"))
    text = await desk.read(ID)
    assert (f"{ID}v3" in text.origin, text.warnings) == (True, [])
    assert (len(queries(world)), downloads()) == (1, ["export src"])


async def test_a_text_is_never_shelved_under_another_version(desk, world, make, offer):
    offer(src=make.source())
    await desk.arxiv_get(ID)
    world.preprints[0].version = 3
    offer(f"{ID}v3", src=make.source(body="\\section{New}" + "A later draft. " * 30))
    text = await desk.read(ID)
    assert (f"{ID}v2" in text.origin, "later draft" in text.markdown) == (True, False)


async def test_a_text_that_is_cached_under_its_version_is_not_fetched_again(desk, make, offer, downloads):
    offer(src=make.source())
    await desk.read("conf/iclv/RoeP21")
    assert (await desk.read(ID)).source == "arxiv-source"
    assert downloads() == ["export src"]


async def test_an_outage_of_datacite_is_no_concern_of_the_reader(desk, world, make, offer):
    world.fail("datacite", "503")
    offer(src=make.source())
    assert (await desk.read(ID)).warnings == []


async def test_an_id_that_does_not_exist_costs_one_download(desk, downloads):
    with pytest.raises(NotFoundError):
        await desk.read("2101.99999")
    assert downloads() == ["export src"]


async def test_a_missing_file_is_no_absence_while_the_api_is_down(desk, world):
    world.pages["arxiv_api", "/api/query"] = REFUSALS["503"]
    with pytest.raises(ServiceError):
        await desk.read("2101.99999")


@pytest.mark.parametrize("ref", [ID, "conf/iclv/RoeP21"])
async def test_a_lasting_refusal_gives_the_publishers_copy_and_says_so(desk, refused, downloads, ref):
    text = await desk.read(ref)
    assert (text.source, text.id) == ("publisher-pdf", "dblp:conf/iclv/RoeP21")
    assert any("this is the published version (ICLV 2021)" in warning for warning in text.warnings)
    assert any("Could not use arXiv" in warning and "HTTP 406" in warning for warning in text.warnings)
    assert downloads() == ["export src"] * 2


async def test_arxivs_copy_is_back_when_the_refusal_ends(desk, world, refused, make, offer):
    await desk.read(ID)
    world.fail("arxiv_api", None)
    offer(src=make.source())
    assert (await desk.read(ID)).source == "arxiv-source"


@pytest.mark.parametrize(("ref", "count"), [(ID, 1), ("2202.00002", 4)])
async def test_a_refusal_is_waited_out_if_it_is_short_or_there_is_no_publication(
    desk, world, refused, make, offer, ref, count
):
    world.fail("arxiv_api", "406", count)
    offer(src=make.source())
    offer("2202.00002v3", src=make.source(world.preprints[1].title))
    assert (await desk.read(ref)).source == "arxiv-source"
    assert world.asked(PRESS) == []


async def test_a_version_is_never_replaced_by_the_publishers_copy(desk, world, refused):
    with pytest.raises(RateLimitedError, match="HTTP 406"):
        await desk.read(f"{ID}v2")
    assert world.asked(PRESS) == []


@pytest.mark.parametrize("ref", [ID, "conf/iclv/RoeP21"])
async def test_a_refusal_beside_a_paywall_is_an_outage_and_says_when_to_retry(desk, world, refused, ref):
    world.pages[PRESS, "/7.pdf"] = REFUSALS["403"]
    with pytest.raises(
        RateLimitedError, match=r"says nothing about the paper.*HTTP 403.*HTTP 406.*Try again"
    ):
        await desk.read(ref)
