"""What is kept with a text, in the cache and across the worker's pipe."""

import time

import pytest

from refdesk.cache import DAY, SPARE, Cache
from refdesk.convert.converter import Converter
from refdesk.convert.document import CutOffError
from refdesk.desk import Desk
from refdesk.errors import ExtractionError, RateLimitedError
from refdesk.full_text.copies import CopySearch
from refdesk.full_text.identity import Wanted
from refdesk.full_text.paper_text import PaperText
from refdesk.full_text.text_cache import stale_note
from refdesk.papers.reference import Reference
from refdesk.settings import Settings

ID = "2101.00001v2"
CITING = (
    r"\section{One} " + "Lanterns are counted. " * 20
) + r"\begin{thebibliography}{1}\bibitem{a} J. Roe.\end{thebibliography}"
CITED = [Reference(label="1", text="J. Roe.")]


async def read_afresh(world, **options):
    async with Desk(transport=world.transport(), **options) as desk:
        return await desk.read(ID)


@pytest.mark.parametrize(("body", "references"), [(CITING, CITED), ("", [])])
async def test_references_survive_the_worker_and_the_cache(world, make, offer, downloads, body, references):
    offer(src=make.source(body=body))
    assert (await read_afresh(world, isolated=True)).references == references
    assert (await read_afresh(world)).references == references
    assert len(downloads()) == 1


def cache_as_0_1_did(desk, source, files):
    key = f"text 0.1.0 1 [100000000, 1000000000, 20000, 4000000000, 3000] arxiv:{ID}"
    conversion = {
        "markdown": "# Old\n",
        "title": "Old",
        "warnings": ["Odd."],
        "damaged": False,
        "files": files,
    }
    copy = {"source": source, "address": ID, "conversion": conversion, "warnings": ["Poor."]}
    desk.cache.put(desk.settings.endpoint_mark("arxiv_api_url", "arxiv_web_url") + key, copy, DAY)


async def test_a_text_of_0_1_is_served_and_marked_until_a_new_one_can_be_had(world, desk, make, offer):
    cache_as_0_1_did(desk, "arxiv-pdf", {})
    for offline in (True, False):
        text = await read_afresh(world, offline=offline)
        assert (text.markdown, text.references) == ("# Old\n", None)
        assert {"Poor.", "Odd."} < set(text.warnings)
        assert "An earlier refdesk made this text" in " ".join(text.warnings)
    offer(pdf=make.pdf())
    text = await read_afresh(world)
    assert (text.title, text.warnings) == (make.title, [])


@pytest.mark.parametrize("offline", [False, True])
async def test_a_source_that_0_1_cached_is_converted_again(world, desk, make, downloads, offline):
    cache_as_0_1_did(desk, "arxiv-source", {"main.tex": make.tex(body=CITING)})
    text = await read_afresh(world, offline=offline)
    assert (text.title, text.references, downloads()) == (make.title, CITED, [])


async def test_0_1_kept_no_images_so_they_are_fetched_when_asked_for(desk, make, offer, downloads):
    tex = make.tex(
        body=CITING + r"\graphicspath{{figs/}}\begin{figure}\includegraphics{a}\caption{A}\end{figure}"
    )
    cache_as_0_1_did(desk, "arxiv-source", {"main.tex": tex})
    offer(src=make.tar({"main.tex": tex, "figs/a.pdf": make.pdf()}))
    assert (len((await desk.pictures(ID, "Figure 1")).pictures), downloads()) == (1, ["export src"])


def test_files_leave_a_full_cache_before_older_answers(tmp_path):
    cache = Cache(Settings(home=str(tmp_path), cache_max_bytes=400_000))
    cache.put("answer", 1, DAY)
    for number in range(9):
        cache.put(f"{SPARE}{number}", bytes(90_000), DAY)
    kept = [bool(cache.get(key, object)) for key in ("answer", f"{SPARE}0", f"{SPARE}8")]
    assert (kept, cache.usage().bytes <= 400_000) == ([True, False, True], True)
    cache.close()


@pytest.mark.parametrize("isolated", [False, True])
async def test_only_a_file_that_is_cut_off_is_worth_another_download(make, isolated):
    converter = Converter(Settings(), isolated=isolated)
    search = CopySearch(converter, Wanted())
    for data in (make.source()[:150], make.pdf()[:-8], make.html()[:-60], b" "):
        await search.try_file("There", data, "publisher-pdf", "", vouched=True)
    await converter.close()
    assert [failure.is_transient for failure in search.failures] == [True, True, True, False]
    assert [type(search.failures[n].error) for n in (0, 3)] == [CutOffError, ExtractionError]


def test_the_time_to_wait_runs_down_in_a_text_that_is_kept(monkeypatch):
    now = time.time()
    note = stale_note("Old.", RateLimitedError("Busy.", retry_at=now + 100))
    text = PaperText("", id=ID, source="arxiv-pdf", warnings=[note])
    monkeypatch.setattr(time, "time", lambda: now + 60)
    assert text.warnings == ["Old. Busy. Try again in 40 s."]
