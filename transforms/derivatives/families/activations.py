"""Activation functions. PyTorch has a backward op for each, and the formula is in its decomposition."""

from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ..pieces import or_zeros
from ..table import Gradients, derivative


def _register(name: str) -> None:
    @derivative(f"aten.{name}", broadcasts=False)
    def rule(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> Gradients:
        return b.emit(f"aten.{name}_backward", grad, x)


for _name in ("silu", "mish", "hardsigmoid", "hardswish"):
    _register(_name)


@derivative("aten.relu", broadcasts=False)
def relu(b: TorchBuilder, grad: AtenValue, x: AtenValue, *, result: AtenValue) -> Gradients:
    return b.aten.threshold_backward(grad, result, 0)


@derivative("aten.hardtanh", broadcasts=False)
def hardtanh(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, min_val: AtenScalar, max_val: AtenScalar
) -> Gradients:
    return b.aten.hardtanh_backward(grad, x, min_val, max_val)


@derivative("aten.gelu", broadcasts=False)
def gelu(b: TorchBuilder, grad: AtenValue, x: AtenValue, approximate: str) -> Gradients:
    return b.aten.gelu_backward(grad, x, approximate=approximate)


@derivative("aten.elu", broadcasts=False)
def elu(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, alpha: float, scale: float, input_scale: float
) -> Gradients:
    return b.aten.elu_backward(grad, alpha, scale, input_scale, False, x)


@derivative("aten.softplus", broadcasts=False)
def softplus(b: TorchBuilder, grad: AtenValue, x: AtenValue, beta: float, threshold: float) -> Gradients:
    return b.aten.softplus_backward(grad, x, beta, threshold)


@derivative("aten.softshrink", broadcasts=False)
def softshrink(b: TorchBuilder, grad: AtenValue, x: AtenValue, lambd: AtenScalar) -> Gradients:
    return b.aten.softshrink_backward(grad, x, lambd)


@derivative("aten._prelu_kernel")
def prelu(b: TorchBuilder, grad: AtenValue, x: AtenValue, weight: AtenValue) -> Gradients:
    return tuple(b.aten._prelu_kernel_backward(grad, x, weight))


@derivative("aten._prelu_kernel_backward")
def prelu_backward(
    b: TorchBuilder,
    grad: tuple[AtenValue | None, AtenValue | None],
    incoming: AtenValue,
    x: AtenValue,
    weight: AtenValue,
) -> Gradients:
    """PyTorch counts 0 to the positive side here, and to the negative one in the first derivative."""
    of_x, of_weight = (or_zeros(b, each, incoming) for each in grad)
    return (
        lambda: b.aten.where(x >= 0, of_x, of_x * weight + of_weight * x),
        lambda: b.aten.where(x >= 0, 0, incoming * of_weight),
        lambda: b.aten.where(x >= 0, 0, incoming * of_x),
    )
