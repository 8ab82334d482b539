"""Changes to one entry, in the layout that it already has."""

import re
from collections.abc import Mapping

from .file import BibFile, Splice
from .layout import case_of, cased, space_before
from .syntax import Block, Field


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
            splices.append(_removal(text, field))
        elif value:
            splices.append(Splice(field.value_start, field.end, _delimited(file, field, value)))
    present = {field.name for field in block.fields}
    added = [_addition(file, block, kept[-1], n, v) for n, v in values.items() if v and n not in present]
    if added:
        splices.append(Splice(kept[-1].end, kept[-1].end, "".join(added)))
    return [splice for splice in splices if text[splice.start : splice.end] != splice.text]


def _removal(text: str, field: Field) -> Splice:
    """With its comma and its line, but not a comment on that line."""
    rest = re.match(r"(\s*,)?([ \t]*[\r\n])?", text[field.end : field.end + 200])
    assert rest
    space = space_before(text, field.start)
    # Joining what follows to the line before could put it behind a comment.
    start = field.start - len(space) if rest[2] or not space.strip(" \t") else field.start
    return Splice(start, field.end + len(rest[1] or ""), "")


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
    elif "%" in equals or len(equals) > 3:
        equals = " = "
    return f",{space}{cased(name, case_of(old_name))}{equals}{_delimited(file, model, value)}"


def append_entries(file: BibFile, entries: list[str]) -> str:
    """The text to add at the end, with a blank line before each entry."""
    tail = file.text[-4:].replace(file.newline, "\n").lstrip("\ufeff")
    gap = "\n" * max(2 - (len(tail) - len(tail.rstrip("\n"))), 0) if tail else ""
    return (gap + "\n\n".join(entry.strip() for entry in entries) + "\n").replace("\n", file.newline)
