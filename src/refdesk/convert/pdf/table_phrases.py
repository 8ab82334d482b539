"""Measure a table's lines word by word, and join the words into phrases that no column parts."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from msgspec import Struct

from ..markdown import escape
from .characters import RAISED_DIGITS, clean, raised
from .glyphs import TOKEN, Glyphs
from .model import SCRIPT_SIZE, WORD_GAP, Line
from .table_rules import Rules

# They stand around a script until the text has been escaped. `clean` has removed any others.
_ABOVE, _BELOW, _END = "\ue001", "\ue002", "\ue003"
_SCRIPT = re.compile(f"([{_ABOVE}{_BELOW}])([^{_END}]*){_END}")
_RAISED = re.compile(f"[{RAISED_DIGITS}⁻⁺·]")
_WORD_END = re.compile(r"[^\W\d]{3}[.,]?$|al\.$")
_NUMBER = re.compile(r"[-−+]?\d*\.?\d+%?")
_VALUE = re.compile(r"[-−+<>≈∼~$]? ?\.?\d[^a-zA-Z]*[a-zA-Z]?|\W")
_SPACE = 0.45  # wider than a space between words
_THIN_SPACE = 0.21  # wider than the space between thousands
_SIGN_GAP = 1  # how far a plus-minus sign may stand from its numbers
_SHIFT = 0.1  # a script is off the baseline by more than this
_SCRIPT_SHIFT = 0.6  # and by less than this
_TALL_SHIFT = 1.2  # a root or a large bracket hangs from a point this far over the baseline
_SAME_WIDTH = 0.03  # in a typewriter's type, a space is as wide as a letter
_STEP_BACK = 3  # how far a subscript may start before the end of the superscript over it


class Phrase(Struct, gc=False):
    text: str
    left: float
    right: float
    y: float
    size: float
    first: int = 0
    last: int = 0
    """The columns that it covers."""
    spaces: list[tuple[int, float, float]] = []
    """For each space: its index in the text, and where it begins and ends."""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_value(self) -> bool:
        return _VALUE.fullmatch(self.text) is not None


def with_scripts(markdown: str) -> str:
    """Write a cell's scripts as TeX, so that 85.3 with a small 0.2 does not read as one number."""

    def tex(script: re.Match[str]) -> str:
        if not any(map(str.isalnum, script[2])):
            return script[2]
        is_mark = script[1] == _ABOVE and _WORD_END.search(markdown, 0, script.start())
        if is_mark and raised(script[2]) != script[2]:
            return raised(script[2])  # a citation or a note, written as in the text
        sign = "^" if script[1] == _ABOVE else "_"
        text = re.sub(r"[%#&{}]", r"\\\g<0>", script[2].replace(escape("*"), "*"))
        return f"${sign}{{{text}}}$"

    return _SCRIPT.sub(tex, markdown).replace("}$$", "}")


def read_phrases(glyphs: Glyphs, lines: list[Line], rules: Rules, turn: int) -> list[Phrase]:
    """In the order of drawing. `turn` is the direction of the table's text."""
    phrases: list[Phrase] = []
    feet: list[tuple[Phrase, float]] = []
    before = None
    for line in lines:
        for start, printed in _by_direction(glyphs, line.runs):
            glyphs.aim(start)
            if glyphs.turn != turn or glyphs.is_slanted:
                label, foot = _sideways(glyphs, start, printed, turn)
                phrases.append(label)
                feet.append((label, foot))
                before = None
                continue
            for token in TOKEN.finditer(printed):
                for index, word in enumerate(_pieces(glyphs, start + token.start(), token[0])):
                    if before and _goes_on(phrases[-1], before, word, rules):
                        _add(phrases[-1], word, after_space=index == 0 and token.start() > 0)
                    else:
                        phrases.append(Phrase(word.text, word.left, word.right, word.y, word.size))
                    before = word
    # Turned headings stand on one line, however long each is.
    for label, foot in feet:
        if sum(abs(other - foot) < _SCRIPT_SHIFT * label.size for _, other in feet) > 1:
            label.y = foot
    return [phrase for phrase in phrases if phrase.text]


