"""Large checks: whether a server keeps answering, what a repeat costs, and time and memory offline.

    ../shared/tools/upstream/run exec -- python benchmarks/large_checks.py [cancel] [repeat] [offline]

`--exe` measures another installation. Memory is the peak resident size, as Linux reports it.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from check_cost import sample
from simulator import REFDESK, cold_home, control, requests_made

ENTRIES = 10_000
REPEATS = 10
SECONDS_BEFORE_CANCEL = 5
"""After the first request, by when every entry has been started."""
DEADLINE = 4
MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([status, used.ru_utime + used.ru_stime, used.ru_maxrss])
"""


class Server:
    """`refdesk serve` over stdio, pinged without pause."""

    def __init__(self, process):
        self.process = process
        self.slowest_ping = 0
        self._numbers = count(1)
        self._answers = defaultdict(Future)
        threading.Thread(target=self._read, daemon=True).start()
        client = {"name": "benchmark", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        self.request("initialize", hello)[1].result()
        self.send(method="notifications/initialized")

    def _read(self):
        for line in self.process.stdout:
            message = json.loads(line)
            self._answers[message.get("id")].set_result(message)
        for answer in self._answers.values():
            if not answer.done():
                answer.set_exception(EOFError("The server has ended."))

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, params):
        number = next(self._numbers)
        answer = self._answers[number]
        self.send(id=number, method=method, params=params)
        return number, answer

    def check(self):
        return self.request("tools/call", {"name": "literature_check", "arguments": {"path": "large.bib"}})

    def ping_until(self, is_over):
        while not is_over():
            started = time.monotonic()
            self.request("ping", {})[1].result()
            self.slowest_ping = max(self.slowest_ping, time.monotonic() - started)
            time.sleep(0.05)

    def ping_for(self, seconds):
        end = time.monotonic() + seconds
        self.ping_until(lambda: time.monotonic() > end)

    def show(self, case):
        status = Path(f"/proc/{self.process.pid}/status").read_text(encoding="utf-8")
        peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000
        print(f"{case}: slowest ping {self.slowest_ping:.2f} s, {peak:.0f} MB, {requests_made()}", flush=True)


@contextmanager
def serving(exe, text, *, index=None, deadline=50, pace=1):
    with cold_home(pace) as home:
        if index:
            shutil.copytree(index / "data", home / "data")
        project = home / "project"
        project.mkdir()
        (project / "large.bib").write_text(text, encoding="utf-8")
        environment = os.environ | {"REFDESK_DEADLINE": str(deadline)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([exe, "serve"], cwd=project, env=environment, **pipes) as process:
            try:
                yield Server(process)
            finally:
                process.kill()


def cancel(exe, text, index):
    for case in ("live", "with the index", "dblp refusing"):
        with serving(exe, text, index=index if case == "with the index" else None) as server:
            if case == "dblp refusing":
                control("/fault", {"service": "dblp_sparql", "mode": "403"})
            number, _ = server.check()
            server.ping_until(requests_made)
            server.ping_for(SECONDS_BEFORE_CANCEL)
            server.send(method="notifications/cancelled", params={"requestId": number})
            server.ping_for(3)
            server.show(f"cancel, {case}")


def repeat(exe, text):
    """The single call is given as long as the repeats took, since requests go on at the services' pace."""
    with serving(exe, text, deadline=DEADLINE) as server:
        started = time.monotonic()
        for _ in range(1 + REPEATS):
            server.ping_until(server.check()[1].done)
        seconds = time.monotonic() - started
        server.show(f"a call and {REPEATS} repeats, {seconds:.0f} s")
    with serving(exe, text, deadline=DEADLINE) as server:
        server.check()
        server.ping_for(seconds)
        server.show(f"one call, {seconds:.0f} s")


def offline(exe, index):
    for entries, options in ((5000, []), (50_000, []), (50_000, ["--json"])):
        path = index / f"{entries}.bib"
        # Linux would count this process's own peak as its child's, but for the small process in between.
        command = [exe, "check", "--offline", *options, path]
        environment = os.environ | {"REFDESK_HOME": str(index)}
        shutil.rmtree(index / "cache", ignore_errors=True)
        started = time.monotonic()
        done = subprocess.run(
            [sys.executable, "-c", MEASURE, *command], env=environment, capture_output=True, check=True
        )
        status, cpu, peak = json.loads(done.stdout)
        print(
            f"offline, {entries:,} entries {' '.join(options)}: {time.monotonic() - started:.1f} s, "
            f"{cpu:.1f} s of CPU, {peak / 1000:.0f} MB, status {status}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["cancel", "repeat", "offline"])
    parser.add_argument("--exe", default=REFDESK)
    options = parser.parse_args()
    with cold_home(pace=0) as index:
        if options.parts != ["repeat"]:
            subprocess.run([options.exe, "index", "build"], capture_output=True, check=True)
        if "cancel" in options.parts:
            cancel(options.exe, sample(ENTRIES), index)
        if "repeat" in options.parts:
            repeat(options.exe, sample(ENTRIES))
        if "offline" in options.parts:
            for entries in (5000, 50_000):
                (index / f"{entries}.bib").write_text(sample(entries), encoding="utf-8")
            offline(options.exe, index)


if __name__ == "__main__":
    main()
