"""Classes, packages and included files, and the document's beginning and end."""

import posixpath
import re

from ..document import Picture
from . import presets
from .counters import set_format
from .definitions import take_file_name
from .engine import Engine, assignment, command, environment
from .pictures import show_image
from .sources import NAME_SHOWN, folder_list
from .stream import BudgetError
from .tokens import VERBATIM, Tokens, tokenize

_MAX_OPEN_FILES = 30  # Twice what TeX allows.
_MAX_FAILED_PACKAGES = 3  # Each has spent the whole budget.
_OVERLAYS = (".pdf_tex", ".pstex_t", ".pdf_t", ".eps_tex")
"""Each sets words on the image whose name it extends."""
_PLAIN_LIBRARIES = ("epsf", "psfig", "pictex", "xy", "xypic", "amssym", "diagrams", "glyphtounicode")
_END_OF_FILE = "\\@endoffile"
# Copies of these travel with papers. We know what they mean, and their insides would only mislead.
_KNOWN_PACKAGES = """
    aas_macros aasms4 aaspp4 acronym algorithm algorithm2e algorithmic algorithmicx algpseudocode amsbsy
    amscd amsfonts amsgen amsmath amsopn amsrefs amssym amssymb amstex amstext amsthm apacite appendix
    arydshln authblk axodraw axodraw2 axodraw4j babel bm booktabs braket breakurl breqn bussproofs caption
    caption2 caption3 chapterbib cite cleveref color comment deluxetable diagrams drftcite empheq emulateapj
    emulateapj5 enumitem environ epsf epsfig eso-pic etoolbox fancyhdr feynmf feynmp float graphics graphicx
    hyperref ifthen keyval lineno listings longtable makecell mathpartir mathpazo mathptm mathptmx mathtools
    mciteplus mhchem mhsetup microtype multirow nameref natbib orcidlink pgf pgf-pie pgfplots physics pictex
    proof psfig qcircuit setspace showkeys siunitx slashed soul subcaption subfig subfigure tabu tcolorbox
    tensor thm-restate thmtools threeparttable tikz times titlesec todonotes ulem url wrapfig xcolor xkeyval
    xparse xspace xurl xy youngtab ytableau
"""
_LAYOUT = re.compile(r"\\(?:@startsection|@?maketitle)")


class NewVerbatimError(Exception):
    """The preamble has declared verbatim environments, so the body must be split into tokens again."""


def _set_up(tex: Engine, name: str, options: str) -> None:
    paper = tex.paper
    paper.packages[name] = options
    flags = set(re.findall(r"[\w-]+", options))
    lower = name.lower()
    if lower.startswith(presets.NUMERIC_CITATIONS):
        paper.numeric_citations = not flags & {"authoryear", "rmp", "author-year"}
    elif flags & {"numbers", "super", "authoryear"} and (name == "natbib" or name == paper.document_class):
        paper.numeric_citations = "authoryear" not in flags
    if lower.startswith("revtex4"):
        paper.notes_are_references = not flags & {"nofootinbib", "rmp", "author-year"}
    if name == "autonum" or (name == "mathtools" and "showonlyrefs" in flags):
        tex.run_preset("\\mathtoolsset{showonlyrefs}")
    if name == "siunitx":
        tex.run_preset(f"\\sisetup{{{options}}}\\def\\tablenum{{\\@tablenum}}")
    if name == "numprint" and "np" in flags:
        tex.run_preset("\\let\\np\\numprint")
    for start, preset in presets.BY_NAME.items():
        is_ieee_package = start == "ieee" and (name != paper.document_class or "compsoc" in flags)
        if lower.startswith(start) and not is_ieee_package:
            tex.run_preset(preset)
    if name == "algorithm2e":
        tex.run_preset(presets.ALGORITHM2E)


