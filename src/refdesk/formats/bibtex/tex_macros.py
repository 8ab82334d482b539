"""The macros that a document defines, as far as they can be followed without running TeX."""

import re

from msgspec import Struct

from .tex_text import Cursor

COMMAND = r"\\[A-Za-z@]+"
_BY_NUMBER = r"(?:new|renew|provide)(?:command|robustcmd|environment)|DeclareRobustCommand"
_BY_LETTERS = r"(?:New|Renew|Provide|Declare)(?:Expandable)?Document(?:Command|Environment)"
_BY_PATTERN = r"[gex]?def"
_BY_COPY = r"let|LetLtxMacro|(?:New|Renew|Declare)CommandCopy"
DEFINER = re.compile(f"{_BY_NUMBER}|{_BY_LETTERS}|{_BY_PATTERN}|{_BY_COPY}")
_LETTER = r"[+!\s]*+(?:([mos])|O\{([^{}]*)\})\s*+"
_OPENERS = {"m": "{", "s": "*", "o": "[", "": "["}


class Macro(Struct, frozen=True):
    body: str
    parameters: tuple[tuple[str, str], ...] | None = ()
    """How each one opens, and its default. None if they take a form that is not followed."""
    is_copy: bool = False
    """The body is one command, in the meaning that it had then."""

    def drops_an_argument(self) -> bool:
        return any(f"#{place}" not in self.body for place, _ in enumerate(self.parameters or (), 1))

    def arguments(self, cursor: Cursor) -> dict[str, str]:
        values = {}
        for place, (opener, default) in enumerate(self.parameters or (), 1):
            value = cursor.take(r"\*") if opener == "*" else cursor.group(opener)
            if value is None:
                value = cursor.take(rf"{COMMAND}|[^\\{{}}]") if opener == "{" else default
            values[f"#{place}"] = value
        return values

    def filled(self, arguments: dict[str, str]) -> str:
        return re.sub(r"#[#\d]", lambda mark: arguments.get(mark[0], mark[0].replace("##", "#")), self.body)


def read_definition(definer: str, cursor: Cursor) -> tuple[str, Macro] | None:
    """The name, without its backslash. An environment is a macro that does what both its ends do."""
    cursor.take(r"\*")
    name = (cursor.group() or cursor.take(COMMAND)).strip().removeprefix("\\")
    if not name or name == "csname":
        return None
    if re.fullmatch(_BY_COPY, definer):
        cursor.take("=")
        return name, Macro((cursor.group() or cursor.take(COMMAND)).strip(), is_copy=True)
    parameters = _parameters(definer, cursor)
    body = cursor.group()
    if body is None:
        body = cursor.take(COMMAND)
    if definer.lower().endswith("environment"):
        body += f" {cursor.group() or ''} "
    return name, Macro(body, parameters)


def _parameters(definer: str, cursor: Cursor) -> tuple[tuple[str, str], ...] | None:
    if re.fullmatch(_BY_PATTERN, definer):
        pattern = cursor.take(r"[^{}]{0,200}+").strip()
        return (("{", ""),) * pattern.count("#") if re.fullmatch(r"(#\d)*", pattern) else None
    if re.fullmatch(_BY_LETTERS, definer):
        letters = (cursor.group() or "").strip()
        if not re.fullmatch(f"(?:{_LETTER}){{0,9}}", letters):
            return None
        return tuple((_OPENERS[letter], default) for letter, default in re.findall(_LETTER, letters))
    count = (cursor.group("[") or "0").strip()
    default = cursor.group("[")
    if not re.fullmatch("[0-9]", count):
        return None
    parameters = (("{", ""),) * int(count)
    return parameters if default is None else (("[", default), *parameters[1:])
