"""A repeat joins the work of a call that passed its deadline, and large calls leave the loop free."""

import asyncio
import json

import pytest

from refdesk.checking import checker
from refdesk.checking.report import Finding, Report
from refdesk.cli import check
from refdesk.errors import RateLimitedError, UnavailableError
from refdesk.hosts.dsh.worker import Worker
from refdesk.lookup import jobs as running
from refdesk.sources.dblp.source import Dblp
from refdesk.tools.base import Call, Result, Tool
from refdesk.tools.params import Params
from refdesk.workspace import Workspace

SOON = 0.01
MAZES = """@article{mazes, title={Counting Paths in Garden Mazes}, author={Sam Soe},
  journal={J. Garden Theory}, year={2019}}
"""


def invented(count):
    return "".join(
        f"@article{{k{n}, title={{Kites of Kind {n}}}, author={{Pat Moe}}, journal={{Kites}}}}\n"
        for n in range(count)
    )


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.002)


def parts_running():
    return {task for task in asyncio.all_tasks() if task.get_coro().__qualname__ == "_Work._run"}


async def test_repeats_of_a_check_start_nothing_and_a_cancelled_one_stops_it_all(held, world):
    desk, _ = held
    await desk.check(text=invented(200), timeout=SOON)
    await until(lambda: len(parts_running()) == 200)
    first = parts_running()
    for _ in range(3):
        report = await desk.check(text=invented(200), timeout=SOON)
        assert all(entry.pending for entry in report.entries)
    assert parts_running() == first
    heard = asyncio.create_task(desk.check(text=invented(200)))
    await until(lambda: any(work.callers for work in desk._runner._works.values()))
    heard.cancel()
    await until(lambda: not parts_running())
    assert not desk.context.one(Dblp).live.has_lookups()
    assert not world.calls


async def test_a_large_call_starts_and_wakes_a_few_tasks_at_each_turn(desk, world, monkeypatch):
    world.fail("dblp_sparql", "403")
    steps, ask = [0], desk.context.one(Dblp).live.ask

    async def counted(*asks, **options):
        steps[-1] += 1
        try:
            return await ask(*asks, **options)
        finally:
            steps[-1] += 1

    monkeypatch.setattr(desk.context.one(Dblp).live, "ask", counted)
    checking = asyncio.create_task(desk.bibtex_many([f"conf/x/Moe{n}" for n in range(300)]))
    while not checking.done():
        steps.append(0)
        await asyncio.sleep(0)
    assert sum(steps) == 600
    assert max(steps) <= 2
    assert len(world.calls) == 1


async def test_an_edited_file_is_judged_as_it_now_is_and_keeps_the_work_on_the_rest(held, tmp_path):
    desk, go = held
    path = tmp_path / "refs.bib"
    path.write_text(MAZES + invented(1))
    await desk.check(path, timeout=SOON)
    first = parts_running()
    path.write_text(MAZES.replace("2019", "2009") + invented(1))
    await desk.check(path, timeout=SOON)
    assert (len(parts_running()), len(parts_running() & first)) == (2, 1)
    go.set()
    assert [problem.field for problem in (await desk.check(path)).entries[0].problems] == ["year"]


async def test_a_repeated_batch_adds_its_entry_once(held, world, tmp_path):
    desk, go = held
    path = tmp_path / "refs.bib"
    for _ in range(3):
        await desk.bibtex_many(["journals/jgt/Soe19"], add_to=path, timeout=SOON)
    assert len(parts_running()) == 1
    go.set()
    await asyncio.gather(*(desk.bibtex_many(["journals/jgt/Soe19"], add_to=path) for _ in range(2)))
    assert path.read_text().count("@article") == 1
    assert len(world.calls) == 1


async def test_an_entry_left_unchecked_by_an_outage_is_asked_about_again(held, world):
    desk, go = held
    world.fail("dblp_sparql", "garbage")
    await desk.check(text=MAZES, timeout=SOON)
    go.set()
    await until(lambda: not parts_running())
    world.fail("dblp_sparql", None)
    assert (await desk.check(text=MAZES)).counts == {"ok": 1}


class Arguments(Params):
    query: str


class Slow:
    """A tool that counts its runs, and ends when it is told to."""

    def __init__(self, desk, folder):
        self.runs, self.go, self.failure = 0, asyncio.Event(), None
        self._desk, self._folder = desk, folder
        self._tool = Tool(name="slow", title="", description="", params=Arguments, run=self._run)

    async def _run(self, desk, arguments, call):
        self.runs += 1
        number = self.runs
        await self.go.wait()
        if self.failure:
            raise self.failure
        return Result({}, f"run {number}")

    async def call(self, query="a", deadline=SOON, folder=None):
        call = Call(Workspace(folder or self._folder), deadline)
        return (await self._tool.call(self._desk, {"query": query}, call)).text

    async def finish(self):
        self.go.set()
        await until(lambda: not parts_running())


