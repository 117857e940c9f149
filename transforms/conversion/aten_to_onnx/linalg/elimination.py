"""Inverses, solutions and determinants, by a Loop over the columns of a whole batch of matrices.

The work is in f64, so that the order of operations, which is not LAPACK's, does not show in an f32 result.
Where PyTorch raises for a singular matrix, the result holds infinities or NaN.
"""

from typing import NamedTuple

from .....dialects.onnx.builder import Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .matrices import (
    column_at,
    first_failure,
    identity_like,
    is_vectors,
    order_of,
    pivot_row,
    row_at,
    swap_rows,
    with_batch_of,
)
from .products import transposed


class Elimination(NamedTuple):
    solution: Value
    pivots: Value
    """[..., n], signed so that their product is the determinant."""
    info: Value


def eliminate(b: OnnxBuilder, a: Value, rhs: Value) -> Elimination:
    """Gauss-Jordan elimination with partial pivoting. `rhs` has the batch dimensions of `a`."""
    n, batch = order_of(b, a), b.sizes(a)[:-2]
    columns = b.arange(n)
    rows = b.unsqueeze(columns, [1])
    start = b.concat([b.cast(a, DType.F64), b.cast(rhs, DType.F64)], -1)

    def step(k: Value, work: Value, pivots: Value, info: Value) -> list[Value]:
        best = pivot_row(b, b.Abs(column_at(b, work, k)), rows, k)
        work = swap_rows(b, work, rows, k, best)
        row = row_at(b, work, k)
        pivot = column_at(b, row, k)
        is_singular = b.Equal(pivot, 0)
        # Past a zero pivot the matrix stays finite, so that its determinant is 0.
        factors = b.Where(is_singular, 0, column_at(b, work, k) / pivot)
        work = b.Where(b.Equal(rows, k), row, work - factors * row)
        signed = b.squeeze(b.Where(b.Equal(best, k), pivot, -pivot), [-1])
        pivots = b.Where(b.Equal(columns, k), signed, pivots)
        return [b.refine_like(work, start), pivots, first_failure(b, info, is_singular, k)]

    work, pivots, info = b.loop(
        n, [start, b.full([*batch, n], 1, DType.F64), b.full(batch, 0, DType.I32)], step
    )
    diagonal = b.GatherElements(work, b.expand(rows, [*batch, n, 1]), axis=-1)
    solution = b.refine_like(b.cast(b.slice(work, -1, n) / diagonal, a.dtype), rhs)
    return Elimination(solution, b.refine(pivots, a.shape[:-1]), b.refine(info, a.shape[:-2]))


@lowers("aten.linalg_inv_ex")
def inverse_and_info(b: OnnxBuilder, a: Value) -> tuple[Value, Value]:
    found = eliminate(b, a, identity_like(b, a))
    return found.solution, found.info


@lowers("aten.linalg_inv", "aten.inverse")
def inverse(b: OnnxBuilder, a: Value) -> Value:
    return inverse_and_info(b, a)[0]


def by_substitution(b: OnnxBuilder, a: Value, rhs: Value, left: bool) -> tuple[Value, Value]:
    """In f64 there are no digits to spare: the residual of a product with the inverse grows with cond(a)."""
    order_of(b, a)
    packed, pivots, info = b.call("aten.linalg_lu_factor_ex", a)
    return b.call("aten.linalg_lu_solve", packed, pivots, rhs, left=left), info


@lowers("aten.linalg_solve_ex")
def solve_and_info(b: OnnxBuilder, a: Value, rhs: Value, *, left: bool) -> tuple[Value, Value]:
    vectors = is_vectors(a, rhs)
    rhs = b.unsqueeze(rhs, [-1]) if vectors else rhs
    if a.dtype is DType.F64:
        solution, info = by_substitution(b, a, b.cast(rhs, DType.F64), left)
    else:
        inverted, info = inverse_and_info(b, b.cast(a, DType.F64))
        factors = inverted, b.cast(rhs, DType.F64)
        solution = b.cast(b.MatMul(*(factors if left else factors[::-1])), a.dtype)
    return b.squeeze(solution, [-1]) if vectors else solution, info


@lowers("aten.linalg_solve")
def solve(b: OnnxBuilder, a: Value, rhs: Value, *, left: bool) -> Value:
    return solve_and_info(b, a, rhs, left=left)[0]


@lowers("aten._linalg_solve_ex")
def solve_without_factors(b: OnnxBuilder, a: Value, rhs: Value, *, left: bool) -> tuple[Value | None, ...]:
    solution, info = solve_and_info(b, a, rhs, left=left)
    return solution, None, None, info


def _pivots(b: OnnxBuilder, a: Value) -> Value:
    return eliminate(b, a, b.slice(a, -1, 0, 0)).pivots


