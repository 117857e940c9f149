"""Running sums, products and extremes, and differences between neighbours."""

from collections.abc import Callable, Sequence

from .....dialects.onnx.builder import Scalar, Size, Value
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..elementwise.arithmetic import mul
from ..elementwise.elementary import logaddexp
from ..lowering_table import lowers
from ..numerics import every, in_f32, in_f64, widen_half
from .totals import accumulator, sum_

Combine = Callable[[Sequence[Value], Sequence[Value]], Sequence[Value]]


def along(b: OnnxBuilder, vector: Value, x: Value, dim: int) -> Value:
    """A 1-D tensor, shaped to broadcast along an axis of `x`."""
    return b.unsqueeze(vector, range(1, x.rank - x.axis(dim)))


def scan(b: OnnxBuilder, values: Sequence[Value], dim: int, combine: Combine) -> Sequence[Value]:
    """Fold each prefix with the associative `combine(earlier, later)`, doubling the reach in every round."""
    first = values[0]
    if first.rank == 0:
        return values
    axis, length = first.axis(dim), b.size(first, dim)
    positions = b.arange(length)

    def extend(reach: Size, current: Sequence[Value]) -> list[Value]:
        source = positions - reach
        earlier = [b.Gather(x, b.Max(source, 0), axis=axis) for x in current]
        inside = along(b, source >= 0, first, axis)
        return [
            b.refine_like(b.Where(inside, new, x), first)
            for new, x in zip(combine(earlier, current), current)
        ]

    if isinstance(length, int):
        for doublings in range(max(length - 1, 0).bit_length()):
            values = extend(2**doublings, values)
        return values

    def double(_: Value, reach: Value, *current: Value) -> list[Value]:
        return [reach * 2, *extend(reach, current)]

    def unfinished(reach: Value, *_: Value) -> Value:
        return reach < length

    return b.loop(63, [b.constant(1), *values], double, unfinished)[1:]


@lowers("aten.cumsum")
def cumsum(b: OnnxBuilder, x: Value, dim: int, dtype: DType | None = None) -> Value:
    x = b.cast(x, accumulator(x, dtype))
    if x.facts.shape == ():
        return x
    terms = b.cast(x, DType.I64) if x.dtype is DType.BOOL else widen_half(b, x)
    return b.cast(b.CumSum(terms, b.constant(dim)), x.dtype)


@lowers("aten.cumprod")
def cumprod(b: OnnxBuilder, x: Value, dim: int, dtype: DType | None = None) -> Value:
    return _running_product(b, b.cast(x, accumulator(x, dtype)), dim)


@in_f64  # As PyTorch does. It keeps the product of an inner stretch from overflowing.
def _running_product(b: OnnxBuilder, x: Value, dim: int) -> Value:
    return scan(b, [x], dim, lambda earlier, later: [mul(b, earlier[0], later[0])])[0]


@lowers(*every("logcumsumexp _logcumsumexp"))
@in_f32
def logcumsumexp(b: OnnxBuilder, x: Value, dim: int) -> Value:
    return scan(b, [x], dim, lambda earlier, later: [logaddexp(b, earlier[0], later[0])])[0]


def _running_extreme(b: OnnxBuilder, x: Value, dim: int, comparison: str) -> tuple[Value, Value]:
    def keep_better(earlier: Sequence[Value], later: Sequence[Value]) -> list[Value]:
        wins = b.call(comparison, later[0], earlier[0])
        if x.dtype.is_float:
            wins = wins | b.IsNaN(later[0])
        return [b.Where(wins, new, old) for new, old in zip(later, earlier)]

    if x.rank == 0:
        return x, b.constant(0)
    positions = b.refine_like(b.expand(along(b, b.arange(b.size(x, dim)), x, dim), b.Shape(x)), x)
    values, indices = scan(b, [x, positions], dim, keep_better)
    return values, indices


@lowers("aten.cummax")
def cummax(b: OnnxBuilder, x: Value, dim: int) -> tuple[Value, Value]:
    return _running_extreme(b, x, dim, "aten.ge.Tensor")


@lowers("aten.cummin")
def cummin(b: OnnxBuilder, x: Value, dim: int) -> tuple[Value, Value]:
    return _running_extreme(b, x, dim, "aten.le.Tensor")


def _neighbours(b: OnnxBuilder, x: Value, dim: int) -> tuple[Value, Value]:
    return b.slice(x, dim, 0, -1), b.slice(x, dim, 1)


@lowers("aten.diff")
def diff(
    b: OnnxBuilder,
    x: Value,
    n: int = 1,
    dim: int = -1,
    prepend: Value | None = None,
    append: Value | None = None,
) -> Value:
    parts = [part for part in (prepend, x, append) if part is not None]
    if n and len(parts) > 1:
        x = b.call("aten.cat", parts, dim)
    if n > 1024:
        raise CompileError(f"differences of order {n} are not supported")
    for _ in range(n):
        before, after = _neighbours(b, x, dim)
        x = b.Xor(after, before) if x.dtype is DType.BOOL else after - before
    return x


def _doubled_areas(b: OnnxBuilder, y: Value, x: Value, dim: int) -> Value:
    axis = y.axis(dim)
    x = along(b, x, y, axis) if x.rank == 1 else b.unsqueeze(x, range(y.rank - x.rank))
    left, right = _neighbours(b, y, axis)
    return b.call("aten.mul.Tensor", left + right, diff(b, x, dim=axis))


@lowers("aten.trapezoid.x", "aten.trapz.x")
def trapezoid(b: OnnxBuilder, y: Value, x: Value, dim: int) -> Value:
    return b.call("aten.div.Scalar", sum_(b, _doubled_areas(b, y, x, dim), y.axis(dim)), 2.0)


@lowers("aten.cumulative_trapezoid.x")
def cumulative_trapezoid(b: OnnxBuilder, y: Value, x: Value, dim: int) -> Value:
    return b.call("aten.div.Scalar", cumsum(b, _doubled_areas(b, y, x, dim), y.axis(dim)), 2.0)


def _even_areas(b: OnnxBuilder, y: Value, dx: Scalar, dim: int) -> tuple[Value, DType]:
    dtype = y.dtype if y.dtype.is_float else DType.F32
    left, right = _neighbours(b, widen_half(b, b.cast(y, dtype)), dim)
    return (left + right) * (b.cast(dx, left.dtype) * 0.5), dtype


@lowers("aten.trapezoid.dx", "aten.trapz.dx")
def even_trapezoid(b: OnnxBuilder, y: Value, dx: Scalar, dim: int) -> Value:
    areas, dtype = _even_areas(b, y, dx, dim)
    return b.cast(sum_(b, areas, dim), dtype)


@lowers("aten.cumulative_trapezoid.dx")
def even_cumulative_trapezoid(b: OnnxBuilder, y: Value, dx: Scalar, dim: int) -> Value:
    areas, dtype = _even_areas(b, y, dx, dim)
    return b.cast(cumsum(b, areas, dim), dtype)
