"""The backward ops of softmax, the normalisations and attention."""

from collections.abc import Sequence
from typing import NamedTuple

from ....support.diagnostics import CompileError
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import in_f32, product, scaled, total, trailing, viewed, widened
from ..table import decomposes
from .attention import masked_scores, repeat_heads, scale_of
from .normalization import all_but, all_but_channels, parameter_dtype


@decomposes("aten._softmax_backward_data")
@in_f32
def softmax_backward(b: TorchBuilder, grad: AtenValue, y: AtenValue, dim: int, _: object = None) -> AtenValue:
    return y * (grad - b.aten.sum(grad * y, [dim], True))


@decomposes("aten._log_softmax_backward_data")
@in_f32
def log_softmax_backward(
    b: TorchBuilder, grad: AtenValue, y: AtenValue, dim: int, _: object = None
) -> AtenValue:
    return grad - b.aten.exp(y) * b.aten.sum(grad, [dim], True)


class Norm(NamedTuple):
    """A normalisation `(x - mean) * inverse * weight + bias`, and the gradient of its result.

    The statistics are those of `x` along `axes`, or constants if there are none. RMS norm has no `mean`.
    The parameters are broadcast along the axes that they have `shared`.
    """

    b: TorchBuilder
    grad: AtenValue
    x: AtenValue
    mean: AtenValue | None
    inverse: AtenValue
    axes: Sequence[int]
    shared: Sequence[int]

    def gradients(self, weight: AtenValue | None) -> tuple[AtenValue, AtenValue, AtenValue]:
        """For the input, the weight and the bias, in the accumulation type."""
        b, grad, x, axes = self.b, widened(self.b, self.grad), widened(self.b, self.x), list(self.axes)
        standard = (x if self.mean is None else x - self.mean) * self.inverse
        for_parameters = total(b, grad * standard, self.shared), total(b, grad, self.shared)
        weight = None if weight is None else b.to(weight, grad.dtype)
        if not axes:
            return grad * (self.inverse if weight is None else self.inverse * weight), *for_parameters
        grad = grad if weight is None else grad * weight
        rest = grad - standard * b.aten.mean(grad * standard, axes, True)
        rest = rest if self.mean is None else rest - b.aten.mean(grad, axes, True)
        return rest * self.inverse, *for_parameters


def per_channel(b: TorchBuilder, values: AtenValue | None, x: AtenValue) -> AtenValue | None:
    return None if values is None else trailing(b, widened(b, values), x.rank - 2)


