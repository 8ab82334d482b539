"""What dblp's endpoint is asked, and how its answers are read."""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from fakes import Listing, Preprint, Reply

from refdesk.errors import ServiceError
from refdesk.papers.query import Query
from refdesk.papers.refs import ArxivRef, DblpRef, DoiRef, PreprintTitleRef, TitleRef
from refdesk.sources.dblp import queries
from refdesk.sources.dblp.results import read_record, read_rows
from refdesk.sources.dblp.source import Dblp

RECORDED = Path(__file__).parents[3] / "shared/data/recorded/dblp-sparql"
KEYS = [DblpRef("conf/iclv/RoeP21"), DblpRef("journals/jgt/Soe19")]
EVERY_FORM = [
    ArxivRef("2101.00001"),
    DoiRef("10.5555/x"),
    *KEYS,
    TitleRef("Sparse Lanterns for Night Vision"),
    TitleRef("Sparse Lanterns for Night Vision", loose=True),
    *(PreprintTitleRef(f"Lanterns, Part {n}", is_mirrored=True) for n in range(7)),
    Query(text='"night vision" lanterns', author="Jane Roe", venue="ICLV", first_year=2020),
    Query(author="Jörg Müller", sort="newest"),
    Query(venue="ICLV"),
]
TOO_HEAVY = [
    Reply(429, b'{"exception": "Operation timed out. Last operation: Join"}'),
    Reply(429, b'{"exception": "Sort was canceled, because time estimate exceeded remaining time"}'),
    Reply(500, b'{"exception": "Tried to allocate 9 GB, but only 2 GB were available"}'),
    Reply(200, b'{"results": {"bindings": [\n!!!!>># An error has occurred: Operation timed out.'),
]


def groups_of(sparql):
    """Each group's own text, without the groups inside it."""
    text = re.sub(r'"(?:[^"\\]|\\.)*"|<[^<> ]*>', "TERM", sparql)
    while inner := re.findall(r"\{([^{}]*)\}", text):
        yield from inner
        text = re.sub(r"\{[^{}]*\}", " GROUP ", text)


def test_each_step_adds_one_triple_or_one_test():
    groups = list(groups_of(queries.build(EVERY_FORM, queries.branches_for(EVERY_FORM))))
    assert len(groups) > 100
    for group in groups:
        triples = re.findall(r"\?\w+ (?:dblp:\w+|a|\?\w+) \?\w+(?: \.| *$)", group.rpartition("WHERE")[2])
        is_range = "?text >= TERM && ?text < TERM)" in group
        assert len(triples) + (group.count("FILTER") and not is_range) <= 1 or "SELECT" in group, group


@pytest.mark.parametrize("complaint", TOO_HEAVY)
async def test_too_heavy_a_batch_is_split(desk, world, complaint):
    world.fail("dblp_sparql", complaint, count=1)
    answers = await desk.context.one(Dblp).live.lookup(KEYS)
    assert [[r.dblp_key for r in answer.records if r.formal] for answer in answers] == [[k.key] for k in KEYS]
    sent = [call.params["query"] for call in world.asked("dblp_sparql")]
    assert [sum(key.key in query for key in KEYS) for query in sent] == [2, 1, 1]


@pytest.mark.parametrize("complaint", TOO_HEAVY)
async def test_one_question_that_is_too_heavy_is_no_absence_and_is_not_repeated(desk, world, complaint):
    world.fail("dblp_sparql", complaint)
    with pytest.raises(ServiceError):
        await desk.bibtex(KEYS[0].key)
    assert len(world.asked("dblp_sparql")) == 1


async def test_the_server_gives_up_before_we_do(desk):
    assert desk.context.one(Dblp).live._compose(KEYS).timeout > 30


async def test_a_prolific_author_is_capped_and_crowds_nobody_out(desk, world, monkeypatch):
    monkeypatch.setattr(queries, "MOST_FOR_ONE_ID", 5)
    busy = Preprint("2001.00009", "One of Many Notes", ["Wen Woe"])
    world.listings += [busy.mirror()]
    world.listings += [
        Listing(f"journals/n/W{n}", f"Note {n}", ["Wen Woe"], 2021, "Notes") for n in range(30)
    ]
    crowded, other = await desk.context.one(Dblp).live.lookup([ArxivRef(busy.id), ArxivRef("2101.00001")])
    assert len(crowded.records) == 10
    assert "too many records" in crowded.warnings[0]
    assert "conf/iclv/RoeP21" in [record.dblp_key for record in other.records]
    assert not other.warnings


