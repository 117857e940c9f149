"""Distances between all the rows of matrices."""

from .....analysis.promotion import COMMON
from .....dialects.onnx.builder import Value
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..nn.layers import total, trailing

_MOST_DIRECT_ROWS = 25  # With more, PyTorch's cdist multiplies matrices.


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
    return b.call("aten.linalg_vector_norm", differences, 1 if differences.shape[-1] == 0 else p, [-1])
