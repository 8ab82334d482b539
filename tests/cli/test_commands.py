import io
import os

import pytest
from fakes import Preprint

LANTERNS, MAPS, MAZES = "2101.00001", "2202.00002", "10.5555/JGT.12.1"


def test_bibtex_prints_a_paper_once_and_keeps_notes_off_stdout(refdesk, served):
    ran = refdesk("bibtex", LANTERNS, MAPS, "conf/iclv/RoeP21", LANTERNS + "v1")
    assert ran.status == 0
    assert [entry.split(",")[0] for entry in ran.out.split("\n\n")] == [
        "@inproceedings{DBLP:conf/iclv/RoeP21",
        "@misc{doe2022folding",
    ]
    assert "no publication" in ran.err
    assert "arXiv's v1" in ran.err


def test_bibtex_json_keeps_the_order_of_the_input(refdesk, served):
    results = refdesk("--json", "bibtex", "2101.99999", LANTERNS, "--style", "short").json["results"]
    assert results[0]["error"]["code"] == "LITERATURE_NO_RESULT"
    assert (results[1]["query"], results[1]["key"], results[1]["source"]) == (
        LANTERNS,
        "roe2021sparse",
        "dblp-formal",
    )


@pytest.mark.parametrize(
    ("refs", "dblp_is_down", "status"),
    [
        ([LANTERNS], False, 0),
        ([LANTERNS, "2101.99999"], False, 1),
        ([LANTERNS, "arxiv:12"], False, 1),
        (["arxiv:12", ""], False, 2),
        ([LANTERNS], True, 3),
        (["conf/iclv/RoeP21"], True, 3),
        ([LANTERNS, "arxiv:12"], True, 1),
    ],
)
@pytest.mark.parametrize("verb", ["bibtex", "get"])
def test_exit_statuses(refdesk, served, verb, refs, dblp_is_down, status):
    served.fail("dblp_sparql", "403" if dblp_is_down else None)
    assert refdesk(verb, *refs).status == status


def test_an_unchecked_retraction_gives_3(refdesk, served):
    served.fail("crossref", "403")
    ran = refdesk("get", "journals/jgt/Soe19")
    assert ran.status == 3
    assert "title\tCounting Paths in Garden Mazes\n" in ran.out
    assert "Retractions could not be checked" in ran.err


def test_get_shows_a_retraction(refdesk, served):
    assert "note\tRetracted" in refdesk("get", "10.5555/gone").out


@pytest.mark.parametrize(
    "data",
    [
        f"{LANTERNS}\n{MAZES}".encode(),
        f"\r\n {LANTERNS} \r\n\r\n{MAZES}\r\n".encode("utf-8-sig"),
        f"{LANTERNS}\r{MAZES}\r".encode("utf-16"),
        f"# À lire\n- {LANTERNS}\n2. {MAZES}\n".encode("cp1252"),
        f'"{LANTERNS}",,\n,,\n"Counting Paths in Garden Mazes";\n'.encode(),
    ],
)
def test_a_list_as_people_save_it(refdesk, served, tmp_path, data):
    (tmp_path / "list.txt").write_bytes(data)
    ran = refdesk("bibtex", "--from", tmp_path / "list.txt")
    assert (ran.status, ran.out) == (0, refdesk("bibtex", LANTERNS, MAZES).out)


def test_a_list_on_stdin(refdesk, served, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(MAPS.encode()), encoding="utf-8"))
    assert [r["query"] for r in refdesk("bibtex", LANTERNS, "--from", "-", "--json").json["results"]] == [
        LANTERNS,
        MAPS,
    ]


def test_a_list_that_is_missing_empty_or_too_large(refdesk, tmp_path, monkeypatch):
    listing = tmp_path / "list.txt"
    assert refdesk("bibtex", "--from", listing).status == 2
    listing.write_bytes(b"\n\n\n")
    assert "no references" in refdesk("bibtex", "--from", listing).err
    monkeypatch.setenv("REFDESK_BIB_MAX_BYTES", "2")
    assert "bib_max_bytes" in refdesk("bibtex", "--from", listing).err


