"""A tool's parameters: the schema that a model is shown, and the check of what it then sends."""

from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, inspect

from ..errors import InvalidInputError
from ..text import shorten


class Params(Struct, rename="camel"):
    """Fields are `str`, `int`, `bool`, a `Literal` of strings or `list[str]`, each perhaps `| None`."""


P = TypeVar("P", bound=Params)

_PLAIN = {inspect.StrType: "string", inspect.IntType: "integer", inspect.BoolType: "boolean"}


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
    """No host enforces the schema. Null means "not given", and "5" will do for 5."""
    if not isinstance(arguments, dict | None):
        raise InvalidInputError("The arguments must be a JSON object.")
    properties = schema_of(params)["properties"]
    given = {name: value for name, value in (arguments or {}).items() if value is not None}
    for name, value in given.items():
        if name not in properties:
            raise InvalidInputError(
                f"There is no parameter {shorten(name, 40)!r}. Choose from {', '.join(properties)}."
            )
        choices = properties[name].get("enum")
        if choices and value not in choices:
            raise InvalidInputError(f"{name} must be one of {', '.join(choices)}.")
        # A year or a section may come as a number. A fraction may not: 1706.03760 has lost its last digit.
        if type(value) is int and properties[name]["type"] == "string":
            given[name] = str(value)
    try:
        return msgspec.convert(given, params, strict=False)
    except msgspec.ValidationError as problem:
        complaint = shorten(str(problem).replace("`$.", "`").replace(" - at ", " for "), 200)
        raise InvalidInputError(f"Bad arguments: {complaint}.") from None
