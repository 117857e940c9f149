"""Finding values in a tensor, and its distinct values."""

from .....analysis.promotion import COMMON
from .....dialects.onnx.builder import Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..reductions.totals import any_true, count_true
from .sorting import sort

_MOST_COMPARED = 256
"""Up to this many boundaries, comparing with all of them is simpler than a Loop that bisects."""

Distinct = tuple[Value, Value | None, Value | None]
"""The values, the place of each element among them, and their counts. The last two only if asked for."""


def insertion_points(b: OnnxBuilder, boundaries: Value, x: Value, right: bool) -> Value:
    """For each element, how many of the sorted boundaries lie before it. All do before a NaN."""

    def before(boundary: Value, value: Value) -> Value:
        return ~(boundary > value if right else boundary >= value)

    length = b.size(boundaries, -1)
    if isinstance(length, int) and length <= _MOST_COMPARED:
        rows = b.unsqueeze(boundaries, [-2] if boundaries.rank > 1 else [])
        return count_true(b, before(rows, b.unsqueeze(x, [-1])), -1)

    def bisect(_: Value, low: Value, high: Value) -> list[Value]:
        middle = b.Min((low + high) / 2, length - 1)
        boundary = b.one("GatherElements" if boundaries.rank > 1 else "Gather", boundaries, middle, axis=-1)
        above = before(boundary, x)
        return [b.Where(above, middle + 1, low), b.Where(above, high, middle)]

    def unfinished(low: Value, high: Value) -> Value:
        return any_true(b, low < high)

    bounds = [b.full_like(x, bound, DType.I64) for bound in (0, length)]
    return b.refine_like(b.loop(64, bounds, bisect, unfinished)[0], x)


@lowers("aten.searchsorted.*", promote=COMMON)
def searchsorted(
    b: OnnxBuilder,
    sorted_sequence: Value,
    x: Value,
    out_int32: bool,
    right: bool,
    side: str | None = None,
    sorter: Value | None = None,
) -> Value:
    if side not in (None, "left", "right"):
        raise invalid(f"there is no side {side!r}")
    if sorter is not None:
        sorted_sequence = b.GatherElements(sorted_sequence, sorter, axis=-1)
    found = insertion_points(b, sorted_sequence, x, right or side == "right")
    return b.cast(found, DType.I32) if out_int32 else found


@lowers("aten.bucketize.*", promote=COMMON)
def bucketize(b: OnnxBuilder, x: Value, boundaries: Value, out_int32: bool, right: bool) -> Value:
    return searchsorted(b, boundaries, x, out_int32, right)


@lowers("aten.isin.*", promote=COMMON)
def isin(b: OnnxBuilder, x: Value, wanted: Value, assume_unique: bool, invert: bool) -> Value:
    found = any_true(b, b.Equal(b.unsqueeze(x, [-1]), b.reshape(wanted, [-1])), -1)
    return ~found if invert else found


def _runs(b: OnnxBuilder, x: Value, axis: int) -> tuple[Value, Value, Value]:
    """Of the runs of equal slices: the first slice of each, the run of each slice, and their lengths."""
    length = b.size(x, axis)
    positions = b.arange(length)
    changed = ~b.Equal(x, b.Gather(x, b.Max(positions - 1, 0), axis=axis))
    if x.rank > 1:
        changed = any_true(b, changed, [other for other in range(x.rank) if other != axis])
    is_start = changed | b.Equal(positions, 0)
    starts = b.squeeze(b.NonZero(is_start), [0])
    bounds = b.Concat(starts, b.vector([length]), axis=0)
    run_of = b.refine_like(b.CumSum(b.cast(is_start, DType.I64), b.constant(0)) - 1, positions)
    return b.Gather(x, starts, axis=axis), run_of, b.slice(bounds, 0, 1) - starts


def _as_asked(
    b: OnnxBuilder, found: tuple[Value, Value, Value], like: Value | None, inverse: bool, counts: bool
) -> Distinct:
    places = found[1] if like is None else b.refine_like(b.reshape(found[1], b.Shape(like)), like)
    return found[0], places if inverse else None, found[2] if counts else None


@lowers("aten.unique_consecutive", "aten.unique_dim_consecutive")
def unique_consecutive(
    b: OnnxBuilder, x: Value, *, return_inverse: bool, return_counts: bool, dim: int | None
) -> Distinct:
    if dim is None or x.rank == 0:
        return _as_asked(b, _runs(b, b.reshape(x, [-1]), 0), x, return_inverse, return_counts)
    return _as_asked(b, _runs(b, x, x.axis(dim)), None, return_inverse, return_counts)


@lowers("aten._unique2")
def unique(b: OnnxBuilder, x: Value, sorted: bool, return_inverse: bool, return_counts: bool) -> Distinct:
    flat = b.reshape(x, [-1])
    if x.dtype.is_float:  # ONNX does not say that each NaN is distinct, or where it sorts.
        ordered, order = sort(b, flat)
        values, run_of, counts = _runs(b, ordered, 0)
        places = b.ScatterElements(run_of, order, run_of)
    else:
        values, _, places, counts = b.several("Unique", 4, flat)
    return _as_asked(b, (values, places, counts), x, return_inverse, return_counts)


@lowers("aten._unique")
def unique_without_counts(
    b: OnnxBuilder, x: Value, sorted: bool, return_inverse: bool
) -> tuple[Value, Value | None]:
    return unique(b, x, sorted, return_inverse, return_counts=False)[:2]


@lowers("aten.unique_dim")
def unique_dim(
    b: OnnxBuilder, x: Value, dim: int, sorted: bool, return_inverse: bool, return_counts: bool
) -> Distinct:
    axis = x.axis(dim)
    ranks = unique(b, x, sorted, True, False)[1] if x.dtype.is_float else x
    _, firsts, places, counts = b.several("Unique", 4, ranks, axis=axis)
    values = b.Gather(x, b.refine(firsts, (None,)), axis=axis)
    found = values, b.refine(places, (x.shape[axis],)), b.refine(counts, (None,))
    return _as_asked(b, found, None, return_inverse, return_counts)
