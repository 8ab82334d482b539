"""Reading a formula: it is kept as TeX, with the authors' macros expanded."""

import re

from msgspec import Struct

from . import quantities
from .counters import assign
from .engine import ASSIGNMENTS, COMMANDS, EXPANDABLE, Engine
from .environments import define_from_class
from .macros import compile_rule
from .stream import A_FEW_TOKENS
from .tokens import FROZEN, Tokens, control_words
from .vocabulary import MATHS_RULES, RULES

_MAX_MISSING_BRACES = 20  # A formula that lacks more is beyond mending.
_TEXT_BOXES = control_words("text mbox hbox textrm textit textbf textsf texttt fbox")
_BRACES = {"\\bgroup": "{", "\\egroup": "}"}
_SIZES = control_words("tiny scriptsize footnotesize small normalsize large Large @resized")
_TEXT_COMMANDS = quantities.COMMANDS | control_words(
    "ref cref Cref eqref autoref cite citep citet @ion @literal url gls ac acs pgfmathprintnumber"
)
_SPECIAL = {"$"} | control_words(r"""
    \ cr label nonumber notag IEEEnonumber IEEEyessubnumber tag eqno leqno intertext shortintertext
    footnote footnotemark begin end @open @close begingroup endgroup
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


class Line(Struct):
    tokens: Tokens = []
    labels: list[str] = []
    tag: str = ""
    numbered: bool = True
    is_lettered: bool = False
    is_prose: bool = False


class FormulaReader:
    """Reads one formula up to its closing token."""

    def __init__(self, tex: Engine, closers: tuple[str, ...], *, has_rows: bool = False) -> None:
        self.tex = tex
        self.closers = closers
        self.has_rows = has_rows
        self.rows = [Line()]
        self.depth = 0

    def read(self) -> list[Line]:
        tex = self.tex
        saved, tex.in_maths = tex.in_maths, True
        mark = len(tex.undo)
        stack, macros, symbols = tex.stack, tex.macros, tex.paper.maths_symbols
        row = self.rows[-1].tokens
        while stack:
            token = stack.pop()
            if token[0] not in "\\{}$#":
                row.append(token)
            elif token == "{":
                self.depth += 1
                row.append(token)
            elif token == "}" and self.depth:
                self.depth -= 1
                row.append(token)
            elif token in macros:
                macro = macros[token]
                if macro.internals and not all(map(tex.is_defined, macro.internals)):
                    row.append(token)  # Mostly a package's version of a standard command.
                elif macro.draws:
                    row.append(f"\\operatorname{{{token[1:]}}}")
                else:
                    tex.call(token, macro)
            elif token in symbols and token not in self.closers:
                row.append(token)
            elif self._take(token.removesuffix(FROZEN)):
                row = self.rows[-1].tokens
            else:
                break
        row += ["}"] * min(self.depth, _MAX_MISSING_BRACES)
        tex.in_maths = saved
        tex.restore(mark)
        return self.rows

    def _take(self, token: str) -> bool:
        """False at the formula's end."""
        tex, row = self.tex, self.rows[-1]
        if token in self.closers and (token != "$" or self.depth <= 0):
            return False
        if token in _BRACES:
            tex.stack.append(_BRACES[token])
        elif token == "}":  # It closes nothing in the formula.
            if "$" in self.closers:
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
        elif token in _SIZES:
            self._keep_numbers_apart(row)
        elif token == "\\@tint":
            self._keep_decimals_apart(row)
        elif token in MATHS_RULES:
            tex.call(token, compile_rule(MATHS_RULES[token], frozen=True))
        elif token in RULES:
            tex.call(token, compile_rule(RULES[token]))
        elif token in _SPECIAL or token.startswith(("\\begin{", "\\end{")):
            self._structure(token, row)
        elif token in _TEXT_BOXES:
            if not _SIZES.isdisjoint(tex.stack[-2:]):
                self._keep_numbers_apart(row)
            row.tokens.append(self._text_box(token))
        elif token in _PLAIN_ALIGNMENTS and tex.upcoming() == "{":
            name = _PLAIN_ALIGNMENTS[token]
            tex.push([f"\\begin{{{name}}}", *tex.argument(), f"\\end{{{name}}}"])
        elif token in tex.registers and tex.upcoming() == "=":
            assign(tex, token)
        elif token in _TEXT_COMMANDS:
            self._text_command(token, row)
        elif not (token in tex.sources.class_macros and _is_class_symbol(tex, token)):
            row.tokens.append(token)
            if token not in _PLAIN_ALIGNMENTS and token not in tex.registers and token[1:].isalpha():
                tex.paper.maths_symbols.add(token)
        return True

    def _keep_numbers_apart(self, row: Line) -> None:
        if "".join(row.tokens[-A_FEW_TOKENS:]).rstrip("{ ")[-1:].isdigit():
            row.tokens.append("\\;")

    def _keep_decimals_apart(self, row: Line) -> None:
        """A colour may also pick out some digits of one number."""
        before, after = "".join(row.tokens[-A_FEW_TOKENS:]), "".join(self.tex.stack[:-A_FEW_TOKENS:-1])
        if re.search(r"\.\d+[{} ]*$", before) and re.match(r"[{} ]*\d*\.\d", after):
            row.tokens.append("\\;")

    def _brace_arguments(self, count: int) -> None:
        """A macro that stands for a whole argument must still do so once it is expanded."""
        tex = self.tex
        macro = tex.macros.get(tex.peek())
        if (count == 2 and not (macro and macro.parameters)) or (macro and not macro.parameters):
            arguments = [tex.argument() for _ in range(count)]
            tex.push([token for argument in arguments for token in ("{", *argument, "}")])

    def _structure(self, token: str, row: Line) -> None:
        tex = self.tex
        match token:
            case "\\\\" | "\\cr":
                tex.take_pattern(r"\*")
                if tex.peek() == "[":
                    tex.optional()
                if self.has_rows and not self.depth:
                    self.rows.append(Line())
                else:
                    row.tokens.append(" \\\\ ")
            case "\\label":
                tex.optional()
                row.labels.append(tex.name())
            case "\\nonumber" | "\\notag" | "\\IEEEnonumber":
                row.numbered = False
            case "\\IEEEyessubnumber":
                tex.take("*")
                row.is_lettered = True
            case "\\tag":
                tex.take("*")
                row.tag = tex.render_plain(tex.argument())
            case "\\eqno" | "\\leqno":
                tokens = []
                while tex.expand_next() not in ("", "\\par", *self.closers):
                    tokens.append(tex.stack.pop())
                row.tag = tex.render_plain(tokens).removeprefix("(").removesuffix(")")
            case "\\intertext" | "\\shortintertext":
                self.rows.insert(-1, Line(tex.argument(), is_prose=True))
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

    def _text_command(self, token: str, row: Line) -> None:
        tex = self.tex
        tokens = [token]
        for option in iter(tex.optional, None):
            tokens += "[", *option, "]"
        if token in ("\\qty", "\\ang") and "siunitx" not in tex.paper.packages:
            row.tokens += tokens  # Such as the physics package's brackets.
            return
        for _ in range(1 + token.endswith("range")):
            tokens += "{", *tex.argument(), "}"
        if token in quantities.WITH_UNIT:
            tokens += "[", *(tex.optional() or []), "]", "{", *tex.argument(), "}"
        row.tokens.append(tex.pieces.as_tex(tex.render(tokens), "\\text"))


def _is_class_symbol(tex: Engine, token: str) -> bool:
    """Classes also redefine standard commands, with boxes and fonts; those are better left alone."""
    line = tex.sources.class_macros[token]
    return not re.search(r"box|\\math(?:char|choice)|\\fam", line) and define_from_class(tex, token)
