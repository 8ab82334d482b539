"""For `own_data.py papers`: converts papers, and compares each with a reading that shares no code with ours.

That reading is pdftotext's for a PDF, the paragraphs without their tags for HTML, and the source for LaTeX.
"""

import gzip
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections import Counter
from dataclasses import dataclass
from html import unescape
from pathlib import PurePosixPath
from statistics import median

from simulator import REFDESK

FORMATS = {
    "PDF": (".pdf",),
    "HTML": (".html", ".htm", ".xhtml"),
    "LaTeX": (".tex",),
    "archive": (".tar", ".tgz", ".gz", ".zip"),
}
SECONDS_FOR_A_PAPER = 120
FEWEST_PHRASES = 20  # with fewer, as in a scan, a share says little
PHRASE = r"(?<!\S)[a-z]{2,}(?: [a-z]{2,}){4}(?!\S)"
"""Five plain words in a row. Unlike single words, they are not found elsewhere if a passage is lost."""
CAPTION = r"(?im)^[\s*]*(fig|tab)(?:ure|le|\.)?\s+((?:[A-Z]\.?)?\d+(?:\.\d+)*|[IVX]+)\**(?:[:.](?!\d)| \||$)"
FLOAT = r"(?s)\\begin\{((?:wrap|sideways)?(fig|tab)(?:ure|le)\*?)\}(.*?)\\end\{\1\}"


@dataclass
class Result:
    cpu: float
    warnings: int
    phrases: int
    phrases_kept: int
    captions: int
    captions_kept: int


def pdf_text(path):
    command = ["pdftotext", "-enc", "UTF-8", path.resolve(), "-"]
    done = subprocess.run(command, capture_output=True, check=True, timeout=SECONDS_FOR_A_PAPER)
    return done.stdout.decode(errors="replace")


def html_text(path):
    """A line for each paragraph or caption."""
    page = path.read_text(encoding="utf-8", errors="replace")
    page = re.sub(r"(?is)<!--.*?-->|<(script|style|nav|footer|math)\b.*?</\1>", " | ", page)
    blocks = re.findall(r"(?is)<(p|figcaption|caption)\b[^>]*>(.*?)</\1>", page)
    return "\n".join(" ".join(unescape(re.sub(r"<[^>]*>", "", inner)).split()) for _, inner in blocks)


def tex_files(path):
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist() if name.endswith(".tex")}
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as archive:
            members = [member for member in archive if member.isfile() and member.name.endswith(".tex")]
            return {member.name: archive.extractfile(member).read() for member in members}
    if path.suffix.lower() == ".gz":
        return {path.name: gzip.decompress(path.read_bytes())}
    return {str(file): file.read_bytes() for file in (path, *path.parent.rglob("*.tex")) if file.is_file()}


def tex_text(path):
    """The document's body and the files that it inputs, without comments. Of an archive, the largest."""
    hidden = r"(?s)\\begin\{comment\}.*?\\end\{comment\}|\\iffalse\b.*?\\fi\b"
    texts = {}
    for name, data in tex_files(path).items():
        text = re.sub(r"(?<!\\)%.*", "", data.decode("latin-1"))  # only ASCII words are compared
        texts[PurePosixPath(name).with_suffix("")] = re.sub(hidden, "", text)

    def with_inputs(text, outer):
        for wanted in re.findall(r"\\(?:input|include|subfile)\b\s*\{?([\w./-]*\w)", text):
            names = [name for name in texts if name.match(wanted.removesuffix(".tex")) and name not in outer]
            if names:
                text += "\n" + with_inputs(texts[names[0]], [*outer, names[0]])
        return text

    bodies = {name: text.split(r"\begin{document}")[-1] for name, text in texts.items()}
    starts = [PurePosixPath(path).with_suffix("")] if path.suffix.lower() == ".tex" else bodies
    documents = [with_inputs(bodies[name].split(r"\end{document}")[0], [name]) for name in starts]
    return max(documents, key=len, default="")


def labels_in(text):
    """Such as ("fig", "3"), for each line that starts like a numbered caption."""
    return {(kind.lower(), number) for kind, number in re.findall(CAPTION, text)}


