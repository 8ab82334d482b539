"""Changes to one entry, in the layout that it already has."""

import re
from collections.abc import Mapping

from .file import BibFile, Splice
from .layout import case_of, cased, space_before
from .syntax import Block, Field, comma_after

_LINE_END = re.compile(r"[ \t]*[\r\n]")


def edit_entry(file: BibFile, block: Block, kind: str, values: Mapping[str, str | None]) -> list[Splice]:
    """Sets the entry's type and fields. A value is TeX, or None to remove the field. One field must stay."""
    text, splices = file.text, []
    if kind != block.kind:
        start = block.start + text[block.start : block.end].lower().index(block.kind)
        end = start + len(block.kind)
        splices.append(Splice(start, end, cased(kind, case_of(text[start:end]))))
    kept = [field for field in block.fields if values.get(field.name, "") is not None]
    for field in block.fields:
        value = values.get(field.name, "")
        if value is None:
            splices += _removal(text, field)
        elif value:
            splices.append(Splice(field.value_start, field.end, _delimited(file, field, value)))
    present = {field.name for field in block.fields}
    added = [_addition(file, block, kept[-1], n, v) for n, v in values.items() if v and n not in present]
    if added:
        splices.append(Splice(kept[-1].end, kept[-1].end, "".join(added)))
    return [splice for splice in splices if text[splice.start : splice.end] != splice.text]


def _removal(text: str, field: Field) -> list[Splice]:
    """With its comma and its line, but not a comment on that line."""
    start, end, splices = field.start, field.end, []
    comma = comma_after(text, field)
    if comma is not None and "%" in text[end:comma]:
        splices.append(Splice(comma, comma + 1, ""))
    elif comma is not None:
        end = comma + 1
    space = space_before(text, start)
    # Joining what follows to the line before could put it behind a comment.
    if _LINE_END.match(text, end) or not space.strip(" \t"):
        start -= len(space)
    return [Splice(start, end, ""), *splices]


def _delimited(file: BibFile, model: Field, value: str) -> str:
    old = file.text[model.value_start : model.end]
    value = " ".join(value.split())
    if old.isdigit() and value.isdigit():
        return value
    return f'"{value}"' if old.startswith('"') and '"' not in value else f"{{{value}}}"


def _addition(file: BibFile, block: Block, model: Field, name: str, value: str) -> str:
    text = file.text
    old_name = text[model.start : model.start + len(model.name)]
    equals = text[model.start + len(model.name) : model.value_start]
    space = space_before(text, model.start)
    widths = {field.value_start - field.start for field in block.fields}
    if len(widths) == 1 and len({len(field.name) for field in block.fields}) > 1:  # the values line up
        sign = equals.lstrip(" ")
        equals = " " * max(widths.pop() - len(name) - len(sign), 1) + sign
    elif "%" in equals or len(equals) > len(" = "):
        equals = " = "
    return f",{space}{cased(name, case_of(old_name))}{equals}{_delimited(file, model, value)}"


def append_entries(file: BibFile, entries: list[str]) -> str:
    """The text to add at the end, with a blank line before each entry."""
    if file.text in ("", "\ufeff") or file.text.endswith(file.newline + file.newline):
        gap = ""
    elif file.text.endswith(file.newline):
        gap = "\n"
    else:
        gap = "\n\n"
    return (gap + "\n\n".join(entry.strip() for entry in entries) + "\n").replace("\n", file.newline)
