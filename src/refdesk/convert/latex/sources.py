"""The paper's files: which is the main one, and which one a name in TeX source means."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product

import msgspec

from ...errors import ExtractionError
from ...text import decode
from ..archive import portable_name
from .tokens import VERBATIM, Literal

NAME_SHOWN = 100  # Characters of a file's name in a warning: a stray brace can make it a paragraph.
_MAX_FOLDERS = 50  # Each is searched for every file.
_NOT_A_PAPER = re.compile(r"(?i)\.(?:sty|cls|bst|bib|bbl|clo|def|cfg|dtx|ins|md|json|log)\Z")
_SECONDARY = (
    r"supp|appendi|(?<![a-z])s[im](?![a-z])|rebuttal|response|reply|cover|letter|template|sample|example|guide|"
    r"instruction|readme|diff|old|backup|poster|slides"
)
_INCLUDE = re.compile(rb"\\(?:input|include|subfile|(?:sub)?import\{[^{}\n]{0,200}\})[{ ] *([^{}\s\\]+)")


def folder_list(text: str) -> list[str]:
    """From `{one/}{two/}`."""
    return re.findall(r"[^{},\s][^{}]*", text)[:_MAX_FOLDERS]


class Sources:
    def __init__(self, files: Mapping[str, bytes], main: str, verbatim: Collection[str] = VERBATIM) -> None:
        self._files = files
        self._by_lower_case = {name.lower(): name for name in files}
        self.main = main
        self.open = [main]
        self.image_folders: list[str] = []
        self.seen: set[str] = set()
        self.generated: dict[str, str] = {}
        """Files that the paper writes for itself."""
        self.outputs: dict[str, str] = {}
        self.verbatim = set(verbatim)
        self.second_pass = verbatim is not VERBATIM
        self.hidden = {"comment", "CCSXML", "luacode"}
        self.literals: list[Literal] = []
        self.class_macros: dict[str, str] = {}
        """The source of the simple definitions in the paper's class file."""
        self.in_layout_style = False
        self.package_options = ""
        self.failed_packages = 0

    def find(self, name: str, *suffixes: str, folders: Sequence[str] = ()) -> str | None:
        """The name as it is written comes first. Authors' own systems often ignore its case."""
        name = name.strip().strip('"')
        for suffix in suffixes:
            if name + suffix in self.generated:
                return name + suffix
        tried = []
        for path in self._paths(name, suffixes, folders):
            if path in self._files:
                return path
            tried.append(path)
        for path in tried:
            # A folder on disk is not listed, so there the likeliest spellings are tried.
            folder, base = posixpath.split(path)
            spellings = (posixpath.join(folder, base.lower()), posixpath.join(folder, base.capitalize()))
            for spelling in (self._by_lower_case.get(path.lower()), *spellings, path.lower()):
                if spelling and spelling != path and spelling not in self.open and spelling in self._files:
                    return spelling
        return None

    def _paths(self, name: str, suffixes: Sequence[str], folders: Sequence[str]) -> Iterator[str]:
        bases = dict.fromkeys(map(posixpath.dirname, (self.main, "", *reversed(self.open))))
        for base, folder, suffix in product(bases, ("", *folders), suffixes):
            path = posixpath.normpath(posixpath.join(base, folder, name + suffix))
            if not (path.startswith(("/", "../")) or path in (".", "..") or "\\" in path):
                yield portable_name(path)

    def text(self, path: str) -> str:
        return self.generated[path] if path in self.generated else decode(self._files[path])


class _Listed(msgspec.Struct):
    filename: str = ""
    usage: str = "toplevel"


class _Readme(msgspec.Struct):
    sources: list[_Listed] = []


def _usages(files: Mapping[str, bytes]) -> dict[str, str]:
    """What the authors told arXiv about their files."""
    try:
        readme = msgspec.json.decode(files.get("00README.json", b"{}"), type=_Readme)
    except (ValueError, RecursionError):
        readme = _Readme()
    old = re.findall(r"(?m)^(\S+) +(toplevel|ignore)", files.get("00README.XXX", b"").decode("latin-1"))
    return dict(old) | {source.filename: source.usage for source in readme.sources}


def find_documents(files: Mapping[str, bytes], *, every: bool = False) -> list[str]:
    """The main file, then the other documents that are part of the paper, such as a supplement.

    With `every`, all the whole LaTeX documents instead, of which there may be none.
    """
    usages = _usages(files)
    names = [name for name in files if not _NOT_A_PAPER.search(name) and usages.get(name) != "ignore"]
    candidates = [name for name in names if name.lower().endswith((".tex", ".ltx", ".latex"))]
    candidates = candidates or [name for name in names if b"\\" in files[name]]
    if not candidates:
        raise ExtractionError("The source holds no TeX file.")
    if len(candidates) == 1 and not every:
        return candidates
    texts = {name: re.sub(rb"%[^\r\n]*", b"", files[name]) for name in candidates}
    by_stem = {_stem(name): name for name in candidates}
    children = {
        name: {by_stem.get(_stem(found.decode("latin-1")), name) for found in _INCLUDE.findall(text)} - {name}
        for name, text in texts.items()
    }
    included = set().union(*children.values())

    def is_document(name: str) -> bool:
        parts = [texts[name], *(texts[child] for child in children[name])]
        return any(b"\\begin{document}" in part for part in parts) and not re.search(
            rb"\\documentclass[^{]{0,200}\{(?:standalone|subfiles|beamer|letter)\}", texts[name]
        )

    def merit(name: str) -> tuple[int, ...]:
        return (
            usages.get(name) == "toplevel",
            is_document(name),
            name not in included,
            posixpath.splitext(name)[0] + ".bbl" in files and not re.search("supp|appendi", name.lower()),
            not is_secondary(name),
            len(texts[name]) + sum(len(texts[child]) for child in children[name]),
        )

    if every:
        return [name for name in candidates if is_document(name) and name not in included]
    main, *others = sorted(candidates, key=merit, reverse=True)
    others = [name for name in others if name not in included]
    if "toplevel" in usages.values():
        return [main, *(name for name in others if usages.get(name) == "toplevel")]
    supplements = [name for name in others if re.search(r"supp|appendi|^s[im]$", _stem(name).lower())]
    return [main, *filter(is_document, supplements)]


def is_secondary(name: str) -> bool:
    return bool(re.search(_SECONDARY, _stem(name).lower()))


def _stem(name: str) -> str:
    return posixpath.basename(name).removesuffix(".tex")
