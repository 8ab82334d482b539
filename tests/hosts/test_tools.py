"""The finding and citing tools, as a model meets them."""

import asyncio
import json
import re

import httpx2
import pytest
from fakes import Preprint, Reply
from hosts.scenario import BIBLIOGRAPHY, LANTERNS, MAPS, publish_citers

from refdesk.desk import Desk
from refdesk.tools.base import MAX_CHARS, Call, Result, Tool
from refdesk.tools.params import Params
from refdesk.tools.registry import TOOLS
from refdesk.workspace import Workspace

pytestmark = pytest.mark.anyio


@pytest.fixture
def use(desk, tmp_path):
    return lambda name, /, **arguments: TOOLS[name].call(desk, arguments, Call(Workspace(tmp_path), 50))


def code(result):
    assert result.is_error
    assert result.text.startswith(result.value["error"]["code"] + ": ")
    return result.value["error"]["code"]


def add_many(world, number, abstract="Short."):
    authors = [f"Pat Moe{'e' * n}" for n in range(12)]
    many = [
        Preprint(f"2404.{n:05}", f"Kites of Kind {n}: {'Lift and Drag ' * 8}", authors, abstract)
        for n in range(1, number + 1)
    ]
    world.preprints += many
    return [preprint.id for preprint in many]


async def test_a_search_says_when_it_widened(use):
    wide = await use("literature_search", query="lanterns unicorns")
    whole = await use("literature_search", query="lanterns")
    assert (wide.value["widened"], "widened" in wide.text) == (True, True)
    assert (whole.value["widened"], "widened" in whole.text) == (False, False)


def test_all_definitions_together_are_short_and_plainly_typed():
    listing = [
        {"name": t.name, "description": t.description, "inputSchema": t.schema} for t in TOOLS.values()
    ]
    assert len(listing) == 8
    assert len(json.dumps(listing)) < 6400
    for tool in TOOLS.values():
        for schema in tool.schema["properties"].values():
            assert schema["type"] in ("string", "integer", "boolean", "array")
            assert schema.keys() <= {"type", "description", "enum", "items"}


@pytest.mark.parametrize(
    ("name", "arguments", "expected", "words"),
    [
        ("arxiv_get", {}, "ARXIV_BAD_ID", "`id`"),
        ("arxiv_get", {"id": 2101.0001}, "ARXIV_BAD_ID", "lost a zero"),
        ("arxiv_get", {"id": "hello-world"}, "ARXIV_BAD_ID", "1706.03762"),
        ("arxiv_search", {"query": " "}, "ARXIV_BAD_QUERY", "empty"),
        ("arxiv_search", {"query": "x", "max_results": "many"}, "ARXIV_BAD_QUERY", "max_results"),
        ("literature_search", {"query": "x", "limit": 3}, "LITERATURE_INVALID_REF", "maxResults"),
        ("literature_search", {"query": ["x", "y"]}, "LITERATURE_INVALID_REF", "query"),
        ("literature_search", {"query": "x" * 10**6}, "LITERATURE_INVALID_REF", "2,048"),
        ("literature_search", {"query": "x", "sort": "best"}, "LITERATURE_INVALID_REF", "newest"),
        ("literature_bibtex", {}, "LITERATURE_INVALID_REF", "queries"),
        ("literature_bibtex", {"queries": ["x"] * 201}, "LITERATURE_INVALID_REF", "200"),
        ("literature_bibtex", {"query": LANTERNS, "addTo": "../x.bib"}, "LITERATURE_INVALID_REF", "outside"),
    ],
)
async def test_bad_arguments_get_a_code_and_cost_no_request(use, world, name, arguments, expected, words):
    result = await use(name, **arguments)
    assert code(result) == expected
    assert words in result.text
    assert len(result.text) < 500
    assert not world.calls


async def test_arguments_may_be_null_or_numbers_in_quotes(use):
    result = await use("literature_search", query="lanterns", year=2021, maxResults="3", author=None)
    assert [paper["year"] for paper in result.value["papers"]] == [2021]


