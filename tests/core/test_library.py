import pytest

import refdesk


def test_every_public_name_is_there_and_none_is_hidden_by_a_package(served):
    refdesk.bibtex("2101.00001")
    for name in refdesk.__all__:
        assert callable(getattr(refdesk, name)), name


def test_one_liners(served):
    assert refdesk.search("lanterns").papers[0].id == "arxiv:2101.00001"
    assert refdesk.resolve("10.5555/gone").retraction
    assert refdesk.bibtex("2101.00001").bibtex.startswith("@inproceedings{DBLP:conf/iclv/RoeP21,")
    with pytest.raises(refdesk.NotFoundError):
        refdesk.resolve("conf/x/None99")


async def test_one_liners_work_inside_a_running_loop_as_in_a_notebook(served):
    assert refdesk.resolve("2202.00002").status == "preprint"
