"""Differences between neighbours, and the slopes and areas that are made of them."""

from collections.abc import Callable

from ....analysis.promotion import promote_types
from ....ir import sizes
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ..pieces import (
    floating,
    in_f32,
    scaled,
    trailing,
    unless_empty,
    with_rank,
)
from ..table import decomposes


def _neighbours(b: TorchBuilder, x: AtenValue, dim: int) -> tuple[AtenValue, AtenValue]:
    return b.aten.slice(x, dim, 0, -1), b.aten.slice(x, dim, 1)


@decomposes("aten.diff")
def diff(
    b: TorchBuilder,
    x: AtenValue,
    n: int = 1,
    dim: int = -1,
    prepend: AtenValue | None = None,
    append: AtenValue | None = None,
) -> AtenValue:
    parts = [part for part in (prepend, x, append) if part is not None]
    if n and len(parts) > 1:
        x = b.aten.cat(parts, dim)
    if n > 1024:
        raise CompileError(f"differences of order {n} are not supported")
    for _ in range(n):
        before, after = _neighbours(b, x, dim)
        x = b.aten.logical_xor(after, before) if x.dtype is DType.BOOL else after - before
    return x


def _doubled_areas(b: TorchBuilder, y: AtenValue, x: AtenValue, dim: int) -> AtenValue:
    axis = y.axis(dim)
    x = trailing(b, x, y.rank - 1 - axis) if x.rank == 1 else x
    left, right = _neighbours(b, y, axis)
    return (left + right) * diff(b, with_rank(b, x, y.rank), dim=axis)


def _area_under(
    b: TorchBuilder, y: AtenValue, dim: int, area: Callable[[], AtenValue], may_broadcast: bool = False
) -> AtenValue:
    """Without any samples, PyTorch gives zeros that are neither promoted nor broadcast."""

    def zeros() -> AtenValue:
        kept = [size for axis, size in enumerate(b.sizes(y)) if axis != y.axis(dim)]
        return b.aten.full(kept, 0, dtype=y.dtype)

    if (count := b.size(y, dim)) == 0:
        return zeros()
    usual = area()
    return unless_empty(b, count, usual, zeros) if may_broadcast or usual.dtype is not y.dtype else usual


@decomposes("aten.trapezoid.x", "aten.trapz.x")
def trapezoid(b: TorchBuilder, y: AtenValue, x: AtenValue, dim: int) -> AtenValue:
    def area() -> AtenValue:
        return b.aten.sum(_doubled_areas(b, y, x, dim), [y.axis(dim)]) / 2.0

    return _area_under(b, y, dim, area, x.rank > 1 and not sizes.same_shape(x.shape, y.shape))


@decomposes("aten.cumulative_trapezoid.x")
def cumulative_trapezoid(b: TorchBuilder, y: AtenValue, x: AtenValue, dim: int) -> AtenValue:
    return b.aten.cumsum(_doubled_areas(b, y, x, dim), y.axis(dim)) / 2.0


def _even_areas(b: TorchBuilder, y: AtenValue, dx: AtenScalar, dim: int) -> AtenValue:
    left, right = _neighbours(b, floating(b, y), dim)
    return scaled(b, left + right, dx * 0.5)


@decomposes("aten.trapezoid.dx", "aten.trapz.dx")
@in_f32
def even_trapezoid(b: TorchBuilder, y: AtenValue, dx: AtenScalar, dim: int) -> AtenValue:
    return _area_under(b, y, dim, lambda: b.aten.sum(_even_areas(b, y, dx, dim), [dim]))


@decomposes("aten.cumulative_trapezoid.dx")
@in_f32
def even_cumulative_trapezoid(b: TorchBuilder, y: AtenValue, dx: AtenScalar, dim: int) -> AtenValue:
    return b.aten.cumsum(_even_areas(b, y, dx, dim), dim)


@in_f32
def _gradient_along(
    b: TorchBuilder, x: AtenValue, spacing: AtenValue, dim: int, edge_order: int
) -> AtenValue:
    """The slopes of the parabolas through each three neighbours."""

    def first(y: AtenValue) -> AtenValue:
        return b.aten.slice(y, dim, 0, 1)

    def last(y: AtenValue) -> AtenValue:
        return b.aten.slice(y, dim, -1)

    spacing = b.to(spacing, x.dtype)
    steps = diff(b, spacing) if spacing.rank else b.aten.expand(spacing, [b.size(x, dim) - 1])
    steps = with_rank(b, trailing(b, steps, x.rank - 1 - x.axis(dim)), x.rank)
    slopes, (before, after) = diff(b, x, dim=dim) / steps, _neighbours(b, steps, dim)
    bends = diff(b, slopes, dim=dim) / (before + after)
    start, inner, end = first(slopes), b.aten.slice(slopes, dim, 0, -1) + bends * before, last(slopes)
    if edge_order == 2:
        start, end = start - first(bends) * first(steps), end + last(bends) * last(steps)
    return b.aten.expand(b.aten.cat([start, inner, end], dim), b.sizes(x))


@decomposes("aten.gradient.*")
def gradient(
    b: TorchBuilder,
    x: AtenValue,
    *,
    spacing: AtenValue | list[AtenValue] | None = None,
    dim: int | list[int] | None,
    edge_order: int,
) -> list[AtenValue]:
    dims = range(x.rank) if dim is None else [dim] if isinstance(dim, int) else dim
    if not isinstance(spacing, list):
        spacing = [b.to(1, DType.I64) if spacing is None else spacing] * len(dims)
    if len(spacing) != len(dims) or edge_order not in (1, 2):
        raise invalid("needs one spacing per dimension, and an edge order of 1 or 2")

    def along(steps: AtenValue, axis: int) -> AtenValue:
        y = b.to(x, promote_types(x.dtype, steps.dtype)) if steps.rank else x
        return _gradient_along(b, floating(b, y), steps, axis, edge_order)

    return list(map(along, spacing, dims))
