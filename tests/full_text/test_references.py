"""A paper's references: listed, identified and checked. And a printed citation as a reference to any verb."""

import json

import pytest
from fakes import ROE_POE, Deposit, Listing

from refdesk.cli.main import main
from refdesk.errors import (
    AmbiguousError,
    ExtractionError,
    InvalidInputError,
    NotFoundError,
    RefdeskError,
    ServiceError,
)
from refdesk.full_text import citing
from refdesk.tools.base import Call
from refdesk.tools.registry import TOOLS

LANTERNS = "J. Roe and M. Poe. Sparse lanterns for night vision. In ICLV, pages 10-19, 2021."
MAZES = "S. Soe. Counting paths in garden mazes. J. Garden Theory, 12:1-30, 2019."
INVENTED = "A. Doe and B. Foe. Teaching moths to read railway timetables. In NeurIPS, 2022."
ALL = (LANTERNS, MAZES, INVENTED)
SECRET = "Our unpublished trick is xylophones"


def bbl(references=ALL):
    items = "\n".join(rf"\bibitem{{r{n}}} {text}" for n, text in enumerate(references, 1))
    return f"\\begin{{thebibliography}}{{9}}\n{items}\n\\end{{thebibliography}}\n"


def draft(make, references=ALL):
    body = rf"\section{{Introduction}} {SECRET} \cite{{r1,r3}}. \section{{Method}} Mazes help \cite{{r2}}."
    return make.tex("A Draft on Wicks", body + bbl(references))


def numbered(references=ALL):
    return "".join(f"[{n}] {text}\n" for n, text in enumerate(references, 1))


def pdf(make):
    return make.pdf("A Draft on Wicks", references=ALL)


@pytest.fixture
def put(workspace, tmp_path):
    def write(name, content):
        path = tmp_path / "project" / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        LANTERNS,
        "[12] J. Roe and M. Poe, “Sparse lanterns for night vision,” in Proc. ICLV, 2021, pp. 10–19.",
        "Roe, J., & Poe, M. (2021). Sparse lanterns for night vision. In ICLV (pp. 10-19).",
        "Jane Roe and Max Poe. 2021. Sparse Lanterns for\nNight Vision. In Proceedings of ICLV. 10–19.",
        "Roe, J., Poe, M.: Sparse lanterns for night vision. arXiv preprint arXiv:2101.00001 (2021)",
    ],
)
async def test_a_printed_citation_is_a_reference_for_every_verb(desk, offer, make, text):
    offer(src=make.source())
    assert (await desk.resolve(text)).arxiv_id == "2101.00001"
    assert "DBLP:conf/iclv/RoeP21" in (await desk.bibtex(text)).bibtex
    assert [paper.title for paper in (await desk.search(text)).papers] == [make.title]
    assert "We trim the wick" in (await desk.read(text)).markdown


async def test_a_citation_without_a_title_is_found_by_volume_and_page(desk, world):
    more = {"volume": "7", "page": "101-109", "short-container-title": ["Moon Lett."]}
    world.deposits.append(Deposit("10.5555/dust", "Dust on Moons", ROE_POE, 2018, "Moon Letters", more=more))
    assert (await desk.resolve("J. Roe and M. Poe, Moon Lett. 7, 101 (2018).")).doi == "10.5555/dust"
    with pytest.raises(NotFoundError, match="volume and page"):
        await desk.resolve("J. Roe and M. Poe, Moon Lett. 7, 555 (2018).")


async def test_the_records_settle_where_a_title_ends(desk, world):
    title = "Moths? Bats. Owls: A Census of the Night"
    world.listings.append(Listing("conf/c/RoeP22", title, ROE_POE, 2022, "CONF", booktitle="Proceedings"))
    assert (await desk.resolve(f"J. Roe and M. Poe. {title}. In CONF, 2022.")).title == title


async def test_a_title_by_other_people_is_only_offered(desk):
    with pytest.raises(AmbiguousError) as caught:
        await desk.resolve("A. Zed and B. Yu. Sparse lanterns for night vision. In ICLV, 2021.")
    assert caught.value.candidates[0].best.id == "dblp:conf/iclv/RoeP21"


async def test_a_citation_that_differs_from_its_record_says_where(desk):
    paper = await desk.resolve(MAZES.replace("2019", "2015"))
    assert "differs from the record in: year" in " ".join(paper.remarks)


async def test_an_outage_is_not_an_absence(desk, world):
    with pytest.raises(NotFoundError, match="dblp, arXiv or Crossref"):
        await desk.resolve(INVENTED)
    world.fail("dblp_sparql", "503")
    with pytest.raises(ServiceError):
        await desk.resolve(INVENTED.replace("moths", "owls"))


async def test_a_marked_title_is_never_taken_apart(desk, world):
    title = "J. Roe and M. Poe: Sparse Lanterns for Night Vision. ICLV, 2021"
    world.listings.append(Listing("journals/r/Doe22", title, ["Ana Doe"], 2022, "Reviews"))
    assert (await desk.resolve(f"title:{title}")).authors == ("Ana Doe",)


async def test_references_come_in_order_with_their_papers_and_sentences(desk, put, make, world):
    found = (await desk.references(put("draft.tex", draft(make)))).to_json()
    first, second, third = found["references"]
    assert [each["label"] for each in found["references"]] == ["1", "2", "3"]
    assert (first["title"], first["year"]) == ("Sparse lanterns for night vision", 2021)
    assert first["paper"]["title"] == make.title
    assert "Method" in second["citedIn"][0]["section"]
    assert second["citedIn"][0]["sentence"] == "Mazes help [2]."
    assert third["error"]["code"] == NotFoundError.code
    assert "paper" not in third
    assert "xylophone" not in repr(world.calls).lower()


