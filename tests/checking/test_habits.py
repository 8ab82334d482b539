"""`--add-to` and `fix` write entries that look like their neighbours."""

import pytest
from checking.bibs import AS_PREPRINT, entry

from refdesk.formats.bibtex.names import in_order

pytestmark = pytest.mark.anyio

LANTERNS, MAPS = "2101.00001", "2202.00002"
OWLS = {
    "title": "The Quiet Flight of Barn Owls",
    "author": "Toe, Ida and Woe, Al and Zoe, Kim",
    "year": "2018",
}
BETTER_BIBTEX = """@inproceedings{toeQuietFlightBarn2018,
  title = {The {{Quiet Flight}} of {{Barn Owls}}},
  booktitle = {International {{Conference}} on {{Owls}}},
  author = {Toe, Ida and Woe, Al},
  date = {2018-06}
}
"""


@pytest.fixture
def add(desk, tmp_path):
    async def add(text, ref=LANTERNS, **options):
        """The outcome, and what the file gained."""
        path = tmp_path / "refs.bib"
        path.write_text(text)
        (outcome,) = (await desk.bibtex_many([ref], add_to=path, **options)).results
        assert path.read_text().startswith(text)
        return outcome, path.read_text().removeprefix(text).strip()

    return add


async def test_a_better_bibtex_file(add, desk):
    outcome, added = await add(BETTER_BIBTEX)
    assert added.splitlines() == [
        "@inproceedings{roeSparseLanternsNight2021,",
        "  author = {Roe, Jane and Poe, Max},",
        "  title = {Sparse Lanterns for Night Vision},",
        "  booktitle = {Proceedings of the 5th International Conference on Low Vision},",
        "  pages = {10--19},",
        "  date = {2021},",
        "  doi = {10.5555/ICLV.2021.7}",
        "}",
    ]
    assert outcome.value.bibtex == added
    assert (await desk.check(text=added)).counts == {"ok": 1}
    assert (await add(BETTER_BIBTEX + added))[1] == ""
    assert (await add(BETTER_BIBTEX, MAPS))[1].startswith("@online{doeFoldingMapsCreases2022,")


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("toe2018quiet", "roe2021sparse"),
        ("Toe2018", "Roe2021"),
        ("Toe2018Hoot", "Roe2021"),
        ("toe18a", "roe21"),
        ("Toe:2018xyz", "Roe:2021"),
        ("toe_quiet_2018", "roe_sparse_2021"),
        ("toe-etal-2018-quiet", "roe-poe-2021-sparse"),
        ("Toe2018QuietFlightBarn", "Roe2021SparseLanternsNight"),
        ("DBLP:conf/owls/ToeWZ18", "DBLP:conf/iclv/RoeP21"),
        ("my-favourite", "DBLP:conf/iclv/RoeP21"),
    ],
)
async def test_key_patterns(add, theirs, ours):
    assert (await add(entry(theirs, **OWLS)))[0].value.key == ours


async def test_a_file_with_links_gets_one(add):
    _, added = await add(entry("Toe2018", **OWLS, url="https://example.org/owls"))
    assert "url = {https://doi.org/10.5555/ICLV.2021.7}" in added


async def test_a_taken_key_gets_a_letter(add):
    namesake = entry("Roe2021", **OWLS | {"author": "Roe, Al", "year": "2021"})
    assert (await add(namesake))[0].value.key == "Roe2021a"


@pytest.mark.parametrize(
    "frame",
    [
        '@INPROCEEDINGS{%s,\n\tAUTHOR="%s",\n\tTITLE="%s",\n\tBOOKTITLE="%s",\n\tPAGES="%s",'
        '\n\tYEAR=%s,\n\tDOI="%s",\n}',
        "@inproceedings{%s,\n author    = {%s},\n title     = {%s},\n booktitle = {%s},\n pages     = {%s},\n"
        " year      = {%s},\n doi       = {%s}\n}",
        "@inproceedings{%s,\n    author = {%s},\n     title = {%s},\n booktitle = {%s},\n     pages = {%s},\n"
        "      year = {%s},\n       doi = {%s}\n}",
        "@inproceedings{%s,\n author =     {%s},\n title =      {%s},\n booktitle =  {%s},\n"
        " pages =      {%s},\n year =       {%s},\n doi =        {%s}\n}",
        "@Inproceedings{%s, Author={%s}, Title={%s}, Booktitle={%s}, Pages={%s}, Year={%s}, Doi={%s}}",
    ],
)
async def test_layouts(add, frame):
    _, added = await add(frame % ("Toe2018", "Ida Toe", "Owls", "OWL", "1--2", "2018", "10.5555/owls"))
    title = "Sparse Lanterns for Night Vision"
    assert added == frame % (
        "Roe2021",
        "Jane Roe and Max Poe",
        title,
        "{ICLV}",
        "10--19",
        "2021",
        "10.5555/ICLV.2021.7",
    )


async def test_without_a_habit_the_default_is_written(add, desk):
    default = (await desk.bibtex(LANTERNS)).bibtex
    for text in ("", "% nothing yet\n@misc{a, title={A}}\n", (await desk.bibtex(MAPS)).bibtex):
        assert (await add(text))[1] == default


async def test_what_is_asked_for_wins(add):
    _, added = await add(BETTER_BIBTEX, style="dblp", format="bibtex")
    assert added.startswith("@inproceedings{DBLP:conf/iclv/RoeP21,")
    assert "\n  year = {2021}" in added
    assert (await add(BETTER_BIBTEX, key="mine"))[1].startswith("@inproceedings{mine,")


async def test_a_key_that_names_another_paper_is_refused(add):
    outcome, added = await add(entry("owls", **OWLS), key="Owls")
    assert "already has the key" in str(outcome.error)
    assert added == ""


@pytest.mark.parametrize("key", ["roe", "mine"])
async def test_a_paper_that_is_there_keeps_its_key(add, key):
    outcome, added = await add(entry("roe"), key=key)
    assert (outcome.value.key, added) == ("roe", "")
    assert ("which stays" in outcome.value.note) == (key == "mine")


def test_names_turn_only_if_they_keep_their_parts():
    names = "van Roe, Jan and Doe Noe, Ana and Poe, Jr., Max and {Roe and Sons} and others"
    turned = in_order(names, "given first")
    assert turned == names.replace("van Roe, Jan", "Jan van Roe")
    assert in_order(turned, "family first") == names


async def test_fix_follows_the_file(desk):
    neighbour = BETTER_BIBTEX.replace("International {{Conference}} on {{Owls}}", "OWL")
    preprint = entry(**AS_PREPRINT, year=None, date="2021")
    fix = await desk.fix(text=neighbour + preprint, only="roe")
    for part in ("{roe,", "booktitle = {{ICLV}}", "eprinttype = {arXiv}", "editor = {Loe, Eve and Coe, Ian}"):
        assert part in fix.text
    assert "year" not in fix.text
    assert (await desk.fix(text=fix.text, only="roe")).diff == ""
