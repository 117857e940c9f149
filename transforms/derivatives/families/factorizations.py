"""Derivatives of svd, eigh, qr, lu, pinv and lstsq.

As in PyTorch, those of singular vectors and eigenvectors are not finite where two values are equal.
"""

import math

from ....ir import sizes
from ....support.diagnostics import CompileError
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ...decompositions.pieces import least, product, require_any
from ..pieces import or_zeros
from ..table import Gradients, derivative

_Grads = tuple[AtenValue | None, ...]
_Results = tuple[AtenValue, ...]


def _t(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.transpose(x, -2, -1)


def _part(b: TorchBuilder, x: AtenValue, dim: int, start: AtenSize, end: AtenSize | None) -> AtenValue:
    return b.aten.slice(x, dim, start, end)


def _short_side(b: TorchBuilder, a: AtenValue) -> AtenSize:
    return least(b, b.size(a, -2), b.size(a, -1))


def _may_be_tall(a: AtenValue) -> bool:
    return not sizes.at_most(a.shape[-2], a.shape[-1])


def _may_be_wide(a: AtenValue) -> bool:
    return not sizes.at_most(a.shape[-1], a.shape[-2])


def _padded_like(b: TorchBuilder, x: AtenValue, like: AtenValue) -> AtenValue:
    columns, rows = (b.size(like, dim) - b.size(x, dim) for dim in (-1, -2))
    return b.refine(b.aten.constant_pad_nd(x, [0, columns, 0, rows]), like.shape)


def _over_gaps(b: TorchBuilder, x: AtenValue, values: AtenValue) -> AtenValue:
    """Element i, j divided by values[j] - values[i]. The diagonal stays."""
    gaps = b.aten.unsqueeze(values, -2) - b.aten.unsqueeze(values, -1)
    return x / (gaps + b.aten.diag_embed(b.aten.ones_like(values)))


def _twist(b: TorchBuilder, vectors: AtenValue, grad: AtenValue) -> AtenValue:
    """The gradient for rotations of the vectors among themselves."""
    overlap = _t(b, vectors) @ grad
    return overlap - _t(b, overlap)


def _of_svd(b: TorchBuilder, a: AtenValue, grads: _Grads, factors: _Results) -> AtenValue:
    """The factors are U, S and V. No gradient flows from the vectors that `full_matrices` adds."""
    (grad_u, grad_s, grad_v), (u, s, v) = grads, factors
    count, across = b.size(s, -1), b.aten.unsqueeze(s, -2)
    u, v = _part(b, u, -1, 0, count), _part(b, v, -1, 0, count)
    if grad_u is None and grad_v is None:
        return u * b.aten.unsqueeze(or_zeros(b, grad_s, s), -2) @ _t(b, v)

    def from_vectors(grad: AtenValue, own: AtenValue, other: AtenValue, may_leave: bool) -> AtenValue:
        grad = _part(b, grad, -1, 0, count)
        found = own @ _over_gaps(b, _twist(b, own, grad) * across, s * s)
        if may_leave:  # Only vectors that are longer than they are many can leave their span.
            is_long = b.aten.full_like(across, b.size(own, -2) > count) > 0
            found = found + (grad - own @ (_t(b, own) @ grad)) / b.aten.where(is_long, across, math.inf)
        return found @ _t(b, other)

    terms = [] if grad_s is None else [_of_svd(b, a, (None, grad_s, None), factors)]
    if grad_u is not None:
        terms.append(from_vectors(grad_u, u, v, _may_be_tall(a)))
    if grad_v is not None:
        terms.append(_t(b, from_vectors(grad_v, v, u, _may_be_wide(a))))
    return sum(terms[1:], terms[0])


@derivative("aten.linalg_svdvals", broadcasts=False)
def svdvals(b: TorchBuilder, grad: AtenValue, a: AtenValue) -> Gradients:
    u, _, vh = b.aten.linalg_svd(a, False)
    return u * b.aten.unsqueeze(grad, -2) @ vh


@derivative("aten.linalg_svd", "aten._linalg_svd", broadcasts=False)
def svd(
    b: TorchBuilder,
    grad: _Grads,
    a: AtenValue,
    full_matrices: bool,
    compute_uv: bool = True,
    *,
    result: _Results,
) -> Gradients:
    (grad_u, grad_s, grad_vh), (u, s, vh) = grad, result
    if not compute_uv:
        return None if grad_s is None else svdvals(b, grad_s, a)
    return _of_svd(b, a, (grad_u, grad_s, None if grad_vh is None else _t(b, grad_vh)), (u, s, _t(b, vh)))


@derivative("aten.svd", broadcasts=False)
def svd_with_v(
    b: TorchBuilder, grad: _Grads, a: AtenValue, some: bool, compute_uv: bool, *, result: _Results
) -> Gradients:
    return _of_svd(b, a, grad, result) if compute_uv else svd(b, grad, a, not some, False, result=result)


@derivative("aten.linalg_eigvalsh", broadcasts=False)
def eigvalsh(b: TorchBuilder, grad: AtenValue, a: AtenValue, UPLO: str) -> Gradients:
    vectors = b.aten.linalg_eigh(a, UPLO)[1]
    return vectors * b.aten.unsqueeze(grad, -2) @ _t(b, vectors)


@derivative("aten.linalg_eigh", "aten._linalg_eigh", broadcasts=False)
def eigh(
    b: TorchBuilder, grad: _Grads, a: AtenValue, UPLO: str, *, compute_v: bool = True, result: _Results
) -> Gradients:
    """It is symmetric, although only one triangle is read."""
    (values, vectors), of_values = result, or_zeros(b, grad[0], result[0])
    if not compute_v:
        return eigvalsh(b, of_values, a, UPLO)
    inner = b.aten.diag_embed(of_values)
    if grad[1] is not None:
        inner = inner + _over_gaps(b, _twist(b, vectors, grad[1]) / 2, values)
    return vectors @ inner @ _t(b, vectors)


@derivative("aten.linalg_qr", broadcasts=False)
def qr(b: TorchBuilder, grad: _Grads, a: AtenValue, mode: str, *, result: _Results) -> Gradients:
    if mode == "r":
        raise CompileError("has no derivative in the mode 'r'; use 'reduced'")
    if mode == "complete":
        is_unique = b.size(a, -2) <= b.size(a, -1)
        require_any(b, [is_unique], "no more rows than columns", "else a complete Q has no derivative")
    (q, r), count = result, _short_side(b, a)
    grad_q, grad_r = or_zeros(b, grad[0], q), or_zeros(b, grad[1], r)
    further: list[AtenValue] = []
    if _may_be_wide(a):  # The columns beyond the square are only multiplied by Q's transpose.
        beyond = _part(b, grad_r, -1, count, None)
        grad_q, further = grad_q + _part(b, a, -1, count, None) @ _t(b, beyond), [q @ beyond]
        r, grad_r = _part(b, r, -1, 0, count), _part(b, grad_r, -1, 0, count)
    mixed = grad_r @ _t(b, r) - _t(b, q) @ grad_q
    mirrored = b.aten.triu(mixed) + _t(b, b.aten.triu(mixed, 1))
    square = b.aten.linalg_solve_triangular(_t(b, r), grad_q + q @ mirrored, upper=False, left=False)
    return b.refine(b.aten.cat([square, *further], -1), a.shape)


@derivative("aten.qr", broadcasts=False)
def qr_by_flag(b: TorchBuilder, grad: _Grads, a: AtenValue, some: bool, *, result: _Results) -> Gradients:
    return qr(b, grad, a, "reduced" if some else "complete", result=result)


@derivative("aten.linalg_lu", broadcasts=False)
def lu(b: TorchBuilder, grad: _Grads, a: AtenValue, *, result: _Results) -> Gradients:
    """What lies beyond the leading square is solved for with that square's factors, so it comes first."""
    (permutation, lower, upper), count = result, _short_side(b, a)
    grads = or_zeros(b, grad[1], lower), or_zeros(b, grad[2], upper)
    square_l, grad_l = (_part(b, x, -2, 0, count) for x in (lower, grads[0]))
    square_u, grad_u = (_part(b, x, -1, 0, count) for x in (upper, grads[1]))

    def over_l(x: AtenValue) -> AtenValue:
        return b.aten.linalg_solve_triangular(_t(b, square_l), x, upper=True, unitriangular=True)

    def over_u(x: AtenValue) -> AtenValue:
        return b.aten.linalg_solve_triangular(_t(b, square_u), x, upper=False, left=False)

    beside: list[AtenValue] = []
    below: list[AtenValue] = []
    if _may_be_wide(a):
        beside = [over_l(_part(b, grads[1], -1, count, None))]
        grad_l = grad_l - beside[0] @ _t(b, _part(b, upper, -1, count, None))
    if _may_be_tall(a):
        rest = over_u(_part(b, grads[0], -2, count, None))
        grad_u = grad_u - _t(b, _part(b, lower, -2, count, None)) @ rest
        below = [b.aten.constant_pad_nd(rest, [0, b.size(a, -1) - count])]
    inner = b.aten.tril(_t(b, square_l) @ grad_l, -1) + b.aten.triu(grad_u @ _t(b, square_u))
    top = b.aten.cat([over_l(over_u(inner)), *beside], -1)
    return b.refine(permutation @ b.aten.cat([top, *below], -2), a.shape)


@derivative("aten.linalg_lu_factor", "aten.linalg_lu_factor_ex", "aten._lu_with_info", broadcasts=False)
def lu_factor(b: TorchBuilder, grad: _Grads, a: AtenValue, *, result: _Results) -> Gradients:
    packed, count = or_zeros(b, grad[0], a), _short_side(b, a)
    grads = None, _part(b, packed, -1, 0, count), _part(b, packed, -2, 0, count)
    return lu(b, grads, a, result=b.aten.lu_unpack(*result[:2]))


@derivative("aten.lu_unpack", broadcasts=False)
def lu_unpack(
    b: TorchBuilder,
    grad: _Grads,
    packed: AtenValue,
    pivots: AtenValue,
    unpack_data: bool,
    unpack_pivots: bool,
) -> Gradients:
    _, lower, upper = grad
    parts = [] if lower is None or not unpack_data else [b.aten.tril(lower, -1)]
    parts += [] if upper is None or not unpack_data else [b.aten.triu(upper)]
    parts = [_padded_like(b, part, packed) for part in parts]
    return sum(parts[1:], parts[0]) if parts else None, None


@derivative("aten.linalg_lu_solve")
def lu_solve(
    b: TorchBuilder,
    grad: AtenValue,
    packed: AtenValue,
    pivots: AtenValue,
    rhs: AtenValue,
    *,
    left: bool = True,
    adjoint: bool = False,
    result: AtenValue,
) -> tuple[AtenValue, None, AtenValue]:
    of_rhs = b.aten.linalg_lu_solve(packed, pivots, grad, left=left, adjoint=not adjoint)
    of_matrix = -(of_rhs @ _t(b, result) if left else _t(b, result) @ of_rhs)
    permutation, lower, upper = b.aten.lu_unpack(packed, pivots)
    of_product = _t(b, permutation) @ (_t(b, of_matrix) if adjoint else of_matrix)
    return b.aten.tril(of_product @ _t(b, upper), -1) + b.aten.triu(_t(b, lower) @ of_product), None, of_rhs


@derivative("aten.lu_solve")
def lu_solve_with_rhs_first(
    b: TorchBuilder,
    grad: AtenValue,
    rhs: AtenValue,
    packed: AtenValue,
    pivots: AtenValue,
    *,
    result: AtenValue,
) -> Gradients:
    of_packed, _, of_rhs = lu_solve(b, grad, packed, pivots, rhs, result=result)
    return of_rhs, of_packed, None


def _of_pinv(b: TorchBuilder, grad: AtenValue, a: AtenValue, result: AtenValue) -> AtenValue:
    """It holds where the rank does not change. No product is a square of the long side."""
    if not _may_be_tall(a) and _may_be_wide(a):
        return _t(b, _of_pinv(b, _t(b, grad), _t(b, a), _t(b, result)))
    flipped, mixed = _t(b, result), result @ _t(b, grad)
    beside_columns = (_t(b, grad) - a @ mixed) @ (result @ flipped)
    return beside_columns + flipped @ (mixed - mixed @ (result @ a) - _t(b, mixed))


@derivative("aten.linalg_pinv.*", "aten.pinverse", ignores=("atol", "rtol", "rcond"), broadcasts=False)
def pinv(
    b: TorchBuilder,
    grad: AtenValue,
    a: AtenValue,
    *,
    atol: AtenScalar | None = None,
    rtol: AtenScalar | None = None,
    rcond: AtenScalar | None = None,
    hermitian: bool = False,
    result: AtenValue,
) -> Gradients:
    return _of_pinv(b, grad, a, result)


@derivative("aten.linalg_lstsq")
def lstsq(
    b: TorchBuilder,
    grad: _Grads,
    a: AtenValue,
    rhs: AtenValue,
    rcond: AtenScalar | None,
    *,
    driver: str | None,
    result: _Results,
) -> Gradients:
    """As in PyTorch, it ignores `rcond`, and none flows from the singular values."""
    is_vectors = result[0].rank < a.rank
    solution, of_solution, targets = (
        b.aten.unsqueeze(x, -1) if is_vectors else x
        for x in (result[0], or_zeros(b, grad[0], result[0]), rhs)
    )
    inverse = b.aten.linalg_pinv(a)
    of_a, of_rhs = _of_pinv(b, of_solution @ _t(b, targets), a, inverse), _t(b, inverse) @ of_solution
    if grad[1] is not None and result[1].facts.shape != (0,):
        # The rank decides whether there are residuals. Zeros stand in for the gradient of none.
        shape, given = [*b.sizes(solution)[:-2], 1, b.size(solution, -1)], b.aten.reshape(grad[1], [-1])
        weights = b.aten.constant_pad_nd(given, [0, product(shape) - b.size(given, 0)])
        errors = (a @ solution - targets) * b.aten.reshape(weights, shape) * 2
        of_a, of_rhs = of_a + errors @ _t(b, solution), of_rhs - errors
    return of_a, b.aten.squeeze(of_rhs, -1) if is_vectors else of_rhs
