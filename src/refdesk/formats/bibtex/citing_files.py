"""The files of one document, and the keys that have been found in them."""

import re
from pathlib import Path

from ...errors import InvalidInputError
from ...text import decode
from ...workspace import Workspace
from ...workspace.kinds import CITING, TEX_PART, FileKind

_PART = FileKind(TEX_PART.label, (*CITING.suffixes, *TEX_PART.suffixes))
_AUX_CITATION = r"\\(?:citation|abx@aux@cite(?:\{\d+\}(?=\{))?)\{([^{}]*)\}"
_CONTROL_KEY = r"(?:biblatex|achemso|rsc)-control|(?:REVTEX|aps|aip|aapm|sor)[a-z]*4\dControl"
"""Packages cite these to pass options to their style, from a file of their own."""


class CitingFiles:
    def __init__(self, main: Path, workspace: Workspace, max_bytes: int) -> None:
        self.keys: list[str] = []
        self.warnings: list[str] = []
        self._folder = main.parent
        self._workspace = workspace
        self._max_bytes = max_bytes
        self._seen: set[Path] = set()

    def exists(self, path: Path) -> bool:
        return self._workspace.has_file(path)

    def text_of(self, path: Path) -> str:
        self._seen.add(self._workspace.locate(path))
        return decode(self._workspace.read(path, _PART, max_bytes=self._max_bytes, setting="bib_max_bytes"))

    def load(self, path: Path, *, is_needed: bool) -> str | None:
        """None if it was read before, or cannot be read. Only a file that is not needed may be absent."""
        try:
            if (is_needed or self.exists(path)) and self._workspace.locate(path) not in self._seen:
                return self.text_of(path)
        except InvalidInputError as problem:
            self.warnings.append(f"{problem} What it cites was left out.")
        return None

    def read_aux(self, path: Path, *, is_needed: bool) -> None:
        self.take_aux(self.load(path, is_needed=is_needed) or "")

    def take_aux(self, text: str) -> None:
        texts = [text]
        for each in texts:
            for keys in re.findall(_AUX_CITATION, each):
                self.keys += (key for key in keys.split(",") if not re.fullmatch(_CONTROL_KEY, key))
            for name in re.findall(r"\\@input\{([^{}]+)\}", each):
                texts.append(self.load(self._folder / name.strip('" '), is_needed=True) or "")
