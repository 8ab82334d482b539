import pytest
from fakes import Reply

from refdesk.errors import InvalidInputError
from refdesk.reading.saving import folder_name, write_files
from refdesk.workspace import Workspace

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
        ("paper.md.txt", "text"),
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


def test_an_archive_cannot_plant_instructions_for_an_agent(tmp_path):
    files, _ = write_files(tmp_path, "", {"AGENTS.md": b"x", "code/conftest.py": b"x"})
    assert [file.path.name for file in files] == ["paper.md", "AGENTS.md.txt", "conftest.py.txt"]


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
