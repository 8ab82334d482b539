"""Has release 0.1, taken from git, write `stored_by_0_1/` for test_stored_by_0_1.py.

    uv run python tests/release/store_with_0_1.py

The papers are invented. The endpoints keep their defaults, as users' do; a mock replaces the network.
"""

import asyncio
import gzip
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

COMMIT = "5f34004"
STORED = Path(__file__).resolve().parent / "stored_by_0_1"

TEX_TITLE = r"Packing $\ell_1$ Balls in \(O(n \log n)\) Time"
SYMBOL_TITLE = "Größe ± 5% of α-Stable Flows & Their R² Fits"
CONFIG = """# Written for release 0.1.
mailto = "jane.roe@example.org"
search_max_results = 7
allow_hosts = ["papers.example"]
timeout = 12.5
"""
MAIN_TEX = rb"""\documentclass{article}
\title{Sparse Lanterns for Night Vision}\author{Jane Roe and Max Poe}
\begin{document}\maketitle
\begin{abstract}Few lanterns suffice.\end{abstract}
\section{Introduction}
Lanterns are counted by hand in most of the places that we have visited, and kept in a ledger \cite{soe}.
\section{Method}
We trim the wick to $w^2$ inches.
\begin{thebibliography}{1}\bibitem{soe} Sam Soe. Counting paths in garden mazes. 2019.\end{thebibliography}
\end{document}
"""
DUMP = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<dblp>
<inproceedings key="conf/iclv/RoeP21"><author>Jane Roe 0001</author><author>Max Poe</author>
<title>Sparse Lanterns for Night Vision.</title><pages>10-19</pages><year>2021</year>
<booktitle>ICLV</booktitle><crossref>conf/iclv/2021</crossref><ee>https://doi.org/10.5555/ICLV.2021.7</ee>
</inproceedings>
<proceedings key="conf/iclv/2021"><editor>Eve Loe</editor><year>2021</year>
<title>Proceedings of the 5th International Conference on Low Vision, ICLV 2021</title></proceedings>
<article key="journals/corr/abs-2101-00001" publtype="informal"><author>Jane Roe 0001</author>
<author>Max Poe</author><title>Sparse Lanterns for Night Vision.</title><year>2021</year>
<journal>CoRR</journal><volume>abs/2101.00001</volume><ee>https://arxiv.org/abs/2101.00001</ee></article>
<article key="journals/jgt/Soe20"><author>Sam Soe</author><title>{TEX_TITLE}.</title>
<year>2020</year><journal>J. Garden Theory</journal></article>
<article key="journals/jgt/Muller22"><author>Jörg Müller</author>
<title>{SYMBOL_TITLE.replace("&", "&amp;")}.</title><year>2022</year><journal>J. Garden Theory</journal>
</article>
</dblp>
"""


def invented_world():
    from fakes import Listing, Preprint, Reply, World

    world = World()
    team = ["Ana Doe", "Kim Zoe"]
    retitled = Preprint("2204.00004", "Knots in Garden Hoses", team, doi="10.5555/JGT.15.4")
    world.preprints.append(retitled)
    journal = "J. Garden Theory"
    world.listings += [
        retitled.mirror(),
        Listing(
            "journals/jgt/DoeZ23", "Untangling Knots in Long Hoses", team, 2023, journal, doi=retitled.doi
        ),
        Listing("journals/jgt/Soe20", TEX_TITLE, ["Sam Soe"], 2020, journal),
        Listing("journals/jgt/Muller22", SYMBOL_TITLE, ["Jörg Müller"], 2022, journal),
    ]
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        member = tarfile.TarInfo("main.tex")
        member.size = len(MAIN_TEX)
        archive.addfile(member, io.BytesIO(MAIN_TEX))
    named = {"Content-Disposition": 'attachment; filename="arXiv-2101.00001v2.tar.gz"'}
    for name in ("2101.00001", "2101.00001v2"):
        world.pages["arxiv_api", f"/src/{name}"] = Reply(200, gzip.compress(packed.getvalue()), named)
    return world


async def fill_cache_and_save_paper(home):
    import httpx2
    from fakes import SERVICES

    from refdesk import Desk
    from refdesk.settings import Settings

    world = invented_world()
    services = {urlsplit(getattr(Settings(), f"{name}_url")).hostname: name for name in SERVICES}

    def handle(request):
        service = services[request.headers["host"]]
        reply = world.answer(service, request.url.raw_path.decode(), request.content, dict(request.headers))
        return httpx2.Response(reply.status, content=reply.body, headers=reply.headers)

    async with Desk(transport=httpx2.MockTransport(handle), home=home, pace=0) as desk:
        arxiv_ids = ("2101.00001", "2202.00002", "2204.00004")
        for ref in (*arxiv_ids, "10.5555/gone", "journals/jgt/Soe20", "journals/jgt/Muller22"):
            await desk.resolve(ref)
            await desk.bibtex(ref)
        await desk.search("lanterns")
        await desk.fulltext("2101.00001", out="papers")


def store():
    """Runs under release 0.1, in an empty folder."""
    from refdesk.cli.main import main

    Path("home").mkdir()
    Path("home/config.toml").write_text(CONFIG, "utf-8")
    asyncio.run(fill_cache_and_save_paper("home"))
    Path("dblp-2024-05-06.xml").write_bytes(DUMP.encode("ascii", "xmlcharrefreplace"))
    os.environ["REFDESK_HOME"] = "home"
    assert main(["index", "build", "--from", "dblp-2024-05-06.xml"]) == 0
    shutil.rmtree(STORED, ignore_errors=True)
    shutil.copytree("home", STORED / "home", ignore=shutil.ignore_patterns("state", "lock", "*.lock"))
    shutil.copytree("papers", STORED / "papers")


def run_under_release():
    with tempfile.TemporaryDirectory() as scratch:
        release = Path(scratch, "release")
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=STORED.parents[2])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(release, filter="data")
        foreign = ("REFDESK_", "VIRTUAL_ENV")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        environment["PYTHONPATH"] = str(release / "tests")
        command = ["uv", "run", "--frozen", "--project", release, "python", Path(__file__).resolve(), "store"]
        subprocess.run(command, cwd=scratch, env=environment, check=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["store"]:
        store()
    else:
        run_under_release()
