"""A figure's picture: asked for by name, and saved with the paper."""

import io
import json
import random
import re

import pytest
from fakes import Reply
from PIL import Image

from refdesk.cli.main import main
from refdesk.desk import Desk
from refdesk.errors import FulltextUnavailableError, NotFoundError
from refdesk.tools.base import Call
from refdesk.tools.registry import TOOLS

ID = "2101.00001v2"
RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
CAPTION = "The lantern from above"
PROSE = "Lanterns are counted by hand in most of the places that we have visited. " * 5
TIKZ = r"\begin{tikzpicture}\node {wick};\end{tikzpicture}"


def encoded(image, format="png", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def plain(colour, format="png", size=(60, 40)):
    return encoded(Image.new("RGB", size, colour), format)


def middle(data):
    with Image.open(io.BytesIO(data)) as image:
        pixel = image.convert("RGB").getpixel((image.width // 2, image.height // 2))
    return tuple(round(level / 255) * 255 for level in pixel)


def body(*contents):
    figures = (rf"\begin{{figure}}{each}\caption{{{CAPTION}}}\end{{figure}}" for each in contents)
    return rf"\section{{One}} {PROSE}" + "\n\n" + "\n\n".join(figures)


def graphic(name):
    return rf"\includegraphics{{{name}}}"


def printed(make, caption=CAPTION):
    """A page with a blue figure under its text."""
    figure = b"0 0 1 rg 100 400 200 150 re f 0 g "
    figure += f"BT /F 9 Tf 100 385 Td (Figure 1: {caption}) Tj ET\n".encode()
    pdf = make.pdf().replace(b"\nendstream", figure + b"\nendstream")
    return re.sub(rb"/Length (\d+)", lambda old: b"/Length %d" % (int(old[1]) + len(figure)), pdf)


def page_with(make, *sources):
    figures = "".join(
        f'<figure class="ltx_figure"><img src="{source}"><figcaption class="ltx_caption">'
        f'<span class="ltx_tag ltx_tag_figure">Figure {number}: </span>{CAPTION}</figcaption></figure>'
        for number, source in enumerate(sources, 1)
    )
    page = make.html().replace(b"</section>", f"{figures}</section>".encode())
    return page.replace(b"<body>", f'<head><base href="/html/{ID}/"></head><body>'.encode())


def links_in(saved):
    paper = saved.files[0].path
    return [paper.parent / link for link in re.findall(r"!\[image\]\((.*?)\)", paper.read_text("utf-8"))]


@pytest.fixture
def source(make, offer):
    def put(contents, files, **forms):
        offer(src=make.tar({"main.tex": make.tex(body=body(*contents))} | files), **forms)

    return put


@pytest.mark.parametrize("isolated", [False, True])
@pytest.mark.parametrize("suffix", ["png", "jpeg", "pdf"])
async def test_a_figure_comes_from_the_archive_without_another_request(
    world, source, downloads, suffix, isolated
):
    source(
        [graphic("a"), graphic("figs/b c")], {"a.png": plain(RED), f"figs/b c.{suffix}": plain(BLUE, suffix)}
    )
    for part, colour in (("Figure 1", RED), ("fig. 2", BLUE)):
        async with Desk(transport=world.transport(), isolated=isolated) as desk:
            found = await desk.pictures(ID, part)
        assert ([middle(each.data) for each in found.pictures], found.warnings) == ([colour], [])
    assert downloads() == ["export src"]


async def test_the_page_that_a_figure_takes_of_a_pdf_is_the_one_shown(desk, source):
    red, blue = (Image.new("RGB", (60, 40), colour) for colour in (RED, BLUE))
    both = encoded(red, "pdf", save_all=True, append_images=[blue])
    source([r"\includegraphics[width=3cm, page=2]{both}"], {"both.pdf": both})
    assert middle((await desk.pictures(ID, "Figure 1")).pictures[0].data) == BLUE


async def test_transparency_goes_on_white(desk, source, workspace):
    source([graphic("a")], {"a.png": encoded(Image.new("RGBA", (9, 9), (0, 0, 0, 0)))})
    assert middle((await desk.pictures(ID, "Figure 1")).pictures[0].data) == WHITE
    assert middle(links_in(await desk.fulltext(ID, workspace=workspace))[0].read_bytes()) == WHITE


async def test_a_tool_bounds_pixels_bytes_and_number(desk, source, workspace):
    noise = encoded(Image.frombytes("L", (2000, 600), random.Random(1).randbytes(1_200_000)))
    files = {f"{n}.png": noise if n < 2 else plain(RED) for n in range(10)}
    source(["".join(map(graphic, files))], files)
    arguments = {"query": ID, "section": "Figure 1"}
    result = await TOOLS["literature_read"].call(desk, arguments, Call(workspace, 50, shows_pictures=True))
    assert len(result.pictures) == len(result.value["pictures"]) == 8
    assert sum(len(each.data) for each in result.pictures) <= 700_000
    assert max(each.width for each in result.pictures) <= 1568
    assert "after the first 8 are left out" in result.text


async def test_a_host_without_pictures_is_told_how_to_get_them(desk, source, workspace):
    source([graphic("a")], {"a.png": plain(RED)})
    arguments = {"query": ID, "section": "Figure 1"}
    result = await TOOLS["literature_read"].call(desk, arguments, Call(workspace, 50))
    assert not result.pictures
    assert CAPTION in result.text
    assert "literature_fulltext saves" in result.text


@pytest.mark.parametrize("format", ["png", "pdf"])
async def test_too_many_pixels_are_refused(world, source, format):
    source([graphic("a")], {f"a.{format}": plain(RED, format)})
    async with Desk(transport=world.transport(), image_max_pixels=2000) as desk:
        found = await desk.pictures(ID, "Figure 1")
    assert not found.pictures
    assert "image_max_pixels" in found.warnings[0]


@pytest.mark.parametrize("content", [TIKZ, graphic("a.eps"), "$$x$$"])
async def test_arxivs_pdf_stands_in_for_what_cannot_be_drawn(desk, make, source, downloads, content):
    source([content], {"a.eps": b"%!PS-Adobe-3.0"}, pdf=printed(make))
    for _ in range(2):
        found = await desk.pictures(ID, "Figure 1")
        assert ([middle(each.data) for each in found.pictures], found.warnings) == ([BLUE], [])
    assert downloads() == ["export src", "export pdf"]


async def test_another_figure_of_that_number_does_not_stand_in(desk, make, source):
    source([TIKZ], {}, pdf=printed(make, "Oil that is used in a week"))
    found = await desk.pictures(ID, "Figure 1")
    assert not found.pictures
    assert "could not stand in" in found.warnings[1]


async def test_a_page_of_the_pdf(desk, make, source, tmp_path):
    source([], {}, pdf=printed(make))
    (page,) = (await desk.pictures(ID, "PDF page 1")).pictures
    assert round(page.width / page.height, 2) == round(612 / 792, 2)
    with pytest.raises(NotFoundError, match="last is 1"):
        await desk.pictures(ID, "pdf page 2")
    (tmp_path / "a.tex").write_bytes(make.tex())
    with pytest.raises(FulltextUnavailableError, match="no PDF"):
        await desk.pictures(tmp_path / "a.tex", "PDF page 1")


async def test_saving_links_the_images_in_use_and_names_the_rest(desk, source, workspace):
    used = {"a/x.pdf": plain(RED, "pdf"), "b/x.png": plain(BLUE, "jpeg")}
    refused = {"c.svg": b"<svg><script/></svg>", "d.eps": b"%!PS", "e.png": b"#!/bin/sh"}
    source(map(graphic, [*used, *refused, "absent.png"]), used | refused | {"unused.png": plain(RED)})
    saved = await desk.fulltext(ID, workspace=workspace)
    images = links_in(saved)
    assert [(path.name, middle(path.read_bytes())) for path in images] == [("x.png", RED), ("x-2.jpeg", BLUE)]
    assert {path for path in workspace.root.rglob("*.*") if path.parent.name == "images"} == set(images)
    for name in (*refused, "absent.png"):
        assert f"[image not saved: {name}]" in saved.files[0].path.read_text("utf-8")
        assert name in " ".join(saved.warnings)


@pytest.mark.parametrize(("content", "named"), [(TIKZ, "1 drawing"), (graphic("a.eps"), "a.eps")])
async def test_saving_says_how_to_get_a_figure_that_it_lacks(
    desk, source, workspace, downloads, content, named
):
    source([content], {"a.eps": b"%!PS"})
    missing, advice = (await desk.fulltext(ID, workspace=workspace)).warnings
    assert (named in missing, "--image" in advice, downloads()) == (True, True, ["export src"])
    assert (await desk.fulltext(ID, images=False, workspace=workspace)).warnings == []


async def test_saving_again_needs_no_archive_and_keeps_an_edit(desk, source, workspace, monkeypatch):
    source([graphic("a")], {"a.pdf": plain(RED, "pdf")})
    (image,) = links_in(await desk.fulltext(ID, workspace=workspace))
    with monkeypatch.context() as patch:
        patch.delattr("refdesk.full_text.originals.Originals.content")
        again = await desk.fulltext(ID, workspace=workspace)
    assert (links_in(again), again.warnings) == ([image], [])
    image.write_bytes(plain(BLUE))
    assert "Edited since saving" in (await desk.fulltext(ID, workspace=workspace)).warnings[0]
    assert middle(image.read_bytes()) == BLUE


async def test_a_local_image_that_has_changed_is_saved_anew(desk, make, workspace):
    (workspace.root / "a.tex").write_bytes(make.tex(body=body(graphic("a"))))
    for colour, size in ((RED, (9, 9)), (BLUE, (90, 90))):
        (workspace.root / "a.png").write_bytes(plain(colour, size=size))
        assert middle(links_in(await desk.fulltext("a.tex", workspace=workspace))[0].read_bytes()) == colour


async def test_a_mark_in_a_listing_stays_text(desk, make, offer, workspace):
    offer(src=make.source(body=body() + "\\begin{verbatim}\n![image](a.png)\n\\end{verbatim}"))
    saved = await desk.fulltext(ID, workspace=workspace)
    assert (saved.files[0].path.read_text("utf-8"), saved.warnings) == (saved.text.markdown, [])


async def test_the_pdf_is_saved_on_request(desk, make, source, offer, workspace):
    source([], {})
    assert "The PDF was not saved" in (await desk.fulltext(ID, pdf=True, workspace=workspace)).warnings[0]
    offer(pdf=make.pdf())
    result = await TOOLS["literature_fulltext"].call(desk, {"query": ID, "pdf": True}, Call(workspace, 50))
    assert (result.value["files"][-1]["kind"], result.value["warnings"]) == ("pdf", [])
    assert next(workspace.root.rglob("paper.pdf")).read_bytes() == make.pdf()


async def test_a_pages_images_are_fetched_only_when_needed_and_once(world, desk, make, offer, workspace):
    offer(html=page_with(make, "x1.png", "gone.png"))
    world.pages["arxiv_api", f"/html/{ID}/x1.png"] = Reply(200, plain(RED))
    await desk.read(ID)
    assert not [call for call in world.calls if call.path.endswith(".png")]
    for _ in range(2):
        saved = await desk.fulltext(ID, workspace=workspace)
        assert [middle(path.read_bytes()) for path in links_in(saved)] == [RED]
        assert "gone.png" in saved.warnings[0]
    assert middle((await desk.pictures(ID, "Figure 1")).pictures[0].data) == RED
    assert len([call for call in world.calls if call.path.endswith(".png")]) == 2


async def test_the_main_site_is_asked_for_one_figure_but_not_for_all(world, desk, make, offer, workspace):
    offer(host="arxiv_web", html=page_with(make, "x1.png"))
    world.pages["arxiv_web", f"/html/{ID}/x1.png"] = Reply(200, plain(RED))
    saved = await desk.fulltext(ID, workspace=workspace)
    assert any("x1.png" in warning and "main site" in warning for warning in saved.warnings)
    assert not [call for call in world.calls if call.path.endswith(".png")]
    assert middle((await desk.pictures(ID, "Figure 1")).pictures[0].data) == RED


async def test_a_pages_image_passes_the_address_guard(world, make, offer, workspace):
    async def resolve(host):
        return ["127.0.0.1"]

    offer(html=page_with(make, "https://inside.example.org/a.png"))
    world.pages["inside.example.org", "/a.png"] = Reply(200, plain(RED))
    async with Desk(transport=world.transport(), resolver=resolve) as desk:
        saved = await desk.fulltext(ID, workspace=workspace)
    assert (links_in(saved), world.asked("inside.example.org")) == ([], [])
    assert "private" in saved.warnings[0]


@pytest.mark.parametrize("form", ["tex", "html"])
async def test_a_local_file_reaches_no_image_outside_or_hidden(world, desk, make, workspace, form):
    folder = workspace.root / "paper"
    (folder / ".private").mkdir(parents=True)
    outside = workspace.root / "outside.png"
    for path in (outside, folder / ".private/a.png"):
        path.write_bytes(plain(RED))
    (folder / "own.png").write_bytes(plain(BLUE))
    (folder / "link.png").symlink_to(outside)
    names = ["own.png", "../outside.png", outside, ".private/a.png", "link.png", "https://example.org/a.png"]
    content = make.tex(body=body(*map(graphic, names))) if form == "tex" else page_with(make, *names)
    (folder / f"a.{form}").write_bytes(content)
    saved = await desk.fulltext(f"paper/a.{form}", workspace=workspace)
    assert ([middle(path.read_bytes()) for path in links_in(saved)], world.calls) == ([BLUE], [])


def test_the_command_saves_each_picture_and_spares_other_files(make, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {"main.tex": make.tex(body=body(graphic("a") + graphic("b")))}
    (tmp_path / "a.tgz").write_bytes(make.tar(files | {"a.jpg": plain(RED, "jpeg"), "b.png": plain(BLUE)}))
    command = ["read", "a.tgz", "--section", "Figure 1", "--json", "--image"]
    assert main([*command, "out.png"]) == 0
    assert [each["mediaType"] for each in json.loads(capsys.readouterr().out)["pictures"]] == [
        "image/png"
    ] * 2
    assert [middle((tmp_path / name).read_bytes()) for name in ("out.png", "out-2.png")] == [RED, BLUE]
    (tmp_path / "out-2.png").write_bytes(b"Mine")
    assert (main([*command, "out.png"]), main([*command, "notes.txt"])) == (2, 2)
    assert (tmp_path / "out-2.png").read_bytes() == b"Mine"