def test_add_to_appends_once(refdesk, served, tmp_path):
    bib = tmp_path / "refs.bib"
    assert "1 added, 0 already there" in refdesk("bibtex", LANTERNS, LANTERNS, "--add-to", bib).err
    assert "1 added, 1 already there" in refdesk("bibtex", LANTERNS, MAPS, "--add-to", bib).err
    assert bib.read_text(encoding="utf-8").count("@") == 2


def test_offline_before_or_after_the_command_asks_nobody(refdesk, served):
    refdesk("bibtex", LANTERNS)
    served.calls.clear()
    assert refdesk("--offline", "bibtex", LANTERNS).status == 0
    assert refdesk("bibtex", MAPS, "--offline").status == 3
    assert served.calls == []


def test_search_gives_one_line_a_paper_in_a_pipe(refdesk, served):
    ran = refdesk("search", "sparse", "lanterns")
    assert ran == (
        0,
        "arxiv:2101.00001\tICLV 2021\tSparse Lanterns for Night Vision\tJane Roe, Max Poe\t\t\t2021-01-05\n",
        "",
    )


def test_search_takes_phrasings_and_a_first_day(refdesk, served):
    ran = refdesk("search", "lanterns", "--also", "problem", "--since", "2022-01-01")
    rows = sorted(line.split("\t") for line in ran.out.splitlines())
    assert [(row[0], row[-1]) for row in rows] == [
        ("arxiv:2202.00002", "2022-01-05"),
        ("arxiv:2303.00003", "2023-01-05"),
    ]
    assert rows[0][5] == "We study the problem and solve it."


def test_a_publication_that_a_search_leaves_for_later_is_no_failure(refdesk, served):
    ran = refdesk("search", "tidal locking")
    assert (ran.status, "name a publication" in ran.out) == (0, True)


def test_search_says_when_it_widened(refdesk, served):
    ran = refdesk("search", "lanterns", "unicorns")
    assert (ran.status, "widened" in ran.err, "widened" in ran.out) == (0, True, False)
    assert refdesk("search", "lanterns", "unicorns", "--json").json["widened"]


def test_search_says_how_to_get_more(refdesk, served):
    served.preprints.append(Preprint("2303.00009", "Paper Lanterns", ["Lee Noe"]))
    assert "Papers 1 to 1 of 2. For more, add --offset 1." in refdesk("search", "lanterns", "--limit", 1).err


def test_search_tells_none_from_could_not_ask(refdesk, served):
    assert refdesk("search", "unicorns") == (1, "", "No papers found.\n")
    served.fail("dblp_sparql", "403")
    partial = refdesk("search", "lanterns")
    assert (partial.status, partial.out.count("\n")) == (3, 1)
    assert "dblp" in partial.err
    assert refdesk("search", "dragons", "--json").json["error"]["code"] == "LITERATURE_PROVIDER_UNAVAILABLE"


def test_cache_info_and_clear(refdesk, served):
    refdesk("bibtex", LANTERNS)
    entries = refdesk("cache", "info", "--json").json["entries"]
    assert entries > 0
    assert refdesk("cache", "--json", "clear").json["removed"] == entries
    assert refdesk("cache", "info").out.startswith("0 entries")
    assert refdesk("bibtex", LANTERNS, "--offline").status == 3


@pytest.mark.skipif(os.linesep != "\n", reason="Windows ends every printed line with CRLF")
def test_a_diff_keeps_the_files_line_endings(refdesk, served, tmp_path):
    path = tmp_path / "refs.bib"
    path.write_bytes(
        b"@article{soe,\r\n title={Counting Paths in Garden Mazes},\r\n author={Sam Soe},\r\n"
        b" journal={J. Garden Theory},\r\n year={2009}\r\n}\r\n"
    )
    assert "- year={2009}\r\n+ year={2019}\r\n }\r\n" in refdesk("fix", str(path)).out


@pytest.mark.parametrize("verb", ["bibtex", "get", "fulltext"])
def test_a_title_without_quotes_is_refused(refdesk, served, verb):
    ran = refdesk(verb, "Learning", "to", "Fly")
    assert ran.status == 2
    assert 'in quotes: "Learning to Fly"' in ran.err
