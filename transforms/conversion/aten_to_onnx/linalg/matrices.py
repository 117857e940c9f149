"""Batches of matrices: their sizes, their parts, and the steps that eliminations share."""

import math

from .....dialects.onnx.builder import Size, Value, broadcast_shapes, dim_of
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder


def sides_of(b: OnnxBuilder, a: Value) -> tuple[Size, Size]:
    if a.rank < 2 or not a.dtype.is_float:
        raise invalid(f"expected matrices of floating-point numbers, found {a.facts.info}")
    return b.size(a, -2), b.size(a, -1)


def order_of(b: OnnxBuilder, a: Value) -> Size:
    if a.rank < 2 or sizes.differ(a.shape[-1], a.shape[-2]):
        raise invalid(f"expected square matrices, found {a.facts.info}")
    return b.size(a, -2 if isinstance(a.shape[-2], int) else -1)


def shaped(b: OnnxBuilder, x: Value, a: Value, *sides: Size) -> Value:
    """State that `x` has the batch dimensions of `a`, and then these."""
    return b.refine(x, (*a.shape[:-2], *map(dim_of, sides)))


def identity(b: OnnxBuilder, a: Value, height: Size, width: Size) -> Value:
    """With the dtype and the batch dimensions of `a`."""
    ones = b.cast(b.Equal(b.unsqueeze(b.arange(height), [1]), b.arange(width)), a.dtype)
    return shaped(b, b.expand(ones, [*b.sizes(a)[:-2], height, width]), a, height, width)


def identity_like(b: OnnxBuilder, a: Value) -> Value:
    n = order_of(b, a)
    return b.refine_like(identity(b, a, n, n), a)


def nothing(b: OnnxBuilder, dtype: DType) -> Value:
    """What PyTorch gives in place of a result that was not asked for."""
    return b.constant([], dtype)


def row_at(b: OnnxBuilder, x: Value, index: Value) -> Value:
    return b.Gather(x, b.unsqueeze(index, [0]), axis=-2)


def column_at(b: OnnxBuilder, x: Value, index: Value) -> Value:
    return b.Gather(x, b.unsqueeze(index, [0]), axis=-1)


def total(b: OnnxBuilder, x: Value, *dims: int) -> Value:
    """The sum, with its dimensions kept."""
    return b.ReduceSum(x, [x.axis(dim) for dim in dims])


def is_any(b: OnnxBuilder, flags: Value) -> Value:
    return b.ReduceSum(b.cast(flags, DType.I32), keepdims=0) > 0


def pivot_row(b: OnnxBuilder, magnitudes: Value, rows: Value, k: Value) -> Value:
    """Where a column is largest, from row k on. A NaN wins: left to ArgMax, it may give an earlier row."""
    candidates = b.Where(rows < k, -1, b.Where(b.IsNaN(magnitudes), math.inf, magnitudes))
    return b.ArgMax(candidates, axis=magnitudes.rank - 2)


def swap_rows(b: OnnxBuilder, x: Value, rows: Value, one: Value, other: Value) -> Value:
    """`rows` numbers the rows, as a column. `other` may differ between the matrices."""
    order = b.Where(b.Equal(rows, one), other, b.Where(b.Equal(rows, other), one, rows))
    return b.GatherElements(x, b.expand(order, b.Shape(x)), axis=-2)


def first_failure(b: OnnxBuilder, info: Value, failed: Value, index: Value) -> Value:
    """LAPACK's `info`: the first step that failed, counted from 1, or else 0."""
    return b.Where(b.Equal(info, 0) & b.squeeze(failed, [-2, -1]), b.cast(index + 1, DType.I32), info)


def with_batch_of(b: OnnxBuilder, x: Value, other: Value) -> Value:
    batch = broadcast_shapes([x.shape[:-2], other.shape[:-2]]) or ()
    return b.refine(b.expand(x, [*b.sizes(other)[:-2], 1, 1]), (*batch, *x.shape[-2:]))


def is_vectors(a: Value, rhs: Value) -> bool:
    """PyTorch takes a right-hand side shaped like the rows of `a` for a batch of vectors."""
    if rhs.rank == 1 or rhs.rank != a.rank - 1 or any(map(sizes.differ, a.shape, rhs.shape)):
        return rhs.rank == 1
    if not sizes.same_shape(a.shape[:-1], rhs.shape):
        raise CompileError("only its sizes tell whether B holds vectors or matrices; give B the rank of A")
    return True


def symmetric(b: OnnxBuilder, a: Value) -> Value:
    """The matrix that the lower triangle stands for."""
    index = b.arange(order_of(b, a))
    return b.refine_like(b.Where(b.unsqueeze(index, [1]) < index, b.move_axis(a, -1, -2), a), a)
