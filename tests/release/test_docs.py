"""The docs' examples run, their links lead somewhere, and they name every setting."""

import re
import shlex
from pathlib import Path

import pytest
from fakes import Listing, Preprint, Reply, Work
from full_text.conftest import Make

from refdesk.cli.main import main
from refdesk.settings import VERSION, Settings

ROOT = Path(__file__).resolve().parents[2]
PAGES = {
    path: path.read_text(encoding="utf-8") for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
BLOCKS = [block for text in PAGES.values() for block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text)]
# Left out: synopses, the user's own files, and commands that run until stopped or have mocks of their own.
NOT_RUNNABLE = r"REF\b|QUERY|FILE|~/|  [a-z]|^(serve|doctor|index)"
COMMANDS = {
    line
    for _, block in BLOCKS
    for line in re.findall(r"(?m)^(?:\$ |uv run )?refdesk (.*?)(?: +#.*)?$", block)
    if not re.search(NOT_RUNNABLE, line)
}
SOURCE = rb"""\documentclass{article}\title{%b}\begin{document}\maketitle
\section{Introduction} %b \section{Background} Some. \section{Model Architecture} Layers.
\subsection{Stacks} Six. \subsection{Attention} We use label smoothing \cite{a}.
\begin{figure}\caption{One}\end{figure} \begin{figure}\includegraphics{a}\caption{Two}\end{figure}
\begin{table}\caption{One}\end{table} \begin{table}\caption{Two}\end{table}
\begin{thebibliography}{1}\bibitem{a} %b \end{thebibliography}\end{document}"""
CITED = "S. Soe. Counting paths in garden mazes. J. Garden Theory, 12:1-30, 2019."
INVENTED = "J. Roe and M. Poe. Lantern-guided attention for counting moths at dusk. In CVPR, 2021."


@pytest.fixture
def documented(served, tmp_path, monkeypatch):
    """Stand-ins for the papers that the docs name, and the files that they mention."""
    for arxiv_id, title, author, doi in [
        ("1706.03762", "Attention Is All You Need", "Ashish Vaswani", ""),
        ("1512.03385", "Deep Residual Learning for Image Recognition", "Kaiming He", "10.1109/CVPR.2016.90"),
        ("1810.04805", "Pre-training of Transformers", "Jacob Devlin", ""),
        ("2305.18290", "DPO: Direct Preference Optimization", "Rafael Rafailov", ""),
    ]:
        preprint = Preprint(arxiv_id, title, [author])
        published = Listing(
            f"conf/c/P{arxiv_id[:4]}", title, [author], preprint.year, "C", "Proc. C", doi=doi
        )
        served.preprints.append(preprint)
        served.listings += [preprint.mirror(), published]
        source = SOURCE % (title.encode(), b"This is the text of the paper. " * 20, CITED.encode())
        files = {"main.tex": source, "a.pdf": Make.pdf()}
        served.pages["arxiv_api", f"/src/{arxiv_id}v1"] = Reply(200, Make.tar(files))
        served.pages["arxiv_api", f"/pdf/{arxiv_id}v1"] = Reply(200, Make.pdf(title))
    served.works += [
        Work(
            "W1", "Deep Residual Learning for Image Recognition", ["Kaiming He"], doi="10.1109/cvpr.2016.90"
        ),
        Work("W2", "Counting Moths", ["Jane Roe"], doi="10.1000/moths", cites=("W1",)),
    ]
    monkeypatch.chdir(tmp_path)
    Path("refs.bib").write_text("@misc{a, title={Attention Is All You Need}, eprint={1706.03762}}\n")
    Path("paper.tex").write_text(r"\cite{a}")
    Path("paper.pdf").write_bytes(Make.pdf(references=[CITED]))
    Path("submission.pdf").write_bytes(Make.pdf(references=[CITED, INVENTED]))
    Path("reading-list.txt").write_text("1810.04805\n")


@pytest.mark.parametrize("command", sorted(COMMANDS))
def test_commands(documented, command, capsys):
    finds_faults = command == "check submission.pdf"
    assert main(shlex.split(command)) == int(finds_faults), capsys.readouterr()


@pytest.mark.parametrize(
    "code", [code for language, code in BLOCKS if language == "python"], ids=lambda code: len(code)
)
def test_python(documented, code, capsys):
    exec(code, {})
    assert ("print(" in code) == bool(capsys.readouterr().out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(path, ""))
        assert not anchor or anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_every_setting_is_described():
    assert set(re.findall(r"(?m)^\| `([a-z_]+)` \|", PAGES[ROOT / "docs/settings.md"])) == set(
        Settings.__struct_fields__
    )


@pytest.mark.parametrize("file", ["pyproject.toml", "package.json", "CHANGELOG.md"])
def test_one_version(file):
    assert (
        re.search(r'(?:version"?(?: =|:) "|## )([\d.]+)', (ROOT / file).read_text(encoding="utf-8"))[1]
        == VERSION
    )
