import json

import pytest
from fakes import REFUSALS, Reply

from refdesk.desk import Desk
from refdesk.errors import ExtractionError, FulltextUnavailableError, InvalidInputError, ServiceError
from refdesk.full_text.landing import ParsedPage, link_in_answer
from refdesk.full_text.web import pdf_by_rule

DOI, TITLE = "10.5555/jgt.12.1", "Counting Paths in Garden Mazes"
PRESS = "press.example.org"
LANDING = f"https://{PRESS}/article/1"
DECLARED = '<meta name="citation_pdf_url" content="/files/1">'


def redirect(url):
    return Reply(302, b"", {"Location": url})


@pytest.fixture(autouse=True)
def _no_waits(monkeypatch, _isolated):
    """Only for allowed hosts can the pace be lowered."""
    others = "jmlr.org,a.example.org,b.example.org,repo.example.org"
    monkeypatch.setenv("REFDESK_ALLOW_HOSTS", f"{PRESS},{others}")


@pytest.fixture
def publish(world, make):
    def put(body="", head="", file=None):
        world.pages["doi", f"/{DOI}"] = redirect(LANDING)
        world.pages[PRESS, "/article/1"] = make.page(body, f"<title>{TITLE} | The Press</title>{head}")
        world.pages[PRESS, "/files/1"] = world.pages[PRESS, "/files/1.pdf"] = file or Reply(
            200, make.pdf(TITLE)
        )
        world.pages[PRESS, "/other.pdf"] = Reply(200, make.pdf("Our Autumn Catalogue"))

    return put


def answering(answer, prompts):
    async def pick_link(prompt):
        prompts.append(prompt)
        return answer

    return pick_link


@pytest.mark.parametrize("ref", [DOI, "journals/jgt/Soe19", LANDING])
async def test_a_declared_link_needs_one_visit_to_the_page_and_no_model(desk, world, publish, ref):
    publish(head=DECLARED)
    prompts = []
    text = await desk.read(ref, pick_link=answering("", prompts))
    assert (text.source, text.title, text.warnings, prompts) == ("publisher-pdf", TITLE, [], [])
    assert [call.path for call in world.asked(PRESS)] == ["/article/1", "/files/1"]


@pytest.mark.parametrize("ref", [DOI, LANDING])
@pytest.mark.parametrize(
    "link",
    [
        '<a href="/files/1">PDF</a>',
        '<iframe src="../files/1.pdf#page=1"></iframe>',
        '<script>x = {"pdfUrl": "\\/files\\/1"}</script>',
    ],
)
async def test_a_link_in_the_page_is_found_past_a_decoy(desk, publish, link, ref):
    publish('<a href="/other.pdf">Download PDF</a>' + link)
    assert (await desk.read(ref)).title == TITLE


@pytest.mark.parametrize("head", ["", '<meta name="citation_pdf_url" content="/gone">'])
async def test_a_decoy_alone_is_no_answer(desk, publish, head):
    publish('<a href="/other.pdf">Download PDF</a>', head)
    with pytest.raises(FulltextUnavailableError, match="another paper"):
        await desk.read(LANDING)


async def test_a_longer_title_by_other_authors_is_another_paper(desk, make, publish):
    publish('<a href="/files/1">PDF</a>', file=Reply(200, make.pdf(f"{TITLE} with Robots")))
    with pytest.raises(FulltextUnavailableError, match="another paper"):
        await desk.read(DOI)


async def test_a_file_without_a_title_is_taken_on_the_publishers_word_alone(desk, world, make, publish):
    work = {"best_oa_location": {"is_oa": True, "pdf_url": f"https://{PRESS}/files/1"}}
    world.pages["openalex", f"/works/doi:{DOI}"] = Reply(200, json.dumps(work).encode())
    publish(file=Reply(200, make.pdf("")))
    with pytest.raises(FulltextUnavailableError):
        await desk.read(DOI)
    publish(head=DECLARED, file=Reply(200, make.pdf("")))
    assert "no title" in (await desk.read(DOI)).warnings[0]


async def test_a_link_to_a_pdf_is_fetched_once(desk, world, publish, workspace):
    publish()
    for _ in range(2):
        saved = await desk.fulltext(f"https://{PRESS}/files/1.pdf", workspace=workspace)
    assert saved.files[0].path.parent.name.startswith("press.example.org_files_1.pdf")
    assert len(world.calls) == 1


