import asyncio
import gzip

import pytest
from fakes import REFUSALS, Reply

from refdesk.desk import Desk
from refdesk.errors import (
    BlockedError,
    ExtractionError,
    FulltextUnavailableError,
    NotFoundError,
    RateLimitedError,
    ServiceError,
    UnavailableError,
)
from refdesk.full_text.arxiv_files import probe

ID = "2101.00001"
OTHER = {"title": "Baking Bread at Altitude", "author": "Ida Moe"}


async def read_afresh(world, ref=ID, **settings):
    """As another process would, with only the cache in common."""
    async with Desk(transport=world.transport(), **settings) as desk:
        return await desk.read(ref)


async def test_three_papers_cost_one_look_up_and_three_downloads_and_then_nothing(
    desk, world, make, offer, tmp_path
):
    for preprint in world.preprints[:3]:
        offer(f"{preprint.id}v{preprint.version}", src=make.source(preprint.title))
    ids = [preprint.id for preprint in world.preprints[:3]]
    batch = await desk.fulltext_many(ids, out=tmp_path)
    assert [outcome.value.source for outcome in batch.results] == ["arxiv-source"] * 3
    assert (len(world.calls), batch.warnings) == (4, [])
    for ref in ids:
        await read_afresh(world, ref)
    assert len(world.calls) == 4


async def test_without_any_file_the_advice_comes_first_and_the_absence_is_told_once(desk):
    with pytest.raises(FulltextUnavailableError) as caught:
        await desk.read(ID)
    advice, tried = str(caught.value).split(" Tried: ")
    assert "give its path" in advice
    assert tried.startswith("(1) arXiv's source, HTML, PDF, ")
    assert tried.count("There is none.") == 1


async def test_a_single_gzipped_file_is_a_source(desk, make, offer):
    offer(src=gzip.compress(make.tex()))
    text = await desk.read(ID)
    assert (text.source, "We trim the wick." in text.markdown) == ("arxiv-source", True)


async def test_a_lone_tex_file_is_the_main_one_whatever_its_name(desk, make, offer):
    offer(src=make.tar({"drafts/old_response.tex": make.tex(), "plot.png": b"\x89PNG\0"}))
    assert "We trim the wick." in (await desk.read(ID)).markdown


async def test_included_files_are_in_the_text_and_the_outline(desk, make, offer):
    main = make.tex(body="\\input{parts/method}")
    offer(
        src=make.tar({"main.tex": main, "parts/method.tex": b"\\section{Method}" + b"Trim the wick. " * 30})
    )
    text = await desk.read(ID)
    assert [section.heading for section in text.outline] == ["Abstract", "1 Method"]
    assert "Trim the wick." in text.section("method")


async def test_capitals_and_note_marks_do_not_make_another_title(desk, make, offer):
    offer(src=make.source(make.title.upper() + "$^{\\dag}$\\footnote{Unfunded.}", author=""))
    assert (await desk.read(ID)).warnings == []


async def test_a_pdf_in_place_of_the_source_is_not_fetched_again(desk, make, offer, downloads):
    offer(src=make.pdf(), pdf=make.pdf())
    assert (await desk.read(ID)).source == "arxiv-pdf"
    assert downloads() == ["export src"]


async def test_html_has_no_banner_and_each_formula_once(desk, make, offer):
    offer(html=make.html())
    text = await desk.read(ID)
    assert (text.source, text.warnings) == ("arxiv-html", [])
    assert text.markdown.rstrip().endswith("ledger. $x^{2}$")
    assert "Support arXiv" not in text.markdown


