"""`fix` is right or does nothing. What is only likely is a suggestion."""

import json

import pytest
from checking.bibs import AS_PREPRINT, MAPS, entry
from fakes import Deposit, Listing, Preprint, Reply

from refdesk.errors import InvalidInputError
from refdesk.tools.base import Call
from refdesk.tools.registry import TOOLS
from refdesk.workspace import Workspace

EYES = {
    "kind": "article",
    "title": "Eye Strain under Lantern Light",
    "author": "Roe, Jane and Poe, Max and Doe, Ana",
    "booktitle": None,
    "journal": "Lantern Studies",
    "year": "2019",
    "doi": "10.5555/eyes",
}
TEAM = ["Jane Roe", "Max Poe", "Ana Doe"]


async def only_suggested(desk, text, reason, **options):
    fix = await desk.fix(text=text, **options)
    assert (fix.text, fix.edits, fix.diff) == (text, [], "")
    (suggestion,) = fix.suggestions
    assert reason in suggestion.doubt
    assert (await desk.fix(text=text, accept="ROE")).text.strip() == suggestion.entry


@pytest.mark.parametrize(
    ("title", "authors", "reason"),
    [
        (EYES["title"], TEAM[:1], "Only crossref has that list"),
        (EYES["title"], TEAM * 2, "Only crossref has that list"),
        (EYES["title"], TEAM[::-1], "Only crossref has that list"),
        ("Eye Strain udner Lantern Light", TEAM, "Only crossref has that title"),
    ],
)
async def test_one_source_changes_neither_people_nor_title(desk, world, title, authors, reason):
    world.deposits.append(Deposit(EYES["doi"], title, authors, 2019, "Lantern Studies"))
    await only_suggested(desk, entry(**EYES), reason)


@pytest.mark.parametrize(
    ("listed", "registered", "mended"),
    [
        (TEAM[:2], TEAM[:2], "Roe, Jane and Poe, Max"),
        (TEAM[:2], TEAM[:1], None),
        (TEAM * 2, TEAM * 2, None),
        (["Jane Roe", "Ev\ufffd Loe"], ["Jane Roe", "Ev\ufffd Loe"], None),
    ],
)
async def test_dblp_and_the_publisher_must_agree(desk, world, listed, registered, mended):
    world.listings.append(
        Listing("journals/l/R19", EYES["title"], listed, 2019, "Lantern Studies", doi=EYES["doi"])
    )
    world.deposits.append(Deposit(EYES["doi"], EYES["title"], registered, 2019, "Lantern Studies"))
    fix = await desk.fix(text=entry(**EYES))
    assert fix.text == entry(**EYES | {"author": mended or EYES["author"]})


async def test_arxiv_and_its_mirror_are_one_source(desk):
    await only_suggested(desk, entry(**MAPS | {"author": "Ana Doe"}), "Only arxiv has that list")


async def test_an_upgrade_drops_nobody_on_the_publishers_word(desk, world):
    world.preprints.append(Preprint("1901.00007", EYES["title"], TEAM, category="q-bio.NC", doi=EYES["doi"]))
    world.deposits.append(Deposit(EYES["doi"], EYES["title"], TEAM[:1], 2019, "Lantern Studies"))
    await only_suggested(
        desk, entry(**EYES | {"doi": None, "journal": "arXiv:1901.00007"}), "list of authors"
    )


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"journal": "arXiv preprint arXiv:2101.00001v1"}, "one version"),
        ({"url": "https://arxiv.org/pdf/2101.00001v2.pdf"}, "one version"),
        ({"eprint": "2101.00001", "version": "1"}, "one version"),
        ({"pages": "10--12"}, "pages"),
        ({"note": "See Appendix B"}, "note"),
    ],
)
async def test_a_preprint_that_is_cited_on_purpose_stays(desk, changes, reason):
    await only_suggested(desk, entry(**AS_PREPRINT | changes), reason)


@pytest.mark.parametrize("changes", [{"pages": "arXiv:2101.00001"}, {"note": "Comment: Table 2 corrected"}])
async def test_what_an_export_adds_is_no_purpose(desk, changes):
    assert (await desk.fix(text=entry(**AS_PREPRINT | changes))).edits


