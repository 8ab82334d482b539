"""Tell what a caption is of, and part its label from its words."""

import re

from ..document import Block, Float
from .model import Line, Prose

CAPTION = re.compile(
    r"((?:Supplementary |Extended Data )?(?i:figure|fig\.?|table|tab\.|algorithm|listing)"
    r" ?[A-Z]?\.?(?:\d+(?:\.\d+)?|[IVX]+\b))"
    r"(?:\s*[.:|—–](?!\d)\s*|\s*$|\s+(?=[A-Z]|\([Cc]ont|continued))"
)
SUBCAPTION = re.compile(r"\(?[a-z]\) ")
_FIGURE = re.compile(r"fig(?:ure|\.)? ?", re.IGNORECASE)
_TABLE = re.compile(r"tab(?:le|\.) ?", re.IGNORECASE)


def is_figure_caption(line: Line) -> bool:
    label = CAPTION.match(line.text)
    return label is not None and _FIGURE.search(label[1]) is not None


def is_table_caption(line: Line) -> bool:
    label = CAPTION.match(line.text)
    return label is not None and _TABLE.search(label[1]) is not None


def captioned(lines: list[Line], blocks: list[Block], prose: Prose) -> Float:
    """The float whose caption has these lines."""
    label = CAPTION.match(lines[0].text)
    assert label
    name = _TABLE.sub("Table ", _FIGURE.sub("Figure ", label[1]))
    return Float(name, prose([line.text for line in lines])[label.end() :].strip(), blocks)
