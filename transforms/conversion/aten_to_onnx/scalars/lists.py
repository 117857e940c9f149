"""Lists that `specialize` cannot dissolve. One of tensors is a sequence, and one of numbers a 1-D tensor."""

from functools import reduce
from typing import Any

from .....dialects.onnx.builder import END, Scalar, Size, Value, dim_of
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ....building.parameters import number_dtype
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..reductions.totals import count_true


def _held(b: OnnxBuilder, items: list[Any] | Value, like: list[Any] | Value | None = None) -> Value:
    """A list as one value. An empty one takes its type from `like`."""
    if isinstance(items, Value):
        return items
    if not items and isinstance(like, Value):
        sequence = like.facts.sequence
        return (
            b.refine_like(b.SequenceEmpty(dtype=like.dtype), like) if sequence else b.constant([], like.dtype)
        )
    if items and isinstance(items[0], Value) and not items[0].is_number:
        return b.SequenceConstruct(*items)
    dtypes = [item.dtype if isinstance(item, Value) else number_dtype(item) for item in items]
    dtype = max(dtypes, key=lambda dtype: dtype.kind, default=DType.I64)
    return b.concat([b.unsqueeze(b.cast(item, dtype), [0]) for item in items] or [b.constant([], dtype)], 0)


def _as_element(b: OnnxBuilder, value: Value, items: Value) -> Value:
    if items.facts.sequence:
        return value
    number = b.wrap(value.ssa)
    number.is_number = True
    return number


def _require_alike(items: Value, more: Value) -> Value:
    if more.dtype is not items.dtype:
        raise CompileError(f"a list of varying length cannot hold both {items.dtype} and {more.dtype} values")
    return more


def _insert(b: OnnxBuilder, items: Value, item: Value, position: Size | None = None) -> Value:
    return b.SequenceInsert(items, _require_alike(items, item), position)


@lowers("aten.len.t")
def length(b: OnnxBuilder, items: list[Any] | Value) -> Size:
    if isinstance(items, list):
        return len(items)
    return b.SequenceLength(items) if items.facts.sequence else b.size(items, 0)


@lowers("aten.__getitem__.t", "aten.select.t")
def get_item(b: OnnxBuilder, items: list[Any] | Value, index: Size) -> Value:
    held = _held(b, items)
    return _as_element(b, b.SequenceAt(held, index) if held.facts.sequence else b.Gather(held, index), held)


@lowers("aten.add.t")
def join(b: OnnxBuilder, first: list[Any] | Value, second: list[Any] | Value) -> Value:
    head = _held(b, first, second)
    if not head.facts.sequence:
        return b.Concat(head, _require_alike(head, _held(b, second, head)), axis=0)
    if isinstance(second, list):
        return reduce(lambda items, item: _insert(b, items, item), second, head)
    return b.loop(length(b, second), [head], lambda i, items: [_insert(b, items, b.SequenceAt(second, i))])[0]


@lowers("aten.mul.left_t")
def repeat(b: OnnxBuilder, items: list[Any] | Value, count: Size) -> Value:
    held = _held(b, items)
    if not held.facts.sequence:
        return b.Tile(held, [b.maximum(count, 0)])
    return b.loop(b.maximum(count, 0), [_held(b, [], held)], lambda _, grown: [join(b, grown, items)])[0]


@lowers("aten.slice.t")
def slice_(
    b: OnnxBuilder, items: list[Any] | Value, start: Size | None, end: Size | None, step: int
) -> Value:
    held = _held(b, items)
    end = (END if step > 0 else -END) if end is None else end
    if step < 0 and start is not None:  # From before the first element, ONNX would still take that one.
        count = b.cast(length(b, held), DType.I64)
        end = b.known(b.Where(count + start < 0, count, end))
    start = (0 if step > 0 else -1) if start is None else start
    if not held.facts.sequence:
        return b.slice(held, 0, start, end, step)
    chosen = b.slice(b.arange(length(b, held)), 0, start, end, step)

    def take(i: Value, taken: Value) -> list[Value]:
        return [b.SequenceInsert(taken, b.SequenceAt(held, b.Gather(chosen, i)))]

    return b.loop(b.size(chosen, 0), [_held(b, [], held)], take)[0]


@lowers("prim.list_insert")
def insert(b: OnnxBuilder, items: list[Any] | Value, index: Size, item: Any) -> Value:
    held = _held(b, items) if isinstance(items, Value) or items else _held(b, [], _held(b, [item]))
    if not held.facts.sequence:
        middle = _require_alike(held, _held(b, [item]))
        return b.Concat(b.slice(held, 0, 0, index), middle, b.slice(held, 0, index), axis=0)
    count = length(b, held)
    return _insert(b, held, item, b.minimum(b.maximum(index, -count), count))


