"""The p-norms of vectors."""

import math

from .....analysis.promotion import Promote
from .....dialects.onnx.builder import Scalar, Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f32
from .totals import Dims, amax, amin, count_true, reduce


@in_f32
def _norm(b: OnnxBuilder, x: Value, p: float, dim: Dims, keepdim: bool) -> Value:
    if p == 0:
        return b.cast(count_true(b, b.cast(x, DType.BOOL), dim, keepdim), x.dtype)
    if p in (1, 2):
        return reduce(b, f"ReduceL{int(p)}", x, dim, keepdim)
    if p == math.inf:
        return b.Max(amax(b, b.Abs(x), dim, keepdim), 0)  # The norm of nothing is 0.
    if p == -math.inf:
        return amin(b, b.Abs(x), dim, keepdim)
    return b.Pow(reduce(b, "ReduceSum", b.Pow(b.Abs(x), p), dim, keepdim), 1 / p)


@lowers("aten.linalg_vector_norm", "aten.norm.*", "aten.frobenius_norm.dim")
def vector_norm(
    b: OnnxBuilder,
    x: Value,
    p: float | None = 2,
    dim: Dims = None,
    keepdim: bool = False,
    dtype: DType | None = None,
) -> Value:
    x = b.cast(x, dtype or x.dtype)
    if not x.dtype.is_float:
        raise invalid(f"PyTorch has no norm of {x.dtype}")
    return _norm(b, x, 2 if p is None else p, dim, keepdim)


@lowers("aten.dist", promote=Promote(skip=("p",)))
def dist(b: OnnxBuilder, x: Value, other: Value, p: float) -> Value:
    return vector_norm(b, x - other, p)


@lowers("aten.renorm")
@in_f32
def renorm(b: OnnxBuilder, x: Value, p: float, dim: int, maxnorm: Scalar) -> Value:
    norm = vector_norm(b, x, p, [axis for axis in range(x.rank) if axis != x.axis(dim)], keepdim=True)
    limit = b.cast(maxnorm, x.dtype)
    return x * b.Where(norm > limit, limit / (norm + 1e-7), 1)
