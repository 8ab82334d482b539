import hashlib
import json

import pytest
from fakes import Reply

from refdesk.errors import InvalidInputError
from refdesk.full_text.saving import folder_name, write_files
from refdesk.workspace import Workspace, rewriting

ID = "2101.00001"


def names(saved):
    return [(file.path.name, file.kind) for file in saved.files]


async def test_the_paper_and_its_text_files_are_saved(desk, make, offer, workspace):
    offer(src=make.tar({"a.bib": b"@misc{a}", "main.tex": make.tex(), "a.png": b"\0", "paper.md": b"Theirs"}))
    saved = await desk.fulltext(ID, workspace=workspace)
    assert names(saved) == [
        ("paper.md", "markdown"),
        ("main.tex", "tex"),
        ("a.bib", "bib"),
    ]
    assert saved.files[0].path == workspace.root / "literature" / f"arxiv_{ID}" / "paper.md"
    assert saved.files[0].path.read_text("utf-8") == (await desk.read(ID)).markdown
    assert saved.files[1].path.read_bytes() == make.tex()
    assert "Few lanterns suffice." in saved.summary
    assert "- 2 Method (" in saved.summary


async def test_an_old_id_makes_one_folder(desk, make, offer, workspace):
    offer("hep-th/9901001v1", src=make.source("Strings of Beads"))
    saved = await desk.fulltext("hep-th/9901001", workspace=workspace)
    assert saved.files[0].path.parent == workspace.root / "literature" / "arxiv_hep-th_9901001"


async def test_long_latin_1_files_are_saved_whole_and_in_short_lines(desk, make, offer, workspace):
    body = "\\section{Method}" + "Le café est fermé à Zürich. " * 9000 + "The end."
    offer(src=make.tar({"main.tex": make.tex(body=body).decode().encode("latin-1")}))
    for file in (await desk.fulltext(ID, workspace=workspace)).files:
        text = file.path.read_text("utf-8")
        assert (text.count("café"), text.count("Zürich")) == (9000, 9000)
        assert max(map(len, text.splitlines())) <= 2000


async def test_a_full_page_of_a_pdf_is_not_one_long_line(desk, make, offer, workspace):
    offer(pdf=make.pdf(lines=55))
    text = (await desk.fulltext(ID, workspace=workspace)).files[0].path.read_text("utf-8")
    assert len(text) > 3000
    assert max(map(len, text.splitlines())) <= 2000


def test_breaking_a_line_of_tex_keeps_its_meaning(tmp_path):
    word, comment = "\\alpha" * 900, "Text % " + "hidden " * 900
    write_files(tmp_path, "", {"word.tex": word.encode(), "comment.tex": comment.encode()})
    parts = (tmp_path / "word.tex").read_text("utf-8").split("%\n")
    assert ("".join(parts), {part[:6] for part in parts}) == (word, {"\\alpha"})
    assert [line[0] for line in (tmp_path / "comment.tex").read_text("utf-8").splitlines()] == list("T%%%")


async def test_an_edited_file_is_kept_and_our_own_is_renewed(desk, make, offer, workspace):
    offer(src=Reply(500), html=make.html())
    paper = (await desk.fulltext(ID, workspace=workspace)).files[0].path
    paper.with_name("main.tex").write_text("My notes", "utf-8")
    offer(src=make.source())
    saved = await desk.fulltext(ID, workspace=workspace)
    assert "We trim the wick." in paper.read_text("utf-8")
    assert paper.with_name("main.tex").read_text("utf-8") == "My notes"
    assert saved.warnings[0].endswith(": main.tex")

    paper.write_text("My version", "utf-8")
    for _ in range(2):
        saved = await desk.fulltext(ID, workspace=workspace)
    assert (paper.read_text("utf-8"), "paper.md" in saved.warnings[0]) == ("My version", True)
    paper.unlink()
    await desk.fulltext(ID, workspace=workspace)
    assert "We trim the wick." in paper.read_text("utf-8")


async def test_nothing_is_written_outside_the_papers_folder(desk, make, offer, workspace, tmp_path):
    folder = workspace.root / "literature" / f"arxiv_{ID}"
    folder.mkdir(parents=True)
    (folder / "linked").symlink_to(tmp_path)
    offer(src=make.tar({"main.tex": make.tex(), "../up.tex": b"x", "linked/out.tex": b"x"}))
    saved = await desk.fulltext(ID, workspace=workspace)
    assert [name for name, _ in names(saved)] == ["paper.md", "main.tex"]
    assert saved.warnings[0].startswith("Not saved")
    assert not [*tmp_path.glob("*.tex"), *folder.parent.glob("*.tex")]