@lowers("aten.linalg_det", "aten.det")
def determinant(b: OnnxBuilder, a: Value) -> Value:
    order_of(b, a)
    if a.dtype.is_float and not b.target.lacks_f64("Det", a.dtype):
        return b.Det(a)
    return b.cast(b.ReduceProd(_pivots(b, a), [a.rank - 2], keepdims=0), a.dtype)


@lowers("aten.linalg_slogdet", "aten.slogdet")
def sign_and_log_determinant(b: OnnxBuilder, a: Value) -> tuple[Value, Value]:
    pivots, axes = _pivots(b, a), [a.rank - 2]
    sign = b.ReduceProd(b.Sign(pivots), axes, keepdims=0)
    return b.cast(sign, a.dtype), b.cast(b.ReduceSum(b.Log(b.Abs(pivots)), axes, keepdims=0), a.dtype)


@lowers("aten._linalg_det")
def determinant_without_factors(b: OnnxBuilder, a: Value) -> tuple[Value | None, ...]:
    return determinant(b, a), None, None


@lowers("aten._linalg_slogdet")
def log_determinant_without_factors(b: OnnxBuilder, a: Value) -> tuple[Value | None, ...]:
    return *sign_and_log_determinant(b, a), None, None


@lowers("aten.logdet")
def log_determinant(b: OnnxBuilder, a: Value) -> Value:
    sign, logarithm = sign_and_log_determinant(b, a)
    return b.Where(sign < 0, float("nan"), logarithm)


@lowers("aten.linalg_solve_triangular")
def solve_triangular(
    b: OnnxBuilder, a: Value, rhs: Value, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Value:
    if not left:
        flipped = solve_triangular(
            b, transposed(b, a), transposed(b, rhs), upper=not upper, unitriangular=unitriangular
        )
        return transposed(b, flipped)
    n, wide = order_of(b, a), b.cast(a, DType.F64)
    rows = b.unsqueeze(b.arange(n), [1])
    start = with_batch_of(b, b.cast(rhs, DType.F64), a)

    def substitute(trip: Value, x: Value) -> list[Value]:
        k = n - 1 - trip if upper else trip
        column = column_at(b, wide, k)
        row = row_at(b, x, k) if unitriangular else row_at(b, x, k) / row_at(b, column, k)
        rest = b.Where(rows < k if upper else rows > k, x - column * row, x)
        return [b.refine_like(b.Where(b.Equal(rows, k), row, rest), start)]

    return b.cast(b.loop(n, [start], substitute)[0], a.dtype)


@lowers("aten.triangular_solve")
def triangular_solve(
    b: OnnxBuilder, rhs: Value, a: Value, upper: bool, transpose: bool, unitriangular: bool
) -> tuple[Value, Value]:
    matrix = transposed(b, a) if transpose else a
    solution = solve_triangular(b, matrix, rhs, upper=upper != transpose, unitriangular=unitriangular)
    return solution, with_batch_of(b, a, rhs)


@lowers("aten.linalg_cholesky_ex")
def cholesky_and_info(b: OnnxBuilder, a: Value, *, upper: bool) -> tuple[Value, Value]:
    n = order_of(b, a)
    columns = b.arange(n)
    rows = b.unsqueeze(columns, [1])

    def step(k: Value, work: Value, info: Value) -> list[Value]:
        """The columns before k hold the factor, and the others what is left of the matrix."""
        pivot = row_at(b, column_at(b, work, k), k)
        column = b.Where(rows < k, 0, column_at(b, work, k) / b.Sqrt(pivot))
        rest = b.Where(columns > k, work - column * transposed(b, column), work)
        work = b.refine_like(b.Where(b.Equal(columns, k), column, rest), a)
        return [work, first_failure(b, info, ~(pivot > 0), k)]

    start = b.cast(transposed(b, a) if upper else a, DType.F64)
    lower, info = b.loop(n, [start, b.full(b.sizes(a)[:-2], 0, DType.I32)], step)
    factor = b.cast(transposed(b, lower) if upper else lower, a.dtype)
    return b.refine_like(factor, a), b.refine(info, a.shape[:-2])


@lowers("aten.linalg_cholesky", "aten.cholesky")
def cholesky(b: OnnxBuilder, a: Value, upper: bool) -> Value:
    return cholesky_and_info(b, a, upper=upper)[0]


@lowers("aten.cholesky_solve")
def cholesky_solve(b: OnnxBuilder, rhs: Value, factor: Value, upper: bool) -> Value:
    lower = b.cast(transposed(b, factor) if upper else factor, DType.F64)
    halfway = solve_triangular(b, lower, rhs, upper=False)
    return b.cast(solve_triangular(b, transposed(b, lower), halfway, upper=True), factor.dtype)


@lowers("aten.cholesky_inverse")
def cholesky_inverse(b: OnnxBuilder, factor: Value, upper: bool) -> Value:
    return cholesky_solve(b, identity_like(b, factor), factor, upper)
