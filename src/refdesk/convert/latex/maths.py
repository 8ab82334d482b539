"""Formulas: kept as TeX, with the authors' macros expanded and their numbers worked out."""

import re

from msgspec import Struct

from ..document import Formula
from .counters import assign, printed, step, step_anchor
from .engine import ASSIGNMENTS, COMMANDS, EXPANDABLE, Engine, character, command, environment
from .environments import define_from_class
from .macros import Macro, compile_rule
from .paper import Anchor
from .stream import A_TABLE
from .tokens import FROZEN, Tokens, control_words, untokenize
from .vocabulary import MATHS_RULES, RULES

_MAX_MISSING_BRACES = 20  # A formula that lacks more is beyond mending.
_ALIGNED = "align flalign alignat xalignat eqnarray IEEEeqnarray subeqnarray"
_SINGLE = "equation displaymath multline dmath tikzcd"
_TEXT_BOXES = control_words("text mbox hbox textrm textit textbf textsf texttt fbox")
_TEXT_COMMANDS = re.compile(
    r"\\(?:[cC]?ref|eqref|autoref|cite[pt]?|@ion|@literal|url|SI|si|num|qty|unit|gls|acs?)$"
)
_SPECIAL = {"$"} | control_words(r"""
    \ cr label nonumber notag IEEEnonumber tag eqno leqno intertext shortintertext footnote footnotemark begin
    end @open @close begingroup endgroup
""")
_ARGUMENT_COUNTS = dict.fromkeys(
    control_words("""
        hat bar tilde vec dot ddot check breve widehat widetilde overline underline sqrt mathbf mathrm mathcal
        mathbb mathsf mathit boldsymbol
    """),
    1,
) | dict.fromkeys(control_words("frac dfrac tfrac binom"), 2)
_PLAIN_ALIGNMENTS = {
    "\\eqalign": "aligned",
    "\\eqalignno": "aligned",
    "\\leqalignno": "aligned",
    "\\displaylines": "gathered",
    "\\cases": "cases",
    "\\matrix": "matrix",
    "\\pmatrix": "pmatrix",
}


class _Row(Struct):
    tokens: Tokens = []
    labels: list[str] = []
    tag: str = ""
    numbered: bool = True
    is_prose: bool = False