@pytest.mark.parametrize(
    ("comment", "is_upgraded"),
    [("Accepted at ICLV 2021", True), ("Rejected from ICLV 2021", False), ("Submitted to ICLV 2021", False)],
)
async def test_another_title_needs_the_authors_word_that_it_appeared(desk, world, comment, is_upgraded):
    preprint = Preprint("2101.00007", "Bright Kites for Night Fishing", TEAM, comment=comment)
    title, doi = "Efficient Bright Kites for Night Fishing", "10.5555/kites"
    world.preprints.append(preprint)
    world.listings += [
        preprint.mirror(),
        Listing("conf/iclv/K21", title, TEAM, 2021, "ICLV", "ICLV", doi=doi),
    ]
    world.deposits.append(Deposit(doi, title, TEAM, 2021, "ICLV"))
    changes = {"title": preprint.title, "author": EYES["author"], "journal": "arXiv:2101.00007"}
    assert bool((await desk.fix(text=entry(**AS_PREPRINT | changes))).edits) == is_upgraded


async def test_an_abstract_does_not_replace_the_full_preprint(desk, world):
    world.listings[0].pages = "10-11"
    await only_suggested(desk, entry(**AS_PREPRINT), "few pages")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"year": "2019", "pages": "55--60"}, "a version that the sources lack"),
        ({"booktitle": "ICML"}, "a version that the sources lack"),
        ({"booktitle": "ICLV 2019", "year": "2019"}, "names its year"),
        (MAPS | {"year": "2026"}, "a later version"),
        ({"doi": "10.5555/nowhere"}, "an id that the sources lack"),
        ({"title": "Sparse Lanterns for Night Visions"}, "another paper"),
    ],
)
async def test_what_may_be_another_version_is_suggested(desk, changes, reason):
    await only_suggested(desk, entry(**changes), reason)


async def test_a_major_venue_gives_way_to_the_entrys_own_id(desk):
    fix = await desk.fix(text=entry(booktitle="ICML", doi="10.5555/iclv.2021.7"))
    assert "booktitle = {{ICLV}}" in fix.text


async def test_a_journal_version_gets_nothing_from_the_conference_paper(desk):
    journal = {
        "kind": "article",
        "booktitle": None,
        "journal": "Owl Letters",
        "volume": "61",
        "pages": "10--19",
    }
    fix = await desk.fix(text=entry(**journal, author="Roe, Jane and Poe, Max and Doe, Ana", year="2020"))
    assert (fix.edits, fix.left.counts) == ([], {"mismatch": 1})


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        (r"R{\'o}e, J.", r"R{\'o}e, J. and van Poe, Max and Doe, III, Ana and Loe, Eve"),
        ("J. Roe and M. van Poe", "J. Roe and M. van Poe and Doe, III, Ana and Eve Loe"),
        ("Roe, J. and Woe, Al and others", "Roe, J. and van Poe, Max and others"),
    ],
)
async def test_the_users_form_of_names_stays(desk, world, typed, mended):
    people = ["Jane Roe", "Max van Poe", "Ana Doe III", "Eve Loe"]
    world.preprints[0].authors = world.listings[0].authors = world.listings[2].authors = people
    assert (await desk.fix(text=entry(author=typed))).text == entry(author=mended)


@pytest.mark.parametrize("typed", ["Roe, Jr., J. and others", "{Roe}, J. and {Poe}, M."])
async def test_an_upgrade_leaves_names_that_are_right(desk, typed):
    fix = await desk.fix(text=entry(**AS_PREPRINT, author=typed))
    assert fix.edits
    assert f"author = {{{typed}}}" in fix.text


async def test_links_are_written_verbatim(desk, world):
    world.listings[0].doi = "10.5555/ICLV_7"
    text = (await desk.fix(text=entry(**AS_PREPRINT))).text
    assert "doi = {10.5555/ICLV_7}" in text
    assert "url = {https://doi.org/10.5555/ICLV_7}" in text


def deposit(world, **fields):
    people = [dict(zip(("given", "family"), name.split(), strict=True)) for name in TEAM]
    work = {"DOI": EYES["doi"], "type": "journal-article", "title": [EYES["title"]], "author": people}
    work |= {"issued": {"date-parts": [[2019]]}, "container-title": [EYES["journal"]], **fields}
    world.pages["crossref", "/works"] = Reply(200, json.dumps({"message": {"items": [work]}}).encode())


