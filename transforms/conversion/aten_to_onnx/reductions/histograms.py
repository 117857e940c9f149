"""Counting elements by bin."""

from collections.abc import Sequence

from .....dialects.onnx.builder import Size, Value
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..indexing.searching import insertion_points
from ..lowering_table import lowers
from ..numerics import in_f32
from .totals import reduce, sum_


def _tally(b: OnnxBuilder, bins: Value, weights: Value, count: Size) -> Value:
    return b.ScatterElements(b.full([count], 0, weights.dtype), bins, weights, reduction="add")


@lowers("aten.bincount")
def bincount(b: OnnxBuilder, x: Value, weights: Value | None, minlength: Size) -> Value:
    bins = b.cast(x, DType.I64)
    count = reduce(b, "ReduceMax", b.Concat(bins + 1, b.vector([minlength]), axis=0))
    if weights is None or bins.shape == (0,):
        return _tally(b, bins, b.full_like(bins, 1), count)
    return _tally(b, bins, weights if weights.dtype is DType.F32 else b.cast(weights, DType.F64), count)


def _limits(b: OnnxBuilder, x: Value, given: Sequence[float] | None, margin: float) -> tuple[Value, Value]:
    """The given range or that of the data, widened by `margin` if it is a single point."""
    if given:
        if len(given) != 2:
            raise invalid("the range needs a lower and an upper limit for each dimension")
        low, high = (b.constant(limit, x.dtype) for limit in given)
    else:
        some = b.Size(x) > 0
        low, high = b.Where(some, reduce(b, "ReduceMin", x), 0), b.Where(some, reduce(b, "ReduceMax", x), 1)
    extra = b.cast(b.Equal(low, high), x.dtype) * margin
    return low - extra, high + extra


@lowers("aten.histc")
@in_f32
def histc(b: OnnxBuilder, x: Value, bins: Size, min: float, max: float) -> Value:
    x = b.reshape(x, [-1])
    low, high = _limits(b, x, None if min == max else (min, max), margin=1)
    inside = (x >= low) & (x <= high)
    place = b.Where(inside, (x - low) * b.cast(bins, x.dtype) / (high - low), 0)
    return _tally(b, b.Min(b.cast(place, DType.I64), bins - 1), b.cast(inside, x.dtype), bins)


def _even_edges(b: OnnxBuilder, x: Value, bins: int, given: Sequence[float] | None) -> Value:
    low, high = _limits(b, x, given, margin=0.5)
    steps, width = b.cast(b.arange(bins + 1), x.dtype), (high - low) / bins
    # Each half is measured from its own end, so that the outer edges are exact.
    return b.Where(steps < (bins + 1) // 2, low + width * steps, high - width * (bins - steps))


def _histogram(
    b: OnnxBuilder, columns: Sequence[Value], edges: Sequence[Value], weight: Value | None, density: bool
) -> Value:
    weights = b.full_like(columns[0], 1) if weight is None else b.reshape(weight, [-1])
    counts = [b.size(each, 0) - 1 for each in edges]
    cell: Value = b.constant(0)
    for x, each, count in zip(columns, edges, counts):
        weights = b.Where((x >= b.Gather(each, 0)) & (x <= b.Gather(each, -1)), weights, 0)
        cell = cell * count + insertion_points(b, b.slice(each, 0, 1, -1), x, right=True)
    totals = b.reshape(_tally(b, cell, weights, b.product(counts)), counts)
    if density:
        totals = totals / sum_(b, totals)
        for axis, each in enumerate(edges):
            totals = totals / b.unsqueeze(b.call("aten.diff", each), range(1, len(edges) - axis))
    return totals


@lowers("aten.histogram.*")
def histogram(
    b: OnnxBuilder,
    x: Value,
    bins: int | Value,
    *,
    range: list[float] | None = None,
    weight: Value | None,
    density: bool,
) -> tuple[Value, Value]:
    x = b.reshape(x, [-1])
    if isinstance(bins, Value) and bins.rank == 0:
        raise CompileError("the number of bins must be known when converting")
    edges = bins if isinstance(bins, Value) else _even_edges(b, x, bins, range)
    return _histogram(b, [x], [edges], weight, density), edges


@lowers("aten.histogramdd.*")
def histogramdd(
    b: OnnxBuilder,
    x: Value,
    bins: int | list[int | Value],
    limits: list[float] | None,
    weight: Value | None,
    density: bool,
) -> tuple[Value, list[Value]]:
    per_axis = bins if isinstance(bins, list) else [bins] * int(b.size(x, -1))
    if not per_axis or sizes.differ(len(per_axis), x.size_at(-1)):
        raise invalid(f"needs bins for each coordinate of the points {x.facts.info}")
    if any(isinstance(each, Value) and each.rank == 0 for each in per_axis):
        raise CompileError("the numbers of bins must be known when converting")
    columns = [b.reshape(b.Gather(x, i, axis=-1), [-1]) for i in range(len(per_axis))]
    edges = [
        each
        if isinstance(each, Value)
        else _even_edges(b, column, each, limits and limits[2 * i : 2 * i + 2])
        for i, (column, each) in enumerate(zip(columns, per_axis))
    ]
    return _histogram(b, columns, edges, weight, density), edges
