"""Picks the texts out of a drawing's code."""

import re

from ..document import Block
from .engine import ASSIGNMENTS, COMMANDS, EXPANDABLE, Engine
from .macros import compile_rule
from .tokens import FROZEN, Tokens, control_words, pairs, split
from .vocabulary import RULES

_NODES = control_words("node matrix pgftext put rput uput")
_WITH_OPTIONS = control_words("begin{groupplot} nextgroupplot coordinate")
_STEP = r"\bnode\b(?! +(?:distance|font))|\b(?:edge|to) *$"
_TEXT_OPTION = r"title|[xyz]label|node contents"
_LIST_OPTION = r"[xyz]ticklabels|symbolic [xy] coords|legend entries"
_LABEL_POSITION = r"(?:above|below|left|right|center|north|south|east|west|[-\d. ])*:"


def texts_drawn(tex: Engine, body: Tokens) -> list[list[Block]]:
    """Each is set where it stands, with the values that the drawing's variables have there."""
    drawing = _Drawing(tex)
    mark, conditionals = len(tex.undo), tex.open_conditionals
    tex.open_conditionals = 0
    with tex.reading(body):
        while tex.stack:
            drawing.take(tex.stack.pop())
    tex.restore(mark)
    tex.open_conditionals = conditionals
    return drawing.texts


class _Drawing:
    def __init__(self, tex: Engine) -> None:
        self.tex = tex
        self.texts: list[list[Block]] = []
        self._scopes: list[int] = []

    def take(self, token: str) -> None:
        tex = self.tex
        if token in ("{", "\\begingroup"):
            self._scopes.append(len(tex.undo))
        elif token in ("}", "\\endgroup"):
            if self._scopes:
                tex.restore(self._scopes.pop())
        elif token[0] != "\\":
            self._path(token)
        elif token in _NODES:
            self._node()
        elif token in tex.macros:
            tex.call(token, tex.macros[token])
        else:
            self._command(token.removesuffix(FROZEN))

    def _path(self, text: str) -> None:
        step = ("node" in text or self.tex.peek() == "[") and re.search(_STEP, text)
        if step and step[0] == "node":
            self.tex.push([text[step.end() :] or " "])
            self._node()
        elif step:
            self._options(self.tex.optional() or [])

    def _command(self, token: str) -> None:
        tex = self.tex
        if token == "\\ifthenelse":
            self._choose()
        elif token in ASSIGNMENTS or token in EXPANDABLE:
            COMMANDS[token](tex, token)
        elif token in RULES:
            tex.call(token, compile_rule(RULES[token]))
        elif token in ("\\addlegendentry", "\\addlegendentryexpanded"):
            tex.optional()
            self._set(tex.argument())
        elif token == "\\legend":
            self._set(*split(tex.argument(), ","))
        elif token.endswith("axis}") or token in _WITH_OPTIONS:
            self._options(tex.optional() or [])
        elif token in ("\\tikzset", "\\pgfplotsset"):
            tex.argument()
        elif token == "\\label":
            tex.paper.labels.setdefault(tex.name(), tex.context.anchor)

    def _choose(self) -> None:
        """Both branches are read if the test needs one of pgf's keys, which we do not follow."""
        tex = self.tex
        test = tex.argument()
        if all(token in tex.macros and tex.macros[token].body for token in test if "@" in token):
            tex.push(["{", *test, "}"])
            COMMANDS["\\ifthenelse"](tex, "\\ifthenelse")

    def _set(self, *texts: Tokens) -> None:
        self.texts += (self.tex.render_blocks(text) for text in texts if "".join(text).strip())

    def _node(self) -> None:
        """Options, a name and a place come before the text, in any order."""
        tex = self.tex
        style = ""
        while True:
            options = tex.optional()
            if options is not None:
                self._options(options)
                style += "".join(options)
            elif tex.upcoming() == "(":
                self._skip_parentheses()
            elif not tex.take_pattern(r" *at\b"):
                break
        if tex.upcoming() != "{":
            return
        text = tex.argument()
        if not _NODES.isdisjoint(text):
            tex.push(text)  # A matrix of nodes.
        elif "matrix of" in style:
            self._matrix(text, in_maths="of math nodes" in style)
        else:
            is_table = "\\begin{tabular}" in text
            self._set([" " if token == "&" and not is_table else token for token in text])

    def _matrix(self, text: Tokens, *, in_maths: bool) -> None:
        for cell in split(["&" if token in ("\\\\", "\\&") else token for token in text], "&"):
            with self.tex.reading(cell):
                self.tex.optional()  # The gap before it.
                if self.tex.take("|") and self.tex.until(["|"]) is None:  # The options of its node.
                    self.tex.stack.append("|")
                content = self.tex.stack[::-1]
            self._set(["\\ensuremath", "{", *content, "}"] if in_maths else content)

    def _skip_parentheses(self) -> None:
        depth = 0
        while self.tex.skip_spaces():
            token = self.tex.take_pattern(r"[^();]+") or self.tex.token()
            depth += (token == "(") - (token == ")")
            if not depth or token == ";":
                return

    def _options(self, options: Tokens) -> None:
        self._set(*split(options, '"')[1::2])  # The labels of the quotes library.
        for key, value in pairs(options):
            if not value:
                continue
            if key in ("label", "pin"):
                self._set(self._without_position(value))
            elif re.fullmatch(_TEXT_OPTION, key):
                self._set(value)
            elif re.fullmatch(_LIST_OPTION, key):
                self._set(*split(value, ","))

    def _without_position(self, label: Tokens) -> Tokens:
        tex = self.tex
        with tex.reading(label):
            tex.optional()
            if not tex.take_pattern(_LABEL_POSITION) and tex.peek().startswith("\\"):
                tex.until([":"], limit=2)  # A variable holds the angle.
            return tex.stack[::-1]
