"""Accented letters decoded in text whose other TeX stays, as arXiv's API gives it."""

import re

from .decoding import untex
from .symbols import LETTERS

_BASE = r"(?:[A-Za-z]|\\[ij](?![A-Za-z]))"
_ACCENTED = rf"\\(?:['`\"^~=.](?:{_BASE}|\{{{_BASE}\}})|[cvHrukdb](?:\{{{_BASE}\}}| {_BASE}))"
_LETTER = rf"\\(?:{'|'.join(LETTERS)})"
_FORMULA = r"(?<!\\)\$[^$]*\$"
_PIECE = rf"(?P<kept>{_FORMULA}|\\\\)|\{{(?:{_ACCENTED}|{_LETTER})\}}|{_ACCENTED}|{_LETTER}\{{\}}"
_PATTERN = rf"(?=[$\\{{])(?:{_PIECE})"  # looking ahead halves the time of a scan


def with_accents(text: str) -> str:
    return re.sub(_PATTERN, _letter, text) if "\\" in text else text


def _letter(match: re.Match[str]) -> str:
    if match["kept"]:
        return match[0]
    letter = untex(match[0])
    return letter if len(letter) == 1 else match[0]  # what makes no letter was somebody's macro
