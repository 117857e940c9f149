"""The backward ops of activation functions.

They are differentiated again as they are written, so the side that a `where` drops must stay finite.
"""

import math

from ....support.diagnostics import invalid
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ..pieces import in_f32, scaled
from ..table import decomposes

_CUBIC, _TANH_SLOPE = 0.044715, math.sqrt(2 / math.pi)


@decomposes("aten.sigmoid_backward")
def sigmoid(b: TorchBuilder, grad: AtenValue, y: AtenValue) -> AtenValue:
    return grad * (1 - y) * y


@decomposes("aten.tanh_backward")
def tanh(b: TorchBuilder, grad: AtenValue, y: AtenValue) -> AtenValue:
    return grad * (1 - y * y)


@decomposes("aten.logit_backward")
def logit(b: TorchBuilder, grad: AtenValue, x: AtenValue, eps: float | None) -> AtenValue:
    margin, beyond = (0, math.nan) if eps is None or eps < 0 else (eps, 0)
    return b.aten.where((x < margin) | (x > 1 - margin), beyond, grad / (x * (1 - x)))


@decomposes("aten.threshold_backward")
def threshold_(b: TorchBuilder, grad: AtenValue, x: AtenValue, threshold: AtenScalar) -> AtenValue:
    return b.aten.where(x <= threshold, 0, grad)


@decomposes("aten.hardtanh_backward")
def hardtanh(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, min_val: AtenScalar, max_val: AtenScalar
) -> AtenValue:
    return b.aten.where((x > min_val) & (x < max_val), grad, 0)


@decomposes("aten.hardshrink_backward", "aten.softshrink_backward")
def shrink(b: TorchBuilder, grad: AtenValue, x: AtenValue, lambd: AtenScalar) -> AtenValue:
    return b.aten.where(abs(x) <= lambd, 0, grad)


@decomposes("aten.hardsigmoid_backward")
def hardsigmoid(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> AtenValue:
    return b.aten.where(abs(x) < 3, grad / 6, 0)


@decomposes("aten.hardswish_backward")
def hardswish(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> AtenValue:
    return b.aten.where(x <= -3, 0, b.aten.where(x < 3, grad * (x / 3 + 0.5), grad))


@decomposes("aten.leaky_relu_backward")
def leaky_relu(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, negative_slope: AtenScalar, self_is_result: bool
) -> AtenValue:
    if self_is_result and isinstance(negative_slope, int | float) and negative_slope < 0:
        raise invalid("with a negative slope, the result does not tell the sign of the operand")
    return b.aten.where(x > 0, grad, scaled(b, grad, negative_slope))


@decomposes("aten._prelu_kernel_backward")
def prelu(b: TorchBuilder, grad: AtenValue, x: AtenValue, weight: AtenValue) -> tuple[AtenValue, AtenValue]:
    return b.aten.where(x > 0, grad, grad * weight), b.aten.where(x > 0, 0, grad * x)


@decomposes("aten.elu_backward")
def elu(
    b: TorchBuilder,
    grad: AtenValue,
    alpha: float,
    scale: float,
    input_scale: float,
    is_result: bool,
    x: AtenValue,
) -> AtenValue:
    negative = b.aten.where(x < 0, x, 0)  # Unlike a clamp, it gives a second derivative of 0 at 0.
    if is_result:
        below = scaled(b, negative + alpha * scale, input_scale)
    else:
        curve = b.aten.exp(scaled(b, negative, input_scale))
        below = scaled(b, curve, alpha * scale * input_scale)
    return grad * b.aten.where(x <= 0, below, scale)


@decomposes("aten.silu_backward")
def silu(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> AtenValue:
    gate = b.aten.sigmoid(x)
    return grad * gate * (x * (1 - gate) + 1)


@decomposes("aten.mish_backward")
@in_f32
def mish(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> AtenValue:
    gate = b.aten.tanh(b.aten.softplus(x))
    return grad * (gate + x * b.aten.sigmoid(x) * (1 - gate * gate))


@decomposes("aten.gelu_backward")
@in_f32
def gelu(b: TorchBuilder, grad: AtenValue, x: AtenValue, approximate: str) -> AtenValue:
    square = x * x
    if approximate == "tanh":
        curve = b.aten.tanh((x + square * x * _CUBIC) * _TANH_SLOPE)
        slope = (1 - curve * curve) * (square * (3 * _CUBIC * _TANH_SLOPE) + _TANH_SLOPE)
    else:
        curve, slope = b.aten.erf(x * math.sqrt(0.5)), b.aten.exp(square * -0.5) * _TANH_SLOPE
    return grad * ((curve + 1 + x * slope) * 0.5)


@decomposes("aten.softplus_backward")
def softplus(b: TorchBuilder, grad: AtenValue, x: AtenValue, beta: float, threshold: float) -> AtenValue:
    steep = scaled(b, x, beta)
    return b.aten.where(steep > threshold, grad, grad * b.aten.sigmoid(steep))


@decomposes("aten.log_sigmoid_backward")
def log_sigmoid(b: TorchBuilder, grad: AtenValue, x: AtenValue, buffer: AtenValue) -> AtenValue:
    return grad * b.aten.sigmoid(-x)


@decomposes("aten.glu_backward")
def glu(b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int) -> AtenValue:
    value, gate = b.aten.split_with_sizes(x, [b.size(x, dim) // 2] * 2, dim)
    gate = b.aten.sigmoid(gate)
    return b.aten.cat([grad * gate, sigmoid(b, grad * value, gate)], dim)