async def test_references_can_be_listed_without_asking_and_in_pages(desk, put, make, world):
    found = await desk.references(put("draft.tex", draft(make)), resolve=False, offset=1, limit=1)
    assert ([work.reference.label for work in found.references], found.total) == (["2"], 3)
    assert not world.calls
    with pytest.raises(InvalidInputError):
        await desk.references("2101.00001", offset=-1)


@pytest.mark.parametrize("form", ["tex", "bbl", "txt", "md", "pdf", "id", "text"])
async def test_every_form_of_a_paper_gets_the_same_verdicts(desk, put, make, offer, world, form):
    contents = {"tex": draft(make), "bbl": bbl(), "txt": numbered(), "md": numbered(), "pdf": pdf(make)}
    offer(src=make.tar({"main.tex": draft(make).replace(b"A Draft on Wicks", make.title.encode())}))
    if form == "text":
        report = await desk.check(text=numbered())
    else:
        report = await desk.check("2101.00001" if form == "id" else put(f"draft.{form}", contents[form]))
    assert [(e.key, e.verdict) for e in report.entries] == [("1", "ok"), ("2", "ok"), ("3", "not_found")]
    assert "railway timetables" in report.entries[2].to_json()["text"]
    assert "xylophone" not in repr(world.calls).lower()


async def test_papers_share_their_requests_and_are_not_each_others_duplicates(desk, put, make, world):
    report = await desk.check(put("a.tex", draft(make)), put("b.txt", numbered()))
    assert [entry.verdict for entry in report.entries] == ["ok", "ok", "not_found"] * 2
    assert len({repr(call) for call in world.calls}) == len(world.calls)


async def test_a_txt_file_may_still_hold_bibtex(desk, put):
    entry = "@article{soe, author={Sam Soe}, title={Counting Paths in Garden Mazes}, year=2019}"
    assert [each.key for each in (await desk.check(put("refs.txt", entry))).entries] == ["soe"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", lambda make: make.pdf("", lines=0), "scan"),
        ("bare.tex", lambda make: make.tex(), "no reference list"),
        ("shopping.txt", lambda _: "milk\neggs\n", "neither a paper nor a list"),
    ],
)
async def test_what_has_no_references_is_never_an_empty_success(desk, put, make, name, content, cause):
    path = put(name, content(make))
    for verb in (desk.references, desk.check):
        with pytest.raises(ExtractionError, match=cause):
            await verb(path)
    with pytest.raises(RefdeskError):
        await desk.check(path.with_name("absent.pdf"))


@pytest.mark.parametrize("name", ["refs", "refs.bibb", "."])
async def test_a_mistyped_file_is_not_looked_up_as_a_title(desk, world, workspace, name):
    with pytest.raises(InvalidInputError):
        await desk.check(name, workspace=workspace)
    assert not world.calls


def test_the_report_starts_with_what_was_found_nowhere(served, put, make, capsys):
    path = put("draft.tex", draft(make, (MAZES.replace("2019", "2015"), LANTERNS, INVENTED)))
    assert main(["check", str(path)]) == 1
    out, err = capsys.readouterr()
    assert out.index(f"As printed: {INVENTED}") < out.index("2015")
    assert "dblp, arXiv or Crossref" in out
    assert "Only references are sent" in err


def test_one_unreadable_paper_of_several_is_no_clean_result(served, put, make, capsys):
    good, bare = put("good.txt", numbered((LANTERNS, MAZES))), put("bare.tex", make.tex())
    assert main(["check", str(good)]) == 0
    assert main(["check", str(bare)]) == 2
    assert main(["check", str(good), str(bare)]) == 3
    assert "was not checked" in capsys.readouterr().err


def test_the_command_lists_references(served, put, make, capsys):
    path = str(put("draft.tex", draft(make)))
    assert main(["references", path]) == 0
    out, err = capsys.readouterr()
    assert f"[2] {MAZES}" in out
    assert "dblp:journals/jgt/Soe19" in out
    assert "3, 2 identified" in err
    assert main(["references", path, "--json", "--no-resolve"]) == 0
    assert len(json.loads(capsys.readouterr().out)["references"]) == 3


async def test_the_check_tool_takes_a_pdf_but_none_outside_the_workspace(desk, put, make, workspace):
    inside = put("draft.pdf", pdf(make))
    result = await TOOLS["literature_check"].call(desk, {"path": "draft.pdf"}, Call(workspace, 50))
    assert "railway timetables" in result.text
    outside = inside.rename(inside.parent.parent / "draft.pdf")
    result = await TOOLS["literature_check"].call(desk, {"path": str(outside)}, Call(workspace, 50))
    assert result.is_error
    assert "outside the workspace" in result.text


async def test_the_citing_sentences_are_found_once_for_all_pages_and_parts(desk, make, offer, monkeypatch):
    searches = []
    monkeypatch.setattr(
        citing, "mentions_of", lambda _, references: searches.append(1) or [[]] * len(references)
    )
    offer(src=make.source(body="Lanterns are counted by hand in most places. " * 10 + bbl()))
    for offset in range(3):
        await desk.references("2101.00001", resolve=False, offset=offset, limit=1)
    assert "garden mazes" in (await desk.read("2101.00001")).section("[2]")
    assert len(searches) == 1
