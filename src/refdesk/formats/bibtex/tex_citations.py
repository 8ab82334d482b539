"""The keys that a .tex document cites: it is followed in TeX's order, through its files and simple macros.

Where only TeX could tell which branch counts, both do. Where a key may have been missed, there is a warning.
"""

import re
from functools import lru_cache
from pathlib import Path

from ...text import shorten
from .citing_files import CitingFiles
from .tex_macros import COMMAND, DEFINER, Macro, read_definition
from .tex_text import Cursor, running_text

_TOKEN = re.compile(r"\\([A-Za-z@]+)|\\.|[{}]")
_CITATION = r"[A-Za-z]{0,40}[cC]ite[A-Za-z]{0,40}|[a-z]{0,9}(?:text|block|display)cquote|bibentry"
_NOT_A_CITATION = (
    r"(?i:style|format|command|font|colou?r|delim|hook|reset)|(?:true|false)$"
    r"|^(?:if|At|Declare|[sS]et|[dD]ef|mk|newcites|mancite|(?:ex|re|in|soli|eli)cite[ds]?$)"
    r"|^cite(?:text|dash|left|right|mid|punct|form|setup|authoryear|option|brackets|sep)$"
)
_KEY_COMES_SECOND = r"[vV]olcite|^(?:foreign|hyphen|hybrid)[a-z]*cquote"  # after a volume or a language
_MULTIPLE = r"[cC]ite(?:text)?s$"
_FILE = ("input", "@input", "@@input", "include", "InputIfFileExists", "subfile", "subfileinclude")
_FIGURE = ("includestandalone", "expandableinput")
_FOLDER_AND_FILE = ("import", "inputfrom", "includefrom", "subimport", "subinputfrom", "subincludefrom")
_PACKAGES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls"}
_HIDERS = ("excludecomment", "excludeversion", "lstnewenvironment", "DefineVerbatimEnvironment")
_TEX_OWN_FILES = r"glyphtounicode|epsf|xy|xypic|amssym|insbox|pdfcolor|colordvi|binhex|random|pdf-trans"
_NOT_CONDITIONALS = ("iff", "ifthenelse")
_COMMANDS_TESTED = {"ifx": 2, "ifdefined": 1, "unless": 1}
"""How many commands follow a conditional without being run."""
_DEEPEST = 40  # files and macros inside each other; TeX itself opens only 15 files
_WORK_PER_CHARACTER = 20  # with the allowance, far more than real documents need; it keeps the time linear
_WORK_ALLOWANCE = 2_000_000
_WORK_PER_EXPANSION = 50


class _TooIntricateError(Exception):
    pass


@lru_cache(maxsize=4096)
def _is_citation(name: str) -> bool:
    return bool(re.fullmatch(_CITATION, name)) and not re.search(_NOT_A_CITATION, name)


def _is_inclusion(name: str) -> bool:
    return name in _FILE or name in _FIGURE or name in _FOLDER_AND_FILE


def _commands_in(text: str) -> list[str]:
    return re.findall(r"\\([A-Za-z@]+)", text)