async def test_many_ids_need_no_range_and_no_word_search(desk, world):
    preprints = [Preprint(f"2101.001{n}", f"Lamp Number {n} Glows", [f"Ann Boe{n}"]) for n in range(10, 20)]
    world.preprints += preprints
    world.listings += [preprint.mirror() for preprint in preprints]
    # Filed under another person, so that only its title leads to it.
    world.listings.append(Listing("journals/l/B21", "Lamp number 10 glows", ["A. Boe10"], 2021, "Lamps"))
    batch = await desk.bibtex_many([preprint.id for preprint in preprints])
    assert [result.value.paper.published for result in batch.results] == [True] + [False] * 9
    (call,) = world.asked("dblp_sparql")
    assert "?text >=" not in call.params["query"]
    assert "contains-word" not in call.params["query"]


async def test_a_first_author_who_is_filed_twice_hides_no_publication(desk, world):
    world.listings[0].authors = ["Jane Q. Roe", "Max Poe"]
    world.listings[0].title = "Sparse lanterns for night sight"
    (answer,) = await desk.context.one(Dblp).live.lookup([ArxivRef("2101.00001")])
    assert "conf/iclv/RoeP21" in [record.dblp_key for record in answer.records]


@pytest.mark.parametrize(
    ("text", "author"),
    [
        ("qwen2.5", ""),
        ("don't", ""),
        ("poincare", ""),
        ('"poincare maps"', ""),
        *(
            (text, author)
            for text in ("", "maps")
            for author in ("Scholkopf", "Schölkopf", "Schoelkopf", "Ming-Wei Choe", "Ming Wei Choe", "O'Coe")
        ),
    ],
)
async def test_words_and_names_are_found_as_dblp_indexes_them(desk, world, text, author):
    people = ["Bea Schölkopf", "Ming-Wei Choe", "Pat O'Coe"]
    world.listings.append(Listing("journals/q/S25", "Don't Use Qwen2.5 on Poincaré Maps", people, 2025, "Q"))
    world.listings.append(Listing("journals/q/T25", "Poincarean Mapscapes", ["Al Scholkopfer"], 2025, "Q"))
    found = await desk.search(text, author=author, sources=["dblp"])
    assert [paper.dblp_key for paper in found.papers] == ["journals/q/S25"]


def test_a_record_needs_only_its_title_and_a_signature_may_have_several_classes():
    lines = ["title\t\tLamps.", "hasSignature\t\tSignature 2 Max Poe", "hasSignature\t\tSignature 10 Eve Loe"]
    lines += ["hasSignature\t\tSignature 1 Jane Roe 0001", "hasSignature\t\tEditorSignature 10 Eve Loe"]
    record = read_record("https://dblp.org/rec/books/l/R", "\n".join(lines))
    assert (record.title, record.authors, record.editors) == ("Lamps", ("Jane Roe", "Max Poe"), ("Eve Loe",))


@pytest.mark.skipif(not RECORDED.is_dir(), reason="needs the recorded answers")
def test_recorded_answers_are_read():
    for path in RECORDED.iterdir():
        assert len(read_rows(path.read_bytes())) == len(json.loads(path.read_bytes())["results"]["bindings"])
    lines = defaultdict(set)
    for row in read_rows((RECORDED / "seven_records_one_row_per_author.json").read_bytes()):
        # The recorder asked for columns; the values are the same.
        lines[row["pub"]] |= {
            f"title\t\t{row['title']}",
            f"bibtexType\t\t{row['type']}",
            f"yearOfPublication\t\t{row['year']}",
            f"publishedIn\t\t{row['venue']}",
            f"hasSignature\t\tAuthorSignature {row['ord']} {row['name']}",
        }
    iri = "https://dblp.org/rec/conf/nips/VaswaniSPUJGKP17"
    record = read_record(iri, "\n".join(lines[iri]))
    assert (record.title, record.kind, record.place) == (
        "Attention is All you Need",
        "inproceedings",
        "NIPS 2017",
    )
    assert record.authors[::7] == ("Ashish Vaswani", "Illia Polosukhin")