class _Formula:
    """Reads one formula up to its closing token."""

    def __init__(self, tex: Engine, closers: tuple[str, ...], *, has_rows: bool = False) -> None:
        self.tex = tex
        self.closers = closers
        self.has_rows = has_rows
        self.rows = [_Row()]
        self.depth = 0

    def read(self) -> list[_Row]:
        tex = self.tex
        saved, tex.in_maths = tex.in_maths, True
        mark = len(tex.undo)
        stack, macros, symbols = tex.stack, tex.macros, tex.paper.maths_symbols
        while stack:
            token = stack.pop()
            if token[0] not in "\\{}$#":
                self.rows[-1].tokens.append(token)
            elif token in macros:
                macro = macros[token]
                if macro.internals and not all(map(tex.is_defined, macro.internals)):
                    self.rows[-1].tokens.append(token)  # Mostly a package's version of a standard command.
                elif macro.draws:
                    self.rows[-1].tokens.append(f"\\operatorname{{{token[1:]}}}")
                else:
                    tex.call(token, macro)
            elif token in symbols and token not in self.closers:
                self.rows[-1].tokens.append(token)
            elif not self._take(token.removesuffix(FROZEN)):
                break
        self.rows[-1].tokens += ["}"] * min(self.depth, _MAX_MISSING_BRACES)
        tex.in_maths = saved
        tex.restore(mark)
        return self.rows

    def _take(self, token: str) -> bool:
        """False at the formula's end."""
        tex, row = self.tex, self.rows[-1]
        if token in self.closers and (token != "$" or self.depth <= 0):
            return False
        if token == "{" or token == "\\bgroup":
            self.depth += 1
            row.tokens.append("{")
        elif token == "}" or token == "\\egroup":
            if self.depth:
                self.depth -= 1
                row.tokens.append("}")
            elif "$" in self.closers:
                tex.stack.append(token)
                return False
        elif token in ("\\end{document}", "\\section", "\\subsection") or (
            token == "\\par" and "$" in self.closers
        ):
            tex.stack.append(token)  # The closing delimiter is missing.
            return False
        elif token in EXPANDABLE or token in ASSIGNMENTS:
            COMMANDS[token](tex, token)
        elif token in _ARGUMENT_COUNTS:
            row.tokens.append(token)
            self._brace_arguments(_ARGUMENT_COUNTS[token])
        elif token in MATHS_RULES:
            tex.call(token, compile_rule(MATHS_RULES[token], frozen=True))
        elif token in RULES:
            tex.call(token, compile_rule(RULES[token]))
        elif token in _SPECIAL or token.startswith(("\\begin{", "\\end{")):
            self._structure(token, row)
        elif token in _TEXT_BOXES:
            row.tokens.append(self._text_box(token))
        elif token in _PLAIN_ALIGNMENTS and tex.upcoming() == "{":
            name = _PLAIN_ALIGNMENTS[token]
            tex.push([f"\\begin{{{name}}}", *tex.argument(), f"\\end{{{name}}}"])
        elif token in tex.registers and tex.upcoming() == "=":
            assign(tex, token)
        elif (token in COMMANDS or token == "\\eqref") and _TEXT_COMMANDS.match(token):
            self._text_command(token, row)
        elif not (token in tex.sources.class_macros and _is_class_symbol(tex, token)):
            row.tokens.append(token)
            if token not in _PLAIN_ALIGNMENTS and token not in tex.registers and token[1:].isalpha():
                tex.paper.maths_symbols.add(token)
        return True

    def _brace_arguments(self, count: int) -> None:
        """A macro that stands for a whole argument must still do so once it is expanded."""
        tex = self.tex
        macro = tex.macros.get(tex.peek())
        if (count == 2 and not (macro and macro.parameters)) or (macro and not macro.parameters):
            arguments = [tex.argument() for _ in range(count)]
            tex.push([token for argument in arguments for token in ("{", *argument, "}")])

    def _structure(self, token: str, row: _Row) -> None:
        tex = self.tex
        match token:
            case "\\\\" | "\\cr":
                tex.take_pattern(r"\*")
                if tex.peek() == "[":
                    tex.optional()
                if self.has_rows and not self.depth:
                    self.rows.append(_Row())
                else:
                    row.tokens.append(" \\\\ ")
            case "\\label":
                tex.optional()
                row.labels.append(tex.name())
            case "\\nonumber" | "\\notag" | "\\IEEEnonumber":
                row.numbered = False
            case "\\tag":
                tex.take("*")
                row.tag = tex.render_plain(tex.argument())
            case "\\eqno" | "\\leqno":
                tokens = []
                while tex.expand_next() not in ("", "\\par", *self.closers):
                    tokens.append(tex.stack.pop())
                row.tag = tex.render_plain(tokens).removeprefix("(").removesuffix(")")
            case "\\intertext" | "\\shortintertext":
                self.rows.insert(-1, _Row(tex.argument(), is_prose=True))
            case "\\footnote" | "\\footnotemark":
                tex.execute([token, "{", *(tex.argument() if token == "\\footnote" else []), "}"])
            case "\\begin" | "\\end":
                tex.stack.append(f"{token}{{{tex.name()}}}")
            case "\\@open" | "\\@close":
                tex.argument()
            case "\\begin{tikzpicture}" | "\\begin{picture}":
                tex.environment_body(token[7:-1])
                row.tokens.append("\\text{[diagram]}")
            case "\\end{tikzpicture}" | "\\end{picture}" | "\\begingroup" | "\\endgroup" | "$":
                pass
            case _:
                self.depth = max(self.depth + (1 if token.startswith("\\begin") else -1), 0)
                row.tokens.append(token.replace("{split}", "{aligned}"))

    def _text_box(self, token: str) -> str:
        tex = self.tex
        tex.skip_size()
        box = "\\text" if token.endswith("box") else token
        tokens = tex.argument()
        if not any(token[0] in "\\$" for token in tokens):
            return f"{box}{{{''.join(tokens)}}}"
        source = tex.pieces.as_tex(tex.flatten(tex.render_blocks(["\\@keep", *tokens, "\\@keep"])), box)
        return "\\boldsymbol" + source if "\\boldmath" in tokens and source[0] == "{" else source

    def _text_command(self, token: str, row: _Row) -> None:
        tex = self.tex
        tokens = [token]
        for option in iter(tex.optional, None):
            tokens += "[", *option, "]"
        if token == "\\qty" and "siunitx" not in tex.paper.packages:
            row.tokens += tokens  # The physics package's brackets.
            return
        for _ in range(2 if token in ("\\SI", "\\qty") else 1):
            tokens += "{", *tex.argument(), "}"
        row.tokens.append(tex.pieces.as_tex(tex.render(tokens), "\\text"))


