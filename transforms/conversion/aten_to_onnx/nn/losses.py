"""The CTC loss, which needs a loop. The other losses are decompositions."""

import math

from .....dialects.onnx.builder import Size, Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ....decompositions.families.losses import MEAN, NONE, check_reduction
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .layers import trailing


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
    check_reduction(reduction)
    if reduction == NONE:
        return b.reshape(losses, []) if missing_batch else losses
    if reduction == MEAN:
        return b.call("aten.mean", losses / b.cast(b.Max(lengths, 1), losses.dtype))
    return b.call("aten.sum", losses)
