"""What follows from singular values: ranks and pseudoinverses."""

import numpy as np

from .....dialects.onnx.builder import Scalar, Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .matrices import sides_of, symmetric, total
from .products import transposed
from .spectra import Singular, singular_factors, singular_values


def epsilon(dtype: DType) -> float:
    if dtype is DType.BF16:
        raise invalid("PyTorch has no kernel for bf16; compute it in f32")
    return float(np.finfo(dtype.numpy).eps)


def rounding_level(b: OnnxBuilder, a: Value) -> Value:
    """The share of the largest singular value up to which PyTorch takes another for 0, unless it is told."""
    return b.cast(b.maximum(*sides_of(b, a)), DType.F64) * epsilon(a.dtype)


def _cutoff(b: OnnxBuilder, a: Value, values: Value, atol: Scalar | None, rtol: Scalar | None) -> Value:
    def per_matrix(tolerance: Scalar) -> Value:
        return b.unsqueeze(b.cast(tolerance, DType.F64), [-1])

    absolute, default = per_matrix(0.0 if atol is None else atol), rounding_level(b, a)
    relative = b.Where(absolute > 0, 0, default) if rtol is None else per_matrix(rtol)
    return b.Max(absolute, relative * b.slice(values, -1, 0, 1))


def count_above(b: OnnxBuilder, values: Value, cutoff: Value) -> Value:
    return b.squeeze(total(b, b.cast(values > cutoff, DType.I64), -1), [-1])


def inverse_above(b: OnnxBuilder, factors: Singular, cutoff: Value) -> tuple[Value, Value]:
    """Two factors of the pseudoinverse."""
    inverted = b.Where(factors.values <= cutoff, 0, 1 / factors.values)
    return factors.right * b.unsqueeze(inverted, [-2]), transposed(b, factors.left)


@lowers("aten.linalg_matrix_rank.atol_rtol_tensor", "aten.linalg_matrix_rank.atol_rtol_float")
def matrix_rank(
    b: OnnxBuilder, a: Value, *, atol: Scalar | None, rtol: Scalar | None, hermitian: bool
) -> Value:
    values = singular_values(b, symmetric(b, a) if hermitian else a)
    return count_above(b, values, _cutoff(b, a, values, atol, rtol))


@lowers("aten.linalg_matrix_rank", "aten.linalg_matrix_rank.tol_tensor")
def matrix_rank_above(b: OnnxBuilder, a: Value, tol: Scalar, hermitian: bool) -> Value:
    return matrix_rank(b, a, atol=tol, rtol=0.0, hermitian=hermitian)


@lowers("aten.linalg_pinv.atol_rtol_tensor", "aten.linalg_pinv.atol_rtol_float")
def pinv(b: OnnxBuilder, a: Value, *, atol: Scalar | None, rtol: Scalar | None, hermitian: bool) -> Value:
    factors = singular_factors(b, symmetric(b, a) if hermitian else a)
    return b.cast(b.MatMul(*inverse_above(b, factors, _cutoff(b, a, factors.values, atol, rtol))), a.dtype)


@lowers("aten.linalg_pinv", "aten.linalg_pinv.rcond_tensor", "aten.pinverse")
def pinverse(b: OnnxBuilder, a: Value, rcond: Scalar, hermitian: bool = False) -> Value:
    return pinv(b, a, atol=None, rtol=rcond, hermitian=hermitian)
