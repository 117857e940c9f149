"""Saved code names an operator but not its overload. This finds the one that PyTorch would run."""

from functools import lru_cache
from typing import NamedTuple

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute

from ...analysis.static_types import (
    SCHEMA_TYPES,
    is_subtype,
    members,
    static_type,
    union_of,
)
from ...dialects.aten.schema import Schema, SchemaType, overloads
from ...ir.types import (
    ANY,
    BOOL,
    COMPLEX,
    DEVICE,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    STR,
    TENSOR,
    ClassType,
    DictType,
    ListType,
    ObjectType,
    TupleType,
    is_number,
)

# `view(x, 3)` could mean a size as well as a dtype, so PyTorch never reads it as this one.
_NEVER_PICKED = "aten.view.dtype"

_Bindings = dict[str, Attribute]


class Match(NamedTuple):
    """For each operand, `sources` has the position of the call's argument, or None for the default."""

    schema: Schema
    sources: tuple[int | None, ...]
    conversions: tuple[Attribute | None, ...]
    """For each operand, the type that it must first be converted to, if any."""
    results: tuple[Attribute, ...]


@lru_cache(maxsize=4096)
def resolve(operator: str, types: tuple[Attribute, ...], keywords: tuple[str, ...] = ()) -> Match | None:
    """The first overload that fits as it is, or else the first that fits with implicit conversions.

    `keywords` names the last of the arguments.
    """
    for lenient in (False, True):
        for schema in overloads(operator):
            if match := _match(schema, types, keywords, lenient):
                return match
    return None


def _match(
    schema: Schema, types: tuple[Attribute, ...], keywords: tuple[str, ...], lenient: bool
) -> Match | None:
    sources = _arrange(schema, len(types) - len(keywords), keywords)
    if sources is None or schema.variadic_results or schema.op_name == _NEVER_PICKED:
        return None
    bound: _Bindings = {}
    conversions: list[Attribute | None] = [None] * len(sources)
    for position, (argument, source) in enumerate(zip(schema.arguments, sources)):
        if source is not None and not _fits(argument.type, types[source], bound, lenient):
            conversions[position] = _conversion(argument.type.required, types[source], bound, lenient)
            if conversions[position] is None:
                return None
    results = tuple(_result_type(result.type, bound) for result in schema.results)
    return Match(schema, tuple(sources), tuple(conversions), results)


def _result_type(declared: SchemaType, bound: _Bindings) -> Attribute:
    """Packed weights keep their class, whose methods a program may call."""
    is_packed = declared.kind.startswith("__torch__.torch.classes.quantized.")
    return ObjectType.new([StringAttr(declared.kind)]) if is_packed else static_type(declared, bound)


def _arrange(schema: Schema, positional: int, keywords: tuple[str, ...]) -> list[int | None] | None:
    arguments = schema.arguments
    if positional > len(arguments) and not schema.variadic:
        return None
    if any(argument.keyword_only for argument in arguments[:positional]):
        return None
    sources: list[int | None] = [*range(positional), *[None] * (len(arguments) - positional)]
    for source, keyword in enumerate(keywords, positional):
        position = schema.positions.get(keyword)
        if position is None or sources[position] is not None:
            return None
        sources[position] = source
    if any(source is None and not argument.has_default for argument, source in zip(arguments, sources)):
        return None
    while sources and sources[-1] is None:
        sources.pop()
    return sources


def _fits(declared: SchemaType, actual: Attribute, bound: _Bindings, lenient: bool) -> bool:
    kind, items = declared.kind, declared.items
    if declared.is_variable:
        return is_subtype(actual, bound.setdefault(kind, actual))
    if kind == "Optional":
        present = [member for member in members(actual) if member is not NONE]
        return not present or _fits(items[0], union_of(present), bound, lenient)
    if kind == "List":
        return isinstance(actual, ListType) and _fits(items[0], actual.element, bound, False)
    if kind == "Dict":
        parts = (actual.key, actual.value) if isinstance(actual, DictType) else ()
    elif kind == "Tuple":
        parts = actual.elements.data if isinstance(actual, TupleType) else ()
    elif kind in SCHEMA_TYPES:
        return is_subtype(actual, SCHEMA_TYPES[kind]) or (lenient and kind == "Device" and actual is STR)
    elif isinstance(actual, ClassType):
        return kind in ("AnyClassType", actual.class_name.data)
    else:  # Such as a Generator, whose type we do not keep.
        return actual is ANY
    return len(parts) == len(items) and all(_fits(*pair, bound, False) for pair in zip(items, parts))


def _conversion(declared: SchemaType, actual: Attribute, bound: _Bindings, lenient: bool) -> Attribute | None:
    if declared.kind == "List":
        repeated = [actual] if declared.length and is_number(actual) else None
        given = actual.elements.data if isinstance(actual, TupleType) else repeated
        fits = given is not None and all(_fits(declared.items[0], part, bound, False) for part in given)
        return static_type(declared, bound) if fits else None
    wanted = SCHEMA_TYPES.get(declared.kind)
    if lenient and actual is TENSOR and wanted in (INT, FLOAT, COMPLEX, NUMBER):
        return wanted
    from_number = (actual is NUMBER and wanted is INT) or (actual in (NUMBER, INT, BOOL) and wanted is FLOAT)
    return wanted if lenient and from_number else None


def default_type(declared: SchemaType, default: object) -> Attribute | None:
    """The type of a default, where its Python value does not tell it."""
    wanted = static_type(declared.required, {})
    return wanted if default is not None and (wanted is DEVICE or isinstance(wanted, ListType)) else None
