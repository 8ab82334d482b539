r"""TeX source to tokens.

A token is a string: a control sequence, a whole `\begin{name}` or `\end{name}`, one special character, a
parameter such as `#1`, or a run of ordinary text. Runs, not characters, are what makes the reader fast.
`@` always counts as a letter.
"""

import re
from collections.abc import Collection, Mapping
from typing import TypeVar

from msgspec import Struct

Tokens = list[str]
_Value = TypeVar("_Value")

VERBATIM = frozenset(
    {"verbatim", "verbatim*", "Verbatim", "Verbatim*", "BVerbatim", "LVerbatim", "spverbatim", "verbatimtab"}
    | {"lstlisting", "minted", "tcblisting", "comment", "CCSXML", "filecontents", "filecontents*", "luacode"}
)
FROZEN = "\0"
r"""Ends a control sequence that `\let` has tied to its built-in meaning."""

_MAX_INLINE_CODE = 1000  # Characters. Searching further for each fence would take quadratic time.
_GAP = "\x7f"  # Stands where a comment was: no token, but it ends a control word.
_TEXT = r"^\\{}$&#^_~\[\]\x7f"
_TOKEN = re.compile(
    rf"([{_TEXT}]{{1,400}}[{_TEXT} ]{{0,100}} *"
    r"|\\(?:(?:begin|end)\{[\w*@-]+\}|[A-Za-z@]+|.)|#+[1-9]?|[^\x7f])"
    r"(?:(?<=[A-Za-z@])(?<!\\@) +|)"  # An empty choice is quicker than an optional group.
)
_RESERVED = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]")
_BLANK_LINES = re.compile(r"\n *+\n\s*+")
_RAW = re.compile(
    r"%[^\n]*+\n? *+|\\(?:[\\%]|begin *\{(?P<block>[\w*]+)\}"
    r"|(?P<link>(?:url|href|nolinkurl|path)\s{0,20}+\{[^{}\n]{0,5000}+\})"
    r"|(?:(?:path|url)(?=[|+!])|verb\*?|Verb|lstinline(?:\[[^\]\n]{0,200}\])?|mintinline(?:\[[^\]\n]{0,200}\])?\{\w+\})"
    r"(?P<fence>[^A-Za-z@\s\\}]))"
)


class Literal(Struct):
    """Text that TeX does not interpret. `environment` is empty for inline code."""

    environment: str
    text: str


def tokenize(tex: str) -> Tokens:
    """For TeX on one line, without comments or verbatim text."""
    return _TOKEN.findall(tex)


def without_marks(source: str) -> str:
    """With plain line feeds, and without the characters that the reader keeps for its own marks."""
    return _RESERVED.sub("", source.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n\n"))


def lex(source: str, verbatim: Collection[str], literals: list[Literal]) -> Tokens:
    r"""Drops comments, and replaces verbatim text by `\@literal{index into literals}`."""
    source = without_marks(source).replace("\t", "    ")
    pieces: list[str] = []
    unclosed = set()
    done = position = 0
    while True:
        match = _RAW.search(source, position)
        if not match:
            break
        start, position = match.span()
        if source[start] == "%":
            replacement = "\n" if source.startswith("\n", position) else _GAP
        elif match["link"]:
            replacement = re.sub(r"(?<!\\)%", r"\\%", match[0])
        else:
            name = match["block"] or ""
            if match["fence"]:
                closer = match["fence"].replace("{", "}")
                end = source.find(closer, position, position + _MAX_INLINE_CODE)
                if end < 0 or re.search(r"\n|^#\d$", source[position:end]):
                    continue
            elif name in verbatim and name not in unclosed:
                closer = f"\\end{{{name}}}"
                end = source.find(closer, position)
                if end < 0:
                    unclosed.add(name)
                    continue
            else:
                continue
            replacement = f"\\@literal{{{len(literals)}}}"
            literals.append(Literal(name, source[position:end]))
            position = end + len(closer)
        pieces += source[done:start], replacement
        done = position
    pieces.append(source[done:])
    return tokenize(_BLANK_LINES.sub(r" \\par ", "".join(pieces)).replace("\n", " "))


def control_words(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def by_name(table: Mapping[str, _Value]) -> dict[str, _Value]:
    """Gives each name in a key its own entry."""
    return {name: value for names, value in table.items() for name in names.split()}


def untokenize(tokens: Tokens) -> str:
    pieces = []
    after_word = False
    for token in tokens:
        if token[0] == "\\":
            token = token.removesuffix(FROZEN)
            after_word = token[-1].isalpha()
        elif after_word:
            after_word = False
            if token[0].isalnum() or token[:2] in ("= ", "+ ", "- ", "< ", "> "):
                pieces.append(" ")
        pieces.append(token)
    return "".join(pieces)


def split(tokens: Tokens, separator: str) -> list[Tokens]:
    """Splits at ordinary text outside braces."""
    parts: list[Tokens] = [[]]
    depth = 0
    for token in tokens:
        depth += (token == "{") - (token == "}")
        if depth or token[0] == "\\" or separator not in token:
            parts[-1].append(token)
            continue
        first, *others = token.split(separator)
        if first:
            parts[-1].append(first)
        parts += ([other] if other else [] for other in others)
    return parts


def unbrace(tokens: Tokens) -> Tokens:
    """Without the braces around the whole, if there are any."""
    if not tokens or tokens[0] != "{" or tokens[-1] != "}":
        return tokens
    depth = 0
    for token in tokens[:-1]:
        depth += (token == "{") - (token == "}")
        if not depth:
            return tokens
    return tokens[1:-1]


def pairs(tokens: Tokens) -> list[tuple[str, Tokens]]:
    """The entries of a `key=value, flag` list."""
    entries = []
    for part in split(tokens, ","):
        key, *values = split(part, "=")
        value = [token for piece in values for token in ("=", *piece)][1:]
        start = 1 if value and value[0].isspace() else 0
        end = -1 if value and value[-1].isspace() else None
        entries.append(("".join(key).strip(), unbrace(value[start:end])))
    return entries
