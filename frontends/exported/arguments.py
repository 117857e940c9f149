"""The arguments of nodes: objects of one key, such as `{"as_ints": [1, 2]}`."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from xdsl.ir import Attribute

from ...ir import types
from ...support.diagnostics import CompileError
from .document import LAYOUTS, MEMORY_FORMATS, Json, dtype_of


@dataclass(frozen=True)
class Reference:
    """A value that the graph computes."""

    name: str
    type: Attribute


@dataclass(frozen=True)
class Literal:
    value: Any
    type: Attribute


@dataclass(frozen=True)
class Items:
    items: "list[Argument]"
    element: Attribute


Argument: TypeAlias = Reference | Literal | Items
NONE = Literal(None, types.NONE)

_NUMBERS = {"int": types.INT, "float": types.FLOAT, "bool": types.BOOL}
_ELEMENTS = {
    **{f"as_{sym}{kind}": type for kind, type in _NUMBERS.items() for sym in ("", "sym_")},
    "as_string": types.STR,
    "as_tensor": types.TENSOR,
    "as_optional_tensor": types.OptionalType(types.TENSOR),
}
_NESTED = {"as_nested_tensors": "as_tensor", "as_int_lists": "as_int", "as_float_lists": "as_float"}


def decode(argument: Json) -> Argument:
    return _decode(*argument.choice())


def _decode(kind: str, value: Json) -> Argument:
    match kind:
        case "as_tensor":  # Inside an optional one, early versions give the bare name.
            return Reference((value if isinstance(value.value, str) else value["name"]).of(str), types.TENSOR)
        case "as_int":
            if abs(number := int(value.value) if isinstance(value.value, bool) else value.of(int)) > 2**64:
                raise value.damaged("has more than 64 bits")
            return Literal(number, types.INT)
        case "as_float":
            return Literal(_float(value), types.FLOAT)
        case "as_bool":
            return Literal(value.of(bool), types.BOOL)
        case "as_none":
            return NONE
        case "as_string":
            return Literal(value.of(str), types.STR)
        case "as_complex":
            return Literal(complex(_float(value["real"]), _float(value["imag"])), types.COMPLEX)
        case "as_scalar_type":
            return Literal(dtype_of(value).torch, types.INT)
        case "as_layout":
            return Literal(value.look_up(LAYOUTS), types.INT)
        case "as_memory_format":
            return Literal(value.look_up(MEMORY_FORMATS), types.INT)
        case "as_device":  # ONNX has no devices.
            return Literal("cpu", types.DEVICE)
        case "as_sym_int" | "as_sym_float" | "as_sym_bool":
            inner, held = value.choice()
            return Reference(held.of(str), _ELEMENTS[kind]) if inner == "as_name" else decode(value)
        case "as_optional_tensor":
            return decode(value)
        case _ if kind[:-1] in _ELEMENTS and kind.endswith("s"):
            return Items([_decode(kind[:-1], item) for item in value.items()], _ELEMENTS[kind[:-1]])
        case _ if kind in _NESTED:
            rows = [_decode(f"{_NESTED[kind]}s", row) for row in value.items()]
            return Items(rows, types.ListType(_ELEMENTS[_NESTED[kind]]))
        case _:
            raise CompileError(f"an argument of the kind {kind.removeprefix('as_')} is not supported")


def _float(number: Json) -> float:
    try:
        return float(number.value if isinstance(number.value, (int, float)) else number.of(str))
    except (ValueError, OverflowError):  # Infinities and NaN come as text.
        raise number.damaged("is not a number") from None


def leaves(argument: Argument) -> list[Reference | Literal]:
    if isinstance(argument, Items):
        return [leaf for item in argument.items for leaf in leaves(item)]
    return [argument]


def type_of(argument: Argument) -> Attribute:
    return types.ListType(argument.element) if isinstance(argument, Items) else argument.type


def from_default(value: Any) -> Argument:
    """A schema's default value."""
    if value.__class__ is tuple:
        items = [from_default(item) for item in value]
        return Items(items, type_of(items[0]) if items else types.INT)
    kinds = {type(None): types.NONE, str: types.STR, complex: types.COMPLEX}
    return Literal(value, kinds.get(value.__class__) or _NUMBERS[value.__class__.__name__])


def fitted(argument: Argument, kind: str, element_kind: str) -> Argument:
    """The argument as a schema declares it. The file gives an empty list no type, and may say 1 for 1.0."""
    match argument:
        case Literal(int(number)) if kind == "float":
            return Literal(float(number), types.FLOAT)
        case Items(items) if element_kind in _NUMBERS and (not items or element_kind == "float"):
            return Items([fitted(item, element_kind, "") for item in items], _NUMBERS[element_kind])
        case _:
            return argument
