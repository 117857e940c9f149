"""Sums, extremes and norms along axes."""

import math

from ....analysis.promotion import FLOATING
from ....dialects.aten.schema import Schema
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ...decompositions.families.reductions import Dims
from ...decompositions.pieces import product, total, unsqueezed
from ..table import Gradients, derivative


def _axes(x: AtenValue, dim: Dims) -> list[int]:
    listed = [dim] if isinstance(dim, int) else dim
    return sorted(map(x.axis, listed)) if listed and x.rank else list(range(x.rank))


def kept(b: TorchBuilder, reduced: AtenValue, x: AtenValue, dim: Dims) -> AtenValue:
    """With the rank of `x` again, so that the two broadcast."""
    return reduced if reduced.rank == x.rank else unsqueezed(b, reduced, _axes(x, dim))


@derivative("aten.sum", "aten.sum.dim_IntList", broadcasts=False)
def sum_(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: DType | None = None,
) -> Gradients:
    return grad if x.facts.shape is None and grad.facts.shape == () else kept(b, grad, x, dim)


@derivative("aten.mean", "aten.mean.dim", broadcasts=False)
def mean(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: DType | None = None,
) -> Gradients:
    if grad.facts.shape == () and x.facts.shape is None:
        return grad / b.aten.numel(x)
    return kept(b, grad, x, dim) / product([b.size(x, axis) for axis in _axes(x, dim)])


def _shared(b: TorchBuilder, grad: AtenValue, is_chosen: AtenValue, dim: Dims) -> AtenValue:
    return kept(b, grad, is_chosen, dim) / total(b, is_chosen, _axes(is_chosen, dim), keep=True) * is_chosen


def _is_or_nan(b: TorchBuilder, x: AtenValue, y: AtenValue) -> AtenValue:
    return b.aten.eq(x, y) | (b.aten.isnan(x) & b.aten.isnan(y))


@derivative("aten.amax", "aten.amin", broadcasts=False)
def extreme(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: Dims, keepdim: bool, *, result: AtenValue
) -> Gradients:
    return _shared(b, grad, b.aten.eq(x, kept(b, result, x, dim)), dim)


@derivative("aten.max", "aten.min", "aten.median", "aten.nanmedian", broadcasts=False)
def chosen_of_all(b: TorchBuilder, grad: AtenValue, x: AtenValue, *, result: AtenValue) -> Gradients:
    is_chosen = _is_or_nan(b, x, result)
    return b.aten.where(is_chosen, grad / b.aten.sum(is_chosen), 0)


@derivative(
    *("aten.max.dim", "aten.min.dim", "aten.median.dim", "aten.nanmedian.dim", "aten.kthvalue", "aten.mode"),
    generic=True,
    broadcasts=False,
)
def chosen_by_index(
    b: TorchBuilder,
    grad: tuple[AtenValue, None],
    schema: Schema,
    given: dict[str, AtenValue | int],
    *,
    result: tuple[AtenValue, AtenValue],
) -> Gradients:
    x, dim = given["self"], given["dim"]
    assert isinstance(x, AtenValue)
    if not x.rank or not isinstance(dim, int):
        return NotImplemented if x.rank else grad[0]
    indices, values = (kept(b, each, x, dim) for each in (result[1], grad[0]))
    return b.aten.scatter(b.aten.zeros_like(x), dim, indices, values)


@derivative("aten.logsumexp", promote=FLOATING, broadcasts=False)
def logsumexp(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: Dims, keepdim: bool, *, result: AtenValue
) -> Gradients:
    return kept(b, grad, x, dim) * b.aten.exp(x - kept(b, result, x, dim))


@derivative("aten.std", "aten.std.dim", "aten.std.correction", broadcasts=False)
def deviation(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    *,
    dim: Dims = None,
    unbiased: bool = True,
    correction: AtenScalar | None = None,
    keepdim: bool = False,
    result: AtenValue,
) -> Gradients:
    """It is 0 where all elements are equal."""
    axes, lost = _axes(x, dim), int(unbiased) if correction is None else correction
    freedom = b.aten.clamp(b.to(product([b.size(x, axis) for axis in axes]), x.dtype) - lost, 0)
    return kept(b, _over(b, grad, result), x, dim) * (x - b.aten.mean(x, axes, True)) / freedom


def _over(b: TorchBuilder, x: AtenValue, divisor: AtenValue) -> AtenValue:
    """0 where the divisor is, and so in the next derivative too."""
    is_zero = b.aten.eq(divisor, 0)
    return b.aten.where(is_zero, 0, x / b.aten.where(is_zero, 1, divisor))


@derivative("aten.linalg_vector_norm", broadcasts=False)
def vector_norm(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    p: float,
    dim: Dims,
    keepdim: bool,
    dtype: DType | None,
    *,
    result: AtenValue,
) -> Gradients:
    grad, norm = (kept(b, each, x, dim) for each in (grad, result))
    if math.isinf(p):
        return b.aten.sign(x) * _shared(b, grad, b.aten.eq(abs(x), norm) | b.aten.isnan(x), dim)
    return grad * of_norm(b, x, p, norm) if p else None


def of_norm(b: TorchBuilder, x: AtenValue, p: float, norm: AtenValue) -> AtenValue:
    """The slope of a norm of finite order. It is 0 for an element that is."""
    if p in (0, 1):
        return b.aten.sign(x) * p
    if p == 2:
        return _over(b, x, norm)
    is_flat = b.aten.eq(x, 0) | b.aten.eq(norm, 0)  # One zero makes a norm of negative order 0.
    share = b.aten.where(is_flat, 1, _over(b, abs(x), norm))
    return b.aten.where(is_flat, 0, b.aten.sign(x) * share ** (p - 1))
