"""Activation functions and softmax."""

from .....dialects.onnx.builder import Scalar, Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import Unary, in_f32, lower_table, scaled
from ..reductions.totals import all_true
from .comparison import clamp

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805

# ONNX holds an activation's parameters as f32 attributes, so f64 takes the long way in several of these.


@lowers("aten.hardtanh")
def hardtanh(b: OnnxBuilder, x: Value, min_val: Scalar, max_val: Scalar) -> Value:
    return clamp(b, x, b.cast(min_val, x.dtype), b.cast(max_val, x.dtype))


@lowers("aten.hardsigmoid")
def hardsigmoid(b: OnnxBuilder, x: Value) -> Value:
    return b.Clip(x + 3, 0, 6) / 6 if x.dtype is DType.F64 else b.HardSigmoid(x, alpha=1 / 6, beta=0.5)


@lowers("aten.elu")
def elu(b: OnnxBuilder, x: Value, alpha: float, scale: float = 1, input_scale: float = 1) -> Value:
    if x.dtype is DType.F64 or input_scale != 1:
        return b.Where(x > 0, x, b.expm1(x * input_scale) * alpha) * scale
    return b.Elu(x, alpha=alpha) if scale == 1 else b.Selu(x, alpha=alpha, gamma=scale)


@lowers("aten.celu")
def celu(b: OnnxBuilder, x: Value, alpha: float) -> Value:
    if alpha == 0:
        raise invalid("alpha must not be 0")
    return b.Celu(x, alpha=alpha) if x.dtype is DType.F32 and alpha > 0 else elu(b, x, alpha, 1, 1 / alpha)


_PLAIN: dict[str, Unary] = {
    "relu": lambda b, x: b.Relu(x),
    "relu6": lambda b, x: hardtanh(b, x, 0, 6),
    "selu": lambda b, x: elu(b, x, _SELU_ALPHA, _SELU_SCALE),
    "silu": lambda b, x: x * b.Sigmoid(x),
    "mish": lambda b, x: b.Mish(x),
    "hardswish": lambda b, x: b.HardSwish(x),
    "log_sigmoid": lambda b, x: -b.Softplus(-x),
}
lower_table(_PLAIN)


@lowers("aten.log_sigmoid_forward")
def log_sigmoid_forward(b: OnnxBuilder, x: Value) -> tuple[Value, None]:
    return b.call("aten.log_sigmoid", x), None


@lowers("aten.gelu")
def gelu(b: OnnxBuilder, x: Value, approximate: str) -> Value:
    if approximate not in ("none", "tanh"):
        raise invalid(f"there is no approximation {approximate!r}")
    return b.Gelu(x, approximate=None if approximate == "none" else approximate)


@lowers("aten.leaky_relu")
def leaky_relu(b: OnnxBuilder, x: Value, negative_slope: Scalar) -> Value:
    if x.dtype is DType.F64 or isinstance(negative_slope, Value):
        return b.Where(x > 0, x, scaled(b, x, negative_slope))
    return b.LeakyRelu(x, alpha=negative_slope)


@lowers("aten.rrelu")
def rrelu(b: OnnxBuilder, x: Value, lower: float, upper: float, training: bool) -> Value:
    if training:
        return b.Where(x > 0, x, x * b.call("aten.uniform", x, lower, upper))
    return leaky_relu(b, x, (lower + upper) / 2)


@lowers("aten.rrelu_with_noise_functional")
def rrelu_with_noise(
    b: OnnxBuilder, x: Value, noise: Value, lower: float, upper: float, training: bool
) -> tuple[Value, Value | None]:
    return rrelu(b, x, lower, upper, training), None if training else noise


@lowers("aten._prelu_kernel")
def prelu_broadcast(b: OnnxBuilder, x: Value, weight: Value) -> Value:
    missing = 0 if x.facts.shape is None else len(weight.facts.shape or ()) - x.rank  # PRelu adds no axes.
    return b.PRelu(b.unsqueeze(x, range(missing)), weight)


@lowers("aten.prelu")
def prelu(b: OnnxBuilder, x: Value, weight: Value) -> Value:
    if weight.rank > 1:
        raise invalid(f"the weight must be a number or a vector, but is {weight.facts.info}")
    if x.rank == 0:
        return prelu_broadcast(b, x, b.reshape(weight, []))
    return prelu_broadcast(b, x, b.unsqueeze(weight, range(1, x.rank - 1)) if weight.rank else weight)


@lowers("aten.softplus")
@in_f32
def softplus_with_threshold(b: OnnxBuilder, x: Value, beta: float, threshold: float) -> Value:
    steep = x * beta
    smooth = b.Softplus(steep) / beta
    if threshold >= 20 and x.dtype is DType.F32:  # From there on, the two sides are the same f32.
        return smooth
    return b.Where(steep > threshold, x, smooth)


@lowers("aten.threshold")
@in_f32
def threshold_(b: OnnxBuilder, x: Value, threshold: Scalar, value: Scalar) -> Value:
    return b.Where(x <= b.cast(threshold, x.dtype), b.cast(value, x.dtype), x)


@lowers("aten.hardshrink")
def hardshrink(b: OnnxBuilder, x: Value, lambd: Scalar) -> Value:
    return b.Where(b.Abs(x) <= b.cast(lambd, x.dtype), 0, x)


@lowers("aten.softshrink")
@in_f32
def softshrink(b: OnnxBuilder, x: Value, lambd: Scalar) -> Value:
    bound = b.cast(lambd, x.dtype)
    return x - b.Clip(x, -bound, bound)


@lowers("aten.glu")
def glu(b: OnnxBuilder, x: Value, dim: int) -> Value:
    half = b.size(x, dim) // 2
    value, gate = b.several("Split", 2, x, [half, half], axis=x.axis(dim))
    return value * b.Sigmoid(gate)


def _register_softmax(name: str, op_type: str) -> None:
    @lowers(f"aten.{name}.int", f"aten.special_{name}", f"aten._{name}")
    def softmax(
        b: OnnxBuilder, x: Value, dim: int, *, dtype: DType | None = None, half_to_float: bool = False
    ) -> Value:
        x = b.cast(x, DType.F32 if half_to_float else dtype or x.dtype)  # The input, not the result.
        if not x.dtype.is_float:
            raise invalid(f"PyTorch has no softmax of {x.dtype}")
        if x.facts.shape == ():  # ONNX needs an axis to normalise over.
            return b.squeeze(b.one(op_type, b.unsqueeze(x, [0]), axis=0), [0])
        return b.one(op_type, x, axis=dim)


_register_softmax("softmax", "Softmax")
_register_softmax("log_softmax", "LogSoftmax")


@lowers("aten._safe_softmax")
def safe_softmax(b: OnnxBuilder, x: Value, dim: int, dtype: DType | None = None) -> Value:
    """A row that is masked out altogether gives zeros."""
    masked = all_true(b, b.call("aten.isneginf", x), [dim], keepdim=True)
    return b.Where(masked, 0, b.call("aten.softmax.int", x, dim, dtype))
