"""Products of matrices and vectors."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from ....analysis.promotion import COMMON
from ....ir import sizes
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import (
    broadcast_sizes,
    expanded,
    product,
    scaled,
    unless_empty,
    unsqueezed,
    viewed,
    with_rank,
)
from ..table import decomposes


@decomposes("aten.matmul")
def matmul(b: TorchBuilder, x: AtenValue, y: AtenValue) -> AtenValue:
    if y.rank == 1:
        return b.aten.squeeze(matmul(b, x, b.aten.unsqueeze(y, 1)), -1)
    if x.rank == 1:
        return b.aten.squeeze(matmul(b, b.aten.unsqueeze(x, 0), y), -2)
    if y.rank == 2:
        return _by_rows(b, x, lambda rows: b.aten.mm(rows, y))
    left, right = b.sizes(x), b.sizes(y)
    batch = broadcast_sizes(b, [left[:-2], right[:-2]])

    def stacked(z: AtenValue, shape: list[AtenSize]) -> AtenValue:
        return viewed(b, expanded(b, z, [*batch, *shape[-2:]]), [product(batch), *shape[-2:]])

    return viewed(b, b.aten.bmm(stacked(x, left), stacked(y, right)), [*batch, left[-2], right[-1]])


def _by_rows(b: TorchBuilder, x: AtenValue, multiply: Callable[[AtenValue], AtenValue]) -> AtenValue:
    """Apply a function of a matrix to all the rows of `x` at once."""
    if x.rank == 2:
        return multiply(x)
    *batch, width = b.sizes(x)
    y = multiply(b.aten.reshape(x, [product(batch), width]))
    return b.aten.reshape(y, [*batch, b.size(y, 1)])


@decomposes("aten.mv", "aten.dot")
def with_vector(b: TorchBuilder, x: AtenValue, vector: AtenValue) -> AtenValue:
    return b.aten.matmul(x, vector)


@decomposes("aten.linear")
def linear(b: TorchBuilder, x: AtenValue, weight: AtenValue, bias: AtenValue | None) -> AtenValue:
    if bias is None:
        return x @ b.aten.t(weight)
    if weight.rank == 2 and bias.rank <= 1:
        return _by_rows(b, x, lambda rows: b.aten.addmm(bias, rows, b.aten.t(weight)))
    return x @ b.aten.t(weight) + bias


@decomposes("aten.linalg_multi_dot")
def multi_dot(b: TorchBuilder, factors: list[AtenValue]) -> AtenValue:
    if not factors:
        raise invalid("there are no matrices to multiply")
    return reduce(b.aten.matmul, factors)


def _accumulate(
    b: TorchBuilder, x: AtenValue, found: AtenValue, beta: AtenScalar, alpha: AtenScalar
) -> AtenValue:
    """beta * x + alpha * found. If beta is 0, x is ignored, even where it is NaN."""
    found = scaled(b, found, alpha)
    if isinstance(beta, AtenValue):
        x = b.aten.where(b.to(beta, DType.BOOL), x, False)
    elif beta == 0:
        return found
    return b.refine(found + scaled(b, x, beta), found.facts.shape)


@decomposes("aten.addmm", "aten.baddbmm")
def addmm(
    b: TorchBuilder, x: AtenValue, left: AtenValue, right: AtenValue, *, beta: AtenScalar, alpha: AtenScalar
) -> AtenValue:
    is_batch = left.facts.shape is not None and left.rank == 3
    return _accumulate(b, x, (b.aten.bmm if is_batch else b.aten.matmul)(left, right), beta, alpha)


@decomposes("aten.addmv")
def addmv(
    b: TorchBuilder,
    x: AtenValue,
    matrix: AtenValue,
    vector: AtenValue,
    *,
    beta: AtenScalar,
    alpha: AtenScalar,
) -> AtenValue:
    """With an empty matrix, PyTorch does not broadcast `x`, unless it ignores it."""
    y = _accumulate(b, x, b.aten.mv(matrix, vector), beta, alpha)
    if x.rank == 1 and (sizes.same(x.shape[0], y.shape[0]) or sizes.differ(x.shape[0], 1)):
        return y
    ignored = b.aten.Int(b.aten.eq(beta, 0))
    return unless_empty(b, ignored + b.aten.numel(matrix), y, lambda: scaled(b, x, beta))


@decomposes("aten.addbmm")
def addbmm(
    b: TorchBuilder, x: AtenValue, left: AtenValue, right: AtenValue, *, beta: AtenScalar, alpha: AtenScalar
) -> AtenValue:
    return _accumulate(b, x, b.aten.tensordot(left, right, [0, 2], [0, 1]), beta, alpha)


@decomposes("aten.addr", promote=COMMON)
def addr(
    b: TorchBuilder, x: AtenValue, left: AtenValue, right: AtenValue, *, beta: AtenScalar, alpha: AtenScalar
) -> AtenValue:
    return _accumulate(b, x, b.aten.outer(left, right), beta, alpha)


@decomposes("aten.outer", promote=COMMON)
def outer(b: TorchBuilder, x: AtenValue, y: AtenValue) -> AtenValue:
    return b.aten.unsqueeze(x, 1) * y


@decomposes("aten.inner")
def inner(b: TorchBuilder, x: AtenValue, y: AtenValue) -> AtenValue:
    return b.aten.tensordot(x, y, [-1], [-1]) if x.rank and y.rank else x * y


@decomposes("aten.bilinear")
def bilinear(
    b: TorchBuilder, x: AtenValue, y: AtenValue, weight: AtenValue, bias: AtenValue | None
) -> AtenValue:
    found = b.aten.einsum("...i,oij,...j->...o", [x, weight, y])
    return found if bias is None else found + bias


@decomposes("aten.kron", promote=COMMON)
def kron(b: TorchBuilder, x: AtenValue, y: AtenValue) -> AtenValue:
    x, y = with_rank(b, x, y.rank), with_rank(b, y, x.rank)
    blocks = unsqueezed(b, x, range(1, 2 * x.rank, 2)) * unsqueezed(b, y, range(0, 2 * x.rank, 2))
    return b.aten.reshape(blocks, [m * n for m, n in zip(b.sizes(x), b.sizes(y))])


@decomposes("aten.cross", "aten.linalg_cross")
def cross(b: TorchBuilder, x: AtenValue, y: AtenValue, dim: int | None) -> AtenValue:
    if dim is None:
        dim = next((axis for axis, size in enumerate(x.shape) if not sizes.differ(size, 3)), None)
        if dim is None or (x.shape[dim] != 3 and not all(sizes.differ(n, 3) for n in x.shape[dim + 1 :])):
            raise CompileError(
                "which dimension is the first of size 3 is not known when converting; pass dim"
            )

    def rotated(vector: AtenValue, by: int) -> AtenValue:
        return b.aten.index_select(vector, dim, (np.arange(3) + by) % 3)

    return rotated(x, 1) * rotated(y, 2) - rotated(x, 2) * rotated(y, 1)


@decomposes("aten.linalg_vecdot")
def vecdot(b: TorchBuilder, x: AtenValue, y: AtenValue, *, dim: int) -> AtenValue:
    return b.aten.sum(x * y, [dim], dtype=x.dtype if x.rank == y.rank == 1 else None)
