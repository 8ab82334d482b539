"""The keys that a document cites, from its `.aux`, `.bcf` or `.tex`."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import InvalidInputError
from ...text import decode
from ...workspace import Workspace

EVERY_KEY = "*"

_OPTIONS = r"(?:\s*+(?:\[[^\[\]]*+\]|\([^()]*+\)|<[^<>]*+>)){0,8}+\s*+"
_KEYS = r"\{([^{}]*)\}"
_TEX_CITATION = re.compile(
    rf"\\(?P<command>[A-Za-z]{{0,40}}[cC]ite[A-Za-z]{{0,40}}+)\*?(?P<arguments>(?:{_OPTIONS}{_KEYS})+)"
)
_NOT_A_CITATION = (
    r"style|format|Command|citetext|setcite|^cite(?:n?font|[a-z]*font|dash|left|right|mid|punct)"
)
_NOT_TEXT = re.compile(
    r"\\[\\%]|(?P<comment>%[^\r\n]*|\\verb\*?(?P<fence>\W).{0,1000}?(?P=fence))"
    r"|\\begin\{(?P<environment>[vV]erbatim\*?|comment|lstlisting|minted)\}"
)
_INCLUSION = (
    r"\\(?:@input|input|include|subfile)\s*\{([^{}#]+)\}|\\(?:sub)?import\*?\{([^{}#]*)\}\{([^{}#]+)\}"
)


def cited_keys(path: str | Path, workspace: Workspace, max_bytes: int) -> tuple[list[str], list[str]]:
    """The keys in order of first citation, and warnings about included files that could not be read."""
    main = Path(path)
    suffix = main.suffix.lower()
    if suffix not in (".aux", ".bcf", ".tex"):
        raise InvalidInputError(f"Cited keys are read from a .aux, .bcf or .tex file, and {path} is none.")
    keys: list[str] = []
    warnings = []
    queue, seen = [main], set()
    for file in queue:
        try:
            located = workspace.locate(file)
            if located in seen:
                continue
            seen.add(located)
            text = decode(workspace.read(file, max_bytes=max_bytes, setting="bib_max_bytes"))
        except InvalidInputError as problem:
            if file is main:
                raise
            warnings.append(f"{problem} What it cites was left out.")
            continue
        if suffix == ".tex":
            text = "".join(_running_text(text))
        keys += (key.strip() for group in _key_lists(text, suffix) for key in group.split(","))
        for parts in re.findall(_INCLUSION, text):
            included = main.parent.joinpath(*(part.strip() for part in parts))
            queue.append(included if included.suffix in (suffix, ".tikz") else Path(f"{included}{suffix}"))
    return [key for key in dict.fromkeys(keys) if key and not re.search(r"#\d|\\", key)], warnings


def _running_text(tex: str) -> Iterator[str]:
    """Without comments and verbatim text. The end of an environment is sought in vain only once."""
    unclosed: set[str] = set()
    done = position = 0
    while True:
        match = _NOT_TEXT.search(tex, position)
        if not match:
            break
        position, name = match.end(), match["environment"]
        if name and name not in unclosed:
            closer = f"\\end{{{name}}}"
            end = tex.find(closer, position)
            if end < 0:
                unclosed.add(name)
                continue
            position = end + len(closer)
        elif not match["comment"]:
            continue
        yield tex[done : match.start()]
        done = position
    yield tex[done:]


def _key_lists(text: str, suffix: str) -> Iterator[str]:
    if suffix == ".bcf":
        yield from map(html.unescape, re.findall(r"<bcf:citekey\b[^<>]*>([^<]*)<", text))
    elif suffix == ".aux":
        found = re.findall(rf"\\(?:citation|abx@aux@cite(?:\{{\d+\}}(?=\{{))?){_KEYS}", text)
        yield from (keys for keys in found if keys != "biblatex-control" and not keys.endswith("Control"))
    else:
        for citation in _TEX_CITATION.finditer(text):
            if not re.search(_NOT_A_CITATION, citation["command"]):
                groups = re.findall(_OPTIONS + _KEYS, citation["arguments"])
                yield from groups if citation["command"].endswith("cites") else groups[:1]