@lowers("prim.list_erase")
def erase(b: OnnxBuilder, items: list[Any] | Value, index: Size) -> Value:
    held = _held(b, items)
    if held.facts.sequence:
        return b.SequenceErase(held, index)
    if dim_of(count := length(b, held)) == 0:
        raise invalid("an empty list has nothing to remove")
    position = b.Gather(b.arange(count), index)  # Unlike a remainder, this fails out of range.
    return b.Concat(b.slice(held, 0, 0, position), b.slice(held, 0, position + 1), axis=0)


def _reducing(op_type: str, *names: str) -> None:
    @lowers(*names)
    def reduction(b: OnnxBuilder, items: list[Scalar] | Value) -> Scalar:
        if isinstance(items, list):  # One op per element keeps symbolic sizes known.
            parts = [b.cast(x, DType.I64) if _is_bool(x) else b.cast(x, _held(b, items).dtype) for x in items]
            return reduce(lambda x, y: b.one(op_type, x, y), parts) if parts else 0
        numbers = b.cast(items, DType.I64) if items.dtype is DType.BOOL else items
        return b.one("ReduceSum" if op_type == "Add" else f"Reduce{op_type}", numbers, keepdims=0)


def _is_bool(number: Scalar) -> bool:
    return number.dtype is DType.BOOL if isinstance(number, Value) else isinstance(number, bool)


_KINDS = ("int", "float", "bool")
_reducing("Add", *(f"aten.sum.{kind}" for kind in _KINDS))
_reducing("Min", *(f"prim.min.self_{kind}" for kind in _KINDS))
_reducing("Max", *(f"prim.max.self_{kind}" for kind in _KINDS))


@lowers(*(f"aten.any.{kind}" for kind in _KINDS))
def any_(b: OnnxBuilder, items: list[Scalar] | Value) -> Value | bool:
    if isinstance(items, Value):
        return count_true(b, b.cast(items, DType.BOOL)) > 0
    return reduce(b.Or, [b.cast(item, DType.BOOL) for item in items], b.constant(False))


@lowers(*(f"aten.all.{kind}" for kind in _KINDS))
def all_(b: OnnxBuilder, items: list[Scalar] | Value) -> Value:
    if isinstance(items, Value):
        return count_true(b, ~b.cast(items, DType.BOOL)) < 1
    return reduce(b.And, [b.cast(item, DType.BOOL) for item in items], b.constant(True))


@lowers("aten.__contains__.int_list", "aten.__contains__.float_list")
def contains(b: OnnxBuilder, items: list[Value] | Value, item: Value) -> Value | bool:
    return any_(b, b.Equal(items, item) if isinstance(items, Value) else [b.Equal(x, item) for x in items])


def _matches(b: OnnxBuilder, items: list[Scalar] | Value, item: Value) -> Value:
    return b.Equal(b.cast(_held(b, items), item.dtype), item)


@lowers(*(f"aten.count.{kind}" for kind in _KINDS))
def count_of(b: OnnxBuilder, items: list[Scalar] | Value, item: Value) -> Value:
    return count_true(b, _matches(b, items, item))


@lowers(*(f"aten.index.list_{kind}" for kind in _KINDS))
def index_of(b: OnnxBuilder, items: list[Scalar] | Value, item: Value) -> Value:
    """Fails at run time if the item is missing, as Python does."""
    places = b.NonZero(_matches(b, items, item))
    return b.Gather(b.reshape(places, [-1]), 0)


@lowers("aten.sorted.int", "aten.sorted.float")
def sorted_(b: OnnxBuilder, items: list[Scalar] | Value) -> Value:
    return b.call("aten.sort", _held(b, items))[0]


@lowers(*(f"aten.eq.{kind}_list" for kind in _KINDS))
def equal(b: OnnxBuilder, first: list[Scalar] | Value, second: list[Scalar] | Value) -> Value | bool:
    if isinstance(first, list) and isinstance(second, list):
        pairs = zip(first, second)
        return len(first) == len(second) and all_(b, [b.call("aten.eq", x, y) for x, y in pairs])
    x, y = _held(b, first, second), _held(b, second, first)
    shared = b.minimum(length(b, x), length(b, y))
    same_start = all_(b, b.Equal(b.slice(x, 0, 0, shared), b.slice(y, 0, 0, shared)))
    return same_start & b.Equal(length(b, x), length(b, y))


@lowers(*(f"aten.ne.{kind}_list" for kind in _KINDS))
def unequal(b: OnnxBuilder, first: list[Scalar] | Value, second: list[Scalar] | Value) -> Value:
    return b.Not(equal(b, first, second))


@lowers("aten.broadcast_shapes", "aten._infer_size")
def broadcast_sizes(b: OnnxBuilder, first: list[Size], second: list[Size]) -> list[Size]:
    count = max(len(first), len(second))
    padded = ([1] * (count - len(sizes)) + sizes for sizes in (first, second))
    return [b.Where(b.Equal(b.cast(x, DType.I64), 1), y, x) for x, y in zip(*padded)]
