"""The grammar of a `.bib` file. Everything keeps its position, so that an edit can leave the rest alone."""

import re
import sys
from collections.abc import Iterator

from msgspec import Struct

from ...text import shorten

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
_PLAIN_FIELD = re.compile(
    rf"""\s*+,\s*+({_NAME})\s*+=\s*+(\{{(?:[^{{}}]++|\{{[^{{}}]*+\}})*+\}}|"[^{{}}"]*+")(?=\s*+[,}}])"""
)
"""Nearly every field is of this form, which one match reads."""
_AFTER_PART = re.compile(rf"{_GAP}(?:(#){_GAP})?")
_COMMAS = re.compile(rf"(?:{_GAP}(?P<comma>,))*{_GAP}")
_DELIMITER = re.compile(r'[{}"]')
_BRACKETS = {
    "{": re.compile(r"(?P<opens>\{)|\}|(?P<comment>@[ \t]*(?i:comment|preamble)\s*\{)"),
    "(": re.compile(r"(?P<opens>\()|\)|(?P<comment>@[ \t]*(?i:comment)\s*\()"),
}
_LOOK_AHEAD = 200  # characters: enough for a key and a field's name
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


def parse(text: str, unclosed: set[int] | None = None) -> Iterator[Block]:
    """Never fails: a broken entry has a `fault`, and reading goes on at the next one.

    As for biber, what stands in `@comment{...}` or behind `%` is no entry. `unclosed` receives the
    positions of the comments that never end, which hide nothing.
    """
    unclosed = set() if unclosed is None else unclosed
    newline = "\n" if "\n" in text else "\r"
    position = horizon = faults = 0
    line, counted = 1, 0  # the line at the position `counted`
    while True:
        opening = _OPENING.search(text, position)
        if not opening:
            return
        position = opening.end()
        if opening["comment"]:
            continue
        start, kind = opening.start(), opening["kind"].lower()
        if kind in ("comment", "preamble"):
            if opening["bracket"] == "{" or (opening["bracket"] and kind == "comment"):
                position = _after_comment(text, opening, unclosed)
            continue
        if horizon < position:
            horizon, faults = _horizon(text, position), 0
        if not opening["bracket"] and not _lacks_its_brace(text, opening):
            continue  # an address or the like, in the text between entries
        line += text.count(newline, counted, start)
        counted = start
        block = _block(text, opening, line, horizon)
        if block.fault:
            faults += 1
        if faults > _MOST_FAULTS_IN_A_ROW:
            rest = "After so many faults, reading goes on at the next entry that starts a line."
            yield Block(kind, block.key, (), line, start, horizon, f"{block.fault} {rest}")
            position = horizon
            continue
        starts_line = not text[max(start - 1, 0) : start].strip("\ufeff \t\r\n})")
        if starts_line or not block.fault:
            position = block.end
            yield block


def comma_after(text: str, field: Field) -> int | None:
    """Its position, which may be behind a comment."""
    commas = _COMMAS.match(text, field.end)
    return commas.start("comma") if commas and commas["comma"] else None


def _horizon(text: str, position: int) -> int:
    """Where the next entry starts a line. A broken entry is read no further."""
    following = _NEXT_ENTRY.search(text, position)
    return following.start() if following else len(text)


def _lacks_its_brace(text: str, opening: re.Match[str]) -> bool:
    return bool(re.match(rf"[^\s,]*,\s*{_NAME}\s*=", text[opening.end() : opening.end() + _LOOK_AHEAD]))


def _after_comment(text: str, opening: re.Match[str], unclosed: set[int]) -> int:
    """A search that reaches the end notes every comment that is still open, so it is made only once."""
    if opening.start() in unclosed:
        return opening.end()
    depth = 1
    comments = [(depth, opening.start())]
    for bracket in _BRACKETS[opening["bracket"]].finditer(text, opening.end()):
        if bracket.lastgroup:
            depth += 1
            if bracket["comment"]:
                comments.append((depth, bracket.start()))
            continue
        if comments[-1][0] == depth:
            comments.pop()
        depth -= 1
        if not depth:
            return bracket.end()
    unclosed.update(start for _, start in comments)
    return opening.end()


def _block(text: str, opening: re.Match[str], line: int, horizon: int) -> Block:
    kind, start = sys.intern(opening["kind"].lower()), opening.start()
    closer = ")" if opening["bracket"] == "(" else "}"
    key, position = "", opening.end()
    if not opening["bracket"]:
        return Block(kind, key, (), line, start, position, f"The {{ after @{kind} is missing.")
    if kind != "string":
        named = _KEYS[closer].match(text, position, horizon)
        if not named or not named[1].strip():
            first = re.match(r"\s*([^\s,{}=]+)\s+[^\s=]", text[position : position + _LOOK_AHEAD])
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
        plain = _PLAIN_FIELD.match(text, position, limit)
        if plain:
            value_start, position = plain.span(2)
            value = text[value_start + 1 : position - 1]
            fields.append(
                Field(sys.intern(plain[1].lower()), (value,), plain.start(1), value_start, position)
            )
            continue
        commas = _COMMAS.match(text, position, limit)
        assert commas
        position = commas.end()
        if position < limit and text[position] == closer:
            return tuple(fields), position + 1
        named = _FIELD.match(text, position, limit)
        if named and (not fields or commas["comma"]):
            fields.append(_field(text, named, limit))
            position = fields[-1].end
            continue
        after = f" after the field {shorten(fields[-1].name)}" if fields else ""
        if position == limit or (text[position] == "@" and not named):
            raise _BrokenError(f"The entry is not closed{after}: a {closer} is missing.")
        if not named:
            found = shorten(text[position : min(position + 80, limit)], 30)
            raise _BrokenError(f"Expected a field{after}, but found {found!r}.")
        raise _BrokenError(f"A comma is missing{after}.")


def _field(text: str, named: re.Match[str], limit: int) -> Field:
    name, position = sys.intern(named[1].lower()), named.end()
    parts: list[str | Macro] = []
    while True:
        simple = _PART.match(text, position, limit)
        if simple:
            end = simple.end()
            parts.append(_part(simple))
        elif text[position : position + 1] in ("{", '"'):
            end = _closing(text, position, limit, name)
            parts.append(text[position + 1 : end - 1])
        else:
            raise _BrokenError(f"The field {shorten(name)} has no value.")
        after = _AFTER_PART.match(text, end, limit)
        if not after or not after[1]:
            return Field(name, tuple(parts), named.start(1), named.end(), end)
        position = after.end()


def _part(simple: re.Match[str]) -> str | Macro:
    braced, quoted, word = simple.groups("")
    if word and not word.isdigit():
        return Macro(word.lower())
    return braced or quoted or word


def _closing(text: str, start: int, limit: int, name: str) -> int:
    """The position after the brace or quote that closes the one at `start`. As in BibTeX, `\\{` counts."""
    closer, depth = "}" if text[start] == "{" else '"', 0
    for delimiter in _DELIMITER.finditer(text, start + 1, limit):
        mark = delimiter[0]
        if mark == closer and not depth:
            return delimiter.end()
        if mark == "{":
            depth += 1
        elif mark == "}":
            depth -= 1
        if depth < 0:
            break
    raise _BrokenError(
        f"The value of {shorten(name)} is not closed: a {closer} is missing.", is_open=depth >= 0
    )
