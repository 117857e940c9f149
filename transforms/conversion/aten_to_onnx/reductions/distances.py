"""Distances and similarities between vectors."""

from .....analysis.promotion import COMMON, FLOATING
from .....dialects.onnx.builder import Value
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..nn.layers import total, trailing
from ..numerics import in_f32

_MOST_DIRECT_ROWS = 25  # With more, PyTorch's cdist multiplies matrices.


def _norm(b: OnnxBuilder, x: Value, p: float, dim: int = -1, keepdim: bool = False) -> Value:
    return b.call("aten.linalg_vector_norm", x, p, [dim], keepdim)


@lowers("aten.pairwise_distance", promote=FLOATING)
def pairwise_distance(b: OnnxBuilder, x1: Value, x2: Value, p: float, eps: float, keepdim: bool) -> Value:
    return _norm(b, x1 - x2 + eps, p, -1, keepdim)


@lowers("aten.cosine_similarity", promote=FLOATING)
@in_f32
def cosine_similarity(b: OnnxBuilder, x1: Value, x2: Value, dim: int, eps: float) -> Value:
    def unit(x: Value, other: Value) -> Value:
        # Only the axis that is summed needs broadcasting before the norm is taken.
        x, other = (b.unsqueeze(each, range(max(x.rank, other.rank) - each.rank)) for each in (x, other))
        if x.rank:
            x = b.expand(x, [b.size(other, dim), *[1] * (x.rank - 1 - x.axis(dim))])
        return x / b.Max(_norm(b, x, 2, dim, True), eps)

    return b.call("aten.sum.dim_IntList", unit(x1, x2) * unit(x2, x1), [dim])


@lowers("aten._euclidean_dist", promote=COMMON)
def euclidean_distance(b: OnnxBuilder, x1: Value, x2: Value) -> Value:
    """By a matrix product, which spares a tensor of all the differences. In f64, as its terms cancel."""
    rows, columns = b.cast(x1, DType.F64), b.move_axis(b.cast(x2, DType.F64), -1, -2)
    squares = total(b, rows * rows, [-1], keep=True) + total(b, columns * columns, [-2], keep=True)
    squared = squares - b.MatMul(rows, columns) * 2
    return b.cast(b.Sqrt(b.Where(squared < 0, 0, squared)), x1.dtype)


@lowers("aten.cdist", "aten._cdist_forward", promote=COMMON)
def cdist(b: OnnxBuilder, x1: Value, x2: Value, p: float, compute_mode: int | None) -> Value:
    if min(x1.rank, x2.rank) < 2 or sizes.differ(x1.shape[-1], x2.shape[-1]):
        raise invalid(f"expected rows of one length, found {x1.facts.info} and {x2.facts.info}")
    few = all(sizes.at_most(x.shape[-2], _MOST_DIRECT_ROWS) for x in (x1, x2))
    if p == 2 and (compute_mode == 1 or not (compute_mode or few)):
        return euclidean_distance(b, x1, x2)
    differences = b.unsqueeze(x1, [x1.rank - 1]) - b.unsqueeze(x2, [x2.rank - 2])
    return _row_norms(b, differences, p)


@lowers("aten.pdist", "aten._pdist_forward")
def pdist(b: OnnxBuilder, x: Value, p: float) -> Value:
    if x.rank != 2:
        raise invalid(f"expected a matrix, found {x.facts.info}")
    count = b.size(x, 0)
    index = b.arange(count)
    pairs = b.NonZero(trailing(b, index, 1) < index)
    first, second = (b.Gather(x, b.Gather(pairs, side)) for side in (0, 1))
    length = sizes.floordiv(sizes.mul(x.shape[0], sizes.sub(x.shape[0], 1)), 2)
    return b.refine(_row_norms(b, first - second, p), (length,))


def _row_norms(b: OnnxBuilder, differences: Value, p: float) -> Value:
    """Rows of no elements are at distance 0, even in the maximum norm."""
    if p < 0:
        raise invalid(f"'p' must not be negative, but is {p}")
    return _norm(b, differences, 1 if differences.shape[-1] == 0 else p)
