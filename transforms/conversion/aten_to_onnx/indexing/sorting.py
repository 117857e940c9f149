"""Sorting, and the statistics of order. ONNX's TopK is stable.

ONNX does not say where NaN ranks. These rely on a runtime that ranks it highest, as PyTorch does.
"""

import math

from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import is_nan
from ..reductions.cumulative import along, scan
from ..reductions.totals import argmax, count_true

Picked = tuple[Value, Value]
"""Elements, and their positions in the input."""


@lowers("aten.topk")
def topk(
    b: OnnxBuilder, x: Value, k: Size, dim: int = -1, largest: bool = True, sorted: bool = True
) -> Picked:
    if x.rank == 0:
        return x, b.constant(0)
    if dim_of(k) == 0:  # ONNX wants a positive k.
        nothing = b.slice(x, dim, 0, 0)
        return nothing, b.full_like(nothing, 0, DType.I64)
    keys = b.cast(x, DType.I32) if x.dtype is DType.BOOL else x
    values, indices = b.several("TopK", 2, keys, [k], axis=x.axis(dim), largest=None if largest else 0)
    return b.cast(values, x.dtype), indices


@lowers("aten.sort", "aten.sort.stable")
def sort(
    b: OnnxBuilder, x: Value, *, dim: int = -1, descending: bool = False, stable: bool | None = None
) -> Picked:
    return topk(b, x, b.size(x, dim) if x.rank else 1, dim, descending)


@lowers("aten.argsort.*")
def argsort(
    b: OnnxBuilder, x: Value, *, dim: int = -1, descending: bool = False, stable: bool = True
) -> Value:
    return sort(b, x, dim=dim, descending=descending)[1]


@lowers("aten.msort")
def msort(b: OnnxBuilder, x: Value) -> Value:
    return sort(b, x, dim=0)[0]


@lowers("aten.kthvalue")
def kthvalue(b: OnnxBuilder, x: Value, k: Size, dim: int, keepdim: bool) -> Picked:
    least = topk(b, x, k, dim, largest=False)
    if x.rank == 0:
        return least
    values, indices = (b.Gather(each, [-1] if keepdim else -1, axis=dim) for each in least)
    return values, indices


def _pick(b: OnnxBuilder, ordered: Picked, rank: Value, dim: int, keepdim: bool) -> Picked:
    """One element of each sorted row. `rank` has size 1 along `dim`."""
    picked = (b.GatherElements(each, rank, axis=dim) for each in ordered)
    values, indices = (b.squeeze(each, [] if keepdim else [dim]) for each in picked)
    return values, indices


def _median(b: OnnxBuilder, x: Value, dim: int | None, keepdim: bool, skip_nan: bool) -> Value | Picked:
    if dim is None:
        flat = b.reshape(x, [-1])
        return b.branch(
            sizes.differ(flat.shape[0], 0) or b.Size(flat) > 0,
            lambda: _median_along(b, flat, 0, False, skip_nan)[:1],
            lambda: [b.cast(math.nan, x.dtype)],
        )[0]
    return _median_along(b, x, dim, keepdim, skip_nan) if x.rank else sort(b, x)


def _median_along(b: OnnxBuilder, x: Value, dim: int, keepdim: bool, skip_nan: bool) -> Picked:
    length, numbers = b.size(x, dim), count_true(b, ~is_nan(b, x), dim, keepdim=True)
    if skip_nan:
        rank = (b.Where(numbers > 0, numbers, length) - 1) / 2
    else:  # The first NaN follows the numbers.
        rank = b.Where(numbers < length, numbers, (numbers - 1) / 2)
    return _pick(b, sort(b, x, dim=dim), rank, dim, keepdim)


@lowers("aten.median.*")
def median(b: OnnxBuilder, x: Value, dim: int | None = None, keepdim: bool = False) -> Value | Picked:
    return _median(b, x, dim, keepdim, skip_nan=False)


@lowers("aten.nanmedian.*")
def nanmedian(b: OnnxBuilder, x: Value, dim: int | None = None, keepdim: bool = False) -> Value | Picked:
    return _median(b, x, dim, keepdim, skip_nan=True)


@lowers("aten.mode")
def mode(b: OnnxBuilder, x: Value, dim: int, keepdim: bool) -> Picked:
    """The least of the most frequent values, at its last position."""
    ordered = sort(b, x, dim=dim)
    if x.rank == 0:
        return ordered
    positions = b.arange(b.size(x, dim))
    repeats = b.Equal(ordered[0], b.Gather(ordered[0], b.Max(positions - 1, 0), axis=dim))
    positions = along(b, positions, x, dim)
    starts = b.refine_like(b.Where(repeats, 0, positions), x)
    (run_starts,) = scan(b, [starts], dim, lambda earlier, later: [b.Max(earlier[0], later[0])])
    return _pick(b, ordered, argmax(b, positions - run_starts, dim, keepdim=True), dim, keepdim)
