"""Constants, tuples, objects and run-time type tests."""

from functools import partial

from xdsl.ir import Attribute, Operation

from .....analysis.static_types import members
from .....analysis.typed import Role, Typed
from .....dialects import onnx, prim
from .....dialects.onnx.builder import Facts
from .....ir import types
from .....ir.tensors import tensor_data
from .....ir.types import ClassType, DictType, ListType, OptionalType, TupleType, UnionType
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.columns import element
from ..core.heap import Heap
from ..core.raising import Raised
from ..core.table import Several, handles
from ..core.values import (
    UNSET,
    Box,
    Choice,
    Columns,
    Device,
    Memory,
    Object,
    Opaque,
    Runtime,
    Slot,
    Unset,
    Value,
    content_of,
    make_tuple,
    unexpected,
)
from .lists import get_item, length


@handles(prim.ConstantOp.name, onnx.ConstantOp.name)
def constant(heap: Heap, op: prim.ConstantOp) -> Value:
    value = op.value
    if (data := tensor_data(value)) is None:
        return _with_lists(heap, value, op.result.type)
    memory = Memory(0, op.get("name", ""), overlaps=bool(op.get("overlaps")))
    return Runtime(None, Typed(Role.TENSOR, Facts.of_data(data)), 0, frozenset({memory}), op)


def _with_lists(heap: Heap, value: Value, type: Attribute) -> Value:
    if isinstance(value, tuple) and isinstance(type, ListType):
        return heap.box([_with_lists(heap, item, type.element) for item in value])
    return Device(value) if type is types.DEVICE else value


@handles(prim.UninitializedOp.name)
def uninitialized() -> Value:
    return UNSET


@handles(prim.TupleOp.name, inspects=0)
def tuple_(op: prim.TupleOp, *items: Value) -> Value:
    return make_tuple(items, op.result.type.field_names if isinstance(op.result.type, TupleType) else ())


@handles(prim.UnpackOp.name)
def unpack(b: Builder, op: prim.UnpackOp, packed: Value) -> Several:
    items, count = content_of(packed), len(op.results)
    if isinstance(items, Columns) or (isinstance(items, Runtime) and items.has_role(Role.LIST)):
        fits = b.emit("aten.eq.int", length(b, b.heap.box(items)), count)
        b.require(fits, True, Raised(op, f"expected {count} values to unpack"))
        if isinstance(items, Columns):
            return Several(element(b, items, i) for i in range(count))
        return Several(b.emit("aten.__getitem__.t", items, i) for i in range(count))
    if isinstance(items, Runtime):
        parts = b.emitter.place(prim.UnpackOp.make([b.emitter.ssa(items)], op.result_types)).results
        return Several(b.heap.runtime(part, None) for part in parts)
    if not isinstance(items, (list, tuple)):
        raise unexpected(items)
    if len(items) != count:
        raise Raised(op, f"expected {count} values to unpack, but there are {len(items)}")
    return Several(items)


@handles(prim.TupleIndexOp.name)
def tuple_index(b: Builder, op: Operation, items: Value, index: Value) -> Value:
    if not isinstance(items, (list, tuple)):
        raise CompileError("indexes the result of an operator that cannot be lowered")
    return get_item(b, op, b.heap.box(list(items)), index)


@handles(prim.ObjectOp.name, inspects=0)
def object_(heap: Heap, op: prim.ObjectOp, *values: Value) -> Object:
    return heap.object(op.result.type, zip(op.get("fields", ()), values))


@handles(prim.GetAttrOp.name)
def get_attr(op: prim.GetAttrOp, holder: Object) -> Value:
    name = op.get("name")
    if (slot := holder.slots.get(name)) is None:
        raise CompileError(f"the object has no attribute '{name}'")
    return slot.value


@handles(prim.SetAttrOp.name, inspects=1)
def set_attr(heap: Heap, op: prim.SetAttrOp, holder: Object, value: Value) -> None:
    heap.require_writable(holder)
    heap.write(holder.slots.setdefault(op.get("name"), Slot(UNSET, holder.born)), value)


@handles(prim.CallOp.name, prim.CallMethodOp.name)
def call(*_: Value) -> None:
    raise CompileError("calls must be inlined first; run inline")


@handles("aten.__is__", "aten.eq.enum")
def is_(b: Builder, op: Operation, x: Value, y: Value) -> Value:
    if isinstance(x, Object) and isinstance(y, Object) and op.name.endswith("enum"):
        return x.type == y.type and x.slots["name"].value == y.slots["name"].value
    if x is y or x is None or y is None or (isinstance(x, bool) and isinstance(y, bool)):
        return x is y
    if isinstance(x, (Box, Object)) and isinstance(y, (Box, Object)):
        if x.read_only and y.read_only:
            raise CompileError("whether these two are the same object is known only at run time")
        return False
    if any(isinstance(each, Runtime) and each.has_role(Role.NUMBER) for each in (x, y)):
        return b.emit("aten.eq", x, y)
    if isinstance(x, Runtime) and isinstance(y, Runtime) and x.merged and y.merged:
        raise CompileError("whether two tensors are the same object is known only at run time")
    return not isinstance(x, Runtime) and not isinstance(y, Runtime) and x == y


@handles("aten.__isnot__", "aten.ne.enum")
def is_not(b: Builder, op: Operation, x: Value, y: Value) -> Value:
    same = is_(b, op, x, y)
    return not same if isinstance(same, bool) else b.emit("aten.__not__", same)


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
