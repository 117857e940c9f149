"""Reading and writing along one axis: gather, scatter, and the `index_*` family."""

import math

import numpy as np

from .....dialects.onnx.builder import Scalar, Value
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..shape.views import along, expand_as, flatten, reshape_as, with_rank

_REDUCTIONS = {
    "add": "add",
    "sum": "add",
    "mean": "add",
    "multiply": "mul",
    "prod": "mul",
    "amax": "max",
    "max": "max",
    "amin": "min",
    "min": "min",
}


def _like(b: OnnxBuilder, result: Value, x: Value) -> Value:
    """Undo `with_rank(b, x, 1)`: these ops take a 0-d tensor for a 1-D one."""
    return result if x.rank else reshape_as(b, result, x)


@lowers("aten.gather")
def gather(b: OnnxBuilder, x: Value, dim: int, index: Value) -> Value:
    if 0 in index.shape or max(index.rank, 1) != max(x.rank, 1):  # Only an empty index may differ in rank.
        return reshape_as(b, b.constant([], x.dtype), index)
    return _like(b, b.GatherElements(with_rank(b, x, 1), with_rank(b, index, 1), axis=x.axis(dim)), index)


@lowers("aten.index_select")
def index_select(b: OnnxBuilder, x: Value, dim: int, index: Value) -> Value:
    if x.facts.shape is None:
        return b.Gather(x, flatten(b, index), axis=dim)
    return b.Gather(x, flatten(b, index), axis=x.axis(dim)) if x.rank else x


@lowers("aten.scatter.*", "aten.scatter_reduce.two")
def scatter(
    b: OnnxBuilder,
    x: Value,
    dim: int,
    index: Value,
    src: Scalar,
    reduce: str | None = None,
    include_self: bool = True,
) -> Value:
    if 0 in index.shape:  # Then its rank need not be that of `x`.
        return x
    data, index, src = with_rank(b, x, 1), with_rank(b, index, 1), b.cast(src, x.dtype)
    if src.rank == 0:
        src = expand_as(b, src, index)
    elif not sizes.same_shape(src.shape, index.shape):  # The source may be larger than the index.
        src = b.refine_like(b.Slice(src, [0] * src.rank, b.Shape(index)), index)
    if reduce is None:
        return _like(b, b.ScatterElements(data, index, src, axis=x.axis(dim)), x)
    return _like(b, _combine(b, data, x.axis(dim), index, src, reduce, include_self), x)


def _neutral(reduction: str, dtype: DType) -> float:
    if reduction in ("add", "mul"):
        return int(reduction == "mul")
    if dtype.is_integer:
        limits = np.iinfo(dtype.numpy)
        return limits.min if reduction == "max" else limits.max
    lowest, highest = (-math.inf, math.inf) if dtype.is_float else (False, True)
    return lowest if reduction == "max" else highest


def _combine(
    b: OnnxBuilder, x: Value, axis: int, index: Value, src: Value, reduce: str, include_self: bool
) -> Value:
    """`index` and `src` have one shape."""
    if reduce not in _REDUCTIONS:
        raise invalid(f"{reduce!r} is not a reduction")
    reduction = _REDUCTIONS[reduce]

    def onto(data: Value, updates: Value, reduction: str | None) -> Value:
        return b.ScatterElements(data, index, updates, axis=axis, reduction=reduction)

    def only_nan(values: Value) -> Value:
        return b.Where(b.IsNaN(values), values, 0)

    if not include_self:
        x = onto(x, b.full_like(src, _neutral(reduction, x.dtype)), None)
    result = onto(x, src, reduction)
    if reduction in ("max", "min") and x.dtype.is_float:  # ONNX leaves open whether NaN wins.
        return result + onto(only_nan(x), only_nan(src), "add")
    if reduce == "mean":
        counts = onto(b.full_like(x, int(include_self), DType.I64), b.full_like(src, 1, DType.I64), "add")
        counts = b.Max(counts, 1)
        if x.dtype.is_float:
            return result / b.cast(counts, x.dtype)
        return b.cast(b.cast(result, DType.I64) // counts, x.dtype)
    return result


@lowers("aten.scatter_add")
def scatter_add(b: OnnxBuilder, x: Value, dim: int, index: Value, src: Value) -> Value:
    return scatter(b, x, dim, index, src, "add")


@lowers("aten.index_reduce")
def index_reduce(
    b: OnnxBuilder, x: Value, dim: int, index: Value, source: Value, reduce: str, include_self: bool = True
) -> Value:
    data, source, axis = with_rank(b, x, 1), with_rank(b, source, 1), x.axis(dim)
    spread = expand_as(b, along(b, flatten(b, index), axis, source.rank), source)
    return _like(b, _combine(b, data, axis, spread, source, reduce, include_self), x)


@lowers("aten.index_add")
def index_add(b: OnnxBuilder, x: Value, dim: int, index: Value, source: Value, alpha: Scalar = 1) -> Value:
    if isinstance(alpha, Value) or alpha != 1:
        source = source * b.cast(alpha, source.dtype)
    return index_reduce(b, x, dim, index, source, "sum")
