"""One way to write the arguments of any op."""

from collections.abc import Callable
from functools import cache
from typing import Any

from xdsl.ir import SSAValue

from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.aten.dimensions import DIMENSION_ARGUMENTS, from_zero, rank_for_dimensions
from ....dialects.aten.layouts import PRESERVE_FORMAT
from ....dialects.aten.schema import Argument, Schema
from ....dialects.prim.operands import UNKNOWN, constant_argument
from ....ir import types
from .rules import Speller

_Spelling = Callable[[AtenOp, Argument, Any], object]
"""Gets the constant that is given for an argument, and returns the one to give."""

_END = 2**63 - 1
_STRIDED = 0
_PER_AXIS = ("kernel_size", "stride", "padding", "dilation", "output_padding")


def tidied(b: Speller, op: AtenOp) -> list[SSAValue] | None:
    """The operands that `op` should have, or None if it has them."""
    schema = op.schema
    changes: dict[int, object] = {}
    for position, argument, spelling in _spellings(schema):
        given = _constant(op, argument.name)
        if given is not UNKNOWN and (wanted := spelling(op, argument, given)) != given:
            changes[position] = wanted
    if not changes and (schema.variadic or len(op.operands) == schema.required_count):
        return None

    def value_at(position: int) -> Any:
        return changes.get(position, _constant(op, schema.arguments[position].name))

    count = max(len(op.operands), max(changes, default=-1) + 1)
    while count > schema.required_count and _is_default(op, schema.arguments[count - 1], value_at(count - 1)):
        count -= 1
    if not changes and count == len(op.operands):
        return None
    kept = {i: x for i, x in enumerate(op.operands) if i not in changes}
    return [kept[i] if i in kept else b.operand(value_at(i)) for i in range(count)]


def _constant(op: AtenOp, name: str) -> Any:
    """An empty list is no constant in the IR, since its elements have no type."""
    operand = op.operand(name)
    return () if operand and not prim.items_of(operand) else constant_argument(op, name)


def _is_default(op: AtenOp, argument: Argument, value: Any) -> bool:
    default = argument.default
    if value.__class__ is float and default.__class__ is int:  # 1.0 would change the type of integers.
        dtype = types.dtype_of(op.operands[0])
        default = float(default) if dtype and dtype.is_float else default
    return value == default and repr(value) == repr(default)


@cache
def _spellings(schema: Schema) -> list[tuple[int, Argument, _Spelling]]:
    found = ((i, each, _spelling(schema, each)) for i, each in enumerate(schema.arguments))
    return [(i, each, spelling) for i, each, spelling in found if spelling]


def _spelling(schema: Schema, argument: Argument) -> _Spelling | None:
    name = argument.name
    if name in DIMENSION_ARGUMENTS:
        return _from_zero
    if name in _PER_AXIS and argument.type.length:
        return _per_axis
    if name in ("cudnn_enable", "cudnn_enabled"):
        return lambda op, argument, given: True
    if schema.op_name == "aten.slice.Tensor" and name in ("start", "end"):
        return lambda op, argument, given: given if given is not None else 0 if name == "start" else _END
    if schema.op_name == "aten.pad" and name == "value":
        return lambda op, argument, given: None if repr(given) in ("0", "0.0") else given
    is_factory = "layout" in schema.positions and schema.base_name not in ("aten.to", "aten._to_copy")
    return _OF_FACTORIES.get(name) if is_factory and argument.type.kind == "Optional" else None


def _from_zero(op: AtenOp, argument: Argument, given: Any) -> object:
    is_listed = isinstance(given, int) and argument.type.required.kind == "List"
    return from_zero((given,) if is_listed else given, rank_for_dimensions(op) or 0)


def _per_axis(op: AtenOp, argument: Argument, given: Any) -> object:
    """A pooling without a stride takes its kernel's size."""
    if given == () and argument.name == "stride" and "pool" in op.name:
        kernel = constant_argument(op, "kernel_size")
        given = given if kernel is UNKNOWN else kernel
    items = (given,) if isinstance(given, int) else given
    return items * (argument.type.length or 1) if len(items) == 1 else items


def _dtype(op: AtenOp, argument: Argument, given: Any) -> object:
    dtype = types.dtype_of(op.result)
    return dtype.torch if given is None and dtype else given


_OF_FACTORIES: dict[str, _Spelling] = {
    "dtype": _dtype,
    "layout": lambda op, argument, given: None if given == _STRIDED else given,
    "device": lambda op, argument, given: None,
    "pin_memory": lambda op, argument, given: None,
    "memory_format": lambda op, argument, given: None if given == PRESERVE_FORMAT else given,
}
