import os
import subprocess
import sys
import threading
from pathlib import Path

import click
import pytest

from refdesk import progress
from refdesk.cli import output, waiting
from refdesk.cli.main import cli
from refdesk.errors import AmbiguousError
from refdesk.matching.merging import merge
from refdesk.papers.record import Record

MODULE = [sys.executable, "-m", "refdesk"]


def every_command(group=cli, path=()):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        if isinstance(command, click.Group):
            yield from every_command(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def test_every_command_has_help_the_shared_flags_and_docs():
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text(encoding="utf-8")
    for name, command in every_command():
        options = {option for parameter in command.params for option in parameter.opts if option[0] == "-"}
        assert command.help
        assert {"--json", "--offline"} <= options
        assert [word for word in (f"refdesk {name}", *options) if word not in manual] == []


@pytest.mark.parametrize(
    "words",
    [
        ["nonsense"],
        ["get"],
        ["bibtex"],
        ["search", "--limit", "many"],
        ["bibtex", "x", "--style", "apa"],
        ["search"],
    ],
)
def test_bad_usage(refdesk, words):
    plain, as_json = refdesk(*words), refdesk(*words, "--json")
    assert (plain.status, plain.out, plain.err.count("\n")) == (2, "", 1)
    assert "LITERATURE_INVALID_REF" in plain.err
    assert (as_json.status, as_json.json["error"]["code"], as_json.err) == (2, "LITERATURE_INVALID_REF", "")


def test_a_misspelt_setting_is_bad_usage(refdesk, monkeypatch):
    monkeypatch.setenv("REFDESK_OFLINE", "1")
    ran = refdesk("get", "2101.00001")
    assert ran.status == 2
    assert "Did you mean offline?" in ran.err


def test_version(refdesk):
    assert refdesk("--version").out.startswith("refdesk 0.")


def test_outside_text_cannot_act_on_the_terminal(capsys):
    paper = merge([Record(source="shelf", title="[bold]Lamps\x1b[2J\x9b\nmore")])
    output.print_error(AmbiguousError("Two \x1b]0;fit\x07.", candidates=[paper]), "lamps\udcff")
    first, second = capsys.readouterr().err.splitlines()
    assert first == "error: lamps: Two ]0;fit. [LITERATURE_AMBIGUOUS]"
    assert second.endswith("[bold]Lamps[2J more")


@pytest.mark.parametrize(
    ("width", "lines"),
    [
        (32, ["a       one two three four five", "        six", "        by", "longer  x"]),
        (14, ["a", "    one two", "    three four", "    five six", "    by", "longer", "    x"]),
    ],
)
def test_tables_fit_the_terminal(capsys, monkeypatch, width, lines):
    monkeypatch.setattr(output, "terminal_width", lambda: width)
    output.print_table([["a", "one two three four five six", "by"], ["longer", "x", ""]], columns=1)
    assert capsys.readouterr().out.splitlines() == lines


def test_notes_break_between_words_in_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(output, "terminal_width", lambda: 20)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", "1")
    output.print_warnings(["dblp did not answer in time today."])
    assert capsys.readouterr().err == "warning: dblp did\n    not answer in\n    time today.\n"


def test_a_pipe_hears_only_of_a_long_wait(capsys, monkeypatch):
    with waiting.showing_progress():
        progress.report("Asking dblp")
    assert capsys.readouterr().err == ""
    said, heard = [], threading.Event()
    monkeypatch.setattr(waiting, "PIPE_DELAY", 0.01)
    monkeypatch.setattr(waiting, "note", lambda words: (said.append(words), heard.set()))
    with waiting.showing_progress():
        progress.report("Waiting 9 s for dblp")
        assert heard.wait(10)
        progress.report("Asking dblp")
    assert said == ["Waiting 9 s for dblp"]


def test_ctrl_c_ends_quietly(refdesk, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("refdesk.desk.Desk.resolve_many", interrupted)
    ran = refdesk("get", "2101.00001")
    assert (ran.status, ran.out, ran.err.strip()) == (130, "", "")


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error there")
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*MODULE, "cache", "info"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")


def test_arguments_are_utf_8_in_an_ascii_locale(refdesk):
    assert refdesk("get", "M\udcc3\udcbcller", "--offline", "--json").json["results"][0]["query"] == "Müller"


def test_output_is_utf_8_in_any_locale(refdesk, served):
    refdesk("get", "2202.00002")
    latin = os.environ | {"PYTHONIOENCODING": "latin-1"}
    assert "Jörg Müller".encode() in subprocess.check_output([*MODULE, "get", "2202.00002"], env=latin)


FOR_ASKING = {
    "refdesk.lookup.asking",
    "refdesk.matching.ranking",
    "refdesk.sources.arxiv.api",
    "refdesk.sources.dblp.live",
}


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"asyncio", "sqlite3"}),
        (["bibtex", "2101.00001", "2202.00002"], {"pylatexenc", "csv", "refdesk.workspace", *FOR_ASKING}),
        (["search", "lanterns"], FOR_ASKING),
    ],
)
def test_quick_paths_import_nothing_heavy(refdesk, served, words, unwanted):
    refdesk(*words)
    script = "import sys; from refdesk.cli.main import main; main(); print(*sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", script, *words], capture_output=True, encoding="utf-8", check=True
    )
    loaded = set(printed.stdout.splitlines()[-1].split())
    assert "click" in loaded
    assert loaded & {"httpx2", "rapidfuzz", "filelock", "tantivy", "mcp", *unwanted} == set()
