"""Drawings are left out, like images. Their labels are kept, and the text of a lone node."""

from .engine import Engine, command, environment
from .tokens import Tokens


def _keep_text(tex: Engine, drawing: Tokens) -> None:
    # A lone node is a circled number or a box around a paragraph.
    wanted = ("\\label", "\\node") if drawing.count("\\node") == 1 else ("\\label",)
    kept: Tokens = []
    with tex.reading(drawing):
        while tex.stack:
            if (token := tex.stack.pop()) not in wanted:
                continue
            tex.optional()
            if tex.until(["{"], limit=30) is not None:
                tex.stack.append("{")
                kept += *([token] * (token == "\\label")), "{", *tex.argument(), "}"
    tex.push(kept)


@environment(
    "tikzpicture pgfpicture picture pspicture pspicture* circuitikz forest axis fmffile fmfgraph* overpic "
    "quantikz"
)
def _drawing(tex: Engine, name: str) -> None:
    _keep_text(tex, tex.environment_body(name))


@command("tikz")
def _inline_drawing(tex: Engine, _: str) -> None:
    tex.optional()
    _keep_text(tex, tex.argument() if tex.upcoming() == "{" else tex.until([";"], limit=500) or [])
