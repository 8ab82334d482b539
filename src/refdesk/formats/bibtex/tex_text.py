"""A .tex file's running text, and the arguments of the commands in it."""

import re
from collections.abc import Iterator

_NOT_TEXT = (
    r"\\begin\s*\{(?P<environment>[BL]?[vV]erbatim\*?|spverbatim|comment|lstlisting|minted|filecontents\*?)\}"
    r"|(?P<hidden>%[^\r\n]*"
    r"|\\(?:url|path|nolinkurl|doi|href|lstinline|Verb|mintinline(?:\[[^\]\n]{0,200}\])?\{[^{}\n]*\})"
    r"\s?(?:\[[^\]\n]{0,200}\])?\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
    r"|\\(?:(?:verb|Verb|spverb|lstinline|mint(?:inline)?\{\w+\})\*?+(?:\[[^\]\n]{0,200}\])?"
    r"(?=[^A-Za-z\s{])|(?:url|path)(?=[|!+]))(?P<fence>.).{0,1000}?(?P=fence)"
    r"SHORT)|\\[^A-Za-z]"
)
_SHORT_VERBATIM = r"\\(?:MakeShortVerb|DefineShortVerb|lstMakeShortInline)\*?(?:\[[^\]]{0,200}\])?\{?\\?(\W)"
_CLOSERS = {"]": "[", ")": "(", ">": "<"}
_SPACE = re.compile(r"\s*+")


def running_text(tex: str) -> str:
    """Without comments, links and verbatim text."""
    return " ".join(_running_parts(tex))


def _running_parts(tex: str) -> Iterator[str]:
    """The end of an environment is sought in vain only once."""
    declared = re.search(_SHORT_VERBATIM, tex)
    fence = re.escape(declared[1]) if declared else ""
    pattern = re.compile(_NOT_TEXT.replace("SHORT", f"|{fence}[^{fence}\\n]*+{fence}" if fence else ""))
    unclosed: set[str] = set()
    done = position = 0
    while True:
        match = pattern.search(tex, position)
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
        elif not match["hidden"]:
            continue
        yield tex[done : match.start()]
        done = position
    yield tex[done:]


class Cursor:
    """A place in running text. Every bracket is paired once, so that no search for a closer is repeated."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.copied = 0
        """How many characters have been handed out as arguments."""
        self._ends: dict[int, int] = {}
        levels: list[tuple[int, dict[str, list[int]]]] = [(-1, {})]
        for match in re.finditer(r"\\.|[][{}()<>]", text):
            mark, place = match[0], match.start()
            if mark == "{":
                levels.append((place, {}))
            elif mark == "}" and len(levels) > 1:
                self._ends[levels.pop()[0]] = place
            elif mark in _CLOSERS:  # as in TeX, the first one at the same level of braces closes
                self._ends.update(dict.fromkeys(levels[-1][1].pop(_CLOSERS[mark], ()), place))
            elif mark in _CLOSERS.values():
                levels[-1][1].setdefault(mark, []).append(place)

    def _next(self) -> int:
        space = _SPACE.match(self.text, self.position)
        return space.end() if space else self.position

    def take(self, pattern: str) -> str:
        """Moves past what comes next, if it matches."""
        match = re.compile(pattern).match(self.text, self._next())
        if not match:
            return ""
        self.position = match.end()
        return match[0]

    def group(self, openers: str = "{") -> str | None:
        """Moves past the next group, if it starts with one of `openers`, and gives its content."""
        start = self._next()
        if start not in self._ends or self.text[start] not in openers:
            return None
        self.position = self._ends[start] + 1
        self.copied += self.position - start
        return self.text[start + 1 : self.position - 1]

    def argument(self) -> str | None:
        """The next mandatory argument, after any star and optional ones."""
        self.take(r"\*")
        while self.group("[(<") is not None:
            pass
        return self.group()
