"""Time and peak memory on large generated files, at a size and at a tenth of it.

    ../shared/tools/upstream/run exec -- python benchmarks/large_files.py [add] [unclosed] [--exe PATH]

Times are CPU seconds of the whole command, start-up included.
"""

import argparse
import os
import subprocess
import threading

from simulator import REFDESK, cold_home

PAPER = "1512.03385"
MEGABYTES = 80
OPENERS = 20_000
PATIENCE_SECONDS = 120
ENTRY = """@inproceedings{{roe{n},
  author = {{Roe, Jane and M{{\\"u}}ller, Jörg and Poe, Max}},
  title = {{Sparse {{L}}anterns for Night Vision – Part {n}{emoji}}},
  booktitle = {{Proceedings of the International Conference on Lantern Vision}},
  pages = {{{page}--{last}}},
  publisher = "Example Press",
  doi = {{10.5555/iclv.{year}.{n}}},
  url = {{https://example.org/papers/{n}}},
  month = jun,
  year = {year}
}}

"""
DOCUMENT = "\\documentclass{article}\n\\begin{document}\nSome text \\cite{a}.\n%s\n\\end{document}\n"


def measure(label, command, folder):
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    timer = threading.Timer(PATIENCE_SECONDS, process.kill)
    timer.start()
    _, status, usage = os.wait4(process.pid, 0)
    timer.cancel()
    seconds, status = usage.ru_utime + usage.ru_stime, os.waitstatus_to_exitcode(status)
    print(f"{label}: {seconds:.1f} s, {usage.ru_maxrss / 1000:,.0f} MB, status {status}", flush=True)


def write_bibliography(path, size):
    """An emoji now and then, as in real anthologies, makes the text as costly to hold as it can be."""
    with path.open("wb") as file:
        n = 0
        while file.tell() < size:
            emoji = " 🏮" if n % 5000 == 1 else ""
            entry = ENTRY.format(n=n, emoji=emoji, page=n % 900, last=n % 900 + 9, year=1990 + n % 35)
            file.write(entry.encode())
            n += 1


def add(exe, home):
    subprocess.run([exe, "bibtex", PAPER], capture_output=True, check=True)  # fills the cache
    for megabytes in (MEGABYTES // 10, MEGABYTES):
        path = home / "large.bib"
        write_bibliography(path, megabytes * 1_000_000)
        before = path.stat().st_size
        measure(f"--add-to, {megabytes} MB", [exe, "bibtex", PAPER, "--add-to", path.name], home)
        print(f"  added {path.stat().st_size - before} bytes")


def unclosed(exe, home):
    (home / "a.bib").write_text("@online{a, title={A}}\n")
    check = [exe, "check", "--offline"]
    for opener, name, frame, command in (
        ("@comment{ ", "open.bib", "@online{a, title={A}}\n%s", check),
        ("\\begin{comment}\n", "open.tex", DOCUMENT, [*check, "a.bib", "--cited"]),
        ("\\begin{comment}\n", "open.tex", DOCUMENT, [exe, "read"]),
    ):
        for count in (OPENERS // 10, OPENERS):
            (home / name).write_text(frame % (opener * count))
            measure(f"{command[1]}, {count:,} of {opener.strip()}", [*command, name], home)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["add", "unclosed"])
    parser.add_argument("--exe", default=REFDESK)
    arguments = parser.parse_args()
    for part in arguments.parts:
        with cold_home(pace=0) as home:
            {"add": add, "unclosed": unclosed}[part](arguments.exe, home)


if __name__ == "__main__":
    main()
