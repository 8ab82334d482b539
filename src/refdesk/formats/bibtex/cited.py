"""The keys that a document cites, from its `.aux`, `.bcf` or `.tex`."""

import html
import re
from pathlib import Path

from ...errors import InvalidInputError
from ...workspace import Workspace
from .citing_files import CitingFiles
from .tex_citations import TexCitations

EVERY_KEY = "*"


def cited_keys(path: str | Path, workspace: Workspace, max_bytes: int) -> tuple[list[str], list[str]]:
    """The keys in order of first citation, and a warning for each reason why some may have been missed."""
    main = Path(path)
    suffix = main.suffix.lower()
    if suffix not in (".aux", ".bcf", ".tex"):
        raise InvalidInputError(
            f"Cited keys are read from a LaTeX folder or a .aux, .bcf or .tex file, and {path} is none."
        )
    files = CitingFiles(main, workspace, max_bytes)
    text = files.text_of(main)
    if suffix == ".tex":
        TexCitations(main, files).read(text)
    elif suffix == ".aux":
        files.take_aux(text)
    else:
        files.keys += map(html.unescape, re.findall(r"<bcf:citekey\b[^<>]*>([^<]*)<", text))
        if "<bcf:controlfile" in text and "</bcf:controlfile>" not in text:
            files.warnings.append(
                f"{path} is cut short, so cited keys may have been left out. Run LaTeX again."
            )
    keys = dict.fromkeys(key.strip() for key in files.keys)
    return [key for key in keys if key], list(dict.fromkeys(files.warnings))
