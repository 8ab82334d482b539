"""Reading a reference that leads on to another version of its paper."""

import pytest
from fakes import ROE_POE, Deposit, Reply

TITLE = "Sparse Lanterns for Night Vision"


@pytest.fixture(autouse=True)
def _no_waits(monkeypatch, _isolated):
    monkeypatch.setenv("REFDESK_ALLOW_HOSTS", "press.example.org")


async def test_a_link_without_text_gives_way_to_another_copy(desk, make, offer):
    offer(pdf=make.pdf(TITLE))
    text = await desk.read("https://press.example.org/doi/10.5555/ICLV.2021.7/full")
    assert text.id == "arxiv:2101.00001"
    assert any("another copy" in str(warning) for warning in text.warnings)


async def test_a_preprints_doi_reads_the_preprint(desk, world, make):
    title, relation = (
        "Moth Wings by Lantern Light",
        {"is-preprint-of": [{"id-type": "doi", "id": "10.5555/w"}]},
    )
    world.deposits += [
        Deposit(
            "10.1101/123456", title, ROE_POE, 2020, "", type="posted-content", more={"relation": relation}
        ),
        Deposit("10.5555/w", title, ROE_POE, 2021, "Moths"),
    ]
    world.pages["doi", "/10.1101/123456"] = Reply(302, b"", {"Location": "https://press.example.org/a.pdf"})
    world.pages["press.example.org", "/a.pdf"] = Reply(200, make.pdf(title))
    assert (await desk.resolve("10.1101/123456")).doi == "10.5555/w"
    assert (await desk.read("10.1101/123456")).id == "doi:10.1101/123456"