@pytest.mark.parametrize(
    "name",
    [
        *(
            "AGENTS.md",
            "sub/SKILL.md",
            "Claude.MD",
            "paper.md",
            "code/conftest.py",
            "model_test.py",
            "test_doc.txt",
        ),
        *(
            "requirements.txt",
            "latexmkrc",
            "Makefile",
            "setup.cfg",
            "pytest.ini",
            "main.tex.sh",
            "a.svg",
            "x.lua",
        ),
    ],
)
def test_an_archive_cannot_plant_what_a_program_acts_on(tmp_path, name):
    files, warnings = write_files(tmp_path, "Ours", {name: b"Theirs", "Main.TEX": b"x", "a.sty": b"x"})
    on_disk = {path.name: path.read_text() for path in tmp_path.rglob("[!.]*")}
    assert on_disk == {"paper.md": "Ours", "Main.TEX": "x", "a.sty": "x"}
    assert len(files) == 3
    assert warnings == [f"Left out, as only TeX, bibliographies and tables are saved: {name}"]


def test_a_folder_with_an_unversioned_manifest_is_recognised(tmp_path):
    names = ("paper.md", "main.tex", "model_test.py")
    for name in names:
        (tmp_path / name).write_text("Old")
    (tmp_path / ".refdesk.json").write_text(
        json.dumps(dict.fromkeys(names, hashlib.sha256(b"Old").hexdigest()))
    )
    (tmp_path / "main.tex").write_text("Mine")
    _, warnings = write_files(tmp_path, "New", {"main.tex": b"New"})
    assert [(tmp_path / name).read_text() for name in names] == ["New", "Mine", "Old"]
    assert [warning.split(": ")[1] for warning in warnings] == ["main.tex", "model_test.py"]
    assert json.loads((tmp_path / ".refdesk.json").read_text())["version"] == 2


def test_a_newer_manifest_is_left_alone(tmp_path):
    (tmp_path / ".refdesk.json").write_text('{"version": 3}')
    with pytest.raises(InvalidInputError, match="newer refdesk"):
        write_files(tmp_path, "New", {})
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"version": 3}']


@pytest.mark.parametrize("writes", range(4))
def test_an_interrupted_save_is_not_taken_for_an_edit(tmp_path, monkeypatch, writes):
    write_files(tmp_path, "First", {"main.tex": b"First"})
    allowed, replace = iter(range(writes)), rewriting.replace

    def dying(path, data):
        if next(allowed, None) is None:
            (tmp_path / ".refdesk-0123abcd.tmp").write_bytes(data)
            raise KeyboardInterrupt
        replace(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(rewriting, "replace", dying)
        with pytest.raises(KeyboardInterrupt):
            write_files(tmp_path, "Second", {"main.tex": b"Second"})
    files, warnings = write_files(tmp_path, "Third", {"main.tex": b"Third"})
    assert ([file.path.read_text() for file in files], warnings) == (["Third", "Third"], [])
    assert {path.name for path in tmp_path.iterdir()} == {".refdesk.json", "paper.md", "main.tex"}


async def test_a_read_only_workspace_refuses_before_any_request_but_reads(desk, world, make, offer, tmp_path):
    offer(src=make.source())
    workspace = Workspace(tmp_path, read_only=True)
    with pytest.raises(InvalidInputError, match="read-only"):
        await desk.fulltext(ID, workspace=workspace)
    assert world.calls == []
    assert (await desk.read(ID, workspace=workspace)).title == make.title
    assert list(tmp_path.iterdir()) == []


def test_folder_names_are_safe_and_distinct():
    ids = [
        "doi:10.1/a(b)",
        "doi:10.1/a[b]",
        "title:..",
        "https://a.example/" + "x" * 900,
        "title:灯",
        "title:光",
    ]
    folders = list(map(folder_name, ids))
    assert len(set(folders)) == len(ids)
    assert all(len(name) < 100 and name.isascii() and "/" not in name for name in folders)
    assert folder_name("doi:10.5555/jgt.12.1") == "doi_10.5555_jgt.12.1"