async def test_a_private_source_is_no_ban(desk, make, offer, downloads):
    offer(src=REFUSALS["403"], pdf=make.pdf())
    assert (await desk.read(ID)).source == "arxiv-pdf"
    assert downloads() == ["export src", "export html", "export pdf"]


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda make: make.source()[:150], "cut off"),
        (lambda make: make.tar({"notes.txt": b"no TeX here"}), "no TeX"),
        (lambda make: make.source(body="\\relax"), "little more than"),
        (lambda make: make.source(**OTHER), "another paper"),
        (lambda make: make.source("Baking Bread at Altitude"), "not the record's"),
        (lambda make: make.source(f"Supplementary Material for {make.title}"), "not the record's"),
        (lambda make: make.source(body="Text. \\def\\x{\\x\\x}\\x"), "arXiv's source"),
        (lambda make: gzip.compress(bytes(2_000_000)), "archive_max_bytes"),
        (lambda make: REFUSALS["garbage"], "something else"),
        (lambda make: REFUSALS["empty"], "something else"),
    ],
)
async def test_a_bad_source_gives_way_and_the_answer_says_why(world, make, offer, spoil, why):
    offer(src=spoil(make), html=make.html())
    text = await read_afresh(world, archive_max_bytes=1_000_000)
    assert text.source == "arxiv-html"
    assert why in text.warnings[0]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda make: make.html(extra="<p>Conversion to HTML had a Fatal error and exited abruptly.</p>"),
        lambda make: make.html(OTHER["title"]),
        lambda make: make.html()[:-60],
    ],
)
async def test_bad_html_gives_way_to_the_pdf(desk, make, offer, spoil):
    offer(html=spoil(make), pdf=make.pdf())
    assert (await desk.read(ID)).source == "arxiv-pdf"


async def test_a_poor_copy_is_the_last_resort_and_says_so(desk, make, offer):
    offer(html=make.html(extra="Conversion to HTML had a Fatal error"))
    text = await desk.read(ID)
    assert text.source == "arxiv-html"
    assert "No better copy" in text.warnings[0]


async def test_another_paper_is_never_the_last_resort(desk, make, offer):
    offer(src=make.source(**OTHER), pdf=make.pdf(OTHER["title"]))
    with pytest.raises(FulltextUnavailableError, match="another paper"):
        await desk.read(ID)


async def test_a_source_with_the_pdfs_title_is_the_paper_though_the_record_differs(desk, make, offer):
    title = "Roe and Poe on Seeing in the Dark"
    offer(src=make.source(title), pdf=make.pdf(title))
    text = await desk.read(ID)
    assert text.source == "arxiv-source"
    assert title in text.warnings[0]


async def test_unreadable_files_give_an_extraction_error(desk, offer):
    offer(pdf=b"%PDF-1.4 rubbish %%EOF")
    with pytest.raises(ExtractionError, match="broken"):
        await desk.read(ID)


async def test_the_main_site_serves_what_the_export_host_lacks_but_never_source(desk, make, offer, downloads):
    offer(host="arxiv_web", src=make.source(), pdf=make.pdf())
    assert (await desk.read(f"{ID}v2")).source == "arxiv-pdf"
    assert downloads() == ["export src", "export html", "export pdf", "main html", "main pdf"]


@pytest.mark.parametrize("site", ["http://arxiv-web.invalid", "https://arxiv.org"])
async def test_a_redirect_to_the_main_site_is_not_followed_to_its_source(desk, make, offer, downloads, site):
    offer(src=Reply(301, b"", {"Location": f"{site}/src/{ID}v2"}))
    offer(host="arxiv_web", src=make.source(), html=make.html())
    assert (await desk.read(ID)).source == "arxiv-html"
    assert downloads() == ["export src", "main html"]


@pytest.mark.parametrize(
    ("refusal", "error", "tries"),
    [("429", RateLimitedError, 5), ("200-rate-exceeded", RateLimitedError, 5), ("wall", BlockedError, 1)],
)
async def test_a_refusal_is_no_lack(desk, make, offer, downloads, refusal, error, tries):
    offer(src=REFUSALS[refusal], html=make.html())
    offer(host="arxiv_web", html=make.html())
    with pytest.raises(error):
        await desk.read(f"{ID}v2")
    assert downloads() == ["export src"] * tries


async def test_a_download_that_keeps_breaking_off_gives_way(served, make, offer, downloads):
    offer(src=Reply(200, make.source(), {"Content-Length": 99_999}), html=make.html())
    async with Desk() as desk:
        text = await desk.read(ID)
    assert downloads() == ["export src", "export src", "export html"]
    assert "broke off" in text.warnings[0]


