"""A paper is found however its words and names are typed, at arXiv and in DataCite's copy alike."""

import random
import re

import pytest
from fakes import Preprint

from refdesk.papers.query import make_query
from refdesk.papers.refs import TitleRef
from refdesk.papers.words import words
from refdesk.sources.arxiv.source import Arxiv
from refdesk.sources.terms import arxiv_names, datacite_names, search_terms, title_phrases

ID = "2404.00004"


@pytest.fixture(params=["arxiv", "datacite"])
def route(request, world):
    if request.param == "datacite":
        world.fail("arxiv_api", "406")
    return request.param


def found(records):
    return [(record.arxiv_id, record.source) for record in records]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("kite2.5", "Kite2.5"),
        ("don't", "Don't"),
        ("don’t", "Don't"),
        ("don't", "Don’t"),
        ("kite.js", "Kite.js"),
        ("1,000", "1,000"),
        ("1,000", "1000"),
        ("x_1", "$x_1$"),
        ("x_1", "$x_{1}$"),
        ("Kites:Why", "Kites: Why"),
        ("Fréchet", "Fréchet"),
        ("Fre\u0301chet", "Fréchet"),
        ("Fréchet", "Frechet"),
        (r"Fr\'echet", "Fréchet"),
        (r"Schr\"odinger", r"Schr\"odinger"),
        (r"Fa\c cade", "Façade"),
        ("α-stable", r"$\alpha$-Stable"),
    ],
)
async def test_a_word_is_found_in_every_kind_of_question(desk, world, route, typed, written):
    world.preprints.append(Preprint(ID, f"{written} Gliders over Windy Hills", ["Una Voe"]))
    expected, arxiv = [(ID, route)], desk.context.one(Arxiv)
    assert found((await arxiv.search(make_query(typed))).records) == expected
    assert found((await arxiv.search(make_query(f'"{typed} gliders"'))).records) == expected
    assert found((await desk.arxiv_search(f"hills {typed}"))[1].records) == expected
    exact = TitleRef(f"{typed} gliders over windy hills")
    with_a_typo = TitleRef(f"{typed} gliders over windy hils", loose=True)
    for ref in (exact, with_a_typo):
        assert found((await arxiv.lookup([ref]))[0].records) == expected


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("Lin-Wei Roe", "Lin-Wei Roe"),
        ("Lin Wei Roe", "Lin-Wei Roe"),
        ("Lin-Wei Roe", "Lin Wei Roe"),
        ("Roe, Lin-Wei", "Lin-Wei Roe"),
        ("L.-W. Roe", "Lin-Wei Roe"),
        ("I Lin Roe", "I-Lin Roe"),
        ("Roessner", "Max Roeßner"),
        ("Ana Doe Poe", "Ana Doe-Poe"),
        ("O'Roeby", "Pat O'Roeby"),
        ("Pat O’Roeby", "Pat O'Roeby"),
        ("Pat O'Roeby", "Pat O’Roeby"),
        ("Pat ORoeby", "Pat O'Roeby"),
        ("Pat O Roeby", "Pat O'Roeby"),
        *(
            (typed, f"Max {written}")
            for typed in ("Rönkopf", "Ronkopf", "Roenkopf")
            for written in ("Rönkopf", "Ronkopf", "Roenkopf")
        ),
        ("Rene Boe", "René Boé"),
    ],
)
async def test_an_author_is_found(desk, world, route, typed, written):
    world.preprints = [
        Preprint(ID, "Gliders", ["Una Voe", written]),
        Preprint("2404.00005", "Kites", ["Al Soe"]),
    ]
    result = await desk.search("", author=typed, sources=["arxiv"])
    assert [(paper.arxiv_id, paper.sources[0]) for paper in result.papers] == [(ID, route)]


@pytest.mark.parametrize("typed", ["Lin-Wei", "O'Roeby", "Rönkopf", "Roenkopf"])
async def test_a_name_among_the_words_is_found(desk, world, route, typed):
    world.preprints.append(Preprint(ID, "Gliders", ["Lin-Wei Roe", "Pat O'Roeby", "Max Rönkopf"]))
    assert found((await desk.arxiv_search(f"{typed} gliders"))[1].records) == [(ID, route)]


def test_no_text_becomes_query_syntax():
    rng = random.Random(7)
    bits = [*"\"\\()[]{}*?~^:/+-!&|<>=$'’., _", " OR ", " AND ", "ti:", "ab", "é", "ß", "½", "7", "＂", "o"]
    checked = 0
    for _ in range(2000):
        text = "".join(rng.choices(bits, k=rng.randint(1, 12)))
        if not words(text):
            continue
        query = make_query(text, author=text)
        groups = [*search_terms(text), title_phrases(TitleRef(text, loose=True)), *datacite_names(query)]
        assert all(groups), text
        for spelling in [one for group in (*groups, arxiv_names(query)) for one in group]:
            assert re.fullmatch(r"[\w\u0300-\u036f'’.,: -]+", spelling), text
            assert spelling == spelling.lower()
            checked += 1
    assert checked > 2000
