"""`isinstance`, and the narrowing of an optional or a union that follows a test."""

from functools import partial

from xdsl.ir import Attribute, Operation

from .....analysis.static_types import members
from .....dialects import prim
from .....ir import types
from .....ir.types import ClassType, DictType, ListType, OptionalType, TupleType, UnionType
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.raising import Raised
from ..core.table import handles
from ..core.values import (
    UNSET,
    Box,
    Choice,
    Columns,
    Device,
    Object,
    Opaque,
    Runtime,
    Unset,
    Value,
)


@handles(prim.IsInstanceOp.name)
def is_instance(op: prim.IsInstanceOp, value: Value) -> bool:
    static = op.operands[0].type
    if isinstance(static, (ListType, DictType)):  # An empty one has no elements to tell by.
        return any(_is_subtype(static, wanted) for wanted in op.get("types"))
    return any(_has_type(value, wanted) for wanted in op.get("types"))


@handles("aten._unwrap_optional")
def unwrap(op: Operation, value: Value) -> Value:
    if value is None:
        raise Raised(op, "unwraps an optional that is None")
    return value


@handles(prim.NarrowOp.name, "prim.unchecked_unwrap_optional", inspects=0)
def narrow(b: Builder, op: Operation, value: Value) -> Value:
    if not isinstance(value, Choice):
        return UNSET if value is None and not _has_type(None, op.results[0].type) else value
    fitting = [option for option in value.options if _has_type(option, op.results[0].type, any_class=True)]
    if len(fitting) == len(value.options):
        return value
    if len(fitting) == 1:
        return fitting[0]
    return b.each_option(value, lambda option: [option if any(option is x for x in fitting) else UNSET])[0]


def _is_subtype(type: Attribute, wanted: Attribute) -> bool:
    if isinstance(type, ListType) and isinstance(wanted, ListType):
        return _is_subtype(type.element, wanted.element)
    if isinstance(type, DictType) and isinstance(wanted, DictType):
        return _is_subtype(type.key, wanted.key) and _is_subtype(type.value, wanted.value)
    if isinstance(wanted, (OptionalType, UnionType)) and type != wanted:
        return any(_is_subtype(type, member) for member in members(wanted))
    return wanted in (type, types.ANY) or (types.is_tensor(type) and types.is_tensor(wanted))


def _has_type(value: Value, wanted: Attribute, any_class: bool = False) -> bool:
    """With `any_class`, each class in `wanted` is taken for an interface, which all objects may fit."""
    has = partial(_has_type, any_class=any_class)
    if wanted == types.ANY or isinstance(value, (Opaque, Unset)):
        return True
    if isinstance(value, Choice):
        return any(has(option, wanted) for option in value.options)
    if isinstance(wanted, (OptionalType, UnionType)):
        return any(has(value, member) for member in members(wanted))
    if isinstance(value, Box):
        return has(value.slot.value, wanted)
    if isinstance(value, list):
        return isinstance(wanted, ListType) and all(has(x, wanted.element) for x in value)
    if isinstance(value, dict):
        return isinstance(wanted, DictType) and all(
            has(key, wanted.key) and has(x, wanted.value) for key, x in value.items()
        )
    if isinstance(value, Columns):
        raise CompileError("tests the type of a nested list whose length varies at run time")
    if isinstance(value, tuple):
        elements = wanted.elements.data if isinstance(wanted, TupleType) else None
        return elements is not None and len(value) == len(elements) and all(map(has, value, elements))
    if isinstance(value, Object):
        return isinstance(wanted, ClassType) and (any_class or value.type == wanted)
    if isinstance(value, Runtime):
        actual = value.typed.type if value.typed else value.ssa.type if value.ssa else types.TENSOR
    else:
        actual = types.DEVICE if isinstance(value, Device) else prim.literal_type(value)
    return _is_subtype(actual, wanted) or (wanted == types.NUMBER and types.is_number(actual))
