r"""Commands that define macros and environments: TeX's, LaTeX's, xparse's and etoolbox's."""

import re
from itertools import pairwise

from msgspec.structs import replace

from .engine import Engine, assignment, expandable
from .macros import MANDATORY, NO_VALUE, Macro, Parameter
from .stream import A_FEW_TOKENS, A_NAME
from .tokens import FROZEN, Tokens, control_words, tokenize, untokenize
from .vocabulary import DRAWING, STRUCTURAL

_INTERNAL = re.compile(r"\\(?!ar@|[czp]@|@ne|@nil|xymatrix@|begin\{|end\{)(?:\w+@|@[\w@])")
_COPIED_PER_STEP = 100  # Copying characters is far cheaper than reading tokens.
_MAX_PARAMETERS = 9  # TeX's own.
_TITLE_PAGE = control_words("twocolumn @maketitle @thanks @title @author")


def install(tex: Engine, name: str, macro: Macro, *, everywhere: bool = False) -> bool:
    """Defines a macro, unless it only restyles something whose meaning we know better."""
    if "@" in "".join(macro.body):
        scratch = {name for before, name in pairwise(macro.body) if before.endswith(("def", "let"))}
        macro.internals = [token for token in macro.body if _INTERNAL.match(token) and token not in scratch]
    if not name.startswith("\\") or _restyles(tex, name, macro):
        tex.global_next = False
        return False
    macro.draws = not DRAWING.isdisjoint(macro.body)
    if name.startswith(("\\begin{", "\\end{")):
        macro.draws, macro.internals = False, []
    elif "\\tikz" in macro.body or "\\end{tikzpicture}" in macro.body:
        arguments = [token for index in range(len(macro.parameters)) for token in (" ", f"#{index + 1}")]
        macro = replace(macro, body=["\\@drawnsymbol", "{", name[1:] or " ", *arguments, "}", *macro.body])
    tex.define(name, macro, everywhere=everywhere)
    return True


def _restyles(tex: Engine, name: str, macro: Macro) -> bool:
    if not tex.paper.document_class:
        return name in ("\\par", "\\end", "\\bye", "\\footnote", "\\input", "\\item")
    in_layout_style = tex.sources.in_layout_style
    if name in STRUCTURAL or (in_layout_style and not _TITLE_PAGE.isdisjoint(macro.body)):
        return True
    # Short names such as \d and \si are the authors' own wherever they are defined.
    is_styled = in_layout_style and not (len(name) <= 3 and name[1:].isalpha())
    return tex.is_builtin(name) and (is_styled or not all(map(tex.is_defined, macro.internals)))


def _defined_name(tex: Engine) -> str:
    tokens = [token for token in tex.argument() if not token.isspace()]
    if len(tokens) > 1:
        with tex.reading(tokens):
            tex.expand_once()
            return tex.token()
    return tokens[0] if tokens else ""


@assignment("def gdef edef xdef protected@edef protected@xdef")
def _def(tex: Engine, token: str) -> None:
    everywhere = tex.global_next or token.endswith(("gdef", "xdef"))
    tex.skip_spaces()
    name = tex.token()
    parameters: list[Parameter] = []
    while tex.peek() not in ("{", "}", ""):
        mark = tex.token()
        if mark[0] == "#":
            if mark != "#":
                parameters.append(MANDATORY)
        elif not parameters or parameters[-1] is MANDATORY:
            parameters[-1:] = [Parameter("u" if parameters else "l", [mark])]
        elif mark != " " or parameters[-1].marks[-1] != " ":
            parameters[-1].marks.append(mark)
    body = tex.argument()
    if token.endswith(("edef", "xdef")):
        body = tex.expanded(body)
    install(tex, name, Macro(body, parameters), everywhere=everywhere)


@assignment("global")
def _global(tex: Engine, _: str) -> None:
    tex.global_next = tex.expand_next() in ("\\def", "\\edef", "\\let", "\\long")


def meaning(tex: Engine, token: str) -> Macro:
    if token in tex.macros:
        return tex.macros[token]
    return Macro([token.removesuffix(FROZEN) + FROZEN if token[0] == "\\" else token])


