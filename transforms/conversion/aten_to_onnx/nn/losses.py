"""Loss functions."""

import math

from .....analysis.promotion import COMMON, FLOATING, Promote
from .....dialects.onnx.builder import Scalar, Size, Value
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f32, scaled
from ..shape.padding import pad_axes
from .layers import total, trailing

NONE, MEAN, SUM = range(3)
"""PyTorch's numbers for `reduction`."""


def reduced(b: OnnxBuilder, losses: Value, reduction: int, count: Scalar | None = None) -> Value:
    """The mean is over `count`, or else over all the elements."""
    if reduction not in (NONE, MEAN, SUM):
        raise invalid(f"the reduction {reduction} is none of 0 (none), 1 (mean) and 2 (sum)")
    if reduction == NONE:
        return losses
    summed = b.call("aten.sum", losses)
    if reduction == SUM:
        return summed
    return summed / b.cast(b.numel(losses) if count is None else count, summed.dtype)


def _weighted(b: OnnxBuilder, x: Value, weight: Value | None) -> Value:
    return x if weight is None else scaled(b, x, weight)


def _hinge(b: OnnxBuilder, x: Value) -> Value:
    return b.Where(x < 0, 0, x)


@lowers("aten.l1_loss", promote=COMMON)
@in_f32
def l1_loss(b: OnnxBuilder, x: Value, target: Value, reduction: int) -> Value:
    return reduced(b, b.Abs(x - target), reduction)


@lowers("aten.mse_loss", promote=COMMON)
@in_f32
def mse_loss(b: OnnxBuilder, x: Value, target: Value, reduction: int) -> Value:
    error = x - target
    return reduced(b, error * error, reduction)


@lowers("aten.smooth_l1_loss", promote=COMMON)
@in_f32
def smooth_l1_loss(b: OnnxBuilder, x: Value, target: Value, reduction: int, beta: float) -> Value:
    error = b.Abs(x - target)
    losses = b.Where(error < beta, error * error * (0.5 / beta), error - beta / 2) if beta else error
    return reduced(b, losses, reduction)


@lowers("aten.huber_loss", promote=COMMON)
@in_f32
def huber_loss(b: OnnxBuilder, x: Value, target: Value, reduction: int, delta: float) -> Value:
    return smooth_l1_loss(b, x, target, reduction, delta) * delta


@lowers("aten.soft_margin_loss")
@in_f32
def soft_margin_loss(b: OnnxBuilder, x: Value, target: Value, reduction: int) -> Value:
    return reduced(b, b.log1p(b.Exp(scaled(b, -x, target))), reduction)


@lowers("aten.binary_cross_entropy")
@in_f32
def binary_cross_entropy(
    b: OnnxBuilder, x: Value, target: Value, weight: Value | None, reduction: int
) -> Value:
    yes, no = (b.Max(log, -100) for log in (b.Log(x), b.log1p(-x)))  # PyTorch keeps the loss finite.
    return reduced(b, _weighted(b, (target - 1) * no - target * yes, weight), reduction)


@lowers("aten.binary_cross_entropy_with_logits")
@in_f32
def binary_cross_entropy_with_logits(
    b: OnnxBuilder, x: Value, target: Value, weight: Value | None, pos_weight: Value | None, reduction: int
) -> Value:
    surprise = b.cast(b.Softplus(-x), target.dtype)
    if pos_weight is not None:
        surprise = surprise * ((b.cast(pos_weight, target.dtype) - 1) * target + 1)
    return reduced(b, _weighted(b, scaled(b, 1 - target, x) + surprise, weight), reduction)


@lowers("aten.kl_div", promote=COMMON)
@in_f32
def kl_div(b: OnnxBuilder, x: Value, target: Value, reduction: int, log_target: bool) -> Value:
    if log_target:
        return reduced(b, b.Exp(target) * (target - x), reduction)
    return reduced(b, b.call("aten.xlogy.Tensor", target, target) - target * x, reduction)