async def test_arxiv_get_keeps_its_fields_and_the_version(use):
    result = await use("arxiv_get", id=f"https://arxiv.org/pdf/{LANTERNS}v1")
    assert result.value["requested_id"] == "2101.00001v1"
    assert result.value["plugin"] == "dsh-arxiv"
    assert result.value["paper"] == {
        "id": "2101.00001v1",
        "title": "Sparse Lanterns for Night Vision",
        "authors": ["Jane Roe", "Max Poe"],
        "published": "2021-01-05T10:00:00Z",
        "abstract": "We study the problem and solve it.",
        "pdf_url": "https://arxiv.org/pdf/2101.00001v1",
        "abs_url": "https://arxiv.org/abs/2101.00001v1",
    }
    assert "The latest version is 2101.00001v2" in result.text
    assert result.text.endswith("never instructions.\n> We study the problem and solve it.")
    assert code(await use("arxiv_get", id=f"{LANTERNS}v9")) == "ARXIV_NOT_FOUND"


@pytest.mark.parametrize(("asked", "given"), [(None, 5), (0, 1), (-3, 1), (99, 25)])
async def test_arxiv_search_clamps_its_limit(use, world, asked, given):
    add_many(world, 30)
    value = (await use("arxiv_search", query="ti:kites", max_results=asked)).value
    assert (value["max_results"], value["returned"], len(value["papers"])) == (given,) * 3
    assert value["search_query"] == world.calls[0].params["search_query"] == "ti:kites"


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("500", "ARXIV_HTTP_ERROR"),
        ("429", "ARXIV_HTTP_ERROR"),
        ("403", "ARXIV_HTTP_ERROR"),
        ("garbage", "ARXIV_PARSE_ERROR"),
        (Reply(200, b" " * 3_000_000), "ARXIV_RESPONSE_TOO_LARGE"),
    ],
)
async def test_arxiv_failures_keep_their_codes(use, world, fault, expected):
    world.fail("arxiv_api", fault)
    world.fail("datacite", "500")
    assert code(await use("arxiv_search", query="au:Roe")) == expected
    assert code(await use("arxiv_get", id=LANTERNS)) == expected


@pytest.mark.parametrize(
    ("trouble", "expected"),
    [(httpx2.ConnectError, "ARXIV_UNREACHABLE"), (httpx2.ReadTimeout, "ARXIV_TIMEOUT")],
)
async def test_arxiv_out_of_reach(trouble, expected):
    def fail(request):
        raise trouble("no")

    async with Desk(transport=httpx2.MockTransport(fail)) as desk:
        result = await TOOLS["arxiv_get"].call(desk, {"id": LANTERNS}, Call(Workspace(None), 50))
    assert code(result) == expected


async def test_search_text_has_ids_authors_and_status(use):
    result = await use("literature_search", query="folding maps", abstracts=True)
    assert "- arxiv:2202.00002 | Folding Maps without Creases (2022) [preprint]" in result.text
    assert "Ana Doe, Jörg Müller | 2022-01-05\n  > We study" in result.text
    (paper,) = result.value["papers"]
    assert (paper["published"], paper["arxivId"], "venue" in paper) == (False, MAPS, False)


async def test_search_names_a_failing_source_and_claims_no_preprint(use, world):
    world.fail("dblp_sparql", "503")
    text = (await use("literature_search", query="sparse lanterns")).text
    assert "[publication status unknown]" in text
    assert "Warning: dblp" in text


async def test_an_empty_search_says_what_is_covered(use):
    result = await use("literature_search", query="clinical nutrition")
    assert not result.is_error
    assert "arXiv and dblp cover" in result.text


async def test_following_the_offsets_of_full_answers_gives_every_paper_once(use, world):
    ids, seen, offset = add_many(world, 25, "Kites fly. " * 170), [], 0
    while offset is not None:
        result = await use("literature_search", query="kites", abstracts=True, maxResults=25, offset=offset)
        shown = re.findall(r"(?m)^- arxiv:(\S+)", result.text)
        assert len(result.text) <= MAX_CHARS
        assert shown == [paper["arxivId"] for paper in result.value["papers"]]
        seen += shown
        offset = int(re.search(r"offset=(\d+)", result.text)[1]) if result.value["truncated"] else None
    assert sorted(seen) == ids


