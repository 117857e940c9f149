"""Derivatives of inverses, solutions, determinants, Cholesky factors and functions of matrices."""

from collections.abc import Callable

from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ...decompositions.pieces import trailing
from ..pieces import or_zeros
from ..table import Gradients, derivative

_Grads = tuple[AtenValue | None, ...]
_Results = tuple[AtenValue, ...]


def _t(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.transpose(x, -2, -1)


@derivative("aten.linalg_inv", "aten.inverse", broadcasts=False)
def inverse(b: TorchBuilder, grad: AtenValue, a: AtenValue, *, result: AtenValue) -> Gradients:
    return -(_t(b, result) @ grad @ _t(b, result))


@derivative("aten.linalg_inv_ex", broadcasts=False)
def inverse_and_info(b: TorchBuilder, grad: _Grads, a: AtenValue, *, result: _Results) -> Gradients:
    return inverse(b, or_zeros(b, grad[0], a), a, result=result[0])


def _of_matrix(b: TorchBuilder, of_rhs: AtenValue, solution: AtenValue, left: bool) -> AtenValue:
    return -(of_rhs @ _t(b, solution) if left else _t(b, solution) @ of_rhs)


@derivative("aten.linalg_solve")
def solve(
    b: TorchBuilder, grad: AtenValue, a: AtenValue, rhs: AtenValue, *, left: bool, result: AtenValue
) -> Gradients:
    is_vectors = result.rank < a.rank
    grad, solution = (trailing(b, x, int(is_vectors)) for x in (grad, result))
    of_rhs = b.aten.linalg_solve(_t(b, a), grad, left=left)
    return _of_matrix(b, of_rhs, solution, left), b.aten.squeeze(of_rhs, -1) if is_vectors else of_rhs


@derivative("aten.linalg_solve_ex", "aten._linalg_solve_ex")
def solve_and_info(
    b: TorchBuilder, grad: _Grads, a: AtenValue, rhs: AtenValue, *, left: bool, result: _Results
) -> Gradients:
    return solve(b, or_zeros(b, grad[0], result[0]), a, rhs, left=left, result=result[0])


@derivative("aten.linalg_solve_triangular")
def solve_triangular(
    b: TorchBuilder,
    grad: AtenValue,
    a: AtenValue,
    rhs: AtenValue,
    *,
    upper: bool,
    left: bool,
    unitriangular: bool,
    result: AtenValue,
) -> tuple[AtenValue, AtenValue]:
    of_rhs = b.aten.linalg_solve_triangular(
        _t(b, a), grad, upper=not upper, left=left, unitriangular=unitriangular
    )
    whole, offset = _of_matrix(b, of_rhs, result, left), int(unitriangular)
    return b.aten.triu(whole, offset) if upper else b.aten.tril(whole, -offset), of_rhs


@derivative("aten.triangular_solve")
def triangular_solve(
    b: TorchBuilder,
    grad: _Grads,
    rhs: AtenValue,
    a: AtenValue,
    upper: bool,
    transpose: bool,
    unitriangular: bool,
    *,
    result: _Results,
) -> Gradients:
    of_solution, matrix = or_zeros(b, grad[0], result[0]), _t(b, a) if transpose else a
    of_matrix, of_rhs = solve_triangular(
        b,
        of_solution,
        matrix,
        rhs,
        upper=upper != transpose,
        left=True,
        unitriangular=unitriangular,
        result=result[0],
    )
    of_a = _t(b, of_matrix) if transpose else of_matrix
    return of_rhs, of_a if grad[1] is None else of_a + grad[1]


@derivative("aten.linalg_det", "aten.det", broadcasts=False)
def determinant(b: TorchBuilder, grad: AtenValue, a: AtenValue, *, result: AtenValue) -> Gradients:
    """As in PyTorch, that of a singular matrix is 0, unless it has one element."""
    inverted, info = b.aten.linalg_inv_ex(a)
    slope = b.aten.where(trailing(b, info > 0, 2), 0.0, _t(b, inverted) * trailing(b, result, 2))
    is_single = b.aten.full_like(slope, b.aten.eq(b.size(a, -1), 1)) > 0
    return b.aten.where(is_single, 1.0, slope) * trailing(b, grad, 2)


@derivative("aten._linalg_det", broadcasts=False)
def determinant_with_factors(b: TorchBuilder, grad: _Grads, a: AtenValue, *, result: _Results) -> Gradients:
    return determinant(b, or_zeros(b, grad[0], result[0]), a, result=result[0])


@derivative("aten.linalg_slogdet", "aten.slogdet", "aten._linalg_slogdet", broadcasts=False)
def sign_and_logarithm(b: TorchBuilder, grad: _Grads, a: AtenValue) -> Gradients:
    return None if grad[1] is None else _t(b, b.aten.linalg_inv(a)) * trailing(b, grad[1], 2)


@derivative("aten.logdet", broadcasts=False)
def logarithm(b: TorchBuilder, grad: AtenValue, a: AtenValue, *, result: AtenValue) -> Gradients:
    """A negative determinant gives NaN, through which none flows."""
    return sign_and_logarithm(b, (None, b.aten.where(b.aten.isnan(result), 0.0, grad)), a)


@derivative("aten.linalg_cholesky", "aten.cholesky", broadcasts=False)
def cholesky(b: TorchBuilder, grad: AtenValue, a: AtenValue, upper: bool, *, result: AtenValue) -> Gradients:
    """It is symmetric, although only one triangle is read."""
    lower, grad = (_t(b, x) if upper else x for x in (result, grad))
    mixed = _t(b, lower) @ grad
    inner = (b.aten.tril(mixed) + _t(b, b.aten.tril(mixed, -1))) / 2
    halfway = b.aten.linalg_solve_triangular(_t(b, lower), inner, upper=True)
    return b.aten.linalg_solve_triangular(lower, halfway, upper=False, left=False)


@derivative("aten.linalg_cholesky_ex", broadcasts=False)
def cholesky_and_info(
    b: TorchBuilder, grad: _Grads, a: AtenValue, *, upper: bool, result: _Results
) -> Gradients:
    return cholesky(b, or_zeros(b, grad[0], a), a, upper, result=result[0])


def _of_factor(b: TorchBuilder, of_matrix: AtenValue, factor: AtenValue, upper: bool) -> AtenValue:
    both = of_matrix + _t(b, of_matrix)
    return factor @ both if upper else both @ factor


@derivative("aten.cholesky_solve")
def cholesky_solve(
    b: TorchBuilder, grad: AtenValue, rhs: AtenValue, factor: AtenValue, upper: bool, *, result: AtenValue
) -> Gradients:
    of_rhs = b.aten.cholesky_solve(grad, factor, upper)
    return of_rhs, lambda: _of_factor(b, _of_matrix(b, of_rhs, result, True), factor, upper)


@derivative("aten.cholesky_inverse", broadcasts=False)
def cholesky_inverse(
    b: TorchBuilder, grad: AtenValue, factor: AtenValue, upper: bool, *, result: AtenValue
) -> Gradients:
    return _of_factor(b, -(result @ grad @ result), factor, upper)


def _of_series(
    b: TorchBuilder, grad: AtenValue, a: AtenValue, function: Callable[[AtenValue], AtenValue]
) -> AtenValue:
    """A power series of [[X, E], [0, X]] holds its derivative at X along E in the upper right."""
    flipped, n = _t(b, a), b.size(a, -1)
    rows = [b.aten.cat(pair, -1) for pair in ([flipped, grad], [b.aten.zeros_like(a), flipped])]
    return b.refine(b.aten.slice(b.aten.slice(function(b.aten.cat(rows, -2)), -2, 0, n), -1, n), a.shape)


@derivative("aten.linalg_matrix_exp", "aten.matrix_exp", broadcasts=False)
def matrix_exp(b: TorchBuilder, grad: AtenValue, a: AtenValue) -> Gradients:
    # A large gradient would only add squarings, each of which rounds.
    size = b.aten.detach(b.aten.sum(abs(grad), [-2, -1], True)) + 1
    return _of_series(b, grad / size, a, b.aten.linalg_matrix_exp) * size


@derivative("aten.linalg_matrix_power", "aten.matrix_power", broadcasts=False)
def matrix_power(b: TorchBuilder, grad: AtenValue, a: AtenValue, n: int) -> Gradients:
    return _of_series(b, grad, a, lambda x: b.aten.linalg_matrix_power(x, n))