async def test_openalex_comes_before_the_landing_page(desk, world, make, publish):
    publish(head=DECLARED)
    work = {"best_oa_location": {"is_oa": True, "pdf_url": "https://repo.example.org/7"}}
    world.pages["openalex", f"/works/doi:{DOI}"] = Reply(200, json.dumps(work).encode())
    world.pages["repo.example.org", "/7"] = Reply(200, make.pdf(TITLE))
    assert "repo.example.org" in (await desk.read(DOI)).origin
    assert world.asked(PRESS) == []


async def test_the_venues_rule_saves_the_visit_to_the_page(desk, world, make):
    world.listings[1].link = "https://jmlr.org/papers/v21/20-074.html"
    world.pages["jmlr.org", "/papers/volume21/20-074/20-074.pdf"] = Reply(200, make.pdf(TITLE))
    assert (await desk.read("journals/jgt/Soe19")).title == TITLE
    assert (len(world.asked("jmlr.org")), world.asked("openalex")) == (1, [])


async def test_a_doi_may_pass_through_several_sites_but_a_link_may_not(desk, world, publish):
    publish(head=DECLARED)
    world.pages["doi", f"/{DOI}"] = redirect("https://a.example.org/x")
    world.pages["a.example.org", "/x"] = redirect("https://b.example.org/x")
    world.pages["b.example.org", "/x"] = redirect(LANDING)
    assert (await desk.read(DOI)).title == TITLE
    with pytest.raises(ServiceError, match="too many other sites"):
        await desk.read("https://a.example.org/x")


async def test_a_page_that_forwards_is_followed_but_not_in_circles(desk, world, make, publish):
    publish(head=DECLARED)
    world.pages[PRESS, "/go"] = make.page(head="<meta http-equiv='REFRESH' content='0; url=/article/1'>")
    world.pages[PRESS, "/loop"] = make.page(head="<meta http-equiv='refresh' content='0; url=/loop'>")
    assert (await desk.read(f"https://{PRESS}/go")).title == TITLE
    with pytest.raises(FulltextUnavailableError):
        await desk.read(f"https://{PRESS}/loop")


async def test_a_redirect_to_arxiv_goes_to_the_configured_endpoint(desk, world, make, offer):
    offer("2101.00001", src=make.source())
    world.pages[PRESS, "/short"] = redirect("https://arxiv.org/pdf/2101.00001")
    assert (await desk.read(f"https://{PRESS}/short")).source == "arxiv-source"
    assert world.asked("arxiv.org") == []


async def test_the_publisher_stands_in_when_arxiv_has_no_files(desk, world, make):
    world.pages["doi", "/10.5555/iclv.2021.7"] = redirect(f"https://{PRESS}/7")
    world.pages[PRESS, "/7"] = Reply(200, make.pdf())
    text = await desk.read("conf/iclv/RoeP21")
    assert (text.source, text.id) == ("publisher-pdf", "dblp:conf/iclv/RoeP21")
    world.calls.clear()
    async with Desk(transport=world.transport()) as again:
        await again.read("conf/iclv/RoeP21")
    assert world.calls == []


@pytest.mark.parametrize(
    ("reply", "why"), [("403", "HTTP 403"), ("wall", "bot check"), ("garbage", "in place of the PDF")]
)
async def test_a_wall_says_what_was_tried_and_what_to_do(desk, world, publish, reply, why):
    publish(head=DECLARED, file=REFUSALS[reply])
    world.fail("openalex", "500")
    with pytest.raises(FulltextUnavailableError, match=f"give its path.*OpenAlex.*/files/1.*{why}"):
        await desk.read(DOI)


async def test_a_publisher_that_is_down_is_not_a_paywall(desk, publish):
    publish(head=DECLARED, file=REFUSALS["503"])
    with pytest.raises(ServiceError, match="503"):
        await desk.read(DOI)


async def test_a_scan_says_so(desk, make, publish):
    publish(head=DECLARED, file=Reply(200, make.pdf("", lines=0)))
    with pytest.raises(ExtractionError, match="scan"):
        await desk.read(DOI)


async def test_a_model_picks_the_link_last_from_a_bounded_page(desk, publish):
    filler = "".join(f"<p>Notice {n} of the press to all its readers.</p>" for n in range(3000))
    publish(f'<style>p {{color: red}}</style>{filler}<button data-file="/files/1">Download</button>')
    prompts = []
    text = await desk.read(DOI, pick_link=answering(f"It is https://{PRESS}/files/1.", prompts))
    assert text.title == TITLE
    (prompt,) = prompts
    assert (len(prompt) < 21_000, "/files/1" in prompt, "color" in prompt) == (True, True, False)