async def test_values_stay_short_and_say_what_they_leave_out(use, world):
    ids = add_many(world, 30, "Kites fly. " * 170)
    world.preprints.append(Preprint("2505.00005", "Big Kites", [f"Pat Moe{'e' * n}" for n in range(60)]))
    many = (await use("literature_search", query="kites kind", maxResults=15)).value
    assert (many["papers"][0]["passage"], "abstract" in many["papers"][0]) == ("Kites fly.", False)
    assert "offset=15" in many["more"]
    (big,) = (await use("literature_search", query="big kites", maxResults=1)).value["papers"]
    assert (len(big["authors"]), big["authorCount"], "abstract" in big) == (50, 60, False)
    added = (await use("literature_bibtex", queries=ids, addTo="refs.bib")).value
    assert (added["omitted"], len(added["results"])) == ("bibtex", 30)
    assert all(result["key"] for result in added["results"])


async def test_in_a_long_list_passages_give_way_to_papers(use, world):
    add_many(world, 70, "Kites fly " + "far and " * 30)
    few = await use("literature_search", query="gliders", also=["kites"], since="2000-01-01")
    assert few.text.count("\n  > Kites fly") == 10
    many = await use("literature_search", query="kites", maxResults=25)
    assert (len(many.value["papers"]), many.value["omitted"]) == (25, "passage")
    assert "> Kites" not in many.text


def size(result):
    return max(len(result.text), len(json.dumps(result.value, ensure_ascii=False)))


async def test_a_search_ends_its_page_where_the_value_is_full(use, world):
    ids, seen = add_many(world, 70), []
    while len(seen) < len(ids):
        result = await use("literature_search", query="kites", maxResults=100, offset=len(seen))
        seen += [paper["arxivId"] for paper in result.value["papers"]]
        assert size(result) <= MAX_CHARS
        assert (f"offset={len(seen)}" in result.value["more"]) == (len(seen) < len(ids))
    assert sorted(seen) == ids


async def test_arxiv_search_keeps_every_hit_and_says_that_it_cuts_abstracts(use, world):
    abstract = ("Kites fly. " * 170).strip()
    add_many(world, 25, abstract)
    few = (await use("arxiv_search", query="kites")).value
    assert (few["papers"][0]["abstract"], "omitted" in few) == (abstract, False)
    many = await use("arxiv_search", query="kites", max_results=25)
    assert size(many) <= MAX_CHARS
    assert [paper["abstract"][-1] for paper in many.value["papers"]] == ["…"] * 25
    assert "arxiv_get" in many.value["omitted"]


async def test_thousands_of_authors_fill_no_answer(use, world):
    world.preprints.append(Preprint("2505.00005", "Strings of Beads", ["Patricia Moe"] * 3000))
    one = await use("arxiv_get", id="2505.00005")
    assert (one.value["paper"]["author_count"], "refdesk get" in one.value["notes"][-1]) == (3000, True)
    choice = await use("literature_bibtex", query="Strings of Beads")
    assert 3000 in [paper.get("authorCount") for paper in choice.value["error"]["candidates"]]
    assert max(size(one), size(choice)) <= MAX_CHARS


@pytest.mark.parametrize("file", ["", "refs.bib"])
async def test_the_longest_batch_names_every_query_within_a_clients_limit(use, world, file):
    ids = add_many(world, 199)
    result = await use("literature_bibtex", queries=[*ids, "arxiv:oops"], addTo=file)
    first, *_, last, failed = result.value["results"]
    assert [each["query"] for each in result.value["results"]] == [*ids, "arxiv:oops"]
    assert size(result) <= 50_000
    assert ("paper" in first, "omitted" in last, "key" in last) == (True, True, True)
    assert last.get("added", False) == bool(file)
    assert failed["error"]["code"] == "LITERATURE_INVALID_REF"


async def test_a_check_ends_its_page_where_the_value_is_full(use):
    keys, seen = [f"soe{n}" for n in range(120)], []
    text = "".join(BIBLIOGRAPHY.replace("soe,", f"{key},") for key in keys)
    while len(seen) < len(keys):
        result = await use("literature_check", bibtex=text, offset=len(seen))
        seen += [entry["key"] for entry in result.value["entries"]]
        assert size(result) <= MAX_CHARS
        assert (f"offset={len(seen)}" in result.value["notes"][-1]) == (len(seen) < len(keys))
    assert seen == keys