@lowers("aten.poisson_nll_loss", promote=FLOATING)
@in_f32
def poisson_nll_loss(
    b: OnnxBuilder, x: Value, target: Value, log_input: bool, full: bool, eps: float, reduction: int
) -> Value:
    losses = b.Exp(x) - target * x if log_input else x - target * b.Log(x + eps)
    if full:
        stirling = target * b.Log(target) - target + b.Log(target * (2 * math.pi)) * 0.5
        losses = losses + b.Where(target <= 1, 0, stirling)
    return reduced(b, losses, reduction)


@lowers("aten.margin_ranking_loss", promote=FLOATING)
@in_f32
def margin_ranking_loss(
    b: OnnxBuilder, first: Value, second: Value, target: Value, margin: float, reduction: int
) -> Value:
    return reduced(b, _hinge(b, margin - target * (first - second)), reduction)


@lowers("aten.hinge_embedding_loss", promote=Promote(floating=True, skip=("target",)))
@in_f32
def hinge_embedding_loss(b: OnnxBuilder, x: Value, target: Value, margin: float, reduction: int) -> Value:
    label = b.cast(target, x.dtype)
    apart, close = b.Where(b.Equal(label, 1), 0, _hinge(b, margin - x)), b.Where(b.Equal(label, -1), 0, x)
    return reduced(b, apart + close, reduction)


@lowers("aten.cosine_embedding_loss", promote=Promote(floating=True, skip=("target",)))
@in_f32
def cosine_embedding_loss(
    b: OnnxBuilder, first: Value, second: Value, target: Value, margin: float, reduction: int
) -> Value:
    squares = [total(b, each * each, [-1]) + 1e-12 for each in (first, second)]
    cosine, label = (
        total(b, first * second, [-1]) / b.Sqrt(squares[0] * squares[1]),
        b.cast(target, first.dtype),
    )
    apart = b.Where(b.Equal(label, -1), _hinge(b, cosine - margin), 0)
    return reduced(b, b.Where(b.Equal(label, 1), 1 - cosine, apart), reduction)


@lowers("aten.triplet_margin_loss", promote=FLOATING)
def triplet_margin_loss(
    b: OnnxBuilder,
    anchor: Value,
    positive: Value,
    negative: Value,
    margin: float,
    p: float,
    eps: float,
    swap: bool,
    reduction: int,
) -> Value:
    def distance(first: Value, second: Value) -> Value:
        return b.call("aten.pairwise_distance", first, second, p, eps)

    far = distance(anchor, negative)
    far = b.call("aten.minimum", far, distance(positive, negative)) if swap else far
    return reduced(b, _hinge(b, distance(anchor, positive) + margin - far), reduction)


def _class_axis(x: Value, target: Value) -> int:
    axis = min(x.rank - 1, 1)
    others = (*x.shape[:axis], *x.shape[axis + 1 :])
    single = x.rank == 1 and target.rank == 1  # PyTorch lets the one label be in a list.
    if axis < 0 or not (single or len(others) == target.rank) or any(map(sizes.differ, others, target.shape)):
        raise invalid(f"the target {target.facts.info} does not fit the scores {x.facts.info}")
    return axis


@lowers("aten.nll_loss_forward", "aten.nll_loss2d_forward")
@in_f32
def nll_loss_forward(
    b: OnnxBuilder, x: Value, target: Value, weight: Value | None, reduction: int, ignore_index: Size
) -> tuple[Value, Value]:
    """The loss, and the total weight of the targets."""
    axis = _class_axis(x, target)
    target = b.cast(target if axis else b.reshape(target, []), DType.I64)
    ignored = b.Equal(target, ignore_index)
    label = b.Where(ignored, 0, target)
    if not sizes.differ(x.shape[axis], 0):  # Without classes, ignored labels get one to read in vain.
        missing = 0, 1 - b.minimum(b.size(x, axis), 1)
        x = pad_axes(b, x, {axis: missing})
        weight = None if weight is None else pad_axes(b, weight, {0: missing})
    picked = b.squeeze(b.GatherElements(x, b.unsqueeze(label, [axis]), axis=axis), [axis])
    weights = b.Where(ignored, 0, b.constant(1, x.dtype) if weight is None else b.Gather(weight, label))
    count = b.constant(0, x.dtype) if reduction == NONE and axis else reduced(b, weights, SUM)
    return reduced(b, b.Where(ignored, 0, -picked * weights), reduction, count), count


