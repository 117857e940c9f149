"""Sums, products, extremes and truth over axes.

ONNX leaves open what NaN does to an extreme, and what the mean of nothing is. Further nodes settle that.
"""

from collections.abc import Sequence
from typing import TypeAlias

from .....dialects.aten.schema import every
from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f32, widen_half

Dims: TypeAlias = Sequence[int] | int | None
"""The axes to reduce. None and an empty list both mean all."""


def axes_of(x: Value, dim: Dims) -> list[int]:
    given = [dim] if isinstance(dim, int) else dim or range(x.rank)
    axes = sorted({x.axis(each) for each in given})
    if len(axes) < len(given):
        raise invalid(f"the dimensions {list(given)} name an axis twice")
    return axes if x.rank else []


def reduce(b: OnnxBuilder, op_type: str, x: Value, dim: Dims = None, keepdim: bool = False) -> Value:
    given = [dim] if isinstance(dim, int) else dim
    axes = given if not given or x.facts.shape is None else axes_of(x, dim)
    result = b.one(op_type, x, list(axes) if axes else None, keepdims=keepdim)
    return result if axes or keepdim else b.refine(result, ())


def count_of(b: OnnxBuilder, x: Value, dim: Dims) -> Size:
    """How many elements go into each result."""
    if dim in (None, []):
        return b.numel(x)
    return b.product([b.size(x, axis) for axis in axes_of(x, dim)])


def count_true(b: OnnxBuilder, mask: Value, dim: Dims = None, keepdim: bool = False) -> Value:
    return reduce(b, "ReduceSum", b.cast(mask, DType.I64), dim, keepdim)


def any_true(b: OnnxBuilder, mask: Value, dim: Dims = None, keepdim: bool = False) -> Value:
    return count_true(b, mask, dim, keepdim) > 0


def all_true(b: OnnxBuilder, mask: Value, dim: Dims = None, keepdim: bool = False) -> Value:
    return b.Equal(count_true(b, ~mask, dim, keepdim), 0)


def _truth(b: OnnxBuilder, x: Value, dim: int | list[int] | None, keepdim: bool, of_all: bool) -> Value:
    mask = b.cast(x, DType.BOOL)
    if dim != []:  # For these two ops alone, no dimensions means none.
        mask = (all_true if of_all else any_true)(b, mask, dim, keepdim)
    return b.cast(mask, DType.U8) if x.dtype is DType.U8 else mask


@lowers("aten.all.*", "aten._is_all_true")
def all_(b: OnnxBuilder, x: Value, dim: int | list[int] | None = None, keepdim: bool = False) -> Value:
    return _truth(b, x, dim, keepdim, of_all=True)


@lowers("aten.any.*", "aten._is_any_true")
def any_(b: OnnxBuilder, x: Value, dim: int | list[int] | None = None, keepdim: bool = False) -> Value:
    return _truth(b, x, dim, keepdim, of_all=False)


def accumulator(x: Value, dtype: DType | None) -> DType:
    """The type of a sum or a product."""
    return dtype or (x.dtype if x.dtype.is_float else DType.I64)


def _accumulated(
    b: OnnxBuilder, op_type: str, x: Value, dim: Dims, keepdim: bool, dtype: DType | None
) -> Value:
    x = b.cast(x, accumulator(x, dtype))
    wide = widen_half(b, x) if x.dtype.is_float else b.cast(x, DType.I64)
    return b.cast(reduce(b, op_type, wide, dim, keepdim), x.dtype)


@lowers("aten.sum.*")
def sum_(
    b: OnnxBuilder, x: Value, dim: Dims = None, keepdim: bool = False, dtype: DType | None = None
) -> Value:
    return _accumulated(b, "ReduceSum", x, dim, keepdim, dtype)


