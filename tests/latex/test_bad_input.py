from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from latex.typeset import prose, read

from refdesk.convert.latex import stream
from refdesk.convert.latex.engine import COMMANDS, ENVIRONMENTS
from refdesk.convert.markdown import to_markdown
from refdesk.errors import ExtractionError


@pytest.mark.parametrize(
    "definition", [r"\def\a{\a}", r"\def\a{x\a}", r"\def\a{\a\a}", r"\def\a{\b x}\def\b#1{\b{#1#1}}"]
)
def test_an_endless_macro_is_dropped_and_the_rest_is_read(definition):
    document = read(r"Before \a after.", definition)
    assert prose(document) == "Before after."
    assert "does not stop expanding" in document.warnings[0]


def test_an_include_cycle_is_read_once():
    document = read(r"\input{a}", files={"a.tex": r"A \input{b}", "b.tex": r"B\input{a}\input{main}"})
    assert prose(document) == "A B"
    assert "includes itself" in document.warnings[0]


@pytest.mark.parametrize(
    "body",
    [
        r"\footnote{" * 100 + "x" + "}" * 100,
        r"\expandafter" * 5000,
        r"\def\a#1{" + "#1" * 5000 + r"}\a{" + "{}" * 5000 + "}",
        r"\input{0}",
    ],
    ids=["nested arguments", "nested expansion", "wide macro", "doubling includes"],
)
def test_past_the_budget_the_text_so_far_is_kept_as_damaged(body):
    files = {f"{n}.tex": rf"\input{{{n + 1}}}" * 2 + "%" * 2000 for n in range(25)}
    document = read("Start.\n\n" + body, files=files)
    assert document.damaged
    assert "budget" in document.warnings[-1]
    assert prose(document).startswith("Start.")


@pytest.mark.parametrize("opener", ["{", r"\textbf{", r"\begin{quote}", r"\begin{itemize}\item "])
def test_deep_nesting_keeps_the_text(opener):
    assert "deepest" in to_markdown(read(opener * 2000 + "deepest"))


@pytest.mark.parametrize(
    "slip", ["$x", r"\iffalse", r"\footnote{x", "}", r"\end{itemize}", r"\item[", r"\verb|"]
)
def test_a_slip_does_not_swallow_the_paper(slip):
    assert prose(read(f"One {slip}\n\nTwo")).endswith("\nTwo")


def test_a_title_may_refer_to_itself():
    assert read(r"\section{A \nameref{a}}\label{a}").blocks[0].title.startswith("A")


PIECES = (
    st.sampled_from(sorted(COMMANDS))
    | st.sampled_from([f"\\{edge}{{{name}}}" for name in sorted(ENVIRONMENTS) for edge in ("begin", "end")])
    | st.sampled_from(["{", "}", "{}", "[", "]", "$", "#1", "a ", "\n\n", "1", r"\a"])
    | st.text(max_size=3)
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(PIECES, max_size=30))
def test_any_input_gives_a_document_or_a_coded_error(pieces):
    with suppress(ExtractionError):
        assert "Start" in to_markdown(read(r"\section{Start}" + "".join(pieces)))


def test_a_title_without_words_in_the_preamble():
    assert prose(read("Text", r"\@titled{}{}")).endswith("Text")


def test_searching_many_folders_for_images_counts_against_the_budget(monkeypatch):
    monkeypatch.setattr(stream, "_BASE_BUDGET", 50_000)
    body = r"Start.\par\graphicspath{" + "{a/}" * 50 + "}" + r"\includegraphics{b} " * 30
    assert "budget" in read(body).warnings[-1]
