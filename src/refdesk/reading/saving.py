"""Writing a paper's files into the workspace, never over what the user has edited."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..errors import InvalidInputError
from ..text import decode, shorten
from ..workspace import Workspace
from .markdown import MAX_LINE
from .paper_text import PaperText

PAPER = "paper.md"
_LEDGER = ".refdesk.json"
"""The digest of each file as it was written, which tells our own stale copy from the user's edit."""
_KINDS = {".tex": "tex", ".ltx": "tex", ".bib": "bib", ".bbl": "bib", ".txt": "text", ".md": "markdown"}
_TEX_SUFFIXES = (".tex", ".ltx", ".bbl", ".sty", ".cls", ".tikz", ".pgf")
# Besides ours, these are names that agents obey and test runners run wherever they find them.
_RESERVED = r"(?i)^paper\.md$|(^|/)((agents|claude|gemini)[\w.]*\.md|conftest\.py|test_[^/]*\.py)$"
_LONGEST_FOLDER_NAME = 80


class SavedFile(Struct, frozen=True):
    path: Path
    kind: str
    """`markdown`, `tex`, `bib`, `text` or `other`."""


class SavedText(Struct, frozen=True):
    text: PaperText
    files: list[SavedFile]
    """`paper.md` first. None, where the caller has no workspace."""
    summary: str
    """The abstract and the outline."""
    warnings: list[str]

    @property
    def source(self) -> str:
        return self.text.source

    def to_json(self) -> dict[str, Any]:
        files = [{"path": str(file.path), "kind": file.kind} for file in self.files]
        return self.text.to_json() | {"files": files, "summary": self.summary, "warnings": self.warnings}


def folder_name(paper_id: str) -> str:
    """`arxiv_1903.10000`. Where the name loses more than an id's punctuation, a digest keeps papers apart."""
    is_identifier = paper_id.startswith(("arxiv:", "doi:", "dblp:"))
    is_file = not is_identifier and Path(paper_id).is_absolute()
    words = f"file_{Path(paper_id).name}" if is_file else re.sub(r"^https?://", "", paper_id)
    name = re.sub(r"[^A-Za-z0-9.-]", "_", words)
    if is_identifier and re.fullmatch(rf"[\w:/.-]{{,{_LONGEST_FOLDER_NAME}}}[^.]", paper_id, re.ASCII):
        return name
    return f"{name[:_LONGEST_FOLDER_NAME].lstrip('.-')}_{_digest(paper_id.encode(errors='replace'))[:8]}"


def write_files(
    folder: Path, markdown: str, sources: Mapping[str, bytes]
) -> tuple[list[SavedFile], list[str]]:
    """The files, and warnings. Raises `InvalidInputError` if `paper.md` cannot be written."""
    inside = Workspace(folder)  # also stops a link that someone left in the folder
    ledger = _read_ledger(inside)
    texts = {PAPER: markdown} | {
        name + ".txt" * bool(re.search(_RESERVED, name)): decode(data)
        for name, data in sorted(sources.items())
    }
    files, edited, failed, rewrapped = [], [], [], []
    for name in sorted(texts, key=lambda name: (name != PAPER, not name.endswith(".tex"))):
        text = _with_short_lines(texts[name], is_tex=name.lower().endswith(_TEX_SUFFIXES))
        try:
            if not _put(inside, name, text.encode(errors="replace"), ledger):
                edited.append(name)
        except InvalidInputError as problem:
            if name == PAPER:
                raise
            failed.append(problem.message)
            continue
        files.append(SavedFile(folder / name, _KINDS.get(Path(name).suffix.lower(), "other")))
        if text != texts[name] and not name.lower().endswith((*_TEX_SUFFIXES, ".bib", ".md")):
            rewrapped.append(name)
    if ledger != _read_ledger(inside):
        inside.write(_LEDGER, msgspec.json.encode(ledger))
    remarks = {
        "Edited since saving, so left as they are (delete one to get a fresh copy)": edited,
        "Not saved": failed,
        f"Lines over {MAX_LINE:,} characters were broken in": rewrapped,
    }
    return files, [f"{what}: {shorten(', '.join(names), 300)}" for what, names in remarks.items() if names]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _read_ledger(folder: Workspace) -> dict[str, str]:
    try:
        return msgspec.json.decode(folder.locate(_LEDGER).read_bytes(), type=dict[str, str])
    except (OSError, ValueError, msgspec.DecodeError):
        return {}


def _put(folder: Workspace, name: str, data: bytes, ledger: dict[str, str]) -> bool:
    """False if another's file is in the way."""
    path = folder.locate(name)
    try:
        present = _digest(path.read_bytes())
    except FileNotFoundError:
        present = None
    except OSError as problem:
        raise InvalidInputError(f"Cannot write {path}: {problem.strerror}.") from None
    if present != _digest(data):
        if present not in (None, ledger.get(name)):
            return False
        folder.write(name, data)
    ledger[name] = _digest(data)
    return True


def _with_short_lines(text: str, *, is_tex: bool) -> str:
    """Agents' file tools cut longer lines."""
    lines = text.split("\n" if "\n" in text else "\r")
    return "\n".join(
        part for line in lines for part in ([line] if len(line) <= MAX_LINE else _broken(line, is_tex))
    )


def _broken(line: str, is_tex: bool) -> Iterator[str]:
    """At spaces if possible. In TeX, `%` joins the parts of a word, or carries a comment on."""
    comment = re.search(r"(?<!\\)(?:\\\\)*%", line) if is_tex else None
    start, width, lead = 0, MAX_LINE - 2, ""
    while len(line) - start > width:
        end = line.rfind(" ", start + width // 2, start + width)
        if end > 0:
            yield lead + line[start:end]
            start = end + 1
        else:
            command = line.rfind("\\", start + width // 2, start + width)
            end = command - (line[command - 1] == "\\") if is_tex and command > 0 else start + width
            yield lead + line[start:end] + "%" * is_tex
            start = end
        lead = "%" if comment and start >= comment.end() else ""
    yield lead + line[start:]
