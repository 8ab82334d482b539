"""Fuzz the LaTeX and archive readers: any input must quickly give a document or an `ExtractionError`.

    python benchmarks/fuzz_latex.py [SECONDS] [FIRST_SEED]

Inputs are random runs of every command that the reader knows, and damaged pieces of the papers in
`../shared/data/papers/latex` if they are there. Each finding is shrunk and printed; the exit status is 1.
"""

import random
import re
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from refdesk.convert.archive import unpack
from refdesk.convert.latex.engine import COMMANDS, ENVIRONMENTS
from refdesk.convert.latex.reader import read_latex
from refdesk.convert.latex.vocabulary import MATHS_RULES, RULES, TEXT_RULES
from refdesk.convert.markdown import to_markdown
from refdesk.errors import ExtractionError

PAPERS = Path(__file__).resolve().parents[2] / "shared/data/papers/latex"
LIMITS = {"max_bytes": 10**9, "max_members": 20_000}
SLOW_SECONDS = 3
LEAKED_MARK = re.compile(r"\\x(?:0[0-7ef]|10|[89])")
FILLERS = [
    *re.findall(r"\S+", r"{ } { } {} {a} {\a} {1} {-1} {99999999999} [ ] [1] [a=b] $ $$ & # #1 ## ~ ^ _ *"),
    *("=", ",", "%", "`", r"\a", r"\b", r"\\"),
    *(
        " ",
        "\n",
        "\n\n",
        "word ",
        "{main}",
        "{section}",
        "{equation}",
        "1pt",
        r"\def\a",
        r"\def\b#1",
        "é",
        "²",
    ),
]
VOCABULARIES = [
    FILLERS,
    FILLERS,
    sorted(COMMANDS),
    sorted({*RULES, *TEXT_RULES, *MATHS_RULES}),
    [f"\\{edge}{{{name}}}" for name in sorted(ENVIRONMENTS) for edge in ("begin", "begin", "end")],
]
OPENINGS = ["", r"\documentclass{article}\usepackage{algorithm2e}\begin{document}", "\\input harvmac\n"]


def invent(rng: random.Random, papers: list[str]) -> list[str]:
    pieces = [rng.choice(rng.choice(VOCABULARIES)) for _ in range(rng.randrange(1, 80))]
    if papers and rng.random() < 0.2:
        paper = rng.choice(papers)
        start = rng.randrange(len(paper))
        real = [part for part in re.split(r"(\W)", paper[start : start + 3000]) if rng.random() > 0.02]
        for piece in pieces[:10]:
            real.insert(rng.randrange(len(real) + 1), piece)
        pieces = real
    return [rng.choice(OPENINGS), "Text ", *pieces]


def fault(pieces: list[str]) -> str:
    started = time.process_time()
    try:
        document = read_latex({"main.tex": "".join(pieces).encode()})
        to_markdown(document)
    except ExtractionError:
        pass
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} in {Path(place.filename).name}:{place.lineno}"
    else:
        if LEAKED_MARK.search(repr(document).replace("\\\\", "")):
            return "an internal mark in the document"
    return "slow" if time.process_time() - started > SLOW_SECONDS else ""


def shrink(pieces: list[str], finding: str) -> list[str]:
    size = len(pieces) // 2
    while size and finding != "slow":
        for start in range(len(pieces) - size, -1, -size):
            if fault(shorter := pieces[:start] + pieces[start + size :]) == finding:
                pieces = shorter
        size //= 2
    return pieces


def damage_archive(rng: random.Random, archive: bytes) -> None:
    data = bytearray(archive[: rng.choice([len(archive), rng.randrange(len(archive))])])
    for _ in range(rng.randrange(4) if data else 0):
        data[rng.randrange(min(len(data), 600))] = rng.randrange(256)
    with suppress(ExtractionError):
        unpack(bytes(data), **LIMITS)


def main(seconds: int = 60, seed: int = 0) -> int:
    archives = [path.read_bytes() for path in sorted(PAPERS.glob("*"))]
    sources = (unpack(archive, **LIMITS) for archive in archives)
    papers = [
        text.decode("latin-1") for files in sources for name, text in files.items() if ".tex" in name and text
    ]
    findings = set()
    first, deadline = seed, time.monotonic() + seconds
    while time.monotonic() < deadline:
        rng = random.Random(seed)
        if archives and seed % 100 == 0:
            damage_archive(rng, rng.choice(archives))
        pieces = invent(rng, papers)
        if (finding := fault(pieces)) and finding not in findings:
            findings.add(finding)
            print(f"seed {seed}: {finding}: {''.join(shrink(pieces, finding))[:400]!r}")
        seed += 1
    print(f"{seed - first} inputs, {len(findings)} findings")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