@lowers("aten.nll_loss", "aten.nll_loss2d", "aten.nll_loss_nd")
def nll_loss(
    b: OnnxBuilder, x: Value, target: Value, weight: Value | None, reduction: int, ignore_index: Size
) -> Value:
    return nll_loss_forward(b, x, target, weight, reduction, ignore_index)[0]


@lowers("aten.cross_entropy_loss")
@in_f32
def cross_entropy(
    b: OnnxBuilder,
    x: Value,
    target: Value,
    weight: Value | None,
    reduction: int,
    ignore_index: Size,
    label_smoothing: float,
) -> Value:
    axis = x.axis(min(x.rank - 1, 1))
    logs, classes = b.call("aten.log_softmax.int", x, axis), b.cast(b.size(x, axis), x.dtype)
    weighted = _weighted(b, logs, None if weight is None else trailing(b, weight, x.rank - 1 - axis))
    if target.dtype.is_float:  # A probability for each class.
        if label_smoothing:
            target = target * (1 - label_smoothing) + label_smoothing / b.cast(classes, target.dtype)
        loss = reduced(b, -total(b, b.call("aten.mul.Tensor", weighted, target), [axis]), reduction)
        if reduction == MEAN and not sizes.differ(x.shape[axis], 0):  # The mean over no classes is NaN.
            loss = loss * b.Where(classes > 0, b.cast(1, loss.dtype), b.cast(math.nan, loss.dtype))
        return loss
    loss, count = nll_loss_forward(b, logs, target, weight, reduction, ignore_index)
    if not label_smoothing:
        return loss
    uniform = b.Where(b.Equal(b.cast(target, DType.I64), ignore_index), 0, -total(b, weighted, [axis]))
    return loss * (1 - label_smoothing) + reduced(b, uniform, reduction, count) * (label_smoothing / classes)


def _as_rows(b: OnnxBuilder, x: Value) -> Value:
    if x.rank > 2:
        raise invalid(f"expected at most a batch and classes, found {x.facts.info}")
    return b.unsqueeze(x, range(2 - x.rank))


@lowers("aten.multi_margin_loss")
@in_f32
def multi_margin_loss(
    b: OnnxBuilder, x: Value, target: Value, p: int, margin: float, weight: Value | None, reduction: int
) -> Value:
    rows = _as_rows(b, x)
    count, classes = b.sizes(rows)
    label = b.reshape(target, [count, 1])
    excess = margin - b.GatherElements(rows, label, axis=1) + rows
    excess = b.Where((excess > 0) & ~b.Equal(b.arange(classes), label), excess, 0)
    terms = _weighted(
        b, excess if p == 1 else excess * excess, None if weight is None else b.Gather(weight, label)
    )
    losses = total(b, terms, [1]) / b.cast(classes, x.dtype)
    return reduced(b, losses if target.rank else b.reshape(losses, []), reduction)


@lowers("aten.multilabel_margin_loss_forward")
@in_f32
def multilabel_margin_loss_forward(
    b: OnnxBuilder, x: Value, target: Value, reduction: int
) -> tuple[Value, Value]:
    """The loss, and which classes are targets. A row's targets end at its first negative entry."""
    rows, labels = _as_rows(b, x), _as_rows(b, target)
    classes = b.size(rows, 1)
    listed = b.Equal(b.CumSum(b.cast(labels < 0, DType.I64), 1), 0)
    hits = trailing(b, listed, 1) & b.Equal(trailing(b, labels, 1), b.arange(classes))
    is_target = total(b, b.cast(hits, x.dtype), [1]) > 0
    excess = 1 - trailing(b, b.GatherElements(rows, b.Max(labels, 0), axis=1), 1) + b.unsqueeze(rows, [1])
    counted = trailing(b, listed, 1) & b.unsqueeze(~is_target, [1]) & (excess > 0)
    losses = total(b, b.Where(counted, excess, 0), [1, 2]) / b.cast(classes, x.dtype)
    loss = reduced(b, losses if x.rank == 2 else b.reshape(losses, []), reduction)
    return loss, b.reshape(b.cast(is_target, x.dtype), b.sizes(target))