@pytest.mark.parametrize(
    "escaped", ["&lt;i&gt;Lantern&lt;/i&gt;", "&amp;lt;i&amp;gt;Lantern&amp;lt;/i&amp;gt;"]
)
async def test_escaped_tags_are_tags(desk, world, escaped):
    deposit(world, title=[f"Eye Strain under {escaped} Light"])
    fix = await desk.fix(text=entry(**EYES))
    assert (fix.report.counts, fix.edits, fix.suggestions) == ({"ok": 1}, [], [])
    assert r"under \emph{Lantern} Light" in (await desk.bibtex(EYES["doi"])).bibtex


@pytest.mark.parametrize(("year", "verdict"), [("2015", "ok"), ("2019", "ok"), ("2012", "mismatch")])
async def test_the_year_online_and_the_volumes_are_both_right(desk, world, year, verdict):
    deposit(world, issued={"date-parts": [[2015]]}, **{"published-print": {"date-parts": [[2019, 2]]}})
    fix = await desk.fix(text=entry(**EYES | {"year": year}))
    assert (fix.report.counts, fix.edits) == ({verdict: 1}, [])
    assert (await desk.bibtex(EYES["doi"])).paper.year == 2019


THREE = entry("a", **AS_PREPRINT) + entry("b", year="2019") + entry("c", year="2018", refdesk="keep")


@pytest.mark.parametrize(
    ("options", "edited"),
    [
        ({}, "ab"),
        ({"only": ["A"]}, "a"),
        ({"only": "a, b", "skip": "a"}, "b"),
        ({"upgrade": False}, "b"),
        ({"only": "c", "accept": "c"}, ""),
    ],
)
async def test_choosing_entries(desk, options, edited):
    assert "".join(edit.key for edit in (await desk.fix(text=THREE, **options)).edits) == edited


@pytest.mark.parametrize("option", ["only", "skip", "accept"])
async def test_a_mistyped_key_changes_nothing(desk, world, option):
    with pytest.raises(InvalidInputError, match="No entry has the key 'd'"):
        await desk.fix(text=THREE, **{option: "a,d"})
    assert not world.calls


async def test_an_entry_that_an_unchosen_one_inherits_from_stays(desk):
    text = "@inproceedings{child, title={Other}, crossref={roe}}\n" + entry(year="2019")
    assert not (await desk.fix(text=text, only="roe")).edits


async def test_the_tool_suggests_and_accepts(desk, tmp_path):
    path = tmp_path / "refs.bib"
    text = entry(**AS_PREPRINT, pages="3") + entry("b", year="2019")
    path.write_text(text, encoding="utf-8")

    async def call(**arguments):
        arguments = {"path": "refs.bib", "fix": True, "skip": "b", **arguments}
        return await TOOLS["literature_check"].call(desk, arguments, Call(Workspace(tmp_path), 10))

    assert not (await call(noUpgrade=True)).value["suggestions"]
    result = await call()
    assert [suggestion["key"] for suggestion in result.value["suggestions"]] == ["roe"]
    assert "suggested: roe" in result.text
    assert (await call(fix=False)).is_error
    assert path.read_text(encoding="utf-8") == text
    await call(accept="roe")
    assert path.read_text(encoding="utf-8").startswith("@inproceedings{roe")
    assert path.read_text(encoding="utf-8").endswith(entry("b", year="2019"))


async def test_a_wrong_year_takes_its_month_with_it(desk):
    fix = await desk.fix(text=entry(year="2020", month="12"))
    assert "2021" in fix.text
    assert "month" not in fix.text
    assert "month" in (await desk.fix(text=entry(month="6", author="Roe, Jane"))).text


async def test_an_upgrade_keeps_the_papers_own_order_of_authors(desk, world):
    title, order = EYES["title"], [TEAM[0], TEAM[2], TEAM[1]]
    world.preprints.append(Preprint("1901.00007", title, TEAM, doi=EYES["doi"]))
    world.listings.append(Listing("journals/l/R19", title, order, 2019, "Lantern Studies", doi=EYES["doi"]))
    world.deposits.append(Deposit(EYES["doi"], title, order, 2019, "Lantern Studies"))
    await only_suggested(desk, entry(**EYES | {"doi": None, "journal": "arXiv:1901.00007"}), "that order")


async def test_small_words_of_a_title_are_only_suggested(desk, world):
    title = f"The {EYES['title']}"
    world.listings.append(Listing("journals/l/R19", title, TEAM, 2019, "Lantern Studies", doi=EYES["doi"]))
    world.deposits.append(Deposit(EYES["doi"], title, TEAM, 2019, "Lantern Studies"))
    await only_suggested(desk, entry(**EYES), "small words")
