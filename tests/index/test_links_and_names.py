"""What the index can and cannot say of a link, and of the name before a title's colon."""

import pytest
from fakes import ROE_POE, Listing

from refdesk.errors import NotFoundError


@pytest.mark.parametrize(
    ("link", "doi", "requests"),
    [
        ("https://aclanthology.org/N19-9999/", "10.18653/v1/N19-9999", 0),
        ("https://aclanthology.org/N19-9999/", "", 1),
        ("https://openreview.net/forum?id=aB", "", 1),
    ],
)
async def test_only_a_link_without_a_doi_is_asked_live(desk, world, dumps, link, doi, requests):
    listing = Listing("conf/c/Roe22", "Moths at Dusk", ROE_POE, 2022, "C", booktitle="C 2022", doi=doi)
    listing.link = "" if doi else link
    world.listings.append(listing)
    dumps.build(*dumps.of_listings(world.listings))
    assert (await desk.bibtex(link)).record.dblp_key == "conf/c/Roe22"
    assert len(world.calls) == requests


async def test_a_name_is_found_among_shorter_titles_that_hold_it(desk, dumps):
    others = [dumps.record(f"journals/j/Near{number}", f"MoTH {number}") for number in range(60)]
    dumps.build(*others, dumps.record("journals/j/Roe20", "MoTH: Modelling of Thermal Habitats at Night"))
    with pytest.raises(NotFoundError) as caught:
        await desk.resolve("MoTH")
    assert caught.value.candidates[0].dblp_key == "journals/j/Roe20"
