"""Lists. One of known length is a Python list here; any other is a Runtime or Columns."""

from collections.abc import Callable

from xdsl.ir import Operation

from .....dialects import prim
from .....ir import types
from .....support.diagnostics import CompileError
from .....support.limits import MAX_LIST_LENGTH
from ..core.builder import Builder
from ..core.columns import element, inserted, joined, rearranged
from ..core.heap import Heap
from ..core.raising import Raised
from ..core.table import handles
from ..core.values import NUMBERS, Box, Columns, Runtime, Value, content_of, expect, typed_of

LONGEST_SWITCH = 32
_BULK = 256  # Copying this many elements counts as one step.


def _items(value: Value) -> list[Value] | None:
    """A copy of the elements, if their number is known."""
    return list(content) if isinstance(content := content_of(value), (list, tuple)) else None


def _sized(heap: Heap, length: int) -> None:
    if length > MAX_LIST_LENGTH:
        raise CompileError(f"makes a list of more than {MAX_LIST_LENGTH:,} elements")
    heap.spend(length // _BULK)


def _position(op: Operation, items: list[Value], index: int) -> int:
    if not -len(items) <= index < len(items):
        raise Raised(op, f"index {index} is out of range for a list of length {len(items)}")
    return index % len(items)


@handles(prim.ListOp.name, inspects=0)
def new_list(heap: Heap, *items: Value) -> Box:
    return heap.box(list(items))


@handles("aten.len.t", "aten.len.any")
def length(b: Builder, box: Box) -> Value:
    content = box.slot.value
    if isinstance(content, (list, dict)):
        return len(content)
    content = content.lists[0] if isinstance(content, Columns) else expect(content, Runtime)
    return b.emit("aten.size.int", *content.rows_of) if content.rows_of else b.emit("aten.len.t", content)


def _alike(items: list[Value]) -> bool:
    """Whether the items fit one ONNX sequence, or one 1-D tensor."""
    families = {x and (x.role, x.facts.dtype, len(x.facts.shape or ())) for x in map(typed_of, items)}
    return len(families) == 1 and None not in families


def _switch(b: Builder, index: Value, count: int, case: Callable[[int], Value]) -> Value:
    """One branch for each position that `index` can have."""
    if count == 0:
        raise Raised(b.emitter.op, "the list is empty")
    if count > LONGEST_SWITCH:
        raise CompileError("indexes a long list of unlike things with a value that is known only at run time")
    position = b.emit("aten.__getitem__.t", [*range(count)], index)  # This fails out of range.
    if count == 1:  # No branch will read it.
        b.require(b.emit("aten.eq.int", position, 0), True, Raised(b.emitter.op, "list index out of range"))

    def cases(first: int) -> Value:
        is_it = first == count - 1 or b.emit("aten.eq.int", position, first)
        return b.select(is_it, lambda: case(first), lambda: cases(first + 1))

    return cases(0)


@handles("aten.__getitem__.t", "aten.select.t")
def get_item(b: Builder, op: Operation, box: Box, index: Value) -> Value:
    if isinstance(content := box.slot.value, Columns):
        return element(b, content, index)
    if isinstance(content, list):
        if isinstance(index, int):
            return content[_position(op, content, index)]
        # Under a branch each tensor stays itself, so that a write to the element reaches it.
        if not _alike(content) or (len(content) <= 8 and types.is_tensor(op.results[0].type)):
            return _switch(b, index, len(content), content.__getitem__)
    elif rows_of := expect(content, Runtime).rows_of:  # A view needs no sequence, and can be written.
        return b.emit("aten.select.int", *rows_of, index)
    item = b.emit("aten.__getitem__.t", box, index)
    if isinstance(item, Runtime):
        item.taken_from = content, index
        if isinstance(op.results[0].type, types.ListType):  # Of a nested list that cannot be lowered.
            return b.heap.box(item)
    return item


@handles("aten._set_item.t", inspects=2)
def set_item(b: Builder, op: Operation, box: Box, index: Value, item: Value) -> Value:
    source = item.taken_from if isinstance(item, Runtime) else None
    if source and source[0] is box.slot.value and source[1] == index:  # As after `xs[i] += 1`.
        return box
    if (items := _items(box)) is None:
        position = b.emit("aten.remainder.int", index, length(b, box))
        return b.heap.store(box, inserted(b, rearranged(b, "prim.list_erase", box, index), position, item))
    if not isinstance(index, int):
        return _switch(b, index, len(items), lambda position: set_item(b, op, box, position, item))
    _sized(b.heap, len(items))
    items[_position(op, items, index)] = item
    return b.heap.store(box, items)


@handles("aten.add.t")
def concatenate(b: Builder, first: Value, second: Value) -> Value:
    head, tail = _items(first), _items(second)
    if head is None or tail is None:
        return joined(b, first, second)
    _sized(b.heap, len(head) + len(tail))
    return b.heap.box(head + tail)


@handles("aten.extend.t", "aten.add_.t")
def extend(b: Builder, box: Box, more: Value) -> Box:
    return b.heap.store(box, concatenate(b, box, more))


@handles("aten.append.t", inspects=1)
def append(b: Builder, box: Box, item: Value) -> Box:
    return b.heap.store(box, concatenate(b, box, [item]))


@handles("aten.insert.t", inspects=2)
def insert(b: Builder, box: Box, index: Value, item: Value) -> None:
    if (items := _items(box)) is None or not isinstance(index, int):
        b.heap.store(box, inserted(b, box, index, item))
    else:
        _sized(b.heap, len(items))
        b.heap.store(box, [*items[:index], item, *items[index:]])


@handles("aten.Delete.t")
def delete(b: Builder, op: Operation, box: Box, index: Value) -> None:
    if (items := _items(box)) is None or not isinstance(index, int):
        b.heap.store(box, rearranged(b, "prim.list_erase", box, index))
    else:
        _sized(b.heap, len(items))
        del items[_position(op, items, index)]
        b.heap.store(box, items)


@handles("aten.pop.t")
def pop(b: Builder, op: Operation, box: Box, index: Value = -1) -> Value:
    item = get_item(b, op, box, index)
    delete(b, op, box, index)
    return item


@handles("aten.clear.t")
def clear(heap: Heap, box: Box) -> None:
    heap.store(box, [])


@handles("aten.copy.t", "aten.list.t", "aten.Size")
def copy(heap: Heap, source: Value) -> Box:
    return heap.box(list(source) if isinstance(source, tuple) else content_of(source))


@handles("aten.slice.t")
def slice_(b: Builder, box: Value, start: Value = None, end: Value = None, step: Value = 1) -> Value:
    if step == 0:
        raise Raised(b.emitter.op, "the step of a slice cannot be 0")
    items, bounds = _items(box), [x for x in (start, end, step) if isinstance(x, int | None)]
    if items is None or len(bounds) < 3:
        return rearranged(b, "aten.slice.t", box, start, end, step)
    _sized(b.heap, len(items))
    return b.heap.box(items[slice(*bounds)])


@handles("aten.reverse.t")
def reverse(b: Builder, box: Box) -> None:
    b.heap.store(box, slice_(b, box, None, None, -1))


@handles("aten.mul.left_t", "aten.mul.right_", "aten.mul_.t")
def repeat(b: Builder, op: Operation, x: Value, y: Value) -> Value:
    box, count = (x, y) if isinstance(x, Box) else (expect(y, Box), x)
    if (items := _items(box)) is None or not isinstance(count, int):
        repeated = rearranged(b, "aten.mul.left_t", box, count)
    else:
        _sized(b.heap, len(items) * count)
        repeated = b.heap.box(items * count)
    return b.heap.store(box, repeated) if op.name == "aten.mul_.t" else repeated


@handles(prim.ToListOp.name)
def to_list(b: Builder, op: Operation, tensor: Runtime) -> Value:
    if tensor.typed is None:
        made = b.emitter.place(prim.ToListOp.make([b.emitter.ssa(tensor)], op.result_types))
        return b.heap.box(b.heap.runtime(made.result, None))
    dtype, shape = tensor.typed.facts.info
    if shape == ():
        return b.emit("aten.item", tensor)
    if shape and isinstance(count := shape[0], int) and count <= 1024:
        return b.heap.box([to_list(b, op, b.tensor("aten.select.int", tensor, 0, i)) for i in range(count)])
    if shape and len(shape) == 2 and not dtype.is_complex:
        numbers = b.emit("aten.to.dtype", tensor, types.NUMBER_HOLDERS[dtype.kind].torch, False, True)
        rows = expect(content_of(b.emit("aten.unbind.int", numbers)), Runtime)
        return b.heap.box(Columns(NUMBERS, (rows,)))
    return b.emit("aten._tensor_to_list", tensor)
