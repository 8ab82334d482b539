"""Files in other encodings, entries in comments, and openers that are never closed."""

import pytest
from checking.bibs import AS_PREPRINT, entry
from hypothesis import given, settings
from hypothesis import strategies as st

from refdesk.formats.bibtex.cited import cited_keys
from refdesk.formats.bibtex.database import read_entries
from refdesk.formats.bibtex.file import BibFile, Splice
from refdesk.text import decode
from refdesk.workspace import Workspace

LANTERNS = "10.5555/iclv.2021.7"
CHINESE = "@book{z, author = {张三 and 李四}, title = {基于卷积神经网络的图像识别研究}}\n"
COMMENTED = {
    "braces": "@comment{\n%s}\n",
    "on one line": "@Comment{%s}\n",
    "parentheses": "@COMMENT (\n%s)\n",
    "after another entry": "@comment{old:\n@misc{x, title={X}}\n%s}\n",
    "nested": "@comment{@comment{a}\n%s}\n",
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "refs.bib"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("padding", [0, 20_000])
@pytest.mark.parametrize(("stray", "letter"), [(b"\x93 ", "“ "), (b"J\xf6rg", "Jörg"), (b"\x81 ", "\ufffd ")])
def test_a_stray_byte_garbles_nothing(mark, padding, stray, letter):
    text = "Some plain words.\n" * padding + "We study café prices in Zürich – naïvely. 🏮\n"
    assert decode((mark + text).encode() + stray) == text + letter


@pytest.mark.parametrize(
    ("data", "author"),
    [
        (entry(author="Zoë O’Röe 🏮 and J?rg").encode().replace(b"?", b"\xf6"), "Zoë O’Röe 🏮 and Jörg"),
        ("@book{k, author={René O’Roe}}".encode("cp1252"), "René O’Roe"),
        ("@book{k, author={René 🏮}}".encode("utf-16"), "René 🏮"),
        (CHINESE.encode("gbk"), "张三 and 李四"),
    ],
)
def test_values_are_read_in_any_encoding(data, author):
    assert read_entries([BibFile("a.bib", data)])[0].values["author"] == author


def test_a_stray_byte_in_a_single_short_line():
    assert decode("@book{k, author={Zoë Röe 🏮 and J".encode() + b"\xf6rg Poe}}").endswith("Jörg Poe}}")


@pytest.mark.parametrize(
    ("data", "is_unicode"),
    [
        (b"", True),
        ("% é 🏮".encode(), True),
        ("% é".encode("utf-16"), True),
        (b"% Encoding: UTF-8\n", True),
        (b"% Encoding: GBK\n", False),
        ("% é 🏮 ".encode() + b"\x93 ", False),
        ("% René Roe".encode("cp1252"), False),
        (CHINESE.encode("gbk"), False),
        ("% 港の灯りの研究".encode("shift_jis"), False),
    ],
)
def test_only_ascii_goes_into_a_guessed_encoding(data, is_unicode):
    file = BibFile("a.bib", data)
    assert (file.can_hold("e"), file.can_hold("é"), file.can_hold("图")) == (True, is_unicode, is_unicode)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from([*(bytes([n]) for n in b"0a \x81\x93\xc3\xf0\xff"), "é🏮".encode(), b"\xd5\xc5"])
    ),
    st.sampled_from(["", "utf-8", "gb18030"]),
)
def test_untouched_bytes_stay_whatever_the_guess(pieces, codec):
    rest = b"".join(pieces)
    file = BibFile("a.bib", b"% old " + rest, codec)
    assert file.encode(file.spliced([Splice(2, 5, "newer")])) == b"% newer " + rest


async def test_the_diff_of_a_windows_file_is_readable(desk, path):
    path.write_bytes(entry(year="2019", note="René’s copy").encode("cp1252"))
    assert "René’s copy" in (await desk.fix(path)).diff


@pytest.mark.parametrize("frame", [*COMMENTED.values(), None], ids=[*COMMENTED, "percent"])
async def test_a_commented_entry_is_not_in_the_bibliography(desk, path, frame):
    key = (await desk.bibtex_many([LANTERNS])).results[0].value.key
    old = entry(key, year="2019")
    text = frame % old if frame else "".join(f"% {line}\n" for line in old.splitlines())
    path.write_text(text, encoding="utf-8")
    assert not (await desk.fix(path, write=True)).edits
    for is_new in (True, False):
        citation = (await desk.bibtex_many([LANTERNS], add_to=path)).results[0].value
        assert (citation.key, citation.added) == (f"{key}-2", is_new)
    assert path.read_text(encoding="utf-8").startswith(text)


async def test_adding_behind_an_open_comment_warns(desk, path):
    path.write_text("\n@comment{ never closed\n", encoding="utf-8")
    (warning,) = (await desk.bibtex_many([LANTERNS], add_to=path)).warnings
    assert "refs.bib:2 opens a comment" in warning


@pytest.mark.parametrize(
    "text",
    [
        entry("mine", title="Another Name", doi="https://doi.org/10.5555/ICLV.2021.7"),
        entry("mine", **AS_PREPRINT | {"title": "Another Name"}),
        entry("mine", title="Sparse <i>Lanterns</i> for Night Vision"),
        entry("mine", title="Sparse Lanterns", subtitle="for Night Vision"),
        '@string{t="Sparse Lanterns"} @inproceedings{mine, title=t # " for Night Vision", crossref={p}}'
        "@proceedings{p, author={Jane Roe and Max Poe}, year=2021}",
    ],
)
async def test_a_paper_is_found_however_the_file_spells_it(desk, path, text):
    path.write_text(text, encoding="utf-8")
    assert (await desk.bibtex_many([LANTERNS], add_to=path)).results[0].value.key == "mine"


@pytest.mark.parametrize("opener", ["@comment{ ", "@comment{\n", "@comment(\n", "@preamble{ "])
def test_unclosed_comments_hide_nothing(opener):
    text = opener * 50_000 + "\n@comment{\n@misc{no, a=1}}\n@misc{k, a=1}"
    assert [block.key for block in BibFile("a.bib", text.encode()).blocks] == ["k"]


@pytest.mark.parametrize("opener", ["\\begin{comment}", "\\begin{minted}\n", "\\cite[", "\\cite("])
def test_unclosed_environments_hide_no_citation(tmp_path, opener):
    text = opener * 50_000 + "\n\\begin{verbatim*}\\cite{no}\\end{verbatim*}\\cite{a}"
    (tmp_path / "p.tex").write_text(text, encoding="utf-8")
    assert cited_keys("p.tex", Workspace(tmp_path), 10**7) == (["a"], [])
