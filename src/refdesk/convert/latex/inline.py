"""Running text as the reader collects it, and its last step into inline Markdown.

Until the whole paper is read, text holds marks: for a change of font, for a finished piece that must not be
escaped (a formula, a URL), and for a piece that is only known at the end (a reference, a citation).
"""

import re
from collections.abc import Callable

from ..markdown import escape

ITALIC, BOLD, CODE = 1, 2, 4
SHAPE = ITALIC | BOLD | CODE
SIZE_STEP = 8
# Control characters keep text in one byte a letter, which is quicker. Python counts U+0085 as a space.
FONT_MARKS = [chr(0x80 + font).replace("\x85", "\x10") for font in range(32)]
_FONT_OF = {mark: font for font, mark in enumerate(FONT_MARKS)}
OPEN, CLOSE = "\x04", "\x05"
"""The brackets of a citation."""
RUN_IN = "\x07"
"""Ends a heading that shares its paragraph with the text after it."""
BREAK = "\x0e"
"""A forced line break."""
INDENT = "\x0f"
SEAM = "\x11"
"""A change of size or a box's edge, which in print keeps two numbers apart."""
TINT = "\x12"
"""A change of colour, which may also pick out some digits of one number."""
_DOLLAR = "\x06"

_FONT = re.compile("([\x10\x80-\x9f])")
_SHAPED = re.compile(f"[{''.join(mark for font, mark in enumerate(FONT_MARKS) if font & SHAPE)}]")
_LATE = re.compile("\x01(\\d+)\x02")
_FINISHED = re.compile("\x03(\\d+)\x02")
_VISIBLE = re.compile("[^ \x07\x0e-\x12\x80-\x9f]")
_UNSEEN = "[\x10-\x12\x80-\x9f]++"
_BETWEEN_NUMBERS = rf"(\.\d++|[\d\x02])({_UNSEEN})(?=(\d*\.\d)|[\d\x03])"
_BOXES = {BOLD: "\\textbf", ITALIC: "\\textit", CODE: "\\texttt"}


def is_blank(text: str) -> bool:
    return not _VISIBLE.search(text)


def trimmed(text: str) -> str:
    """Without the spaces at its ends, but with the marks among them."""
    shown = [match.start() for match in _VISIBLE.finditer(text)] or [0]
    start, end = shown[0], shown[-1] + 1
    return text[:start].replace(" ", "") + text[start:end] + text[end:].replace(" ", "")


def by_its_name(name: str) -> str:
    """Stands for a symbol that we have no character for."""
    return f"⟨{name}⟩"


def _without_seams(text: str) -> str:
    def part(match: re.Match[str]) -> str:
        are_two_decimals = match[1].startswith(".") and match[3]
        is_apart = SEAM in match[2] or (TINT in match[2] and are_two_decimals)
        return f"{match[1]} {match[2]}" if is_apart else match[0]

    if SEAM not in text and TINT not in text:
        return text
    return re.sub(_BETWEEN_NUMBERS, part, text).replace(SEAM, "").replace(TINT, "")


def without_fonts(text: str) -> str:
    return " ".join(_FONT.sub("", _without_seams(text)).replace(BREAK, " ").replace(RUN_IN, " ").split())


def font_runs(text: str) -> list[tuple[int, str]]:
    first, *rest = _FONT.split(text)
    runs = [(0, first), *((_FONT_OF[mark], run) for mark, run in zip(rest[::2], rest[1::2], strict=True))]
    return [(font, run) for font, run in runs if run]


