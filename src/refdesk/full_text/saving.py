"""Writing a paper's files into the workspace, never over what the user has edited."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..convert.markdown import MAX_LINE
from ..errors import InvalidInputError
from ..notes import Note, worded
from ..text import decode, shorten
from ..workspace import Workspace, failing_to, rewriting
from ..workspace.kinds import (
    MANIFEST,
    MARKDOWN,
    PNG,
    SAVED_IMAGE,
    SAVED_PDF,
    SAVED_SOURCE,
    TEX_SUFFIXES,
    FileKind,
)
from ..workspace.locking import locked
from .paper_text import PaperText
from .short_lines import with_short_lines

_MANIFEST_VERSION = 2
"""`{"version": 2, "files": {name: [digest, ...]}, "images": {stamp: name}}`.

The first format is a bare `{name: digest}`.
"""
PAPER = "paper.md"
PDF = "paper.pdf"
_KINDS = {".tex": "tex", ".ltx": "tex", ".bib": "bib", ".bbl": "bib", ".md": "markdown", ".pdf": "pdf"}
_KINDS |= dict.fromkeys(SAVED_IMAGE.suffixes, "image")
_LONGEST_FOLDER_NAME = 80
_LONGEST_LIST = 300
"""Characters of names in one warning, which must fit a tool's answer."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Manifest:
    """What refdesk wrote into a folder, which tells its stale copy from an edit. Use it under the lock."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / MANIFEST
        if self._path.is_symlink():
            raise InvalidInputError(f"Cannot write {self._path}: it is a link.")
        rewriting.recover(self._path)
        self._digests, self.images = self._read()
        self._stored = dict(self._digests), dict(self.images)

    def names(self) -> list[str]:
        return sorted(self._digests)

    def knows(self, name: str, data: bytes) -> bool:
        return digest(data) in self._digests.get(name, ())

    def announce(self, contents: Mapping[str, bytes]) -> None:
        """Before any file changes, so that after a kill its old and new content are both known as ours."""
        for name, data in contents.items():
            if not self.knows(name, data):
                self._digests[name] = [*self._digests.get(name, ()), digest(data)]
        self.store()

    def confirm(self, name: str, data: bytes) -> None:
        self._digests[name] = [digest(data)]

    def store(self) -> None:
        if (self._digests, self.images) != self._stored:
            content = {"version": _MANIFEST_VERSION, "files": self._digests}
            if self.images:
                content["images"] = self.images
            rewriting.replace(self._path, msgspec.json.encode(content))
            self._stored = dict(self._digests), dict(self.images)

    def _read(self) -> tuple[dict[str, list[str]], dict[str, str]]:
        """A damaged manifest knows nothing, so that every file counts as the user's."""
        try:
            stored = msgspec.json.decode(self._path.read_bytes(), type=dict[str, Any])
            version = stored.get("version")
            if not isinstance(version, int):
                return {name: [str(known)] for name, known in stored.items()}, {}
            if version > _MANIFEST_VERSION:
                raise InvalidInputError(
                    f"{self._path.parent} was saved by a newer refdesk. Upgrade this one."
                )
            digests = msgspec.convert(stored.get("files"), dict[str, list[str]])
            return digests, msgspec.convert(stored.get("images", {}), dict[str, str])
        except (FileNotFoundError, UnicodeError, msgspec.DecodeError):
            return {}, {}


class SavedFile(Struct, frozen=True):
    path: Path
    kind: str
    """`markdown`, `tex`, `bib`, `image`, `pdf` or `other`."""


class SavedText(Struct, frozen=True):
    text: PaperText
    files: list[SavedFile]
    """`paper.md` first. None, where the caller has no workspace."""
    summary: str
    """The abstract and the outline."""
    shortfalls: list[Note]

    @property
    def source(self) -> str:
        return self.text.source

    @property
    def warnings(self) -> list[str]:
        return worded(self.shortfalls)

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
    return f"{name[:_LONGEST_FOLDER_NAME].lstrip('.-')}_{digest(paper_id.encode(errors='replace'))[:8]}"


class BinaryFile(Struct, frozen=True):
    name: str
    data: bytes
    stamp: str = ""
    """Of what an image was drawn from."""


def images_saved(folder: Path, stamps: Mapping[str, str]) -> dict[str, BinaryFile]:
    """By address, the images that an earlier save left, and that nobody has changed."""
    if not folder.is_dir():
        return {}
    found, inside = {}, Workspace(folder)
    with failing_to("write", folder), locked(folder):
        manifest = Manifest(folder)
        for address, stamp in stamps.items():
            name = manifest.images.get(stamp, "")
            with suppress(InvalidInputError, OSError):
                data = inside.locate_for_writing(name, SAVED_IMAGE).read_bytes()
                if manifest.knows(name, data):
                    found[address] = BinaryFile(name, data, stamp)
    return found


