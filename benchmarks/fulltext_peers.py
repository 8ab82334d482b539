"""Score refdesk's full text beside its peers', and compare the CPU time of whole processes.

    uv run python benchmarks/fulltext_peers.py {latex|html|pdf} [FOLDER...]

The peers are installed in a throw-away environment, or in `--environment DIR` to keep it for another run.
Each is called through `peer_to_markdown.py`. pymupdf4llm takes several seconds a paper.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean, median

HERE = Path(__file__).resolve().parent
SHARED = HERE.parent.parent / "shared"
PEERS = {
    "latex": {"arxiv-md": "arxiv-md==0.1.0", "pandoc": "pypandoc-binary==1.17"},
    "html": {"arxiv2markdown": "arxiv2markdown==0.1.0"},
    "pdf": {"pymupdf4llm": "pymupdf4llm==2.2"},
}


def install(environment, requirements):
    python = environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists():
        subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, environment], check=True)
    subprocess.run(
        ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python, *requirements],
        check=True,
    )
    return python


def score(kind, folders, command):
    papers = []
    for folder in folders:
        scorer = [SHARED / "tools/score_text/run", kind, folder, "--json", "--command", shlex.join(command)]
        scorer += ["--timeout", "20" if kind == "latex" else "120"]
        papers += json.loads(subprocess.run(scorer, check=True, stdout=subprocess.PIPE).stdout)["papers"]
    return papers


def report(name, papers):
    judged = [paper for paper in papers if paper["faithful"] is not None]
    means = []
    for aspect in judged[0]["scores"] if judged else ():
        if scores := [paper["scores"][aspect] for paper in judged if paper["scores"][aspect] is not None]:
            means.append(f"{aspect} {100 * mean(scores):.1f}")
    seconds = [paper["cpu_s"] for paper in papers]
    print(
        f"{name}: faithful {sum(paper['faithful'] for paper in judged)}/{len(judged)} | {' '.join(means)}"
        f" | errors {sum(bool(paper['error']) for paper in papers)}/{len(papers)}"
        f" | CPU a paper: median {median(seconds):.3f} s, mean {mean(seconds):.3f} s",
        flush=True,
    )
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=PEERS)
    parser.add_argument("folders", nargs="*", type=Path, help="default: the shared papers")
    parser.add_argument("--environment", type=Path, help="where to install the peers")
    options = parser.parse_args()
    shared = ["papers", "readoc"] if options.kind == "pdf" else ["papers"]
    folders = options.folders or [SHARED / "data" / name for name in shared]
    with tempfile.TemporaryDirectory() as scratch:
        python = install(options.environment or Path(scratch, "peers"), PEERS[options.kind].values())
        refdesk = [str(Path(sys.executable).with_name("refdesk")), "read", "{}", "--all"]
        ours = report("refdesk", score(options.kind, folders, refdesk))
        for peer in PEERS[options.kind]:
            command = [str(python), str(HERE / "peer_to_markdown.py"), peer, "{}"]
            theirs = report(peer, score(options.kind, folders, command))
            print(
                f"refdesk's CPU as a share of {peer}'s: {median(ours) / median(theirs):.3f} by medians,"
                f" {sum(ours) / sum(theirs):.3f} in total"
            )


if __name__ == "__main__":
    main()
