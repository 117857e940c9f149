"""Functions of whole matrices: powers and the exponential."""

import math

from .....dialects.onnx.builder import Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .elimination import inverse
from .matrices import identity_like

_TAYLOR_TERMS = 18  # Enough for f64 at a norm of 1.
_MOST_SQUARINGS = 1024


@lowers("aten.linalg_matrix_power", "aten.matrix_power")
def matrix_power(b: OnnxBuilder, a: Value, n: int) -> Value:
    if n <= 0:
        return matrix_power(b, inverse(b, a), -n) if n else identity_like(b, a)
    result = a
    for bit in f"{n:b}"[1:]:
        result = b.MatMul(result, result)
        result = b.MatMul(result, a) if bit == "1" else result
    return b.refine_like(result, a)


@lowers("aten.linalg_matrix_exp", "aten.matrix_exp")
def matrix_exp(b: OnnxBuilder, a: Value) -> Value:
    """Halve each matrix until its series converges quickly, and square the sum as many times."""
    wide = b.cast(a, DType.F64)
    identity = identity_like(b, wide)
    norm = b.ReduceSum(b.Abs(wide), [a.rank - 2, a.rank - 1])
    needed = b.Ceil(b.Log(norm) / math.log(2))
    halvings = b.Where((needed > 0) & (needed <= _MOST_SQUARINGS), needed, 0)
    small = wide * b.Pow(0.5, halvings)

    def horner(trip: Value, total: Value) -> list[Value]:
        return [b.refine_like(identity + b.MatMul(small, total) / b.cast(_TAYLOR_TERMS - trip, DType.F64), a)]

    def square(trip: Value, x: Value) -> list[Value]:
        return [b.refine_like(b.Where(b.cast(trip, DType.F64) < halvings, b.MatMul(x, x), x), a)]

    most = b.ReduceMax(b.Concat(b.reshape(halvings, [-1]), [0.0], axis=0), keepdims=0)
    [result] = b.loop(b.cast(most, DType.I64), b.loop(_TAYLOR_TERMS, [identity], horner), square)
    return b.cast(result, a.dtype)