@command("documentclass documentstyle LoadClass")
def _documentclass(tex: Engine, token: str) -> None:
    options, name = tex.string(tex.optional() or []), tex.name()
    if name in presets.PLAIN_PACKAGES:
        tex.run_preset(presets.PLAIN_PACKAGES[name])
        return
    if tex.paper.began:
        return
    for plain_only in ("\\proclaim", "\\beginsection"):
        tex.define(plain_only, None)
    tex.muted = True
    tex.paper.document_class = posixpath.basename(name) or "article"
    _set_up(tex, tex.paper.document_class, options)
    path = tex.sources.find(name, ".cls")
    if path:
        _skim_class(tex, tex.sources.text(path))
    if token == "\\documentstyle":
        for package in options.split(","):
            _load_package(tex, package.strip(), "")


def _skim_class(tex: Engine, source: str) -> None:
    """Running a class costs much and teaches little. Its one-line definitions are kept at hand."""
    # Indented definitions are mostly scratch values inside others.
    definition = r"\n(\\(?:def|newcommand\*?|DeclareMathOperator\*?) *\{?(\\[A-Za-z]+)[^\n%]*)"
    for line, name in re.findall(definition, source):
        line = line.replace("\\ref@jnl", "")
        is_whole = line.count("{") == line.count("}") > 0
        if is_whole and not re.search(r"@|\\if|^[^#\[]*\{[^{]*#", line):
            tex.sources.class_macros[name] = line
    if re.search(r"\n\\renewcommand *\{?\\thesection\}? *\{\\Roman\{section\}\}", source):
        set_format(tex, "section", "\\Roman{section}")
    equation = re.search(r"\n\\(?:def|renewcommand) *\{?\\theequation\b(.*)", source)
    shows_section = equation and re.search(r"\\thesection|\\arabic\{section", equation[1])
    if shows_section and "\n\\@addtoreset{equation}" in source:
        tex.run_preset(presets.EQUATIONS_BY_SECTION)
    for line in re.findall(r"\n *(\\newtheorem\*?\{\w+\}[^\n%@#]*)(?=[\n%])", source):
        tex.execute(tokenize(line))


@command("PassOptionsToPackage")
def _pass_options(tex: Engine, _: str) -> None:
    options, name = tex.name(), tex.name()
    if name == "natbib":
        tex.push(tokenize(f"\\setcitestyle{{{options}}}"))


@command("usepackage RequirePackage")
def _usepackage(tex: Engine, _: str) -> None:
    options, names = tex.string(tex.optional() or []), tex.names()
    tex.optional()
    for name in names:
        _load_package(tex, name, options)


def _load_package(tex: Engine, name: str, options: str) -> None:
    base = posixpath.basename(name)
    if base in tex.paper.packages:
        return
    _set_up(tex, base, options)
    path = tex.sources.find(name, ".sty")
    if not path or base.lower() in _KNOWN_PACKAGES.split():
        return
    source = tex.load(path)
    if "\\ProvidesExplPackage" in source:
        return
    sources = tex.sources
    saved = sources.in_layout_style, sources.package_options
    sources.in_layout_style, sources.package_options = bool(_LAYOUT.search(source)), options
    _take_definitions(tex, tex.lex(source), path)
    sources.in_layout_style, sources.package_options = saved


def _take_definitions(tex: Engine, tokens: Tokens, origin: str) -> None:
    """Runs a package's code. One that is beyond us must not cost the paper its text."""
    saved = tex.muted, tex.open_conditionals, tex.context, tex.work
    tex.muted = True
    tex.divert()
    try:
        tex.execute(tokens)
    except (BudgetError, RecursionError):
        tex.sources.failed_packages += 1
        if tex.sources.failed_packages > _MAX_FAILED_PACKAGES:
            raise
        tex.work = saved[-1]
        tex.warn(f"{origin} could only be read in part, so some of its macros may be missing.")
    finally:
        tex.collect()
        tex.muted, tex.open_conditionals, tex.context = saved[:-1]


@command("DeclareOption")
def _option(tex: Engine, _: str) -> None:
    name, code = "*" if tex.take("*") else tex.name(), tex.argument()
    if name in re.findall(r"[\w-]+", tex.sources.package_options):
        tex.push(code)


@assignment("input include subfile InputIfFileExists @input @@input expandableinput")
def _input(tex: Engine, token: str) -> None:
    _include(tex, take_file_name(tex), optional=token in ("\\InputIfFileExists", "\\@input"))


