"""Functions of one tensor, element by element."""

import math
from collections.abc import Callable

from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ..table import Gradients, derivative

_Chain = Callable[[TorchBuilder, AtenValue, AtenValue, AtenValue], AtenValue]
_ERF_AT_ZERO, _ROOT_OF_TAU = 2 / math.sqrt(math.pi), math.sqrt(math.tau)

# From the gradient g of the result, the operand x and the result y, to the gradient of x.
_CHAINS: dict[str, _Chain] = {
    "neg": lambda b, g, x, y: -g,
    "frac": lambda b, g, x, y: g,
    "square": lambda b, g, x, y: g * (x * 2),
    "reciprocal": lambda b, g, x, y: -g * (y * y),
    "sqrt": lambda b, g, x, y: g / (y * 2),
    "rsqrt": lambda b, g, x, y: g * -0.5 * (y * y * y),
    "exp": lambda b, g, x, y: g * y,
    "exp2": lambda b, g, x, y: g * y * math.log(2),
    "expm1": lambda b, g, x, y: g * (y + 1),
    "log": lambda b, g, x, y: g / x,
    "log2": lambda b, g, x, y: g / (x * math.log(2)),
    "log10": lambda b, g, x, y: g / (x * math.log(10)),
    "log1p": lambda b, g, x, y: g / (x + 1),
    "sin": lambda b, g, x, y: g * b.aten.cos(x),
    "cos": lambda b, g, x, y: -g * b.aten.sin(x),
    "tan": lambda b, g, x, y: g * (y * y + 1),
    "asin": lambda b, g, x, y: g * b.aten.rsqrt(1 - x * x),
    "acos": lambda b, g, x, y: -g * b.aten.rsqrt(1 - x * x),
    "atan": lambda b, g, x, y: g / (x * x + 1),
    "sinh": lambda b, g, x, y: g * b.aten.cosh(x),
    "cosh": lambda b, g, x, y: g * b.aten.sinh(x),
    "tanh": lambda b, g, x, y: b.aten.tanh_backward(g, y),
    "asinh": lambda b, g, x, y: g * b.aten.rsqrt(x * x + 1),
    "acosh": lambda b, g, x, y: g * b.aten.rsqrt(x * x - 1),
    "atanh": lambda b, g, x, y: g / (1 - x * x),
    "sigmoid": lambda b, g, x, y: b.aten.sigmoid_backward(g, y),
    "sinc": lambda b, g, x, y: b.aten.where(b.aten.eq(x, 0), 0, g * (b.aten.cos(x * math.pi) - y) / x),
    "erf": lambda b, g, x, y: g * b.aten.exp(-x * x) * _ERF_AT_ZERO,
    "erfc special_erfc": lambda b, g, x, y: g * b.aten.exp(-x * x) * -_ERF_AT_ZERO,
    "erfinv special_erfinv": lambda b, g, x, y: g * b.aten.exp(y * y) / _ERF_AT_ZERO,
    "special_erfcx": lambda b, g, x, y: g * (x * y * 2 - _ERF_AT_ZERO),
    "special_ndtri": lambda b, g, x, y: g * b.aten.exp(y * y / 2) * _ROOT_OF_TAU,
    "special_log_ndtr": lambda b, g, x, y: g * b.aten.exp(-y - x * x / 2) / _ROOT_OF_TAU,
    "special_entr": lambda b, g, x, y: -g * (b.aten.log(x) + 1),
    "lgamma special_gammaln": lambda b, g, x, y: g * b.aten.digamma(x),
    "digamma special_digamma special_psi": lambda b, g, x, y: g * b.aten.polygamma(1, x),
    "i0 special_i0": lambda b, g, x, y: g * b.aten.special_i1(x),
    "special_i0e": lambda b, g, x, y: g * (b.aten.special_i1e(x) - b.aten.sign(x) * y),
    "special_i1": lambda b, g, x, y: g * b.aten.where(b.aten.eq(x, 0), 0.5, b.aten.i0(x) - y / x),
    "special_i1e": lambda b, g, x, y: (
        g * b.aten.where(b.aten.eq(x, 0), 0.5, b.aten.special_i0e(x) - y / x - b.aten.sign(x) * y)
    ),
    # Zeros, and not None: what they meet further back may be infinite, and PyTorch then gives NaN.
    "sign floor ceil round trunc angle": lambda b, g, x, y: b.aten.zeros_like(g),
}


def _register(names: str, chain: _Chain) -> None:
    @derivative(*(f"aten.{name}" for name in names.split()), broadcasts=False)
    def rule(b: TorchBuilder, grad: AtenValue, x: AtenValue, *, result: AtenValue) -> Gradients:
        return chain(b, grad, x, result)


for _names, _chain in _CHAINS.items():
    _register(_names, _chain)


@derivative("aten.abs", complex_too=True, broadcasts=False)
def magnitude(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> Gradients:
    return grad * b.aten.sgn(x)


@derivative("aten.round.decimals", broadcasts=False)
def round_(b: TorchBuilder, grad: AtenValue, x: AtenValue, decimals: int) -> Gradients:
    return b.aten.zeros_like(grad)


@derivative("aten.frexp.Tensor", broadcasts=False)
def frexp(
    b: TorchBuilder, grad: tuple[AtenValue, None], x: AtenValue, *, result: tuple[AtenValue, AtenValue]
) -> Gradients:
    return grad[0] / b.aten.exp2(result[1])


@derivative("aten.nan_to_num", broadcasts=False)
def nan_to_num(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    nan: AtenScalar | None,
    posinf: AtenScalar | None,
    neginf: AtenScalar | None,
) -> Gradients:
    return grad * b.aten.isfinite(x)


@derivative("aten.logit", broadcasts=False)
def logit(b: TorchBuilder, grad: AtenValue, x: AtenValue, eps: float | None) -> Gradients:
    return b.aten.logit_backward(grad, x, eps)


@derivative("aten.polygamma", "aten.special_polygamma", broadcasts=False)
def polygamma(b: TorchBuilder, grad: AtenValue, n: int, x: AtenValue) -> Gradients:
    return grad * b.aten.polygamma(n + 1, x)


@derivative("aten.mvlgamma", "aten.special_multigammaln", broadcasts=False)
def mvlgamma(b: TorchBuilder, grad: AtenValue, x: AtenValue, p: int) -> Gradients:
    return grad * sum((b.aten.digamma(x - i / 2) for i in range(1, p)), b.aten.digamma(x))
