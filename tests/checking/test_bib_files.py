"""Reading and editing .bib text, and the keys that a document cites."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refdesk.errors import InvalidInputError
from refdesk.formats.bibtex.cited import cited_keys
from refdesk.formats.bibtex.database import read_entries
from refdesk.formats.bibtex.diff import unified_diff
from refdesk.formats.bibtex.editing import edit_entry
from refdesk.formats.bibtex.file import BibFile
from refdesk.formats.bibtex.names import read_authors, rewritten
from refdesk.papers.record import Record
from refdesk.workspace import Workspace

GOOD = "@article{good,\n  title = {Fine}\n}\n"


def entries(*texts):
    return read_entries([BibFile(f"{n}.bib", text.encode()) for n, text in enumerate(texts)])


@pytest.mark.parametrize(
    "text",
    [
        '@article{k, title = "A B", month=jan}',
        "@ARTICLE (k,\r\n TITLE = {A B},\r\n)",
        '\ufeff@string{b = "B"} @thesis{k, title = "A " # b,,}',
        "% @misc{old, title={Gone}}\nmail roe@example.org\n@misc{k, % why\n title={A B}}",
        "@comment{jabref-meta: groups:{a@b}}\n@preamble{{x}}@misc{k,title={A B}}",
        "@misc{k, title={A B}, abstract={Cite as\n@misc{other, year=1}\n}}",
    ],
)
def test_ways_of_writing_an_entry(text):
    assert [(e.key, e.values["title"], e.fault) for e in entries(text)] == [("k", "A B", "")]


@pytest.mark.parametrize(
    ("broken", "fault"),
    [
        ("@misc{bad, title = {Open, year = {1}\n", "not closed"),
        ("@misc{bad, title = {Open, year = {1}}\n", "not closed"),
        ('@misc{bad, title = "Open}\n', "not closed"),
        ("@misc{bad, title = {A} year = 1}\n", "comma is missing"),
        ("@misc{bad, title = {A} % one, two\n year = 1}\n", "comma is missing"),
        ("@misc{bad\n title = {A}}\n", "comma after the key"),
        ("@misc{author = {Org}, title = {A}}\n", "no key"),
        ("@misc{bad, title = }\n", "no value"),
        ("@misc bad, title = {A}}\n", "{ after @misc"),
        ("@misc{GOOD, title = {A}}\n", "already used at line 1"),
    ],
)
def test_a_broken_entry_leaves_its_neighbours_alone(broken, fault):
    first, bad, last = entries(GOOD + broken + GOOD.replace("good", "last"))
    assert (first.fault, last.fault, last.key) == ("", "", "last")
    assert fault in bad.fault
    assert bad.block.line == 4


def test_files_share_strings_and_crossrefs():
    child, parent = entries(
        "@inproceedings{a, title={T}, crossref={P}, note=unknown}",
        '@string{x="ICLV"} @proceedings{p, title=x, year=2021}',
    )
    assert (child.values["booktitle"], child.values["year"], child.values["title"]) == ("ICLV", "2021", "T")
    assert child.undefined == ("@string unknown",)
    assert parent.values["title"] == "ICLV"


def test_strings_cannot_grow_without_bound():
    doubling = "".join(f"@string{{s{n + 1} = s{n} # s{n}}}\n" for n in range(60))
    (entry,) = entries('@string{s0="ab"}\n' + doubling + "@misc{k, title=s60}")
    assert "title" not in entry.values


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*'{}"@,=#%() \n', "@misc{", "a", "t={x}", "@string{"]), max_size=25))
def test_nothing_hides_a_later_entry(pieces):
    assert entries("".join(pieces) + "\n" + GOOD)[-1].values == {"title": "Fine"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('@Article{k, a="1", b=2, c={3}}', '@Misc{k, a="x", c={3}, new={y}}'),
        ("@article{k,\r\n\tA = {1},\r\n\tB = {2}\r\n}", "@misc{k,\r\n\tA = {x},\r\n\tNEW = {y},\r\n}"),
        (
            "@article{k,\n a    = {1}, % mine\n b    = {2},\n long = {3},\n}",
            "@misc{k,\n a    = {x}, % mine\n long = {3},\n new  = {y},\n}",
        ),
    ],
)
def test_edits_follow_the_layout(before, after):
    file = BibFile("a.bib", before.encode())
    assert file.spliced(edit_entry(file, file.blocks[0], "misc", {"a": "x", "b": None, "new": "y"})) == after


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize("gap", ["", "\n", "\n" * 20])
def test_the_diff_applies(tmp_path, gap):
    text = gap.join(f"@misc{{k{n},\n  a = {{1}},\n  b = {{2}}\n}}" for n in range(4))
    file = BibFile("a.bib", text.encode())
    changes = [(b, edit_entry(file, b, "book", {"a": None, "c": "3", "d": "4"})) for b in file.blocks[1:]]
    (tmp_path / "a.bib").write_bytes(file.data)
    subprocess.run(
        ["patch", "-F0", "a.bib"], input=unified_diff(file, changes).encode(), cwd=tmp_path, check=True
    )
    assert (tmp_path / "a.bib").read_text("utf-8") == file.spliced(s for _, each in changes for s in each)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.tex", "\\citep[see][p.~2]{a, b} {\\bf x} % \\cite{no}\n50\\% \\input{part}\\citestyle{acm}"),
        ("p.tex", "\\textcites[1]{a}[2]{b} \\verb|\\cite{no}| \\newcommand{\\x}[1]{\\cite{#1}}\\nocite{c}"),
        ("p.aux", "\\citation{a,b}\n\\bibcite{no}{1}\n\\@input{part.aux}"),
        ("p.aux", "\\abx@aux@cite{0}{a}\n\\abx@aux@cite{b}\n\\abx@aux@cite{0}{c}"),
        ("p.bcf", "".join(f'<bcf:citekey order="1">{key}</bcf:citekey>' for key in "abc")),
    ],
)
def test_cited_keys(tmp_path, name, text):
    for path, content in {name: text, "part.tex": "\\cite{c}\\input{p}", "part.aux": "\\citation{c}"}.items():
        (tmp_path / path).write_text(content, encoding="utf-8")
    assert cited_keys(name, Workspace(tmp_path), 1000) == (["a", "b", "c"], [])


def test_only_the_control_keys_of_packages_are_left_out(tmp_path):
    keys = "REVTEX42Control,apsrev41Control,biblatex-control,achemso-control,roeOptimalControl"
    (tmp_path / "p.aux").write_text(f"\\citation{{{keys}}}", encoding="utf-8")
    assert cited_keys("p.aux", Workspace(tmp_path), 1000) == (["roeOptimalControl"], [])


@pytest.mark.parametrize(
    ("field", "names"),
    [
        ("{Roe and Sons}", ["Roe and Sons"]),
        (r"{Roe \& Sons} and Max Poe", ["Roe & Sons", "Max Poe"]),
        ("{Office of Wax, Wicks and Paper Lanterns}", ["Office of Wax, Wicks and Paper Lanterns"]),
        ("{Jane Roe and Max Poe}", ["Jane Roe", "Max Poe"]),
        ("{Roe, J. and van Poe, M.}", ["Roe, J.", "van Poe, M."]),
        (r"{Roe} \& {Poe}", ["Roe", "Poe"]),
    ],
)
def test_braces_hold_an_organisation_together_but_not_a_list_of_people(field, names):
    assert list(read_authors(field).names) == names


def test_authors_are_rewritten_from_a_record_that_lacks_some_family_names():
    record = Record(source="stacks", title="Wax", authors=("Jane Roe", "Max Poe"), family_names=("Roe",))
    assert rewritten(read_authors("Roe, Jane"), record) == "Roe, Jane and Poe, Max"


@pytest.mark.parametrize(
    "text",
    [
        "@misc{k, title = {A}\n , journal = {B} % old\n , year = 1\n}",
        "@misc{k, title = {A}, % one\n journal = {B} % two, three\n , year = 1}",
    ],
)
def test_removing_a_field_leaves_no_second_comma_behind_a_comment(text):
    (old,) = entries(text)
    edited = old.file.spliced(edit_entry(old.file, old.block, "misc", {"journal": None}))
    assert re.findall("%.*", edited) == re.findall("%.*", text)
    assert "".join(re.sub("%.*", "", edited).split()) == "@misc{k,title={A},year=1}"


def test_included_files_stay_inside_the_workspace(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "out.tex").write_text("\\cite{secret}", encoding="utf-8")
    (tmp_path / "in/p.tex").write_text("\\input{../out}", encoding="utf-8")
    keys, (warning,) = cited_keys("p.tex", Workspace(tmp_path / "in"), 1000)
    assert not keys
    assert "outside the workspace" in warning
    with pytest.raises(InvalidInputError, match=r"\.aux, \.bcf or \.tex"):
        cited_keys("p.pdf", Workspace(tmp_path), 1000)
