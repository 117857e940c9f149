"""Reductions over segments."""

import math

from .....dialects.onnx.builder import Scalar, Value
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f32
from .cumulative import along, cumsum
from .totals import amax, amin, count_true, prod, sum_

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