@lowers("aten.mean.*")
def mean(
    b: OnnxBuilder, x: Value, dim: Dims = None, keepdim: bool = False, dtype: DType | None = None
) -> Value:
    dtype = dtype or x.dtype
    if not dtype.is_float:
        raise invalid(f"PyTorch has no mean of {dtype}")
    x = b.cast(x, DType.F64 if dtype is DType.F64 else DType.F32)
    count = count_of(b, x, dim)
    if sizes.differ(dim_of(count), 0):
        return b.cast(reduce(b, "ReduceMean", x, dim, keepdim), dtype)
    return b.cast(reduce(b, "ReduceSum", x, dim, keepdim) / b.cast(count, x.dtype), dtype)


@lowers("aten.prod.*")
def prod(
    b: OnnxBuilder, x: Value, dim: int | None = None, keepdim: bool = False, dtype: DType | None = None
) -> Value:
    return _accumulated(b, "ReduceProd", x, dim, keepdim, dtype)


@lowers(*every("logsumexp special_logsumexp"))
def logsumexp(b: OnnxBuilder, x: Value, dim: Dims, keepdim: bool = False) -> Value:
    return _logsumexp(b, x if x.dtype.is_float else b.cast(x, DType.F32), dim, keepdim)


@in_f32
def _logsumexp(b: OnnxBuilder, x: Value, dim: Dims, keepdim: bool) -> Value:
    return reduce(b, "ReduceLogSumExp", x, dim, keepdim) if x.rank else x


def _ordered(b: OnnxBuilder, x: Value) -> Value:
    return b.cast(x, DType.I32) if x.dtype is DType.BOOL else x


def _extreme(b: OnnxBuilder, which: str, x: Value, dim: Dims, keepdim: bool) -> Value:
    found = reduce(b, f"Reduce{which}", _ordered(b, x), dim, keepdim)
    if not x.dtype.is_float:
        return b.cast(found, x.dtype)
    # The sum of magnitudes is below no element, and is NaN just if one of them is.
    return b.Min(found, reduce(b, "ReduceL1", x, dim, keepdim))


def _position(b: OnnxBuilder, which: str, x: Value, dim: int | None, keepdim: bool) -> Value:
    if dim is None or x.facts.shape == ():
        found = _position(b, which, b.reshape(x, [-1]), 0, keepdim=False)
        return b.reshape(found, [1] * x.rank) if keepdim else found
    axis = dim if x.facts.shape is None else x.axis(dim)
    found = b.one(f"Arg{which}", _ordered(b, x), axis=axis, keepdims=keepdim)
    if not x.dtype.is_float:
        return found
    first_nan = b.ArgMax(b.cast(b.IsNaN(x), DType.I32), axis=axis, keepdims=keepdim)
    return b.Where(b.IsNaN(reduce(b, "ReduceL1", x, dim, keepdim)), first_nan, found)


@lowers("aten.amax", "aten.max")
def amax(b: OnnxBuilder, x: Value, dim: Dims = None, keepdim: bool = False) -> Value:
    return _extreme(b, "Max", x, dim, keepdim)


@lowers("aten.amin", "aten.min")
def amin(b: OnnxBuilder, x: Value, dim: Dims = None, keepdim: bool = False) -> Value:
    return _extreme(b, "Min", x, dim, keepdim)


@lowers("aten.argmax")
def argmax(b: OnnxBuilder, x: Value, dim: int | None = None, keepdim: bool = False) -> Value:
    return _position(b, "Max", x, dim, keepdim)


@lowers("aten.argmin")
def argmin(b: OnnxBuilder, x: Value, dim: int | None = None, keepdim: bool = False) -> Value:
    return _position(b, "Min", x, dim, keepdim)


@lowers("aten.max.dim")
def max_along(b: OnnxBuilder, x: Value, dim: int, keepdim: bool) -> tuple[Value, Value]:
    return amax(b, x, dim, keepdim), argmax(b, x, dim, keepdim)


@lowers("aten.min.dim")
def min_along(b: OnnxBuilder, x: Value, dim: int, keepdim: bool) -> tuple[Value, Value]:
    return amin(b, x, dim, keepdim), argmin(b, x, dim, keepdim)
