"""`isinstance`, and the narrowing of an optional or a union that follows a test."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute, Operation, ParametrizedAttribute

from .....analysis.static_types import members
from .....dialects import prim
from .....dialects.aten import AtenOp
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
    is_quantized,
    is_sparse,
)


@handles(prim.IsInstanceOp.name)
def is_instance(op: prim.IsInstanceOp, value: Value) -> bool:
    static, wanted = op.operands[0].type, op.get("types")
    if isinstance(value, Box):  # Its elements do not tell its type: it may have none, or hold no None yet.
        possible = members(static)
        possible = [x for x in possible if _has_type(value, x, may=True)] if possible[1:] else possible
        answers = {any(_is_subtype(each, x) for x in wanted) for each in possible}
        if len(answers) == 1 and types.ANY not in possible:
            return answers.pop()
    fits = any(_has_type(value, each) for each in wanted)
    for box in _boxes(value) if any(_has_type(value, each, may=True) for each in wanted) else ():
        rivals = [x for x in _containers([*wanted, *_passed_types(op)]) if _has_type(box, x, may=True)]
        if not all(_is_alike(rivals[0], other) and _is_alike(other, rivals[0]) for other in rivals):
            raise CompileError("tests the type of a list or dict whose elements fit several of the program's")
    return fits


def _boxes(value: Value) -> Iterator[Box]:
    if isinstance(value, Box):
        yield value
    elif isinstance(value, (tuple, Choice)):
        for item in value.options if isinstance(value, Choice) else value:
            yield from _boxes(item)


def _passed_types(op: Operation) -> set[Attribute]:
    """Those of the values that may be passed on under a wider type, anywhere in the program."""
    users = (x for x in op.get_toplevel_object().walk() if not isinstance(x, AtenOp) or x.schema.written)
    return {operand.type for user in users for operand in user.operands}


def _containers(pending: list[Attribute]) -> Iterator[Attribute]:
    """The types of lists and dicts within these."""
    while pending:
        if isinstance(type := pending.pop(), (ListType, DictType)):
            yield type
        if isinstance(type, ParametrizedAttribute):
            pending += type.parameters
        elif isinstance(type, ArrayAttr):
            pending += cast(ArrayAttr[Attribute], type).data


@handles("aten._unwrap_optional")
def unwrap(op: Operation, value: Value) -> Value:
    if value is None:
        raise Raised(op, "unwraps an optional that is None")
    return value


@handles(prim.NarrowOp.name, "prim.unchecked_unwrap_optional", inspects=0)
def narrow(b: Builder, op: Operation, value: Value) -> Value:
    if not isinstance(value, Choice):
        return UNSET if value is None and not _has_type(None, op.results[0].type) else value
    fitting = [option for option in value.options if _has_type(option, op.results[0].type, may=True)]
    if len(fitting) == len(value.options):
        return value
    if len(fitting) == 1:
        return fitting[0]
    return b.each_option(value, lambda option: [option if any(option is x for x in fitting) else UNSET])[0]


def _is_subtype(type: Attribute, wanted: Attribute) -> bool:
    return any(_is_alike(type, member) for member in members(wanted))


def _is_alike(type: Attribute, wanted: Attribute) -> bool:
    """A `List[int]` is no `List[Optional[int]]`."""
    if isinstance(type, ListType) and isinstance(wanted, ListType):
        return _is_alike(type.element, wanted.element)
    if isinstance(type, DictType) and isinstance(wanted, DictType):
        return _is_alike(type.key, wanted.key) and _is_alike(type.value, wanted.value)
    return wanted in (type, types.ANY) or (types.is_tensor(type) and types.is_tensor(wanted))


def _has_type(value: Value, wanted: Attribute, may: bool = False) -> bool:
    """With `may`, whether it could have: a class may be an interface, and an empty list hold anything."""
    has = partial(_has_type, may=may)
    if wanted == types.ANY or isinstance(value, (Opaque, Unset)):
        return True
    if isinstance(value, Choice):
        answers = {has(option, wanted) for option in value.options}
        if len(answers) > 1 and not may:
            raise CompileError("tests the type of a part that only the run tells")
        return any(answers)
    if isinstance(wanted, (OptionalType, UnionType)):
        return any(has(value, member) for member in members(wanted))
    if isinstance(value, Box):
        return has(value.slot.value, wanted)
    if isinstance(value, (list, Columns)):
        return isinstance(wanted, ListType) and _are_all(value, wanted.element, may)
    if isinstance(value, dict):
        return (
            isinstance(wanted, DictType)
            and _are_all(list(value), wanted.key, may)
            and _are_all(list(value.values()), wanted.value, may)
        )
    if isinstance(value, tuple):
        elements = wanted.elements.data if isinstance(wanted, TupleType) else None
        return elements is not None and len(value) == len(elements) and all(map(has, value, elements))
    if is_quantized(value) or is_sparse(value):
        return types.is_tensor(wanted)
    if isinstance(value, Object):
        return isinstance(wanted, ClassType) and (may or value.type == wanted)
    if isinstance(value, Runtime):
        actual = value.typed.type if value.typed else value.ssa.type if value.ssa else types.TENSOR
    else:
        actual = types.DEVICE if isinstance(value, Device) else prim.literal_type(value)
    if may and isinstance(actual, ListType) and isinstance(wanted, ListType):
        return _is_subtype(actual.element, wanted.element)
    return _is_subtype(actual, wanted) or (wanted == types.NUMBER and types.is_number(actual))


def _are_all(items: list[Value] | Columns, wanted: Attribute, may: bool) -> bool:
    if isinstance(items, list) and items:
        return all(_has_type(item, wanted, may) for item in items)
    if may or wanted is types.ANY:
        return True
    raise CompileError("tests the type of a list or dict that is empty or may be, and could have several")
