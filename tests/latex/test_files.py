from collections.abc import Mapping

import pytest
from latex.typeset import prose, read, read_files, source

from refdesk.convert.latex.reader import read_latex
from refdesk.errors import ExtractionError


def test_includes():
    files = {
        "a.tex": "A \\endinput lost",
        "dir/b.tex": r"B \input{c}",
        "dir/c.tex": "C ",
        "d.tex": source("D", document_class="subfiles"),
    }
    document = read("\\input a \\import{dir/}{b}%\\input{a}\n\\subfile{d} E", files=files)
    assert prose(document) == "A B C D E"
    assert not document.warnings


@pytest.mark.parametrize(
    "others",
    [
        {"sample-template.tex": source("Template. " * 50)},
        {"longer.tex": source("Draft. " * 50), "x/paper.bbl": ""},
        {"figure.tex": source("Figure. " * 50, document_class="standalone")},
        {"part.tex": "Fragment. " * 50},
        {"z.tex": source("Other. " * 50), "00README.json": '{"sources": [{"filename": "x/paper.tex"}]}'},
    ],
)
def test_the_main_file_is_found(others):
    assert prose(read_files({**others, "x/paper.tex": source("Right.")})) == "Right."


def test_a_supplement_follows_with_notes_of_its_own():
    files = {
        "supplement.tex": source(r"More\footnote{b}", r"\title{S}"),
        "a.tex": source(r"Main\footnote{a}"),
    }
    document = read_files(files)
    assert prose(document) == "Main[^1]\nMore[^S1.1]"
    assert document.blocks[1].title == "Supplement: S"


def test_with_a_main_file_only_names_inside_the_folder_are_asked_for():
    asked = []

    class Folder(Mapping):
        __len__ = None

        def __iter__(self):
            return iter(["a.tex"])

        def __getitem__(self, name):
            asked.append(name)
            return {"a.tex": source(r"A\input{../b}\input{/b}\input{c}\bibliography{r}").encode()}[name]

    document = read_latex(Folder(), "a.tex")
    assert "c.tex" in asked
    assert not [name for name in asked if name.startswith(("..", "/"))]
    assert "The included file c is missing." in document.warnings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_as_people_save_them(encoding, line_end):
    text = source("Le café est très bon, déjà prêt. % note\n\nTwo").replace("\n", line_end)
    assert prose(read_latex({"a.tex": text.encode(encoding)})) == "Le café est très bon, déjà prêt.\nTwo"


def test_a_cut_off_paper_and_a_wrapper_are_damaged():
    assert read_files({"a.tex": source("Some text")[:-16]}).damaged
    assert read(r"See below.\includepdf{paper.pdf}").damaged
    assert not read("Some text").damaged


@pytest.mark.parametrize(
    "files", [{"a.tex": source(r"\includepdf{a.pdf}")}, {"a.tex": ""}, {"a.txt": "No TeX"}]
)
def test_nothing_to_show_is_an_error(files):
    with pytest.raises(ExtractionError):
        read_files(files)


def test_another_copy_is_not_taken_for_a_supplement():
    assert prose(read_files({"a.tex": source("Main"), "a_with_appendix.tex": source("Main")})) == "Main"


def test_an_included_file_is_found_in_another_case_and_on_the_input_path():
    main = source(r"\input{One} \input{two}", r"\def\input@path{{parts/}}")
    assert prose(read_files({"main.tex": main, "oNe.tex": "A", "parts/Two.tex": "B"})) == "A B"
