"""Activation functions, softmax and dropout."""

import math
from collections.abc import Callable

from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ..pieces import (
    EXACT_SOFTPLUS,
    in_f32,
    scaled,
    trailing,
    viewed,
    widened,
)
from ..table import decomposes

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805
_SELU_SATURATION = -_SELU_ALPHA * _SELU_SCALE


@decomposes("aten.relu6")
def relu6(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.hardtanh(x, 0, 6)


@decomposes("aten.hardtanh")
def hardtanh(b: TorchBuilder, x: AtenValue, min_val: AtenScalar, max_val: AtenScalar) -> AtenValue:
    return b.aten.clamp(x, b.to(min_val, x.dtype), b.to(max_val, x.dtype))


@decomposes("aten.hardsigmoid")
@in_f32
def hardsigmoid(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.clamp(x + 3, 0, 6) / 6


@decomposes("aten.hardswish")
@in_f32
def hardswish(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return x * hardsigmoid(b, x)


@decomposes("aten.elu")
@in_f32
def elu(b: TorchBuilder, x: AtenValue, alpha: float, scale: float = 1, input_scale: float = 1) -> AtenValue:
    return scaled(b, b.aten.where(x > 0, x, scaled(b, b.aten.expm1(scaled(b, x, input_scale)), alpha)), scale)


@decomposes("aten.celu")
def celu(b: TorchBuilder, x: AtenValue, alpha: float) -> AtenValue:
    if alpha == 0:
        raise invalid("alpha must not be 0")
    return b.aten.elu(x, alpha, 1, 1 / alpha)


@decomposes("aten.selu")
def selu(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.elu(x, _SELU_ALPHA, _SELU_SCALE)


@decomposes("aten.silu")
def silu(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return x * b.aten.sigmoid(x)


@decomposes("aten.mish")
@in_f32
def mish(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return x * b.aten.tanh(b.aten.softplus(x))


@decomposes("aten.gelu")
@in_f32
def gelu(b: TorchBuilder, x: AtenValue, approximate: str) -> AtenValue:
    if approximate == "tanh":
        return x * 0.5 * (b.aten.tanh((x + x * x * x * 0.044715) * math.sqrt(2 / math.pi)) + 1)
    return x * 0.5 * (b.aten.erf(x * math.sqrt(0.5)) + 1)


@decomposes("aten.softplus")
@in_f32
def softplus(b: TorchBuilder, x: AtenValue, beta: float, threshold: float) -> AtenValue:
    steep = scaled(b, x, beta)
    smooth = b.aten.log1p(b.aten.exp(steep))
    return b.aten.where(steep > threshold, x, smooth if beta == 1 else smooth / beta)


@decomposes("aten.log_sigmoid")
def log_sigmoid(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return -b.aten.softplus(-x, 1, EXACT_SOFTPLUS)


@decomposes("aten.log_sigmoid_forward")
def log_sigmoid_forward(b: TorchBuilder, x: AtenValue) -> tuple[AtenValue, AtenValue]:
    return b.aten.log_sigmoid(x), b.aten.detach(b.aten.exp(-abs(x)))  # What the CPU kernel keeps.


@decomposes("aten.leaky_relu", "aten._prelu_kernel")
def leaky_relu(b: TorchBuilder, x: AtenValue, slope: AtenScalar) -> AtenValue:
    return b.aten.where(x > 0, x, scaled(b, x, slope))


@decomposes("aten.prelu")
def prelu(b: TorchBuilder, x: AtenValue, weight: AtenValue) -> AtenValue:
    if weight.rank > 1:
        raise invalid(f"the weight must be a number or a vector, but is {weight}")
    if x.rank == 0:
        return b.aten._prelu_kernel(x, viewed(b, weight, []))
    return b.aten._prelu_kernel(x, trailing(b, weight, x.rank - 2) if weight.rank else weight)


@decomposes("aten.rrelu")
def rrelu(b: TorchBuilder, x: AtenValue, lower: float, upper: float, training: bool) -> AtenValue:
    if training:
        return b.aten.where(x > 0, x, x * b.aten.uniform(x, lower, upper))
    return b.aten.leaky_relu(x, (lower + upper) / 2)


@decomposes("aten.rrelu_with_noise_functional")
def rrelu_with_noise(
    b: TorchBuilder, x: AtenValue, noise: AtenValue, lower: float, upper: float, training: bool
) -> tuple[AtenValue, AtenValue | None]:
    return rrelu(b, x, lower, upper, training), None if training else noise


@decomposes("aten.threshold")
@in_f32
def threshold_(b: TorchBuilder, x: AtenValue, threshold: AtenScalar, value: AtenScalar) -> AtenValue:
    return b.aten.where(x <= b.to(threshold, x.dtype), b.to(value, x.dtype), x)


@decomposes("aten.hardshrink")
def hardshrink(b: TorchBuilder, x: AtenValue, lambd: AtenScalar) -> AtenValue:
    return b.aten.where(b.aten.abs(x) <= b.to(lambd, x.dtype), 0, x)


@decomposes("aten.softshrink")
@in_f32
def softshrink(b: TorchBuilder, x: AtenValue, lambd: AtenScalar) -> AtenValue:
    return x - b.aten.clamp(x, -lambd, lambd)


@decomposes("aten.glu")
def glu(b: TorchBuilder, x: AtenValue, dim: int) -> AtenValue:
    value, gate = b.aten.split_with_sizes(x, [b.size(x, dim) // 2] * 2, dim)
    return value * b.aten.sigmoid(gate)


def _register_softmax(name: str, finish: Callable[[TorchBuilder, AtenValue, int], AtenValue]) -> None:
    @decomposes(f"aten.{name}.int")
    def in_dtype(b: TorchBuilder, x: AtenValue, dim: int, dtype: DType | None = None) -> AtenValue:
        return b.emit(f"aten._{name}", b.to(x, dtype or x.dtype), dim, False)  # The input, not the result.

    @decomposes(f"aten._{name}")
    def kernel(b: TorchBuilder, x: AtenValue, dim: int, half_to_float: bool) -> AtenValue:
        wide = widened(b, x)
        shifted = wide if 0 in x.shape else wide - b.aten.amax(wide, [dim], True)
        return b.to(finish(b, shifted, dim), wide.dtype if half_to_float else x.dtype)


def _normalized(b: TorchBuilder, shifted: AtenValue, dim: int) -> AtenValue:
    powers = b.aten.exp(shifted)
    return powers / b.aten.sum(powers, [dim], True)


_register_softmax("softmax", _normalized)
_register_softmax("log_softmax", lambda b, x, dim: x - b.aten.log(b.aten.sum(b.aten.exp(x), [dim], True)))


@decomposes("aten._safe_softmax")
def safe_softmax(b: TorchBuilder, x: AtenValue, dim: int, dtype: DType | None = None) -> AtenValue:
    """A row that is masked out altogether gives zeros."""
    return b.aten.where(b.aten.all(b.aten.isneginf(x), dim, True), 0, b.aten.softmax(x, dim, dtype))


def probability(p: object) -> float:
    if not isinstance(p, int | float) or not 0 <= p <= 1:
        raise CompileError("the probability of dropout must be a known number from 0 to 1")
    return p


def _register_dropout(name: str, whole_channels: bool, alpha: bool) -> None:
    @decomposes(name)
    def dropout(b: TorchBuilder, x: AtenValue, p: AtenScalar, train: bool) -> AtenValue:
        """It vanishes unless the model asks for it at inference too, as Monte Carlo dropout does."""
        if not train or probability(p) == 0:
            return x
        p, shape = probability(p), b.sizes(x)
        if p == 1:
            return x * 0
        kept = b.aten.rand([*shape[:2], *[1] * (x.rank - 2)] if whole_channels else shape) >= p
        if not alpha:
            return x * (b.to(kept, x.dtype) / (1 - p))
        # Dropped elements saturate, and an affine map restores the mean and the variance.
        gain = ((1 - p) * (1 + p * _SELU_SATURATION**2)) ** -0.5
        return (b.aten.where(kept, x, _SELU_SATURATION) - p * _SELU_SATURATION) * gain


_register_dropout("aten.dropout", whole_channels=False, alpha=False)
_register_dropout("aten.feature_dropout", whole_channels=True, alpha=False)
_register_dropout("aten.alpha_dropout", whole_channels=False, alpha=True)
_register_dropout("aten.feature_alpha_dropout", whole_channels=True, alpha=True)