@assignment("let")
def _let(tex: Engine, _: str) -> None:
    tex.skip_spaces()
    name = tex.token()
    tex.take("=")
    tex.skip_spaces()
    other = tex.token()
    if other in ("\\relax", "\\undefined", "\\@undefined") and (tex.is_builtin(name) or other != "\\relax"):
        tex.define(name, None)  # This only makes room for a package's definition.
    elif other in tex.registers:
        tex.registers[name] = tex.registers[other]
    else:
        install(tex, name, meaning(tex, other))


@assignment("futurelet")
def _futurelet(tex: Engine, _: str) -> None:
    name, action, following = tex.token(), tex.token(), tex.token()
    install(tex, name, meaning(tex, following))
    tex.push([action, following])


def latex_parameters(tex: Engine) -> list[Parameter]:
    given = tex.optional()
    count = tex.evaluate(given) if given else 0
    parameters = [MANDATORY] * min(count, _MAX_PARAMETERS)
    default = tex.optional()
    if default is not None:
        parameters[:1] = [Parameter("o", ["[", "]"], default)]
    return parameters


def xparse_parameters(tex: Engine, environment: str = "") -> list[Parameter]:
    parameters = []
    with tex.reading(tex.argument()):
        while tex.skip_spaces():
            letter = tex.token()
            kind = letter.lower()
            if kind in ("o", "d", "r", "g"):
                marks = [tex.token(), tex.token()] if kind in "dr" else ["[", "]"]
                default = tex.argument() if letter.isupper() else [NO_VALUE]
                parameters.append(Parameter("g" if kind == "g" else "o", marks, default))
            elif kind in ("s", "t"):
                parameters.append(Parameter("t", ["*" if kind == "s" else tex.token()]))
            elif kind == "e":
                parameters += (Parameter("e", [mark], [NO_VALUE]) for mark in "".join(tex.argument()))
            elif kind == "b":
                parameters.append(Parameter("b", [environment]))
            elif kind in ("m", "v"):
                parameters.append(MANDATORY)
            elif kind == "{":
                tex.until(["}"])
    return parameters


@assignment(
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd "
    "providerobustcmd NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand "
    "NewExpandableDocumentCommand"
)
def _newcommand(tex: Engine, token: str) -> None:
    tex.take("*")
    name = _defined_name(tex)
    parameters = xparse_parameters(tex) if "Document" in token else latex_parameters(tex)
    protected = "obust" in token or any(parameter is not MANDATORY for parameter in parameters)
    macro = Macro(tex.argument(), parameters, protected)
    if "renew" in token and name not in tex.macros and not DRAWING.isdisjoint(macro.body):
        return  # A new look for a standard symbol.
    if "rovide" not in token or not (name in tex.macros or (tex.paper.began and tex.is_builtin(name))):
        install(tex, name, macro)


def define_environment(
    tex: Engine, name: str, parameters: list[Parameter], opening: Tokens, closing: Tokens
) -> None:
    scope = ["{", name or " ", "}"]
    if install(tex, f"\\begin{{{name}}}", Macro(["\\@open", *scope, *opening], parameters)):
        tex.define(f"\\end{{{name}}}", Macro([*closing, "\\@close", *scope]))
        if not tex.is_defined("\\" + name):
            tex.define("\\" + name, Macro(opening, parameters))
            tex.define("\\end" + name, Macro(closing))


@assignment(
    "newenvironment renewenvironment NewDocumentEnvironment RenewDocumentEnvironment "
    "DeclareDocumentEnvironment"
)
def _newenvironment(tex: Engine, token: str) -> None:
    tex.take("*")
    name = tex.name()
    parameters = xparse_parameters(tex, name) if "Document" in token else latex_parameters(tex)
    opening, closing = tex.argument(), tex.argument()
    if "\\comment" in opening or ("\\setbox" in opening and not {"\\box", "\\unvbox"} & set(closing)):
        parameters, opening, closing = [Parameter("b", [name])], [], []
    elif {"\\verbatim", "\\VerbatimEnvironment"} & set(opening):
        tex.sources.verbatim.add(name)
    define_environment(tex, name, parameters, opening, closing)


