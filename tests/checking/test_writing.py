"""`fix` and `--add-to`: what changes, and that nothing else does."""

import asyncio
import os

import pytest
from checking.bibs import AS_PREPRINT, MAPS, entry

from refdesk.desk import Desk
from refdesk.errors import InvalidInputError
from refdesk.workspace import Workspace

MAZES = "10.5555/JGT.12.1"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "refs.bib"


async def test_an_upgrade_keeps_the_key_the_id_and_the_users_fields(desk):
    fix = await desk.fix(text=entry(**AS_PREPRINT, keywords="mine", note="Read twice", month="1"))
    assert fix.text.startswith("@inproceedings{roe,\n  title = {Sparse Lanterns for Night Vision},")
    for part in ("keywords = {mine}", "note = {Read twice}", "eprint = {2101.00001}", "pages = {10--19}"):
        assert part in fix.text
    assert "journal" not in fix.text
    assert "month" not in fix.text
    again = await desk.fix(text=fix.text)
    assert (again.report.counts, again.diff) == ({"ok": 1}, "")


@pytest.mark.parametrize(
    ("changes", "mended"),
    [
        ({"year": "2019"}, {}),
        ({"author": "Jane Roe"}, {"author": "Jane Roe and Max Poe"}),
        ({"doi": MAZES}, {"doi": "10.5555/ICLV.2021.7"}),
        (
            {"title": "Sparse Lamps for Night Vision", "doi": "10.5555/iclv.2021.7"},
            {"doi": "10.5555/iclv.2021.7"},
        ),
        (MAPS | {"journal": "arXiv:2101.00001v2"}, MAPS),
    ],
)
async def test_corrections(desk, changes, mended):
    assert (await desk.fix(text=entry(**changes))).text == entry(**mended)


@pytest.mark.parametrize(
    "changes",
    [
        {"title": "Sparse Lanterns for Night Visions"},
        {"author": "Ida Toe and Al Woe"},
        {"booktitle": "Journal of Owls", "year": "2023"},
        AS_PREPRINT | {"journal": "arXiv", "title": "Sparse Lanterns for Night Visions"},
        MAPS | {"journal": "Map Letters", "author": "Ana Doe", "eprint": "2202.00002"},
    ],
)
async def test_what_is_not_certain_is_left(desk, changes):
    fix = await desk.fix(text=entry(**changes))
    assert (fix.edits, fix.left.counts) == ([], {"mismatch": 1})


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be", "mixed"])
async def test_other_bytes_stay(desk, path, codec, newline):
    def saved(year):
        text = (
            "% Müller’s list\n@string{x = {y}}\n"
            + entry(year=year)
            + "@misc{open, a={\n"
            + entry("m", **MAPS)
        )
        text = text.replace("\n", newline)
        if codec == "mixed":
            return text.encode() + b"% J\xf6rg \x81"
        return ("\ufeff" * (codec == "utf-16-be") + text).encode(codec)

    path.write_bytes(saved("2019"))
    assert (await desk.fix(path)).edits
    assert path.read_bytes() == saved("2019")
    fix = await desk.fix(path, write=True)
    assert path.read_bytes() == saved("2021")
    assert [(e.line, e.verdict) for e in fix.report.entries] == [
        (3, "mismatch"),
        (9, "malformed"),
        (10, "ok"),
    ]
    assert os.listdir(path.parent) == [path.name]  # noqa: PTH208


async def test_a_file_that_changed_meanwhile_is_not_written(desk, world, path, monkeypatch):
    answer = world.answer

    def while_the_user_types(*request):
        path.write_text("% typed meanwhile", encoding="utf-8")
        return answer(*request)

    path.write_text(entry(year="2019"), encoding="utf-8")
    monkeypatch.setattr(world, "answer", while_the_user_types)
    with pytest.raises(InvalidInputError, match="changed while"):
        await desk.fix(path, write=True)
    assert path.read_text(encoding="utf-8") == "% typed meanwhile"


async def test_a_read_only_workspace(desk, path):
    path.write_text(entry(year="2019"), encoding="utf-8")
    with pytest.raises(InvalidInputError, match="read-only"):
        await desk.fix(path.name, write=True, workspace=Workspace(path.parent, read_only=True))


async def test_adding_returns_the_files_keys(desk, path):
    old = (entry("mine", **AS_PREPRINT) + "@misc{dblp:journals/jgt/soe19, title={Other}}").replace(
        "\n", "\r\n"
    )
    path.write_bytes(old.encode())
    for is_new in (True, False):
        batch = await desk.bibtex_many(["10.5555/iclv.2021.7", MAZES, MAZES], add_to=path)
        keys = [(each.value.key, each.value.added) for each in batch.results]
        assert keys == [("mine", False), *[("DBLP:journals/jgt/Soe19-2", is_new)] * 2]
    assert "cites the preprint" in batch.results[0].value.note
    data = path.read_bytes()
    assert data.startswith(old.encode() + b"\r\n\r\n@article{")
    assert (data.count(b"@"), data.count(b"\n")) == (3, data.count(b"\r\n"))


async def test_a_namesake_is_not_the_paper(desk, path):
    path.write_text(entry(author="Ida Toe"), encoding="utf-8")
    assert (await desk.bibtex_many(["2101.00001"], add_to=path)).results[0].value.added


async def test_writers_at_once_lose_nothing_and_what_they_add_checks_out(desk, world, path):
    async def add(ref):
        async with Desk(transport=world.transport()) as own:
            await own.bibtex_many([ref], add_to=path)

    await asyncio.gather(
        *map(add, ["2101.00001", "2202.00002", "2303.00003", "hep-th/9901001", MAZES, MAZES])
    )
    assert (await desk.check(path)).counts == {"ok": 5}
