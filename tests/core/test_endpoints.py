"""Answers and refusals belong to their endpoint, and names in `sources` to a source."""

import time

import httpx2
import pytest

from refdesk import Desk, InvalidInputError, ServiceError
from refdesk.full_text.text_cache import TextCache
from refdesk.net.gate import Gate
from refdesk.net.services import Services
from refdesk.settings import Settings

pytestmark = pytest.mark.anyio
KEY = "journals/jgt/Soe19"


async def test_an_answer_is_served_for_its_endpoint_only(desk):
    await desk.bibtex(KEY)
    async with Desk(offline=True) as same:
        assert (await same.bibtex(KEY)).published
    async with Desk(offline=True, dblp_sparql_url="http://mirror.invalid/sparql") as other:
        with pytest.raises(ServiceError):
            await other.bibtex(KEY)


async def test_a_refusal_holds_for_its_endpoint_only(world):
    def refused():
        transport = httpx2.MockTransport(lambda _: httpx2.Response(403))
        return Desk(transport=transport, dblp_sparql_url="http://mirror.invalid/sparql", pace=0.001)

    async with refused() as first:
        with pytest.raises(ServiceError):
            await first.bibtex(KEY)
    async with Desk(transport=world.transport()) as other:
        assert (await other.bibtex(KEY)).published


async def test_another_address_on_the_same_host_shares_the_cool_down_and_all_share_the_pace(tmp_path):
    def gate(url):
        return Gate(Services(Settings(doi_url=url)).doi, tmp_path, 60)

    for url in ("https://doi.org", "http://mirror.invalid"):
        refused = gate(url)
        async with refused.turn(0):
            refused.stamp()
            refused.cool_down(60, f"refused at {url}", blocked=True)
    assert refused.paced > 0
    for url, reason in [("http://doi.org/x", "https://doi.org"), ("http://mirror.invalid", "mirror")]:
        with pytest.raises(ServiceError, match=reason):
            async with gate(url).turn(time.time()):
                pass


def test_a_text_belongs_to_the_endpoints_that_led_to_it():
    def keys(**settings):
        texts = TextCache(None, Settings(**settings), None)
        return [texts._key(name) for name in ("arxiv:2101.00001v1", "doi:10.5555/a")]

    arxiv, published = keys()
    assert keys(arxiv_api_url="https://export.arxiv.org/api/query") == [arxiv, published]
    assert arxiv not in keys(arxiv_web_url="http://mirror.invalid")
    assert [key in (arxiv, published) for key in keys(doi_url="http://mirror.invalid")] == [True, False]


async def test_sources_are_named_in_any_case_or_refused(world):
    async with Desk(transport=world.transport(), sources="arXiv,DBLP") as desk:
        assert (await desk.bibtex("2101.00001")).published
    async with Desk(transport=world.transport(), sources="arxiv,dbpl") as desk:
        for ref in ("2101.00001", KEY, "Sparse Lanterns for Night Vision"):
            with pytest.raises(InvalidInputError, match="dbpl"):
                await desk.bibtex(ref)
