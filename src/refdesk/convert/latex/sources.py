"""The paper's files, found by the names that TeX source gives them."""

import posixpath
from collections.abc import Collection, Mapping

from ...text import decode
from ..archive import portable_name
from .tokens import VERBATIM, Literal


class Sources:
    def __init__(self, files: Mapping[str, bytes], main: str, verbatim: Collection[str] = VERBATIM) -> None:
        self._files = files
        self.main = main
        self.open = [main]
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

    def find(self, name: str, *suffixes: str) -> str | None:
        name = name.strip().strip('"')
        for folder in dict.fromkeys(map(posixpath.dirname, (self.main, "", *reversed(self.open)))):
            for suffix in suffixes:
                if name + suffix in self.generated:
                    return name + suffix
                path = posixpath.normpath(posixpath.join(folder, name + suffix))
                if path.startswith(("/", "../")) or path in (".", "..") or "\\" in path:
                    continue
                if (path := portable_name(path)) in self._files:
                    return path
        return None

    def text(self, path: str) -> str:
        return self.generated[path] if path in self.generated else decode(self._files[path])
