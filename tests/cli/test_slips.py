"""A command that was given the wrong thing says what to give."""

import pytest
from checking.bibs import MAPS, entry

from refdesk import InvalidInputError, Workspace

DOCUMENT = "\\documentclass{article}\n\\begin{document}\n%s\n\\end{document}\n"


@pytest.fixture
def thesis(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "refs.bib").write_text(entry() + entry("maps", **MAPS), encoding="utf-8")
    folder = tmp_path / "thesis"
    (folder / "chapters").mkdir(parents=True)
    (folder / "main.tex").write_text(DOCUMENT % r"\input{chapters/one}\bibliography{../refs}")
    (folder / "chapters" / "one.tex").write_text(r"Lanterns help \cite{roe}.")
    return folder


def test_cited_takes_a_folder(served, refdesk, thesis):
    assert refdesk("check", "refs.bib", "--cited", "thesis")[:2] == (0, "1 entry: 1 ok.\n")
    ran = refdesk("check", "refs.bib", "--cited", "thesis/chapters")
    assert (ran.status, "Give a .tex, .aux or .bcf file" in ran.err) == (2, True)


async def test_a_cited_folder_outside_the_workspace_is_refused(desk, thesis):
    with pytest.raises(InvalidInputError, match="outside the workspace"):
        await desk.check(text=entry(), cited="..", workspace=Workspace(thesis / "chapters"))


def test_a_folders_other_document_may_cite_more(served, refdesk, thesis):
    (thesis / "supplement.tex").write_text(DOCUMENT % r"Maps fold \cite{maps}.")
    ran = refdesk("check", "refs.bib", "--cited", "thesis")
    assert (ran.status, "supplement.tex" in ran.err) == (3, True)


def test_a_document_whose_bibliography_is_out_of_reach_says_so(served, refdesk, thesis):
    ran = refdesk("check", "thesis")
    assert "check its .bib file" in ran.err
    assert "../refs" in ran.err


@pytest.mark.parametrize("command", ["bibtex", "get", "citations"])
@pytest.mark.parametrize(
    "name", ["Submission 12.pdf", "list.txt", "My Library.bib", "./A Long Secret Title.pdf"]
)
def test_a_files_name_is_sent_to_no_service(served, refdesk, command, name):
    ran = refdesk(command, name)
    assert (ran.status, "looks like a file" in ran.err, served.calls) == (2, True, [])


@pytest.mark.parametrize("title", ["title:robots.txt", "A Long Study of Owls in robots.txt"])
def test_a_title_may_end_like_a_file(served, refdesk, title):
    assert "No paper titled" in refdesk("bibtex", title).err


def test_an_unknown_title_is_no_dead_end(served, refdesk):
    assert "give its DOI" in refdesk("bibtex", "Quiet Trumpets for Deep Sea Choirs").err


def test_a_page_is_no_section(refdesk, thesis):
    assert 'ask for "PDF page 2"' in refdesk("read", "thesis", "--section", "page 2").err


def test_a_retracted_reference_is_marked_in_the_list_and_the_check_leads_there(served, refdesk, tmp_path):
    gone = next(deposit for deposit in served.deposits if deposit.doi == "10.5555/gone")
    listing = tmp_path / "list.txt"
    listing.write_text(f"[1] {gone.authors[0]}. {gone.title}. {gone.year}. doi:{gone.doi}\n")
    assert "`refdesk references` shows" in refdesk("check", listing).err
    assert "Retracted" in refdesk("references", listing).out
