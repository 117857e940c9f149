"""Inverses, solutions and determinants of complex matrices, by the steps that `elimination` takes."""

from typing import NamedTuple

from .....dialects.onnx.builder import Complex, Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..elementwise.complex_math import direction, divide, magnitude
from ..elementwise.complex_parts import each_part
from ..lowering_table import lowers
from .elimination import by_substitution
from .matrices import (
    column_at,
    first_failure,
    identity_like,
    is_vectors,
    order_of,
    pivot_row,
    row_at,
    shaped,
    swap_rows,
)


class _Elimination(NamedTuple):
    """In f64."""

    inverse: Complex
    sign: Complex
    log_size: Value
    info: Value


def _cast(b: OnnxBuilder, z: Complex, dtype: DType) -> Complex:
    return each_part(z, lambda part: b.cast(part, dtype))


def _eliminate(b: OnnxBuilder, a: Complex) -> _Elimination:
    a, n = _cast(b, a, DType.F64), order_of(b, a.real)
    rows, like = b.unsqueeze(b.arange(n), [1]), a.real
    start = b.concat([a.real, identity_like(b, like)], -1), b.concat([a.imag, b.full_like(like, 0)], -1)

    def step(
        k: Value, real: Value, imag: Value, x: Value, y: Value, log_size: Value, info: Value
    ) -> list[Value]:
        sizes = b.Abs(column_at(b, real, k)) + b.Abs(column_at(b, imag, k))
        best = pivot_row(b, sizes, rows, k)
        work = each_part(Complex(real, imag), lambda part: swap_rows(b, part, rows, k, best))
        column, row = (each_part(work, lambda part, at=at: at(b, part, k)) for at in (column_at, row_at))
        pivot = each_part(row, lambda part: column_at(b, part, k))
        size = magnitude(b, pivot)
        is_singular, row = b.Equal(size, 0), divide(b, row, pivot)
        taken: Complex = b.call("aten.mul.Tensor", column, row)
        # Past a zero pivot the other rows stay finite, so that the determinant is 0.
        parts = [
            b.refine_like(b.Where(b.Equal(rows, k), new, old - b.Where(is_singular, 0, less)), start[0])
            for new, old, less in ((row.real, work.real, taken.real), (row.imag, work.imag, taken.imag))
        ]
        turn = each_part(direction(b, pivot), lambda part: b.Where(b.Equal(best, k), part, -part))
        sign: Complex = b.call("aten.mul.Tensor", Complex(x, y), turn)
        totals = (shaped(b, each, like, 1, 1) for each in (sign.real, sign.imag, log_size + b.Log(size)))
        return [*parts, *totals, first_failure(b, info, is_singular, k)]

    batch = b.sizes(like)[:-2]
    totals = [b.full([*batch, 1, 1], fill, DType.F64) for fill in (1, 0, 0)]
    real, imag, *totals, info = b.loop(n, [*start, *totals, b.full(batch, 0, DType.I32)], step)
    x, y, log_size = (shaped(b, b.squeeze(each, [-2, -1]), like) for each in totals)
    inverted = each_part(Complex(real, imag), lambda part: b.refine_like(b.slice(part, -1, n), like))
    return _Elimination(inverted, Complex(x, y), log_size, shaped(b, info, like))


@lowers("aten.linalg_inv_ex", complex=True)
def inverse_and_info(b: OnnxBuilder, a: Complex) -> tuple[Complex, Value]:
    found = _eliminate(b, a)
    return _cast(b, found.inverse, a.real.dtype), found.info


@lowers("aten.linalg_inv", "aten.inverse", complex=True)
def inverse(b: OnnxBuilder, a: Complex) -> Complex:
    return inverse_and_info(b, a)[0]


def _as_real_system(b: OnnxBuilder, a: Complex, rhs: Complex, left: bool) -> Complex:
    """The solution, from a system of twice the order."""
    n, across = order_of(b, a.real), -2 if left else -1
    upper, lower = (-a.imag, a.imag) if left else (a.imag, -a.imag)
    blocks = b.concat([b.concat([a.real, upper], -1), b.concat([lower, a.real], -1)], -2)
    both, _ = by_substitution(b, blocks, b.concat([rhs.real, rhs.imag], across), left)
    shape = (*both.shape[:-2], *rhs.real.shape[-2:])
    return Complex(b.refine(b.slice(both, across, 0, n), shape), b.refine(b.slice(both, across, n), shape))


@lowers("aten.linalg_solve_ex", complex=True)
def solve_and_info(b: OnnxBuilder, a: Complex, rhs: Complex, *, left: bool) -> tuple[Complex, Value]:
    found, axes = _eliminate(b, a), [-1] if is_vectors(a.real, rhs.real) else []
    rhs = each_part(_cast(b, rhs, DType.F64), lambda part: b.unsqueeze(part, axes))
    if a.real.dtype is DType.F64:
        solution = _as_real_system(b, a, rhs, left)
    else:
        solution: Complex = b.call("aten.matmul", *((found.inverse, rhs) if left else (rhs, found.inverse)))
    return _cast(b, each_part(solution, lambda part: b.squeeze(part, axes)), a.real.dtype), found.info


@lowers("aten.linalg_solve", complex=True)
def solve(b: OnnxBuilder, a: Complex, rhs: Complex, *, left: bool) -> Complex:
    return solve_and_info(b, a, rhs, left=left)[0]


@lowers("aten._linalg_solve_ex", complex=True)
def solve_without_factors(
    b: OnnxBuilder, a: Complex, rhs: Complex, *, left: bool
) -> tuple[Complex, None, None, Value]:
    solution, info = solve_and_info(b, a, rhs, left=left)
    return solution, None, None, info


@lowers("aten.linalg_det", "aten.det", complex=True)
def determinant(b: OnnxBuilder, a: Complex) -> Complex:
    found = _eliminate(b, a)
    return _cast(b, each_part(found.sign, lambda part: part * b.Exp(found.log_size)), a.real.dtype)


@lowers("aten.linalg_slogdet", "aten.slogdet", complex=True)
def sign_and_log_determinant(b: OnnxBuilder, a: Complex) -> tuple[Complex, Value]:
    found = _eliminate(b, a)
    return _cast(b, found.sign, a.real.dtype), b.cast(found.log_size, a.real.dtype)


@lowers("aten._linalg_det", complex=True)
def determinant_without_factors(b: OnnxBuilder, a: Complex) -> tuple[Complex, None, None]:
    return determinant(b, a), None, None


@lowers("aten._linalg_slogdet", complex=True)
def log_determinant_without_factors(b: OnnxBuilder, a: Complex) -> tuple[Complex, Value, None, None]:
    return *sign_and_log_determinant(b, a), None, None
