"""What follows from singular values: matrix norms, ranks, condition numbers and pseudoinverses.

Singular vectors and eigenvectors are not lowered: their signs are arbitrary, and would not be PyTorch's.
"""

import math
from typing import NamedTuple

import numpy as np

from .....dialects.onnx.builder import Scalar, Value
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..shape.padding import pad_axes
from .elimination import inverse_and_info, order_of
from .products import transposed

_MOST_SWEEPS = 60
_ORTHOGONAL = 1e-14  # The cosine below which two columns are left alone.
_NEGLIGIBLE = 1e-36  # The squared length of a column that is only rounding error, in a matrix of norm 1.


class Rotated(NamedTuple):
    """`a @ rotation` gives orthogonal `columns`. `lengths`, [..., 1, n], are the singular values."""

    columns: Value
    rotation: Value
    lengths: Value


def _total(b: OnnxBuilder, x: Value, *dims: int) -> Value:
    return b.ReduceSum(x, [x.axis(dim) for dim in dims])


def _orthogonalize(b: OnnxBuilder, a: Value) -> Rotated:
    """One-sided Jacobi in f64. Step r rotates at once all pairs of columns with i + j = r modulo n."""
    if a.rank < 2 or not a.dtype.is_float:
        raise invalid(f"expected matrices of floating-point numbers, found {a.facts.info}")
    a, n = b.cast(a, DType.F64), b.size(a, -1)
    norm = _total(b, b.Abs(a), -2, -1)
    scale = b.Where(norm > 0, norm, 1)
    own = b.arange(n)
    identity = b.expand(b.cast(b.Equal(b.unsqueeze(own, [1]), own), DType.F64), [*b.sizes(a)[:-2], n, n])

    def step(trip: Value, x: Value, rotation: Value, quiet: Value) -> list[Value]:
        partner = (trip - own) % b.maximum(n, 1)
        mine = _total(b, x * x, -2)
        theirs, shared = b.Gather(mine, partner, axis=-1), _total(b, x * b.Gather(x, partner, axis=-1), -2)
        skewed = (b.Abs(shared) > b.Sqrt(mine * theirs) * _ORTHOGONAL) & (b.Min(mine, theirs) > _NEGLIGIBLE)
        turns = skewed & ~b.Equal(own, partner)
        gap = theirs - mine
        side = b.Where(b.Equal(gap, 0), b.cast(b.Sign(partner - own), DType.F64), b.Sign(gap))
        tangent = b.Where(
            turns, side * shared * 2 / (b.Abs(gap) + b.Sqrt(gap * gap + shared * shared * 4)), 0
        )
        secant = b.Sqrt(tangent * tangent + 1)
        turned = [
            b.refine_like((y - tangent * b.Gather(y, partner, axis=-1)) / secant, y) for y in (x, rotation)
        ]
        return [*turned, b.Where(b.ReduceSum(b.cast(turns, DType.I64), keepdims=0) > 0, 0, quiet + 1)]

    def is_unsettled(*carried: Value) -> Value:
        return carried[-1] < n

    start = [b.refine_like(a / scale, a), identity, b.constant(0)]
    x, rotation, _ = b.loop(n * _MOST_SWEEPS, start, step, while_=is_unsettled)
    return Rotated(x * scale, rotation, b.Sqrt(_total(b, x * x, -2)) * scale)


def _is_wide(a: Value) -> bool:
    return a.rank >= 2 and sizes.at_most(sizes.add(a.shape[-2], 1), a.shape[-1])


def _singular_values(b: OnnxBuilder, a: Value) -> Value:
    """In f64, the largest first."""
    lengths = b.squeeze(_orthogonalize(b, transposed(b, a) if _is_wide(a) else a).lengths, [-2])
    return b.call("aten.topk", lengths, b.minimum(b.size(a, -2), b.size(a, -1)))[0]


@lowers("aten.linalg_svdvals")
def svdvals(b: OnnxBuilder, a: Value) -> Value:
    return b.cast(_singular_values(b, a), a.dtype)


def _symmetric(b: OnnxBuilder, a: Value) -> Value:
    """The matrix that the lower triangle stands for."""
    index = b.arange(order_of(b, a))
    return b.refine_like(b.Where(b.unsqueeze(index, [1]) < index, transposed(b, a), a), a)