@pytest.mark.parametrize(
    "answer", ["NONE", "/other.pdf", f"https://user:word@{PRESS}/files/1", "file:///a.pdf"]
)
async def test_a_models_answer_is_checked_like_any_link(desk, publish, answer):
    publish()
    with pytest.raises(FulltextUnavailableError):
        await desk.read(DOI, pick_link=answering(answer, []))


async def test_a_failing_model_leaves_the_usual_error(desk, publish):
    async def pick_link(prompt):
        raise RuntimeError("no credit")

    publish()
    with pytest.raises(FulltextUnavailableError, match="no credit"):
        await desk.read(DOI, pick_link=pick_link)


async def test_no_link_leads_to_a_private_address(world, publish):
    async def resolver(host):
        return ["127.0.0.1" if host == "inner.example.org" else "93.184.216.34"]

    inner = "https://inner.example.org"
    publish(f'<a href="{inner}/a.pdf">PDF</a>')
    async with Desk(transport=world.transport(), resolver=resolver) as desk:
        with pytest.raises(FulltextUnavailableError, match=r"a\.pdf, .*b\.pdf: .*private"):
            await desk.read(DOI, pick_link=answering(f"{inner}/b.pdf", []))
        with pytest.raises(InvalidInputError, match="allow_hosts"):
            await desk.read(f"{inner}/a.pdf")
    assert world.asked("inner.example.org") == []


async def test_a_long_article_that_is_only_a_web_page_is_read_but_an_abstract_is_not(desk, publish):
    paragraph = "<p>" + "A maze has many paths, and we count every one of them. " * 10 + "</p>"
    publish(f"<h1>{TITLE}</h1>{paragraph * 3}")
    with pytest.raises(FulltextUnavailableError):
        await desk.read(LANDING)
    publish(f"<h1>{TITLE}</h1>{paragraph * 40}")
    assert (await desk.read(LANDING)).source == "publisher-html"


@pytest.mark.parametrize("ref", [DOI, "journals/jgt/Soe19", LANDING])
async def test_the_landing_page(desk, publish, ref):
    publish("<script>track()</script>", DECLARED)
    page = await desk.landing_page(ref)
    assert (page.url, page.pdf_links, page.truncated) == (LANDING, (f"https://{PRESS}/files/1",), False)
    assert (TITLE in page.html, "track" in page.html) == (True, False)


@pytest.mark.parametrize(
    "answer",
    ['{"pdfUrl": "https:\\/\\/press.example.org\\/a.pdf"}', "[PDF](/a.pdf)", "`../a.pdf`", "See /a.pdf."],
)
def test_a_link_is_taken_from_free_text(answer):
    assert link_in_answer(answer, ParsedPage(LANDING, b"")) == f"https://{PRESS}/a.pdf"


@pytest.mark.parametrize(
    ("link", "pdf"),
    [
        ("https://aclanthology.org/N04-1001/", "https://aclanthology.org/N04-1001.pdf"),
        (
            "https://doi.org/10.18653/V1/2021.NAACL-MAIN.208",
            "https://aclanthology.org/2021.naacl-main.208.pdf",
        ),
        ("https://doi.org/10.18653/v1/n19-1423", "https://aclanthology.org/N19-1423.pdf"),
        (
            "http://papers.nips.cc/paper_files/paper/2022/hash/0a1b-Abstract-Datasets_and_Benchmarks.html",
            "http://papers.nips.cc/paper_files/paper/2022/file/0a1b-Paper-Datasets_and_Benchmarks.pdf",
        ),
        (
            "https://openaccess.thecvf.com/content/CVPR2021/html/Roe_Lanterns_CVPR_2021_paper.html",
            "https://openaccess.thecvf.com/content/CVPR2021/papers/Roe_Lanterns_CVPR_2021_paper.pdf",
        ),
        ("https://doi.org/10.24963/IJCAI.2020/513", "https://www.ijcai.org/proceedings/2020/0513.pdf"),
        ("https://ojs.example.org/j/article/view/5/6", "https://ojs.example.org/j/article/download/5/6"),
        ("https://proceedings.mlr.press/v235/roe24a.html", ""),
    ],
)
def test_venue_rules(link, pdf):
    assert pdf_by_rule(link) == pdf