def _by_direction(glyphs: Glyphs, runs: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """pdfium goes on from a level word to a turned one that starts on the same line."""

    def direction(index: int) -> tuple[int, bool]:
        glyphs.aim(index)
        return glyphs.turn, glyphs.is_slanted

    for start, printed in runs:
        if " " not in printed or direction(start) == direction(start + len(printed) - 1):
            yield start, printed
            continue
        tokens = [(direction(start + token.start()), token) for token in TOKEN.finditer(printed)]
        for _, group in groupby(tokens, key=itemgetter(0)):
            spans = [token.span() for _, token in group]
            yield start + spans[0][0], printed[spans[0][0] : spans[-1][1]]


def _sideways(glyphs: Glyphs, start: int, text: str, turn: int) -> tuple[Phrase, float]:
    """A label that is turned within its table counts as a narrow word at its middle. Also its lower end."""
    size = glyphs.size(start)
    glyphs.turn = turn
    (x, y), (end_x, end_y) = glyphs.origin(start), glyphs.origin(start + len(text) - 1)
    middle = (x + end_x) / 2
    return Phrase(clean(text), middle - size / 2, middle, (y + end_y) / 2, size), max(y, end_y)


def _pieces(glyphs: Glyphs, start: int, text: str) -> list[Phrase]:
    """A word, cut where its baseline or size changes."""
    last = start + len(text) - 1
    left, y = glyphs.origin(start)
    size = glyphs.size(start)
    is_plain = last == start or glyphs.size(last) == size
    right = glyphs.right(last)
    # pdfium puts no space before a cell that is drawn further left on the same line.
    if is_plain and left < right and not _RAISED.search(text) and not text.endswith((")", "]")):
        return [Phrase(clean(text), left, right, y, size)]
    pieces = [Phrase("", left, left, y, size)]
    for index, character in enumerate(text, start):
        if character == "\0":  # where an accent was
            continue
        left, y = glyphs.origin(index)
        own_size = glyphs.size(index)
        if abs(y - pieces[-1].y) > _SHIFT * size or own_size != pieces[-1].size or left < pieces[-1].left:
            pieces.append(Phrase("", left, left, y, own_size))
        pieces[-1].text += glyphs.text[index] if _RAISED.match(character) else character
        pieces[-1].right = max(left, glyphs.right(index))
    for piece in pieces:
        piece.text = clean(piece.text)
    return pieces


def _goes_on(phrase: Phrase, before: Phrase, word: Phrase, rules: Rules) -> bool:
    size = max(phrase.size, word.size)
    gap = (word.left - phrase.right) / size
    if gap > _SIGN_GAP or gap < -_STEP_BACK or word.left < phrase.left:
        return False
    if abs(word.y - phrase.y) > _SCRIPT_SHIFT * size:
        is_tall = _is_sign(word) or _is_sign(phrase)
        return is_tall and abs(gap) < _SPACE and abs(word.y - phrase.y) < _TALL_SHIFT * size
    if gap < WORD_GAP:
        return True
    if rules.divide(word.y, before.middle, word.middle):
        return False
    if before.text.endswith("±") or word.text.startswith("±") or word.text == "%":
        return True
    if _NUMBER.fullmatch(before.text) and _NUMBER.fullmatch(word.text) and before.size == word.size:
        return gap < _THIN_SPACE
    widths = ((one.right - one.left) / max(len(one.text), 1) / size for one in (before, word))
    return gap < _SPACE or all(abs(width - gap) < _SAME_WIDTH for width in widths)


def _is_sign(word: Phrase) -> bool:
    return not any(map(str.isalnum, word.text))


def _add(phrase: Phrase, word: Phrase, *, after_space: bool) -> None:
    size = max(phrase.size, word.size)
    # An "f" leans over the space after it.
    parts_words = after_space and phrase.text[-1:].isalpha() and word.text[:1].isalpha()
    space = " " if parts_words or word.left - phrase.right > WORD_GAP * size else ""
    is_shifted = abs(word.y - phrase.y) > _SHIFT * size
    if is_shifted and word.size < SCRIPT_SIZE * phrase.size:
        mark = _ABOVE if word.y < phrase.y else _BELOW
        if phrase.text.endswith(_END) and _SCRIPT.findall(phrase.text)[-1][0] == mark:
            phrase.text = f"{phrase.text[:-1]}{space}{word.text}{_END}"
        else:
            phrase.text += f"{mark}{word.text}{_END}"
    elif is_shifted and phrase.size < SCRIPT_SIZE * word.size and _END not in phrase.text:
        mark = _ABOVE if phrase.y < word.y else _BELOW
        phrase.text = f"{mark}{phrase.text}{_END}{space}{word.text}"
        phrase.y, phrase.size, phrase.spaces = word.y, word.size, []
    else:
        # A deviation in small type may follow its value without a space.
        is_second_number = phrase.text[-1:].isdecimal() and word.text[:1].isdecimal()
        if is_shifted and _is_sign(phrase):
            phrase.y = word.y
        if space:
            phrase.spaces.append((len(phrase.text), phrase.right, word.left))
        phrase.text += (" " if is_second_number else space) + word.text
    phrase.right = max(phrase.right, word.right)
