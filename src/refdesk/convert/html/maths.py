"""A formula's TeX: the author's own where the page carries it, else written from the MathML."""

import re

from selectolax.lexbor import LexborNode

from .nodes import MAX_DEPTH, attribute, elements, plain_text

# LaTeXML folds long formulas with a comment sign, even in the middle of a command.
_FOLD = re.compile(r"(\\.)|%(?:[^\n%]*\n)?")
_DECORATION = re.compile(
    r"""\\displaystyle(?![A-Za-z])\ ?
    | \\definecolor(?:\[\w+\])?(?:\{[^{}]*\}){3}
    | \\pgfsys@color@\w+(?:\{[\d.]*\})*
    | \\color(?:\[\w+\])?\{[^{}]*\}""",
    re.VERBOSE,
)
_BRACED_DELIMITER = re.compile(r"(\\[Bb]igg?[lrm]?)\{([()\[\]|/.]|\\[{}|]|\\[A-Za-z]+)\}")
_INNER_FORMULA = re.compile(r"(?<!\\)\$((?:\\.|[^\\$])*)\$")
_LITERALS = {
    **{ord(special): f"\\{special}" for special in "{}$%#&_"},
    ord("\\"): "\\backslash ",
    # MathML's invisible times, comma, plus and function application.
    **dict.fromkeys(range(0x2061, 0x2065), ""),
}
_LAYOUTS = {
    "msub": "{}_{{{}}}",
    "msup": "{}^{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munder": "{}_{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "mover": "\\overset{{{1}}}{{{0}}}",
    "mfrac": "\\frac{{{}}}{{{}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
}


def tex_of(math: LexborNode) -> str:
    tex = attribute(math, "alttext")
    source = None if tex else math.css_first('annotation[encoding*="tex" i]')
    if source:
        tex = source.text()
    return tidy(tex) if tex.strip() else _from_mathml(math, 0).strip()


def tidy(tex: str) -> str:
    """Without what the conversion added, and fit to stand between dollar signs."""
    if "%" in tex:
        tex = _FOLD.sub(lambda match: match[1] or "", tex)
    tex = _DECORATION.sub(lambda match: " " if tex[match.start() - 1].isalpha() else "", tex)
    tex = _BRACED_DELIMITER.sub(
        lambda match: match[1] + match[2] + (" " if match[2][-1].isalpha() else ""), tex
    )
    tex = " ".join(_INNER_FORMULA.sub(r"\\(\1\\)", tex).split())
    dangling = (len(tex) - len(tex.rstrip("\\"))) % 2
    return tex[:-1].rstrip() if dangling else tex


def as_text(text: str) -> str:
    """Words, to stand inside a formula."""
    return f"\\text{{{_literal(text)}}}" if text.strip() else ""


def as_script(line: str) -> str:
    """A line of Markdown, to be raised or lowered in a formula."""
    parts = _INNER_FORMULA.split(line)
    for index in range(0, len(parts), 2):
        text = re.sub(r"\\(.)", r"\1", parts[index])
        parts[index] = as_text(text) if re.search(r"[^\W\d]{2}| ", text) else _literal(text)
    return "".join(parts)


def _literal(text: str) -> str:
    return text.translate(_LITERALS)


def _from_mathml(node: LexborNode, depth: int) -> str:
    name = (node.tag or "").rpartition(":")[2]
    children = elements(node)
    if name == "mtext":
        return as_text(node.text())
    if name in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children or depth > MAX_DEPTH:
        text = _literal(plain_text(node))
        return f"\\operatorname{{{text}}}" if name == "mi" and len(text) > 1 and text.isalpha() else text
    parts = [_from_mathml(child, depth + 1) for child in children]
    if name in _LAYOUTS and len(parts) == (3 if name in ("msubsup", "munderover") else 2):
        return _LAYOUTS[name].format(*parts)
    match name:
        case "msqrt":
            return f"\\sqrt{{{''.join(parts)}}}"
        case "mfenced":
            opening, closing = node.attrs.sget("open", "("), node.attrs.sget("close", ")")
            return _literal(opening) + ",".join(parts) + _literal(closing)
        case "mtable":
            return "\\begin{matrix}" + " \\\\ ".join(parts) + "\\end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts)
    return "".join(parts)