@lowers("aten.linalg_eigvalsh")
def eigvalsh(b: OnnxBuilder, a: Value, triangle: str) -> Value:
    """Shifted until none is negative, the eigenvalues are the singular values."""
    wide = _symmetric(b, b.cast(transposed(b, a) if triangle.upper() == "U" else a, DType.F64))
    index, shift = b.arange(order_of(b, a)), _total(b, b.Abs(wide), -2, -1)
    shifted = b.refine_like(b.Where(b.Equal(b.unsqueeze(index, [1]), index), shift, 0) - wide, a)
    return b.cast(b.squeeze(shift, [-1]) - _singular_values(b, shifted), a.dtype)


def _is_significant(
    b: OnnxBuilder, a: Value, lengths: Value, atol: Scalar | None, rtol: Scalar | None
) -> Value:
    def per_matrix(tolerance: Scalar) -> Value:
        return b.unsqueeze(b.cast(tolerance, DType.F64), [-2, -1])

    if a.dtype is DType.BF16:
        raise invalid("PyTorch has no kernel for bf16; compute it in f32")
    absolute = per_matrix(0.0 if atol is None else atol)
    default = b.cast(b.maximum(b.size(a, -2), b.size(a, -1)), DType.F64) * float(np.finfo(a.dtype.numpy).eps)
    relative = b.Where(absolute > 0, 0, default) if rtol is None else per_matrix(rtol)
    cutoff = b.Max(absolute, b.Max(relative, _ORTHOGONAL / 10) * b.ReduceMax(lengths, [lengths.rank - 1]))
    return lengths > cutoff


@lowers("aten.linalg_matrix_rank.atol_rtol_tensor", "aten.linalg_matrix_rank.atol_rtol_float")
def matrix_rank(
    b: OnnxBuilder, a: Value, *, atol: Scalar | None, rtol: Scalar | None, hermitian: bool
) -> Value:
    values = b.unsqueeze(_singular_values(b, _symmetric(b, a) if hermitian else a), [-2])
    counted = b.cast(_is_significant(b, a, values, atol, rtol), DType.I64)
    return b.squeeze(_total(b, counted, -1), [-2, -1])


@lowers("aten.linalg_matrix_rank", "aten.linalg_matrix_rank.tol_tensor")
def matrix_rank_above(b: OnnxBuilder, a: Value, tol: Scalar, hermitian: bool) -> Value:
    return matrix_rank(b, a, atol=tol, rtol=0.0, hermitian=hermitian)


@lowers("aten.linalg_pinv.atol_rtol_tensor", "aten.linalg_pinv.atol_rtol_float")
def pinv(b: OnnxBuilder, a: Value, *, atol: Scalar | None, rtol: Scalar | None, hermitian: bool) -> Value:
    if _is_wide(a):
        return transposed(b, pinv(b, transposed(b, a), atol=atol, rtol=rtol, hermitian=hermitian))
    columns, rotation, lengths = _orthogonalize(b, _symmetric(b, a) if hermitian else a)
    scaled = b.Where(_is_significant(b, a, lengths, atol, rtol), columns / lengths / lengths, 0)
    return b.cast(b.MatMul(rotation, transposed(b, scaled)), a.dtype)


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
        terms = _singular_values(b, matrices)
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
    has_elements = b.size(a, -1) * b.size(a, -2) > 0
    return b.branch(
        has_elements, lambda: [_condition_number(b, a, p)], lambda: [b.full(b.sizes(a)[:-2], 0, a.dtype)]
    )[0]


def _condition_number(b: OnnxBuilder, a: Value, p: float | str | None) -> Value:
    if p in (None, 2, -2):
        values = _singular_values(b, a)
        largest, smallest = b.Gather(values, 0, axis=-1), b.Gather(values, -1, axis=-1)
        return b.cast(smallest / largest if p == -2 else largest / smallest, a.dtype)
    inverted, info = inverse_and_info(b, a)
    product = matrix_norm(b, a, p, [-2, -1], False) * matrix_norm(b, inverted, p, [-2, -1], False)
    return b.Where((info > 0) | b.IsNaN(product), math.inf, product)
