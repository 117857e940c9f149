"""Norms and condition numbers of matrices, tensors that stand for matrices, and matrices of powers."""

import math

from ....ir import sizes
from ....support.diagnostics import invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ..pieces import product, unsqueezed, with_rank
from ..table import decomposes


@decomposes("aten.linalg_matrix_norm.*")
def matrix_norm(
    b: TorchBuilder,
    a: AtenValue,
    ord: float | str,
    dim: list[int],
    keepdim: bool,
    *,
    dtype: DType | None = None,
) -> AtenValue:
    axes = [a.axis(each) for each in dim]
    if len(axes) != 2 or axes[0] == axes[1] or ord not in ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf):
        raise invalid(f"there is no matrix norm of order {ord!r} over the dimensions {dim}")
    a = b.to(a, dtype or a.dtype)
    if ord == "fro":
        return b.aten.linalg_vector_norm(a, 2, axes, keepdim)
    matrices = b.aten.permute(a, [*(axis for axis in range(a.rank) if axis not in axes), *axes])
    if ord in ("nuc", 2, -2):
        terms = b.aten.linalg_svdvals(matrices)
    else:
        terms = b.aten.linalg_vector_norm(matrices, 1, [-2 if ord in (1, -1) else -1])
    if isinstance(ord, str):
        norms = b.aten.sum(terms, [-1])
    elif ord < 0:
        norms = b.aten.amin(terms, [-1])
    elif sizes.differ(terms.shape[-1], 0):
        norms = b.aten.amax(terms, [-1])
    else:  # The largest of no terms is 0. A further term of 0 would take a share of the gradient.
        norms = b.aten.clamp(b.aten.amax(b.aten.constant_pad_nd(terms, [0, 1], -1), [-1]), 0)
    return unsqueezed(b, norms, sorted(axes)) if keepdim else norms


@decomposes("aten.nuclear_norm.*")
def nuclear_norm(b: TorchBuilder, a: AtenValue, *, keepdim: bool, dim: list[int] | None = None) -> AtenValue:
    return matrix_norm(b, a, "nuc", dim or [-2, -1], keepdim)


@decomposes("aten.linalg_cond.*")
def condition_number(b: TorchBuilder, a: AtenValue, p: float | str | None) -> AtenValue:
    """That of a matrix without elements is 0."""
    if p in (None, 2, -2, "nuc"):
        values = b.aten.linalg_svdvals(a)
        if p == "nuc":
            return b.aten.sum(values, [-1]) * b.aten.sum(b.aten.reciprocal(values), [-1])
        largest, smallest = b.aten.slice(values, -1, 0, 1), b.aten.slice(values, -1, -1)
        return b.aten.sum(smallest / largest if p == -2 else largest / smallest, [-1])
    inverted, info = b.aten.linalg_inv_ex(a)

    def by_norms() -> AtenValue:
        found = matrix_norm(b, a, p, [-2, -1], False) * matrix_norm(b, inverted, p, [-2, -1], False)
        return b.aten.masked_fill(found, (info > 0) | b.aten.isnan(found), math.inf)

    def zeros() -> AtenValue:
        return b.aten.sum(a, [-2, -1])

    if isinstance(is_filled := b.size(a, -1) > 0, bool):
        return by_norms() if is_filled else zeros()
    return b.branch(is_filled, by_norms, zeros)


@decomposes("aten.linalg_tensorinv")
def tensor_inverse(b: TorchBuilder, x: AtenValue, ind: int) -> AtenValue:
    shape = b.sizes(x)
    matrix = b.aten.reshape(x, [product(shape[:ind]), product(shape[ind:])])
    return b.aten.reshape(b.aten.linalg_inv(matrix), [*shape[ind:], *shape[:ind]])


@decomposes("aten.linalg_tensorsolve")
def tensor_solve(b: TorchBuilder, a: AtenValue, rhs: AtenValue, dims: list[int] | None) -> AtenValue:
    last = [a.axis(dim) for dim in dims or ()]
    a = b.aten.permute(a, [*(axis for axis in range(a.rank) if axis not in last), *last])
    shape = b.sizes(a)[rhs.rank :]
    n = product(shape)
    return b.aten.reshape(b.aten.linalg_solve(b.aten.reshape(a, [n, n]), b.aten.reshape(rhs, [n, 1])), shape)


@decomposes("aten.linalg_vander", "aten.vander")
def vander(b: TorchBuilder, x: AtenValue, N: AtenSize | None, increasing: bool = True) -> AtenValue:
    x = with_rank(b, x, 1)
    exponents = b.aten.arange(b.size(x, -1) if N is None else N)
    x = b.aten.unsqueeze(x if x.dtype.is_float else b.to(x, DType.I64), -1)
    powers = b.aten.cumprod(b.aten.where(exponents > 0, x, 1), -1)
    return powers if increasing else b.aten.flip(powers, [-1])
