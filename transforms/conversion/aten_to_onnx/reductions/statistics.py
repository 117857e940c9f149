"""Variance, covariance, and reductions over segments."""

import math

from .....analysis.promotion import promote_types
from .....dialects.onnx.builder import Scalar, Value
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f32
from .cumulative import along, cumsum
from .totals import Dims, amax, amin, count_of, count_true, mean, prod, reduce, sum_


@in_f32
def _spread(
    b: OnnxBuilder, x: Value, dim: Dims, keepdim: bool, correction: Scalar, root: bool
) -> tuple[Value, Value]:
    deviation = x - mean(b, x, dim, keepdim=True)
    count = b.cast(count_of(b, x, dim), x.dtype)
    freedom = b.Max(count - b.cast(correction, x.dtype), 0)
    if isinstance(correction, Value) or correction < 0:  # No elements give NaN, whatever the correction.
        freedom = freedom * b.Min(count, 1)
    variance = reduce(b, "ReduceSum", deviation * deviation, dim, keepdim) / freedom
    return b.Sqrt(variance) if root else variance, mean(b, x, dim, keepdim)


def _lower_spread(name: str) -> None:
    @lowers(f"aten.{name}.*")
    def spread(
        b: OnnxBuilder,
        x: Value,
        *,
        dim: Dims = None,
        unbiased: bool = True,
        correction: Scalar | None = None,
        keepdim: bool = False,
    ) -> Value | tuple[Value, Value]:
        lost = int(unbiased) if correction is None else correction
        both = _spread(b, x, dim, keepdim, lost, root=name.startswith("std"))
        return both if name.endswith("_mean") else both[0]


for _name in ("var", "std", "var_mean", "std_mean"):
    _lower_spread(_name)


@in_f32
def _covariance(
    b: OnnxBuilder, x: Value, correction: int, fweights: Value | None, aweights: Value | None
) -> Value:
    rows = b.unsqueeze(x, range(2 - x.rank))
    weights = b.full([b.size(rows, 1)], 1, x.dtype)
    for given in (fweights, aweights):
        weights = weights if given is None else weights * b.cast(given, x.dtype)
    total = sum_(b, weights)
    deviation = rows - sum_(b, rows * weights, 1, keepdim=True) / total
    lost = b.cast(1, x.dtype) if aweights is None else sum_(b, weights * b.cast(aweights, x.dtype)) / total
    products = b.MatMul(deviation, b.Transpose(deviation * weights))
    return products / b.Max(total - lost * correction, 0)


def _floating(b: OnnxBuilder, x: Value) -> Value:
    return x if x.dtype.is_float else b.cast(x, DType.F32)


@lowers("aten.cov")
def cov(b: OnnxBuilder, x: Value, correction: int, fweights: Value | None, aweights: Value | None) -> Value:
    x = x if aweights is None else b.cast(x, promote_types(x.dtype, aweights.dtype))
    return b.call("aten.squeeze", _covariance(b, _floating(b, x), correction, fweights, aweights))


@lowers("aten.corrcoef")
def corrcoef(b: OnnxBuilder, x: Value) -> Value:
    matrix = _covariance(b, _floating(b, x), 1, None, None)
    deviations = b.Sqrt(b.call("aten.diagonal", matrix))
    return b.call("aten.squeeze", b.Clip(matrix / b.unsqueeze(deviations, [1]) / deviations, -1, 1))


_NEUTRAL = {"sum": 0, "mean": 0, "prod": 1, "max": -math.inf, "min": math.inf}


@lowers("aten.segment_reduce")
@in_f32
def segment_reduce(
    b: OnnxBuilder,
    data: Value,
    reduce: str,
    *,
    lengths: Value | None,
    offsets: Value | None,
    axis: int,
    unsafe: bool,
    initial: Scalar | None,
) -> Value:
    axis = data.axis(axis)
    if offsets is not None:
        offsets = b.cast(offsets, DType.I64)
        starts, ends = b.slice(offsets, axis, 0, -1), b.slice(offsets, axis, 1)
    elif lengths is not None:
        ends = cumsum(b, lengths, axis)
        starts = ends - b.cast(lengths, DType.I64)
    else:
        raise CompileError("needs lengths or offsets")
    if reduce not in _NEUTRAL:
        raise invalid(f"there is no reduction {reduce!r}")
    # The segments go along `axis`, and the elements along a new axis after it.
    positions, new_axes = along(b, b.arange(b.size(data, axis)), data, axis), range(axis + 1, data.rank + 1)
    member = (positions >= b.unsqueeze(starts, new_axes)) & (positions < b.unsqueeze(ends, new_axes))
    terms = b.Where(member, b.unsqueeze(data, [axis]), _NEUTRAL[reduce])
    start = b.cast(_NEUTRAL[reduce] if initial is None else initial, data.dtype)
    if reduce in ("max", "min"):
        return b.one(reduce.title(), (amax if reduce == "max" else amin)(b, terms, axis + 1), start)
    if reduce == "prod":
        return prod(b, terms, axis + 1) * start
    total, count = sum_(b, terms, axis + 1) + start, b.cast(count_true(b, member, axis + 1), data.dtype)
    return total if reduce == "sum" else total / (count if initial is None else b.Max(count, 1))
