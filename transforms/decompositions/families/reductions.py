"""Sums, spreads, norms, distances and orders along axes."""

import math
from typing import TypeAlias

from ....analysis.promotion import FLOATING, Promote, promote_types
from ....dialects.aten.schema import every
from ....ir import sizes
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import (
    broadcast_sizes,
    dim_of,
    floating,
    in_f32,
    least,
    product,
    scaled,
    total,
    widened,
    with_rank,
)
from ..table import decomposes

Dims: TypeAlias = list[int] | int | None
"""The axes to reduce. None and an empty list both mean all."""


def _listed(dim: Dims) -> list[int]:
    return [dim] if isinstance(dim, int) else dim or []


@decomposes("aten.sum", complex_too=True)
def sum_(b: TorchBuilder, x: AtenValue, dtype: DType | None = None) -> AtenValue:
    return b.aten.sum(x, [], dtype=dtype)


@decomposes("aten.max")
def max_(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.amax(x)


@decomposes("aten.min")
def min_(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.amin(x)


@decomposes(*every("aminmax _aminmax"))
def aminmax(
    b: TorchBuilder, x: AtenValue, dim: int | None = None, keepdim: bool = False
) -> tuple[AtenValue, AtenValue]:
    return b.aten.amin(x, _listed(dim), keepdim), b.aten.amax(x, _listed(dim), keepdim)


@decomposes("aten.all.*")
def all_(b: TorchBuilder, x: AtenValue, dim: Dims = None, keepdim: bool = False) -> AtenValue:
    holds = b.aten.logical_not(b.aten.any(b.aten.logical_not(x), dim, keepdim))
    return b.to(holds, DType.U8) if x.dtype is DType.U8 else holds


@decomposes("aten.count_nonzero.*")
def count_nonzero(b: TorchBuilder, x: AtenValue, dim: Dims = None) -> AtenValue:
    return b.aten.sum(b.to(x, DType.BOOL), _listed(dim))


@decomposes("aten.nansum")
def nansum(b: TorchBuilder, x: AtenValue, dim: Dims, keepdim: bool, dtype: DType | None = None) -> AtenValue:
    x = b.aten.where(b.aten.isnan(x), 0, x) if x.dtype.is_float else x
    return b.aten.sum(x, _listed(dim), keepdim, dtype=dtype)


@decomposes("aten.nanmean")
def nanmean(b: TorchBuilder, x: AtenValue, dim: Dims, keepdim: bool, dtype: DType | None = None) -> AtenValue:
    summed = nansum(b, x, dim, keepdim, dtype)
    return b.to(widened(b, summed) / b.aten.sum(~b.aten.isnan(x), _listed(dim), keepdim), summed.dtype)


@decomposes("aten.sum_to_size")
def sum_to_size(b: TorchBuilder, x: AtenValue, size: list[AtenSize]) -> AtenValue:
    if not size:
        return b.aten.sum(x)
    if (extra := x.rank - len(size)) < 0:
        raise invalid(f"cannot sum {x} to {len(size)} dimensions")
    axes = list(range(extra))
    for axis, wanted in enumerate(map(dim_of, size), extra):
        if sizes.same(wanted, x.shape[axis]):
            continue
        if wanted == 1:
            axes.append(axis)
        elif not sizes.differ(wanted, 1):
            raise CompileError("whether a size is 1 must be known when converting")
    return b.aten.squeeze(total(b, x, axes, keep=True), list(range(extra)))


@decomposes("aten.logsumexp", promote=FLOATING)
@in_f32
def logsumexp(b: TorchBuilder, x: AtenValue, dim: Dims, keepdim: bool = False) -> AtenValue:
    dims = _listed(dim) or list(range(x.rank))
    top = b.aten.sum(x, dims, True) if 0 in x.shape else b.aten.amax(x, dims, True)
    top = b.aten.where(b.aten.isinf(top), 0, top)
    y = b.aten.log(b.aten.sum(b.aten.exp(x - top), dims, True)) + top
    return y if keepdim else b.aten.squeeze(y, dims)


@decomposes("aten.var.correction")
@in_f32
def variance(
    b: TorchBuilder, x: AtenValue, dim: Dims, correction: AtenScalar | None, keepdim: bool
) -> AtenValue:
    dims, lost = _listed(dim), 1 if correction is None else correction
    deviation = x - b.aten.mean(x, dims, True)
    count = product([b.size(x, axis) for axis in dims]) if dims and x.rank else b.aten.numel(x)
    freedom = b.aten.clamp(b.to(count, x.dtype) - lost, 0)
    if isinstance(lost, AtenValue) or lost < 0:  # No elements give NaN, whatever the correction.
        freedom = freedom * least(b, count, 1)
    return b.aten.sum(deviation * deviation, dims, keepdim) / freedom


def _register_spread(name: str, *overloads: str) -> None:
    @decomposes(*(f"aten.{name}{overload}" for overload in overloads))
    @in_f32
    def spread(
        b: TorchBuilder,
        x: AtenValue,
        *,
        dim: Dims = None,
        unbiased: bool = True,
        correction: AtenScalar | None = None,
        keepdim: bool = False,
    ) -> AtenValue | tuple[AtenValue, AtenValue]:
        lost = int(unbiased) if correction is None else correction
        spread = b.aten.std if name == "std_mean" else b.aten.var  # `std` has a derivative of its own.
        found = spread.correction(x, _listed(dim), correction=lost, keepdim=keepdim)
        found = b.aten.sqrt(found) if name == "std" else found
        return (found, b.aten.mean(x, _listed(dim), keepdim)) if name.endswith("_mean") else found


_register_spread("var", "", ".dim")
for _name in ("std", "var_mean", "std_mean"):
    _register_spread(_name, ".*")


@in_f32
def _covariance(
    b: TorchBuilder, x: AtenValue, correction: int, fweights: AtenValue | None, aweights: AtenValue | None
) -> AtenValue:
    rows = with_rank(b, x, 2)
    weights = b.aten.full([b.size(rows, 1)], 1, dtype=x.dtype)
    for given in (fweights, aweights):
        weights = weights if given is None else scaled(b, weights, given)
    count = b.aten.sum(weights)
    deviation = rows - b.aten.sum(rows * weights, [1], True) / count
    lost = 1 if aweights is None else b.aten.sum(scaled(b, weights, aweights)) / count
    return deviation @ b.aten.t(deviation * weights) / b.aten.clamp(count - lost * correction, 0)


@decomposes("aten.cov")
def cov(
    b: TorchBuilder, x: AtenValue, correction: int, fweights: AtenValue | None, aweights: AtenValue | None
) -> AtenValue:
    x = x if aweights is None else b.to(x, promote_types(x.dtype, aweights.dtype))
    return b.aten.squeeze(_covariance(b, floating(b, x), correction, fweights, aweights))


@decomposes("aten.corrcoef")
def corrcoef(b: TorchBuilder, x: AtenValue) -> AtenValue:
    matrix = _covariance(b, floating(b, x), 1, None, None)
    deviations = b.aten.sqrt(b.aten.diagonal(matrix))
    return b.aten.squeeze(b.aten.clamp(matrix / b.aten.unsqueeze(deviations, 1) / deviations, -1, 1))


@in_f32
def _norm(b: TorchBuilder, x: AtenValue, p: float, dims: list[int], keepdim: bool) -> AtenValue:
    if p == 0:
        return b.to(b.aten.sum(b.to(x, DType.BOOL), dims, keepdim), x.dtype)
    if p == 2:
        return b.aten.sqrt(b.aten.sum(x * x, dims, keepdim))
    if p == math.inf:
        return b.aten.clamp(b.aten.amax(b.aten.abs(x), dims, keepdim), 0)  # The norm of nothing is 0.
    if p == -math.inf:
        return b.aten.amin(b.aten.abs(x), dims, keepdim)
    magnitudes = b.aten.abs(x)
    return (
        b.aten.sum(magnitudes, dims, keepdim)
        if p == 1
        else b.aten.sum(magnitudes**p, dims, keepdim) ** (1 / p)
    )


@decomposes("aten.linalg_vector_norm")
def vector_norm(
    b: TorchBuilder, x: AtenValue, p: float, dim: Dims, keepdim: bool, dtype: DType | None
) -> AtenValue:
    x = b.to(x, dtype or x.dtype)
    if not x.dtype.is_float:
        raise invalid(f"PyTorch has no norm of {x.dtype}")
    return _norm(b, x, p, _listed(dim), keepdim)


@decomposes("aten.norm.*", "aten.frobenius_norm.dim")
def norm(
    b: TorchBuilder,
    x: AtenValue,
    p: float | None = 2,
    dim: Dims = None,
    keepdim: bool = False,
    dtype: DType | None = None,
) -> AtenValue:
    return b.aten.linalg_vector_norm(x, 2 if p is None else p, _listed(dim), keepdim, dtype=dtype)


@decomposes("aten.dist", promote=Promote(skip=("p",)))
def dist(b: TorchBuilder, x: AtenValue, other: AtenValue, p: float) -> AtenValue:
    return b.aten.linalg_vector_norm(x - other, p)


@decomposes("aten.renorm")
@in_f32
def renorm(b: TorchBuilder, x: AtenValue, p: float, dim: int, maxnorm: AtenScalar) -> AtenValue:
    found = b.aten.linalg_vector_norm(x, p, [axis for axis in range(x.rank) if axis != x.axis(dim)], True)
    return x * b.aten.where(found > maxnorm, maxnorm / (found + 1e-7), 1)


@decomposes("aten.pairwise_distance")
def pairwise_distance(
    b: TorchBuilder, x1: AtenValue, x2: AtenValue, p: float, eps: float, keepdim: bool
) -> AtenValue:
    return b.aten.linalg_vector_norm(x1 - x2 + eps, p, [-1], keepdim)


@decomposes("aten.cosine_similarity", promote=FLOATING)
@in_f32
def cosine_similarity(b: TorchBuilder, x1: AtenValue, x2: AtenValue, dim: int, eps: float) -> AtenValue:
    x1, x2 = with_rank(b, x1, x2.rank), with_rank(b, x2, x1.rank)
    if x1.rank and not sizes.same(x1.shape[x1.axis(dim)], x2.shape[x1.axis(dim)]):
        # Only the axis that is summed needs broadcasting before the norms are taken.
        (size,) = broadcast_sizes(b, [[b.size(x1, dim)], [b.size(x2, dim)]])
        shape = [size if axis == x1.axis(dim) else -1 for axis in range(x1.rank)]
        x1, x2 = b.aten.expand(x1, shape), b.aten.expand(x2, shape)
    x1, x2 = (x / b.aten.clamp(b.aten.linalg_vector_norm(x, 2, [dim], True), eps) for x in (x1, x2))
    return b.aten.sum(x1 * x2, [dim])


@decomposes("aten.linalg_norm.*")
def matrix_or_vector_norm(
    b: TorchBuilder,
    x: AtenValue,
    ord: float | str | None,
    dim: list[int] | None,
    keepdim: bool,
    *,
    dtype: DType | None,
) -> AtenValue:
    if ord is not None and (x.rank if dim is None else len(dim)) == 2:
        return b.aten.linalg_matrix_norm(x, ord, dim or [0, 1], keepdim, dtype=dtype)
    if isinstance(ord, str):
        raise invalid(f"the norm of order {ord!r} needs two dimensions")
    return b.aten.linalg_vector_norm(x, 2 if ord is None else ord, dim, keepdim, dtype=dtype)


@decomposes("aten.argsort")
def argsort(b: TorchBuilder, x: AtenValue, dim: int, descending: bool) -> AtenValue:
    return b.aten.sort(x, dim, descending)[1]


@decomposes("aten.msort")
def msort(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.sort(x, 0)[0]
