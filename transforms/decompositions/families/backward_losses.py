"""The backward ops of loss functions."""

from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ..table import decomposes
from .losses import MEAN, check_reduction

_LEAST_SPREAD = 1e-12


def for_each_loss(b: TorchBuilder, grad: AtenValue, x: AtenValue, reduction: int) -> AtenValue:
    """The gradient of the losses, one for each element of `x`, before they were reduced."""
    check_reduction(reduction)
    return grad / b.aten.numel(x) if reduction == MEAN else grad


@decomposes("aten.mse_loss_backward")
def mse(b: TorchBuilder, grad: AtenValue, x: AtenValue, target: AtenValue, reduction: int) -> AtenValue:
    return for_each_loss(b, grad, x, reduction) * (x - target) * 2


@decomposes("aten.huber_loss_backward")
def huber(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, target: AtenValue, reduction: int, delta: float
) -> AtenValue:
    error = x - target  # Unlike a clamp, the `where` gives a second derivative of 0 at delta.
    slope = b.aten.where(abs(error) >= delta, b.aten.sign(error) * delta, error)
    return for_each_loss(b, grad, error, reduction) * slope


@decomposes("aten.smooth_l1_loss_backward")
def smooth_l1(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, target: AtenValue, reduction: int, beta: float
) -> AtenValue:
    if beta == 0:
        return for_each_loss(b, grad, error := x - target, reduction) * b.aten.sign(error)
    return huber(b, grad, x, target, reduction, beta) / beta


@decomposes("aten.soft_margin_loss_backward")
def soft_margin(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, target: AtenValue, reduction: int
) -> AtenValue:
    return -for_each_loss(b, grad, x, reduction) * target * b.aten.sigmoid(-x * target)


@decomposes("aten.binary_cross_entropy_backward")
def binary_cross_entropy(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    target: AtenValue,
    weight: AtenValue | None,
    reduction: int,
) -> AtenValue:
    found = for_each_loss(b, grad, x, reduction) * (x - target) / b.aten.clamp((1 - x) * x, _LEAST_SPREAD)
    return found if weight is None else found * weight


@decomposes("aten.nll_loss_backward", "aten.nll_loss2d_backward")
def nll(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    target: AtenValue,
    weight: AtenValue | None,
    reduction: int,
    ignore_index: AtenSize,
    total_weight: AtenValue,
) -> AtenValue:
    check_reduction(reduction)
    counts = b.aten.ne(target, ignore_index)
    classes = b.to(b.aten.where(counts, target, 0), DType.I64)
    share = -grad / total_weight if reduction == MEAN else -grad
    share = b.aten.where(counts, share if weight is None else share * b.aten.take(weight, classes), 0)
    shape = [b.size(x, axis) if x.rank > 1 and axis != 1 else 1 for axis in range(x.rank)]
    classes, share = (b.aten.reshape(each, shape) for each in (classes, share))
    return b.aten.scatter(b.aten.zeros_like(x), min(x.rank - 1, 1), classes, share)
