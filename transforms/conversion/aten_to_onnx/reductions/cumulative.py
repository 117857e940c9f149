"""Running sums, products and extremes."""

from collections.abc import Callable, Sequence

from .....dialects.aten.schema import every
from .....dialects.onnx.builder import Size, Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..elementwise.arithmetic import mul
from ..lowering_table import lowers
from ..numerics import in_f32, in_f64, widen_half
from .totals import accumulator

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
    return scan(b, [x], dim, lambda earlier, later: [b.call("aten.logaddexp", earlier[0], later[0])])[0]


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
