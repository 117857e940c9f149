"""Running totals along an axis, and the product, whose derivative is made of them."""

import math

from xdsl.ir import SSAValue

from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ...decompositions.families.backward_movement import placed
from ..builder import GradientBuilder
from ..table import Gradients, derivative
from .reductions import kept


@derivative("aten.cummax", "aten.cummin", broadcasts=False)
def running_extreme(
    b: TorchBuilder,
    grad: tuple[AtenValue, None],
    x: AtenValue,
    dim: int,
    *,
    result: tuple[AtenValue, AtenValue],
) -> Gradients:
    return b.aten.scatter_add(b.aten.zeros_like(x), dim, result[1], grad[0]) if x.rank else grad[0]


def _from_the_end(b: TorchBuilder, x: AtenValue, dim: int) -> AtenValue:
    """Running sums, backward."""
    return b.aten.flip(b.aten.cumsum(b.aten.flip(x, [dim]), dim), [dim]) if x.rank else x


@derivative("aten.cumsum", broadcasts=False)
def cumsum(b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int, dtype: DType | None) -> Gradients:
    return _from_the_end(b, grad, dim)


def _nested_sums(b: GradientBuilder, terms: AtenValue, x: AtenValue, axis: int) -> AtenValue:
    """`s[i] = terms[i] + x[i + 1] * s[i + 1]`. Each round doubles how far ahead it has looked."""
    size = b.size(x, axis)

    def ahead(values: AtenValue, reach: AtenSize) -> AtenValue:
        return placed(b, b.aten.slice(values, axis, reach), axis, 0, size)

    def doubled(reach: AtenSize, sums: AtenValue, factors: AtenValue) -> tuple[AtenValue, AtenValue]:
        return sums + factors * ahead(sums, reach), factors * ahead(factors, reach)

    def trip(_: SSAValue, reach: SSAValue, sums: SSAValue, factors: SSAValue) -> list[SSAValue]:
        following = doubled(b.wrap(reach), b.wrap(sums), b.wrap(factors))
        return [b.on_ints("mul", reach, 2), *(b.refine(each, x.shape).ssa for each in following)]

    state = b.refine(terms, x.shape), ahead(x, 1)
    if isinstance(size, int):
        for done in range(max(size - 1, 0).bit_length()):
            state = doubled(2**done, *state)
        return state[0]
    rounds = b.aten.Int(b.aten.log2(b.to(size + 1, DType.F64)) + 1)
    return b.wrap(b.count_up(rounds.ssa, [b.constant(1), *(each.ssa for each in state)], trip)[1])


def _product_before(b: TorchBuilder, x: AtenValue, axis: int, dtype: DType | None = None) -> AtenValue:
    padded = b.aten.constant_pad_nd(x, [*[0, 0] * (x.rank - 1 - axis), 1, 0], 1)
    return b.aten.narrow(b.aten.cumprod(padded, axis, dtype=dtype), axis, 0, b.size(x, axis))


@derivative("aten.cumprod", broadcasts=False)
def cumprod(
    b: GradientBuilder, grad: AtenValue, x: AtenValue, dim: int, dtype: DType | None, *, result: AtenValue
) -> Gradients:
    """A product can be divided by all but a zero, which gets the products that leave it out."""
    if not x.rank:
        return grad
    x, axis, is_zero = b.to(x, grad.dtype), x.axis(dim), b.aten.eq(x, 0)
    divided = _from_the_end(b, grad * result, axis) / b.aten.where(is_zero, 1, x)
    return b.aten.where(is_zero, _product_before(b, x, axis) * _nested_sums(b, grad, x, axis), divided)


@derivative("aten.prod", "aten.prod.dim_int", broadcasts=False)
def prod(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    dtype: DType | None = None,
) -> Gradients:
    """The product of the elements before each, times that of those after it. No zero is divided by."""
    if not x.rank:
        return grad
    line, axis = (b.aten.flatten(x), 0) if dim is None else (x, x.axis(dim))
    after = b.aten.flip(_product_before(b, b.aten.flip(line, [axis]), axis, dtype), [axis])
    others = _product_before(b, line, axis, dtype) * after
    return kept(b, grad, x, dim) * b.aten.reshape(others, b.sizes(x))


@derivative("aten.logcumsumexp", "aten._logcumsumexp", broadcasts=False)
def logcumsumexp(b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int, *, result: AtenValue) -> Gradients:
    """The sums are of logarithms, lest they overflow, and so are taken for each sign apart."""

    def of_positive(part: AtenValue) -> AtenValue:
        logs = b.aten.where(part > 0, b.aten.log(b.aten.where(part > 0, part, 1)) - result, -math.inf)
        return b.aten.exp(b.aten.flip(b.aten.logcumsumexp(b.aten.flip(logs, [dim]), dim), [dim]) + x)

    return of_positive(grad) - of_positive(-grad) if x.rank else grad
