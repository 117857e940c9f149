"""Lists. One of known length is a Python list here; any other is a Runtime or Columns."""

from collections.abc import Callable
from typing import Any, cast

from xdsl.ir import Operation

from ....analysis.typed import Role
from ....dialects import prim
from ....ir import types
from ....support.diagnostics import CompileError
from ....support.limits import MAX_LIST_LENGTH
from ...conversion.aten_to_onnx.calling import number_dtype
from .columns import element, inserted, joined, rearranged
from .machine import Machine, handles
from .values import NUMBERS, Box, Columns, Raised, Runtime

LONGEST_SWITCH = 32
_BULK = 256  # Copying this many elements counts as one step.


def _items(value: Any) -> list[Any] | None:
    content = value.slot.value if isinstance(value, Box) else value
    return list(cast("list[Any]", content)) if isinstance(content, (list, tuple)) else None


def _sized(m: Machine, length: int) -> None:
    if length > MAX_LIST_LENGTH:
        raise CompileError(f"makes a list of more than {MAX_LIST_LENGTH:,} elements")
    m.spend(length // _BULK)


def _position(op: Operation, items: list[Any], index: int) -> int:
    if not -len(items) <= index < len(items):
        raise Raised(op, f"index {index} is out of range for a list of length {len(items)}")
    return index % len(items)


@handles(prim.ListOp.name, inspects=0)
def new_list(m: Machine, op: Operation, *items: Any) -> Box:
    return m.box(list(items))


@handles("aten.len.t", "aten.len.any")
def length(m: Machine, op: Operation, box: Box) -> Any:
    content = box.slot.value
    if isinstance(content, Columns):
        content = content.lists[0]
    if unbound := _operands_of(content, "aten.unbind.int"):
        return m.emit("aten.size.int", *unbound)
    return m.emit("aten.len.t", content) if isinstance(content, Runtime) else len(content)


def _operands_of(value: Any, name: str) -> tuple[Any, ...]:
    return value.made_by[1:] if isinstance(value, Runtime) and value.made_by[:1] == (name,) else ()


def _alike(items: list[Any]) -> bool:
    """Whether the items fit one ONNX sequence, or one 1-D tensor."""

    def family(item: Any) -> object:
        typed = item.typed if isinstance(item, Runtime) else None
        if typed is None:
            return number_dtype(item) if isinstance(item, (int, float)) else None
        return (
            typed.facts.dtype
            if typed.role is Role.NUMBER
            else (typed.facts.dtype, len(typed.facts.shape or ()))
        )

    families = set(map(family, items))
    return len(families) == 1 and None not in families


def _switch(
    m: Machine, op: Operation, index: Runtime, count: int, case: Callable[[int], Any], first: int = 0
) -> Any:
    """One branch for each position that `index` can have."""
    if count == 0:
        raise Raised(op, "the list is empty")
    if count > LONGEST_SWITCH:
        raise CompileError("indexes a long list of unlike things with a value that is known only at run time")
    if first == count - 1:
        return case(first)
    chosen = m.emit("aten.eq.int", m.emit("aten.remainder.int", index, count), first)
    return m.branch(chosen, lambda: [case(first)], lambda: [_switch(m, op, index, count, case, first + 1)])[0]


@handles("aten.__getitem__.t", "aten.select.t")
def get_item(m: Machine, op: Operation, box: Box, index: Any) -> Any:
    items: Any = box.slot.value
    if isinstance(items, Columns):
        return element(m, items, index)
    if not isinstance(items, Runtime) and isinstance(index, int):
        return items[_position(op, items, index)]
    if unbound := _operands_of(items, "aten.unbind.int"):  # A view needs no sequence, and can be written.
        return m.emit("aten.select.int", *unbound, index)
    # Under a branch each tensor stays itself, so that a write to the element reaches it.
    few_tensors = not isinstance(items, Runtime) and len(items) <= 8 and types.is_tensor(op.results[0].type)
    if isinstance(items, Runtime) or (_alike(items) and not few_tensors):
        item = m.emit("aten.__getitem__.t", box, index)
        if isinstance(item, Runtime):
            item.made_by = "aten.__getitem__.t", items, index
            if isinstance(op.results[0].type, types.ListType):  # Of a nested list that cannot be lowered.
                return m.box(item)
        return item
    return _switch(m, op, index, len(items), items.__getitem__)


@handles("aten._set_item.t", inspects=2)
def set_item(m: Machine, op: Operation, box: Box, index: Any, item: Any) -> Box:
    source = _operands_of(item, "aten.__getitem__.t")
    if source and source[0] is box.slot.value and source[1] == index:  # As after `xs[i] += 1`.
        return box
    if (items := _items(box)) is None:
        position = m.emit("aten.remainder.int", index, length(m, op, box))
        return m.store(box, inserted(m, rearranged(m, "prim.list_erase", box, position), position, item))
    if isinstance(index, Runtime):
        return _switch(m, op, index, len(items), lambda position: set_item(m, op, box, position, item))
    _sized(m, len(items))
    items[_position(op, items, index)] = item
    return m.store(box, items)


@handles("aten.add.t")
def concatenate(m: Machine, op: Operation, first: Any, second: Any) -> Any:
    head, tail = _items(first), _items(second)
    if head is None or tail is None:
        return joined(m, first, second)
    _sized(m, len(head) + len(tail))
    return m.box(head + tail)


@handles("aten.extend.t", "aten.add_.t")
def extend(m: Machine, op: Operation, box: Box, more: Any) -> Box | None:
    m.store(box, concatenate(m, op, box, more))
    return box if op.results else None


@handles("aten.append.t", inspects=1)
def append(m: Machine, op: Operation, box: Box, item: Any) -> Box:
    return m.store(box, concatenate(m, op, box, [item]))


@handles("aten.insert.t", inspects=2)
def insert(m: Machine, op: Operation, box: Box, index: Any, item: Any) -> None:
    if (items := _items(box)) is None or isinstance(index, Runtime):
        m.store(box, inserted(m, box, index, item))
    else:
        _sized(m, len(items))
        m.store(box, [*items[:index], item, *items[index:]])


@handles("aten.Delete.t")
def delete(m: Machine, op: Operation, box: Box, index: Any) -> None:
    if (items := _items(box)) is None or isinstance(index, Runtime):
        m.store(box, rearranged(m, "prim.list_erase", box, index))
    else:
        _sized(m, len(items))
        del items[_position(op, items, index)]
        m.store(box, items)


@handles("aten.pop.t")
def pop(m: Machine, op: Operation, box: Box, index: Any = -1) -> Any:
    item = get_item(m, op, box, index)
    delete(m, op, box, index)
    return item


@handles("aten.clear.t")
def clear(m: Machine, op: Operation, box: Box) -> None:
    m.store(box, [])


@handles("aten.copy.t", "aten.list.t", "aten.Size")
def copy(m: Machine, op: Operation, box: Any) -> Box:
    return m.box(box.slot.value if isinstance(box, Box) else list(box))


@handles("aten.slice.t")
def slice_(m: Machine, op: Operation, box: Box, start: Any = None, end: Any = None, step: Any = 1) -> Any:
    if (items := _items(box)) is None or any(isinstance(bound, Runtime) for bound in (start, end, step)):
        return rearranged(m, "aten.slice.t", box, start, end, step)
    _sized(m, len(items))
    return m.box(items[start:end:step])


@handles("aten.reverse.t")
def reverse(m: Machine, op: Operation, box: Box) -> None:
    m.store(box, slice_(m, op, box, None, None, -1))


@handles("aten.mul.left_t", "aten.mul.right_", "aten.mul_.t")
def repeat(m: Machine, op: Operation, a: Any, b: Any) -> Any:
    box, count = (a, b) if isinstance(a, Box) else (b, a)
    if (items := _items(box)) is None or isinstance(count, Runtime):
        repeated = rearranged(m, "aten.mul.left_t", box, count)
    else:
        _sized(m, len(items) * count)
        repeated = m.box(items * count)
    return m.store(box, repeated) if op.name == "aten.mul_.t" else repeated


@handles(prim.ToListOp.name)
def to_list(m: Machine, op: Operation, tensor: Runtime) -> Any:
    shape = tensor.typed and tensor.typed.facts.shape
    if tensor.typed is None:
        return m.box(m.runtime(m.place(prim.ToListOp.make([m.ssa(tensor)], op.result_types)).result, None))
    if shape == ():
        return m.emit("aten.item", tensor)
    if shape and isinstance(count := shape[0], int) and count <= 1024:
        return m.box([to_list(m, op, m.emit("aten.select.int", tensor, 0, i)) for i in range(count)])
    if shape and len(shape) == 2 and not tensor.typed.facts.dtype.is_complex:
        dtype = types.NUMBER_HOLDERS[tensor.typed.facts.dtype.kind]
        rows = m.emit("aten.unbind.int", m.emit("aten.to.dtype", tensor, dtype.torch, False, True)).slot.value
        return m.box(Columns(NUMBERS, (rows,)))
    return m.emit("aten._tensor_to_list", tensor)
