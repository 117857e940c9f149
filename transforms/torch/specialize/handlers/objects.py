"""Constants, tuples and objects."""

from xdsl.ir import Attribute, Operation

from .....analysis.typed import Role, Typed
from .....dialects import onnx, prim
from .....dialects.onnx.builder import Facts
from .....ir import types
from .....ir.tensors import tensor_data
from .....ir.types import ListType, TupleType
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.columns import element
from ..core.heap import Heap
from ..core.raising import Raised
from ..core.table import Several, handles
from ..core.values import (
    UNSET,
    Columns,
    Device,
    Memory,
    Object,
    Runtime,
    Slot,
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