@assignment("NewEnviron RenewEnviron")
def _new_environ(tex: Engine, _: str) -> None:
    name = tex.name()
    parameters = [*latex_parameters(tex)[: _MAX_PARAMETERS - 1], Parameter("b", [name])]
    body = [f"#{len(parameters)}" if token == "\\BODY" else token for token in tex.argument()]
    define_environment(tex, name, parameters, body, [])


@assignment("lstnewenvironment DefineVerbatimEnvironment newtcblisting NewTCBListing excludecomment")
def _new_verbatim(tex: Engine, token: str) -> None:
    tex.optional()
    name = tex.name()
    tex.sources.verbatim.add(name)
    if token == "\\excludecomment":
        tex.sources.hidden.add(name)
    else:
        latex_parameters(tex)
        for _ in range(1 if token == "\\newtcblisting" else 2):
            tex.argument()


@assignment("newminted")
def _newminted(tex: Engine, _: str) -> None:
    name, language, _options = tex.string(tex.optional() or []), tex.name(), tex.argument()
    tex.sources.verbatim.add(name or language + "code")


@assignment("includecomment")
def _includecomment(tex: Engine, _: str) -> None:
    tex.sources.verbatim.discard(tex.name())


@assignment("DeclareMathOperator")
def _math_operator(tex: Engine, _: str) -> None:
    star = ["*"] if tex.take("*") else []
    name = _defined_name(tex)
    install(tex, name, Macro(["\\operatorname", *star, "{", *tex.argument(), "}"]))


@assignment("DeclarePairedDelimiter DeclarePairedDelimiterX")
def _paired_delimiter(tex: Engine, token: str) -> None:
    name = _defined_name(tex)
    parameters = latex_parameters(tex) or [MANDATORY]
    left, right = tex.argument() or ["."], tex.argument() or ["."]
    inner = tex.argument() if token.endswith("X") else ["#1"]
    tex.define(name + "@inner", Macro(["\\left", *left, *inner, "\\right", *right], parameters))
    install(tex, name, Macro([name + "@inner"], [Parameter("t", ["*"]), Parameter("o", ["[", "]"])]))


@assignment("g@addto@macro appto gappto preto gpreto")
def _append(tex: Engine, token: str) -> None:
    name, addition = _defined_name(tex), tex.argument()
    macro = tex.macros.get(name)
    if macro:
        body = addition + macro.body if "pre" in token else macro.body + addition
        tex.charge(len(body))
        tex.define(name, Macro(body, macro.parameters), everywhere=True)


@expandable("expandafter")
def _expandafter(tex: Engine, _: str) -> None:
    first = tex.token()
    tex.expand_once()
    tex.stack.append(first)


def take_csname(tex: Engine) -> str:
    return "\\" + (tex.string(tex.until(["\\endcsname"], limit=A_NAME) or []) or "relax")


@expandable("csname")
def _csname(tex: Engine, _: str) -> None:
    tex.stack.append(take_csname(tex))


@expandable("string")
def _string(tex: Engine, _: str) -> None:
    token = tex.token().removesuffix(FROZEN)
    if token[0] == "\\":
        tex.push(["\\textbackslash", *tokenize(token[1:])])
    else:
        tex.stack.append({"~": "\\textasciitilde", "$": "\\$", "&": "\\&"}.get(token, token))


@assignment("openout")
def _openout(tex: Engine, _: str) -> None:
    stream = tex.token()
    tex.take("=")
    name = tex.sources.outputs[stream] = take_file_name(tex)
    tex.sources.generated[name] = ""


@assignment("write")
def _write(tex: Engine, _: str) -> None:
    """Plain TeX papers gather their references and captions in a file, which they then include."""
    stream = "".join(tex.until(["{"], limit=A_FEW_TOKENS) or []).strip()
    tex.stack.append("{")
    content = tex.argument()
    name = tex.sources.outputs.get(stream)
    if name:
        tex.sources.generated[name] += untokenize(tex.expanded(content)) + "\n"
        tex.charge(len(tex.sources.generated[name]) // _COPIED_PER_STEP)


def take_file_name(tex: Engine) -> str:
    if tex.expand_next() == "{":
        return tex.name()
    name = ""
    while not name.endswith(" "):
        if tex.expand_once():
            continue
        piece = tex.take_pattern(r"[^ {}]+ ?| ")
        if not piece:
            break
        name += piece
    return name.strip()