class TexCitations:
    def __init__(self, main: Path, files: CitingFiles) -> None:
        self._files = files
        self._main = self._file = main
        self._folders = [main.parent]
        self._macros: dict[str, Macro] = {}
        self._mattering: dict[str, bool] = {}
        self._copied = {"cite", "citep", "citet", "nocite", "input", "include"}
        """Commands that keep their meaning: a new definition only wraps the old one."""
        self._switches: dict[str, bool | None] = {"iftrue": True, "iffalse": False}
        self._branches: list[bool | None] = []
        """Whether each open conditional is in a branch that counts. None if only TeX could tell."""
        self._unsure = 0
        """How many groups and undecided conditionals are open."""
        self._hidden: set[str] = set()
        self._optional: set[str] = set()
        self._only: list[str] | None = None
        self._documents = self._depth = 0
        self._has_ended = False
        self._work_left = _WORK_ALLOWANCE

    def read(self, text: str) -> None:
        try:
            self._read_file(self._main, text)
        except _TooIntricateError:
            self._warn("Its macros or files nest too deeply to follow")

    def _warn(self, problem: str) -> None:
        self._files.warnings.append(
            f"{self._file}: {problem}, so cited keys may have been left out. Give the .aux or .bcf file."
        )

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0 or self._depth > _DEEPEST:
            raise _TooIntricateError

    def _read_file(self, path: Path, text: str) -> None:
        outer, self._file = self._file, path
        self._work_left += _WORK_PER_CHARACTER * len(text)
        self._scan(running_text(text))
        self._file = outer

    def _scan(self, text: str) -> None:
        self._depth += 1
        self._spend(len(text) + _WORK_PER_EXPANSION)
        cursor = Cursor(text)
        while not self._has_ended:
            token = _TOKEN.search(text, cursor.position)
            if not token:
                break
            cursor.position = token.end()
            if token[1]:
                self._command(token[1], cursor)
                self._spend(cursor.copied)
                cursor.copied = 0
            elif token[0] == "{":
                self._unsure += 1
            elif token[0] == "}":
                self._unsure = max(self._unsure - 1, 0)
        self._depth -= 1

    def _command(self, name: str, cursor: Cursor) -> None:
        if name in self._macros:
            self._expand(name, cursor)
        elif _is_citation(name):
            self._cite(name, cursor)
        elif _is_inclusion(name):
            self._include(name, cursor)
        elif DEFINER.fullmatch(name):
            self._define(name, cursor)
        elif name in ("begin", "end"):
            self._environment(name, cursor)
        elif name in ("else", "fi", "newif", "unless") or self._is_conditional(name, cursor):
            self._conditional(name, cursor)
        elif self._switch_set_by(name):
            self._switches[self._switch_set_by(name)] = None if self._unsure else name.endswith("true")
        elif name in _PACKAGES:
            for package in (cursor.argument() or "").split(","):
                self._read_package(self._main.parent / f"{package.strip()}{_PACKAGES[name]}")
        else:
            self._declaration(name, cursor)

    def _declaration(self, name: str, cursor: Cursor) -> None:
        if name in ("string", "meaning", "show"):
            cursor.take(COMMAND)
        elif name == "endinput" and not self._unsure:
            line_end = cursor.text.find("\n", cursor.position)
            rest = cursor.text[cursor.position : line_end if line_end >= 0 else None]
            cursor.position = len(cursor.text)
            self._scan(rest)
        elif name == "includeonly" and not self._unsure:
            self._only = [part.strip() for part in self._plain(cursor.group() or "").split(",")]
        elif name == "IfFileExists":
            self._optional.add(self._plain(cursor.group() or "").removesuffix(".tex"))
        elif name in _HIDERS and not self._unsure:
            self._hidden.add(cursor.argument() or "")
        elif name in ("DeclareCiteCommand", "DeclareMultiCiteCommand"):
            declared = (cursor.argument() or "").strip().removeprefix("\\")
            if not _is_citation(declared):
                self._macros[declared] = Macro("\\cites" if "Multi" in name else "\\cite")
            for _ in range(1 if "Multi" in name else 4):  # its code, which cites nothing in particular
                cursor.argument()

    def _cite(self, name: str, cursor: Cursor) -> None:
        """Leaves the cursor where it is, as a note may cite too."""
        start, is_first = cursor.position, True
        while is_first or re.search(_MULTIPLE, name):
            if re.search(_KEY_COMES_SECOND, name):
                cursor.argument()
            group = cursor.argument()
            if group is None and is_first:
                command = cursor.take(COMMAND)
                group = command if command[1:] in self._macros else None
            if group is None:
                if cursor.take(r"\{"):
                    self._warn(f"A \\{name} has no closing brace")
                break
            keys = self._plain(group)
            if not re.search(r"[\\#]", keys):
                self._files.keys += (self._key(key) for key in keys.split(","))
            elif is_first and name != "citelist":  # amsrefs' \citelist holds \cite commands
                self._warn(f"The keys of \\{name}{{{shorten(group)}}} are made by a macro")
            is_first = False
        cursor.position = start

    @staticmethod
    def _key(written: str) -> str:
        """REVTeX and mcite merge a key with the one before it by a star, and take notes in front of it."""
        key = written.strip()
        return key if key == "*" else key.rpartition("]")[2].lstrip("*").strip("{} ")

    def _plain(self, text: str) -> str:
        """With the macros filled in that stand for a piece of text, such as a folder or a key."""

        def value(command: re.Match[str]) -> str:
            macro = self._macros.get(command[1])
            if not macro or macro.parameters != ():
                return self._main.stem if command[1] == "jobname" else command[0]
            self._spend(len(macro.body))
            return macro.body

        for _ in range(_DEEPEST):
            before, text = text, re.sub(r"\\([A-Za-z@]+)(?:\{\}|\s*)", value, text)
            if text == before:
                break
            self._spend(len(text))
        return re.sub(r" ?[\r\n]\s*", "", text).strip()

    def _define(self, definer: str, cursor: Cursor) -> None:
        definition = read_definition(definer, cursor)
        if not definition:
            return
        name, macro = definition
        old, original = self._macros.get(name), macro.body.removeprefix("\\")
        if macro.is_copy and name.startswith("if"):
            self._switches[name] = None if self._unsure else self._switches.get(original)
            return
        is_fallback = definer.lower().startswith("provide")
        # A citation command that is written in LaTeX's internals is best taken at its name.
        is_standard = _is_citation(name) and (is_fallback or "@" in macro.body)
        if name in self._copied or is_standard or (old and is_fallback):
            return
        if macro.is_copy and original in self._macros:
            macro = self._macros[original]
        elif macro.is_copy:
            self._copied.add(original)
        if old and self._unsure:  # either may be the one that counts
            self._spend(len(old.body))
            parameters = macro.parameters if macro.parameters == old.parameters else None
            macro = Macro(f"{old.body} {macro.body}", parameters)
        self._macros[name] = macro
        self._mattering.clear()

    def _matters(self, name: str) -> bool:
        """Whether a command can lead to a citation."""
        if name not in self._macros:
            return _is_citation(name) or _is_inclusion(name) or bool(self._switch_set_by(name))
        if name not in self._mattering:
            body = self._macros[name].body
            self._mattering[name] = False  # for a macro that uses itself
            self._depth += 1
            self._spend(len(body))
            self._mattering[name] = any(
                self._matters(used) or DEFINER.fullmatch(used) for used in _commands_in(body)
            )
            self._depth -= 1
        return self._mattering[name]

    def _expand(self, name: str, cursor: Cursor) -> None:
        macro = self._macros[name]
        if not self._matters(name) and not macro.drops_an_argument():
            return
        if macro.parameters is None:
            if any(map(self._matters, _commands_in(macro.body))):
                self._warn(f"The arguments of \\{name} cannot be followed")
            return
        arguments = macro.arguments(cursor)
        self._spend(macro.body.count("#") * max(map(len, arguments.values()), default=0))
        start = cursor.position
        if re.search(r"[A-Za-z*\]]$", macro.body.rstrip()):  # its last command may take what follows
            cursor.take(r"\*")
            while cursor.group("{[") is not None:
                pass
        self._scan(macro.filled(arguments) + cursor.text[start : cursor.position])

    def _environment(self, side: str, cursor: Cursor) -> None:
        name = cursor.take(r"\{[^{}\\]*\}").strip("{}")
        if name == "document":
            self._documents += 1 if side == "begin" else -1
            if side == "end" and not self._unsure:  # a subfile's own end leaves the main document open
                self._has_ended = self._documents <= 0
                cursor.position = len(cursor.text)
        elif side == "begin" and name in self._hidden:
            end = cursor.text.find(f"\\end{{{name}}}", cursor.position)
            if end < 0:
                self._hidden.remove(name)
            cursor.position = max(end, cursor.position)
        elif side == "begin" and name in self._macros:
            self._expand(name, cursor)
        elif side == "begin" and name.endswith("cquote"):
            self._cite(name, cursor)

    def _switch_set_by(self, name: str) -> str:
        for ending in ("true", "false"):
            switch = "if" + name.removesuffix(ending)
            if name.endswith(ending) and switch in self._switches:
                return switch
        return ""

    def _is_conditional(self, name: str, cursor: Cursor) -> bool:
        """One that ends in \\fi. Those of etoolbox and the like take their branches in braces."""
        if name in self._switches or name == "if":
            return True
        if not name.startswith("if") or name in _NOT_CONDITIONALS or name in self._macros:
            return False
        return not cursor.text.startswith("{", cursor.position)

    def _conditional(self, name: str, cursor: Cursor) -> None:
        if name == "newif":
            self._switches[cursor.take(COMMAND).removeprefix("\\")] = False
        elif name == "fi":
            if self._branches and self._branches.pop() is None:
                self._unsure = max(self._unsure - 1, 0)
        elif name == "else":
            if self._branches and self._branches[-1]:
                self._skip_branch(cursor)
        else:
            holds = self._switches.get(name)
            if name == "if" and cursor.take(r"0(?=\s|\\)|\{(?!\{)"):  # two ways to say \iffalse
                holds = False
            for _ in range(_COMMANDS_TESTED.get(name, 0)):
                cursor.take(COMMAND)
            self._branches.append(holds)
            if holds is None:
                self._unsure += 1
            elif not holds:
                self._skip_branch(cursor)

    def _skip_branch(self, cursor: Cursor) -> None:
        nested = 0
        for token in _TOKEN.finditer(cursor.text, cursor.position):
            name, cursor.position = token[1] or "", token.end()
            if self._is_conditional(name, cursor):
                nested += 1
            elif name == "fi" and nested:
                nested -= 1
            elif name == "fi":
                self._branches.pop()
                return
            elif name == "else" and not nested:
                self._branches[-1] = True
                return
        self._branches.pop()
        self._warn("A conditional has no \\fi")

    def _include(self, command: str, cursor: Cursor) -> None:
        folder = None
        if command in _FOLDER_AND_FILE:
            base = self._folders[-1] if command.startswith("sub") else self._main.parent
            folder = base / self._plain(cursor.argument() or "")
        written = cursor.argument() or cursor.take(r'"[^"\n]{1,500}"|(?:\\[A-Za-z]+ ?)?[^\s{}\\]*')
        name = self._plain(written).strip('"')
        if not name or re.search(r"[\\#|]", name):
            self._warn(f"The file name in \\{command}{{{shorten(written)}}} is made by a macro")
            return
        stem = name.removesuffix(".tex")
        if command == "include" and self._only is not None and stem not in self._only:
            # LaTeX keeps what an earlier run cited there.
            self._files.read_aux(self._main.parent / f"{stem}.aux", is_needed=False)
            return
        folders = [folder] if folder else reversed(self._folders)
        paths = [each / spelling for each in folders for spelling in (f"{stem}.tex", name)]
        path = next(filter(self._files.exists, paths), paths[0])
        is_optional = command == "InputIfFileExists" or stem in self._optional
        text = self._files.load(path, is_needed=not is_optional and not re.fullmatch(_TEX_OWN_FILES, stem))
        if text is not None:
            if command.startswith("subfile"):
                folder = path.parent
            self._folders.append(folder or self._folders[-1])
            self._read_file(path, text)
            self._folders.pop()

    def _read_package(self, path: Path) -> None:
        """One beside the document may hold its author's macros. Its internals are not followed."""
        text = self._files.load(path, is_needed=False)
        if text is None:
            return
        self._work_left += _WORK_PER_CHARACTER * len(text)
        cursor = Cursor(running_text(text))
        for token in _TOKEN.finditer(cursor.text):
            if token.start() >= cursor.position and DEFINER.fullmatch(token[1] or ""):
                cursor.position = token.end()
                definition = read_definition(token[1], cursor)
                is_internal = "@" in cursor.text[token.end() : cursor.position]
                if not definition or definition[1].parameters is None or is_internal:
                    continue
                if any(map(self._matters, re.findall(r"\\([A-Za-z]+)", definition[1].body))):
                    cursor.position = token.end()
                    self._define(token[1], cursor)
