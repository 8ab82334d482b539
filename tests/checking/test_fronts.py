"""The commands and the tool."""

import json
import threading
import time

import pytest
from checking.bibs import AS_PREPRINT, entry

from refdesk.cli.main import main
from refdesk.tools.base import MAX_CHARS, Call
from refdesk.tools.check import TOOLS
from refdesk.workspace import Workspace

(TOOL,) = TOOLS


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.bib").write_text(
        entry("old", **AS_PREPRINT) + entry("late", year="2019"), encoding="utf-8"
    )
    return tmp_path


def test_check_then_fix(served, folder, capsys):
    assert main(["check", "a.bib"]) == 1
    assert "a.bib:7: mismatch late\n    year: The record has 2021, not 2019." in capsys.readouterr().out
    assert main(["fix", "a.bib"]) == 1
    assert "-  year = {2019}\n+  year = {2021}\n" in capsys.readouterr().out
    assert main(["fix", "a.bib", "--write"]) == 0
    capsys.readouterr()
    assert main(["check", "a.bib", "--json"]) == 0
    entries = json.loads(capsys.readouterr().out)["entries"]
    assert [(e["key"], e["verdict"], e["paper"]["year"]) for e in entries] == [
        ("old", "ok", 2021),
        ("late", "ok", 2021),
    ]


@pytest.mark.parametrize("name", ["refs.ris", "refs", "absent"])
def test_a_file_of_another_kind_is_told_what_can_be_checked(served, folder, capsys, name):
    if name != "absent":
        (folder / name).write_text("TY  - JOUR\nER  - \n", encoding="utf-8")
    assert main(["check", name]) == 2
    said = capsys.readouterr().err
    assert ".bib file" in said
    assert "list of references" in said


async def test_a_projects_folder_is_checked_as_a_paper(desk, folder):
    item = "Jane Roe and Max Poe. Sparse Lanterns for Night Vision. In ICLV, 2021."
    body = f"See \\cite{{roe}}.\\begin{{thebibliography}}{{9}}\\bibitem{{roe}} {item}\\end{{thebibliography}}"
    (folder / "draft").mkdir()
    (folder / "draft/main.tex").write_text(
        f"\\documentclass{{article}}\\begin{{document}}{body}\\end{{document}}", encoding="utf-8"
    )
    assert (await desk.check("draft")).counts == {"ok": 1}


async def test_bibtex_in_a_txt_file_is_read_once_and_off_the_event_loop(desk, folder, monkeypatch):
    (folder / "a.txt").write_text(entry(), encoding="utf-8")
    threads, read = [], Workspace.read

    def watched(*arguments, **options):
        threads.append(threading.current_thread())
        return read(*arguments, **options)

    monkeypatch.setattr(Workspace, "read", watched)
    assert (await desk.check("a.txt")).counts == {"ok": 1}
    assert len(threads) == 1
    assert threading.current_thread() not in threads


def test_cited_keys_only(served, folder, capsys):
    (folder / "p.tex").write_text("\\cite{old,lost}", encoding="utf-8")
    assert main(["check", "a.bib", "--cited", "p.tex", "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["counts"], report["missing"]) == ({"upgradable": 1}, ["lost"])


def test_statuses_of_an_outage_and_a_missing_file(served, folder):
    served.fail("dblp_sparql", "wall")
    before = (folder / "a.bib").read_bytes()
    assert [main(["check", "a.bib"]), main(["fix", "--write", "a.bib"]), main(["check", "b.bib"])] == [
        3,
        3,
        2,
    ]
    assert (folder / "a.bib").read_bytes() == before


async def test_the_tool_puts_problems_first_and_fixes(desk, folder):
    call = Call(Workspace(folder), 30)
    text = (await TOOL.call(desk, {"path": "a.bib"}, call)).text
    assert text.index("mismatch: late (a.bib:7)") < text.index("upgradable: old")
    assert "Written: a.bib" in (await TOOL.call(desk, {"path": "a.bib", "fix": True}, call)).text
    assert "year = {2021}" in (await TOOL.call(desk, {"bibtex": entry(year="2019"), "fix": True}, call)).text
    assert (await TOOL.call(desk, {"path": "../a.bib"}, call)).is_error


async def test_the_tool_pages_through_a_long_report(desk, folder):
    arguments, seen = {"bibtex": "".join(f"@misc{{k{n}, a={{\n" for n in range(400))}, []
    while len(seen) < 400:
        result = await TOOL.call(desk, arguments | {"offset": len(seen)}, Call(Workspace(folder), 30))
        seen += [each["key"] for each in result.value["entries"]]
        assert len(result.text) < MAX_CHARS
        assert (f"offset={len(seen)}" in result.text) == (len(seen) < 400)
    assert seen == [f"k{n}" for n in range(400)]


async def test_the_tool_answers_by_its_deadline(desk, world, folder, monkeypatch):
    answer = world.answer
    monkeypatch.setattr(world, "answer", lambda *request: time.sleep(0.15) or answer(*request))
    early = await TOOL.call(desk, {"path": "a.bib"}, Call(Workspace(folder), 0.1))
    assert "repeat the call" in early.text
    late = await TOOL.call(desk, {"path": "a.bib"}, Call(Workspace(folder), 30))
    assert late.value["counts"] == {"mismatch": 1, "upgradable": 1}


def test_a_suggestion_stays_out_of_the_diff_until_it_is_accepted(served, folder, capsys):
    (folder / "a.bib").write_text(
        entry("old", **AS_PREPRINT, pages="3") + entry(year="2019"), encoding="utf-8"
    )
    assert main(["fix", "a.bib", "--only", "old"]) == 0
    shown = capsys.readouterr()
    assert not shown.out
    assert "a.bib:1: suggestion old: upgraded to ICLV 2021\n    The entry cites pages" in shown.err
    assert main(["fix", "a.bib", "--skip", "roe", "--accept", "old", "--no-upgrade"]) == 0
    assert "no suggestion to accept for old" in capsys.readouterr().err
    assert main(["fix", "a.bib", "--skip", "roe", "--accept", "old"]) == 0
    assert "+@inproceedings{old," in capsys.readouterr().out


def test_a_link_without_a_suffix_may_lead_to_a_bibliography(served, folder, capsys):
    (folder / "stdin").symlink_to("a.bib")
    assert main(["check", "stdin"]) == 1
    assert "stdin:7: mismatch late" in capsys.readouterr().out
