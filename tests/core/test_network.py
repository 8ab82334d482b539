"""The gates, redirects and the address guard."""

import asyncio
import itertools
import subprocess
import sys

import pytest
from fakes import Reply
from filelock import FileLock

from refdesk import Desk, InvalidInputError, ServiceError
from refdesk.net.messages import Request
from refdesk.net.services import Services
from refdesk.settings import Settings

FIVE_AT_ONCE = """
import asyncio, refdesk
from refdesk.net.messages import Request
async def main():
    async with refdesk.Desk(pace=0.01) as desk:
        dblp = desk.client.services.configured_at(desk.settings.dblp_sparql_url)
        await asyncio.gather(*(desk.client.fetch(dblp, Request(url=dblp.url + "/x"), id) for _ in range(5)))
asyncio.run(main())
"""


def test_processes_keep_one_pace(served):
    processes = [subprocess.Popen([sys.executable, "-c", FIVE_AT_ONCE]) for _ in range(3)]
    assert [process.wait(60) for process in processes] == [0, 0, 0]
    arrivals = [call.time for call in served.calls]
    assert len(arrivals) == 15
    assert min(b - a for a, b in itertools.pairwise(arrivals)) >= 0.1


async def test_a_killed_process_leaves_no_lock(desk):
    folder = desk.settings.lock_folder("gates")
    hold = "import filelock, sys\nwith filelock.FileLock(sys.argv[1]): print(flush=True); input()"
    command = [sys.executable, "-c", hold, folder / "dblp-sparql.lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        call = asyncio.create_task(desk.bibtex("journals/jgt/Soe19"))
        assert not (await asyncio.wait([call], timeout=0.2))[0]
        holder.kill()
    assert (await asyncio.wait_for(call, 30)).published


async def test_a_suspended_process_does_not_hold_the_others_for_ever(desk):
    with (
        FileLock(desk.settings.lock_folder("gates") / "dblp-sparql.lock"),
        pytest.raises(ServiceError, match="suspended"),
    ):
        await desk.bibtex("journals/jgt/Soe19")


def test_a_pace_below_one_is_ignored_for_real_hosts():
    services = Services(Settings(pace=0.1, allow_hosts=("lab.test",)))
    assert [
        services.add("a", "A", url, 1).scale for url in (Settings().crossref_url, "http://127.0.0.1:1")
    ] == [1, 0.1]
    assert services.arxiv_files.scale == 1
    assert (
        services.for_link("https://press.example/").scale,
        services.for_link("http://lab.test/").scale,
    ) == (1, 0.1)
    assert Services(Settings(pace=2)).doi.scale == 2


async def test_requests_say_who_asks_and_what_for(desk, world):
    await desk.resolve("2303.00003")
    assert {call.service for call in world.calls} == {"arxiv_api", "dblp_sparql", "crossref"}
    assert all(
        "refdesk/" in call.headers["user-agent"] and "application/" in call.headers["accept"]
        for call in world.calls
    )


def redirect(target):
    return Reply(302, b"", {"Location": target})


@pytest.fixture
async def guarded(world):
    """The transport is in process and the resolver is ours, so no address here is ever contacted."""

    async def resolve(host):
        return {"inside.example": ["93.184.216.34", "10.0.0.7"]}.get(host, ["93.184.216.34"])

    allowed = ["a.example", "b.example", "c.example"]  # only so that the pace of 0 applies
    async with Desk(transport=world.transport(), resolver=resolve, allow_hosts=allowed) as desk:
        yield lambda url, **options: desk.client.follow(Request(url=url, **options))


@pytest.mark.parametrize(
    "url",
    [
        *("http://127.0.0.1/", "http://localhost/", "http://[::1]/", "http://0x7f.1/", "http://2130706433/"),
        *(
            "http://192.168.1.1/",
            "http://169.254.0.9/",
            "http://[::ffff:10.0.0.1]/",
            "http://[::10.0.0.1]/",
            "http://[fec0::1]/",
            "http://inside.example/",
        ),
        *(
            "ftp://a.example/",
            "http://me:pw@a.example/",
            "https://dblp.org/rec/x",
            "http://a.example/" + "x" * 3000,
        ),
    ],
)
async def test_a_link_may_not_lead_inside_at_any_hop(guarded, world, url):
    world.pages["a.example", "/hop"] = redirect(url)
    for start in (url, "http://a.example/hop"):
        with pytest.raises(InvalidInputError):
            await guarded(start)
    assert [call.path for call in world.calls] == ["/hop"]


async def test_the_connection_goes_to_the_address_that_was_checked(served):
    async def resolve(host):
        return ["127.0.0.1"]

    served.pages["publisher", "/paper"] = Reply(200, b"text")
    url = served.urls["publisher"].replace("127.0.0.1", "press.invalid") + "/paper"
    async with Desk(resolver=resolve, allow_hosts=["press.invalid"]) as desk:
        assert (await desk.client.follow(Request(url=url))).body == b"text"
    assert served.calls[0].headers["host"].startswith("press.invalid:")
    async with Desk(resolver=resolve) as desk:
        with pytest.raises(InvalidInputError, match="allow_hosts"):
            await desk.client.follow(Request(url=url))
    assert len(served.calls) == 1


async def test_a_proxy_from_the_environment_is_used_and_resolves_names(served, monkeypatch):
    monkeypatch.setenv("http_proxy", served.urls["publisher"])
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    served.pages["publisher", "/paper"] = Reply(200, b"text")
    async with Desk() as desk:
        assert (await desk.client.follow(Request(url="http://press.invalid/paper"))).body == b"text"
    assert served.calls[0].headers["host"] == "press.invalid"


@pytest.mark.parametrize("target", ["http://[b.example/", "http://b.example]/", "//[b]/"])
async def test_a_redirect_to_no_address_is_the_hosts_failure(guarded, world, target):
    world.pages["a.example", "/"] = redirect(target)
    with pytest.raises(ServiceError):
        await guarded("http://a.example/")


async def test_redirects_are_bounded_in_number_and_in_origins(guarded, world):
    world.pages["a.example", "/loop"] = redirect("/loop")
    with pytest.raises(ServiceError, match="max_redirects"):
        await guarded("http://a.example/loop")
    assert len(world.calls) == 6
    world.pages["a.example", "/"] = redirect("http://b.example/")
    world.pages["b.example", "/"] = redirect("http://c.example/")
    world.pages["c.example", "/"] = Reply(200, b"end")
    with pytest.raises(ServiceError, match="too many other sites"):
        await guarded("http://a.example/")
    assert (await guarded("http://a.example/", origin_changes=2)).body == b"end"
