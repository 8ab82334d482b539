"""An outage gives the right answer by another route, `unknown`, or an error.

It is never absence, and never kept.
"""

import asyncio
import time

import httpx2
import pytest
from fakes import REFUSALS, Reply, feed

from refdesk import Desk, InvalidInputError, ServiceError, progress
from refdesk.errors import RateLimitedError, UnavailableError
from refdesk.lookup.jobs import Runner

every_fault = pytest.mark.parametrize("fault", REFUSALS)


@every_fault
async def test_datacite_stands_in_for_arxiv_at_once(desk, world, fault):
    world.fail("arxiv_api", fault)
    paper = await desk.resolve("2202.00002")
    assert (paper.status, paper.sources) == ("preprint", ["datacite", "dblp"])
    assert "arXiv" in paper.warnings[0]
    assert "DataCite" in paper.warnings[0]
    assert len(world.asked("arxiv_api")) == 1


@every_fault
async def test_without_dblp_the_status_is_unknown_until_it_is_back(desk, world, fault):
    world.fail("dblp_sparql", fault)
    paper = await desk.resolve("2101.00001")
    assert paper.status == "unknown"
    assert "dblp" in paper.warnings[0]
    world.fail("dblp_sparql", None)
    assert (await desk.resolve("2101.00001")).status == "published"


@pytest.mark.parametrize("fault", ["429", "wall", "garbage"])
@pytest.mark.parametrize(
    ("service", "label", "ref"),
    [
        ("dblp_sparql", "dblp", "journals/jgt/Soe19"),
        ("dblp_sparql", "dblp", "Counting Paths in Garden Mazes"),
        ("dblp_sparql", "dblp", "10.5555/jgt.12.1"),
        ("crossref", "Crossref", "10.5555/gone"),
        ("arxiv_api", "arXiv", "2202.00002v1"),
        ("arxiv_api", "arXiv", "2202.99999"),
    ],
)
async def test_an_outage_is_never_absence(desk, world, service, label, ref, fault):
    world.fail(service, fault)
    with pytest.raises(ServiceError, match=label):
        await desk.resolve(ref)


async def test_without_dblp_a_short_title_may_be_another_work(desk, world):
    world.fail("dblp_sparql", "403")
    with pytest.raises(ServiceError) as caught:
        await desk.resolve("Strings of Beads")
    assert [paper.arxiv_id for paper in caught.value.candidates] == ["hep-th/9901001"]


async def test_without_crossref_a_claimed_journal_version_is_unknown(desk, world):
    world.fail("crossref", "503")
    assert (await desk.resolve("2303.00003")).status == "unknown"
    assert (await desk.resolve("2101.00001")).retraction_unchecked


async def test_a_passing_refusal_is_retried_five_times_at_most(desk, world):
    world.fail("dblp_sparql", "429", count=4)
    assert (await desk.resolve("2101.00001")).status == "published"
    world.fail("dblp_sparql", "429")
    with pytest.raises(RateLimitedError):
        await desk.resolve("journals/jgt/Soe19")
    assert len(world.asked("dblp_sparql")) == 10


@pytest.mark.parametrize("reply", ["403", "wall", Reply(429, b"", {"Retry-After": "3600"})])
async def test_a_block_or_long_cool_down_stops_every_desk_asking(world, reply):
    world.fail("dblp_sparql", reply)
    for _ in range(2):
        async with Desk(transport=world.transport(), pace=0.1) as desk:
            with pytest.raises((UnavailableError, RateLimitedError), match=r"Try again in \d"):
                await desk.resolve("journals/jgt/Soe19")
    assert len(world.asked("dblp_sparql")) == 1


async def test_a_query_that_times_out_is_halved(desk, world):
    world.fail("dblp_sparql", Reply(429, b'{"exception": "Operation timed out."}'), count=1)
    batch = await desk.bibtex_many(["journals/jgt/Soe19", "conf/iclv/RoeP21"])
    assert all(result.value for result in batch.results)
    assert [call.params["query"].count("Soe19") > 0 for call in world.asked()] == [True, True, False]


async def test_an_expired_answer_stands_in_and_says_its_age(desk, world, monkeypatch):
    await desk.bibtex("journals/jgt/Soe19")
    later = time.time() + 40 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    world.fail("dblp_sparql", "403")
    assert "40 days ago" in (await desk.bibtex("journals/jgt/Soe19")).paper.warnings[0]


async def test_still_a_preprint_is_asked_again_after_a_week(desk, world, monkeypatch):
    await desk.resolve("2202.00002")
    later = time.time() + 7 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    await desk.resolve("2202.00002")
    assert len(world.asked("dblp_sparql")) == 2


async def test_offline_uses_the_cache_alone(desk, world):
    await desk.bibtex("2101.00001")
    world.calls.clear()
    async with Desk(transport=world.transport(), offline=True) as offline:
        assert (await offline.bibtex("2101.00001")).published
        with pytest.raises(UnavailableError, match="offline"):
            await offline.bibtex("2202.00002")
    assert not world.calls


async def test_an_error_feed_is_no_paper_and_an_empty_page_no_answer(desk, world):
    error = "<entry><id>https://arxiv.org/api/errors#x</id><title>Error</title><summary>bad</summary></entry>"
    world.fail("arxiv_api", Reply(400, feed(error, 1)))
    with pytest.raises(InvalidInputError, match="arXiv rejected the query: bad"):
        await desk.arxiv_search("ti:(x")
    world.fail("arxiv_api", Reply(200, feed("", 2000)))
    with pytest.raises(ServiceError, match="empty page"):
        await desk.arxiv_search("ti:x")


async def test_an_oversized_or_stalled_answer_names_its_limit(world):
    async with Desk(transport=world.transport(), api_max_bytes=50) as desk:
        with pytest.raises(ServiceError, match="api_max_bytes"):
            await desk.resolve("journals/jgt/Soe19")
    async with Desk(transport=httpx2.MockTransport(lambda _: asyncio.Event().wait()), timeout=0.01) as desk:
        with pytest.raises(ServiceError, match=r"dblp did not answer within 0\.01 s"):
            await desk.resolve("journals/jgt/Soe19")


async def test_work_goes_on_past_the_deadline_and_the_same_call_collects_it(held, world):
    desk, go = held
    late = await desk.bibtex_many(["journals/jgt/Soe19"], timeout=0.3)
    assert late.results[0].error.code == "LITERATURE_RATE_LIMITED"
    assert "repeat the call" in late.results[0].error.message
    go.set()
    assert (await desk.bibtex_many(["journals/jgt/Soe19"])).results[0].value
    assert len(world.calls) == 1


async def test_cancelling_one_call_leaves_its_batch_mates_and_frees_the_gate(held):
    desk, go = held
    asking = asyncio.Event()
    with progress.listen(lambda _: asking.set()):
        alone = asyncio.create_task(desk.bibtex("conf/x/None99"))
    await asking.wait()
    alone.cancel()
    first, second = (asyncio.create_task(desk.bibtex("journals/jgt/Soe19")) for _ in range(2))
    await asyncio.sleep(0.02)
    first.cancel()
    go.set()
    assert (await second).published


async def test_a_late_call_names_the_service_that_is_still_awaited():
    async def ask(service, answered):
        progress.report(f"Asking {service}")
        await answered.wait()

    async def work(_):
        done = asyncio.Event()
        done.set()
        await asyncio.gather(ask("arXiv", asyncio.Event()), ask("Crossref", done))

    runner = Runner()
    outcomes = await runner.each({"one": None}, work, timeout=0.01)
    await runner.close()
    assert "(asking arXiv)" in outcomes["one"].text