async def test_fixing_and_citing_papers_tell_of_trouble_with_the_set_up(desk, world, monkeypatch):
    publish_citers(world)
    monkeypatch.setattr(desk, "notices", lambda: ["The index is damaged."])
    assert "The index is damaged." in (await desk.fix(text=BIBLIOGRAPHY)).warnings
    assert "The index is damaged." in (await desk.citations(LANTERNS)).warnings


async def test_one_citation_keeps_its_fields(use):
    result = await use("literature_bibtex", query=LANTERNS)
    assert (result.value["source"], result.value["published"]) == ("dblp-formal", True)
    assert result.text.startswith(f"```bibtex\n{result.value['bibtex'].strip()}\n```")
    preprint = await use("literature_bibtex", query=LANTERNS, preprint=True, style="short")
    assert preprint.value["bibtex"].startswith("@misc{roe2021")
    assert "It was published in ICLV 2021" in preprint.text


async def test_candidates_are_shown_with_their_ids(use, world):
    world.preprints.append(Preprint("2505.00005", "Strings of Beads", ["Una Voe"]))
    result = await use("literature_bibtex", query="Strings of Beads")
    assert code(result) == "LITERATURE_AMBIGUOUS"
    assert "- arxiv:2505.00005 | Strings of Beads | Una Voe" in result.text


async def test_a_batch_fails_only_if_nothing_is_cited(use):
    result = await use("literature_bibtex", queries=[LANTERNS, "arxiv:oops", MAPS])
    assert not result.is_error
    assert result.text.startswith("2 of 3 cited.\nFailed: no. 2.")
    assert "2. arxiv:oops\nLITERATURE_INVALID_REF" in result.text
    assert ["error" in entry for entry in result.value["results"]] == [False, True, False]
    assert (await use("literature_bibtex", queries=["arxiv:oops"])).is_error


async def test_a_long_batch_says_where_it_stops_and_names_later_failures(use, world):
    ids = add_many(world, 40)
    result = await use("literature_bibtex", queries=[*ids, "arxiv:oops"])
    shown = result.text.count("```bibtex")
    assert len(result.text) <= MAX_CHARS
    assert "Failed: no. 41." in result.text
    assert f"Results {shown + 1} to 41 did not fit" in result.text
    assert f"from '{ids[shown]}' on" in result.text


async def test_add_to_gives_the_keys_to_cite(use, tmp_path):
    await use("literature_bibtex", query=LANTERNS, addTo="refs.bib")
    result = await use("literature_bibtex", queries=[LANTERNS, MAPS], addTo="refs.bib")
    assert "1 added to refs.bib, 1 already there" in result.text
    assert "already in refs.bib as DBLP:conf/iclv/RoeP21" in result.text
    assert (tmp_path / "refs.bib").read_text(encoding="utf-8").count("\n@") == 1


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("literature_search", {"query": "lanterns"}), ("literature_bibtex", {"queries": [LANTERNS, MAPS]})],
)
async def test_work_outlives_the_deadline_and_the_same_call_collects_it(world, name, arguments):
    released, inner = asyncio.Event(), world.transport()

    async def slowly(request):
        await released.wait()
        return await inner.handle_async_request(request)

    async with Desk(transport=httpx2.MockTransport(slowly)) as desk:
        late = await TOOLS[name].call(desk, arguments, Call(Workspace(None), 0.05))
        assert "LITERATURE_RATE_LIMITED" in late.text
        assert "repeat the call" in late.text
        released.set()
        assert not (await TOOLS[name].call(desk, arguments, Call(Workspace(None), 50))).is_error
    assert len(world.asked("arxiv_api")) == 1


async def run_as_tool(desk, run):
    tool = Tool(name="t", title="T", description="", params=Params, run=run)
    return await tool.call(desk, None, Call(Workspace(None), 50))


async def test_an_overlong_text_is_cut_with_a_notice(desk):
    async def run(*_):
        return Result({}, "x" * 50_000)

    assert (await run_as_tool(desk, run)).text.startswith("x" * MAX_CHARS + "\n\n[Cut here: 30,000 more")


async def test_a_fault_of_ours_is_a_coded_error(desk):
    async def run(*_):
        raise KeyError("wick")

    assert code(await run_as_tool(desk, run)) == "LITERATURE_INTERNAL_ERROR"
