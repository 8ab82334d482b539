"""The source is written in plain statements: no `:=`, and no text or list multiplied by a condition."""

import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src"
CONDITION_PREFIXES = ("is_", "has_", "startswith", "endswith")


def is_sequence(node):
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    return is_text or isinstance(node, ast.JoinedStr | ast.List | ast.Tuple)


def is_condition(node):
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    if isinstance(node, ast.BoolOp):
        return any(map(is_condition, node.values))
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) in ("bool", "any", "all", "isinstance") or is_condition(node.func)
    if isinstance(node, ast.Name | ast.Attribute):
        return ast.unparse(node).rpartition(".")[2].lstrip("_").startswith(CONDITION_PREFIXES)
    return isinstance(node, ast.Compare)


def is_clever(node):
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        sides = node.left, node.right
        return any(map(is_sequence, sides)) and any(map(is_condition, sides))
    return isinstance(node, ast.NamedExpr)


def clever_lines(code):
    return sorted(node.lineno for node in ast.walk(ast.parse(code)) if is_clever(node))


@pytest.mark.parametrize(
    "code",
    [
        "(a := b)",
        "'s' * (n > 1)",
        "[a] * bool(a)",
        "(not a) * f'{b}'",
        "(a,) * b.is_open",
        "'#' * a.endswith(b)",
    ],
)
def test_clever_code_is_noticed(code):
    assert clever_lines(code) == [1]


@pytest.mark.parametrize("code", ["' ' * width", "[0] * (n or 1)", "'a := b'", "'s' if n > 1 else ''"])
def test_plain_code_passes(code):
    assert not clever_lines(code)


def test_the_source_is_plain():
    paths = sorted(SOURCE.rglob("*.py"))
    assert paths
    found = [
        f"{path.relative_to(SOURCE)}:{line}" for path in paths for line in clever_lines(path.read_bytes())
    ]
    assert not found, "\n".join(found)