def _is_class_symbol(tex: Engine, token: str) -> bool:
    """Classes also redefine standard commands, with boxes and fonts; those are better left alone."""
    line = tex.sources.class_macros[token]
    return not re.search(r"box|\\math(?:char|choice)|\\fam", line) and define_from_class(tex, token)


def _source(tokens: Tokens) -> str:
    tex = " ".join(untokenize(tokens).split())
    if tex.endswith("\\") and not tex.endswith("\\\\"):
        tex = tex[:-1].rstrip()
    return tex.removesuffix("\\\\").rstrip()


def _inline(tex: Engine, closer: str) -> None:
    (row,) = (row for row in _Formula(tex, (closer,)).read() if not row.is_prose)
    source = _source(row.tokens)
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
        _display(tex, _Formula(tex, ("$", "\\]")).read(), numbered=False)
        if tex.peek() == "$":
            tex.token()


@command("(")
def _parenthesis(tex: Engine, _: str) -> None:
    _inline(tex, "\\)")


@command("[")
def _bracket(tex: Engine, _: str) -> None:
    _display(tex, _Formula(tex, ("\\]", "\\end{equation*}", "\\end{displaymath}")).read(), numbered=False)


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
    closers = (f"\\end{{{name}}}", "\\end" + name, "\\]")
    rows = _Formula(tex, closers, has_rows=base not in _SINGLE.split()).read()
    if base in ("multline", "tikzcd"):
        wrapper = base.replace("multline", "gathered")
        rows[-1].tokens = [f"\\begin{{{wrapper}}}", *rows[-1].tokens, f"\\end{{{wrapper}}}"]
    numbered = base == kind and base not in ("displaymath", "tikzcd")
    numbered = numbered and "\\@unnumbered@equations" not in tex.macros
    _display(tex, rows, numbered=numbered, layout="gather" if base == "gather" else "align")
    tex.close_group(name)


def _display(tex: Engine, rows: list[_Row], *, numbered: bool, layout: str = "align") -> None:
    lines: list[tuple[str, str]] = []
    waiting: list[str] = []
    for row in rows:
        if row.is_prose:
            _add(tex, lines, layout)
            lines = []
            tex.add(*tex.render_blocks(row.tokens))
            continue
        source, number = _source(row.tokens), row.tag
        if numbered and row.numbered and not number:
            step(tex, "equation")
            number = printed(tex, "equation")
        waiting += row.labels
        if number:
            for label in waiting:
                tex.paper.labels.setdefault(label, Anchor("equation", number))
            waiting = []
        if source:
            lines.append((source, number))
    for label in waiting:
        tex.paper.labels.setdefault(label, tex.context.anchor)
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
