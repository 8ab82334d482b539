"""Every test gets an empty home, no waits, and endpoints that exist nowhere. `async def` tests just run."""

import asyncio
import os

import httpx2
import pytest
from fakes import SERVICES, World, endpoints

from refdesk.desk import Desk


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith("REFDESK_"):
            monkeypatch.delenv(name)
    nowhere = endpoints({name: f"http://{name.replace('_', '-')}.invalid" for name in SERVICES})
    home = tmp_path_factory.mktemp("home")
    for name, value in (nowhere | {"REFDESK_HOME": str(home), "REFDESK_PACE": "0"}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def world():
    return World()


@pytest.fixture
async def desk(world):
    async with Desk(transport=world.transport()) as desk:
        yield desk


@pytest.fixture
async def held(world):
    """A desk whose requests wait until the event is set."""
    go, inner = asyncio.Event(), world.transport()

    async def handle(request):
        await go.wait()
        return await inner.handle_async_request(request)

    async with Desk(transport=httpx2.MockTransport(handle)) as desk:
        yield desk, go


@pytest.fixture
def served(world, monkeypatch):
    """The world on loopback, with the environment pointing at it: for commands and subprocesses."""
    with world.serving() as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield world
