"""A LaTeX project's folder in place of its main file."""

import pytest

from refdesk.errors import InvalidInputError

LIST = r"See \cite{a}. \begin{thebibliography}{1}\bibitem{a} J. Roe. Wicks. 1950.\end{thebibliography}"
DRAWING = rb"\documentclass{standalone}\begin{document}x\end{document}"


@pytest.fixture
def fill(workspace):
    def put(files):
        for name, data in files.items():
            path = workspace.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    return put


@pytest.mark.parametrize("folder", ["draft", "draft/", "./draft", "."])
async def test_the_document_nearest_the_top_is_read(world, desk, make, fill, workspace, folder):
    fill({"draft/thesis.tex": make.tex(body=r"\input{one}"), "draft/one.tex": b"Wicks burn."})
    fill({"draft/figure.tex": DRAWING, "draft/v1/thesis.tex": make.tex(), "draft/.copy.tex": make.tex()})
    fill({"saved/main.tex": make.tex(), "saved/.refdesk.json": b"{}", ".old/main.tex": make.tex()})
    text = await desk.read(folder, workspace=workspace)
    assert "Wicks burn." in text.markdown
    assert (text.id, text.warnings, world.calls) == (str(workspace.root / "draft/thesis.tex"), [], [])


async def test_a_supplement_is_no_rival_but_is_named(desk, make, fill, workspace):
    fill({"main.tex": make.tex(), "supplement.tex": make.tex("More")})
    text = await desk.read(".", workspace=workspace)
    assert text.title == make.title
    assert "supplement.tex" in text.warnings[0]


async def test_no_document_or_several_is_an_error(desk, make, fill, workspace):
    fill({"one.tex": rb"\section{One}"})
    with pytest.raises(InvalidInputError, match="holds no LaTeX document"):
        await desk.read(".", workspace=workspace)
    fill({"a.tex": make.tex(), "b.tex": make.tex()})
    with pytest.raises(InvalidInputError, match=r"several documents.*a\.tex, b\.tex"):
        await desk.read(".", workspace=workspace)


async def test_the_walk_is_bounded(desk, make, fill, workspace, monkeypatch):
    monkeypatch.setattr("refdesk.full_text.projects._MOST_ENTRIES", 3)
    fill({f"{number}.csv": b"" for number in range(4)})
    with pytest.raises(InvalidInputError, match="over 3 files"):
        await desk.read(".", workspace=workspace)


async def test_the_other_verbs_take_a_folder(desk, make, fill, workspace):
    fill({"draft/main.tex": make.tex(body=LIST)})
    assert (await desk.references("draft", resolve=False, workspace=workspace)).total == 1
    assert [entry.key for entry in (await desk.check("draft", workspace=workspace)).entries] == ["1"]
    assert (await desk.fulltext("draft", workspace=workspace)).files[0].path.name == "paper.md"
