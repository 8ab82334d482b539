"""Searching the index."""

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from refdesk.papers.intent import FreeQuery
from refdesk.papers.query import make_query

pytestmark = pytest.mark.anyio


@pytest.fixture
def search(dumps, index):
    paper = dumps.record
    dumps.build(
        paper("x/a", "Night Vision", ["Jane Roe 0001", "Max Poe"], 2018, "inproceedings", booktitle="NIPS"),
        paper("x/b", "Vision at Night, Night Vision", ["Jane Poe", "Max Roe"], 2021),
        paper("x/c", "Sparse Lanterns for Vision by Night in Large Gardens", ["Jörg Müller"], 2020),
        paper("x/d", "Garden Mazes", ["Sam Night", "Jane Q. Roe"], 2019, journal="J. Mach. Learn. Res."),
        paper("x/e", "To Be or Not to Be", ["Christopher van der Loe Jr."], ""),
        paper("x/f", "Editorial", ["Ana Doe"], 2001),
        *(paper(f"y/{n}", "Editorial", ["Kim Zoe"], 2000 + n % 5) for n in range(60)),
        dumps.preprint("2101.00001", "Moss Lanterns", ["Jane Roe 0002"], 2021),
    )

    async def search(text="", limit=10, **filters):
        answer = await index.search(replace(make_query(text, **filters), limit=limit))
        return "".join(record.dblp_key[-1] for record in answer.records), answer

    return search


@pytest.mark.parametrize(
    ("text", "filters", "expected"),
    [
        ("night vision", {}, "abc"),
        ("NightVision", {}, "a"),
        ('"vision by night"', {}, "c"),
        ("night vision", {"sort": "newest"}, "bca"),
        ("night vision", {"sort": "oldest", "year": "2019-"}, "cb"),
        ("night vision", {"year": "2020"}, "c"),
        ("night vision", {"venue": "NeurIPS"}, "a"),
        ("night vision", {"author": "Max Roe"}, "b"),
        ("muller lanterns 2020", {}, "c"),
        ("night", {}, "abcd"),
        ("to be or not to be", {}, "e"),
        ("", {"author": "Jane Roe"}, "1da"),
        ("", {"author": "Roe, J."}, "1da"),
        ("", {"author": "Jane Roe 0002"}, "1"),
        ("", {"author": "Poe Jane"}, "b"),
        ("", {"author": "Mueller"}, "c"),
        ("", {"author": "Chris Loe"}, "e"),
        ("", {"author": "van der Loe"}, "e"),
        ("", {"venue": "Journal of Machine Learning Research"}, "d"),
        ("", {"venue": "CoRR"}, ""),
        ("zebra crossing", {}, ""),
        ("title:night* OR -(vision^2", {"author": "(.*" + "é" * 900, "venue": "[a"}, ""),
    ],
)
async def test_words_filters_and_order(search, text, filters, expected):
    found, answer = await search(text, **filters)
    assert (found, answer.total, answer.warnings) == (expected, len(expected), ())


async def test_the_total_counts_past_the_limit(search):
    found, answer = await search("editorial", limit=5)
    assert (len(found), answer.total) == (5, 61)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Sparse Lantrens for Vision by Night in Large Gardens", "c"),
        ("Gardn Mazes", "d"),
        ("lantrens", "1"),
        ("Mueller, J. (2020). Sparse lanterns for vision by night in large gardens. Proc. of Something", "c"),
        ("Soe, S., Roe, J. Garden mazes. In Advances in Things that Grow Outdoors, pp. 5998-6008", "d"),
        ("Anna Doe: Editorial, 2001", "f"),
    ],
)
async def test_without_all_the_words_the_nearest_titles_come_with_a_warning(search, text, first):
    found, answer = await search(text)
    assert found[0] == first
    assert "nearest titles" in answer.warnings[0]


async def test_the_nearest_titles_pass_the_filters(search):
    assert (await search("Night Visoin", year="2019-2020"))[0] == "c"


TYPED = st.text('aou 1,."*(\\{é面𠀀', max_size=30)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=TYPED, author=TYPED, venue=TYPED)
@example(text="𠀀" * 40, author=f"{'𠀀a' * 50} {'ao' * 50} {'u面' * 50}", venue="")
@example(text="night " * 300, author=f"{'a' * 99} {'o' * 99}", venue="")
async def test_no_text_is_mistaken_for_damage(search, index, text, author, venue):
    await search(f"night {text}", author=author, venue=venue)
    assert not index.trouble


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Which papers tell how children get lost in mazes?", {"x/d"}),
        ("mazes OR sparse lanterns", {"x/c", "x/d"}),
        ("Roe and Poe 2018", {"x/a", "x/d"}),
        ('"garden mazes" for lost children, "unicorns"', set()),
    ],
)
async def test_a_free_query(search, index, text, keys):
    answer = await index.search(FreeQuery(text=text))
    assert {record.dblp_key for record in answer.records} == keys
