from types import ModuleType

import pytest

import refdesk

EXPORTS = """
    AmbiguousError Answer ArxivRef Batch Citation CitedWork Citer CiterQuery Citers CitingPapers DblpRef
    Desk DoiRef Edit ExtractionError Finding Fix FulltextUnavailableError InvalidInputError LandingPage
    Mention NotFoundError Note Outcome Paper PaperText Part Picture Pictures Problem Profile Query Record
    Ref RefdeskError Reference ReferenceList Report SavedText SearchResult ServiceError Source
    SourceCount TitleRef UrlRef Workspace bibtex bibtex_many check citations fix fulltext fulltext_many
    landing_page pictures read references resolve resolve_many search
"""


def test_the_public_names_are_these_and_none_is_hidden_by_a_package(served):
    assert sorted(refdesk.__all__) == EXPORTS.split()
    exported = [getattr(refdesk, name) for name in EXPORTS.split()]  # loads every package
    assert not any(isinstance(getattr(refdesk, name), ModuleType) for name in EXPORTS.split())
    assert len(set(exported)) == len(exported)


def test_one_liners(served):
    assert refdesk.search("lanterns").papers[0].id == "arxiv:2101.00001"
    assert refdesk.resolve("10.5555/gone").retraction
    assert refdesk.bibtex("2101.00001").bibtex.startswith("@inproceedings{DBLP:conf/iclv/RoeP21,")
    with pytest.raises(refdesk.NotFoundError):
        refdesk.resolve("conf/x/None99")


def test_the_one_liner_for_many_texts_goes_on_after_a_failure(served, tmp_path):
    (tmp_path / "notes.md").write_text("# Notes\n\nOn lanterns.\n")
    saved, failed = refdesk.fulltext_many([str(tmp_path / "notes.md"), "2202.00002"], out=tmp_path).results
    assert "On lanterns." in saved.value.files[0].path.read_text()
    assert isinstance(failed.error, refdesk.FulltextUnavailableError)


async def test_one_liners_work_inside_a_running_loop_as_in_a_notebook(served):
    assert refdesk.resolve("2202.00002").status == "preprint"
