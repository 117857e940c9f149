"""Singular values, the eigenvalues of symmetric matrices, and their vectors, whose signs are not LAPACK's."""

from collections.abc import Callable
from typing import NamedTuple

from .....dialects.onnx.builder import Size, Value
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..bridging import check
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .jacobi import diagonalize, orthogonalize_rows
from .matrices import is_any, nothing, order_of, shaped, sides_of, symmetric, total
from .products import transposed
from .reflections import orthonormal_columns, triangularize


class Singular(NamedTuple):
    """`a` is `left * values @ right.mT`. In f64, with the largest value first."""

    left: Value
    values: Value
    right: Value


def _by_shape(
    b: OnnxBuilder, a: Value, tall: Callable[[], list[Value]], wide: Callable[[], list[Value]]
) -> list[Value]:
    """A square matrix counts as tall."""
    m, n = sides_of(b, a)
    return b.branch(sizes.at_most(a.shape[-1], a.shape[-2]) or m >= n, tall, wide)


def _as_columns(b: OnnxBuilder, rows: Value, order: Value) -> Value:
    picked = b.GatherElements(rows, b.expand(b.unsqueeze(order, [-1]), b.Shape(rows)), axis=-2)
    return transposed(b, b.refine_like(picked, rows))


def _tall_factors(b: OnnxBuilder, a: Value) -> Singular:
    """Those of `a` or of its transpose, whichever is tall. The left vector of a value of 0 is 0."""
    short, long = b.minimum(*sides_of(b, a)), b.maximum(*sides_of(b, a))
    [wide] = _by_shape(b, a, lambda: [transposed(b, a)], lambda: [a])
    found = orthogonalize_rows(b, shaped(b, b.cast(wide, DType.F64), a, short, long), long)
    is_sound = found.is_settled & ~is_any(b, b.IsNaN(a))
    check(b, is_sound, "a matrix without NaN", "the singular values did not converge")
    lengths = b.Sqrt(total(b, found.rows * found.rows, -1))
    values, order = b.call("aten.topk", b.squeeze(lengths, [-1]), short)
    units = found.rows / b.Where(lengths > 0, lengths, 1)
    values = shaped(b, values * found.scale, a, short)
    return Singular(_as_columns(b, units, order), values, _as_columns(b, found.rotation, order))


def _oriented(b: OnnxBuilder, a: Value, tall: Singular, widths: tuple[Size, Size]) -> Singular:
    vectors = _by_shape(b, a, lambda: [tall.left, tall.right], lambda: [tall.right, tall.left])
    left, right = (shaped(b, x, a, *sides) for x, *sides in zip(vectors, sides_of(b, a), widths))
    return Singular(left, tall.values, right)


def singular_values(b: OnnxBuilder, a: Value) -> Value:
    return _tall_factors(b, a).values


def singular_factors(b: OnnxBuilder, a: Value) -> Singular:
    """Only the vectors of values above 0 can be relied on."""
    short = b.minimum(*sides_of(b, a))
    return _oriented(b, a, _tall_factors(b, a), (short, short))


@lowers("aten.linalg_svdvals")
def svdvals(b: OnnxBuilder, a: Value) -> Value:
    return b.cast(singular_values(b, a), a.dtype)


@lowers("aten.linalg_svd", "aten._linalg_svd")
def svd(b: OnnxBuilder, a: Value, full_matrices: bool, compute_uv: bool = True) -> tuple[Value, Value, Value]:
    if not compute_uv:
        return nothing(b, a.dtype), svdvals(b, a), nothing(b, a.dtype)
    (m, n), tall = sides_of(b, a), _tall_factors(b, a)
    short = b.minimum(m, n)
    # QR keeps the columns that are orthonormal, up to their signs, and makes up those that are missing.
    packed, tau = triangularize(b, tall.left)
    signs = b.Where(b.call("aten.diagonal", packed, 0, -2, -1) < 0, b.constant(-1, DType.F64), 1)
    left = orthonormal_columns(b, packed, tau, b.maximum(m, n) if full_matrices else short)
    completed = Singular(left, tall.values, tall.right * b.unsqueeze(signs, [-2]))
    u, s, v = _oriented(b, a, completed, (m, n) if full_matrices else (short, short))
    return b.cast(u, a.dtype), b.cast(s, a.dtype), b.cast(transposed(b, v), a.dtype)


@lowers("aten.svd")
def svd_with_v(b: OnnxBuilder, a: Value, some: bool, compute_uv: bool) -> tuple[Value, Value, Value]:
    if not compute_uv:
        u, v = (b.full([*b.sizes(a)[:-2], side, side], 0, a.dtype) for side in sides_of(b, a))
        return u, svdvals(b, a), v
    u, s, vh = svd(b, a, not some)
    return u, s, transposed(b, vh)


@lowers("aten.linalg_eigh", "aten._linalg_eigh")
def eigh(b: OnnxBuilder, a: Value, UPLO: str, compute_v: bool = True) -> tuple[Value, Value]:
    if UPLO.upper() not in ("L", "U"):
        raise invalid(f"UPLO must be 'L' or 'U', not {UPLO!r}")
    sides_of(b, a)
    n, lower = order_of(b, a), transposed(b, a) if UPLO.upper() == "U" else a
    found = diagonalize(b, shaped(b, symmetric(b, b.cast(lower, DType.F64)), a, n, n))
    check(b, found.is_settled, "eigenvalues that converge", "the rotations did not end")
    values, order = b.call("aten.topk", b.call("aten.diagonal", found.rows, 0, -2, -1), n, -1, False)
    vectors = b.cast(_as_columns(b, found.rotation, order), a.dtype) if compute_v else nothing(b, a.dtype)
    return shaped(b, b.cast(values * found.scale, a.dtype), a, n), vectors


@lowers("aten.linalg_eigvalsh")
def eigvalsh(b: OnnxBuilder, a: Value, UPLO: str) -> Value:
    return eigh(b, a, UPLO, compute_v=False)[0]
