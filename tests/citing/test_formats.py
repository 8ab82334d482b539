"""biblatex, CSL-JSON and RIS, and a key of the user's."""

import json
import shutil
import subprocess

import pytest
import rispy
from msgspec.structs import replace

from refdesk.cli.main import main
from refdesk.errors import InvalidInputError
from refdesk.formats.citation import cite
from refdesk.matching.merging import merge
from refdesk.papers.record import Record
from refdesk.tools.base import Call
from refdesk.tools.registry import TOOLS
from refdesk.workspace import Workspace

LANTERNS, MAPS = "2101.00001", "2202.00002"
PREPRINT = Record(
    source="arxiv",
    arxiv_id="2012.00001",
    title="Lamps",
    authors=("Jane Roe",),
    year=2020,
    categories=("cs.CV",),
)
ARTICLE = Record(
    source="crossref",
    formal=True,
    kind="article",
    title="Lamps & Wicks",
    authors=("Jan van der Roe", "Max Poe Jr.", "Ana Doe Núñez", "Lamp Makers of Oslo"),
    family_names=("van der Roe", "Poe", "Doe Núñez", "Lamp Makers of Oslo"),
    year=2021,
    journal="Light & Shade",
    volume="7",
    number="2",
    pages="5:1-5:19",
    publisher="Roe and Sons",
    doi="10.5555/a_b",
)


def written(record, form, **options):
    return cite(merge([record]), format=form, **options)


def test_csl_keeps_the_parts_of_names():
    assert json.loads(written(ARTICLE, "csl-json").text) == [
        {
            "id": "roe2021lamps",
            "type": "article-journal",
            "title": "Lamps & Wicks",
            "author": [
                {"family": "Roe", "given": "Jan", "non-dropping-particle": "van der"},
                {"family": "Poe", "given": "Max", "suffix": "Jr."},
                {"family": "Doe Núñez", "given": "Ana"},
                {"literal": "Lamp Makers of Oslo"},
            ],
            "container-title": "Light & Shade",
            "volume": "7",
            "issue": "2",
            "page": "5:1-5:19",
            "publisher": "Roe and Sons",
            "issued": {"date-parts": [[2021]]},
            "DOI": "10.5555/a_b",
        }
    ]


def test_ris_is_read_back():
    (read,) = rispy.loads(written(ARTICLE, "ris", key="mine").text)
    assert read["authors"] == ["van der Roe, Jan", "Poe, Max, Jr.", "Doe Núñez, Ana", "Lamp Makers of Oslo,"]
    names = ("type_of_reference", "id", "title", "start_page", "end_page", "year", "doi")
    assert [read[name] for name in names] == [
        "JOUR",
        "mine",
        ARTICLE.title,
        "5:1",
        "5:19",
        "2021",
        ARTICLE.doi,
    ]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (r"The $\nu=\frac{5}{2}$ State of Schr\"odinger's H$_2$O", "The ν=5/2 State of Schrödinger's H₂O"),
        (r"$\sqrt{s}\le 10^{-3}$ in $x_{i+1}$", "√s≤ 10⁻³ in x_(i+1)"),
        ("From $5 to $10, or ~100% {GPUs}", "From $5 to $10, or ~100% GPUs"),
        (r"In \tilde{O}(\sqrt{n}) Steps", "In Õ(√n) Steps"),
        ("One\nER  - line", "One ER - line"),
    ],
)
def test_titles_are_text(title, text):
    assert written(replace(PREPRINT, title=title), "ris").csl["title"] == text


def test_a_raised_digit_stays_raised():
    record = replace(ARTICLE, title="106 Lamps", title_markup="10<sup>6</sup> <i>Lamps</i>")
    assert written(record, "csl-json").csl["title"] == "10⁶ Lamps"


def test_biblatex():
    preprint = " ".join(written(PREPRINT, "biblatex").bibtex.split())
    assert preprint.startswith("@online{roe2020lamps,")
    assert "date = {2020}" in preprint
    assert "eprinttype = {arxiv}, eprintclass = {cs.CV}" in preprint
    assert "howpublished" not in preprint
    assert "journaltitle = {Light " in written(ARTICLE, "biblatex").bibtex


@pytest.mark.skipif(not shutil.which("biber"), reason="needs biber")
def test_biber_finds_biblatex_valid(tmp_path):
    thesis = replace(ARTICLE, kind="phdthesis", school="Oslo", journal="", volume="", number="", publisher="")
    records = (PREPRINT, replace(ARTICLE, publisher=""), thesis)
    texts = [written(record, "biblatex", key=f"k{n}").text for n, record in enumerate(records)]
    (tmp_path / "a.bib").write_text("\n".join(texts))
    command = ["biber", "--tool", "--validate-datamodel", "a.bib"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "WARN" not in run.stdout


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("refs", "options", "cause"),
    [
        ([LANTERNS, MAPS], {"key": "a"}, "names one entry"),
        *(
            ([MAPS], {"key": key}, "cannot take")
            for key in ("a b", "a,b", "a}", "50%", "*", "a\0", "a" * 999)
        ),
        ([MAPS], {"format": "word"}, "Choose from bibtex"),
        ([MAPS], {"format": "ris"}, "cannot hold ris"),
        ([MAPS], {"format": "csl-json"}, "cannot hold csl-json"),
    ],
)
async def test_bad_wishes_are_refused_before_any_work(desk, world, tmp_path, refs, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        await desk.bibtex_many(refs, add_to=tmp_path / "a.bib", **options)
    assert not world.calls
    assert not (tmp_path / "a.bib").exists()


@pytest.mark.anyio
async def test_the_library_keeps_bibtex_beside_another_format(desk):
    citation = await desk.bibtex(MAPS, format="ris", key="maps")
    shape = citation.to_json()
    assert str(citation) == shape["text"]
    assert shape["text"].startswith("TY  - UNPB\nID  - maps\n")
    assert shape["bibtex"].startswith("@misc{maps,")


@pytest.mark.anyio
async def test_the_tool_gives_one_array(desk, tmp_path):
    def use(**arguments):
        return TOOLS["literature_bibtex"].call(desk, arguments, Call(Workspace(tmp_path), 50))

    text = (await use(queries=[LANTERNS, MAPS], format="csl-json")).text
    _, array, _ = text.split("```")
    assert len(json.loads(array.removeprefix("json"))) == 2
    assert "@online{maps," in (await use(query=MAPS, format="biblatex", key="maps")).text


def test_the_command_prints_one_array_of_what_it_found(served, capsys):
    assert main(["bibtex", LANTERNS, MAPS, MAPS, "2909.09999", "--format", "csl-json"]) == 1
    items = json.loads(capsys.readouterr().out)
    assert [item["id"] for item in items] == ["DBLP:conf/iclv/RoeP21", "doe2022folding"]
    assert main(["bibtex", MAPS, "--format", "ris", "--key", "maps"]) == 0
    assert rispy.loads(capsys.readouterr().out)[0]["id"] == "maps"
