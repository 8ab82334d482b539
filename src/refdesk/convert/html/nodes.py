"""Small questions about the nodes of a page."""

import re

from selectolax.lexbor import LexborNode

MAX_DEPTH = 80
"""Elements nested deeper than this give their bare text, which keeps recursion within Python's limit."""


def attribute(node: LexborNode, name: str) -> str:
    return node.attrs.get(name) or ""


def classes(node: LexborNode) -> list[str]:
    return attribute(node, "class").split()


def elements(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def plain_text(node: LexborNode) -> str:
    return " ".join(node.text().split())


def starts_another_number(node: LexborNode) -> bool:
    """Whether it opens with a digit in another size than what it follows, as a small error after a value."""
    before = node.prev
    return before is not None and _size(node) != _size(before) and node.text()[:1].isdigit()


def _size(node: LexborNode) -> str:
    if not node.is_element_node:
        return ""
    if node.tag == "small":
        return "smaller"
    size = re.search(r"font-size: *([^;]+)", attribute(node, "style"))
    return size[1] if size else ""
