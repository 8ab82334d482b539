"""Fetching papers at the real paces, reading sections in a running server, and what bad or large files cost.

    unshare -n sh -c 'ip link set lo up; UV_OFFLINE=1 ../shared/tools/upstream/run exec -- \\
        .venv/bin/python benchmarks/fulltext_fetching.py [export] [main] [sections] [files]'

The network namespace keeps links in real records from leading anywhere. `main` takes over a minute, because
the main site allows one request in 15 s.
"""

import gzip
import io
import json
import os
import subprocess
import sys
import tarfile
import threading
import time
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from statistics import median

from simulator import REFDESK, SHARED, cold_home, requests_made, reset

SETS = {
    "three with source": ["1911.02782", "2403.16437", "1206.5501"],
    "several files, one file, PDF only": ["1911.02782", "1206.5501", "2403.16424"],
}
ON_MAIN = {"three with HTML": ["2107.06499", "2305.18290", "2402.00838"], "one with PDF only": ["2403.16424"]}


def fetch_twice(name, ids):
    with cold_home() as home:
        for state in ("cold", "again"):
            reset()
            started = time.perf_counter()
            printed = subprocess.check_output([REFDESK, "fulltext", *ids, "--json"], cwd=home)
            seconds = time.perf_counter() - started
            sources = [result["source"] for result in json.loads(printed)["results"]]
            print(f"{name}, {state}: {seconds:.2f} s, requests {requests_made()}, {sources}")


def export():
    for name, ids in SETS.items():
        fetch_twice(name, ids)


@contextmanager
def export_host_without_files(redirects):
    """Passes queries on to the simulator, and answers for files with a 404 or a redirect to the main site."""
    api, web = os.environ["REFDESK_ARXIV_API_URL"], os.environ["REFDESK_ARXIV_WEB_URL"]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_query = self.path.startswith("/api/")
            query = urllib.request.Request(api + self.path, headers={"Accept": self.headers["Accept"]})
            body = urllib.request.urlopen(query).read() if is_query else b""
            self.send_response(200 if is_query else 301 if redirects else 404)
            self.send_header("Location", web + self.path)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ["REFDESK_ARXIV_API_URL"] = f"http://127.0.0.1:{server.server_port}"
        yield
        os.environ["REFDESK_ARXIV_API_URL"] = api
        server.shutdown()


def main():
    for redirects, how in ((True, "redirect"), (False, "404")):
        with export_host_without_files(redirects):
            for name, ids in ON_MAIN.items():
                fetch_twice(f"main site after a {how}, {name}", ids)


@contextmanager
def mcp_server(home):
    """Yields a function that calls `literature_read`, and gives the result and the seconds that it took."""
    command, numbers = [REFDESK, "serve", "--workspace", home], count()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=-1) as server:

        def send(message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            server.stdin.flush()

        def ask(method, **params):
            started = time.perf_counter()
            send({"id": next(numbers), "method": method, "params": params})
            while "id" not in (reply := json.loads(server.stdout.readline())):
                pass
            return reply["result"], time.perf_counter() - started

        client = {"name": "benchmark", "version": "0"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send({"method": "notifications/initialized"})
        yield lambda **arguments: ask("tools/call", name="literature_read", arguments=arguments)


def sections():
    ways = ({"section": "1"}, {"section": "conclusions"}, {"page": 2}, {"find": "training data"}, {})
    with cold_home(pace=0) as home, mcp_server(home) as read:
        for paper in ("1911.02782", "2305.18290", "2501.12948", "1009.5025"):
            print(f"{paper}: first read {read(query=paper)[1]:.2f} s")
            for way in ways:
                times = [1000 * read(query=paper, **way)[1] for _ in range(30)]
                print(f"  {way or 'outline'}: first {times[0]:.1f} ms, median {median(times):.1f} ms")


def tex(body):
    return f"\\documentclass{{article}}\\begin{{document}}{body}\\end{{document}}".encode()


def tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def files():
    section = "\\section{Part}" + "Some \\emph{words} and $x^2$ make a sentence. " * 200 + "\n\n"
    pdf = (SHARED / "data/papers/pdf/2107.06499.pdf").read_bytes()
    inputs = {
        "small.tex": tex("A few words."),
        "0.5-MB.tex": tex(section * 55),
        "5-MB.tex": tex(section * 550),
        "unpacks-to-4-GB.gz": gzip.compress(bytes(100_000_000)) * 40,
        "30000-members.tgz": tar({f"{n}.tex": b"x" for n in range(30_000)}),
        "include-cycle.tgz": tar({"a.tex": tex("Words. \\input{b}"), "b.tex": b"\\input{a}\\input{b}"}),
        "endless-macro.tex": tex("Words. \\def\\x{\\x\\x}\\x"),
        "deep.tex": tex("\\textbf{" * 100_000 + "Words." + "}" * 100_000),
        "deep.html": b"<html>" + b"<div>" * 1_000_000,
        "cut-off.pdf": pdf[: len(pdf) // 2],
        "broken.pdf": pdf[:2000] + pdf[-2000:],
        "sign-in-page.pdf": b"<!doctype html><title>Sign in</title><p>Sign in to read.</p>",
    }
    with cold_home() as home, mcp_server(home) as read:
        for name in (*inputs, "small.tex"):
            (home / name).write_bytes(inputs[name])
            result, seconds = read(query=name)
            outcome = result["content"][0]["text"][:130] if result.get("isError") else "read"
            print(f"{name}: {seconds:.2f} s, {outcome}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (export, main, sections, files)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