def grouped(b: TorchBuilder, x: AtenValue, groups: int) -> AtenValue:
    """[batch, group, channel of the group, area]"""
    batch, channels, *spatial = b.sizes(x)
    return b.aten.reshape(x, [batch, groups, channels // groups, product(spatial)])


def group_gradients(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    mean: AtenValue,
    inverse: AtenValue,
    weight: AtenValue | None,
) -> tuple[AtenValue, ...]:
    """The statistics have the axes of `grouped`."""
    groups = mean.shape[1]
    assert isinstance(groups, int)
    weight = None if weight is None else b.aten.reshape(weight, [groups, b.size(x, 1) // groups, 1])
    norm = Norm(b, grouped(b, grad, groups), grouped(b, x, groups), mean, inverse, [2, 3], [0, 3])
    for_x, _, for_bias = norm.gradients(weight)
    # As in the kernel, the area is summed first. If it is empty, the NaN in `inverse` still shows.
    of_area = total(b, widened(b, norm.grad) * (widened(b, norm.x) - mean), [3], keep=True)
    for_weight = total(b, of_area * inverse, [0, 3])
    return viewed(b, for_x, b.sizes(x)), b.aten.flatten(for_weight), b.aten.flatten(for_bias)


def _narrowed(
    b: TorchBuilder, gradients: Sequence[AtenValue], x: AtenValue, weight: AtenValue | None
) -> tuple[AtenValue, ...]:
    return b.to(gradients[0], x.dtype), *(b.to(each, parameter_dtype(x, weight)) for each in gradients[1:])


@decomposes("aten.native_layer_norm_backward")
def layer_norm_backward(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    normalized_shape: list[AtenSize],
    mean: AtenValue | None,
    rstd: AtenValue,
    weight: AtenValue | None,
    bias: AtenValue | None,
    output_mask: list[bool],
) -> tuple[AtenValue, ...]:
    outer = x.rank - len(normalized_shape)
    shape = [*b.sizes(x)[:outer], *[1] * len(normalized_shape)]
    mean = None if mean is None else viewed(b, widened(b, mean), shape)
    norm = Norm(b, grad, x, mean, viewed(b, widened(b, rstd), shape), range(outer, x.rank), range(outer))
    return _narrowed(b, norm.gradients(weight), x, weight)


@decomposes("aten.native_batch_norm_backward")
def batch_norm_backward(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    weight: AtenValue | None,
    running_mean: AtenValue | None,
    running_var: AtenValue | None,
    save_mean: AtenValue | None,
    save_invstd: AtenValue | None,
    train: bool,
    eps: float,
    output_mask: list[bool],
) -> tuple[AtenValue, ...]:
    statistics = (save_mean, save_invstd) if train else (running_mean, running_var)
    mean, spread = (per_channel(b, each, x) for each in statistics)
    if mean is None or spread is None:
        raise CompileError(f"needs the {'saved' if train else 'running'} statistics")
    inverse, axes = spread if train else b.aten.rsqrt(spread + eps), all_but_channels(x)
    norm = Norm(b, grad, x, mean, inverse, axes if train else [], axes)
    return _narrowed(b, norm.gradients(per_channel(b, weight, x)), x, weight)


@decomposes("aten.native_group_norm_backward")
def group_norm_backward(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    mean: AtenValue,
    rstd: AtenValue,
    weight: AtenValue | None,
    batch: AtenSize,
    channels: AtenSize,
    area: AtenSize,
    group: int,
    output_mask: list[bool],
) -> tuple[AtenValue, ...]:
    mean, rstd = (viewed(b, widened(b, each), [b.size(x, 0), group, 1, 1]) for each in (mean, rstd))
    return _narrowed(b, group_gradients(b, grad, x, mean, rstd, weight), x, weight)


@decomposes("aten._weight_norm_interface_backward")
@in_f32
def weight_norm_backward(
    b: TorchBuilder, grad: AtenValue, v: AtenValue, g: AtenValue, norms: AtenValue, dim: int
) -> tuple[AtenValue, AtenValue]:
    along = total(b, grad * v, all_but(v, dim), keep=True)
    gain, norms = (viewed(b, each, b.sizes(along)) for each in (g, norms))
    return gain / norms * (grad - v * (along / (norms * norms))), viewed(b, along / norms, b.sizes(g))


@decomposes("aten._scaled_dot_product_flash_attention_for_cpu_backward")
@in_f32
def flash_attention_backward(
    b: TorchBuilder,
    grad: AtenValue,
    query: AtenValue,
    key: AtenValue,
    value: AtenValue,
    out: AtenValue,
    logsumexp: AtenValue,
    dropout_p: float,
    is_causal: bool,
    attn_mask: AtenValue | None,
    scale: AtenScalar | None,
) -> tuple[AtenValue, ...]:
    def for_shared_heads(x: AtenValue) -> AtenValue:
        heads = b.size(key, -3)
        return x if heads == b.size(x, -3) else b.aten.sum(b.aten.unflatten(x, -3, [heads, -1]), [-3])

    if dropout_p:
        raise CompileError("cannot repeat the dropout of the forward op")
    keys, values = repeat_heads(b, key, query), repeat_heads(b, value, query)
    scores, _ = masked_scores(b, query, keys, attn_mask, is_causal, scale, keep_empty_rows=True)
    weights = b.aten.exp(scores - trailing(b, logsumexp, 1))
    for_scores = weights * (grad @ b.aten.mT(values) - b.aten.sum(grad * out, [-1], True))
    for_scores = scaled(b, for_scores, scale_of(b, query, scale))
    for_key, for_value = b.aten.mT(for_scores) @ query, b.aten.mT(weights) @ grad
    return for_scores @ keys, for_shared_heads(for_key), for_shared_heads(for_value)
