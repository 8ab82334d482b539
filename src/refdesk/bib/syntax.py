"""The grammar of a `.bib` file. Everything keeps its position, so that an edit can leave the rest alone."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ..text import shorten

_NAME = r"""[^\s"#%'(),={}]+"""
_GAP = r"(?:\s++|%[^\r\n]*+)*+"
"""biber allows comments inside an entry."""
_OPENING = re.compile(r"(?P<comment>%[^\r\n]*)|@[ \t]*(?P<kind>[A-Za-z][\w-]*)\s*(?P<bracket>[{(])?")
_NEXT_ENTRY = re.compile(r"[\r\n][ \t\ufeff]*@[ \t]*[A-Za-z]+\s*[{(]")
_KEYS = {
    "}": re.compile(rf"\s*+([^,{{}}=\r\n]*+(?:=[^\s,{{}}\"]++)*+){_GAP}(?=[,}}])"),
    ")": re.compile(r"\s*+([^\s,{}=]*)\s*+(?=[,)])"),
}
_FIELD = re.compile(rf"{_GAP}({_NAME})\s*={_GAP}")
_PART = re.compile(rf'\{{([^{{}}]*+)\}}|"([^{{}}"]*+)"|({_NAME})')
_AFTER_PART = re.compile(rf"{_GAP}(?:(#){_GAP})?")
_COMMAS = re.compile(rf"(?:{_GAP},)*+{_GAP}")
_DELIMITER = re.compile(r'[{}"]')
_MOST_QUOTED_ENTRIES = 3
"""A value may hold lines that look like the start of an entry. More often, a brace was left open."""
_MOST_FAULTS_IN_A_ROW = 100
"""Without a line that starts an entry between them. Each may cost a search to the end of the file."""


class Macro(Struct, frozen=True, gc=False):
    """A name that `@string` defines."""

    name: str


class Field(Struct, frozen=True, gc=False):
    name: str
    """In lower case."""
    parts: tuple[str | Macro, ...]
    """What `#` joins, without delimiters."""
    start: int
    value_start: int
    end: int


class Block(Struct, frozen=True, gc=False):
    """An entry, or a `@string` with its definition as a field."""

    kind: str
    """In lower case."""
    key: str
    fields: tuple[Field, ...]
    line: int
    start: int
    end: int
    fault: str = ""
    """Why it cannot be read, if it cannot."""


class _BrokenError(Exception):
    def __init__(self, message: str, *, is_open: bool = False) -> None:
        self.message = message
        self.is_open = is_open


def parse(text: str) -> Iterator[Block]:
    """Never fails: a broken entry has a `fault`, and reading goes on at the next one."""
    newline = "\n" if "\n" in text else "\r"
    position, counted, line, horizon, faults = 0, 0, 1, 0, 0
    while opening := _OPENING.search(text, position):
        position = opening.end()
        if opening["comment"]:
            continue
        start, kind = opening.start(), opening["kind"].lower()
        if horizon < position:
            horizon, faults = _horizon(text, position), 0
        if kind in ("comment", "preamble"):
            position = _after_comment(text, opening, horizon)
            continue
        if not opening["bracket"] and not _lacks_its_brace(text, opening):
            continue  # an address or the like, in the text between entries
        line += text.count(newline, counted, start)
        counted = start
        block = _block(text, opening, line, horizon)
        faults += bool(block.fault)
        if faults > _MOST_FAULTS_IN_A_ROW:
            rest = "After so many faults, reading goes on at the next entry that starts a line."
            yield Block(kind, block.key, (), line, start, horizon, f"{block.fault} {rest}")
            position = horizon
            continue
        starts_line = not text[max(start - 1, 0) : start].strip("\ufeff \t\r\n})")
        if starts_line or not block.fault:
            position = block.end
            yield block


def _horizon(text: str, position: int) -> int:
    following = _NEXT_ENTRY.search(text, position)
    return following.start() if following else len(text)


def _lacks_its_brace(text: str, opening: re.Match[str]) -> bool:
    return bool(re.match(rf"[^\s,]*,\s*{_NAME}\s*=", text[opening.end() : opening.end() + 200]))


def _after_comment(text: str, opening: re.Match[str], horizon: int) -> int:
    """BibTeX reads entries inside `@comment{...}`, so those that start a line count here too."""
    try:
        return _closing(text, opening.end() - 1, horizon) if opening["bracket"] == "{" else opening.end()
    except _BrokenError:
        return opening.end()


def _block(text: str, opening: re.Match[str], line: int, horizon: int) -> Block:
    kind, start = opening["kind"].lower(), opening.start()
    closer = ")" if opening["bracket"] == "(" else "}"
    key, position = "", opening.end()
    if not opening["bracket"]:
        return Block(kind, key, (), line, start, position, f"The {{ after @{kind} is missing.")
    if kind != "string":
        named = _KEYS[closer].match(text, position, horizon)
        if not named or not named[1].strip():
            first = re.match(r"\s*([^\s,{}=]+)\s+[^\s=]", text[position : position + 200])
            fault = "The comma after the key is missing." if first else "The entry has no key."
            return Block(kind, first[1] if first else "", (), line, start, position, fault)
        key, position = named[1].strip(), named.end()
        if len(key.split()) > 1:
            return Block(kind, key, (), line, start, position, "The key has a space in it.")
    fault, limit = "", horizon
    for _ in range(_MOST_QUOTED_ENTRIES + 1):
        try:
            fields, end = _fields(text, position, limit, closer)
        except _BrokenError as broken:
            fault = fault or broken.message
            if not broken.is_open or limit == len(text):
                break
            limit = _horizon(text, limit + 1)
        else:
            return Block(kind, key, fields, line, start, end)
    return Block(kind, key, (), line, start, position, fault)


def _fields(text: str, position: int, limit: int, closer: str) -> tuple[tuple[Field, ...], int]:
    fields: list[Field] = []
    while True:
        commas = _COMMAS.match(text, position, limit)
        assert commas
        position = commas.end()
        if position < limit and text[position] == closer:
            return tuple(fields), position + 1
        named = _FIELD.match(text, position, limit)
        after = f" after the field {shorten(fields[-1].name)}" if fields else ""
        if position == limit or (text[position] == "@" and not named):
            raise _BrokenError(f"The entry is not closed{after}: a {closer} is missing.")
        if not named:
            found = shorten(text[position : min(position + 80, limit)], 30)
            raise _BrokenError(f"Expected a field{after}, but found {found!r}.")
        if fields and "," not in commas[0]:
            raise _BrokenError(f"A comma is missing{after}.")
        fields.append(_field(text, named, limit))
        position = fields[-1].end


def _field(text: str, named: re.Match[str], limit: int) -> Field:
    name, position = named[1].lower(), named.end()
    parts: list[str | Macro] = []
    while True:
        if simple := _PART.match(text, position, limit):
            end, word = simple.end(), simple[3]
            parts.append(
                Macro(word.lower()) if word and not word.isdigit() else simple[simple.lastindex or 0]
            )
        elif text[position : position + 1] in ("{", '"'):
            end = _closing(text, position, limit, name)
            parts.append(text[position + 1 : end - 1])
        else:
            raise _BrokenError(f"The field {shorten(name)} has no value.")
        after = _AFTER_PART.match(text, end, limit)
        if not after or not after[1]:
            return Field(name, tuple(parts), named.start(1), named.end(), end)
        position = after.end()


def _closing(text: str, start: int, limit: int, name: str = "") -> int:
    """The position after the brace or quote that closes the one at `start`. As in BibTeX, `\\{` counts."""
    closer, depth = "}" if text[start] == "{" else '"', 0
    for delimiter in _DELIMITER.finditer(text, start + 1, limit):
        mark = delimiter[0]
        if mark == closer and not depth:
            return delimiter.end()
        depth += (mark == "{") - (mark == "}")
        if depth < 0:
            break
    raise _BrokenError(
        f"The value of {shorten(name)} is not closed: a {closer} is missing.", is_open=depth >= 0
    )
