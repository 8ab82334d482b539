import pytest
from msgspec.structs import replace

from refdesk.errors import InvalidInputError, NotFoundError, UnavailableError
from refdesk.formats.bibtex.keys import short_venue
from refdesk.formats.bibtex.render import render
from refdesk.formats.citation import cite, with_unique_keys
from refdesk.lookup.batch import Batch, Outcome
from refdesk.matching.merging import at_version, merge
from refdesk.notes import Note
from refdesk.papers.record import Record

TITLE = "The Sparse Lanterns of LoRA"
PREPRINT = Record(
    source="arxiv",
    arxiv_id="2012.00001",
    title=TITLE,
    authors=("Jane Roe", "Max Poe"),
    year=2020,
    version=3,
    updated="2022-05-01T00:00:00Z",
    categories=("cs.CV", "cs.LG"),
)
MIRROR = replace(PREPRINT, source="dblp", dblp_key="journals/corr/abs-2012-00001", journal="CoRR", year=2021)
FORMAL = Record(
    source="dblp",
    dblp_key="conf/iclv/RoeP21",
    formal=True,
    kind="inproceedings",
    title=TITLE,
    authors=("Jane Roe", "Max-Léon Poe"),
    editors=("Eve Loe",),
    year=2021,
    venue="ICLV (2)",
    booktitle="Proceedings of the 5th International Conference on Low Vision, ICLV 2021, Oslo, Norway",
    series="Notes on Lamps",
    volume="7",
    pages="5:1-5:19",
    publisher="ACM",
    doi="10.5555/iclv_7",
    links=("https://doi.org/10.5555/iclv_7",),
)


def test_dblp_style():
    assert cite(merge([PREPRINT, FORMAL])).bibtex.splitlines() == [
        "@inproceedings{DBLP:conf/iclv/RoeP21,",
        "  author       = {Jane Roe and",
        r"                  Max{-}L{\'{e}}on Poe},",
        "  editor       = {Eve Loe},",
        "  title        = {The Sparse Lanterns of LoRA},",
        "  booktitle    = {Proceedings of the 5th International Conference on Low Vision, {ICLV}",
        "                  2021, Oslo, Norway},",
        "  series       = {Notes on Lamps},",
        "  volume       = {7},",
        "  pages        = {5:1--5:19},",
        "  publisher    = {{ACM}},",
        "  year         = {2021},",
        r"  url          = {https://doi.org/10.5555/iclv_7},",
        r"  doi          = {10.5555/ICLV_7},",
        "  biburl       = {https://dblp.org/rec/conf/iclv/RoeP21.bib},",
        "  bibsource    = {dblp computer science bibliography, https://dblp.org}",
        "}",
    ]


def test_short_style():
    entry = render(FORMAL, "short")
    assert entry.key == "roe2021sparse"
    assert list(entry.fields) == ["author", "title", "booktitle", "pages", "year", "doi"]
    assert (entry.fields["booktitle"], entry.fields["title"]) == ("{ICLV}", "The Sparse Lanterns of {LoRA}")


def test_an_edited_volume_keeps_its_editors_and_has_no_booktitle():
    entry = render(replace(FORMAL, kind="proceedings", authors=()), "short")
    assert (entry.key, entry.fields["editor"]) == ("loe2021sparse", "Eve Loe")
    assert not {"booktitle", "pages"} & entry.fields.keys()


@pytest.mark.parametrize(
    ("venue", "key", "name"),
    [
        ("ICLV (Poster)", "conf/a/b", "ICLV"),
        ("ICLV (Findings)", "conf/a/b", "ICLV (Findings)"),
        ("LAMP Conference", "conf/a/b", "LAMP"),
        ("2021 Conference on Low Vision (ICLV)", "", "ICLV"),
        ("Conference on Low Vision (Volume 1)", "", "Conference on Low Vision (Volume 1)"),
    ],
)
def test_short_venues(venue, key, name):
    assert short_venue(replace(FORMAL, venue=venue, dblp_key=key)) == name


@pytest.mark.parametrize(("record", "source"), [(PREPRINT, "arxiv"), (MIRROR, "dblp-corr")])
def test_a_preprint_is_misc_with_the_first_versions_year(record, source):
    citation = cite(merge([record]))
    fields = citation.entry.fields
    assert (citation.entry.kind, citation.source, citation.published) == ("misc", source, False)
    assert (fields["year"], fields["eprint"], fields["howpublished"]) == (
        "2020",
        "2012.00001",
        "arXiv:2012.00001",
    )
    assert "journal" not in fields
    assert "first version" in citation.note


def test_the_year_is_only_explained_where_it_depends_on_the_version():
    assert "v3 is from 2022" in cite(merge([PREPRINT])).note
    assert "version" not in cite(merge([replace(PREPRINT, updated="2020-12-30")])).note


def test_the_published_entry_wins_over_a_version_unless_the_preprint_is_asked_for():
    paper = at_version(merge([PREPRINT, FORMAL]), 3)
    assert cite(paper).source == "dblp-formal"
    assert "v3" in cite(paper).note
    assert cite(paper, preprint=True).entry.fields["eprint"] == "2012.00001v3"
    assert "dblp:conf/iclv/RoeP21" in cite(paper, preprint=True).note


def test_an_unknown_status_is_not_called_a_preprint_only():
    note = cite(merge([PREPRINT], asked=False)).note
    assert "could not be checked" in note
    assert "no publication" not in note


def test_no_arxiv_copy_differs_from_not_knowing():
    with pytest.raises(NotFoundError):
        cite(merge([FORMAL]), preprint=True)
    with pytest.raises(UnavailableError, match="arXiv is down"):
        cite(merge([FORMAL]).lacking(Note("arXiv is down.")), preprint=True)


def test_an_unknown_style():
    with pytest.raises(InvalidInputError, match="dblp, short"):
        cite(merge([FORMAL]), style="apa")


def test_a_retraction_is_in_the_entry_and_the_note():
    citation = cite(merge([replace(FORMAL, source="crossref", dblp_key="", retraction="It was retracted.")]))
    assert (citation.entry.fields["note"], citation.note) == ("Retracted.", "It was retracted.")


def test_a_registered_source_needs_only_a_title():
    citation = cite(merge([Record(source="shelf", title="地图", kind="} {")]))
    assert citation.source == "shelf"
    assert citation.bibtex.startswith("@misc{untitled,")
    assert "question mark" in citation.note


def test_two_works_never_share_a_key_and_one_work_keeps_its_own():
    sibling = replace(PREPRINT, arxiv_id="2012.00002", title="Sparse Lamps")
    papers = [merge([PREPRINT]), merge([sibling]), merge([MIRROR]), at_version(merge([PREPRINT]), 3)]
    batch = Batch(
        [*(Outcome("q", cite(paper)) for paper in papers), Outcome("bad", error=NotFoundError("No."))], []
    )
    keys = [outcome.value and outcome.value.key for outcome in with_unique_keys(batch).results]
    assert keys == ["roe2020sparse", "roe2020sparse-2", "roe2020sparse", "roe2020sparse-3", None]


def test_json():
    citation = cite(merge([FORMAL])).under("mine")
    assert citation.to_json().keys() == {"bibtex", "key", "source", "published", "note", "paper"}
    assert str(citation).startswith("@inproceedings{mine,")
    assert replace(citation, added=False).to_json()["added"] is False
