"""The plugin in the real DeepSeek Harness. These run only with TEST_DSH set: see `.ci/harness`."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness.rig import CHECKOUT, DSH, MODEL_KEY, Harness
from harness.scripted import Model
from hosts import scenario
from hosts.scenario import EVERY_TOOL, LANTERNS, MAPS, SAVED, eventually
from PIL import Image

pytestmark = pytest.mark.skipif(not DSH, reason="TEST_DSH is not set")

PROBE = {"insert": [{"id": "probe", "name": str(Path(__file__).with_name("probe.mjs"))}]}


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    command = [shutil.which("npm"), "pack", "--silent", "--pack-destination", folder]
    subprocess.run(command, cwd=CHECKOUT, check=True, capture_output=True)
    return str(next(folder.iterdir()))


@pytest.fixture(scope="module")
def harness(tmp_path_factory, tarball):
    harness = Harness(tmp_path_factory.mktemp("dsh"))
    harness.plugin("add", tarball)
    return harness


@pytest.fixture
def model(served):
    scenario.publish_sources(served)
    with Model().serving() as model:
        yield model


def call_every_tool(chat, workspace):
    assert set(EVERY_TOOL) <= set(chat.tools)
    answers = chat.call_together(*((name, arguments) for name, (arguments, _) in EVERY_TOOL.items()))
    for answer, (_, expected) in zip(answers, EVERY_TOOL.values(), strict=True):
        assert expected in answer
    assert "A wick draws oil" in (workspace / SAVED).read_text(encoding="utf-8")


def start_job(chat, query):
    return re.search(r"literature-fulltext-\w+", chat.call("literature_fulltext", query=query))[0]


def test_installs_from_a_git_url_and_is_removed_again(tmp_path_factory, tmp_path, model):
    harness = Harness(tmp_path_factory.mktemp("dsh"))
    harness.plugin("add", "git+" + CHECKOUT.as_uri())
    with harness.conversation(model, tmp_path) as chat:
        call_every_tool(chat, tmp_path)
    assert not list(harness.home.glob("profiles/*/node_modules/refdesk/.venv"))

    own_patch = harness.home / "profiles/headless/cordis.patch.yml"
    own_patch.write_text("- id: refdesk\n  config:\n    searchMaxResults: 20\n", encoding="utf-8")
    assert "searchMaxResults: 20" in harness.run("--profile", "headless", "--dump-config")

    harness.plugin("remove", "refdesk")
    with harness.conversation(model, tmp_path) as chat:
        assert "read" in chat.tools
        assert not set(EVERY_TOOL) & set(chat.tools)


def test_the_tarball_gives_every_tool_and_the_service(harness, model, served, tmp_path):
    with harness.conversation(model, tmp_path, [PROBE]) as chat:
        call_every_tool(chat, tmp_path)
        assert chat.call("arxiv_get", id="hello").startswith("Error: ARXIV_BAD_ID: ")

        def probe(method, argument):
            return json.loads(chat.call("probe", method=method, input=argument))

        assert probe("search", {"query": "garden mazes"})["records"][0]["venue"] == "J. Garden Theory"
        assert probe("resolveRecord", LANTERNS)["dblpKey"] == "conf/iclv/RoeP21"
        assert probe("bibtex", MAPS)["source"] == "arxiv"
        assert "A wick draws oil" in probe("fulltext", MAPS)["files"][0]["content"]
        page = scenario.publish_puzzling_page(served)
        assert "Read on" in probe("landingPage", page)

        # The harness's model is asked for the link, in a request without tools, and its answer is followed.
        model.side_answer = served.urls["publisher"] + "/get/7"
        chat.call("literature_read", query=page)
        assert any("Read on" in json.dumps(request) for request in model.side_requests)
        assert "/get/7" in [call.path for call in served.asked("publisher")]


def test_jobs_are_collected_and_killed(harness, model, served, tmp_path):
    with harness.conversation(model, tmp_path) as chat:
        collected = chat.call("job_output", job_id=start_job(chat, LANTERNS), wait=True, timeout_ms=200_000)
        assert str(tmp_path / SAVED) in collected
        assert "completed" in collected

        failed = chat.call("job_output", job_id=start_job(chat, "2101.99999"), wait=True)
        assert "LITERATURE_NO_RESULT" in failed

        with scenario.stalling(served, f"/src/{MAPS}") as arrived:
            job = start_job(chat, MAPS)
            assert arrived.wait(60)
            if harness.run("--version").startswith("0.2"):  # 0.1 shows no progress
                assert "arXiv" in chat.call("job_output", job_id=job)
            chat.call("job_kill", job_id=job)
            assert "killed" in chat.call("job_output", job_id=job, wait=True)
        # A job that had lived on would save its files as this call gets the same download.
        assert "Wicks" in chat.call("literature_read", query=MAPS)
    assert [folder.name for folder in (tmp_path / "literature").iterdir()] == [f"arxiv_{LANTERNS}"]


def test_read_only_mode_refuses_every_write(harness, model, tmp_path):
    (tmp_path / "refs.bib").write_text(scenario.BIBLIOGRAPHY, encoding="utf-8")
    with harness.conversation(model, tmp_path, DSH_PERMISSION_MODE="read-only") as chat:
        answers = chat.call_together(
            ("literature_fulltext", {"query": LANTERNS, "run_in_background": False}),
            ("literature_bibtex", {"query": LANTERNS, "addTo": "refs.bib"}),
            ("literature_check", {"path": "refs.bib", "fix": True}),
        )
        assert all("read-only" in answer for answer in answers), answers
        assert "A wick draws oil" in chat.call("literature_read", query=LANTERNS, section="Wicks")
    assert [path.name for path in tmp_path.iterdir()] == ["refs.bib"]
    assert (tmp_path / "refs.bib").read_text(encoding="utf-8") == scenario.BIBLIOGRAPHY


@pytest.mark.skipif(not Path("/proc/self/environ").exists(), reason="needs /proc")
def test_the_row_applies_and_the_worker_has_no_key_and_dies_with_the_harness(
    harness, model, served, tmp_path
):
    row = {"id": "refdesk", "config": {"tools": ["arxiv_search", "arxiv_get"], "userAgent": "roe-lab"}}
    chat = model.chat()
    with harness.running(model, tmp_path, [chat.task], [row]) as chat.process:
        assert set(EVERY_TOOL) & set(chat.tools) == {"arxiv_search", "arxiv_get"}
        assert "Sparse Lanterns" in chat.call("arxiv_get", id=LANTERNS)
        assert served.asked("arxiv_api")[0].headers["user-agent"].startswith("roe-lab refdesk/")
        (environment,) = harness.workers().values()
        assert "REFDESK_HOME=" in environment
        assert MODEL_KEY not in environment
        chat.process.kill()
        assert eventually(lambda: not harness.workers())


def test_two_web_conversations_keep_to_their_own_workspaces(tmp_path_factory, tmp_path, model, tarball):
    harness = Harness(tmp_path_factory.mktemp("dsh"), "web")
    if not harness.run("--version").startswith("0.2"):
        pytest.skip("this speaks the browser API of 0.2")
    harness.plugin("add", tarball)
    first, second = tmp_path / "first", tmp_path / "second"
    with harness.browser(model, tmp_path) as converse:
        one, other = converse(first), converse(second)
        call_every_tool(one, first)
        collected = other.call("job_output", job_id=start_job(other, MAPS), wait=True)
        assert str(second / "literature") in collected
        assert "outside the workspace" in other.call(
            "literature_bibtex", query=MAPS, addTo=str(first / "x.bib")
        )
        assert "added to refs.bib" in one.call("literature_bibtex", query=MAPS, addTo="refs.bib")
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/literature/*")) == [
        f"first/literature/arxiv_{LANTERNS}",
        f"second/literature/arxiv_{MAPS}",
    ]
    assert list(tmp_path.rglob("*.bib")) == [first / "refs.bib"]


def test_a_figure_reaches_a_model_that_takes_images(harness, model, tmp_path):
    Image.new("RGB", (30, 20), "red").save(tmp_path / "a.png")
    (tmp_path / "a.tex").write_text(r"\begin{figure}\includegraphics{a}\caption{A lamp}\end{figure}")
    with harness.conversation(model, tmp_path) as chat:
        assert "Attached: 1 picture" in chat.call("literature_read", query="a.tex", section="Figure 1")
        assert '"type": "image"' in json.dumps(chat.wait()["messages"])
