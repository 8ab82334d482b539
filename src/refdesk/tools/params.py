"""A tool's parameters: the schema that a model is shown, and the check of what it then sends."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, inspect

from ..errors import InvalidInputError
from ..papers.refs import identifier_in
from ..text import shorten


class Params(Struct, rename="camel"):
    """Fields are `str`, `int`, `bool`, a `Literal` of strings or `list[str]`, each perhaps `| None`."""


P = TypeVar("P", bound=Params)

_PLAIN = {inspect.StrType: "string", inspect.IntType: "integer", inspect.BoolType: "boolean"}
_NOTHING = ("", "null", "None", "undefined", "[]")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_COMMA_SEPARATED = ("path", "only", "skip", "accept")
_LIKE_AN_ARXIV_ID = r"\d{3,4}\.\d+"
_NO_DIGIT_LOST = r"\d{4}\.(\d{5}|[1-9]\d{3})"  # 1412.0698 may have been 1412.06980, which is 1412.6980


@cache
def schema_of(params: type[Params]) -> dict[str, Any]:
    """One plain type a property: strict clients and the harness refuse unions, references and bounds."""
    info = inspect.type_info(params)
    assert isinstance(info, inspect.StructType)
    schema = {"type": "object", "properties": {f.encode_name: _property(f.type) for f in info.fields}}
    required = [field.encode_name for field in info.fields if field.required]
    return schema | ({"required": required} if required else {})


def _property(kind: inspect.Type) -> dict[str, Any]:
    match kind:
        case inspect.Metadata():
            return _property(kind.type) | (kind.extra_json_schema or {})
        case inspect.UnionType():
            (only,) = (member for member in kind.types if not isinstance(member, inspect.NoneType))
            return _property(only)
        case inspect.LiteralType():
            return {"type": "string", "enum": list(kind.values)}
        case inspect.ListType():
            return {"type": "array", "items": _property(kind.item_type)}
    return {"type": _PLAIN[type(kind)]}


def parse(params: type[P], arguments: object) -> P:
    """No host enforces the schema, so whatever has one plain meaning is taken in that meaning."""
    if not isinstance(arguments, dict | None):
        raise InvalidInputError("The arguments must be a JSON object.")
    properties = schema_of(params)["properties"]
    fields = {_folded(field.encode_name): field for field in msgspec.structs.fields(params)}
    given: dict[str, object] = {}
    for spelling, sent in (arguments or {}).items():
        if sent is None:
            continue
        field = fields.get(_folded(spelling))
        if not field:
            raise InvalidInputError(
                f"There is no parameter {shorten(spelling, 40)!r}. Choose from {', '.join(properties)}."
            )
        name = field.encode_name
        if not field.required and _is_empty(sent, properties[name]["type"], field.default):
            continue
        value = _as_meant(name, sent, properties[name])
        if given.setdefault(name, value) != value:
            raise InvalidInputError(f"{name} was given twice, with different values.")
    try:
        return msgspec.convert(given, params, strict=False)
    except msgspec.ValidationError as problem:
        complaint = shorten(str(problem).replace("`$.", "`").replace(" - at ", " for "), 200)
        raise InvalidInputError(f"Bad arguments: {complaint}.") from None


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _is_empty(value: object, kind: str, default: object) -> bool:
    """Models fill in what they do not need. A 0 is meant only for a number that has a default of its own."""
    if value in (0, "0") and kind == "integer":
        return default is None
    if isinstance(value, str):
        return value.strip() in _NOTHING
    return kind != "boolean" if value == 0 else value in ([], {}, [""])


def _as_meant(name: str, value: object, schema: dict[str, Any]) -> object:
    if "enum" in schema:
        for choice in schema["enum"]:
            if _folded(choice) == _folded(str(value)):
                return choice
        raise InvalidInputError(f"{name} must be one of {', '.join(schema['enum'])}.")
    if schema["type"] == "boolean":
        return _TRUTHS.get(str(value).strip().lower(), value)
    if schema["type"] == "integer":
        return value.strip() if isinstance(value, str) else value
    items = [_as_text(name, item) for item in _as_list(name, value)]
    if schema["type"] == "array":
        return items
    if name in _COMMA_SEPARATED and all(isinstance(item, str) for item in items):
        return ",".join(map(str, items))
    return items[0] if len(items) == 1 else items


def _as_list(name: str, value: object) -> list[object]:
    """A title may start with a bracket too: "[Re] Lanterns"."""
    if isinstance(value, list):
        return value
    if not isinstance(value, str) or not re.match(r"""\s*\[\s*(["']|[\d.]+\s*(,|\]\s*$))""", value):
        return [value]
    for text in (value, value.replace("'", '"')):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text, parse_float=str))
    if value.lstrip("[ ")[0].isdigit():  # a citation as printed, with its labels
        return [value]
    raise InvalidInputError(f"{name} starts like a list, but is not valid JSON.")


def _as_text(name: str, value: object) -> object:
    """A year or a section may come as a number. An arXiv id may too, but a number drops its zeros."""
    if type(value) not in (int, float):
        return value
    text = str(value).removesuffix(".0")
    is_whole_id = re.fullmatch(_NO_DIGIT_LOST, text) and identifier_in(text)
    if re.fullmatch(_LIKE_AN_ARXIV_ID, text) and not is_whole_id:
        raise InvalidInputError(
            f"{name} came as the number {text}, which may have lost a zero. Send an arXiv id as a string."
        )
    return text
