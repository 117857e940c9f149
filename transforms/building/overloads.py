"""Choosing the overload that a call by name means, as `torch.ops.aten.add(x, 2)` does."""

from collections.abc import Hashable, Mapping, Sequence

from xdsl.ir import Attribute

from ...dialects.aten.schema import Schema, SchemaType, find_schema, overloads
from ...ir import types
from ...support.diagnostics import CompileError

Given = Attribute | list["Given"]
"""The type of an argument, and for a Python list that of each item."""

_EXACT = {"int": types.INT, "float": types.FLOAT, "bool": types.BOOL, "complex": types.COMPLEX}
_EXACT.update(str=types.STR, Device=types.STR)
_WIDENED = {"float": types.INT, "int": types.BOOL, "bool": types.INT, "Device": types.DEVICE}
_CHOSEN: dict[Hashable, Schema] = {}


def schemas_named(name: str) -> Sequence[Schema]:
    """`aten.sum` names every overload, and `aten.sum.dim_IntList` or `aten.sum.default` one."""
    namespace, _, rest = name.partition(".")
    if "." not in rest:
        found = overloads(f"{namespace}::{rest}")
    else:
        found = [schema] if (schema := find_schema(name.removesuffix(".default"))) else []
    if not found:
        raise CompileError(f"there is no operator {name}")
    return found


def choose(name: str, arguments: Sequence[Given], keywords: Mapping[str, Given]) -> Schema:
    """The first overload that fits exactly, or else the first that fits if numbers may change their type."""
    key = name, *keywords, len(arguments), *map(_essence, (*arguments, *keywords.values()))
    if (schema := _CHOSEN.get(key)) is None:
        schema = _CHOSEN[key] = _search(name, arguments, keywords)
    return schema


def _essence(given: Given) -> Hashable:
    """All that the choice depends on."""
    if isinstance(given, list):
        return frozenset(map(_essence, given))
    if isinstance(given, types.ListType):
        return (_essence(given.element),)
    if (info := types.tensor_info(given)) is not None:
        return info.shape == ()
    return given


def _search(name: str, arguments: Sequence[Given], keywords: Mapping[str, Given]) -> Schema:
    candidates = schemas_named(name)
    for exact in (True, False):
        for schema in candidates:
            if _binds(schema, arguments, keywords, exact):
                return schema
    given = [*map(_text, arguments), *(f"{key}={_text(each)}" for key, each in keywords.items())]
    texts = "; ".join(schema.text for schema in candidates if len(candidates) == 1 or not schema.written)
    raise CompileError(f"{name} cannot be called with ({', '.join(given)}); it takes: {texts}")


def _text(given: Given) -> str:
    return f"[{', '.join(map(_text, given))}]" if isinstance(given, list) else str(given)


def _binds(schema: Schema, arguments: Sequence[Given], keywords: Mapping[str, Given], exact: bool) -> bool:
    first, rest = schema.arguments[: len(arguments)], schema.arguments[len(arguments) :]
    return (
        len(first) == len(arguments)
        and keywords.keys() <= {each.name for each in rest}
        and not (exact and any(each.keyword_only for each in first))
        and all(_fits(each.type, given, exact) for each, given in zip(first, arguments))
        and all(
            _fits(each.type, keywords[each.name], exact) if each.name in keywords else each.has_default
            for each in rest
        )
    )


def _fits(declared: SchemaType, given: Given, exact: bool) -> bool:
    kind = declared.kind
    if kind == "Optional":
        return given == types.NONE or _fits(declared.items[0], given, exact)
    if declared.is_variable or kind == "Any":
        return True
    if isinstance(given, list):
        return kind == "List" and all(_fits(declared.items[0], item, exact) for item in given)
    if kind == "List":
        if isinstance(given, types.ListType):
            return _fits(declared.items[0], given.element, exact)
        return declared.length is not None and _fits(declared.items[0], given, exact)
    if kind == "Tensor":
        return types.is_tensor(given) or (not exact and types.is_number(given))
    if kind == "Scalar":  # scalar-type-analysis makes tensors of them.
        info = types.tensor_info(given)
        return types.is_number(given) or (not exact and info is not None and info.shape == ())
    return given == _EXACT.get(kind) or (not exact and given == _WIDENED.get(kind))
