"""Inference rules and proof trees, as fractions: mathpartir, proof, semantic, bussproofs and ebproof."""

from .engine import Engine, environment, expandable
from .tokens import Tokens, pairs

_PREMISES = {"Axiom": 0, "Unary": 1, "Binary": 2, "Trinary": 3, "Quaternary": 4, "Quinary": 5}
_BETWEEN_PREMISES = ("\\\\", "&", "\\and")
_NAME_KEYS = ("right", "left", "lab")


def _text(tokens: Tokens) -> Tokens:
    return ["\\text", "{", *tokens, "}"]


def _rule(premises: Tokens, conclusion: Tokens, name: Tokens) -> Tokens:
    rule = ["\\dfrac", "{", *_side_by_side(premises), "}", "{", *_side_by_side(conclusion), "}"]
    return [*rule, "\\;", *name] if name else rule


def _side_by_side(tokens: Tokens) -> Tokens:
    result = []
    depth = 0
    for token in tokens:
        depth += (token == "{" or token.startswith("\\begin{")) - (token == "}" or token.startswith("\\end{"))
        result.append("\\qquad" if token in _BETWEEN_PREMISES and not depth else token)
    return result


def _show(tex: Engine, formula: Tokens) -> None:
    tex.charge(len(formula))
    tex.push(["\\ensuremath", "{", *formula, "}"])


@environment("mathpar mathparpagebreakable")
def _mathpar(tex: Engine, name: str) -> None:
    tex.optional()
    tex.push(["\\[", *_side_by_side(tex.environment_body(name)), "\\]"])


@expandable("inferrule inference infer")
def _inference(tex: Engine, token: str) -> None:
    packages = tex.paper.packages
    if token == "\\infer" and "ebproof" in packages:
        count, name = tex.evaluate(tex.argument()), tex.optional() or []
        _conclude(tex, count, tex.argument(), name)
        return
    starred = tex.take("*")
    name = tex.optional() or []
    above, below = tex.argument(), tex.argument()
    if token == "\\infer" and "mathpartir" not in packages:
        _show(tex, _rule(below, above, name))
        return
    if starred and token != "\\inference":
        names = (value for key, value in pairs(name) if key.lower() in _NAME_KEYS)
        name = [token for value in names for token in (" ", *value)][1:]
    if token == "\\inference":
        name += tex.optional() or []
    _show(tex, _rule(above, below, name and _text(name)))


def _conclude(tex: Engine, count: int, conclusion: Tokens, name: Tokens) -> None:
    trees = tex.paper.proof_trees
    start = max(len(trees) - count, 0)
    premises = [token for tree in trees[start:] for token in ("\\qquad", *tree)][1:]
    tex.charge(len(premises))
    trees[start:] = [_rule(premises, conclusion, name)]


@expandable("hypo")
def _hypothesis(tex: Engine, _: str) -> None:
    tex.paper.proof_trees.append(tex.argument())


@expandable("AxiomC UnaryInfC BinaryInfC TrinaryInfC QuaternaryInfC QuinaryInfC")
def _step(tex: Engine, token: str) -> None:
    paper, count = tex.paper, _PREMISES[token[1:-1].removesuffix("Inf")]
    if count:
        _conclude(tex, count, _text(tex.argument()), paper.proof_label)
        paper.proof_label = []
    else:
        paper.proof_trees.append(_text(tex.argument()))


@expandable("RightLabel LeftLabel")
def _step_label(tex: Engine, _: str) -> None:
    tex.paper.proof_label += _text(tex.argument())


@expandable("begin{prooftree}")
def _begin_tree(tex: Engine, _: str) -> None:
    tex.optional()


@expandable("DisplayProof end{prooftree}")
def _display_tree(tex: Engine, _: str) -> None:
    if tex.paper.proof_trees:
        _show(tex, tex.paper.proof_trees.pop())
