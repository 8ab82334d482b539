"""Ask pdfium for a page's text, and for the place and type of its characters."""

import ctypes
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import pypdfium2.raw as pdfium

from .calls import unchecked
from .math_symbols import EXTENSION_FONT, with_math_symbols
from .model import CAP_HEIGHT, Font

TOKEN = re.compile(r"[^ ]+")
_BOLD = re.compile(
    r"bold|black|heavy|demi|medi(?!um)|^(cm|sf|ec|cs)\w{0,2}bx|cmb\d|sfsx|[.-]bi?$|(?-i:[a-z]T?BI?$)|-bd",
    re.I,
)
_ITALIC = re.compile(r"ital|obli|slant|^(cm|sf|ec)(bx)?(ti|sl|bi)\d|[.-]b?it?$|(?-i:[a-z]T?B?It?$)", re.I)
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_SMALLEST_REAL_SIZE = 2  # points; bitmap fonts state about 1
_LONGEST_NAME = 128  # bytes; the format allows no longer name
_SLANT = 0.2  # about ten degrees; a scan is less askew
_X_HEIGHT = 0.45  # as in most text faces

Span = tuple[int, int]


_get_index = unchecked(pdfium.FPDFText_GetCharIndexFromTextIndex)
_has_map_error = unchecked(pdfium.FPDFText_HasUnicodeMapError)
_get_matrix = unchecked(pdfium.FPDFText_GetMatrix)
_get_origin = unchecked(pdfium.FPDFText_GetCharOrigin)
_get_loose_box = unchecked(pdfium.FPDFText_GetLooseCharBox)
_get_font = unchecked(pdfium.FPDFText_GetFontInfo, ctypes.c_ulong)
_get_size = unchecked(pdfium.FPDFText_GetFontSize, ctypes.c_double)


@lru_cache(maxsize=1024)
def _font(raw_name: bytes, flags: int) -> Font:
    name = raw_name.decode("latin-1")
    if name[6:7] == "+":  # the tag of an embedded subset
        name = name.rpartition("+")[2]
    bold = bool(flags & _BOLD_FLAG or _BOLD.search(name))
    return Font(
        name, bold, bool(flags & _ITALIC_FLAG or _ITALIC.search(name)), bool(EXTENSION_FONT.search(name))
    )


class Glyphs:
    """A page's `text`, and the place and type of the character at an index into it.

    Each answer is a foreign call, so callers ask few.
    """

    def __init__(self, page: Any, top: float) -> None:
        self._page = ctypes.byref(page.contents)
        self._top = top
        count = max(pdfium.FPDFText_CountChars(page), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        length = max(pdfium.FPDFText_GetText(page, 0, count, units) - 1, 0)
        self.text = ctypes.string_at(units, 2 * length).decode("utf-16-le", "surrogatepass")
        if len(self.text) != length:
            # pdfium counts the halves of a surrogate pair, so they stay apart until the text is cleaned.
            self.text = "".join(map(chr, units[:length]))
        # The text leaves out some characters that have no Unicode value.
        self._index: Callable[[int], int] = int if length == count else partial(_get_index, self._page)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._matrix = pdfium.FS_MATRIX()
        self._box = pdfium.FS_RECTF()
        self._to_x, self._to_y, self._to_matrix, self._to_box = map(
            ctypes.byref, (self._x, self._y, self._matrix, self._box)
        )
        self._name = ctypes.create_string_buffer(_LONGEST_NAME)
        self._name_size = ctypes.c_ulong.from_param(_LONGEST_NAME)
        self._flags = ctypes.c_int()
        self._to_flags = ctypes.byref(self._flags)
        self._scale = 1.0
        self.text = with_math_symbols(self.text, self.font, self._is_unmapped)
        self.turn = 0
        """Quarter turns of the text at which `aim` was last called. Places are given as it is read."""

    def aim(self, index: int) -> None:
        """Take the scale and direction of the text from this character, for the questions that follow."""
        matrix = self._matrix
        _get_matrix(self._page, self._index(index), self._to_matrix)
        if abs(matrix.b) > abs(matrix.a):
            self.turn, self._scale = (1 if matrix.b > 0 else 3), abs(matrix.c)
        else:
            self.turn, self._scale = (0 if matrix.a >= 0 else 2), abs(matrix.d)

    @property
    def is_slanted(self) -> bool:
        """Whether the text at which `aim` was last called runs neither along the page nor across it."""
        along, across = sorted((abs(self._matrix.a), abs(self._matrix.b)))
        return bool(along > _SLANT * across)

    def origin(self, index: int) -> tuple[float, float]:
        """Where the character starts, on its baseline."""
        x, y = self._x, self._y
        _get_origin(self._page, self._index(index), self._to_x, self._to_y)
        if not self.turn:
            return x.value, self._top - y.value
        return ((y.value, x.value), (-x.value, y.value), (-y.value, -x.value))[self.turn - 1]

    def right(self, index: int) -> float:
        box = self._box
        _get_loose_box(self._page, self._index(index), self._to_box)
        return float((box.top, -box.left, -box.bottom)[self.turn - 1] if self.turn else box.right)

    def size(self, index: int) -> float:
        size: float = abs(_get_size(self._page, self._index(index))) * self._scale
        return size if size > _SMALLEST_REAL_SIZE else self._measured_size(index)

    def _measured_size(self, index: int) -> float:
        """Bitmap fonts state no real size, so it is taken from the height of a letter."""
        heights = [1.0]
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        for offset, letter in enumerate(self.text[index : index + 16]):
            if letter in "bdhkl" or (letter.isupper() and letter != "Q") or (letter.isalnum() and not offset):
                pdfium.FPDFText_GetCharBox(self._page, self._index(index + offset), left, right, bottom, top)
                height = right.value - left.value if self.turn % 2 else top.value - bottom.value
                heights.append(height / (_X_HEIGHT if letter in "acemnorsuvwxz" else CAP_HEIGHT))
                if offset:
                    return round(heights[-1] * 2) / 2 or 1.0
        return round(max(heights) * 2) / 2

    def _is_unmapped(self, index: int) -> bool:
        return bool(_has_map_error(self._page, self._index(index)) == 1)

    def font(self, index: int) -> Font:
        name = self._name
        length = _get_font(self._page, self._index(index), name, self._name_size, self._to_flags)
        return _font(name.value, self._flags.value) if 0 < length <= _LONGEST_NAME else _font(b"", 0)