@pytest.mark.parametrize("outage", [lambda make: REFUSALS["500"], lambda make: make.source()[:150]])
async def test_a_copy_taken_during_an_outage_is_not_final(desk, make, offer, outage):
    offer(src=outage(make), html=make.html())
    assert (await desk.read(ID)).source == "arxiv-html"
    offer(src=make.source())
    text = await desk.read(ID)
    assert (text.source, text.warnings) == ("arxiv-source", [])


async def test_an_outage_is_not_absence(desk, offer):
    offer(src=REFUSALS["500"], html=REFUSALS["500"], pdf=REFUSALS["500"])
    with pytest.raises(ServiceError, match="HTTP 500"):
        await desk.read(ID)


async def test_a_raised_limit_brings_the_source_within_reach(world, make, offer):
    offer(src=make.tex() + b"%" * 5000, html=make.html())
    assert "download_max_bytes" in (await read_afresh(world, download_max_bytes=3000)).warnings[0]
    assert (await read_afresh(world)).source == "arxiv-source"


async def test_versions_are_kept_apart_and_the_bare_id_is_the_newest(world, make, offer, downloads):
    offer(src=make.source())
    offer(f"{ID}v1", src=make.source(body="\\section{Old}" + "An early draft. " * 30))
    newest, first, bare = [await read_afresh(world, ref) for ref in (f"{ID}v2", f"{ID}v1", ID)]
    assert bare.markdown == newest.markdown != first.markdown
    assert (f"{ID}v1" in first.origin, f"{ID}v2" in bare.origin) == (True, True)
    assert len(downloads()) == 2


async def test_a_version_that_does_not_exist_is_an_error(desk, downloads):
    with pytest.raises(NotFoundError, match="no version 9"):
        await desk.read(f"{ID}v9")
    assert downloads() == ["export src"]


async def test_a_withdrawal_is_explained_and_an_earlier_version_is_served(desk, world, make, offer):
    world.preprints[0].comment = "This paper has been withdrawn by the authors"
    offer(f"{ID}v1", src=make.source())
    with pytest.raises(FulltextUnavailableError, match="withdrawn by the authors"):
        await desk.read(ID)
    assert "withdrawn" in (await desk.read(f"{ID}v1")).warnings[0]


async def test_offline_gives_what_was_fetched_and_nothing_else(world, make, offer):
    offer(src=make.source())
    await read_afresh(world, f"{ID}v2")
    world.calls.clear()
    assert (await read_afresh(world, offline=True)).source == "arxiv-source"
    with pytest.raises(UnavailableError, match="offline"):
        await read_afresh(world, "2202.00002", offline=True)
    assert world.calls == []


async def test_calls_at_the_same_time_share_one_download(desk, make, offer, downloads):
    offer(src=make.source())
    await asyncio.gather(*(desk.read(ref) for ref in (ID, f"arXiv:{ID}v2", f"https://arxiv.org/pdf/{ID}")))
    assert downloads() == ["export src"]


@pytest.mark.parametrize(
    "ref", ["conf/iclv/RoeP21", "10.5555/ICLV.2021.7", "Sparse Lanterns for Night Vision"]
)
async def test_a_publication_uses_its_arxiv_copy_and_says_so(desk, world, make, offer, ref):
    offer(src=make.source())
    text = await desk.read(ref)
    assert "arXiv copy may differ from the published version (ICLV 2021)" in text.origin
    assert world.asked("doi") == world.asked("openalex") == []


async def test_the_probe_tells_what_each_route_serves(desk, make, offer):
    offer(ID, src=make.source())
    assert (await probe(desk.client, "export", ID)).startswith("source")
    with pytest.raises(FulltextUnavailableError):
        await probe(desk.client, "main", ID)
    offer(ID, host="arxiv_web", pdf=make.pdf())
    assert (await probe(desk.client, "main", ID)).startswith("PDF")