@lowers("aten.multilabel_margin_loss")
def multilabel_margin_loss(b: OnnxBuilder, x: Value, target: Value, reduction: int) -> Value:
    return multilabel_margin_loss_forward(b, x, target, reduction)[0]


def _log_add(b: OnnxBuilder, *terms: Value) -> Value:
    top = b.Max(*terms)
    top = b.Where(b.Equal(top, -math.inf), 0, top)
    first, *rest = (b.Exp(term - top) for term in terms)
    return b.Log(sum(rest, first)) + top


def _ctc_states(b: OnnxBuilder, targets: Value, lengths: Value, blank: int) -> Value:
    """[batch, state]: each row's labels, with a blank before, between and after them."""
    longest = b.ReduceMax(b.concat([lengths, b.constant([0])], 0), keepdims=0)
    state = b.arange(2 * longest + 1)
    starts = (
        b.CumSum(lengths, 0, exclusive=1)
        if targets.rank == 1
        else b.arange(b.size(targets, 0)) * b.size(targets, 1)
    )
    is_label = b.Equal(state % 2, 1) & (state / 2 < trailing(b, lengths, 1))
    labels = b.concat([b.reshape(b.cast(targets, DType.I64), [b.numel(targets)]), b.constant([blank])], 0)
    return b.Gather(labels, b.Where(is_label, trailing(b, starts, 1) + state / 2, -1))


@lowers("aten.ctc_loss.IntList", "aten.ctc_loss.Tensor")
def ctc_loss(
    b: OnnxBuilder,
    log_probs: Value,
    targets: Value,
    input_lengths: list[Size] | Value,
    target_lengths: list[Size] | Value,
    blank: int,
    reduction: int,
    zero_infinity: bool,
) -> Value:
    """The forward algorithm: a loop over time carries the log-probability of having reached each state."""
    if log_probs.rank not in (2, 3) or targets.rank not in (1, 2):
        raise invalid(f"the targets {targets.facts.info} do not fit the scores {log_probs.facts.info}")
    missing_batch = [1] * (3 - log_probs.rank)
    logs = b.unsqueeze(log_probs, missing_batch)
    steps, lengths = (
        b.reshape(b.cast(each, DType.I64) if isinstance(each, Value) else b.vector(each), [b.size(logs, 1)])
        for each in (input_lengths, target_lengths)
    )
    states = _ctc_states(b, targets, lengths, blank)

    def earlier(x: Value, by: int, fill: float) -> Value:
        return b.slice(b.Pad(x, [0, by, 0, 0], b.constant(fill, x.dtype)), 1, 0, -by)

    repeats = b.Equal(states, earlier(states, 2, blank))

    def advance(time: Value, reached: Value) -> list[Value]:
        skipping = b.Where(repeats, -math.inf, earlier(reached, 2, -math.inf))
        emitted = b.GatherElements(b.Gather(logs, time), states, axis=1)
        following = _log_add(b, reached, earlier(reached, 1, -math.inf), skipping) + emitted
        return [b.Where(trailing(b, time < steps, 1), following, reached)]

    first = b.Where(b.Equal(b.arange(b.size(states, 1)), 0), b.constant(0, logs.dtype), -math.inf)
    (reached,) = b.loop(b.size(logs, 0), [b.expand(first, b.sizes(states))], advance)
    either_end = _log_add(b, reached, earlier(reached, 1, -math.inf))
    losses = -b.squeeze(b.GatherElements(either_end, trailing(b, 2 * lengths, 1), axis=1), [1])
    if zero_infinity:
        losses = b.Where(b.Equal(losses, math.inf), 0, losses)
    if reduction == MEAN:
        losses = losses / b.cast(b.Max(lengths, 1), losses.dtype)
    return reduced(b, b.reshape(losses, []) if missing_batch else losses, reduction)