def compare(kind, path, converted):
    """The original's phrases, those kept, its captions, and those kept."""
    labels = labels_in(converted)
    if kind in ("PDF", "HTML"):
        original = pdf_text(path) if kind == "PDF" else html_text(path)
        captions, found = Counter(labels_in(original)), Counter(labels)
    else:
        # A source has no numbers, so its figures and tables are only counted.
        original = tex_text(path)
        captions = Counter(name for _, name, body in re.findall(FLOAT, original) if r"\caption" in body)
        found = Counter(name for name, _ in labels)
    phrases = set(re.findall(PHRASE, original))
    words = f" {' '.join(re.findall('[a-z]+', converted.lower()))} "
    kept = sum(f" {phrase} " in words for phrase in phrases)
    return len(phrases), kept, captions.total(), (captions & found).total()


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def convert(path):
    """refdesk's JSON, and the CPU seconds of the whole process."""
    command = [REFDESK, "read", path.resolve(), "--all", "--json", "--offline"]
    with tempfile.TemporaryDirectory() as home:
        environment, before = os.environ | {"REFDESK_HOME": home}, children_cpu()
        done = subprocess.run(
            command, env=environment, capture_output=True, timeout=SECONDS_FOR_A_PAPER, check=False
        )
    if done.returncode:
        raise ValueError((done.stderr or done.stdout).decode(errors="replace").strip())
    return json.loads(done.stdout), children_cpu() - before


def judge(kind, path):
    """None if the paper does not convert."""
    try:
        paper, cpu = convert(path)
    except (ValueError, subprocess.TimeoutExpired) as problem:
        print(f"{path}: FAILED: {problem}")
        return None
    try:
        counts = compare(kind, path, paper["text"])
    except (OSError, EOFError, subprocess.SubprocessError, tarfile.TarError, zipfile.BadZipFile) as problem:
        print(f"{path}: cannot be compared: {problem}")
        counts = 0, 0, 0, 0
    result = Result(cpu, len(paper["warnings"]), *counts)
    print(
        f"{path}: phrases {result.phrases_kept} of {result.phrases},"
        f" captions {result.captions_kept} of {result.captions}, warnings {result.warnings}",
        flush=True,
    )
    return result


def summary(kind, results):
    converted = [result for result in results if result]
    lines = [f"{kind}: {len(converted)} of {len(results)} converted"]
    if converted:
        seconds = [result.cpu for result in converted]
        kept, captions = sum(r.captions_kept for r in converted), sum(r.captions for r in converted)
        lines.append(f"with warnings: {sum(bool(result.warnings) for result in converted)}")
        lines.append(f"CPU a paper: median {median(seconds):.2f} s, most {max(seconds):.2f} s")
        lines.append(f"captions found: {kept} of {captions}")
    shares = [r.phrases_kept / r.phrases for r in converted if r.phrases >= FEWEST_PHRASES]
    if shares:
        lines.append(
            f"phrases kept: median {median(shares):.1%}, least {min(shares):.1%}, in {len(shares)} papers"
        )
    return "\n  ".join(lines)


def measure(folder, count, rng):
    if not folder.is_dir():
        sys.exit(f"There is no folder {folder}.")
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    papers = {kind: [path for path in files if path.suffix.lower() in ends] for kind, ends in FORMATS.items()}
    # The other .tex files are parts of a paper.
    papers["LaTeX"] = [path for path in papers["LaTeX"] if rb"\begin{document}" in path.read_bytes()]
    if not any(papers.values()):
        sys.exit(f"{folder} holds no PDF, HTML page, LaTeX document or archive.")
    if papers["PDF"] and not shutil.which("pdftotext"):
        sys.exit("PDFs are compared with pdftotext's text. Install Poppler (poppler-utils), which has it.")
    summaries = []
    for kind, paths in papers.items():
        if paths:
            sample = sorted(rng.sample(paths, min(count, len(paths))))
            summaries.append(summary(kind, [judge(kind, path) for path in sample]))
    print("", *summaries, sep="\n")