class Pieces:
    """What the marks in a paper's text stand for."""

    def __init__(self, charge: Callable[[int], None]) -> None:
        self._charge = charge
        self._finished: list[str] = []
        self._pictures: set[str] = set()
        self._late: list[Callable[[], str] | str] = []

    def finished(self, markdown: str) -> str:
        self._finished.append(markdown)
        return f"\x03{len(self._finished) - 1}\x02"

    def formula(self, tex: str) -> str:
        return self.finished(_DOLLAR + tex + _DOLLAR)

    def picture(self, markdown: str) -> str:
        mark = self.finished(markdown)
        self._pictures.add(mark)
        return mark

    def drop_pictures(self, text: str) -> str:
        """A logo is no part of a title or a name."""
        return _FINISHED.sub(lambda mark: "" if mark[0] in self._pictures else mark[0], text)

    def late(self, produce: Callable[[], str]) -> str:
        self._late.append(produce)
        return f"\x01{len(self._late) - 1}\x02"

    def drop_formulas(self, text: str, replacement: str) -> str:
        return _FINISHED.sub(lambda mark: replacement if _DOLLAR in self._piece(mark) else mark[0], text)

    def as_tex(self, text: str, box: str) -> str:
        """Text for use inside a formula, with its own formulas lifted out: `$` cannot nest in Markdown."""
        parts = []
        for font, run in font_runs(_without_seams(text).replace(BREAK, " ").replace(RUN_IN, " ")):
            shape = _BOXES.get(font & BOLD or font & SHAPE, box)
            for index, part in enumerate(_FINISHED.sub(self._piece, _typeset(run)).split(_DOLLAR)):
                if part:
                    escaped = re.sub(r"[%&#$_{}]", r"\\\g<0>", part.replace("\\", "∖"))
                    parts.append(part if index % 2 else f"{shape}{{{escaped}}}")
        return parts[0] if len(parts) == 1 and parts[0].startswith("\\text") else "{" + " ".join(parts) + "}"

    def peek(self, text: str) -> str:
        """Roughly what the text will show, without deciding anything that is only known at the end."""
        return _FINISHED.sub(self._piece, without_fonts(text))

    def markdown(self, text: str) -> str:
        text = self._resolve(text).replace(BREAK, " ").replace(RUN_IN, " ").replace(INDENT, "")
        text = _emphasise(font_runs(text), BOLD) if _SHAPED.search(text) else _prose(_FONT.sub("", text))
        return self._insert(" ".join(text.split())).replace(_DOLLAR, "$")

    def plain(self, text: str) -> str:
        """For preformatted lines and labels: no emphasis, nothing escaped."""
        text = re.sub(f"{INDENT} ?", "  ", _typeset(without_fonts(self._resolve(text))))
        return self._insert(text).replace(_DOLLAR, "$")

    def tex(self, text: str) -> str:
        """For a formula, in which references may stand."""
        return self._insert(_FONT.sub("", self._resolve(text)), inside_formula=True)

    def _resolve(self, text: str) -> str:
        return _without_seams(_LATE.sub(self._produce, text) if "\x01" in text else text)

    def _produce(self, mark: re.Match[str]) -> str:
        index = int(mark[1])
        piece = self._late[index]
        if not isinstance(piece, str):
            self._late[index] = ""  # A title may refer to itself.
            piece = self._late[index] = self._resolve(piece())
        self._charge(len(piece))
        return piece

    def _piece(self, mark: re.Match[str]) -> str:
        piece = self._finished[int(mark[1])]
        self._charge(len(piece))
        return piece

    def _insert(self, text: str, *, inside_formula: bool = False) -> str:
        def piece(mark: re.Match[str]) -> str:
            content = self._piece(mark)
            if "\x02" in content:
                self._finished[int(mark[1])] = ""  # A formula may refer to a title that holds it.
                inner = self.tex(content.strip(_DOLLAR))
                content = _DOLLAR + inner + _DOLLAR if content[0] == _DOLLAR else inner
                self._finished[int(mark[1])] = content
            return content.replace(_DOLLAR, "") if inside_formula else content

        if "\x03" in text:
            # `$a$$b$` would open a display.
            text = _FINISHED.sub(piece, text).replace(_DOLLAR * 2, "{}")
        return text.replace(OPEN, "[").replace(CLOSE, "]")


def _typeset(text: str) -> str:
    if "--" in text:
        text = text.replace("---", "—").replace("--", "–")
    if "`" in text or "''" in text:
        text = text.replace("``", "“").replace("''", "”").replace("`", "‘")
    if "‘" in text:
        text = re.sub(r"(‘[^‘']*+)'(?!\w)", r"\1’", text)
    if "“" in text:
        text = re.sub(r'(“[^“”"]*+)"', r"\1”", text)
    return text


def _prose(text: str) -> str:
    return escape(_typeset(text))


def _emphasise(runs: list[tuple[int, str]], shape: int) -> str:
    """Nests bold outside italics outside code."""
    if len(runs) == 1 and not runs[0][0] & SHAPE:
        return _prose(runs[0][1])
    spans: list[tuple[int, list[tuple[int, str]]]] = []
    for font, run in runs:
        if spans and (spans[-1][0] == font & shape or run.isspace()):
            spans[-1][1].append((font, run))
        else:
            spans.append((font & shape, [(font, run)]))
    result = []
    for active, members in spans:
        if shape == CODE:
            text = "".join(run for _, run in members)
            result.append(_code(text) if active else _prose(text))
        else:
            text = _emphasise(members, ITALIC if shape == BOLD else CODE)
            fence = "**" if shape == BOLD else "*"
            result.append(_wrap(text, fence) if active else text)
    return "".join(result)


def _wrap(text: str, fence: str) -> str:
    core = text.strip()
    if not any(character.isalnum() for character in core):
        return text
    return text.replace(core, fence + core + fence, 1)


def _code(text: str) -> str:
    parts = re.split("(\x03\\d+\x02)", text)
    parts[::2] = (part.replace(part.strip(), code_span(part.strip()), 1) for part in parts[::2])
    return "".join(parts)


def code_span(text: str) -> str:
    if "`" not in text:
        return f"`{text}`" if text else ""
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"