def write_files(
    folder: Path, markdown: str, sources: Mapping[str, bytes], binaries: Sequence[BinaryFile] = ()
) -> tuple[list[SavedFile], list[str]]:
    """The files, and warnings. Raises `InvalidInputError` if `paper.md` cannot be written."""
    wanted = sorted(
        filter(SAVED_SOURCE.includes, sources), key=lambda name: (not name.endswith(".tex"), name)
    )
    texts = {PAPER: markdown} | {name: decode(sources[name]) for name in wanted}
    contents, rewrapped = {}, []
    for name, text in texts.items():
        suffix = Path(name).suffix.lower()
        short = with_short_lines(text, is_tex=suffix in TEX_SUFFIXES)
        contents[name] = short.encode(errors="replace")
        if short != text and suffix not in (*TEX_SUFFIXES, ".bib", ".md"):
            rewrapped.append(name)
    contents |= {file.name: file.data for file in binaries}
    with failing_to("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            manifest = Manifest(folder)
            edited, failed = _put_all(folder, contents, manifest)
            # Only now: until its file is written, a name may hold an earlier picture.
            unwritten = {*edited, *failed}
            manifest.images = {f.stamp: f.name for f in binaries if f.stamp and f.name not in unwritten}
            manifest.store()
    unwanted = [name for name in manifest.names() if not _kind_of(name).includes(name)]
    remarks = {
        "Edited since saving, so left as they are (delete one to get a fresh copy)": edited,
        "Not saved": list(failed.values()),
        "Left out, as only TeX, bibliographies and tables are saved": sorted(sources.keys() - set(wanted)),
        "Saved earlier, but best deleted, as other programs may act on them": [
            name for name in unwanted if Workspace(folder).has_file(name)
        ],
        f"Lines over {MAX_LINE:,} characters were broken in": rewrapped,
    }
    files = [
        SavedFile(folder / name, _KINDS.get(Path(name).suffix.lower(), "other"))
        for name in contents
        if name not in failed
    ]
    return files, [f"{what}: {listed(names)}" for what, names in remarks.items() if names]


def write_pictures(workspace: Workspace, target: Path, pictures: Sequence[bytes]) -> list[Path]:
    """As `a.png`, `a-2.png` and so on. Only the file that the user named may replace another."""
    names = [target, *(target.with_stem(f"{target.stem}-{n}") for n in range(2, len(pictures) + 1))]
    for name, data in zip(names[1:], pictures[1:], strict=True):
        path = workspace.locate_for_writing(name, PNG)
        with failing_to("write", name):
            if path.exists() and path.read_bytes() != data:
                raise InvalidInputError(f"{name} is in the way of one of the pictures. Give another name.")
    return [workspace.write(name, data, PNG) for name, data in zip(names, pictures, strict=False)]


def _kind_of(name: str) -> FileKind:
    """What a file of that name must be."""
    if SAVED_IMAGE.includes(name):
        return SAVED_IMAGE
    return {PAPER: MARKDOWN, PDF: SAVED_PDF}.get(name, SAVED_SOURCE)


def listed(names: list[str]) -> str:
    whole = ", ".join(names)
    if len(whole) <= _LONGEST_LIST:
        return shorten(whole, _LONGEST_LIST)
    return f"{shorten(whole, _LONGEST_LIST)} ({len(names):,} in all)"


def _put_all(
    folder: Path, contents: Mapping[str, bytes], manifest: Manifest
) -> tuple[list[str], dict[str, str]]:
    """The names of the files that the user has edited, and why others could not be written."""
    for scratch in folder.rglob(rewriting.SCRATCH_NAMES):
        scratch.unlink()
    inside = Workspace(folder)  # also stops a link that someone left in the folder
    edited, failed = [], {}
    manifest.announce(contents)
    for name, data in contents.items():
        try:
            if not _put(inside, name, data, manifest):
                edited.append(name)
        except InvalidInputError as problem:
            if name == PAPER:
                raise
            failed[name] = problem.text
    return edited, failed


def _put(folder: Workspace, name: str, data: bytes, manifest: Manifest) -> bool:
    """False if another's file is in the way."""
    kind = _kind_of(name)
    path = folder.locate_for_writing(name, kind)
    with failing_to("write", path):
        rewriting.recover(path)
        present = path.read_bytes() if path.exists() else None
    if present != data:
        if present is not None and not manifest.knows(name, present):
            return False
        folder.write(name, data, kind)
    manifest.confirm(name, data)
    return True
