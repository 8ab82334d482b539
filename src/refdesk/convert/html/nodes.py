"""Small questions about the nodes of a page."""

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
