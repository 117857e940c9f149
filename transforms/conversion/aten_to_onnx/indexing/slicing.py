"""Slices along one axis, and writing them back into the tensor that they came from."""

from .....dialects.onnx.builder import END, Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers


def from_start(b: OnnxBuilder, index: Size, size: Size) -> Size:
    """An index, or a tensor of them, with the negative ones counted from the start."""
    if sizes.at_most(0, dim_of(index)):
        return index
    return index + size if sizes.at_most(dim_of(index), -1) else b.Where(index < 0, index + size, index)


def _require_in_range(x: Value, dim: int, index: Size) -> None:
    size, position = x.shape[x.axis(dim)] if x.rank else 0, dim_of(index)
    if sizes.at_most(size, position) or sizes.at_most(sizes.add(position, size), -1):
        raise invalid(f"index {position} is out of range for dimension {dim} of {x.facts.info}")


@lowers("aten.select.int", "aten.select_copy.int")
def select(b: OnnxBuilder, x: Value, dim: int, index: Size) -> Value:
    if x.facts.shape is None:
        return b.Gather(x, index, axis=dim)
    _require_in_range(x, dim, index)
    return b.Gather(x, index, axis=x.axis(dim))


@lowers("aten.slice.Tensor", "aten.slice_copy.Tensor")
def slice_(
    b: OnnxBuilder, x: Value, dim: int = 0, start: Size | None = None, end: Size | None = None, step: Size = 1
) -> Value:
    if sizes.at_most(dim_of(step), 0):
        raise invalid("the step of a slice must be positive")
    start, end = 0 if start is None else start, END if end is None else end
    if x.facts.shape is None:
        return b.Slice(x, [start], [end], [dim], [step])
    if x.rank == 0:
        raise invalid("a 0-d tensor cannot be sliced")
    return b.slice(x, dim, start, end, step)


def _splice(b: OnnxBuilder, x: Value, axis: int, parts: list[Value]) -> Value:
    return b.refine_like(b.concat([part for part in parts if part.size_at(axis) != 0] or [x], axis), x)


@lowers("aten.select_scatter")
def select_scatter(b: OnnxBuilder, x: Value, src: Value, dim: int, index: Size) -> Value:
    _require_in_range(x, dim, index)
    axis = x.axis(dim)
    row = b.unsqueeze(b.cast(src, x.dtype), [axis])
    if axis == 0 and isinstance(index, Value):
        return b.ScatterND(x, b.unsqueeze(index, [0, 1]), row)
    if isinstance(index, Value):
        index = from_start(b, index, b.size(x, axis))
    after = [] if dim_of(index) == -1 else [b.slice(x, axis, index + 1)]
    return _splice(b, x, axis, [b.slice(x, axis, 0, index), row, *after])


@lowers("aten.slice_scatter")
def slice_scatter(
    b: OnnxBuilder,
    x: Value,
    src: Value,
    dim: int = 0,
    start: Size | None = None,
    end: Size | None = None,
    step: Size = 1,
) -> Value:
    axis, src = x.axis(dim), b.cast(src, x.dtype)
    if dim_of(step) != 1:
        positions = b.unsqueeze(slice_(b, b.arange(b.size(x, axis)), 0, start, end, step), [1])
        written = b.ScatterND(b.move_axis(x, axis, 0), positions, b.move_axis(src, axis, 0))
        return b.move_axis(written, 0, axis)
    start, end = 0 if start is None else start, END if end is None else end
    before = b.slice(x, axis, 0, start)
    if dim_of(end) == END:
        return _splice(b, x, axis, [before, src])
    first, last = dim_of(start), dim_of(end)
    in_order = first == 0 or (
        sizes.at_most(first, last) and (sizes.at_most(0, first) or sizes.at_most(last, -1))
    )
    after = b.slice(x, axis, end if in_order else b.size(before, axis) + b.size(src, axis))
    return _splice(b, x, axis, [before, src, after])
