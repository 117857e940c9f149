"""Softmax, the normalisations and dropout. Attention has its gradient from its decomposition.

The statistics that an op returns are mostly constants to autograd. So the rules compute them
again, and a second derivative sees how they vary.
"""

from collections.abc import Sequence
from typing import Any

from ....dialects.aten.schema import Schema
from ....support.diagnostics import CompileError
from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ...decompositions.families import backward_normalization as backward
from ...decompositions.families.backward_movement import dropout_backward
from ...decompositions.families.backward_normalization import Norm, per_channel
from ...decompositions.families.normalization import Moments, all_but_channels, rms_epsilon
from ...decompositions.pieces import widened
from ..table import Gradients, derivative

Several = tuple[AtenValue | None, ...]


@derivative("aten.softmax.int", "aten._softmax", "aten._safe_softmax", generic=True, broadcasts=False)
def softmax(
    b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any], *, result: AtenValue
) -> Gradients:
    return backward.softmax_backward(b, grad, result, arguments["dim"])


@derivative("aten.log_softmax.int", "aten._log_softmax", generic=True, broadcasts=False)
def log_softmax(
    b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any], *, result: AtenValue
) -> Gradients:
    return backward.log_softmax_backward(b, grad, result, arguments["dim"])


def _statistics(
    b: TorchBuilder, x: AtenValue, axes: Sequence[int], eps: float
) -> tuple[AtenValue, AtenValue]:
    mean, _, variance = Moments.of(b, x, axes)
    return mean, b.aten.rsqrt(variance + eps)


@derivative("aten.native_layer_norm", generic=True, broadcasts=False)
def layer_norm(b: TorchBuilder, grad: Several, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    x, shape, weight, _, eps = arguments.values()
    if grad[0] is None:
        return None, None, None
    axes = range(x.rank - len(shape), x.rank)
    return Norm(b, grad[0], x, *_statistics(b, x, axes, eps), axes, range(axes.start)).gradients(weight)


@derivative("aten.rms_norm", generic=True, broadcasts=False)
def rms_norm(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    x, shape, weight, eps = arguments.values()
    x, axes = widened(b, x), range(x.rank - len(shape), x.rank)
    inverse = b.aten.rsqrt(b.aten.mean(x * x, [*axes], True) + rms_epsilon(x, eps))
    return Norm(b, grad, x, None, inverse, axes, range(axes.start)).gradients(weight)[:2]


@derivative("aten.native_group_norm", generic=True, broadcasts=False)
def group_norm(b: TorchBuilder, grad: Several, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    x, weight, *_, groups, eps = arguments.values()
    if grad[0] is None or any(each is not None for each in grad[1:]):
        return NotImplemented  # Unlike those of the other norms, its statistics have gradients.
    statistics = _statistics(b, backward.grouped(b, x, groups), [2, 3], eps)
    return backward.group_gradients(b, grad[0], x, *statistics, weight)


def _by_channel(
    b: TorchBuilder, grad: AtenValue | None, arguments: dict[str, Any], axes: Sequence[int]
) -> Gradients:
    """With the input's statistics along `axes`, or without any, with the running ones."""
    x, eps = arguments["input"], arguments["eps"]
    if grad is None:
        return (None,) * 5
    if axes:
        mean, inverse = _statistics(b, x, axes, eps)
    else:
        mean, variance = (per_channel(b, arguments[f"running_{name}"], x) for name in ("mean", "var"))
        inverse = b.aten.rsqrt(b.aten.add(variance, eps))
    norm = Norm(b, grad, x, mean, inverse, axes, all_but_channels(x))
    return *norm.gradients(per_channel(b, arguments["weight"], x)), *[None if axes else _refuse] * 2


def _refuse() -> None:
    raise CompileError("has no derivative for its running statistics, as in PyTorch")


@derivative(
    *("aten._native_batch_norm_legit_no_training", "aten._native_batch_norm_legit.no_stats"),
    *("aten._native_batch_norm_legit_functional", "aten._batch_norm_with_update_functional"),
    generic=True,
    broadcasts=False,
)
def batch_norm(b: TorchBuilder, grad: Several, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    is_training = arguments.get("training", "with_update" in schema.op_name)
    return _by_channel(b, grad[0], arguments, all_but_channels(arguments["input"]) if is_training else [])


@derivative("aten.instance_norm", generic=True, broadcasts=False)
def instance_norm(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    spatial = range(2, arguments["input"].rank)
    return _by_channel(b, grad, arguments, spatial if arguments["use_input_stats"] else [])


@derivative(
    *(f"aten.native_{kind}_norm_backward" for kind in ("layer", "batch", "group")),
    *("aten._weight_norm_interface_backward", "aten._scaled_dot_product_flash_attention_for_cpu_backward"),
    generic=True,
)
def with_saved_statistics(
    b: TorchBuilder, grad: Several, schema: Schema, arguments: dict[str, Any]
) -> Gradients:
    raise CompileError("has no derivative, since it does not say how its saved statistics were computed")


@derivative(
    "aten._fused_rms_norm",
    "aten._scaled_dot_product_flash_attention_for_cpu",
    generic=True,
)
def with_statistics(b: TorchBuilder, grad: Several, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    if grad[1] is not None:
        raise CompileError("has no derivative for its second result, which only serves its backward op")
    return NotImplemented


@derivative("aten._weight_norm")
def weight_norm(b: TorchBuilder, grad: AtenValue, v: AtenValue, g: AtenValue, dim: int) -> Gradients:
    if dim not in (0, v.rank - 1):
        return NotImplemented
    return backward.weight_norm_backward(b, grad, v, g, b.aten._weight_norm_interface(v, g, dim)[1], dim)


@derivative("aten._weight_norm_interface", broadcasts=False)
def fused_weight_norm(
    b: TorchBuilder,
    grad: Several,
    v: AtenValue,
    g: AtenValue,
    dim: int,
    *,
    result: tuple[AtenValue, AtenValue],
    wanted: tuple[bool, bool],
) -> Gradients:
    if grad[1] is not None and wanted[0]:
        raise CompileError(
            "has no derivative for its norms, which PyTorch's second derivative takes as constants"
        )
    if grad[0] is None:
        return None, None
    return backward.weight_norm_backward(b, grad[0], v, g, result[1], dim)


@derivative("aten.native_dropout", broadcasts=False)
def native_dropout(
    b: TorchBuilder,
    grad: tuple[AtenValue, None],
    x: AtenValue,
    p: float,
    train: bool | None,
    *,
    result: tuple[AtenValue, AtenValue],
) -> Gradients:
    return grad[0] if train is False else dropout_backward(b, grad[0], result[1], 1 / (1 - p) if p < 1 else 0)
