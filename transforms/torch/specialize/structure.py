"""Constants, tuples, objects and run-time type tests."""

from typing import Any, cast

from xdsl.ir import Attribute, Operation

from ....analysis.typed import Role, Typed
from ....dialects import onnx, prim
from ....dialects.onnx.builder import Facts
from ....ir import types
from ....ir.tensors import tensor_data
from ....ir.types import ClassType, DictType, ListType, ModuleType, OptionalType, TupleType, UnionType
from ....support.diagnostics import CompileError
from .lists import get_item
from .machine import Machine, handles
from .values import (
    CPU,
    UNSET,
    Box,
    Choice,
    Columns,
    Device,
    Memory,
    Object,
    Opaque,
    Raised,
    Runtime,
    Slot,
    make_tuple,
)


@handles(prim.ConstantOp.name, onnx.ConstantOp.name)
def constant(m: Machine, op: prim.ConstantOp) -> Any:
    value = op.value
    if value.__class__ is tuple:
        return _nested_lists(m, value)
    if (data := tensor_data(value)) is None:
        return CPU if value.__class__ is str and op.result.type == types.DEVICE else value
    memory = Memory(0, op.get("name", ""), overlaps=bool(op.get("overlaps")))
    return Runtime(None, Typed(Role.TENSOR, Facts.of_data(data)), 0, frozenset({memory}), op)


def _nested_lists(m: Machine, value: Any) -> Any:
    return m.box([_nested_lists(m, item) for item in value]) if value.__class__ is tuple else value


@handles(prim.UninitializedOp.name)
def uninitialized(m: Machine, op: Operation) -> Any:
    return UNSET


@handles(prim.TupleOp.name, inspects=0)
def tuple_(m: Machine, op: prim.TupleOp, *items: Any) -> Any:
    return make_tuple(items, tuple(cast(TupleType, op.result.type).field_names))


@handles(prim.UnpackOp.name)
def unpack(m: Machine, op: prim.UnpackOp, packed: Any) -> Any:
    items = packed.slot.value if isinstance(packed, Box) else packed
    if isinstance(items, Columns):
        items = [get_item(m, op, packed, i) for i in range(len(op.results))]
    elif isinstance(items, Runtime):
        if items.has_role(Role.LIST):
            items = [m.emit("aten.__getitem__.t", items, i) for i in range(len(op.results))]
        else:
            parts = m.place(prim.UnpackOp.make([m.ssa(items)], op.result_types)).results
            items = [m.runtime(part, None) for part in parts]
    if len(items) != len(op.results):
        raise Raised(op, f"expected {len(op.results)} values to unpack, but there are {len(items)}")
    return items[0] if len(items) == 1 else items


@handles(prim.TupleIndexOp.name)
def tuple_index(m: Machine, op: Operation, items: Any, index: Any) -> Any:
    if isinstance(items, Runtime):
        raise CompileError("indexes the result of an operator that cannot be lowered")
    return get_item(m, op, m.box(list(items)), index)


@handles(prim.ObjectOp.name, inspects=0)
def object_(m: Machine, op: prim.ObjectOp, *values: Any) -> Any:
    born = m.now()
    return Object(
        op.result.type, born, {name: Slot(x, born) for name, x in zip(op.get("fields", ()), values)}
    )


@handles(prim.GetAttrOp.name)
def get_attr(m: Machine, op: prim.GetAttrOp, holder: Object) -> Any:
    name = op.get("name")
    if (slot := holder.slots.get(name)) is None:
        raise CompileError(f"the object has no attribute '{name}'")
    return slot.value


@handles(prim.SetAttrOp.name, inspects=1)
def set_attr(m: Machine, op: prim.SetAttrOp, holder: Object, value: Any) -> None:
    m.require_writable(holder)
    m.write(holder.slots.setdefault(op.get("name"), Slot(UNSET, holder.born)), value)


@handles(prim.CallOp.name, prim.CallMethodOp.name)
def call(m: Machine, op: Operation, *_: Any) -> None:
    raise CompileError("calls must be inlined first; run inline")


