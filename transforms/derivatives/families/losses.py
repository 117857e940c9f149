"""Losses and distances whose gradient is not that of their formula. The others decompose."""

import math
from typing import Any

from ....dialects.aten.schema import Schema
from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ...decompositions.families.backward_losses import for_each_loss
from ..table import Gradients, derivative
from .reductions import of_norm


@derivative("aten.binary_cross_entropy")
def binary_cross_entropy(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    target: AtenValue,
    weight: AtenValue | None,
    reduction: int,
) -> Gradients:
    each = for_each_loss(b, grad, x, reduction)
    return (
        lambda: b.aten.binary_cross_entropy_backward(grad, x, target, weight, reduction),
        lambda: -b.aten.logit(x) * (each if weight is None else each * weight),
    )


@derivative("aten.smooth_l1_loss", "aten.huber_loss", generic=True)
def rounded_l1(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    """The `abs` in its formula would give a second derivative of 0 for an error of 0."""
    slope = b.emit(f"{schema.op_name}_backward", grad, *arguments.values())
    return slope, lambda: -slope


@derivative("aten._cdist_forward", "aten._euclidean_dist")
def cdist(
    b: TorchBuilder,
    grad: AtenValue,
    x1: AtenValue,
    x2: AtenValue,
    p: float = 2,
    compute_mode: int | None = None,
    *,
    result: AtenValue,
) -> Gradients:
    differences = b.aten.unsqueeze(x1, -2) - b.aten.unsqueeze(x2, -3)
    each = _of_distances(b, grad, differences, p, result)
    return lambda: b.aten.sum(each, [-2]), lambda: -b.aten.sum(each, [-3])


@derivative("aten._pdist_forward")
def pdist(b: TorchBuilder, grad: AtenValue, x: AtenValue, p: float, *, result: AtenValue) -> Gradients:
    first, second = b.aten.unbind(b.aten.triu_indices(b.size(x, 0), b.size(x, 0), 1))
    each = _of_distances(
        b, grad, b.aten.index_select(x, 0, first) - b.aten.index_select(x, 0, second), p, result
    )
    return b.aten.index_add(b.aten.index_add(b.aten.zeros_like(x), 0, first, each), 0, second, -each)


def _of_distances(
    b: TorchBuilder, grad: AtenValue, differences: AtenValue, p: float, norms: AtenValue
) -> AtenValue:
    """Unlike in a norm, equal largest differences each get the whole gradient."""
    grad, norms = b.aten.unsqueeze(grad, -1), b.aten.unsqueeze(norms, -1)
    if p == math.inf:
        return grad * b.aten.sign(differences) * b.aten.eq(abs(differences), norms)
    return grad * of_norm(b, differences, p, norms)
