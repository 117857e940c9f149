"""What follows from singular values: matrix norms, ranks, condition numbers and pseudoinverses."""

import math

import numpy as np

from .....dialects.onnx.builder import Scalar, Value
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..shape.padding import pad_axes
from .elimination import inverse_and_info
from .matrices import order_of, sides_of, symmetric, total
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


@lowers("aten.linalg_matrix_norm.*")
def matrix_norm(
    b: OnnxBuilder, a: Value, ord: float | str, dim: list[int], keepdim: bool, *, dtype: DType | None = None
) -> Value:
    axes = [a.axis(each) for each in dim]
    if len(set(axes)) != 2 or ord not in ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf):
        raise invalid(f"there is no matrix norm of order {ord!r} over the dimensions {dim}")
    a = b.cast(a, dtype or a.dtype)
    if ord == "fro":
        return b.call("aten.linalg_vector_norm", a, 2, axes, keepdim)
    matrices = b.permute(a, [*(axis for axis in range(a.rank) if axis not in axes), *axes])
    if ord in ("nuc", 2, -2):
        terms = singular_values(b, matrices)
    else:
        terms = b.call("aten.linalg_vector_norm", matrices, 1, [-2 if ord in (1, -1) else -1])
    if not isinstance(ord, str) and ord > 0:  # The largest of no terms is 0.
        terms = pad_axes(b, terms, {terms.rank - 1: (0, int(not sizes.differ(terms.shape[-1], 0)))})
    order = 1 if isinstance(ord, str) else math.copysign(math.inf, ord)
    norms = b.cast(b.call("aten.linalg_vector_norm", terms, order, [-1]), a.dtype)
    return b.unsqueeze(norms, sorted(axes)) if keepdim else norms


@lowers("aten.nuclear_norm.*")
def nuclear_norm(b: OnnxBuilder, a: Value, *, keepdim: bool, dim: list[int] | None = None) -> Value:
    return matrix_norm(b, a, "nuc", dim or [-2, -1], keepdim)


@lowers("aten.linalg_cond.*")
def condition_number(b: OnnxBuilder, a: Value, p: float | str | None) -> Value:
    """That of a matrix without elements is 0."""
    if p in (None, 2, -2):
        values = singular_values(b, a)
        largest, smallest = b.slice(values, -1, 0, 1), b.slice(values, -1, -1)
        ratio = smallest / largest if p == -2 else largest / smallest
        return b.cast(b.squeeze(total(b, ratio, -1), [-1]), a.dtype)
    if p == "nuc":
        order_of(b, a)
        values = singular_values(b, a)
        return b.cast(b.squeeze(total(b, values, -1) * total(b, 1 / values, -1), [-1]), a.dtype)

    def by_inverse() -> list[Value]:
        inverted, info = inverse_and_info(b, a)
        product = matrix_norm(b, a, p, [-2, -1], False) * matrix_norm(b, inverted, p, [-2, -1], False)
        return [b.Where((info > 0) | b.IsNaN(product), math.inf, product)]

    return b.branch(order_of(b, a) > 0, by_inverse, lambda: [b.full(b.sizes(a)[:-2], 0, a.dtype)])[0]