@handles("aten.__is__", "aten.eq.enum")
def is_(m: Machine, op: Operation, a: Any, b: Any) -> Any:
    if isinstance(a, Object) and isinstance(b, Object) and op.name.endswith("enum"):
        return a.type == b.type and a.slots["name"].value == b.slots["name"].value
    if a is b or a is None or b is None or (isinstance(a, bool) and isinstance(b, bool)):
        return a is b
    if isinstance(a, (Box, Object)) and isinstance(b, (Box, Object)):
        if a.read_only and b.read_only:
            raise CompileError("whether these two are the same object is known only at run time")
        return False
    if any(isinstance(x, Runtime) and x.has_role(Role.NUMBER) for x in (a, b)):
        return m.emit("aten.eq", a, b)
    if isinstance(a, Runtime) and isinstance(b, Runtime) and a.merged and b.merged:
        raise CompileError("whether two tensors are the same object is known only at run time")
    return not isinstance(a, Runtime) and not isinstance(b, Runtime) and a == b


@handles("aten.__isnot__", "aten.ne.enum")
def is_not(m: Machine, op: Operation, a: Any, b: Any) -> Any:
    same = is_(m, op, a, b)
    return not same if isinstance(same, bool) else m.emit("aten.__not__", same)


@handles(prim.IsInstanceOp.name)
def is_instance(m: Machine, op: prim.IsInstanceOp, value: Any) -> bool:
    static = op.operands[0].type
    if isinstance(static, (ListType, DictType)):  # An empty one has no elements to tell by.
        return any(_is_subtype(static, wanted) for wanted in op.get("types"))
    return any(_has_type(value, wanted) for wanted in op.get("types"))


@handles(prim.NarrowOp.name, "prim.unchecked_unwrap_optional", "aten._unwrap_optional", inspects=0)
def narrow(m: Machine, op: Operation, value: Any) -> Any:
    if not isinstance(value, Choice):
        return UNSET if value is None and not _has_type(None, op.results[0].type) else value
    fitting = [option for option in value.options if _has_type(option, op.results[0].type)]
    if len(fitting) == len(value.options):
        return value
    if len(fitting) == 1:
        return fitting[0]
    return m.each_option(value, lambda option: [option if any(option is x for x in fitting) else UNSET])[0]


def _is_subtype(type: Attribute, wanted: Attribute) -> bool:
    if isinstance(type, ListType) and isinstance(wanted, ListType):
        return _is_subtype(type.element, wanted.element)
    if isinstance(type, DictType) and isinstance(wanted, DictType):
        return _is_subtype(type.key, wanted.key) and _is_subtype(type.value, wanted.value)
    if isinstance(wanted, (OptionalType, UnionType)) and type != wanted:
        return any(_is_subtype(type, member) for member in _members(wanted))
    return wanted in (type, types.ANY) or (types.is_tensor(type) and types.is_tensor(wanted))


def _members(union: OptionalType | UnionType) -> tuple[Attribute, ...]:
    return (union.element, types.NONE) if isinstance(union, OptionalType) else union.members.data


def _has_type(value: Any, wanted: Attribute) -> bool:
    if wanted == types.ANY or isinstance(value, Opaque):
        return True
    if isinstance(value, Choice):
        return any(_has_type(option, wanted) for option in value.options)
    if isinstance(wanted, (OptionalType, UnionType)):
        return any(_has_type(value, member) for member in _members(wanted))
    if isinstance(value, Box):
        content = value.slot.value
        if isinstance(content, list):
            return isinstance(wanted, ListType) and all(
                _has_type(x, wanted.element) for x in cast("list[Any]", content)
            )
        if isinstance(content, dict):
            entries = cast("dict[Any, Any]", content).items()
            return isinstance(wanted, DictType) and all(
                _has_type(k, wanted.key) and _has_type(v, wanted.value) for k, v in entries
            )
        if isinstance(content, Columns):
            raise CompileError("tests the type of a nested list whose length varies at run time")
        return _has_type(content, wanted)
    if isinstance(value, tuple):
        items = cast("tuple[Any, ...]", value)
        if not isinstance(wanted, TupleType):
            return False
        return len(items) == len(wanted.elements) and all(map(_has_type, items, wanted.elements))
    if isinstance(value, Object):
        return isinstance(wanted, ClassType) and (value.type == wanted or isinstance(wanted, ModuleType))
    if isinstance(value, Runtime):
        actual = value.typed.type if value.typed else value.ssa.type if value.ssa else types.TENSOR
    else:
        actual = types.DEVICE if isinstance(value, Device) else prim.literal_type(value)
    return _is_subtype(actual, wanted) or (wanted == types.NUMBER and types.is_number(actual))
