"""Splitting a tensor. The pieces are a list if their number is known, and otherwise an ONNX sequence."""

from itertools import pairwise
from typing import TypeAlias

from .....dialects.onnx.builder import END, Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers

Pieces: TypeAlias = list[Value] | Value


@lowers("aten.split_with_sizes", "aten.split_with_sizes_copy", "aten.unsafe_split_with_sizes")
@lowers("aten.split", "aten.split.sizes")
def split_with_sizes(b: OnnxBuilder, x: Value, lengths: list[Size] | Value, dim: int = 0) -> Pieces:
    axis = x.axis(dim)
    if isinstance(lengths, Value):
        return b.SplitToSequence(x, lengths, axis=axis)
    if sizes.differ(sizes.total(map(dim_of, lengths)), dim_of(b.size(x, axis))):
        raise invalid(f"the lengths do not add up to the size of dimension {dim} of {x.facts.info}")
    if len(lengths) < 2:
        return [x] * len(lengths)
    pieces = b.several("Split", len(lengths), x, lengths, axis=axis)
    if (shape := x.facts.shape) is None or pieces[0].facts.shape is not None:
        return pieces
    # The builder does not follow the elements of so long a vector.
    return [b.refine(y, (*shape[:axis], dim_of(n), *shape[axis + 1 :])) for y, n in zip(pieces, lengths)]


def _in_steps(b: OnnxBuilder, x: Value, dim: int, step: Size, count: Size) -> Pieces:
    """`count` pieces of length `step`, of which the last has what is left."""
    size, count = b.size(x, dim), b.known(count)
    if isinstance(count, int):
        b.require_room(count)
        return split_with_sizes(b, x, [*[step] * (count - 1), size - step * (count - 1)], dim)
    return split_with_sizes(b, x, b.Min(size - b.arange(count) * step, step), dim)


def _ceil_div(b: OnnxBuilder, size: Size, divisor: Size) -> Size:
    divisor = b.maximum(divisor, 1)
    return (size + divisor - 1) // divisor


@lowers("aten.split.Tensor", "aten.split_copy.Tensor", "aten.unsafe_split.Tensor")
def split(b: OnnxBuilder, x: Value, step: Size, dim: int = 0) -> Pieces:
    return _in_steps(b, x, dim, step, b.maximum(_ceil_div(b, b.size(x, dim), step), 1))


@lowers("aten.chunk", "aten.unsafe_chunk")
def chunk(b: OnnxBuilder, x: Value, chunks: Size, dim: int = 0) -> Pieces:
    if sizes.at_most(dim_of(chunks), 0):
        raise invalid("the number of chunks must be positive")
    size = b.size(x, dim)
    step = _ceil_div(b, size, chunks)
    if sizes.mod(dim_of(size), dim_of(chunks)) == 0:
        return _in_steps(b, x, dim, step, chunks)
    # There may be fewer chunks than were asked for, though never of an empty tensor.
    return _in_steps(b, x, dim, step, b.Where(b.Equal(size, 0), chunks, _ceil_div(b, size, step)))


@lowers("aten.unbind.int", "aten.unbind_copy.int")
def unbind(b: OnnxBuilder, x: Value, dim: int = 0) -> Pieces:
    axis, count = x.axis(dim), b.size(x, dim)
    if isinstance(count, Value):
        return b.SplitToSequence(x, axis=axis, keepdims=0)
    return [b.Gather(x, i, axis=axis) for i in range(count)]


@lowers("aten.tensor_split.sections")
def split_in_sections(b: OnnxBuilder, x: Value, sections: Size, dim: int = 0) -> Pieces:
    if sizes.at_most(dim_of(sections), 0):
        raise invalid("the number of sections must be positive")
    longest = b.size(x, dim) + sections - 1
    if isinstance(sections, Value):
        return split_with_sizes(b, x, (longest - b.arange(sections)) / sections, dim)
    b.require_room(sections)
    return split_with_sizes(b, x, [(longest - i) // sections for i in range(sections)], dim)


@lowers("aten.tensor_split.indices")
def split_at(b: OnnxBuilder, x: Value, indices: list[Size], dim: int = 0) -> Pieces:
    bounds: list[Size] = [0, *indices, END]
    return [b.slice(x, dim, start, end) for start, end in pairwise(bounds)]


@lowers("aten.tensor_split.tensor_indices_or_sections")
def split_by_tensor(b: OnnxBuilder, x: Value, where: Value, dim: int = 0) -> Pieces:
    if where.rank == 0:
        return split_in_sections(b, x, b.known(where), dim)
    if not isinstance(count := where.shape[0], int):
        raise CompileError("the number of indices to split at must be known when converting")
    return split_at(b, x, [b.known(b.Gather(where, i)) for i in range(count)], dim)