@pytest.fixture
def slow(desk, tmp_path):
    return Slow(desk, tmp_path)


async def test_a_tool_is_joined_and_its_result_collected_once(slow):
    for _ in range(3):
        assert "repeat the call" in await slow.call()
    await slow.finish()
    assert [await slow.call(deadline=None) for _ in range(2)] == ["run 1", "run 2"]


async def test_other_arguments_and_workspaces_are_not_shared(slow, tmp_path):
    await asyncio.gather(slow.call("a"), slow.call("b"), slow.call("a", folder=tmp_path / "other"))
    await until(lambda: slow.runs == 3)


@pytest.mark.parametrize(("name", "edited"), [("paper.pdf", "paper.pdf"), ("main.tex", "included.tex")])
async def test_a_file_edited_between_calls_is_read_again(slow, tmp_path, name, edited):
    (tmp_path / name).write_text("before")
    await slow.call(name)
    await slow.finish()
    (tmp_path / edited).write_text("after")
    assert await slow.call(name, deadline=None) == "run 2"


async def test_cancelling_one_caller_leaves_the_work_to_the_other(slow):
    first, second = (asyncio.create_task(slow.call(deadline=None)) for _ in range(2))
    await until(lambda: slow.runs)
    first.cancel()
    await asyncio.wait([first])
    await asyncio.sleep(SOON)
    slow.go.set()
    assert await second == "run 1"


async def test_an_error_is_not_kept(slow):
    slow.failure = UnavailableError("It is down.")
    await slow.call()
    await slow.finish()
    slow.failure = None
    assert await slow.call(deadline=None) == "run 2"


async def test_only_the_latest_uncollected_results_are_kept(slow):
    for number in range(running.MOST_KEPT + 1):
        await slow.call(f"q{number}")
    await slow.finish()
    assert await slow.call("q1", deadline=None) == "run 2"
    assert await slow.call("q0", deadline=None) == f"run {running.MOST_KEPT + 2}"


async def test_uncollected_results_expire(slow, desk, monkeypatch):
    monkeypatch.setattr(running, "SECONDS_KEPT", 0)
    await slow.call()
    await slow.finish()
    await until(lambda: not desk._runner._works)
    assert await slow.call(deadline=None) == "run 2"


async def test_work_without_a_name_is_never_shared(desk):
    for _ in range(2):
        with pytest.raises(RateLimitedError):
            await desk.within(SOON, asyncio.Event().wait)
    await until(lambda: len(parts_running()) == 2)


async def test_the_dsh_worker_lets_an_id_be_used_again_at_once(served):
    answers, faults = [], []
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(lambda _, context: faults.append(context))
    call = {"id": 1, "tool": "literature_bibtex", "input": {}, "place": {}}

    def send(message):
        answers.append(message)
        if len(answers) == 1:
            loop.call_soon(worker.receive, call)

    worker = Worker({}, send)
    worker.receive(call)
    await until(lambda: len(answers) == 2)
    await worker.close()
    assert not faults


async def test_a_repeat_parses_nothing_again_and_holds_nothing_once_collected(held, monkeypatch):
    desk, go = held
    parsed, read = [], checker.read_entries
    monkeypatch.setattr(checker, "read_entries", lambda files: parsed.append(1) or read(files))
    for _ in range(3):
        await desk.check(text=MAZES, timeout=SOON)
    go.set()
    assert (await desk.check(text=MAZES)).counts == {"ok": 1}
    assert len(parsed) == 1
    await until(lambda: not desk._checker._loaded)


async def test_a_repeated_fix_edits_once(held, tmp_path):
    desk, go = held
    path = tmp_path / "refs.bib"
    path.write_text(MAZES.replace("2019", "2009"))
    assert not (await desk.fix(path, write=True, accept="mazes", timeout=SOON)).written
    go.set()
    fixes = [await desk.fix(path, write=True, accept="mazes") for _ in range(2)]
    assert [len(fix.written) for fix in fixes] == [1, 0]
    assert "2019" in path.read_text()


def test_a_large_report_is_the_same_json_an_entry_at_a_time(monkeypatch, capsys):
    report = Report([Finding("ok", key="a"), Finding("not_found", key="é")], ["b"], ["Careful."])
    monkeypatch.setattr(check, "_MANY_ENTRIES", 1)
    check._print_report_json(report)
    assert json.loads(capsys.readouterr().out) == report.to_json()
