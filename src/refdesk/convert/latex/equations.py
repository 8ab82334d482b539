"""Formulas in the text and on display, and their numbers."""

from ..document import Formula
from .counters import printed, spell, step, step_anchor
from .engine import Engine, character, command, environment
from .macros import Macro
from .maths import FormulaReader, Line
from .paper import Anchor
from .stream import A_TABLE
from .tokens import Tokens, pairs, untokenize

_ALIGNED = "align flalign alignat xalignat eqnarray IEEEeqnarray subeqnarray numcases subnumcases"
_SINGLE = "equation displaymath multline dmath tikzcd"
_HIDES_NUMBERS = "\\@showonlyrefs"


def _source(tokens: Tokens) -> str:
    tex = " ".join(untokenize(tokens).split())
    if not tex.endswith("\\"):
        return tex
    if not tex.endswith("\\\\"):
        tex = tex[:-1].rstrip()
    return tex.removesuffix("\\\\").rstrip()


def _inline(tex: Engine, closer: str) -> None:
    source = _source(FormulaReader(tex, (closer,)).read()[-1].tokens)
    if source:
        tex.text.append(tex.pieces.formula(source))


@character("$")
def _dollar(tex: Engine, _: str) -> None:
    if tex.peek() != "$":
        _inline(tex, "$")
        return
    tex.token()
    holds_table = tex.skip_spaces() in ("\\vbox", "\\begin{tabular}")
    table = tex.until(["$", "$"], limit=A_TABLE) if holds_table else None
    if table:
        tex.push(["\\par", *table, "\\par"])  # A display that only serves to centre a table.
    elif tex.context.grid is None:
        _display(tex, FormulaReader(tex, ("$", "\\]")).read(), numbered=False)
        if tex.peek() == "$":
            tex.token()


@command("(")
def _parenthesis(tex: Engine, _: str) -> None:
    _inline(tex, "\\)")


@command("[")
def _bracket(tex: Engine, _: str) -> None:
    _display(
        tex, FormulaReader(tex, ("\\]", "\\end{equation*}", "\\end{displaymath}")).read(), numbered=False
    )


@command("ensuremath")
def _ensuremath(tex: Engine, _: str) -> None:
    with tex.reading(tex.argument()):
        _inline(tex, "")


@command("@keep")
def _keep(tex: Engine, _: str) -> None:
    """Keeps the spaces next to it."""
    tex.text.append(tex.pieces.finished(""))


@environment("math")
def _math(tex: Engine, name: str) -> None:
    _inline(tex, "\\end{math}")
    tex.close_group(name)


@environment(" ".join(f"{name} {name}*" for name in f"{_ALIGNED} {_SINGLE} gather empheq".split()))
def _equation(tex: Engine, name: str) -> None:
    kind = name
    if name == "empheq":
        tex.optional()
        kind = tex.name()
    base = kind.rstrip("*")
    if base in ("alignat", "xalignat", "IEEEeqnarray"):
        tex.optional()
        tex.argument()
    if base.endswith("numcases"):
        tex.push([*tex.argument(), "\\quad"])
    closers = (f"\\end{{{name}}}", "\\end" + name, "\\]")
    rows = FormulaReader(tex, closers, has_rows=base not in _SINGLE.split()).read()
    for row in rows:
        row.is_lettered |= base.startswith("sub")
    if base in ("multline", "tikzcd"):
        wrapper = base.replace("multline", "gathered")
        rows[-1].tokens = [f"\\begin{{{wrapper}}}", *rows[-1].tokens, f"\\end{{{wrapper}}}"]
    numbered = base == kind and base not in ("displaymath", "tikzcd")
    numbered = numbered and "\\@unnumbered@equations" not in tex.macros
    if _HIDES_NUMBERS in tex.macros and base != "eqnarray":
        _hide_numbers(tex, rows)
    # These two count before they know whether the row has a number.
    counts_ahead = base == "eqnarray" or kind == "equation"
    layout = "gather" if base == "gather" else "align"
    _display(tex, rows, numbered=numbered, layout=layout, counts_ahead=counts_ahead)
    tex.close_group(name)


@command("mathtoolsset")
def _mathtoolsset(tex: Engine, _: str) -> None:
    setting = dict(pairs(tex.argument())).get("showonlyrefs")
    if setting is not None:
        tex.define(_HIDES_NUMBERS, None if tex.string(setting) == "false" else Macro([]))


def _hide_numbers(tex: Engine, rows: list[Line]) -> None:
    """Only the rows that are referred to keep theirs. Which they are is known on the second reading."""
    paper = tex.paper
    paper.hides_numbers = True
    for row in rows:
        row.numbered = row.numbered and not (paper.referred_before or set()).isdisjoint(row.labels)


def _next_number(tex: Engine) -> str:
    count = tex.counters.get("equation", 0)
    tex.counters["equation"] = count + 1
    number = printed(tex, "equation")
    tex.counters["equation"] = count
    return number


def _display(
    tex: Engine, rows: list[Line], *, numbered: bool, layout: str = "align", counts_ahead: bool = False
) -> None:
    lines: list[tuple[str, str]] = []
    waiting: list[str] = []
    letters = 0
    for row in rows:
        if row.is_prose:
            _add(tex, lines, layout)
            lines = []
            tex.add(*tex.render_blocks(row.tokens))
            continue
        source, number = _source(row.tokens), row.tag
        if numbered and row.numbered and not number:
            letters = letters + 1 if row.is_lettered else 0
            if letters <= 1:
                step(tex, "equation")
            number = printed(tex, "equation") + (spell(letters, "alph") if letters else "")
        waiting += row.labels
        if number:
            for label in waiting:
                tex.paper.labels.setdefault(label, Anchor("equation", number))
            waiting = []
        if source:
            lines.append((source, number))
    for label in waiting:
        anchor = Anchor("equation", _next_number(tex)) if counts_ahead else tex.context.anchor
        tex.paper.labels.setdefault(label, anchor)
    _add(tex, lines, layout)


def _add(tex: Engine, lines: list[tuple[str, str]], layout: str) -> None:
    numbers = [number for _, number in lines if number]
    if len(numbers) > 1:
        body = " \\\\\n".join(f"{source} \\tag{{{number}}}" if number else source for source, number in lines)
        tex.add(Formula(f"\\begin{{{layout}*}}\n{body}\n\\end{{{layout}*}}"))
    elif lines:
        body = " \\\\\n".join(source for source, _ in lines)
        if len(lines) > 1 or ("&" in body and "\\begin" not in body.partition("&")[0]):
            body = f"\\begin{{{layout}ed}}\n{body}\n\\end{{{layout}ed}}"
        tex.add(Formula(body, "".join(numbers)))


@environment("subequations mathletters")
def _subequations(tex: Engine, _: str) -> None:
    number = step_anchor(tex, "equation")
    count = tex.counters["equation"]
    tex.counters["equation"] = 0
    tex.define("\\theparentequation", Macro([number or " "]))
    tex.define("\\theequation", Macro(["\\theparentequation", "\\alph", "{", "equation", "}"]))
    tex.on_close(lambda: tex.counters.update(equation=count))