@assignment("import subimport inputfrom subinputfrom includefrom subincludefrom")
def _import(tex: Engine, _: str) -> None:
    tex.take("*")
    _include(tex, posixpath.join(tex.name(), tex.name()))


def _include(tex: Engine, name: str, *, optional: bool = False) -> None:
    sources = tex.sources
    stem, suffix = posixpath.splitext(posixpath.basename(name))
    if stem in presets.PLAIN_PACKAGES:
        tex.run_preset(presets.PLAIN_PACKAGES[stem])
        return
    if suffix == ".sty":
        _load_package(tex, name.removesuffix(suffix), "")
        return
    if suffix in _OVERLAYS:
        show_image(tex, name.rpartition("_")[0])
        return
    if suffix == ".pgf":  # Written by a plotting program: megabytes of strokes.
        tex.add(Picture())
        return
    if suffix == ".aux" or (stem in _PLAIN_LIBRARIES and not tex.paper.began):
        return
    folders = folder_list(tex.string(["\\input@path"])) if "\\input@path" in tex.macros else []
    path = sources.find(name, ".tex", "", folders=folders)
    if path is None:
        if not optional:
            tex.warn(f"The included file {name[:NAME_SHOWN]} is missing.")
            tex.paper.missing_files += tex.paper.began
    elif path in sources.open or len(sources.open) > _MAX_OPEN_FILES:
        tex.warn(f"{path} includes itself or is nested too deeply, and was not read again.")
    elif suffix == ".bbl":
        tex.push(["\\@bbl", "{", path, "}"])
    else:
        push_file(tex, path)


def push_file(tex: Engine, path: str) -> None:
    tokens = tex.lex(tex.load(path))
    if tex.paper.began:
        tokens = _body(tokens)
    tex.sources.open.append(path)
    tex.push([*tokens, _END_OF_FILE])
    tex.progress()


def _body(tokens: Tokens) -> Tokens:
    """A subfile or a standalone figure is a document of its own."""
    if "\\begin{document}" not in tokens:
        return tokens
    tokens = tokens[tokens.index("\\begin{document}") + 1 :]
    return tokens[: tokens.index("\\end{document}")] if "\\end{document}" in tokens else tokens


@assignment(_END_OF_FILE[1:])
def _end_of_file(tex: Engine, _: str) -> None:
    del tex.sources.open[max(len(tex.sources.open) - 1, 1) :]


@command("endinput")
def _endinput(tex: Engine, _: str) -> None:
    while tex.stack and tex.stack[-1] != _END_OF_FILE:
        tex.stack.pop()


@command("ExplSyntaxOn")
def _skip_expl3(tex: Engine, _: str) -> None:
    tex.until(["\\ExplSyntaxOff"])


@command("AtBeginDocument")
def _at_begin_document(tex: Engine, _: str) -> None:
    tokens = tex.argument()
    if not tex.sources.in_layout_style:
        tex.paper.postponed.append(lambda: _take_definitions(tex, tokens, "\\AtBeginDocument"))


@command("includepdf")
def _includepdf(tex: Engine, _: str) -> None:
    tex.optional()
    tex.warn(f"The pages of {tex.name()[:NAME_SHOWN]} are included as a PDF, and are not in this text.")
    tex.paper.missing_files += 1


@environment("document")
def _begin_document(tex: Engine, _: str) -> None:
    tex.groups.pop()  # What the body defines must last until the references are read.
    if tex.paper.began:
        return
    if tex.sources.verbatim != VERBATIM and not tex.sources.second_pass:
        raise NewVerbatimError
    tex.paper.began, tex.muted = True, False
    tex.text, tex.blocks, tex.floats = [], [], []
    tex.update(font=0)
    run_postponed(tex)


def run_postponed(tex: Engine) -> None:
    actions, tex.paper.postponed = tex.paper.postponed, []
    for action in actions:
        action()


@command("end{document} bye enddocument")
def end_document(tex: Engine, _: str) -> None:
    tex.paper.ended = True
    tex.stack.clear()
