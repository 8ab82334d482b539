"""`benchmarks/own_data.py` needs only the user's indexes and papers, and its measures can fail."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from arxiv_dumps import build_arxiv
from fakes import Preprint

SCRIPT = Path(__file__).parents[2] / "benchmarks/own_data.py"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs symbolic links and getrusage")


def run(*arguments):
    done = subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True, check=False)
    return re.sub(" +", " ", done.stdout + done.stderr)


def test_what_is_missing_is_named(tmp_path):
    assert "There is no dblp index" in run("linking")
    assert "There is no folder" in run("papers", tmp_path / "absent")


def test_the_doi_that_labels_a_pair_is_hidden_from_the_linker(dumps, tmp_path):
    same = Preprint("2001.00001", "Counting Paths in Garden Mazes", ["Jane Roe"], doi="10.5555/mazes")
    # With its DOI, refdesk links this one. Without it, the years between them are too many.
    late = Preprint("2001.00002", "Trimming Lantern Wicks at Night", ["Max Poe"], doi="10.5555/wicks")
    build_arxiv(tmp_path, [same, late])
    dumps.build(
        *(dumps.preprint(one.id, one.title, one.authors, one.year) for one in (same, late)),
        dumps.record("journals/g/Roe20", same.title, same.authors, ee=f"https://doi.org/{same.doi}"),
        dumps.record(
            "journals/g/Poe24",
            "Trimming Lantern Wicks Safely",
            late.authors,
            2024,
            ee=f"https://doi.org/{late.doi}",
        ),
    )
    printed = run("linking")
    assert "same title linked 1 of 1" in printed
    assert re.search("retitled (missed|offered) 1 of 1", printed)
    assert "withheld not linked 2 of 2" in printed
    assert "case resolved" in run("titles")


def test_text_that_a_conversion_lacks_is_counted(tmp_path):
    shown = "Few lanterns suffice, and we trim the wick at dusk.\n" * 20
    dropped = r"\drop{ this passage is never shown \begin{figure}\caption{A wick.}\end{figure}}"
    preamble = r"\documentclass{article}\newcommand{\drop}[1]{}\begin{document}"
    (tmp_path / "paper.tex").write_text(preamble + shown + dropped + r"\end{document}")
    (tmp_path / "broken.zip").write_bytes(b"PK\3\4")
    printed = run("papers", tmp_path)
    assert "phrases 1 of 2, captions 0 of 1" in printed
    assert "LaTeX: 1 of 1 converted" in printed
    assert "archive: 0 of 1 converted" in printed
