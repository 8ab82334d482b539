"""Print a peer's Markdown for one file. `fulltext_peers.py` runs this in the peers' environment.

    python peer_to_markdown.py PEER FILE

Its time counts as the peer's, so each function imports only what that peer needs.
"""

import sys
from pathlib import Path


def arxiv_md(paper):
    import contextlib
    import tempfile

    from arxiv_md.tex.convert import main

    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        main([str(paper), "--outdir", folder, "--no-assets"])
        return Path(folder, "document.md").read_text(encoding="utf-8")


def pandoc(paper):
    """pandoc reads no archives, so we unpack for it and name the largest complete document."""
    import gzip
    import importlib.util
    import subprocess
    import tarfile
    import tempfile

    program = Path(importlib.util.find_spec("pypandoc").origin).parent / "files/pandoc"
    with tempfile.TemporaryDirectory() as folder:
        if tarfile.is_tarfile(paper):
            with tarfile.open(paper) as archive:
                for member in archive:
                    target = Path(folder, member.name)
                    if member.isfile() and target.resolve().is_relative_to(Path(folder).resolve()):
                        target.parent.mkdir(parents=True, exist_ok=True)
                        target.write_bytes(archive.extractfile(member).read())
        else:
            Path(folder, "main.tex").write_bytes(gzip.decompress(paper.read_bytes()))
        sources = {path: path.read_bytes() for path in Path(folder).rglob("*.tex")}
        main = max(sources, key=lambda path: (b"\\begin{document}" in sources[path], len(sources[path])))
        # On some papers it runs for ever and takes gigabytes.
        command = [program, "+RTS", "-M512m", "-RTS", "-s", "-flatex", "-tmarkdown", "--wrap=none", main.name]
        return subprocess.run(command, cwd=main.parent, check=True, stdout=subprocess.PIPE).stdout.decode()


def arxiv2markdown(paper):
    """It only takes addresses, so its download is replaced by the file."""
    import asyncio

    # Counting tokens would download a vocabulary.
    sys.modules["tiktoken"] = None
    from arxiv2md import ingestion

    async def read_file(*_, **__):
        return paper.read_text(encoding="utf-8")

    ingestion.fetch_arxiv_html = read_file
    result, front = asyncio.run(
        ingestion.ingest_paper(
            arxiv_id=paper.stem,
            version=None,
            html_url="",
            remove_refs=False,
            remove_toc=True,
            section_filter_mode="exclude",
            sections=[],
        )
    )
    return f"# {front['title'] or ''}\n\n{result.content}"


def pymupdf4llm(paper):
    from pymupdf4llm import to_markdown

    return to_markdown(str(paper))


if __name__ == "__main__":
    convert = {
        "arxiv-md": arxiv_md,
        "pandoc": pandoc,
        "arxiv2markdown": arxiv2markdown,
        "pymupdf4llm": pymupdf4llm,
    }
    sys.stdout.buffer.write(convert[sys.argv[1]](Path(sys.argv[2])).encode("utf-8", "replace"))
