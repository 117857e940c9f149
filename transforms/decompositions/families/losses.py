"""Loss functions."""

import math

from ....analysis.promotion import COMMON, FLOATING, Promote
from ....ir import sizes
from ....support.diagnostics import invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ..pieces import (
    EXACT_SOFTPLUS,
    in_f32,
    least,
    scaled,
    total,
    trailing,
    viewed,
    with_rank,
)
from ..table import decomposes

NONE, MEAN, SUM = range(3)
"""PyTorch's numbers for `reduction`."""


def check_reduction(reduction: int) -> None:
    if reduction not in (NONE, MEAN, SUM):
        raise invalid(f"the reduction {reduction} is none of 0 (none), 1 (mean) and 2 (sum)")


def _reduced(b: TorchBuilder, losses: AtenValue, reduction: int, count: AtenValue | None = None) -> AtenValue:
    """The mean is over `count`, or else over all the elements."""
    check_reduction(reduction)
    if reduction == MEAN:
        return b.aten.mean(losses) if count is None else b.aten.sum(losses) / count
    return b.aten.sum(losses) if reduction == SUM else losses


def _weighted(b: TorchBuilder, x: AtenValue, weight: AtenValue | None) -> AtenValue:
    return x if weight is None else scaled(b, x, weight)


def _hinge(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.clamp(x, 0)


@decomposes("aten.l1_loss", promote=COMMON)
@in_f32
def l1_loss(b: TorchBuilder, x: AtenValue, target: AtenValue, reduction: int) -> AtenValue:
    return _reduced(b, b.aten.abs(x - target), reduction)


@decomposes("aten.mse_loss", promote=COMMON)
@in_f32
def mse_loss(b: TorchBuilder, x: AtenValue, target: AtenValue, reduction: int) -> AtenValue:
    error = x - target
    return _reduced(b, error * error, reduction)


@decomposes("aten.smooth_l1_loss", promote=COMMON)
@in_f32
def smooth_l1_loss(
    b: TorchBuilder, x: AtenValue, target: AtenValue, reduction: int, beta: float
) -> AtenValue:
    error = b.aten.abs(x - target)
    losses = b.aten.where(error < beta, error * error * (0.5 / beta), error - beta / 2) if beta else error
    return _reduced(b, losses, reduction)


@decomposes("aten.huber_loss", promote=COMMON)
@in_f32
def huber_loss(b: TorchBuilder, x: AtenValue, target: AtenValue, reduction: int, delta: float) -> AtenValue:
    return smooth_l1_loss(b, x, target, reduction, delta) * delta


@decomposes("aten.soft_margin_loss")
@in_f32
def soft_margin_loss(b: TorchBuilder, x: AtenValue, target: AtenValue, reduction: int) -> AtenValue:
    return _reduced(b, b.aten.log1p(b.aten.exp(scaled(b, -x, target))), reduction)


@decomposes("aten.binary_cross_entropy")
@in_f32
def binary_cross_entropy(
    b: TorchBuilder, x: AtenValue, target: AtenValue, weight: AtenValue | None, reduction: int
) -> AtenValue:
    yes, no = (b.aten.clamp(log, -100) for log in (b.aten.log(x), b.aten.log1p(-x)))  # The loss stays finite.
    return _reduced(b, _weighted(b, (target - 1) * no - target * yes, weight), reduction)


@decomposes("aten.binary_cross_entropy_with_logits")
@in_f32
def binary_cross_entropy_with_logits(
    b: TorchBuilder,
    x: AtenValue,
    target: AtenValue,
    weight: AtenValue | None,
    pos_weight: AtenValue | None,
    reduction: int,
) -> AtenValue:
    surprise = b.to(b.aten.softplus(-x, 1, EXACT_SOFTPLUS), target.dtype)
    if pos_weight is not None:
        surprise = surprise * ((b.to(pos_weight, target.dtype) - 1) * target + 1)
    return _reduced(b, _weighted(b, scaled(b, 1 - target, x) + surprise, weight), reduction)


@decomposes("aten.kl_div", promote=COMMON)
@in_f32
def kl_div(b: TorchBuilder, x: AtenValue, target: AtenValue, reduction: int, log_target: bool) -> AtenValue:
    losses = b.aten.exp(target) * (target - x) if log_target else b.aten.xlogy(target, target) - target * x
    return _reduced(b, losses, reduction)


@decomposes("aten.poisson_nll_loss", promote=FLOATING)
@in_f32
def poisson_nll_loss(
    b: TorchBuilder, x: AtenValue, target: AtenValue, log_input: bool, full: bool, eps: float, reduction: int
) -> AtenValue:
    losses = b.aten.exp(x) - target * x if log_input else x - target * b.aten.log(x + eps)
    if full:
        stirling = target * b.aten.log(target) - target + b.aten.log(target * math.tau) * 0.5
        losses = losses + b.aten.where(target <= 1, 0, stirling)
    return _reduced(b, losses, reduction)


@decomposes("aten.margin_ranking_loss", promote=FLOATING)
@in_f32
def margin_ranking_loss(
    b: TorchBuilder, first: AtenValue, second: AtenValue, target: AtenValue, margin: float, reduction: int
) -> AtenValue:
    return _reduced(b, _hinge(b, margin - target * (first - second)), reduction)


@decomposes("aten.hinge_embedding_loss", promote=Promote(floating=True, skip=("target",)))
@in_f32
def hinge_embedding_loss(
    b: TorchBuilder, x: AtenValue, target: AtenValue, margin: float, reduction: int
) -> AtenValue:
    label = b.to(target, x.dtype)
    apart = b.aten.where(b.aten.eq(label, 1), 0, _hinge(b, margin - x))
    return _reduced(b, apart + b.aten.where(b.aten.eq(label, -1), 0, x), reduction)


@decomposes("aten.cosine_embedding_loss", promote=Promote(floating=True, skip=("target",)))
@in_f32
def cosine_embedding_loss(
    b: TorchBuilder, first: AtenValue, second: AtenValue, target: AtenValue, margin: float, reduction: int
) -> AtenValue:
    squares = [total(b, each * each, [-1]) + 1e-12 for each in (first, second)]
    cosine = total(b, first * second, [-1]) / b.aten.sqrt(squares[0] * squares[1])
    label = b.to(target, first.dtype)
    apart = b.aten.where(b.aten.eq(label, -1), _hinge(b, cosine - margin), 0)
    return _reduced(b, b.aten.where(b.aten.eq(label, 1), 1 - cosine, apart), reduction)


@decomposes("aten.triplet_margin_loss")
def triplet_margin_loss(
    b: TorchBuilder,
    anchor: AtenValue,
    positive: AtenValue,
    negative: AtenValue,
    margin: float,
    p: float,
    eps: float,
    swap: bool,
    reduction: int,
) -> AtenValue:
    def distance(first: AtenValue, second: AtenValue) -> AtenValue:
        return b.aten.pairwise_distance(first, second, p, eps)

    far = distance(anchor, negative)
    far = b.aten.minimum(far, distance(positive, negative)) if swap else far
    return _reduced(b, _hinge(b, distance(anchor, positive) + margin - far), reduction)


def _class_axis(x: AtenValue, target: AtenValue) -> int:
    axis = min(x.rank - 1, 1)
    others = (*x.shape[:axis], *x.shape[axis + 1 :])
    single = x.rank == 1 and target.rank == 1  # PyTorch lets the one label be in a list.
    if axis < 0 or not (single or len(others) == target.rank) or any(map(sizes.differ, others, target.shape)):
        raise invalid(f"the target {target} does not fit the scores {x}")
    return axis


@decomposes("aten.nll_loss_forward", "aten.nll_loss2d_forward")
@in_f32
def nll_loss_forward(
    b: TorchBuilder,
    x: AtenValue,
    target: AtenValue,
    weight: AtenValue | None,
    reduction: int,
    ignore_index: AtenSize,
) -> tuple[AtenValue, AtenValue]:
    """The loss, and the total weight of the targets."""
    axis = _class_axis(x, target)
    target = b.to(target if axis else viewed(b, target, []), DType.I64)
    ignored = b.aten.eq(target, ignore_index)
    label = b.aten.where(ignored, 0, target)
    if not sizes.differ(x.shape[axis], 0):  # Without classes, ignored labels get one to read in vain.
        missing = [0, 1 - least(b, b.size(x, axis), 1)]
        x = b.aten.constant_pad_nd(x, [*[0, 0] * (x.rank - 1 - axis), *missing])
        weight = None if weight is None else b.aten.constant_pad_nd(weight, missing)
    picked = b.aten.squeeze(b.aten.gather(x, axis, b.aten.unsqueeze(label, axis)), axis)
    weights = b.aten.where(ignored, 0, b.to(1, x.dtype) if weight is None else b.aten.index(weight, [label]))
    count = b.to(0, x.dtype) if reduction == NONE and axis else b.aten.sum(weights)
    return _reduced(b, b.aten.where(ignored, 0, -picked * weights), reduction, count), count


@decomposes("aten.nll_loss", "aten.nll_loss2d", "aten.nll_loss_nd")
def nll_loss(
    b: TorchBuilder,
    x: AtenValue,
    target: AtenValue,
    weight: AtenValue | None,
    reduction: int,
    ignore_index: AtenSize,
) -> AtenValue:
    return nll_loss_forward(b, x, target, weight, reduction, ignore_index)[0]


@decomposes("aten.cross_entropy_loss")
@in_f32
def cross_entropy(
    b: TorchBuilder,
    x: AtenValue,
    target: AtenValue,
    weight: AtenValue | None,
    reduction: int,
    ignore_index: AtenSize,
    label_smoothing: float,
) -> AtenValue:
    axis = x.axis(min(x.rank - 1, 1))
    logs, classes = b.aten.log_softmax(x, axis), b.to(b.size(x, axis), x.dtype)
    weighted = _weighted(b, logs, None if weight is None else trailing(b, weight, x.rank - 1 - axis))
    if target.dtype.is_float:  # A probability for each class.
        if label_smoothing > 0:
            target = target * (1 - label_smoothing) + label_smoothing / b.to(classes, target.dtype)
        loss = _reduced(b, -total(b, weighted * target, [axis]), reduction)
        if reduction == MEAN and not sizes.differ(x.shape[axis], 0):  # The mean over no classes is NaN.
            loss = loss * b.aten.where(classes > 0, b.to(1, loss.dtype), math.nan)
        return loss
    loss, count = nll_loss_forward(b, logs, target, weight, reduction, ignore_index)
    if label_smoothing <= 0:  # PyTorch takes a negative one for none.
        return loss
    uniform = b.aten.where(b.aten.eq(b.to(target, DType.I64), ignore_index), 0, -total(b, weighted, [axis]))
    return loss * (1 - label_smoothing) + _reduced(b, uniform, reduction, count) * (label_smoothing / classes)


def _as_rows(b: TorchBuilder, x: AtenValue) -> AtenValue:
    if x.rank > 2:
        raise invalid(f"expected at most a batch and classes, found {x}")
    return with_rank(b, x, 2)


@decomposes("aten.multi_margin_loss")
@in_f32
def multi_margin_loss(
    b: TorchBuilder,
    x: AtenValue,
    target: AtenValue,
    p: int,
    margin: float,
    weight: AtenValue | None,
    reduction: int,
) -> AtenValue:
    rows = _as_rows(b, x)
    count, classes = b.sizes(rows)
    label = b.aten.reshape(target, [count, 1])
    excess = margin - b.aten.gather(rows, 1, label) + rows
    excess = b.aten.where((excess > 0) & b.aten.ne(b.aten.arange(classes), label), excess, 0)
    weight = None if weight is None else b.aten.index(weight, [label])
    losses = total(b, _weighted(b, excess if p == 1 else excess * excess, weight), [1]) / classes
    return _reduced(b, losses if target.rank else viewed(b, losses, []), reduction)


@decomposes("aten.multilabel_margin_loss_forward")
@in_f32
def multilabel_margin_loss_forward(
    b: TorchBuilder, x: AtenValue, target: AtenValue, reduction: int
) -> tuple[AtenValue, AtenValue]:
    """The loss, and which classes are targets. A row's targets end at its first negative entry."""
    rows, labels = _as_rows(b, x), _as_rows(b, target)
    classes = b.size(rows, 1)
    listed = trailing(b, b.aten.eq(b.aten.cumsum(labels < 0, 1), 0), 1)
    is_target = b.aten.any(listed & b.aten.eq(trailing(b, labels, 1), b.aten.arange(classes)), 1)
    excess = 1 - trailing(b, b.aten.gather(rows, 1, b.aten.clamp(labels, 0)), 1) + b.aten.unsqueeze(rows, 1)
    counted = listed & b.aten.unsqueeze(~is_target, 1) & (excess > 0)
    losses = total(b, b.aten.where(counted, excess, 0), [1, 2]) / classes
    loss = _reduced(b, losses if x.rank == 2 else viewed(b, losses, []), reduction)
    return loss, viewed(b, b.to(is_target, x.dtype), b.sizes(target))


@decomposes("aten.multilabel_margin_loss")
def multilabel_margin_loss(b: TorchBuilder, x: AtenValue, target: AtenValue, reduction: int) -> AtenValue:
    return multilabel_margin_loss_forward(b, x, target, reduction)[0]
