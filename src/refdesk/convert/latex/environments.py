"""Beginning and ending environments, and what happens to commands that we do not know."""

import re

from .conditionals import is_foreign_conditional, skip_branch
from .counters import assign
from .engine import ENVIRONMENTS, Engine, command, environment
from .floats import open_box
from .includes import end_document
from .macros import compile_rule
from .stream import A_FEW_TOKENS
from .symbols import symbol_of
from .theorems import is_usual_theorem, open_theorem
from .tokens import by_name, tokenize

_LAYOUT = {
    "center flushleft flushright centering titlepage frontmatter widetext landscape small footnotesize "
    "sloppypar threeparttable ruledtabular mdframed framed floatrow shaded tablenotes singlespace": "o",
    "minipage boxedminipage varwidth": "ooom",
    "adjustbox spacing otherlanguage otherlanguage* turn rotate lrbox": "m",
    "multicols multicols*": "mo",
    "adjustwidth adjustwidth* CJK CJK*": "mm",
    "addmargin": "om",
}
_LAYOUT_ARGUMENTS = by_name(_LAYOUT)
_LENGTH_ARGUMENT = r"\{[-\d. ]*(?:\d *(?:pt|em|ex)|\\[a-z]+(?:width|height|skip)|\\[hv]size) *\}"


def unknown(tex: Engine, token: str) -> None:
    """An unknown command prints nothing itself, and its arguments are read as text."""
    name = token[1:]
    if token.startswith("\\begin{"):
        begin(tex, token[7:-1])
    elif token.startswith("\\end{"):
        end(tex, token[5:-1])
    elif token in tex.registers or token.startswith("\\c@"):
        assign(tex, token)
    elif define_from_class(tex, token) or token[0] != "\\":
        return
    elif is_foreign_conditional(tex, token, tex.peek()):
        tex.open_conditionals += 1
        skip_branch(tex)
    elif tex.muted:
        return
    elif name in ENVIRONMENTS or name in tex.paper.theorems:
        begin(tex, name)
    elif name.startswith("end") and (name[3:] in ENVIRONMENTS or name[3:] in tex.paper.theorems):
        end(tex, name[3:])
    elif name.startswith("the") and name[3:] in tex.counters:
        tex.text.append(str(tex.counters[name[3:]]))
    else:
        _unknown_in_text(tex, token)


def define_from_class(tex: Engine, token: str) -> bool:
    """Takes up the class file's definition of a command, if there is one, and tries the command again."""
    line = tex.sources.class_macros.pop(token, None)
    if line:
        tex.global_next = True
        tex.execute(tokenize(line))
        tex.stack.append(token)
    return bool(line)


def _unknown_in_text(tex: Engine, token: str) -> None:
    if "@" in token:
        # Outside style files `@` is no letter, so the command ends before it.
        known = token[: max(token.index("@"), 2)]
        if known != token and tex.is_defined(known) and (len(known) > 2 or token[2].isupper()):
            tex.push([known, token[len(known) :]])
        return
    if re.match(r"=-?[\d.]", tex.peek()):
        tex.token()
        tex.dimension()
        return
    tex.take_pattern(r"\*")
    if tex.peek() == "[":
        _skip_options(tex)
    if tex.peek() != "{" or tex.stack[-2:-1] == ["}"]:
        tex.text.append(symbol_of(token[1:]))
        if tex.context.grid:
            tex.context.grid.unknown_command = token[1:]
    else:
        _separate_arguments(tex, token)


@command("@arguments")
def _separate_arguments(tex: Engine, _: str) -> None:
    def before_next() -> None:
        if tex.peek() == "{":
            tex.push([" ", "\\@arguments"])

    _skip_lengths(tex)
    if tex.peek() == "{":
        tex.open_argument(before_next)


def _skip_lengths(tex: Engine) -> None:
    """An argument such as `{0.5\\textwidth}` or `{3pt}` only steers the layout."""
    while tex.peek() == "{":
        if not re.match(_LENGTH_ARGUMENT, "".join(tex.stack[:-A_FEW_TOKENS:-1])):
            return
        tex.argument()


def _skip_options(tex: Engine) -> None:
    options = tex.optional()
    if options and not re.search(r"=|^[htbpH!]+$", "".join(options)):
        tex.push(["[", *options, "]", " "])


def begin(tex: Engine, name: str) -> None:
    tex.open_group(name)
    if name in tex.paper.theorems:
        open_theorem(tex, name)
    elif "\\" + name in tex.macros and not tex.is_builtin(f"\\begin{{{name}}}"):
        tex.stack.append("\\" + name)
    elif name in ENVIRONMENTS:
        ENVIRONMENTS[name](tex, name)
    elif is_usual_theorem(name):
        open_theorem(tex, name)
    else:
        tex.set_apart()
        if name in ("bf", "it", "em", "tt", "bfseries", "itshape", "appendix", "appendices"):
            tex.stack.append("\\" + name)
        elif tex.upcoming() == "[":
            _skip_options(tex)
        _skip_lengths(tex)


def end(tex: Engine, name: str) -> None:
    if name == "document":
        end_document(tex, name)
    elif "\\end" + name in tex.macros and "\\" + name in tex.macros and name not in ENVIRONMENTS:
        tex.push(["\\end" + name, "\\@close", "{", name, "}"])
    else:
        tex.close_group(name)


@command("begin end")
def _by_name(tex: Engine, token: str) -> None:
    if tex.upcoming() == "{":
        tex.stack.append(f"{token}{{{tex.name()}}}")
    elif token == "\\end":
        end_document(tex, token)


@command("@open")
def _open_scope(tex: Engine, _: str) -> None:
    tex.open_group(tex.name() + " scope")


@command("@close")
def _close_scope(tex: Engine, _: str) -> None:
    name = tex.name()
    tex.close_group(name + " scope" if f"\\begin{{{name}}}" in tex.macros else name)


@environment(" ".join(_LAYOUT))
def _layout(tex: Engine, name: str) -> None:
    tex.call(name, compile_rule(_LAYOUT_ARGUMENTS[name]))
    if name.endswith(("minipage", "varwidth", "threeparttable", "center")):
        open_box(tex)
    elif not name.startswith(("CJK", "otherlanguage")):
        tex.set_apart()


@environment("tabbing")
def _tabbing(tex: Engine, _: str) -> None:
    for stop in ("\\=", "\\+", "\\<"):
        tex.define(stop, compile_rule("- \\space"))
    tex.define("\\\\", compile_rule("o \\par"))
    tex.set_apart()


@environment("IEEEbiography IEEEbiographynophoto")
def _biography(tex: Engine, name: str) -> None:
    tex.call(name, compile_rule("om \\paragraph{#2}"))


@environment("keywords keyword IEEEkeywords")
def _keywords(tex: Engine, _: str) -> None:
    tex.push(tokenize("\\@titled{Keywords}{}"))
    tex.on_close(tex.end_paragraph)
