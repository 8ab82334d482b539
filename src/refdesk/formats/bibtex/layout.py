"""An entry's looks: indentation, alignment, delimiters and case."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import astuple

from .render import RenderedEntry
from .syntax import Block, Field

_DBLPS_WIDTH = 12
_WIDEST_INDENT = 200  # characters: more is nobody's layout


class Layout(Struct, frozen=True):
    """The defaults are dblp's."""

    kind_case: str = "lower"
    name_case: str = "lower"
    before: str = "\n  "
    """What stands between a comma and the next field."""
    alignment: tuple[str, int] = ("signs", _DBLPS_WIDTH)
    """What lines up ("signs", "values", "right" or nothing), and a name's room. 0 fits the longest name."""
    sign: str = " = "
    delimiters: str = "{}"
    has_bare_year: bool = False
    ending: str = "\n}"

    def write(self, entry: RenderedEntry) -> str:
        if self == Layout():
            return str(entry)
        longest = max(map(len, entry.fields), default=0)
        fields = [
            self._label(name, longest) + self._delimited(name, value) for name, value in entry.fields.items()
        ]
        return f"@{cased(entry.kind, self.kind_case)}{{{entry.key},{','.join(fields)}{self.ending}"

    def _label(self, name: str, longest: int) -> str:
        name = cased(name, self.name_case)
        aligned, room = self.alignment
        room = room or longest
        if aligned == "right":
            return "\n" + name.rjust(room) + self.sign
        if aligned == "signs":
            return self.before + name.ljust(room) + self.sign
        if aligned == "values":
            return self.before + (name + self.sign).ljust(room + len(self.sign))
        return self.before + name + self.sign

    def _delimited(self, name: str, value: str) -> str:
        if self.has_bare_year and name == "year" and value.isdigit():
            return value
        if self.delimiters == '""' and '"' not in value:
            return f'"{value}"'
        return f"{{{value}}}"


def case_of(word: str) -> str:
    if word.isupper():
        return "upper"
    return "capital" if word[0].isupper() else "lower"


def cased(word: str, case: str) -> str:
    return {"upper": word.upper(), "capital": word.capitalize()}.get(case, word)


def space_before(text: str, position: int) -> str:
    """From the last line end, if there is one."""
    before = text[max(position - _WIDEST_INDENT, 0) : position]
    content = before.rstrip(" \t").removesuffix("\n").removesuffix("\r")
    return before[len(content) :]


def learn_layout(text: str, blocks: Sequence[Block]) -> Layout:
    """The commonest choice in each respect."""
    seen = [astuple(layout_of(text, block)) for block in blocks]
    return Layout(*(Counter(choices).most_common(1)[0][0] for choices in zip(*seen, strict=True)))


def layout_of(text: str, block: Block) -> Layout:
    """The block has at least one field."""
    fields = block.fields
    shortest = min(fields, key=lambda field: len(field.name))  # it shows any padding
    spaces = [space_before(text, field.start).replace("\r\n", "\n").replace("\r", "\n") for field in fields]
    left, right = _around_sign(text, shortest)
    openers = [text[field.value_start] for field in fields]
    tail = text[fields[-1].end : block.end]
    comma = "," if tail.lstrip().startswith(",") else ""
    return Layout(
        kind_case=case_of(text[block.start + 1 : block.end].split(maxsplit=1)[0][: len(block.kind)]),
        name_case=case_of(text[shortest.start : shortest.start + len(shortest.name)]),
        before=Counter(spaces).most_common(1)[0][0],
        alignment=_alignment(text, fields, shortest),
        sign=(" =" if left else "=") + (" " if right else ""),
        delimiters='""' if openers.count('"') > openers.count("{") else "{}",
        has_bare_year=any(field.name == "year" and text[field.value_start].isdigit() for field in fields),
        ending=comma + ("\n}" if "\n" in tail or "\r" in tail else "}"),
    )


def _around_sign(text: str, field: Field) -> tuple[str, str]:
    left, _, right = text[field.start + len(field.name) : field.value_start].partition("=")
    return left, right


def _alignment(text: str, fields: Sequence[Field], shortest: Field) -> tuple[str, int]:
    def column_after(field: Field) -> int:
        return len(space_before(text, field.start).lstrip("\r\n")) + len(field.name)

    longer = [field for field in fields if len(field.name) > len(shortest.name)]
    has_lines = space_before(text, fields[0].start).startswith(("\r", "\n"))
    if longer and has_lines:
        second = min(longer, key=lambda field: len(field.name))
        if column_after(second) == column_after(shortest):
            return "right", column_after(shortest)
    left, right = _around_sign(text, shortest)
    aligned, padding = ("signs", left) if len(left) > 1 else ("values", right)
    if len(padding) <= 1:
        return "", 0
    room = len(shortest.name) + len(padding.expandtabs()) - 1
    is_fitted = room == max(len(field.name) for field in fields) and room != _DBLPS_WIDTH
    return aligned, 0 if is_fitted else room
