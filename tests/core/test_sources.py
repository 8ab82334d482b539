"""A source that someone else wrote takes part by what it declares."""

import re
from pathlib import Path
from unittest.mock import AsyncMock

import pytest
from fakes import Reply
from msgspec.structs import replace

import refdesk
from refdesk import Answer, DoiRef, Profile, Record, Workspace

LANTERNS = Record(
    source="stacks", title="Sparse lanterns for night vision", authors=("J. Roe", "M. Poe"), abstract="Ours."
)
MAPS = Record(
    source="stacks",
    title="Folding Maps without Creases",
    authors=("Ana Doe", "Jörg Müller"),
    year=2024,
    formal=True,
    kind="article",
    venue="Map Letters",
)


class Stacks:
    name = "stacks"

    def __init__(self, *records, **declared):
        self.records, self.profile, self.asked = records, Profile(**declared), []

    async def search(self, query):
        return Answer(self.records, total=len(self.records))

    async def lookup(self, refs):
        self.asked += refs
        return [Answer(self.records) for _ in refs]


@pytest.mark.parametrize("record", [LANTERNS, replace(LANTERNS, arxiv_id="2101.00001", title="Lamps")])
async def test_its_record_is_merged_with_arxivs_and_dblps(desk, record):
    before = await desk.resolve("2101.00001")
    remove = desk.register_source(Stacks(record, MAPS))
    found = [paper for paper in (await desk.search("lanterns")).papers if paper.arxiv_id == "2101.00001"]
    assert len(found) == 1
    for ref in ("2101.00001", "conf/iclv/RoeP21", "10.5555/iclv.2021.7", before.title):
        found.append(await desk.resolve(ref))
    for paper in found:
        assert (set(paper.sources), paper.best) == ({"arxiv", "dblp", "stacks"}, before.best)
        assert (paper.preprint, MAPS in paper.records) == (before.preprint, False)
    remove()
    assert await desk.resolve("2101.00001") == before


async def test_it_can_know_of_a_publication(desk):
    desk.register_source(Stacks(MAPS))
    assert "Map Letters" in (await desk.bibtex("2202.00002")).bibtex
    (paper,) = (await desk.search("folding maps")).papers
    assert (paper.id, paper.venue, paper.abstract != "") == ("arxiv:2202.00002", "Map Letters", True)


@pytest.mark.parametrize(("authority", "cited"), [(0, "dblp"), (9, "stacks")])
async def test_its_authority_decides_what_is_cited_unless_a_key_does(desk, authority, cited):
    desk.register_source(
        Stacks(replace(MAPS, title=LANTERNS.title, authors=LANTERNS.authors), authority=authority)
    )
    assert (await desk.resolve("2101.00001")).best.source == cited
    assert (await desk.resolve("conf/iclv/RoeP21")).best.source == "dblp"


async def test_it_is_asked_only_what_it_declares(desk, world):
    stacks = Stacks(replace(MAPS, doi="10.5555/maps"), role="registry", refs=(DoiRef,), searched="on request")
    desk.register_source(stacks)
    assert (await desk.search("lanterns")).papers[0].sources == ["dblp", "arxiv"]
    await desk.resolve("10.5555/gone")
    assert (await desk.resolve("10.5555/maps")).venue == "Map Letters"
    assert stacks.asked == [DoiRef("10.5555/maps")]


@pytest.mark.parametrize("result", [OSError("closed"), None, [], [None], [()]])
async def test_its_outage_or_wrong_result_is_told_and_spoils_nothing(desk, result):
    broken = Stacks()
    broken.name, broken.lookup = "broken", AsyncMock(side_effect=[result])
    desk.register_source(broken)
    citation = await desk.bibtex("2101.00001")
    assert citation.published
    assert [(note.kind, note.service) for note in citation.shortfalls] == [("outage", "broken")]


async def test_an_outage_has_a_service_and_a_time(desk, world):
    world.fail("dblp_sparql", Reply(429, b"", {"Retry-After": "9999"}))
    with pytest.raises(refdesk.ServiceError) as caught:
        await desk.resolve("conf/iclv/RoeP21")
    assert (caught.value.service, "Try again" in caught.value.text) == ("dblp", False)
    assert caught.value.retry_at
    assert "Try again" in str(caught.value)


async def test_many_papers_are_saved_in_the_workspace(desk, tmp_path):
    (tmp_path / "in").mkdir()
    for path in (tmp_path / "in/note.md", tmp_path / "outside.md"):
        path.write_text("# A Note\n\nWords.\n", encoding="utf-8")
    batch = await desk.fulltext_many(["note.md", "../outside.md"], workspace=Workspace(tmp_path / "in"))
    inside, outside = batch.results
    assert inside.value.files[0].path.is_relative_to(tmp_path / "in/literature")
    assert "outside the workspace" in outside.error.message


def test_the_look_up_names_no_source():
    for path in (Path(refdesk.__file__).parent / "lookup").glob("*.py"):
        named = re.findall(
            r'(?i)sources\.(arxiv|dblp|crossref|datacite|openalex)|"(arxiv|dblp|crossref)"|dblp_key',
            path.read_text("utf-8"),
        )
        assert not named, path
